//! One report on a project and the projects nested in it, each judged by its own settings.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::{Judgement, Report, Scope, loosened, map_files, since};
use crate::git::{self, Git};
use crate::graph::{self, Edge, Target};
use crate::lang::{PACKAGE_PREFIX, Problem};
use crate::path;
use crate::progress::Progress;
use crate::project::{Project, config};
use crate::rules::{self, Cause, Diagnostic, Finding, Unjudged};
use crate::tree::{File, Overlay};

/// The outer project and those in it, by their folders.
pub struct Projects(pub BTreeMap<String, Project>);

impl Report {
    /// Adds the nested projects to the report on `project`, and the imports between all of them.
    pub fn add_nested(
        &mut self,
        project: &Project,
        scope: &Scope,
        since: Option<&str>,
        progress: &Progress,
    ) -> Result<(), git::Error> {
        if self.nested_projects.is_empty() {
            return Ok(());
        }
        let projects = Projects::within(project);
        self.nested_projects.clear();
        for (folder, nested) in projects.0.iter().skip(1) {
            let Some(scope) = scope.within(folder) else { continue };
            let mut report = match since {
                Some(reference) => super::run_since(nested, reference, progress)?,
                None => super::run(nested, progress),
            };
            report.narrow(nested, &scope);
            if self.shows_baselined {
                report.show_baselined(nested);
            }
            let mistake = config_mistake(nested);
            report.unjudged.extend(mistake.clone());
            report.errors.extend(mistake);
            report.rebase(&nested.tree, folder);
            self.append(report);
            self.nested_projects.push(folder.clone());
        }
        if projects.0.values().any(Project::has_boundaries) {
            self.add_imports_between(&projects, scope, since, progress)?;
        }
        self.findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.unjudged.sort();
        self.coverage.count(&self.unjudged);
        // Freeing whole projects takes longer than judging them, and a command exits next.
        std::mem::forget(projects);
        Ok(())
    }

    fn append(&mut self, other: Report) {
        self.files += other.files;
        self.rules += other.rules;
        self.baselined += other.baselined;
        self.concepts.extend(other.concepts);
        self.findings.extend(other.findings);
        self.unjudged.extend(other.unjudged);
        self.errors.extend(other.errors);
        self.coverage.0.extend(other.coverage.0);
        if let Some((all, more)) = self.new_unjudged.as_mut().zip(other.new_unjudged) {
            all.extend(more);
        }
    }

    /// No project can follow an import into another, so all are looked at once more as one.
    fn add_imports_between(
        &mut self,
        projects: &Projects,
        scope: &Scope,
        since: Option<&str>,
        progress: &Progress,
    ) -> Result<(), git::Error> {
        let whole = projects.as_one();
        let (findings, excused) = if whole.baseline.entries().is_empty() {
            (projects.findings_in(&whole, progress), Vec::new())
        } else {
            let Judgement { findings, excused, .. } = Judgement::of(&whole, progress);
            (findings, excused)
        };
        let between = |findings: Vec<Finding>| {
            let is_wanted = |it: &Finding| scope.holds(&it.file) && projects.is_between(it);
            Vec::from_iter(findings.into_iter().filter(is_wanted))
        };
        let all = between(findings.clone());
        self.findings.retain(|it| Projects::stands(it, &findings));
        let excused = between(excused);
        self.baselined += excused.len();
        let shown = excused.iter().filter(|_| self.shows_baselined);
        self.findings
            .extend(shown.map(|it| Diagnostic { baselined: true, ..Diagnostic::of(&whole, it) }));
        let new = match since.filter(|_| !all.is_empty()) {
            Some(reference) => between(since::new_findings(&whole, reference, progress)?),
            None => all.clone(),
        };

        let entries = self.unjudged.iter().filter(|entry| entry.is_one_import());
        let files: HashSet<&str> = entries.map(|entry| &*entry.file).collect();
        let followed: HashSet<_> =
            files.into_iter().flat_map(|file| projects.followed(&whole, file)).collect();
        let is_open = |entry: &Unjudged| !followed.contains(&(entry.file.clone(), entry.line));
        self.unjudged.retain(is_open);
        self.unjudged.extend(all.iter().filter_map(undeclared));
        if let Some(new_unjudged) = &mut self.new_unjudged {
            new_unjudged.retain(is_open);
            new_unjudged.extend(new.iter().filter_map(undeclared));
        }
        let enforced = new.into_iter().filter_map(enforced);
        self.findings.extend(enforced.map(|finding| Diagnostic::of(&whole, &finding)));
        Ok(())
    }
}

impl Judgement<'_> {
    /// Adds the findings on imports between `project` and those in it, which its baseline records too.
    pub fn add_between_projects(&mut self, project: &Project, progress: &Progress) {
        if !project.nested().projects.is_empty() {
            let projects = Projects::within(project);
            let findings = projects.findings_in(&projects.as_one(), progress);
            self.findings.extend(projects.between(findings));
        }
    }
}

/// An import, by the path of its file and its digest.
pub type ImportRef = (String, u64);

/// The imports of `file` that its project cannot follow, and that another one may be the home of.
pub fn stray_imports(project: &Project, file: &File) -> Vec<ImportRef> {
    let strays = |edge: &Edge<'_>| match edge.target {
        Target::Project { .. } => false,
        // A listed dependency may be a package of the workspace around the project.
        Target::Outside => !edge.is_standard(),
        Target::Unknown(_) => !edge.import.is_computed,
    };
    let edges = graph::production_edges(&project.tree, file).into_iter().filter(strays);
    edges.map(|edge| (file.path().into(), edge.import.digest())).collect()
}

/// The findings on those of `imports` that lead into another project of the repository, with the
/// whole that their paths are in. Git names the projects, since a hook has no time to walk them all.
pub fn between_projects(
    project: &Project,
    imports: &[ImportRef],
) -> Option<(Project, Vec<Finding>)> {
    let top = project.root().ancestors().find(|folder| folder.join(".git").exists())?;
    let own = &*path::ProjectPath::below(top, project.root())?;
    if own.is_empty() && project.nested().projects.is_empty() {
        return None;
    }
    let markers = Git::at(top).offline().tracked_below(config::FILE_NAME).ok()?;
    let folders = markers.iter().map(|marker| path::parent(marker)).chain([""]);
    let mut projects = Projects(
        folders.map(|it| (it.into(), Project::open(top.join(it).components().collect()))).collect(),
    );
    projects.0.insert(own.into(), project.clone());
    let whole = projects.as_one();
    let mut findings = Vec::new();
    for (file, digests) in imports.iter().cloned().into_group_map() {
        let Some(file) = whole.tree.file(&path::join(own, &file)) else { continue };
        let wanted = rules::judge_file(&whole, file).findings.into_iter();
        findings.extend(wanted.filter(|it| digests.contains(&it.fingerprint)).filter_map(enforced));
    }
    findings.retain(|finding| projects.is_between(finding));
    rules::sort(&mut findings);
    Some((whole, findings))
}

/// What is left of a finding between projects, where a missing declaration is only a doubt.
fn enforced(mut finding: Finding) -> Option<Finding> {
    if let Cause::Internal { is_undeclared, .. } = &mut finding.cause {
        *is_undeclared = false;
    }
    (finding.cause != Cause::Undeclared).then_some(finding)
}

/// To its own project, the importer's `dependencies` can name such a concept only as an outside
/// system, and those are not enforced.
fn undeclared(finding: &Finding) -> Option<Unjudged> {
    let (from, to) = finding.from.as_ref().zip(finding.to.as_ref())?;
    let target = finding.target.as_ref().filter(|_| finding.cause == Cause::Undeclared)?;
    let cause =
        format!("it belongs to {} in another project, which {} does not name", to.name, from.name);
    Some(Unjudged::at_import(&finding.file, finding.span.line, target, &cause))
}

fn config_mistake(project: &Project) -> Option<Unjudged> {
    let mistake = project.config.mistake.as_ref()?;
    let problem = Problem::new(1, format!("has a mistake: {mistake}"));
    Some(Unjudged::file(config::FILE_NAME, &problem))
}

impl Projects {
    pub(super) fn within(outer: &Project) -> Projects {
        let (mut found, mut pending) = (BTreeMap::new(), vec![(String::new(), outer.clone())]);
        while let Some((folder, project)) = pending.pop() {
            for inner in &project.nested().projects {
                pending.push((path::join(&folder, inner), project.open_nested(inner)));
            }
            found.insert(folder, project);
        }
        Projects(found)
    }

    /// The outer project as it would be if the others had no `wyx.toml`.
    pub(super) fn as_one(&self) -> Project {
        self.0[""].overlaid(&self.without_markers())
    }

    /// What makes it so.
    pub fn without_markers(&self) -> Overlay {
        let markers = self.0.keys().skip(1).map(|folder| path::join(folder, config::FILE_NAME));
        markers.map(|marker| (marker, None)).collect()
    }

    /// Whether a project's own finding holds beside those `in_whole`. A pattern or an exception of
    /// the outer project may be about the files of another.
    pub fn stands(it: &Diagnostic, in_whole: &[Finding]) -> bool {
        let is_same = |other: &Finding| {
            (&other.file, other.span.line, &other.target) == (&it.file, it.line, &it.target)
        };
        it.file != config::FILE_NAME
            || it.rule == loosened::RULE.name
            || in_whole.iter().any(is_same)
    }

    /// Those of the findings `in_whole` that are reported beside each project's own.
    pub fn between(&self, in_whole: Vec<Finding>) -> impl Iterator<Item = Finding> {
        in_whole.into_iter().filter(|it| self.is_between(it)).filter_map(enforced)
    }

    /// At least those of the findings in `whole` that [`Projects::is_between`] picks. A project rule
    /// may follow a chain through any file, but a spec judges each import by itself.
    fn findings_in(&self, whole: &Project, progress: &Progress) -> Vec<Finding> {
        if !whole.config.policy.is_empty() {
            return Judgement::without_baseline(whole, progress).findings;
        }
        super::own_findings(whole, &self.importers_across(whole))
    }

    /// The files of `whole` with an import that resolves there, and not in their own project.
    fn importers_across<'w>(&self, whole: &'w Project) -> Vec<&'w File> {
        // The catalog is built here because it uses all cores itself.
        whole.catalog();
        let importers = self.0.iter().flat_map(|(folder, project)| {
            map_files(&project.code_files(), |file| {
                let path = path::join(folder, file.path());
                let edges = graph::production_edges(&project.tree, file);
                let mut strays =
                    edges.iter().filter(|it| !matches!(it.target, Target::Project { .. }));
                strays
                    .any(|it| it.resolves_in(&whole.tree, &path))
                    .then(|| whole.tree.file(&path))?
            })
        });
        importers.flatten().collect()
    }

    /// The project that holds `path`, and the path there.
    fn locate<'p>(&self, path: &'p str) -> Option<(&Project, &'p str)> {
        path::upwards(path).find_map(|folder| self.0.get(folder).zip(path::inside(path, folder)))
    }

    fn are_apart(&self, one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(|path| Some(self.locate(path)?.0.root()));
        one != other
    }

    /// Whether the finding is on an import that leaves its project for a concept of another one, or
    /// against a rule of the outer project.
    fn is_between(&self, finding: &Finding) -> bool {
        if finding.breaks_project_rule() {
            let leaves = |file: &str, target: &str| {
                !target.starts_with(PACKAGE_PREFIX) && self.are_apart(file, target)
            };
            return match &finding.cause {
                Cause::Cycle(all) => all.iter().any(|it| leaves(&it.file, &it.target)),
                Cause::Forbidden(it)
                    if it.chain.iter().any(|hop| leaves(&hop.file, &hop.target)) =>
                {
                    true
                }
                _ => finding.target.as_ref().is_some_and(|target| leaves(&finding.file, target)),
            };
        }
        let Some((to, target)) = finding.to.as_ref().zip(finding.target.as_ref()) else {
            return false;
        };
        // Two projects may have modules of one name, and then an import means its own project's.
        let leaves = |(project, path): (&Project, &str)| {
            let file = project.tree.file(path);
            let edges = file.map(|file| graph::production_edges(&project.tree, file));
            edges.unwrap_or_default().iter().any(|edge| {
                edge.import.digest() == finding.fingerprint
                    && !matches!(edge.target, Target::Project { .. })
            })
        };
        finding.is_about_import()
            && self.are_apart(&finding.file, target)
            && !self.are_apart(&to.path, target)
            && self.locate(&to.path).is_some_and(|(project, spec)| project.tree.holds(spec))
            && self.locate(&finding.file).is_some_and(leaves)
    }

    /// The lines of `file` whose imports all resolve in `whole`, and lead into another project.
    fn followed(&self, whole: &Project, file: &str) -> Vec<(String, u32)> {
        let edges = whole.tree.file(file).map(|file| graph::production_edges(&whole.tree, file));
        let (mut lines, mut open) = (Vec::new(), HashSet::new());
        for edge in edges.unwrap_or_default() {
            match edge.target {
                Target::Project { entered, .. } if self.are_apart(file, entered.path()) => {
                    lines.push((file.to_string(), edge.import.span.line));
                }
                _ if edge.doubt(&whole.tree).is_some() => _ = open.insert(edge.import.span.line),
                _ => {}
            }
        }
        lines.retain(|(_, line)| !open.contains(line));
        lines
    }
}
