//! The daemon and the commands. People reach both through `wyx-client`.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod address_space;
mod all_or_none;
mod commands;
mod daemon;
mod direct;
mod hosts;
mod interrupts;
mod lsp;
mod manual;
mod no_specs;
mod route;
mod setup;
mod whole_file;

use std::process::ExitCode;

use wyx_engine::lang::{PARSER_STACK, with_parser_stack};
use wyx_proto::Surroundings;

/// Part of the socket's name, so that a daemon serves only clients of its own build.
const BUILD: &str = env!("WYX_BUILD");

fn main() -> ExitCode {
    // Any thread may parse. This is how to size rayon's without starting them before they are needed.
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("RUST_MIN_STACK", (PARSER_STACK + (8 << 20)).to_string()) };
    // SAFETY: as above.
    unsafe { address_space::fit_workers() };

    match std::env::args_os().nth(1) {
        Some(command) if command == wyx_proto::DIRECT_COMMAND => direct::answer(),
        Some(command) if command == wyx_proto::FAILED_COMMAND => direct::record_death(),
        Some(command) if command == daemon::COMMAND => daemon::serve(),
        Some(command) if command == no_specs::COMMAND => no_specs::recheck_command(),
        _ => {
            // The command may find specs, or be about to draft the first.
            Surroundings::current().root().inspect(|root| no_specs::forget(root));
            with_parser_stack(commands::run)
        }
    }
}
