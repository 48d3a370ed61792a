//! The scripts that a file holds, and the only call of the parser.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memmem;
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use pulldown_cmark::{Event, Tag};

use super::chains;
use super::scan::Scan;
use crate::path;

pub struct Script<'a> {
    pub text: &'a str,
    /// Where `text` starts in its file.
    pub offset: usize,
    pub dialect: SourceType,
    /// The `src` of a `<script>`.
    pub link: Option<&'a str>,
    /// A short script that parses seldom needs it.
    scan: OnceCell<Scan>,
}

/// Why a script does not parse, with an offset into the script.
pub enum Fault {
    Syntax(usize, String),
    TooDeep(usize),
}

pub struct Parsed<'a> {
    /// This is `None` if the parser gave up. Its spans count from the start of the parsed range.
    pub program: Option<Program<'a>>,
    pub fault: Option<Fault>,
}

impl<'a> Script<'a> {
    pub fn new(
        file: &'a str,
        range: Range<usize>,
        dialect: SourceType,
        link: Option<&'a str>,
    ) -> Self {
        let (offset, text) = (range.start, &file[range]);
        Script { text, offset, dialect, link, scan: OnceCell::new() }
    }

    pub fn scan(&self) -> &Scan {
        self.scan.get_or_init(|| Scan::new(self.text, self.dialect.is_jsx()))
    }

    pub fn whole(&self) -> Range<usize> {
        0..self.text.len()
    }

    /// The start of the first token from `at` on, past any comments.
    pub fn next_token(&self, mut at: usize) -> usize {
        let text = self.text.as_bytes();
        loop {
            at = text.len() - text[at..].trim_ascii_start().len();
            if text.get(at) != Some(&b'/') {
                return at;
            }
            match self.scan().literals_from(at).first() {
                Some(next) if next.is_comment && next.range.start == at => at = next.range.end,
                _ => return at,
            }
        }
    }

    pub fn parse(
        &self,
        arena: &'a Allocator,
        range: Range<usize>,
        dialect: SourceType,
    ) -> Parsed<'a> {
        let long_chain = || chains::too_long_at(self.text.as_bytes(), range.clone(), self.scan());
        let is_safe =
            self.scan.get().is_none() && chains::is_too_short_to_nest(self.text.as_bytes());
        if !is_safe && let Some(at) = self.scan().too_deep_at.or_else(long_chain) {
            return Parsed { program: None, fault: Some(Fault::TooDeep(at)) };
        }
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            ..ParseOptions::default()
        };
        let parsed =
            Parser::new(arena, &self.text[range.clone()], dialect).with_options(options).parse();
        let fault = parsed.diagnostics.iter().next().map(|error| {
            let at = error.labels.iter().map(|label| label.offset() as usize).max();
            Fault::Syntax(range.start + at.unwrap_or(0), error.message.to_string())
        });
        Parsed { program: (!parsed.panicked).then_some(parsed.program), fault }
    }

    /// The script, cut before each declaration that starts a line. Where brackets may be
    /// unbalanced, those that seem to be inside brackets count too.
    pub fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        let declarations = self
            .scan()
            .declarations
            .iter()
            .filter(|(_, is_top)| *is_top || self.scan().is_doubtful);
        let ends = declarations.map(|(at, _)| *at).chain([self.text.len()]);
        ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end))
    }
}

pub fn is_component(path: &str) -> bool {
    matches!(path::extension(path), "vue" | "svelte" | "astro" | "mdx")
}

pub fn scripts<'a>(path: &str, text: &'a str) -> Vec<Script<'a>> {
    Markup::of(path, text).scripts
}

pub fn comments(path: &str, text: &str) -> Vec<Range<usize>> {
    let Markup { scripts, mut comments } = Markup::of(path, text);
    for script @ Script { offset, .. } in &scripts {
        let own = script.scan().literals.iter().filter(|literal| literal.is_comment);
        comments
            .extend(own.map(|comment| offset + comment.range.start..offset + comment.range.end));
    }
    comments.sort_by_key(|comment| comment.start);
    comments
}

fn dialect(path: &str) -> SourceType {
    let dialect = SourceType::from_path(path).unwrap_or_else(|_| SourceType::unambiguous());
    if dialect.is_typescript() { dialect } else { dialect.with_jsx(true) }
}

#[derive(Default)]
struct Markup<'a> {
    scripts: Vec<Script<'a>>,
    comments: Vec<Range<usize>>,
}

impl<'a> Markup<'a> {
    /// A file that is not a component is one script.
    fn of(path: &str, text: &'a str) -> Self {
        match path::extension(path) {
            "vue" | "svelte" => Markup::default().with_tags(text, 0, "js"),
            "astro" => Markup::of_astro(text),
            "mdx" => Markup::of_mdx(text),
            _ => {
                let script = Script::new(text, 0..text.len(), dialect(path), None);
                Markup { scripts: vec![script], comments: Vec::new() }
            }
        }
    }

    /// The frontmatter between two lines of `---`, and then the scripts that are bundled.
    fn of_astro(text: &'a str) -> Self {
        let (mut markup, mut end) = (Markup::default(), 0);
        let lead = text.find("---").filter(|at| {
            let before = text[..*at].trim_start_matches('\u{feff}').trim();
            before.is_empty() || before.starts_with("<!--") && before.ends_with("-->")
        });
        if let Some(start) = lead.map(|at| at + 3) {
            end = text[start..].find("\n---").map_or(text.len(), |length| start + length);
            markup.scripts.push(Script::new(
                text,
                start..end,
                SourceType::ts().with_module(true),
                None,
            ));
        }
        markup.with_tags(text, end, "ts")
    }

    /// A paragraph at the top level that starts with `import` or `export` is code. The rest is prose.
    fn of_mdx(text: &'a str) -> Self {
        let (mut markup, mut done, mut depth) = (Markup::default(), 0, 0);
        for (event, range) in pulldown_cmark::Parser::new(text).into_offset_iter() {
            let is_top = depth == 0 && matches!(event, Event::Start(Tag::Paragraph));
            depth += i32::from(matches!(event, Event::Start(_)))
                - i32::from(matches!(event, Event::End(_)));
            let rest = &text[range.start..];
            let is_code = ["import ", "import{", "export "].iter().any(|it| rest.starts_with(it));
            if !is_top || !is_code || range.start < done {
                continue;
            }
            // It runs up to the first blank line that is in no bracket.
            let (mut end, mut open) = (range.start, 0);
            for line in rest.split_inclusive('\n') {
                if open <= 0 && line.trim().is_empty() {
                    break;
                }
                open += line.matches(['{', '(', '[']).count() as isize;
                open -= line.matches(['}', ')', ']']).count() as isize;
                end += line.len();
            }
            markup.comments.push(done..range.start);
            markup.scripts.push(Script::new(text, range.start..end, SourceType::jsx(), None));
            done = end;
        }
        markup.comments.push(done..text.len());
        markup
    }

    /// Adds the `<script>` tags from `at` on. One that names no language is in `usual`.
    fn with_tags(self, text: &'a str, mut at: usize, usual: &str) -> Self {
        let end_of = |at: usize, closer: &str| {
            memmem::find(&text.as_bytes()[at..], closer.as_bytes()).map_or(text.len(), |n| at + n)
        };
        // A script in a template or a head is part of the page, not of the component.
        let (mut markup, mut page_depth) = (self, 0_usize);
        while let Some(start) = text[at..].find('<').map(|skipped| at + skipped) {
            at = start + 1;
            let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, ':' | '-' | '!');
            let is_closing = text[at..].starts_with('/');
            let name = text[at + usize::from(is_closing)..].split(|c| !is_name(c)).next();
            match name.unwrap_or_default() {
                name if name.starts_with("!--") => {
                    at = text.len().min(end_of(at, "-->") + 3);
                    markup.comments.push(start..at);
                }
                "template" | "svelte:head" if is_closing => {
                    page_depth = page_depth.saturating_sub(1)
                }
                name @ ("template" | "svelte:head") => {
                    at = attributes(text, at + name.len()).1;
                    page_depth += usize::from(!text[..at].ends_with("/>"));
                }
                "script" if !is_closing && !text[..start].ends_with(['"', '\'', '`']) => {
                    let (attributes, body) = attributes(text, at + "script".len());
                    at = if text[..body].ends_with("/>") { body } else { end_of(body, "</script") };
                    let value =
                        |key| attributes.iter().find(|pair| pair.0 == key).map(|pair| pair.1);
                    let kind = value("lang").or(value("type")).unwrap_or(usual);
                    if text[start..body].contains("is:inline") {
                        continue;
                    }
                    let dialect = match kind.rsplit('/').next() {
                        Some("ts" | "typescript") => SourceType::ts(),
                        Some("tsx") => SourceType::tsx(),
                        Some("js" | "jsx" | "javascript" | "module" | "babel") => SourceType::jsx(),
                        _ => continue,
                    };
                    // A template that is unbalanced mid-edit must not hide the script after it.
                    if page_depth == 0 || text[..start].trim_end().ends_with("\n</template>") {
                        let dialect = dialect.with_module(true);
                        markup.scripts.push(Script::new(text, body..at, dialect, value("src")));
                    }
                }
                _ => {}
            }
        }
        markup
    }
}

/// The attributes with a value that start at `start`, and the end of their tag.
fn attributes(text: &str, start: usize) -> (Vec<(&str, &str)>, usize) {
    let (mut found, mut rest) = (Vec::new(), &text[start..]);
    while let Some(stop) = rest.find(['=', '>']) {
        if rest[stop..].starts_with('>') {
            return (found, text.len() - rest.len() + stop + 1);
        }
        let key = rest[..stop].split_whitespace().next_back().unwrap_or_default();
        let value = rest[stop + 1..].trim_start();
        let (value, after) = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].split_once(quote).unwrap_or_default(),
            _ => value.split_at(value.find([' ', '\n', '\r', '\t', '>']).unwrap_or(value.len())),
        };
        found.push((key, value));
        rest = after;
    }
    (found, text.len())
}
