//! Opening files, and what the system knows of them.

use std::fs::{DirEntry, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, Prefix};
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_READONLY, FILE_BASIC_INFO,
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FileBasicInfo,
    GetFileInformationByHandle, GetFileInformationByHandleEx,
};

use super::checked;
use crate::Stat;

/// Opens a FIFO, a device or a folder at once too, so that the caller can see what it is.
pub fn open_without_waiting(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// The same, but a link at the path's end is not followed.
pub fn open_without_following(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT).open(path)
}

/// Options under which a new file is this user's alone, if its folder is.
pub fn private_options() -> OpenOptions {
    File::options()
}

/// A file belongs to whoever made it, and its folder says who may use it.
pub fn copy_owner(_from: &Metadata, _to: &File) {}

impl Stat {
    /// Links are followed.
    pub fn of(path: &Path) -> io::Result<Stat> {
        let file = open_without_waiting(path, File::options().access_mode(FILE_READ_ATTRIBUTES))?;
        let (mut found, mut times) = <(BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO)>::default();
        let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
        // SAFETY: the handle is open, and each call gets the record that it fills.
        unsafe {
            checked(GetFileInformationByHandle(handle, &mut found))?;
            checked(GetFileInformationByHandleEx(
                handle,
                FileBasicInfo,
                (&raw mut times).cast(),
                size,
            ))?;
        }
        let joined = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        Ok(Stat {
            id: (
                found.dwVolumeSerialNumber.into(),
                joined(found.nFileIndexHigh, found.nFileIndexLow),
            ),
            is_dir: found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY != 0,
            size: joined(found.nFileSizeHigh, found.nFileSizeLow),
            mode: found.dwFileAttributes & FILE_ATTRIBUTE_READONLY,
            links: found.nNumberOfLinks.into(),
            modified: since_1970(times.LastWriteTime as u64),
            // FAT keeps no time of change.
            changed: since_1970(times.ChangeTime.max(times.LastWriteTime) as u64),
        })
    }

    /// A link is not followed. Compare it only with another that came from a listing.
    ///
    /// Opening a file is slow here, so this has only what the listing gave: no number, and no time
    /// of change.
    pub fn of_entry(entry: &DirEntry) -> io::Result<Stat> {
        let found = entry.metadata()?;
        let (is_dir, modified) = (found.is_dir(), since_1970(found.last_write_time()));
        Ok(Stat {
            id: (0, if is_dir { 0 } else { found.creation_time() }),
            is_dir,
            size: found.len(),
            mode: found.file_attributes() & FILE_ATTRIBUTE_READONLY,
            links: 1,
            modified,
            changed: modified,
        })
    }
}

/// The system counts in units of 100 ns, from 1601.
fn since_1970(time: u64) -> Duration {
    const UNITS_BEFORE_1970: u64 = 116_444_736_000_000_000;
    Duration::from_nanos(time.saturating_sub(UNITS_BEFORE_1970).saturating_mul(100))
}

/// Whether another machine can change the folder without an event here. In a canonical path, a
/// mapped drive is spelt as its share, and so are WSL's files.
pub fn is_remote(folder: &Path) -> bool {
    let first = folder.components().next();
    matches!(first, Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::UNC(..)))
}

/// How many folders one user can watch, where there is a limit.
pub fn watch_limit() -> Option<usize> {
    None
}
