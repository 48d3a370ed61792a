//! A package, as one file sees it. A file counts only if it declares the package, so no build
//! script is run or guessed at.

use std::cell::OnceCell;
use std::sync::Arc;

use itertools::Itertools;

use super::{COMMON_CALL, DECLARATIONS, OWN_PACKAGE, package_of};
use crate::lang::{self, Import, Resolution, Symbol, Target, test_code};
use crate::path;
use crate::tree::{Dir, File, NameKey, Tree, TreeSlot};

pub struct Package<'t, 'a> {
    tree: &'t Tree,
    from: &'a str,
    name: &'a str,
    /// Its folders under the importer's source root, whichever that is. Nearest first.
    own: Vec<&'t Dir>,
    /// Its folders anywhere. They are seldom needed, since most imports stay in their own root.
    all: OnceCell<Vec<&'t Dir>>,
    has_kotlin: OnceCell<bool>,
}

pub struct Ambiguous;

impl<'t, 'a> Package<'t, 'a> {
    pub fn seen_from(tree: &'t Tree, from: &'a str, name: &'a str) -> Self {
        let below =
            |root| name.split_terminator('.').try_fold(root, |dir, it| tree.dir_in(dir, it));
        let mut own = Vec::from_iter(tree.dirs_down_to(path::parent(from)).filter_map(below));
        own.reverse();
        Package { tree, from, name, own, all: OnceCell::new(), has_kotlin: OnceCell::new() }
    }

    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The folders whose paths end as its name does.
    pub fn folders(&self) -> &[&'t Dir] {
        self.all.get_or_init(|| self.tree.dirs_ending(&self.name.replace('.', "/")))
    }

    /// The JDK's own packages are in nearly every file, and only in the JDK's source in a project.
    fn is_indexed(&self) -> bool {
        !self.name.starts_with("java.")
    }

    fn has_kotlin(&self) -> bool {
        let find = || self.is_indexed() && DECLARATIONS.has(self.tree, NameKey::of(self.name));
        *self.has_kotlin.get_or_init(find)
    }

    fn declares(&self, file: &File) -> bool {
        package_of(self.tree, file) == self.name
    }

    pub fn has_folders(&self) -> bool {
        !self.own.is_empty() || !self.folders().is_empty()
    }

    /// Whether the ignore rules would leave out a package of this name directly below.
    pub fn ignores(&self, name: &str) -> bool {
        let file = [name, "/Type.java"].concat();
        self.folders().iter().any(|dir| !self.tree.admits(&path::join(dir.path(), &file)))
    }

    pub fn has_files(&self) -> bool {
        let first = |dir: &&'t Dir| dir.files().find(|file| file.name().ends_with(".java"));
        self.own.iter().chain(self.folders()).filter_map(first).any(|file| self.declares(file))
            || self.has_kotlin()
    }

    /// The files that declare `name`: in the importer's own root, or else in the module nearest to it.
    /// There are several for overloads, and for the variants of a module.
    pub fn files(&self, name: &str) -> Result<Vec<&'t File>, Ambiguous> {
        let mut files = Vec::new();
        if self.has_folders() {
            let name = [name, ".java"].concat();
            let in_dir = |dir: &&'t Dir| dir.file(&name).filter(|file| self.declares(file));
            if let Some(file) = self.own.iter().find_map(in_dir) {
                return Ok(vec![file]);
            }
            files.extend(self.folders().iter().filter_map(in_dir));
        }
        files.extend(self.kotlin_files(name));
        if files.is_empty() && self.is_indexed() {
            files = self.misplaced_files(name);
        }
        files.retain(|file| lang::is_seen_from(self.tree, self.from, file.path()));
        if files.len() > 1 { self.choose(files) } else { Ok(files) }
    }

    fn kotlin_files(&self, name: &str) -> Vec<&'t File> {
        let key = NameKey::of(self.name).child(name);
        if self.has_kotlin() { DECLARATIONS.files(self.tree, key) } else { Vec::new() }
    }

    /// The Java files whose folder is not named for their package.
    fn misplaced_files(&self, name: &str) -> Vec<&'t File> {
        static PATHS: TreeSlot<(NameKey, NameKey), Arc<[Box<str>]>> = TreeSlot::new();
        let (tree, stem) = (self.tree, super::stem_key(name));
        if !DECLARATIONS.has(tree, stem) {
            return Vec::new();
        }
        let paths = PATHS.get(tree, &(NameKey::of(self.name), stem), || {
            let namesakes = DECLARATIONS.files(tree, stem).into_iter();
            namesakes.filter(|file| self.declares(file)).map(|file| file.path().into()).collect()
        });
        paths.iter().filter_map(|path| tree.file(path)).collect()
    }

    fn choose(&self, files: Vec<&'t File>) -> Result<Vec<&'t File>, Ambiguous> {
        let set_of = |file: &'t File| test_code::source_set(file.path());
        let module_of =
            |file: &'t File| set_of(file).map_or(path::parent(file.path()), path::parent);
        let nearest =
            files.into_iter().max_set_by_key(|it| path::shared_depth(module_of(it), self.from));
        if !nearest.iter().map(|file| module_of(file)).all_equal() {
            return Err(Ambiguous);
        }
        Ok(nearest.into_iter().max_set_by_key(|file| {
            let set = set_of(file).map(path::name);
            (
                matches!(set, Some("main" | "commonMain")),
                set == test_code::source_set(self.from).map(path::name),
            )
        }))
    }

    /// What a file takes from the parts of its own package in other folders. A test is nearly always
    /// in the package of what it tests, which says nothing.
    pub fn used_in_other_folders(&self, import: &'t Import) -> Vec<Target<'t>> {
        let home = path::parent(self.from);
        let kotlin = || DECLARATIONS.paths(self.tree, NameKey::of(self.name));
        let is_whole = || {
            self.folders().iter().all(|dir| dir.path() == home)
                && (!self.has_kotlin() || kotlin().all(|file| path::parent(file) == home))
        };
        if lang::is_test(self.from) || self.name.is_empty() || is_whole() {
            return Vec::new();
        }
        let mut targets = Vec::new();
        for name in import.names() {
            let files = self.files(name).unwrap_or_default();
            if files.iter().all(|file| path::parent(file.path()) != home) {
                targets.extend(files.into_iter().map(|file| target(file, name)));
            }
        }
        targets
    }

    /// What it takes from the files beside it.
    pub fn used_in_own_folder(&self, import: &'t Import) -> Vec<Target<'t>> {
        let (home, mut targets) = (path::parent(self.from), Vec::new());
        for name in import.names() {
            let java = self.tree.file(&path::join(home, &[name, ".java"].concat()));
            let files = java.into_iter().chain(self.kotlin_files(name));
            let beside =
                files.filter(|it| path::parent(it.path()) == home && it.path() != self.from);
            targets.extend(beside.map(|file| target(file, name)));
        }
        targets
    }

    /// What a wildcard brings in. A name of the importer's own package hides one. A file sees all of
    /// the package that it declares.
    pub fn used_by(&self, import: &'t Import) -> Resolution<'t> {
        let (tree, beside) = (self.tree, self.tree.dir(path::parent(self.from)));
        let is_hidden = |file: &File, name: &str| {
            let own = || tree.file(self.from).map_or("", |file| package_of(tree, file));
            let is_main = |symbol: &&Symbol| *symbol.name == *name && symbol.parent.is_none();
            let main = || lang::outline(tree, file).symbols.iter().find(is_main);
            import.form != OWN_PACKAGE
                && (beside.is_some_and(|dir| dir.file(&[name, ".java"].concat()).is_some())
                    || own() != self.name && DECLARATIONS.has(tree, NameKey::of(own()).child(name))
                    || file.name().ends_with(".java") && main().is_some_and(|it| !it.is_public))
        };
        let (mut targets, mut is_ambiguous) = (Vec::new(), false);
        let mut is_in_doubt = false;
        for name in import.names() {
            if let Some(common) = name.strip_prefix(COMMON_CALL) {
                is_in_doubt |= self.kotlin_files(common).iter().any(|it| it.path() != self.from);
                continue;
            }
            match self.files(name) {
                Ok(files) => {
                    let seen = files
                        .into_iter()
                        .filter(|it| it.path() != self.from && !is_hidden(it, name));
                    targets.extend(seen.map(|file| target(file, name)));
                }
                Err(Ambiguous) => is_ambiguous = true,
            }
        }
        if !targets.is_empty() {
            Resolution::Found(targets)
        } else if is_ambiguous {
            Resolution::Unknown("several modules have that package".into())
        } else if is_in_doubt {
            Resolution::Unknown("a call may mean its function, or a method of that name".into())
        } else if self.has_files() && import.form != OWN_PACKAGE {
            Resolution::Found(Vec::new())
        } else {
            Resolution::External
        }
    }
}

fn target<'t>(file: &'t File, name: &'t str) -> Target<'t> {
    Target::file(file, [name.trim_start_matches('.')])
}
