//! A rule that is about to be written, and its text in `wyx.toml`.

use std::fmt::Write;

use itertools::Itertools;
use toml_writer::ToTomlValue;

use crate::policy::{Constraint, Severity};
use crate::text;

const LINE_WIDTH: usize = 100;

/// Whether a comment in a file's text silences the other checker for the import on these lines.
/// They count from 0.
pub type Silencer = fn(lines: &[&str], import: std::ops::RangeInclusive<usize>) -> bool;

#[derive(Clone)]
pub struct NewRule {
    pub name: String,
    pub why: Option<String>,
    pub constraint: Constraint,
    /// `from` and the targets, the layers from the top, or the one list of parties or nodes.
    pub lists: Vec<Vec<String>>,
    pub exceptions: Vec<String>,
    pub severity: Severity,
    pub is_indirect: bool,
    pub covers_types: bool,
    pub covers_tests: bool,
    /// The sentences of the comment above it.
    pub remarks: Vec<String>,
    pub silencer: Option<Silencer>,
}

impl NewRule {
    pub fn new(name: impl Into<String>, constraint: Constraint, lists: Vec<Vec<String>>) -> Self {
        NewRule {
            name: name.into().trim().into(),
            why: None,
            constraint,
            lists,
            exceptions: Vec::new(),
            severity: Severity::High,
            is_indirect: false,
            covers_types: true,
            covers_tests: false,
            remarks: Vec::new(),
            silencer: None,
        }
    }

    pub fn to_toml(&self) -> String {
        let mut text = comment(&self.remarks.join(" ")) + "[[rule]]\n";
        let mut set = |key: &str, value: String| _ = writeln!(text, "{key} = {value}");
        set("name", self.name.to_toml_value());
        let (key, lists) = (self.constraint.key(), &self.lists);
        if self.constraint == Constraint::Layers {
            let layers = Vec::from_iter(lists.iter().map(|layer| strings(layer, 2)));
            set(key, array(&layers, 0));
        } else if let [from @ .., targets] = &lists[..] {
            from.iter().filter(|it| **it != ["**"]).for_each(|it| set("from", strings(it, 0)));
            set(key, strings(targets, 0));
        }
        if !self.exceptions.is_empty() {
            set("except", array(&quoted(&self.exceptions), 0));
        }
        if self.severity != Severity::High {
            set("severity", self.severity.name().to_toml_value());
        }
        let switches = [
            ("indirect", self.is_indirect, false),
            ("types", self.covers_types, true),
            ("tests", self.covers_tests, false),
        ];
        for (key, value, _) in switches.into_iter().filter(|(_, value, default)| value != default) {
            set(key, value.to_string());
        }
        let why = self.why.as_deref().map(|why| why.split_whitespace().join(" "));
        why.filter(|it| !it.is_empty()).into_iter().for_each(|it| set("why", it.to_toml_value()));
        text
    }
}

pub fn comment(sentences: &str) -> String {
    let inert = text::inline(sentences);
    let options = textwrap::Options::new(LINE_WIDTH - 2)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let lines = textwrap::wrap(&inert, options).into_iter().filter(|line| !line.is_empty());
    lines.map(|line| ["# ", &line, "\n"].concat()).collect()
}

fn quoted(texts: &[String]) -> Vec<String> {
    texts.iter().map(ToTomlValue::to_toml_value).collect()
}

fn strings(texts: &[String], indent: usize) -> String {
    match &quoted(texts)[..] {
        [one] => one.clone(),
        all => array(all, indent),
    }
}

fn array(items: &[String], indent: usize) -> String {
    let (line, margin) = (format!("[{}]", items.join(", ")), " ".repeat(indent));
    if line.len() + "independent = ".len() <= LINE_WIDTH {
        return line;
    }
    format!("[\n{}\n{margin}]", items.iter().map(|it| format!("{margin}  {it},")).join("\n"))
}

/// The pattern for the file or folder at `path`. Patterns have no escapes, so a `?` stands in for
/// what they cannot spell.
pub fn literal(path: &str) -> String {
    match path {
        "" | "." => "**".into(),
        _ if path.starts_with('!') => literal(&path.replacen('!', "?", 1)),
        _ => path.replace(['{', '}', '*', '\\'], "?"),
    }
}

/// The pattern `glob`, from `folder` on.
pub fn below(folder: &str, glob: &str) -> String {
    if folder.is_empty() { glob.into() } else { format!("{}/{glob}", literal(folder)) }
}

pub fn negated(pattern: impl AsRef<str>) -> String {
    ["!", pattern.as_ref()].concat()
}
