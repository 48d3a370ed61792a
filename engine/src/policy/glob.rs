//! One path pattern, part by part. Glob libraries cannot say how much of a path was matched, nor
//! what a `{name}` stood for.

use smallvec::SmallVec;

use crate::tree::{Dir, File};
use crate::{lang, path};

/// Each `**` multiplies the ways to match a path.
const MAX_DEEP_PARTS: usize = 4;

/// The value of each `{name}`.
pub type Captures<'a> = SmallVec<[(&'a str, &'a str); 1]>;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Literal(Box<str>),
    Wildcard(Box<str>),
    Capture {
        prefix: Box<str>,
        name: Box<str>,
        suffix: Box<str>,
    },
    /// `**`, which stands for any number of folders.
    Deep,
}

impl Part {
    fn parse(text: &str) -> Result<Part, String> {
        if text == "**" {
            return Ok(Part::Deep);
        }
        if text == ".." {
            return Err("it leaves the project".into());
        }
        if text.contains("**") {
            return Err("`**` must stand alone between slashes, as in `**/*.ts`".into());
        }
        if text.matches('[').count() != text.matches(']').count() {
            return Err("its `[` and `]` do not pair".into());
        }
        let is_wild = |text: &str| text.contains(['*', '?', '[']);
        if !text.contains(['{', '}']) {
            return Ok(if is_wild(text) { Part::Wildcard } else { Part::Literal }(text.into()));
        }
        let (prefix, rest) = text.split_once('{').ok_or("it has a `}` without a `{`")?;
        let (name, suffix) = rest.split_once('}').ok_or("it has a `{` without a `}`")?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            return Err("braces hold one name, as in `{app}`, or choices, as in `{a,b}`".into());
        }
        if [prefix, suffix].iter().any(|text| is_wild(text) || text.contains(['{', '}'])) {
            return Err(format!("`{{{name}}}` cannot share its part of the path with a wildcard"));
        }
        Ok(Part::Capture { prefix: prefix.into(), name: name.into(), suffix: suffix.into() })
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Part::Literal(text) => **text == *name,
            // A route's folder may really be called `[id]`.
            Part::Wildcard(glob) => match glob.as_bytes() {
                b"*" => true,
                [first, ..]
                    if first.is_ascii_alphanumeric() && name.as_bytes().first() != Some(first) =>
                {
                    false
                }
                _ => **glob == *name || fast_glob::glob_match(&**glob, name),
            },
            Part::Capture { .. } => self.captured(name).is_some(),
            Part::Deep => true,
        }
    }

    fn captured<'a>(&'a self, text: &'a str) -> Option<(&'a str, &'a str)> {
        let Part::Capture { prefix, name, suffix } = self else { return None };
        let value = text.strip_prefix(&**prefix)?.strip_suffix(&**suffix)?;
        (!value.is_empty()).then_some((name, value))
    }

    /// Whether it is `*` or `{name}` alone.
    pub fn takes_any_name(&self) -> bool {
        match self {
            Part::Wildcard(glob) => &**glob == "*",
            Part::Capture { prefix, suffix, .. } => prefix.is_empty() && suffix.is_empty(),
            Part::Literal(_) | Part::Deep => false,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Glob {
    /// They never end in `**`, since a folder covers all below it. None stand for the root.
    pub parts: Vec<Part>,
    /// It was written with `/` or `/**` at its end.
    pub needs_folder: bool,
    pub has_captures: bool,
    /// Where two globs match one file, the one with more of this decides.
    pub specificity: (u8, u8),
}

impl Glob {
    /// `text` has no choices in braces.
    pub fn parse(text: &str) -> Result<Glob, String> {
        let parts = path::parts(text).filter(|part| *part != ".").map(Part::parse);
        let mut parts = parts.collect::<Result<Vec<Part>, String>>()?;
        parts.dedup_by(|a, b| *a == Part::Deep && *b == Part::Deep);
        let needs_folder =
            parts.pop_if(|last| *last == Part::Deep).is_some() || text.ends_with('/');
        let deep = Vec::from_iter((0..parts.len()).filter(|at| parts[*at] == Part::Deep));
        if deep.len() > MAX_DEEP_PARTS {
            return Err(format!("it has `**` more than {MAX_DEEP_PARTS} times"));
        }
        if let [first, .., last] = deep[..]
            && parts[first..last].iter().any(|part| matches!(part, Part::Capture { .. }))
        {
            return Err("a `{name}` between two `**` could stand for several folders".into());
        }
        Ok(Glob::new(parts, needs_folder))
    }

    /// The folder at `path`, whatever characters its name has.
    pub fn folder(path: &str) -> Glob {
        Glob::new(path::parts(path).map(|part| Part::Literal(part.into())).collect(), true)
    }

    fn new(parts: Vec<Part>, needs_folder: bool) -> Glob {
        let count = |is_counted: fn(&&Part) -> bool| {
            u8::try_from(parts.iter().filter(is_counted).count()).unwrap_or(u8::MAX)
        };
        Glob {
            specificity: (
                count(|it| **it != Part::Deep),
                count(|it| matches!(it, Part::Literal(_))),
            ),
            has_captures: count(|it| matches!(it, Part::Capture { .. })) > 0,
            parts,
            needs_folder,
        }
    }

    pub fn capture_names(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Capture { name, .. } => Some(&**name),
            _ => None,
        })
    }

    /// Whether it has several matches even once each `{name}` has a value.
    pub fn has_wildcard(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Wildcard(_) | Part::Deep))
    }

    /// The number of parts before the first `**`, if there is one.
    pub fn fixed_depth(&self) -> Option<usize> {
        self.parts.iter().position(|part| *part == Part::Deep)
    }

    /// Adds what it captures in `matched` to `known`. It is `None` if the two disagree.
    pub fn capture<'a>(&'a self, matched: &'a str, known: &Captures<'a>) -> Option<Captures<'a>> {
        let mut captures = known.clone();
        if !self.has_captures {
            return Some(captures);
        }
        let is_fixed = |(part, _): &(&Part, &str)| **part != Part::Deep;
        let head = self.parts.iter().zip(path::parts(matched)).take_while(is_fixed);
        let tail = self
            .parts
            .iter()
            .rev()
            .take(self.parts.len() - self.fixed_depth().unwrap_or(self.parts.len()));
        let tail = tail.zip(path::parts(matched).rev()).take_while(is_fixed);
        for (name, value) in head.chain(tail).filter_map(|(part, text)| part.captured(text)) {
            match captures.iter().find(|(known, _)| *known == name) {
                Some((_, earlier)) if *earlier != value => return None,
                Some(_) => {}
                None => captures.push((name, value)),
            }
        }
        Some(captures)
    }

    /// Whether it covers a file that `is_wanted`. Lists only the folders on the way to the first.
    pub fn finds<'t>(&self, top: &'t Dir, is_wanted: &dyn Fn(&'t File) -> bool) -> bool {
        self.finds_in(top, &self.parts, is_wanted)
    }

    fn finds_in<'t>(
        &self,
        dir: &'t Dir,
        parts: &[Part],
        is_wanted: &dyn Fn(&'t File) -> bool,
    ) -> bool {
        let Some((part, rest)) = parts.split_first() else {
            return dir.files_below().any(is_wanted);
        };
        let below = |dir: &'t Dir| self.finds_in(dir, rest, is_wanted);
        let is_named = |file: &&File| {
            !self.needs_folder && part.matches(file.name())
                || lang::headed_folder(file.name()).is_some_and(|name| part.matches(name))
        };
        let in_folders = match part {
            Part::Deep => return dir.walk(|_| true).any(below),
            Part::Literal(name) => dir.dir(name).is_some_and(below),
            _ => dir.dirs().filter(|dir| part.matches(dir.name())).any(below),
        };
        in_folders || rest.is_empty() && dir.files().filter(is_named).any(is_wanted)
    }

    /// Whether some file could be covered by both.
    pub fn may_meet(&self, other: &Glob) -> bool {
        let pairs = self.parts.iter().zip(&other.parts);
        pairs.take_while(|(a, b)| ![a, b].contains(&&&Part::Deep)).all(|pair| match pair {
            (Part::Literal(name), part) | (part, Part::Literal(name)) => part.matches(name),
            _ => true,
        })
    }

    /// Whether it covers every file that `other` could. In doubt it does not.
    pub fn covers(&self, other: &Glob) -> bool {
        fn covers(ours: &[Part], theirs: &[Part]) -> bool {
            match (ours, theirs) {
                ([], _) => true,
                ([Part::Deep, rest @ ..], _) => {
                    (0..theirs.len()).any(|at| covers(rest, &theirs[at..]))
                }
                (_, [] | [Part::Deep, ..]) => false,
                ([one, rest @ ..], [other, others @ ..]) => {
                    let is_covered = match (one, other) {
                        (Part::Capture { .. }, _) => one == other,
                        (_, Part::Literal(name)) => one.matches(name),
                        _ => one == other || one.takes_any_name(),
                    };
                    is_covered && covers(rest, others)
                }
            }
        }
        let loses_files = self.needs_folder
            && !other.needs_folder
            && self.parts.len() == other.parts.len()
            && !matches!(other.parts.last(), None | Some(Part::Literal(_)));
        !loses_files && covers(&self.parts, &other.parts)
    }
}
