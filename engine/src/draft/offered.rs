//! What others take from the folder: `actions` and `public files`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Subject;
use super::markdown::{MAX_NAMED, comment, glob, is_plain_name};
use crate::graph;
use crate::lang::{self, Import, MAX_SOURCE_BYTES, Place, Symbol, SymbolKind};
use crate::modules::uses::{self, Use};
use crate::surface::{self, Call, calls};
use crate::tree::{File, Tree};
use crate::{path, text};

/// Nobody reviews a longer list, and a spec has a limit of size.
const MAX_ENTRIES: usize = 500;

/// Paths or globs, each with the modules that use it.
type Used<'a> = BTreeMap<String, BTreeSet<&'a str>>;

pub fn actions(subject: &Subject<'_>) -> Vec<String> {
    let tree = &subject.project.tree;
    let mut actions: BTreeMap<String, (&str, BTreeSet<&str>)> = BTreeMap::new();
    let mut add = |name, user| {
        actions.entry(text::fold(name)).or_insert((name, BTreeSet::new())).1.insert(user);
    };
    for uses in subject.incoming.chunk_by(|a, b| a.file.path() == b.file.path()) {
        let text = tree.read(uses[0].file, MAX_SOURCE_BYTES).unwrap_or_default();
        let (calls, user) = (calls(&text).collect(), subject.user(&uses[0]));
        for (file, symbol) in uses.iter().flat_map(|used| behaviour(tree, used, &calls)) {
            if path::is_inside(uses::home(subject.project, file), subject.folder) {
                add(&*symbol.name, user);
            }
        }
    }
    // Once the concept has actions, a spec that names another one has a finding.
    for spec in subject.project.catalog().specs().iter().filter(|it| it.path != subject.spec.path) {
        for step in spec.references() {
            let names = [&*subject.spec.name, path::name(subject.folder)];
            let mut symbols = subject.files.iter().flat_map(|it| &lang::outline(tree, it).symbols);
            if names.iter().any(|name| text::same_name(name, &step.concept))
                && symbols.any(|symbol| surface::implements(symbol, &step.action))
            {
                add(&step.action, &spec.path);
            }
        }
    }
    let mut actions: Vec<_> =
        actions.into_values().filter(|(name, _)| is_plain_name(name)).collect();
    actions.sort_by_key(|(_, users)| std::cmp::Reverse(users.len()));
    if actions.is_empty() {
        return vec![comment("One `### name [input: Type] => [output: Type]` for each ability.")];
    }
    let entries = actions.iter().take(MAX_ENTRIES);
    entries.map(|(name, users)| format!("### {name} {}", used_by(users))).collect()
}

/// The functions that an import takes, and the methods that its file calls on what else it takes.
fn behaviour<'a>(
    tree: &'a Tree,
    used: &Use<'a>,
    calls: &HashSet<Call<'_>>,
) -> Vec<(&'a File, &'a Symbol)> {
    let has = |symbol: &Symbol, is_method| calls.contains(&Call { name: &symbol.name, is_method });
    let is_called = |symbol: &Symbol| match symbol.kind {
        SymbolKind::Method => has(symbol, true),
        // With a capital it is a class that the syntax does not show to be one.
        SymbolKind::Unknown if symbol.name.starts_with(char::is_uppercase) => false,
        SymbolKind::Function | SymbolKind::Unknown => has(symbol, false) || has(symbol, true),
        SymbolKind::Class | SymbolKind::Passive | SymbolKind::Type => false,
    };
    let called_in = |file: &'a File| {
        let symbols = lang::outline(tree, file).symbols.iter();
        symbols.filter(|it| it.is_public && is_called(it)).map(move |symbol| (file, symbol))
    };
    let mut found = Vec::new();
    for name in &used.names {
        let definition = graph::trace(tree, used.place, name).definition();
        if !Import::is_specific(name) {
            found.extend(graph::files_of(used.place).into_iter().flat_map(called_in));
        } else if let Some((file, symbol)) = definition {
            if symbol.kind == SymbolKind::Function || is_called(symbol) {
                found.push((file, symbol));
            }
            // An instance, or what a constructor returns, is of some type of that file.
            let is_its_method = |(_, method): &(&File, &Symbol)| match symbol.kind {
                SymbolKind::Class => method.parent.as_ref() == Some(&symbol.name),
                SymbolKind::Passive | SymbolKind::Type => false,
                _ => method.parent.is_some(),
            };
            found.extend(called_in(file).filter(is_its_method));
        }
    }
    found.retain(|(_, symbol)| &*symbol.name != "default");
    found
}

pub fn public_files(subject: &Subject<'_>) -> Vec<String> {
    if subject.is_opaque() {
        return vec![format!(
            "- `**` {}",
            comment("Narrow this to the files that others may use.")
        )];
    }
    let mut files: Used<'_> = BTreeMap::new();
    for used in &subject.incoming {
        for file in files_used(&subject.project.tree, used) {
            let relative = path::relative(subject.folder, file.path());
            files.entry(relative).or_default().insert(subject.user(used));
        }
    }
    if files.is_empty() {
        return unused(subject);
    }
    let by_folder = files.len() > MAX_ENTRIES;
    let mut globs: Used<'_> = BTreeMap::new();
    for (file, users) in files {
        let glob = match (by_folder, file.split_once('/')) {
            (false, _) | (true, Some(("..", _))) => glob(&file),
            (true, Some((folder, _))) => format!("{}/", glob(folder)),
            (true, None) => "*".into(),
        };
        // A masked name is a pattern, and covers what is below it only if it says so.
        let glob = if glob.ends_with('/') && glob.contains('?') { glob + "**" } else { glob };
        globs.entry(glob).or_default().extend(users);
    }
    globs.iter().map(|(glob, users)| format!("- `{glob}` {}", used_by(users))).collect()
}

/// Of a package, the files that define what is taken from it.
fn files_used<'a>(tree: &'a Tree, used: &Use<'a>) -> Vec<&'a File> {
    let all = graph::files_of(used.place);
    let Place::Folder(_) = used.place else { return all };
    let defines = |file: &&File| {
        used.names
            .iter()
            .any(|name| graph::trace(tree, Place::File(file), name).definition().is_some())
    };
    let defining: Vec<&File> = all.iter().copied().filter(defines).collect();
    if defining.is_empty() { all } else { defining }
}

/// With no users to go by, the entry files are the way in.
fn unused(subject: &Subject<'_>) -> Vec<String> {
    let tree = &subject.project.tree;
    let language = subject.files.iter().find_map(|file| lang::of(file.path()));
    let entries = language.zip(tree.dir(subject.folder));
    let entries = entries.and_then(|(language, dir)| language.entry_files(tree, dir));
    let entries = entries.iter().flatten().map(|it| path::relative(subject.folder, it.path()));
    let remark = comment("Nothing outside this folder imports it today.");
    let lines: Vec<_> = entries.map(|file| format!("- `{}` {remark}", glob(&file))).collect();
    if lines.is_empty() { vec![format!("None {remark}")] } else { lines }
}

fn used_by(users: &BTreeSet<&str>) -> String {
    comment(&format!("used by {}", text::list(users, MAX_NAMED)))
}
