//! Where a file uses the strings that other concepts own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, Match};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::namesakes::Context;

use crate::lang::{self, Imports, MAX_SOURCE_BYTES};
use crate::path;
use crate::project::Project;
use crate::spec::{Kind, Spec};
use crate::text::{self, Lines, Span, is_word};
use crate::tree::{File, KeyedFileSlot, LastSlot, SpecsSlot, digest_of, unrecorded};

/// Every string under an `owns` in the project, sorted, with the paths of the specs that list it.
struct Strings {
    owners: Vec<(String, Vec<String>)>,
    searcher: AhoCorasick,
    digest: u64,
}

impl Strings {
    fn of(project: &Project) -> Option<&Strings> {
        static STRINGS: SpecsSlot<Option<Arc<Strings>>> = SpecsSlot::new();
        // Most edits to a spec leave the strings as they are, and a searcher is slow to build.
        static LATEST: LastSlot<u64, Option<Arc<Strings>>> = LastSlot::new();
        let collect = || {
            let listed = || {
                let concepts = project.catalog().of_kind(Kind::Concept);
                concepts.flat_map(|spec| spec.owns.iter().map(|owned| (&owned.text, &spec.path)))
            };
            let digest = digest_of(Vec::from_iter(listed()));
            LATEST.get(&project.tree, digest, || {
                let mut owners: BTreeMap<String, Vec<String>> = BTreeMap::new();
                for (string, spec) in listed() {
                    owners.entry(string.clone()).or_default().push(spec.clone());
                }
                owners.first_key_value()?;
                let searcher = AhoCorasick::new(owners.keys()).ok()?;
                Some(Strings { owners: owners.into_iter().collect(), searcher, digest }.into())
            })
        };
        STRINGS.get(&project.tree, collect).as_deref()
    }
}

/// Differs between snapshots in which other strings are owned, or by other concepts.
pub fn digest(project: &Project) -> u64 {
    Strings::of(project).map_or(0, |strings| strings.digest)
}

/// A use of a string that another concept owns.
#[derive(PartialEq)]
pub struct DataUse {
    pub span: Span,
    pub string: Box<str>,
    /// The path of its owner's spec.
    pub owner: Box<str>,
    /// A digest of the line's text.
    pub fingerprint: u64,
}

/// Nearly every file has none, and then this takes no more room than a pointer.
pub type DataUses = Option<Arc<Vec<DataUse>>>;

/// The file's uses of other concepts' strings. They are kept with it, like its imports, so that
/// they outlast its text on the disk.
pub fn uses_in(project: &Project, file: &File) -> DataUses {
    static USES: KeyedFileSlot<u64, DataUses> = KeyedFileSlot::new();
    let user = project.owner(file.path()).filter(|user| user.problem.is_none())?;
    let search = Search { strings: Strings::of(project)?, user };
    let key = xxh3_64_with_seed(user.path.as_bytes(), search.strings.digest);
    unrecorded(|| USES.get(&project.tree, file, key, || search.in_file(project, file)))
}

/// The uses that `file` would have if `user` owned it.
pub fn uses_if_owned_by(project: &Project, user: &Spec, file: &File) -> DataUses {
    Search { strings: Strings::of(project)?, user }.in_file(project, file)
}

/// The owned strings, as one concept's files meet them.
struct Search<'a> {
    strings: &'a Strings,
    user: &'a Spec,
}

impl Search<'_> {
    fn in_file(&self, project: &Project, file: &File) -> DataUses {
        let text = project.tree.read(file, MAX_SOURCE_BYTES);
        let imports = lang::imports_in(file, &text);
        let uses = self.find(file.path(), &text.ok()?, imports);
        (!uses.is_empty()).then(|| uses.into())
    }

    fn find(&self, path: &str, text: &str, imports: &Imports) -> Vec<DataUse> {
        let found = self.strings.searcher.find_overlapping_iter(text);
        let mut hits: Vec<_> = found.filter(|hit| is_whole_word(text, hit.range())).collect();
        hits.sort_by_key(|hit| (hit.start(), Reverse(hit.end())));
        // `prisma.order` within `prisma.order.item` is the longer string's to judge.
        let mut reach = 0;
        hits.retain(|hit| {
            let is_longest = hit.end() > reach;
            reach = reach.max(hit.end());
            is_longest
        });
        hits.retain(|hit| {
            !self.strings.owners[hit.pattern()]
                .1
                .iter()
                .any(|owner| path::is_inside(&self.user.path, path::parent(owner)))
        });
        if hits.is_empty() {
            return Vec::new();
        }

        let inert = lang::of(path)
            .map(|language| lang::with_parser_stack(|| language.inert_ranges(path, text)));
        let mut inert = inert.unwrap_or_default();
        inert.sort_by_key(|range| range.start);
        let mut inert = inert.into_iter().peekable();
        hits.retain(|hit| {
            while inert.next_if(|range| range.end <= hit.start()).is_some() {}
            inert.peek().is_none_or(|range| range.start > hit.start())
        });
        drop_namesakes(&mut hits, path, text, imports);
        let mut lines = Lines::new(text);
        let mut uses: Vec<DataUse> = Vec::new();
        for hit in hits {
            let (string, owners) = &self.strings.owners[hit.pattern()];
            let span = lines.span(hit.range());
            let mut on_line = uses.iter().rev().take_while(|used| used.span.line == span.line);
            if on_line.any(|used| *used.string == **string)
                || is_in_specifier(text, hit.range(), span.line, imports)
            {
                continue;
            }
            let fingerprint = text::digest(around(text, hit.range(), |c| c != '\n').trim());
            let (string, owner) = (string.as_str().into(), owners[0].as_str().into());
            uses.push(DataUse { span, string, owner, fingerprint });
        }
        uses
    }
}

/// A table's name is often a good name for a variable too.
fn drop_namesakes(hits: &mut Vec<Match>, path: &str, text: &str, imports: &Imports) {
    const REACH: usize = 200;
    if path::extension(path) == "sql" {
        return;
    }
    let context = |hit: &Match| Context {
        before: &text[text.floor_char_boundary(hit.start().saturating_sub(REACH))..hit.start()],
        after: &text[hit.end()..],
    };
    let mut lines = Lines::new(text);
    let declarations = hits.iter().filter(|hit| context(hit).declares()).filter(|hit| {
        let line = lines.at(hit.start());
        imports.list.binary_search_by_key(&line, |import| import.span.line).is_err()
    });
    let declared: HashSet<_> = declarations.map(Match::pattern).collect();
    hits.retain(|hit| {
        let is_own_name =
            declared.contains(&hit.pattern()) && text[hit.range()].chars().all(is_word);
        !is_own_name || context(hit).is_no_variable()
    });
}

fn is_whole_word(text: &str, hit: Range<usize>) -> bool {
    let (before, string, after) = (&text[..hit.start], &text[hit.clone()], &text[hit.end..]);
    let follows_escape = ["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape));
    !(before.ends_with(is_word) && !follows_escape && string.starts_with(is_word)
        || string.ends_with(is_word) && after.starts_with(is_word))
}

/// The `orders` of `import "../orders/service"` is a folder, not the table.
fn is_in_specifier(text: &str, hit: Range<usize>, line: u32, imports: &Imports) -> bool {
    let word = around(text, hit.clone(), |c| !c.is_whitespace() && !"\"'`(){},;".contains(c));
    let imports = &imports.list;
    let near = imports[..imports.partition_point(|import| import.span.line <= line + 1)]
        .iter()
        .rev()
        .take(8);
    near.into_iter().any(|import| {
        let is_more_than_the_string = word.len() > hit.len();
        (import.span.line == line || is_more_than_the_string)
            && import.specifier().starts_with(word)
            || import.span.line == line && word.starts_with(import.specifier())
    })
}

/// The hit, widened by the characters that `belongs` accepts, within reason.
fn around(text: &str, hit: Range<usize>, belongs: impl Fn(char) -> bool) -> &str {
    const MAX_CHARS: usize = 200;
    let width = |chars: &mut dyn Iterator<Item = char>| -> usize {
        chars.take(MAX_CHARS).take_while(|c| belongs(*c)).map(char::len_utf8).sum()
    };
    &text[hit.start - width(&mut text[..hit.start].chars().rev())
        ..hit.end + width(&mut text[hit.end..].chars())]
}
