//! What the folder takes from others: `dependencies` and `known coupling`.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::markdown::{MAX_NAMED, comment, folder_link, is_plain_name};
use super::survey::{Subject, Survey};
use crate::lang::Import;
use crate::modules::uses::Use;
use crate::rules::{self, REACH_IN};
use crate::{path, text};

#[derive(Default)]
struct Taken<'a> {
    folders: BTreeSet<&'a str>,
    names: BTreeSet<&'a str>,
}

pub fn declared(subject: &Subject<'_>) -> Vec<String> {
    if subject.outgoing.is_empty() {
        let unknown = || comment("One line for each concept that it may use.");
        return vec![if subject.is_opaque() { unknown() } else { "None".into() }];
    }
    let entries = entries(subject.survey, subject.folder, &subject.outgoing);
    entries.into_iter().map(|entry| format!("- {entry}")).collect()
}

/// What declares `uses` in the spec of `folder`, without bullets.
pub fn entries<'a>(survey: &Survey<'a>, folder: &str, uses: &[&Use<'a>]) -> Vec<String> {
    let mut names: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
    for used in uses {
        names.entry(used.to).or_default().extend(&used.names);
    }
    let mut units: BTreeMap<&str, Taken<'_>> = BTreeMap::new();
    for (to, names) in names {
        let taken = units.entry(survey.unit(to, folder)).or_default();
        taken.folders.insert(to);
        taken.names.extend(names.iter().filter(|it| Import::is_specific(it) && is_plain_name(it)));
    }
    let entry = |(unit, taken): (&str, Taken<'_>)| {
        let names = match text::list(taken.names, MAX_NAMED) {
            names if names.is_empty() => names,
            names => format!(": uses {names}"),
        };
        head(survey, folder, unit, &taken.folders) + &names
    };
    units.into_iter().map(entry).collect()
}

/// A bare name where no other concept can come to own the code, and links elsewhere. To declare a
/// concept covers those that are nested in it later.
fn head(survey: &Survey<'_>, from: &str, unit: &str, folders: &BTreeSet<&str>) -> String {
    let concept = survey.concept(unit).filter(|_| !path::is_inside(from, unit));
    let name = survey.names.unique(unit, concept.map(|concept| &*concept.name));
    let is_settled = concept.is_some()
        || path::is_inside(from, path::parent(unit)) && folders.iter().eq([&unit]);
    if let Some(name) = name.as_ref().filter(|_| is_settled) {
        return name.clone();
    }
    if let Some(concept) = concept.filter(|concept| is_plain_name(&concept.name)) {
        return folder_link(&concept.name, from, unit);
    }
    let link = |folder: &&str| {
        let label = match (&name, path::inside(folder, unit)) {
            (Some(name), Some("")) => name.clone(),
            (Some(name), Some(below)) => format!("{name}/{below}"),
            // The slash keeps a folder named `none` from reading as that word.
            _ => format!("{folder}/"),
        };
        folder_link(&label, from, folder)
    };
    if concept.is_some() { link(&unit) } else { folders.iter().map(link).join(", ") }
}

/// The boundaries of existing specs that the code already breaks, so that a person decides on each.
pub fn couplings(subject: &Subject<'_>) -> Vec<String> {
    let Subject { survey: survey @ Survey { project, .. }, folder, spec, .. } = subject;
    if !survey.has_old_concepts {
        return Vec::new();
    }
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
        let head = survey.names.unique(owner, survey.concept(owner).map(|it| &*it.name));
        let head = head.unwrap_or_else(|| folder_link(&format!("{owner}/"), folder, owner));
        let named = if is_word(&thing) { format!("`{thing}`") } else { "its internals".into() };
        let remark = comment(&format!("in {}", text::list(files, MAX_NAMED)));
        format!("- {head}: uses {named} — reason: predates this spec — status: refactor {remark}")
    };
    users.into_iter().map(entry).collect()
}
