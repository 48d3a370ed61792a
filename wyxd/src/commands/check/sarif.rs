//! SARIF 2.1.0, for code scanning.

use std::collections::HashMap;

use serde_json::{Value, json};
use wyx_engine::check::{self, Report};
use wyx_engine::rules::{Diagnostic, Rule, Severity};
use wyx_engine::{path, text};

use crate::manual;

pub fn log(report: &Report) -> Value {
    let rules = check::rules().map(|rule| descriptor(rule, report));
    let results = report.findings.iter().zip(fingerprints(report)).map(|(finding, fingerprint)| {
        let level = match finding.severity {
            Severity::Critical | Severity::High => "error",
            Severity::Medium => "warning",
            Severity::Low => "note",
        };
        let mut result = json!({
            "ruleId": finding.rule,
            "level": level,
            "message": message(&finding.message),
            "locations": [location(&finding.file, region(finding))],
            "partialFingerprints": {"primaryLocationLineHash": fingerprint},
            "properties": {"severity": finding.severity, "from": finding.from, "to": finding.to, "target": finding.target, "names": finding.names},
        });
        if finding.baselined {
            result["suppressions"] = json!([{"kind": "external"}]);
        }
        result
    });
    let notifications = report.unjudged.iter().map(|entry| {
        let level = if report.errors.contains(entry) { "error" } else { "note" };
        json!({"level": level, "message": message(&entry.reason), "locations": [location(&entry.file, json!({"startLine": entry.line.max(1)}))]})
    });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "wyx", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
        }],
    })
}

/// A rule that has findings comes with its section of the manual, which is shown beside each alert.
fn descriptor(rule: Rule, report: &Report) -> Value {
    let mut descriptor = json!({"id": rule.name, "shortDescription": {"text": rule.summary}});
    if report.findings.iter().any(|finding| finding.rule == rule.name)
        && let Some(section) = manual::section(rule.name)
    {
        descriptor["help"] = json!({"text": section, "markdown": section});
    }
    descriptor
}

/// One for each finding, without its line, so that an alert stays the same when the code moves.
/// Findings that are alike are numbered in their order.
fn fingerprints(report: &Report) -> Vec<String> {
    let (mut seen, mut fingerprints) = (HashMap::<u64, usize>::new(), Vec::new());
    for Diagnostic { rule, file, target, names, to_spec, .. } in &report.findings {
        let digest = text::digest(&json!([rule, file, target, names, to_spec]).to_string());
        let occurrence = seen.entry(digest).or_default();
        *occurrence += 1;
        fingerprints.push(format!("{digest:016x}:{occurrence}"));
    }
    fingerprints
}

/// Even in plain text, SARIF reads `[a](b)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]")})
}

fn region(finding: &Diagnostic) -> Value {
    json!({
        "startLine": finding.line.max(1),
        "startColumn": finding.column,
        "endLine": finding.end_line.max(1),
        "endColumn": finding.end_column,
    })
}

fn location(file: &str, region: Value) -> Value {
    let uri = path::as_link(file).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}
