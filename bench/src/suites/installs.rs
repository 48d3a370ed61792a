//! The warm hook through the `wyx-client` that each installer puts on PATH.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::EMPTY;
use super::hooks::EDITS;
use crate::agent::{Agent, Mode};
use crate::process::prepare;
use crate::trees::{Tree, cached};
use crate::{Bench, REPOSITORY};

const INSTALLERS: [&str; 3] = ["cargo", "wheel", "npm"];

pub fn run(bench: &Bench) {
    for installer in INSTALLERS {
        for (name, target, play) in &EDITS[..2] {
            bench.table.row(&format!("{installer}: warm {name}, example"), EMPTY, *target, || {
                let site = Tree::Example.open(bench)?;
                let client = bench.program(installed(bench, installer)?, &site.root);
                Agent::with_client(client, site, Mode::Warm)?.against_empty(bench, *play)
            });
        }
    }
}

fn installed(bench: &Bench, installer: &str) -> Result<PathBuf> {
    let prefix = bench.cache.join("installs").join(installer);
    let profile =
        bench.empty.parent().and_then(|folder| folder.file_name()).context("no profile")?;
    let built = fs::metadata(bench.bin.join("wyxd"))?.modified()?;
    cached(&prefix, (&bench.bin, built, env!("WYX_BUILD")), || {
        let mut install = Command::new(format!("{REPOSITORY}/bench/install"));
        prepare(install.arg(installer).arg(&bench.bin).arg(profile).current_dir(&prefix))
    })?;
    Ok(prefix.join("bin/wyx-client"))
}
