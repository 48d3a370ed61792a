//! Ways to look at a daemon and to get in its way.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::{Value, json};

use crate::assert_has;
use crate::support::{Project, Reply, before_edit, finish, wait_until};

pub const SHOP: &str = "
--- cart/CONCEPT.md
# concept: Cart
## purpose
Hold what is to be bought.
## dependencies
None
--- cart/cart.py
--- pay/CONCEPT.md
# concept: Pay
## dependencies
None
--- pay/fee.py
";

pub const NO_EVENTS: &str = "echo 0 > /proc/sys/user/max_inotify_instances";
pub const FEW_WATCHES: &str = "echo 4 > /proc/sys/user/max_inotify_watches";

pub fn shop() -> Project {
    Project::new(SHOP).with_daemon()
}

pub fn start() -> Value {
    json!({"hook_event_name": "SessionStart"})
}

/// A number from the environment, for the long modes.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// True, with a note, where a test cannot run. CI must have every facility.
pub fn lacks(facility: &str, is_there: bool) -> bool {
    if !is_there {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs {facility}");
        let test = std::thread::current().name().unwrap_or_default().to_string();
        // Past the harness's capture, which would hide it.
        let note = format!("skipped {test}: it needs {facility}\n");
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    }
    !is_there
}

pub fn lacks_linux() -> bool {
    lacks("Linux", cfg!(target_os = "linux"))
}

const UNSHARE: [&str; 6] = ["--user", "--map-current-user", "--keep-caps", "--mount", "sh", "-ec"];

pub fn lacks_namespaces() -> bool {
    let probe = Command::new("unshare").args(UNSHARE).arg("mount -t tmpfs none /var/tmp").output();
    lacks("user namespaces", probe.is_ok_and(|probe| probe.status.success()))
}

pub fn signal(process: i32, signal: Signal) {
    kill_process(Pid::from_raw(process).unwrap(), signal).unwrap();
    if signal == Signal::STOP {
        wait_until("the process has stopped", || state(process) == Some(b'T'));
    }
}

fn state(process: i32) -> Option<u8> {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &process.to_string()]).output();
    state.unwrap().stdout.trim_ascii().first().copied()
}

/// An orphan stays a zombie where nothing reaps it.
pub fn is_alive(process: i32) -> bool {
    state(process).is_some_and(|state| state != b'Z')
}

pub fn wait_for_exit(process: i32) {
    // Its other threads outlive the first for a moment, and hold the lock until then.
    let threads = || std::fs::read_dir(format!("/proc/{process}/task")).map_or(0, Iterator::count);
    wait_until("the daemon has exited", || !is_alive(process) && threads() <= 1);
}

/// Shows with `--nocapture` how long the work took.
pub fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    println!("{:>6} ms  {what}", began.elapsed().as_millis());
    result
}

/// Each git of the daemon waits until this is dropped, which a failed assertion does too.
pub struct StuckGit {
    fifo: PathBuf,
    _writer: fs::File,
}

impl Drop for StuckGit {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.fifo);
    }
}

impl Project {
    /// Each git that waits leaves a file in the sandbox's folder `waiting`.
    pub fn start_daemon_with_stuck_git(&self) -> StuckGit {
        self.sh(r#"cd ..; mkdir bin waiting; mkfifo fifo; cat > bin/git <<END
#!/bin/sh
[ ! -p "$PWD/fifo" ] || { touch "$PWD/waiting/\$\$"; cat; } < "$PWD/fifo"
exec "$(command -v git)" "\$@"
END
chmod +x bin/git"#);
        let fifo = self.sandbox.path().join("fifo");
        let _writer = fs::File::options().read(true).write(true).open(&fifo).unwrap();
        self.sh(r#"echo {} | PATH="$PWD/../bin:$PATH" wyx-client hook SessionStart"#);
        self.wait_for_daemon();
        StuckGit { fifo, _writer }
    }

    /// A shell whose mounts and limits on watches are its own.
    pub fn in_namespaces(&self, script: &str) -> Command {
        let mut command = self.program("unshare");
        command.args(UNSHARE).arg(script);
        command
    }

    pub fn start_daemon_after(&self, setup: &str) {
        let mut shell = self.in_namespaces(&format!("{setup}; wyx-client hook"));
        Reply::of(finish(&mut shell, start().to_string().as_bytes()));
        self.wait_for_daemon();
    }

    pub fn wait_for_daemon(&self) {
        wait_until("the daemon runs", || self.status()["running"] == true);
    }

    pub fn daemon(&self) -> i32 {
        self.status()["pid"].as_i64().expect("no daemon runs") as i32
    }

    pub fn count(&self, name: &str) -> u64 {
        self.status()[name].as_u64().unwrap()
    }

    pub fn problems(&self) -> String {
        self.status()["problems"].to_string()
    }

    pub fn runtime_parent(&self) -> PathBuf {
        self.sandbox.path().join(format!("wyx-{}", geteuid().as_raw()))
    }

    /// The folder of the socket, the lock and the log.
    pub fn runtime_dir(&self) -> PathBuf {
        fs::read_dir(self.runtime_parent()).unwrap().next().unwrap().unwrap().path()
    }

    pub fn has_no_specs_record(&self) -> bool {
        self.runtime_dir().join("no-specs/record").exists()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.runtime_dir().join("log")).unwrap_or_default()
    }

    pub fn set_purpose(&self, folder: &str, purpose: &str) {
        self.write(&format!("{folder}/CONCEPT.md"), format!("## purpose\n{purpose}\n"));
    }

    pub fn told_in(&self, folder: &str) -> String {
        self.send(&before_edit(&format!("{folder}/file.py"))).context().into()
    }

    /// Rewrites a spec, and expects the next hook to quote it.
    pub fn expect_fresh(&self, purpose: &str) {
        self.set_purpose("cart", purpose);
        assert_has!(timed(purpose, || self.told_in("cart")), purpose);
    }

    /// The same, from the daemon that runs now.
    pub fn expect_served(&self, purpose: &str) {
        let before = self.count("requests");
        self.expect_fresh(purpose);
        assert_eq!(self.count("requests"), before + 1, "the daemon did not serve it");
    }
}
