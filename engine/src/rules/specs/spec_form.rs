use super::ProjectContext;
use crate::project::Project;
use crate::rules::{self, Finding, Rule, Severity};
use crate::spec::quote;
use crate::spec::{Catalog, Fault, FaultKind, Kind, Part, Spec};
use crate::tree::Dir;
use crate::{lang, path, text};

pub const RULE: Rule =
    Rule { name: "spec-form", summary: "A spec is written in a way that keeps it from working." };

/// Longer boundaries are too much to hand an agent at once.
const MAX_LENGTH: usize = 10_000;

pub fn judge(project: &Project, spec: &Spec) -> Vec<Finding> {
    let minor = minor_faults(project, spec).into_iter().map(|(line, target, what)| {
        Finding::in_spec(RULE, Severity::Low, spec, line, &what).about(None, target)
    });
    let mistakes = rules::project::mistakes_in_spec(project.catalog(), spec).into_iter().map(
        |(line, what)| {
            let subject = what
                .split('`')
                .nth(1)
                .unwrap_or(crate::lang::PACKAGE_PREFIX)
                .trim_start_matches('!');
            let advice =
                "Start the entry with the path or `pkg:NAME` alone. Until then it forbids nothing.";
            Finding::in_spec(RULE, Severity::High, spec, line, &what)
                .about(None, subject)
                .advising(advice)
        },
    );
    minor
        .chain(mistakes)
        .chain(spec.faults.iter().filter_map(|fault| finding(project.catalog(), spec, fault)))
        .collect()
}

pub fn misnamed_files(context: &ProjectContext<'_>) -> Vec<Finding> {
    let tree = &context.project.tree;
    let top = tree.dir(context.only.map_or("", path::parent)).into_iter();
    top.flat_map(|it| it.walk(|_| context.only.is_none())).flat_map(misnamed_files_in).collect()
}

fn finding(catalog: &Catalog, spec: &Spec, fault: &Fault) -> Option<Finding> {
    let Fault { line, subject, kind } = fault;
    let (severity, what, advice) = match kind {
        FaultKind::UnenforcedSection(part) => (
            Severity::High,
            format!(
                "has `{subject}` and no `## {}` section, so nothing under it is enforced.",
                part.heading()
            ),
            format!(
                "Add that section, or make this heading `## {}`. If it means something else, rename it.",
                part.heading()
            ),
        ),
        FaultKind::UnreadHeading(part) => (
            Severity::Low,
            format!("has the heading `{subject}`, which is not read."),
            format!("Did you mean `{}`?", part.heading()),
        ),
        FaultKind::UnclearDependency(entry) => {
            let mut named = catalog.named_by(entry, &spec.path).concepts.into_iter();
            // Another entry may settle it.
            let name = &named
                .find(|it| it.path != spec.path && catalog.ruling(&spec.path, it).is_none())?
                .name;
            (
                Severity::Medium,
                format!(
                    "could mean that {name} is allowed or that it is forbidden, so it permits nothing."
                ),
                format!(
                    "Write `- {name}: what for` to allow it, or `- {name}: never import it` to forbid it."
                ),
            )
        }
        FaultKind::UnclearEntry(part) => (
            Severity::Medium,
            format!(
                "has `{subject}` under `## {}` in words that could mean yes or no, so it permits nothing.",
                part.heading()
            ),
            "Take the doubtful words out, or remove the entry.".into(),
        ),
    };
    Some(
        Finding::in_spec(RULE, severity, spec, *line, &what).about(None, subject).advising(&advice),
    )
}

/// The line, the subject and the words of each fault that changes no verdict.
fn minor_faults<'a>(project: &Project, spec: &'a Spec) -> Vec<(u32, &'a str, String)> {
    let mut faults = Vec::new();
    if !spec.has_boundaries() {
        let parts = spec.boundary_parts().iter().filter(|part| **part != Part::Forbidden);
        let headings = parts.map(|part| format!("`## {}`", part.heading()));
        let what = format!(
            "has no {}, so an agent is told no boundaries here.",
            headings.collect::<Vec<_>>().join(" or ")
        );
        faults.push((1, "boundaries", what));
    }
    for glob in spec.public_files.iter().flatten() {
        let covers = |path| spec.glob_covers(glob.text.trim_start_matches('!'), path);
        let is_one_file = project.tree.file(&path::join(spec.folder(), &glob.text)).is_some();
        if !is_one_file
            && !project
                .tree
                .dir(spec.folder())
                .into_iter()
                .flat_map(Dir::files_below)
                .any(|file| covers(file.path()))
        {
            faults.push((
                glob.line,
                &*glob.text,
                match glob.text.strip_prefix('!') {
                    Some(glob) => format!("calls `{glob}` internal, which matches no file."),
                    None => format!("lists `{}` as public, which matches no file.", glob.text),
                },
            ));
        }
    }
    let length = quote::length(spec);
    if length > MAX_LENGTH {
        let what = format!(
            "has {length} characters of boundaries. Past {MAX_LENGTH}, hosts show the agent only a preview."
        );
        faults.push((1, "length", what));
    }
    faults
}

/// Finds a `concept.md` or `SYNC.md` beside code. Among documents such a name is only a document.
fn misnamed_files_in(dir: &Dir) -> impl Iterator<Item = Finding> {
    dir.files().filter(|file| file.name().len() <= "PIPELINES.markdown".len()).filter_map(|file| {
        let is_markdown = ["md", "markdown"]
            .iter()
            .any(|known| path::extension(file.name()).eq_ignore_ascii_case(known));
        let stem = Some(path::stem(file.name())).filter(|_| is_markdown)?;
        let is_near = |kind: &Kind| {
            text::same_name(stem, kind.word()) || text::is_near_miss(stem, kind.word())
        };
        let meant = Kind::ALL.into_iter().find(is_near)?.file_name();
        (dir.file(meant).is_none() && dir.files().any(|file| lang::is_source(file.path()))).then(
            || {
                let what = format!("is not read as a spec: the name has to be exactly {meant}.");
                Finding::on_line(RULE, Severity::Low, file.path(), 1, &what)
                    .about(None, file.path())
            },
        )
    })
}
