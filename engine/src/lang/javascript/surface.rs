//! Resolution in reverse: the files by which a module is entered, and how to spell one.

use std::sync::Arc;

use super::aliases::To;
use super::disk::project_path;
use super::package::{PACKAGE_JSON, Package};
use super::project::{Project, Scope};
use super::resolve::{Outcome, implementation, is_relative, without_extension};
use super::{EXTENSIONS, REQUIRE};
use crate::lang::{self, Import};
use crate::path;
use crate::tree::{Dir, File, Tree, TreeSlot};

pub fn entry_files<'t>(tree: &'t Tree, dir: &'t Dir) -> Vec<&'t File> {
    let project = Project::of(tree);
    let is_script = |file: &&File| EXTENSIONS.contains(&path::extension(file.name()));
    let roots = std::iter::once(dir).chain(dir.dir("src"));
    let is_index = |file: &&File| file.name().starts_with("index.") && !lang::is_test(file.name());
    let mut files: Vec<&File> =
        roots.flat_map(Dir::files).filter(is_script).filter(is_index).collect();
    if let Some(package) = project.packages.above(&path::join(dir.path(), PACKAGE_JSON)).first() {
        let offered = fixed_exports(project, package);
        let offered = offered.iter().filter_map(|path| tree.file(path));
        files.extend(offered.flat_map(|file| [Some(file), implementation(tree, file)]).flatten());
        if subpaths(package).any(|subpath| subpath.contains('*')) {
            files.extend(dir.files_below().filter(is_script).filter(|file| {
                let mut guesses = guesses(package, file).into_iter();
                guesses.any(|guess| {
                    project
                        .exported(package, &guess, None, 0)
                        .is_some_and(|p| means(tree, &p, file))
                })
            }));
        }
    }
    files.retain(|file| path::is_inside(file.path(), dir.path()));
    files.sort_by_key(|file| file.path());
    files.dedup_by_key(|file| file.path());
    files
}

/// The paths that the package offers without a pattern. Each of its concepts asks for them.
fn fixed_exports(project: &Project, package: &Package) -> Arc<[String]> {
    static BY_FOLDER: TreeSlot<String, Arc<[String]>> = TreeSlot::new();
    BY_FOLDER.get(project.tree(), &*package.folder, || {
        let fixed = subpaths(package).filter(|subpath| !subpath.contains('*'));
        let offered = fixed.flat_map(|subpath| {
            [0, REQUIRE].map(|form| project.exported(package, subpath, None, form))
        });
        offered.flatten().collect()
    })
}

/// Tries the package's name, an alias and a relative path, in the style of the importing file.
pub fn specifier(tree: &Tree, from: &str, target: &File) -> String {
    let project = Project::of(tree);
    let scope = project.scope(from);
    let imports = tree.file(from).map_or(&[][..], |file| &lang::imports(tree, file).list);
    let relative: Vec<&str> =
        imports.iter().map(Import::specifier).filter(|s| is_relative(s)).collect();
    let spelt = spelling(&scope, from, &relative, target.path());
    let mut candidates = Vec::new();
    if let Some(package) = project.packages.above(target.path()).first()
        && let Some(name) = package.name().filter(|_| !path::is_inside(from, &package.folder))
    {
        let deep = path::inside(&spelt, &package.folder).map(|rest| ["/", rest].concat());
        let fixed = subpaths(package).filter(|subpath| !subpath.contains('*')).map(String::from);
        candidates.extend(
            fixed.chain(guesses(package, target)).chain(deep).map(|rest| [name, &rest].concat()),
        );
    }
    if !relative.iter().any(|specifier| specifier.starts_with("..")) {
        candidates.extend(aliases(tree, &scope, &spelt, target));
    }
    let by_path = |path: &str| match path::relative(path::parent(from), path) {
        way if is_relative(&way) => way,
        way => ["./", &way].concat(),
    };
    candidates.push(by_path(&spelt));
    let arrives = |candidate: &String| match project.outcome(from, candidate, 0) {
        Outcome::File(file) => means(tree, file.path(), target),
        _ => false,
    };
    candidates.into_iter().find(arrives).unwrap_or_else(|| by_path(target.path()))
}

fn means(tree: &Tree, resolved: &str, target: &File) -> bool {
    let code = tree.file(resolved).and_then(|file| implementation(tree, file));
    resolved == target.path() || code.is_some_and(|code| code.path() == target.path())
}

/// `target` with the extension, or lack of one, that the file at `from` would write.
fn spelling(scope: &Scope, from: &str, relative_imports: &[&str], target: &str) -> String {
    let stem = without_extension(target);
    let module =
        scope.tsconfig.as_ref().and_then(|config| config.compiler_options.module.as_deref());
    let is_esm = scope.packages.first().is_some_and(|package| package.json["type"] == "module");
    let runs_in_node =
        module.map_or(path::extension(from) == "js", |m| m.to_lowercase().starts_with("node"));
    let must_be_full = is_esm && runs_in_node || matches!(path::extension(from), "mjs" | "mts");
    let written =
        relative_imports.iter().find(|specifier| without_extension(specifier) != **specifier);
    let emitted = match path::extension(target) {
        _ if stem == target => return target.into(),
        "mts" | "mjs" => ".mjs",
        "cts" | "cjs" => ".cjs",
        _ => ".js",
    };
    match written.map(|specifier| path::extension(specifier)) {
        Some("ts" | "tsx" | "mts" | "jsx") => target.into(),
        None if emitted == ".js" && !(must_be_full && relative_imports.is_empty()) => {
            stem.strip_suffix("/index").unwrap_or(stem).into()
        }
        _ => [stem, emitted].concat(),
    }
}

fn aliases(tree: &Tree, scope: &Scope, spelt: &str, target: &File) -> Vec<String> {
    let paths =
        scope.tsconfig.iter().filter_map(|tsconfig| tsconfig.compiler_options.paths.as_deref());
    let pairs = paths
        .flatten()
        .flat_map(|(pattern, places)| places.iter().map(move |place| (pattern, place)));
    let mut aliases: Vec<String> = pairs
        .filter_map(|(pattern, place)| {
            let place = project_path(tree, place);
            match place.split_once('*') {
                Some((start, _)) => Some(pattern.replacen('*', spelt.strip_prefix(start)?, 1)),
                None => {
                    target.path().starts_with(without_extension(&place)).then(|| pattern.clone())
                }
            }
        })
        .collect();
    let stated = tree.hints().aliases.iter().map(|(alias, place)| (&**alias, &**place));
    let defined =
        scope.aliases.iter().flat_map(|it| &it.list).filter_map(|alias| match &alias.to {
            To::Path(place) => {
                Some((alias.start.trim_end_matches('/'), place.trim_end_matches('/')))
            }
            To::Package(_) => None,
        });
    let spell = |(alias, place)| Some(path::join(alias, path::inside(spelt, place)?));
    aliases.extend(stated.chain(defined).filter_map(spell));
    aliases.sort_by_key(String::len);
    aliases
}

/// The keys of `exports` without their leading dot, and the package itself.
fn subpaths(package: &Package) -> impl Iterator<Item = &str> {
    let keys = package.json["exports"].as_object().into_iter().flat_map(|exports| exports.keys());
    std::iter::once("")
        .chain(keys.filter_map(|key| key.strip_prefix('.')).filter(|key| !key.is_empty()))
}

/// The subpaths by which a pattern in `exports` might offer `file`.
fn guesses(package: &Package, file: &File) -> Vec<String> {
    let inside = path::inside(file.path(), &package.folder).unwrap_or_default();
    let tails = std::iter::successors(Some(inside), |tail| Some(tail.split_once('/')?.1));
    let stars: Vec<&str> = tails
        .flat_map(|tail| {
            [without_extension(tail).trim_end_matches("/index"), without_extension(tail), tail]
        })
        .collect();
    let patterns = subpaths(package).filter(|subpath| subpath.contains('*'));
    patterns.flat_map(|pattern| stars.iter().map(|star| pattern.replacen('*', star, 1))).collect()
}
