//! What a project states about where its imports lead.

use std::collections::BTreeMap;

use super::Tree;
use super::update::Update;
use crate::path;

/// Paths are relative to the root, without `.` and `..`.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Hints {
    pub aliases: BTreeMap<String, String>,
    pub roots: Vec<String>,
}

impl Hints {
    /// The path of the longest alias that `specifier` starts with, and the parts that follow it.
    pub fn alias<'s>(&self, specifier: &'s str, separator: char) -> Option<(&str, &'s str)> {
        self.aliases.iter().rev().find_map(|(alias, place)| {
            let rest = specifier.strip_prefix(alias)?;
            Some((&**place, if rest.is_empty() { rest } else { rest.strip_prefix(separator)? }))
        })
    }

    /// Where an alias leads a specifier whose parts are joined by slashes.
    pub fn aliased(&self, specifier: &str) -> Option<String> {
        self.alias(specifier, '/').map(|(place, rest)| path::join(place, rest))
    }
}

impl Tree {
    /// They are part of the setup, and a change to them may affect any file.
    pub fn hints(&self) -> &Hints {
        &self.hints
    }

    /// The same files under other hints.
    pub fn with_hints(&self, hints: &Hints) -> Tree {
        if *self.hints == *hints {
            return self.clone();
        }
        let mut update = Update::of(self);
        update.note_new_setup();
        Tree { hints: hints.clone().into(), ..self.next(update, None) }
    }
}
