//! Answering a hook when no daemon does, and starting one for the next.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use wyx_engine::git::Git;
use wyx_engine::hook::{self, Action, Answer, Event};
use wyx_engine::lang::with_parser_stack;
use wyx_engine::project::Project;
use wyx_engine::project::config::Guard;
use wyx_platform::Death;
use wyx_proto::{Request, Surroundings};

use crate::daemon::{self, launch};
use crate::hosts::Hook;
use crate::no_specs::{self, Record};
use crate::route::{self, Part};

/// This is less than the hosts' own timeout, which they would report as a failed hook.
const DEADLINE_SECONDS: u32 = 4;

pub fn answer() -> ExitCode {
    wyx_platform::exit_after(DEADLINE_SECONDS);
    let mut message = Vec::with_capacity(64 << 10);
    let request =
        io::stdin().read_to_end(&mut message).ok().and_then(|_| Request::decode(&message));
    let Some(request) = request else { return ExitCode::from(2) };
    daemon::log::failures_of_direct_hook(&request.surroundings);

    let was_unanswered =
        std::env::args_os().nth(2).is_some_and(|argument| argument == wyx_proto::UNANSWERED);
    if was_unanswered {
        request.surroundings.root().inspect(|root| launch::end_if_hung(root));
    }

    let payload = Hook::text(&request);
    let Some(hook) = Hook::read(&request, &payload) else { return ExitCode::SUCCESS };
    // A daemon that was late has passed the hook on, and the others must not take it twice.
    let has_memory = wyx_proto::is_daemon_allowed() && !was_unanswered;
    let home = request.surroundings.root();
    let reply = route::reply(&hook, &request, has_memory, |hook, root| {
        let is_home = home.as_deref() == Some(root);
        let served = (has_memory && !is_home).then(|| route::forward(root, &request).ok());
        served.flatten().or_else(|| {
            let project = Arc::new(Project::open(root.into()));
            // Only a daemon can tell what a command wrote.
            let is_command =
                matches!(hook.event.action, Action::BeforeCommand(_) | Action::AfterCommand(_));
            let needs_memory = !is_home || is_command;
            let part = answer_and_launch(&project, hook, &request, has_memory && needs_memory);
            // Freeing a whole project takes longer than exiting does.
            std::mem::forget(project);
            Some(part)
        })
    });
    _ = io::stdout().write_all(&reply.unwrap_or_default());
    ExitCode::SUCCESS
}

/// [`answer`] was ended from outside, and could not say so itself.
pub fn record_death() -> ExitCode {
    let death = Death(std::env::args().nth(2).and_then(|it| it.parse().ok()).unwrap_or_default());
    let surroundings = Surroundings::current();
    if let Some(cause) = death.cause() {
        daemon::log::failure_of_hook(&surroundings, &format!("ended by {cause}"));
        return ExitCode::SUCCESS;
    }
    // A tree that is too large to walk in time needs a daemon most, and would never get one.
    let root = surroundings.root().filter(|root| !surroundings.is_too_wide(root));
    if let Some(root) = root.filter(|_| wyx_proto::is_daemon_allowed()) {
        _ = launch::start(&root);
    }
    daemon::log::failure_of_hook(&surroundings, &format!("gave up after {DEADLINE_SECONDS} s"));
    ExitCode::SUCCESS
}

/// Answers for a project that no daemon has answered for, and starts one if it is worth that. With
/// `needs_memory`, the new daemon gets the hook too.
pub fn answer_and_launch(
    project: &Arc<Project>,
    hook: &Hook<'_>,
    request: &Request<'_>,
    needs_memory: bool,
) -> Part {
    let (root, action) = (project.root(), &hook.event.action);
    let is_start = matches!(action, Action::Start(_));
    // Rules show without a walk that a daemon is due. It then reads the project alongside this
    // process, and the first prompt does not wait for all of that.
    let is_due = is_start && project.config.enabled && !project.config.policy.is_empty();
    let is_allowed = || wyx_proto::is_daemon_allowed() && !hook.surroundings().is_too_wide(root);
    let early = (is_due && is_allowed()).then(|| launch::start(root));
    let (mut answer, is_worth_daemon) = respond(project, &hook.event, hook.surroundings());
    match early.or_else(|| is_worth_daemon.then(|| launch::start(root))) {
        // A daemon that has only just started would be slow to repeat the report.
        Some(Ok(())) if needs_memory && !is_start => {
            if let Ok(part) = route::forward(root, request) {
                return part;
            }
        }
        Some(Err(cause)) if is_start => answer.context.push_str(&format!(
            "\nThe wyx daemon is not running ({}), so only edit tools are judged. `wyx-client status` has more.",
            wyx_engine::text::inline(&cause.to_string())
        )),
        _ => {}
    }
    // Only the start has walked a project that has no daemon.
    if is_start { Part::new(answer, project, action) } else { Part { answer, members: Vec::new() } }
}

/// The answer without memory of the conversation, and whether the project is worth a daemon.
fn respond(
    project: &Arc<Project>,
    event: &Event<'_>,
    surroundings: &Surroundings,
) -> (Answer, bool) {
    let (root, action) = (project.root(), &event.action);
    let in_full = || with_parser_stack(|| hook::respond(project, event, None, None));
    let is_near_specs = hook::is_near_specs(project, action);
    if surroundings.is_too_wide(root) {
        let is_wanted = is_near_specs || project.config.guard != Guard::Off;
        return (if is_wanted { in_full() } else { Answer::default() }, false);
    }
    if is_near_specs || hook::names_spec_or_config(action) {
        no_specs::forget(root);
        let is_allowed = wyx_proto::is_daemon_allowed() && project.config.enabled;
        return (in_full(), is_allowed && (is_near_specs || launch::has_served(root)));
    }
    // `WYX_NO_DAEMON` is how to get an answer that rests on nothing remembered.
    if !wyx_proto::is_daemon_allowed() || !project.config.enabled {
        return (in_full(), false);
    }

    if !matches!(action, Action::Start(_)) {
        let is_edit = matches!(action, Action::BeforeEdit(_) | Action::AfterEdit(_));
        // A project below the host's folder may have had no start event of its own.
        let is_below = root.parent().is_some_and(|above| above.starts_with(&surroundings.folder));
        match no_specs::look_up(project) {
            Record::Current => {
                if matches!(action, Action::Prompt(_)) {
                    no_specs::recheck_in_background(root);
                }
                return (Answer::default(), false);
            }
            Record::Outdated if !is_edit => {
                no_specs::forget(root);
                no_specs::recheck_in_background(root);
                return (Answer::default(), false);
            }
            Record::Missing if launch::has_served(root) => return (in_full(), true),
            Record::Missing if !is_edit && !is_below && !is_worktree_of_served_project(root) => {
                return (Answer::default(), false);
            }
            Record::Outdated | Record::Missing => {}
        }
    }
    let has_specs = no_specs::walk(project);
    (in_full(), has_specs)
}

/// Hosts move an agent into a worktree with no start event, so its first hook has to look for specs.
fn is_worktree_of_served_project(root: &Path) -> bool {
    let directory = Git::at(root).directory().unwrap_or_default();
    Git::shared_directory(&directory).and_then(Path::parent).is_some_and(launch::has_served)
}
