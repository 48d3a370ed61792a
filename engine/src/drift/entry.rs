//! The history's lines. This is a stored format: fields may be added, and none may change meaning.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::path;
use crate::spec::Kind;

/// The `path` of a check of everything.
const WHOLE_PROJECT: &str = "project";

#[derive(Deserialize)]
struct Line {
    ts: String,
    action: Option<String>,
    path: Option<String>,
    #[serde(default, deserialize_with = "count")]
    specs_with_drift: Option<u64>,
    #[serde(default, deserialize_with = "count")]
    specs_remaining: Option<u64>,
    ref_ts: Option<String>,
    /// The digests are large, so only those of checks that still stand are parsed.
    digests: Option<Box<RawValue>>,
}

/// A model wrote the bash plugin's entries, so 2 may stand as `2.0` or `"2"`.
fn count<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    let read = |written: &RawValue| written.get().trim_matches('"').trim_end_matches(".0").parse();
    Option::deserialize(from)?.map(read).transpose().map_err(serde::de::Error::custom)
}

/// A `detect` entry, with the last `fix` that refers to it.
#[derive(Debug, Serialize)]
pub struct Check {
    pub ts: String,
    /// A check of the whole project has an empty scope.
    #[serde(rename = "path", serialize_with = "scope_as_written")]
    pub scope: String,
    pub specs_with_drift: u64,
    /// This is `None` until a fix is recorded.
    pub specs_remaining: Option<u64>,
    #[serde(skip)]
    pub(super) time: Timestamp,
    #[serde(skip)]
    pub(super) digests: Option<Box<RawValue>>,
}

fn scope_as_written<S: serde::Serializer>(scope: &str, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&written(scope))
}

impl Check {
    pub fn pending(&self) -> u64 {
        self.specs_remaining.unwrap_or(self.specs_with_drift)
    }

    /// Writes, for example, "2026-05-01 (partial: src/orders only): 2 specs with drift".
    pub fn summary(&self, show: impl Fn(&str) -> String) -> String {
        let count = |specs: u64| crate::text::count(specs as usize, "spec");
        let outcome = match (self.specs_with_drift, self.specs_remaining) {
            (0, None | Some(0)) => "no drift".into(),
            (found, None) => format!("{} with drift", count(found)),
            (_, Some(0)) => "drift was found and all of it fixed".into(),
            (_, Some(left)) => format!("{} still pending after a fix", count(left)),
        };
        let scope = match &*self.scope {
            "" => String::new(),
            scope => format!(" (partial: {} only)", show(scope)),
        };
        format!("{}{scope}: {outcome}", Offset::UTC.to_datetime(self.time).date())
    }
}

/// Returns the checks that still stand, newest first. A broken line is skipped.
pub fn standing(lines: &str) -> Vec<Check> {
    let mut checks: Vec<Check> = Vec::new();
    let mut scopes = std::collections::HashSet::new();
    // A fix's key is the time of its check, or `None` for the check just before it.
    let mut fixes = std::collections::HashMap::new();
    for (age, line) in lines.rsplit(['\n', '\r']).enumerate() {
        let Some((line, time)) = parse(line) else { continue };
        match (line.action.as_deref().unwrap_or("detect"), line.specs_remaining) {
            ("fix", Some(left)) => {
                fixes.entry(line.ref_ts.as_deref().and_then(moment)).or_insert((age, left));
            }
            ("detect", _) => {
                let fix = [None, Some(time)].iter().filter_map(|key| fixes.remove(key)).min();
                let scope = scope(line.path.as_deref());
                if path::upwards(&scope).any(|above| scopes.contains(above)) {
                    continue;
                }
                scopes.insert(scope.clone());
                checks.push(Check {
                    ts: line.ts,
                    scope,
                    specs_with_drift: line.specs_with_drift.unwrap_or(0),
                    specs_remaining: fix.map(|(_, left)| left),
                    time,
                    digests: line.digests,
                });
                if scopes.contains("") {
                    break;
                }
            }
            _ => {}
        }
    }
    checks
}

fn parse(line: &str) -> Option<(Line, Timestamp)> {
    let object = Some(crate::text::without_bom(line).trim()).filter(|it| it.starts_with('{'))?;
    let line: Line = serde_json::from_str(object).ok()?;
    let time = moment(&line.ts)?;
    let is_whole = line.action.as_deref() != Some("fix") || line.specs_remaining.is_some();
    is_whole.then_some((line, time))
}

/// A blank line is not broken, and neither is an entry whose `action` a later version may know.
pub fn is_broken(line: &str) -> bool {
    !crate::text::without_bom(line).trim().is_empty() && parse(line).is_none()
}

/// A time without a zone is UTC. A bare date is its end, so that no earlier edit counts as later.
pub fn moment(ts: &str) -> Option<Timestamp> {
    let ts = ts.trim();
    let civil = || {
        if ts.contains(':') {
            ts.parse::<DateTime>()
        } else {
            ts.parse::<Date>().map(|date| date.at(23, 59, 59, 0))
        }
    };
    ts.parse().or_else(|_| Offset::UTC.to_timestamp(civil()?)).ok()
}

pub fn scope(written: Option<&str>) -> String {
    match written.map(str::trim) {
        None | Some(WHOLE_PROJECT) => String::new(),
        Some(written) => path::join("", written),
    }
}

pub fn written(scope: &str) -> String {
    match scope {
        "" => WHOLE_PROJECT.into(),
        WHOLE_PROJECT => format!("./{scope}"),
        _ => scope.into(),
    }
}

/// A check of one spec takes in the code of its folder.
pub fn folder(scope: &str) -> &str {
    if Kind::of(path::name(scope)).is_some() { path::parent(scope) } else { scope }
}
