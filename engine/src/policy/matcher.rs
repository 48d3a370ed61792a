//! All path patterns of a policy in one trie, so that a path is walked once however many rules there are.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::glob::{Glob, Part};
use super::{List, Pattern};
use crate::{lang, path};

#[derive(Default)]
pub(super) struct Matcher {
    by_name: FxHashMap<Box<str>, Matcher>,
    by_wildcard: Vec<(Part, Matcher)>,
    deep: Option<Box<Matcher>>,
    /// The globs that end here, each with its list and its pattern's position in that.
    ends: Vec<(u32, u32, Arc<Glob>)>,
}

/// A path, and every pattern that covers it.
pub struct Location<'a> {
    pub path: &'a str,
    /// They are sorted by list.
    pub(super) hits: Vec<Hit<'a>>,
    /// A [`bit`] for each of those lists, since most are asked about in vain.
    lists: u128,
    /// For a folder: some pattern may tell its files apart.
    pub is_divided: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    pub list: u32,
    pub position: u32,
    pub glob: &'a Glob,
    /// The start of the path that the glob matched.
    pub matched: &'a str,
    pub is_file: bool,
}

impl Matcher {
    pub fn insert(&mut self, list: &List) {
        for (pattern, position) in list.patterns.iter().zip(0..) {
            for glob in &pattern.globs {
                let node = glob.parts.iter().fold(&mut *self, Matcher::child);
                node.ends.push((list.id, position, glob.clone()));
            }
        }
    }

    fn child(&mut self, part: &Part) -> &mut Matcher {
        match part {
            Part::Literal(name) => self.by_name.entry(name.clone()).or_default(),
            Part::Deep => self.deep.get_or_insert_default(),
            _ => {
                let known = self.by_wildcard.iter().position(|(known, _)| known == part);
                let at = known.unwrap_or_else(|| {
                    self.by_wildcard.push((part.clone(), Matcher::default()));
                    self.by_wildcard.len() - 1
                });
                &mut self.by_wildcard[at].1
            }
        }
    }

    pub fn locate<'a>(&'a self, path: &'a str, is_file: bool) -> Location<'a> {
        let mut location = Location {
            path,
            hits: Vec::with_capacity(self.ends.len() + 8),
            lists: 0,
            is_divided: false,
        };
        // The second of each pair says whether the node was reached through `**`, and so stays.
        let mut active: SmallVec<[(&Matcher, bool); 8]> = SmallVec::new();
        let mut next = SmallVec::new();
        self.enter("", false, &mut active, &mut location);
        let mut end = 0;
        for name in path::parts(path) {
            end += name.len() + usize::from(end > 0);
            let (matched, is_file) = (&path[..end], is_file && end == path.len());
            // `pay.rs` is part of the module in `pay/`.
            let headed = is_file.then(|| lang::headed_folder(path)).flatten();
            let headed = headed.filter(|_| !lang::is_entry(path));
            for (node, stays) in active.drain(..) {
                for child in node.children(name) {
                    child.enter(matched, is_file, &mut next, &mut location);
                }
                for folder in headed.iter() {
                    for child in node.children(path::name(folder)) {
                        child.enter(folder, false, &mut next, &mut location);
                    }
                }
                if stays && !next.iter().any(|(known, _)| std::ptr::eq(*known, node)) {
                    next.push((node, true));
                }
            }
            std::mem::swap(&mut active, &mut next);
            if active.is_empty() {
                break;
            }
        }
        location.is_divided = !active.is_empty();
        location.hits.sort_by_key(|hit| hit.list);
        location
    }

    fn children<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Matcher> {
        let wild = self.by_wildcard.iter().filter(move |(part, _)| part.matches(name));
        self.by_name.get(name).into_iter().chain(wild.map(|(_, child)| child))
    }

    fn enter<'a>(
        &'a self,
        matched: &'a str,
        is_file: bool,
        active: &mut SmallVec<[(&'a Matcher, bool); 8]>,
        location: &mut Location<'a>,
    ) {
        for (list, position, glob) in self.ends.iter().filter(|it| !(is_file && it.2.needs_folder))
        {
            location.lists |= bit(*list);
            location.hits.push(Hit { list: *list, position: *position, glob, matched, is_file });
        }
        if !self.by_name.is_empty() || !self.by_wildcard.is_empty() {
            active.push((self, false));
        }
        if let Some(deep) = self.deep.as_deref()
            && !active.iter().any(|(known, _)| std::ptr::eq(*known, deep))
        {
            active.push((deep, true));
        }
    }
}

fn bit(list: u32) -> u128 {
    1 << (list % u128::BITS)
}

impl<'a> Location<'a> {
    /// The hits of the lists from `first` to `last`.
    pub(super) fn hits_in(&self, first: &List, last: &List) -> &[Hit<'a>] {
        if first.id == last.id && self.lists & bit(first.id) == 0 {
            return &[];
        }
        let from = &self.hits[self.hits.partition_point(|hit| hit.list < first.id)..];
        &from[..from.iter().take_while(|hit| hit.list <= last.id).count()]
    }

    pub fn has_same_matches(&self, other: &Location<'a>) -> bool {
        if self.lists != other.lists {
            return false;
        }
        let [ours, theirs] = [&self.hits, &other.hits]
            .map(|all| all.iter().map(|it| (it.list, it.position, it.matched)));
        ours.eq(theirs)
    }

    /// The patterns of `list` that cover the path, whatever takes it out again.
    pub fn patterns_in<'l>(&self, list: &'l List) -> impl Iterator<Item = &'l Pattern> {
        self.hits_in(list, list).iter().map(|hit| &list.patterns[hit.position as usize])
    }
}

/// The last part of each glob.
#[derive(Default)]
pub(super) struct Endings {
    /// Those of the globs without `**`, by the number of folders before them.
    by_depth: Vec<Vec<Part>>,
    anywhere: Vec<Part>,
}

impl Endings {
    pub fn of<'p>(patterns: impl Iterator<Item = &'p Pattern>) -> Endings {
        let mut endings = Endings::default();
        for glob in patterns.flat_map(|pattern| &pattern.globs) {
            let Some((last, before)) = glob.parts.split_last() else { continue };
            endings.by_depth.resize_with(endings.by_depth.len().max(glob.parts.len()), Vec::new);
            let is_deep = glob.fixed_depth().is_some();
            let alike =
                if is_deep { &mut endings.anywhere } else { &mut endings.by_depth[before.len()] };
            if !alike.contains(last) {
                alike.push(last.clone());
            }
        }
        endings
    }

    pub fn may_match(&self, path: &str) -> bool {
        let depth = path.bytes().filter(|byte| *byte == b'/').count();
        let mut parts = self.by_depth.get(depth).into_iter().flatten().chain(&self.anywhere);
        let name = path::name(path);
        let headed = lang::headed_folder(name);
        parts.any(|part| part.matches(name) || headed.is_some_and(|it| part.matches(it)))
    }
}
