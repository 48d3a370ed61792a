//! Where a specifier leads. `oxc_resolver` knows the rules of Node and TypeScript; this adds
//! workspaces that are not installed or not built, and decides when a miss is a doubt.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use oxc_resolver::{ResolveContext, ResolveError, TsConfig};

use super::REQUIRE;
use super::aliases::To;
use super::bare::{self, has_outside_scheme, is_name_start, unresolved};
use super::disk::project_path;
use super::external::without_loaders;
use super::package::{Home, PACKAGE_JSON, Package, split_name};
use super::project::{Project, Scope};
use crate::lang::{Import, Resolution, STATE_IT, Target};
use crate::tree::{Dir, File, Tree, TreeSlot, unrecorded};
use crate::{path, text};

const BUILD_FOLDERS: [&str; 12] =
    ["dist", "build", "lib", "out", "esm", "cjs", "es", "mjs", "commonjs", "types", "dts", "umd"];

/// React Native takes `fee.ios.js` for `./fee`.
const PLATFORMS: [&str; 7] = ["android", "ios", "macos", "native", "visionos", "web", "windows"];

const MATCHES_NO_FILE: &str = "it matches no file in the project";
const DIFFERS_BY_BUILD: &str = "its alias differs from one build to another";
pub const NO_FILE: Outcome = Outcome::Unknown(&MATCHES_NO_FILE);

/// One is kept for nearly every file, so it is no larger than two pointers.
#[derive(Clone)]
pub enum Outcome {
    /// As it was when the layout was new. Only its path still holds.
    File(Arc<File>),
    External,
    Unknown(&'static &'static str),
    /// The same for what may be an alias that wyx cannot read.
    Undefined(&'static &'static str),
}

pub fn import<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let file = match Project::of(tree).outcome(from, import.specifier(), import.form) {
        Outcome::File(file) => tree.file(file.path()),
        Outcome::External => return Resolution::External,
        Outcome::Unknown(&MATCHES_NO_FILE) => return by_platform(tree, from, import),
        Outcome::Unknown(&DIFFERS_BY_BUILD) => return by_build(tree, from, import),
        Outcome::Unknown(reason) => return Resolution::Unknown(reason.to_string()),
        Outcome::Undefined(reason) => return Resolution::Unknown(format!("{reason}; {STATE_IT}")),
    };
    let Some(file) = file else { return Resolution::Unknown("its file is gone".into()) };
    // TypeScript stops at `a.d.ts`, but the file that a spec lists is the `a.js` beside it.
    let code = implementation(tree, file);
    let target = Target::file(code.unwrap_or(file), import.names());
    Resolution::Found(vec![Target { origin: code.map(|_| file), ..target }])
}

/// A file below the folder of an alias belongs to that build, as with Electron's main process and its
/// renderer. Any other may be part of each.
fn by_build<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let project = Project::of(tree);
    let builds = project.scope(from).by_each_build(without_loaders(import.specifier()));
    let own = builds.iter().max_set_by_key(|(root, _)| {
        path::is_inside(from, root.trim_end_matches('/')).then_some(root.len())
    });
    let files = own.into_iter().filter_map(|(_, place)| tree.file(&project.file(place)?));
    let files =
        files.map(|file| implementation(tree, file).unwrap_or(file)).unique_by(|it| it.path());
    match Vec::from_iter(files.map(|file| Target::file(file, import.names()))) {
        targets if targets.is_empty() => Resolution::Unknown(MATCHES_NO_FILE.into()),
        targets => Resolution::Found(targets),
    }
}

fn by_platform<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let variant = |platform: &&str| {
        [".", "/index."].iter().find_map(|joint| {
            let specifier = [import.specifier(), joint, platform].concat();
            match Project::of(tree).outcome(from, &specifier, import.form) {
                Outcome::File(file) => Some(Target::file(tree.file(file.path())?, import.names())),
                _ => None,
            }
        })
    };
    let is_script = !matches!(path::extension(import.specifier()), "css" | "js" | "json" | "ts");
    let variants = Vec::from_iter(PLATFORMS.iter().filter(|_| is_script).filter_map(variant));
    if variants.is_empty() {
        return Resolution::Unknown(MATCHES_NO_FILE.into());
    }
    Resolution::Found(variants)
}

pub fn implementation<'t>(tree: &'t Tree, declaration: &File) -> Option<&'t File> {
    let pairs = [
        (".d.ts", ".js"),
        (".d.ts", ".jsx"),
        (".d.mts", ".mjs"),
        (".d.cts", ".cjs"),
        (".d.ts", ""),
    ];
    pairs.iter().find_map(|(declared, written)| {
        tree.file(&[declaration.path().strip_suffix(declared)?, written].concat())
    })
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(
        specifier.as_bytes(),
        [b'.'] | [b'.', b'.'] | [b'.', b'/', ..] | [b'.', b'.', b'/', ..]
    )
}

/// The path without the extension of a script or a declaration.
pub fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, "ts" | "mts" | "cts")) => stem.strip_suffix(".d").unwrap_or(stem),
        Some((stem, "tsx" | "js" | "jsx" | "mjs" | "cjs")) => stem,
        _ => path,
    }
}

/// What is asked about a specifier, with the [`Import::form`] where that matters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Bare(u8),
    Path,
    PathUnderConfig(u8),
}

/// An answer of `oxc_resolver`. A miss comes with the project paths that it tried.
type Attempt = Result<String, (ResolveError, Vec<String>)>;

impl Project {
    pub fn outcome(&self, from: &str, specifier: &str, form: u8) -> Outcome {
        let specifier = without_loaders(specifier);
        let folder = path::parent(from);
        if !is_relative(specifier) {
            let scope = self.scope(from);
            let question = (Question::Bare(form), scope.id);
            return self.remembered(question, specifier, || self.by_name(&scope, specifier, form));
        }
        let mut joined = path::join(folder, specifier);
        if matches!(path::name(specifier), "" | "." | "..") {
            joined.push('/');
        }
        let outcome = self.remembered((Question::Path, 0), &joined, || {
            if path::parts(&joined).any(|part| matches!(part, ".." | "node_modules")) {
                return Outcome::External;
            }
            self.found(self.file(&joined)).unwrap_or(NO_FILE)
        });
        if !matches!(outcome, Outcome::Unknown(_)) {
            return outcome;
        }
        // SvelteKit and React Router generate the types of a route, in a folder of their own.
        if specifier.starts_with("./$types") || specifier.starts_with("./+types/") {
            return Outcome::External;
        }
        // `rootDirs` and `moduleSuffixes` may still find it.
        let scope = self.scope(from);
        let Some(tsconfig) = &scope.tsconfig else { return NO_FILE };
        self.remembered((Question::PathUnderConfig(form), scope.id), &joined, || {
            self.found(self.attempt(folder, specifier, Some(tsconfig), form).ok())
                .unwrap_or(NO_FILE)
        })
    }

    fn remembered(
        &self,
        (question, scope): (Question, u64),
        text: &str,
        answer: impl FnOnce() -> Outcome,
    ) -> Outcome {
        static OUTCOMES: TreeSlot<(Question, u64, u64), Outcome> = TreeSlot::new();
        OUTCOMES.get(self.tree(), &(question, scope, text::digest(text)), answer)
    }

    fn found(&self, path: Option<String>) -> Option<Outcome> {
        self.tree().shared_file(&path?).cloned().map(Outcome::File)
    }

    fn attempt(
        &self,
        folder: &str,
        specifier: &str,
        tsconfig: Option<&TsConfig>,
        form: u8,
    ) -> Attempt {
        let (tree, resolvers, mut context) =
            (self.tree(), self.resolvers(), ResolveContext::default());
        let resolver = if form == REQUIRE { &resolvers.require } else { &resolvers.import };
        let folder = tree.root().join(folder);
        let resolved =
            unrecorded(|| resolver.resolve_with_context(folder, specifier, tsconfig, &mut context));
        if tree.records_reads() {
            self.depend_on(&context);
        }
        match resolved {
            Ok(resolution) => Ok(project_path(tree, resolution.path())),
            Err(error) => {
                let tried =
                    context.missing_dependencies.iter().map(|path| project_path(tree, path));
                Err((error, tried.collect()))
            }
        }
    }

    /// Records the paths that the resolver tried, since it may have answered from its own cache.
    fn depend_on(&self, context: &ResolveContext) {
        let tree = self.tree();
        for tried in context.file_dependencies.iter().chain(&context.missing_dependencies) {
            let path = project_path(tree, tried);
            if path::name(&path) == PACKAGE_JSON && tree.dir(path::parent(&path)).is_some() {
                self.packages.above(&path);
            } else {
                tree.holds(&path);
            }
        }
    }

    /// The file that a project path means, with or without its extension or `index`.
    fn file(&self, path: &str) -> Option<String> {
        let tree = self.tree();
        tree.dir(path::parent(path))?;
        let specifier = ["./", path].concat();
        if tree.records_reads() {
            return self.attempt("", &specifier, None, 0).ok();
        }
        let resolution = self.resolvers().import.resolve(tree.root(), &specifier);
        Some(project_path(tree, resolution.ok()?.path()))
    }

    /// The folder that the start of a glob names, such as `../pay/` or `@/pay/`.
    pub fn folder<'t>(&self, tree: &'t Tree, from: &str, specifier: &str) -> Option<&'t Dir> {
        if is_relative(specifier) {
            return tree.dir(&path::join(path::parent(from), specifier));
        }
        let (scope, inner) =
            (self.scope(from), [specifier.trim_end_matches('/'), "/file"].concat());
        let configs = scope.tsconfig.iter().chain(&scope.other_tsconfigs);
        let mapped = configs.flat_map(|it| it.resolve_path_alias_or_base_url(&inner));
        let aliased = scope.aliases(&inner).filter_map(To::into_path);
        let places = (tree.hints().aliased(&inner).into_iter())
            .chain(mapped.map(|place| project_path(tree, &place)))
            .chain(aliased)
            .chain(scope.below_roots(tree, &inner));
        places.into_iter().find_map(|place| tree.dir(path::parent(&place)))
    }

    /// What the project states comes first, and a tsconfig that no editor would find comes last.
    fn by_name(&self, scope: &Scope, specifier: &str, form: u8) -> Outcome {
        if let Some(place) = self.tree().hints().aliased(specifier) {
            return self.found(self.file(&place)).unwrap_or(NO_FILE);
        }
        let outcome = self.bare(scope, specifier, form);
        let (name, _) = split_name(specifier);
        let may_be_own = match outcome {
            Outcome::File(_) | Outcome::Unknown(&DIFFERS_BY_BUILD) => false,
            Outcome::External => {
                !has_outside_scheme(specifier)
                    && !nodejs_built_in_modules::BUILTINS.contains(&name)
                    && bare::declared(self.tree(), scope, name).is_none()
            }
            Outcome::Unknown(_) | Outcome::Undefined(_) => true,
        };
        let rooted =
            || scope.below_roots(self.tree(), specifier).iter().find_map(|it| self.file(it));
        if !may_be_own {
            // A bundler takes the file, and Node its own module. `src/redux` is no rival to `redux`.
            let is_contested = matches!(outcome, Outcome::External)
                && (specifier != name || bare::declared(self.tree(), scope, name).is_none())
                && rooted().is_some();
            return if is_contested {
                Outcome::Unknown(&"both a package and a file under a root have that name")
            } else {
                outcome
            };
        }
        let mut configs = scope.other_tsconfigs.iter();
        let mapped = || configs.find_map(|it| self.attempt("", specifier, Some(it), form).ok());
        self.found(rooted().or_else(mapped)).unwrap_or(outcome)
    }

    fn bare(&self, scope: &Scope, specifier: &str, form: u8) -> Outcome {
        let nearest = scope.packages.first();
        let folder = nearest.map_or("", |package| &package.folder);
        let (error, tried) = match self.attempt(folder, specifier, scope.tsconfig.as_deref(), form)
        {
            Ok(path) => {
                let source = nearest.and_then(|package| self.source(package, [&path]));
                return self.found(source.or(Some(path))).unwrap_or(NO_FILE);
            }
            Err(miss) => miss,
        };
        if scope.by_each_build(specifier).len() > 1 {
            return Outcome::Unknown(&DIFFERS_BY_BUILD);
        }
        let mut renamed = None;
        for to in scope.aliases(specifier) {
            match to {
                To::Path(place) => match self.found(self.file(&place)) {
                    Some(file) => return file,
                    None => continue,
                },
                To::Package(other) => _ = renamed.get_or_insert(other),
            }
        }
        if let Some(other) =
            renamed.as_deref().or(specifier.starts_with("jsr:").then_some(specifier))
        {
            return self.renamed(scope, other, form);
        }
        let (name, subpath) = split_name(specifier);
        if matches!(error, ResolveError::Builtin { .. }) || has_outside_scheme(specifier) {
            return Outcome::External;
        }
        if name == "$lib" {
            let file = self.file(&path::join(folder, &["src/lib", subpath].concat()));
            return self.found(file).unwrap_or(NO_FILE);
        }
        if specifier.starts_with('#') {
            return match (
                self.found(nearest.and_then(|package| self.source(package, &tried))),
                error,
            ) {
                (Some(source), _) => source,
                (None, ResolveError::NotFound(other)) if other.starts_with(is_name_start) => {
                    self.bare(scope, &other, form)
                }
                _ if bare::is_nuxt_module(scope, name) => Outcome::External,
                _ => NO_FILE,
            };
        }
        let member = self.in_workspace(scope, (name, subpath), form);
        member.unwrap_or_else(|| unresolved(self.tree(), scope, specifier))
    }

    /// An alias may lead to a member of the workspace, and so may Deno's `jsr:@shop/pay@1`.
    fn renamed(&self, scope: &Scope, specifier: &str, form: u8) -> Outcome {
        let (name, subpath) = split_name(specifier.trim_start_matches("jsr:"));
        let name =
            name.rsplit_once('@').map_or(name, |it| if it.0.is_empty() { name } else { it.0 });
        self.in_workspace(scope, (name, subpath), form).unwrap_or(Outcome::External)
    }

    fn in_workspace(
        &self,
        scope: &Scope,
        (name, subpath): (&str, &str),
        form: u8,
    ) -> Option<Outcome> {
        match self.packages.home(&scope.packages, name) {
            Home::At(package) => {
                // TypeScript may turn an `import` into a `require`.
                let exported = [form, REQUIRE].into_iter().find_map(|form| {
                    self.exported(&package, subpath, scope.tsconfig.as_deref(), form)
                });
                let unbuilt = Outcome::Unknown(&"its package has no such file, or is not built");
                self.found(exported.or_else(|| self.within(&package, subpath))).or(Some(unbuilt))
            }
            Home::Ambiguous => {
                Some(Outcome::Unknown(&"two packages of the workspace have its name"))
            }
            Home::Elsewhere => None,
        }
    }

    /// What a package offers under `subpath`, which is empty or starts with a slash.
    pub fn exported(
        &self,
        package: &Package,
        subpath: &str,
        tsconfig: Option<&TsConfig>,
        form: u8,
    ) -> Option<String> {
        let exports = &package.json["exports"];
        let attempt = match package.name() {
            _ if package.is_deno => {
                let only = exports.as_str().filter(|_| subpath.is_empty());
                let stated = only.or(exports[&*format!(".{subpath}")].as_str())?;
                return self.file(&path::join(&package.folder, stated));
            }
            Some(name) if !exports.is_null() => {
                self.attempt(&package.folder, &[name, subpath].concat(), tsconfig, form)
            }
            _ if subpath.is_empty() => self.attempt(&package.folder, "./", None, form),
            _ => return None,
        };
        match attempt {
            Ok(path) => Some(self.source(package, [&path]).unwrap_or(path)),
            Err((_, tried)) => self.source(package, &tried).or_else(|| {
                // Bundlers take this condition as the input that the other targets are built from.
                let stated = exports[&*format!(".{subpath}")]["source"].as_str()?;
                self.file(&path::join(&package.folder, stated))
            }),
        }
    }

    /// A path into a package, whether or not the package offers it.
    fn within(&self, package: &Package, subpath: &str) -> Option<String> {
        let path = (!subpath.is_empty()).then(|| path::join(&package.folder, subpath))?;
        let file = self.file(&path);
        self.source(package, [file.as_ref().unwrap_or(&path)]).or(file)
    }

    /// The one source file from which those of `outputs` that lie in a build folder are made.
    fn source<'p>(
        &self,
        package: &Package,
        outputs: impl IntoIterator<Item = &'p String>,
    ) -> Option<String> {
        let mut stems = BTreeSet::new();
        for output in outputs {
            let Some(mut rest) = path::inside(output, &package.folder) else { continue };
            // A file that is part of the project is an output only if its folder's name is clear.
            if self.tree().file(output).is_some() && !rest.starts_with("dist/") {
                continue;
            }
            while let Some((first, below)) = rest.split_once('/')
                && BUILD_FOLDERS.contains(&first.split('-').next().unwrap_or(first))
            {
                rest = below;
                stems.insert(without_extension(rest));
            }
        }
        let places =
            stems.iter().flat_map(|stem| ["src/", "source/", ""].map(|root| [root, stem].concat()));
        let sources: BTreeSet<String> = places
            .filter(|place| !BUILD_FOLDERS.contains(&path::parts(place).next().unwrap_or_default()))
            .filter_map(|place| self.file(&path::join(&package.folder, &place)))
            .filter(|source| path::extension(source) != "json")
            .collect();
        sources.first().filter(|_| sources.len() == 1).cloned()
    }
}
