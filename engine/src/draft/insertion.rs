//! Adding lines to a spec that a person wrote. Every other byte stays as it is.

use std::ops::Range;

use encoding_rs::Encoding;

use crate::spec::{Part, Spec};
use crate::text;
use crate::text::encode;

/// Lines, counted from 0, and what to put in their place.
type Edit = (Range<usize>, Vec<String>);

/// Puts `entries` in the first place where they are read as permissions, and change nothing else.
pub fn with_dependencies(path: &str, bytes: &[u8], entries: &[String]) -> Option<Vec<u8>> {
    let parse = |bytes: &[u8]| Spec::parse(path, &text::of_file(bytes.into()));
    let (old, file) = (parse(bytes), Encoded::of(bytes));
    let counts = |spec: &Spec| (spec.bans.len(), spec.faults.len(), spec.problem.is_some());
    let allowed =
        |spec: &Spec| spec.dependencies.iter().flatten().filter(|it| !it.is_prose).count();
    let is_right = |bytes: &Vec<u8>| {
        let new = parse(bytes);
        counts(&new) == counts(&old) && allowed(&new) == allowed(&old) + entries.len()
    };
    places(&old, &file, entries).into_iter().map(|edit| file.edited(edit)).find(is_right)
}

fn places(spec: &Spec, file: &Encoded<'_>, entries: &[String]) -> Vec<Edit> {
    let blank = || vec![String::new()];
    let mut edits = Vec::new();
    if let Some(section) = spec.sections(Part::Dependencies).next() {
        let lines = Vec::from_iter(section.numbered_lines());
        let has_bullet = |line: &str| ["- ", "* ", "+ "].iter().any(|it| line.starts_with(it));
        let bullet = lines.iter().find(|it| has_bullet(it.0)).map_or("-", |it| &it.0[..1]);
        let list = || Vec::from_iter(entries.iter().map(|entry| format!("{bullet} {entry}")));
        // A bare "None" stands for the empty list, and would now be false.
        if let [(_, number)] = lines[..]
            && let at = number as usize - 1
            && file.line(at).trim_matches(['-', '*', '_', '.', ' ', '\r', '\n']).to_lowercase()
                == "none"
        {
            edits.push((at..at + 1, list()));
        }
        // The ends of the lists come first. A label before one may make it a list of bans.
        let is_listed = |line: &str| has_bullet(line) || line.starts_with([' ', '\t']);
        let lists = lines.chunk_by(|a, b| is_listed(a.0) == is_listed(b.0));
        for list_end in lists.filter_map(|run| run.last()).filter(|last| is_listed(last.0)) {
            edits.push((list_end.1 as usize..list_end.1 as usize, list()));
        }
        let end = lines.last().map_or(section.line, |last| last.1) as usize;
        edits.push((end..end, if lines.is_empty() { list() } else { [blank(), list()].concat() }));
        let start = lines.first().map_or(end, |first| first.1 as usize - 1);
        edits.push((start..start, [list(), blank()].concat()));
    }
    // A repeated section adds to the first.
    let (end, heading) = (file.lines.len(), format!("## {}", Part::Dependencies.heading()));
    let list = entries.iter().map(|entry| format!("- {entry}"));
    edits.push((end..end, [String::new(), heading].into_iter().chain(list).collect()));
    edits
}

/// A file's lines as bytes, each with its line end.
struct Encoded<'a> {
    encoding: &'static Encoding,
    lines: Vec<&'a [u8]>,
    line_end: &'static str,
}

impl<'a> Encoded<'a> {
    fn of(bytes: &'a [u8]) -> Encoded<'a> {
        let encoding = Encoding::for_bom(bytes).map_or(encoding_rs::UTF_8, |found| found.0);
        let [cr, lf] = ["\r", "\n"].map(|text| encode(encoding, text));
        let (mut lines, mut start) = (Vec::new(), 0);
        for end in (lf.len()..=bytes.len()).step_by(lf.len()) {
            let (before, after) = bytes.split_at(end);
            if before.ends_with(&lf) || before.ends_with(&cr) && !after.starts_with(&lf) {
                lines.push(&bytes[start..end]);
                start = end;
            }
        }
        lines.extend(Some(&bytes[start..]).filter(|rest| !rest.is_empty()));
        let ends_first =
            |end: &&str| lines.first().is_some_and(|it| it.ends_with(&encode(encoding, end)));
        let line_end = ["\r\n", "\r"].into_iter().find(ends_first).unwrap_or("\n");
        Encoded { encoding, lines, line_end }
    }

    fn line(&self, at: usize) -> String {
        self.encoding.decode(self.lines.get(at).unwrap_or(&&[][..])).0.into_owned()
    }

    fn edited(&self, (range, new): Edit) -> Vec<u8> {
        let [start, end] = [range.start, range.end].map(|at| at.min(self.lines.len()));
        let is_open = start > 0 && !self.line(start - 1).ends_with(['\r', '\n']);
        let new = is_open.then(String::new).into_iter().chain(new);
        let new = encode(self.encoding, &new.map(|line| line + self.line_end).collect::<String>());
        [self.lines[..start].concat(), new, self.lines[end..].concat()].concat()
    }
}
