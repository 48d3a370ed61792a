//! The rules that specs give: bans on paths and packages, and packages that a concept owns. A ban on
//! a concept is part of [`crate::rules::permission`], since a pipeline or a sync may lift it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::lang::PACKAGE_PREFIX;
use crate::policy::{Constraint, List, Origin, Pattern, Policy, Rule};
use crate::project::Project;
use crate::spec::{Catalog, Dependency, Item, Part, Spec, module_as_path};
use crate::tree::{SpecsAndLayoutSlot, SpecsSlot};
use crate::{lang, path, text};

const MAX_LISTED_OWNERS: usize = 4;

pub fn policy(project: &Project) -> &Policy {
    static POLICY: SpecsAndLayoutSlot<Policy> = SpecsAndLayoutSlot::new();
    POLICY.get(&project.tree, || {
        let (catalog, mut rules) = (project.catalog(), Vec::new());
        let mut owners: BTreeMap<&str, Vec<(&Spec, &Item)>> = BTreeMap::new();
        for spec in specs_with_rules(project) {
            rules.extend(spec.bans.iter().flat_map(|ban| of_ban(catalog, spec, ban)).flatten());
            for package in &spec.packages {
                owners.entry(package.text.trim_end_matches('.')).or_default().push((spec, package));
            }
        }
        rules.extend(owners.values().filter_map(|owners| of_package(owners)));
        Policy::new(rules)
    })
}

/// They are few, and each new file asks for them again.
fn specs_with_rules(project: &Project) -> &[Arc<Spec>] {
    static SPECS: SpecsSlot<Vec<Arc<Spec>>> = SpecsSlot::new();
    SPECS.get(&project.tree, || {
        let has_rules = |spec: &&Arc<Spec>| !spec.bans.is_empty() || !spec.packages.is_empty();
        project.catalog().specs().iter().filter(has_rules).cloned().collect()
    })
}

/// The entries that would leave a ban or an owned package off, each with its line and what is wrong.
pub fn mistakes(catalog: &Catalog, spec: &Spec) -> Vec<(u32, String)> {
    let (mut found, mut banned) = (Vec::new(), Vec::new());
    for ban in &spec.bans {
        for rule in of_ban(catalog, spec, ban) {
            match rule {
                Ok(rule) => {
                    banned.extend(rule.lists[1].included().map(|it| (ban.line, it.text.clone())))
                }
                Err(what) => found.push((ban.line, what)),
            }
        }
    }
    for Item { text, line } in &spec.packages {
        found.extend(
            Pattern::parse(text.trim_end_matches('.'), *line)
                .err()
                .map(|cause| (*line, no_pattern(text, &cause))),
        );
    }
    for (text, line) in spec.sections(Part::Forbidden).flat_map(|it| it.numbered_lines()) {
        let is_read = banned.iter().any(|it| it.0 == line) || found.iter().any(|it| it.0 == line);
        if text.contains(PACKAGE_PREFIX) && !is_read {
            found.push((line, "names a package in words that do not read as a ban.".into()));
        }
    }
    found
}

fn no_pattern(text: &str, cause: &str) -> String {
    format!("has `{text}`, which is no pattern, since {cause}.")
}

fn of_package(owners: &[(&Spec, &Item)]) -> Option<Rule> {
    let (first, Item { text, line }) = owners[0];
    let text = text.trim_end_matches('.');
    let mut from = vec![Pattern::folder("", *line)];
    from.extend(owners.iter().map(|(spec, _)| Pattern::folder(spec.folder(), *line).negated()));
    let names = text::list(owners.iter().map(|(spec, _)| &spec.name), MAX_LISTED_OWNERS);
    let targets = vec![Pattern::parse(text, *line).ok()?];
    Some(denial(first, *line, [from, targets], format!("only {names} may import {text}")))
}

fn of_ban(catalog: &Catalog, spec: &Spec, ban: &Dependency) -> Vec<Result<Rule, String>> {
    let mut never = spec.sections(Part::Forbidden).flat_map(|it| it.numbered_lines());
    let source = never.find(|(_, line)| *line == ban.line).map(|(text, _)| text);
    let own = Pattern::folder(spec.folder(), ban.line);
    let rule = |written: &str| {
        // Under `dependencies`, "never Redis" and "no I/O" are remarks unless there is such a folder.
        let is_plainly_a_path =
            written.contains(['/', '\\']) && !written.starts_with(char::is_uppercase);
        let is_tentative = ban.is_prose || source.is_none() && !is_plainly_a_path;
        let is_package = written.starts_with(PACKAGE_PREFIX);
        if source.is_some_and(|it| it.contains(&format!("!{written}"))) {
            return Some(Err(format!(
                "has `!{written}`, but only a rule in wyx.toml can take something out of a ban."
            )));
        }
        let parsed = if is_package {
            Pattern::parse(written, ban.line)
        } else {
            place(catalog, spec, &written.replace('\\', "/"), ban.line)?
        };
        let target = match parsed {
            Ok(target) => target,
            Err(cause) => {
                return (is_package || !is_tentative).then(|| Err(no_pattern(written, &cause)));
            }
        };
        let lists = [vec![own.clone()], vec![own.clone().negated(), target]];
        let mut rule =
            denial(spec, ban.line, lists, format!("{} may not import {written}", spec.name));
        rule.is_tentative = is_tentative;
        Some(Ok(rule))
    };
    catalog
        .banned_besides_concepts(ban, &spec.path)
        .into_iter()
        .filter_map(|it| rule(&it))
        .collect()
}

/// A path from the root or from beside the spec's folder, a part of a concept, or a module's name.
fn place(
    catalog: &Catalog,
    spec: &Spec,
    written: &str,
    line: u32,
) -> Option<Result<Pattern, String>> {
    if written.contains(char::is_whitespace) {
        return None;
    }
    if let Err(cause) = Pattern::parse(written.trim_start_matches(['.', '/']), line) {
        return Some(Err(cause));
    }
    let is_module = !written.contains(['/', '*']) && !lang::is_source(written);
    let relative = if is_module { module_as_path(written) } else { written.into() };
    let mut places = vec![path::join(spec.folder(), &relative)];
    if !relative.starts_with('.') {
        let beside = |name: &str| path::join(path::parent(spec.folder()), name);
        places =
            vec![path::join("", &relative), beside(&relative), beside(&relative.to_lowercase())];
        for concept in catalog.spelled_as(written, &spec.path) {
            let is_it = |part: &str| {
                [&concept.name, path::name(concept.folder())]
                    .iter()
                    .any(|it| text::same_name(it, part))
            };
            let member =
                Vec::from_iter(path::parts(&relative).skip_while(|part| !is_it(part)).skip(1));
            places.extend(
                (!member.is_empty()).then(|| path::join(concept.folder(), &member.join("/"))),
            );
        }
    }
    // A spec leaves out a file's extension, as an import does.
    let spellings = places.iter().flat_map(|place| [place.clone(), format!("{place}.*")]);
    let mut pattern =
        spellings.filter_map(|it| Pattern::parse(&it, line).ok()).reduce(Pattern::or)?;
    pattern.text = written.into();
    Some(Ok(pattern))
}

fn denial(spec: &Spec, line: u32, lists: [Vec<Pattern>; 2], statement: String) -> Rule {
    let origin = Origin { file: spec.path.clone(), line, ..Origin::default() };
    let mut rule = Rule::new(Constraint::Deny, lists.map(List::new).into(), origin);
    rule.statement = Some(statement);
    rule
}
