//! What the prose of a pipeline's `data boundary` says that the pipeline uses.

use super::entries::Entry;
use super::references::before_ban;
use super::stance::{Stance, Wording};
use super::words::{self, Class, Word};

/// One list item, table row or line.
#[derive(Debug)]
pub struct Statement {
    pub text: String,
    /// Its clauses, less what they forbid.
    pub permitted: Vec<String>,
}

pub fn read(entries: &[Entry<'_>], wording: &Wording) -> Vec<Statement> {
    let is_permitted = |entry: &&Entry<'_>| entry.stance != Some(Stance::Bans);
    let statement = |entry: &Entry<'_>| {
        let text = [&[&*entry.text][..], &entry.cells].concat().join("; ");
        let unstruck = text.split("~~").step_by(2).collect::<String>();
        let mut permitted = permitted_clauses(&unstruck, wording);
        if !wording.words(&text).iter().any(Word::denies) && unstruck == text {
            permitted.extend(entry.block.links.iter().map(|link| link.target.clone()));
        }
        Statement { text, permitted }
    };
    entries.iter().filter(is_permitted).map(statement).collect()
}

fn permitted_clauses(text: &str, wording: &Wording) -> Vec<String> {
    let words = wording.words(text);
    let is_capital = |word: &Word| text[word.start..].starts_with(char::is_uppercase);
    let mut permitted = Vec::new();
    let mut is_in_ban = false;
    for (gap, clause) in words::clauses(text, &words) {
        // A ban runs on through a list: "never reads Mail, Billing or Users".
        is_in_ban &= gap == "," && (is_capital(&clause[0]) || clause[0].is(&["and", "or", "nor"]));
        let (start, end) = (clause[0].start, clause[clause.len() - 1].end);
        let is_banned_subject = words::predicate_start(clause, false).is_some_and(|at| {
            wording.remark(&text[clause[at].start..end], "") == Some(Stance::Bans)
        });
        if is_in_ban || is_banned_subject {
            continue;
        }
        let starts_ban =
            |pair: &&[Word]| pair[0].denies() && (pair[1].is_verb() || is_capital(&pair[1]));
        let ban = clause.windows(2).find(starts_ban).map_or(end, |pair| pair[0].start);
        // "Never reads Orders directly" still uses Orders.
        let is_direct = words::has(clause, Class::Direct);
        let kept = if is_direct { &text[start..end] } else { before_ban(&text[start..ban]) };
        is_in_ban = kept.len() < end - start;
        permitted.push(kept.into());
    }
    permitted
}
