//! Where one import leads, as patterns see it. Each part is worked out when a rule first asks.

use std::cell::OnceCell;

use itertools::Itertools;

use super::harmless::Harmless;
use crate::graph::{self, Edge, Target};
use crate::lang::{self, Import, Package, Place};
use crate::path;
use crate::policy::{Location, Pattern, Policy, Rule};
use crate::project::Project;
use crate::tree::{File, Tree};

pub struct Reach<'a, 'e> {
    pub edge: &'e Edge<'a>,
    pub is_test_only: bool,
    tree: &'a Tree,
    policy: &'a Policy,
    is_type_only: OnceCell<bool>,
    targets: OnceCell<Vec<Landing<'a>>>,
    packages: OnceCell<Vec<(Package, Option<usize>)>>,
    ways: OnceCell<Vec<Way<'a>>>,
}

/// A file or a package of the project that an import takes from.
pub struct Landing<'a> {
    pub location: Location<'a>,
    /// The names that it takes there, unless those are all.
    pub names: Option<Vec<&'a str>>,
}

/// The files that pass one name on, from the one that the import names.
pub struct Way<'a> {
    pub name: &'a str,
    pub files: Vec<Location<'a>>,
    /// What the last file takes the name from, if that is outside the project.
    pub packages: Vec<Package>,
    pub is_type_only: bool,
}

impl<'a, 'e> Reach<'a, 'e> {
    pub fn new(
        project: &'a Project,
        policy: &'a Policy,
        edge: &'e Edge<'a>,
        is_test: bool,
    ) -> Self {
        let (is_type_only, targets, packages, ways) = Default::default();
        let is_test_only = is_test || edge.import.is_test_only;
        Reach {
            edge,
            is_test_only,
            tree: &project.tree,
            policy,
            is_type_only,
            targets,
            packages,
            ways,
        }
    }

    /// Whether the rule judges imports of this kind.
    pub fn counts_for(&self, rule: &Rule) -> bool {
        (rule.covers_tests || !self.is_test_only) && (rule.covers_types || !self.is_type_only())
    }

    pub fn is_type_only(&self) -> bool {
        let Edge { file, import, names, .. } = self.edge;
        let takes_types = |place| graph::takes_only_types(self.tree, file.path(), place, names);
        *self
            .is_type_only
            .get_or_init(|| import.is_type_only || self.place().is_some_and(takes_types))
    }

    /// What holds for other imports of the same folder, if no rule had anything to say of this one.
    pub fn harmlessness(&self) -> Harmless {
        if self.ways.get().is_some() { Harmless::UnlessPassedOn } else { Harmless::Always }
    }

    pub fn place(&self) -> Option<Place<'a>> {
        if let Target::Project { entered, .. } = self.edge.target { Some(entered) } else { None }
    }

    pub fn landings(&self) -> &[Landing<'a>] {
        self.targets.get_or_init(|| match self.place() {
            Some(Place::File(file)) if file.path() != self.edge.file.path() => {
                vec![Landing { location: self.policy.locate(file.path()), names: None }]
            }
            Some(package @ Place::Folder(dir)) => {
                self.in_package(package, self.policy.locate_folder(dir.path()))
            }
            _ => Vec::new(),
        })
    }

    /// Where a pattern tells a package's files apart, the names that are used decide.
    fn in_package(&self, package: Place<'a>, whole: Location<'a>) -> Vec<Landing<'a>> {
        let files = if whole.is_divided { graph::files_of(package) } else { Vec::new() };
        let locate = |file: &'a File| self.policy.locate(file.path());
        if files.iter().all(|file| locate(file).has_same_matches(&whole)) {
            return vec![Landing { location: whole, names: None }];
        }
        let home = |name: &&'a str| {
            Some((graph::trace(self.tree, package, name).files.first()?.path(), *name))
        };
        let homes = self.edge.names.iter().filter_map(home).sorted().chunk_by(|(file, _)| *file);
        let landings = Vec::from_iter(homes.into_iter().map(|(file, names)| Landing {
            location: self.policy.locate(file),
            names: Some(names.map(|(_, name)| name).collect()),
        }));
        if landings.is_empty() {
            return files
                .into_iter()
                .map(|file| Landing { location: locate(file), names: None })
                .collect();
        }
        landings
    }

    /// Each with the position of the one name that it is about, if it is not about all.
    pub fn packages(&self) -> &[(Package, Option<usize>)] {
        self.packages.get_or_init(|| self.packages_if(|it| self.policy.may_name_own(it)))
    }

    fn packages_if(&self, may_name_own: impl Fn(&str) -> bool) -> Vec<(Package, Option<usize>)> {
        let Edge { file, import, names, target } = self.edge;
        let has_name = !import.is_computed
            && !import.specifier().starts_with('.')
            && (self.place().is_none() || may_name_own(import.specifier()));
        let language = lang::of(file.path()).filter(|_| has_name);
        let is_outside = matches!(target, Target::Outside);
        language.map(|it| Package::all_of(it, import, names, is_outside)).unwrap_or_default()
    }

    /// The part of a package that the import leads to and `pattern` names, which may be no rule's.
    pub fn part_named_by(&self, pattern: &Pattern) -> Option<String> {
        let packages = self.packages_if(|it| pattern.may_name_own(it));
        let part = packages.iter().find_map(|(package, _)| pattern.part_of(package))?;
        self.may_be_package().then(|| part.into())
    }

    /// A package of the same workspace is named by `pkg:` too. A module that only has a package's
    /// name is not.
    pub fn may_be_package(&self) -> bool {
        let manifest_folder = |path: &str| {
            let mut dirs = self.tree.dirs_above(path);
            dirs.find(|dir| dir.files().any(|file| lang::is_manifest(file.name())))
                .map(|dir| dir.path())
        };
        if matches!(self.edge.target, Target::Unknown(_)) {
            let name = self.packages().first().map_or("", |(package, _)| package.name());
            let mut beside = self.tree.dirs_above(self.edge.file.path()).take(1);
            let is_local = beside
                .any(|dir| dir.dir(name).is_some() || dir.files_with_stem(name).next().is_some());
            // Where a bare name never means a file beside the importer, such a file is no matter.
            return !is_local
                || lang::of(self.edge.file.path()).is_some_and(|it| it.separator() == "/");
        }
        let first_file = self.place().and_then(|place| graph::files_of(place).first().copied());
        first_file
            .is_none_or(|it| manifest_folder(it.path()) != manifest_folder(self.edge.file.path()))
    }

    pub fn leaves_folder(&self) -> bool {
        self.place()
            .is_some_and(|it| path::parent(it.path()) != path::parent(self.edge.file.path()))
    }

    /// For each name that the imported file only passes on.
    pub fn ways(&self) -> &[Way<'a>] {
        let way = |(name, export): (&'a str, graph::Export<'a>)| {
            let source =
                export.files.last().and_then(|file| lang::of(file.path())).zip(export.outside);
            let packages = source.map(|(language, import): (_, &Import)| {
                Package::all_of(language, import, &Vec::from_iter(import.names()), true)
            });
            Way {
                name,
                files: export.files.iter().map(|file| self.policy.locate(file.path())).collect(),
                packages: packages.into_iter().flatten().map(|(package, _)| package).collect(),
                is_type_only: export.is_type_only,
            }
        };
        self.ways
            .get_or_init(|| graph::passed_on(self.tree, self.edge).into_iter().map(way).collect())
    }
}
