//! Plays an agent's tool calls on one file, with payloads shaped as Claude Code's are.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::daemon::{self, Daemon};
use crate::process::{Outcome, Program};
use crate::table::Figures;
use crate::trees::{Scratch, Site, write};
use crate::{Bench, REPOSITORY};

/// Text that the answers are known by. The edited file's spec has it in every tree.
pub const BOUNDARIES: &str = "Take the money that an order costs";
pub const REMINDER: &str = "Stripe: card charges";
pub const FINDING: &str = "reach-in";
pub const SILENCE: &str = "";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Warm,
    NoDaemon,
    /// No daemon runs until a hook starts one.
    Cold,
    /// Nothing is switched off, and no daemon may start.
    NoSpecs,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Mode::Warm => "warm",
            Mode::NoDaemon => "no daemon",
            Mode::Cold => "cold",
            Mode::NoSpecs => "no specs",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Change {
    /// The file is left alone, so a daemon has nothing to parse.
    Nothing,
    Clean,
    Violation,
}

/// One round of a row: it plays what it needs, and returns the time of the hook that counts.
pub type Play = fn(&mut Agent) -> Result<Duration>;

/// The hooks around one tool call.
pub struct Call {
    pub before: Outcome,
    pub after: Outcome,
}

impl Call {
    /// The time of both hooks, if the one after the tool holds `text`.
    pub fn ends_with(self, text: &str) -> Result<Duration> {
        Ok(self.before.time + self.after.says(text)?)
    }
}

/// One hook of another conversation, which can be sent again and again from any thread.
pub struct Bystander {
    hook: Program,
    payload: String,
}

impl Bystander {
    fn send(&self) -> Result<Duration> {
        self.hook.feed(&self.payload)?.exits(0)?.says(REMINDER)
    }
}

/// How many hooks the daemon had served at some moment, and how many had been sent.
pub struct Account {
    before: Option<u64>,
    sent: u64,
}

pub struct Agent {
    pub site: Site,
    hook: Program,
    pub daemon: Option<Daemon>,
    session: Option<String>,
    /// Hosts begin each session with a SessionStart.
    has_started: bool,
    mode: Mode,
    client: Program,
    file: Scratch,
    added: Option<Scratch>,
    text: String,
    /// Hooks sent. It also makes each id and each edit new.
    sent: u64,
}

impl Agent {
    pub fn new(bench: &Bench, site: Site, mode: Mode) -> Result<Agent> {
        Agent::with_client(bench.client(&site.root), site, mode)
    }

    pub fn with_client(client: Program, site: Site, mode: Mode) -> Result<Agent> {
        let client = client.env("CLAUDE_PROJECT_DIR", &site.root);
        let file = Scratch::write(site.root.join(&site.file), &site.clean)?;
        let hook = client.clone().arg("hook").through_shell();
        daemon::stop(&client)?;
        Ok(Agent {
            hook: if mode == Mode::NoDaemon { hook.without_daemon() } else { hook },
            daemon: (mode == Mode::Warm).then(|| Daemon::warm(&client)).transpose()?,
            session: Some(daemon::session_id()),
            has_started: false,
            text: site.clean.clone(),
            sent: 0,
            added: None,
            mode,
            client,
            file,
            site,
        })
    }

    /// Races `play` against the empty program.
    pub fn against_empty(&mut self, bench: &Bench, play: Play) -> Result<Figures> {
        let empty = bench.program(&bench.empty, &self.site.root).arg("hook").through_shell();
        let payload = self.payload("Stop", json!({}));
        self.against(bench, play, || empty.feed(&payload)?.exits(0)?.says(SILENCE))
    }

    pub fn against(
        &mut self,
        bench: &Bench,
        play: Play,
        mut baseline: impl FnMut() -> Result<Duration>,
    ) -> Result<Figures> {
        self.against_own(bench, play, |_| baseline())
    }

    /// The same with a baseline that this agent plays too.
    pub fn against_own(
        &mut self,
        bench: &Bench,
        play: Play,
        mut baseline: impl FnMut(&mut Agent) -> Result<Duration>,
    ) -> Result<Figures> {
        self.accounted(|agent| {
            // This also shows that a silent answer later is not a broken hook's.
            let expected = if agent.mode == Mode::NoSpecs { SILENCE } else { BOUNDARIES };
            agent.new_session().edit(Change::Clean)?.before.says(expected)?;
            let agent = RefCell::new(agent);
            bench.table.race(|| play(&mut agent.borrow_mut()), || baseline(&mut agent.borrow_mut()))
        })
    }

    /// Fails unless the daemon served every hook of `work`, or there is meant to be none and is none.
    pub fn accounted<T>(&mut self, work: impl FnOnce(&mut Agent) -> Result<T>) -> Result<T> {
        let account = self.open_account()?;
        let result = work(self)?;
        self.close_account(account)?;
        Ok(result)
    }

    pub fn open_account(&self) -> Result<Account> {
        self.daemon.iter().try_for_each(Daemon::settle)?;
        Ok(Account { before: daemon::requests(&self.client)?, sent: self.sent })
    }

    pub fn close_account(&self, Account { before, sent }: Account) -> Result<()> {
        let expected = self.daemon.as_ref().map(|_| before.unwrap_or(0) + self.sent - sent);
        let served = daemon::requests(&self.client)?;
        ensure!(served == expected, "a daemon served {served:?} hooks, expected {expected:?}");
        Ok(())
    }

    pub fn new_session(&mut self) -> &mut Agent {
        (self.session, self.has_started) = (Some(daemon::session_id()), false);
        self
    }

    pub fn no_session(&mut self) -> &mut Agent {
        self.session = None;
        self
    }

    /// From here on, hooks run as the plugin's command line does.
    pub fn through_plugin(&mut self, bench: &Bench) -> Result<()> {
        let hooks: Value =
            serde_json::from_slice(&fs::read(format!("{REPOSITORY}/plugin/hooks.json"))?)?;
        let line = hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str();
        self.hook = (bench.program("/bin/sh", &self.site.root))
            .env("CLAUDE_PLUGIN_ROOT", REPOSITORY)
            .env("CLAUDE_PROJECT_DIR", &self.site.root)
            .arg("-c")
            .arg(line.context("plugin/hooks.json has no PreToolUse command")?);
        Ok(())
    }

    /// What to expect: the first with a memory of the conversation, else the second.
    pub fn either<'a>(&self, remembering: &'a str, otherwise: &'a str) -> &'a str {
        if self.daemon.is_some() && self.session.is_some() { remembering } else { otherwise }
    }

    pub fn edit(&mut self, change: Change) -> Result<Call> {
        let (input, response, text) = self.planned_edit(change);
        let text = Some(text).filter(|_| !matches!(change, Change::Nothing));
        self.call("Edit", input, response, text)
    }

    /// Only the hook before the edit, as when the guard stops it.
    pub fn propose(&mut self, change: Change) -> Result<Outcome> {
        self.begin("Edit", self.planned_edit(change).0)
    }

    /// The hook before a call that never ends.
    pub fn begin(&mut self, tool: &str, input: Value) -> Result<Outcome> {
        let id = format!("toolu_{:032}", self.sent);
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input, "tool_use_id": id}))
    }

    /// Writes the file anew, filled up to about this size with more of its own code.
    pub fn write(&mut self, bytes: usize) -> Result<Call> {
        let code = &self.site.clean[self.site.clean.find("\nexport").context("no code")?..];
        let copies =
            (1..bytes / code.len()).map(|copy| code.replace("Step", &format!("Step{copy}x")));
        let text = self.site.text(Change::Clean, self.sent) + &copies.collect::<String>();
        let input = json!({"file_path": self.file.path, "content": text});
        let response = json!({"type": "update", "filePath": self.file.path, "content": text,
            "structuredPatch": [], "originalFile": self.text, "userModified": false});
        self.call("Write", input, response, Some(text))
    }

    /// Writes the file where there was none, which mends the imports of all files that use it.
    pub fn create(&mut self) -> Result<Call> {
        if self.file.path.exists() {
            self.delete()?;
        }
        let text = self.site.text(Change::Clean, self.sent);
        let (input, response) = creation_fields(&self.file.path, &text);
        self.call("Write", input, response, Some(text))
    }

    /// Writes a file that nothing imports, beside this agent's or in a new folder there.
    pub fn add(&mut self, has_own_folder: bool) -> Result<Call> {
        let name = format!("Added{}", self.sent);
        let mut path = self.file.path.with_file_name(if has_own_folder { &name } else { "" });
        path.push(Path::new(&name).with_extension(self.file.path.extension().unwrap_or_default()));
        let text = declaring(&name, &self.site.text(Change::Clean, self.sent));
        // The last round's file goes, so that all rounds are alike.
        self.added = Some(Scratch::keep(path.clone()));
        self.create_file(&path, &text)
    }

    /// Writes any new file. The caller removes it.
    pub fn create_file(&mut self, path: &Path, text: &str) -> Result<Call> {
        let (input, response) = creation_fields(path, text);
        self.around("Write", input, response, || write(path, text))
    }

    pub fn delete(&mut self) -> Result<()> {
        Ok(fs::remove_file(&self.file.path)?)
    }

    /// Edits any file of the project. The caller puts it back.
    pub fn replace(&mut self, path: &Path, old: &str, new: &str) -> Result<Call> {
        let original = fs::read_to_string(path)?;
        ensure!(original.contains(old), "{} has no {old:?}", path.display());
        let (input, response) = edit_fields(path, &original, old, new);
        self.around("Edit", input, response, || write(path, &original.replacen(old, new, 1)))
    }

    /// Another conversation's hook after an edit of this agent's file.
    pub fn bystander(&mut self) -> Bystander {
        let (input, response, _) = self.planned_edit(Change::Nothing);
        let fields = json!({"tool_name": "Edit", "tool_input": input, "tool_response": response});
        let own = self.session.replace(daemon::session_id());
        let payload = self.payload("PostToolUse", fields);
        self.session = own;
        Bystander { hook: self.hook.clone(), payload }
    }

    pub fn send_for(&mut self, bystander: &Bystander) -> Result<Duration> {
        self.sent += 1;
        bystander.send()
    }

    /// Sends the bystander's hook back to back while `work` runs, and returns how long each took.
    pub fn beside(
        &mut self,
        bystander: &Bystander,
        work: impl FnOnce(&mut Agent) -> Result<Duration>,
    ) -> Result<Vec<Duration>> {
        let is_done = AtomicBool::new(false);
        let keep_sending = || {
            let mut times = vec![bystander.send()?];
            while !is_done.load(Relaxed) {
                times.push(bystander.send()?);
            }
            anyhow::Ok(times)
        };
        let times = std::thread::scope(|scope| {
            let sender = scope.spawn(keep_sending);
            let worked = work(self);
            is_done.store(true, Relaxed);
            worked.and(sender.join().map_err(|_| anyhow!("the other conversation panicked"))?)
        })?;
        self.sent += times.len() as u64;
        Ok(times)
    }

    pub fn shell(&mut self, change: Change) -> Result<Call> {
        let (command, text) = match change {
            Change::Nothing => ("npm test -- --run 2>&1 | tail -n 20", None),
            _ => ("node scripts/codemod.js", Some(self.site.text(change, self.sent))),
        };
        let response = json!({"stdout": "ok 12 tests passed\n".repeat(20), "stderr": ""});
        self.call("Bash", json!({"command": command, "description": "Run it"}), response, text)
    }

    /// A shell command with any effect. The caller takes that back.
    pub fn command(&mut self, command: &str, effect: impl FnOnce() -> Result<()>) -> Result<Call> {
        self.around(
            "Bash",
            json!({"command": command}),
            json!({"stdout": "", "stderr": ""}),
            effect,
        )
    }

    pub fn read(&mut self) -> Result<Outcome> {
        self.read_file(&self.file.path.clone(), &self.text.clone())
    }

    pub fn read_file(&mut self, path: &Path, text: &str) -> Result<Outcome> {
        let fields = json!({"tool_name": "Read", "tool_input": {"file_path": path},
            "tool_response": {"type": "text", "file": {"filePath": path, "content": text}}});
        self.send("PostToolUse", fields)
    }

    pub fn send(&mut self, event: &str, fields: Value) -> Result<Outcome> {
        let is_first = !std::mem::replace(&mut self.has_started, true);
        if is_first && event != "SessionStart" && self.daemon.is_some() && self.session.is_some() {
            self.send("SessionStart", json!({"source": "startup"}))?;
        }
        self.sent += 1;
        self.hook.feed(&self.payload(event, fields))?.exits(0)
    }

    /// Moves on to another file of the project. The one before it is put back.
    pub fn open(&mut self, site: Site) -> Result<()> {
        self.file = Scratch::write(site.root.join(&site.file), &site.clean)?;
        (self.text, self.site) = (site.clean.clone(), site);
        Ok(())
    }

    fn planned_edit(&self, change: Change) -> (Value, Value, String) {
        let text = self.site.text(change, self.sent);
        let (old, new) = differing_lines(&self.text, &text);
        let (input, response) = edit_fields(&self.file.path, &self.text, &old, &new);
        (input, response, text)
    }

    fn call(
        &mut self,
        tool: &str,
        input: Value,
        response: Value,
        text: Option<String>,
    ) -> Result<Call> {
        let path = self.file.path.clone();
        let effect = || text.as_ref().map_or(Ok(()), |text| write(&path, text));
        let call = self.around(tool, input, response, effect)?;
        if let Some(text) = text {
            self.text = text;
        }
        Ok(call)
    }

    /// The two hooks, with the tool's `effect` between them.
    fn around(
        &mut self,
        tool: &str,
        input: Value,
        response: Value,
        effect: impl FnOnce() -> Result<()>,
    ) -> Result<Call> {
        let id = format!("toolu_{:032}", self.sent);
        let mut fields = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id});
        let before = self.send("PreToolUse", fields.clone())?;
        fields["tool_response"] = response;
        effect()?;
        Ok(Call { before, after: self.send("PostToolUse", fields)? })
    }

    fn payload(&self, event: &str, mut fields: Value) -> String {
        if let Some(session) = &self.session {
            fields["session_id"] = json!(session);
        }
        fields["transcript_path"] = json!(self.site.root.with_extension("jsonl"));
        fields["cwd"] = json!(self.site.root);
        fields["permission_mode"] = "acceptEdits".into();
        fields["hook_event_name"] = event.into();
        fields.to_string()
    }
}

/// The Write tool's input and response, for a file that was not there.
fn creation_fields(path: &Path, text: &str) -> (Value, Value) {
    let response = json!({"type": "create", "filePath": path, "content": text,
        "structuredPatch": [], "originalFile": null});
    (json!({"file_path": path, "content": text}), response)
}

/// The Edit tool's input and response.
fn edit_fields(path: &Path, original: &str, old: &str, new: &str) -> (Value, Value) {
    let input =
        json!({"file_path": path, "old_string": old, "new_string": new, "replace_all": false});
    let response = json!({"filePath": path, "oldString": old, "newString": new,
        "originalFile": original, "structuredPatch": [{"lines": [old, new]}], "userModified": false});
    (input, response)
}

/// What is left of each text without the lines that both begin and end with.
fn differing_lines(old: &str, new: &str) -> (String, String) {
    let same = |pair: &(&str, &str)| pair.0 == pair.1;
    let head = old.lines().zip(new.lines()).take_while(same).count();
    let tail = old.lines().rev().zip(new.lines().rev()).take_while(same).count();
    let middle = |text: &str| {
        let lines = text.lines().take(text.lines().count() - tail).skip(head);
        lines.collect::<Vec<_>>().join("\n")
    };
    (middle(old), middle(new))
}

/// Renames the file's class or first function. Where an import finds a file by what it declares, a
/// mere copy would be a second target for all who import the original.
fn declaring(name: &str, text: &str) -> String {
    let rename = |line: &str| match line.strip_suffix("Item0\n") {
        Some(start) if start.contains("class ") => format!("{start}{name}\n"),
        _ => line.into(),
    };
    let text: String = text.split_inclusive('\n').map(rename).collect();
    text.replacen("\nfun ", &format!("\nfun {name}"), 1)
}
