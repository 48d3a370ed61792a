//! Starting, limiting and ending processes.

use std::ffi::{OsStr, OsString};
use std::io::{self, PipeWriter};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{STD_OUTPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
    CREATE_UNICODE_ENVIRONMENT, CreateProcessW, DeleteProcThreadAttributeList,
    EXTENDED_STARTUPINFO_PRESENT, GetCurrentProcess, InitializeProcThreadAttributeList,
    OpenProcess, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROCESS_INFORMATION, PROCESS_TERMINATE,
    STARTF_USESTDHANDLES, STARTUPINFOEXW, TerminateProcess, UpdateProcThreadAttribute,
};

use super::{checked, wide};

/// The variables that the system's programs need, and that a detached process therefore keeps.
pub const PASSED_ON: &[&str] = &[
    "PATH",
    "PATHEXT",
    "HOME",
    "HOMEDRIVE",
    "HOMEPATH",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "ProgramData",
    "SystemDrive",
    "SystemRoot",
    "TEMP",
    "TMP",
    "XDG_CONFIG_HOME",
];

/// For a thread that only waits. `wyxd` would give it a parser's stack.
pub(super) const SMALL_STACK: usize = 128 << 10;

/// The system's own code for a timeout.
const OUT_OF_TIME: u32 = 0x102;

pub struct Process(OwnedHandle);

impl Process {
    /// The handle keeps the id from going to another process.
    pub(super) fn open(id: u32) -> Option<Process> {
        // SAFETY: the call has no preconditions, and gives a handle that is ours to close.
        unsafe {
            let handle = OpenProcess(PROCESS_TERMINATE, 0, id);
            (!handle.is_null()).then(|| Process(OwnedHandle::from_raw_handle(handle)))
        }
    }

    pub fn kill(self) {
        // SAFETY: the handle is open.
        unsafe { TerminateProcess(self.0.as_raw_handle(), 1) };
    }
}

/// How a process ended that did not exit by itself.
pub struct Death(pub i32);

impl Death {
    /// The code of an exception has its highest bit set.
    pub fn of(status: ExitStatus) -> Option<Death> {
        status.code().filter(|code| *code < 0 || *code as u32 == OUT_OF_TIME).map(Death)
    }

    /// `None` if [`exit_after`] ended it.
    pub fn cause(&self) -> Option<String> {
        (self.0 as u32 != OUT_OF_TIME).then(|| format!("exception {:#x}", self.0))
    }
}

/// Runs the command in place of this process, and returns only if it cannot.
pub fn hand_over(command: &mut Command) -> io::Error {
    // Ctrl-C reaches both processes, and it is for the child to decide when both end.
    extern "system" fn ignore(_: u32) -> i32 {
        1
    }
    // SAFETY: the handler does nothing.
    unsafe { SetConsoleCtrlHandler(Some(ignore), 1) };
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(2)),
        Err(error) => error,
    }
}

/// Starts a program that the host neither waits for nor kills, with only the variables that
/// `command` sets. The program must call [`settle_detached`].
///
/// `Command` would pass on every handle that this process inherited, and a host waits until the
/// last holder of its pipes has ended.
pub fn spawn_detached(command: Command, stdout: Option<PipeWriter>) -> io::Result<()> {
    let stdout = stdout.map_or_else(|| io::pipe().map(|(_, writer)| writer), Ok)?;
    let handles = [stdout.as_raw_handle()];
    // The list's layout is the system's own, and one entry takes 48 bytes.
    let mut list = [0_usize; 32];
    let mut size = size_of_val(&list);
    let mut startup =
        STARTUPINFOEXW { lpAttributeList: list.as_mut_ptr().cast(), ..Default::default() };
    startup.StartupInfo.cb = size_of_val(&startup) as u32;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdOutput = handles[0];
    // SAFETY: the handle is open, and `list` and `handles` outlive their use.
    unsafe {
        checked(SetHandleInformation(handles[0], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
        checked(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &mut size))?;
        let started = checked(UpdateProcThreadAttribute(
            startup.lpAttributeList,
            0,
            PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize,
            handles.as_ptr().cast(),
            size_of_val(&handles),
            null_mut(),
            null(),
        ))
        // A job that the host ends with the hook may not let its processes leave.
        .and_then(|()| {
            create(&command, &startup, CREATE_BREAKAWAY_FROM_JOB)
                .or_else(|_| create(&command, &startup, 0))
        });
        DeleteProcThreadAttributeList(startup.lpAttributeList);
        started
    }
}

/// # Safety
/// `startup` must hold open handles and a list of attributes.
unsafe fn create(command: &Command, startup: &STARTUPINFOEXW, flags: u32) -> io::Result<()> {
    let program = command.get_program();
    let words = Vec::from_iter([program].into_iter().chain(command.get_args()).map(quoted));
    let mut line = wide(words.join(" ".as_ref()));
    let variables =
        command.get_envs().filter_map(|(name, value)| Some([name, value?].join("=".as_ref())));
    let environment = Vec::from_iter(variables.flat_map(wide).chain([0, 0]));
    // A process keeps its folder from being renamed, so it stands at the top of the program's drive.
    let folder = wide(Path::new(program).ancestors().last().unwrap_or(Path::new(r"\")));
    // With no console at all, each git that it starts would open a window.
    let flags = flags
        | CREATE_NO_WINDOW
        | CREATE_NEW_PROCESS_GROUP
        | CREATE_UNICODE_ENVIRONMENT
        | EXTENDED_STARTUPINFO_PRESENT;
    let mut started = PROCESS_INFORMATION::default();
    // SAFETY: each text ends in a NUL, and the new handles are ours to close.
    unsafe {
        checked(CreateProcessW(
            wide(program).as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            1,
            flags,
            environment.as_ptr().cast(),
            folder.as_ptr(),
            std::ptr::from_ref(startup).cast(),
            &mut started,
        ))?;
        drop([started.hProcess, started.hThread].map(|it| OwnedHandle::from_raw_handle(it)));
    }
    Ok(())
}

/// A path holds no quote, and only the backslash at the end of `C:\` would escape one.
fn quoted(word: &OsStr) -> OsString {
    let end = if word.as_encoded_bytes().ends_with(br"\") { r#"\""# } else { "\"" };
    OsString::from_iter(["\"".as_ref(), word, end.as_ref()])
}

/// There is nothing to do, since [`spawn_detached`] has passed on no handle of the host's.
///
/// # Safety
/// It is always safe here.
pub unsafe fn settle_detached() {}

/// Ends the output for its reader. What is printed later goes nowhere.
pub fn close_stdout() -> io::Result<()> {
    let handle = io::stdout().as_raw_handle();
    // SAFETY: the standard library asks for the handle at each write, so nothing else holds it.
    unsafe {
        checked(SetStdHandle(STD_OUTPUT_HANDLE, null_mut()))?;
        drop((!handle.is_null()).then(|| OwnedHandle::from_raw_handle(handle)));
    }
    Ok(())
}

/// Ends this process, however stuck it is, unless this is called again in time.
pub fn exit_after(seconds: u32) {
    static WATCHDOG: OnceLock<Sender<Duration>> = OnceLock::new();
    let mut patience = Duration::from_secs(seconds.into());
    let watchdog = WATCHDOG.get_or_init(move || {
        let (sender, renewals) = mpsc::channel();
        _ = std::thread::Builder::new().stack_size(SMALL_STACK).spawn(move || {
            while let Ok(renewed) = renewals.recv_timeout(patience) {
                patience = renewed;
            }
            // SAFETY: the call has no preconditions.
            unsafe { TerminateProcess(GetCurrentProcess(), OUT_OF_TIME) };
        });
        sender
    });
    _ = watchdog.send(patience);
}

/// Windows does not limit what a process only reserves.
pub fn address_space_limit() -> Option<u64> {
    None
}

/// The system's allocator has no arenas.
pub fn share_one_arena() {}

/// The system's allocator does this by itself.
pub fn release_free_memory() {}
