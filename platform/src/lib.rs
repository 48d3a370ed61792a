//! All that differs between Linux, macOS and Windows. No other crate asks which system it is on.

mod message;
mod names;
mod stat;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use message::{LENGTH_BYTES, frame, framed_length};
pub use names::{WithSlashes, may_be_misspelt, respelt};
pub use stat::{FileId, Stat};
pub use system::connection::Connection;
pub use system::files::{
    copy_owner, is_remote, open_without_following, open_without_waiting, private_options,
    watch_limit,
};
pub use system::paths::{
    canonical, current_folder, path_from_bytes, path_from_host, path_from_word, script_from_host,
};
pub use system::private::{create_private_folder, is_private_folder, runtime_folders, user};
pub use system::process::{
    Death, PASSED_ON, Process, address_space_limit, close_stdout, exit_after, hand_over,
    release_free_memory, settle_detached, share_one_arena, spawn_detached,
};
#[cfg(feature = "server")]
pub use system::server::{listen, termination};

/// Whether the events of all watches keep their order. FSEvents may deliver a write after a later
/// one, and Windows has a queue for each watch.
pub const HAS_ORDERED_EVENTS: bool = cfg!(target_os = "linux");

/// Whether the root gets one recursive watch. macOS restarts its stream for each added watch, and
/// on Windows a watched folder keeps those above it from being renamed. On Linux a recursive watch
/// would take in `node_modules` too, and use up the limit.
pub const WATCHES_RECURSIVELY: bool = !cfg!(target_os = "linux");

/// Whether `//host/share` names a folder on another machine.
pub const HAS_SHARES: bool = cfg!(windows);

/// No path that a system opens is longer, unless it is spelt in a special way.
pub const MAX_PATH_BYTES: usize = 4096;
