//! A JSON file with comments, edited in place.
//!
//! `remove` takes out exactly the bytes that `append` put in. The parser's own editing functions
//! reformat the container, which could not be undone.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// Comments and trailing commas, and none of JSON5.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const BLANKS: [char; 2] = [' ', '\t'];
const BREAKS: [char; 2] = ['\r', '\n'];

/// Values are named by JSON pointers.
pub struct Document {
    pub text: String,
}

/// Where an object or an array stands in the text.
struct Container {
    range: Range<usize>,
    /// The key or the index of each member, and its place with its key.
    members: Vec<(String, Range<usize>)>,
    /// Those of the whole document.
    commas: Vec<usize>,
}

impl Document {
    pub fn value(&self) -> Result<Value> {
        Ok(self.parse()?.0.into())
    }

    /// Adds a last member to the container. An object's needs a `key`.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) -> Result<()> {
        let container = self.container(pointer)?;
        let (open, close) = (container.range.start, container.range.end - 1);
        let content_end = self.text[..close].trim_end().len();
        let line_end = self.text[content_end..close].find(BREAKS).map(|at| content_end + at);
        let last = container.members.last().map(|(_, range)| range);
        let has_last_comma = last.is_some_and(|it| container.comma_in(it.end..close).is_some());

        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (outer, step) = (self.indentation_at(open), self.indentation_step());
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let is_blank = content_end == open + 1;
        let mut member = if line_end.is_some() || is_blank {
            let indentation = match last.filter(|it| self.text[open..it.start].contains(BREAKS)) {
                Some(last) => self.indentation_at(last.start).into(),
                None => format!("{outer}{step}"),
            };
            let lines = format!("\n{key}{}", pretty(value, step)?);
            lines.replace('\n', &format!("{newline}{indentation}"))
        } else {
            format!(" {key}{value}")
        };
        if has_last_comma {
            member.push(',');
        }
        if is_blank && line_end.is_none() {
            member.extend([newline, outer]);
        }
        self.text.insert_str(line_end.unwrap_or(content_end), &member);
        if let Some(last) = last.filter(|_| !has_last_comma) {
            self.text.insert(last.end, ',');
        }
        Ok(())
    }

    pub fn remove(&mut self, pointer: &str) -> Result<()> {
        let (parent, name) = pointer.rsplit_once('/').context("the root cannot be removed")?;
        let container = self.container(parent)?;
        let members = &container.members;
        let index = members.iter().rposition(|(key, _)| key == name).context("no such member")?;
        let mut range = members[index].1.clone();
        let next = members.get(index + 1).map_or(container.range.end, |(_, it)| it.start);
        let comma_after = container.comma_in(range.end..next);
        if let Some(comma) = comma_after {
            self.text.remove(comma);
        }
        let before = self.text[..range.start].trim_end_matches(BLANKS);
        // What shares the member's line must not move up, perhaps into a comment.
        let ends_line = self.text[range.end..].trim_start_matches(BLANKS).starts_with(BREAKS);
        let above = before.strip_suffix("\r\n").or(before.strip_suffix('\n')).filter(|_| ends_line);
        range.start = above.unwrap_or(before).len();
        self.text.replace_range(range.clone(), "");
        let previous = index.checked_sub(1).filter(|_| comma_after.is_none());
        if let Some(comma) =
            previous.and_then(|previous| container.comma_in(members[previous].1.end..range.start))
        {
            self.text.remove(comma);
        }
        Ok(())
    }

    /// The container's text, if it holds neither a member nor a comment.
    pub fn blank(&self, pointer: &str) -> Option<&str> {
        let text = &self.text[self.container(pointer).ok()?.range];
        text[1..text.len() - 1].trim().is_empty().then_some(text)
    }

    pub fn replace(&mut self, pointer: &str, text: &str) -> Result<()> {
        self.text.replace_range(self.container(pointer)?.range, text);
        Ok(())
    }

    fn parse(&self) -> Result<(ast::Value<'_>, Vec<usize>)> {
        let collected = CollectOptions { tokens: true, ..CollectOptions::default() };
        let parsed = parse_to_ast(&self.text, &collected, &SYNTAX)?;
        let commas = parsed.tokens.iter().flatten().filter(|it| it.token == Token::Comma);
        let commas = commas.map(|comma| comma.start()).collect();
        Ok((parsed.value.context("there is no JSON value")?, commas))
    }

    fn container(&self, pointer: &str) -> Result<Container> {
        let (root, commas) = self.parse()?;
        let mut value = &root;
        for step in pointer.split('/').skip(1) {
            // Of two keys with one name, the hosts read the last.
            let member = members(value)?.into_iter().rfind(|(name, ..)| name == step);
            value = member.with_context(|| format!("there is no {pointer}"))?.2;
        }
        let members = members(value)?.into_iter().map(|(name, range, _)| (name, range)).collect();
        Ok(Container { range: value.start()..value.end(), members, commas })
    }

    fn indentation_at(&self, offset: usize) -> &str {
        indentation(self.text[..offset].rsplit(BREAKS).next().unwrap_or_default())
    }

    fn indentation_step(&self) -> &str {
        let keys = self.text.lines().filter(|line| line.trim_start().starts_with('"'));
        keys.map(indentation).find(|step| !step.is_empty()).unwrap_or("  ")
    }
}

impl Container {
    fn comma_in(&self, range: Range<usize>) -> Option<usize> {
        self.commas.iter().copied().find(|comma| range.contains(comma))
    }
}

/// A key as a step of a JSON pointer.
pub fn step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

fn members<'v, 'a>(
    value: &'v ast::Value<'a>,
) -> Result<Vec<(String, Range<usize>, &'v ast::Value<'a>)>> {
    Ok(match value {
        ast::Value::Object(object) => Vec::from_iter(
            object
                .properties
                .iter()
                .map(|it| (step(it.name.as_str()), it.start()..it.end(), &it.value)),
        ),
        ast::Value::Array(array) => Vec::from_iter(
            array
                .elements
                .iter()
                .enumerate()
                .map(|(at, it)| (at.to_string(), it.start()..it.end(), it)),
        ),
        _ => bail!("an object or a list was expected"),
    })
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

fn pretty(value: &Value, step: &str) -> Result<String> {
    let formatter = PrettyFormatter::with_indent(step.as_bytes());
    let mut serializer = Serializer::with_formatter(Vec::new(), formatter);
    value.serialize(&mut serializer)?;
    Ok(String::from_utf8(serializer.into_inner())?)
}
