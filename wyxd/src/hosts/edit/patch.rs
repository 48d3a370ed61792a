//! The `*** Begin Patch` format of OpenAI's models, which several hosts use as their edit tool.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::{FileEdit, Operation, stands_alone};

/// The hunks of each `*** Update File` section for one file.
pub struct Patch(Vec<Vec<Hunk>>);

#[derive(Default)]
struct Hunk {
    /// The lines after `@@`, each of which stands somewhere above the hunk.
    anchors: Vec<String>,
    old: Vec<String>,
    new: Vec<String>,
    is_at_end: bool,
}

/// One entry for each file, however many sections name it.
pub fn files_of_patch(patch: &str) -> Vec<FileEdit> {
    let mut files: Vec<FileEdit> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let Some((verb, path)) = header(line.trim_start()) else { continue };
        let target = lines.next_if(|line| line.starts_with("*** Move to:"));
        let target = target.and_then(|line| Some(line.split_once(':')?.1.trim()));
        let is_body = |line: &&str| header(line).is_none() && line.trim_end() != "*** End Patch";
        let body = std::iter::from_fn(|| lines.next_if(is_body));
        let operation = match verb {
            "Add" => Operation::Create(
                body.filter_map(|line| line.strip_prefix('+')).flat_map(|it| [it, "\n"]).collect(),
            ),
            "Update" => Operation::Patch(Patch(vec![hunks(body)])),
            _ => Operation::Delete,
        };
        let place = places.remove(path).unwrap_or(files.len());
        match files.get_mut(place) {
            Some(file) => follow(&mut file.operation, operation),
            None => files.push(FileEdit { path: path.into(), moved_from: None, operation }),
        }
        let file = &mut files[place];
        if let Some(target) = target.filter(|target| *target != path) {
            let source = std::mem::replace(&mut file.path, target.into());
            file.moved_from.get_or_insert(source);
        }
        places.insert(file.path.clone(), place);
    }
    files
}

fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File:")?;
    ["Add", "Update", "Delete"].contains(&verb).then(|| (verb, path.trim()))
}

fn follow(operation: &mut Operation, next: Operation) {
    match (&mut *operation, next) {
        (Operation::Patch(first), Operation::Patch(next)) => first.0.extend(next.0),
        (Operation::Create(text), Operation::Patch(next)) => {
            *operation = next.apply(text).map_or(Operation::Unknown, Operation::Create)
        }
        (_, next) => *operation = next,
    }
}

fn hunks<'a>(body: impl Iterator<Item = &'a str>) -> Vec<Hunk> {
    let (mut hunks, mut hunk) = (Vec::new(), Hunk::default());
    for line in body {
        if let Some(anchor) = line.strip_prefix("@@") {
            if hunk.has_lines() {
                hunks.push(std::mem::take(&mut hunk));
            }
            hunk.anchors.extend(Some(anchor.trim().to_string()).filter(|it| !it.is_empty()));
        } else if line.trim_end() == "*** End of File" {
            hunk.is_at_end = true;
        } else if let Some(added) = line.strip_prefix('+') {
            hunk.new.push(added.into());
        } else if let Some(removed) = line.strip_prefix('-') {
            hunk.old.push(removed.into());
        } else if let Some(kept) = line.strip_prefix(' ').or(line.is_empty().then_some("")) {
            hunk.old.push(kept.into());
            hunk.new.push(kept.into());
        }
    }
    hunks.extend(Some(hunk).filter(Hunk::has_lines));
    hunks
}

impl Hunk {
    fn has_lines(&self) -> bool {
        !self.old.is_empty() || !self.new.is_empty()
    }
}

impl Patch {
    /// Replaces whole lines, whatever their indentation.
    pub(super) fn of_lines(old: &str, new: &str) -> Patch {
        let lines = |text: &str| text.lines().map(String::from).collect();
        Patch(vec![vec![Hunk { old: lines(old), new: lines(new), ..Hunk::default() }]])
    }

    pub(super) fn apply(&self, text: &str) -> Option<String> {
        self.0.iter().try_fold(text.into(), |text: String, hunks| rewrite(&text, hunks, false))
    }

    pub(super) fn undo(&self, text: &str) -> Option<String> {
        self.0.iter().try_rfold(text.into(), |text: String, hunks| rewrite(&text, hunks, true))
    }
}

fn rewrite(text: &str, hunks: &[Hunk], is_undo: bool) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let (exact, loose) =
        (Index::new(&lines, str::to_owned), LazyCell::new(|| Index::new(&lines, blur)));
    let find = |wanted: &[String], from: usize, is_last: bool| {
        exact.find(wanted, from, is_last).or_else(|| loose.find(wanted, from, is_last))
    };
    let last_places: LazyCell<HashMap<&str, usize>, _> =
        LazyCell::new(|| lines.iter().copied().zip(0..).collect());
    // Nearly every hunk has a line that does not occur again, which spares the search.
    let is_repeated = |wanted: &[String], at: usize| {
        (at..at + wanted.len()).all(|line| last_places[lines[line]] > line)
            && exact.find(wanted, at + 1, false).is_some()
    };
    let (mut cursor, mut splices) = (0, Vec::new());
    for hunk in hunks {
        let (mut from, mut to) = (&hunk.old[..], &hunk.new[..]);
        if is_undo {
            (from, to) = (to, from);
        }
        let below_anchors = hunk.anchors.iter().fold(cursor, |cursor, anchor| {
            loose.find(std::slice::from_ref(anchor), cursor, false).map_or(cursor, |at| at + 1)
        });
        // Lines with no context go at the end. Where removed ones stood is not known.
        if from.is_empty() {
            if is_undo && !stands_alone(&to.join("\n")) {
                return None;
            }
            splices.push((if is_undo { below_anchors } else { lines.len() }, 0, to));
            continue;
        }
        let is_appended = hunk.old.is_empty();
        let is_last = hunk.is_at_end || is_appended;
        let seek =
            |from| find(from, below_anchors, is_last).or_else(|| find(from, cursor, is_last));
        let at = seek(from).or_else(|| {
            // A blank last line may only stand for the file's final line break.
            from = without_blank_end(from).filter(|rest| !rest.is_empty())?;
            to = without_blank_end(to).unwrap_or(to);
            seek(from)
        })?;
        // The patch may have written either of two equal passages.
        if is_undo && from != to && !is_last && is_repeated(from, at) {
            return None;
        }
        splices.push((at, from.len(), to));
        if !is_appended {
            cursor = at + from.len();
        }
    }
    splices.sort_by_key(|(at, ..)| *at);
    let (mut result, mut copied): (Vec<&str>, usize) = (Vec::new(), 0);
    for (at, length, replacement) in splices {
        result.extend(lines.get(copied..at)?);
        result.extend(replacement.iter().map(String::as_str));
        copied = at + length;
    }
    Some(result.iter().chain(&lines[copied..]).flat_map(|line| [line, "\n"]).collect())
}

fn without_blank_end(lines: &[String]) -> Option<&[String]> {
    lines.split_last().filter(|(last, _)| last.is_empty()).map(|(_, rest)| rest)
}

/// The hosts accept other indentation, and plain punctuation for typographic.
fn blur(line: &str) -> String {
    let plain = |c: char| match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        _ if c.is_whitespace() => ' ',
        _ => c,
    };
    line.trim().chars().map(plain).collect()
}

/// Lines as one string, so that finding a run of them takes linear time.
struct Index {
    text: String,
    /// The offset of the line break before each line, and after the last.
    breaks: Vec<usize>,
    form: fn(&str) -> String,
}

impl Index {
    fn new(lines: &[impl AsRef<str>], form: fn(&str) -> String) -> Index {
        let (mut text, mut breaks) = (String::from("\n"), vec![0]);
        for line in lines {
            text.push_str(&form(line.as_ref()));
            breaks.push(text.len());
            text.push('\n');
        }
        Index { text, breaks, form }
    }

    fn find(&self, wanted: &[String], from: usize, is_last: bool) -> Option<usize> {
        let (start, wanted) = (*self.breaks.get(from)?, Index::new(wanted, self.form).text);
        let rest = &self.text[start..];
        let offset = if is_last { rest.rfind(&wanted) } else { rest.find(&wanted) }?;
        self.breaks.binary_search(&(start + offset)).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn operation(body: &str) -> Operation {
        let patch = format!("*** Begin Patch\n*** Update File: a\n{body}\n*** End Patch\n");
        files_of_patch(&patch).remove(0).operation
    }

    #[test]
    fn finds_hunks_as_the_hosts_do() {
        for (text, body, result) in [
            ("a\nx\nb\nx\n", "@@ b\n-x\n+y", "a\nx\nb\ny\n"),
            ("x\nb\nx", "@@\n-x\n+y\n*** End of File", "x\nb\ny\n"),
            ("  x\nx\n", "-x\n+y", "  x\ny\n"),
            ("\t“x” \n", "@@\n-\"x\"\n+y", "y\n"),
            ("a\r\nb\r\n", "@@\r\n a\r\n+c\r", "a\r\nc\r\nb\r\n"),
            ("a\nb\n", "@@\n+c\n@@\n-a", "b\nc\n"),
            ("a\n", "@@\n-a\n+b\n", "b\n"),
            ("a\n", "@@\n-a\n+b\n*** Update File: a\n@@\n-b\n+c", "c\n"),
            ("a\n", "*** Delete File: a\n*** Add File: a\n+b\n*** Update File: a\n+c", "b\nc\n"),
            ("*** Add File: b\n", "@@\n *** Add File: b\n+c", "*** Add File: b\nc\n"),
        ] {
            assert_eq!(operation(body).apply(text).as_deref(), Some(result), "{body}");
        }
        assert_eq!(operation("@@\n-b\n+c").apply("ab\n"), None);
    }

    #[test]
    fn a_hunk_whose_place_is_in_doubt_is_not_undone() {
        assert_eq!(operation("@@\n-a\n+b").undo("/*\nb\n*/\nb\n"), None);
        assert_eq!(operation("@@\n-#[cfg(test)]").undo("use a;\n"), None);
        assert_eq!(operation("@@\n c\n-a\n+b").undo("b\nc\nb\n").as_deref(), Some("b\nc\na\n"));
    }

    #[test]
    fn undoing_gives_the_lines_back() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2_000 {
            let (mut old, mut new, mut body) = (String::new(), String::new(), String::new());
            for number in 0..random.usize(1..20) {
                let line = format!("line {number}\n");
                let signs: &[&str] =
                    [&[][..], &[" "], &[" ", "+"], &["-"], &["-", "+"]][random.usize(..5)];
                old += &line;
                new += if signs.first() == Some(&"-") { "" } else { &line };
                body += if signs.is_empty() { "@@\n" } else { "" };
                for sign in signs {
                    let prefix = if *sign == "+" { "new " } else { "" };
                    body += &format!("{sign}{prefix}{line}");
                }
                new += &if signs.contains(&"+") { format!("new {line}") } else { String::new() };
            }
            let operation = operation(body.trim_end());
            assert_eq!(operation.apply(&old).as_ref(), Some(&new), "{body}");
            let sorted = |text: &str| {
                text.lines().map(String::from).collect::<std::collections::BTreeSet<_>>()
            };
            assert_eq!(operation.undo(&new).as_deref().map(sorted), Some(sorted(&old)), "{body}");
        }
    }
}
