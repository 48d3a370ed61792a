//! Follows a path from module to module, through `use` and globs, to the file that defines its item.

mod lookup;
mod modules;

use super::imports::{IN_PLACE, is_standard};
use super::names::{Inline, Meaning};
use crate::lang::reader::is_capitalised;
use crate::lang::{Import, Place, Resolution, Target};
use crate::tree::{File, Tree};
use lookup::Query;

#[derive(Clone, Copy)]
struct Module<'t> {
    /// This is `None` for an importing file that is not on disk.
    file: Option<&'t File>,
    inline: Inline,
    owns_folder: bool,
}

#[derive(Clone, Copy)]
enum Definition<'t> {
    Module(Module<'t>),
    /// An item, with its file if that is known and in the project.
    Item(Option<&'t File>),
    /// A module whose file is not there.
    Missing,
}

/// The last module that a path names, and the item that it takes from there with its defining file.
struct End<'t, 'p> {
    module: Module<'t>,
    item: Option<(&'p str, Option<&'t File>)>,
}

#[derive(Clone, Copy)]
enum Unresolved {
    External,
    NoCrate,
    NoModule,
}

/// A name may mean both a module and a function, and a path can continue only from a module.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Module,
    Anything,
}

struct Walk<'t, 'f> {
    tree: &'t Tree,
    from: &'f str,
    lookups: usize,
    /// The look-ups under way. Globs may form cycles.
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
    let (mut targets, mut unresolved) = (Vec::<Target>::new(), Unresolved::External);
    let is_bare = import.names().next().is_none();
    for name in import.names().chain(is_bare.then_some("self")) {
        walk.lookups = 0;
        let rest = name.split("::").filter(|name| *name != "self");
        let path: Vec<&str> = specifier.split("::").chain(rest).collect();
        match walk.path(start, &path, Want::Anything, import.form != IN_PLACE) {
            Ok(end) => add(&mut targets, end),
            Err(why) => unresolved = why,
        }
    }
    Resolution::Unknown(match unresolved {
        _ if !targets.is_empty() => return Resolution::Found(targets),
        Unresolved::External => return Resolution::External,
        Unresolved::NoCrate => "no crate is known to hold this file".into(),
        Unresolved::NoModule => "it names a module that has no file in the project".into(),
    })
}

fn add<'a>(targets: &mut Vec<Target<'a>>, End { module, item }: End<'a, 'a>) {
    let Some(file) = module.file else { return };
    let origin = item.and_then(|item| item.1).filter(|origin| !std::ptr::eq(*origin, file));
    let is_same = |target: &&mut Target| {
        target.place.path() == file.path()
            && target.origin.map(File::path) == origin.map(File::path)
    };
    let name = item.map(|item| item.0);
    match targets.iter_mut().find(is_same) {
        Some(target) => target.names.extend(name.filter(|name| target.names.last() != Some(name))),
        None => {
            targets.push(Target { place: Place::File(file), names: Vec::from_iter(name), origin })
        }
    }
}

impl<'t> Walk<'t, '_> {
    /// The module that a path starts from, and the segments that are left.
    fn start<'s, 'p>(
        &mut self,
        here: Module<'t>,
        path: &'s [&'p str],
        is_use: bool,
    ) -> Result<(Module<'t>, &'s [&'p str]), Unresolved> {
        let top = Module { inline: 0, ..here };
        let (is_global, path) = path.strip_prefix(&[""]).map_or((false, path), |path| (true, path));
        let (&head, rest) = path.split_first().ok_or(Unresolved::External)?;
        match head {
            "crate" => return Ok((self.crate_root(here)?, rest)),
            "self" => return Ok((top, rest)),
            "super" => return Ok((top, path)),
            _ if is_standard(head) => return Err(Unresolved::External),
            _ => {}
        }
        let package = self.package(here);
        if let Some(root) = package.named_crate(self.tree, head) {
            return Ok((self.root(root.as_ref().ok_or(Unresolved::External)?)?, rest));
        }
        // A glob may have brought the name in, or the root may have renamed a crate to it.
        let root = self.crate_root(here).ok();
        let is_rooted = package.is_2015 && (is_use || is_global);
        let mut found =
            if is_global { None } else { self.through_globs(here, Query::new(head, Want::Module)) };
        if let Some(root) = root.filter(|_| found.is_none()) {
            let is_crate = |(_, meaning)| matches!(meaning, Meaning::Use(to) if to.starts_with("::") || to == "crate");
            if is_rooted
                || self
                    .names(root)
                    .zip(root.file)
                    .is_some_and(|(names, file)| names.get(file, 0, head).any(is_crate))
            {
                found = self.lookup(root, Query::new(head, Want::Module));
            }
            if is_rooted && matches!(found, Some(Definition::Item(Some(_)))) {
                return Ok((root, path));
            }
        }
        match found {
            Some(Definition::Module(module)) => Ok((module, rest)),
            _ => Err(Unresolved::External),
        }
    }

    fn path<'p>(
        &mut self,
        here: Module<'t>,
        path: &[&'p str],
        want: Want,
        is_use: bool,
    ) -> Result<End<'t, 'p>, Unresolved> {
        let (mut module, path) = self.start(here, path, is_use)?;
        for (index, &name) in path.iter().enumerate() {
            let goes_on = index + 1 < path.len();
            let want = if goes_on { Want::Module } else { want };
            let found = match name {
                "super" => Some(Definition::Module(self.parent(module)?)),
                Import::ANY_NAME => Some(Definition::Item(None)),
                _ => self
                    .lookup(module, Query::new(name, want))
                    .or_else(|| self.by_file_name(module, name).map(Definition::Module)),
            };
            let origin = match found {
                Some(Definition::Module(inner)) => {
                    module = inner;
                    continue;
                }
                Some(Definition::Item(origin)) => origin,
                // A macro may define it.
                None if !goes_on || is_capitalised(name) || self.may_generate(module) => None,
                None | Some(Definition::Missing) => return Err(Unresolved::NoModule),
            };
            return Ok(End { module, item: Some((name, origin)) });
        }
        Ok(End { module, item: None })
    }
}
