//! Replacing a file, so that a reader sees the old text or the new and never a part.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// The file keeps its permissions and its owner. Missing folders are made.
pub fn write(file: &Path, text: impl AsRef<[u8]>) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::IsADirectory)?;
    // A signal would leave the temporary file behind.
    let _deferred = crate::interrupts::defer()?;
    fs::create_dir_all(folder)?;
    let old = file.metadata().ok();
    let mut options = if old.is_some() { wyx_platform::private_options() } else { File::options() };
    options.write(true).create_new(true);
    let mut new = tempfile::Builder::new().make_in(folder, |path| options.open(path))?;
    new.write_all(text.as_ref())?;
    if let Some(old) = old {
        wyx_platform::copy_owner(&old, new.as_file());
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}
