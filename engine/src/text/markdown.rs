//! Our sentences, with other people's words in them, as Markdown for a forge.
//!
//! A backslash is not enough there: `@name`, `#1` and `:smile:` are found after the Markdown is
//! parsed. Only code is left alone, so all but plain words become code.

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

/// One line. What it has between backticks stays code.
pub fn prose(line: &str) -> String {
    let line = inline(line);
    let (mut words, mut is_quoted) = (Vec::<String>::new(), false);
    for word in line.split_whitespace() {
        match words.last_mut().filter(|_| is_quoted) {
            Some(last) => last.extend([" ", word]),
            None => words.push(word.into()),
        }
        is_quoted ^= word.matches('`').count() % 2 == 1;
    }
    words.iter().enumerate().map(|(position, it)| word(it, position == 0)).join(" ")
}

fn word(word: &str, is_first: bool) -> String {
    let rest = word.trim_start_matches('(');
    let core = rest.trim_end_matches(['.', ',', ':', ';', ')']);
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
            prose("a/b.ts:1 imports get() from `x y`, (`z`) and @a/b (2 of them)."),
            "`a/b.ts:1` imports `get()` from `x y`, (`z`) and `@a/b` (2 of them)."
        );
    }

    #[test]
    fn any_line_is_one_paragraph_of_harmless_words_and_code() {
        let pieces =
            "` `` * _ ~ < > <b> [ ] ( ) ! # @ a 1 . : - + = | \\ & $ www.a.b http://a \n \t";
        let pieces = Vec::from_iter(pieces.split(' ').chain([" ", " ", " "]));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let line = String::from_iter(
                (0..random.usize(1..9)).filter_map(|_| random.choice(&pieces).copied()),
            );
            let (written, mut shown) = (prose(&line), String::new());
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
