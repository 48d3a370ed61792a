//! Specs, ownership, imports and findings. Knows nothing of sockets, watchers or hosts.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

pub mod audit;
pub mod check;
pub mod deadline;
pub mod draft;
pub mod drift;
pub mod editor;
pub mod explain;
pub mod git;
pub mod graph;
pub mod hook;
pub mod init;
pub mod lang;
pub mod map;
pub mod modules;
pub mod path;
pub mod policy;
pub mod progress;
pub mod project;
pub mod rules;
pub mod spec;
pub mod surface;
pub mod text;
pub mod tree;
pub mod why;
