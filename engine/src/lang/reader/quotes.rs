//! Strings with code in them, as in `"a ${b} c"`. The text around each hole is a token of its own.

/// How a string is written.
#[derive(Clone, Copy, Default)]
pub struct Quote<'a> {
    pub closer: &'a [u8],
    /// What opens a hole, if the string can have any.
    pub hole: &'static [u8],
    pub has_escapes: bool,
    pub spans_lines: bool,
    /// Two closers stand for one.
    pub is_doubled: bool,
    /// The closer is a label that stands alone on its line.
    pub is_heredoc: bool,
    /// The bracket that pairs with the closer, as in Ruby's `%w(a (b))`, and how many are open.
    pub nested: (u8, u32),
}

impl<'a> Quote<'a> {
    /// One that has escapes, and ends on its line.
    pub fn plain(closer: &'a [u8], hole: &'static [u8]) -> Self {
        Quote { closer, hole, has_escapes: true, ..Quote::default() }
    }

    pub fn long(self) -> Self {
        Quote { spans_lines: true, ..self }
    }

    pub fn raw(self) -> Self {
        Quote { has_escapes: false, ..self }
    }
}

#[derive(Default)]
pub struct Quotes<'a> {
    /// The strings whose hole is being read, each with the brackets that are open in it.
    holes: Vec<(Quote<'a>, u32)>,
    /// Where the first string that never ends was last read from.
    unterminated: Option<usize>,
    last_start: usize,
}

impl<'a> Quotes<'a> {
    /// Returns the end of the string whose text starts at `from`, or the start of its next hole.
    pub fn read(&mut self, text: &[u8], from: usize, mut quote: Quote<'a>) -> usize {
        let (mut at, closer) = (from, quote.closer);
        self.last_start = from.saturating_sub(1);
        while let Some(&byte) = text.get(at) {
            let rest = &text[at..];
            match byte {
                b'\\' if quote.has_escapes && !(quote.is_heredoc && rest.starts_with(b"\\\n")) => {
                    at += 1
                }
                b'\n' if quote.is_heredoc => {
                    let indent =
                        rest[1..].iter().take_while(|it| matches!(it, b' ' | b'\t')).count();
                    let after = rest[1 + indent..].strip_prefix(closer);
                    if after.is_some_and(|it| matches!(it, [] | [b'\r' | b'\n', ..])) {
                        return at + 1 + indent + closer.len();
                    }
                }
                b'\n' if !quote.spans_lines => break,
                b'{' if quote.hole == b"{" && rest.starts_with(b"{{") => at += 1,
                _ if quote.hole.first() == Some(&byte) && rest.starts_with(quote.hole) => {
                    self.holes.push((quote, 0));
                    return at + quote.hole.len();
                }
                _ if byte == quote.nested.0 && byte != 0 => quote.nested.1 += 1,
                _ if quote.is_heredoc || byte != closer[0] || !rest.starts_with(closer) => {}
                _ if quote.nested.1 > 0 => quote.nested.1 -= 1,
                _ if quote.is_doubled && rest.get(1) == Some(&byte) => at += 1,
                // Of a longer run of quotes, the last ones close the string.
                _ if closer.len() > 1 && quote.hole == b"${" && !quote.has_escapes => {
                    return at + rest.iter().take_while(|it| **it == byte).count();
                }
                _ => return at + closer.len(),
            }
            at += 1;
        }
        self.unterminated.get_or_insert(self.last_start);
        at.min(text.len())
    }

    /// Takes note of a mark in code. If it closes a hole, reads on and returns as [`Quotes::read`] does.
    pub fn pass(&mut self, text: &[u8], mark: u8, after: usize) -> Option<usize> {
        let (quote, open) = self.holes.last_mut()?;
        match mark {
            b'}' if *open == 0 => {
                let quote = *quote;
                self.holes.pop();
                return Some(self.read(text, after, quote));
            }
            b'(' | b'[' | b'{' => *open += 1,
            b')' | b']' | b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        None
    }

    /// Whether this is code in a hole, and in no bracket there.
    pub fn is_at_top_of_hole(&self) -> bool {
        self.holes.last().is_some_and(|(_, open)| *open == 0)
    }

    /// Where the trouble starts, if the text has been read and a string has not ended.
    pub fn unterminated(&self) -> Option<usize> {
        self.unterminated.or(self.holes.first().map(|_| self.last_start))
    }
}
