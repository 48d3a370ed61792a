//! How much a check did not judge, and why.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{languages, map_files};
use crate::modules::coverage::is_guarded;
use crate::project::Project;
use crate::rules::{Unjudged, UnjudgedKind};
use crate::spec::Kind;
use crate::surface::Surface;
use crate::tree::{File, Tree};
use crate::{graph, lang, path, rules};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    UnreadLanguages,
    UnresolvedImports,
    UnreadableFiles,
    ConceptsWithoutDependencies,
    ConceptsWithoutSurface,
    FilesWithoutSpec,
    TestFiles,
    MinifiedFiles,
    Excluded,
    NestedRepositories,
}

impl Reason {
    pub const ALL: [Reason; 10] = [
        Reason::UnreadLanguages,
        Reason::UnresolvedImports,
        Reason::UnreadableFiles,
        Reason::ConceptsWithoutDependencies,
        Reason::ConceptsWithoutSurface,
        Reason::FilesWithoutSpec,
        Reason::TestFiles,
        Reason::MinifiedFiles,
        Reason::Excluded,
        Reason::NestedRepositories,
    ];
}

/// A file, a folder, an import or a concept's spec.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concept: Option<String>,
    /// A rule of `wyx.toml` covers it.
    #[serde(rename = "under_rule", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_bound: bool,
}

impl Place {
    fn at(path: &str) -> Place {
        Place { path: path.into(), ..Place::default() }
    }

    /// A file in a language that is not read, as an entry that `--fail-on unjudged` counts. One
    /// outside the concepts and rules, such as a build script, does not count.
    pub(super) fn as_unjudged(&self) -> Option<Unjudged> {
        let language =
            self.language.as_ref().filter(|_| self.concept.is_some() || self.is_bound)?;
        let problem = lang::Problem::new(1, format!("is {language}, whose imports are not read"));
        Some(Unjudged::file(&self.path, &problem))
    }
}

/// What was left out, by reason.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(into = "Groups", from = "Groups")]
pub struct Coverage(pub(super) Vec<(Reason, Place)>);

/// The form in JSON, which has every reason.
type Groups = BTreeMap<Reason, Group>;

#[derive(Default, Serialize, Deserialize)]
struct Group {
    count: usize,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    languages: BTreeMap<String, usize>,
    places: Vec<Place>,
}

impl From<Coverage> for Groups {
    fn from(coverage: Coverage) -> Groups {
        let mut groups = Groups::from(Reason::ALL.map(|reason| (reason, Group::default())));
        for (reason, place) in coverage.0 {
            let group = groups.entry(reason).or_default();
            group.count += 1;
            if let Some(language) = &place.language {
                *group.languages.entry(language.clone()).or_default() += 1;
            }
            group.places.push(place);
        }
        groups
    }
}

impl From<Groups> for Coverage {
    fn from(groups: Groups) -> Coverage {
        let places = |(reason, group): (Reason, Group)| {
            group.places.into_iter().map(move |place| (reason, place))
        };
        Coverage(groups.into_iter().flat_map(places).collect())
    }
}

impl Coverage {
    /// All but the entries of `unjudged`, which [`Coverage::count`] adds.
    pub(super) fn of(project: &Project, judged: &[&File]) -> Coverage {
        let tree = &project.tree;
        let files: Vec<&File> = tree.top().files_below().collect();
        let mut gaps =
            Vec::from_iter(map_files(&files, |file| gap_in(project, file)).into_iter().flatten());
        let judged = judged.iter().map(|file| file.path());
        let imported_tests = BTreeSet::from_iter(judged.filter(|it| lang::is_test_in(tree, it)));
        gaps.retain(|gap| gap.0 != Reason::TestFiles || !imported_tests.contains(&*gap.1.path));
        Coverage::beyond_files(project, gaps)
    }

    /// For a snapshot in which [`gap_in`] says the same of each file.
    pub(super) fn renewed(&self, project: &Project) -> Coverage {
        use Reason::{FilesWithoutSpec, MinifiedFiles, TestFiles, UnreadLanguages};
        let of_files = [UnreadLanguages, FilesWithoutSpec, TestFiles, MinifiedFiles];
        let gaps = self.0.iter().filter(|gap| of_files.contains(&gap.0));
        Coverage::beyond_files(project, gaps.cloned().collect())
    }

    fn beyond_files(project: &Project, mut gaps: Vec<(Reason, Place)>) -> Coverage {
        let tree = &project.tree;
        for spec in project.catalog().of_kind(Kind::Concept).filter(|it| it.problem.is_none()) {
            let place = || Place { concept: Some(spec.name.clone()), ..Place::at(&spec.path) };
            if spec.dependencies.is_none() {
                gaps.push((Reason::ConceptsWithoutDependencies, place()));
            }
            if Surface::of(project, spec) == Surface::None {
                gaps.push((Reason::ConceptsWithoutSurface, place()));
            }
        }
        if !project.config.exclude.is_empty() {
            let ignored = tree.top().walk(|_| true).flat_map(|dir| dir.ignored_paths());
            let excluded = ignored.filter(|path| is_excluded_code(tree, path));
            gaps.extend(excluded.map(|path| (Reason::Excluded, Place::at(&path))));
        }
        let repositories = project.nested().repositories.iter();
        gaps.extend(repositories.map(|folder| (Reason::NestedRepositories, Place::at(folder))));
        Coverage(gaps)
    }

    /// Takes `unjudged` as the imports and files that could not be judged, and sorts the places.
    pub(super) fn count(&mut self, unjudged: &[Unjudged]) {
        self.0.retain(|gap| !matches!(gap.0, Reason::UnresolvedImports | Reason::UnreadableFiles));
        for entry in unjudged {
            let is_import = entry.kind == UnjudgedKind::Import;
            let reason =
                if is_import { Reason::UnresolvedImports } else { Reason::UnreadableFiles };
            let line = is_import.then_some(entry.line);
            self.0.push((reason, Place { line, ..Place::at(&entry.file) }));
        }
        self.0.sort();
    }

    pub fn places(&self, reason: Reason) -> impl Iterator<Item = &Place> + Clone {
        self.0.iter().filter(move |gap| gap.0 == reason).map(|gap| &gap.1)
    }
}

/// Why a source file was not judged in full.
pub(super) fn gap_in(project: &Project, file: &File) -> Option<(Reason, Place)> {
    let path = file.path();
    let (is_source, language) = (lang::is_source(path), languages::unread(path));
    if !is_source && language.is_none() {
        return None;
    }
    let tree = &project.tree;
    let is_production =
        if is_source { graph::is_production(tree, path) } else { !lang::is_test(path) };
    let reason = if is_source && !lang::is_editable(path) {
        Reason::MinifiedFiles
    } else if !is_production
        && language.is_none()
        && rules::project::is_bound_as_test(project, path)
    {
        return None;
    } else if !is_production {
        Reason::TestFiles
    } else if language.is_some() {
        let concept = project.owner(path).map(|spec| spec.name.clone());
        let is_bound = rules::project::is_bound(project, path);
        return Some((
            Reason::UnreadLanguages,
            Place { language, concept, is_bound, ..Place::at(path) },
        ));
    } else if !is_guarded(project, path) {
        Reason::FilesWithoutSpec
    } else {
        return None;
    };
    Some((reason, Place::at(path)))
}

/// An excluded folder is not listed, so it counts whatever it holds.
fn is_excluded_code(tree: &Tree, path: &str) -> bool {
    let is_code = lang::is_source(path) || languages::unread(path).is_some();
    let (as_folder, as_file) =
        (tree.is_excluded(&path::join(path, "-")), is_code && tree.is_excluded(path));
    if as_folder != as_file && tree.leads_to_folder(path) { as_folder } else { as_file }
}
