//! The map's Markdown. Only what stands above [`TABLE`] depends on the code's imports.

use std::collections::HashMap;

use super::diagram::{self, Arrow};
use super::escape::{link, markdown, opening, purpose, shortened};
use super::graph::{Basis, Graph, Id, Shape};
use super::{MARK, Map, groups};
use crate::path;
use crate::spec::{Kind, Part};
use crate::text::{count, list};

const ALARMS: &str = "## Undeclared imports and cycles";
const TABLE: &str = "## Dependencies";

const MAX_NAME_CHARS: usize = 100;
const MAX_PURPOSE_CHARS: usize = 120;
const MAX_LISTED: usize = 100;

const LEGEND: &str = "Arrows run from provider to consumer. Boxes are concepts, hexagons syncs, slanted boxes \
    pipelines and grey pills outside systems. Red marks an undeclared import or a cycle.";

/// Whether some imports would turn the map that the specs alone give into `on_disk`.
pub fn may_match(on_disk: &str, without_imports: &str) -> bool {
    fn rest(text: &str) -> impl Iterator<Item = &str> {
        text.trim_end().lines().skip_while(|line| *line != TABLE)
    }
    if on_disk.lines().any(|line| line == ALARMS) {
        rest(on_disk).eq(rest(without_imports))
    } else {
        super::is_same(on_disk, without_imports)
    }
}

struct Page<'g, 'p> {
    graph: &'g Graph<'p>,
    /// The folder that the file is in, where its links start.
    home: &'g str,
    qualifiers: Vec<Option<&'p str>>,
    /// Each node's name as Markdown.
    names: Vec<String>,
}

pub fn write(graph: &Graph<'_>, home: &str, uncovered: &[&str]) -> Map {
    let qualifiers = graph.qualifiers();
    let names = graph.nodes.iter().zip(&qualifiers).map(|(node, qualifier)| {
        let qualifier = qualifier.map(|folder| format!(" ({folder})")).unwrap_or_default();
        markdown(&(shortened(node.name, MAX_NAME_CHARS) + &qualifier))
    });
    let page = Page { graph, home, names: names.collect(), qualifiers };
    let title = match graph.folder {
        "" => "# Architecture\n".into(),
        folder => format!("# Architecture of {}\n", markdown(folder)),
    };
    let sections = [
        Some(format!("{MARK} from the specs and the code. Edits here are lost on its next run.\n")),
        Some(title),
        Some(page.diagrams()),
        page.alarms(),
        Some(page.table()),
        page.flows(),
        Some(page.coverage(uncovered)),
    ];
    let text = sections.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let undeclared = graph.edges.values().filter(|edge| edge.is_undeclared).count();
    let summary = format!(
        "{}; {}, {} and {}",
        page.census(),
        count(undeclared, "undeclared import"),
        count(graph.cycles.len(), "cycle"),
        count(uncovered.len(), "uncovered module"),
    );
    Map { text, summary }
}

impl Page<'_, '_> {
    fn own(&self) -> impl Iterator<Item = Id> {
        (0..self.graph.nodes.len()).filter(|id| self.graph.holds(*id))
    }

    fn census(&self) -> String {
        let shapes =
            [(Shape::Concept, "concept"), (Shape::Sync, "sync"), (Shape::Pipeline, "pipeline")];
        let number = |shape| self.own().filter(|id| self.graph.nodes[*id].shape == shape).count();
        list(shapes.map(|(shape, noun)| count(number(shape), noun)), shapes.len())
    }

    fn diagrams(&self) -> String {
        let graph = self.graph;
        let detail =
            |members: &[Id], arrows| diagram::detail(graph, &self.qualifiers, members, arrows);
        let is_small =
            graph.nodes.len() <= diagram::MAX_NODES && graph.edges.len() <= diagram::MAX_ARROWS;
        let groups = if is_small { Vec::new() } else { groups::divide(graph) };
        if groups.len() < 2 {
            let own: Vec<Id> = self.own().collect();
            return format!("{}\n{LEGEND}\n", detail(&own, graph.edges.iter().collect()));
        }
        let group_of: HashMap<Id, usize> = (groups.iter().enumerate())
            .flat_map(|(index, group)| group.members.iter().map(move |id| (*id, index)))
            .collect();
        let mut arrows: Vec<Vec<Arrow<'_>>> = vec![Vec::new(); groups.len()];
        for arrow @ ((provider, consumer), _) in &graph.edges {
            let group = group_of.get(consumer).or(group_of.get(provider));
            group.into_iter().for_each(|group| arrows[*group].push(arrow));
        }
        let mut text = format!(
            "{}\nEach number counts the arrows between two groups. Below, each group has a diagram of what it \
             uses, where a dashed outline belongs to another group. {LEGEND}\n",
            diagram::overview(graph, &groups, &group_of)
        );
        for (group, arrows) in groups.iter().zip(arrows) {
            text += &format!(
                "\n## Group: {}\n\n{}",
                markdown(&group.name),
                detail(&group.members, arrows)
            );
        }
        text
    }

    fn alarms(&self) -> Option<String> {
        let undeclared = self.graph.edges.iter().filter(|(_, edge)| edge.is_undeclared);
        let undeclared = undeclared.map(|((provider, consumer), _)| {
            format!(
                "- **Undeclared:** {} imports {}.\n",
                self.names[*consumer], self.names[*provider]
            )
        });
        let cycles = self.graph.cycles.iter().map(|cycle| {
            let names = list(cycle.members.iter().map(|id| &self.names[*id]), MAX_LISTED);
            let cut = |(provider, consumer): &(Id, Id)| {
                format!("of {} in {}", self.names[*provider], self.names[*consumer])
            };
            let cuts = list(cycle.cuts.iter().map(cut), MAX_LISTED);
            format!("- **Cycle:** {names} depend on each other. To break it, remove the imports {cuts}.\n")
        });
        let items: String = cycles.chain(undeclared).collect();
        (!items.is_empty()).then(|| format!("{ALARMS}\n\n{items}"))
    }

    fn table(&self) -> String {
        let graph = self.graph;
        // What a node depends on, and what uses it. Both stay the same whatever the imports add.
        let mut cells = vec![(Vec::new(), Vec::new()); graph.nodes.len()];
        for ((provider, consumer), edge) in graph.edges.iter().filter(|(_, edge)| edge.is_written())
        {
            let name = |id: Id| {
                let remark = match graph.nodes[id].shape {
                    Shape::Concept if edge.basis == Basis::KnownCoupling => " (known coupling)",
                    Shape::Concept => "",
                    Shape::Sync => " (sync)",
                    Shape::Pipeline => " (pipeline)",
                    Shape::Outside => " (outside)",
                };
                format!("{}{remark}", self.names[id])
            };
            // A concept knows nothing of the syncs and pipelines that write to it: they use it.
            let (provider, consumer) = match graph.nodes[*provider].shape {
                Shape::Sync | Shape::Pipeline => (*consumer, *provider),
                _ => (*provider, *consumer),
            };
            cells[consumer].0.push(name(provider));
            cells[provider].1.push(name(consumer));
        }
        let cell = |mut names: Vec<String>| {
            names.sort_unstable();
            names.dedup();
            if names.is_empty() { "—".into() } else { names.join(", ") }
        };
        let mut rows: Vec<Id> =
            self.own().filter(|id| graph.nodes[*id].shape == Shape::Concept).collect();
        rows.sort_by_cached_key(|id| graph.nodes[*id].name.to_lowercase());
        let row = |id: Id| {
            let (spec, (uses, mut users)) = (graph.nodes[id].spec?, std::mem::take(&mut cells[id]));
            users.extend(spec.is_shared.then(|| "anyone (shared)".into()));
            let purpose = markdown(&shortened(&purpose(spec), MAX_PURPOSE_CHARS));
            Some(format!("| {} | {purpose} | {} | {} |\n", self.link(id), cell(uses), cell(users)))
        };
        let rows: String = rows.into_iter().filter_map(row).collect();
        format!(
            "{TABLE}\n\n| Concept | Purpose | Depends on | Used by |\n|---|---|---|---|\n{rows}"
        )
    }

    fn link(&self, id: Id) -> String {
        let path = self.graph.nodes[id].spec.map_or("", |spec| &spec.path);
        link(&self.names[id], &path::relative(self.home, path))
    }

    fn flows(&self) -> Option<String> {
        let side = |ends: &[(Id, String)]| {
            let end = |(id, action): &(Id, String)| match &**action {
                "" => self.names[*id].clone(),
                action => format!(
                    "{} ({})",
                    self.names[*id],
                    markdown(&shortened(action, MAX_NAME_CHARS))
                ),
            };
            list(ends.iter().map(end), MAX_LISTED)
        };
        let items = self.graph.flows.iter().map(|flow| {
            let node = &self.graph.nodes[flow.through];
            let mut steps = vec![side(&flow.sources)];
            let stages = node.spec.iter().flat_map(|spec| &spec.stages).take(MAX_LISTED);
            steps.extend(stages.map(|stage| markdown(&stage.text)));
            let outputs = node.spec.iter().flat_map(|spec| spec.lines(Part::Outputs));
            let outputs =
                outputs.filter_map(|line| line.strip_prefix(['-', '*'])?.strip_prefix(' '));
            let name = |line| {
                markdown(&shortened(
                    opening(line).split(": ").next().unwrap_or_default(),
                    MAX_NAME_CHARS,
                ))
            };
            steps.push(list(outputs.map(name), MAX_LISTED));
            steps.push(side(&flow.targets));
            steps.retain(|step| !step.is_empty());
            let kind = if node.shape == Shape::Sync { "Sync" } else { "Pipeline" };
            let colon = if steps.is_empty() { "" } else { ": " };
            format!("- {kind} {}{colon}{}\n", self.link(flow.through), steps.join(" → "))
        });
        (!self.graph.flows.is_empty())
            .then(|| format!("## Data flow paths\n\n{}", items.collect::<String>()))
    }

    /// Counts no files, or every new file would make the map stale.
    fn coverage(&self, uncovered: &[&str]) -> String {
        let specs = &self.graph.specs;
        let mut folders: Vec<&str> = specs.iter().map(|spec| spec.folder()).collect();
        folders.sort_unstable();
        folders.dedup();
        let by_kind = Kind::ALL.map(|kind| {
            format!(
                "{} {}",
                specs.iter().filter(|spec| spec.kind == kind).count(),
                kind.file_name()
            )
        });
        let mut text = format!(
            "## Coverage\n\nModules with a spec: {} of {} ({}).\n",
            folders.len(),
            folders.len() + uncovered.len(),
            by_kind.join(", ")
        );
        let unreadable = specs.iter().filter(|spec| spec.problem.is_some()).map(|spec| &*spec.path);
        for (label, paths) in
            [("Without a spec", uncovered), ("Unreadable", &unreadable.collect::<Vec<_>>())]
        {
            if !paths.is_empty() {
                text += &format!(
                    "\n{label}: {}.\n",
                    list(paths.iter().map(|path| markdown(path)), MAX_LISTED)
                );
            }
        }
        text
    }
}
