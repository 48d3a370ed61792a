//! Real projects of over 20,000 files, with the rules of `init` and the specs of `draft --all`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{PLANTED, REVISION, Site, fetch, write};
use crate::Bench;
use crate::agent::{BOUNDARIES, REMINDER};
use crate::peers::{self, Peer};

pub(super) const RECIPE: [&str; 2] = [include_str!("huge.rs"), include_str!("../../fetch")];

pub struct Huge {
    pub name: &'static str,
    /// The fastest checker of its language.
    pub peer: Peer,
    peer_configuration: Option<&'static str>,
    /// The least that `check` must count.
    pub files: usize,
    pub extension: &'static str,
    pub comment: &'static str,
    /// Defines and exports `NAME`.
    pub definition: &'static str,
    /// Its path, and a text in it with what gives it a new dependency `NAME`.
    pub manifest: [&'static str; 3],
    /// A rule that thousands of imports break.
    pub broken_rule: &'static str,
    /// A file beside a spec, for warm rows to edit. The violation is planted there too.
    edited: &'static str,
    violation: &'static str,
}

pub const HUGE: [&Huge; 2] = [&HOME_ASSISTANT, &N8N];

const HOME_ASSISTANT: Huge = Huge {
    name: "home-assistant",
    peer: peers::RUFF,
    peer_configuration: None,
    files: 10_000,
    extension: "py",
    comment: "#",
    definition: "def NAME():\n    return 1\n",
    manifest: ["requirements.txt", "\naiohttp==", "\nNAME\naiohttp=="],
    broken_rule: "from = 'homeassistant/components/[a-l]*'\ndeny = 'homeassistant/const.py'",
    edited: "homeassistant/components/hue/services.py",
    violation: "from homeassistant.components.mqtt.entity import MqttEntity\n",
};

/// rev-dep gets only the boundary that is broken, which is the least work that it can have.
const N8N: Huge = Huge {
    name: "n8n-nodes",
    peer: peers::REV_DEP,
    peer_configuration: Some(
        r#"{"configVersion": "1.10", "rules": [{"path": ".", "moduleBoundaries":
[{"name": "apart", "pattern": "nodes/Github/**", "deny": ["nodes/Slack/**"]}]}]}"#,
    ),
    files: 10_000,
    extension: "js",
    comment: "//",
    definition: "exports.NAME = () => 1;\n",
    manifest: ["package.json", r#""dependencies": {"#, r#""dependencies": {"NAME": "1","#],
    broken_rule: "from = 'nodes/*'\ndeny = 'pkg:n8n-workflow'",
    edited: "nodes/Github/GenericFunctions.js",
    violation: "const { slackApiRequest } = require(\"../Slack/V2/GenericFunctions\");\n",
};

impl Huge {
    pub(super) fn site(&self, root: PathBuf) -> Result<Site> {
        let text = fs::read_to_string(root.join(self.edited))?;
        let clean = format!("{text}\n{} {REVISION}\n", self.comment);
        Ok(Site {
            root,
            file: self.edited.into(),
            violating: clean.clone() + self.violation,
            clean,
        })
    }

    pub(super) fn write(&self, bench: &Bench, root: &Path) -> Result<()> {
        fetch(self.name, root)?;
        let client = bench.client(root).without_daemon();
        client.clone().arg("init").run()?.exits(0)?;
        client.words("draft --all").run()?.exits(0)?;
        let edited = root.join(self.edited);
        make_recognisable(&edited.with_file_name("CONCEPT.md"))?;
        if let Some(text) = self.peer_configuration {
            write(&root.join(self.peer.configuration_file()), text)?;
        }
        write(&edited.with_file_name(PLANTED).with_extension(self.extension), self.violation)
    }
}

/// Gives the spec the title and the texts by which rows know their answers.
fn make_recognisable(spec: &Path) -> Result<()> {
    let draft = fs::read_to_string(spec)?;
    let mut text = format!("# concept: Payments\n{}", draft.split_once('\n').unwrap_or_default().1);
    for (heading, line) in [("purpose", BOUNDARIES), ("dependencies", &format!("- {REMINDER}"))] {
        let heading = format!("## {heading}\n");
        ensure!(text.contains(&heading), "{} has no {heading}", spec.display());
        text = text.replacen(&heading, &format!("{heading}{line}\n"), 1);
    }
    write(spec, &text)
}
