//! Replacing a passage, which the hosts' tools match more loosely than byte for byte.

use wyx_engine::text::unix;

use super::patch::Patch;
use super::stands_alone;

pub struct Replacement {
    /// An empty text creates the file.
    pub old: String,
    pub new: String,
    pub is_everywhere: bool,
}

/// How many times larger than its inputs an undone text may be.
const MAX_GROWTH: usize = 4;

impl Replacement {
    pub(super) fn apply(&self, text: &str) -> Option<String> {
        let (mut old, mut new) = (unix(&self.old), self.new.clone());
        if old.is_empty() {
            return text.trim().is_empty().then_some(new);
        }
        if !text.contains(&old) {
            // Some hosts also take lines that differ in indentation.
            let Some(passage) = with_the_files_quotes(text, &old) else {
                return Patch::of_lines(&old, &new).apply(text);
            };
            old = passage;
            new = curled_like(&new, &old);
        }
        if new.is_empty() && !old.ends_with('\n') && text.contains(&format!("{old}\n")) {
            old.push('\n');
        }
        Some(if self.is_everywhere {
            text.replace(&old, &new)
        } else {
            text.replacen(&old, &new, 1)
        })
    }

    /// The payload does not say which occurrence of the new text the edit wrote, so all are undone.
    /// Undoing only one would hide what the edit added at another.
    pub(super) fn undo(&self, text: &str) -> Option<String> {
        let (old, new) = (unix(&self.old), unix(&self.new));
        if new.is_empty() {
            return stands_alone(&old).then(|| format!("{old}\n{text}"));
        }
        // Undoing a short text everywhere could make a huge one.
        let count = text.matches(&new).count();
        let is_modest = count.saturating_mul(old.len()) <= MAX_GROWTH * (text.len() + old.len());
        (count > 0 && is_modest).then(|| text.replace(&new, &old))
    }
}

/// Finds the passage of `text` that equals `wanted` but for curly quotes.
fn with_the_files_quotes(text: &str, wanted: &str) -> Option<String> {
    let straighten = |text: &str| text.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let straight = straighten(text);
    let skipped = straight[..straight.find(&straighten(wanted))?].chars().count();
    Some(text.chars().skip(skipped).take(wanted.chars().count()).collect())
}

fn curled_like(text: &str, model: &str) -> String {
    let (doubles, singles) = (model.contains(['“', '”']), model.contains(['‘', '’']));
    let before = std::iter::once(' ').chain(text.chars());
    let curl = |(c, before): (char, char)| {
        let opens = before.is_whitespace() || "([{—–".contains(before);
        match (c, opens) {
            ('"', true) if doubles => '“',
            ('"', false) if doubles => '”',
            ('\'', true) if singles => '‘',
            ('\'', false) if singles => '’',
            _ => c,
        }
    };
    text.chars().zip(before).map(curl).collect()
}
