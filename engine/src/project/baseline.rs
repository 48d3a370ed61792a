//! `wyx.baseline`: the findings that a team has accepted for now, one a line.

use std::collections::HashSet;
use std::fmt;
use std::io::ErrorKind;
use std::sync::OnceLock;

use crate::lang::Problem;
use crate::text::{self, MIB, Unreadable};
use crate::tree::{Tree, digest_of};

pub const FILE_NAME: &str = "wyx.baseline";

pub const MAX_ENTRIES: usize = 200_000;
const MAX_BYTES: u64 = 32 * MIB;

const HEADER: &str = "# wyx baseline, version ";
const VERSION: &str = "1";

const ARROW: &str = "->";
const LOW: &str = "(low)";
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// What one entry excuses, once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key<'a> {
    pub importer: &'a str,
    pub rule: &'a str,
    pub target: &'a str,
    /// It is empty where the finding has no names.
    pub name: &'a str,
    /// It then excuses only a `low` finding, so that an import of types cannot become one of values.
    pub is_low: bool,
}

impl Key<'_> {
    /// An entry and a finding can only stand for each other within one group.
    pub fn group(&self) -> u64 {
        digest_of((self.rule, self.name))
    }
}

pub struct Entry {
    pub line: u32,
    pub group: u64,
    /// The fields of its key in a row, which takes one allocation.
    text: Box<str>,
    ends: [u32; 3],
    is_low: bool,
}

#[derive(Default)]
pub struct Baseline {
    /// It is `None` if there is no such file.
    text: Option<Result<String, Unreadable>>,
    digest: u64,
    parsed: OnceLock<Parsed>,
}

#[derive(Default)]
struct Parsed {
    /// They are sorted by key.
    entries: Vec<Entry>,
    problem: Option<Problem>,
}

impl Baseline {
    /// It is parsed when something first asks.
    pub fn of(tree: &Tree) -> Baseline {
        let text = Some(tree.read_path(FILE_NAME, MAX_BYTES));
        let text = text.filter(|it| !matches!(it, Err(Unreadable::Io(ErrorKind::NotFound))));
        let digest = match &text {
            Some(Ok(text)) => text::digest(text),
            Some(Err(cause)) => text::digest(&cause.to_string()),
            None => 0,
        };
        Baseline { text, digest, parsed: OnceLock::new() }
    }

    pub fn exists(&self) -> bool {
        self.text.is_some()
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| match &self.text {
            Some(Ok(text)) => parse(text),
            Some(Err(cause)) => {
                Parsed { entries: Vec::new(), problem: Some(Problem::new(1, cause)) }
            }
            None => Parsed::default(),
        })
    }

    pub fn entries(&self) -> &[Entry] {
        &self.parsed().entries
    }

    /// Whether any importer has an entry for that rule and target.
    pub fn has_entry_like(&self, rule: &str, target: Option<&str>) -> bool {
        let mut keys = self.entries().iter().map(Entry::key);
        keys.any(|key| key.rule == rule && Some(key.target) == target)
    }

    pub fn entries_of(&self, importer: &str) -> &[Entry] {
        let all = self.entries();
        let from = &all[all.partition_point(|entry| entry.key().importer < importer)..];
        &from[..from.partition_point(|entry| entry.key().importer == importer)]
    }

    /// The first thing that is wrong with it. The lines that can be read still count.
    pub fn problem(&self) -> Option<&Problem> {
        self.parsed().problem.as_ref()
    }

    /// Whether writing it anew would lose what this version of wyx cannot read.
    pub fn is_unreadable(&self) -> bool {
        let is_later = |text: &String| version(text).is_some_and(|version| version != VERSION);
        self.text.as_ref().is_some_and(|text| text.as_ref().map_or(true, is_later))
    }

    /// Its entries that `other` lacks, counting each copy.
    pub fn entries_beyond(&self, other: &Baseline) -> Vec<&Entry> {
        if self == other {
            return Vec::new();
        }
        let pairs =
            itertools::merge_join_by(self.entries(), other.entries(), |a, b| a.key().cmp(&b.key()));
        pairs.filter(|pair| pair.is_left()).filter_map(|pair| pair.left()).collect()
    }

    /// Its text without the lines of these numbers. The rest stays as it is, comments too.
    pub fn without_lines(&self, numbers: &HashSet<u32>) -> String {
        let lines = self.text.iter().flatten().flat_map(|text| text.split_inclusive('\n')).zip(1..);
        lines.filter(|(_, number)| !numbers.contains(number)).map(|(line, _)| line).collect()
    }

    /// The text of a file with these entries.
    pub fn render<'k>(keys: impl Iterator<Item = Key<'k>>) -> String {
        let mut lines = Vec::from_iter(keys.map(|key| format!("{key}\n")));
        lines.sort_unstable();
        format!("{HEADER}{VERSION}\n{}", lines.concat())
    }
}

impl PartialEq for Baseline {
    fn eq(&self, other: &Baseline) -> bool {
        self.digest == other.digest
    }
}

impl Entry {
    pub fn key(&self) -> Key<'_> {
        let [a, b, c] = self.ends.map(|end| end as usize);
        let text = &self.text;
        Key {
            importer: &text[..a],
            rule: &text[a..b],
            target: &text[b..c],
            name: &text[c..],
            is_low: self.is_low,
        }
    }

    fn parse(written: &str, line: u32) -> Option<Entry> {
        let (rule, rest) = written.split_once(": ")?;
        let (rest, is_low) = rest
            .strip_suffix(LOW)
            .filter(|it| it.ends_with(' '))
            .map_or((rest, false), |it| (it, true));
        let mut text = String::with_capacity(written.len());
        let rest = read_field(rest, &mut text)?.strip_prefix(ARROW)?.strip_prefix(' ')?;
        let importer_end = text.len();
        text.push_str(rule);
        let rest = read_field(rest, &mut text)?;
        let ends = [importer_end, importer_end + rule.len(), text.len()].map(|end| end as u32);
        let is_whole = rest.is_empty() || read_field(rest, &mut text)?.is_empty();
        let is_rule =
            !rule.is_empty() && rule.bytes().all(|it| it.is_ascii_lowercase() || it == b'-');
        let entry = Entry { line, group: 0, text: text.into(), ends, is_low };
        (is_whole && is_rule).then(|| Entry { group: entry.key().group(), ..entry })
    }
}

/// Appends the word or the JSON string that `text` starts with, and returns what follows it.
fn read_field<'t>(text: &'t str, field: &mut String) -> Option<&'t str> {
    let text = text.trim_start();
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        field.push_str(&strings.next()?.ok()?);
        return Some(text[strings.byte_offset()..].trim_start());
    }
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    field.push_str(word);
    (!word.is_empty() && word != ARROW).then(|| rest.trim_start())
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = |text: &str| {
            let is_plain = !["", ARROW, LOW].contains(&text)
                && !text.contains(|c: char| c.is_whitespace() || c == '"')
                && text::inline(text) == text;
            if is_plain {
                text.into()
            } else {
                text::inert_json(&serde_json::json!(text).to_string()).into_owned()
            }
        };
        write!(f, "{}: {} {ARROW} {}", self.rule, field(self.importer), field(self.target))?;
        if !self.name.is_empty() {
            write!(f, " {}", field(self.name))?;
        }
        if self.is_low { write!(f, " {LOW}") } else { Ok(()) }
    }
}

fn version(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.trim().strip_prefix(HEADER))
}

fn parse(text: &str) -> Parsed {
    let refused =
        |reason: String| Parsed { entries: Vec::new(), problem: Some(Problem::new(1, reason)) };
    match version(text) {
        Some(VERSION) => {}
        Some(other) => {
            return refused(format!("has version {other}, and this wyx reads version {VERSION}"));
        }
        None if text.trim().is_empty() => return Parsed::default(),
        None => return refused(format!("does not start with `{HEADER}{VERSION}`")),
    }
    let mut parsed = Parsed::default();
    let lines = text.lines().map(str::trim).zip(1..);
    for (written, line) in lines.filter(|(it, _)| !it.is_empty() && !it.starts_with('#')) {
        let reason = match Entry::parse(written, line) {
            Some(_) if parsed.entries.len() == MAX_ENTRIES => {
                return refused(format!("has more than the limit of {MAX_ENTRIES} entries"));
            }
            Some(entry) => {
                parsed.entries.push(entry);
                continue;
            }
            None if CONFLICT_MARKERS.iter().any(|it| written.starts_with(it)) => {
                "has a merge conflict"
            }
            None => "has a line that is not of the form `rule: importer -> target name`",
        };
        parsed.problem.get_or_insert_with(|| Problem::new(line, reason));
    }
    parsed.entries.sort_by(|a, b| a.key().cmp(&b.key()));
    parsed
}
