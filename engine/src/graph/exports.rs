//! What a name that is imported from a file stands for, through any re-exports.
//!
//! A file's own exports come first, then what it passes on by name, then what it passes on with
//! `*`. Among several `*`, the nearest file wins and then the first by path, so the order of the
//! lines changes nothing.

use std::collections::VecDeque;
use std::iter::successors;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Edge, Target, files_of};
use crate::lang::{self, Glob, Import, Outline, Place, Reexport, Resolution, Symbol};
use crate::text;
use crate::tree::{File, FileSlot, Tree, TreeSlot};

/// A name's way from the place that was imported to its definition.
pub struct Export<'t> {
    /// Each file that passes the name on, and last the one where the way ends.
    pub files: Vec<&'t File>,
    pub meaning: Meaning<'t>,
    /// A file on the way passes on only its type.
    pub is_type_only: bool,
    /// The import by which the last file takes the name from outside the project.
    pub outside: Option<&'t Import>,
}

#[derive(Clone, Copy)]
pub enum Meaning<'t> {
    Symbol(&'t Symbol),
    /// The last file as a whole, as after `export * as orders from "./orders"`.
    Module,
    /// The last file does not show what the name is, or takes it from outside the project.
    Unknown,
}

impl<'t> Export<'t> {
    pub fn definition(&self) -> Option<(&'t File, &'t Symbol)> {
        let Meaning::Symbol(symbol) = self.meaning else { return None };
        Some((self.files.last()?, symbol))
    }
}

/// Follows `name` from `place`.
pub fn trace<'t>(tree: &'t Tree, place: Place<'t>, name: &str) -> Export<'t> {
    follow(tree, place, name, Detail::Definitions, |_| false)
}

/// The first file on the way of `name` that `pick` makes something of. The way also leads through
/// files that merely import the name, where that passes it on.
pub fn first_on_the_way<'t, T>(
    tree: &'t Tree,
    place: Place<'t>,
    name: &str,
    pick: impl Fn(&'t File) -> Option<T>,
) -> Option<T> {
    if let Place::File(file) = place
        && let picked = pick(file)
        && (picked.is_some() || is_defined_in(tree, file, name))
    {
        return picked;
    }
    let way = follow(tree, place, name, Detail::Files, |file| pick(file).is_some());
    way.files.into_iter().find_map(pick)
}

/// Most names are, and then there is no way to follow.
fn is_defined_in(tree: &Tree, file: &File, name: &str) -> bool {
    Entry::of(tree, file, name, Detail::Files).is_own()
}

/// Each name of the edge that its target only passes on, with its way. For an import of everything
/// these are all such names, each under [`Import::ANY_NAME`].
pub fn passed_on<'t>(tree: &'t Tree, edge: &Edge<'t>) -> Vec<(&'t str, Export<'t>)> {
    let Target::Project { entered, .. } = edge.target else { return Vec::new() };
    let (files, mut found) = (files_of(entered), Vec::new());
    let may_pass_on = |file: &&File| {
        lang::of(file.path()).is_some_and(|it| it.has_reexports())
            && !lang::imports(tree, file).exports_only_its_own
    };
    if !files.iter().any(may_pass_on) {
        return found;
    }
    let way = |name: &str| follow(tree, entered, name, Detail::Files, |_| false);
    for &name in &edge.names {
        if name == Import::ANY_NAME {
            let names = files
                .iter()
                .flat_map(|it| [exported_names(tree, it), imported_names(tree, it)].concat());
            found.extend(names.map(|it| (name, way(&it))));
        } else if !matches!(entered, Place::File(file) if is_defined_in(tree, file, name)) {
            found.push((name, way(name)));
        }
    }
    found.retain(|(_, export)| export.files.len() > 1 || export.outside.is_some());
    found
}

/// A name that nothing else explains comes from there.
fn only_outside_wildcard<'t>(tree: &'t Tree, file: &'t File) -> Option<&'t Import> {
    let wildcards = lang::exports(tree, file).reexports.iter().filter(|it| is_wildcard(it));
    let outside = wildcards.filter(|it| targets(tree, file, it).is_empty());
    itertools::Itertools::exactly_one(outside).ok().map(|it| &it.import)
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Definitions,
    /// This needs less of each file to be parsed.
    Files,
}

impl Detail {
    fn outline<'t>(self, tree: &Tree, file: &'t File) -> &'t Outline {
        match self {
            Detail::Definitions => lang::outline(tree, file),
            Detail::Files => lang::exports(tree, file),
        }
    }
}

/// What one file's outline has under one name.
#[derive(Clone, Copy, Default)]
struct Entry<'t> {
    symbol: Option<&'t Symbol>,
    reexport: Option<&'t Reexport>,
    imported: Option<&'t Reexport>,
}

impl<'t> Entry<'t> {
    fn of(tree: &Tree, file: &'t File, name: &str, detail: Detail) -> Entry<'t> {
        let outline = detail.outline(tree, file);
        let positions = if detail == Detail::Definitions { &DEFINITIONS } else { &EXPORTS };
        let positions = positions.get(file, || positions_in(outline)).get(&text::digest(name));
        let Some(&[symbol, reexport, imported]) = positions else { return Entry::default() };
        Entry {
            symbol: outline.symbols.get(symbol as usize),
            reexport: outline.reexports.get(reexport as usize),
            imported: outline.imported.get(imported as usize).filter(|_| detail == Detail::Files),
        }
    }

    fn is_own(self) -> bool {
        self.symbol.is_some_and(|symbol| symbol.is_public)
    }

    fn passed_on(self) -> Option<&'t Reexport> {
        self.reexport.or(self.imported).filter(|_| !self.is_own())
    }
}

/// For the digest of each name, its first place among the symbols, the re-exports and the imports.
type Positions = FxHashMap<u64, [u32; 3]>;

static DEFINITIONS: FileSlot<Positions> = FileSlot::new();
static EXPORTS: FileSlot<Positions> = FileSlot::new();

fn positions_in(outline: &Outline) -> Positions {
    let count = outline.symbols.len() + outline.reexports.len() + outline.imported.len();
    let mut positions = Positions::with_capacity_and_hasher(count, FxBuildHasher);
    let mut add = |list: usize, position: usize, name: &str| {
        let first = &mut positions.entry(text::digest(name)).or_insert([u32::MAX; 3])[list];
        *first = (*first).min(position as u32);
    };
    let symbols = outline.symbols.iter().enumerate().filter(|(_, symbol)| symbol.parent.is_none());
    symbols.for_each(|(position, symbol)| add(0, position, &symbol.name));
    for (list, reexports) in [(1, &outline.reexports), (2, &outline.imported)] {
        reexports.iter().enumerate().for_each(|(position, it)| add(list, position, &it.name));
    }
    positions
}

/// The way ends early at a file that `is_goal` picks, which spares it the parse.
fn follow<'t>(
    tree: &'t Tree,
    place: Place<'t>,
    name: &str,
    detail: Detail,
    is_goal: impl Fn(&'t File) -> bool,
) -> Export<'t> {
    let mut export =
        Export { files: Vec::new(), meaning: Meaning::Unknown, is_type_only: false, outside: None };
    let (mut place, mut name) = (place, name);
    let mut seen = FxHashSet::default();
    while let Some(file) = file_with(tree, place, name) {
        if !seen.insert((file.path(), text::digest(name))) {
            break;
        }
        export.files.push(file);
        if is_goal(file) {
            break;
        }
        let mut entry = Entry::of(tree, file, name, detail);
        if !entry.is_own() && entry.passed_on().is_none() {
            let wildcards = Wildcards::of(tree, file, detail);
            let importer =
                || wildcards.by_imported_name.get(name).filter(|_| detail == Detail::Files);
            let Some(mut source) = wildcards.by_name.get(name).or_else(importer).copied() else {
                // Python lets anyone import a private name.
                export.meaning = entry.symbol.map_or(Meaning::Unknown, Meaning::Symbol);
                export.outside =
                    entry.symbol.is_none().then(|| only_outside_wildcard(tree, file)).flatten();
                break;
            };
            let known = export.files.len();
            while source != 0 {
                let Source { path, passed_on_by, is_type_only } = &wildcards.sources[source];
                export.files.extend(tree.file(path));
                export.is_type_only |= is_type_only;
                source = *passed_on_by;
            }
            export.files[known..].reverse();
            entry = Entry::of(tree, export.files[export.files.len() - 1], name, detail);
        }
        let file = export.files[export.files.len() - 1];
        let Some(reexport) = entry.passed_on() else {
            export.meaning = entry.symbol.map_or(Meaning::Unknown, Meaning::Symbol);
            break;
        };
        export.is_type_only |= reexport.import.is_type_only;
        let Some(target) = targets(tree, file, reexport).into_iter().next() else {
            export.outside = Some(&reexport.import);
            break;
        };
        match target.names.first() {
            Some(original) if *original != Import::ANY_NAME => {
                (place, name) = (target.place, original)
            }
            _ => {
                export.files.extend(files_of(target.place).first());
                export.meaning = Meaning::Module;
                break;
            }
        }
    }
    export
}

/// Every name that `file` offers, sorted.
pub fn exported_names(tree: &Tree, file: &File) -> Vec<Box<str>> {
    let mut names: Vec<Box<str>> = explicit_names(tree, file).map(Box::from).collect();
    names.extend(Wildcards::of(tree, file, Detail::Files).by_name.keys().cloned());
    names.sort_unstable();
    names.dedup();
    names
}

/// The further names that a `*` takes from `file`, only because some file imports them.
pub fn imported_names(tree: &Tree, file: &File) -> Vec<Box<str>> {
    let outline = lang::exports(tree, file);
    let own = outline.imported.iter().map(|it| &it.name).filter(|it| outline.glob.includes(it));
    own.chain(Wildcards::of(tree, file, Detail::Files).by_imported_name.keys()).cloned().collect()
}

fn file_with<'t>(tree: &'t Tree, place: Place<'t>, name: &str) -> Option<&'t File> {
    match place {
        Place::File(file) => Some(file),
        package => {
            let defines =
                |file: &&File| Entry::of(tree, file, name, Detail::Definitions).symbol.is_some();
            files_of(package).into_iter().find(defines)
        }
    }
}

fn explicit_names<'t>(tree: &Tree, file: &'t File) -> impl Iterator<Item = &'t str> + use<'t> {
    let outline = lang::exports(tree, file);
    let own = outline.symbols.iter().filter(|symbol| symbol.is_public && symbol.parent.is_none());
    let passed_on = outline.reexports.iter().filter(|reexport| !is_wildcard(reexport));
    own.map(|symbol| &*symbol.name).chain(passed_on.map(|reexport| &*reexport.name))
}

fn is_wildcard(reexport: &Reexport) -> bool {
    *reexport.name == *Import::ANY_NAME
}

fn targets<'t>(tree: &'t Tree, file: &File, reexport: &'t Reexport) -> Vec<lang::Target<'t>> {
    match lang::of(file.path()).map(|it| it.resolve(tree, file.path(), &reexport.import)) {
        Some(Resolution::Found(targets)) => targets,
        _ => Vec::new(),
    }
}

/// All that one file passes on with `*`, so that a barrel is walked once and not for each name.
#[derive(Default)]
struct Wildcards {
    /// The file itself comes first.
    sources: Vec<Source>,
    by_name: FxHashMap<Box<str>, usize>,
    by_imported_name: FxHashMap<Box<str>, usize>,
}

struct Source {
    path: Box<str>,
    passed_on_by: usize,
    is_type_only: bool,
}

impl Wildcards {
    fn of(tree: &Tree, file: &File, detail: Detail) -> Arc<Wildcards> {
        static BY_FILE: TreeSlot<String, Arc<Wildcards>> = TreeSlot::new();
        if !detail.outline(tree, file).reexports.iter().any(is_wildcard) {
            return Arc::default();
        }
        BY_FILE.get(tree, file.path(), || Wildcards::collect(tree, file).into())
    }

    fn collect<'t>(tree: &'t Tree, start: &'t File) -> Wildcards {
        let mut found = Wildcards::default();
        found.sources.push(Source {
            path: start.path().into(),
            passed_on_by: 0,
            is_type_only: false,
        });
        let mut seen = FxHashSet::from_iter([(start.path(), false)]);
        let mut globs = vec![&lang::exports(tree, start).glob];
        // What is passed on only as a type comes last, so that it hides no value of the same name.
        let (mut values, mut types) = (VecDeque::from([(start, 0)]), VecDeque::new());
        while let Some((file, index)) = values.pop_front().or_else(|| types.pop_front()) {
            let sources = &found.sources;
            let way = successors(Some(index), |it| Some(sources[*it].passed_on_by))
                .take_while(|it| *it > 0);
            let filters =
                Vec::from_iter(way.map(|it| globs[it]).filter(|glob| **glob != Glob::default()));
            let is_passed_on =
                |name: &&str| index > 0 && filters.iter().all(|glob| glob.includes(name));
            for name in explicit_names(tree, file).filter(is_passed_on) {
                found.by_name.entry(name.into()).or_insert(index);
            }
            let imported = lang::exports(tree, file).imported.iter().map(|it| &*it.name);
            for name in imported.filter(is_passed_on) {
                found.by_imported_name.entry(name.into()).or_insert(index);
            }
            let mut sources = Vec::new();
            for reexport in lang::exports(tree, file).reexports.iter().filter(|it| is_wildcard(it))
            {
                let is_type_only =
                    found.sources[index].is_type_only || reexport.import.is_type_only;
                let files =
                    targets(tree, file, reexport).into_iter().flat_map(|it| files_of(it.place));
                sources.extend(files.map(|source| (source, is_type_only)));
            }
            sources.sort_by_key(|(source, _)| source.path());
            for (source, is_type_only) in sources {
                if seen.insert((source.path(), is_type_only)) {
                    let queue = if is_type_only { &mut types } else { &mut values };
                    queue.push_back((source, found.sources.len()));
                    globs.push(&lang::exports(tree, source).glob);
                    let path = source.path().into();
                    found.sources.push(Source { path, passed_on_by: index, is_type_only });
                }
            }
        }
        found
    }
}
