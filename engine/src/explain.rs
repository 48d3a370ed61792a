//! Why a file may import what it may, as a value that `explain` prints.

use crate::deadline::Deadline;
use crate::hook::{Briefing, project_rules};
use crate::policy::{Binding, Origin};
use crate::project::Project;
use crate::rules::{self, Permission};
use crate::spec::{Kind, Spec};
use crate::surface::{self, Surface};
use crate::text::Unreadable;
use crate::{graph, lang};

pub struct Explanation<'p> {
    pub owner: Option<(&'p Spec, Extent<'p>)>,
    pub judged: Judged<'p>,
    pub allowed: Vec<Allowed<'p>>,
    /// Each concept that the file must not use, with the spec that says so.
    pub banned: Vec<(&'p Spec, &'p Spec)>,
    pub undeclared: Vec<&'p Spec>,
    /// The project rules that limit the file, in its terms and with their places.
    pub rules: Vec<(String, &'p Origin)>,
    pub told: Told,
}

/// A concept that the file may import.
pub struct Allowed<'p> {
    pub concept: &'p Spec,
    pub permission: Permission<'p>,
    pub extent: Extent<'p>,
    pub offer: String,
}

/// How much of a concept may be imported.
pub enum Extent<'p> {
    /// The importer is nested in it.
    AnyFile,
    NoSurface,
    /// Its `public files` with their exceptions, if it lists any.
    Stated(Option<String>),
    Inferred(Vec<&'p str>),
}

/// Which rules apply to the file.
pub enum Judged<'p> {
    /// The owner's spec is not in force.
    AsUnowned(&'p Unreadable),
    NotInProject,
    NotSource,
    NotProduction,
    /// wyx does not read the imports of the file's language.
    ForDataOnly,
    WithoutOwner,
    WithoutDependencies,
    Fully,
}

/// What the agent hears before it edits the file.
pub enum Told {
    Briefing(String),
    NothingApplies,
    SwitchedOff,
}

impl<'p> Explanation<'p> {
    /// The file at `path` need not exist.
    pub fn of(project: &'p Project, path: &str) -> Explanation<'p> {
        let owner = project.owner(path).map(|owner| &**owner);
        let mut explanation = Explanation {
            owner: owner.map(|owner| (owner, Extent::of(project, owner))),
            judged: Judged::of(project, path, owner),
            allowed: Vec::new(),
            banned: Vec::new(),
            undeclared: Vec::new(),
            rules: rules_on(project, path),
            told: Told::of(project, path),
        };
        let concepts = project.catalog().of_kind(Kind::Concept);
        for concept in concepts.filter(|it| owner.is_none_or(|owner| owner.path != it.path)) {
            if let Some(permission) = rules::permission(project, path, concept) {
                let extent = match permission {
                    Permission::Around => Extent::AnyFile,
                    _ => Extent::of(project, concept),
                };
                let offer = surface::offer(project, concept, path);
                explanation.allowed.push(Allowed { concept, permission, extent, offer });
            } else if let Some(ban) = rules::ban(project, path, concept) {
                explanation.banned.push((concept, ban.by));
            } else {
                explanation.undeclared.push(concept);
            }
        }
        explanation
    }
}

fn rules_on<'p>(project: &'p Project, path: &str) -> Vec<(String, &'p Origin)> {
    let (mut found, is_test) = (Vec::new(), lang::is_test_in(&project.tree, path));
    for policy in rules::project::policies(project) {
        let location = policy.locate(path);
        for rule in policy.rules().iter().filter(|rule| rule.covers_tests || !is_test) {
            let binding = rule.binding(&location).filter(Binding::is_limiting);
            found.extend(binding.map(|it| (it.statement(), &*rule.origin)));
        }
    }
    found
}

impl<'p> Extent<'p> {
    fn of(project: &'p Project, concept: &Spec) -> Extent<'p> {
        match Surface::of(project, concept) {
            Surface::None => Extent::NoSurface,
            Surface::Stated => Extent::Stated(surface::public_files(concept)),
            inferred @ Surface::Inferred => {
                let files = surface::parsed_files(project, concept);
                let held = files.filter(|file| inferred.holds(project, concept, file));
                Extent::Inferred(held.map(|file| file.path()).collect())
            }
        }
    }
}

impl<'p> Judged<'p> {
    fn of(project: &Project, path: &str, owner: Option<&'p Spec>) -> Judged<'p> {
        if let Some(problem) = owner.and_then(|owner| owner.problem.as_ref()) {
            return Judged::AsUnowned(problem);
        }
        let is_imported_test = || {
            let tests = graph::imported_tests(project, Deadline::NEVER);
            tests.iter().flatten().any(|file| file.path() == path)
        };
        if !project.tree.admits(path) {
            Judged::NotInProject
        } else if !lang::is_source(path) {
            Judged::NotSource
        } else if !graph::is_production(&project.tree, path) && !is_imported_test() {
            Judged::NotProduction
        } else if lang::of(path).is_none() {
            Judged::ForDataOnly
        } else {
            match owner.map(|owner| &owner.dependencies) {
                None => Judged::WithoutOwner,
                Some(None) => Judged::WithoutDependencies,
                Some(Some(_)) => Judged::Fully,
            }
        }
    }
}

impl Told {
    fn of(project: &Project, path: &str) -> Told {
        if !project.config.enabled {
            return Told::SwitchedOff;
        }
        let rules = Some(project_rules::binding(project, path)).filter(|it| !it.is_empty());
        let boundaries = Briefing::for_file(project, path).map(|it| it.text());
        let texts =
            Vec::from_iter(boundaries.into_iter().chain(rules.map(|it| project_rules::text(&it))));
        if texts.is_empty() { Told::NothingApplies } else { Told::Briefing(texts.join("\n\n")) }
    }
}
