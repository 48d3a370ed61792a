//! Whether a label or a remark allows the thing that it is about, or forbids it.

use std::collections::HashSet;

use super::words::{self, Class, Word, has, says};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    Allows,
    /// It is about something else, such as who uses this concept, or what its tests use.
    Unrelated,
    /// It could allow or forbid.
    Unclear,
    Bans,
}

/// What a section lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Dependencies,
    Couplings,
    PublicFiles,
    OwnedData,
    Sharing,
}

/// How much of a thing a negative clause denies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Denial {
    Whole,
    /// "Never call it", which may leave its types.
    Calls,
    /// "Never import it directly", which may leave its public files or nothing.
    Direct,
    Unclear,
    /// A part of the thing, or another thing.
    Part,
}

const TESTS: [&str; 7] =
    ["test", "tests", "testing", "test-only", "dev", "dev-only", "development"];
const USERS: [&str; 7] =
    ["dependents", "dependants", "consumers", "callers", "reverse", "incoming", "inbound"];
const MESSAGES: [&str; 6] = ["sync", "syncs", "event", "events", "queue", "bus"];
/// As a label, each of these may stand over what is used or over what must not be.
#[rustfmt::skip]
const DOUBTFUL_LABELS: [&str; 14] = [
    "unrelated", "unused", "independent", "decoupled", "downstream", "indirect", "transitive",
    "violation", "violations", "bad", "wrong", "invalid", "anti-patterns", "antipatterns",
];
#[rustfmt::skip]
const FAULTS: [&str; 12] = [
    "error", "bug", "mistake", "violation", "breach", "smell", "wrong", "bad", "invalid", "cycle",
    "circular", "cyclic",
];

/// Reads the English of one section of one spec.
pub struct Wording {
    pub topic: Topic,
    /// The words by which the spec may speak of itself.
    own_names: HashSet<String>,
}

impl Wording {
    pub fn new(topic: Topic, own_names: &[&str]) -> Wording {
        let words = own_names.iter().flat_map(|name| name.split(' ').chain([*name]));
        Wording { topic, own_names: words.map(text::fold).collect() }
    }

    /// The words of `text`, with the meanings that they have in this section.
    pub fn words(&self, text: &str) -> Vec<Word> {
        let mut words = words::split(text);
        for word in &mut words {
            word.class = match (self.topic, &*word.text) {
                (
                    Topic::PublicFiles | Topic::Sharing,
                    "internal" | "internals" | "private" | "hidden" | "non-public"
                    | "internal-only" | "implementation",
                ) => Class::Forbidden,
                (
                    Topic::PublicFiles,
                    "unexported" | "non-exported" | "unexposed" | "nonpublic" | "module-local",
                ) => Class::Forbidden,
                (Topic::PublicFiles, text)
                    if word.class == Class::Other
                        && (text.ends_with("-private") || text.ends_with("-internal")) =>
                {
                    Class::Forbidden
                }
                (Topic::PublicFiles, "public" | "exported" | "exposed") => Class::Permit,
                (
                    Topic::PublicFiles,
                    "file" | "files" | "folder" | "folders" | "api" | "only" | "detail" | "details"
                    | "helper" | "helpers" | "other" | "others" | "part" | "visibility"
                    | "external",
                ) => Class::Filler,
                (Topic::OwnedData, "own" | "owns" | "owned" | "ours" | "owner") => Class::Permit,
                (Topic::OwnedData, "data" | "table" | "tables" | "only") => Class::Filler,
                (Topic::OwnedData, "read-only" | "readonly" | "borrows" | "borrowed") => {
                    Class::Call
                }
                (Topic::Sharing, "shared" | "share") => Class::Permit,
                (Topic::Sharing, "yet" | "general" | "everyone" | "anyone") => Class::Filler,
                _ => word.class,
            };
        }
        // In "Payments must not", the name is only the speaker.
        for at in 1..words.len() {
            let follows_name = words[at].class == Class::Modal || words[at].class == Class::Not;
            if follows_name && self.is_own_name(&words[at - 1]) {
                words[at - 1].class = Class::Filler;
            }
        }
        words
    }

    fn is_own_name(&self, word: &Word) -> bool {
        self.own_names.contains(&text::fold(&word.text))
    }

    /// The stance of a label that names nothing, such as "Must not depend on".
    pub fn bare_label(&self, text: &str) -> Option<Stance> {
        let is_name = |word: &Word| word.is_content() && !word.is(&TESTS) && !word.is(&USERS);
        let has_name = self.words(text).iter().any(|word| is_name(word) && word.text != "only");
        if has_name { None } else { self.label(text) }
    }

    /// What a label says of the entries under it. `None` if it only groups them.
    pub fn label(&self, text: &str) -> Option<Stance> {
        let words = self.words(text);
        match (words.first()?.class, self.topic) {
            (_, Topic::Couplings) => {
                let is_over = words[0].is(&["resolved", "fixed", "removed", "former"]);
                return is_over.then_some(Stance::Unrelated);
            }
            (Class::Cross, _) => return Some(Stance::Bans),
            (_, Topic::OwnedData) => return self.ownership(text, &words, true),
            (_, Topic::Dependencies) if is_about_others(&words) => return Some(Stance::Unrelated),
            _ => {}
        }
        let clauses = words::clauses(text, &words);
        let opening = clauses[0].1;
        let permits = !opening.iter().any(|word| word.is_content() || word.denies())
            && (has(opening, Class::Permit) || says(opening, &["may", "can", "depends", "uses"]));
        if let Some(at) = words.iter().position(|word| word.class == Class::Except) {
            let is_last = !words[at..].iter().any(Word::is_content);
            match (words[..at].iter().any(Word::denies), is_last) {
                (true, true) => return Some(Stance::Allows),
                (false, true) if at > 0 || self.topic == Topic::PublicFiles => {
                    return Some(Stance::Bans);
                }
                (false, true) => return Some(Stance::Unclear),
                (_, false) => {}
            }
        }
        let stances = clauses.iter().enumerate().filter_map(|(index, (_, clause))| {
            let stance = label_clause(clause, index == 0)?;
            (stance == Stance::Bans || !permits).then_some(stance)
        });
        let is_doubtful = self.topic == Topic::Dependencies
            && says(opening, &DOUBTFUL_LABELS)
            && !has(opening, Class::Permit)
            && opening.iter().all(|word| !word.is_content() || word.is(&DOUBTFUL_LABELS));
        let stance = stances.max().or(permits.then_some(Stance::Allows));
        stance.or(is_doubtful.then_some(Stance::Unclear))
    }

    /// What a remark says of `names`, which stand before it. `None` if it only describes them.
    pub fn remark(&self, text: &str, names: &str) -> Option<Stance> {
        if self.topic == Topic::Dependencies && is_list_of_used_names(text) {
            return None;
        }
        let mut words = self.words(text);
        let is_crossed = words.first()?.class == Class::Cross
            && words.get(1).is_none_or(|next| next.class != Class::Part);
        match self.topic {
            Topic::Couplings => return None,
            _ if is_crossed => return Some(Stance::Bans),
            Topic::OwnedData => return self.ownership(text, &words, false),
            _ => {}
        }
        let names: HashSet<String> = words::split(names).into_iter().map(|it| it.text).collect();
        for at in 1..words.len() {
            // In "never import Inventory" the name stands for "it". In "blocked users" it does not.
            let is_name = names.contains(&words[at].text) || self.is_own_name(&words[at]);
            let is_object =
                words[at - 1].is_verb() || words[at - 1].is(&["on", "by", "from", "in"]);
            if is_name && is_object && words.get(at + 1).is_none_or(|next| !next.is_content()) {
                words[at].class = Class::Pronoun;
            }
        }
        let (is_limited, is_by_message) = (says(&words, &["only"]), says(&words, &MESSAGES));
        let mut found = None;
        let mut previous: Option<&[Word]> = None;
        for (gap, clause) in words::clauses(text, &words) {
            let is_described = previous.is_some();
            let is_one_word = clause.len() == 1;
            // These are "writes (forbidden)", and the last of "active, blocked" or "Gone, Forbidden".
            let is_about_previous = (gap == "(" || clause[0].text == "which")
                && previous.and_then(<[Word]>::last).is_some_and(|last| {
                    matches!(last.class, Class::Part | Class::Code | Class::Call)
                });
            let is_listed = gap == ","
                && is_one_word
                && (matches!(clause[0].class, Class::Blocked | Class::Avoid | Class::Doubt)
                    || text[clause[0].start..].starts_with("Forbidden"));
            previous = Some(clause);
            let stance = match self.denial(clause) {
                Some(_) if is_described && is_about_us(clause) && !says(clause, &["by"]) => None,
                _ if is_about_previous || is_listed && is_described => None,
                Some(Denial::Whole) => Some(Stance::Bans),
                Some(Denial::Calls) if is_limited && !is_by_message => None,
                Some(Denial::Calls) if is_described => Some(Stance::Unclear),
                Some(Denial::Calls) => Some(Stance::Bans),
                Some(Denial::Direct) if is_described && !is_by_message => None,
                Some(Denial::Direct | Denial::Unclear) => Some(Stance::Unclear),
                Some(Denial::Part) => None,
                None if self.topic == Topic::Dependencies && blames_use(clause, is_described) => {
                    Some(Stance::Unclear)
                }
                None if self.topic == Topic::PublicFiles && is_for_insiders(clause) => {
                    Some(Stance::Unclear)
                }
                None if self.topic == Topic::Dependencies && !is_described => {
                    positive_clause(clause)
                }
                None => None,
            };
            found = found.max(stance);
        }
        // "Forbidden, except for its types" and "allowed, but never import it" say both.
        let says_both = words[0].class == Class::Permit && !words.get(1).is_some_and(Word::denies)
            || words.iter().any(|word| word.class == Class::Except || word.text == "unless");
        found.map(|stance| if says_both { stance.min(Stance::Unclear) } else { stance })
    }

    /// What the opening of a `shared` section says. Most give a reason, which may deny other things.
    pub fn sharing(&self, text: &str) -> Stance {
        let words = self.words(text);
        let clauses = words::clauses(text, &words);
        let stance = |(index, (_, clause)): (usize, &(&str, &[Word]))| {
            let is_on_sharing = says(clause, &["shared", "share"]);
            let is_for_some = clause[0].text == "only" && clause.iter().any(Word::is_verb)
                || is_on_sharing
                    && says(clause, &["only"])
                    && says(clause, &["with", "by", "between"]);
            let own_words =
                clause.iter().filter(|word| !self.is_own_name(word) && word.text != "only");
            match denial(&own_words.cloned().collect::<Vec<_>>()) {
                _ if index > 0 && !is_on_sharing => None,
                Some(Denial::Whole) => Some(Stance::Bans),
                Some(Denial::Unclear) => Some(Stance::Unclear),
                Some(Denial::Part) if is_on_sharing && clause[0].text == "not" => {
                    Some(Stance::Unclear)
                }
                _ => is_for_some.then_some(Stance::Unclear),
            }
        };
        clauses.iter().enumerate().filter_map(stance).max().unwrap_or(Stance::Allows)
    }

    fn denial(&self, clause: &[Word]) -> Option<Denial> {
        let denial = denial(clause)?;
        // "Internal storage" may be what the file is, or what it offers.
        let is_adjective = self.topic == Topic::PublicFiles && clause[0].class == Class::Forbidden;
        let is_about_code = has(clause, Class::Code);
        Some(if denial == Denial::Part && is_adjective && !is_about_code {
            Denial::Unclear
        } else {
            denial
        })
    }

    /// Under `owns`, "never touch it" speaks to others, so only words on ownership count.
    fn ownership(&self, text: &str, words: &[Word], is_label: bool) -> Option<Stance> {
        let is_about_others = |clause: &[Word]| {
            says(clause, &["other", "others", "else", "elsewhere", "nobody", "anyone", "outside"])
        };
        let stances = words::clauses(text, words).into_iter().filter_map(|(_, clause)| {
            let owner = clause.windows(2).position(|pair| {
                pair[0].is(&["owned", "belongs", "belong"])
                    && pair[1].is(&["by", "to", "elsewhere"])
                    || pair[0].text == "owner" && text[pair[0].end..].starts_with(':')
            });
            let owning = clause.iter().position(|word| word.is(&["own", "owns", "owned", "ours"]));
            let is_denied = |at: usize| clause[..at].iter().any(Word::denies);
            let is_bare = !clause.iter().any(Word::is_content);
            if let Some(at) = owner {
                let is_this =
                    |word: &Word| self.is_own_name(word) || word.is(&["this", "us", "it"]);
                let named = clause[at + 1..].iter().find(|word| word.is_content() || is_this(word));
                // "Belongs to a customer" describes the rows.
                let is_concept = named.is_none_or(|word| {
                    text[word.start..].starts_with(|c: char| c.is_uppercase() || c == '`')
                        || word.is(&["other", "others", "another", "elsewhere"])
                }) || says(clause, &["concept", "module"]);
                let is_disowned = if named.is_some_and(is_this) {
                    is_denied(at)
                } else {
                    is_concept && !is_denied(at)
                };
                let is_joint = says(clause, &["also", "too", "jointly"])
                    || clause[at..].iter().any(is_this) && !is_denied(at);
                return (is_disowned && !is_joint).then_some(Stance::Bans);
            }
            match owning {
                _ if is_about_others(clause) => None,
                Some(at) if is_denied(at) => Some(Stance::Bans),
                Some(_) => (is_label && is_bare).then_some(Stance::Allows),
                None if !is_bare => None,
                None if clause.iter().all(|word| word.denies() || word.class == Class::Except) => {
                    let is_flat = is_label || clause[0].is(&["no", "not"]);
                    is_flat.then_some(Stance::Bans)
                }
                None if clause.iter().any(Word::denies) => None,
                None if is_label => clause.iter().any(Word::is_verb).then_some(Stance::Unrelated),
                None => (says(clause, &["read-only", "readonly"])
                    || has(clause, Class::Call) && says(clause, &["only"]))
                .then_some(Stance::Unclear),
            }
        });
        let stances: Vec<Stance> = stances.collect();
        // "Owns and reads" and "Owned (read-only)" are labels of what is owned.
        let opens_with_owning = stances.first() == Some(&Stance::Allows);
        if opens_with_owning { Some(Stance::Allows) } else { stances.into_iter().max() }
    }
}

/// "Used by", "Dependents" or "Dev dependencies".
fn is_about_others(words: &[Word]) -> bool {
    let is_passive = words.len() > 1
        && words[words.len() - 1].text == "by"
        && words.iter().any(|word| word.is_verb() || word.is(&["required", "consumed"]));
    let is_about_tests = says(words, &TESTS)
        && !words.iter().any(|word| word.denies() || word.is(&["and", "production"]))
        && words.iter().all(|word| !word.is_content() || word.is(&TESTS) || word.text == "only");
    is_passive || is_about_tests || says(words, &USERS) || is_about_us(words)
}

/// "Calls us" or "depends on us".
fn is_about_us(words: &[Word]) -> bool {
    words.last().is_some_and(|last| last.text == "us")
        && words
            .iter()
            .rev()
            .skip(1)
            .take(2)
            .any(|word| word.is_verb() && word.class != Class::Permit)
}

/// A remark without a negative word may still keep the concept out of the code.
fn positive_clause(clause: &[Word]) -> Option<Stance> {
    let is_only = says(clause, &["only", "test-only", "dev-only"]);
    let is_by_message = is_only && says(clause, &["via", "through"]) && says(clause, &MESSAGES);
    let is_replaced = clause.last().is_some_and(|last| last.text == "instead");
    let ways = ["indirect", "indirectly", "transitive", "transitively"];
    let is_way = |word: &Word| word.is(&ways) || word.is(&MESSAGES) || word.text == "only";
    let mut way = clause.iter().take_while(|word| !word.is(&["via", "through"]));
    let is_indirect = says(clause, &ways) && way.all(|word| !word.is_content() || is_way(word));
    if is_by_message || is_replaced || is_indirect || is_about_us(clause) {
        Some(Stance::Unclear)
    } else {
        (is_only && says(clause, &TESTS) && is_about_others(clause)).then_some(Stance::Unrelated)
    }
}

/// "Importing it is an error" or "would be a cycle", but not "error reporting".
fn blames_use(clause: &[Word], is_described: bool) -> bool {
    let Some(at) = clause.iter().position(Word::is_content) else { return false };
    let (lead, rest) = clause.split_at(at);
    let is_about_use = lead.iter().any(Word::is_verb);
    // After a description, the clause may be about that, unless it says "it".
    let is_on_topic = if is_described {
        is_about_use && says(lead, &["it"]) && !has(lead, Class::Direct)
    } else {
        is_about_use || says(lead, &["would"]) || rest[0].text == "violates"
    };
    let verb = lead.iter().rfind(|word| word.class != Class::Filler);
    let leads_to = verb.is_some_and(|verb| verb.is(&["is", "are", "be"]))
        || rest[0].is(&["create", "creates", "cause", "causes", "make", "makes"])
        || rest[0].is(&["introduce", "introduces", "close", "closes", "form", "forms"]);
    let is_harm = rest[0].is(&["violate", "violates", "break", "breaks"]);
    is_on_topic && (is_harm || leads_to && rest.iter().take(4).any(|word| word.is(&FAULTS)))
}

/// "Tests only" or "for this module only", but not "types only".
fn is_for_insiders(clause: &[Word]) -> bool {
    let is_only = |word: &Word| word.is(&["only", "test-only", "dev-only"]);
    let is_limited = clause.last().is_some_and(is_only)
        || clause.windows(2).any(|pair| {
            is_only(&pair[0]) && (pair[1].class == Class::Condition || pair[1].class == Class::Use)
        });
    let is_for_this = clause.windows(2).any(|pair| {
        pair[0].text == "this" && pair[1].is(&["module", "concept", "package", "folder"])
    });
    is_limited
        && (is_for_this || says(clause, &TESTS))
        && clause.iter().all(|word| !word.is_content() || word.is(&TESTS))
}

/// `draft` writes "uses a, b and 3 more", where a name may be any word.
fn is_list_of_used_names(remark: &str) -> bool {
    remark.strip_prefix("uses ").is_some_and(|list| {
        let mut names = list.trim_end_matches(" more").split(", ").flat_map(|it| it.split(" and "));
        names.all(|name| name.chars().all(text::is_word))
    })
}

fn label_clause(clause: &[Word], is_first: bool) -> Option<Stance> {
    let at = clause.iter().position(Word::denies)?;
    let after = &clause[at..];
    let is_aimed = |word: &&Word| matches!(word.class, Class::Pronoun | Class::Part | Class::Code);
    let is_on_part = has(&clause[..at], Class::Part)
        || after.iter().find(is_aimed).is_some_and(|word| word.class != Class::Pronoun);
    let is_firm = clause.iter().any(|word| {
        matches!(word.class, Class::Forbidden | Class::Blocked | Class::Import | Class::Permit)
    });
    let is_bare = !clause.iter().any(Word::is_content);
    match denial(clause)? {
        Denial::Whole | Denial::Calls => Some(Stance::Bans),
        Denial::Unclear if is_bare && clause[at].class == Class::Avoid => Some(Stance::Bans),
        // "Forbidden internal modules" is still a list of what is forbidden.
        Denial::Part
            if at == 0 && clause[0].class == Class::Forbidden && !has(clause, Class::Code) =>
        {
            Some(Stance::Bans)
        }
        Denial::Part if is_on_part => None,
        Denial::Part if is_first && is_firm && !says(clause, &["other", "new"]) => {
            Some(Stance::Bans)
        }
        _ => Some(Stance::Unclear),
    }
}

/// `None` if the clause denies nothing.
fn denial(clause: &[Word]) -> Option<Denial> {
    let at = clause.iter().position(Word::denies)?;
    let (subject, negative, after) = (&clause[..at], &clause[at], &clause[at + 1..]);
    let starts_tail =
        |word: &Word| matches!(word.class, Class::Reason | Class::Condition | Class::Except);
    let (object, tail) = after.split_at(after.iter().position(starts_tail).unwrap_or(after.len()));
    let has_content = |words: &[Word]| words.iter().any(Word::is_content);
    let is_forbidding = matches!(negative.class, Class::Forbidden | Class::Blocked);
    let is_about_imports = has(subject, Class::Import) || has(object, Class::Import);
    let is_firm = is_about_imports || is_forbidding || has(object, Class::Permit);
    let it = object.iter().position(|word| word.is(&["it", "them"]));
    let is_on_it = it.is_some_and(|it| !has_content(&object[..it]));

    if negative.class == Class::Not && has(object, Class::Forbidden) && !has_content(object) {
        return Some(Denial::Part);
    }
    if has_content(subject) || has_content(object) {
        // "Handlers must not import it" and "never import it lazily" may leave other uses or none.
        return Some(if is_on_it && is_about_imports { Denial::Unclear } else { Denial::Part });
    }
    let is_reason = tail.first().is_none_or(|first| {
        first.class == Class::Reason || first.text == "by" && !is_about_imports && is_firm
    });
    if !is_reason && has_content(tail) {
        let is_on_part = has(tail, Class::Part) && !tail[0].is(&["except", "unless", "outside"]);
        return Some(if is_firm && !is_on_part { Denial::Unclear } else { Denial::Part });
    }
    Some(match negative.class {
        Class::Avoid | Class::Doubt => Denial::Unclear,
        _ if has(clause, Class::Direct) => Denial::Direct,
        _ if !is_about_imports && has(clause, Class::Call) => Denial::Calls,
        _ => Denial::Whole,
    })
}
