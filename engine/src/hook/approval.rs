//! The guard's question in a host that cannot put one: the edit is stopped, and the user agrees in
//! a prompt, which no agent can write.

use std::collections::HashSet;

pub const APPROVAL: &str = "wyx approve";

const MAX_KEYS: usize = 2_000;

/// Only at the start, so that neither a pasted refusal nor a sentence about it counts.
pub fn is_approval(prompt: &str) -> bool {
    let prompt = prompt.trim_start_matches(|c: char| c.is_whitespace() || "\"'`".contains(c));
    prompt.split_at_checked(APPROVAL.len()).is_some_and(|(start, rest)| {
        let rest = rest.trim_start_matches(['"', '\'', '`', ' ']);
        start.eq_ignore_ascii_case(APPROVAL)
            && rest.chars().next().is_none_or(|c| ".,!;\r\n".contains(c))
    })
}

/// For the agent and the user alike.
pub(super) fn way_forward(has_memory: bool) -> String {
    let way = if has_memory {
        format!("If the user agrees, they reply `{APPROVAL}`, and the same edit then goes through.")
    } else {
        "No wyx daemon is running to keep an approval, so a user who agrees makes the edit \
                  themselves, or sets `guard = \"off\"`."
            .into()
    };
    format!("The edit was not made, because `guard` in wyx.toml leaves this to the user. {way}")
}

/// Shared by a session's agents, since a subagent's question comes back through the main one.
#[derive(Default)]
pub(super) struct Approvals {
    waiting: HashSet<String>,
    /// The user has spoken since, without approving. The next question replaces these.
    is_passed_over: bool,
    given: HashSet<String>,
}

impl Approvals {
    pub fn wait_for(&mut self, keys: Vec<String>) {
        if std::mem::take(&mut self.is_passed_over) || self.waiting.len() > MAX_KEYS {
            self.waiting.clear();
        }
        self.waiting.extend(keys);
    }

    pub fn hear(&mut self, prompt: &str) {
        self.is_passed_over = true;
        if is_approval(prompt) {
            if self.given.len() > MAX_KEYS {
                self.given.clear();
            }
            self.given.extend(self.waiting.drain());
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.given.contains(key)
    }
}
