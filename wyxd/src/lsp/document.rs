//! An open file, and the engine's values in the protocol's terms.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gen_lsp_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Position, Range, Uri,
};
use wyx_engine::editor::Mistake;
use wyx_engine::rules::{Diagnostic, Severity};
use wyx_engine::text::{self, Span};

use super::{NAME, REST_PER_WORK, rule_pages, uri};

const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: Text,
    pub place: Option<Place>,
    /// What the editor was last sent, and the findings that it was made of.
    pub shown: Vec<lsp::Diagnostic>,
    pub findings: Arc<[Diagnostic]>,
    /// How long those took to find.
    pub cost: Duration,
    /// It is not judged for another document's edit before then.
    pub due: Instant,
}

#[derive(PartialEq)]
pub struct Place {
    pub root: PathBuf,
    pub path: String,
}

/// The engine counts columns in characters, and the protocol in UTF-16 units.
pub struct Text {
    pub bytes: Arc<[u8]>,
    /// The line and column of each character that takes one unit more than it takes columns.
    wide: OnceCell<Vec<(u32, u32)>>,
}

impl Text {
    pub fn new(text: String) -> Text {
        Text { bytes: text.into_bytes().into(), wide: OnceCell::new() }
    }

    fn decoded(&self) -> String {
        text::of_file(self.bytes.to_vec())
    }

    fn wide_in(&self, line: u32) -> &[(u32, u32)] {
        let all = self.wide.get_or_init(|| {
            let has_bom = self.bytes.starts_with("\u{feff}".as_bytes());
            let mut wide = Vec::from_iter(has_bom.then_some((1, 0)));
            for (line, text) in (1..).zip(self.decoded().lines()).filter(|it| !it.1.is_ascii()) {
                let columns = (1..).zip(text.chars()).filter(|(_, c)| c.len_utf16() > 1);
                wide.extend(columns.map(|(column, _)| (line, column)));
            }
            wide
        });
        &all[all.partition_point(|it| it.0 < line)..all.partition_point(|it| it.0 <= line)]
    }

    pub fn range(&self, span: Span) -> Range {
        let position = |line: u32, column: u32| {
            let wide = self.wide_in(line).partition_point(|it| it.1 < column) as u32;
            Position::new(line.saturating_sub(1), column.saturating_sub(1) + wide)
        };
        Range::new(position(span.line, span.column), position(span.end_line, span.end_column))
    }

    /// The byte of the decoded text that `position` stands before.
    pub fn offset(&self, position: Position) -> usize {
        let line = position.line.saturating_add(1);
        let starts = (0..).zip(self.wide_in(line)).map(|(earlier, (_, column))| column + earlier);
        let wide = starts.take_while(|start| *start <= position.character).count() as u32;
        let column = (position.character.saturating_sub(wide)).saturating_add(1);
        Span { line, column, end_line: line, end_column: column }.bytes_in(&self.decoded()).start
    }
}

impl Document {
    pub fn new(uri: Uri, version: i32, text: String) -> Document {
        let (place, shown, findings, cost) = Default::default();
        let (text, due) = (Text::new(text), Instant::now());
        Document { uri, version, text, place, shown, findings, cost, due }
    }

    /// A spec with thousands of importers must not hold up the next keystroke in another file.
    pub fn wait_for_pause(&mut self) {
        self.due = Instant::now() + LONGEST_PAUSE.min(self.cost * REST_PER_WORK);
    }

    pub fn diagnostic(&self, finding: &Diagnostic) -> lsp::Diagnostic {
        let rule = finding.rule_at.as_ref().and_then(|place| {
            let (file, line) = place.rsplit_once(':')?;
            Some((file, line.parse().ok()?, finding.rule_name.as_ref().unwrap_or(&finding.rule)))
        });
        let spec =
            finding.to_spec.as_deref().zip(finding.to.as_ref()).map(|(file, to)| (file, 1, to));
        let hops = finding.chain.iter().map(|hop| (&*hop.file, hop.line, &hop.target));
        let related =
            rule.into_iter().chain(spec).chain(hops).filter_map(|(file, line, message)| {
                Some(DiagnosticRelatedInformation::new(
                    self.location(file, line)?,
                    text::inline(message).into(),
                ))
            });
        lsp::Diagnostic {
            code: Some(finding.rule.clone().into()),
            code_description: rule_pages::link(&finding.rule),
            related_information: Some(Vec::from_iter(related)).filter(|all| !all.is_empty()),
            ..diagnostic(
                self.text.range(finding.span()),
                finding.severity,
                &finding.message,
                finding.line,
            )
        }
    }

    pub fn mistake(&self, Mistake { line, severity, message }: Mistake) -> lsp::Diagnostic {
        let length = self
            .text
            .decoded()
            .lines()
            .nth(line.saturating_sub(1) as usize)
            .map(|it| it.chars().count());
        let span =
            Span { line, column: 1, end_line: line, end_column: length.unwrap_or(0) as u32 + 1 };
        diagnostic(self.text.range(span), severity, &message, line)
    }

    /// The start of a line in another file of the same repository.
    pub fn location(&self, file: &str, line: u32) -> Option<Location> {
        let Place { root, path } = self.place.as_ref()?;
        let uri = uri::beside(&self.uri, path, file).unwrap_or_else(|| uri::of(&root.join(file)));
        let start = Position::new(line.saturating_sub(1), 0);
        Some(Location::new(uri, Range::new(start, start)))
    }
}

/// `message` starts with the file and `line`, which an editor shows by itself.
fn diagnostic(range: Range, severity: Severity, message: &str, line: u32) -> lsp::Diagnostic {
    let after = |place: String| Some((message.find(&place)?, place.len()));
    let rest = [format!(":{line} "), format!(":{line}: ")].into_iter().filter_map(after).min();
    let message = match rest.map(|(at, length)| message[at + length..].chars()) {
        Some(mut rest) => {
            rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
        }
        None => message.to_string(),
    };
    let severity = match severity {
        Severity::Critical | Severity::High => DiagnosticSeverity::Error,
        Severity::Medium => DiagnosticSeverity::Warning,
        Severity::Low => DiagnosticSeverity::Information,
    };
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        code: None,
        code_description: None,
        source: Some(NAME.into()),
        message: message.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}
