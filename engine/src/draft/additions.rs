//! What saving the drafts asks of the specs that are already there.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::survey::Survey;
use super::{dependencies, insertion};
use crate::modules::uses::Use;
use crate::spec::Spec;
use crate::{path, rules, text};

/// The lines that an existing spec needs under `## dependencies`.
pub struct Addition {
    pub path: String,
    /// The concepts that they declare.
    pub names: Vec<String>,
    entries: Vec<String>,
}

/// An import that a spec's ban comes to cover once its target is a concept.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Ban {
    pub spec: String,
    pub concept: String,
}

impl Addition {
    /// The bytes of the spec with the lines in them. `None` if it would not read as intended.
    pub fn applied_to(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        insertion::with_dependencies(&self.path, bytes, &self.entries)
    }
}

pub fn needed<'a>(survey: &'a Survey<'a>, shared: &BTreeSet<&str>) -> (Vec<Addition>, Vec<Ban>) {
    let Survey { project, drafted, .. } = survey;
    let concepts = || drafted.iter().filter_map(|folder| survey.concept(folder));
    let names_of = |spec: &Spec| [&spec.name, path::name(spec.folder())].map(text::fold);
    let new_names = FxHashSet::from_iter(concepts().flat_map(|concept| names_of(concept)));
    // A name in a spec means the nearest concept that has it, and that may now be a new one.
    let has_lost_its_name = |from: &Spec, to: &Spec| {
        let written = from.dependencies.iter().flatten().flat_map(|entry| entry.names());
        let mut taken = written.map(text::fold).filter(|name| new_names.contains(name));
        taken.any(|name| names_of(to).contains(&name))
    };

    let mut undeclared: BTreeMap<&str, Vec<&Use<'a>>> = BTreeMap::new();
    let mut bans = BTreeSet::new();
    for uses in survey.uses.chunk_by(|a, b| std::ptr::eq(a.file, b.file)) {
        let file = uses[0].file.path();
        let Some(from) = project.owner(file).filter(|it| !drafted.contains(it.folder())) else {
            continue;
        };
        for used in uses {
            let Some(to) = project.owner_of_folder(used.to) else { continue };
            let is_new = drafted.contains(to.folder());
            if rules::permission(project, file, to).is_some() {
                continue;
            } else if let Some(ban) = rules::ban(project, file, to) {
                let ban = || Ban { spec: ban.by.path.clone(), concept: to.name.clone() };
                bans.extend(is_new.then(ban));
            } else if is_new && !shared.contains(to.folder()) || has_lost_its_name(from, to) {
                undeclared.entry(from.folder()).or_default().push(used);
            }
        }
    }
    let addition = |(folder, uses): (&str, Vec<&'a Use<'a>>)| {
        let owners = uses.iter().filter_map(|used| project.owner_of_folder(used.to));
        Some(Addition {
            path: survey.concept(folder)?.path.clone(),
            names: owners.map(|owner| &owner.name).sorted().dedup().cloned().collect(),
            entries: dependencies::entries(survey, folder, &uses),
        })
    };
    (undeclared.into_iter().filter_map(addition).collect(), bans.into_iter().collect())
}
