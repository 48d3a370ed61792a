//! The entries of `dependencies` and `known coupling`: a head that names, and a remark.

use super::items::says_none;
use super::markdown::{Block, Shape};

const HEAD_ENDS: [&str; 17] = [
    ": ",
    ":\n",
    "：",
    "—",
    "–",
    " - ",
    " -- ",
    "(",
    "[",
    "→",
    "->",
    "=>",
    ";",
    "\n",
    " via ",
    " through ",
    " for ",
];

#[derive(Debug, Clone)]
pub struct Dependency {
    /// The whole entry, without markup.
    pub text: String,
    pub head: String,
    /// Where the links in the head point.
    pub links: Vec<String>,
    pub line: u32,
    /// The head of the entry that this one is listed under, as in "Internal:".
    pub group: Option<String>,
    /// A sentence or a label, not a list item, so what it names may be nothing at all.
    pub is_prose: bool,
}

impl Dependency {
    /// What the entry says after its head.
    pub fn remark(&self) -> &str {
        let rest = self.text.strip_prefix(&self.head).unwrap_or(&self.text);
        rest.trim_start_matches([':', '—', '–', '-', '→', '>', ';', ' ', '\n'])
            .trim_end_matches([':', ' ', '\n'])
    }

    pub fn links_to_folders(&self) -> bool {
        self.links.iter().any(|link| is_folder_link(link))
    }

    /// Each name in a head such as "Orders, Users and Mail".
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.head.split([',', '&', '+']).flat_map(|names| names.split(" and "));
        names.flat_map(|names| names.split(" / ")).map(str::trim).filter(|name| !name.is_empty())
    }
}

pub fn is_folder_link(link: &str) -> bool {
    link.starts_with("../") && link.ends_with('/')
}

pub fn read(body: &[Block<'_>]) -> Vec<Dependency> {
    let mut entries: Vec<Dependency> = Vec::new();
    let mut top = None;
    for block in body {
        let text = block.plain.trim().trim_start_matches(['•', '–', '—', '-', ' ']);
        let text = &*without_inner_remarks(text);
        let head = head(text, block.lead.as_deref());
        let is_nested = matches!(block.shape, Shape::Item(2..));
        let parent: Option<&mut Dependency> =
            top.filter(|_| is_nested).map(|index| &mut entries[index]);
        // Under an entry with a remark, a nested item only carries that remark on.
        let group = parent
            .filter(|parent| parent.remark().is_empty() || parent.text.ends_with(':'))
            .map(|parent| {
                parent.is_prose = true;
                parent.head.clone()
            });
        if !is_nested {
            top = None;
        }
        if head.is_empty()
            || head.starts_with("~~")
            || says_none(text)
            || is_nested && group.is_none()
        {
            continue;
        }
        if !is_nested {
            top = Some(entries.len());
        }
        let head_source = block.source.split(": ").next().unwrap_or_default();
        let is_in_head =
            |link: &&String| head_source.contains(&format!("]({link}")) && block.lead.is_some();
        entries.push(Dependency {
            text: text.into(),
            head: head.into(),
            links: block
                .links
                .iter()
                .take(head.matches(',').count() + 1)
                .filter(is_in_head)
                .cloned()
                .collect(),
            line: block.line,
            group,
            is_prose: matches!(block.shape, Shape::Line | Shape::Heading(_)),
        });
    }
    entries
}

/// "Users (ids), Pay (fees)" as "Users, Pay (fees)", so that a remark does not end the names early.
fn without_inner_remarks(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((names, remark)) = rest.split_once('(')
        && !HEAD_ENDS.iter().any(|end| names.contains(end))
        && let Some((_, after)) = remark.split_once(')')
        && [",", " and ", " & "].iter().any(|separator| after.starts_with(separator))
    {
        kept.push_str(names.trim_end());
        rest = after;
    }
    kept + rest
}

fn head<'a>(text: &'a str, lead: Option<&str>) -> &'a str {
    let end = HEAD_ENDS.iter().filter_map(|end| text.find(end)).filter(|end| *end > 0).min();
    let mut head = &text[..end.unwrap_or(text.len())];
    // In "**Orders** is read" the markup ends the name; in "**Orders**, **Users**" it goes on.
    if let Some((name, rest)) = lead.and_then(|lead| head.split_at_checked(lead.len()))
        && rest.starts_with(' ')
        && ![" and ", " &", " +", " /"].iter().any(|separator| rest.starts_with(separator))
    {
        head = name;
    }
    // "Orders:reads" has no space, and `crate::orders` is one name.
    if let Some((name, _)) = head.split_once(':').filter(|(_, rest)| !rest.starts_with([':', '/']))
    {
        head = name;
    }
    head.trim_end_matches([' ', '.', ':', '\t'])
}
