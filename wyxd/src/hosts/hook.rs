//! From a request to an event, and from the answer to the host's JSON.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use wyx_engine::hook::{Action, Answer, Event};
use wyx_proto::Request;

use super::arguments::Arguments;
use super::json::{self, Object};
use super::{Host, Payload, escape_tags};

/// One call of a hook, understood.
pub struct Hook<'a> {
    host: &'static dyn Host,
    payload: Payload<'a>,
    pub event: Event<'a>,
    /// The projects that the event bears on, which is nearly always one.
    pub roots: Vec<PathBuf>,
}

impl<'a> Hook<'a> {
    pub fn text<'r>(request: &Request<'r>) -> Cow<'r, str> {
        json::escape_control_characters(encoding_rs::UTF_8.decode(request.body).0)
    }

    /// Returns `None` for an empty, broken or unknown payload.
    pub fn read(request: &Request<'_>, text: &'a str) -> Option<Hook<'a>> {
        let fields = Object::parse(text)?;
        let arguments = Arguments::parse(request.arguments);
        let event_name = fields.text("hook_event_name").unwrap_or_else(|| arguments.event.into());
        let mut payload = Payload {
            fields,
            event_name,
            surroundings: request.surroundings.clone(),
            resolved_folder: request.surroundings.folder.clone(),
            skill_prefix: String::new(),
        };

        let host = arguments.host(&payload)?;
        if arguments.is_answered_elsewhere(host.setup(), &request.surroundings) {
            return None;
        }
        payload.skill_prefix = arguments.skill_prefix(host.setup());
        let folder = host.folder(&payload);
        payload.surroundings.folder.extend(folder);
        let event = host.event(&payload)?;
        let surroundings = &payload.surroundings;
        let mut roots = match &event.action {
            Action::BeforeEdit(edits) | Action::AfterEdit(edits) => {
                edits.iter().map(|edit| edit.root.clone()).collect()
            }
            _ => Vec::from_iter(
                surroundings
                    .root_of(&payload.resolve(&surroundings.folder))
                    .filter(|root| !surroundings.is_too_wide(root)),
            ),
        };
        roots.sort();
        roots.dedup();
        Some(Hook { host, payload, event, roots })
    }

    /// Returns what to print: one JSON object, or nothing.
    pub fn reply(&self, mut answer_in: impl FnMut(&Path) -> Answer) -> Vec<u8> {
        let answer = self.roots.iter().map(|root| answer_in(root)).reduce(Answer::merge);
        let reply = answer.and_then(|mut answer| {
            answer.context = escape_tags(answer.context);
            if let Some(decision) = &mut answer.decision {
                decision.reason = escape_tags(std::mem::take(&mut decision.reason));
            }
            self.host.reply(&self.payload, answer)
        });
        reply.map(|reply| format!("{reply}\n").into_bytes()).unwrap_or_default()
    }
}
