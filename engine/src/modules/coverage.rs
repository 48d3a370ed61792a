//! Where specs are missing, or hide one another.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::fmt;

use parking_lot::Mutex;
use serde::Serialize;

use super::layout::Layout;
use super::shape::{MIN_MODULE_FILES, Shape};
use crate::lang;
use crate::policy::{Location, Policy};
use crate::project::Project;
use crate::spec::{Kind, Spec};
use crate::text::{count, inline};
use crate::tree::{Dir, SpecsAndLayoutSlot};

/// SessionStart's report has a limit of size.
const MAX_SHOWN_BYTES: usize = 100;

pub struct Uncovered<'p> {
    pub dir: &'p Dir,
    /// Source files in and below it, tests aside.
    pub files: usize,
}

/// The outermost of the modules that [lack a spec](lacking_specs), largest first.
pub fn uncovered(project: &Project) -> Vec<Uncovered<'_>> {
    static UNCOVERED: SpecsAndLayoutSlot<Vec<(String, usize)>> = SpecsAndLayoutSlot::new();
    let modules = UNCOVERED.get(&project.tree, || {
        let layout = Layout::of(&project.tree);
        let lacking = lacking_specs(project, &layout);
        let is_inner = |module: &str| layout.around(module).skip(1).any(|it| lacking.contains(it));
        let outermost = lacking.iter().filter(|module| !is_inner(module));
        let mut modules = Vec::from_iter(outermost.map(|it| (it.to_string(), layout.modules[it])));
        modules.sort_by_key(|(_, files)| Reverse(*files));
        modules
    });
    let found = |(module, files): &(String, usize)| {
        Some(Uncovered { dir: project.tree.dir(module)?, files: *files })
    };
    modules.iter().filter_map(found).collect()
}

/// The modules with no concept in or above them, and no other spec in them or in a module around.
pub fn lacking_specs<'p>(project: &Project, layout: &Layout<'p>) -> BTreeSet<&'p str> {
    let dir = |folder| project.tree.dir(folder);
    // Whoever gave specs to its parts takes it for a group of modules.
    let is_group =
        |dir: &Dir| !dir.specs_below().is_empty() && Shape::of(dir).own < MIN_MODULE_FILES;
    let lacks_spec = |module: &&'p str| {
        project.owner_of_folder(module).is_none()
            && !layout.around(module).filter_map(dir).any(has_spec)
            && !dir(module).is_some_and(is_group)
    };
    layout.modules.keys().copied().filter(lacks_spec).collect()
}

/// How much of the code has boundaries. Tests do not count.
#[derive(Default, Clone, Serialize)]
pub struct Share {
    pub files: usize,
    /// Those with a spec beside or above them.
    pub covered_files: usize,
    /// Those under no spec and no rule.
    pub unguarded_files: usize,
    /// The innermost folder that holds most of them.
    #[serde(skip)]
    mostly_in: Option<String>,
}

impl Share {
    /// Of the code in and below `folder`.
    pub fn of(project: &Project, folder: &str) -> Share {
        /// By the digest of the rules, and the folder.
        type Known = HashMap<(u64, String), Share>;
        static SHARES: SpecsAndLayoutSlot<Mutex<Known>> = SpecsAndLayoutSlot::new();
        let known = SHARES.get(&project.tree, Mutex::default);
        let key = (project.config.policy.digest, folder.to_string());
        if let Some(share) = known.lock().get(&key) {
            return share.clone();
        }
        let mut share = Share::default();
        if let Some(dir) = project.tree.dir(folder) {
            Shape::prepare(&project.tree);
            let mut gaps = Vec::new();
            share.add(project, dir, is_covered(project, folder), &mut gaps);
            let most = gaps.into_iter().find(|(_, files)| files * 2 > share.unguarded_files);
            share.mostly_in = most.map(|gap| gap.0.into());
        }
        known.lock().insert(key, share.clone());
        share
    }

    /// `gaps` gets the unguarded files of each folder below `dir`, innermost first.
    fn add<'d>(
        &mut self,
        project: &Project,
        dir: &'d Dir,
        is_covered: bool,
        gaps: &mut Vec<(&'d str, usize)>,
    ) {
        let (policy, shape) = (&project.config.policy, Shape::of(dir));
        let code = || dir.files().filter(|file| lang::is_code_in(&project.tree, file.path()));
        if is_covered {
            // A spec makes production code of a folder that is named for tests.
            let is_renamed = lang::is_in_test_folder(dir.path());
            let files = if is_renamed { code().count() } else { shape.own_code };
            self.files += files;
            self.covered_files += files;
        } else if dir.specs_below().is_empty()
            && let location = policy.locate_folder(dir.path())
            && !location.is_divided
        {
            self.files += shape.code;
            self.unguarded_files += if is_under_rule(policy, &location) { 0 } else { shape.code };
            return;
        } else {
            for file in code().map(|file| file.path()) {
                self.files += 1;
                if project.home_of(file) != dir.path() {
                    self.covered_files += 1;
                } else if !is_under_rule(policy, &policy.locate(file)) {
                    self.unguarded_files += 1;
                }
            }
        }
        for child in dir.dirs() {
            let before = self.unguarded_files;
            self.add(project, child, is_covered || has_spec(child), gaps);
            gaps.extend(
                Some((child.path(), self.unguarded_files - before)).filter(|gap| gap.1 > 0),
            );
        }
    }
}

/// It gives whole sentences. Neither 0% nor 100% comes from rounding.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Share { files, unguarded_files, .. } = *self;
        let percent = match unguarded_files {
            0 => 0,
            _ if unguarded_files == files => 100,
            _ => ((unguarded_files * 100 + files / 2) / files).clamp(1, 99),
        };
        let files = count(files, "source file");
        write!(
            f,
            "{percent}% of the code is under no spec or rule ({unguarded_files} of {files})."
        )?;
        match self.mostly_in.as_ref().filter(|_| (10..100).contains(&percent)) {
            Some(folder) if folder.len() <= MAX_SHOWN_BYTES => {
                write!(f, " Most of that is in {}.", inline(folder))
            }
            _ => Ok(()),
        }
    }
}

/// Whether the file at `path` is under a spec or a rule.
pub fn is_guarded(project: &Project, path: &str) -> bool {
    let policy = &project.config.policy;
    is_covered(project, project.home_of(path)) || is_under_rule(policy, &policy.locate(path))
}

/// To keep a package from the whole project draws no boundary in it, so such a rule does not count.
fn is_under_rule(policy: &Policy, location: &Location<'_>) -> bool {
    policy
        .rules_at(location)
        .any(|it| !it.bans_packages_everywhere && it.binding(location).is_some())
}

fn has_spec(dir: &Dir) -> bool {
    Kind::ALL.iter().any(|kind| dir.file(kind.file_name()).is_some())
}

/// Whether `folder` has a spec in or above it.
fn is_covered(project: &Project, folder: &str) -> bool {
    project.tree.dirs_down_to(folder).any(has_spec)
}

/// Each pipeline that has a folder to itself, with the concept above that it hides.
pub fn shadowing(project: &Project) -> impl Iterator<Item = (&Spec, &Spec)> {
    project.catalog().of_kind(Kind::Pipeline).filter_map(|pipeline| {
        let concept = project
            .owner(&pipeline.path)
            .filter(|concept| concept.folder() != pipeline.folder())?;
        Some((&**pipeline, &**concept))
    })
}
