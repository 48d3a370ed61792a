//! An editor, as far as the server can tell.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::support::Project;

pub struct Editor {
    server: Child,
    inbox: Receiver<Message>,
    pub root: PathBuf,
    pub texts: BTreeMap<String, String>,
    /// The latest diagnostics, by URI.
    shown: BTreeMap<String, Vec<Value>>,
    pub log: Vec<String>,
    sent: i32,
}

impl Editor {
    pub fn start(project: &Project) -> Editor {
        Editor::in_folder(project, &project.root)
    }

    pub fn in_folder(project: &Project, folder: &Path) -> Editor {
        let mut editor = Editor::uninitialized(project);
        editor.root = folder.into();
        editor.ask("initialize", json!({"rootUri": editor.uri(""), "capabilities": {}}));
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uninitialized(project: &Project) -> Editor {
        let mut command = project.command(&["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, inbox)) =
            (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap())
                .all(|it| sender.send(it).is_ok())
        });
        let (texts, shown, log) = Default::default();
        Editor { server, inbox, root: project.root.clone(), texts, shown, log, sent: 0 }
    }

    pub fn uri(&self, path: &str) -> String {
        format!("file://{}", wyx_engine::path::as_link(self.root.join(path).to_str().unwrap()))
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    pub fn try_asking(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.sent += 1;
        self.send(Request::new(self.sent.into(), method.into(), params));
        loop {
            if let Some(answer) = self.receive() {
                return answer;
            }
        }
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_asking(method, params).unwrap()
    }

    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match self.inbox.recv_timeout(Duration::from_secs(60)).expect("the server is silent") {
            Message::Response(response) => return Some(response.response_result),
            Message::Notification(Notification { params, .. }) => match params["uri"].as_str() {
                Some(uri) => {
                    _ = self
                        .shown
                        .insert(uri.into(), params["diagnostics"].as_array().unwrap().clone())
                }
                None => self.log.push(params["message"].as_str().unwrap().into()),
            },
            Message::Request(request) => panic!("{request:?}"),
        }
        None
    }

    pub fn open(&mut self, path: &str) {
        self.set(path, &std::fs::read_to_string(self.root.join(path)).unwrap());
    }

    /// Opens the file if it is not open.
    pub fn set(&mut self, path: &str, text: &str) {
        self.sent += 1;
        let mut document = json!({"uri": self.uri(path), "version": self.sent});
        if self.texts.insert(path.into(), text.into()).is_some() {
            let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
            return self.tell("textDocument/didChange", params);
        }
        (document["text"], document["languageId"]) = (text.into(), "any".into());
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        assert!(self.texts[path].contains(old), "{path} has no {old:?}");
        self.set(path, &self.texts[path].replacen(old, new, 1));
    }

    pub fn close(&mut self, path: &str) {
        self.texts.remove(path);
        self.tell("textDocument/didClose", json!({"textDocument": {"uri": self.uri(path)}}));
    }

    /// Has the server look at the disk now.
    pub fn note_save(&mut self) {
        self.tell("textDocument/didSave", json!({"textDocument": {"uri": self.uri("any")}}));
    }

    /// Once all that was sent has been judged, since no answer overtakes a finding.
    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        _ = self.try_asking("$/unknown", Value::Null);
        self.shown.get(&self.uri(path)).cloned().unwrap_or_default()
    }

    /// One line for each: `rule line:column-line:column`, counted from 0.
    pub fn findings(&mut self, path: &str) -> Vec<String> {
        let brief =
            |it: &Value| format!("{} {}", it["code"].as_str().unwrap_or("-"), range(&it["range"]));
        self.diagnostics(path).iter().map(brief).collect()
    }

    pub fn rules(&mut self, path: &str) -> Vec<String> {
        self.findings(path).iter().map(|it| it.split(' ').next().unwrap().into()).collect()
    }

    /// Sends nothing, so the server has to notice by itself.
    pub fn wait_for_findings(&mut self, path: &str, count: usize) {
        while self.shown.get(&self.uri(path)).map(Vec::len) != Some(count) {
            self.receive();
        }
    }

    /// Asks about the place where `text` first stands in the file.
    pub fn ask_at(&mut self, method: &str, path: &str, text: &str) -> Value {
        let before = &self.texts[path][..self.texts[path].find(text).unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        let params = json!({
            "textDocument": {"uri": self.uri(path)},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"diagnostics": []},
        });
        self.ask(&format!("textDocument/{method}"), params)
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        drop(self.server.stdin.take());
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.exit_code();
    }
}

pub fn range(range: &Value) -> String {
    ["start", "end"].map(|it| format!("{}:{}", range[it]["line"], range[it]["character"])).join("-")
}
