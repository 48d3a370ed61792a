//! Tests through the real binaries. Run them from the workspace, so that both are built.

mod hooks;
mod support;
