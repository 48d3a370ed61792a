//! Which members a script uses of a module that it imports whole: `wipe`, in `orders.wipe()`.
//!
//! This reads the text and knows no scopes. A local that shadows an alias has a declaration, which
//! is no member access, so it counts as a use of the whole module and gives no false name.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast::{BindingPattern, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::collect::{Alias, Located, pattern_keys};
use super::scan::Literal;
use super::script::Script;
use super::tokens::{is_member, is_word, word_at, word_before};
use crate::lang::Import;
use crate::text::Shapes;
use crate::text::stops::{any_of, ascii_words, for_each_run};

/// Patterns may nest, and each is parsed by itself, so a longer one counts as taking everything.
const MAX_PATTERN_BYTES: usize = 4096;

struct Namespace<'a> {
    alias: Alias,
    /// `None` once the module is used whole, or a use is not understood.
    members: Option<FxHashSet<&'a str>>,
}

/// Replaces the `*` of each import that has an alias by the members that are used, where all of them
/// are known. `markup` is the rest of a component, in which any mention may be a use of the whole.
pub fn narrow(script: &Script, markup: [&str; 2], found: &mut [Located]) {
    if found.iter().all(|located| located.alias.is_none()) || script.scan().is_doubtful {
        return;
    }
    let arena = Allocator::new();
    let name_of = |alias: &Alias| &script.text.as_bytes()[alias.name.clone()];
    let mut namespaces = FxHashMap::default();
    for alias in found.iter().filter_map(|located| located.alias.clone()) {
        // Of two imports with one alias, the other's declaration counts as a use of the whole.
        let members = Some(FxHashSet::default());
        namespaces.insert(name_of(&alias), Namespace { alias, members });
    }
    let shapes = Shapes::of(namespaces.keys().copied());
    for_each_word(&shapes, script.text, &script.scan().literals, |at, word| {
        if let Some(namespace) = namespaces.get_mut(word)
            && namespace.note_use(script, &arena, at..at + word.len()).is_none()
        {
            namespace.members = None;
        }
    });
    for text in markup {
        for_each_word(&shapes, text, &[], |_, word| _ = namespaces.remove(word));
    }
    for Located { import, alias, .. } in found {
        let namespace = alias.as_ref().and_then(|alias| namespaces.get(name_of(alias)));
        let members = namespace.and_then(|namespace| namespace.members.as_ref());
        let Some(members) = members.filter(|members| !members.is_empty()) else { continue };
        let listed = import.names().filter(|name| *name != Import::ANY_NAME);
        // The names are sorted so that moving code about leaves the import the same.
        let mut names: Vec<&str> = listed.chain(members.iter().copied()).collect();
        names.sort_unstable();
        names.dedup();
        *import = import.with_names(names);
    }
}

impl<'a> Namespace<'a> {
    /// Adds the members that the mention at `word` takes. Returns `None` if they are not certain.
    fn note_use(
        &mut self,
        script: &Script<'a>,
        arena: &'a Allocator,
        word: Range<usize>,
    ) -> Option<()> {
        let (members, text) = (self.members.as_mut()?, script.text.as_bytes());
        if word == self.alias.name || is_member(text, word.start) {
            return Some(());
        }
        let previous = script.scan().previous_token_end(text, word.start);
        let touches_previous = previous == word.start;
        match text[..previous] {
            // The word is a private field, or the flags of a regular expression.
            [.., b'#'] => return Some(()),
            [.., b'/'] if touches_previous && !script.scan().is_code(previous - 1) => {
                return Some(());
            }
            // A byte beyond ASCII may be a space or a letter.
            [.., 0x80..=0xff] if touches_previous => return None,
            _ if is_member(text, previous) || !self.alias.scope.contains(&word.start) => {
                return None;
            }
            _ if matches!(word_before(text, previous), b"namespace" | b"module") => return None,
            _ => {}
        }
        match accessed_member(script, word.end) {
            Some(member) => _ = members.insert(member),
            None => members.extend(destructured_members(script, arena, previous, word.end)?),
        }
        Some(())
    }
}

/// The `x` of the `.x`, `?.x`, `["x"]` or `?.["x"]` that follows `end`.
fn accessed_member<'a>(script: &Script<'a>, end: usize) -> Option<&'a str> {
    let text = script.text.as_bytes();
    let operator = script.next_token(end);
    let start = match text[operator..] {
        [b'.', ..] => script.next_token(operator + 1),
        [b'?', b'.', ..] => script.next_token(operator + 2),
        [b'[', ..] => operator,
        _ => return None,
    };
    let name = if text.get(start) == Some(&b'[') {
        let key = script.next_token(start + 1);
        let string = &script.scan().literals_from(key).first()?.range;
        let is_string = string.start == key && matches!(text[key], b'"' | b'\'');
        if !is_string || text.get(script.next_token(string.end)) != Some(&b']') {
            return None;
        }
        &script.text[string.start + 1..string.end - 1]
    } else {
        let end = start + word_at(text, start).len();
        (text.get(end) != Some(&b'\\')).then(|| &script.text[start..end])?
    };
    let is_plain = name.bytes().all(is_word)
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && (name.is_ascii() || !name.contains(char::is_whitespace));
    is_plain.then_some(name)
}

/// The keys of `const { a, b } = alias`, where the `=` ends at `previous` and the alias at `end`.
fn destructured_members<'a>(
    script: &Script<'a>,
    arena: &'a Allocator,
    previous: usize,
    end: usize,
) -> Option<Vec<&'a str>> {
    let (text, scan) = (script.text.as_bytes(), script.scan());
    let next = script.next_token(end);
    let ends_value = match text.get(next) {
        None | Some(b';' | b',' | b'}') => true,
        Some(byte) => is_word(*byte) && text[end..next].contains(&b'\n'),
    };
    if !ends_value || !text[..previous].ends_with(b"=") {
        return None;
    }
    let pattern_end = scan.previous_token_end(text, previous - 1);
    let index = scan.braces.binary_search_by_key(&pattern_end, |braces| braces.end).ok()?;
    let keyword_end = scan.previous_token_end(text, scan.braces[index].start);
    let keyword = word_before(text, keyword_end);
    let declaration = keyword_end - keyword.len()..end;
    if !matches!(keyword, b"const" | b"let" | b"var") || declaration.len() > MAX_PATTERN_BYTES {
        return None;
    }
    let program = script.parse(arena, declaration, script.dialect).program?;
    let Statement::VariableDeclaration(variables) = program.body.first()? else { return None };
    let BindingPattern::ObjectPattern(pattern) = &variables.declarations.first()?.id else {
        return None;
    };
    pattern_keys(pattern).map(|key| (key != Import::ANY_NAME).then_some(key)).collect()
}

/// Visits each ASCII word outside `literals` that may be one of `names`, with its offset.
fn for_each_word(
    names: &Shapes,
    text: &str,
    literals: &[Literal],
    mut visit: impl FnMut(usize, &[u8]),
) {
    let (text, mut start) = (text.as_bytes(), 0);
    let are_words = |bytes| ascii_words(bytes) | any_of(bytes, *b"$");
    for gap in literals.iter().map(|it| &it.range).chain([&(text.len()..text.len())]) {
        for_each_run(text, start..gap.start, are_words, |word| {
            if names.may_hold(&text[word.clone()]) {
                visit(word.start, &text[word]);
            }
        });
        start = start.max(gap.end);
    }
}
