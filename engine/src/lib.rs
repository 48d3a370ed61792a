//! Specs, ownership, imports and findings. Knows nothing of sockets, watchers or hosts.

pub mod lang;
pub mod memo;
pub mod path;
pub mod spec;
pub mod text;
pub mod tree;
