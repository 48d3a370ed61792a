//! Telling a file how to use a concept.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::access::{Access, DEFAULT};
use super::{Status, action_exports, statuses};
use crate::graph;
use crate::lang::{self, Place, SymbolKind};
use crate::path;
use crate::project::Project;
use crate::spec::Spec;
use crate::text::{self, inline};

const MAX_LISTED_ACTIONS: usize = 12;
const MAX_LISTED_IMPORTS: usize = 4;
const MAX_LISTED_GLOBS: usize = 8;

/// How the file at `from` should use a concept: the actions that it can import, and from where.
pub fn offer(project: &Project, spec: &Spec, from: &str) -> String {
    let exports = action_exports(project, spec);
    let exported = spec.actions.iter().zip(&*exports);
    let exported = exported.filter_map(|(action, export)| Some((&*action.text, export.as_ref()?)));
    let mut imports: BTreeMap<&str, String> = BTreeMap::new();
    // The key is what to import from, and the class for methods.
    let mut groups: BTreeMap<(String, Option<String>), Vec<String>> = BTreeMap::new();
    for (action, export) in exported {
        let import =
            imports.entry(&export.file).or_insert_with(|| import_of(project, from, &export.file));
        let (mut class, name) = in_words(&export.access, action);
        if export.access.is_on_go_interface {
            class = class.map(|interface| value_of(project, spec, &export.file, &interface));
        }
        groups.entry((import.clone(), class)).or_default().push(name);
    }
    let describe = |((import, class), names): (&(String, Option<String>), &Vec<String>)| {
        let (listed, plural) = (text::list(names, MAX_LISTED_ACTIONS), names.len() > 1);
        match class {
            Some(class) if plural => format!("{class} (with the methods {listed}), from {import}"),
            Some(class) => format!("{class} (with the method {listed}), from {import}"),
            None => format!("{listed}, from {import}"),
        }
    };
    let mut offers = groups.iter().take(MAX_LISTED_IMPORTS).map(describe).collect_vec();
    let unlisted: usize = groups.values().skip(MAX_LISTED_IMPORTS).map(Vec::len).sum();
    let more = text::count(unlisted, "more action");
    match public_files(spec) {
        Some(files) if unlisted > 0 => offers.push(format!("{more}, in its public files {files}")),
        None if unlisted > 0 => offers.push(more),
        Some(files) if offers.is_empty() => offers.push(format!("the public files {files}")),
        _ => {}
    }
    let unread = text::list(unread_actions(project, spec), MAX_LISTED_ACTIONS);
    let what = match (offers.join("; "), unread) {
        (offers, unread) if offers.is_empty() && unread.is_empty() => nothing(spec).into(),
        (offers, unread) if offers.is_empty() => format!("declares {unread}"),
        (offers, unread) if unread.is_empty() => format!("offers {offers}"),
        (offers, unread) => format!("offers {offers}, and declares {unread}"),
    };
    inline(&format!("{} {what} ({}).", spec.name, spec.path)).into_owned()
}

fn nothing(spec: &Spec) -> &'static str {
    if spec.public_files.is_some() {
        "has no public files"
    } else if spec.actions.is_empty() {
        "declares no actions"
    } else {
        "exports none of its actions"
    }
}

/// The actions that may stand in code that wyx does not read, or that is not written yet.
fn unread_actions<'s>(project: &Project, spec: &'s Spec) -> Vec<&'s str> {
    let statuses = statuses(project, spec);
    let absent = spec.actions.iter().zip(&*statuses).filter(|(_, it)| **it == Status::Absent);
    let absent = absent.map(|(action, _)| &*action.text).collect_vec();
    let code = || project.module_code(spec.folder());
    if absent.is_empty() || code().next().is_some() && lang::are_all_parsed(code()) {
        return Vec::new();
    }
    absent
}

/// The class to import if the action is a method, and the name to call.
fn in_words(access: &Access, action: &str) -> (Option<String>, String) {
    let spell = |names: &[Box<str>]| match names {
        [name] if **name == *DEFAULT => "the default export".into(),
        [name, members @ ..] if **name == *DEFAULT => {
            format!("{} of the default export", members.join("."))
        }
        _ => names.join("."),
    };
    match access.names.split_last() {
        Some((method, class)) if access.is_method => (Some(spell(class)), method.to_string()),
        Some((name, _)) if text::same_name(name, action) => (None, spell(&access.names)),
        _ => (None, format!("{} (for {action})", spell(&access.names))),
    }
}

/// How to come by a value of the Go interface that `file` declares.
fn value_of(project: &Project, spec: &Spec, file: &str, interface: &str) -> String {
    let package = project.tree.dir(path::parent(file)).map(Place::Folder);
    let files = package.into_iter().flat_map(graph::files_of);
    let public =
        files.filter(|it| spec.public_files.is_none() || super::is_listed(&project.tree, spec, it));
    let mut symbols = public.flat_map(|it| &lang::outline(&project.tree, it).symbols);
    let maker = format!("New{interface}");
    if symbols.any(|it| it.kind == SymbolKind::Function && *it.name == *maker) {
        format!("the {interface} that {maker} returns")
    } else {
        format!("the interface {interface}, for a value that is passed in")
    }
}

/// The spec's `public files` with their exceptions, or `None` if it lists none.
pub fn public_files(spec: &Spec) -> Option<String> {
    let globs = spec.public_files.iter().flatten().map(|glob| &*glob.text);
    let (excepted, mut listed): (Vec<&str>, Vec<&str>) = globs.partition(|it| it.starts_with('!'));
    let is_file = |glob: &str| lang::is_source(glob) && !glob.contains(['*', '?', '[', '{']);
    let is_public = |file: &str| {
        spec.lists_as_public(&path::join(spec.folder(), file)) || spec.lists_as_public(file)
    };
    listed.retain(|glob| !is_file(glob) || is_public(glob));
    let internal = spec.internal_files.iter().map(|glob| glob.text.trim_start_matches("**/"));
    let exceptions = excepted.into_iter().map(|glob| &glob[1..]).chain(internal).collect_vec();
    let quoted = |globs: &[&str]| {
        text::list(globs.iter().unique().map(|glob| format!("`{glob}`")), MAX_LISTED_GLOBS)
    };
    if listed.is_empty() {
        None
    } else if exceptions.is_empty() || listed.iter().all(|glob| is_file(glob)) {
        Some(quoted(&listed))
    } else {
        Some(format!("{}, except {}", quoted(&listed), quoted(&exceptions)))
    }
}

fn import_of(project: &Project, from: &str, public_file: &str) -> String {
    let language = lang::of(from).filter(|language| language.reads(public_file));
    match language.zip(project.tree.file(public_file)) {
        Some((language, file)) => format!("\"{}\"", language.specifier(&project.tree, from, file)),
        None => public_file.into(),
    }
}
