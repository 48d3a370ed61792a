//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};
use wyx_engine::check::{self, Report};
use wyx_engine::path;
use wyx_engine::rules::{Diagnostic, Severity};

pub fn log(report: &Report) -> Value {
    let rules = check::rules()
        .map(|rule| json!({"id": rule.name, "shortDescription": {"text": rule.summary}}));
    let results = report.findings.iter().map(|finding| {
        let level = match finding.severity {
            Severity::Critical | Severity::High => "error",
            Severity::Medium => "warning",
            Severity::Low => "note",
        };
        json!({
            "ruleId": finding.rule,
            "level": level,
            "message": message(&finding.message),
            "locations": [location(&finding.file, region(finding))],
            "properties": {"severity": finding.severity, "from": finding.from, "to": finding.to, "target": finding.target, "names": finding.names},
        })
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
