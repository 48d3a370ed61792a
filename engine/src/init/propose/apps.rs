//! Apps that do not import each other, and libraries that import no app.

use itertools::Itertools;

use super::code::{Code, child_of};
use super::{Proposal, few, name_in};
use crate::init::is_among;
use crate::init::new_rule::{below, literal};
use crate::modules::is_package;
use crate::policy::Constraint;
use crate::tree::Dir;
use crate::{lang, text};

const APP_HOLDERS: &str = "applications apps cmd services";
const LIBRARY_HOLDERS: &str = "common crates lib libraries libs packages pkg shared";
const CLIENTS: &str = "client desktop frontend mobile ui web webapp";
const SERVERS: &str = "api backend server";

/// A few imports against a rule are slips. More are how the project works.
const MAX_BREACHES: usize = 3;

const WHY_APART: &str =
    "Each app is built and shipped by itself. Move what two of them need into a shared library.";

pub fn propose(code: &Code<'_>) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for dir in code.folders() {
        let holders = code.children(dir).filter(|it| is_among(APP_HOLDERS, it.name()));
        for holder in holders {
            let is_app = |it: &&Dir| is_package(it) || holder.name() == "cmd";
            let apps = Vec::from_iter(code.children(holder).filter(is_app));
            // Django calls its features apps, and those have no build of their own.
            if !apps.is_empty() && apps.len() * 2 >= code.children(holder).count() {
                proposals.extend(apps_apart(code, holder, &apps));
                proposals.extend(libraries_below(code, dir, holder));
            }
        }
        if !is_among(APP_HOLDERS, dir.name()) {
            proposals.extend(client_and_server(code, dir));
        }
    }
    proposals
}

fn apps_apart(code: &Code<'_>, holder: &Dir, apps: &[&Dir]) -> Option<Proposal> {
    let folder = holder.path();
    let has_subpackages = |app: &&&Dir| app.dirs().next().is_some();
    // Go refuses an import of a `main` package by itself.
    let importable = apps.iter().filter(|it| holder.name() != "cmd" || has_subpackages(it));
    importable.filter_map(|it| code.language(it.path())).duplicates().next()?;
    let crosses = |(from, to): &(&str, &str)| {
        child_of(folder, to).is_some_and(|app| child_of(folder, from) != Some(app))
    };
    let crossings = Some(code.imports(folder).filter(crosses).count());
    let crossings = crossings.filter(|count| *count <= MAX_BREACHES)?;
    let names = text::list(apps.iter().map(|it| it.name()), 4);
    let evidence = format!("Imports between the apps {names}: {}.", few(crossings));
    let (name, lists) = (name_in(folder, "apart"), vec![vec![below(folder, "*/")]]);
    let proposal = Proposal::new(name, Constraint::Independent, lists, code.below(folder).len());
    Some(proposal.because(WHY_APART, evidence))
}

fn libraries_below<'p>(code: &Code<'p>, dir: &'p Dir, holder: &Dir) -> Option<Proposal> {
    let imports = |from: &Dir, to: &Dir| {
        code.imports(from.path()).filter_map(|it| child_of(to.path(), it.1)).count()
    };
    let has_importable = || holder.dirs().any(|app| app.dirs().next().is_some());
    let libraries = code.children(dir).filter(|it| is_among(LIBRARY_HOLDERS, it.name()));
    let libraries = Vec::from_iter(libraries.filter(|it| imports(holder, it) > 0));
    let down: usize = libraries.iter().map(|it| imports(holder, it)).sum();
    let up: usize = libraries.iter().map(|it| imports(it, holder)).sum();
    if down <= up * 10 || up > MAX_BREACHES || !has_importable() {
        return None;
    }
    let shown = text::list(libraries.iter().map(|it| it.path()), usize::MAX);
    let evidence = format!(
        "{} has {} of {shown}, and {} the other way.",
        holder.path(),
        text::count(down, "import"),
        few(up)
    );
    let from = libraries.iter().map(|it| literal(it.path())).collect();
    let name = name_in(dir.path(), &format!("libraries-below-{}", holder.name()));
    let lists = vec![from, vec![literal(holder.path())]];
    let why = "A library serves any app. Move what it needs into a library, or pass it in.";
    Some(Proposal::new(name, Constraint::Deny, lists, down).because(why, evidence))
}

fn client_and_server<'p>(code: &Code<'p>, dir: &'p Dir) -> Option<Proposal> {
    let named = |names| {
        let mut children = code.children(dir);
        children.find(|it| is_among(names, it.name()) && is_package(it)).map(Dir::path)
    };
    let (client, server) = (named(CLIENTS)?, named(SERVERS)?);
    let imports = |from, to| code.imports(from).filter_map(|it| child_of(to, it.1)).count();
    let crossings = imports(client, server) + imports(server, client);
    // Only a script can reach into another build without declaring it.
    let is_script = |folder| code.language(folder) == lang::of("a.ts").map(|it| it.extensions()[0]);
    if crossings > MAX_BREACHES || !is_script(client) || !is_script(server) {
        return None;
    }
    let evidence = format!("Imports between {client} and {server}: {}.", few(crossings));
    let name = name_in(dir.path(), "client-and-server-apart");
    let lists = vec![vec![literal(client), literal(server)]];
    let weight = code.below(client).len() + code.below(server).len();
    Some(Proposal::new(name, Constraint::Independent, lists, weight).because(WHY_APART, evidence))
}
