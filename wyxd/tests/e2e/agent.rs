//! Plays a host: the hook before a tool, the tool, the hook after it.

use serde_json::{Value, json};

use crate::support::{Project, Reply, after_edit, tool, wait_until};

#[derive(Clone, Copy)]
pub struct Agent<'p> {
    pub project: &'p Project,
    pub session: &'p str,
    pub agent: Option<&'p str>,
}

impl<'p> Agent<'p> {
    pub fn on(project: &'p Project) -> Agent<'p> {
        project.start_daemon();
        Agent { project, session: "one", agent: None }
    }

    pub fn send(&self, mut payload: Value) -> Reply {
        payload["session_id"] = self.session.into();
        payload["agent_id"] = self.agent.into();
        self.project.send(&payload)
    }

    pub fn event(&self, name: &str, key: &str, value: &str) -> Reply {
        self.send(json!({"hook_event_name": name, key: value}))
    }

    pub fn stop(&self) -> Reply {
        self.send(json!({"hook_event_name": "Stop"}))
    }

    pub fn read(&self, path: &str) -> Reply {
        self.send(tool("PostToolUse", "Read", json!({"file_path": path})))
    }

    /// Reads on until a hook has said `text`, and returns all that they said.
    pub fn until_told(&self, text: &str) -> String {
        let mut told = String::new();
        wait_until(&format!("the agent is told of {text}"), || {
            told += self.read("wyx.toml").context();
            told.contains(text)
        });
        told
    }

    pub fn propose(&self, path: &str, content: &str) -> Reply {
        self.send(tool("PreToolUse", "Write", json!({"file_path": path, "content": content})))
    }

    pub fn write(&self, path: &str, content: &str) -> (Reply, Reply) {
        let before = self.propose(path, content);
        let original = std::fs::read_to_string(self.project.root.join(path)).ok();
        self.project.write(path, content);
        (before, self.send(after_edit(path, original.as_deref())))
    }

    pub fn announce(&self, script: &str) -> Reply {
        self.send(tool("PreToolUse", "Bash", json!({"command": script})))
    }

    pub fn shell(&self, script: &str) -> Reply {
        self.announce(script);
        self.project.sh(script);
        self.send(tool("PostToolUse", "Bash", json!({"command": script})))
    }
}
