//! Resolves a dotted name to files.

use std::collections::HashSet;
use std::iter::successors;

use ruff_python_stdlib::sys::is_known_standard_library;

use super::module::{Module, Submodules};
use super::roots::{self, Root, Scope};
use super::{FROM, is_notebook};
use crate::lang::{self, Import, Resolution, STATE_IT, Target};
use crate::path;
use crate::tree::{Dir, File, FileSlot, Tree};

pub fn resolve<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let written = import.specifier();
    let dotted = written.trim_start_matches('.');
    let search = Search { tree, from, import, dotted };
    match written.len() - dotted.len() {
        0 => search.absolute(),
        level => {
            let folder = path::upwards(path::parent(from)).nth(level - 1);
            let start = folder.and_then(|folder| tree.dir(folder)).map(Module::folder);
            let found = start.and_then(|start| search.below(start, dotted));
            found.map_or_else(|| search.missing(), |found| Resolution::Found(found.targets))
        }
    }
}

/// The dotted name of `target`, starting at the root that nearby imports already use.
pub fn module_name(tree: &Tree, from: &str, target: &File) -> String {
    let module = match path::stem(target.path()) {
        "__init__" => path::parent(target.path()).into(),
        stem => path::join(path::parent(target.path()), stem),
    };
    let scope = Scope::of(tree, target.path());
    let mut names: Vec<(&str, bool)> = (scope.own.iter())
        .filter_map(|root| Some((path::inside(&module, &root.path)?, root.is_certain)))
        .filter(|(name, _)| !name.is_empty())
        .collect();
    names.sort_by_key(|(name, _)| name.len());
    let files = tree.file(from).into_iter().chain([target]);
    let imports = files.flat_map(|file| &lang::imports(tree, file).list);
    let heads: HashSet<&str> = imports.map(|import| head(import.specifier())).collect();
    let is_in_use = |name: &str| {
        path::parts(name).next().is_some_and(|head| heads.contains(head) && !is_stdlib(head))
    };
    let seen = names.iter().rfind(|(name, _)| is_in_use(name));
    let best = seen.or_else(|| names.iter().find(|(_, is_certain)| *is_certain));
    best.map_or(&*module, |(name, _)| name).replace('/', ".")
}

struct Found<'a> {
    targets: Vec<Target<'a>>,
    /// The import names a module inside a package, which an unrelated module of the same name
    /// would hardly have.
    is_deep: bool,
}

struct Search<'a, 'f> {
    tree: &'a Tree,
    from: &'f str,
    import: &'a Import,
    dotted: &'a str,
}

/// Whether an import resolves in one root.
enum Answer<'a> {
    Yes(Vec<Target<'a>>),
    /// The folder has such a module, but it may not be an import root.
    Perhaps,
    /// The root has the top-level package, but not the module below it.
    Missing,
    No,
}

impl<'a> Search<'a, '_> {
    fn absolute(&self) -> Resolution<'a> {
        if let Some((place, rest)) = self.tree.hints().alias(self.dotted, '.') {
            let (dir, name) = (self.tree.dir(path::parent(place)), path::stem(place));
            let file = || Module { file: None, dir }.child(self.tree, name);
            let start = self.tree.dir(place).map(Module::folder).or_else(file);
            let found = start.and_then(|start| self.below(start, rest));
            return found.map_or_else(|| self.missing(), |found| Resolution::Found(found.targets));
        }
        let scope = Scope::of(self.tree, self.from);
        let (mut is_missing, mut is_possible) = (false, false);
        let mut ask = |root: &Root| {
            match self.ask(&scope, root) {
                Answer::Yes(targets) => return Some(targets),
                Answer::Perhaps => is_possible = true,
                Answer::Missing => is_missing = true,
                Answer::No => {}
            }
            None
        };
        // The importer's own top-level package comes first, and a notebook runs in its folder.
        let is_nearest = |root: &&Root| {
            !root.is_certain && (self.holds_importer(root) || self.is_notebook_folder(root))
        };
        let nearest = scope.own.iter().filter(is_nearest);
        let others = scope.own.iter().filter(|root| !is_nearest(root));
        if let Some(targets) = nearest.chain(others).find_map(&mut ask) {
            return Resolution::Found(targets);
        }
        if is_stdlib(head(self.dotted)) {
            return Resolution::External;
        }
        let parts = self.dotted.split('.').chain(self.import.names().map(head));
        let mut answers: Vec<_> =
            scope.neighbours(self.tree, parts).iter().filter_map(ask).collect();
        answers.dedup_by_key(|targets| targets[0].place.path());
        let renamed = || self.resolve_renamed(&scope).or_else(|| self.resolve_from_top_package());
        let in_package = || {
            scope.packages.iter().find_map(|root| match self.ask(&scope, root) {
                Answer::Yes(targets) => Some(targets),
                _ => None,
            })
        };
        match answers.pop().or_else(renamed).or_else(in_package) {
            Some(targets) if answers.is_empty() => Resolution::Found(targets),
            Some(_) => Resolution::Unknown("several projects have a module of that name".into()),
            None if is_missing => self.missing(),
            None if is_possible => Resolution::Unknown(format!(
                "it may be an installed package or a module of the same name here; {STATE_IT}"
            )),
            None if self.fits_some_folder(&scope) => Resolution::Unknown(format!(
                "the project has such a package, but not under a known import root; {STATE_IT}"
            )),
            None => Resolution::External,
        }
    }

    fn ask(&self, scope: &Scope, root: &Root) -> Answer<'a> {
        let (name, rest) = self.dotted.split_once('.').unwrap_or((self.dotted, ""));
        let dir = self.tree.dir(&root.path);
        let top = Module { file: None, dir }.child(self.tree, name);
        let Some(top) = top else { return Answer::No };
        let is_certain = root.is_certain || self.is_notebook_folder(root);
        let is_stdlib = is_stdlib(name);
        // In a file named `celery.py`, `import celery` means the installed package.
        let is_importer = top.dir.is_none() && top.file.is_some_and(|it| it.path() == self.from);
        if is_importer
            || is_stdlib && (!is_certain || top.file.is_none())
            || !is_certain && scope.requires(self.tree, name)
        {
            return Answer::No;
        }
        let Some(mut found) = self.below(top, rest) else {
            // The rest of a namespace package may be installed, as with `google.protobuf`.
            let mut parts = rest.split('.');
            let mut way = successors(Some(top), |module| module.child(self.tree, parts.next()?));
            let is_in_project = way.any(|module| module.file.is_some())
                && (is_certain || self.holds_importer(root));
            return if is_in_project && !scope.requires(self.tree, name) {
                Answer::Missing
            } else {
                Answer::No
            };
        };
        found.is_deep |= !rest.is_empty();
        let is_own_package = || {
            let takes_no_name = matches!(found.targets[0].names[..], [] | [Import::ANY_NAME]);
            self.holds_importer(root) && takes_no_name && !is_stdlib
        };
        if is_certain && !is_stdlib || found.is_deep || is_own_package() || self.offers(&found) {
            Answer::Yes(found.targets)
        } else {
            Answer::Perhaps
        }
    }

    /// Any folder can be put on `sys.path` at run time.
    fn fits_some_folder(&self, scope: &Scope) -> bool {
        let (name, rest) = self.dotted.split_once('.').unwrap_or((self.dotted, ""));
        let fits = |dir| {
            self.below(Module::folder(dir), rest).is_some_and(|found| {
                !lang::is_test(found.targets[0].place.path())
                    && (found.is_deep || !rest.is_empty() || self.offers(&found))
            })
        };
        !scope.requires(self.tree, name) && self.tree.dirs_named(name).into_iter().any(fits)
    }

    fn resolve_renamed(&self, scope: &Scope) -> Option<Vec<Target<'a>>> {
        scope
            .renamed(self.tree)
            .iter()
            .find_map(|(package, folder)| self.resolve_as(package, self.tree.dir(folder)?))
    }

    /// The targets if `dir` is imported by the name `package`.
    fn resolve_as(&self, package: &str, dir: &'a Dir) -> Option<Vec<Target<'a>>> {
        let rest = self.dotted.strip_prefix(package)?;
        let rest = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        Some(self.below(Module::folder(dir), rest)?.targets)
    }

    /// Where the tree's root is itself a package, its imports start with that folder's name.
    fn resolve_from_top_package(&self) -> Option<Vec<Target<'a>>> {
        let top = Some(self.tree.top()).filter(|top| roots::is_package(top))?;
        self.resolve_as(self.tree.root().file_name()?.to_str()?, top)
    }

    fn below(&self, start: Module<'a>, dotted: &str) -> Option<Found<'a>> {
        let mut parts = dotted.split('.').filter(|part| !part.is_empty());
        let module = parts.try_fold(start, |module, part| module.child(self.tree, part))?;
        let (mut targets, mut submodules) = (Vec::new(), Submodules::default());
        if self.import.form != FROM {
            let (siblings, own): (Vec<_>, Vec<_>) =
                self.import.names().partition(|chain| chain.starts_with('.'));
            let names = submodules.follow(self.tree, module, own);
            submodules.follow(self.tree, start, siblings.into_iter().map(|chain| &chain[1..]));
            let is_deep = !submodules.is_empty();
            targets.extend(module.file.map(|file| Target::file(file, names)));
            targets.extend(submodules.into_targets());
            return (!targets.is_empty()).then_some(Found { targets, is_deep });
        }
        let mut plain = Vec::new();
        let mut names = self.import.names().peekable();
        while let Some(name) = names.next() {
            let next_chain = || Some(names.next_if(|next| next.contains('.'))?.split_once('.')?.1);
            let chains = std::iter::from_fn(next_chain);
            let Some(mut child) = module.child(self.tree, name) else {
                chains.for_each(drop);
                plain.push(name);
                continue;
            };
            if let Some(file) = child.file
                && let Some(init) = module.file.filter(|init| self.shadows(init, name))
            {
                chains.for_each(drop);
                targets.push(Target { origin: Some(file), ..Target::file(init, [name]) });
                continue;
            }
            let mut chains: Vec<&str> = chains.collect();
            if chains.is_empty() {
                chains.push(Import::ANY_NAME);
            }
            // The first test spares most imports a parse of the package's `__init__`.
            if chains.iter().any(|chain| child.child(self.tree, head(chain)).is_some())
                && module.attribute(self.tree, name).is_none()
            {
                child.dir = None;
            }
            let members = submodules.follow(self.tree, child, chains);
            match child.file {
                Some(file) => targets.push(Target::file(file, members)),
                None => plain.push(name),
            }
        }
        targets.extend(submodules.into_targets());
        let is_deep = !targets.is_empty();
        let own_file = module.file.filter(|_| !plain.is_empty());
        targets.splice(0..0, own_file.map(|file| Target::file(file, plain)));
        (!targets.is_empty()).then_some(Found { targets, is_deep })
    }

    /// After `from .charge import charge` in `__init__.py`, the name no longer means the submodule.
    fn shadows(&self, init: &File, name: &str) -> bool {
        static SHADOWED: FileSlot<HashSet<Box<str>>> = FileSlot::new();
        let find = || {
            let is_namesake = |import: &Import, name: &str| {
                import.form == FROM && import.specifier().rsplit('.').next() == Some(name)
            };
            let mut imports = lang::imports(self.tree, init).list.iter();
            if !imports.any(|import| import.names().any(|name| is_namesake(import, name))) {
                return HashSet::new();
            }
            let offered = lang::outline(self.tree, init).reexports.iter();
            let namesakes = offered.filter(|it| is_namesake(&it.import, &it.name));
            namesakes.map(|it| it.name.clone()).collect()
        };
        init.path() != self.from && SHADOWED.get(init, find).contains(name)
    }

    /// Whether the file has every name that is taken from it, which an unrelated module of the same
    /// name would hardly have.
    fn offers(&self, found: &Found) -> bool {
        static OFFERED: FileSlot<HashSet<Box<str>>> = FileSlot::new();
        found.targets.iter().all(|target| {
            let lang::Place::File(file) = target.place else { return false };
            let offered = OFFERED.get(file, || {
                let outline = lang::outline(self.tree, file);
                let defined = outline.symbols.iter().filter(|symbol| symbol.parent.is_none());
                // What `celery/__init__.py` takes from `celery` is no sign that it is that.
                let module = path::stem(file.path().trim_end_matches("/__init__.py"));
                let passed_on = outline.reexports.iter().filter(|reexport| {
                    *reexport.name != *Import::ANY_NAME && reexport.import.specifier() != module
                });
                let names = defined.map(|it| &it.name).chain(passed_on.map(|it| &it.name));
                names.cloned().collect()
            });
            !target.names.is_empty() && target.names.iter().all(|name| offered.contains(*name))
        })
    }

    /// Whether the importer lies in the top-level package that it names, as seen from `root`.
    fn holds_importer(&self, root: &Root) -> bool {
        let below = path::inside(path::parent(self.from), &root.path);
        below.is_some_and(|below| path::is_inside(below, head(self.dotted)))
    }

    fn is_notebook_folder(&self, root: &Root) -> bool {
        is_notebook(self.from) && path::parent(self.from) == root.path
    }

    fn missing(&self) -> Resolution<'a> {
        Resolution::Unknown("the project has no source file for that module".into())
    }
}

fn head(dotted: &str) -> &str {
    dotted.split_once('.').map_or(dotted, |(head, _)| head)
}

/// Whether the module is in the standard library of the oldest Python that is still in wide use, or
/// of the newest.
pub fn is_stdlib(module: &str) -> bool {
    module == "__future__" || [10, 14].iter().any(|&minor| is_known_standard_library(minor, module))
}
