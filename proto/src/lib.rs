//! What `wyx-client` and `wyxd` must agree on: the project's root, the socket and the messages.

mod message;
mod root;
mod runtime_dir;

pub use message::{Kind, MAX_MESSAGE_BYTES, Request};
pub use root::{Surroundings, resolve};
pub use runtime_dir::RuntimeDir;

use std::time::Duration;

/// How long a hook waits for the daemon before it computes the answer itself.
pub const HOOK_TIMEOUT: Duration = Duration::from_millis(900);

/// The `wyxd` command that answers one framed request on its standard input.
pub const DIRECT_COMMAND: &str = "answer";

/// Follows [`DIRECT_COMMAND`] when a daemon took the request and did not answer in time.
pub const UNANSWERED: &str = "unanswered";

/// The `wyxd` command that records why [`DIRECT_COMMAND`] died. The code of its death follows.
pub const FAILED_COMMAND: &str = "answer-failed";

/// Makes `wyx-client` print its own build's id. `--version` is answered by `wyxd`.
pub const BUILD_OPTION: &str = "--build-id";

pub fn is_daemon_allowed() -> bool {
    std::env::var_os("WYX_NO_DAEMON").is_none_or(|value| value.is_empty() || value == "0")
}
