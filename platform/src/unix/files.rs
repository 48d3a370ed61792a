//! Opening files, and what the system knows of them.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;
use std::time::Duration;

use rustix::fs::StatFs;

use crate::Stat;

const WITHOUT_WAITING: i32 = libc::O_NONBLOCK | libc::O_NOCTTY;

/// Opens a FIFO, a device or a folder at once too, so that the caller can see what it is.
pub fn open_without_waiting(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.custom_flags(WITHOUT_WAITING).open(path)
}

/// The same, but a link at the path's end is not followed.
pub fn open_without_following(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.custom_flags(WITHOUT_WAITING | libc::O_NOFOLLOW).open(path)
}

/// Options under which a new file is this user's alone.
pub fn private_options() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Only root may give a file away, so this can do nothing.
pub fn copy_owner(from: &Metadata, to: &File) {
    _ = fchown(to, Some(from.uid()), Some(from.gid()));
}

impl Stat {
    /// Links are followed.
    pub fn of(path: &Path) -> io::Result<Stat> {
        path.metadata().map(stat)
    }

    /// Each name in the folder. Links are not followed.
    pub fn of_entries(folder: &Path) -> io::Result<Vec<(OsString, Stat)>> {
        let entries = folder.read_dir()?.flatten();
        Ok(entries.filter_map(|it| Some((it.file_name(), stat(it.metadata().ok()?)))).collect())
    }
}

fn stat(found: Metadata) -> Stat {
    let time = |seconds: i64, nanoseconds| Duration::new(seconds.max(0) as u64, nanoseconds as u32);
    Stat {
        id: (found.dev(), found.ino()),
        is_dir: found.is_dir(),
        size: found.len(),
        mode: found.mode(),
        links: found.nlink(),
        modified: time(found.mtime(), found.mtime_nsec()),
        changed: time(found.ctime(), found.ctime_nsec()),
    }
}

/// Whether another machine, or the host of a container, can change the folder without an event here.
pub fn is_remote(folder: &Path) -> bool {
    rustix::fs::statfs(folder).is_ok_and(|found| is_remote_file_system(&found))
}

#[cfg(target_os = "linux")]
fn is_remote_file_system(found: &StatFs) -> bool {
    const NFS: u32 = 0x6969;
    const SMB: [u32; 3] = [0x517b, 0xff53_4d42, 0xfe53_4d42];
    /// sshfs, virtiofs and Docker Desktop's shares.
    const FUSE: u32 = 0x6573_5546;
    /// WSL's Windows drives.
    const PLAN_9: u32 = 0x0102_1997;
    const CEPH: u32 = 0x00c3_6400;
    const AFS: u32 = 0x5346_414f;
    const LUSTRE: u32 = 0x0bd0_0bd0;
    const VIRTUALBOX: u32 = 0x786f_4256;
    let kind = found.f_type as u32;
    SMB.contains(&kind) || [NFS, FUSE, PLAN_9, CEPH, AFS, LUSTRE, VIRTUALBOX].contains(&kind)
}

#[cfg(target_os = "macos")]
fn is_remote_file_system(found: &StatFs) -> bool {
    found.f_flags & libc::MNT_LOCAL as u32 == 0
}

/// How many folders one user can watch, where there is a limit.
pub fn watch_limit() -> Option<usize> {
    fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?.trim().parse().ok()
}
