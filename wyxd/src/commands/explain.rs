use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use wyx_engine::explain::{Allowed, Explanation, Extent, Judged, Told};
use wyx_engine::hook;
use wyx_engine::text::{self, inline};

use super::{Output, workspace};

const MAX_LISTED: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// A file, which need not exist yet, or a folder
    path: PathBuf,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let typed = workspace::project_path(project, &arguments.path)?;
    let path = if project.root().join(&typed).is_dir() {
        hook::some_file_in(project, &typed)
    } else {
        typed.clone()
    };
    writeln!(out, "{}", inline(if typed.is_empty() { "." } else { &typed }))?;
    print(Explanation::of(project, &path), out)?;
    Ok(ExitCode::SUCCESS)
}

fn print(explanation: Explanation<'_>, out: &mut Output) -> Result<()> {
    let Explanation { owner, judged, allowed, banned, undeclared, rules, told } = explanation;
    if let Some((owner, extent)) = owner {
        let (name, path) = (inline(&owner.name), inline(&owner.path));
        writeln!(out, "Owner: {name} ({path}), the nearest concept above it.")?;
        writeln!(out, "Its surface: {}.", describe_extent(&extent))?;
    } else {
        writeln!(out, "Owner: none, since no CONCEPT.md stands above it. Anyone may import it.")?;
    }
    let by_rules = match &judged {
        _ if rules.is_empty() => "",
        Judged::NotProduction => "; but the rules below have `tests`",
        Judged::WithoutOwner | Judged::WithoutDependencies | Judged::Fully => {
            "; and by the rules below"
        }
        _ => "",
    };
    writeln!(out, "Judged: {}{by_rules}.", describe_rules(&judged))?;
    if !rules.is_empty() {
        writeln!(out, "\nRules that hold here, whatever else is allowed:")?;
    }
    for (statement, origin) in &rules {
        let statement = format!("{statement}, by {}:{}", origin.file, origin.line);
        write!(out, "{}", hook::project_rules::entry(&statement, origin))?;
    }

    let ending = if allowed.is_empty() { "." } else { "; and" };
    let unless = if rules.is_empty() { "" } else { ", unless a rule forbids it" };
    writeln!(out, "\nMay import{unless}: its own module, and any file without an owner{ending}")?;
    for Allowed { concept, permission, extent, offer } in allowed {
        writeln!(out, "- {}, because {}", inline(&concept.name), inline(&permission.to_string()))?;
        writeln!(out, "  Surface: {}.\n  {offer}", describe_extent(&extent))?;
    }
    for bans in banned.chunk_by(|(_, a), (_, b)| a.path == b.path) {
        let spec = &bans[0].1.path;
        let names = text::list(bans.iter().map(|(concept, _)| inline(&concept.name)), MAX_LISTED);
        writeln!(out, "Must not import, as {} forbids them: {names}.", inline(spec))?;
    }
    if !undeclared.is_empty() {
        let names = text::list(undeclared.iter().map(|it| inline(&it.name)), MAX_LISTED);
        writeln!(out, "May not import, as no spec here declares them: {names}.")?;
    }

    let told = match told {
        Told::Briefing(text) => format!(":\n\n{}", crate::hosts::escape_tags(text)),
        Told::SwitchedOff => " nothing, since wyx.toml has `enabled = false`.".into(),
        Told::NothingApplies => {
            " nothing ahead of an edit here: no spec or rule in wyx.toml covers the file, or it is data or excluded.".into()
        }
    };
    writeln!(out, "\nThe agent is told{told}")?;
    Ok(())
}

fn describe_rules(judged: &Judged<'_>) -> String {
    match judged {
        Judged::AsUnowned(problem) => {
            return format!("as if it had no owner, since the spec {problem}");
        }
        Judged::NotInProject => "no, since it is ignored, excluded or in another project",
        Judged::NotSource => "no, since it is not source code",
        Judged::NotProduction => "no, since it is test code or minified",
        Judged::ForDataOnly => {
            "for `foreign-data` alone, since wyx does not read this language's imports"
        }
        Judged::WithoutOwner => "for `reach-in` and `foreign-data`",
        Judged::WithoutDependencies => {
            "for `reach-in` and `foreign-data`; the spec has no `## dependencies`"
        }
        Judged::Fully => "for `reach-in`, `undeclared-dependency` and `foreign-data`",
    }
    .into()
}

fn describe_extent(extent: &Extent<'_>) -> String {
    let text = match extent {
        Extent::AnyFile => "any of its files".into(),
        Extent::NoSurface => {
            "none, so nothing is a reach-in; `## public files` would state one".into()
        }
        Extent::Stated(files) => format!("stated ({})", files.as_deref().unwrap_or("no file")),
        Extent::Inferred(files) if files.is_empty() => "inferred (no file)".into(),
        Extent::Inferred(files) => format!("inferred ({})", text::list(files, MAX_LISTED)),
    };
    inline(&text).into_owned()
}
