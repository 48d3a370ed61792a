//! One file's imports against the rules that bind it.

use itertools::Itertools;

use super::harmless::Memory;
use super::reach::{Reach, Way};
use super::{FORBIDDEN_IMPORT, links};
use crate::graph::{self, Edge, Link, Node, Space};
use crate::lang::{self, Import, PACKAGE_PREFIX, Package};
use crate::path;
use crate::policy::{Binding, Constraint, Excuse, Location, Origin, Pattern, Policy, Stance};
use crate::project::Project;
use crate::rules::{Breach, Cause, Finding, Unjudged, Verdict};
use crate::tree::File;

/// Adds the findings and the links to `verdict`, which has what could not be judged so far.
pub fn judge<'a>(
    project: &'a Project,
    file: &'a File,
    edges: &[Edge<'a>],
    verdict: &mut Verdict<'a>,
) {
    let policies = super::policies(project);
    if policies.iter().all(|policy| policy.is_empty()) {
        return;
    }
    let (tree, siblings) = (&project.tree, graph::sibling_edges(&project.tree, file));
    for (slot, policy) in policies.into_iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let memory = Memory::of(policy, slot, verdict.path);
        let edges = edges
            .iter()
            .chain(&siblings)
            .filter(|it| !memory.as_ref().is_some_and(|all| all.has(tree, it)));
        let reaches =
            Vec::from_iter(edges.map(|it| Reach::new(project, policy, it, verdict.is_test)));
        let unseen = unseen_siblings(project, policy, file);
        let opened = opened_packages(project, policy, file);
        if reaches.is_empty() && unseen.is_empty() && opened.is_empty() && !is_in_doubt(verdict) {
            continue;
        }
        let (importer, mut are_harmless) = (policy.locate(verdict.path), vec![true; reaches.len()]);
        // Many rules cover every file only to confine a package, and most imports name none.
        let has_packages =
            !opened.is_empty() || reaches.iter().any(|reach| !reach.packages().is_empty());
        for binding in policy.bindings(&importer, |it| has_packages || !it.bans_packages_everywhere)
        {
            verdict.unjudged.extend(unseen_use(&binding, &unseen, verdict));
            // Go's external tests may import what imports their package.
            let is_apart = verdict.is_test
                && binding.rule.constraint == Constraint::Acyclic
                && lang::of(file.path()).is_some_and(|it| it.hides_uses_in_folder());
            let excuses = binding.rule.exceptions_of(&importer);
            let mut judge = Judge { binding: &binding, excuses: &excuses, verdict };
            judge.doubt_opened(&opened);
            for (reach, is_harmless) in reaches.iter().zip(&mut are_harmless) {
                *is_harmless &=
                    !is_apart && reach.counts_for(binding.rule) && judge.lets_pass(reach);
            }
        }
        for (reach, _) in reaches.iter().zip(are_harmless).filter(|(_, is_harmless)| *is_harmless) {
            memory.iter().for_each(|memory| memory.note(reach.edge, reach.harmlessness()));
        }
        links::add(policy, &importer, &reaches, verdict);
        spare_exceptions_in_doubt(policy, &importer, verdict);
    }
}

fn unseen_use<'a>(
    binding: &Binding<'a>,
    unseen: &[Location<'a>],
    verdict: &Verdict<'_>,
) -> Option<Unjudged> {
    let rule = binding.rule;
    let applies = rule.constraint != Constraint::Acyclic && (rule.covers_tests || !verdict.is_test);
    let other =
        unseen.iter().find(|it| applies && matches!(binding.stance(it), Stance::Forbidden(_)))?;
    let reason = format!("may not use {}, and uses within a package are not read", other.path);
    Some(Unjudged::file(verdict.path, &lang::Problem::new(1, reason)))
}

fn is_in_doubt(verdict: &Verdict<'_>) -> bool {
    !verdict.unjudged.is_empty() || !lang::is_readable(verdict.path)
}

/// The files that `file` can use unseen, as far as a pattern may tell them from it.
fn unseen_siblings<'a>(
    project: &'a Project,
    policy: &'a Policy,
    file: &'a File,
) -> Vec<Location<'a>> {
    let folder = path::parent(file.path());
    let is_divided = lang::of(file.path()).is_some_and(|it| it.hides_uses_in_folder())
        && policy.locate_folder(folder).is_divided;
    let package = is_divided.then(|| project.tree.dir(folder)).flatten().map(lang::Place::Folder);
    let others =
        package.into_iter().flat_map(graph::files_of).filter(|it| it.path() != file.path());
    others.map(|it| policy.locate(it.path())).collect()
}

/// The packages that `file` can use unseen, if a rule may forbid any.
fn opened_packages(project: &Project, policy: &Policy, file: &File) -> Vec<Package> {
    let Some(language) = lang::of(file.path()).filter(|_| policy.has_packages) else {
        return Vec::new();
    };
    let names = language.opened_packages(&project.tree, file.path());
    names.iter().map(|name| Package::named(language, name)).collect()
}

/// What could not be judged may be the very import that an exception is for.
fn spare_exceptions_in_doubt<'a>(
    policy: &'a Policy,
    importer: &Location<'a>,
    verdict: &mut Verdict<'a>,
) {
    if is_in_doubt(verdict) {
        let rules = policy.rules_at(importer).filter(|rule| rule.covers_tests || !verdict.is_test);
        let excuses = rules.flat_map(|rule| rule.exceptions_of(importer));
        let marks =
            excuses.map(|it| Link::mark(importer.path, Space::Exception(it.exception.digest)));
        verdict.links.extend(Vec::from_iter(marks));
    }
}

struct Judge<'a, 'j> {
    binding: &'j Binding<'a>,
    excuses: &'j [Excuse<'a>],
    verdict: &'j mut Verdict<'a>,
}

/// What an import takes that the rule forbids, or under `acyclic` from another node.
struct Contact<'a> {
    target: String,
    /// The match that holds the target.
    holder: &'a str,
    names: Vec<&'a str>,
    /// The file that the import names, where that only passes the names on.
    through: Option<&'a str>,
}

impl<'a> Judge<'a, '_> {
    /// Judges the import, and returns whether that added nothing to the verdict.
    fn lets_pass(&mut self, reach: &Reach<'a, '_>) -> bool {
        let size = |it: &Verdict<'_>| it.findings.len() + it.unjudged.len() + it.links.len();
        let before = size(self.verdict);
        self.import(reach);
        size(self.verdict) == before
    }

    fn import(&mut self, reach: &Reach<'a, '_>) {
        let (rule, mut contacts) = (self.binding.rule, Vec::new());
        if rule.has_packages {
            self.with_packages(reach, &mut contacts);
        }
        let landings = if rule.bans_packages_everywhere { &[] } else { reach.landings() };
        for landing in landings {
            match self.binding.stance(&landing.location) {
                Stance::Forbidden(_) if self.is_listed_package(reach) => {}
                Stance::Forbidden(_) if self.is_excused(|it| it.covers(&landing.location)) => {}
                Stance::Forbidden(holder) => {
                    let target = reach.place().map_or("", |place| place.path()).into();
                    let names = landing.names.as_ref().unwrap_or(&reach.edge.names).clone();
                    contacts.push(Contact { target, holder, names, through: None });
                }
                // A chain covers a re-export, since that is an import too.
                Stance::Unnamed if !rule.is_indirect => {
                    contacts.extend(reach.ways().iter().filter_map(|way| self.at_end_of(way)));
                }
                _ => {}
            }
        }
        if !contacts.is_empty() {
            self.report(reach, contacts);
        }
    }

    fn with_packages(&mut self, reach: &Reach<'a, '_>, contacts: &mut Vec<Contact<'a>>) {
        for (package, name) in reach.packages() {
            let import = reach.edge.import;
            let Some(part) = self.binding.rule.forbidden_part(package) else {
                if package.is_glob {
                    self.doubt_wildcard(package, import);
                }
                continue;
            };
            if !reach.may_be_package() {
                if reach.leaves_folder() && self.binding.rule.constraint == Constraint::Deny {
                    let Origin { file, line, .. } = &*self.binding.rule.origin;
                    let cause = format!(
                        "it is the project's own code, which the rule at {file}:{line} must name by its path"
                    );
                    self.verdict.unjudged.push(Unjudged::import(self.verdict.path, import, &cause));
                }
            } else if !self.is_excused(|it| it.covers_package(package)) {
                let names = match name {
                    // Java's wildcard is given every name that the file does not explain.
                    _ if import.specifier().ends_with(Import::ANY_NAME)
                        && part == package.name() =>
                    {
                        Vec::new()
                    }
                    Some(at) => vec![reach.edge.names[*at]],
                    None => reach.edge.names.clone(),
                };
                contacts.push(Contact {
                    target: [PACKAGE_PREFIX, part].concat(),
                    holder: "",
                    names,
                    through: None,
                });
            }
        }
    }

    /// The file may use a forbidden part of the module without naming it in any import.
    fn doubt_wildcard(&mut self, package: &Package, import: &Import) {
        let rule = self.binding.rule;
        let forbids = |it: &&Pattern| it.is_negated == (rule.constraint == Constraint::Only);
        let mut forbidden = rule.lists[1].patterns.iter().filter(forbids);
        if let Some(Pattern { text, .. }) = forbidden.find(|it| it.may_come_with(package)) {
            let reason = format!("it takes everything from a module that holds {text}");
            self.verdict.unjudged.push(Unjudged::import(self.verdict.path, import, &reason));
        }
    }

    /// One entry stands for all such packages, since an SDK may open a dozen.
    fn doubt_opened(&mut self, packages: &[Package]) {
        let rule = self.binding.rule;
        if !rule.has_packages || self.verdict.is_test && !rule.covers_tests {
            return;
        }
        let forbidden = packages.iter().filter_map(|it| Some((it, rule.forbidden_part(it)?)));
        // Each is asked, so that no exception that excuses one is taken for stale.
        let open =
            forbidden.filter(|(package, _)| !self.is_excused(|it| it.covers_package(package)));
        if let Some((_, part)) = Vec::from_iter(open).first() {
            let cause = "a rule forbids it here, but the project's settings or a global import open it to every file";
            let package = [PACKAGE_PREFIX, part].concat();
            self.verdict.unjudged.push(Unjudged::at_import(self.verdict.path, 1, &package, cause));
        }
    }

    /// Whether `only` lists a package of the workspace by its name.
    fn is_listed_package(&self, reach: &Reach<'a, '_>) -> bool {
        let rule = self.binding.rule;
        let is_listed =
            |package: &Package| rule.lists[1].included().any(|it| it.part_of(package).is_some());
        rule.constraint == Constraint::Only
            && rule.has_packages
            && reach.packages().iter().any(|(package, _)| is_listed(package))
            && reach.may_be_package()
    }

    /// Follows a name through the files that the rule does not name.
    fn at_end_of(&mut self, way: &Way<'a>) -> Option<Contact<'a>> {
        let (binding, first) = (self.binding, way.files.first()?);
        if way.is_type_only && !binding.rule.covers_types {
            return None;
        }
        let mut stances = way.files.iter().map(|file| binding.stance(file)).enumerate();
        let (passed, end) = match stances.find(|(_, stance)| *stance != Stance::Unnamed) {
            Some((at, Stance::Forbidden(holder))) => {
                (&way.files[..at], End::File(&way.files[at], holder))
            }
            Some(_) => return None,
            None => {
                let mut parts = way
                    .packages
                    .iter()
                    .filter_map(|it| Some((it, binding.rule.forbidden_part(it)?)));
                let (package, part) = parts.next()?;
                (&way.files[..], End::Package(package, part))
            }
        };
        let covers_end = |excuse: &Excuse<'a>| match end {
            End::File(file, _) => excuse.covers(file),
            End::Package(package, _) => excuse.covers_package(package),
        };
        let mut is_cut = self.is_excused(|it| it.covers(first) || covers_end(it));
        for (at, file) in passed.iter().enumerate() {
            let covers_next = |it: &Excuse<'a>| {
                passed.get(at + 1).map_or_else(|| covers_end(it), |next| it.covers(next))
            };
            is_cut |= note_uses(&binding.rule.exceptions_of(file), covers_next, self.verdict);
        }
        let (target, holder) = match end {
            End::File(file, holder) => (file.path.into(), holder),
            End::Package(_, part) => ([PACKAGE_PREFIX, part].concat(), ""),
        };
        (!is_cut).then(|| Contact {
            target,
            holder,
            names: vec![way.name],
            through: Some(first.path),
        })
    }

    fn is_excused(&mut self, covers: impl Fn(&Excuse<'a>) -> bool) -> bool {
        note_uses(self.excuses, covers, self.verdict)
    }

    fn report(&mut self, reach: &Reach<'a, '_>, mut contacts: Vec<Contact<'a>>) {
        let (binding, rule) = (self.binding, self.binding.rule);
        let (path, import) = (self.verdict.path, reach.edge.import);
        contacts.sort_by(|a, b| a.target.cmp(&b.target));
        for alike in contacts.chunk_by(|a, b| a.target == b.target) {
            let Contact { target, through, .. } = &alike[0];
            let names = Vec::from_iter(
                alike.iter().flat_map(|it| &it.names).unique().map(|it| it.to_string()),
            );
            if through.is_some() && names == [Import::ANY_NAME] {
                let reason =
                    format!("it takes everything from a file that passes on names of {target}");
                self.verdict.unjudged.push(Unjudged::import(path, import, &reason));
            } else if rule.constraint == Constraint::Acyclic {
                let member = |name| Node::new(Space::Member(rule.digest), name);
                let link = |it: &Contact<'a>| {
                    Link::new(member(binding.scope), member(it.holder), import.span.line)
                };
                self.verdict.links.extend(alike.iter().map(link));
            } else {
                let breach = Breach { through: through.map(String::from), ..Breach::of(binding) };
                let finding = Finding { names, ..finding(binding, path, import, breach) };
                self.verdict.findings.push(finding.about(None, target));
            }
        }
    }
}

#[derive(Clone, Copy)]
enum End<'a, 'w> {
    File(&'w Location<'a>, &'a str),
    Package(&'w Package, &'w str),
}

pub fn finding(binding: &Binding<'_>, file: &str, import: &Import, breach: Breach) -> Finding {
    let (rule, cause) = (binding.rule, Cause::Forbidden(breach.into()));
    Finding {
        origin: Some(rule.origin.clone()),
        fingerprint: import.digest(),
        ..Finding::new(FORBIDDEN_IMPORT, rule.severity, file, import.span.unpacked(), cause)
    }
}

/// Whether any of `excuses` holds. Each that does is marked as used by this file.
pub fn note_uses<'a>(
    excuses: &[Excuse<'a>],
    covers: impl Fn(&Excuse<'a>) -> bool,
    verdict: &mut Verdict<'a>,
) -> bool {
    let (known, path) = (verdict.links.len(), verdict.path);
    let used = excuses.iter().filter(|excuse| covers(excuse));
    verdict.links.extend(used.map(|it| Link::mark(path, Space::Exception(it.exception.digest))));
    verdict.links.len() > known
}
