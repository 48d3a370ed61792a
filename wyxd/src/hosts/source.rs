//! Where a hook was declared, which matters in the hosts that load two sets of them.

use wyx_proto::Surroundings;

use super::{PLUGIN_SKILL_PREFIX, SKILL_PREFIX, Setup, claude};

const PLUGIN: &str = "plugin";

/// The event and the source in `[EVENT] [--from SOURCE]`.
pub(super) fn split_arguments(arguments: &str) -> (&str, Option<&str>) {
    match arguments.split_once("--from") {
        Some((event, source)) => (event.trim(), Some(source.trim_matches([' ', '=']))),
        None => (arguments, None),
    }
}

/// A host's own hooks come first, then those in Claude Code's settings, then the plugin's. Each
/// call decides by the files alone, so that this needs no daemon.
pub(super) fn is_answered_elsewhere(host: &Setup, source: Option<&str>, at: &Surroundings) -> bool {
    let Some(source) = source else { return false };
    let is_other_host = host.name != claude::SETUP.name;
    // Claude Code reads the settings of the folder where it was started.
    let started_in = if at.project_dir.is_absolute() { &at.project_dir } else { &at.folder };
    is_other_host && at.root().is_some_and(|root| host.is_in_force(&root))
        || source == PLUGIN && claude::SETUP.is_in_force(started_in)
}

/// The plugin's skills have other names than those that `install` writes.
pub(super) fn skill_prefix(host: &Setup, source: Option<&str>) -> String {
    let is_plugin = source.map_or(host.has_plugin(), |source| source == PLUGIN);
    if is_plugin {
        PLUGIN_SKILL_PREFIX.into()
    } else {
        format!("{}{SKILL_PREFIX}", host.skill_sign)
    }
}
