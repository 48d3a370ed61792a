//! An editor with one file and its spec open, as far as the language server can tell.

use std::io::BufReader;
use std::process::{Child, ChildStdout};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::agent::{Change, FINDING};
use crate::process::Program;
use crate::trees::Site;

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    site: Site,
    uri: String,
    version: u64,
}

impl Editor {
    pub fn open(client: Program, site: Site) -> Result<Editor> {
        let mut server = client.arg("lsp").start()?;
        let output = BufReader::new(server.stdout.take().context("no output")?);
        let file = site.root.join(&site.file);
        let specs = file.ancestors().map(|folder| folder.join("CONCEPT.md"));
        let spec = specs.take_while(|it| it.starts_with(&site.root)).find(|it| it.exists());
        let uri = |path: &std::path::Path| format!("file://{}", path.display()).replace('%', "%25");
        let mut editor = Editor { server, output, uri: uri(&file), site, version: 0 };
        editor.send(Request::new(0.into(), "initialize".into(), json!({"capabilities": {}})))?;
        for path in [spec.context("the file has no spec")?, file] {
            let text = std::fs::read_to_string(&path)?;
            let document = json!({"uri": uri(&path), "languageId": "", "version": 0, "text": text});
            let params = json!({"textDocument": document});
            editor.send(Notification::new("textDocument/didOpen".into(), params))?;
            editor.diagnostics(&uri(&path))?;
        }
        Ok(editor)
    }

    /// The time from a new text to its findings.
    pub fn keystroke(&mut self, change: Change) -> Result<Duration> {
        self.version += 1;
        let params = json!({
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"text": self.site.text(change, self.version)}],
        });
        let start = Instant::now();
        self.send(Notification::new("textDocument/didChange".into(), params))?;
        let diagnostics = self.diagnostics(&self.uri.clone())?;
        let time = start.elapsed();

        let has_finding = diagnostics.to_string().contains(FINDING);
        ensure!(has_finding == matches!(change, Change::Violation), "got {diagnostics}");
        // The other open file is judged by then too, so the server takes no core from the hook.
        self.send(Request::new(1.into(), "$/settle".into(), ()))?;
        while !matches!(self.receive()?, Message::Response(_)) {}
        Ok(time)
    }

    fn diagnostics(&mut self, uri: &str) -> Result<Value> {
        loop {
            if let Message::Notification(Notification { mut params, .. }) = self.receive()?
                && params["uri"] == uri
                && params["version"] == self.version
            {
                return Ok(params["diagnostics"].take());
            }
        }
    }

    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        Ok(message.into().write(self.server.stdin.as_mut().context("no input")?)?)
    }

    fn receive(&mut self) -> Result<Message> {
        Message::read(&mut self.output)?.context("the server has ended")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        _ = self.server.wait();
    }
}
