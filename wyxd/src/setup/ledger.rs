//! What `uninstall` cannot tell from the files themselves. It is committed with them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wyx_engine::text;

use super::settings::Blanks;

pub const FILE: &str = ".wyx-install.json";

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The digest of each whole file as it was written, which tells an older version from an edit.
    pub files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub empty_folders: BTreeSet<String>,
    /// The key is a settings file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub empty_settings: BTreeMap<String, Blanks>,
}

impl Ledger {
    pub fn parse(text: Option<&str>) -> Result<Ledger> {
        let ledger = serde_json::from_str(text::without_bom(text.unwrap_or("{}")));
        ledger.with_context(|| format!("{FILE} does not parse; repair or delete it"))
    }

    /// Returns `None` when there is nothing to keep.
    pub fn text(&self) -> Result<Option<String>> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        Ok((*self != Ledger::default()).then_some(text))
    }
}

/// The digest stays the same after git has changed the line ends.
pub fn digest(text: &str) -> String {
    format!("{:016x}", text::digest(&text::unix(text)))
}
