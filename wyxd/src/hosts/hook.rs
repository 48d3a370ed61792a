//! From a request to an event, and from the answer to the host's JSON.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use wyx_engine::hook::{self, Action, Answer, Event};
use wyx_proto::{Request, Surroundings};

use super::arguments::Arguments;
use super::json::{self, Object};
use super::{Host, Payload, escape_tags};

/// The projects of this many paths of a command are looked up, since each look goes to the disk.
const MAX_PATHS: usize = 32;

/// One call of a hook, understood.
pub struct Hook<'a> {
    host: &'static dyn Host,
    payload: Payload<'a>,
    pub event: Event<'a>,
    /// The projects that the event names, which is nearly always one.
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
        payload.surroundings.folder.extend(folder.as_deref().map(wyx_platform::path_from_host));
        let event = host.event(&payload)?;
        payload.surroundings.folder = payload.resolve(&payload.surroundings.folder);
        let roots = roots(&payload, &event.action);
        Some(Hook { host, payload, event, roots })
    }

    /// Where the agent stands, which need not be where the hook runs.
    pub fn surroundings(&self) -> &Surroundings {
        &self.payload.surroundings
    }

    /// Returns what to print: one JSON object, or nothing.
    pub fn reply(&self, mut answer: Answer) -> Vec<u8> {
        if self.roots.is_empty() && answer.context.is_empty() && answer.notice.is_empty() {
            return Vec::new();
        }
        answer.context = escape_tags(answer.context);
        if let Some(decision) = &mut answer.decision {
            decision.reason = escape_tags(std::mem::take(&mut decision.reason));
        }
        let reply = self.host.reply(&self.payload, answer);
        reply.map(|reply| format!("{reply}\n").into_bytes()).unwrap_or_default()
    }
}

fn roots(payload: &Payload<'_>, action: &Action<'_>) -> Vec<PathBuf> {
    let surroundings = &payload.surroundings;
    let root_of = |folder: &Path| {
        surroundings.root_of(&payload.resolve(folder)).filter(|it| !surroundings.is_too_wide(it))
    };
    let here = || root_of(&surroundings.folder);
    let named: Vec<PathBuf> = match action {
        Action::BeforeEdit(edits) | Action::AfterEdit(edits) => {
            edits.iter().map(|edit| edit.root.clone()).collect()
        }
        Action::Read(file) => root_of(file).or_else(here).into_iter().collect(),
        Action::BeforeCommand(command) | Action::AfterCommand(command) => {
            let (files, entered) = hook::paths_in_script(&command.script, &command.folder);
            let paths = [&command.folder].into_iter().chain(&entered).chain(&files);
            let paths = paths.filter(|path| **path != surroundings.folder);
            here().into_iter().chain(paths.take(MAX_PATHS).filter_map(|it| root_of(it))).collect()
        }
        _ => here().into_iter().collect(),
    };
    named.into_iter().unique().collect()
}
