//! Our sentences, with other people's words in them, as Markdown for a forge.
//!
//! A backslash is not enough there: `@name`, `#1` and `:smile:` are found after the Markdown is
//! parsed. Only code is left alone, so all but plain words become code.

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::inline;

/// A code span that shows `text`.
pub fn code(text: &str) -> String {
    let text = inline(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let padding = if longest > 0 || text.is_empty() { " " } else { "" };
    let fence = "`".repeat(longest + 1);
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Writes sentences, and knows which of their spaces are part of a path.
#[derive(Default)]
pub struct Prose {
    spaced_names: Option<AhoCorasick>,
}

impl Prose {
    pub fn about(paths: impl IntoIterator<Item = String>) -> Prose {
        let mut names = Vec::new();
        for path in paths.into_iter().filter(|path| path.contains(char::is_whitespace)) {
            // An import may leave out the extension.
            let stems = path.split('/').filter_map(|name| Some(name.rsplit_once('.')?.0));
            let spaced = path.split('/').chain(stems).filter(|it| it.contains(char::is_whitespace));
            names.extend(
                spaced.filter(|it| !it.trim().is_empty()).map(|it| inline(it).into_owned()),
            );
        }
        Prose { spaced_names: AhoCorasick::new(names.iter().unique()).ok() }
    }

    /// What the line has between backticks stays code, and a path is one span.
    pub fn line(&self, line: &str) -> String {
        let line = inline(line);
        let (in_name, mut is_quoted) = (self.bytes_in_names(&line), false);
        let mut words = vec![String::new()];
        for (at, c) in line.char_indices() {
            is_quoted ^= c == '`' && !in_name[at];
            match words.last_mut() {
                Some(word) if !c.is_whitespace() || is_quoted || in_name[at] => word.push(c),
                _ => words.push(String::new()),
            }
        }
        let words = words.iter().map(|it| it.trim()).filter(|it| !it.is_empty());
        words.enumerate().map(|(position, it)| word(it, position == 0)).join(" ")
    }

    fn bytes_in_names(&self, line: &str) -> Vec<bool> {
        let mut in_name = vec![false; line.len()];
        for found in self.spaced_names.iter().flat_map(|it| it.find_overlapping_iter(line)) {
            let is_in_word = line[..found.start()].ends_with(char::is_alphanumeric)
                || line[found.end()..].starts_with(char::is_alphanumeric);
            if !is_in_word {
                in_name[found.range()].fill(true);
            }
        }
        in_name
    }
}

fn word(word: &str, is_first: bool) -> String {
    let rest = word.trim_start_matches('(');
    let core = rest.trim_end_matches(['.', ',', ':', ';', '?', ')']);
    // The brackets of a call belong to its name.
    let core =
        if core.ends_with('(') && rest.len() > core.len() { &rest[..=core.len()] } else { core };
    let (before, after) = (&word[..word.len() - rest.len()], &rest[core.len()..]);
    let is_plain = core.starts_with(char::is_alphanumeric)
        && core.chars().all(|c| c.is_alphanumeric() || "'-".contains(c))
        // A number may start a list, and `GH-1` names an issue.
        && !(core.contains(|c: char| c.is_ascii_digit()) && (is_first || core.contains('-')));
    if is_plain || core.is_empty() {
        return word.into();
    }
    let quoted = core.strip_prefix('`').and_then(|it| it.strip_suffix('`'));
    [before, &code(quoted.filter(|it| !it.is_empty() && !it.contains('`')).unwrap_or(core)), after]
        .concat()
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn paths_and_quotes_become_code() {
        assert_eq!(
            Prose::default().line("a/b.ts:1 imports get() from `x y`, (`z`) and @a/b (2 in c.md)?"),
            "`a/b.ts:1` imports `get()` from `x y`, (`z`) and `@a/b` (2 in `c.md`)?"
        );
    }

    #[test]
    fn a_space_in_a_path_does_not_end_its_span() {
        let prose = Prose::about(["my app/old  file (1).ts", "a b/c.ts"].map(String::from));
        assert_eq!(
            prose.line("my app/old  file (1).ts:1 imports data by \"../my app/old  file (1)\"."),
            "`my app/old  file (1).ts:1` imports data by `\"../my app/old  file (1)\"`."
        );
    }

    #[test]
    fn any_line_is_one_paragraph_of_harmless_words_and_code() {
        let pieces =
            "` `` * _ ~ < > <b> [ ] ( ) ! ? # @ a 1 . : - + = | \\ & $ www.a.b http://a \n \t";
        let pieces = Vec::from_iter(pieces.split(' ').chain([" ", " ", " "]));
        let prose = Prose::about(["a a", "# @/* `", " a"].map(String::from));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let line = String::from_iter(
                (0..random.usize(1..9)).filter_map(|_| random.choice(&pieces).copied()),
            );
            let (written, mut shown) = (prose.line(&line), String::new());
            for event in
                Parser::new_ext(&written, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH)
            {
                match event {
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    Event::Code(text) => shown += &text,
                    Event::Text(text) if !text.contains(['@', '#', '/', '`']) => shown += &text,
                    other => panic!("{line:?} as {written:?} gives {other:?}"),
                }
            }
            let bare = |text: &str| text.replace(|c: char| c == '`' || c.is_whitespace(), "");
            assert_eq!(bare(&shown), bare(&inline(&line)), "{written:?}");
        }
    }
}
