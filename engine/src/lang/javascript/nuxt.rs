//! The functions and components that a file of a Nuxt app uses without importing them.

use std::collections::BTreeMap;
use std::sync::Arc;

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use itertools::Itertools;
use oxc_allocator::Allocator;
use oxc_ast::ast::{BindingIdentifier, IdentifierReference};
use oxc_ast_visit::Visit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::aliases::Aliases;
use super::{AUTO_IMPORT, script};
use crate::lang::{self, Import, MAX_SOURCE_BYTES, Resolution, Target, with_parser_stack};
use crate::path;
use crate::text::{self, Lines};
use crate::tree::{Dir, File, FileSlot, Query, Tree, TreeSlot, digest_of, unrecorded};

/// The files that offer each name, with what each calls it.
type Offers = FxHashMap<Box<str>, Vec<(Box<str>, bool)>>;

/// A file's free names change nothing unless the app offers one of them.
static OFFER: Query = Query {
    name: "nuxt auto-import",
    ask: |tree, side, name| digest_of(offers(tree, side).get(name)),
};

/// The outermost Nuxt app around the file, since its layers see each other.
fn app_of(tree: &Tree, path: &str) -> Option<Arc<Aliases>> {
    Aliases::above(tree, path).iter().rfind(|it| !it.nuxt_sources.is_empty()).cloned()
}

/// One import for each name that the file uses and does not declare.
pub fn free_names<'t>(tree: &Tree, file: &'t File) -> &'t [Import] {
    static FREE_NAMES: FileSlot<Vec<Import>> = FileSlot::new();
    if app_of(tree, file.path()).is_none_or(|app| app.has_auto_imports_off) {
        return &[];
    }
    let read = || read(file.path(), &tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default());
    unrecorded(|| FREE_NAMES.get(file, || with_parser_stack(read)))
}

/// The files that offer `names` to the one at `from`. Other names are Nuxt's own, or globals.
pub fn resolve<'a>(
    tree: &'a Tree,
    from: &str,
    names: impl Iterator<Item = &'a str>,
) -> Option<Resolution<'a>> {
    let app = app_of(tree, from)?;
    let inside = path::inside(from, &app.folder)?;
    let is_server = path::parts(inside).take(3).any(|part| part == "server");
    let side = path::join(&app.folder, if is_server { "server" } else { "app" });
    let (offers, mut targets) = (unrecorded(|| offers(tree, &side)), Vec::new());
    for name in names {
        tree.depend_on(&OFFER, &side, name);
        let found = offers.get(name).map_or(&[][..], |it| it);
        let nearest = found.iter().max_set_by_key(|(file, _)| path::shared_depth(file, from));
        match nearest[..] {
            [] => {}
            [(file, _)] if **file == *from => {}
            [(file, is_default)] => {
                let name = if *is_default { "default" } else { name };
                targets.extend(tree.file(file).map(|file| Target::file(file, [name])));
            }
            _ => return Some(Resolution::Unknown("several files offer that auto-import".into())),
        }
    }
    Some(Resolution::Found(targets))
}

/// `side` is the app's folder and then `server` or `app`.
fn offers(tree: &Tree, side: &str) -> Arc<Offers> {
    static OFFERS: TreeSlot<String, Arc<Offers>> = TreeSlot::new();
    OFFERS.get(tree, side, || {
        let (mut offers, (top, side)) = (Offers::default(), path::split(side));
        let layers = tree.dir(&path::join(top, "layers")).into_iter().flat_map(Dir::dirs);
        for folder in std::iter::once(top).chain(layers.map(Dir::path)) {
            let settings = Aliases::above(tree, &path::join(folder, "nuxt.config.ts"));
            let Some(layer) = settings.first().filter(|it| it.folder == folder) else { continue };
            let mut scanned =
                ["shared/utils", "shared/types"].map(|it| path::join(folder, it)).to_vec();
            if side == "server" {
                scanned.push(path::join(folder, "server/utils"));
            }
            for source in layer.nuxt_sources.iter().filter(|_| side != "server") {
                let added = layer.auto_imported.iter().map(|it| it.trim_start_matches(['~', '@']));
                scanned
                    .extend(added.chain(["composables", "utils"]).map(|it| path::join(source, it)));
                add_components(tree.dir(&path::join(source, "components")), &mut offers);
            }
            let dirs = scanned.iter().map(|glob| match path::name(glob) {
                name if name.contains('.') => path::parent(glob),
                _ => glob,
            });
            let files = dirs.flat_map(|glob| tree.dirs_matching(glob)).flat_map(Dir::files);
            files.for_each(|file| add_exports(tree, file, &mut offers));
        }
        offers.into()
    })
}

fn offer(offers: &mut Offers, name: &str, file: &File, is_default: bool) {
    let files = offers.entry(name.into()).or_default();
    if files.iter().all(|(known, _)| **known != *file.path()) {
        files.push((file.path().into(), is_default));
    }
}

fn add_exports(tree: &Tree, file: &File, offers: &mut Offers) {
    if !matches!(path::extension(file.name()), "ts" | "js" | "mts" | "mjs")
        || lang::is_test(file.name())
    {
        return;
    }
    let (mut pending, mut seen) = (vec![file], FxHashSet::from_iter([file.path()]));
    while let Some(source) = pending.pop() {
        let outline = lang::outline(tree, source);
        let defined = outline.symbols.iter().filter(|it| it.is_public && it.parent.is_none());
        for name in defined.map(|it| &it.name).chain(outline.reexports.iter().map(|it| &it.name)) {
            if **name == *"default" && source.path() == file.path() {
                offer(offers, &path::stem(file.name()).to_lower_camel_case(), file, true);
            } else if outline.glob.includes(name) {
                offer(offers, name, file, false);
            }
        }
        for wildcard in outline.reexports.iter().filter(|it| *it.name == *Import::ANY_NAME) {
            if let Resolution::Found(targets) =
                super::resolve::import(tree, source.path(), &wildcard.import)
            {
                let files = targets.iter().filter_map(|it| tree.file(it.place.path()));
                pending.extend(files.filter(|it| seen.insert(it.path())));
            }
        }
    }
}

/// `pay/FeeRow.vue` and `pay/PayFeeRow.vue` are both `PayFeeRow`.
fn add_components(top: Option<&Dir>, offers: &mut Offers) {
    let Some(top) = top else { return };
    let is_component = |file: &&File| matches!(path::extension(file.name()), "vue" | "tsx" | "jsx");
    for file in top.files_below().filter(is_component) {
        let folders = path::inside(path::parent(file.path()), top.path()).unwrap_or_default();
        let own = file.name().split('.').next().filter(|it| *it != "index").unwrap_or_default();
        let (prefix, own) = (folders.to_snake_case() + "_", own.to_snake_case() + "_");
        let starts = std::iter::once(0).chain(prefix.match_indices('_').map(|(at, _)| at + 1));
        let kept =
            starts.into_iter().find(|at| own.starts_with(&prefix[*at..])).unwrap_or_default();
        let name = [&prefix[..kept], &own].concat().to_upper_camel_case();
        offer(offers, &["Lazy", &name].concat(), file, true);
        offer(offers, &name, file, true);
    }
}

#[derive(Default)]
struct Names {
    offset: usize,
    /// Where each is first used.
    used: BTreeMap<String, std::ops::Range<usize>>,
    declared: FxHashSet<String>,
}

impl<'a> Visit<'a> for Names {
    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        let bytes = self.offset + it.span.start as usize..self.offset + it.span.end as usize;
        self.used.entry(it.name.to_string()).or_insert(bytes);
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.declared.insert(it.name.to_string());
    }
}

fn read(path: &str, text: &str) -> Vec<Import> {
    let (mut names, scripts) = (Names::default(), script::scripts(path, text));
    for script in &scripts {
        let arena = Allocator::new();
        names.offset = script.offset;
        let parsed = script.parse(&arena, script.whole(), script.dialect);
        parsed.program.iter().for_each(|program| names.visit_program(program));
    }
    if path.ends_with(".vue") {
        let mut skipped = script::comments(path, text);
        skipped.extend(scripts.iter().map(|it| it.offset..it.offset + it.text.len()));
        add_template_names(text, skipped, &mut names);
    }
    let free = names.used.iter().filter(|(name, _)| !names.declared.contains(*name));
    let mut lines = Lines::new(text);
    let import = |(name, bytes): (&String, &std::ops::Range<usize>)| {
        let mut import = Import::new(name, []).at(lines.span(bytes.clone()));
        import.form = AUTO_IMPORT;
        import
    };
    free.sorted_by_key(|(_, bytes)| bytes.start).map(import).collect()
}

/// The tags of components, and the functions that are called.
fn add_template_names(text: &str, mut skipped: Vec<std::ops::Range<usize>>, names: &mut Names) {
    let style = text.find("\n<style").map(|start| start..text.rfind("</style>").unwrap_or(start));
    skipped.extend(style);
    skipped.sort_by_key(|range| range.start);
    let mut start = 0;
    for gap in skipped.into_iter().chain(std::iter::once(text.len()..text.len())) {
        for (at, word) in text::words(&text[start..gap.start.max(start)]) {
            let (before, rest) = text.split_at(start + at);
            let tag = before
                .ends_with('<')
                .then(|| rest.split(|c: char| !text::is_word(c) && c != '-').next())
                .flatten();
            let name = match tag {
                Some(tag) if tag.contains(|c: char| c == '-' || c.is_uppercase()) => {
                    tag.to_upper_camel_case()
                }
                None if rest[word.len()..].starts_with('(') && !before.ends_with(['.', '$']) => {
                    word.into()
                }
                _ => continue,
            };
            names
                .used
                .entry(name)
                .or_insert(before.len()..before.len() + tag.unwrap_or(word).len());
        }
        start = start.max(gap.end);
    }
}
