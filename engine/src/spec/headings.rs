//! Which section a heading names, or only resembles.

use super::Kind;
use super::stance::{Stance, Topic, Wording};
use super::words::{self, Class};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Purpose,
    State,
    Actions,
    Principle,
    Interactions,
    Dependencies,
    /// A list of concepts, paths and packages that must not be used.
    Forbidden,
    KnownCoupling,
    KnownGaps,
    PublicFiles,
    /// A list of files to take out of `public files`.
    InternalFiles,
    Owns,
    Shared,
    Sources,
    Stages,
    Outputs,
    Invariants,
    Triggers,
    DataBoundary,
    Graph,
    Dispatching,
    /// One `sync: Name` block.
    Sync,
}

/// Each part's heading, then the other spellings that mean it.
const HEADINGS: [(Part, &[&str]); 21] = [
    (Part::Purpose, &["purpose"]),
    (Part::State, &["state"]),
    (Part::Actions, &["actions", "action", "queries", "query", "actions and queries"]),
    (Part::Principle, &["operational principle", "operational principles"]),
    (Part::Interactions, &["interactions", "interaction"]),
    (Part::Dependencies, &["dependencies", "dependency"]),
    (Part::Forbidden, &["never", "forbidden dependencies"]),
    (Part::KnownCoupling, &["known coupling", "known couplings"]),
    (Part::KnownGaps, &["known gaps", "known gap"]),
    (Part::PublicFiles, &["public files", "public file"]),
    (Part::InternalFiles, &["internal files", "private files", "not public"]),
    (Part::Owns, &["owns", "own"]),
    (Part::Shared, &["shared"]),
    (Part::Sources, &["sources", "source"]),
    (Part::Stages, &["stages", "stage"]),
    (Part::Outputs, &["outputs", "output"]),
    (Part::Invariants, &["invariants", "invariant"]),
    (Part::Triggers, &["triggers", "trigger"]),
    (Part::DataBoundary, &["data boundary", "data boundaries"]),
    (Part::Graph, &["coordination graph"]),
    (Part::Dispatching, &["dispatching"]),
];

/// Other names for the sections that wyx enforces.
#[rustfmt::skip]
const SYNONYMS: [(Part, &[&str]); 5] = [
    (Part::Dependencies, &[
        "depends on", "depends upon", "depend on", "depends", "dependent on", "deps", "relies on",
        "may depend on", "can depend on", "may import", "can import", "may use", "can use",
        "allowed dependencies", "allowed deps", "allowed imports", "permitted dependencies",
        "permitted imports", "declared dependencies", "direct dependencies",
        "internal dependencies", "module dependencies", "concept dependencies",
        "dependencies allowed", "dependency list",
    ]),
    (Part::PublicFiles, &[
        "public paths", "public modules", "public sources", "exported files", "exposed files",
        "importable files", "public api files",
    ]),
    (Part::Owns, &[
        "owned", "owned data", "owned tables", "owned strings", "owns data", "owns tables",
        "data owned", "tables owned", "what it owns",
    ]),
    (Part::KnownCoupling, &[
        "accepted coupling", "accepted couplings", "existing coupling", "known violations",
        "known breaches",
    ]),
    (Part::DataBoundary, &["boundary", "boundaries"]),
];

/// Names that mean an enforced section only if what stands under them does.
#[rustfmt::skip]
const POSSIBLE_SYNONYMS: [(Part, &[&str]); 3] = [
    (Part::Dependencies, &["uses", "imports", "requires", "needs", "collaborators"]),
    (Part::PublicFiles, &[
        "public", "public api", "public interface", "public surface", "exports", "entry points",
        "surface", "api",
    ]),
    (Part::Owns, &["ownership", "data ownership"]),
];

/// With one of these words, a heading on dependencies is not about other concepts.
#[rustfmt::skip]
const OUTSIDE: [&str; 16] = [
    "external", "third-party", "third", "3rd-party", "outside", "peer", "build", "system", "npm", "pip",
    "python", "library", "vendor", "infrastructure", "injection", "inversion",
];

impl Part {
    pub fn heading(self) -> &'static str {
        HEADINGS.iter().find(|(part, _)| *part == self).map_or("sync", |(_, names)| names[0])
    }

    /// The sections without which a rule is off in this kind of spec.
    pub(super) fn enforced_in(kind: Kind) -> &'static [Part] {
        match kind {
            Kind::Concept => {
                &[Part::Dependencies, Part::PublicFiles, Part::Owns, Part::KnownCoupling]
            }
            Kind::Pipeline => &[Part::DataBoundary],
            Kind::Syncs => &[],
        }
    }

    pub(super) fn of(heading: &str, kind: Kind) -> Option<Part> {
        if kind == Kind::Syncs && after_word(undecorated(heading), "sync").is_some() {
            return Some(Part::Sync);
        }
        let name = bare(heading).replace('&', "and");
        let is_named = |names: &[&str]| names.iter().any(|known| text::same_name(known, &name));
        let named = HEADINGS.iter().find(|(_, names)| is_named(names)).map(|(part, _)| *part);
        // An action may have any name: "deny [user: Id]".
        if heading.contains('[') || heading.contains("=>") || heading.contains("()") {
            return named;
        }
        let named =
            named.or_else(|| listed_in(&SYNONYMS, kind, |known| text::same_name(known, &name)));
        // A remark may turn a heading round, as in "Dependencies (forbidden)".
        let may_be_ban =
            kind == Kind::Concept && named.is_none_or(|part| part == Part::Dependencies);
        match may_be_ban.then(|| stance_on_dependencies(heading)).flatten() {
            Some(Stance::Bans) => Some(Part::Forbidden),
            Some(Stance::Unrelated) => None,
            _ => named.or_else(|| misspelt(&name, kind)),
        }
    }

    /// The section that `heading` names, if its body lists the right kind of thing.
    pub(super) fn possibly(heading: &str, kind: Kind) -> Option<Part> {
        listed_in(&POSSIBLE_SYNONYMS, kind, |known| text::same_name(known, bare(heading)))
    }

    /// The section that a reader would take an unread `heading` for.
    pub(super) fn resembled_by(heading: &str, kind: Kind) -> Option<Part> {
        let words = words::split(heading);
        if words::says(&words, &OUTSIDE)
            || stance_on_dependencies(heading) == Some(Stance::Unrelated)
        {
            return None;
        }
        let has_stem =
            |stems: &[&str]| words.iter().any(|word| stems.iter().any(|it| word.text.contains(it)));
        let has_word = |name: &str| {
            words.iter().any(|word| word.text == name || text::is_near_miss(&word.text, name))
        };
        let is_like = |part: &&Part| match part {
            Part::Dependencies => {
                has_stem(&["depend", "pendenc", "pendanc"]) && !has_stem(&["independ"])
                    || has_word("dependencies")
                    || words::says(&words, &["deps", "imports"])
            }
            Part::PublicFiles => {
                has_word("public")
                    && (words.len() == 1
                        || has_stem(&[
                            "fil",
                            "api",
                            "interface",
                            "surface",
                            "export",
                            "folder",
                            "entry",
                        ]))
            }
            Part::Owns => {
                !words::has(&words, Class::Not)
                    && !words::says(&words, &["by"])
                    && (words::says(&words, &["owns", "owned"])
                        || has_stem(&["owner"]) && has_stem(&["data", "table"]))
            }
            Part::KnownCoupling => has_stem(&["coupling"]) && !has_stem(&["decoupling"]),
            _ => has_stem(&["boundar"]),
        };
        let is_near = |(_, names): &&(Part, &[&str])| text::is_near_miss(bare(heading), names[0]);
        let enforced = Part::enforced_in(kind).iter().find(is_like);
        enforced.or_else(|| HEADINGS.iter().find(is_near).map(|(part, _)| part)).copied()
    }
}

fn listed_in(
    table: &[(Part, &[&str])],
    kind: Kind,
    is_match: impl Fn(&str) -> bool,
) -> Option<Part> {
    let mut rows = table.iter().filter(|(part, _)| Part::enforced_in(kind).contains(part));
    rows.find(|(_, names)| names.iter().copied().any(&is_match)).map(|(part, _)| *part)
}

/// The enforced section that `name` is a slip of the fingers away from.
fn misspelt(name: &str, kind: Kind) -> Option<Part> {
    let is_other_word =
        ["public fields", "owes", "dependable"].iter().any(|it| text::same_name(it, name));
    if is_other_word || words::says(&words::split(name), &OUTSIDE) {
        return None;
    }
    let initial = name.chars().next()?.to_ascii_lowercase();
    let is_near = |known: &str| known.starts_with(initial) && text::is_near_miss(name, known);
    let mut enforced = HEADINGS.iter().filter(|(part, _)| Part::enforced_in(kind).contains(part));
    let near =
        enforced.find(|(_, names)| names.iter().any(|known| known.len() > 3 && is_near(known)));
    // Short names lie too close to other words: "owned" to "owner".
    near.map(|(part, _)| *part)
        .or_else(|| listed_in(&SYNONYMS, kind, |known| known.len() > 9 && is_near(known)))
}

/// Whether the heading stands over forbidden concepts, or over something other than dependencies.
fn stance_on_dependencies(heading: &str) -> Option<Stance> {
    let wording = Wording::new(Topic::Dependencies, &[]);
    let words = wording.words(heading);
    let is_on_topic = words::has(&words, Class::Import) || wording.bare_label(heading).is_some();
    // "No dependencies" heads no list, and "Removed" may head anything.
    let is_list = words
        .first()
        .is_some_and(|first| !first.is(&["no", "none", "removed", "rejected", "exceptions"]));
    wording.label(heading).filter(|_| is_on_topic && is_list)
}

/// What follows `word` in "word: Name", "word — Name" or "Word Name".
pub fn after_word<'a>(heading: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = heading.split_at_checked(word.len())?;
    let name = rest.trim_start_matches([' ', '\t', ':', '—', '–', '-']);
    let is_match = first.eq_ignore_ascii_case(word) && rest.starts_with([' ', '\t', ':']);
    (is_match && !name.is_empty()).then_some(name)
}

/// The heading without a leading number or emoji.
pub fn undecorated(heading: &str) -> &str {
    heading.trim_start_matches(|c: char| !c.is_alphabetic() || c == 'ℹ')
}

/// The heading without a remark or punctuation after it, either.
fn bare(heading: &str) -> &str {
    let name = undecorated(heading).split(['(', '[']).next().unwrap_or_default();
    name.trim_end_matches(|c: char| !c.is_alphanumeric())
}
