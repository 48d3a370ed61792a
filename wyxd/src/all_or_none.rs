//! Writing several files, so that a failure leaves them all as they were.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{interrupts, whole_file};

pub struct Change {
    /// How a message names the file.
    pub name: String,
    pub file: PathBuf,
    /// What the file must still hold. It is `None` if there must be no such file.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
}

pub fn write(changes: &[Change]) -> Result<()> {
    let _deferred = interrupts::defer()?;
    for (at, change) in changes.iter().enumerate() {
        if let Err(error) = change.make() {
            let left = changes[..at].iter().rev().filter(|made| made.undo().is_err());
            let left = wyx_engine::text::list(left.map(|made| &made.name).collect::<Vec<_>>(), 10);
            let state =
                if left.is_empty() { "nothing was".into() } else { format!("only {left} was") };
            return Err(error).context(format!("cannot write {}, so {state} changed", change.name));
        }
    }
    Ok(())
}

impl Change {
    fn make(&self) -> io::Result<()> {
        let Some(old) = &self.old else {
            // A new file holds nobody's work, so it is spared the wait for the disk.
            let written = File::create_new(&self.file)?.write_all(&self.new);
            return written.inspect_err(|_| _ = self.undo());
        };
        if fs::read(&self.file)? != *old {
            return Err(io::Error::other("it changed meanwhile"));
        }
        whole_file::write(&self.file, &self.new)
    }

    fn undo(&self) -> io::Result<()> {
        match &self.old {
            Some(old) => whole_file::write(&self.file, old),
            None => fs::remove_file(&self.file),
        }
    }
}
