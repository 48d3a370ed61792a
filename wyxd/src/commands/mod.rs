//! The command line. Each command is one module with its arguments and a `run`.

// The standard macros panic on a closed pipe, and anstream's do not.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod audit;
mod baseline;
mod check;
mod completions;
mod doctor;
mod draft;
mod drift;
mod explain;
mod imports;
mod init;
mod install;
mod map;
mod progress;
mod rules;
mod status;
mod stdout;
mod stop;
mod why;
pub mod workspace;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anstream::eprintln;
use anyhow::Result;
use clap::{Parser, Subcommand};
use wyx_engine::project::config;

/// Architecture guardrails for coding agents.
///
/// Each command acts on the project that holds the current folder. Exit 0 is success, 1 is findings
/// or a failed check, and 2 is a wrong call or an error.
#[derive(Parser)]
#[command(name = "wyx-client", bin_name = "wyx-client", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the project's first rules: those of another checker, or those that the code keeps
    Init(init::Arguments),
    /// List the specs, and the modules that lack one in the order to write them
    Audit(audit::Arguments),
    /// Print or save a first CONCEPT.md for a module, or for all, from how the code is used today
    Draft(draft::Arguments),
    /// Judge the project's imports by its rules and specs
    Check(check::Arguments),
    /// Record today's findings in wyx.baseline, so that only new ones fail
    Baseline(baseline::Arguments),
    /// Show the findings by spec, and what changed since the last recorded drift check
    Drift(drift::Arguments),
    /// Draw the specs in ARCHITECTURE.md, or the code as a page, JSON or DOT
    Map(map::Arguments),
    /// Show who owns a file, what it may import and what the agent is told there
    Explain(explain::Arguments),
    /// Show the shortest chains of imports from one concept, path or package to another
    Why(why::Arguments),
    /// List every import and where it resolves
    Imports(imports::Arguments),
    /// Serve an editor on standard input and output, by the Language Server Protocol
    Lsp {
        /// Some editors pass this, and it is the only way there is
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Explain the named rules, such as reach-in, or else print all of the project's boundaries
    Rules(rules::Arguments),
    /// Print the JSON Schema of wyx.toml, for an editor
    Schema,
    /// Set up a host's hooks and skills in the project, in a form that can be committed
    Install(install::Arguments),
    /// Take out what `install` put in
    Uninstall(install::Arguments),
    /// Check the binaries, the hosts' hooks, the daemon, the config and the specs
    Doctor,
    /// Show whether a daemon serves this project, and what wyx has done for it
    Status(status::Arguments),
    /// End this project's daemon and wait for it
    Stop,
    /// Print a shell's completion script
    Completions(completions::Arguments),
    /// Answer the host's payload on standard input; always exits 0
    Hook {
        /// The event, if the payload does not name it
        event: Option<String>,
        /// The host that runs the hook; without it, the payload tells
        #[arg(long, value_parser = install::host_names())]
        host: Option<String>,
        /// Where the hook is declared, so that it can leave the answer to a host's own hook
        #[arg(long, value_parser = ["claude", "plugin"])]
        from: Option<String>,
    },
}

type Output = dyn Write;

pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = BufWriter::with_capacity(64 << 10, stdout::Stdout(io::stdout().lock()));
    let outcome = dispatch(command, &mut out).and_then(|code| Ok(out.flush().map(|()| code)?));
    outcome.unwrap_or_else(|error| {
        _ = out.flush();
        eprintln!("error: {}", wyx_engine::text::inline(&format!("{error:#}")));
        ExitCode::from(2)
    })
}

fn dispatch(command: Command, out: &mut Output) -> Result<ExitCode> {
    match command {
        Command::Init(arguments) => init::run(arguments, out),
        Command::Audit(arguments) => audit::run(arguments, out),
        Command::Draft(arguments) => draft::run(arguments, out),
        Command::Check(arguments) => check::run(arguments, out),
        Command::Baseline(arguments) => baseline::run(arguments, out),
        Command::Drift(arguments) => drift::run(arguments, out),
        Command::Map(arguments) => map::run(arguments, out),
        Command::Completions(arguments) => completions::run(arguments, out),
        Command::Explain(arguments) => explain::run(arguments, out),
        Command::Why(arguments) => why::run(arguments, out),
        Command::Imports(arguments) => imports::run(arguments, out),
        Command::Lsp { .. } => Ok(crate::lsp::serve(out)),
        Command::Rules(arguments) => rules::run(arguments, out),
        Command::Install(arguments) => install::run(arguments, true, out),
        Command::Uninstall(arguments) => install::run(arguments, false, out),
        Command::Schema => Ok(write_json(out, &config::schema()).map(|()| ExitCode::SUCCESS)?),
        Command::Doctor => doctor::run(out),
        Command::Status(arguments) => status::run(arguments, out),
        Command::Stop => stop::run(out),
        Command::Hook { .. } => anyhow::bail!("hooks go through wyx-client, not wyxd"),
    }
}

fn write_json(out: &mut Output, value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(out, "{}", wyx_engine::text::inert_json(&serde_json::to_string_pretty(value)?))
}
