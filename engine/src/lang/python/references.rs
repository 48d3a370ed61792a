//! Modules and models that Django and Celery name in strings, as in `ForeignKey("orders.Order")`.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use itertools::Itertools;

use super::module::Module;
use super::scan::Scan;
use super::{Code, MODEL, REFERENCE, TASK};
use crate::lang::{self, Import, Resolution, Target};
use crate::path;
use crate::text::is_word;
use crate::tree::{Dir, File, FileSlot, NameIndex, NameKey, Tree};

const SEND_TASK: &str = "send_task(";

static CALLS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let calls = [
        "ForeignKey(",
        "OneToOneField(",
        "ManyToManyField(",
        "ParentalKey(",
        "to=",
        "through=",
        "sender=",
        SEND_TASK,
        "get_model(",
        "import_string(",
        "include(",
    ];
    // Only a leftmost search can use the vectorised prefilter.
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(calls);
    searcher.expect("a few short strings fit")
});

pub fn read(code: &mut Code, scan: &Scan, imports: &[Import]) -> Vec<Import> {
    let (text, mut found) = (code.text, Vec::new());
    let has_django = imports.iter().any(|it| it.specifier().split('.').next() == Some("django"));
    if !has_django && memchr::memmem::find(text.as_bytes(), SEND_TASK.as_bytes()).is_none() {
        return found;
    }
    for call in CALLS.find_iter(text).filter(|it| has_django || text[it.range()] == *SEND_TASK) {
        let next = scan.skipped.partition_point(|range| range.end as usize <= call.start());
        let is_code = scan.skipped.get(next).is_none_or(|it| it.start as usize > call.start());
        if !is_code || text[..call.start()].ends_with(is_word) {
            continue;
        }
        let Some((mut import, rest)) = reference(&text[call.range()], &text[call.end()..]) else {
            continue;
        };
        import.span = code.span(call.start(), call.start()..text.len() - rest.len()).into();
        found.push(import);
    }
    found
}

/// What the call names with the first of its `arguments`, and the text after that.
fn reference<'t>(call: &str, arguments: &'t str) -> Option<(Import, &'t str)> {
    let (first, rest) = literal(arguments.trim_start().trim_start_matches('('))?;
    let (specifier, name, form, rest) = match (call, first.rsplit_once('.')) {
        ("include(", Some(_)) => (first, Import::ANY_NAME, REFERENCE, rest),
        ("import_string(", Some((module, name))) => (module, name, REFERENCE, rest),
        (SEND_TASK, Some((module, name))) => (module, name, TASK, rest),
        (_, Some((label, model))) if !label.contains('.') => (label, model, MODEL, rest),
        ("get_model(", None) => {
            let (model, rest) = literal(rest.trim_start().strip_prefix(',')?)?;
            (first, model, MODEL, rest)
        }
        // A model without the label of an app is one of the same app.
        _ => return None,
    };
    let mut import = Import::new(specifier, [name]);
    import.form = form;
    Some((import, rest)).filter(|_| !specifier.is_empty() && !specifier.starts_with('.'))
}

/// The dotted name in the string that `text` starts with, and the text after it.
fn literal(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start().trim_start_matches("app_label=").trim_start_matches("model_name=");
    let inside = text.strip_prefix(['"', '\''])?;
    let rest = inside.trim_start_matches(|c| is_word(c) || c == '.');
    Some((&inside[..inside.len() - rest.len()], rest.strip_prefix(['"', '\''])?))
}

/// A migration names the models as they once were.
pub fn is_in_migration(path: &str) -> bool {
    path::name(path::parent(path)) == "migrations"
}

/// An app's label is the name of its folder, unless its `apps.py` gives another.
pub static LABELS: NameIndex = NameIndex::new(|path| path::name(path) == "apps.py", labels);

fn labels(tree: &Tree, file: &File) -> Vec<NameKey> {
    static KEYS: FileSlot<Vec<NameKey>> = FileSlot::new();
    let read = || {
        let text = tree.read(file, lang::MAX_SOURCE_BYTES).unwrap_or_default();
        let values =
            text.lines().filter_map(|it| it.trim().strip_prefix("label")?.trim().strip_prefix('='));
        values.filter_map(literal).map(|(label, _)| NameKey::of(label)).collect()
    };
    KEYS.get(file, read).clone()
}

pub fn resolve_module<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    match super::resolve::resolve(tree, from, import) {
        Resolution::External => {
            unless_own(tree, from, import.specifier().split('.').next().unwrap_or_default())
        }
        resolution => resolution,
    }
}

/// A task is named for its function by default, but it may have been given any name.
pub fn resolve_task<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    match super::resolve::resolve(tree, from, import) {
        Resolution::External => Resolution::External,
        _ => Resolution::Unknown("Celery looks it up by name at run time".into()),
    }
}

/// What was not found is external, unless another folder of Python code has its app's name.
fn unless_own<'a>(tree: &Tree, from: &str, app: &str) -> Resolution<'a> {
    let is_app = |dir: &Dir| {
        !path::is_inside(from, dir.path()) && dir.files().any(|it| it.name().ends_with(".py"))
    };
    if tree.dirs_named(app).into_iter().any(is_app) {
        return Resolution::Unknown("Django looks it up by name at run time".into());
    }
    Resolution::External
}

pub fn resolve_model<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let (label, model) = (import.specifier(), import.names().next().unwrap_or_default());
    let labelled = LABELS.files(tree, NameKey::of(label)).into_iter();
    let mut apps = Vec::from_iter(labelled.filter_map(|file| tree.dir(path::parent(file.path()))));
    if apps.is_empty() {
        apps = tree.dirs_named(label);
    }
    let models = apps.into_iter().filter_map(|app| Module::folder(app).child(tree, "models")?.file);
    let models = models.filter(|file| !lang::is_test(file.path()) || lang::is_test(from));
    match models.max_set_by_key(|file| path::shared_depth(file.path(), from))[..] {
        [] => unless_own(tree, from, label),
        [file] if file.path() == from => Resolution::Found(Vec::new()),
        [file] => {
            let outline = lang::outline(tree, file);
            let names = || outline.names().chain(outline.imported.iter().map(|it| &*it.name));
            let may_be_globbed = || names().any(|it| it == Import::ANY_NAME).then_some(model);
            match names().find(|it| it.eq_ignore_ascii_case(model)).or_else(may_be_globbed) {
                Some(name) => Resolution::Found(vec![Target::file(file, [name])]),
                None => Resolution::Unknown("the app of that name defines no such model".into()),
            }
        }
        _ => Resolution::Unknown("several apps have that label".into()),
    }
}
