//! What to do about a finding.

use std::sync::Arc;

use itertools::Itertools;

use super::{Ban, Cause, Excuse, Finding, Permission, ban, permission};
use crate::project::Project;
use crate::spec::{Kind, Part, Ruling, Spec};
use crate::surface::{self, Replacement};
use crate::{path, text};

const MAX_LISTED_NAMES: usize = 6;
const MAX_QUOTED_LINES: usize = 6;
const MAX_QUOTED_CHARS: usize = 240;

/// The search for a place that may use two concepts tries this many files of syncs.
const MAX_PLACES_TRIED: usize = 32;

#[derive(Default)]
pub struct Advice {
    pub help: Vec<String>,
    /// What to import the finding's names from instead.
    pub replacement: Option<String>,
}

pub fn on(project: &Project, finding: &Finding) -> Advice {
    if let Cause::InSpec { help, .. } = &finding.cause {
        return Advice { help: help.clone(), replacement: None };
    }
    let to = finding.to.as_ref().and_then(|to| project.spec_at(&to.path));
    let Some(to) = to.filter(|_| finding.is_on_code()) else { return Advice::default() };
    let from = finding.from.as_ref().and_then(|from| project.spec_at(&from.path));
    let mut advice = Advice::default();
    match from.filter(|_| permission(project, &finding.file, to).is_none()) {
        // Any import of the concept would be a finding, so none is offered.
        Some(from) => {
            advice.help.extend(boundary(finding, to));
            advice.help.push(lacking_permission(project, &finding.file, from, to));
            advice.help.extend(interactions(from, to));
            // What lies past a boundary is as closed to that place as to this one.
            if boundary(finding, to).is_none() {
                advice.help.extend(place_for_both(project, from, to));
            }
        }
        None => {
            advice.add_replacements(project, finding, to);
            advice.help.push(surface::offer(project, to, &finding.file));
            advice.help.extend(boundary(finding, to));
            advice.help.extend(unlisted_action(project, finding, to));
            if from.is_none() && matches!(finding.cause, Cause::ForeignData) {
                advice.help.push(
                    "If this folder is meant to share that data, ask the user whether to give it a spec that lists it under `## owns` too.".into(),
                );
            }
        }
    }
    if let (Some((Excuse::FurtherUse, _)), Some(from)) = (finding.excuse, from) {
        advice.help.push(format!(
            "`## known coupling` in {} excuses the uses that were there. Only `status: keep` accepts more.",
            from.path
        ));
    }
    advice
}

impl Advice {
    fn add_replacements(&mut self, project: &Project, finding: &Finding, to: &Spec) {
        let Some(target) = finding.target.as_deref().filter(|_| finding.is_about_import()) else {
            return;
        };
        let are_types = matches!(finding.excuse, Some((Excuse::TypesOnly, _)));
        let found =
            surface::replacements(project, to, (&finding.file, target), &finding.names, are_types);
        for Replacement { specifier, names } in &found {
            let spell = |name: &str| {
                if name == "default" { "the default export" } else { name }.to_string()
            };
            let listed = names.iter().map(|(old, new)| {
                if **old == **new {
                    spell(new)
                } else {
                    format!("{} (for {})", spell(new), spell(old))
                }
            });
            let listed = text::list(listed, MAX_LISTED_NAMES);
            self.help.push(format!("{}.", import_instead(&listed, specifier)));
            if names.len() == finding.names.len() && names.iter().all(|(old, new)| **old == **new) {
                self.replacement = Some(specifier.clone());
            }
        }
    }
}

pub fn import_instead(names: &str, specifier: &str) -> String {
    format!("Import {names} from `{specifier}`")
}

/// Where the boundary that was crossed is written.
fn boundary(finding: &Finding, to: &Spec) -> Option<String> {
    let path = &to.path;
    Some(match finding.cause {
        Cause::Internal { .. } => {
            format!("Others may import only what `## public files` lists in {path}.")
        }
        Cause::OutsideInferredSurface => format!(
            "That surface was inferred from where the `## actions` of {path} are defined; `## public files` there would state it."
        ),
        Cause::ForeignData => {
            format!("What `## owns` lists in {path} is reached only through that concept.")
        }
        _ => return None,
    })
}

/// The spec offers what it does not let others import, so the fault may be the spec's.
fn unlisted_action(project: &Project, finding: &Finding, to: &Spec) -> Option<String> {
    let Cause::Internal { .. } = finding.cause else { return None };
    let is_taken = |name: &str| finding.names.iter().any(|it| text::same_name(it, name));
    let (action, file) =
        surface::internal_actions(project, to).into_iter().find(|(action, file)| {
            is_taken(&action.text) && finding.target.as_deref() == Some(file.path())
        })?;
    Some(format!(
        "{} is an action of {}, but no public file has it. Ask the user whether to list {} there.",
        action.text,
        to.name,
        file.path()
    ))
}

fn lacking_permission(project: &Project, file: &str, from: &Spec, to: &Spec) -> String {
    match ban(project, file, to) {
        Some(Ban { by, on }) if on.path == to.path => {
            format!("{} forbids {}: do without it here.", by.path, to.name)
        }
        Some(Ban { by, on }) => {
            format!("{} forbids {}, which holds {}: do without it here.", by.path, on.name, to.name)
        }
        None => format!(
            "`## dependencies` in {} does not name {}: do without it, or ask the user whether to declare it.",
            from.path, to.name
        ),
    }
}

/// The importer's `interactions`. Of a long section, the part from where it first names `to`.
fn interactions(from: &Spec, to: &Spec) -> Vec<String> {
    let lines = from.lines(Part::Interactions).filter(|line| !line.trim().is_empty()).collect_vec();
    if lines.is_empty() {
        return Vec::new();
    }
    let name = to.name.to_lowercase();
    let mention = lines.iter().position(|line| line.to_lowercase().contains(&name));
    let start = mention.unwrap_or(0).min(lines.len().saturating_sub(MAX_QUOTED_LINES));
    let quote = |line: &&str| match line.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("> {}…", &line[..end]),
        None => format!("> {line}"),
    };
    let extent = if lines.len() > MAX_QUOTED_LINES { ", in part" } else { "" };
    let heading = format!("`## interactions` in {} says{extent}:", from.path);
    std::iter::once(heading)
        .chain(lines[start..].iter().take(MAX_QUOTED_LINES).map(quote))
        .collect()
}

/// The folder of syncs that bear on the two, or else the one around both. That another concept happens
/// to declare both makes it no place for this code.
fn place_for_both(project: &Project, from: &Spec, to: &Spec) -> Option<String> {
    let may_use_both = |folder: &str| {
        let file = path::join(folder, "_");
        // A concept without `dependencies` has not said that it may.
        let is_allowed = |it: &Spec| {
            !matches!(permission(project, &file, it), None | Some(Permission::NoSection))
        };
        let is_apart = project.owner(&file).is_none_or(|owner| owner.path != to.path);
        is_apart && is_allowed(from) && is_allowed(to)
    };
    let catalog = project.catalog();
    let joins_either = |syncs: &&Arc<Spec>| {
        [from, to]
            .iter()
            .any(|it| matches!(catalog.ruling(&syncs.path, it), Some(Ruling::Declared(_))))
    };
    let syncs = catalog.of_kind(Kind::Syncs).filter(joins_either).take(MAX_PLACES_TRIED);
    let syncs = syncs.filter(|spec| may_use_both(spec.folder()));
    let both = format!("may use both {} and {}", from.name, to.name);
    let shown = |folder: &str| {
        if folder.is_empty() { "the project's root".into() } else { format!("{folder}/") }
    };
    if let Some(spec) = syncs.max_by_key(|it| path::shared_depth(it.folder(), from.folder())) {
        return Some(format!("Code in {} ({}) {both}.", shown(spec.folder()), spec.path));
    }
    let around = path::upwards(from.folder()).find(|it| path::is_inside(to.folder(), it))?;
    // Further up, as between two apps, a folder is no home for code.
    let is_near = [from, to].iter().any(|it| path::parent(it.folder()) == around);
    (is_near && may_use_both(around))
        .then(|| format!("A file directly in {} {both}.", shown(around)))
}
