//! Taking a hook to every project that it bears on. A project's memory is in its own daemon,
//! whichever process the hook reached first.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wyx_engine::hook::{Action, Answer};
use wyx_engine::path::ProjectPath;
use wyx_engine::project::Project;
use wyx_engine::text::{inline, list};
use wyx_platform::WithSlashes;
use wyx_proto::{Kind, Request};

use crate::daemon::{launch, query, visits};
use crate::hosts::Hook;

/// One hook goes to no more projects than this. Those that it names come first.
const MAX_PROJECTS: usize = 32;

/// This is less than a client waits, so that the other projects' answers still reach it.
const FORWARD_TIMEOUT: Duration = Duration::from_millis(750);

/// This much of a host's limit is kept for naming the projects whose reports did not fit.
const RESERVED_BYTES: usize = 600;

const MAX_NAMED: usize = 5;

/// What one project says to a hook.
#[derive(Default, Serialize, Deserialize)]
pub struct Part {
    pub answer: Answer,
    /// The folders in it whose projects the hook concerns as well.
    pub members: Vec<String>,
}

impl Part {
    pub fn new(answer: Answer, project: &Project, action: &Action<'_>) -> Part {
        let is_for_all =
            matches!(action, Action::Start(_) | Action::Prompt(_) | Action::BeforeCommand(_));
        let members = (is_for_all && project.config.enabled).then(|| project.members().cloned());
        Part { answer, members: members.into_iter().flatten().collect() }
    }
}

/// Returns what to print, or `None` as soon as `answer_in` does.
pub fn reply(
    hook: &Hook<'_>,
    request: &Request<'_>,
    has_memory: bool,
    answer_in: impl Fn(&Hook<'_>, &Path) -> Option<Part> + Sync,
) -> Option<Vec<u8>> {
    let mut roots = hook.roots.clone();
    if has_memory {
        add_new(&mut roots, visited(hook).into_iter());
    }
    let mut answers = Vec::new();
    while answers.len() < roots.len().min(MAX_PROJECTS) {
        let wave = roots[answers.len()..roots.len().min(MAX_PROJECTS)].to_vec();
        for (root, part) in wave.iter().zip(at_once(hook, request, &wave, &answer_in)) {
            let Part { answer, members } = part?;
            add_new(&mut roots, members.iter().map(|folder| root.join(folder)));
            answers.push(answer);
        }
    }
    Some(hook.reply(merge(hook, &roots, answers)))
}

/// An edit or a read concerns only its own files' projects.
fn visited(hook: &Hook<'_>) -> Vec<PathBuf> {
    let is_on_files =
        matches!(hook.event.action, Action::BeforeEdit(_) | Action::AfterEdit(_) | Action::Read(_));
    let session = hook.event.session.as_ref().filter(|_| !is_on_files);
    let mut roots = session.map(|id| visits::of(id, hook.surroundings())).unwrap_or_default();
    let is_still_root = |root: &Path| hook.surroundings().root_of(root).as_deref() == Some(root);
    roots.retain(|root| !hook.roots.contains(root) && is_still_root(root));
    roots
}

fn add_new(roots: &mut Vec<PathBuf>, more: impl Iterator<Item = PathBuf>) {
    for root in more {
        // Past the limit, the roots are only named.
        if !roots.iter().take(2 * MAX_PROJECTS).any(|known| *known == root) {
            roots.push(root);
        }
    }
}

/// The projects answer side by side, so that their waits do not add up.
fn at_once(
    hook: &Hook<'_>,
    request: &Request<'_>,
    roots: &[PathBuf],
    answer_in: &(impl Fn(&Hook<'_>, &Path) -> Option<Part> + Sync),
) -> Vec<Option<Part>> {
    let [first, others @ ..] = roots else { return Vec::new() };
    // A hook decodes its edits lazily, so threads cannot share one.
    let answer_anew = &|root: &Path| answer_in(&Hook::read(request, &Hook::text(request))?, root);
    std::thread::scope(|scope| {
        let spawn =
            |root| std::thread::Builder::new().spawn_scoped(scope, move || answer_anew(root));
        let threads = Vec::from_iter(others.iter().map(|root| spawn(root.as_path())));
        let mut parts = vec![answer_in(hook, first)];
        for (root, thread) in others.iter().zip(threads) {
            parts
                .push(thread.map_or_else(|_| answer_in(hook, root), |it| it.join().ok().flatten()));
        }
        parts
    })
}

/// `answers` are those of the first `roots`.
fn merge(hook: &Hook<'_>, roots: &[PathBuf], answers: Vec<Answer>) -> Answer {
    let is_start = matches!(hook.event.action, Action::Start(_));
    let budget = hook.event.host.max_context_bytes.saturating_sub(RESERVED_BYTES);
    let (mut merged, mut unreported) = (Answer::default(), Vec::new());
    let unasked = &roots[answers.len()..];
    for (root, mut answer) in roots.iter().zip(answers) {
        say_whose(&mut answer, hook, root);
        let is_too_long = merged.context.len() + answer.context.len() > budget;
        if is_start && is_too_long && !merged.context.is_empty() && !answer.context.is_empty() {
            unreported.push(root);
        } else {
            merged = merged.merge(answer);
        }
    }
    let unasked = if is_start { unasked.iter().collect() } else { Vec::new() };
    for (roots, what) in [
        (unreported, "there is no room here for the reports on"),
        (unasked, "a shell call is judged only where it names a path in"),
    ] {
        if !roots.is_empty() {
            let names = list(roots.iter().map(|root| shown(hook, root)), MAX_NAMED);
            merged.tell(&format!("wyx: {what} the projects {names}."));
        }
    }
    merged
}

/// A project gives paths from its own root, so the reader is told when that is not where they stand.
fn say_whose(answer: &mut Answer, hook: &Hook<'_>, root: &Path) {
    let reason = answer.decision.as_mut().map(|decision| &mut decision.reason);
    let texts = [Some(&mut answer.context), Some(&mut answer.notice), reason];
    let mut texts = texts.into_iter().flatten().filter(|text| !text.is_empty()).peekable();
    let here = hook.surroundings();
    if texts.peek().is_none() || here.folder == root || here.root().as_deref() == Some(root) {
        return;
    }
    let heading = format!("wyx: in the project {}, with paths from there:\n", shown(hook, root));
    texts.for_each(|text| text.insert_str(0, &heading));
}

fn shown(hook: &Hook<'_>, root: &Path) -> String {
    let inside = ProjectPath::below(&hook.surroundings().folder, root);
    format!("{}/", inline(inside.as_deref().unwrap_or(&root.with_slashes())))
}

/// Asks the project's own daemon.
pub fn forward(root: &Path, request: &Request<'_>) -> io::Result<Part> {
    let mut daemon = query::connect(root)?;
    let Request { surroundings, arguments, body, .. } = request;
    let message = Request::encode(Kind::Forwarded, surroundings, arguments, *body)?;
    let reply = daemon.exchange(&message, FORWARD_TIMEOUT);
    if reply.as_ref().is_err_and(|error| error.kind() == ErrorKind::TimedOut) {
        launch::end_if_hung(root);
    }
    Ok(serde_json::from_slice(&reply?)?)
}
