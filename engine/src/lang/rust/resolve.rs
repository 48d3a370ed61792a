//! Follows a path from module to module, through `use` and globs, to the file that defines its item.

use std::sync::Arc;

use super::cargo::Package;
use super::imports::{IN_PLACE, is_standard};
use super::location::Location;
use super::names::{Declaration, Inline, Meaning, Names};
use crate::lang::reader::is_capitalised;
use crate::lang::{Import, Place, Resolution, Target};
use crate::path;
use crate::tree::{File, Tree};

/// What one name may cost, however its re-exports are tangled.
const MAX_LOOKUPS: usize = 2000;
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy)]
struct Module<'t> {
    /// `None` is the importing file when it is not on disk.
    file: Option<&'t File>,
    inline: Inline,
    owns_folder: bool,
}

#[derive(Clone, Copy)]
enum Definition<'t> {
    Module(Module<'t>),
    /// With its file, if that is known and in the project.
    Item(Option<&'t File>),
    /// A module whose file is not there.
    Missing,
}

/// Where a path stops: in the last module that it names, at the name that it takes from there.
struct End<'t, 'p> {
    door: Module<'t>,
    item: Option<(&'p str, Option<&'t File>)>,
}

#[derive(Clone, Copy)]
enum Lost {
    External,
    NoCrate,
    NoModule,
}

/// A name may mean both a module and a function, and only a module has a path going on from it.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Module,
    Anything,
}

struct Walk<'t, 'f> {
    tree: &'t Tree,
    from: &'f str,
    lookups: usize,
    /// The look-ups under way. Globs may form rings.
    pending: Vec<(*const File, Inline, u64)>,
}

pub fn resolve<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let specifier = import.specifier();
    if is_standard(specifier.split("::").find(|name| !name.is_empty()).unwrap_or("")) {
        return Resolution::External;
    }
    let mut walk = Walk { tree, from, lookups: 0, pending: Vec::new() };
    let mut start = Module { file: tree.file(from), inline: 0, owns_folder: false };
    if specifier.starts_with("self") {
        start.owns_folder = walk.location(start).owns_folder;
    }
    let (mut targets, mut lost) = (Vec::<Target>::new(), Lost::External);
    let is_bare = import.names().next().is_none();
    for name in import.names().chain(is_bare.then_some("self")) {
        walk.lookups = 0;
        let rest = name.split("::").filter(|name| *name != "self");
        let path: Vec<&str> = specifier.split("::").chain(rest).collect();
        match walk.path(start, &path, Want::Anything, import.form != IN_PLACE) {
            Ok(end) => add(&mut targets, end),
            Err(why) => lost = why,
        }
    }
    Resolution::Unknown(match lost {
        _ if !targets.is_empty() => return Resolution::Found(targets),
        Lost::External => return Resolution::External,
        Lost::NoCrate => "no crate is known to hold this file".into(),
        Lost::NoModule => "it names a module that has no file in the project".into(),
    })
}

fn add<'a>(targets: &mut Vec<Target<'a>>, End { door, item }: End<'a, 'a>) {
    let Some(door) = door.file else { return };
    let origin = item.and_then(|item| item.1).filter(|origin| !std::ptr::eq(*origin, door));
    let is_same = |target: &&mut Target| {
        target.place.path() == door.path()
            && target.origin.map(File::path) == origin.map(File::path)
    };
    let name = item.map(|item| item.0);
    match targets.iter_mut().find(is_same) {
        Some(target) => target.names.extend(name.filter(|name| target.names.last() != Some(name))),
        None => {
            targets.push(Target { place: Place::File(door), names: Vec::from_iter(name), origin })
        }
    }
}

impl<'t> Walk<'t, '_> {
    fn path_of(&self, module: Module<'t>) -> &str {
        module.file.map_or(self.from, File::path)
    }

    fn package(&self, module: Module<'t>) -> Arc<Package> {
        Package::holding(self.tree, path::parent(self.path_of(module)))
    }

    fn location(&self, module: Module<'t>) -> Arc<Location> {
        Location::of(self.tree, &self.package(module), self.path_of(module))
    }

    fn names(&self, module: Module<'t>) -> Option<&'t Names> {
        module.file.map(|file| Names::of(self.tree, file))
    }

    fn root(&self, root: &str) -> Result<Module<'t>, Lost> {
        let file = self.tree.file(root);
        let is_there = file.is_some() || root == self.from;
        is_there.then_some(Module { file, inline: 0, owns_folder: true }).ok_or(Lost::NoModule)
    }

    fn crate_root(&self, module: Module<'t>) -> Result<Module<'t>, Lost> {
        self.root(self.location(module).root.as_ref().ok_or(Lost::NoCrate)?)
    }

    fn parent(&self, module: Module<'t>) -> Result<Module<'t>, Lost> {
        if let Some(inline) =
            self.names(module).and_then(|names| names.around(module.inline).next())
        {
            return Ok(Module { inline: inline.holder, ..module });
        }
        let location = self.location(module);
        let (file, inline) = location.parent.as_ref().ok_or(Lost::NoCrate)?;
        let parent = Module { inline: *inline, ..self.root(file)? };
        Ok(Module { owns_folder: self.location(parent).owns_folder, ..parent })
    }

    /// The module that a path starts from, and the segments that are left.
    fn start<'s, 'p>(
        &mut self,
        here: Module<'t>,
        path: &'s [&'p str],
        is_use: bool,
    ) -> Result<(Module<'t>, &'s [&'p str]), Lost> {
        let top = Module { inline: 0, ..here };
        let (is_global, path) = path.strip_prefix(&[""]).map_or((false, path), |path| (true, path));
        let (&head, rest) = path.split_first().ok_or(Lost::External)?;
        match head {
            "crate" => return Ok((self.crate_root(here)?, rest)),
            "self" => return Ok((top, rest)),
            "super" => return Ok((top, path)),
            _ if is_standard(head) => return Err(Lost::External),
            _ => {}
        }
        let package = self.package(here);
        if let Some(root) = package.crates.get(head) {
            return Ok((self.root(root.as_ref().ok_or(Lost::External)?)?, rest));
        }
        // A glob may have brought the name in, or the root may have renamed a crate to it.
        let root = self.crate_root(here).ok();
        let is_rooted = package.is_2015 && (is_use || is_global);
        let mut found =
            if is_global { None } else { self.through_globs(here, head, Want::Module, true) };
        if let Some(root) = root.filter(|_| found.is_none()) {
            let is_crate = |(_, meaning)| matches!(meaning, Meaning::Use(to) if to.starts_with("::") || to == "crate");
            if is_rooted || self.names(root).is_some_and(|names| names.get(0, head).any(is_crate)) {
                found = self.lookup(root, head, Want::Module, true);
            }
            if is_rooted && matches!(found, Some(Definition::Item(Some(_)))) {
                return Ok((root, path));
            }
        }
        match found {
            Some(Definition::Module(module)) => Ok((module, rest)),
            _ => Err(Lost::External),
        }
    }

    fn path<'p>(
        &mut self,
        here: Module<'t>,
        path: &[&'p str],
        want: Want,
        is_use: bool,
    ) -> Result<End<'t, 'p>, Lost> {
        let (mut door, path) = self.start(here, path, is_use)?;
        for (index, &name) in path.iter().enumerate() {
            let goes_on = index + 1 < path.len();
            let want = if goes_on { Want::Module } else { want };
            let found = match name {
                "super" => Some(Definition::Module(self.parent(door)?)),
                Import::ANY_NAME => Some(Definition::Item(None)),
                _ => self
                    .lookup(door, name, want, true)
                    .or_else(|| self.conventional(door, name).map(Definition::Module)),
            };
            let origin = match found {
                Some(Definition::Module(module)) => {
                    door = module;
                    continue;
                }
                Some(Definition::Item(origin)) => origin,
                // A macro may define it.
                None if !goes_on || is_capitalised(name) => None,
                None | Some(Definition::Missing) => return Err(Lost::NoModule),
            };
            return Ok(End { door, item: Some((name, origin)) });
        }
        Ok(End { door, item: None })
    }

    fn lookup(
        &mut self,
        module: Module<'t>,
        name: &str,
        want: Want,
        sees_private: bool,
    ) -> Option<Definition<'t>> {
        let key = (
            std::ptr::from_ref(module.file?),
            module.inline,
            crate::text::digest(name) ^ want as u64,
        );
        self.lookups += 1;
        if self.lookups > MAX_LOOKUPS
            || self.pending.len() > MAX_DEPTH
            || self.pending.contains(&key)
        {
            return None;
        }
        self.pending.push(key);
        let found = self.choose(module, name, want, sees_private);
        self.pending.pop();
        found
    }

    /// With `mod fee; pub use fee::fee;`, a path that ends in `fee` takes the function.
    fn choose(
        &mut self,
        module: Module<'t>,
        name: &str,
        want: Want,
        sees_private: bool,
    ) -> Option<Definition<'t>> {
        let (mut other, mut is_offered) = (None, false);
        let entries = self.names(module)?.get(module.inline, name).take(MAX_DEPTH);
        for (entry, meaning) in entries.filter(|(entry, _)| sees_private || entry.is_public) {
            let found = match meaning {
                Meaning::Item => Definition::Item(module.file),
                Meaning::Module(declaration) => self.declared(module, declaration),
                Meaning::Use(_) if want == Want::Module && self.declares(module, name) => continue,
                Meaning::Use(path) => self.follow(module, path, want),
            };
            match (found, want) {
                (Definition::Module(_), Want::Module) => return Some(found),
                (Definition::Item(_), Want::Anything) if entry.is_public || !is_offered => {
                    return Some(found);
                }
                _ if matches!(other, None | Some(Definition::Missing)) => other = Some(found),
                _ => {}
            }
            is_offered |= entry.is_public;
        }
        let is_hidden_module = want == Want::Anything && !is_offered;
        if other.is_some() && !is_hidden_module {
            return other;
        }
        let globbed = self.through_globs(module, name, want, sees_private && other.is_none());
        globbed.filter(|found| other.is_none() || matches!(found, Definition::Item(_))).or(other)
    }

    fn declares(&self, module: Module<'t>, name: &str) -> bool {
        let is_module = |(_, meaning)| matches!(meaning, Meaning::Module(_));
        self.names(module)
            .is_some_and(|names| names.get(module.inline, name).take(MAX_DEPTH).any(is_module))
    }

    fn follow(&mut self, module: Module<'t>, path: &str, want: Want) -> Definition<'t> {
        match self.path(module, &path.split("::").collect::<Vec<_>>(), want, true) {
            Ok(End { door, item: None }) => Definition::Module(door),
            Ok(End { door, item: Some((_, origin)) }) => Definition::Item(origin.or(door.file)),
            Err(_) => Definition::Item(None),
        }
    }

    fn through_globs(
        &mut self,
        module: Module<'t>,
        name: &str,
        want: Want,
        sees_private: bool,
    ) -> Option<Definition<'t>> {
        let globs = self.names(module)?.get(module.inline, Import::ANY_NAME).take(MAX_LOOKUPS);
        globs.filter(|(entry, _)| sees_private || entry.is_public).find_map(|(_, glob)| {
            self.lookups += 1;
            let Meaning::Use(path) = glob else { return None };
            if self.lookups > MAX_LOOKUPS || self.pending.len() > MAX_DEPTH {
                return None;
            }
            // While a glob's own path is followed, this module's globs are not searched again.
            let key = (std::ptr::from_ref(module.file?), module.inline, 0);
            if self.pending.contains(&key) {
                return None;
            }
            self.pending.push(key);
            let source = self.follow(module, path, Want::Module);
            self.pending.pop();
            let Definition::Module(source) = source else { return None };
            let is_ancestor = matches!(path, "self" | "crate") || path.ends_with("super");
            self.lookup(source, name, want, is_ancestor && sees_private)
        })
    }

    fn declared(&self, holder: Module<'t>, declaration: &Declaration) -> Definition<'t> {
        if let Some(inline) = declaration.inline {
            return Definition::Module(Module { inline, ..holder });
        }
        let named = self.names(holder).and_then(|names| {
            names.named_path(self.path_of(holder), holder.owns_folder, declaration)
        });
        let module = match named {
            Some(file) => self.root(&file).ok(),
            None => self.conventional(holder, &declaration.name),
        };
        module.map_or(Definition::Missing, Definition::Module)
    }

    /// `name.rs` or `name/mod.rs`.
    fn conventional(&self, holder: Module<'t>, name: &str) -> Option<Module<'t>> {
        let none = Names::default();
        let names = self.names(holder).unwrap_or(&none);
        let folder = names.folder(self.path_of(holder), holder.owns_folder, holder.inline);
        let stem = path::join(&folder, name);
        let flat = self.tree.file(&[&stem, ".rs"].concat());
        let file = flat.or_else(|| self.tree.file(&(stem + "/mod.rs")))?;
        Some(Module { file: Some(file), inline: 0, owns_folder: flat.is_none() })
    }
}
