//! Starting, limiting and ending processes.

use std::fs::{self, File};
use std::io::{self, PipeWriter};
use std::os::fd::RawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};

use rustix::fs::Mode;
use rustix::process::{Pid, Resource, Signal};

/// The variables that the system's programs need, and that a detached process therefore keeps.
pub const PASSED_ON: &[&str] = &["PATH", "HOME", "XDG_CONFIG_HOME", "SUDO_UID"];

pub struct Process(pub(super) Pid);

impl Process {
    pub fn kill(self) {
        _ = rustix::process::kill_process(self.0, Signal::KILL);
    }
}

/// How a process ended that did not exit by itself.
pub struct Death(pub i32);

impl Death {
    pub fn of(status: ExitStatus) -> Option<Death> {
        status.signal().map(Death)
    }

    /// `None` if [`exit_after`] ended it.
    pub fn cause(&self) -> Option<String> {
        (self.0 != libc::SIGALRM).then(|| format!("signal {}", self.0))
    }
}

/// Runs the command in place of this process, and returns only if it cannot.
pub fn hand_over(command: &mut Command) -> io::Error {
    command.exec()
}

/// Starts a program that the host neither waits for nor kills, with only the variables that
/// `command` sets. The program must call [`settle_detached`].
pub fn spawn_detached(mut command: Command, stdout: Option<PipeWriter>) -> io::Result<()> {
    let stdout = stdout.map_or_else(Stdio::null, Stdio::from);
    command.current_dir("/").stdin(Stdio::null()).stdout(stdout).stderr(Stdio::null());
    // The second fork makes an orphan. It comes before the exec, since on macOS a forked child may
    // not use CoreFoundation, as the watcher does.
    let orphan = || {
        _ = rustix::process::setsid();
        // SAFETY: the child has one thread, and both calls are safe between fork and exec.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(()),
            // SAFETY: as above.
            _ => unsafe { libc::_exit(0) },
        }
    };
    // SAFETY: `orphan` neither allocates nor takes a lock.
    unsafe { command.pre_exec(orphan) }.status().map(drop)
}

/// Closes the host's descriptors, and keeps the files that this process makes to its user.
///
/// # Safety
/// Nothing may own a descriptor above 2.
pub unsafe fn settle_detached() {
    rustix::process::umask(Mode::RWXG | Mode::RWXO);
    let names = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> =
        names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: nothing owns it. The listing's own is closed already, which rustix does not allow.
        unsafe { libc::close(descriptor) };
    }
}

/// Ends the output for its reader. What is printed later goes nowhere.
pub fn close_stdout() -> io::Result<()> {
    Ok(rustix::stdio::dup2_stdout(File::options().write(true).open("/dev/null")?)?)
}

/// Ends this process, however stuck it is, unless this is called again in time.
pub fn exit_after(seconds: u32) {
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(seconds) };
}

/// The bytes that `ulimit -v` allows.
pub fn address_space_limit() -> Option<u64> {
    rustix::process::getrlimit(Resource::As).current
}

/// Keeps glibc from reserving 64 MiB for each thread.
pub fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` has no preconditions.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Hands the memory of finished parses back to the system. glibc would keep it.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}
