use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use wyx_engine::hook::{self, Briefing};
use wyx_engine::project::Project;
use wyx_engine::spec::{Kind, Spec};
use wyx_engine::surface::{self, Surface};
use wyx_engine::text::{self, inline};
use wyx_engine::{lang, rules};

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
    let owner = project.owner(&path);

    writeln!(out, "{}", inline(if typed.is_empty() { "." } else { &typed }))?;
    match owner {
        Some(owner) => {
            writeln!(
                out,
                "Owner: {} ({}), the nearest concept above it.",
                inline(&owner.name),
                inline(&owner.path)
            )?;
            writeln!(out, "Its surface: {}.", describe_surface(project, owner))?;
        }
        None => writeln!(
            out,
            "Owner: none, since no CONCEPT.md stands above it. Anyone may import it."
        )?,
    }
    writeln!(out, "Judged: {}.", how_it_is_judged(project, &path, owner.map(|owner| &**owner)))?;

    let others = project
        .catalog()
        .of_kind(Kind::Concept)
        .filter(|concept| owner.is_none_or(|owner| owner.path != concept.path));
    let (allowed, forbidden): (Vec<_>, Vec<_>) = others
        .map(|concept| (concept, rules::permission(project, &path, concept)))
        .partition(|(_, reason)| reason.is_some());
    writeln!(
        out,
        "\nMay import: its own module, and any file without an owner{}",
        if allowed.is_empty() { "." } else { "; and" }
    )?;
    for (concept, reason) in
        allowed.iter().filter_map(|(concept, reason)| Some((concept, reason.as_ref()?)))
    {
        let is_around = owner.is_some_and(|owner| concept.surrounds(owner));
        writeln!(out, "- {}, because {}", inline(&concept.name), inline(&reason.to_string()))?;
        writeln!(
            out,
            "  Surface: {}.",
            if is_around { "any of its files".into() } else { describe_surface(project, concept) }
        )?;
        writeln!(out, "  {}", surface::offer(project, concept, &path))?;
    }
    if !forbidden.is_empty() {
        let names =
            text::list(forbidden.iter().map(|(concept, _)| inline(&concept.name)), MAX_LISTED);
        writeln!(out, "May not import, as no spec here declares them: {names}.")?;
    }

    match Briefing::for_file(project, &path).filter(|_| project.config.enabled) {
        Some(briefing) => {
            writeln!(out, "\nThe agent is told:\n\n{}", crate::hosts::escape_tags(briefing.text()))?
        }
        None if !project.config.enabled => {
            writeln!(out, "\nThe agent is told nothing, since wyx.toml has `enabled = false`.")?
        }
        None => writeln!(
            out,
            "\nThe agent is told nothing here: no spec applies, or the file is data or excluded."
        )?,
    }
    Ok(ExitCode::SUCCESS)
}

fn how_it_is_judged(project: &Project, path: &str, owner: Option<&Spec>) -> String {
    if let Some(problem) = owner.and_then(|owner| owner.problem.as_ref()) {
        return format!("as if it had no owner, since the spec {problem}");
    }
    let is_imported_test = || {
        let tests =
            wyx_engine::graph::imported_tests(project, wyx_engine::deadline::Deadline::NEVER);
        tests.iter().flatten().any(|file| file.path() == path)
    };
    match owner {
        _ if !project.tree.admits(path) => {
            "no, since it is ignored, excluded or in another project"
        }
        _ if !lang::is_source(path) => "no, since it is not source code",
        _ if !lang::is_code_in(&project.tree, path) && !is_imported_test() => {
            "no, since it is test code or minified"
        }
        None if lang::of(path).is_none() => "no, since wyx does not read this language's imports",
        _ if lang::of(path).is_none() => {
            "for `foreign-data` alone, since wyx does not read this language's imports"
        }
        None => "for `reach-in` alone",
        Some(owner) if owner.dependencies.is_none() => {
            "for `reach-in` and `foreign-data`; the spec has no `## dependencies`"
        }
        Some(_) => "for `reach-in`, `undeclared-dependency` and `foreign-data`",
    }
    .into()
}

fn describe_surface(project: &Project, concept: &Spec) -> String {
    let surface = Surface::of(project, concept);
    let files: Vec<&str> = match surface {
        Surface::None => {
            return "none, so nothing is a reach-in; `## public files` would state one".into();
        }
        Surface::Stated => concept.public_files.iter().flatten().map(|glob| &*glob.text).collect(),
        Surface::Inferred => {
            let files = surface::parsed_files(project, concept)
                .filter(|file| surface.holds(project, concept, file));
            files.map(|file| file.path()).collect()
        }
    };
    let files = if files.is_empty() { "no file".into() } else { text::list(files, MAX_LISTED) };
    format!("{} ({})", surface.name(), inline(&files))
}
