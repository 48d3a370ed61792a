//! GitHub Actions' workflow commands, which become annotations on a pull request.

use std::collections::BTreeSet;
use std::io::Result;

use wyx_engine::check::Report;
use wyx_engine::rules::{Diagnostic, Severity, Unjudged};
use wyx_engine::text::inline;

use crate::commands::Output;
use crate::manual;

/// `failing` is what `--fail-on unjudged` objects to.
pub fn write(
    out: &mut Output,
    report: &Report,
    fail_on: Severity,
    failing: &[Unjudged],
) -> Result<()> {
    for finding in &report.findings {
        let level = match finding.severity {
            _ if finding.fails(fail_on) => "error",
            _ if finding.baselined => "notice",
            Severity::Low => "notice",
            _ => "warning",
        };
        let title = format!("{} ({})", finding.rule, finding.severity.name());
        let pointer = manual::pointer([&finding.rule]).unwrap_or_default();
        let message = format!("{}\n{pointer}", finding.message);
        annotate(out, level, (&finding.file, &range(finding)), &title, &message)?;
    }
    let errors = BTreeSet::from_iter(report.errors.iter().chain(failing));
    let files = report.unjudged.iter().filter(|entry| !entry.is_one_import());
    for entry in BTreeSet::from_iter(files.chain(failing)) {
        let level = if errors.contains(entry) { "error" } else { "notice" };
        annotate(
            out,
            level,
            (&entry.file, &format!("line={}", entry.line)),
            "unjudged",
            &inline(&entry.reason),
        )?;
    }
    Ok(())
}

/// GitHub takes columns only within one line, and its last column is part of the range.
fn range(finding: &Diagnostic) -> String {
    let Diagnostic { line, column, end_line, end_column, .. } = *finding;
    if line != end_line {
        return format!("line={line},endLine={end_line}");
    }
    format!("line={line},endLine={line},col={column},endColumn={}", column.max(end_column - 1))
}

fn annotate(
    out: &mut Output,
    level: &str,
    (file, range): (&str, &str),
    title: &str,
    message: &str,
) -> Result<()> {
    writeln!(
        out,
        "::{level} file={},{range},title={}::{}",
        property(file),
        property(title),
        data(message)
    )
}

fn data(text: &str) -> String {
    inline(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
