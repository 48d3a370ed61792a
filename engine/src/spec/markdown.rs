//! Markdown as a flat list of headings, list items, table rows and lines.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::{self, Lines};

/// A spec's text without what declares nothing: front matter, comments and trailing spaces.
pub struct Document {
    text: String,
    /// For each line of `text`, its number in the file.
    numbers: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Heading(u8),
    /// A list item, and how many lists hold it.
    Item(usize),
    /// The first row of a table.
    Header,
    /// A row of a table's body.
    Row,
    /// A line of a paragraph or of code, outside any list.
    Line,
}

#[derive(Debug)]
pub struct Block<'a> {
    pub shape: Shape,
    /// The text without markup, but for the `~~` around struck text. A row's cells are joined by ": ".
    pub plain: String,
    /// The first line or cell as typed, for text in which `*` and `_` are not markup.
    pub source: &'a str,
    /// The text of the code, bold or link that the block opens with.
    pub lead: Option<String>,
    pub links: Vec<Link>,
    pub cells: Vec<Cell<'a>>,
    pub range: Range<usize>,
    pub line: u32,
}

#[derive(Debug)]
pub struct Link {
    pub label: String,
    pub target: String,
}

#[derive(Debug)]
pub struct Cell<'a> {
    pub plain: String,
    pub source: &'a str,
}

impl Document {
    pub fn new(text: &str) -> Document {
        let text = text::unix(text).replace('\r', "\n").replace('\u{a0}', " ");
        let mut visible = String::with_capacity(text.len());
        let mut end = 0;
        // A NUL marks each line that loses text, so that a line of nothing else can be dropped.
        for hidden in hidden_ranges(&text) {
            visible.push_str(&text[end..hidden.start]);
            visible.push('\0');
            visible.extend(text[hidden.clone()].matches('\n').map(|_| "\n\0"));
            end = hidden.end;
        }
        visible.push_str(&text[end..]);

        let mut document =
            Document { text: String::with_capacity(text.len()), numbers: Vec::new() };
        for (line, number) in visible.lines().zip(1..) {
            let kept = line.replace(" \0", "").replace(['\0', '\u{feff}', '\u{200b}'], "");
            if !(line.contains('\0') && kept.trim().is_empty()) {
                document.text.extend([kept.trim_end(), "\n"]);
                document.numbers.push(number);
            }
        }
        document
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The numbers in the file of the lines from the one with this number on.
    pub fn numbers_from(&self, line: u32) -> &[u32] {
        &self.numbers[self.numbers.partition_point(|number| *number < line)..]
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        let lines = Lines::new(&self.text);
        let mut reader =
            Reader { document: self, lines, blocks: Vec::new(), link_start: 0, cell_start: 0 };
        let (mut lists, mut spans) = (0, 0);
        // While a block is open, inline text belongs to it.
        let (mut is_open, mut is_code) = (false, false);
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        for (event, range) in Parser::new_ext(&self.text, options).into_offset_iter() {
            let event = with_tildes(event);
            let shape = match &event {
                Event::Start(Tag::Heading { level, .. }) => Some(Shape::Heading(*level as u8)),
                Event::Start(Tag::Item) => Some(Shape::Item(lists)),
                Event::Start(Tag::TableHead) => Some(Shape::Header),
                Event::Start(Tag::TableRow) => Some(Shape::Row),
                _ => None,
            };
            if let Some(shape) = shape {
                reader.open(shape, range);
                is_open = true;
                continue;
            }
            match event {
                Event::Start(Tag::List(_)) => lists += 1,
                Event::End(TagEnd::List(_)) => (lists, is_open) = (lists - 1, false),
                Event::Start(Tag::CodeBlock(_)) => is_code = true,
                Event::End(TagEnd::CodeBlock) => is_code = false,
                Event::Html(html) if lists == 0 => reader.summary(&html, range),
                Event::Text(_) if is_code && lists == 0 => reader.code(range),
                Event::End(TagEnd::Heading(_) | TagEnd::Item) => is_open = false,
                Event::End(TagEnd::TableHead | TagEnd::TableRow) => is_open = false,
                Event::End(TagEnd::Paragraph) if lists == 0 => is_open = false,
                Event::End(TagEnd::TableCell) if is_open => reader.end_cell(range),
                Event::SoftBreak | Event::HardBreak
                    if is_open && lists > 0 && reader.leaves_list(range.end) =>
                {
                    reader.open(Shape::Line, range.end..range.end);
                }
                Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph) if is_open => {
                    match reader.blocks.last_mut() {
                        Some(block) if block.shape != Shape::Line => block.plain.push('\n'),
                        _ => is_open = false,
                    }
                }
                Event::End(TagEnd::Strong | TagEnd::Emphasis) => spans -= 1,
                Event::End(TagEnd::Link) => {
                    spans -= 1;
                    if is_open {
                        reader.end_link();
                    }
                }
                Event::Start(Tag::Strong | Tag::Emphasis | Tag::Link { .. })
                | Event::Text(_)
                | Event::Code(_)
                | Event::InlineHtml(_) => {
                    spans += usize::from(matches!(event, Event::Start(_)));
                    if !is_open && lists == 0 {
                        reader.open(Shape::Line, range.clone());
                        is_open = true;
                    }
                    if is_open {
                        reader.inline(event, range.start, spans > 0);
                    }
                }
                _ => {}
            }
        }
        reader.blocks
    }
}

struct Reader<'a> {
    document: &'a Document,
    lines: Lines<'a>,
    blocks: Vec<Block<'a>>,
    /// Where the open link and the open cell start in the last block's plain text.
    link_start: usize,
    cell_start: usize,
}

impl Reader<'_> {
    fn open(&mut self, shape: Shape, range: Range<usize>) {
        let index = self.lines.at(range.start) as usize - 1;
        let line = self.document.numbers.get(index).copied().unwrap_or(1);
        let (plain, links, cells) = Default::default();
        self.blocks.push(Block { shape, plain, source: "", lead: None, links, cells, range, line });
        (self.link_start, self.cell_start) = (0, 0);
    }

    /// To CommonMark, a label right under a list item is more of that item. Its author meant a new line.
    fn leaves_list(&self, start: usize) -> bool {
        let line = self.document.text[start..].lines().next().unwrap_or_default();
        let opens_with_label = line.split_once(':').is_some_and(|(label, _)| {
            let label = label.trim_matches(['*', '_']);
            label.starts_with(char::is_uppercase)
                && label.chars().all(|c| c.is_alphabetic() || c == ' ')
        });
        let is_bold = line.starts_with("**") && line.ends_with("**");
        let is_label =
            is_bold || opens_with_label || line.trim_end_matches(['*', '_']).ends_with(':');
        is_label && !line.starts_with([' ', '\t'])
            || self.blocks.last().is_some_and(|block| block.shape == Shape::Line)
    }

    /// The summary of a `<details>` element is a label for what it holds.
    fn summary(&mut self, html: &str, range: Range<usize>) {
        let Some((_, inner)) = html.split_once("<summary>") else { return };
        let pieces = inner.split('<').map(|piece| piece.rsplit('>').next().unwrap_or_default());
        let label = format!("{}:", pieces.collect::<String>().trim());
        self.open(Shape::Line, range.clone());
        self.inline(Event::Text(label.into()), range.start, false);
    }

    fn code(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for line in self.document.text[range].split_inclusive('\n') {
            if !line.trim().is_empty() {
                self.open(Shape::Line, start..start + line.len());
                self.inline(Event::Text(line.trim().into()), start, false);
            }
            start += line.len();
        }
    }

    fn inline(&mut self, event: Event<'_>, start: usize, is_in_span: bool) {
        let Some(block) = self.blocks.last_mut() else { return };
        if block.source.is_empty() {
            block.source = self.document.text[start..].lines().next().unwrap_or_default().trim();
        }
        let is_marked = is_in_span || matches!(event, Event::Code(_));
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => {
                block.links.push(Link { label: String::new(), target: dest_url.into_string() });
                self.link_start = block.plain.len();
            }
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => {
                if is_marked && block.plain.len() == block.lead.as_ref().map_or(0, String::len) {
                    block.lead.get_or_insert_default().push_str(&text);
                }
                block.plain.push_str(&text);
            }
            _ => {}
        }
    }

    fn end_cell(&mut self, cell: Range<usize>) {
        let Some(block) = self.blocks.last_mut() else { return };
        let source = self.document.text[cell].trim();
        if block.cells.is_empty() {
            block.source = source;
        }
        block.cells.push(Cell { plain: block.plain[self.cell_start..].trim().into(), source });
        block.plain.push_str(": ");
        self.cell_start = block.plain.len();
    }

    fn end_link(&mut self) {
        if let Some(block) = self.blocks.last_mut()
            && let Some(link) = block.links.last_mut()
        {
            link.label = block.plain[self.link_start..].into();
        }
    }
}

/// Every way to strike text through comes out as `~~`.
fn with_tildes(event: Event<'_>) -> Event<'_> {
    let is_struck = match &event {
        Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => true,
        Event::InlineHtml(tag) => {
            matches!(tag.trim_matches(['<', '/', '>']), "s" | "del" | "strike")
        }
        _ => false,
    };
    if is_struck { Event::Text("~~".into()) } else { event }
}

/// Front matter and HTML comments, in order. A comment in code is code.
fn hidden_ranges(text: &str) -> Vec<Range<usize>> {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let first = text
        .starts_with(['-', '+'])
        .then(|| Parser::new_ext(text, options).into_offset_iter().next());
    let mut hidden = match first.flatten() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => vec![range],
        _ => Vec::new(),
    };
    if !text.contains("<!--") {
        return hidden;
    }
    let mut end = hidden.last().map_or(0, |range| range.end);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        if !matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
            continue;
        }
        end = end.max(range.start);
        while let Some(start) = text.get(end..range.end).and_then(|rest| rest.find("<!--")) {
            let start = end + start;
            end = text[start..range.end].find("-->").map_or(range.end, |close| start + close + 3);
            hidden.push(start..end);
        }
    }
    hidden
}
