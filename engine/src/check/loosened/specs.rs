//! Which earlier spec each spec is to be compared with.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::{Loosening, Texts, dependencies, exceptions, surface};
use crate::path;
use crate::project::Project;
use crate::spec::{Kind, Spec};

/// A spec, and the one that held for its code before.
pub struct Revision<'p> {
    pub before: &'p Project,
    pub after: &'p Project,
    /// An earlier version, or for a new concept the former owner of its folder.
    pub old: Option<&'p Spec>,
    pub new: &'p Spec,
    /// Whether `old` is another concept, which `new` was carved out of.
    pub is_carved_out: bool,
    /// The earlier version of each spec that has moved, by its new path.
    pub moved: &'p HashMap<&'p str, &'p Spec>,
    texts: OnceCell<Texts>,
}

impl<'p> Revision<'p> {
    pub fn at(&self, line: u32, what: String) -> Loosening {
        Loosening { file: self.new.path.clone(), line, what }
    }

    /// Points at the changed line that concerns `subject`.
    pub fn about(&self, subject: &str, what: String) -> Loosening {
        let old = self.old.filter(|_| !self.is_carved_out).unwrap_or(self.new);
        let read = || Texts::of((self.before, &old.path), (self.after, &self.new.path));
        self.at(self.texts.get_or_init(read).line_about(subject), what)
    }

    /// Where a path of the spec's folder was before the spec moved.
    pub fn former_path(&self, path: &str) -> String {
        let moved =
            self.moved.get(&*self.new.path).filter(|it| !path::is_inside(path, it.folder()));
        let former = moved.zip(path::inside(path, self.new.folder()));
        former.map_or(path.into(), |(old, rest)| path::join(old.folder(), rest))
    }

    pub fn earlier(&self, spec: &Spec) -> Option<&'p Spec> {
        let moved = self.moved.get(&*spec.path).copied();
        moved.or_else(|| self.before.spec_at(&spec.path).map(|it| &**it))
    }
}

pub fn loosenings<'p>(
    before: &'p Project,
    after: &'p Project,
    changed: impl Iterator<Item = &'p str>,
) -> Vec<Loosening> {
    let changed: BTreeSet<&str> = changed.filter(|it| Kind::of(path::name(it)).is_some()).collect();
    let only_in = |here: &'p Project, there: &Project| -> Vec<&'p Spec> {
        let paths = changed.iter().filter(|path| there.spec_at(path).is_none());
        paths.filter_map(|path| here.spec_at(path)).map(|spec| &**spec).collect()
    };
    let (moved, gone) = pair_moves(after, only_in(before, after), &only_in(after, before));
    let mut found = Vec::from_iter(gone.into_iter().filter_map(|it| removal(before, after, it)));

    // A new title or place can change what the entries of any other spec mean.
    let name = |project: &'p Project, path| project.spec_at(path).map(|spec| &spec.name);
    let specs: Vec<&Spec> = if changed.iter().any(|it| name(before, it) != name(after, it)) {
        after.catalog().specs().iter().map(|spec| &**spec).collect()
    } else {
        changed.iter().filter_map(|path| after.spec_at(path)).map(|spec| &**spec).collect()
    };
    let mut widened = Vec::new();
    for new in specs {
        let Some(revision) = revision(before, after, new, &moved) else { continue };
        if let Some(problem) = &new.problem {
            if new.kind == Kind::Concept && revision.old.is_some() {
                found.push(revision.at(1, format!("is no longer in force, since it {problem}")));
            }
            continue;
        }
        found.extend(dependencies::loosenings(&revision));
        if new.kind == Kind::Concept && changed.contains(&*new.path) {
            found.extend(surface::of_stated(&revision));
            found.extend(exceptions::loosenings(&revision));
            widened.push(revision);
        }
    }
    found.extend(surface::of_inferred(after, &widened));
    found
}

/// Returns `None` if the spec cannot allow more: it was not in force, or it comes with its code.
fn revision<'p>(
    before: &'p Project,
    after: &'p Project,
    new: &'p Spec,
    moved: &'p HashMap<&'p str, &'p Spec>,
) -> Option<Revision<'p>> {
    let texts = OnceCell::new();
    let mut revision =
        Revision { before, after, old: None, new, is_carved_out: false, moved, texts };
    revision.old = revision.earlier(new);
    if revision.old.is_none() && new.kind == Kind::Concept {
        before.module_code(new.folder()).next()?;
        revision.old = before.owner_of_folder(new.folder()).map(|spec| &**spec);
        revision.is_carved_out = true;
    }
    revision.old.is_none_or(|old| old.problem.is_none()).then_some(revision)
}

/// Tells the specs that moved with their code from those that are gone.
fn pair_moves<'p>(
    after: &Project,
    gone: Vec<&'p Spec>,
    come: &[&'p Spec],
) -> (HashMap<&'p str, &'p Spec>, Vec<&'p Spec>) {
    let by_name = come.iter().copied().into_group_map_by(|spec| &spec.name);
    let by_text = come.iter().copied().into_group_map_by(|spec| spec.digest);
    let (mut moved, mut removed) = (HashMap::new(), Vec::new());
    for old in gone {
        let is_emptied = after.module_code(old.folder()).next().is_none();
        let alike = by_name.get(&old.name).into_iter().chain(by_text.get(&old.digest)).flatten();
        let successors = alike.filter(|new| {
            new.kind == old.kind
                && !moved.contains_key(&*new.path)
                && (is_emptied || new.surrounds(old))
        });
        let likeness =
            |new: &&&Spec| (new.digest == old.digest, path::shared_depth(&new.path, &old.path));
        match successors.max_by_key(likeness) {
            Some(new) => _ = moved.insert(&*new.path, old),
            None => removed.push(old),
        }
    }
    (moved, removed)
}

fn removal(before: &Project, after: &Project, old: &Spec) -> Option<Loosening> {
    let has_code = |project: &Project| project.module_code(old.folder()).next().is_some();
    let went_with_its_code = has_code(before) && !has_code(after);
    if old.kind != Kind::Concept || old.problem.is_some() || went_with_its_code {
        return None;
    }
    let outcome = match after.owner_of_folder(old.folder()) {
        Some(owner) => {
            format!("the code of {} has only the boundaries of {}", old.name, owner.name)
        }
        None => {
            format!("anyone may use the files and data of {}, which may use any concept", old.name)
        }
    };
    let what = format!("is no longer in force, so {outcome}");
    Some(Loosening { file: old.path.clone(), line: 1, what })
}
