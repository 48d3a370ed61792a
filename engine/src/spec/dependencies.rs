//! The entries of `dependencies` and `known coupling`: a head that names, and a remark.

use std::collections::{HashMap, VecDeque};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::entries::Entry;
use super::items::{joined_packages, says_none};
use super::markdown::Shape;
use super::stance::{Stance, Topic, Wording};
use super::status::Status;
use super::words::{self, Class, TICK, Word};
use crate::lang::PACKAGE_PREFIX;

#[rustfmt::skip]
const HEAD_ENDS: [&str; 17] = [
    ": ", ":\n", "：", "—", "–", " - ", " -- ", "(", "[", "→", "->", "=>", ";", "\n", " via ", " through ", " for ",
];

static HEAD_END: LazyLock<AhoCorasick> = LazyLock::new(|| {
    // The other kinds take longer to build than a hook takes to read its specs.
    let mut builder = AhoCorasick::builder();
    let builder = builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).prefilter(false);
    builder.build(HEAD_ENDS).expect("the patterns are few")
});

/// A longer head is no concept's name, so the entries under it need not remember it.
const MAX_GROUP_BYTES: usize = 400;

#[derive(Debug, Clone, Default)]
pub struct Dependency {
    /// The entry from its head on, without markup.
    pub text: String,
    pub head: String,
    pub names: Vec<Name>,
    pub line: u32,
    /// The heads that it is listed under, as in "Internal:". Under a concept, it is only a remark.
    pub groups: Vec<String>,
    /// It is a sentence or a label rather than a list item, so what it names may be nothing at all.
    pub is_prose: bool,
    /// What an entry of `known coupling` says is to become of it.
    pub status: Option<Status>,
}

/// One of the names in a head such as "Orders, Users and Mail".
#[derive(Debug, Clone)]
pub struct Name {
    pub text: String,
    /// Where it points, if it is a link.
    pub link: Option<String>,
}

impl Dependency {
    /// What the entry says after its head.
    pub fn remark(&self) -> &str {
        let rest = self.text.strip_prefix(&self.head).unwrap_or(&self.text);
        rest.trim_start_matches([':', '—', '–', '-', '→', '>', ';', ',', ' ', '\n'])
            .trim_end_matches([':', ' ', '\n'])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.names.iter().map(|name| &*name.text)
    }
}

/// Everything that the entries name, each with what they say of it.
pub fn read(entries: &[Entry<'_>], wording: &Wording) -> Vec<(Dependency, Stance)> {
    let mut found: Vec<(Dependency, Stance)> = Vec::new();
    // For each entry, the groups of those nested in it. It is `None` where they only carry a remark on.
    let mut groups_below: Vec<Option<Vec<String>>> = Vec::new();
    let statuses =
        if wording.topic == Topic::Couplings { Status::of_each(entries) } else { Vec::new() };
    for (index, entry) in entries.iter().enumerate() {
        let groups = entry.parent.map_or(Some(Vec::new()), |parent| groups_below[parent].clone());
        let Some(mut groups) = groups else {
            groups_below.push(None);
            continue;
        };
        let mut read = Reader::new(entry, wording).read();
        let has_children = entries.get(index + 1).is_some_and(|next| next.parent == Some(index));
        let first = read.first().map(|(first, _)| first);
        let is_group = entry.is_bare_label
            || entry.text.ends_with(':')
            || first.is_some_and(|first| first.remark().is_empty());
        let group = first.map(|first| first.head.clone()).filter(|it| it.len() <= MAX_GROUP_BYTES);
        for (dependency, _) in &mut read {
            dependency.groups.extend(groups.iter().cloned());
            dependency.is_prose |= has_children && is_group;
            dependency.status = statuses.get(index).copied().flatten();
        }
        found.append(&mut read);
        groups.truncate(1);
        groups.extend(group);
        groups_below.push(is_group.then_some(groups));
    }
    found
}

/// The entry that allows whatever is not banned, as "Anything except Inventory" does, with whether
/// it says nothing else.
pub fn allowing_the_rest<'e>(entries: &'e [Entry<'e>]) -> Option<(&'e Entry<'e>, bool)> {
    // Under a label or a name, such words are about that.
    let stands_alone = |entry: &&Entry<'_>| entry.label.is_none() && entry.stance.is_none();
    entries.iter().filter(stands_alone).find_map(|entry| {
        let words = words::split(&entry.text);
        let at = words::exception_to_all(&words)?;
        // "Anything but these is forbidden" closes the list.
        if words::clauses(&entry.text, &words)[0].1.iter().any(Word::denies) {
            return None;
        }
        let is_name = |word: &Word| match word.class {
            Class::Filler | Class::Pronoun | Class::Code => true,
            Class::Other => entry.text[word.start..].starts_with(char::is_uppercase),
            _ => false,
        };
        Some((entry, words[at + 1..].iter().all(is_name)))
    })
}

/// Reads one entry.
struct Reader<'e> {
    entry: &'e Entry<'e>,
    wording: &'e Wording,
    /// The targets of its links, under the first name in each one's label.
    links: HashMap<&'e str, VecDeque<&'e str>>,
    found: Vec<(Dependency, Stance)>,
}

impl<'e> Reader<'e> {
    fn new(entry: &'e Entry<'e>, wording: &'e Wording) -> Reader<'e> {
        let mut links: HashMap<&str, VecDeque<&str>> = HashMap::new();
        for link in &entry.block.links {
            let name = split_names(head(&link.label, None)).next().unwrap_or_default();
            links.entry(name).or_default().push_back(&link.target);
        }
        Reader { entry, wording, links, found: Vec::new() }
    }

    fn read(mut self) -> Vec<(Dependency, Stance)> {
        let Entry { text, block, stance, .. } = self.entry;
        let spans = patterns_in(&self.entry.source);
        let hide = |text: &str| {
            spans.iter().fold(joined_packages(text), |text, span| text.replace(span, &hidden(span)))
        };
        let text = without_inner_remarks(&hide(text), self.wording);
        let whole_lead = block.lead.as_deref().map(hide);
        let (mut text, mut stance) = (self.without_struck(&text), *stance);
        if let Some(rest) = text.strip_prefix(TICK) {
            (text, stance) = (rest.trim_start().into(), stance.filter(|it| *it != Stance::Bans));
        } else if let Some(rest) = text.strip_prefix('!') {
            (text, stance) = (rest.into(), Some(Stance::Bans));
        }
        let is_name = self.entry.source.starts_with(['`', '[']);
        // The markup in "**Never** import A" is only emphasis.
        let is_emphasis =
            |lead: &str| !is_name && self.wording.words(lead).iter().all(|it| !it.is_content());
        let lead =
            whole_lead.as_deref().filter(|lead| text.starts_with(lead) && !is_emphasis(lead));
        let whole_head = head(&text, lead);
        if whole_head.is_empty() {
            return self.found;
        }
        match self.opening_label(&text, whole_head).filter(|_| !is_name) {
            Some((label, rest)) => {
                // A concept may be called "Blocked" or "No Show", and then the head is its name.
                let is_title = whole_head.len() <= MAX_GROUP_BYTES
                    && whole_head.chars().all(|c| c.is_alphanumeric() || c == ' ')
                    && !says_none(whole_head);
                if is_title {
                    let names = vec![Name { text: whole_head.into(), link: None }];
                    let title = self.dependency(&text, "");
                    let title =
                        Dependency { head: whole_head.into(), names, is_prose: true, ..title };
                    self.found.push((title, stance.unwrap_or(Stance::Allows)));
                }
                let count = self.found.len();
                self.add(rest, None, Some(label));
                for (dependency, _) in self.found[count..].iter_mut().filter(|_| is_title) {
                    dependency.groups.push(whole_head.into());
                }
            }
            None => self.add(&text, lead, stance),
        }
        self.found
    }

    /// Bans the names that are struck through in the head, and gives the text without them.
    fn without_struck(&mut self, text: &str) -> String {
        let head_end = head(text, None).len();
        if !text[..head_end].contains("~~") {
            return text.into();
        }
        let (mut kept, mut struck, mut offset) = (String::new(), Vec::new(), 0);
        for (index, piece) in text.split("~~").enumerate() {
            if index % 2 == 0 {
                kept.push_str(piece);
            } else if offset <= head_end + 2 {
                struck.push(head(piece, None));
            }
            offset += piece.len() + 2;
        }
        self.add(&struck.join(", "), None, Some(Stance::Bans));
        let kept = kept.trim_start_matches([' ', ',']).trim_start_matches("and ");
        // What follows a struck name is a remark on it, unless it is another name.
        let is_name = !text.starts_with("~~") || kept.starts_with(char::is_uppercase);
        if is_name { kept.into() } else { String::new() }
    }

    /// The stance of the words before the names, as in "Forbidden: A" or "Never import A", and the rest.
    fn opening_label<'t>(&self, text: &'t str, head: &str) -> Option<(Stance, &'t str)> {
        let words = self.wording.words(head);
        let count = words.iter().take_while(|word| !word.is_content()).count();
        if self.wording.topic == Topic::Couplings {
            let is_ban = words[..count].iter().any(|word| word.class == Class::Not);
            return is_ban.then_some((Stance::Unrelated, ""));
        }
        if let Some(stance) = self.wording.bare_label(head) {
            let rest = text[head.len()..]
                .trim_start_matches([':', '：', '—', '–', '-', '→', '>', ' ', '\n']);
            return Some((stance, if self.entry.is_bare_label { "" } else { rest }));
        }
        let first_name = words.get(count).filter(|_| count > 0)?;
        let stance = self.wording.label(&head[..first_name.start])?;
        let is_direct = words::has(&words[..count], Class::Direct);
        Some((if is_direct { Stance::Unrelated } else { stance }, &text[first_name.start..]))
    }

    /// Adds what `text` names. `above` is what the words and labels before it say.
    fn add(&mut self, text: &str, lead: Option<&str>, above: Option<Stance>) {
        let whole_head = head(text, lead);
        if whole_head.is_empty() || says_none(text) {
            return;
        }
        let words = self.wording.words(whole_head);
        let is_banned = above == Some(Stance::Bans);
        let names_end = words::predicate_start(&words, is_banned)
            .map_or(whole_head.len(), |at| words[at].start);
        let head = whole_head[..names_end].trim_end_matches([' ', ',', '.']);
        let mut dependency = self.dependency(text, head);
        let predicate = self.wording.words(&text[head.len()..]);
        let is_sentence = text[head.len()..].starts_with(' ')
            && predicate
                .first()
                .is_some_and(|first| first.class == Class::Modal && first.start == 1);
        let remark = format!("{}{}", &text[head.len()..], self.entry.details);
        let said = self.wording.remark(remark.trim_start_matches([':', ' ']), head);
        let is_on_part =
            predicate.iter().take(2).any(|word| matches!(word.class, Class::Part | Class::Direct))
                || predicate.first().is_some_and(|first| first.class == Class::Except);
        let stance = match (above, said) {
            (Some(Stance::Bans), None) if is_on_part => Stance::Unrelated,
            (Some(Stance::Bans), None)
                if predicate.first().is_some_and(|it| it.class == Class::Permit) =>
            {
                Stance::Unclear
            }
            (Some(Stance::Unrelated), _) => Stance::Unrelated,
            // "Inventory is not ours" denies something, and there is no telling how much.
            (None | Some(Stance::Allows), None)
                if is_sentence
                    && predicate.iter().take(3).any(Word::denies)
                    && self.wording.topic != Topic::Couplings =>
            {
                Stance::Unclear
            }
            _ => above.max(said).unwrap_or(Stance::Allows),
        };
        dependency.is_prose |= is_sentence && head.len() < whole_head.len();
        self.found.push((dependency, stance));
    }

    fn dependency(&mut self, text: &str, head: &str) -> Dependency {
        let Entry { block, cells, .. } = self.entry;
        let name = |text: &str| {
            let link = self.links.get_mut(text).and_then(VecDeque::pop_front);
            Name { text: shown(text), link: link.map(String::from) }
        };
        let names = split_names(head).map(name).collect();
        Dependency {
            text: shown(
                &std::iter::once(text).chain(cells.iter().copied()).collect::<Vec<_>>().join(": "),
            ),
            head: shown(head),
            names,
            line: block.line,
            is_prose: matches!(block.shape, Shape::Line | Shape::Heading(_)),
            ..Dependency::default()
        }
    }
}

/// What would end or split a head, and is part of the name in `app/[id]` or `src/{a,b}`. While an
/// entry is read, each is replaced by the character of private use beside it.
const PATTERN_MARKS: [(char, char); 5] = [
    ('[', '\u{f0000}'),
    ('(', '\u{f0001}'),
    (',', '\u{f0002}'),
    ('+', '\u{f0003}'),
    ('&', '\u{f0004}'),
];

/// The code spans that are a path or a package, and no call.
fn patterns_in(source: &str) -> Vec<&str> {
    let is_pattern = |span: &&str| {
        (span.contains('/') || span.starts_with(PACKAGE_PREFIX))
            && !span.contains(char::is_whitespace)
            && span.match_indices('(').all(|(at, _)| at == 0 || span[..at].ends_with('/'))
    };
    source.split('`').skip(1).step_by(2).filter(is_pattern).collect()
}

fn hidden(span: &str) -> String {
    span.chars().map(|c| PATTERN_MARKS.iter().find(|it| it.0 == c).map_or(c, |it| it.1)).collect()
}

fn shown(text: &str) -> String {
    if text.is_ascii() {
        return text.into();
    }
    text.chars().map(|c| PATTERN_MARKS.iter().find(|it| it.1 == c).map_or(c, |it| it.0)).collect()
}

fn split_names(head: &str) -> impl Iterator<Item = &str> {
    let names = head.split([',', '&', '+']).flat_map(|names| names.split(" and "));
    let names = names.flat_map(|names| names.split(" or ")).flat_map(|names| names.split(" nor "));
    names.flat_map(|names| names.split(" / ")).map(str::trim).filter(|name| !name.is_empty())
}

/// "Users (ids), Pay (fees)" as "Users, Pay (fees)", so that a remark does not end the names early.
/// A name whose own remark does not allow it comes out struck through.
fn without_inner_remarks(text: &str, wording: &Wording) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((names, remark)) = rest.split_once('(')
        && !HEAD_END.is_match(names)
        && let Some((remark, after)) = remark.split_once(')')
    {
        let is_last = ![",", " and ", " & "].iter().any(|separator| after.starts_with(separator));
        let name = split_names(names).last().unwrap_or_default();
        let before = &names[..names.rfind(name).unwrap_or_default()];
        let is_one_of_many = !is_last || !kept.is_empty();
        if is_one_of_many && wording.remark(remark, name) >= Some(Stance::Unclear) {
            kept.extend([before, "~~", name, "~~"]);
        } else if is_last {
            break;
        } else {
            kept.push_str(names.trim_end());
        }
        rest = after;
    }
    kept + rest
}

fn head<'a>(text: &'a str, lead: Option<&str>) -> &'a str {
    let end =
        HEAD_END.find_overlapping_iter(text).filter(|it| !text.starts_with(&text[it.range()]));
    let end = end.map(|it| it.start()).min();
    let mut head = &text[..end.unwrap_or(text.len())];
    // In "**Orders** is read" the markup ends the name; in "**Orders**, **Users**" it goes on.
    if let Some((name, rest)) = lead.and_then(|lead| head.split_at_checked(lead.len()))
        && rest.starts_with(' ')
        && ![" and ", " or ", " &", " +", " /"].iter().any(|separator| rest.starts_with(separator))
    {
        head = name;
    }
    // "Orders:reads" has no space, and `crate::orders` and `pkg:pg` are each one name.
    let is_end =
        |(_, rest): &(&str, &str)| !rest.starts_with([':', '/']) && !head.contains(PACKAGE_PREFIX);
    if let Some((name, _)) = head.split_once(':').filter(is_end) {
        head = name;
    }
    head.trim_end_matches([' ', '.', ':', '\t'])
}
