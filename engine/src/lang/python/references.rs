//! Modules and models that Django names in strings, as in `ForeignKey("orders.Order")`. What such a
//! string means depends on the settings, so one that may lead into another folder is unjudged.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::scan::Scan;
use super::{Code, REFERENCE};
use crate::lang::{Import, Resolution};
use crate::path;
use crate::text::is_word;
use crate::tree::Tree;

static CALLS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let calls = [
        "ForeignKey(",
        "OneToOneField(",
        "ManyToManyField(",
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
    if !imports.iter().any(|import| import.specifier().starts_with("django.")) {
        return found;
    }
    for call in CALLS.find_iter(text) {
        let next = scan.skipped.partition_point(|range| range.end as usize <= call.start());
        let is_code = scan.skipped.get(next).is_none_or(|it| it.start as usize > call.start());
        if !is_code || text[..call.start()].ends_with(is_word) {
            continue;
        }
        let argument = text[call.end()..].trim_start().trim_start_matches("to=");
        let Some(literal) = argument.strip_prefix(['"', '\'']) else { continue };
        let rest = literal.trim_start_matches(|c| is_word(c) || c == '.');
        let name = &literal[..literal.len() - rest.len()];
        // A model without the label of an app is one of the same app.
        let has_label = name.contains('.') || text[call.range()].starts_with("get_model");
        if has_label && rest.starts_with(['"', '\'']) {
            let span = code.span(call.start(), call.start()..text.len() - rest.len() + 1);
            let mut import = Import::new(name, [Import::ANY_NAME]).at(span);
            import.form = REFERENCE;
            found.push(import);
        }
    }
    found
}

pub fn resolve<'a>(tree: &Tree, from: &str, import: &Import) -> Resolution<'a> {
    let mut parts = import.specifier().split('.');
    let (head, next) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let leads_elsewhere = tree.dirs_named(head).into_iter().any(|dir| {
        let named = dir.dir(next).unwrap_or(dir);
        !path::is_inside(from, named.path()) && named.files().any(|it| it.name().ends_with(".py"))
    });
    // A migration names the models as they once were.
    if leads_elsewhere && path::name(path::parent(from)) != "migrations" {
        return Resolution::Unknown("Django looks it up by name at run time".into());
    }
    Resolution::External
}
