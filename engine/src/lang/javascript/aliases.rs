//! The aliases and roots that the settings of bundlers, frameworks and Deno define in one folder.

use std::sync::Arc;

use serde_json::Value;

use super::bundlers;
use crate::path;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};

pub const DENO_FILES: [&str; 2] = ["deno.json", "deno.jsonc"];

/// Each has its settings in a file such as `vite.config.ts`.
const TOOLS: [&str; 19] = [
    "astro",
    "babel",
    "craco",
    "docusaurus",
    "electron",
    "metro",
    "next",
    "nuxt",
    "quasar",
    "rolldown",
    "rollup",
    "rsbuild",
    "rspack",
    "svelte",
    "vite",
    "vue",
    "webpack",
    "wxt",
    "",
];

/// A project may keep the settings of its bundler in one of these.
const SETTINGS_FOLDERS: [&str; 5] = ["config", "configs", "build", "webpack", "config/webpack"];

#[derive(Clone, Hash)]
pub struct Alias {
    pub start: String,
    pub fit: Fit,
    pub to: To,
    /// A bundler's settings state it. Those of another build may state it otherwise.
    pub is_stated: bool,
}

/// What may follow the start of an alias.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Fit {
    Nothing,
    Subpath,
    Anything,
}

#[derive(Clone, Hash)]
pub enum To {
    /// A project path. It ends in a slash if it was written so.
    Path(String),
    /// Another specifier, such as `npm:zod@3`.
    Package(String),
}

impl To {
    pub fn into_path(self) -> Option<String> {
        if let To::Path(place) = self { Some(place) } else { None }
    }
}

#[derive(Default, Clone, Hash)]
pub struct Aliases {
    /// A digest of these and of those in the folders above.
    pub id: u64,
    pub folder: String,
    pub list: Vec<Alias>,
    /// Those of an import map's `scopes`, each with the folder that it holds for.
    pub scoped: Vec<(String, Alias)>,
    /// The folders in which a bare specifier is looked for.
    pub roots: Vec<String>,
    /// The folders that a path which starts with a slash means, besides `folder`.
    pub served: Vec<String>,
    /// The tsconfigs under other names, which no editor would find.
    pub tsconfigs: Vec<String>,
    /// Where the Nuxt app in this folder may have its source.
    pub nuxt_sources: Vec<String>,
    /// The folders that its settings add to those whose exports need no import.
    pub auto_imported: Vec<String>,
    pub has_auto_imports_off: bool,
}

/// Whether a file of this name holds the settings of a tool in [`TOOLS`].
pub fn is_settings(name: &str) -> bool {
    let (tool, rest) = name.split_once('.').unwrap_or_default();
    let is_marked = || match tool {
        "" => rest == "babelrc" || rest.starts_with("babelrc."),
        "webpack" => rest.contains('.') && !rest.contains("test") && !rest.contains("spec"),
        "electron" => rest.starts_with("vite.config."),
        _ => rest.starts_with("config.") || rest.starts_with("conf."),
    };
    is_marked()
        && TOOLS.contains(&tool)
        && matches!(
            path::extension(name),
            "js" | "ts" | "mjs" | "mts" | "cjs" | "cts" | "json" | "babelrc"
        )
}

fn is_other_tsconfig(name: &str) -> bool {
    name.ends_with(".json")
        && name.contains("tsconfig")
        && name != "tsconfig.json"
        && !["test", "spec", "e2e", "eslint"].iter().any(|word| name.contains(word))
}

impl Alias {
    /// `written` may end in webpack's `$`, in SvelteKit's `/*`, or in a slash as in an import map.
    pub fn new(written: &str, to: To) -> Alias {
        let (start, fit) = match written.strip_suffix('$').filter(|it| !it.is_empty()) {
            Some(start) => (start, Fit::Nothing),
            None if written.ends_with("/*") => (written.trim_end_matches('*'), Fit::Anything),
            None if written.ends_with('/') => (written, Fit::Anything),
            None => (written, Fit::Subpath),
        };
        Alias { start: start.into(), fit, to, is_stated: false }
    }

    /// What the alias makes of `specifier`, if it applies.
    pub fn apply(&self, specifier: &str) -> Option<To> {
        let rest = specifier.strip_prefix(&self.start)?;
        let fits = rest.is_empty()
            || self.fit == Fit::Anything
            || self.fit == Fit::Subpath && rest.starts_with('/');
        fits.then(|| match &self.to {
            To::Path(place) if self.start.ends_with('/') => To::Path(path::join(place, rest)),
            To::Path(place) => To::Path(path::join("", &[place, rest].concat())),
            To::Package(name) => To::Package([name, rest].concat()),
        })
    }
}

static ALIASES: Query = Query {
    name: "bundler aliases",
    ask: |tree, folder, _| digest_of(tree.dir(folder).and_then(|dir| Aliases::at(tree, dir))),
};

impl Aliases {
    /// Those that hold for the file at `path`, nearest first.
    pub fn above(tree: &Tree, path: &str) -> Arc<[Arc<Aliases>]> {
        static ABOVE: TreeSlot<String, Arc<[Arc<Aliases>]>> = TreeSlot::new();
        let folder = path::parent(path);
        ABOVE.get(tree, folder, || {
            let outer = if folder.is_empty() { [].into() } else { Aliases::above(tree, folder) };
            tree.depend_on(&ALIASES, folder, "");
            let own = unrecorded(|| Aliases::at(tree, tree.dir(folder)?));
            let scoped = outer.iter().chain(&own).flat_map(|it| &it.scoped);
            let scoped = Vec::from_iter(scoped.filter(|it| it.0 == folder).map(|it| it.1.clone()));
            if own.is_none() && scoped.is_empty() {
                return outer;
            }
            let mut own = own.map(Arc::unwrap_or_clone).unwrap_or_default();
            own.folder = folder.into();
            own.list.splice(..0, scoped);
            own.id = digest_of((&own, outer.first().map(|it| it.id)));
            std::iter::once(Arc::new(own)).chain(outer.iter().cloned()).collect()
        })
    }

    fn at(tree: &Tree, dir: &Dir) -> Option<Arc<Aliases>> {
        static BY_FOLDER: TreeSlot<String, Option<Arc<Aliases>>> = TreeSlot::new();
        BY_FOLDER.get(tree, dir.path(), || Aliases::read(tree, dir).map(Arc::new))
    }

    fn read(tree: &Tree, dir: &Dir) -> Option<Aliases> {
        let mut found = Aliases { folder: dir.path().into(), ..Aliases::default() };
        let mut is_project = dir.path().is_empty();
        for file in dir.files() {
            match file.name() {
                "package.json" => {
                    is_project = true;
                    found.read_package(tree, file.path());
                }
                name if DENO_FILES.contains(&name) => found.read_deno(tree, file.path()),
                name if is_settings(name) => found.read_settings(tree, file.path()),
                name if is_other_tsconfig(name) => found.tsconfigs.push(file.path().into()),
                _ => {}
            }
        }
        let folders = SETTINGS_FOLDERS.iter().filter(|_| is_project);
        let folders = folders.filter_map(|name| tree.dir(&path::join(dir.path(), name)));
        for file in folders.flat_map(Dir::files).filter(|file| is_settings(file.name())) {
            found.read_settings(tree, file.path());
        }
        let lists = [&found.roots, &found.served, &found.tsconfigs];
        (!found.list.is_empty()
            || !found.scoped.is_empty()
            || lists.iter().any(|it| !it.is_empty()))
        .then_some(found)
    }

    fn add(&mut self, written: &str, place: &str) {
        self.list.push(Alias::new(written, To::Path(path::join(&self.folder, place))));
    }

    /// A framework's own aliases come after those of its settings.
    fn read_settings(&mut self, tree: &Tree, file: &str) {
        let text = tree.manifest(file).unwrap_or_default();
        let known = self.list.len();
        let source = bundlers::read(tree, file, &text, self);
        self.list[known..].iter_mut().for_each(|alias| alias.is_stated = true);
        match path::name(file).split('.').next().unwrap_or_default() {
            "nuxt" => {
                self.auto_imported.extend(text.contains("@pinia/nuxt").then(|| "stores".into()));
                let usual = || ["app", ""].map(|name| path::join(&self.folder, name)).into();
                self.nuxt_sources = source.map_or_else(usual, |source| vec![source]);
                for source in self.nuxt_sources.clone() {
                    self.list.extend(["~", "@"].map(|it| Alias::new(it, To::Path(source.clone()))));
                }
                let fixed = [("~~", ""), ("@@", ""), ("#shared", "shared"), ("#server", "server")];
                fixed.iter().for_each(|(alias, place)| self.add(alias, place));
                self.add("#layers", "layers");
            }
            "vue" => self.add("@", "src"),
            "docusaurus" => self.add("@site", ""),
            "quasar" => {
                [("src", "src"), ("app", "")].iter().for_each(|(alias, to)| self.add(alias, to));
                for name in ["assets", "boot", "components", "layouts", "pages", "stores"] {
                    self.add(name, &["src/", name].concat());
                }
            }
            "vite" | "astro" => self.served.push(self.folder.clone()),
            _ => {}
        }
    }

    /// Parcel, `module-alias` and Babel take their aliases from here, and the Vue CLI needs no settings.
    fn read_package(&mut self, tree: &Tree, file: &str) {
        let text = tree.manifest(file).unwrap_or_default();
        if ["\"alias\"", "\"_moduleAliases\"", "\"module-resolver\""]
            .iter()
            .any(|it| text.contains(it))
        {
            bundlers::read(tree, file, &text, self);
        }
        if text.contains("\"@vue/cli-service\"") {
            self.add("@", "src");
        }
    }

    fn read_deno(&mut self, tree: &Tree, file: &str) {
        let read = |path: &str| super::package::jsonc(&tree.manifest(path).ok()?).ok();
        let settings = read(file).unwrap_or_default();
        let map_file = settings["importMap"].as_str().map(|it| path::join(&self.folder, it));
        let map = map_file.as_deref().and_then(read).unwrap_or(settings);
        let base = path::parent(map_file.as_deref().unwrap_or(file));
        self.list.extend(import_map(base, &map["imports"]));
        for (scope, imports) in map["scopes"].as_object().into_iter().flatten() {
            let aliases = import_map(base, imports).into_iter();
            self.scoped.extend(aliases.map(|alias| (path::join(base, scope), alias)));
        }
    }
}

/// The longest start comes first.
fn import_map(base: &str, imports: &Value) -> Vec<Alias> {
    let mut entries = Vec::from_iter(imports.as_object().into_iter().flatten());
    entries.sort_by_key(|(start, _)| std::cmp::Reverse(start.len()));
    let alias = |(start, target): (&String, &Value)| {
        let to = match target.as_str()? {
            place if place.starts_with('.') => To::Path(path::join(base, place)),
            name => To::Package(name.into()),
        };
        Some(Alias::new(start, to))
    };
    entries.into_iter().filter_map(alias).collect()
}
