//! Applying the baseline to some files of a snapshot, with the result that all files would give.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::baseline::{self, Unpaired};
use super::claims::claimants;
use super::difference::{Paths, Side};
use crate::graph::Space;
use crate::path;
use crate::project::Project;
use crate::project::baseline::{Entry, FILE_NAME, Key};
use crate::rules::specs::cycle;
use crate::rules::{self, Finding};

/// The groups in which entries and findings of other files must be taken into account.
#[derive(Default)]
pub struct Groups {
    local: BTreeSet<u64>,
    pub has_cycles: bool,
    pub has_chains: bool,
}

impl Groups {
    /// Those in which the change between two sides, with these findings, may pair anything anew.
    pub fn between(sides: [(&Side<'_>, &[Finding]); 2], paths: Option<&Paths>) -> Groups {
        let (mut groups, projects) = (Groups::default(), sides.map(|(side, _)| side.project));
        let [old, new] = sides.map(|(_, findings)| {
            let keys = baseline::keys_of(findings).filter(|key| !baseline::is_local(key));
            Vec::from_iter(keys.sorted())
        });
        let [was, is] = projects.map(|project| &*project.baseline);
        let entries = was.entries_beyond(is).into_iter().chain(is.entries_beyond(was));
        let keys = old.into_iter().merge_join_by(new, Ord::cmp).filter(|pair| !pair.is_both());
        let reclaimed = under_other_rules(projects);
        let local = reclaimed.iter().filter(|entry| baseline::is_local(&entry.key()));
        groups.local.extend(local.map(|entry| entry.group).filter(|_| paths.is_some()));
        let entries = entries.chain(with_ends_come_or_gone(projects)).chain(reclaimed);
        for key in
            keys.map(|pair| pair.into_left()).chain(entries.map(Entry::key)).unique_by(Key::group)
        {
            groups.add_if_not_local(&projects, &key);
        }
        let Some(paths) = paths else { return groups };
        let [old, new] =
            sides.map(|(side, _)| Vec::from_iter(side.unpaired(paths).into_iter().sorted()));
        let changed = old.into_iter().merge_join_by(new, Ord::cmp).filter(|pair| !pair.is_both());
        let changed = changed.map(|pair| pair.into_left()).into_group_map_by(|it| it.group);
        for entry in [was, is].into_iter().dedup().flat_map(|it| it.entries()) {
            let (key, alike) = (|| entry.key(), changed.get(&entry.group));
            let may_pair = |it: &Unpaired| {
                it.importer == key().importer || it.target_name == path::name(key().target)
            };
            if alike
                .is_some_and(|all| !groups.local.contains(&entry.group) && all.iter().any(may_pair))
            {
                groups.local.insert(entry.group);
            }
        }
        groups
    }

    /// Those of `findings`, or of the entries that they are about.
    pub fn of(project: &Project, findings: &[Finding]) -> Groups {
        let stale = findings.iter().filter(|it| it.file == FILE_NAME).map(|it| it.fingerprint);
        let wanted =
            BTreeSet::from_iter(baseline::keys_of(findings).map(|key| key.group()).chain(stale));
        Groups::of_entries(project, |entry| wanted.contains(&entry.group))
    }

    pub fn all(project: &Project) -> Groups {
        Groups::of_entries(project, |_| true)
    }

    fn of_entries(project: &Project, is_wanted: impl Fn(&&Entry) -> bool) -> Groups {
        let mut groups = Groups::default();
        let entries = project.baseline.entries().iter().filter(is_wanted);
        for key in entries.unique_by(|entry| entry.group).map(Entry::key) {
            groups.local.extend(baseline::is_local(&key).then(|| key.group()));
            groups.add_if_not_local(&[project], &key);
        }
        groups
    }

    fn add_if_not_local(&mut self, projects: &[&Project], key: &Key<'_>) {
        let (group, mut entries) =
            (key.group(), projects.iter().flat_map(|it| it.baseline.entries()));
        if !baseline::is_local(key) && entries.any(|entry| entry.group == group) {
            *if key.rule == cycle::RULE.name {
                &mut self.has_cycles
            } else {
                &mut self.has_chains
            } = true;
        }
    }

    pub fn needs_more_files(&self) -> bool {
        !self.local.is_empty()
    }

    /// `paths` with the files that may pair in these groups. Without an index that may be any.
    pub fn widen(&self, paths: &Paths, sides: &[&Side<'_>]) -> Option<Paths> {
        let mut paths = paths.clone();
        for side in sides {
            side.indexed().map(drop)?;
            let marked =
                self.local.iter().flat_map(|it| side.network().marked(Space::Baseline(*it)));
            paths.extend(marked.map(|file| side.network().name(file).into()));
        }
        Some(paths)
    }
}

/// The entries that may follow a move under one version of the rules, and not under the other.
fn under_other_rules(projects: [&Project; 2]) -> Vec<&Entry> {
    let policies = projects.map(|project| &project.config.policy);
    let differs = |entry: &&Entry| {
        let [old, new] = policies.map(|policy| claimants(policy, &entry.key()));
        old.iter().map(|rule| rule.digest).ne(new.iter().map(|rule| rule.digest))
    };
    let entries = projects[1].baseline.entries().iter().take_while(|_| policies[0] != policies[1]);
    entries.filter(differs).collect()
}

/// The entries of chains and rings that may follow a move in only one of the snapshots.
fn with_ends_come_or_gone([before, after]: [&Project; 2]) -> Vec<&Entry> {
    let mut changes = after.tree.changes_since(&before.tree).files;
    changes.retain(|change| change.before.is_none() || change.after.is_none());
    let differs = |end: &str| {
        changes.iter().any(|it| path::is_inside(it.path, end))
            && before.tree.holds(end) != after.tree.holds(end)
    };
    let groups = baseline::groups_across_files();
    let entries = after
        .baseline
        .entries()
        .iter()
        .filter(|it| !changes.is_empty() && groups.contains(&it.group));
    entries.filter(|it| differs(it.key().importer) || differs(it.key().target)).collect()
}

impl Side<'_> {
    /// The files of `paths` with their findings, and the imported tests among the verdicts.
    fn findings_by_file<'s>(&'s self, paths: &'s Paths) -> BTreeMap<&'s str, Vec<Finding>> {
        let mut by_file = BTreeMap::from_iter(paths.iter().map(|path| (&**path, Vec::new())));
        for verdict in &self.verdicts {
            by_file.entry(verdict.path).or_default().extend(verdict.findings.iter().cloned());
        }
        by_file
    }

    fn unpaired(&self, paths: &Paths) -> Vec<Unpaired> {
        let files = self.findings_by_file(paths).into_iter();
        files
            .flat_map(|(path, findings)| baseline::unpaired(self.project, path, &findings))
            .collect()
    }

    /// Takes out of `findings` what the baseline excuses, and adds the entries that are stale.
    pub fn sift(
        &self,
        findings: Vec<Finding>,
        paths: Option<&Paths>,
        groups: &Groups,
    ) -> Vec<Finding> {
        let all = &self.project.baseline;
        let mut entries = match paths {
            Some(paths) => Vec::from_iter(
                self.findings_by_file(paths).into_keys().flat_map(|it| all.entries_of(it)),
            ),
            None => all.entries().iter().collect(),
        };
        entries.retain(|entry| baseline::is_local(&entry.key()));
        if groups.has_cycles || groups.has_chains {
            entries.extend(all.entries().iter().filter(|entry| {
                let key = entry.key();
                !baseline::is_local(&key)
                    && if key.rule == cycle::RULE.name {
                        groups.has_cycles
                    } else {
                        groups.has_chains
                    }
            }));
        }
        let sifted = baseline::sift(self.project, findings, entries);
        let mut findings = sifted.open;
        findings.extend(sifted.stale.into_iter().map(baseline::stale_finding));
        rules::sort(&mut findings);
        findings
    }
}
