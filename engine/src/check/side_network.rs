//! The links of all files in one snapshot, and what a change to some of them puts in question.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::difference::Side;
use super::{baseline, judged_files, map_files};
use crate::graph::{Link, Network};
use crate::project::{Project, config};
use crate::rules::project::{self as project_rules, Focus};
use crate::rules::{self, Finding, Verdict};
use crate::tree::File;

pub fn network_of(verdicts: &[Verdict<'_>]) -> Network<'static> {
    let mut network = Network::default();
    verdicts.iter().for_each(|verdict| network.add(verdict.path, &verdict.links));
    network
}

impl<'p> Side<'p> {
    /// Those of the judged files. A line changes no finding, so it gives way to a count of the copies.
    pub fn links(&self) -> BTreeSet<(&'p str, Link<'p>)> {
        let links = self.verdicts.iter().flat_map(|it| it.links.iter().map(|link| (it.path, link)));
        let lines = links.map(|(path, link)| ((path, Link { line: 0, ..link.clone() }), link.line));
        let copies = lines.sorted().dedup().map(|(link, _)| link).dedup_with_count();
        copies.map(|(count, (path, link))| (path, Link { line: count as u32, ..link })).collect()
    }

    /// With an index this costs the files that the index is behind on, and without one all files.
    pub fn network(&self) -> &Network<'p> {
        self.network.get_or_init(|| {
            let (project, mut network) = (self.project, Network::default());
            if let Some((state, outdated, verdicts)) = self.indexed() {
                network = Network::over(&state.network, outdated.iter().map(|it| &**it));
                let verdicts = verdicts.into_group_map_by(|verdict| verdict.path);
                for path in outdated {
                    let verdicts = verdicts.get(&**path).map_or(&[][..], Vec::as_slice);
                    verdicts.iter().for_each(|verdict| network.add(path, &verdict.links));
                    let findings =
                        Vec::from_iter(verdicts.iter().flat_map(|it| it.findings.clone()));
                    network.add(path, &baseline::marks(project, path, &findings));
                }
            } else if self.is_whole {
                return network_of(&self.verdicts);
            } else {
                let links = |file| (File::path(file), rules::judge_file(project, file).links);
                map_files(&judged_files(project), links)
                    .iter()
                    .for_each(|(path, links)| network.add(path, links));
            }
            for verdict in map_files(self.imported_tests(), |file| rules::judge_code(project, file))
            {
                network.add(verdict.path, &verdict.links);
            }
            network
        })
    }
}

/// What the project rules must look at again, beyond the files that the sides have judged.
pub fn focus_between(sides: [&Side<'_>; 2]) -> Focus {
    let mut focus = Focus::default();
    let projects = sides.map(|side| side.project);
    if projects.iter().all(|it| project_rules::policies(it).iter().all(|it| it.is_empty())) {
        return focus;
    }
    for [here, there] in [projects, [projects[1], projects[0]]] {
        project_rules::only_in(here, there).for_each(|(_, rule)| focus.add_rule(rule));
    }
    add_names(&mut focus, projects);
    let [old, new] = sides.map(Side::links);
    let changed = Vec::from_iter(old.symmetric_difference(&new).map(|(_, link)| link));
    for side in sides.into_iter().filter(|_| !changed.is_empty()) {
        focus.add_links(&side.project.config.policy, side.network(), &changed);
    }
    focus
}

/// What they must look at to tell whether `findings` still stand.
pub fn focus_near(side: &Side<'_>, findings: &[Finding]) -> Focus {
    let mut focus = Focus::default();
    for finding in findings {
        focus.has_all_patterns |= finding.rule == project_rules::DEAD_RULE;
        focus.has_all_exceptions |= finding.file == config::FILE_NAME;
        if finding.is_ring() || finding.is_chain() {
            focus.add_finding(&side.project.config.policy, side.network(), finding);
        }
    }
    focus
}

fn add_names(focus: &mut Focus, [before, after]: [&Project; 2]) {
    for change in after.tree.changes_since(&before.tree).files {
        match (change.before, change.after) {
            (Some(_), None) => focus.add_file(before, after, change.path),
            (None, Some(_)) => focus.add_file(after, before, change.path),
            _ => {}
        }
    }
}
