//! The report at the start of a conversation.

use std::time::Duration;

use super::Start;
use crate::deadline::Deadline;
use crate::drift::{self, Changes, Check};
use crate::modules::coverage::{self, Share, Uncovered};
use crate::project::Project;
use crate::spec::Kind;
use crate::text::{Unreadable, inline};
use crate::{map, path};

/// The most that the report may hold, which leaves space for a line about the daemon.
const MAX_BYTES: usize = 3600;

/// How much one list may take: the first of these at which the whole report fits.
const LIST_BYTES: [usize; 3] = [340, 170, 40];

/// How long comparing with the history and the map may take. A client waits 0.9 s for the daemon,
/// and the direct path ends after 4 s.
const DAEMON_TIME_LIMIT: Duration = Duration::from_millis(500);
const DIRECT_TIME_LIMIT: Duration = Duration::from_millis(2500);

const MAX_LISTED: usize = 10;

pub fn report(project: &Project, start: Start, skill_prefix: &str) -> String {
    let deadline =
        Deadline::after(if project.is_observed() { DAEMON_TIME_LIMIT } else { DIRECT_TIME_LIMIT });
    if !project.has_boundaries() {
        let pointer = format!(
            "This project has no specs or rules. The user can run `wyx-client init` for its first rules, or {skill_prefix}audit to see which modules would gain from a spec."
        );
        let mistake = mistake(project, ByteBudget(LIST_BYTES[0]));
        // The projects in it give their own reports.
        let wants_pointer = start == Start::Fresh && project.members().next().is_none();
        let lines = Vec::from_iter(mistake.into_iter().chain(wants_pointer.then_some(pointer)));
        return if lines.is_empty() { String::new() } else { format!("wyx: {}", lines.join("\n")) };
    }
    let facts = Facts::of(project, deadline);
    let mut report = String::new();
    for bytes in LIST_BYTES {
        report = facts.lines(project, ByteBudget(bytes), skill_prefix).join("\n");
        if report.len() <= MAX_BYTES {
            break;
        }
    }
    report
}

/// Does the slow part of the report ahead of time, for a background thread.
pub fn prepare(project: &Project) {
    Facts::of(project, Deadline::NEVER);
}

struct Facts<'p> {
    checks: Result<Vec<Check>, Unreadable>,
    changes: Changes,
    stale_maps: Vec<String>,
    uncovered: Vec<Uncovered<'p>>,
    share: Share,
}

impl<'p> Facts<'p> {
    fn of(project: &'p Project, deadline: Deadline) -> Self {
        let checks = drift::checks(project.root());
        let changes =
            Changes::since(&project.tree, checks.as_deref().unwrap_or_default(), deadline);
        // A team that keeps only rules has chosen against specs.
        let has_specs = !project.catalog().specs().is_empty();
        let uncovered = if has_specs { coverage::uncovered(project) } else { Vec::new() };
        let stale_maps = map::stale(project, deadline);
        Facts { checks, changes, stale_maps, uncovered, share: Share::of(project, "") }
    }

    fn lines(&self, project: &Project, budget: ByteBudget, skill_prefix: &str) -> Vec<String> {
        let mut lines = vec![format!(
            "wyx: this project has {}. A module's boundaries are given when you work in it.",
            project.describe_boundaries()
        )];
        lines.extend(mistake(project, budget));
        for kind in Kind::ALL {
            let paths = project.catalog().of_kind(kind).map(|spec| &spec.path);
            lines.extend(budget.listing(kind.file_name(), paths, usize::MAX, "wyx-client audit"));
        }
        let unreadable =
            project.catalog().unreadable().map(|(path, cause)| format!("{path} {cause}"));
        lines.extend(budget.listing("Not in force", unreadable, MAX_LISTED, "wyx-client status"));

        lines.extend(self.drift(budget).into_iter().flatten());
        lines.extend(match &self.stale_maps[..] {
            [map] => Some(format!("{} is out of date (stale map).", budget.shortened(map))),
            maps => budget.listing(
                "Maps that are out of date",
                maps.iter(),
                MAX_LISTED,
                "wyx-client map --check PATH",
            ),
        });

        let modules = self
            .uncovered
            .iter()
            .map(|module| format!("{} ({} files)", module.dir.path(), module.files));
        lines.extend(budget.listing(
            "Modules without a spec",
            modules,
            MAX_LISTED,
            "wyx-client audit",
        ));
        lines.push(self.share.to_string());
        let shadowing = coverage::shadowing(project)
            .map(|(pipeline, concept)| format!("{} shadows {}", pipeline.path, concept.path));
        lines.extend(budget.listing(
            "Pipelines below their concept",
            shadowing,
            MAX_LISTED,
            "wyx-client audit",
        ));
        lines.extend(
            self.next_step(budget)
                .map(|step| format!("Next step, if the user wants one: {skill_prefix}{step}.")),
        );
        lines
    }

    fn drift(&self, budget: ByteBudget) -> Vec<Option<String>> {
        let (last, earlier) = match self.checks.as_deref() {
            Ok([]) => return Vec::new(),
            Ok([last, earlier @ ..]) => (last, earlier),
            Err(cause) => {
                return vec![Some(format!("The drift history, {}, {cause}.", drift::FILE))];
            }
        };
        let summary = |check: &Check| check.summary(|scope| budget.shortened(scope));
        let unsettled = earlier.iter().filter(|check| check.pending() > 0).map(summary);
        let Changes { specs, code, by_time, is_incomplete } = &self.changes;
        let since = if *by_time { "changed since, going by file times" } else { "changed since" };
        let command = "wyx-client drift";
        vec![
            Some(format!("Last drift check: {}.", summary(last))),
            budget.listing("Earlier checks that still stand", unsettled, MAX_LISTED, command),
            budget.listing(&format!("Specs {since}"), specs.iter(), MAX_LISTED, command),
            budget.listing(&format!("Code {since}"), code.iter(), MAX_LISTED, command),
            is_incomplete.then(|| {
                format!("There was no time to compare all files with it; `{command}` does.")
            }),
        ]
    }

    /// Names a skill and what it is for. Specs come before the map that is drawn from them.
    fn next_step(&self, budget: ByteBudget) -> Option<String> {
        let checks = self.checks.as_deref().unwrap_or_default();
        Some(if checks.iter().any(|check| check.pending() > 0) {
            "concept drift, to settle the drift that was found".into()
        } else if !self.changes.is_empty() {
            "concept drift, to compare what changed with the specs".into()
        } else if let Some(map) = self.stale_maps.first() {
            let command = format!("map {}", budget.shortened(path::parent(map)));
            format!("{}, to redraw the map", command.trim_end())
        } else if !self.uncovered.is_empty() {
            "audit, to cover more modules".into()
        } else {
            return None;
        })
    }
}

fn mistake(project: &Project, budget: ByteBudget) -> Option<String> {
    Some(format!("Tell the user of a mistake in {}", budget.shortened(&project.mistakes().next()?)))
}

/// The bytes that one list, or one path, may take.
#[derive(Clone, Copy)]
struct ByteBudget(usize);

impl ByteBudget {
    /// Writes "Label (12): a, b, and 10 more (`command`).", or nothing if there are no items.
    fn listing(
        self,
        label: &str,
        items: impl Iterator<Item = impl AsRef<str>>,
        most: usize,
        command: &str,
    ) -> Option<String> {
        let items: Vec<_> = items.collect();
        let mut shown: Vec<String> = Vec::new();
        let mut length = 0;
        for item in items.iter().take(most).map(|item| self.shortened(item.as_ref())) {
            length += item.len() + 2;
            if length > self.0 && !shown.is_empty() {
                break;
            }
            shown.push(item);
        }
        let rest = match items.len() - shown.len() {
            0 => String::new(),
            rest => format!(", and {rest} more (`{command}`)"),
        };
        (!items.is_empty())
            .then(|| format!("{label} ({}): {}{rest}.", items.len(), shown.join(", ")))
    }

    fn shortened(self, item: &str) -> String {
        let item = inline(item);
        match item.len().checked_sub(self.0) {
            Some(excess @ 1..) => format!("…{}", &item[item.ceil_char_boundary(excess)..]),
            _ => item.into_owned(),
        }
    }
}
