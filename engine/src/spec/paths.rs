//! The paths, package names and links that a spec writes, and where they lead.

use std::collections::BTreeMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Kind, Spec};
use crate::tree::{File, Tree};
use crate::{lang, path, text};

/// The names under which the project's manifests make its folders importable.
pub struct Aliases(Vec<Alias>);

struct Alias {
    /// A package's name, a Go module's path, or a key of `paths` in a tsconfig without its `*`.
    prefix: String,
    target: String,
    /// The folder in which it holds.
    scope: String,
}

impl Aliases {
    /// Reads the manifests beside and above the specs.
    pub fn of(tree: &Tree, specs: &[Arc<Spec>]) -> Aliases {
        let dirs = specs.iter().flat_map(|spec| tree.dirs_down_to(spec.folder()));
        let dirs: BTreeMap<&str, _> = dirs.map(|dir| (dir.path(), dir)).collect();
        let manifests = dirs
            .into_values()
            .flat_map(|dir| dir.files())
            .filter(|it| lang::is_manifest(it.name()));
        let mut aliases: Vec<Alias> =
            manifests.flat_map(|it| read(tree, it).unwrap_or_default()).collect();
        aliases.sort_by_key(|alias| std::cmp::Reverse((alias.prefix.len(), alias.scope.len())));
        Aliases(aliases)
    }

    /// Each place where `name` may start in the spec at `from`, with the rest of the name.
    pub fn expand<'n>(&self, name: &'n str, from: &str) -> Vec<(String, &'n str)> {
        let in_scope = self.0.iter().filter(|alias| path::is_inside(from, &alias.scope));
        in_scope
            .filter_map(|alias| Some((alias.target.clone(), path::inside(name, &alias.prefix)?)))
            .collect()
    }
}

fn read(tree: &Tree, manifest: &File) -> Option<Vec<Alias>> {
    let folder = path::parent(manifest.path());
    let package = |name: &str| {
        vec![Alias { prefix: name.into(), target: folder.into(), scope: String::new() }]
    };
    if manifest.name() == "go.mod" {
        let text = tree.manifest(manifest.path()).ok()?;
        let module = text.lines().find_map(|line| line.trim().strip_prefix("module "))?;
        return Some(package(module.split_whitespace().next()?.trim_matches('"')));
    }
    if !lang::is_json(manifest.path()) {
        return None;
    }
    let mut text = tree.manifest(manifest.path()).ok()?.to_string();
    json_strip_comments::strip(&mut text).ok()?;
    let json: Value = serde_json::from_str(&text).ok()?;
    let options = &json["compilerOptions"];
    let base = path::join(folder, options["baseUrl"].as_str().unwrap_or_default());
    let paths = options["paths"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, to)| Some((key, to[0].as_str()?)));
    let imports = json["imports"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, to)| Some((key, to.as_str()?)));
    let before_star = |pattern: &str| {
        pattern.split('*').next().unwrap_or_default().trim_end_matches('/').to_string()
    };
    let mut aliases = json["name"].as_str().map(package).unwrap_or_default();
    aliases.extend(paths.chain(imports).map(|(key, target)| Alias {
        prefix: before_star(key),
        target: path::join(&base, &before_star(target)),
        scope: folder.into(),
    }));
    aliases.retain(|alias| !alias.prefix.is_empty());
    Some(aliases)
}

/// The names in `spec` that may be import paths.
pub fn written_in(spec: &Spec) -> impl Iterator<Item = &str> {
    let entries = spec.dependencies.iter().flatten().chain(&spec.bans).chain(&spec.couplings);
    let names = entries.flat_map(|entry| {
        // In `pay.fee()` the brackets show a member of the concept.
        let is_call = entry.text[entry.head.len()..].starts_with('(');
        entry
            .names
            .iter()
            .filter(move |name| name.link.is_none() && !is_call)
            .map(|name| &*name.text)
    });
    let nodes = spec.routes.iter().flat_map(|route| {
        route
            .source
            .iter()
            .chain(route.targets.iter().map(|target| &target.text))
            .map(String::as_str)
    });
    let clauses = spec.data_boundary.iter().flat_map(|statement| &statement.permitted);
    let in_prose =
        clauses.flat_map(|clause| clause.split_whitespace()).filter(|it| is_path_in_prose(it));
    names
        .chain(nodes)
        .chain(in_prose)
        .filter(|name| name.contains(['/', '.', ':']) && !name.contains(' '))
}

/// In prose, `db.orders` still speaks of Orders, and `firebase/auth` does not speak of Auth.
pub fn is_path_in_prose(word: &str) -> bool {
    word.contains('/')
        || word.trim_end_matches('.').matches('.').count() > 1
            && !word.starts_with(char::is_uppercase)
}

/// Whether it is what follows the dot in "Auth.js" or "Socket.IO".
pub fn is_brand_suffix(member: &str) -> bool {
    ["js", "io", "com", "net", "org", "ai", "dev"].iter().any(|it| member.eq_ignore_ascii_case(it))
}

/// The folder that a link in the spec at `from` leads to or into. A link to a document has none.
pub fn linked_folder(link: &str, from: &str) -> Option<String> {
    let link = link.split(['#', '?']).next().filter(|it| !it.is_empty() && !it.contains(':'))?;
    let target = percent_decode_str(link).decode_utf8_lossy().replace('\\', "/");
    let place = path::join(if target.starts_with('/') { "" } else { path::parent(from) }, &target);
    let name = path::name(&target);
    if !name.contains('.') || name == ".." {
        return Some(place);
    }
    let is_in_concept = Kind::of(name).is_some() || name == "README.md" || lang::is_source(name);
    is_in_concept.then(|| lang::headed_folder(&place).unwrap_or(path::parent(&place)).into())
}

/// Whether `folder` ends in the import path `end`, which leaves out any `src`.
pub fn ends_with(folder: &str, end: &str) -> bool {
    let mut parts = path::parts(folder).rev().filter(|part| *part != "src");
    let mut wanted = path::parts(end).rev().filter(|part| *part != "src");
    wanted.all(|wanted| parts.next().is_some_and(|part| text::same_name(part, wanted)))
}

/// Whether `member`, the rest of `name` after the concept, is a file, folder or action of it.
pub fn has_member(tree: &Tree, concept: &Spec, name: &str, member: &str) -> bool {
    let first = path::parts(member).next().unwrap_or_default();
    let first = first.split('.').next().unwrap_or_default();
    // No package is named like `orders.getTotal` or `orders::Order`.
    let is_symbol = !name.contains('/') && first.contains(|c: char| c.is_uppercase() || c == '_');
    let folders = [concept.folder().into(), path::join(concept.folder(), "src")];
    let mut dirs = folders.iter().filter_map(|folder| tree.dir(folder));
    is_symbol
        || first == "*"
        || concept.has_action(first)
        || dirs.any(|dir| {
            dir.dir(first).is_some()
                || dir.files().any(|file| file.name().split('.').next() == Some(first))
        })
}
