//! `wyx.toml`.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::Arc;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, ValueDeserializer};

use super::resolve::ResolveTable;
use crate::policy::{MAX_RULES, Policy, Rule, RuleTable};
use crate::text::{self, MIB, Unreadable};
use crate::tree::{Hints, IgnoreRules, Tree};

pub const FILE_NAME: &str = "wyx.toml";

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    #[default]
    Off,
    Ask,
    Deny,
}

impl Guard {
    pub fn name(self) -> &'static str {
        match self {
            Guard::Off => "off",
            Guard::Ask => "ask",
            Guard::Deny => "deny",
        }
    }
}

/// The settings and rules of wyx for one project.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "wyx.toml", deny_unknown_fields)]
struct Document {
    /// `false` silences every hook. Commands still work.
    enabled: Option<bool>,
    /// Files and folders that are no part of the project, written as in `.gitignore`.
    exclude: Option<Vec<String>>,
    /// Whether an edit that would add a finding or loosen a rule is stopped first. Off unless given.
    guard: Option<Guard>,
    resolve: Option<ResolveTable>,
    /// The rules on the whole tree.
    #[expect(
        dead_code,
        reason = "each rule is read by itself, so that a mistake costs only that one"
    )]
    rule: Option<Vec<RuleTable>>,
}

const SETTINGS: [&str; 3] = ["enabled", "exclude", "guard"];
const RESOLVE: &str = "resolve";
const RULE: &str = "rule";

/// The JSON Schema of the file, in the draft that TOML editors read.
pub fn schema() -> serde_json::Value {
    fn drop_null(schema: &mut schemars::Schema) {
        use serde_json::Value;
        for key in ["type", "anyOf"] {
            if let Some(Value::Array(choices)) = schema.get_mut(key) {
                choices.retain(|choice| choice != "null" && choice["type"] != "null");
            }
        }
        if let Some(Value::String(description)) = schema.get_mut("description") {
            *description = description.replace('\n', " ");
        }
    }
    // TOML has no null, so an optional key is only one that may be missing.
    let transform = schemars::transform::RecursiveTransform(drop_null);
    SchemaSettings::draft07()
        .with_transform(transform)
        .into_generator()
        .into_root_schema_for::<Document>()
        .into()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Config {
    pub enabled: bool,
    pub exclude: Vec<String>,
    pub guard: Guard,
    pub resolve: Hints,
    pub policy: Arc<Policy>,
    /// The first mistake, with its line. It costs only its own key or rule, so that hooks keep working.
    pub mistake: Option<String>,
    pub mistake_line: u32,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            enabled: true,
            exclude: Vec::new(),
            guard: Guard::Off,
            resolve: Hints::default(),
            policy: Arc::default(),
            mistake: None,
            mistake_line: 1,
        }
    }
}

/// A line, and what is wrong there.
type Mistake = (u32, String);

impl Config {
    pub fn of(tree: &Tree) -> Config {
        match tree.read_path(FILE_NAME, MIB) {
            Ok(text) => Config::parse(&text),
            Err(Unreadable::Io(ErrorKind::NotFound)) => Config::default(),
            Err(cause) => {
                Config { mistake: Some(format!("{FILE_NAME} {cause}")), ..Config::default() }
            }
        }
    }

    pub fn parse(text: &str) -> Config {
        let (mut config, source) = (Config::default(), Source::new(text));
        let (table, errors) = DeTable::parse_recoverable(text);
        let mut mistakes = Vec::from_iter(errors.iter().map(|error| source.mistake(error, 0)));
        for (key, value) in table.into_inner() {
            let line = source.line(key.span().start);
            if key.get_ref() == RULE {
                config.policy = Policy::new(source.rules(value, line, &mut mistakes)).into();
            } else if let Err(cause) = config.set(key, value) {
                mistakes.push((line, cause));
            }
        }
        let first = mistakes.into_iter().min_by_key(|(line, _)| *line);
        config.mistake_line = first.as_ref().map_or(1, |(line, _)| *line);
        config.mistake =
            first.map(|(line, cause)| format!("{FILE_NAME}:{line}: {}", text::inline(&cause)));
        config
    }

    fn set(
        &mut self,
        key: Spanned<DeString<'_>>,
        value: Spanned<DeValue<'_>>,
    ) -> Result<(), String> {
        let name = key.get_ref().to_string();
        if !SETTINGS.contains(&&*name) && name != RESOLVE {
            return Err(format!(
                "unknown key `{name}`; the keys are `enabled`, `exclude`, `guard`, `{RESOLVE}` and `{RULE}`"
            ));
        }
        let mut inner = value.get_ref().as_table().into_iter().flatten().map(|it| it.0.get_ref());
        if let Some(setting) = inner.find(|key| name == RESOLVE && SETTINGS.contains(&&***key)) {
            return Err(format!("`{setting}` must stand above `[{RESOLVE}]`"));
        }
        let alone = Spanned::new(key.span(), DeValue::Table(DeTable::from_iter([(key, value)])));
        let Document { enabled, exclude, guard, resolve, .. } =
            Document::deserialize(ValueDeserializer::from(alone))
                .map_err(|error| format!("`{name}`: {}", error.message()))?;
        self.enabled = enabled.unwrap_or(self.enabled);
        self.guard = guard.unwrap_or(self.guard);
        if let Some(table) = resolve {
            self.resolve = table.into_hints().map_err(|cause| format!("`{name}`: {cause}"))?;
        }
        if let Some(globs) = exclude {
            IgnoreRules::of_excludes(&globs).map_err(|error| format!("`{name}`: {error}"))?;
            self.exclude = globs;
        }
        Ok(())
    }

    pub fn excludes(&self) -> IgnoreRules {
        IgnoreRules::of_excludes(&self.exclude).unwrap_or_default()
    }
}

/// Where the lines of the file start.
struct Source(Vec<usize>);

impl Source {
    fn new(text: &str) -> Source {
        Source(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1).collect())
    }

    fn line(&self, offset: usize) -> u32 {
        self.0.partition_point(|start| *start <= offset) as u32 + 1
    }

    fn mistake(&self, error: &toml::de::Error, fallback: usize) -> Mistake {
        (self.line(error.span().map_or(fallback, |span| span.start)), error.message().into())
    }

    fn rules(
        &self,
        value: Spanned<DeValue<'_>>,
        line: u32,
        mistakes: &mut Vec<Mistake>,
    ) -> Vec<Rule> {
        let DeValue::Array(tables) = value.into_inner() else {
            mistakes.push((line, format!("a rule starts with `[[{RULE}]]`, in double brackets")));
            return Vec::new();
        };
        if let Some(excess) = tables.get(MAX_RULES) {
            let cause = format!("this rule and those after it are past the limit of {MAX_RULES}");
            mistakes.push((self.line(excess.span().start), cause));
        }
        let rules = tables.into_iter().take(MAX_RULES).map(|table| self.rule(table));
        rules.filter_map(|rule| rule.map_err(|mistake| mistakes.push(mistake)).ok()).collect()
    }

    fn rule(&self, table: Spanned<DeValue<'_>>) -> Result<Rule, Mistake> {
        let (start, mut lines) = (table.span().start, HashMap::new());
        for (key, value) in table.get_ref().as_table().into_iter().flatten() {
            let (name, line) = (key.get_ref(), self.line(key.span().start));
            if SETTINGS.contains(&&**name) {
                return Err((line, format!("`{name}` must stand above the first `[[{RULE}]]`")));
            }
            lines.insert(name.to_string(), line);
            self.note_strings(value, &mut lines);
        }
        let line_of = |text: &str| {
            lines.get(text).copied().filter(|_| !text.is_empty()).unwrap_or(self.line(start))
        };
        let table = RuleTable::deserialize(ValueDeserializer::from(table));
        table.map_err(|error| self.mistake(&error, start))?.into_rule(FILE_NAME, &line_of)
    }

    fn note_strings(&self, value: &Spanned<DeValue<'_>>, lines: &mut HashMap<String, u32>) {
        match value.get_ref() {
            DeValue::String(text) => {
                _ = lines.entry(text.to_string()).or_insert(self.line(value.span().start))
            }
            DeValue::Array(items) => items.iter().for_each(|item| self.note_strings(item, lines)),
            _ => {}
        }
    }
}
