//! Running one process and timing it, from before its spawn to after its exit.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// A program that stays silent for longer has hung.
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Program {
    path: PathBuf,
    arguments: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
    folder: PathBuf,
    stderr: PathBuf,
}

pub struct Outcome {
    pub time: Duration,
    pub stdout: String,
    stderr: String,
    code: Option<i32>,
}

impl Program {
    pub fn new(path: &Path, folder: &Path, stderr: PathBuf) -> Program {
        let (path, folder) = (path.into(), folder.into());
        Program { path, folder, stderr, arguments: Vec::new(), variables: Vec::new() }
    }

    pub fn arg(mut self, argument: impl Into<OsString>) -> Program {
        self.arguments.push(argument.into());
        self
    }

    pub fn words(self, words: &str) -> Program {
        words.split_whitespace().fold(self, Program::arg)
    }

    pub fn env(mut self, name: &'static str, value: impl Into<OsString>) -> Program {
        self.variables.push((name, value.into()));
        self
    }

    /// The same call behind `sh -c`, as hosts run a hook.
    pub fn through_shell(mut self) -> Program {
        let path = std::mem::replace(&mut self.path, "/bin/sh".into());
        self.arguments.splice(..0, ["-c".into(), r#""$0" "$@""#.into(), path.into()]);
        self
    }

    pub fn without_daemon(self) -> Program {
        self.env("WYX_NO_DAEMON", "1")
    }

    pub fn run(&self) -> Result<Outcome> {
        self.feed("")
    }

    /// For a server, which runs until its input is closed.
    pub fn start(&self) -> Result<Child> {
        let mut command = self.command();
        Ok(command
            .current_dir(&self.folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).env_clear().envs(self.variables.iter().cloned());
        command
    }

    /// Stdin and stdout are sockets, as a Node host gives them.
    pub fn feed(&self, input: &str) -> Result<Outcome> {
        // `Command::current_dir` can make std fork in place of `posix_spawn`, which is slower.
        std::env::set_current_dir(&self.folder)?;
        let (mut to_child, stdin) = UnixStream::pair()?;
        let (mut from_child, stdout) = UnixStream::pair()?;
        from_child.set_read_timeout(Some(TIMEOUT))?;
        let mut command = self.command();
        command.stdin(OwnedFd::from(stdin)).stdout(OwnedFd::from(stdout));
        command.stderr(File::create(&self.stderr)?);
        let mut output = Vec::with_capacity(1 << 14);

        let start = Instant::now();
        let mut child = command.spawn().with_context(|| self.path.display().to_string())?;
        drop(command);
        // The empty program leaves without reading.
        _ = to_child.write_all(input.as_bytes());
        drop(to_child);
        let read = from_child.read_to_end(&mut output);
        if read.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
            child.kill()?;
        }
        let code = child.wait()?.code();
        let time = start.elapsed();

        read.context("no end of output")?;
        let stderr = fs::read_to_string(&self.stderr)?;
        Ok(Outcome { time, code, stderr, stdout: String::from_utf8(output)? })
    }
}

impl Outcome {
    pub fn exits(self, code: i32) -> Result<Outcome> {
        self.exits_with_one_of(&[code])
    }

    pub fn exits_with_one_of(self, codes: &[i32]) -> Result<Outcome> {
        let is_met = self.code.is_some_and(|code| codes.contains(&code));
        self.expect(is_met, || format!("exit code {codes:?}"))
    }

    /// The time, if the output holds `text`. The empty text asks for silence.
    pub fn says(self, text: &str) -> Result<Duration> {
        let holds = self.stdout.contains(text) || self.stderr.contains(text);
        let is_met = if text.is_empty() { self.stdout.is_empty() } else { holds };
        Ok(self.expect(is_met, || format!("the output {text:?}"))?.time)
    }

    pub fn lacks(self, text: &str) -> Result<Outcome> {
        let is_met = !self.stdout.contains(text);
        self.expect(is_met, || format!("no {text:?}"))
    }

    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.stdout).with_context(|| self.stderr.clone())
    }

    fn expect(self, is_met: bool, wanted: impl Fn() -> String) -> Result<Outcome> {
        let Outcome { code, stdout, stderr, .. } = &self;
        ensure!(is_met, "expected {}, got exit {code:?} and: {stdout:.600}{stderr:.600}", wanted());
        Ok(self)
    }
}

/// Runs a step of the set-up, in the user's own environment.
pub fn prepare(command: &mut Command) -> Result<()> {
    let status = command.stdout(io::stderr()).status().with_context(|| format!("{command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
