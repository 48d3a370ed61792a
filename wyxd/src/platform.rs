//! System calls that the standard library lacks, and everything that differs between Linux and macOS.

use std::fs;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::path::Path;

use rustix::fs::{Mode, StatFs};
use rustix::process::{Pid, Signal};

/// macOS restarts its event stream for each added watch, so there the root gets one recursive
/// watch. On Linux that would watch `node_modules` too, and use up the limit.
pub const WATCHES_RECURSIVELY: bool = cfg!(target_os = "macos");

/// FSEvents merges the events of one path, and holds back a write until the file is closed.
pub const MERGES_EVENTS: bool = cfg!(target_os = "macos");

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

/// The process at the other end of a socket, as the kernel knows it. An id from a file could be
/// from another PID namespace, or reused.
pub fn peer_process(socket: &impl AsFd) -> Option<Pid> {
    // Linux fills in a `ucred`, which starts with the id. rustix's `socket_peercred` cannot hold
    // the 0 that stands for a process outside our namespace.
    #[cfg(target_os = "linux")]
    let (level, option, mut value) = (libc::SOL_SOCKET, libc::SO_PEERCRED, [0 as libc::pid_t; 3]);
    #[cfg(target_os = "macos")]
    let (level, option, mut value) = (libc::SOL_LOCAL, libc::LOCAL_PEERPID, [0 as libc::pid_t; 1]);
    let mut length = size_of_val(&value) as libc::socklen_t;
    let socket = socket.as_fd().as_raw_fd();
    // SAFETY: the pointer and the length describe `value`.
    let result =
        unsafe { libc::getsockopt(socket, level, option, value.as_mut_ptr().cast(), &mut length) };
    Some(value[0]).filter(|process| result == 0 && *process > 1).and_then(Pid::from_raw)
}

/// How many folders one user can watch, where there is a limit.
pub fn watch_limit() -> Option<usize> {
    fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?.trim().parse().ok()
}

pub fn kill(process: Pid) {
    _ = rustix::process::kill_process(process, Signal::KILL);
}

/// Has the kernel end this process with `SIGALRM`, unless this is called again in time.
pub fn exit_after(seconds: u32) {
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(seconds) };
}

/// Leaves the hook's session, process group and descriptors behind, so that the host neither waits
/// for this process nor kills it. Returns false in the parent.
///
/// # Safety
/// There must be no other thread, and nothing may own a descriptor above 2.
pub unsafe fn detach() -> bool {
    _ = rustix::process::setsid();
    // SAFETY: the caller has no other thread.
    if unsafe { libc::fork() } != 0 {
        return false;
    }
    rustix::process::umask(Mode::RWXG | Mode::RWXO);
    let names = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> =
        names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: nothing owns it. The listing's own is closed already, which rustix does not allow.
        unsafe { libc::close(descriptor) };
    }
    true
}

/// Hands the memory of finished parses back to the system. glibc would keep it.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}
