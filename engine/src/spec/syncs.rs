//! The `sync:` blocks and the coordination graph of a `SYNCS.md`.

use super::items::says_none;
use super::references::{self, Reference};
use super::{Item, Section};

#[derive(Debug, Default)]
pub struct Sync {
    pub name: String,
    pub line: u32,
    pub trigger: Vec<Reference>,
    pub timing: String,
    pub flow: Vec<Reference>,
    /// What `qualification` asks of concepts.
    pub conditions: Vec<Reference>,
    pub files: Vec<Item>,
    /// The whole block.
    pub text: String,
}

impl Sync {
    pub fn steps(&self) -> impl Iterator<Item = &Reference> {
        self.trigger.iter().chain(&self.flow)
    }
}

/// One way through the graph: `[source] --(label)--> (sync) --> [target]`.
#[derive(Debug, Default, Clone)]
pub struct Route {
    pub sync: String,
    pub source: Option<String>,
    pub label: Option<String>,
    pub targets: Vec<Item>,
    pub line: u32,
}

const FIELDS: [&str; 6] = ["trigger", "timing", "flow", "qualification", "error", "file"];

pub fn read_block(section: &Section) -> Sync {
    let (name, text) = (section.name.clone(), section.text.clone());
    let mut sync = Sync { name, line: section.line, text, ..Sync::default() };
    let mut field = "";
    for (text, line) in section.numbered_lines() {
        let text = text.replace("**", "");
        let named = text.split_once(':').and_then(|(key, value)| {
            let key = key.trim_matches(['-', '*', '_', '`', ' ', '\t']).trim_end_matches('s');
            Some((FIELDS.into_iter().find(|field| key.eq_ignore_ascii_case(field))?, value))
        });
        let value = named.map_or(&*text, |(_, value)| value).trim();
        field = named.map_or(field, |(field, _)| field);
        match field {
            "trigger" => sync.trigger.extend(references::find(value, line)),
            "flow" => sync.flow.extend(references::find(value, line)),
            "qualification" => sync.conditions.extend(references::find(value, line)),
            "timing" if named.is_some() => sync.timing = value.replace('`', "").to_lowercase(),
            "file" if named.is_some() && !says_none(value) => {
                sync.files.extend(file_names(value).map(|file| Item { text: file.into(), line }));
            }
            _ => {}
        }
    }
    sync
}

/// The paths in "`a.ts`, b.ts:12 (the handler)". A word such as "TBD" is none.
fn file_names(value: &str) -> impl Iterator<Item = &str> {
    let value = value.split(" (").next().unwrap_or_default();
    let value = value.split(" —").next().unwrap_or_default();
    value.split(", ").filter_map(|file| {
        let file = match file.split_once("](") {
            Some((_, link)) => link.split(')').next()?,
            None if file.contains('`') => file.split('`').nth(1)?,
            None => file.split_whitespace().next()?,
        };
        let file = file
            .split([':', '#'])
            .next()?
            .trim_matches(['"', '\'', '“', '”'])
            .trim_end_matches('.');
        file.contains(['.', '/']).then_some(file)
    })
}

pub fn read_graph(section: &Section) -> Vec<Route> {
    let mut routes: Vec<Route> = Vec::new();
    let has_arrow = |text: &str| ["->", "→", "─>", "►"].iter().any(|arrow| text.contains(arrow));
    for (text, line) in section.numbered_lines().filter(|(text, _)| has_arrow(text)) {
        let (mut source, mut label) = (None, None);
        let mut has_sync = false;
        let mut rest = text;
        while let Some((before, open, name, after)) = next_node(rest) {
            let is_pointed_at = before.trim_end().ends_with(['>', '→', '►']);
            let is_first = rest.len() == text.len();
            match (open, routes.last_mut()) {
                ('[', Some(route)) if has_sync || is_first && is_pointed_at => {
                    route.targets.push(Item { text: name.into(), line });
                    source = Some(name.to_string());
                    has_sync = true;
                }
                ('[', _) => source = Some(name.to_string()),
                _ if is_pointed_at
                    || is_first && !before.ends_with(['-', '─']) && has_arrow(after) =>
                {
                    // A line that starts with an arrow goes on from the source above it.
                    let above = routes.last().filter(|_| has_arrow(before) && source.is_none());
                    let source = source.take().or_else(|| above?.source.clone());
                    let label = label.take().or_else(|| above?.label.clone());
                    routes.push(Route {
                        sync: name.into(),
                        source,
                        label,
                        targets: Vec::new(),
                        line,
                    });
                    has_sync = true;
                }
                _ => label = Some(name.to_string()),
            }
            rest = after;
        }
    }
    routes
}

/// The text before the next `[name]` or `(name)`, its opening bracket, the name and the rest.
fn next_node(text: &str) -> Option<(&str, char, &str, &str)> {
    let (before, node) = text.split_at(text.find(['[', '('])?);
    let (open, close) = if node.starts_with('[') { ('[', ']') } else { ('(', ')') };
    let mut depth = 0;
    let end = node.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some((before, open, node[1..end].trim(), &node[end + 1..]))
}
