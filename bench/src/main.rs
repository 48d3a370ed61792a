//! Times wyx as whole processes, each side by side with its baseline. Start it with `bench/run`.

mod agent;
mod daemon;
mod editor;
mod peers;
mod process;
mod suites;
mod table;
mod trees;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use process::Program;
use table::Table;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Prints Markdown tables. Exits 1 if a row did not measure what it names; a missed target only
/// shows in its table. Trees stay in target/bench/trees. Needs Linux.
#[derive(Parser)]
#[command(name = "bench/run", bin_name = "bench/run")]
struct Options {
    /// All of them, if none is named
    #[arg(value_name = "SUITE", value_parser = PossibleValuesParser::new(suites::ALL.map(|suite| suite.0)))]
    suites: Vec<String>,
    /// Only rows whose name holds this text, in any case. Repeat it to narrow further
    #[arg(long, short, value_name = "TEXT")]
    filter: Vec<String>,
    /// Few rounds: enough to see that a row works, and roughly where it stands
    #[arg(long, short)]
    quick: bool,
    /// Time the wyx-client and wyxd in this folder, and do not build them
    #[arg(long, value_name = "DIR")]
    bin: Option<PathBuf>,
    /// Where `bench/run` left what it built
    #[arg(long, hide = true)]
    built: PathBuf,
}

/// What every suite works with.
pub struct Bench {
    /// The folder of the binaries under test.
    bin: PathBuf,
    empty: PathBuf,
    cache: PathBuf,
    table: Table,
}

impl Bench {
    /// The environment is the same small one for every program that is timed.
    fn program(&self, path: impl AsRef<Path>, folder: &Path) -> Program {
        Program::new(path.as_ref(), folder, self.cache.join("stderr"))
            .env("HOME", self.cache.join("home"))
            .env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", self.bin.display()))
    }

    fn client(&self, folder: &Path) -> Program {
        self.program(self.bin.join("wyx-client"), folder)
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let built = options.built.canonicalize()?;
    let cache = built.with_file_name("bench");
    fs::create_dir_all(cache.join("home"))?;
    let bench = Bench {
        bin: options.bin.as_ref().unwrap_or(&built).canonicalize().context("--bin")?,
        empty: built.join("wyx-empty"),
        cache,
        table: Table::new(options.filter, options.quick),
    };
    for (name, run) in suites::ALL {
        if options.suites.is_empty() || options.suites.iter().any(|suite| suite == name) {
            bench.table.begin(name);
            run(&bench);
        }
    }
    Ok(bench.table.finish())
}
