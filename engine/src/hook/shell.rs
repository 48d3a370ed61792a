//! The words of a shell script, in one pass. Nothing is expanded, and any text is accepted.
//!
//! Full shell tokenizers recurse and can loop on a broken script, which would hang a hook.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, PartialEq)]
pub enum Token {
    /// The word has lost its quotes.
    Word(String),
    /// What follows is another command.
    Separator,
    /// A subshell or a substitution begins.
    Open,
    Close,
}

/// The text of a heredoc is left out.
pub fn tokens(script: &str) -> Vec<Token> {
    let mut reader = Reader::default();
    let mut chars = script.chars().peekable();
    while let Some(c) = chars.next() {
        reader.read(c, &mut chars);
    }
    reader.end_word();
    reader.tokens
}

#[derive(Default)]
struct Reader {
    tokens: Vec<Token>,
    word: Option<String>,
    is_quoted: bool,
    /// For each open bracket, whether double quotes go on after it.
    brackets: Vec<bool>,
    awaits_delimiter: bool,
    /// These end the heredocs that start on the next line.
    delimiters: Vec<String>,
}

impl Reader {
    fn read(&mut self, c: char, rest: &mut Peekable<Chars<'_>>) {
        match c {
            '\\' => {
                if let Some(escaped) = rest.next().filter(|c| *c != '\n') {
                    self.word().push(escaped);
                }
            }
            '"' => {
                self.word();
                self.is_quoted = !self.is_quoted;
            }
            '$' if rest.next_if_eq(&'(').is_some() => self.open(),
            _ if self.is_quoted => self.word().push(c),
            '\'' => self.word().extend(rest.take_while(|c| *c != '\'')),
            '#' if self.word.is_none() => while rest.next_if(|c| *c != '\n').is_some() {},
            '(' => self.open(),
            ')' => {
                self.push(Token::Close);
                self.is_quoted = self.brackets.pop().unwrap_or_default();
            }
            '<' if rest.next_if_eq(&'<').is_some() => {
                self.end_word();
                self.awaits_delimiter = rest.next_if(|c| "<-".contains(*c)) != Some('<');
            }
            '<' | '>' => {
                self.end_word();
                rest.next_if(|c| "&|".contains(*c));
            }
            '\n' => {
                self.push(Token::Separator);
                self.delimiters.drain(..).for_each(|delimiter| skip_through(&delimiter, rest));
            }
            ';' | '&' | '|' | '`' => self.push(Token::Separator),
            ' ' | '\t' | '\r' => self.end_word(),
            _ => self.word().push(c),
        }
    }

    fn word(&mut self) -> &mut String {
        self.word.get_or_insert_default()
    }

    fn open(&mut self) {
        self.push(Token::Open);
        self.brackets.push(std::mem::take(&mut self.is_quoted));
    }

    fn push(&mut self, token: Token) {
        self.end_word();
        self.tokens.push(token);
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        if std::mem::take(&mut self.awaits_delimiter) {
            self.delimiters.push(word);
        } else {
            self.tokens.push(Token::Word(word));
        }
    }
}

fn skip_through(delimiter: &str, rest: &mut Peekable<Chars<'_>>) {
    while rest.peek().is_some() {
        if rest.take_while(|c| *c != '\n').collect::<String>().trim() == delimiter {
            return;
        }
    }
}
