//! Answering a hook when no daemon does, and starting one for the next.

use std::io::{self, Read, Write};

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use wyx_engine::git::Git;
use wyx_engine::hook::{self, Action, Answer};
use wyx_engine::lang::with_parser_stack;
use wyx_engine::project::Project;

use wyx_proto::{Request, Surroundings};

use crate::daemon::{self, launch};
use crate::hosts::Hook;

/// Under the hosts' own timeout, which they would report as a failed hook.
const DEADLINE_SECONDS: u32 = 4;

pub fn answer() -> ExitCode {
    // SAFETY: `alarm` has no preconditions. Its signal ends this process, and the client stays silent.
    unsafe { libc::alarm(DEADLINE_SECONDS) };
    crate::heap::keep_free_memory();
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
    daemon.exchange(message, wyx_proto::HOOK_PATIENCE).ok()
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
    let action = &hook.event.action;
    let is_start = matches!(action, Action::Start(_));
    let project = Arc::new(Project::open(root.into()));
    let is_near_specs = hook::is_near_specs(&project, action);
    let mut answer = match is_near_specs || hook::can_matter_afar(&project, action) {
        true => with_parser_stack(|| hook::respond(&project, &hook.event, None)),
        false => Answer::default(),
    };
    let has_specs = || match is_start {
        true => !project.catalog().specs().is_empty(),
        false => {
            (is_near_specs || launch::has_served(root) || is_new_worktree_with_specs(&project))
                && request.surroundings.root().as_deref() == Some(root)
        }
    };
    let wants_daemon = wyx_proto::is_daemon_allowed()
        && project.config.enabled
        && has_specs()
        && !request.surroundings.is_too_wide(root);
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

/// Hosts move an agent into a worktree with no start event. Only those of a served project are walked.
fn is_new_worktree_with_specs(project: &Project) -> bool {
    let directory = Git::at(project.root()).directory().unwrap_or_default();
    let main = Git::shared_directory(&directory).and_then(Path::parent);
    main.is_some_and(launch::has_served) && !project.catalog().specs().is_empty()
}
