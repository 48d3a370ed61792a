//! Everything that differs between Linux and macOS.

use std::ffi::CString;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// macOS restarts its event stream for each added watch, so there the root gets one recursive
/// watch. On Linux that would watch `node_modules` too, and use up the limit.
pub const WATCHES_RECURSIVELY: bool = cfg!(target_os = "macos");

/// FSEvents merges the events of one path, and holds back a write until the file is closed.
pub const MERGES_EVENTS: bool = cfg!(target_os = "macos");

/// Whether another machine, or the host of a container, can change the folder without an event here.
pub fn is_remote(folder: &Path) -> bool {
    let Ok(folder) = CString::new(folder.as_os_str().as_bytes()) else { return false };
    // SAFETY: all zeroes is a valid `statfs`, and both pointers outlive the call.
    unsafe {
        let mut found: libc::statfs = std::mem::zeroed();
        libc::statfs(folder.as_ptr(), &mut found) == 0 && is_remote_file_system(&found)
    }
}

#[cfg(target_os = "linux")]
fn is_remote_file_system(found: &libc::statfs) -> bool {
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
fn is_remote_file_system(found: &libc::statfs) -> bool {
    found.f_flags & libc::MNT_LOCAL as u32 == 0
}

/// The process at the other end of a socket, as the kernel knows it. An id from a file could be
/// from another PID namespace, or reused.
pub fn peer_process(socket: &impl AsRawFd) -> Option<libc::pid_t> {
    // Linux fills in a `ucred`, which starts with the id.
    #[cfg(target_os = "linux")]
    let (level, option, mut value) = (libc::SOL_SOCKET, libc::SO_PEERCRED, [0 as libc::pid_t; 3]);
    #[cfg(target_os = "macos")]
    let (level, option, mut value) = (libc::SOL_LOCAL, libc::LOCAL_PEERPID, [0 as libc::pid_t; 1]);
    let mut length = size_of_val(&value) as libc::socklen_t;
    // SAFETY: the pointer and the length describe `value`.
    let result = unsafe {
        libc::getsockopt(socket.as_raw_fd(), level, option, value.as_mut_ptr().cast(), &mut length)
    };
    Some(value[0]).filter(|process| result == 0 && *process > 1)
}

/// How many folders one user can watch, where there is a limit.
pub fn watch_limit() -> Option<usize> {
    std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?.trim().parse().ok()
}
