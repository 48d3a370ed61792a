//! What the folder takes from others: `dependencies` and `known coupling`.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Subject;
use super::markdown::{MAX_NAMED, comment, folder_link, is_plain_name};
use crate::lang::Import;
use crate::rules::{self, REACH_IN};
use crate::{path, text};

#[derive(Default)]
struct Taken<'a> {
    folders: BTreeSet<&'a str>,
    names: BTreeSet<&'a str>,
}

pub fn declared(subject: &Subject<'_>) -> Vec<String> {
    let mut units: BTreeMap<&str, Taken<'_>> = BTreeMap::new();
    for used in &subject.outgoing {
        let taken = units.entry(subject.unit(used.to)).or_default();
        taken.folders.insert(used.to);
        let is_named = |name: &&&str| Import::is_specific(name);
        taken.names.extend(used.names.iter().filter(is_named).filter(|name| is_plain_name(name)));
    }
    if units.is_empty() {
        let unknown = || comment("One line for each concept that it may use.");
        return vec![if subject.is_opaque() { unknown() } else { "None".into() }];
    }
    let entry = |(unit, taken): (&str, Taken<'_>)| {
        let names = match text::list(taken.names, MAX_NAMED) {
            names if names.is_empty() => names,
            names => format!(": uses {names}"),
        };
        format!("- {}{names}", head(subject, unit, &taken.folders))
    };
    units.into_iter().map(entry).collect()
}

/// A bare name where no other concept can come to own the code, and links elsewhere.
fn head(subject: &Subject<'_>, unit: &str, folders: &BTreeSet<&str>) -> String {
    let name = subject.names.unique(unit);
    let is_settled = path::is_inside(subject.folder, path::parent(unit))
        || subject.project.owner_of_folder(unit).is_some_and(|owner| owner.folder() == unit);
    if let Some(name) = name.as_ref().filter(|_| is_settled && folders.iter().eq([&unit])) {
        return name.clone();
    }
    let link = |folder: &&str| {
        let label = match (&name, path::inside(folder, unit)) {
            (Some(name), Some("")) => name.clone(),
            (Some(name), Some(below)) => format!("{name}/{below}"),
            // The slash keeps a folder named `none` from reading as that word.
            _ => format!("{folder}/"),
        };
        folder_link(&label, subject.folder, folder)
    };
    folders.iter().map(link).collect::<Vec<_>>().join(", ")
}

/// The boundaries of existing specs that the code already breaks, so that a person decides on each.
pub fn couplings(subject: &Subject<'_>) -> Vec<String> {
    let Subject { project, folder, spec, .. } = subject;
    let found = subject.files.par_iter().flat_map_iter(|file| {
        let findings = rules::judge_file(project, file).findings.into_iter();
        let targets = findings.filter(|finding| finding.rule == REACH_IN);
        let reach_ins = targets.filter_map(|finding| {
            let target = finding.target?;
            let owner = project.owner_of_folder(&target)?;
            (!spec.surrounds(owner)).then(|| (owner.folder(), target))
        });
        let data = rules::owns::uses_if_owned_by(project, spec, file).unwrap_or_default();
        let data = data.iter().filter_map(|used| {
            Some((project.spec_at(&used.owner)?.folder(), used.string.to_string()))
        });
        let data = Vec::from_iter(data);
        reach_ins.chain(data).map(|coupling| (coupling, file.path()))
    });
    let mut users: BTreeMap<(&str, String), BTreeSet<String>> = BTreeMap::new();
    for (coupling, file) in found.collect::<Vec<_>>() {
        users.entry(coupling).or_default().insert(path::relative(folder, file));
    }
    let is_word = |thing: &str| {
        thing.chars().all(|c| c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-' | '@'))
    };
    // An entry that names nothing covers the whole concept, which is all that can be said safely.
    let entry = |((owner, thing), files): ((&str, String), BTreeSet<String>)| {
        let head = subject.names.unique(owner);
        let head = head.unwrap_or_else(|| folder_link(&format!("{owner}/"), folder, owner));
        let named = if is_word(&thing) { format!("`{thing}`") } else { "its internals".into() };
        let remark = comment(&format!("in {}", text::list(files, MAX_NAMED)));
        format!("- {head}: uses {named} — reason: predates this spec — status: refactor {remark}")
    };
    users.into_iter().map(entry).collect()
}
