//! From the counts that a caller gives to a line of the history.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::digests::Digests;
use super::history::{self, FILE};
use super::{Check, entry};
use crate::path;
use crate::project::Project;
use crate::rules::Severity;

const DETECT_FIELDS: [&str; 8] = [
    "specs_scanned",
    "specs_with_drift",
    "critical",
    "high",
    "medium",
    "low",
    "low_by_spec",
    "path",
];
const FIX_FIELDS: [&str; 3] = ["specs_fixed", "specs_remaining", "ref_ts"];

const COUNT: &str = "a whole number, 0 or more";

/// Appends the entry that `input` describes, and gives the check that it is about.
pub fn record(project: &Project, input: &str) -> Result<Check, String> {
    let given = match serde_json::from_str(input) {
        Ok(Value::Object(given)) => Given(given),
        Ok(_) => return Err("the entry must be one JSON object".into()),
        Err(_) if input.trim().is_empty() => return Err("standard input holds no entry".into()),
        Err(cause) => return Err(format!("the entry is not valid JSON: {cause}")),
    };
    let ts = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    let action = given.get::<String>("action", "\"detect\" or \"fix\"")?;
    let (line, check) = match action.as_deref().unwrap_or("detect") {
        "detect" => detect(project, &given, &ts)?,
        "fix" => fix(project, &given, &ts)?,
        other => return Err(format!("`action` must be \"detect\" or \"fix\", not {other:?}")),
    };
    let line = line.to_string();
    if line.len() as u64 > history::MAX_BYTES / 2 {
        return Err("the entry would be too large to read back; record a part with `path`".into());
    }
    history::append(project.root(), &line).map_err(|cause| {
        format!(
            "nothing was recorded: {FILE} {}",
            cause.to_string().replace("be read", "be written")
        )
    })?;
    Ok(check)
}

fn detect(project: &Project, given: &Given, ts: &str) -> Result<(Value, Check), String> {
    given.allow("detect", &DETECT_FIELDS)?;
    let written = given.get::<String>("path", "a string")?;
    let inside = |it| path::ProjectPath::below(project.root(), &wyx_platform::path_from_host(it));
    let scope = written.as_deref().and_then(inside).map(String::from);
    let scope = scope.unwrap_or_else(|| entry::scope(written.as_deref()));
    let tree = &project.tree;
    let found =
        tree.dir(&scope).map(|dir| dir.path()).or(tree.file(&scope).map(|file| file.path()));
    let digests = found.map(|scope| (scope, Digests::of(tree, scope)));
    let Some((scope, digests)) = digests.filter(|(_, digests)| !digests.specs.is_empty()) else {
        return Err(match &*scope {
            "" => "this project has no specs, so there is no check to record".into(),
            _ => format!(
                "`path` must be \"project\", or a spec or a folder with specs, from the project's root; {scope:?} is neither"
            ),
        });
    };

    let with_drift = given.need("specs_with_drift")?;
    let scanned = given.get("specs_scanned", COUNT)?.unwrap_or(digests.specs.len() as u64);
    if with_drift > scanned {
        return Err(format!(
            "`specs_with_drift` is {with_drift}, more than the {scanned} of `specs_scanned`"
        ));
    }
    let mut line = json!({"ts": ts, "action": "detect", "specs_scanned": scanned, "specs_with_drift": with_drift});
    for severity in Severity::ALL.map(Severity::name) {
        line[severity] = given.get::<u64>(severity, COUNT)?.unwrap_or(0).into();
    }
    let low: Option<BTreeMap<String, u64>> =
        given.get("low_by_spec", "an object of spec paths and counts")?;
    line["low_by_spec"] = json!(low.unwrap_or_default());
    line["path"] = entry::written(scope).into();
    let check = entry::standing(&line.to_string()).pop().ok_or("the clock is out of range")?;
    line["digests"] = json!(digests);
    Ok((line, check))
}

fn fix(project: &Project, given: &Given, ts: &str) -> Result<(Value, Check), String> {
    given.allow("fix", &FIX_FIELDS)?;
    let (fixed, remaining) = (given.need("specs_fixed")?, given.need("specs_remaining")?);
    let wanted = given.get::<String>("ref_ts", "a string")?;
    let checks = history::checks(project.root()).map_err(|cause| format!("{FILE} {cause}"))?;
    let is_wanted =
        |check: &Check| wanted.as_ref().is_none_or(|ts| entry::moment(ts) == Some(check.time));
    let Some(check) = checks.into_iter().find(is_wanted) else {
        return Err(match wanted {
            Some(ts) => format!(
                "`ref_ts` {ts:?} is no check that still stands; leave it out to mean the last one"
            ),
            None => {
                "a fix refers to a check, and none is recorded; record a detect entry first".into()
            }
        });
    };
    let line = json!({"ts": ts, "action": "fix", "specs_fixed": fixed, "specs_remaining": remaining, "ref_ts": check.ts});
    Ok((line, Check { specs_remaining: Some(remaining), ..check }))
}

struct Given(Map<String, Value>);

impl Given {
    /// A `ts` is let through and replaced, so that a line of the history is valid input.
    fn allow(&self, action: &str, fields: &[&str]) -> Result<(), String> {
        let is_known = |key: &str| matches!(key, "action" | "ts") || fields.contains(&key);
        self.0.keys().find(|key| !is_known(key)).map_or(Ok(()), |key| {
            Err(format!(
                "a {action} entry has no field `{key}`; its fields are {}",
                fields.join(", ")
            ))
        })
    }

    fn get<T: DeserializeOwned>(&self, field: &str, expected: &str) -> Result<Option<T>, String> {
        let value = self.0.get(field).unwrap_or(&Value::Null);
        serde::Deserialize::deserialize(value)
            .map_err(|_| format!("`{field}` must be {expected}, not {value}"))
    }

    fn need(&self, field: &str) -> Result<u64, String> {
        self.get(field, COUNT)?.ok_or_else(|| format!("the entry lacks `{field}`"))
    }
}
