//! What the manual says of each rule. wyx has no address to link to, so the program carries the page.

use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag};

const PAGE: &str = include_str!("../../docs/rules.md");

/// The rule's section as Markdown, with its heading.
pub fn section(rule: &str) -> Option<String> {
    // The specs in the examples have headings too.
    let headings = Parser::new(PAGE).into_offset_iter().filter_map(|(event, range)| {
        matches!(event, Event::Start(Tag::Heading { .. })).then_some(range)
    });
    let mut onward = headings.skip_while(|it| PAGE[it.clone()].trim_end() != format!("## {rule}"));
    let (start, end) = (onward.next()?.start, onward.next().map_or(PAGE.len(), |it| it.start));
    Some(without_links(PAGE[start..end].trim_end()) + "\n")
}

/// The other pages are not at hand, so only a link's words stay.
fn without_links(markdown: &str) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if let Event::Start(Tag::Link { .. }) = event
            && let Some((label, _)) = markdown[range.start + 1..range.end].rsplit_once("](")
        {
            text.extend([&markdown[done..range.start], label]);
            done = range.end;
        }
    }
    text + &markdown[done..]
}

/// The sentence that leads from findings to the sections of their rules, if there are any.
pub fn pointer<'r>(rules: impl IntoIterator<Item = &'r String>) -> Option<String> {
    let names = rules.into_iter().unique().sorted().join(" ");
    (!names.is_empty())
        .then(|| format!("For the reason and the cure, run `wyx-client rules {names}`."))
}
