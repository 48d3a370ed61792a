//! Pairing the findings of two lists, name by name, so that an old breach excuses only itself.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::path;
use crate::rules::{Cause, Dependency, Finding, Severity};

/// This stands in the place of a name for a chain of imports.
pub(super) const INDIRECT: &str = "(indirect)";

/// The smallest thing that can be new: one name or member of an import, or one dependency in a cycle.
#[derive(Clone, Copy)]
pub(super) struct Part<'f> {
    pub finding: &'f Finding,
    index: usize,
    position: usize,
    pub file: &'f str,
    /// The spec of the importing concept, or a project rule's match, or else the file's folder.
    pub importer: &'f str,
    pub to: &'f str,
    pub target: &'f str,
    /// It is empty where the finding has no names.
    pub name: &'f str,
}

impl<'f> Part<'f> {
    /// A cycle's severity rests on all of its parts, so it says nothing of one.
    pub fn is_low(&self) -> bool {
        self.finding.severity == Severity::Low && !matches!(self.finding.cause, Cause::Cycle(_))
    }

    pub fn dependency(&self) -> Option<&'f Dependency> {
        let Cause::Cycle(dependencies) = &self.finding.cause else { return None };
        dependencies.get(self.position)
    }

    /// What stays the same when the code moves within its concept.
    pub fn breach(&self) -> (&'f str, &'f str, &'f str, &'f str) {
        (self.finding.rule.name, self.importer, self.to, self.target)
    }

    pub fn identity(&self) -> impl Hash + Eq + use<'f> {
        (self.breach(), self.name, self.is_low())
    }

    pub fn all(findings: &'f [Finding]) -> Vec<Part<'f>> {
        let mut parts = Vec::new();
        for (index, finding) in findings.iter().enumerate() {
            let whole = Part {
                finding,
                index,
                position: 0,
                file: &finding.file,
                importer: match (&finding.from, finding.breach()) {
                    (Some(concept), _) => &concept.path,
                    (None, Some(breach)) if !breach.scope.is_empty() => &breach.scope,
                    (None, _) => path::parent(&finding.file),
                },
                to: finding.to.as_ref().map_or("", |to| &to.path),
                target: match finding.breach().filter(|_| finding.is_chain()) {
                    Some(breach) => &breach.holder,
                    None => finding.target.as_deref().unwrap_or_default(),
                },
                name: if finding.is_chain() { INDIRECT } else { "" },
            };
            if let Cause::Cycle(dependencies) = &finding.cause {
                parts.extend(dependencies.iter().enumerate().map(|(position, it)| Part {
                    position,
                    file: "",
                    importer: &it.from.path,
                    to: &it.to.path,
                    target: "",
                    ..whole
                }));
            } else if finding.names_at_fault().is_empty() {
                parts.push(whole);
            } else {
                let names = finding.names.iter().chain(&finding.members).enumerate();
                parts.extend(names.map(|(position, name)| Part { position, name, ..whole }));
            }
        }
        parts
    }
}

/// The findings that `parts` come from, each with only those parts. A cycle stays whole, and starts
/// with the first of them.
pub(super) fn findings_of<'f>(parts: impl IntoIterator<Item = Part<'f>>) -> Vec<Finding> {
    let mut parts = Vec::from_iter(parts);
    parts.sort_by_key(|part| (part.index, part.position));
    let narrowed = |parts: &[Part<'_>]| {
        let mut finding = parts[0].finding.clone();
        if matches!(finding.cause, Cause::Cycle(_)) {
            finding.lead_with(parts[0].position);
        } else if !finding.names_at_fault().is_empty() {
            let (names, members) =
                parts.split_at(parts.partition_point(|it| it.position < finding.names.len()));
            [finding.names, finding.members] =
                [names, members].map(|parts| parts.iter().map(|part| part.name.into()).collect());
        }
        finding
    };
    parts.chunk_by(|a, b| a.index == b.index).map(narrowed).collect()
}

pub(super) struct Pairing<'f> {
    /// The parts that have no partner yet.
    pub old: Vec<Part<'f>>,
    pub new: Vec<Part<'f>>,
    pub pairs: Vec<(Part<'f>, Part<'f>)>,
}

impl<'f> Pairing<'f> {
    pub fn of(old: &'f [Finding], new: &'f [Finding]) -> Pairing<'f> {
        Pairing { old: Part::all(old), new: Part::all(new), pairs: Vec::new() }
    }

    /// The closest pairs go first, so that what is left points at the line that is really new.
    pub fn pair_within_files(&mut self) {
        self.pair(|part| Some((part.identity(), part.file, part.finding.fingerprint)));
        self.pair(|part| Some((part.identity(), part.file)));
    }

    /// Pairs an old and a new part wherever `key` gives the same for both.
    pub fn pair<K: Hash + Eq>(&mut self, key: impl Fn(&Part<'f>) -> Option<K>) {
        self.pair_by(&key, &key);
    }

    pub fn pair_by<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(&Part<'f>) -> Option<K>,
        new_key: impl Fn(&Part<'f>) -> Option<K>,
    ) {
        if self.old.is_empty() || self.new.is_empty() {
            return;
        }
        let mut waiting: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for (index, part) in self.old.iter().enumerate().rev() {
            if let Some(key) = old_key(part) {
                waiting.entry(key).or_default().push(index);
            }
        }
        let mut old: Vec<Option<Part<'f>>> = self.old.drain(..).map(Some).collect();
        for part in std::mem::take(&mut self.new) {
            let partner = new_key(&part).and_then(|key| waiting.get_mut(&key)?.pop());
            match partner.and_then(|index| old[index].take()) {
                Some(partner) => self.pairs.push((partner, part)),
                None => self.new.push(part),
            }
        }
        self.old.extend(old.into_iter().flatten());
    }
}

/// How two lists of findings overlap, counting only what stands in the same file in both.
pub struct Overlap {
    pub only_first: Vec<Finding>,
    /// As the second list has them.
    pub shared: Vec<Finding>,
    pub only_second: Vec<Finding>,
}

impl Overlap {
    pub fn of(first: &[Finding], second: &[Finding]) -> Overlap {
        let mut pairing = Pairing::of(first, second);
        // A further use of a known coupling is told at full severity, and is `low` ever after.
        pairing.pair_within_files();
        pairing.pair(|part| {
            part.finding.is_further_use().then(|| (part.breach(), part.name, part.file))
        });
        // A cycle is shown from the import that was new, which is the one that it starts with.
        let is_lead =
            |part: &Part<'_>| part.position == 0 && matches!(part.finding.cause, Cause::Cycle(_));
        let led = pairing.pairs.iter().filter(|(first, _)| is_lead(first));
        let led: FxHashSet<usize> = led.map(|(_, second)| second.index).collect();
        pairing.pairs.retain(|(first, second)| is_lead(first) || !led.contains(&second.index));
        Overlap {
            only_first: findings_of(pairing.old),
            shared: findings_of(pairing.pairs.into_iter().map(|(_, second)| second)),
            only_second: findings_of(pairing.new),
        }
    }
}
