//! Where an `#include` leads.

use std::sync::Arc;

use itertools::Itertools;

use super::commands::Commands;
use super::{ANGLED, EXTENSIONS, standard};
use crate::lang::{self, Import, Resolution, STATE_IT, Target};
use crate::path;
use crate::tree::{File, NameIndex, NameKey, Tree, TreeSlot};

/// The names of the folders that are usually on the include path.
const INCLUDE_FOLDERS: [&str; 3] = ["include", "inc", "public"];

/// The build makes `config.h` of a `config.h.in`.
const TEMPLATE_ENDINGS: [&str; 2] = [".in", ".cmake"];

/// A new or deleted header affects each include that ends in as many of its parts, up to this many.
const KEY_PARTS: usize = 4;

/// Each file goes by its name, and by the longer endings of its path. No text is read for this.
pub static FILE_NAMES: NameIndex = NameIndex::new(
    |path| {
        EXTENSIONS.contains(&path::extension(path))
            || matches!(path::extension(path), "inc" | "def" | "")
            || TEMPLATE_ENDINGS.iter().any(|ending| path.ends_with(ending))
    },
    |_, file| (1..=KEY_PARTS).map(|parts| NameKey::of(path::ending(file.path(), parts))).collect(),
);

const SYSTEM_OR_OWN: &str = "it may be a system header or the project's file of that name";

pub fn resolve<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    match find(tree, from, import.specifier(), import.form == ANGLED) {
        Ok(file) => Resolution::Found(vec![Target::file(file, import.names())]),
        Err(None) => Resolution::External,
        Err(Some(doubt)) => Resolution::Unknown(format!("{doubt}; {STATE_IT}")),
    }
}

/// The error is why it may still be a file of the project, if it may.
fn find<'t>(
    tree: &'t Tree,
    from: &str,
    header: &str,
    is_angled: bool,
) -> Result<&'t File, Option<&'static str>> {
    let below =
        |folder: &str| tree.file(&path::join(folder, header)).filter(|it| it.path() != from);
    if header.starts_with('/') {
        return Err(None);
    }
    let beside = || below(path::parent(from)).filter(|_| !is_angled);
    let hints = tree.hints();
    let stated = || {
        hints
            .aliased(header)
            .and_then(|it| tree.file(&it))
            .or_else(|| hints.roots.iter().find_map(|it| below(it)))
    };
    if let Some(file) = beside().or_else(stated) {
        return Ok(file);
    }
    let commands = Commands::of(tree);
    let compiled = match commands.by_file.get(from) {
        Some(folders) => folders.iter().find_map(|folder| below(folder)),
        None => commands.all.iter().filter_map(|folder| below(folder)).exactly_one().ok(),
    };
    if let Some(file) = compiled {
        return Ok(file);
    }
    if standard::has(header) && is_angled {
        return Err(None);
    }
    if header.starts_with('.') {
        let is_inside = !path::is_inside(&path::join(path::parent(from), header), "..");
        return Err(is_inside.then_some("it matches no file in the project"));
    }
    let paths = ending_in(tree, header);
    let is_seen = |it: &&str| *it != from && lang::is_seen_from(tree, from, it);
    let paths = Vec::from_iter(paths.iter().map(|it| &**it).filter(is_seen));
    let root_of =
        |file: &'_ str| file[..file.len() - header.len()].trim_end_matches('/').to_string();
    // A folder around the file, or one for headers in such a folder, is likelier on the path than any other.
    let nearness = |file: &&str| {
        let root = root_of(file);
        let is_for_headers = INCLUDE_FOLDERS.contains(&path::name(&root));
        let module = if is_for_headers { path::parent(&root) } else { &root };
        path::is_inside(from, module).then_some(module.len())
    };
    let only = match paths[..] {
        [] if !is_angled && is_below_own_folder(tree, from, header) => {
            return Err(Some("it matches no file in the project"));
        }
        [] => return Err(None),
        _ if standard::has(header) && !header.contains('/') => return Err(Some(SYSTEM_OR_OWN)),
        _ if is_generated(tree, header) && paths.iter().all(|it| nearness(it).is_none()) => {
            return Err(Some("it may be generated, or another folder's file of that name"));
        }
        // `<zlib.h>` may well be the system's, whatever some folder of the project holds.
        [only]
            if is_angled
                && !header.contains('/')
                && nearness(&only).is_none()
                && !INCLUDE_FOLDERS.contains(&path::name(&root_of(only))) =>
        {
            return Err(Some(SYSTEM_OR_OWN));
        }
        [only] => Some(only),
        _ => paths
            .into_iter()
            .filter(|it| nearness(it).is_some())
            .max_set_by_key(nearness)
            .into_iter()
            .exactly_one()
            .ok(),
    };
    only.and_then(|path| tree.file(path)).ok_or(Some("several files have a path that ends so"))
}

fn is_generated(tree: &Tree, header: &str) -> bool {
    let template = |ending| NameKey::of(&[path::name(header), ending].concat());
    TEMPLATE_ENDINGS.into_iter().any(|ending| FILE_NAMES.has(tree, template(ending)))
}

/// Whether the header's folder stands beside the including file, or beside a folder around it.
fn is_below_own_folder(tree: &Tree, from: &str, header: &str) -> bool {
    let has_headers = |above| {
        let dir = tree.dir(&path::join(above, path::parent(header)));
        dir.is_some_and(|dir| {
            dir.files().any(|it| EXTENSIONS.contains(&path::extension(it.name())))
        })
    };
    header.contains('/') && path::upwards(path::parent(from)).any(has_headers)
}

fn ending_in(tree: &Tree, header: &str) -> Arc<[Box<str>]> {
    static PATHS: TreeSlot<String, Arc<[Box<str>]>> = TreeSlot::new();
    let key = NameKey::of(path::ending(header, KEY_PARTS));
    if !FILE_NAMES.has(tree, key) {
        return Arc::default();
    }
    PATHS.get(tree, header, || {
        FILE_NAMES.paths(tree, key).filter(|it| path::ends_in(it, header)).map(Box::from).collect()
    })
}

/// The way from a folder on the include path, or else from the including file.
pub fn specifier(tree: &Tree, from: &str, target: &File) -> String {
    let (commands, above) = (Commands::of(tree), path::upwards(path::parent(target.path())));
    let usual = above.filter(|folder| INCLUDE_FOLDERS.contains(&path::name(folder)));
    let known =
        tree.hints().roots.iter().chain(commands.by_file.get(from).unwrap_or(&commands.all));
    let ways =
        known.map(String::as_str).chain(usual).filter_map(|it| path::inside(target.path(), it));
    let arrives =
        |way: &&str| find(tree, from, way, false).is_ok_and(|it| it.path() == target.path());
    ways.into_iter()
        .find(arrives)
        .map_or_else(|| path::relative(path::parent(from), target.path()), String::from)
}
