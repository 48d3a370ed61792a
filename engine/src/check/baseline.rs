//! Which findings the baseline excuses, and which of its entries excuse nothing.
//!
//! An entry first excuses the finding in the file that it names. One that is left over then follows
//! code that has moved. Entries and findings can only pair within a *group* of one rule and name.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::claims::{Claim, Claims, claimants};
use super::pairing::{INDIRECT, Part, findings_of};
use crate::graph::{self, Link, Space};
use crate::lang::PACKAGE_PREFIX;
use crate::project::Project;
use crate::project::baseline::{Entry, FILE_NAME, Key};
use crate::rules::project::DEAD_RULE;
use crate::rules::specs::{cycle, stale_exception};
use crate::rules::{self, Cause, Finding, Severity};
use crate::tree::digest_of;
use crate::{lang, path};

pub struct Sifted<'b> {
    pub open: Vec<Finding>,
    pub excused: Vec<Finding>,
    pub stale: Vec<&'b Entry>,
    /// The entries that have followed their code to another place.
    pub moved: Vec<&'b Entry>,
}

/// A rule that is off, or an exception that is unused, is mended in a line and never accepted.
pub fn is_recordable(finding: &Finding) -> bool {
    ![DEAD_RULE, stale_exception::RULE].contains(&finding.rule)
}

/// The entries that would excuse `findings`.
pub fn keys_of(findings: &[Finding]) -> impl Iterator<Item = Key<'_>> {
    Part::all(findings)
        .into_iter()
        .filter(|part| is_recordable(part.finding))
        .map(|part| key(&part))
}

fn key<'f>(part: &Part<'f>) -> Key<'f> {
    let (rule, is_low) = (part.finding.rule.name, part.is_low());
    let key = Key { importer: part.file, rule, target: part.target, name: part.name, is_low };
    match &part.finding.cause {
        Cause::Cycle(_) => Key { importer: part.importer, target: part.to, ..key },
        _ => key,
    }
}

/// Whether one file's verdict has the findings that the key could stand for.
pub fn is_local(key: &Key<'_>) -> bool {
    key.rule != cycle::RULE.name && key.name != INDIRECT
}

/// Those of all keys that are not local.
pub fn groups_across_files() -> [u64; 2] {
    let group = |rule, name| Key { rule, name, importer: "", target: "", is_low: false }.group();
    [group(cycle::RULE.name, ""), group(rules::project::FORBIDDEN_IMPORT.name, INDIRECT)]
}

/// Pairs `findings`, which are sorted, with `entries`.
pub fn sift<'b>(project: &Project, findings: Vec<Finding>, entries: Vec<&'b Entry>) -> Sifted<'b> {
    if entries.is_empty() {
        return Sifted { open: findings, excused: Vec::new(), stale: entries, moved: Vec::new() };
    }
    let mut sieve = Sieve::new(&findings, entries);
    sieve.pair_in_place();
    sieve.spare.retain(|entry| !is_in_doubt(project, &entry.key()));
    let mut moved = sieve.spare.clone();
    sieve.follow_moves(project);
    let stale: FxHashSet<u32> = sieve.spare.iter().map(|entry| entry.line).collect();
    moved.retain(|entry| !stale.contains(&entry.line));
    // A ring with one new import stays whole, and is not also counted as excused.
    let is_open: FxHashSet<_> =
        sieve.open.iter().map(|it| std::ptr::from_ref(it.finding)).collect();
    sieve
        .excused
        .retain(|it| it.finding.is_on_code() || !is_open.contains(&std::ptr::from_ref(it.finding)));
    Sifted {
        open: findings_of(sieve.open),
        excused: findings_of(sieve.excused),
        stale: sieve.spare,
        moved,
    }
}

/// What of one file's `findings` and entries does not pair in place. Only such files can take part
/// in a move.
pub fn unpaired(project: &Project, path: &str, findings: &[Finding]) -> Vec<Unpaired> {
    let entries = project.baseline.entries_of(path).iter().filter(|entry| is_local(&entry.key()));
    let (spare, mut findings) = (Vec::from_iter(entries), findings.to_vec());
    rules::sort(&mut findings);
    let mut sieve = Sieve::new(&findings, spare);
    sieve.pair_in_place();
    let open = sieve.open.iter().map(|part| Unpaired::of(&key(part), part.importer));
    let spare =
        sieve.spare.iter().map(|entry| entry.key()).filter(|key| !is_in_doubt(project, key));
    let circumstances =
        |key: &Key<'_>| (home(project, path), [path, key.target].map(|it| is_gone(project, it)));
    open.chain(spare.map(|key| Unpaired::of(&key, circumstances(&key)))).collect()
}

/// The links by which the network knows those files.
pub fn marks<'p>(project: &Project, path: &'p str, findings: &[Finding]) -> Vec<Link<'p>> {
    if findings.is_empty() && project.baseline.entries_of(path).is_empty() {
        return Vec::new();
    }
    let mut groups = Vec::from_iter(unpaired(project, path, findings).iter().map(|it| it.group));
    groups.sort_unstable();
    groups.dedup();
    groups.into_iter().map(|group| Link::mark(path, Space::Baseline(group))).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unpaired {
    pub group: u64,
    pub importer: String,
    pub target_name: String,
    /// A digest of all else that decides what it pairs with.
    digest: u64,
}

impl Unpaired {
    fn of(key: &Key<'_>, circumstances: impl std::hash::Hash) -> Unpaired {
        let (importer, target_name) = (key.importer.into(), path::name(key.target).into());
        Unpaired {
            group: key.group(),
            importer,
            target_name,
            digest: digest_of((key, circumstances)),
        }
    }
}

fn is_gone(project: &Project, path: &str) -> bool {
    !path.starts_with(PACKAGE_PREFIX) && !project.tree.holds(path)
}

/// The importer as a finding's [`Part`] has it.
fn home<'a>(project: &'a Project, file: &'a str) -> &'a str {
    project.owner(file).map_or(path::parent(file), |owner| &owner.path)
}

/// A file that does not parse, or an import that does not resolve today, may still have the finding.
/// So may one that lies in a nested project, or leads there.
fn is_in_doubt(project: &Project, key: &Key<'_>) -> bool {
    let is_nested = |path| project.tree.dirs_down_to(path).any(|dir| dir.is_foreign());
    is_nested(key.importer) || is_nested(key.target) || is_local(key) && is_unjudged(project, key)
}

pub fn is_unjudged(project: &Project, key: &Key<'_>) -> bool {
    let (tree, Some(file)) = (&project.tree, project.tree.file(key.importer)) else { return false };
    let is_on_import = key.rule != rules::FOREIGN_DATA.name;
    let may_be_it = |edge: &graph::Edge<'_>| {
        is_on_import
            && edge.doubt(tree).is_some()
            && (edge.names.contains(&key.name) || edge.names.is_empty() && key.name.is_empty())
    };
    lang::of(key.importer).is_some()
        && (lang::imports(tree, file).problem.is_some()
            || graph::edges(tree, file).iter().any(may_be_it))
}

/// Those of the `added` entries that do not merely give a `removed` one the new path of its importer
/// or its target, under the same rule.
pub fn without_successors<'b>(
    project: &Project,
    added: Vec<&'b Entry>,
    removed: Vec<&Entry>,
) -> Vec<&'b Entry> {
    let clues = |it: &Key<'_>| {
        let ends = [
            (path::name(it.importer), it.target),
            (path::parent(it.importer), it.target),
            (it.importer, ""),
        ];
        let mut way = 0..;
        ends.map(|ends| digest_of((it.group(), it.is_low, way.next(), ends)))
    };
    let policy = &project.config.policy;
    let claims = Claims::of(policy, &removed);
    let mut waiting: FxHashMap<(u64, Claim), Vec<usize>> = FxHashMap::default();
    for (at, entry) in removed.iter().enumerate() {
        let key = entry.key();
        let is_import = key.target.contains('/');
        let has_moved = [key.importer, key.importer, if is_import { key.target } else { "" }]
            .map(|it| is_gone(project, it));
        for (clue, _) in clues(&key).into_iter().zip(has_moved).filter(|(_, has_moved)| *has_moved)
        {
            for claim in claims.on(entry) {
                waiting.entry((clue, *claim)).or_default().push(at);
            }
        }
    }
    let mut taken = FxHashSet::default();
    let mut follows = |clue: (u64, Claim)| {
        waiting
            .get_mut(&clue)
            .is_some_and(|all| std::iter::from_fn(|| all.pop()).any(|at| taken.insert(at)))
    };
    let is_new = |entry: &&Entry| {
        let rules = claimants(policy, &entry.key());
        let claims = rules.iter().map(|rule| Some(rule.origin.line)).chain([None]);
        !itertools::iproduct!(claims, clues(&entry.key())).any(|(claim, it)| follows((it, claim)))
    };
    added.into_iter().filter(is_new).collect()
}

pub fn stale_finding(entry: &Entry) -> Finding {
    let (key, rule) = (entry.key(), stale_exception::RULE);
    let severity = if key.is_low { Severity::Low } else { Severity::Medium };
    let finding = Finding::on_line(
        rule,
        severity,
        FILE_NAME,
        entry.line,
        &format!("lists `{key}`, which is gone."),
    );
    let advice = "Run `wyx-client baseline --prune`, so that the entry cannot excuse a new import.";
    Finding { fingerprint: key.group(), ..finding.about(None, &key.to_string()).advising(advice) }
}

struct Sieve<'f, 'b> {
    open: Vec<Part<'f>>,
    excused: Vec<Part<'f>>,
    spare: Vec<&'b Entry>,
    claims: Claims,
}

/// The digests of what an entry and a finding must have in common.
type Clues = SmallVec<[u64; 4]>;

impl<'f, 'b> Sieve<'f, 'b> {
    fn new(findings: &'f [Finding], spare: Vec<&'b Entry>) -> Self {
        Sieve { open: Part::all(findings), excused: Vec::new(), spare, claims: Claims::default() }
    }

    fn pair_in_place(&mut self) {
        self.pair(|entry| smallvec![digest_of(entry)], |_, key| digest_of(key));
        // A finding that has become `low` is still the one that was accepted.
        self.pair(
            |entry| smallvec![digest_of(Key { is_low: true, ..*entry })],
            |_, key| digest_of(key),
        );
    }

    fn follow_moves(&mut self, project: &Project) {
        if self.open.is_empty() {
            return;
        }
        self.claims = Claims::of(&project.config.policy, &self.spare);
        let is_gone = |path: &str| is_gone(project, path);
        let clue = |key: &Key<'_>, importer: &str, target: &str| {
            digest_of((key.group(), key.is_low, importer, target))
        };
        // The importer has moved away, perhaps with its target. In a ring it may have any name now.
        let renamed = |it: &Key<'_>| {
            let name = if it.rule == cycle::RULE.name { "" } else { path::name(it.importer) };
            clue(it, name, it.target)
        };
        self.pair(
            |it| is_gone(it.importer).then(|| renamed(it)).into_iter().collect(),
            |_, it| renamed(it),
        );
        // The import has moved within its concept, or within its rule's match.
        self.pair(
            |it| {
                let places = path::upwards(it.importer)
                    .filter(|_| it.rule == rules::project::FORBIDDEN_IMPORT.name);
                places
                    .chain([home(project, it.importer)])
                    .map(|place| clue(it, place, it.target))
                    .collect()
            },
            |part, it| clue(it, part.importer, it.target),
        );
        // The target has another name.
        let has_path =
            |part: &Part<'_>| part.finding.is_about_import() || part.finding.rule == cycle::RULE;
        self.pair(
            |it| is_gone(it.target).then(|| clue(it, it.importer, "")).into_iter().collect(),
            |part, it| clue(it, it.importer, if has_path(part) { "" } else { it.target }),
        );
        // A rule on the whole project has no match to stay in, so there it may have any name too.
        let is_wide = |part: &Part<'_>| part.finding.breach().is_some_and(|it| it.scope.is_empty());
        self.pair(
            |it| is_gone(it.importer).then(|| clue(it, "", it.target)).into_iter().collect(),
            |part, it| clue(it, if is_wide(part) { "" } else { it.importer }, it.target),
        );
        let names = |it: &Key<'_>| clue(it, path::name(it.importer), path::name(it.target));
        self.pair(
            |it| is_gone(it.importer).then(|| names(it)).into_iter().collect(),
            |_, it| names(it),
        );
    }

    fn pair(
        &mut self,
        of_entry: impl Fn(&Key<'_>) -> Clues,
        of_part: impl Fn(&Part<'_>, &Key<'_>) -> u64,
    ) {
        if self.open.is_empty() || self.spare.is_empty() {
            return;
        }
        let mut waiting: FxHashMap<(u64, Claim), SmallVec<[u32; 2]>> = FxHashMap::default();
        for (index, entry) in self.spare.iter().enumerate().rev() {
            for clue in of_entry(&entry.key()) {
                for claim in self.claims.on(entry) {
                    waiting.entry((clue, *claim)).or_default().push(index as u32);
                }
            }
        }
        let mut spare = Vec::from_iter(self.spare.drain(..).map(Some));
        for part in std::mem::take(&mut self.open) {
            let clue = of_part(&part, &key(&part));
            let entry = Claims::serving(part.finding).into_iter().find_map(|claim| {
                let all =
                    waiting.get_mut(&(clue, claim)).filter(|_| is_recordable(part.finding))?;
                std::iter::from_fn(|| all.pop()).find_map(|at| spare[at as usize].take())
            });
            if entry.is_some() { &mut self.excused } else { &mut self.open }.push(part);
        }
        self.spare.extend(spare.into_iter().flatten());
    }
}
