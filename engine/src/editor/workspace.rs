//! A project and those nested in it, kept up with the disk and with an editor's unsaved text.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Fix, Hover, cursor, fix};
use crate::check::{self, Index, Projects, Report};
use crate::lang::{MAX_SOURCE_BYTES, Problem};
use crate::project::{Project, SETTINGS, baseline, config};
use crate::rules::{Diagnostic, Finding, Severity, Unjudged};
use crate::spec::Kind;
use crate::tree::{Content, EVERYTHING, Observer, Overlay};
use crate::{lang, path};

/// All paths are from the outer project's root, as `check` gives them there.
pub struct Workspace {
    root: PathBuf,
    observer: Arc<dyn Observer>,
    /// By their folders. The outer project's is empty.
    projects: BTreeMap<String, Kept>,
    /// All as one, for the imports between them, if there are several.
    whole: Option<Kept>,
    /// Of the files that were asked about, for as long as no change can have reached them.
    findings: HashMap<String, Arc<[Diagnostic]>>,
}

/// Why a file is not read, in whole or in part.
pub struct Mistake {
    pub line: u32,
    pub severity: Severity,
    pub message: String,
}

struct Kept {
    project: Arc<Project>,
    index: Index,
}

/// A folder that one project comes to ignore may still be another's, so it stays watched.
struct Shared(Arc<dyn Observer>);

impl Observer for Shared {
    fn watch(&self, folder: &Path) {
        self.0.watch(folder);
    }
}

impl Workspace {
    /// `root` must be canonical. Call [`Workspace::update`] before anything is asked.
    pub fn new(root: PathBuf, observer: Arc<dyn Observer>) -> Workspace {
        let (projects, whole, findings) = Default::default();
        Workspace { root, observer: Arc::new(Shared(observer)), projects, whole, findings }
    }

    /// Moves on, after `changed` paths were touched on the disk. `open` has the text of each open file.
    pub fn update(&mut self, changed: &[String], open: &BTreeMap<String, Arc<[u8]>>) {
        self.findings.retain(|path, _| open.contains_key(path));
        let (mut earlier, mut pending) = (std::mem::take(&mut self.projects), vec![String::new()]);
        while let Some(folder) = pending.pop() {
            let kept = earlier.remove(&folder);
            let kept = self.advanced(kept, &folder, changed, &unsaved_in(&folder, open));
            pending.extend(kept.project.nested().projects.iter().map(|it| path::join(&folder, it)));
            self.projects.insert(folder, kept);
        }
        if !earlier.is_empty() {
            self.findings.clear();
        }
        let whole = self.whole.take();
        if self.projects.len() > 1 {
            let mut unsaved = unsaved_in("", open);
            unsaved.append(&mut self.snapshots().without_markers());
            self.whole = Some(self.advanced(whole, "", changed, &unsaved));
        }
    }

    /// The project in `folder` as it is now. The findings that may have changed with it are forgotten.
    fn advanced(
        &mut self,
        kept: Option<Kept>,
        folder: &str,
        changed: &[String],
        unsaved: &Overlay,
    ) -> Kept {
        let changed = changed.iter().filter(|_| kept.is_some()).filter_map(|path| {
            path::inside(path, folder).or(path::is_inside(folder, path).then_some(EVERYTHING))
        });
        let changed = Vec::from_iter(changed.map(String::from));
        let root = || PathBuf::from_iter(self.root.join(folder).components());
        if kept.is_none() || changed.iter().any(|path| path == EVERYTHING) {
            // The root must be watched before `wyx.toml` is read.
            self.observer.watch(&root());
        }
        let mut kept = kept.unwrap_or_else(|| {
            self.findings.clear();
            let project = Project::observed(root(), self.observer.clone());
            Kept { project: project.into(), index: Index::default() }
        });
        let Some(next) = kept.project.edited(&changed, unsaved) else { return kept };
        let before = std::mem::replace(&mut kept.project, next.into());
        if !self.findings.is_empty() {
            let is_reached = check::specs_reached_by_bodies(&before, &kept.project);
            self.findings.retain(|path, _| {
                is_reached.as_ref().is_some_and(|it| !path::inside(path, folder).is_some_and(it))
                    // Its entries may be those of a spec that is reached.
                    && path::name(path) != baseline::FILE_NAME
            });
        }
        kept
    }

    fn snapshots(&self) -> Projects {
        let snapshot = |(folder, kept): (&String, &Kept)| (folder.clone(), (*kept.project).clone());
        Projects(self.projects.iter().map(snapshot).collect())
    }

    /// Whether there is a spec or a `wyx.toml` anywhere.
    pub fn uses_wyx(&self) -> bool {
        let uses =
            |project: &Project| project.tree.exists(config::FILE_NAME) || project.has_boundaries();
        self.projects.values().any(|kept| uses(&kept.project))
    }

    /// Whether the outer project or one in it has its root at `folder`. An ignored one does not count.
    pub fn has_project(&self, folder: &str) -> bool {
        self.projects.contains_key(folder)
    }

    /// The project that holds `path`, its folder, and the path there.
    fn locate<'p>(&self, path: &'p str) -> Option<(&Kept, &'p str, &'p str)> {
        path::upwards(path::parent(path)).find_map(|folder| {
            Some((self.projects.get(folder)?, folder, path::inside(path, folder)?))
        })
    }

    /// The projects that can tell something of `path`: its own, and then all as one.
    fn views<'p>(&self, path: &'p str) -> impl Iterator<Item = (&Project, &'p str, &'p str)> {
        let whole = self.whole.as_ref().map(|whole| (whole, "", path));
        self.locate(path)
            .into_iter()
            .chain(whole)
            .map(|(kept, folder, path)| (&*kept.project, folder, path))
    }

    /// What `check` would report in the open file at `path`, if all open files were saved.
    pub fn findings(&mut self, path: &str) -> Arc<[Diagnostic]> {
        let known = self.findings.get(path).cloned();
        let findings = known.unwrap_or_else(|| self.judge(path).into());
        self.findings.insert(path.into(), findings.clone());
        findings
    }

    fn judge(&self, path: &str) -> Vec<Diagnostic> {
        let Some((own, folder, inner)) = self.locate(path) else { return Vec::new() };
        let mut report = Report::default();
        report.findings =
            own.findings(inner).iter().map(|it| Diagnostic::of(&own.project, it)).collect();
        report.rebase(&own.project.tree, folder);
        let mut findings = report.findings;
        let may_be_between = lang::is_source(path) || path == config::FILE_NAME;
        if let Some(whole) = self.whole.as_ref().filter(|_| may_be_between) {
            let (projects, in_whole) = (self.snapshots(), whole.findings(path));
            findings.retain(|finding| Projects::stands(finding, &in_whole));
            findings
                .extend(projects.between(in_whole).map(|it| Diagnostic::of(&whole.project, &it)));
            findings.sort_by_key(|finding| finding.line);
        }
        findings
    }

    /// A half-typed source file has none, since its own language's server tells of that.
    pub fn mistake(&self, path: &str) -> Option<Mistake> {
        let (Kept { project, .. }, _, path) = self.locate(path)?;
        let (severity, entry) = match path {
            config::FILE_NAME => {
                let (line, message) =
                    (project.config.mistake_line, project.config.mistake.clone()?);
                return Some(Mistake { line, severity: Severity::High, message });
            }
            baseline::FILE_NAME => {
                (Severity::High, Unjudged::file(path, project.baseline.problem()?))
            }
            _ if lang::is_code_in(&project.tree, path) && project.has_boundaries() => {
                let cause = project.tree.read(project.tree.file(path)?, MAX_SOURCE_BYTES).err()?;
                (Severity::Low, Unjudged::file(path, &Problem::new(1, cause)))
            }
            _ => (Severity::High, Unjudged::spec(path, project.spec_at(path)?.problem.as_ref()?)),
        };
        Some(Mistake { line: entry.line, severity, message: entry.to_string() })
    }

    /// The edit that mends `finding`, if there is one that changes nothing else.
    pub fn fix(&self, finding: &Diagnostic) -> Option<Fix> {
        self.views(&finding.file).find_map(|(project, _, path)| fix::of(project, path, finding))
    }

    /// `offset` counts the bytes of the file's decoded text.
    pub fn hover(&self, path: &str, offset: usize) -> Option<Hover> {
        let hover = |(project, _, path)| cursor::hover(project, path, offset);
        self.views(path).find_map(hover).or_else(|| {
            self.views(path)
                .last()
                .and_then(|(project, _, path)| cursor::doubt(project, path, offset))
        })
    }

    /// The specs of the concepts that a spec names at `offset`.
    pub fn definitions(&self, path: &str, offset: usize) -> Vec<String> {
        let specs = self.views(path).find_map(|(project, folder, path)| {
            let (_, concepts) = cursor::named_in_spec(project, path, offset)?;
            Some(concepts.iter().map(|concept| path::join(folder, &concept.path)).collect())
        });
        specs.unwrap_or_default()
    }
}

impl Kept {
    fn findings(&self, path: &str) -> Vec<Finding> {
        let is_read = lang::is_source(path)
            || SETTINGS.contains(&path)
            || ["md", "markdown"].iter().any(|it| path::extension(path).eq_ignore_ascii_case(it));
        if !is_read || !self.project.has_boundaries() && self.project.baseline.entries().is_empty()
        {
            return Vec::new();
        }
        check::findings_in(&self.project, path, &self.index)
    }
}

/// The open files whose text counts for the project in `folder`. A manifest counts once it is saved,
/// since each half-typed state would put every import of the project in question.
fn unsaved_in(folder: &str, open: &BTreeMap<String, Arc<[u8]>>) -> Overlay {
    let counts = |path: &&str| {
        let name = path::name(path);
        SETTINGS.contains(path) || Kind::of(name).is_some() || lang::is_source(path)
    };
    let inside = open.iter().filter_map(|(path, text)| {
        let path = path::inside(path, folder).filter(counts)?;
        Some((path.to_string(), Some(Content::File(text.clone()))))
    });
    inside.collect()
}
