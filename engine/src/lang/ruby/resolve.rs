//! Which file defines a constant, and which one a `require` loads.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::syntax::{Syntax, join};
use super::{ASSOCIATION, REQUIRE_RELATIVE, ancestors, standard};
use crate::lang::reader::scopes::scope_of;
use crate::lang::{self, Import, Resolution, STATE_IT, Target};
use crate::tree::{NameIndex, NameKey, Query, Tree, TreeSlot, unrecorded};
use crate::{path, text};

pub const GEM_FILES: [&str; 2] = ["Gemfile", "Gemfile.lock"];

/// A class that is opened in one of these is another's.
const PATCH_FOLDERS: [&str; 4] = ["core_ext", "core_extensions", "initializers", "monkey_patches"];

/// These may also be ordinary folders.
const LIKELY_PATCH_FOLDERS: [&str; 2] = ["ext", "patches"];

pub static DECLARATIONS: NameIndex = NameIndex::new(
    |path| path.ends_with(".rb") && !path.contains("vendor/bundle/"),
    lang::declared,
);

/// Some file opens a class or module of this name, or one in it, or assigns such a constant.
fn opened(name: &str) -> NameKey {
    NameKey::of(name)
}

/// The file has the definition.
pub fn defined(name: &str) -> NameKey {
    opened(name).child("=")
}

/// Some file assigns it or gives it a superclass, which a patch to a gem's class does not.
fn created(name: &str) -> NameKey {
    opened(name).child("<")
}

/// The file may define it, or patch another's class of that name.
fn doubtful(name: &str) -> NameKey {
    opened(name).child("?")
}

/// Some class or module has a constant of this simple name.
fn nested(name: &str) -> NameKey {
    opened(name).child("::")
}

/// `require` finds the file by this path, since it lies in a `lib` folder.
fn loaded(feature: &str) -> NameKey {
    NameKey::of(feature).child("lib")
}

/// Whether an autoloader would look for the constant in a file of this name, whatever its acronyms.
pub fn is_named_for(file: &str, constant: &str) -> bool {
    constant.rsplit(':').next().is_some_and(|last| text::same_name(last, path::stem(file)))
}

/// Any file may open a class again. It counts as defining one if it is named for it, gives it a
/// superclass or has content for it. In a folder for patches, more must show that the class is new.
pub fn keys(file: &str, syntax: &Syntax) -> Vec<NameKey> {
    let is_in = |folders: &[&str]| path::parts(path::parent(file)).any(|it| folders.contains(&it));
    let (is_patch, may_be_patch) = (is_in(&PATCH_FOLDERS), is_in(&LIKELY_PATCH_FOLDERS));
    let is_migration = file.contains("migrate/") && path::name(file).starts_with(char::is_numeric);
    // An autoloader takes each file there for the definition that it is named for.
    let is_autoloaded = is_in(&["app"]) && !is_patch;
    // A migration has models of its own inside its class. Any other class there is the application's.
    let classes = syntax.scopes.iter().skip(1).filter(|it| !is_migration || it.parent != Some(0));
    let classes = classes.map(|it| (&it.name, it.has_superclass, it.has_content));
    let constants = syntax.constants.iter().filter(|_| !is_migration);
    let mut keys = Vec::new();
    for (name, is_new, has_content) in classes.chain(constants.map(|it| (it, true, true))) {
        let prefixes = name.match_indices("::").map(|(end, _)| &name[..end]).chain([&**name]);
        let is_core =
            name.split(':').next().is_some_and(standard::has) && !name.contains(':') && !is_new;
        let is_home = is_named_for(file, name);
        let is_own =
            is_new && has_content || is_home && (name.contains(':') || is_new || is_autoloaded);
        if is_core || is_patch && !is_own {
            continue;
        }
        if may_be_patch && !is_own {
            keys.extend([opened(name), doubtful(name)].into_iter().filter(|_| is_home));
            continue;
        }
        keys.extend(prefixes.map(opened).chain(name.split("::").skip(1).map(nested)));
        keys.extend((is_new || has_content || is_home).then(|| defined(name)));
        keys.extend(is_new.then(|| created(name)));
    }
    let features =
        file.match_indices("lib/").filter(|(at, _)| *at == 0 || file[..*at].ends_with('/'));
    keys.extend(features.map(|(at, lib)| loaded(file[at + lib.len()..].trim_end_matches(".rb"))));
    keys
}

/// The full name of what `name` means within these classes and modules, innermost first.
pub fn lexical(tree: &Tree, nesting: &str, name: &str) -> Option<String> {
    let around = nesting.split_whitespace().chain([""]);
    around.map(|namespace| join(namespace, name)).find(|it| DECLARATIONS.has(tree, opened(it)))
}

pub fn constant<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let (written, scope) = (import.specifier(), scope_of(tree, from, import));
    let exists = |name: &String| DECLARATIONS.has(tree, opened(name));
    let mut segments = written.split("::").filter(|it| !it.is_empty());
    let head = segments.next().unwrap_or(written);
    let nesting = scope.filter(|_| !written.starts_with(':')).map_or("", Import::specifier);
    let innermost =
        nesting.split(' ').next().filter(|_| import.form == ASSOCIATION).unwrap_or_default();
    let of_model = innermost.rmatch_indices("::").map(|(end, _)| innermost[..end].to_string());
    let may_inherit = |_: &&Import| !nesting.is_empty() && DECLARATIONS.has(tree, nested(head));
    let ancestors =
        scope.into_iter().filter(may_inherit).flat_map(|it| ancestors::of(tree, it).to_vec());
    let namespaces = nesting
        .split_whitespace()
        .map(String::from)
        .chain(of_model)
        .chain(ancestors)
        .chain([String::new()]);
    let Some(first) = namespaces.map(|namespace| join(&namespace, head)).find(exists) else {
        return of_gem(tree, from, head, import);
    };
    // The longest start of the name that is known, and the part of the text that ends it.
    let (mut full, mut last, mut is_whole) = (first, head, true);
    for segment in segments {
        let longer = join(&full, segment);
        is_whole = exists(&longer);
        if !is_whole {
            break;
        }
        (full, last) = (longer, segment);
    }
    let is_seen = |file: &&str| lang::is_seen_from(tree, from, file);
    let files = DECLARATIONS.paths(tree, defined(&full)).filter(is_seen).collect_vec();
    let named = files.iter().copied().filter(|file| is_named_for(file, &full)).collect_vec();
    let is_gem = || is_gem(tree, from, full.split(':').next().unwrap_or(&full));
    let nearest =
        |files: Vec<&'a str>| files.into_iter().max_set_by_key(|it| path::shared_depth(it, from));
    let target = |file| {
        Resolution::Found(Vec::from_iter(tree.file(file).map(|it| Target::file(it, [last]))))
    };
    let creators = || DECLARATIONS.paths(tree, created(&full));
    let is_defined_here =
        named.is_empty() || named.contains(&from) || creators().any(|it| it == from);
    let is_nested = full.contains(':');
    match (&nearest(named)[..], &files[..]) {
        _ if files.contains(&from) && is_defined_here => Resolution::Found(Vec::new()),
        // A script may have a class of its own that is named like one of the application's.
        ([file], _) if files.contains(&from) && !is_nested && creators().next().is_none() => {
            match path::is_inside(from, file.trim_end_matches(".rb")) {
                true => Resolution::Found(Vec::new()),
                false => Resolution::Unknown("both this file and another define it".into()),
            }
        }
        ([file], _) if is_whole || !is_gem() => target(file),
        ([], [file]) if is_whole && is_nested && creators().next().is_some() => target(file),
        _ if is_gem() || !is_whole && standard::has(head) => of_gem(tree, from, head, import),
        ([], [file]) => target(file),
        (_, []) if DECLARATIONS.paths(tree, doubtful(&full)).any(|it| it != from) => {
            Resolution::Unknown(
                "the only file that opens it may be a patch to another's class".into(),
            )
        }
        // A namespace is no more than a folder, and a file may use the one that it stands in.
        (_, []) => Resolution::Found(Vec::new()),
        _ if nesting.split(' ').any(|it| it == full || it.starts_with(&[&full, "::"].concat())) => {
            Resolution::Found(Vec::new())
        }
        _ => Resolution::Unknown("several files define it".into()),
    }
}

/// A constant that the project lacks is a package's only if a gem has its name. Others are Ruby's own,
/// or inherited from outside.
fn of_gem<'a>(tree: &Tree, from: &str, head: &str, import: &Import) -> Resolution<'a> {
    if import.form != ASSOCIATION
        && (is_gem(tree, from, head) || standard::has(head) && import.specifier().contains("::"))
    {
        return Resolution::External;
    }
    Resolution::Found(Vec::new())
}

static GEM: Query =
    Query { name: "ruby gem", ask: |tree, folder, name| gems(tree, folder).contains(name).into() };

fn is_gem(tree: &Tree, from: &str, constant: &str) -> bool {
    static FOLDERS: TreeSlot<String, Option<Arc<str>>> = TreeSlot::new();
    let has_list =
        |folder: &&str| GEM_FILES.iter().any(|it| tree.file(&path::join(folder, it)).is_some());
    let outermost = || path::upwards(path::parent(from)).filter(has_list).last().map(Arc::from);
    let Some(folder) = FOLDERS.get(tree, path::parent(from), outermost) else { return false };
    let name = text::fold(constant);
    tree.depend_on(&GEM, &folder, &name);
    unrecorded(|| gems(tree, &folder)).contains(&name)
}

/// The folded names of the gems that come from elsewhere, each also up to its first hyphen.
fn gems(tree: &Tree, folder: &str) -> Arc<FxHashSet<String>> {
    static GEMS: TreeSlot<String, Arc<FxHashSet<String>>> = TreeSlot::new();
    GEMS.get(tree, folder, || {
        let [listed, locked] =
            GEM_FILES.map(|it| tree.manifest(&path::join(folder, it)).unwrap_or_default());
        let listed = listed
            .lines()
            .filter(|line| line.trim_start().starts_with("gem ") && !line.contains("path"));
        let listed = listed.filter_map(|line| line.split(['"', '\'']).nth(1));
        let mut is_local = false;
        let locked = locked.lines().filter_map(|line| {
            is_local = if line.starts_with(' ') { is_local } else { line == "PATH" };
            line.strip_prefix("    ")?
                .split(' ')
                .next()
                .filter(|name| !is_local && !name.is_empty())
        });
        let names = listed.chain(locked).flat_map(|name| {
            [name].into_iter().chain(name.split('-').next()).chain(telling_parts(name).next())
        });
        Arc::new(names.map(text::fold).collect())
    })
}

/// Those parts of a gem's name that its constant has too: `openai` of `ruby-openai`, `zip` of `rubyzip`.
pub fn telling_parts(gem: &str) -> impl Iterator<Item = &str> {
    let parts = gem.split('-').map(|part| part.strip_prefix("ruby").unwrap_or(part));
    parts.filter(|part| !matches!(*part, "" | "rb" | "sdk"))
}

pub fn required<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let feature = import.specifier().trim_end_matches(".rb");
    let at = |place: &str| tree.file(&[place, ".rb"].concat());
    let found = |file| Resolution::Found(vec![Target::file(file, import.names())]);
    if import.form == REQUIRE_RELATIVE || feature.starts_with('.') {
        let place = path::join(path::parent(from), feature);
        return match at(&place)
            .or_else(|| at(&path::join("", feature)).filter(|_| import.form != REQUIRE_RELATIVE))
        {
            Some(file) => found(file),
            None if path::is_inside(&place, "..") => Resolution::External,
            None => Resolution::Unknown("it matches no file in the project".into()),
        };
    }
    let hints = tree.hints();
    let mut stated = hints
        .aliased(feature)
        .into_iter()
        .chain(hints.roots.iter().map(|it| path::join(it, feature)));
    if let Some(file) = stated.find_map(|place| at(&place)) {
        return found(file);
    }
    let files = DECLARATIONS.paths(tree, loaded(feature));
    let files = files.filter(|it| *it != from && lang::is_seen_from(tree, from, it));
    match files.max_set_by_key(|it| path::shared_depth(it, from))[..] {
        [] => Resolution::External,
        [file] => tree.file(file).map_or(Resolution::External, found),
        _ => Resolution::Unknown(format!("several `lib` folders have such a file; {STATE_IT}")),
    }
}
