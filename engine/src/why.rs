//! The shortest chains of imports from one part of the project to another.

use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::graph::{self, Edge, Target};
use crate::lang::{self, PACKAGE_PREFIX};
use crate::policy::Pattern;
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::project::Reach;
use crate::rules::{self, Hop, Unjudged};
use crate::spec::{Kind, Spec, Sync};
use crate::tree::File;
use crate::{path, text};

const MAX_LISTED: usize = 8;

/// Where chains start or end.
pub struct Side<'p> {
    pub name: String,
    files: Vec<&'p File>,
    package: Option<Pattern>,
}

#[derive(Serialize)]
pub struct Answer {
    pub from: String,
    pub to: String,
    /// One for each import that starts a chain of the least length, by file and line.
    pub chains: Vec<Vec<Step>>,
    /// Where there is no chain: what could not be followed on the way, and so may hide one.
    pub unjudged: Vec<Unjudged>,
}

#[derive(Serialize)]
pub struct Step {
    #[serde(flatten)]
    pub hop: Hop,
    pub names: Vec<String>,
    pub type_only: bool,
}

impl<'p> Side<'p> {
    /// The file at `path`, or those in and below the folder.
    pub fn at(project: &'p Project, path: &str) -> Result<Side<'p>, String> {
        let name = path::shown(path);
        let files: Vec<&File> = match project.tree.dir(path) {
            Some(dir) => {
                // This lists the folders on all cores.
                dir.specs_below();
                dir.files_below().chain(project.head_of(path)).collect()
            }
            None => project.tree.file(path).into_iter().collect(),
        };
        if files.is_empty() {
            return Err(format!("{name} is empty, ignored, excluded or in another project"));
        }
        Ok(Side { name: name.into(), files, package: None })
    }

    /// A package, or else what a spec names, without the concepts that are nested in it.
    pub fn named(project: &'p Project, name: &str) -> Result<Side<'p>, String> {
        if name.starts_with(PACKAGE_PREFIX) {
            let pattern = Pattern::parse(name, 0);
            let pattern =
                pattern.map_err(|cause| format!("`{name}` is no package, since {cause}"))?;
            return Ok(Side { name: name.into(), files: Vec::new(), package: Some(pattern) });
        }
        let (spec, sync) = titled(project, name)?;
        let listed = sync.iter().flat_map(|sync| &sync.files);
        let listed = listed.flat_map(|it| rules::specs::files_of_sync(&project.tree, spec, it));
        let mut files = listed.unique_by(|file| file.path()).collect_vec();
        if files.is_empty() {
            files.extend(project.module_files(spec.folder()));
        }
        let name = sync.map_or(&spec.name, |sync| &sync.name).clone();
        Ok(Side { name, files, package: None })
    }

    /// A package has files only if the project has its code, as a workspace does.
    fn sources(&self, project: &'p Project) -> Result<Vec<&'p File>, String> {
        let Some(pattern) = &self.package else { return Ok(self.files.clone()) };
        let entered = |file: &&'p File| {
            let edges = graph::shipped_edges(&project.tree, file);
            let named = edges.iter().filter(|edge| package_of(project, edge, pattern).is_some());
            Vec::from_iter(named.flat_map(files_behind))
        };
        let files: Vec<&File> = project.code_files().par_iter().flat_map_iter(entered).collect();
        if files.is_empty() {
            return Err(format!(
                "the code of {} is not in this project, so chains can only end there",
                self.name
            ));
        }
        Ok(files.into_iter().unique_by(|file| file.path()).collect())
    }
}

/// A spec, or one sync in it.
type Titled<'p> = (&'p Spec, Option<&'p Sync>);

/// A concept's title counts first, then another spec's, then a sync's, and last a concept's folder.
fn titled<'p>(project: &'p Project, name: &str) -> Result<Titled<'p>, String> {
    let catalog = project.catalog();
    let specs = catalog.specs().iter().map(|spec| (&**spec, None));
    let syncs =
        catalog.specs().iter().flat_map(|spec| spec.syncs.iter().map(|it| (&**spec, Some(it))));
    let all: Vec<Titled<'p>> = specs.chain(syncs).collect();
    let title = |(spec, sync): &Titled<'p>| sync.map_or(&spec.name, |sync| &sync.name);
    let named = all.iter().copied().filter(|it| text::same_name(title(it), name));
    let mut named =
        named.max_set_by_key(|(spec, sync)| (spec.kind == Kind::Concept, sync.is_none()));
    if named.is_empty() {
        named.extend(catalog.namesakes(name).map(|spec| (&**spec, None)));
    }
    if let [one] = named[..] {
        return Ok(one);
    }
    if !named.is_empty() {
        let folders = text::list(named.iter().map(|(spec, _)| spec.folder()), MAX_LISTED);
        return Err(format!("the name {name} is given more than once, in {folders}; give a path"));
    }
    let is_near = |it: &&String| text::is_near_miss(&text::fold(name), &text::fold(it));
    let near = catalog.nearly_named(name).map(|spec| &spec.name).min();
    let hint = near.or_else(|| all.iter().map(title).find(is_near));
    let hint = hint.map(|name| format!("did you mean {name}?"));
    let hint = hint.unwrap_or(format!("a package is written `{PACKAGE_PREFIX}NAME`"));
    Err(format!("`{name}` is neither a path nor a concept, pipeline or sync; {hint}"))
}

fn package_of<'p>(project: &'p Project, edge: &Edge<'p>, pattern: &Pattern) -> Option<String> {
    Reach::new(project, &project.config.policy, edge, false).part_named_by(pattern)
}

fn files_behind<'p>(edge: &Edge<'p>) -> Vec<&'p File> {
    let Target::Project { entered, origin } = edge.target else { return Vec::new() };
    graph::files_of(entered).into_iter().chain(origin).collect()
}

/// Reads no further from `from` than the chains are long. An error reads as a clause.
pub fn chains<'p>(
    project: &'p Project,
    from: &Side<'p>,
    to: &Side<'p>,
    progress: &Progress,
) -> Result<Answer, String> {
    let mut sources = from.sources(project)?;
    let mut ends: FxHashSet<&str> = to.files.iter().map(|file| file.path()).collect();
    // Where one side holds the other, it stands for the rest of itself.
    if sources.iter().all(|file| ends.contains(file.path())) {
        sources.iter().for_each(|file| _ = ends.remove(file.path()));
    }
    if ends.is_empty() && to.package.is_none() {
        return Err(format!("{} and {} are the same files", from.name, to.name));
    }
    sources.retain(|file| lang::of(file.path()).is_some() && !ends.contains(file.path()));
    if sources.is_empty() {
        return Err(format!("{} has no code in a language whose imports are read", from.name));
    }
    let is_production = |file: &&File| graph::is_production(&project.tree, file.path());
    let of_tests = !sources.iter().any(is_production);
    sources.retain(|file| of_tests || is_production(file));
    sources.sort_unstable_by_key(|file| file.path());

    let search = Search { project, ends, package: to.package.as_ref(), of_tests };
    let (chains, unjudged) = search.run(sources, progress);
    Ok(Answer { from: from.name.clone(), to: to.name.clone(), chains, unjudged })
}

/// The node that all imports of the wanted package lead to. No file has this path.
const PACKAGE: &str = "";

struct Search<'p, 's> {
    project: &'p Project,
    ends: FxHashSet<&'p str>,
    package: Option<&'s Pattern>,
    /// The question is about test code, so its imports count.
    of_tests: bool,
}

impl<'p> Search<'p, '_> {
    fn run(&self, sources: Vec<&'p File>, progress: &Progress) -> (Vec<Vec<Step>>, Vec<Unjudged>) {
        let mut importers: FxHashMap<&str, Vec<(&str, u32)>> = FxHashMap::default();
        let mut seen: FxHashSet<&str> = sources.iter().map(|file| file.path()).collect();
        let (mut level, mut unjudged) = (sources.clone(), Vec::new());
        for length in 1.. {
            progress.total.fetch_add(level.len(), Relaxed);
            let read = |file: &&'p File| {
                progress.done.fetch_add(1, Relaxed);
                let edges = self.edges(file);
                let arcs = edges.iter().flat_map(|edge| {
                    self.targets(edge).into_iter().map(|target| (target, edge.import.span.line))
                });
                let arcs = Vec::from_iter(arcs.filter(|(it, _)| !seen.contains(node(*it))));
                (file.path(), arcs, rules::unjudged_in(&self.project.tree, file, &edges))
            };
            let read: Vec<_> = level.par_iter().map(read).collect();
            let mut reached = Vec::new();
            for (importer, arcs, doubts) in read {
                unjudged.extend(doubts);
                for (target, line) in arcs {
                    importers.entry(node(target)).or_default().push((importer, line));
                    reached.extend(seen.insert(node(target)).then_some(target));
                }
            }
            let ends =
                Vec::from_iter(reached.iter().map(|it| node(*it)).filter(|it| self.is_end(it)));
            if !ends.is_empty() {
                let onward = graph::towards(ends, &importers, |path| path);
                let starts = sources.par_iter().filter(|file| onward.contains_key(file.path()));
                let chains = starts.flat_map_iter(|file| self.chains_from(file, length, &onward));
                return (chains.collect(), Vec::new());
            }
            level = reached.into_iter().flatten().collect();
            if level.is_empty() {
                break;
            }
        }
        unjudged.sort();
        (Vec::new(), unjudged)
    }

    fn is_end(&self, node: &str) -> bool {
        node == PACKAGE || self.ends.contains(node)
    }

    fn edges(&self, file: &'p File) -> Vec<Edge<'p>> {
        let tree = &self.project.tree;
        let mut edges =
            if self.of_tests { graph::edges(tree, file) } else { graph::shipped_edges(tree, file) };
        edges.extend(graph::sibling_edges(tree, file));
        edges
    }

    /// `None` stands for the wanted package.
    fn targets(&self, edge: &Edge<'p>) -> Vec<Option<&'p File>> {
        match self.package.and_then(|pattern| package_of(self.project, edge, pattern)) {
            Some(_) => vec![None],
            None => files_behind(edge).into_iter().map(Some).collect(),
        }
    }

    /// One for each import of `file` that is `length` imports from an end.
    fn chains_from(
        &self,
        file: &'p File,
        length: usize,
        onward: &FxHashMap<&'p str, graph::Onward<&'p str>>,
    ) -> Vec<Vec<Step>> {
        let distance =
            |it: &str| self.is_end(it).then_some(0).or(onward.get(it).map(|it| it.distance));
        let chain = |first: &Edge<'p>| {
            let targets = self.targets(first).into_iter().map(node);
            let mut at = targets.filter(|it| distance(it) == Some(length - 1)).min()?;
            let mut chain = vec![self.step(first, at)];
            while let Some(way) = onward.get(at) {
                let leads_on = |edge: &Edge<'p>| {
                    edge.import.span.line == way.line
                        && self.targets(edge).into_iter().any(|it| node(it) == way.next)
                };
                let edge = self.edges(self.project.tree.file(at)?).into_iter().find(leads_on)?;
                chain.push(self.step(&edge, way.next));
                at = way.next;
            }
            Some(chain)
        };
        let chains = self.edges(file).iter().filter_map(chain).collect_vec();
        let chains = chains.into_iter().sorted_by(|a, b| a[0].hop.cmp(&b[0].hop));
        // A statement with several names may be several edges.
        let joined = chains.coalesce(|mut a, mut b| {
            if a[0].hop != b[0].hop {
                return Err((a, b));
            }
            a[0].names.append(&mut b[0].names);
            a[0].type_only &= b[0].type_only;
            Ok(a)
        });
        joined.collect()
    }

    fn step(&self, edge: &Edge<'p>, target: &str) -> Step {
        let package = self.package.and_then(|pattern| package_of(self.project, edge, pattern));
        let target = match (package, &edge.target) {
            (Some(name), _) => [PACKAGE_PREFIX, &name].concat(),
            (_, Target::Project { entered: it @ lang::Place::Folder(_), .. })
                if self.is_end(target) =>
            {
                it.path().into()
            }
            _ => target.into(),
        };
        let reach = Reach::new(self.project, &self.project.config.policy, edge, false);
        Step {
            hop: Hop { file: edge.file.path().into(), line: edge.import.span.line, target },
            names: edge.names.iter().map(|name| name.to_string()).collect(),
            type_only: reach.is_type_only(),
        }
    }
}

fn node(target: Option<&File>) -> &str {
    target.map_or(PACKAGE, File::path)
}
