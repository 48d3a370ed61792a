//! `wyx.toml`.

use std::io::ErrorKind;

use serde::Deserialize;
use toml::de::{DeTable, ValueDeserializer};

use crate::text::{self, Lines, MIB, Unreadable};
use crate::tree::{IgnoreRules, Tree};

pub const FILE_NAME: &str = "wyx.toml";

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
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

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Config {
    pub enabled: bool,
    pub exclude: Vec<String>,
    pub guard: Guard,
    /// The first mistake, with its line. It costs only its own key, so that hooks keep working.
    pub mistake: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        Config { enabled: true, exclude: Vec::new(), guard: Guard::Off, mistake: None }
    }
}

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
        let mut config = Config::default();
        let (table, errors) = DeTable::parse_recoverable(text);
        let start = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
        let mut mistakes: Vec<_> =
            errors.iter().map(|error| (start(error), error.message().into())).collect();
        for (key, value) in table.into_inner() {
            if let Err(cause) = config.set(key.get_ref(), value.into()) {
                mistakes.push((key.span().start, cause));
            }
        }
        let mut lines = Lines::new(text);
        let first = mistakes
            .into_iter()
            .map(|(offset, cause)| (lines.at(offset), cause))
            .min_by_key(|(line, _)| *line);
        config.mistake =
            first.map(|(line, cause)| format!("{FILE_NAME}:{line}: {}", text::inline(&cause)));
        config
    }

    fn set(&mut self, key: &str, value: ValueDeserializer<'_>) -> Result<(), String> {
        let explain = |error: toml::de::Error| format!("`{key}`: {}", error.message());
        match key {
            "enabled" => self.enabled = bool::deserialize(value).map_err(explain)?,
            "guard" => self.guard = Guard::deserialize(value).map_err(explain)?,
            "exclude" => {
                let globs = Vec::<String>::deserialize(value).map_err(explain)?;
                IgnoreRules::of_excludes(&globs).map_err(|error| format!("`{key}`: {error}"))?;
                self.exclude = globs;
            }
            _ => {
                return Err(format!(
                    "unknown key `{key}`; the keys are `enabled`, `exclude` and `guard`"
                ));
            }
        }
        Ok(())
    }

    pub fn excludes(&self) -> IgnoreRules {
        IgnoreRules::of_excludes(&self.exclude).unwrap_or_default()
    }
}
