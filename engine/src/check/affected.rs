//! What a change between two snapshots can reach.

use std::collections::BTreeSet;
use std::ptr;
use std::sync::Arc;

use rayon::prelude::*;

use crate::lang;
use crate::project::Project;
use crate::rules::{self, owns};
use crate::spec::{Kind, Part, Spec};
use crate::tree::{Dir, File, FileChange, Input, digest_of};

/// The sections that no rule reads.
const PROSE: [Part; 3] = [Part::Purpose, Part::Principle, Part::KnownGaps];

/// What one change is known to reach, before anyone asks who imports what.
#[derive(Default)]
pub(super) struct Affected {
    /// These files must be judged again.
    pub files: BTreeSet<Arc<str>>,
    /// And so must any that read one of these.
    pub inputs: Vec<Input>,
    /// The `owns` of some spec differ. `files` lacks the test files that this bears on.
    pub has_new_owned_data: bool,
}

impl Affected {
    /// `None` if anything may be affected. `is_read` may rule out that anyone reads an input.
    pub fn between(
        before: &Project,
        after: &Project,
        is_read: impl Fn(Input) -> bool,
    ) -> Option<Affected> {
        let changes = after.tree.changes_since(&before.tree);
        if changes.has_links || before.tree.hints() != after.tree.hints() {
            return None;
        }
        let mut affected = Affected { inputs: changes.inputs, ..Affected::default() };
        let (mut specs, has_index_readers) = (Vec::new(), is_read(Input::DECLARATIONS));
        for &FileChange { path, before: old, after: new } in &changes.files {
            if rules::may_be_judged(path) {
                affected.files.insert(path.into());
            }
            for index in lang::indexes().filter(|_| has_index_readers) {
                affected.inputs.extend(index.changed((&before.tree, old), (&after.tree, new)));
            }
            let text = Input::text(path);
            let name = crate::path::name(path);
            let is_changed = match (old, new) {
                _ if Kind::of(name).is_some() => {
                    specs.push((before.spec_at(path), after.spec_at(path)));
                    !is_same_spec(specs[specs.len() - 1], |it| it.digest)
                }
                (Some(old), Some(new)) if lang::of(path).is_some() && !lang::is_manifest(name) => {
                    let private = Input::private_part(path);
                    if is_read(private) && !has_same_private_part((before, old), (after, new)) {
                        affected.inputs.push(private);
                    }
                    is_read(text) && !has_same_interface((before, old), (after, new))
                }
                _ => lang::of(path).is_some() || lang::is_manifest(name),
            };
            affected.inputs.extend(is_changed.then_some(text));
        }
        affected.add_specs(before, after, &specs);
        affected.add_rules(before, after)?;
        affected.add_rules(after, before)?;
        Some(affected)
    }

    /// Adds what the rules and baseline entries bear on that only `here` has.
    fn add_rules(&mut self, here: &Project, there: &Project) -> Option<()> {
        let entries = here.baseline.entries_beyond(&there.baseline);
        self.files.extend(entries.into_iter().map(|entry| entry.key().importer.into()));
        let rules = Vec::from_iter(rules::project::only_in(here, there));
        if rules.iter().any(|(_, rule)| rule.is_indirect) {
            return None;
        }
        if !rules.is_empty() {
            let is_concerned = |file: &&File| {
                rules
                    .iter()
                    .any(|(policy, rule)| rules::project::may_concern(here, policy, rule, file))
            };
            let files = Vec::from_iter(here.tree.top().files_below());
            let files: Vec<&File> = files.into_par_iter().filter(is_concerned).collect();
            self.files.extend(files.into_iter().map(|file| file.path().into()));
        }
        Some(())
    }

    fn add_specs(&mut self, before: &Project, after: &Project, changed: &[SpecPair<'_>]) {
        let mut has_new_names = false;
        for &pair @ (old, new) in changed {
            let Some(spec) = old.or(new) else { continue };
            has_new_names |= !is_same_spec(pair, |it| digest_of((&it.name, it.problem.is_some())));
            if !is_same_spec(pair, rules_digest) {
                self.add_files_under(after, spec);
            }
            if !is_same_spec(pair, surface_digest) {
                self.add_importers([before, after], spec);
                self.add_specs_that(after, |other| other.references().next().is_some());
            }
        }
        if changed.is_empty() && self.inputs.is_empty() {
            return;
        }
        let (old, new) = (before.catalog(), after.catalog());
        if ptr::eq(old, new) {
            return;
        }
        // What one spec declares is an outside system to a sync, and a name to every spec.
        has_new_names |= !old.locates_as(new);
        self.add_specs_that(after, |spec| has_new_names || spec.kind == Kind::Syncs);
        for spec in new.specs().iter().filter(|_| has_new_names) {
            if old.at(&spec.path).is_some_and(|it| old.meaning_of(it) != new.meaning_of(spec)) {
                self.add_files_under(after, spec);
            }
        }
        if owns::digest(before) != owns::digest(after) {
            let uses_other_data = |file: &File| {
                let old = before.tree.file(file.path()).and_then(|old| owns::uses_in(before, old));
                old != owns::uses_in(after, file)
            };
            let files = super::map_files(&after.code_files(), |file| {
                uses_other_data(file).then(|| file.path())
            });
            self.has_new_owned_data = true;
            self.files.extend(files.into_iter().flatten().map(Arc::from));
        }
    }

    fn add_specs_that(&mut self, project: &Project, is_affected: impl Fn(&Spec) -> bool) {
        let specs = project.catalog().specs().iter().filter(|spec| is_affected(spec));
        self.files.extend(specs.map(|spec| spec.path.as_str().into()));
    }

    fn add_files_under(&mut self, project: &Project, spec: &Spec) {
        let below = project.tree.dir(spec.folder()).into_iter().flat_map(Dir::files_below);
        let files = below.chain(project.head_of(spec.folder())).map(File::path);
        self.files.extend(files.filter(|path| rules::may_be_judged(path)).map(Arc::from));
    }

    /// Whoever resolved an import to a file or package of the concept has read its entry.
    pub fn add_importers<const N: usize>(&mut self, snapshots: [&Project; N], spec: &Spec) {
        for project in snapshots {
            let dirs = project.tree.dir(spec.folder()).into_iter().flat_map(|it| it.walk(|_| true));
            for dir in dirs {
                self.inputs.extend([Input::entry_at(dir.path()), Input::files(dir.path())]);
                self.inputs.extend(dir.files().map(|file| Input::entry_at(file.path())));
            }
            self.inputs.extend(project.head_of(spec.folder()).map(|it| Input::entry_at(it.path())));
        }
    }
}

type SpecPair<'a> = (Option<&'a Arc<Spec>>, Option<&'a Arc<Spec>>);

fn is_same_spec((old, new): SpecPair<'_>, digest: fn(&Spec) -> u64) -> bool {
    old.map(|spec| digest(spec)) == new.map(|spec| digest(spec))
}

/// All of a spec that the rules on code read.
fn rules_digest(spec: &Spec) -> u64 {
    digest_without(spec, &[Part::Interactions])
}

/// The part of that which bears on files outside its folder.
fn surface_digest(spec: &Spec) -> u64 {
    digest_without(spec, &[Part::Interactions, Part::Dependencies, Part::KnownCoupling])
}

pub(super) fn digest_without(spec: &Spec, unread: &[Part]) -> u64 {
    let read =
        spec.sections.iter().filter(|it| !PROSE.contains(&it.part) && !unread.contains(&it.part));
    let sections = Vec::from_iter(read.map(|section| (section.part.heading(), &section.text)));
    digest_of((&spec.name, spec.problem.is_some(), sections))
}

pub(super) fn has_same_interface(
    (before, old): (&Project, &File),
    (after, new): (&Project, &File),
) -> bool {
    let old = lang::interface(&before.tree, old);
    old.is_some() && old == lang::interface(&after.tree, new)
}

pub(super) fn has_same_private_part(
    (before, old): (&Project, &File),
    (after, new): (&Project, &File),
) -> bool {
    lang::of(old.path()).is_none_or(|language| {
        language.private_declarations(&before.tree, old)
            == language.private_declarations(&after.tree, new)
    })
}
