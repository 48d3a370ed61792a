//! A module on disk, and where its attributes lead.

use std::collections::BTreeMap;

use super::resolve::resolve;
use super::roots::INIT_FILES;
use crate::lang::reader::distinct;
use crate::lang::{self, Import, Outline, Place, Reexport, Resolution, Target};
use crate::tree::{Dir, File, Tree};

/// A file, a package, or a namespace package, which has no file.
#[derive(Clone, Copy)]
pub struct Module<'a> {
    pub file: Option<&'a File>,
    pub dir: Option<&'a Dir>,
}

impl<'a> Module<'a> {
    pub fn folder(dir: &'a Dir) -> Self {
        Module { file: INIT_FILES.iter().find_map(|name| dir.file(name)), dir: Some(dir) }
    }

    pub fn child(self, tree: &'a Tree, name: &str) -> Option<Self> {
        let is_name = !matches!(name, "" | Import::ANY_NAME) && !name.contains('/');
        let parent = self.dir.filter(|_| is_name)?;
        // Python looks for a package, then a file, then a bare folder.
        let folder = tree.dir_in(parent, name).map(Module::folder);
        if folder.is_some_and(|folder| folder.file.is_some()) {
            return folder;
        }
        let stub = [name, ".pyi"].concat();
        let find = |name| tree.file_in(parent, name);
        let file = find(&stub[..stub.len() - 1]).or_else(|| find(&stub));
        file.map(|file| Module { file: Some(file), dir: None }).or(folder)
    }

    /// The submodule `name`, unless the package's `__init__` binds that name to something else.
    pub fn attribute(self, tree: &'a Tree, name: &str) -> Option<Self> {
        let child = self.child(tree, name)?;
        (!self.file.is_some_and(|init| rebinds(tree, init, name, child))).then_some(child)
    }

    /// The deepest submodule that a chain of attributes such as `orders.repo.find` reaches, and the
    /// name that it takes from there. Returns `None` if the chain stays in this module.
    fn follow(self, tree: &'a Tree, chain: &'a str) -> Option<(&'a File, &'a str)> {
        let (mut module, mut deepest) = (self, None);
        let mut parts = chain.split('.').peekable();
        while let Some(name) = parts.next()
            && let Some(child) = module.attribute(tree, name)
        {
            if let Some(file) = child.file {
                deepest = Some((file, parts.peek().copied().unwrap_or(Import::ANY_NAME)));
            }
            module = child;
        }
        deepest
    }
}

/// The submodules that an import's chains of attributes lead to, by path, with the names they take.
#[derive(Default)]
pub struct Submodules<'a>(BTreeMap<&'a str, (&'a File, Vec<&'a str>)>);

impl<'a> Submodules<'a> {
    /// Adds the chains that lead below `module`, and returns the names that the others take from it.
    pub fn follow(
        &mut self,
        tree: &'a Tree,
        module: Module<'a>,
        chains: impl IntoIterator<Item = &'a str>,
    ) -> Vec<&'a str> {
        let mut own = Vec::new();
        for chain in chains {
            match module.follow(tree, chain) {
                Some((file, name)) => {
                    self.0.entry(file.path()).or_insert((file, Vec::new())).1.push(name);
                }
                None => own.extend(chain.split('.').next()),
            }
        }
        tidy(own)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_targets(self) -> impl Iterator<Item = Target<'a>> {
        self.0.into_values().map(|(file, names)| Target::file(file, tidy(names)))
    }
}

/// Drops repeated names, and all other names beside a `*`.
fn tidy(names: Vec<&str>) -> Vec<&str> {
    match names[..] {
        [] | [_] => names,
        _ if names.contains(&Import::ANY_NAME) => vec![Import::ANY_NAME],
        _ => distinct(names),
    }
}

/// Whether a package's `__init__` binds `name` to anything but its submodule of that name.
fn rebinds(tree: &Tree, init: &File, name: &str, submodule: Module) -> bool {
    let defines = |outline: &Outline| {
        outline.symbols.iter().any(|symbol| symbol.parent.is_none() && *symbol.name == *name)
    };
    let is_submodule = |target: &Target| match submodule.file {
        Some(file) => target.place.path() == file.path() && target.names == [Import::ANY_NAME],
        // A namespace package has no file, so its import leads to the package above it.
        None => target.place.path() == init.path(),
    };
    let glob_gives_name = |target: &Target| {
        let Place::File(source) = target.place else { return false };
        let outline = lang::outline(tree, source);
        defines(outline) && outline.glob.includes(name)
    };
    let binds_another = |reexport: &Reexport| {
        let is_glob = *reexport.name == *Import::ANY_NAME;
        if !is_glob && *reexport.name != *name {
            return false;
        }
        match resolve(tree, init.path(), &reexport.import) {
            Resolution::Found(targets) if is_glob => targets.iter().any(glob_gives_name),
            Resolution::Found(targets) => !targets.iter().any(is_submodule),
            _ => !is_glob,
        }
    };
    let outline = lang::outline(tree, init);
    defines(outline) || outline.reexports.iter().any(binds_another)
}
