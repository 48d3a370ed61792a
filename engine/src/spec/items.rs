//! The literal lists: `public files` and `owns`.

use super::Item;
use super::entries::Entry;
use super::markdown::Shape;
use super::stance::{Stance, Topic, Wording};
use super::words::{self, Class, TICK, Word};
use crate::lang::PACKAGE_PREFIX;

const REMARK_STARTS: [&str; 8] = [" —", " –", " - ", " -- ", " (", ": ", " #", " // "];

/// Whether the text is a way to say that the list is empty.
pub fn says_none(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let head = text.split([':', ';', ',', '(', ')', '—', '–', '\n']).next().unwrap_or_default();
    let head = before_remark(head).trim_end_matches(['.', '*', '_', '`', ' ']).to_lowercase();
    matches!(&*head, "none" | "n/a" | "nothing" | "no" | "no dependencies")
        || head.starts_with("none ")
        || head.starts_with("none. ")
}

/// Every glob or string that the entries name, each with what they say of it.
pub fn read(entries: &[Entry<'_>], wording: &Wording) -> Vec<(Item, Stance)> {
    let is_listed = |entry: &Entry<'_>| matches!(entry.block.shape, Shape::Item(_) | Shape::Row);
    // Beside a list, a paragraph is a remark on it, unless a label makes it an entry.
    let has_list = entries.iter().any(is_listed);
    let is_label = |entry: &Entry<'_>| entry.is_bare_label || is_words_and_colon(&entry.text);
    let mut items = Vec::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.is_bare_label) {
        let has_children = entries.get(index + 1).is_some_and(|next| next.parent == Some(index));
        let is_code = entry.source.starts_with('`');
        let is_entry = match (entry.block.shape, entry.parent) {
            (Shape::Item(_), _) if has_children && is_label(entry) => is_code,
            (Shape::Item(_), Some(parent)) => is_code || is_label(&entries[parent]),
            (Shape::Item(_) | Shape::Row, _) => true,
            (Shape::Line, _) => !has_list && !is_label(entry),
            (Shape::Heading(_) | Shape::Header, _) => false,
        };
        let found = read_entry(entry, wording).into_iter();
        // A remark on the list may still take things out of it.
        let found = found.filter(|(_, stance)| is_entry || *stance == Stance::Bans);
        items.extend(found.map(|(text, stance)| {
            let text = if wording.topic == Topic::PublicFiles { as_glob(&text) } else { text };
            (Item { text, line: entry.block.line }, stance)
        }));
    }
    items
}

/// "pkg: stripe" as "pkg:stripe", which would otherwise read as a name and a remark.
pub fn joined_packages(text: &str) -> String {
    text.replace("pkg: ", PACKAGE_PREFIX)
}

fn read_entry(entry: &Entry<'_>, wording: &Wording) -> Vec<(String, Stance)> {
    let source = joined_packages(&entry.source);
    let mut source = source.trim_start_matches(TICK).trim_start();
    let mut above = entry.stance;
    if entry.text.starts_with("~~") {
        let tags = ["~~", "~", "<s>", "<del>", "<strike>"];
        source = tags.iter().find_map(|tag| source.strip_prefix(tag)).unwrap_or(source);
        source = source.split(['~', '<']).next().unwrap_or_default();
        above = Some(Stance::Bans);
    }
    let mut found = Vec::new();
    let words = wording.words(source);
    if let Some((stance, start)) = opening_label(source, &words, wording) {
        let is_all =
            words[0].is(&["all", "everything", "anything"]) && words::has(&words, Class::Except);
        if is_all && wording.topic == Topic::PublicFiles {
            found.push(("**".into(), above.unwrap_or(Stance::Allows)));
        }
        (source, above) = (&source[start..], Some(stance));
    } else if says_none(source) && !source.starts_with('`') {
        return found;
    }

    let names = names(entry, source, wording);
    let end = names.last().and_then(|last| Some(source.find(last)? + last.len())).unwrap_or(0);
    let rest = &source[end..];
    let rest = rest.strip_prefix("](").and_then(|it| it.split_once(')')).map_or(rest, |it| it.1);
    let next_lines = entry.text.split_once('\n').map_or("", |(_, lines)| lines);
    let remark = format!("{} {next_lines}{}", rest.trim_start_matches(['`', '*']), entry.details);
    let stance = above.max(wording.remark(&remark, "")).unwrap_or(Stance::Allows);
    found.extend(names.into_iter().map(|name| (name.into(), stance)));
    if stance == Stance::Allows {
        found.extend(exceptions(&remark, wording).into_iter().map(|name| (name, Stance::Bans)));
    }
    found
}

/// The stance of the words before the names, as in "Internal: `a`" or "Not `a`", and where the names start.
fn opening_label(source: &str, words: &[Word], wording: &Wording) -> Option<(Stance, usize)> {
    let first_code = words.iter().position(|word| word.class == Class::Code);
    let in_words = |at: &usize| {
        let label =
            source[..words[*at].start].trim_end_matches([':', '*', ' ', '—', '–', '-', '(']);
        before_remark(label).len() == label.len()
    };
    let at = first_code.filter(in_words).or_else(|| words.iter().position(Word::is_content));
    let start = words[at.filter(|at| *at > 0)?].start;
    let label = &source[..start];
    // In "internal — for plugins" and "[internal](x)", the first word is the name.
    let is_name = label.starts_with('[')
        || label.starts_with(char::is_lowercase)
            && first_code != at
            && before_remark(label).len() < label.trim_end().len();
    Some((wording.label(label).filter(|_| !is_name)?, start))
}

fn names<'a>(entry: &'a Entry<'_>, source: &'a str, wording: &Wording) -> Vec<&'a str> {
    let is_marked = !entry.block.links.is_empty() && source.starts_with('[')
        || source.starts_with("**") && !source.starts_with("**/");
    let introduced = introduced_code(source);
    let names = match &entry.block.lead {
        _ if source.starts_with('`') => leading_code(source),
        _ if !introduced.is_empty() => introduced,
        Some(lead) if is_marked => vec![lead.as_str()],
        _ => {
            let names = before_remark(source);
            let words = wording.words(names);
            let end =
                words::predicate_start(&words, false).map_or(names.len(), |at| words[at].start);
            let shorten = |name: &'a str| match name.split_once(' ') {
                Some((first, _))
                    if wording.topic == Topic::PublicFiles && first.contains(['/', '.', '*']) =>
                {
                    first
                }
                _ => name,
            };
            names[..end]
                .trim_end_matches([',', ' '])
                .split(", ")
                .map(shorten)
                .map(unquoted)
                .collect()
        }
    };
    names.into_iter().filter(|name| !name.is_empty()).collect()
}

/// What a remark takes out again, as in "except `a` and `b`" or "`c` is internal".
fn exceptions(remark: &str, wording: &Wording) -> Vec<String> {
    let words = wording.words(remark);
    let mut found = Vec::new();
    let mut is_denied = false;
    for (gap, clause) in words::clauses(remark, &words) {
        is_denied &= gap == ",";
        for (at, word) in clause.iter().enumerate() {
            if word.class != Class::Code {
                let is_exception =
                    word.denies() || word.class == Class::Except || word.text == "without";
                is_denied = is_exception || is_denied && !word.is_content();
                continue;
            }
            let predicate = clause.last().map_or("", |last| &remark[word.end..last.end]);
            if is_denied || at == 0 && wording.remark(predicate, "") == Some(Stance::Bans) {
                let name = remark[word.start..word.end].trim_matches('`').trim_end_matches('.');
                // A bare file name may lie anywhere under the glob that it follows.
                let is_anywhere = wording.topic == Topic::PublicFiles
                    && !name.trim_end_matches('/').contains('/');
                found.push(if is_anywhere { format!("**/{name}") } else { name.into() });
            }
        }
    }
    found
}

fn as_glob(written: &str) -> String {
    // Formatters escape `*` and `_` in bare text, and Windows writes the other slash.
    let text = written.replace("\\*", "*").replace("\\_", "_");
    let text = if text.contains(['[', '{']) { text } else { text.replace('\\', "/") };
    let (negation, text) = text.split_at(usize::from(text.starts_with('!')));
    match text.trim_start_matches("./").trim_matches('/') {
        "" | "." => format!("{negation}*"),
        text => format!("{negation}{text}"),
    }
}

/// Whether the text is a label such as "Tables:".
fn is_words_and_colon(text: &str) -> bool {
    let is_words = |text: &str| text.chars().all(|c| c.is_alphabetic() || c == ' ');
    text.strip_suffix(':').is_some_and(is_words)
}

/// The code spans of "Tables: `a`, `b`" or "the `a` table".
fn introduced_code(source: &str) -> Vec<&str> {
    let (words, code) = source.split_at(source.find('`').unwrap_or(0));
    let words = words.trim_matches(['*', ' ']);
    let introduces = if words.ends_with(':') {
        is_words_and_colon(words) && words.starts_with(char::is_uppercase) && code.ends_with('`')
    } else {
        is_words_and_colon(&format!("{words}:"))
    };
    if introduces { leading_code(code) } else { Vec::new() }
}

/// The code spans of "`a`, `b` and `c`: a remark on `d`", up to the remark.
fn leading_code(source: &str) -> Vec<&str> {
    let pieces: Vec<&str> = source.split('`').collect();
    let is_separator =
        |text: &str| matches!(text.trim(), "" | "," | "and" | ", and" | "or" | "nor");
    pieces
        .chunks_exact(2)
        .take_while(|pair| is_separator(pair[0]))
        .map(|pair| pair[1].trim())
        .collect()
}

fn before_remark(text: &str) -> &str {
    let end = REMARK_STARTS.iter().filter_map(|start| text.find(start)).min();
    text[..end.unwrap_or(text.len())].trim_end_matches([':', ',', ' '])
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '“', '”', '‘', '’'])
}
