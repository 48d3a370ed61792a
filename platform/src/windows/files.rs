//! Opening files, and what the system knows of them.

use std::ffi::OsString;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, Prefix};
use std::time::Duration;

use windows_sys::Win32::Foundation::ERROR_NO_MORE_FILES;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_READONLY,
    FILE_ATTRIBUTE_REPARSE_POINT, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_ID_BOTH_DIR_INFO, FILE_READ_ATTRIBUTES, FileBasicInfo,
    FileIdBothDirectoryInfo, GetFileInformationByHandle, GetFileInformationByHandleEx,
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

    /// Each name in the folder. Links are not followed.
    ///
    /// Opening a file is slow here, and the standard library's listing lacks the time of change.
    pub fn of_entries(folder: &Path) -> io::Result<Vec<(OsString, Stat)>> {
        let folder = open_without_waiting(folder, File::options().read(true))?;
        let (mut buffer, mut entries) = (vec![0_u64; 4 << 10], Vec::new());
        let (start, size) = (buffer.as_mut_ptr(), size_of_val(&*buffer) as u32);
        loop {
            // SAFETY: the handle is open, and the pointer and the size describe `buffer`.
            let read = checked(unsafe {
                GetFileInformationByHandleEx(
                    folder.as_raw_handle(),
                    FileIdBothDirectoryInfo,
                    start.cast(),
                    size,
                )
            });
            match read {
                Err(end) if end.raw_os_error() == Some(ERROR_NO_MORE_FILES as i32) => {
                    return Ok(entries);
                }
                read => read?,
            }
            let mut next = Some(start.cast::<FILE_ID_BOTH_DIR_INFO>());
            while let Some(record) = next {
                // SAFETY: the call has filled the buffer with a chain of records, each followed by
                // its name. Some drivers do not align them.
                let (found, name) = unsafe {
                    let (found, name) =
                        (record.read_unaligned(), (&raw const (*record).FileName).cast::<u16>());
                    let units = (0..found.FileNameLength as usize / 2)
                        .map(|at| name.add(at).read_unaligned());
                    (found, OsString::from_wide(&Vec::from_iter(units)))
                };
                entries.extend((name != "." && name != "..").then(|| (name, listed(&found))));
                next = (found.NextEntryOffset != 0)
                    .then(|| record.wrapping_byte_add(found.NextEntryOffset as usize));
            }
        }
    }
}

fn listed(found: &FILE_ID_BOTH_DIR_INFO) -> Stat {
    // A reparse point has its tag in `EaSize`. This bit tells a link from a folder in the cloud.
    const STANDS_FOR_A_NAME: u32 = 0x2000_0000;
    let has = |attribute| found.FileAttributes & attribute != 0;
    let is_link = has(FILE_ATTRIBUTE_REPARSE_POINT) && found.EaSize & STANDS_FOR_A_NAME != 0;
    Stat {
        id: (0, found.FileId as u64),
        is_dir: has(FILE_ATTRIBUTE_DIRECTORY) && !is_link,
        size: found.EndOfFile as u64,
        mode: found.FileAttributes & FILE_ATTRIBUTE_READONLY,
        links: 1,
        modified: since_1970(found.LastWriteTime as u64),
        changed: since_1970(found.ChangeTime.max(found.LastWriteTime) as u64),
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
