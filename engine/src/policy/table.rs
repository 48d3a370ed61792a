//! A `[[rule]]` as `wyx.toml` writes it. The comments on its fields are the JSON Schema's.

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Constraint, Exception, List, Origin, Pattern, Rule, Severity};

pub const MAX_RULES: usize = 1_000;

/// The limit on the patterns and exceptions of one rule.
pub const MAX_PATTERNS: usize = 2_000;

/// A line, and what is wrong there.
type Mistake = (u32, String);

/// A rule on the whole tree. It has one of `deny`, `only`, `layers`, `independent` and `acyclic`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a `[[rule]]` table")]
#[schemars(rename = "Rule", extend("oneOf" = [
    {"required": ["deny"]}, {"required": ["only"]}, {"required": ["layers"]},
    {"required": ["independent"]}, {"required": ["acyclic"]},
]))]
pub struct RuleTable {
    /// A short name, which findings show.
    name: Option<String>,
    /// The reason, and what to do instead. The agent and each finding give it.
    why: Option<String>,
    /// The severity of its findings, which is `high` unless given.
    severity: Option<Severity>,
    /// The files that `deny` or `only` holds for. Without it, that is all files.
    from: Option<Patterns>,
    /// The files and packages that they may not import.
    deny: Option<Patterns>,
    /// What they may import besides their own match of `from`. Packages are judged only if one is listed.
    only: Option<Patterns>,
    /// The layers from the top. None may import one above it, and a list is one layer.
    layers: Option<Vec<Patterns>>,
    /// Each match is a party, and none may import another.
    independent: Option<Patterns>,
    /// Each match is a node, and their imports may form no ring.
    acyclic: Option<Patterns>,
    /// Imports that are allowed all the same, each as "importer -> target".
    except: Option<Patterns>,
    /// Whether chains of imports through other files count too. Off unless given.
    indirect: Option<bool>,
    /// Whether imports of types alone count. On unless given.
    types: Option<bool>,
    /// Whether test code is judged too. Off unless given.
    tests: Option<bool>,
}

/// A path or glob from the project's root, or `pkg:NAME`, or a list of them. `!` takes out, and
/// `{name}` is one part of a path that stays the same throughout the rule.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Patterns {
    One(String),
    Many(Vec<String>),
}

impl Patterns {
    fn texts(&self) -> &[String] {
        match self {
            Patterns::One(text) => std::slice::from_ref(text),
            Patterns::Many(texts) => texts,
        }
    }
}

impl RuleTable {
    /// `line_of` gives the line of a key or a string in the table, and else the table's own.
    pub fn into_rule(self, file: &str, line_of: &dyn Fn(&str) -> u32) -> Result<Rule, Mistake> {
        let (constraint, written) = self.constraint(line_of)?;
        let excepted = self.except.as_ref().map_or(&[][..], Patterns::texts);
        if written.iter().map(|it| it.len()).sum::<usize>() + excepted.len() > MAX_PATTERNS {
            let cause = format!("the rule has more than the limit of {MAX_PATTERNS} patterns");
            return Err((line_of(""), cause));
        }
        let parse = |text: &String| parse_pattern(&for_constraint(text, constraint), line_of(text));
        let lists = written.iter().map(|texts| texts.iter().map(parse).collect());
        let lists = lists.collect::<Result<Vec<Vec<Pattern>>, Mistake>>()?;
        let exceptions = excepted.iter().map(|text| parse_exception(text, line_of(text)));
        let exceptions = exceptions.collect::<Result<_, _>>()?;

        let stated = |text: Option<String>| {
            text.map(|it| it.trim().into()).filter(|it: &String| !it.is_empty())
        };
        let (name, why) = (stated(self.name), stated(self.why));
        let origin = Origin { file: file.into(), line: line_of(""), name, why };
        let mut rule = Rule::new(constraint, lists.into_iter().map(List::new).collect(), origin);
        if constraint.has_from() && rule.lists[0].included().next().is_none() {
            rule.lists[0].patterns.insert(0, Pattern::folder("", line_of("from")));
        }
        rule.exceptions = exceptions;
        rule.severity = self.severity.unwrap_or(rule.severity);
        rule.is_indirect = self.indirect.unwrap_or(rule.is_indirect);
        rule.covers_types = self.types.unwrap_or(rule.covers_types);
        rule.covers_tests = self.tests.unwrap_or(rule.covers_tests);
        check_packages(&rule)?;
        check_captures(&rule)?;
        match why_it_cannot_fire(&rule) {
            Some(cause) => Err((line_of(constraint.key()), cause.into())),
            None => Ok(rule),
        }
    }

    /// The rule's kind, and the texts of its lists.
    fn constraint(
        &self,
        line_of: &dyn Fn(&str) -> u32,
    ) -> Result<(Constraint, Vec<&[String]>), Mistake> {
        let from = self.from.as_ref().map_or(&[][..], Patterns::texts);
        let given = [
            (Constraint::Deny, self.deny.as_ref().map(|it| vec![from, it.texts()])),
            (Constraint::Only, self.only.as_ref().map(|it| vec![from, it.texts()])),
            (
                Constraint::Layers,
                self.layers.as_ref().map(|it| it.iter().map(Patterns::texts).collect()),
            ),
            (Constraint::Independent, self.independent.as_ref().map(|it| vec![it.texts()])),
            (Constraint::Acyclic, self.acyclic.as_ref().map(|it| vec![it.texts()])),
        ];
        let mut given =
            given.into_iter().filter_map(|(constraint, lists)| Some((constraint, lists?)));
        let Some((constraint, lists)) = given.next() else {
            let cause =
                "the rule needs one of `deny`, `only`, `layers`, `independent` and `acyclic`";
            return Err((line_of(""), cause.into()));
        };
        let key = constraint.key();
        if let Some(other) = given.next().map(|(other, _)| other.key()) {
            let cause =
                format!("the rule has both `{key}` and `{other}`; give each its own `[[rule]]`");
            return Err((line_of(key).max(line_of(other)), cause));
        }
        match &self.from {
            Some(_) if !constraint.has_from() => Err((
                line_of("from"),
                format!("`from` goes with `deny` or `only`, not with `{key}`"),
            )),
            Some(_) if from.is_empty() => Err((line_of("from"), "`from` lists nothing".into())),
            _ => Ok((constraint, lists)),
        }
    }
}

/// Elsewhere `src/**` is the folder `src`, but as one node that could form no ring.
fn for_constraint(text: &str, constraint: Constraint) -> String {
    let means_files = constraint == Constraint::Acyclic && text.trim_end().ends_with("**");
    [text.trim_end(), if means_files { "/*" } else { "" }].concat()
}

fn parse_pattern(text: &str, line: u32) -> Result<Pattern, Mistake> {
    let shown = &text[..text.floor_char_boundary(100)];
    Pattern::parse(text, line)
        .map_err(|cause| (line, format!("`{shown}` is no pattern, since {cause}")))
}

fn parse_exception(text: &str, line: u32) -> Result<Exception, Mistake> {
    let mistake = |cause: &str| (line, format!("the exception `{text}` {cause}"));
    let sides = text.split_once("->").filter(|(_, target)| !target.contains("->"));
    let (importer, target) =
        sides.ok_or_else(|| mistake("is not of the form `importer -> target`"))?;
    let sides = [parse_pattern(importer, line)?, parse_pattern(target, line)?];
    if sides.iter().any(|side| side.is_negated) {
        return Err(mistake("cannot take anything out with `!`"));
    }
    if sides[0].is_package() {
        return Err(mistake("has a package as its importer"));
    }
    let text = format!("{} -> {}", sides[0].text, sides[1].text);
    Ok(Exception { text, line, digest: 0, sides: sides.map(|side| List::new(vec![side])) })
}

fn check_packages(rule: &Rule) -> Result<(), Mistake> {
    let importers = (0..rule.lists.len()).filter(|at| rule.names_importers(*at));
    match importers.flat_map(|at| &rule.lists[at].patterns).find(|it| it.is_package()) {
        Some(Pattern { text, line, .. }) => {
            Err((*line, format!("`{text}` is a package, which only `deny` and `only` can list")))
        }
        None => Ok(()),
    }
}

/// A `{name}` says that two sides agree, so one that stands on one side is a slip.
fn check_captures(rule: &Rule) -> Result<(), Mistake> {
    let check = |sides: &[List], known: &BTreeSet<&str>| {
        for pattern in sides.iter().flat_map(|side| &side.patterns) {
            for name in pattern.capture_names().filter(|name| !known.contains(name)) {
                let uses = |it: &Pattern| it.capture_names().any(|other| other == name);
                let count = sides.iter().filter(|side| side.patterns.iter().any(uses)).count();
                if count < 2 || rule.constraint.has_from() && !sides[0].included().any(uses) {
                    let cause = format!(
                        "`{{{name}}}` in `{}` stands on one side only; use it on the other too, or write `*`",
                        pattern.text
                    );
                    return Err((pattern.line, cause));
                }
            }
        }
        Ok(())
    };
    if rule.lists.len() > 1 {
        check(&rule.lists, &BTreeSet::new())?;
    }
    let known =
        rule.lists.iter().flat_map(List::included).flat_map(Pattern::capture_names).collect();
    rule.exceptions.iter().try_for_each(|exception| check(&exception.sides, &known))
}

fn why_it_cannot_fire(rule: &Rule) -> Option<&'static str> {
    let (lists, is_empty) = (&rule.lists, |list: &List| list.included().next().is_none());
    let is_void = |list: &List| {
        let is_taken_out = |(at, it): (usize, &Pattern)| {
            it.is_negated
                || list.patterns[at..].iter().any(|other| other.is_negated && other.covers(it))
        };
        !is_empty(list) && list.patterns.iter().enumerate().all(is_taken_out)
    };
    Some(match rule.constraint {
        _ if lists.iter().any(is_void) => "a `!` takes out all that its list covers",
        Constraint::Layers
            if !lists
                .iter()
                .filter(|it| it.excluded().next().is_none())
                .flat_map(List::included)
                .map(|it| &it.text)
                .all_unique() =>
        {
            "`layers` has one pattern twice"
        }
        Constraint::Deny if is_empty(&lists[1]) => "`deny` lists nothing to forbid",
        Constraint::Only
            if lists[0].included().flat_map(|it| &it.globs).all(|glob| glob.parts.is_empty())
                && !lists[1].patterns.iter().any(Pattern::is_package) =>
        {
            "`only` needs a `from` that is less than the whole project, which may always import itself"
        }
        Constraint::Layers if lists.len() < 2 => "`layers` needs at least two",
        Constraint::Layers if lists.iter().any(is_empty) => {
            "a layer covers nothing; a `!` goes in one list with what it takes from, as in [\"a\", \"!a/b\"]"
        }
        Constraint::Acyclic if rule.is_indirect && rule.has_captures() => {
            "`acyclic` cannot have both `indirect` and a `{name}`"
        }
        Constraint::Independent | Constraint::Acyclic => match lists[0].included().at_most_one() {
            Ok(None) => "the rule lists nothing",
            Ok(Some(only)) if !only.has_several_matches() => {
                "the rule has only one match to judge; list more, or write a `*` as in `src/features/*`"
            }
            _ => return None,
        },
        _ => return None,
    })
}
