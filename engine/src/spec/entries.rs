//! A section's body as entries, each with what the labels, headings and columns around it say.

use super::markdown::{Block, Cell, Shape};
use super::stance::{Stance, Topic, Wording};
use super::words::{self, CROSS, Class, Word, with_plain_marks};

/// Headings rank by their level. Then come lines, and then list items by their depth.
const LINE_RANK: usize = 10;

pub struct Entry<'b> {
    pub block: &'b Block<'b>,
    /// The text without markup or a bullet. Of a table's row, it is the cell with the name.
    pub text: String,
    /// The first line of the same, as typed.
    pub source: String,
    /// The other cells of a row.
    pub cells: Vec<&'b str>,
    /// What the labels above it and the cells beside it say.
    pub stance: Option<Stance>,
    /// The entry that is its nearest label.
    pub label: Option<usize>,
    /// The list item that it is nested in.
    pub parent: Option<usize>,
    /// The lines under it that go on about it, such as "Never import it".
    pub details: String,
    /// It only labels other entries, as "Forbidden:" does.
    pub is_bare_label: bool,
}

/// The reach of a label, or of a list item over those nested in it.
struct Scope {
    rank: usize,
    stance: Option<Stance>,
    entry: usize,
}

struct Reader<'b, 'w> {
    wording: &'w Wording,
    /// What the section's own heading says.
    base: Option<Stance>,
    scopes: Vec<Scope>,
    columns: Vec<Column>,
    entries: Vec<Entry<'b>>,
}

/// What the title of a table's column says.
struct Column {
    stance: Option<Stance>,
    /// It is "Allowed", "Status" or the like, so a plain "no" under it is about the whole row.
    is_about_whole: bool,
    /// It is "Writes" or the like.
    is_about_part: bool,
    is_reason: bool,
    is_owner: bool,
}

pub fn read<'b>(body: &'b [Block<'b>], wording: &Wording, base: Option<Stance>) -> Vec<Entry<'b>> {
    let (scopes, columns, entries) = Default::default();
    let mut reader = Reader { wording, base, scopes, columns, entries };
    let mut rest = body;
    while let [block, after @ ..] = rest {
        rest = after;
        match block.shape {
            Shape::Header => reader.header(block),
            Shape::Row if block.cells.iter().skip(1).any(|cell| !cell.plain.is_empty()) => {
                reader.row(block)
            }
            _ => {
                let mut entry = Entry::new(block, block.cells.first());
                let wrapped = wrapped_lines(block, rest);
                for line in &rest[..wrapped] {
                    entry.text.extend([" ", &line.plain]);
                    entry.source.extend([" ", line.source]);
                }
                rest = &rest[wrapped..];
                reader.add(entry, rest.first().map(|next| next.shape));
            }
        }
    }
    reader.entries
}

/// How many of the lines in `rest` finish a negative sentence that `first` leaves open.
fn wrapped_lines(first: &Block<'_>, rest: &[Block<'_>]) -> usize {
    if first.shape != Shape::Line || !words::split(&first.plain).iter().any(Word::denies) {
        return 0;
    }
    let goes_on = |(line, next): &(&Block<'_>, &Block<'_>)| {
        let is_open = !line.plain.ends_with(['.', ':', '!'])
            && (words::split(&line.plain).last().is_some_and(|last| !last.is_content())
                || next.plain.starts_with(char::is_lowercase));
        next.shape == Shape::Line
            && next.line == line.line + 1
            && (line.plain.ends_with(',') || is_open && next.plain.ends_with(['.', ',', ':']))
    };
    std::iter::once(first).chain(rest).zip(rest).take_while(goes_on).count()
}

impl<'b> Entry<'b> {
    fn new(block: &'b Block<'b>, cell: Option<&Cell<'_>>) -> Entry<'b> {
        let (text, source) =
            cell.map_or((&*block.plain, block.source), |it| (&it.plain, it.source));
        let text = text.trim().trim_start_matches(['•', '–', '—', '-', ' ']);
        let without_box = |text: &str| {
            let boxes = ["[x] ", "[X] ", "[ ] "];
            with_plain_marks(boxes.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text))
        };
        Entry {
            block,
            text: without_box(text),
            source: without_box(source),
            cells: Vec::new(),
            stance: text.starts_with("[ ] ").then_some(Stance::Unclear),
            label: None,
            parent: None,
            details: String::new(),
            is_bare_label: false,
        }
    }
}

impl<'b> Reader<'b, '_> {
    fn stance(&self) -> Option<Stance> {
        self.scopes.last().map_or(self.base, |scope| scope.stance)
    }

    fn close_from(&mut self, rank: usize) {
        self.scopes.truncate(self.scopes.partition_point(|scope| scope.rank < rank));
    }

    fn push(&mut self, mut entry: Entry<'b>) {
        entry.label = self.scopes.last().map(|scope| scope.entry);
        self.entries.push(entry);
    }

    fn add(&mut self, mut entry: Entry<'b>, next: Option<Shape>) {
        let shape = entry.block.shape;
        let (rank, has_children) = match shape {
            Shape::Heading(level) => (usize::from(level), false),
            Shape::Item(depth) => {
                (LINE_RANK + 2 * depth, matches!(next, Some(Shape::Item(inner)) if inner > depth))
            }
            _ => (LINE_RANK + 2, false),
        };
        self.close_from(if shape == Shape::Line { LINE_RANK + 1 } else { rank });
        let bare = self.bare_label(&entry, has_children, next);
        let label = bare.or_else(|| self.label(&mut entry, has_children, next));
        entry.is_bare_label = bare.is_some();
        if bare.is_none() {
            entry.stance = entry.stance.max(self.stance());
        }
        let above = self.scopes.iter().rev().map(|scope| scope.entry);
        entry.parent = above.take(2).find(|above| {
            matches!((self.entries[*above].block.shape, shape), (Shape::Item(a), Shape::Item(b)) if a < b)
        });
        self.add_detail(&entry);

        let ends_in_colon = entry.text.ends_with(':');
        let is_label_line = ends_in_colon || is_bold(&entry) || label.is_some();
        let scope_rank = match shape {
            Shape::Heading(_) => Some(rank),
            Shape::Line => is_label_line.then_some(LINE_RANK),
            _ if has_children => Some(rank),
            // A label with nothing nested in it reaches over the items after it.
            _ => (bare.is_some()
                || ends_in_colon && (label.is_some() || is_group_name(&entry.text)))
            .then_some(rank - 1),
        };
        // A label that has no entry yet lasts through a line that only explains it.
        let is_explanation = shape == Shape::Line
            && label.is_none()
            && self.entries.last().is_some_and(|last| last.is_bare_label);
        let opens_with_label = shape == Shape::Line
            && entry
                .text
                .split_once(": ")
                .is_some_and(|(it, _)| self.wording.bare_label(it).is_some());
        if opens_with_label {
            self.close_from(LINE_RANK);
        }
        let Some(rank) = scope_rank.filter(|_| !is_explanation) else { return self.push(entry) };
        self.close_from(if has_children && label.is_some() { rank - 1 } else { rank });
        let scope = Scope { rank, stance: label.or(self.stance()), entry: self.entries.len() };
        self.push(entry);
        self.scopes.push(scope);
    }

    /// The stance of an entry that is nothing but a label.
    fn bare_label(
        &self,
        entry: &Entry<'_>,
        has_children: bool,
        next: Option<Shape>,
    ) -> Option<Stance> {
        let Entry { block, text, .. } = entry;
        if entry.source.starts_with(['`', '[']) || block.source.is_empty() {
            return None;
        }
        let stance = self.wording.bare_label(text)?;
        let words = self.wording.words(text);
        let points_ahead = words::says(&words, &["these", "following", "below"]);
        let is_marked = text.ends_with(':') || is_bold(entry) || has_children;
        // "Never import it" is about the entry above, and "No dependencies." is about none.
        let is_statement = words::says(&words, &["it", "them", "this"]) && !points_ahead
            || words
                .iter()
                .all(|word| word.is(&["no", "none", "nothing", "dependencies", "imports"]))
            || text.ends_with('.') && !points_ahead
            || text.contains(": ");
        let is_label = match block.shape {
            Shape::Heading(_) => true,
            _ if is_marked => !is_statement || text.ends_with(':'),
            _ if is_statement => false,
            Shape::Line => next.is_some(),
            // An item without a colon may be a remark, or the name of a concept or a folder.
            Shape::Item(2..) => false,
            _ if stance == Stance::Unclear => false,
            _ => {
                words.len() > 1
                    || words[0].is(&["forbidden", "prohibited", "disallowed", "never", "allowed"])
            }
        };
        is_label.then_some(stance)
    }

    /// The stance of a label that has more words. If it follows a name, it is taken off the entry.
    fn label(
        &self,
        entry: &mut Entry<'_>,
        has_children: bool,
        next: Option<Shape>,
    ) -> Option<Stance> {
        let text = &entry.text;
        let sentence_ends =
            [". ", "\n", ", but ", "; "].map(|end| text.rfind(end).map(|at| at + 1));
        let last_sentence = sentence_ends.into_iter().flatten().max().unwrap_or(0);
        let is_label = match entry.block.shape {
            Shape::Heading(_) => true,
            _ if text.ends_with(':') => true,
            Shape::Line => {
                let points_ahead = || {
                    words::says(
                        &words::split(&text[last_sentence..]),
                        &["these", "following", "below"],
                    )
                };
                is_bold(entry) && next != Some(Shape::Line)
                    || matches!(next, Some(Shape::Item(_) | Shape::Header)) && points_ahead()
            }
            _ => has_children && !text.contains(": "),
        };
        if !is_label || entry.source.starts_with(['`', '[']) && last_sentence == 0 {
            return None;
        }
        let Some(stance) = self.wording.label(&text[last_sentence..]) else {
            // "Never import these. Use events:" forbids in its first sentence.
            let opening = &text[..last_sentence];
            let points_ahead =
                words::says(&words::split(opening), &["these", "following", "below"]);
            return self.wording.label(opening).filter(|_| points_ahead);
        };
        if last_sentence > 0 && text.ends_with(':') {
            entry.text = format!("{}:", text[..last_sentence].trim_end_matches([',', ';', '\n']));
        }
        Some(stance)
    }

    /// Keeps a line such as "Never import it" with the item or heading that it stands under.
    fn add_detail(&mut self, entry: &Entry<'_>) {
        let Some(scope) = self.scopes.last().filter(|_| !entry.is_bare_label) else { return };
        let opens_with_name = self.wording.words(&entry.text).first().is_none_or(Word::is_content);
        let above = &mut self.entries[scope.entry];
        let is_under_it =
            entry.parent.is_some() || matches!(above.block.shape, Shape::Heading(_) | Shape::Line);
        if is_under_it
            && !opens_with_name
            && !entry.text.ends_with(':')
            && !entry.text.starts_with(CROSS)
        {
            above.details.extend(["; ", &entry.text]);
        }
    }

    fn header(&mut self, block: &'b Block<'b>) {
        self.close_from(LINE_RANK + 1);
        let column = |cell: &'b Cell<'b>| {
            let title = with_plain_marks(&cell.plain);
            let words = self.wording.words(&title);
            Column {
                stance: self.wording.label(&title),
                is_about_whole: !words.iter().any(Word::is_content),
                is_about_part: words::has(&words, Class::Part) || words::has(&words, Class::Call),
                is_reason: words::says(&words, &["why", "because", "reason"]),
                is_owner: matches!(&*title.to_lowercase(), "owner" | "owned by"),
            }
        };
        self.columns = block.cells.iter().map(column).collect();
    }

    fn row(&mut self, block: &'b Block<'b>) {
        let mut cells = block.cells.iter().zip(&self.columns);
        let is_list = |column: &Column| column.stance.is_some();
        let is_name = |cell: &Cell<'_>| {
            let text = with_plain_marks(&cell.plain);
            cell.source.starts_with(['`', '['])
                || text.contains(char::is_alphabetic)
                    && yes_or_no(&text).is_none()
                    && (self.wording.bare_label(&text).is_none()
                        || self.wording.topic == Topic::Couplings)
        };
        // Under "Allowed | Forbidden", each column is a list of its own.
        let has_lists = self.columns.iter().all(is_list)
            && self.columns.windows(2).any(|pair| pair[0].stance != pair[1].stance);
        let mut entries = Vec::new();
        if has_lists {
            for (cell, column) in cells.filter(|(cell, _)| is_name(cell)) {
                entries.push(Entry { stance: column.stance, ..Entry::new(block, Some(cell)) });
            }
        } else if let Some((name, column)) = cells.clone().find(|(cell, _)| is_name(cell)) {
            let mut entry = Entry::new(block, Some(name));
            entry.stance = entry.stance.max(column.stance.or(self.stance()));
            for (cell, column) in cells.by_ref().filter(|(cell, _)| !std::ptr::eq(*cell, name)) {
                entry.stance = entry.stance.max(self.cell_stance(cell, column, &name.plain));
                entry.cells.push(&cell.plain);
            }
            entries.push(entry);
        }
        for entry in entries {
            self.push(entry);
        }
    }

    /// What a cell says of the name in its row.
    fn cell_stance(&self, cell: &Cell<'_>, column: &Column, name: &str) -> Option<Stance> {
        let text = with_plain_marks(&cell.plain);
        let answer = yes_or_no(&text);
        let Column { is_about_whole, is_about_part, is_reason, is_owner, .. } = *column;
        if is_owner {
            return self
                .wording
                .remark(&format!("owned by {text}"), "")
                .filter(|_| !text.is_empty());
        }
        if column.stance == Some(Stance::Bans) {
            let is_ticked = answer == Some(true) || text == CROSS || text.eq_ignore_ascii_case("x");
            return (!is_about_part && (is_ticked || is_reason && !text.is_empty()))
                .then_some(Stance::Bans);
        }
        match answer {
            _ if is_about_part => None,
            Some(is_yes) => (!is_yes && (is_about_whole || text.eq_ignore_ascii_case("never")))
                .then_some(Stance::Bans),
            None => self.wording.remark(&text, name),
        }
    }
}

fn is_bold(entry: &Entry<'_>) -> bool {
    let lead = entry.block.lead.as_deref().filter(|_| entry.source.starts_with(['*', '_']));
    lead.is_some_and(|lead| lead.len() == entry.block.plain.trim_end().len())
}

/// A label that neither allows nor forbids, and is unlikely to be a concept's name.
fn is_group_name(text: &str) -> bool {
    let is_group = |word: &Word| {
        !word.is_content()
            || word.is(&["other", "others", "internal", "external", "required", "optional"])
    };
    words::split(text).iter().all(is_group)
}

fn yes_or_no(cell: &str) -> Option<bool> {
    match &*cell.trim_end_matches(['.', '!']).to_lowercase() {
        "yes" | "y" | "true" | "✅" | "all" | "everything" | "always" => Some(true),
        "no" | "n" | "false" | "❌" | "none" | "nothing" | "never" => Some(false),
        _ => None,
    }
}
