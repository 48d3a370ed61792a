//! A Go file's imports, each with the selectors that the file uses.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::selectors;
use crate::lang::reader::kind::WORD;
use crate::lang::reader::{TokenRange, Tokens};
use crate::lang::{Import, Imports};
use crate::text::{self, Lines};

/// The `form` of an import whose package's name the path does not show. Its names are all the
/// selectors that no other import claims, as `qualifier.Name`.
pub const QUALIFIED: u8 = 1;

/// The most such imports in a file, since the unclaimed selectors are copied for each of them.
const MAX_QUALIFIED: usize = 16;

struct Spec<'a> {
    /// The tokens of the alias and the path.
    tokens: TokenRange,
    alias: Option<&'a str>,
    path: &'a str,
}

pub fn read(text: &str, tokens: &mut Tokens) -> Imports {
    let specs = specs(tokens);
    let selectors = selectors::read(tokens);
    let mut used: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for (qualifier, name) in &selectors {
        used.entry(qualifier).or_default().push(name);
    }
    let aliases: FxHashSet<&str> = specs.iter().filter_map(|spec| spec.alias).collect();
    let claim = |spec: &Spec| {
        let usual = Some(usual_name(spec.path)).filter(|name| !aliases.contains(name));
        used.remove(spec.alias.or(usual)?)
    };
    let claimed: Vec<Option<Vec<&str>>> = specs.iter().map(claim).collect();
    let unclaimed = selectors.iter().filter(|(qualifier, _)| used.contains_key(qualifier));
    let unclaimed: Vec<String> =
        unclaimed.map(|(qualifier, name)| [qualifier, ".", name].concat()).collect();

    let (mut lines, mut qualified) = (Lines::new(text), 0..MAX_QUALIFIED);
    let import = |(spec, names): (&Spec, Option<Vec<&str>>)| {
        let path = tokens.offset(spec.tokens.end - 1);
        let span = lines.anchored_span(path, tokens.bytes(spec.tokens.clone()));
        let import = match (spec.alias, names) {
            (_, Some(names)) => Import::new(spec.path, names),
            // Go refuses an import that is not used, so this one goes by another name.
            (None, None) if qualified.next().is_some() => {
                let mut import = Import::new(spec.path, unclaimed.iter().map(String::as_str));
                import.form = QUALIFIED;
                import
            }
            (None | Some("."), None) => Import::new(spec.path, [Import::ANY_NAME]),
            (Some(_), None) => Import::new(spec.path, []),
        };
        import.at(span)
    };
    let mut list: Vec<Import> = specs.iter().zip(claimed).map(import).collect();
    // The compiler takes the directive only in a file that imports `unsafe`.
    if specs.iter().any(|spec| spec.path == "unsafe") {
        list.extend(linked_names(text, tokens));
        list.sort_by_key(|import| import.span.line);
    }
    Imports::new(list, tokens.problem.clone())
}

/// The path of each imported package, by the name that the file knows it by.
pub fn packages<'a>(tokens: &mut Tokens<'a>) -> FxHashMap<&'a str, &'a str> {
    let named = |spec: Spec<'a>| (spec.alias.unwrap_or_else(|| usual_name(spec.path)), spec.path);
    specs(tokens).into_iter().map(named).collect()
}

/// `//go:linkname local example.com/m/b.F` takes `F` from that package without an import.
fn linked_names(text: &str, tokens: &Tokens) -> Vec<Import> {
    let mut lines = Lines::new(text);
    let linked = |comment: &Range<usize>| {
        let directive = text[comment.clone()].strip_prefix("//go:linkname ")?;
        let symbol = directive.split_whitespace().nth(1)?;
        let last_part = symbol.rfind('/')?;
        let (path, name) = symbol.split_at(last_part + symbol[last_part..].find('.')?);
        let (_, name) = text::words(name).next()?;
        Some(Import::new(path, [name]).at(lines.span(comment.clone())))
    };
    tokens.comments.iter().filter_map(linked).collect()
}

/// `yaml` for `gopkg.in/yaml.v3`, `example.com/go-yaml` and `example.com/yaml/v3`.
fn usual_name(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let last = parts.next().unwrap_or(path);
    let is_version = last.strip_prefix('v').is_some_and(|major| major.parse::<u32>().is_ok());
    let name = parts.next().filter(|_| is_version).unwrap_or(last).trim_start_matches("go-");
    name.split(['.', '-']).next().unwrap_or(name)
}

/// `import` is a keyword, so every one counts, whatever bracket was left open before it.
fn specs<'a>(tokens: &mut Tokens<'a>) -> Vec<Spec<'a>> {
    let (mut specs, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        at += 1;
        if tokens.word(at - 1) != Some("import") {
            continue;
        }
        let is_list = tokens.kind(at) == b'(';
        let end = if is_list { tokens.inside(at).end } else { tokens.find(at..tokens.len(), b";") };
        for run in tokens.split(at + usize::from(is_list)..end, b';').collect::<Vec<_>>() {
            let has_alias = matches!(tokens.kind(run.start), WORD | b'.');
            let literal = run.start + usize::from(has_alias);
            let path = tokens.string(literal).filter(|path| !path.is_empty());
            let alias = has_alias.then(|| tokens.text(run.start));
            specs.extend(path.map(|path| Spec { tokens: run.start..literal + 1, alias, path }));
            if path.is_none() || literal + 1 != run.end {
                tokens.report_problem(run.start, "an import is malformed");
            }
        }
        at = end;
    }
    specs
}
