//! Whether a bare specifier that led to no file is an outside package, or may be an alias.

use super::aliases::To;
use super::package::{PACKAGE_JSON, Package, split_name};
use super::project::Scope;
use super::resolve::{NO_FILE, Outcome};
use crate::lang::folders;
use crate::path;
use crate::tree::Tree;

/// The schemes of runtimes, registries and the plugins of bundlers.
const SCHEMES: [&str; 15] = [
    "astro",
    "blob",
    "bun",
    "cloudflare",
    "data",
    "ext",
    "http",
    "https",
    "jsr",
    "node",
    "npm",
    "sanity",
    "uno",
    "virtual",
    "wasi",
];

/// Modules that a runtime or a framework provides, and that no manifest lists.
const PROVIDED: [&str; 13] = [
    "$app",
    "$env",
    "$service-worker",
    "@docusaurus",
    "@ember",
    "@theme",
    "bun",
    "client-only",
    "k6",
    "meteor",
    "server-only",
    "uno.css",
    "vscode",
];

pub fn is_name_start(first: char) -> bool {
    first.is_ascii_alphanumeric() || matches!(first, '@' | '_')
}

pub fn has_outside_scheme(specifier: &str) -> bool {
    specifier.split_once(':').is_some_and(|(scheme, _)| SCHEMES.contains(&scheme))
}

/// `#app` and the like, which Nuxt and its modules generate.
pub fn is_nuxt_module(scope: &Scope, name: &str) -> bool {
    let is_nuxt = scope.aliases.iter().any(|it| !it.nuxt_sources.is_empty());
    is_nuxt && matches!(name, "#app" | "#build" | "#components" | "#imports" | "#vue-router")
}

/// The nearest package that depends on `name`, and its range.
pub fn declared<'s>(tree: &Tree, scope: &'s Scope, name: &str) -> Option<(&'s Package, &'s str)> {
    scope.packages.iter().find_map(|it| Some((&**it, it.dependency(tree, name)?)))
}

/// Vite and Astro take `/logo.svg` from the folder of public files, which holds no code.
fn is_served_as_it_is(specifier: &str) -> bool {
    let file = specifier.split('?').next().unwrap_or_default();
    let media = ["avif", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp", "woff", "woff2"];
    file.starts_with('/') && media.contains(&path::extension(file))
}

pub fn unresolved(tree: &Tree, scope: &Scope, specifier: &str) -> Outcome {
    let (name, _) = split_name(specifier);
    let declared = |name: &str| declared(tree, scope, name);
    if let Some((package, range)) = declared(name) {
        if is_local(tree, package, range) {
            return Outcome::Unknown(&"it is declared as a local package, which was not found");
        }
        return Outcome::External;
    }
    if name.split('/').next().is_some_and(|first| PROVIDED.contains(&first)) {
        return Outcome::External;
    }
    let is_own_path = |to: To| to.into_path().is_some_and(|it| !it.contains("node_modules"));
    let types = || ["@types/", &name.trim_start_matches('@').replace('/', "__")].concat();
    if is_mapped(scope, specifier) || scope.aliases(specifier).any(is_own_path) {
        NO_FILE
    } else if is_served_as_it_is(specifier) {
        Outcome::External
    } else if !name.starts_with(is_name_start) || name.starts_with("@/") {
        Outcome::Undefined(&"it is an alias whose definition was not found")
    } else if !scope.problems.is_empty() {
        Outcome::Unknown(&"a manifest that may define it is broken")
    } else if declared(&types()).is_some()
        || is_installed(tree, scope, name)
        || is_installed(tree, scope, &types())
    {
        Outcome::External
    } else {
        Outcome::Undefined(
            &"no package.json lists it and it is not installed, so it may be an alias",
        )
    }
}

/// Whether a dependency's range says that its code is in the project.
fn is_local(tree: &Tree, dependent: &Package, range: &str) -> bool {
    match range.split_once(':') {
        Some(("workspace", _)) => true,
        Some(("file" | "link" | "portal", place)) => {
            let place = path::join(&dependent.folder, place);
            !matches!(path::extension(&place), "tgz" | "gz" | "tar")
                && folders::is_own(tree, &place)
        }
        _ => false,
    }
}

fn is_mapped(scope: &Scope, specifier: &str) -> bool {
    let paths =
        scope.tsconfig.iter().filter_map(|tsconfig| tsconfig.compiler_options.paths.as_deref());
    paths.flatten().any(|(pattern, targets)| {
        let matches = match pattern.split_once('*') {
            Some((start, end)) => {
                !start.is_empty() && specifier.starts_with(start) && specifier.ends_with(end)
            }
            None => pattern == specifier,
        };
        matches && !targets.iter().any(|target| target.iter().any(|part| part == "node_modules"))
    })
}

/// The project may be a folder within a package, so two folders above it count too.
fn is_installed(tree: &Tree, scope: &Scope, name: &str) -> bool {
    let folders = scope.packages.iter().map(|package| package.folder.as_str());
    let manifest = ["node_modules/", name, "/", PACKAGE_JSON].concat();
    let mut folders = folders.chain(["", "..", "../.."]);
    folders.any(|folder| tree.manifest(&path::join(folder, &manifest)).is_ok())
}
