//! The code in a folder, its imports and its findings. The page, the JSON and the DOT are views of it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::check::Judgement;
use crate::graph::{self, Cycle, Lead, Weight};
use crate::lang::{PACKAGE_PREFIX, Place};
use crate::modules::partition::Partition;
use crate::modules::uses;
use crate::path;
use crate::progress::Progress;
use crate::project::{Project, SETTINGS};
use crate::rules::specs::cycle;
use crate::rules::{Diagnostic, Finding, Hop};
use crate::text::count;
use crate::tree::File;

pub struct Survey<'p> {
    pub project: &'p Project,
    pub folder: &'p str,
    pub partition: Partition<'p>,
    /// By path.
    pub files: Vec<&'p File>,
    /// The folders of the modules, by path.
    pub modules: Vec<&'p str>,
    /// Those that stay in the folder, by file and line.
    pub imports: Vec<Import<'p>>,
    /// The open ones first, and of those the most severe.
    pub findings: Vec<Found>,
    /// How many imports and files could not be followed.
    pub unjudged: usize,
}

pub struct Import<'p> {
    pub lead: Lead<'p>,
    pub tally: Tally,
    can_close: OnceLock<bool>,
}

pub struct Found {
    pub finding: Finding,
    pub is_baselined: bool,
    /// The position of the import that it is about.
    pub import: Option<usize>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub findings: usize,
    pub baselined: usize,
}

/// An import as the JSON and the page list it.
#[derive(Serialize)]
pub struct Listed<'a> {
    #[serde(flatten)]
    hop: Hop,
    names: &'a [&'a str],
    /// It is written as an import of types.
    type_only: bool,
}

/// The imports from one node of a [`Network`] into another.
pub struct Tie {
    pub from: usize,
    pub to: usize,
    pub imports: Vec<usize>,
    /// Those of them that would have to go to break a cycle.
    pub cut: Vec<usize>,
    pub tally: Tally,
}

pub struct Network {
    /// By their ends.
    pub ties: Vec<Tie>,
    pub cycles: Vec<Cycle>,
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.findings += other.findings;
        self.baselined += other.baselined;
    }
}

impl Found {
    pub fn tally(&self) -> Tally {
        Tally { findings: usize::from(!self.is_baselined), baselined: self.is_baselined.into() }
    }

    pub fn diagnostic(&self, project: &Project) -> Diagnostic {
        Diagnostic { baselined: self.is_baselined, ..Diagnostic::of(project, &self.finding) }
    }
}

impl Import<'_> {
    pub fn listed(&self) -> Listed<'_> {
        Listed {
            hop: Hop::from(&self.lead),
            names: &self.lead.names,
            type_only: self.lead.import.is_type_only,
        }
    }
}

impl Network {
    /// The ties that are cut to break `cycle`.
    pub fn cuts(&self, cycle: &Cycle) -> impl Iterator<Item = &Tie> {
        let find = |ends| self.ties.binary_search_by_key(ends, |tie| (tie.from, tie.to)).ok();
        cycle.cuts.iter().filter_map(find).map(|position| &self.ties[position])
    }
}

impl<'p> Survey<'p> {
    pub fn of(project: &'p Project, folder: &'p str, progress: &Progress) -> Survey<'p> {
        let judgement = Judgement::of(project, progress);
        let is_here = |file: &str| path::is_inside(project.home_of(file), folder);
        let (mut files, mut leads) = graph::leads(project, progress);
        let is_in_folder = |place| path::is_inside(uses::home_of_place(project, place), folder);
        files.retain(|file| is_in_folder(Place::File(file)));
        leads.retain(|lead| lead.ends().into_iter().all(is_in_folder));
        let import = |lead| Import { lead, tally: Tally::default(), can_close: OnceLock::new() };
        let imports = leads.into_iter().map(import).collect();

        let unjudged = judgement.unjudged().iter().filter(|it| is_here(&it.file)).count();
        let partition = Partition::of(project);
        let (modules, findings) = Default::default();
        let mut survey =
            Survey { project, folder, partition, files, modules, imports, findings, unjudged };
        let specs = project.catalog().specs().iter().filter(|spec| is_here(&spec.path));
        let with_code = survey.files.iter().map(|file| survey.module_at(Place::File(file)));
        survey.modules = with_code.chain(specs.map(|it| it.folder())).sorted().dedup().collect();
        for (findings, is_baselined) in [(judgement.findings, false), (judgement.excused, true)] {
            let is_shown = |it: &Finding| is_here(&it.file) && !SETTINGS.contains(&&*it.file);
            findings.into_iter().filter(is_shown).for_each(|it| survey.add(it, is_baselined));
        }
        survey.findings.sort_by_key(|it| (it.is_baselined, std::cmp::Reverse(it.finding.severity)));
        survey
    }

    fn add(&mut self, finding: Finding, is_baselined: bool) {
        let found = Found { import: self.import_of(&finding), finding, is_baselined };
        found.import.iter().for_each(|import| self.imports[*import].tally.add(found.tally()));
        self.findings.push(found);
    }

    fn import_of(&self, finding: &Finding) -> Option<usize> {
        let first_hop = finding.breach().and_then(|it| it.chain.first()).map(|it| &it.target);
        let target = first_hop.or(finding.target.as_ref())?;
        if !(finding.is_about_import() || finding.is_ring()) || target.starts_with(PACKAGE_PREFIX) {
            return None;
        }
        let place = |it: &Import<'p>| (it.lead.file.path(), it.lead.import.span.line);
        let start =
            self.imports.partition_point(|it| place(it) < (&finding.file, finding.span.line));
        let on_line = (start..self.imports.len())
            .take_while(|it| place(&self.imports[*it]) == (&finding.file, finding.span.line));
        on_line.max_by_key(|it| path::shared_depth(self.imports[*it].lead.place.path(), target))
    }

    /// The mapped folder stands in for a module around it.
    pub fn module_of(&self, folder: &'p str) -> &'p str {
        std::cmp::max_by_key(self.folder, self.partition.module_of(folder), |it| it.len())
    }

    pub fn module_at(&self, place: Place<'p>) -> &'p str {
        std::cmp::max_by_key(self.folder, self.partition.module_at(place), |it| it.len())
    }

    /// Between two concepts it is what `check` counts towards a cycle.
    fn can_close(&self, import: usize) -> bool {
        let Import { lead, can_close, .. } = &self.imports[import];
        *can_close.get_or_init(|| match lead.crossing.as_deref().filter(|it| it.from.is_some()) {
            Some(crossing) => cycle::can_close(self.project, crossing),
            None => !lead.is_type_only(&self.project.tree),
        })
    }

    /// Joins imports, each with the nodes at its two ends, and finds the cycles.
    pub fn network(&self, imports: impl IntoIterator<Item = ((usize, usize), usize)>) -> Network {
        let mut by_ends: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
        for (ends, import) in imports.into_iter().filter(|((from, to), _)| from != to) {
            by_ends.entry(ends).or_default().push(import);
        }
        // To tell a type from a value may take a parse, so only imports that could matter are asked.
        let tangles = graph::cycles(by_ends.keys().copied());
        let tangle_of = tangles.iter().flat_map(|all| all.iter().map(|node| (*node, all[0])));
        let tangle_of = BTreeMap::from_iter(tangle_of);
        let tie = |((from, to), imports): ((usize, usize), Vec<usize>)| {
            let is_tangled = tangle_of.get(&from).is_some_and(|it| tangle_of.get(&to) == Some(it));
            let cut = imports.iter().copied().filter(|it| is_tangled && self.can_close(*it));
            let mut tally = Tally::default();
            imports.iter().for_each(|import| tally.add(self.imports[*import].tally));
            Tie { from, to, cut: cut.collect(), imports, tally }
        };
        let mut ties = Vec::from_iter(by_ends.into_iter().map(tie));
        let arc = |tie: &Tie| {
            let is_at_fault = tie.tally.findings + tie.tally.baselined > 0;
            ((tie.from, tie.to), Weight { imports: tie.cut.len(), is_at_fault })
        };
        let arcs = Vec::from_iter(ties.iter().filter(|tie| !tie.cut.is_empty()).map(arc));
        let cycles = graph::cycles_with_cuts(&arcs);
        let cuts = FxHashSet::from_iter(cycles.iter().flat_map(|cycle| &cycle.cuts));
        ties.iter_mut()
            .filter(|it| !cuts.contains(&(it.from, it.to)))
            .for_each(|it| it.cut.clear());
        Network { ties, cycles }
    }

    /// Its nodes are the positions in [`Survey::modules`].
    pub fn between_modules(&self) -> Network {
        let position = |place| self.modules.binary_search(&self.module_at(place)).ok();
        let ends = |lead: &Lead<'p>| position(Place::File(lead.file)).zip(position(lead.place));
        let imports = self.imports.iter().enumerate();
        self.network(imports.filter_map(|(index, import)| Some((ends(&import.lead)?, index))))
    }

    pub fn summary(&self, between_modules: &Network) -> String {
        format!(
            "{} in {}; {} and {}",
            count(self.files.len(), "file"),
            count(self.modules.len(), "module"),
            count(self.findings.iter().filter(|it| !it.is_baselined).count(), "finding"),
            count(between_modules.cycles.len(), "cycle"),
        )
    }
}
