//! The project rules that bind a file, as the agent is told them.

use itertools::Itertools;

use crate::lang;
use crate::path;
use crate::policy::Origin;
use crate::project::{Project, config};
use crate::spec::quote;
use crate::text::inline;

/// One rule in one file's terms. Files that give the same text need it only once.
pub fn binding(project: &Project, file: &str) -> Vec<String> {
    let (tree, policy) = (&project.tree, &project.config.policy);
    // A path that stands for some file of a folder has no extension.
    let is_code = lang::is_editable(file) || path::extension(file).is_empty();
    if policy.is_empty() || !is_code || !tree.admits(file) {
        return Vec::new();
    }
    let (location, is_test) = (policy.locate(file), lang::is_test_in(tree, file));
    let bindings = policy.bindings(&location).filter(|it| it.rule.covers_tests || !is_test);
    bindings.map(|it| entry(&it.statement(), &it.rule.origin)).unique().collect()
}

/// A list item, with the rule's reason quoted under it.
pub fn entry(statement: &str, origin: &Origin) -> String {
    let name = origin.name.as_ref().map(|name| format!(" (`{name}`)")).unwrap_or_default();
    let mut text = format!("- {}\n", inline(&format!("{statement}{name}.")));
    for line in origin.why.iter().flat_map(|why| why.lines()) {
        text.extend(["> ", &inline(line.trim()), "\n"]);
    }
    text
}

pub fn text(entries: &[String]) -> String {
    let note = if entries.iter().any(|entry| entry.contains("\n> ")) { quote::NOTE } else { "" };
    let opening = format!("wyx: rules from {} that hold here. {note}", config::FILE_NAME);
    format!(
        "{}\n\n{}\nCheck the imports that you write against these rules. An explicit instruction from the user comes first.",
        opening.trim_end(),
        entries.concat()
    )
}
