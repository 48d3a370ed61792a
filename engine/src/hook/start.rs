//! The report at the start of a conversation.

use super::Start;
use crate::coverage;
use crate::project::Project;
use crate::spec::Kind;
use crate::text::{self, inline};

/// No line is longer, which keeps the report under 4,000 characters at any size.
const LINE_BYTES: usize = 340;

const MAX_LISTED: usize = 10;

pub fn report(project: &Project, start: Start) -> String {
    let specs = project.catalog().specs();
    let mistake = project
        .config
        .mistake
        .as_deref()
        .map(|mistake| format!("Tell the user of a mistake in {}", shortened(mistake)));
    if specs.is_empty() {
        let pointer = "This project has no specs. The user can run /wyx:audit to see which modules would gain from one.";
        let lines: Vec<String> =
            mistake.into_iter().chain((start == Start::Fresh).then(|| pointer.into())).collect();
        return if lines.is_empty() { String::new() } else { format!("wyx: {}", lines.join("\n")) };
    }

    let mut lines = vec![format!(
        "wyx: this project has {}. A module's boundaries are given when you work in it.",
        text::count(specs.len(), "spec")
    )];
    lines.extend(mistake);
    for kind in Kind::ALL {
        let paths = project.catalog().of_kind(kind).map(|spec| spec.path.clone());
        lines.extend(listing(kind.file_name(), paths, usize::MAX, "wyx-client audit"));
    }
    let unreadable =
        specs.iter().filter_map(|spec| Some(format!("{} {}", spec.path, spec.problem.as_ref()?)));
    lines.extend(listing("Not in force", unreadable, MAX_LISTED, "wyx-client status"));

    let uncovered = coverage::uncovered(project);
    let modules =
        uncovered.iter().map(|module| format!("{} ({} files)", module.dir.path(), module.files));
    lines.extend(listing("Modules without a spec", modules, MAX_LISTED, "wyx-client audit"));
    let shadowing = coverage::shadowing(project)
        .map(|(pipeline, concept)| format!("{} shadows {}", pipeline.path, concept.path));
    lines.extend(listing(
        "Pipelines below their concept",
        shadowing,
        MAX_LISTED,
        "wyx-client audit",
    ));

    if !uncovered.is_empty() {
        lines.push("Next step, if the user wants one: /wyx:audit, to cover more modules.".into());
    }
    lines.join("\n")
}

/// "Label (12): a, b, and 10 more (`command`)." `None` without items.
fn listing(
    label: &str,
    items: impl Iterator<Item = String>,
    most: usize,
    command: &str,
) -> Option<String> {
    let items: Vec<String> = items.collect();
    let mut shown: Vec<String> = Vec::new();
    let mut length = 0;
    for item in items.iter().take(most).map(|item| shortened(item)) {
        length += item.len() + 2;
        if length > LINE_BYTES && !shown.is_empty() {
            break;
        }
        shown.push(item);
    }
    let rest = match items.len() - shown.len() {
        0 => String::new(),
        rest => format!(", and {rest} more (`{command}`)"),
    };
    (!items.is_empty()).then(|| format!("{label} ({}): {}{rest}.", items.len(), shown.join(", ")))
}

fn shortened(item: &str) -> String {
    let item = inline(item);
    match item.len().checked_sub(LINE_BYTES) {
        Some(excess @ 1..) => format!("…{}", &item[item.ceil_char_boundary(excess)..]),
        _ => item.into_owned(),
    }
}
