//! A hook's arguments, which say which host runs it or where it was declared.

use wyx_proto::Surroundings;

use super::{HOSTS, Host, PLUGIN_SKILL_PREFIX, Payload, SKILL_PREFIX, Setup, claude};

const PLUGIN: &str = "plugin";

/// `[EVENT] [--host HOST] [--from SOURCE]`.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    pub event: &'a str,
    host: Option<&'a str>,
    /// Claude Code's hooks cannot name a host, since other hosts run them too.
    source: Option<&'a str>,
}

impl<'a> Arguments<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut arguments = Arguments::default();
        let mut words = text.split([' ', '=']).filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            match word {
                "--host" => arguments.host = words.next(),
                "--from" => arguments.source = words.next(),
                // cmd does not end a command here, as the shell that it was written for does.
                ";" => break,
                event => arguments.event = event,
            }
        }
        arguments
    }

    /// Returns the host that is named, or else the one that the payload resembles most.
    pub fn host(&self, payload: &Payload<'_>) -> Option<&'static dyn Host> {
        let hosts = HOSTS.iter().copied();
        hosts.clone().find(|host| Some(host.setup().name) == self.host).or_else(|| {
            let possible = hosts.filter(|host| self.source.is_none() || host.runs_claude_hooks());
            possible.rev().max_by_key(|host| host.resemblance(payload))
        })
    }

    /// A host's own hooks come first, then those in Claude Code's settings, then the plugin's. Each
    /// call decides by the files alone, so that this needs no daemon.
    pub fn is_answered_elsewhere(&self, host: &Setup, at: &Surroundings) -> bool {
        let Some(source) = self.source else { return false };
        let is_other_host = host.name != claude::SETUP.name;
        // Claude Code reads the settings of the folder where it was started.
        let started_in = if at.project_dir.is_absolute() { &at.project_dir } else { &at.folder };
        is_other_host && at.root().is_some_and(|root| host.is_in_force(&root))
            || source == PLUGIN && claude::SETUP.is_in_force(started_in)
    }

    /// The plugin's skills have other names than those that `install` writes.
    pub fn skill_prefix(&self, host: &Setup) -> String {
        if self.source.map_or(host.has_plugin(), |source| source == PLUGIN) {
            PLUGIN_SKILL_PREFIX.into()
        } else {
            format!("{}{SKILL_PREFIX}", host.skill_sign)
        }
    }
}
