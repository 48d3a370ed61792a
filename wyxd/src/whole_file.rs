//! Replacing a file, so that a reader sees the old text or the new and never a part.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

/// The file keeps its permissions and its owner. Missing folders are made.
pub fn write(file: &Path, text: impl AsRef<[u8]>) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::IsADirectory)?;
    // A signal would leave the temporary file behind.
    let _deferred = crate::interrupts::defer()?;
    fs::create_dir_all(folder)?;
    let old = file.metadata().ok();
    let mode = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
    let mut new = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
    new.write_all(text.as_ref())?;
    if let Some(old) = old {
        // Only root may give a file away.
        _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}
