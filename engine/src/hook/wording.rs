//! How findings are put to the agent and to the user.

use std::collections::HashSet;

use crate::project::Project;
use crate::rules::specs::stale_exception;
use crate::rules::{self, Diagnostic, Finding};
use crate::text::{self, inline};

const MAX_LISTED_FINDINGS: usize = 10;

/// This leaves room for the boundaries under a host's limit.
const MAX_FINDINGS_BYTES: usize = 5_000;

const MAX_LISTED_TO_USER: usize = 5;

pub const ONLY_EDITED_FILES: &str = "wyx: no daemon answered, and there was time to judge only the edited files. \
    `wyx-client check` also finds cycles, chains and what this edit did to other files.";

pub fn added_by_edit(project: &Project, findings: &[Finding]) -> String {
    if let Some(text) = as_mended(project, findings) {
        return text;
    }
    format!(
        "wyx: this edit added {}.\n{}\nChange what the edit added before you go on, since it crosses a boundary that the team set. \
         If the user asked for exactly this, keep it and tell them.",
        counted(findings),
        listed(project, findings)
    )
}

pub fn appeared_during_call(project: &Project, findings: &[Finding]) -> String {
    appeared_during("this tool", project, findings)
}

pub fn appeared_during_earlier_call(project: &Project, findings: &[Finding]) -> String {
    appeared_during("an earlier tool", project, findings)
}

/// The text names no writer, since the user's editor may have made the change.
fn appeared_during(tool: &str, project: &Project, findings: &[Finding]) -> String {
    if let Some(text) = as_mended(project, findings) {
        return text;
    }
    format!(
        "wyx: {} appeared while {tool} ran.\n{}\nIf your change brought this, change it before you go on, since it crosses a \
         boundary that the team set. If the user asked for exactly this, keep it and tell them.",
        counted(findings),
        listed(project, findings)
    )
}

pub fn found_by_new_rules(project: &Project, findings: &[Finding]) -> String {
    format!(
        "wyx: the changed rules give {}.\n{}\nKeep the rules if they say what is meant. Then mend these imports, or ask the user \
         whether to accept them for now with `wyx-client baseline`.",
        counted(findings),
        listed(project, findings)
    )
}

pub fn mistake(mistake: &str) -> String {
    format!(
        "wyx: there is now a mistake in {}. `wyx-client check` fails until it is mended.",
        inline(mistake)
    )
}

/// An exception goes stale when its import is mended, and that must not read as a reason to undo it.
fn as_mended(project: &Project, findings: &[Finding]) -> Option<String> {
    findings.iter().all(|finding| finding.rule == stale_exception::RULE).then(|| {
        format!(
            "wyx: {} unused.\n{}\nKeep your change. If the import is gone for good, and not about to move, take the exception out.",
            if findings.len() == 1 { "1 exception is now".into() } else { format!("{} exceptions are now", findings.len()) },
            listed(project, findings)
        )
    })
}

pub fn would_add(project: &Project, findings: &[Finding]) -> String {
    format!(
        "wyx: this edit would add {}.\n{}",
        counted(findings),
        listed(project, findings).trim_end()
    )
}

pub fn left_open(findings: &[Finding]) -> String {
    let mut text = format!(
        "wyx: this conversation added {} and left {}:",
        counted(findings),
        if findings.len() == 1 { "it" } else { "them" }
    );
    for finding in findings.iter().take(MAX_LISTED_TO_USER) {
        text.extend(["\n", &rules::headline(finding)]);
    }
    if let Some(rest @ 1..) = findings.len().checked_sub(MAX_LISTED_TO_USER) {
        text.extend(["\n", &more(rest)]);
    }
    text
}

/// The text is one line, however much was loosened.
pub fn loosened(verb: &str, changes: &[String]) -> String {
    let shown = changes.iter().take(MAX_LISTED_TO_USER).cloned();
    let rest = changes
        .len()
        .checked_sub(MAX_LISTED_TO_USER)
        .filter(|rest| *rest > 0)
        .map(|rest| format!("{rest} more"));
    format!("wyx: {verb}: {}.", inline(&shown.chain(rest).collect::<Vec<_>>().join("; ")))
}

fn counted(findings: &[Finding]) -> String {
    text::count(findings.len(), "boundary finding")
}

fn listed(project: &Project, findings: &[Finding]) -> String {
    let mut ordered: Vec<&Finding> = findings.iter().collect();
    ordered.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let (mut text, mut advised) = (String::new(), HashSet::new());
    for (index, finding) in ordered.into_iter().enumerate() {
        if index == MAX_LISTED_FINDINGS || text.len() > MAX_FINDINGS_BYTES {
            text.extend(["\n", &more(findings.len() - index), "\n"]);
            break;
        }
        let diagnostic = Diagnostic::of(project, finding);
        let (rule, severity) = (finding.rule.name, finding.severity.name());
        text.push_str(&format!("\n{rule} ({severity}):\n{}\n", diagnostic.headline()));
        for advice in diagnostic.help() {
            if advised.insert(advice.to_string()) {
                text.extend([advice, "\n"]);
            }
        }
    }
    text
}

fn more(rest: usize) -> String {
    format!("And {rest} more: `wyx-client check` lists all.")
}
