//! The project rules that bind a file, as the agent is told them.

use itertools::Itertools;

use crate::lang;
use crate::path;
use crate::policy::Origin;
use crate::project::Project;
use crate::rules;
use crate::spec::quote;
use crate::text::{self, inline};

const MAX_LISTED: usize = 12;

/// One rule in one file's terms. Files that give the same text need it only once.
pub fn binding(project: &Project, file: &str) -> Vec<String> {
    let (tree, policy) = (&project.tree, &project.config.policy);
    // A path that stands for some file of a folder has no extension.
    let is_code = lang::is_editable(file) || path::extension(file).is_empty();
    // The catalog walks the tree, which a file with no boundaries at all is not worth.
    let has_specs_rules =
        || project.owner(file).is_some() && !rules::project::policies(project)[1].is_empty();
    if !is_code || policy.is_empty() && !has_specs_rules() || !tree.admits(file) {
        return Vec::new();
    }
    let (location, is_test) = (policy.locate(file), lang::is_test_in(tree, file));
    let bindings = policy.bindings(&location, |rule| rule.covers_tests || !is_test);
    let told = bindings.map(|binding| {
        let excepted = text::list(
            binding.rule.exceptions_of(&location).iter().map(|it| it.target()).unique(),
            MAX_LISTED,
        );
        let but = if excepted.is_empty() { "" } else { "; as an exception, this file may import " };
        entry(&format!("{}{but}{excepted}", binding.statement()), &binding.rule.origin)
    });
    let mut entries = Vec::from_iter(told.unique());
    if !is_test && (!entries.is_empty() || project.owner(file).is_some()) {
        entries.extend(owned_packages(project, Some(file)));
    }
    entries
}

/// One item for all the packages that concepts own, or for those that `file` may not import.
pub fn owned_packages(project: &Project, file: Option<&str>) -> Option<String> {
    let owners = project.catalog().specs().iter().filter(|spec| !spec.packages.is_empty());
    let (own, others): (Vec<_>, Vec<_>) = owners.partition(|spec| {
        file.is_some_and(|it| path::is_inside(project.home_of(it), spec.folder()))
    });
    let is_own = |name: &str| own.iter().flat_map(|spec| &spec.packages).any(|it| it.text == name);
    let packages =
        others.iter().flat_map(|spec| spec.packages.iter().map(move |it| (&it.text, &spec.name)));
    let listed = packages
        .filter(|(package, _)| !is_own(package))
        .map(|(package, owner)| format!("{package} ({owner})"));
    let listed = text::list(listed, MAX_LISTED);
    (!listed.is_empty())
        .then(|| entry(&format!("only its owner may import {listed}"), &Origin::default()))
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
    let opening = format!("wyx: these rules of the project hold here. {note}");
    format!(
        "{}\n\n{}\nCheck the imports that you write against these rules. An explicit instruction from the user comes first.",
        opening.trim_end(),
        entries.concat()
    )
}
