use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Output};

#[derive(Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    // `generate` panics when a write fails, as on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "wyx-client", &mut script);
    // For bash, clap_complete spells a name with a hyphen in two ways, so no option would complete.
    let script = String::from_utf8(script)?.replace("wyx__subcmd__client", "wyx__client");
    out.write_all(script.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
