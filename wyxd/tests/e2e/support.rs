//! A throw-away project, and the ways to run wyx on it.

use std::env::{self, consts::EXE_EXTENSION};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const PAYMENTS: &str = "src/payments/CONCEPT.md";
pub const ORDERS: &str = "src/orders/CONCEPT.md";

/// A file that the example lacks, and an import that would break a boundary there.
pub const REFUND: &str = "src/payments/refund.ts";
pub const REACH_IN: &str = "import { findOrder } from \"../orders/repository\";\n";

pub const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

pub fn client() -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_wyxd")).with_file_name("wyx-client").with_extension(EXE_EXTENSION)
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Has a home and a runtime folder of its own, and stops its daemon when dropped.
pub struct Project {
    pub root: PathBuf,
    pub sandbox: TempDir,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A hook's output: one JSON object, or `Null` for none.
#[derive(Debug, PartialEq)]
pub struct Reply(pub Value);

impl Project {
    /// Each line `--- path` starts a file.
    pub fn new(fixture: &str) -> Project {
        // A socket's path must be short.
        let usual = if cfg!(unix) { "/tmp".into() } else { env::temp_dir() };
        let folder = env::var_os("WYX_TEST_FOLDER").map_or(usual, PathBuf::from);
        let sandbox = tempfile::Builder::new().prefix("wyx-test-").tempdir_in(folder).unwrap();
        let project = Project {
            root: wyx_platform::canonical(sandbox.path()).unwrap().join("my project"),
            sandbox,
        };
        project.write("wyx.toml", "");
        project.add(fixture);
        project
    }

    pub fn example() -> Project {
        let project = Project::new("");
        let example = repository().join("examples/shop");
        for path in below(&example).iter().filter(|path| example.join(path).is_file()) {
            project.write(path, fs::read(example.join(path)).unwrap());
        }
        project
    }

    pub fn add(&self, fixture: &str) {
        for file in format!("\n{fixture}").split("\n--- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            self.write(path, format!("{}\n", text.trim_end()));
        }
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Any program, in the project and with nothing of this machine's environment but `PATH`.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let (own, others) = (client().with_file_name(""), env::var_os("PATH").unwrap());
        let path = env::join_paths(
            [own.components().collect()].into_iter().chain(env::split_paths(&others)),
        );
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("PATH", path.unwrap());
        let kept = ["WYX_TEST_DISORDER", "SystemRoot", "PATHEXT", "TEMP"];
        command
            .envs(kept.into_iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .env(HOME, self.sandbox.path().join("home"))
            .env("WYX_RUNTIME_DIR", self.sandbox.path());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(client());
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        finish(&mut self.command(arguments), b"")
    }

    pub fn sh(&self, script: &str) -> String {
        let run = finish(self.program("sh").args(["-ec", script]), b"");
        assert_eq!(run.code, 0, "{script}: {run:?}");
        run.stdout
    }

    pub fn commit(&self) {
        self.sh("git init -q -b main 2>/dev/null; git add -A; git commit -qm change");
    }

    pub fn status(&self) -> Value {
        self.run(&["status", "--json"]).json()
    }

    pub fn start_daemon(&self) {
        self.send(&json!({"hook_event_name": "SessionStart"}));
        wait_until("the daemon runs (were both binaries built?)", || {
            self.status()["running"] == true
        });
    }

    pub fn with_daemon(self) -> Project {
        self.start_daemon();
        self
    }

    /// Through the daemon, if one runs.
    pub fn send(&self, payload: &Value) -> Reply {
        Reply::of(finish(&mut self.command(&["hook"]), payload.to_string().as_bytes()))
    }

    pub fn send_directly(&self, payload: &Value) -> Reply {
        Reply::of(finish(
            self.command(&["hook"]).env("WYX_NO_DAEMON", "1"),
            payload.to_string().as_bytes(),
        ))
    }

    /// Runs the command directly and with a daemon, which must give the same bytes.
    pub fn both(&self, arguments: &[&str], input: &[u8]) -> Run {
        let direct = finish(self.command(arguments).env("WYX_NO_DAEMON", "1"), input);
        if self.status()["running"] != true {
            self.start_daemon();
        }
        let requests = || self.status()["requests"].as_u64().unwrap();
        let before = requests();
        assert_eq!(
            finish(&mut self.command(arguments), input),
            direct,
            "daemon (left) and direct (right) differ"
        );
        assert_eq!(
            requests() - before,
            u64::from(arguments[0] == "hook"),
            "the daemon did not serve it"
        );
        direct
    }

    /// A hook without memory, both ways.
    pub fn hook(&self, payload: &Value) -> Reply {
        Reply::of(self.both(&["hook"], payload.to_string().as_bytes()))
    }

    /// `check --format json`, both ways.
    pub fn check(&self) -> Value {
        self.both(&["check", "--format", "json"], b"").json()
    }

    /// One line for each finding: `file:line rule severity target`.
    pub fn findings(&self) -> Vec<String> {
        brief(&self.check())
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        // The daemon is found by its root, which a test may have removed.
        _ = fs::create_dir_all(&self.root);
        _ = self.command(&["stop"]).output();
    }
}

/// Every name in and below the folder, in order. Links are not followed.
pub fn below(folder: &Path) -> Vec<String> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            paths.extend(below(&entry.path()).iter().map(|path| format!("{name}/{path}")));
        }
        paths.push(name);
    }
    paths.sort();
    paths
}

pub fn brief(report: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap_or("-").to_string();
        format!(
            "{}:{} {} {} {}",
            text("file"),
            finding["line"],
            text("rule"),
            text("severity"),
            text("target")
        )
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code().unwrap_or(-1),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl Reply {
    pub fn of(run: Run) -> Reply {
        assert_eq!((run.code, &*run.stderr), (0, ""));
        Reply(if run.stdout.is_empty() { Value::Null } else { run.json() })
    }

    pub fn is_silent(&self) -> bool {
        self.0.is_null()
    }

    pub fn context(&self) -> &str {
        self.0["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
    }

    pub fn notice(&self) -> &str {
        self.0["systemMessage"].as_str().unwrap_or_default()
    }

    pub fn decision(&self) -> &str {
        self.0["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or_default()
    }

    pub fn reason(&self) -> &str {
        self.0["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap_or_default()
    }
}

pub fn tool(event: &str, name: &str, input: Value) -> Value {
    json!({"hook_event_name": event, "tool_name": name, "tool_input": input})
}

pub fn before_edit(path: &str) -> Value {
    tool("PreToolUse", "Write", json!({"file_path": path, "content": ""}))
}

pub fn after_edit(path: &str, original: Option<&str>) -> Value {
    let mut payload = tool("PostToolUse", "Write", json!({"file_path": path}));
    payload["tool_response"] = json!({"originalFile": original});
    payload
}

#[macro_export]
macro_rules! assert_has {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $text.to_string();
        $(assert!(text.contains($part), "no {:?} in:\n{text}", $part);)+
    }};
}

pub fn committed_shop() -> Project {
    let project = Project::example();
    project.commit();
    project
}

pub fn is_told(reply: &Reply) -> bool {
    reply.context().contains("boundary finding")
}
