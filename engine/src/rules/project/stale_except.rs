//! `stale-exception` for the entries of `except`.

use super::Focus;
use crate::graph::{Network, Space};
use crate::policy::{Policy, Severity};
use crate::rules::Finding;
use crate::rules::specs::stale_exception::RULE;

pub fn judge(policy: &Policy, network: &Network<'_>, focus: &Focus) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in policy.rules().iter().filter(|rule| focus.has_exceptions_of(rule)) {
        for exception in &rule.exceptions {
            if network.marked(Space::Exception(exception.digest)).next().is_none() {
                let what = format!("excepts `{}`, which excuses nothing.", exception.text);
                let finding = Finding::on_line(
                    RULE,
                    Severity::Medium,
                    &rule.origin.file,
                    exception.line,
                    &what,
                );
                let advice = "Remove the entry, so that it cannot excuse a new import.";
                findings.push(finding.about(None, &exception.text).advising(advice));
            }
        }
    }
    findings
}
