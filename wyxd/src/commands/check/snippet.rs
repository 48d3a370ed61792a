//! One finding with its source line, underlined.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use wyx_engine::rules::{Diagnostic, Severity};
use wyx_engine::text::inline;

/// The most characters that are shown of the range, and on either side of it.
const MAX_CHARS: usize = 160;

/// `lines` are those of the finding's file.
pub fn render(finding: &Diagnostic, lines: &[&str], has_colour: bool) -> String {
    let level = match finding.severity {
        _ if finding.baselined => Level::NOTE,
        Severity::Critical | Severity::High => Level::ERROR,
        Severity::Medium => Level::WARNING,
        Severity::Low => Level::NOTE,
    };
    let line = lines.get(finding.line.saturating_sub(1) as usize);
    let [before, marked, after] = split(line.unwrap_or(&""), finding);
    let source = [&*before, &marked, &after].concat();
    let snippet = Snippet::source(&source)
        .line_start(finding.line as usize)
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let title = level
        .with_name(if finding.baselined { "baseline" } else { finding.severity.name() })
        .primary_title(finding.headline());
    let help = finding.help().map(|help| Level::HELP.no_name().message(help));
    let group = title.id(&finding.rule).elements(line.map(|_| snippet)).elements(help);
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(MAX_CHARS).render(&[group])
}

/// The line before, in and after the range, each safe to print. Of a range over several lines, the
/// first is shown.
fn split(line: &str, finding: &Diagnostic) -> [String; 3] {
    let start = finding.column as usize - 1;
    let end =
        if finding.end_line == finding.line { finding.end_column as usize - 1 } else { usize::MAX };
    let skipped = start.saturating_sub(MAX_CHARS);
    let mut chars = line.trim_end().chars().skip(skipped);
    [start - skipped, end.saturating_sub(start).min(MAX_CHARS), MAX_CHARS]
        .map(|count| inline(&String::from_iter(chars.by_ref().take(count))).into_owned())
}
