//! Judging what a change affects, in the snapshots before and after it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::affected::Affected;
use super::index::{Index, State};
use super::side_baseline::Groups;
use super::side_cycles::{Tie, cycles_through, ends_of};
use super::side_network::{focus_between, focus_near};
use super::{Difference, files_at, judged_files, map_files};
use crate::deadline::Deadline;
use crate::graph::Network;
use crate::project::baseline::FILE_NAME as BASELINE;
use crate::project::{Project, config};
use crate::rules::project::Focus;
use crate::rules::specs::{cycle, stale_exception};
use crate::rules::{self, Finding, Verdict};
use crate::spec::Kind;
use crate::tree::File;
use crate::{graph, lang};

pub(super) type Paths = BTreeSet<Arc<str>>;

/// The findings that differ between two snapshots, but for the `low` ones of
/// [`rules::specs::ProjectContext`], which take every file to tell.
///
/// A change to the body of a file costs that file. Any other costs what it affects if there is an
/// index, and a `check` of the project if not.
pub fn difference(before: &Project, after: &Project, index: Option<&Index>) -> Difference {
    let affected = Affected::between(before, after, |_| true);
    let is_local =
        affected.as_ref().is_some_and(|it| it.inputs.is_empty() && !it.has_new_owned_data);
    with_state(index, |state| {
        let (mut outdated, mut paths) = ([None, None], None);
        match affected {
            Some(Affected { files, inputs, .. }) if inputs.is_empty() => paths = Some(files),
            Some(_) => {
                outdated = [before, after].map(|it| Some(state?.step_to(it)?.0));
                if let [Some(old), Some(new)] = &outdated {
                    paths = Some(old | new);
                }
            }
            None => {}
        }
        // The earlier snapshot goes first, so that the caches end up holding the later one's values.
        let mut sides = [before, after].map(|it| Side::of(it, paths.as_ref(), state));
        for (side, outdated) in sides.iter().zip(outdated) {
            outdated.into_iter().for_each(|paths| _ = side.lag.set(Some(side.lag_in(paths))));
        }
        if !is_local || sides[0].may_differ_in_tests(&sides[1]) {
            judge_imported_tests(&mut sides);
        }
        let [old, new] = sides;
        let mut pairs = old.pairs_that_differ(&new);
        if !pairs.is_empty() && ![&old, &new].iter().any(|it| it.may_have_cycle_along(&pairs)) {
            pairs.clear();
        }
        let importers = ends_of(&pairs);
        let inquiry = Inquiry {
            importers,
            excusers: old.excusers_that_differ(&new),
            focus: focus_between([&old, &new]),
            paths,
            asks_for_uses: false,
        };
        let found = [&old, &new].map(|side| side.findings(&inquiry));
        let [old, new] = if before.baseline.exists() || after.baseline.exists() {
            let groups =
                Groups::between([(&old, &found[0]), (&new, &found[1])], inquiry.paths.as_ref());
            inquiry.sifted([old, new], found, &groups)
        } else {
            found
        };
        Difference::between((before, &old), (after, &new))
    })
}

/// The findings that now stand where any of `findings` did.
pub fn findings_near(
    project: &Project,
    findings: &[Finding],
    index: Option<&Index>,
) -> Vec<Finding> {
    let paths: Paths = findings.iter().map(|finding| finding.file.as_str().into()).collect();
    let specs_with = |rule| {
        let found = findings.iter().filter(move |finding| finding.rule == rule);
        found.flat_map(Finding::concepts).map(|concept| concept.path.clone()).collect()
    };
    with_state(index, |state| {
        let mut side = Side::of(project, Some(&paths), state);
        if !side.tests.is_empty() {
            side.judge_imported_tests(|path| paths.contains(path));
        }
        let (importers, excusers) = (specs_with(cycle::RULE), specs_with(stale_exception::RULE));
        let focus = focus_near(&side, findings);
        let inquiry =
            Inquiry { paths: Some(paths), importers, excusers, focus, asks_for_uses: false };
        let found = side.findings(&inquiry);
        let [found] = inquiry.sifted([side], [found], &Groups::of(project, findings));
        found
    })
}

/// The findings that `check` reports in the file at `path`. `index` is brought up to date only if
/// they may depend on other files' verdicts, so a project without such rules never builds it.
pub fn findings_in(project: &Arc<Project>, path: &str, index: &Index) -> Vec<Finding> {
    let index = Some(index).filter(|_| draws_on_other_verdicts(project, path));
    index.inspect(|index| _ = index.update(project));
    with_state(index, |state| {
        let paths = Paths::from([path.into()]);
        let mut side = Side::of(project, Some(&paths), state);
        if !side.tests.is_empty() {
            side.judge_imported_tests(|test| test == path);
        }
        let mut focus = Focus::default();
        let links = Vec::from_iter(side.verdicts.iter().flat_map(|verdict| &verdict.links));
        focus.add_place(project, path, &links, || side.network());
        let may_be_in_cycle = project.spec_at(path).is_some() && !side.has_no_cycle_through(&paths);
        let importers = if may_be_in_cycle { paths.clone() } else { Paths::new() };
        let (paths, excusers) = (Some(paths), Paths::new());
        let inquiry = Inquiry { paths, importers, excusers, focus, asks_for_uses: true };
        let found = side.findings(&inquiry);
        let groups = match path {
            BASELINE => Groups::all(project),
            _ => Groups::of(project, &found),
        };
        let [mut found] = inquiry.sifted([side], [found], &groups);
        found.retain(|finding| rules::file_of(finding) == path);
        found
    })
}

fn draws_on_other_verdicts(project: &Project, path: &str) -> bool {
    let mut rules = project.config.policy.rules().iter();
    match path {
        config::FILE_NAME => rules.any(|rule| !rule.exceptions.is_empty()),
        _ if !project.baseline.entries().is_empty() => true,
        _ if lang::is_code_in(&project.tree, path) => rules.any(|rule| rule.needs_graph()),
        _ => rules::may_be_judged(path),
    }
}

/// What is asked of each side.
struct Inquiry {
    /// The files that are judged. `None` stands for all.
    paths: Option<Paths>,
    /// The concepts whose cycles are looked for.
    importers: Paths,
    /// The concepts whose known couplings may be stale.
    excusers: Paths,
    focus: Focus,
    /// The specs among `paths` are also held against the code that uses them.
    asks_for_uses: bool,
}

impl Inquiry {
    /// Applies the baseline to what the sides `found`, after asking them for all else in `groups`.
    fn sifted<const N: usize>(
        mut self,
        mut sides: [Side<'_>; N],
        mut found: [Vec<Finding>; N],
        groups: &Groups,
    ) -> [Vec<Finding>; N] {
        if let Some(paths) = self.paths.as_ref().filter(|_| groups.needs_more_files()) {
            self.paths = groups.widen(paths, &sides.each_ref());
            for side in &mut sides {
                *side = Side::of(side.project, self.paths.as_ref(), side.state);
            }
            judge_imported_tests(&mut sides);
        }
        self.focus.has_all_ways |= groups.has_cycles || groups.has_chains;
        let concepts = sides.iter().flat_map(|side| side.project.catalog().of_kind(Kind::Concept));
        self.importers.extend(
            concepts.take_while(|_| groups.has_cycles).map(|spec| spec.path.as_str().into()),
        );
        for (side, found) in sides.iter().zip(&mut found) {
            if groups.needs_more_files() || self.focus.has_all_ways {
                *found = side.findings(&self);
            }
            *found = side.sift(std::mem::take(found), self.paths.as_ref(), groups);
        }
        found
    }
}

/// A test that only one side imports needs a verdict on the other too. It may have findings there
/// from the rules on tests, and entries in the baseline that are stale.
fn judge_imported_tests(sides: &mut [Side<'_>]) {
    let imported = sides.iter().flat_map(Side::imported_tests);
    let imported: Paths = imported.map(|file| file.path().into()).collect();
    for side in sides {
        let project = side.project;
        let judged = FxHashSet::from_iter(side.verdicts.iter().map(|verdict| verdict.path));
        let mut tests = files_at(project, &imported);
        tests.retain(|file| !judged.contains(file.path()));
        side.verdicts.extend(map_files(&tests, |file| rules::judge_file(project, file)));
        side.judge_imported_tests(|_| true);
    }
}

fn with_state<T>(index: Option<&Index>, work: impl FnOnce(Option<&State>) -> T) -> T {
    match index {
        Some(index) => index.read(work),
        None => work(None),
    }
}

/// Some files of one snapshot, judged.
pub(super) struct Side<'p> {
    pub project: &'p Project,
    pub state: Option<&'p State>,
    /// These are all files.
    pub is_whole: bool,
    pub network: OnceCell<Network<'p>>,
    pub verdicts: Vec<Verdict<'p>>,
    /// The test files among them, which have no verdict unless production code imports them.
    tests: Vec<&'p File>,
    /// All such files of the project. Without an index, finding them takes every file.
    imported_tests: OnceCell<Vec<&'p File>>,
    /// `None` if there is no index, or it says nothing of this snapshot.
    lag: OnceCell<Option<Lag<'p>>>,
    pub unindexed_pairs: OnceCell<Vec<Tie<'p>>>,
}

/// How a snapshot differs from the one that the index describes.
struct Lag<'p> {
    outdated: Paths,
    /// Of the outdated files that the side has not judged.
    verdicts: Vec<Verdict<'p>>,
}

impl<'p> Side<'p> {
    /// These verdicts alone, with no index and no test files.
    fn new(project: &'p Project, verdicts: Vec<Verdict<'p>>) -> Side<'p> {
        Side {
            project,
            state: None,
            is_whole: false,
            network: OnceCell::new(),
            verdicts,
            tests: Vec::new(),
            imported_tests: OnceCell::new(),
            lag: OnceCell::new(),
            unindexed_pairs: OnceCell::new(),
        }
    }

    /// `None` stands for all files.
    pub fn of(project: &'p Project, paths: Option<&Paths>, state: Option<&'p State>) -> Side<'p> {
        let mut files = paths.map_or_else(|| judged_files(project), |it| files_at(project, it));
        let is_test = |file: &mut &File| lang::is_test_in(&project.tree, file.path());
        let tests: Vec<&File> = files.extract_if(.., is_test).collect();
        files.extend(tests.iter().filter(|_| project.config.policy.covers_tests));
        let verdicts = map_files(&files, |file| rules::judge_file(project, file));
        let side = Side { state, is_whole: paths.is_none(), tests, ..Side::new(project, verdicts) };
        if paths.is_none() {
            let direct = side.test_imports().into_iter().map(|(_, test)| test);
            let direct = direct.filter_map(|test| project.tree.file(test)).collect();
            _ = side.imported_tests.set(graph::with_their_imports(&project.tree, direct));
        }
        side
    }

    fn lag_in(&self, outdated: Paths) -> Lag<'p> {
        let project = self.project;
        let judged = FxHashSet::from_iter(self.verdicts.iter().map(|verdict| verdict.path));
        let mut files = files_at(project, &outdated);
        files.retain(|it| !judged.contains(it.path()) && rules::is_judged(project, it.path()));
        Lag { verdicts: map_files(&files, |file| rules::judge_file(project, file)), outdated }
    }

    /// The index, the files for which it is out of date, and verdicts that include theirs.
    pub fn indexed(&self) -> Option<(&'p State, &Paths, impl Iterator<Item = &Verdict<'p>>)> {
        let state = self.state?;
        let lag = self.lag.get_or_init(|| Some(self.lag_in(state.step_to(self.project)?.0)));
        let Lag { outdated, verdicts } = lag.as_ref()?;
        Some((state, outdated, self.verdicts.iter().chain(verdicts)))
    }

    pub fn imported_tests(&self) -> &[&'p File] {
        let project = self.project;
        self.imported_tests.get_or_init(|| match self.indexed() {
            Some((state, outdated, verdicts)) => {
                let tests = verdicts.flat_map(|it| &it.imported_tests).copied().collect();
                state.imported_tests(project, outdated, tests)
            }
            None => graph::imported_tests(project, Deadline::NEVER).unwrap_or_default(),
        })
    }

    pub fn judge_imported_tests(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let tests = self.imported_tests().iter().copied().filter(|file| is_wanted(file.path()));
        let (project, tests) = (self.project, Vec::from_iter(tests));
        self.verdicts.extend(map_files(&tests, |file| rules::judge_code(project, file)));
    }

    /// Whether the change may bear on an imported test, if it affects no file beyond these.
    fn may_differ_in_tests(&self, other: &Side<'p>) -> bool {
        if self.test_imports() != other.test_imports() {
            return true;
        }
        if self.tests.is_empty() && other.tests.is_empty() {
            return false;
        }
        if self.state.is_some() {
            return true;
        }
        // Most edits to a test would change no verdict, so it is no matter who imports it.
        let [ours, theirs] = [self.tests_as_code(), other.tests_as_code()];
        let (old, new) = (ours.own_findings(), theirs.own_findings());
        let difference = Difference::between((self.project, &old), (other.project, &new));
        !(difference.added.is_empty() && difference.removed.is_empty())
            || ours.test_imports() != theirs.test_imports()
            || ours.pairs() != theirs.pairs()
            || ours.excused() != theirs.excused()
            || ours.links() != theirs.links()
            || self.tests.iter().any(|it| !self.project.baseline.entries_of(it.path()).is_empty())
            || other.tests.iter().any(|it| !other.project.baseline.entries_of(it.path()).is_empty())
    }

    fn tests_as_code(&self) -> Side<'p> {
        let project = self.project;
        Side::new(project, map_files(&self.tests, |file| rules::judge_code(project, file)))
    }

    /// Each file that imports a test file, and that one.
    fn test_imports(&self) -> BTreeSet<(&'p str, &'p str)> {
        let imports = self.verdicts.iter().flat_map(|verdict| {
            verdict.imported_tests.iter().map(|test| (verdict.path, test.path()))
        });
        imports.collect()
    }

    /// The files of the concept in `folder` that the rules apply to.
    pub fn code_of(&self, folder: &str) -> Vec<&'p File> {
        let (project, tree) = (self.project, &self.project.tree);
        let is_imported = |path: &str| {
            self.imported_tests().binary_search_by_key(&path, |file| file.path()).is_ok()
        };
        let is_judged = |path: &str| {
            lang::is_code_in(tree, path) || lang::is_test_in(tree, path) && is_imported(path)
        };
        project.module_files(folder).filter(|file| is_judged(file.path())).collect()
    }

    fn own_findings(&self) -> Vec<Finding> {
        self.verdicts.iter().flat_map(|verdict| &verdict.findings).cloned().collect()
    }

    /// The concepts with known couplings, of which one may have come into use or gone out of it.
    fn excusers_that_differ(&self, other: &Side<'_>) -> Paths {
        let [ours, theirs] = [self.excused(), other.excused()];
        let differing = ours.symmetric_difference(&theirs).map(|(spec, _)| *spec);
        let judged = self.verdicts.iter().chain(&other.verdicts).map(|verdict| verdict.path);
        let has_couplings = |path: &&str| {
            let specs = [self.project, other.project].map(|project| project.spec_at(path));
            specs.iter().flatten().any(|spec| !spec.couplings.is_empty())
        };
        differing.chain(judged).filter(has_couplings).map(Arc::from).collect()
    }

    fn excused(&self) -> BTreeSet<(&'p str, Option<u32>)> {
        let used =
            self.verdicts.iter().flat_map(|it| stale_exception::entries_in_use(self.project, it));
        used.collect()
    }

    /// All that `check` finds in the judged `paths` and across files, before the baseline.
    pub fn all_findings_in(&self, paths: &Paths) -> Vec<Finding> {
        let in_cycles = self.state.into_iter().flat_map(State::concepts_in_cycles);
        let mut importers = Paths::from_iter(in_cycles.map(|path| Arc::from(&**path)));
        importers.extend(self.unindexed_pairs().iter().map(|&(_, from, _)| from.into()));
        self.findings(&Inquiry {
            paths: Some(paths.clone()),
            importers,
            excusers: Paths::new(),
            focus: Focus::everything(),
            asks_for_uses: true,
        })
    }

    fn findings(&self, inquiry: &Inquiry) -> Vec<Finding> {
        let Inquiry { importers, excusers, focus, .. } = inquiry;
        let (project, mut findings) = (self.project, self.own_findings());
        findings.extend(cycles_through(self, importers));
        findings.extend(rules::project::judge_patterns(project, focus));
        if focus.needs_network() && !project.config.policy.is_empty() {
            findings.extend(rules::project::judge_network(project, self.network(), focus));
        }
        for spec in excusers.iter().filter_map(|path| project.spec_at(path)) {
            let files = self.code_of(spec.folder());
            let verdicts = map_files(&files, |file| rules::judge_code(project, file));
            findings.extend(stale_exception::of_concept(project, spec, verdicts.iter()));
        }
        for path in inquiry.paths.iter().flatten().filter(|_| inquiry.asks_for_uses) {
            findings.extend(self.findings_from_uses(path));
        }
        rules::sort(&mut findings);
        findings
    }
}
