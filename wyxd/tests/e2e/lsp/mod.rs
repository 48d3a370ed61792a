//! `wyx-client lsp`, over its real pipes. `tests/editors` drives it from real editors.

mod agreement;
mod bad_input;
mod client;
mod findings;
mod fixes;
mod navigation;
