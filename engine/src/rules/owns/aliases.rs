//! The ways to take `orders` from `db` without writing the two side by side. They go by the words
//! around them, which are much alike in all languages.

use std::collections::HashSet;
use std::ops::Range;

use super::pattern::{QUOTES, gap_at_end, is_whole_word, takes_member};
use crate::text::{is_word, last_word};

/// How many bytes a list of names in braces may go on for.
const REACH: usize = 400;

const TRANSACTIONS: [&str; 2] = [".transaction(", ".$transaction("];

/// The other names that the text gives to `object`: `import { db as d }`, `const d = this.db`, and
/// the `tx` of `db.transaction(async (tx) => …)`.
pub fn of<'t>(text: &'t str, object: &str) -> HashSet<&'t str> {
    let alias = |(start, _): (usize, &str)| {
        let bytes = start..start + object.len();
        let (before, after) = (&text[..start], &text[bytes.end..]);
        if !is_whole_word(text, bytes) {
            return None;
        }
        if let Some(renamed) = after.strip_prefix(" as ") {
            return Some(first_word(renamed));
        }
        if let Some(callback) = TRANSACTIONS.iter().find_map(|call| after.strip_prefix(call)) {
            let callback = callback.trim_start();
            let parameters = callback.strip_prefix("async").unwrap_or(callback);
            return Some(first_word(parameters.trim_start_matches([' ', '('])));
        }
        let before =
            before.strip_suffix("this.").or(before.strip_suffix("self.")).unwrap_or(before);
        let target = before.strip_suffix(" = ").or(before.strip_suffix(" := "))?;
        let name = last_word(target);
        // In `const d: Database = db` the type stands last.
        let typed = target[..target.len() - name.len()].strip_suffix(": ").map(last_word);
        is_whole_value(after).then(|| typed.unwrap_or(name))
    };
    text.match_indices(object).filter_map(alias).filter(|name| !name.is_empty()).collect()
}

/// What the word at `member` is taken from, and the bytes that say so: `d` in `d.orders`, and `db`
/// in `const { orders } = db`.
pub fn object_of(text: &str, member: Range<usize>) -> Option<(&str, Range<usize>)> {
    let (before, gap) =
        text[..member.start].split_at(member.start - gap_at_end(&text[..member.start]));
    if takes_member(gap) {
        let object = last_word(before);
        // In `d["orders.old"]` the key goes on.
        let is_whole = !gap.ends_with(QUOTES) || text[member.end..].starts_with(QUOTES);
        return is_whole.then_some((object, before.len() - object.len()..member.end));
    }
    let after = &text[member.end..text.floor_char_boundary(member.end + REACH)];
    let (siblings, rest) = after.split_once('}')?;
    if !gap.trim_end().ends_with(['{', ',']) || siblings.contains(['{', '(', ')', ';']) {
        return None;
    }
    let value = rest.trim_start().strip_prefix('=')?.trim_start();
    let value = value.strip_prefix("this.").unwrap_or(value);
    let object = first_word(value);
    is_whole_value(&value[object.len()..]).then_some((object, member))
}

/// Whether nothing more is done to the word that `after` follows.
fn is_whole_value(after: &str) -> bool {
    let next = after.trim_start();
    let ends_line = after[..after.len() - next.len()].contains('\n');
    next.is_empty()
        || next.starts_with([';', ',', ')'])
        || ends_line && !next.starts_with(['.', '?'])
}

fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_word).len()]
}
