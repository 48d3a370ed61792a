//! One quick pass that tells code from comments and literals, and matches the brackets.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use super::tokens::{self, is_member, is_word, word_at, word_before};
use crate::lang::MAX_NESTING;
use crate::text::stops::{Stops, any_of, within};

#[derive(Default)]
pub struct Scan {
    /// Comments, strings, regular expressions and the text of templates and JSX, in order.
    pub literals: Vec<Literal>,
    /// The lines that start a declaration, each with whether it is outside all brackets.
    pub declarations: Vec<(usize, bool)>,
    /// Pairs of braces in code, braces included, in the order of their ends.
    pub braces: Vec<Range<usize>>,
    /// The pairs of brackets that stand in no others, brackets included, in order.
    pub outermost: Vec<Range<usize>>,
    pub has_elements: bool,
    /// Something is unbalanced, or can be read in two ways: only the parser can tell.
    pub is_doubtful: bool,
    pub too_deep_at: Option<usize>,
}

pub struct Literal {
    pub range: Range<usize>,
    pub is_comment: bool,
}

impl Scan {
    pub fn new(text: &str, has_jsx: bool) -> Scan {
        let mut scanner = Scanner { text: text.as_bytes(), has_jsx, ..Scanner::default() };
        scanner.run();
        scanner.scan
    }

    /// The literals that end after `offset`.
    pub fn literals_from(&self, offset: usize) -> &[Literal] {
        &self.literals[self.literals.partition_point(|literal| literal.range.end <= offset)..]
    }

    /// The outermost pairs of brackets that end after `offset`.
    pub fn outermost_from(&self, offset: usize) -> &[Range<usize>] {
        &self.outermost[self.outermost.partition_point(|pair| pair.end <= offset)..]
    }

    pub fn is_code(&self, offset: usize) -> bool {
        self.literals_from(offset).first().is_none_or(|literal| literal.range.start > offset)
    }

    /// The end of the last token before `at`, past any comments.
    pub fn previous_token_end(&self, text: &[u8], at: usize) -> usize {
        let mut end = text[..at].trim_ascii_end().len();
        // A comment ends in a slash or at the end of its line, so most tokens need no search.
        if !matches!(text[..end], [.., b'/' | 0x80..=0xff])
            && text[end..at].iter().all(|byte| *byte == b' ')
        {
            return end;
        }
        let before = self.literals.partition_point(|literal| literal.range.start < at);
        for literal in self.literals[..before].iter().rev() {
            if !literal.is_comment || literal.range.end < end {
                break;
            }
            end = text[..literal.range.start].trim_ascii_end().len();
        }
        end
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Frame {
    /// A bracket, with the byte that closes it.
    Bracket(u8),
    Template,
    Tag,
    TypeArguments,
    Children,
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a [u8],
    has_jsx: bool,
    /// The open brackets, templates and elements, each with its offset.
    frames: Vec<(Frame, usize)>,
    /// Where the bracket that closed last was opened.
    last_opening: usize,
    /// A string or pattern broke off here. Trying again before it would take quadratic time.
    broken_until: usize,
    has_open_comment: bool,
    stops: Stops,
    scan: Scan,
}

impl Scanner<'_> {
    fn run(&mut self) {
        let mut at = if self.text.starts_with(b"#!") { self.comment(0) } else { 0 };
        while at < self.text.len() && self.scan.too_deep_at.is_none() {
            at = match self.frames.last() {
                None | Some((Frame::Bracket(_), _)) => self.code(at),
                Some((Frame::Template, _)) => self.template(at),
                Some((Frame::Tag | Frame::TypeArguments, _)) => self.tag(at),
                Some((Frame::Children, _)) => self.children(at),
            };
        }
        self.scan.is_doubtful |= !self.frames.is_empty();
    }

    fn code(&mut self, start: usize) -> usize {
        let text = self.text;
        let opens_tag = if self.has_jsx { b'<' } else { b'/' };
        let matters = |byte, next| {
            any_of(byte, *b"()[]{}'\"`/")
                | any_of(byte, [opens_tag])
                | any_of(byte, *b"\n") & within(next, b'a', b'z')
        };
        let Some(at) = self.stops.next(text, start, matters) else { return text.len() };
        match text[at] {
            b'\n' => self.line(at + 1),
            b'(' => self.open(Frame::Bracket(b')'), at),
            byte @ (b'[' | b'{') => self.open(Frame::Bracket(byte + 2), at),
            b'}' => {
                let end = self.close(Frame::Bracket(b'}'), at);
                // The braces of a template or of JSX are not recorded, since no code surrounds them.
                if matches!(self.frames.last(), None | Some((Frame::Bracket(_), _))) {
                    self.scan.braces.push(self.last_opening..end);
                }
                end
            }
            byte @ (b')' | b']') => self.close(Frame::Bracket(byte), at),
            b'`' => self.open(Frame::Template, at),
            b'\'' | b'"' => self.single_line(at, tokens::string_end),
            b'/' if matches!(text.get(at + 1), Some(b'/' | b'*')) => self.comment(at),
            b'/' if self.starts_expression(at) => self.single_line(at, tokens::regex_end),
            b'<' if self.starts_element(at) => {
                self.scan.has_elements = true;
                self.open(Frame::Tag, at)
            }
            _ => at + 1,
        }
    }

    fn line(&mut self, at: usize) -> usize {
        let word = word_at(self.text, at);
        let declares = match word {
            b"export" | b"const" | b"var" | b"let" | b"function" | b"class" => true,
            b"import" => matches!(self.text[at + 6..], [b' ', next, ..] if next != b'('),
            _ => false,
        };
        if declares {
            self.scan.declarations.push((at, self.frames.is_empty()));
        }
        at + word.len()
    }

    fn open(&mut self, frame: Frame, at: usize) -> usize {
        self.frames.push((frame, at));
        if self.frames.len() > MAX_NESTING {
            self.scan.too_deep_at = Some(at);
        }
        at + 1
    }

    fn close(&mut self, expected: Frame, at: usize) -> usize {
        match self.frames.pop() {
            Some((frame, opening)) if frame == expected => {
                self.last_opening = opening;
                if self.frames.is_empty() && matches!(frame, Frame::Bracket(_)) {
                    self.scan.outermost.push(opening..at + 1);
                }
            }
            _ => self.scan.is_doubtful = true,
        }
        at + 1
    }

    fn literal(&mut self, range: Range<usize>, is_comment: bool) -> usize {
        let end = range.end;
        self.scan.literals.push(Literal { range, is_comment });
        end
    }

    /// The text after an unclosed literal is read as code, so that the imports in it are found.
    fn unclosed(&mut self, resume: usize) -> usize {
        self.scan.is_doubtful = true;
        resume
    }

    fn comment(&mut self, at: usize) -> usize {
        let cannot_end = self.has_open_comment && self.text[at + 1] == b'*';
        if !cannot_end && let Some(end) = tokens::comment_end(self.text, at) {
            return self.literal(at..end, true);
        }
        self.has_open_comment = true;
        self.unclosed(at + 2)
    }

    fn single_line(&mut self, at: usize, end: fn(&[u8], usize) -> Result<usize, usize>) -> usize {
        if at >= self.broken_until {
            match end(self.text, at) {
                Ok(end) => return self.literal(at..end, false),
                Err(end) => self.broken_until = end,
            }
        }
        self.unclosed(at + 1)
    }

    fn template(&mut self, start: usize) -> usize {
        let (text, mut at) = (self.text, start);
        while let Some(skipped) = text.get(at..).and_then(|rest| memchr3(b'`', b'\\', b'$', rest)) {
            at += skipped;
            match text[at..] {
                [b'`', ..] => {
                    self.frames.pop();
                    return self.literal(start..at + 1, false);
                }
                [b'$', b'{', ..] => {
                    self.literal(start..at + 1, false);
                    return self.open(Frame::Bracket(b'}'), at + 1);
                }
                [b'\\', ..] => at += 2,
                _ => at += 1,
            }
        }
        self.frames.pop();
        // Only escaped backticks are left, and each would search to the end again.
        let last = memchr::memrchr(b'`', &text[start..]);
        self.unclosed(last.map_or(start, |last| start + last + 1))
    }

    fn tag(&mut self, at: usize) -> usize {
        let in_types = matches!(self.frames.last(), Some((Frame::TypeArguments, _)));
        match self.text[at..] {
            [b'/', b'/' | b'*', ..] => self.comment(at),
            [b'/', b'>', ..] => self.close(Frame::Tag, at + 1),
            [b'=', b'>', ..] if in_types => at + 2,
            [b'>', ..] if in_types => self.close(Frame::TypeArguments, at),
            [b'>', ..] => {
                self.frames.pop();
                self.open(Frame::Children, at)
            }
            [b'<', ..] => self.open(Frame::TypeArguments, at),
            [b'{', ..] => self.open(Frame::Bracket(b'}'), at),
            [quote @ (b'"' | b'\''), ..] => match memchr(quote, &self.text[at + 1..]) {
                Some(length) => self.literal(at..at + length + 2, false),
                None => self.unclosed(at + 1),
            },
            [b'(' | b')' | b'[' | b';' | b'}' | b'`' | b'!' | b'/', ..] => self.abandon_jsx(at),
            _ => at + 1,
        }
    }

    fn children(&mut self, start: usize) -> usize {
        let rest = &self.text[start..];
        let length = memchr2(b'<', b'{', rest).unwrap_or(rest.len());
        // JSX text cannot hold these, so the element was left open or was not an element.
        if length == rest.len() || memchr2(b'}', b'>', &rest[..length]).is_some() {
            return self.abandon_jsx(start);
        }
        let at = self.literal(start..start + length, false);
        match &self.text[at..] {
            [b'{', ..] => self.open(Frame::Bracket(b'}'), at),
            [b'<', b'/', name @ ..] => {
                let is_name = |byte: &&u8| is_word(**byte) || b".-: \t\r\n".contains(byte);
                let end = at + 2 + name.iter().take_while(is_name).count();
                match self.text.get(end) {
                    Some(b'>') => self.close(Frame::Children, end),
                    _ => self.abandon_jsx(end),
                }
            }
            _ => self.open(Frame::Tag, at),
        }
    }

    fn abandon_jsx(&mut self, at: usize) -> usize {
        while self.frames.pop_if(|open| !matches!(open.0, Frame::Bracket(_))).is_some() {}
        self.unclosed(at)
    }

    fn starts_element(&mut self, at: usize) -> bool {
        let name = word_at(self.text, at + 1);
        let after = self.text[at + 1 + name.len()..].trim_ascii_start();
        let is_named = name.first().is_some_and(|first| !first.is_ascii_digit());
        let is_operator = self.text[..at].ends_with(b"<")
            || name.is_empty() && matches!(self.text.get(at + 1), Some(b'=' | b'<'));
        let declares_types = name == b"const"
            || matches!(after, [b',' | b'=', ..])
            || after.starts_with(b"extends ");
        if is_operator || declares_types || !self.starts_expression(at) {
            return false;
        }
        // `<T>(a: T) => T` is a type, and `<B>(a)</B>` an element.
        let may_be_type =
            name.first().is_some_and(u8::is_ascii_uppercase) && after.starts_with(b">(");
        self.scan.is_doubtful |= may_be_type || !is_named && !after.starts_with(b">");
        !may_be_type && (is_named || after.starts_with(b">"))
    }

    /// Whether the `/` or `<` at `at` starts an operand, and so is no operator.
    fn starts_expression(&mut self, at: usize) -> bool {
        let (text, end) = (self.text, self.scan.previous_token_end(self.text, at));
        // The word before these marks tells a prefix from a suffix: `return!/a/` from `a++<b`.
        let marks = match text[..end] {
            [.., word, b'!'] if is_word(word) => 1,
            [.., word, b'+', b'+'] | [.., word, b'-', b'-'] if is_word(word) => 2,
            _ => 0,
        };
        let end = end - marks;
        let (is_operand, is_certain) = match text[..end] {
            [.., b')'] => {
                let head = self.scan.previous_token_end(text, self.last_opening);
                let word = word_before(text, head);
                let is_head = tokens::leads_head(word) && !is_member(text, head - word.len());
                (is_head && word != b"await", word != b"await")
            }
            [.., b']' | b'"' | b'\'' | b'`'] => (false, true),
            [.., b'=', b'>'] => (true, true),
            [.., b'}'] => (text[at] == b'/', false),
            [.., b'>' | b'/' | b'.'] | [.., b'+', b'+'] | [.., b'-', b'-'] => (false, false),
            [.., b')' | b']', b'!'] => (false, false),
            [.., last] if is_word(last) => {
                let word = word_before(text, end);
                let leads = tokens::leads_expression(word);
                if is_member(text, end - word.len()) {
                    (false, true)
                } else {
                    (leads != Some(false), leads.is_some() && last.is_ascii())
                }
            }
            _ => (true, true),
        };
        // After `let a` or an import, a new line starts a new statement.
        let may_start_statement = !is_operand && text[end..at].contains(&b'\n');
        self.scan.is_doubtful |= !is_certain || may_start_statement;
        is_operand
    }
}
