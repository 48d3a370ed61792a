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
use wyx_proto::{Request, Surroundings};

use crate::daemon::{self, launch};
use crate::hosts::Hook;
use crate::no_specs::{self, Record};
use crate::platform;

/// This is less than the hosts' own timeout, which they would report as a failed hook.
const DEADLINE_SECONDS: u32 = 4;

pub fn answer() -> ExitCode {
    platform::exit_after(DEADLINE_SECONDS);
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
    let reply = hook.reply(|root| answer_in(root, &hook, &request));
    // Only a daemon that saw the files before a command can tell what the command wrote.
    let is_for_daemon = matches!(hook.event.action, Action::BeforeCommand(_))
        && wyx_proto::is_daemon_allowed()
        && !was_unanswered;
    let served = is_for_daemon.then(|| forward(&request, &message)).flatten();
    _ = io::stdout().write_all(&served.unwrap_or(reply));
    ExitCode::SUCCESS
}

/// The answer of a daemon that has only just started, if one has.
fn forward(request: &Request<'_>, message: &[u8]) -> Option<Vec<u8>> {
    let mut daemon = daemon::query::connect(&request.surroundings.root()?).ok()?;
    daemon.exchange(message, wyx_proto::HOOK_TIMEOUT).ok()
}

/// [`answer`] was ended by a signal, and could not say so itself.
pub fn record_death() -> ExitCode {
    let signal = std::env::args().nth(2).unwrap_or_default();
    let surroundings = Surroundings::current();
    if signal != libc::SIGALRM.to_string() {
        daemon::log::failure_of_hook(&surroundings, &format!("ended by signal {signal}"));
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

fn answer_in(root: &Path, hook: &Hook<'_>, request: &Request<'_>) -> Answer {
    let is_start = matches!(hook.event.action, Action::Start(_));
    let project = Arc::new(Project::open(root.into()));
    let (mut answer, is_worth_daemon) = respond(&project, &hook.event, &request.surroundings);
    // Later hooks only look for the daemon of the folder that they run in.
    let wants_daemon =
        is_worth_daemon && (is_start || request.surroundings.root().as_deref() == Some(root));
    if wants_daemon
        && let Err(cause) = launch::start(root)
        && is_start
    {
        answer.context.push_str(&format!(
            "\nThe wyx daemon is not running ({}), so only edit tools are judged. `wyx-client status` has more.",
            wyx_engine::text::inline(&cause.to_string())
        ));
    }
    // Freeing a whole project takes longer than exiting does.
    std::mem::forget(project);
    answer
}

/// The answer without memory of the conversation, and whether the project is worth a daemon.
pub fn respond(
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
            Record::Missing if !is_edit && !is_worktree_of_served_project(root) => {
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
