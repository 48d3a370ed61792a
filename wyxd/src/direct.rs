//! Answering a hook when no daemon does, and starting one for the next.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use wyx_engine::hook::{self, Action, Answer};
use wyx_engine::project::Project;
use wyx_engine::spec::Kind;
use wyx_proto::Request;

use crate::daemon::{self, launch};
use crate::hosts::Hook;

/// Under the hosts' own timeout, which they would report as a failed hook.
const DEADLINE_SECONDS: u32 = 4;

pub fn answer() -> ExitCode {
    // SAFETY: `alarm` has no preconditions. Its signal ends this process, and the client stays silent.
    unsafe { libc::alarm(DEADLINE_SECONDS) };
    let mut message = Vec::new();
    let request =
        io::stdin().read_to_end(&mut message).ok().and_then(|_| Request::decode(&message));
    let Some(request) = request else { return ExitCode::from(2) };
    daemon::log::failures_of_direct_hook(&request.surroundings);

    let payload = Hook::text(&request);
    let Some(hook) = Hook::read(&request, &payload) else { return ExitCode::SUCCESS };
    let reply = hook.reply(|root| answer_in(root, &hook, &request));
    _ = io::stdout().write_all(&reply);
    ExitCode::SUCCESS
}

fn answer_in(root: &Path, hook: &Hook<'_>, request: &Request<'_>) -> Answer {
    let action = &hook.event.action;
    let is_start = matches!(action, Action::Start(_));
    let is_near_specs = is_near_specs(root, action);
    let project = Arc::new(Project::open(root.into()));
    // Only a file that was written can break a boundary from outside any spec.
    let can_matter = is_near_specs
        || is_start
        || matches!(action, Action::AfterEdit(_))
        || project.config.guard != Default::default();
    let mut answer =
        if can_matter { hook::respond(&project, &hook.event, None) } else { Answer::default() };

    let has_specs = || match is_start {
        true => !project.catalog().specs().is_empty(),
        false => {
            (is_near_specs || launch::has_served(root))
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

/// Whether a spec stands above a file that the action names. Lists no folder, so that a project
/// without specs pays almost nothing.
fn is_near_specs(root: &Path, action: &Action<'_>) -> bool {
    let files = match action {
        Action::BeforeEdit(edits) | Action::AfterEdit(edits) => {
            edits.iter().map(|edit| edit.root.join(&edit.path)).collect()
        }
        Action::Read(file) => vec![file.clone()],
        Action::BeforeCommand(command) => hook::files_in_script(&command.script, &command.folder),
        _ => Vec::new(),
    };
    let headed = files
        .iter()
        .filter_map(|file| wyx_engine::lang::headed_folder(file.to_str()?))
        .map(Path::new);
    let above = files
        .iter()
        .flat_map(|file| file.ancestors().skip(1).take_while(|folder| folder.starts_with(root)));
    above
        .chain(headed)
        .any(|folder| Kind::ALL.iter().any(|kind| folder.join(kind.file_name()).exists()))
}
