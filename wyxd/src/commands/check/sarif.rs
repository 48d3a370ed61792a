//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};
use wyx_engine::check::Report;
use wyx_engine::path;
use wyx_engine::rules::{self, Severity};

pub fn log(report: &Report) -> Value {
    let rules = rules::all()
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
            "locations": [location(&finding.file, finding.line)],
            "properties": {"severity": finding.severity, "from": finding.from, "to": finding.to, "target": finding.target},
        })
    });
    let notifications = report.unjudged.iter().map(|entry| {
        let level = if report.errors.contains(entry) { "error" } else { "note" };
        json!({"level": level, "message": message(&entry.reason), "locations": [location(&entry.file, entry.line)]})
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
            "results": Value::from_iter(results),
        }],
    })
}

/// Even in plain text, SARIF reads `[a](b)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]")})
}

fn location(file: &str, line: u32) -> Value {
    let uri = path::as_link(file).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}}})
}
