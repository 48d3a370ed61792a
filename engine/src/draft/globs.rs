//! A short list of globs for a set of public files, which also says what a new file will be.
//!
//! A new file is like its neighbours. Where others take much of a folder, the list opens the folder
//! and names what is internal. Where they take little, it names what is public.

use std::collections::BTreeMap;

use super::markdown::{MAX_ENTRIES, glob};

/// One public file is a door, and says nothing of the next.
const MIN_TO_OPEN: usize = 2;

/// A folder is open if one in this many of its files and subfolders is public.
const PARTS_PER_PUBLIC: usize = 4;

/// With this many public files, the same share of all files below a folder opens it too.
const MIN_MUCH: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Internal,
    /// A module is entered there, as at its `index.ts`.
    Entry,
    /// It is imported from outside.
    Used,
    /// Others import files like it, here or in other modules.
    Usual,
    /// The language offers it, and would offer a new file beside it.
    Visible,
}

/// Each has a path from the spec's folder. A later one beats an earlier one.
pub enum Rule {
    Open(String),
    Closed(String),
    Public(String),
    Internal(String),
}

impl Rule {
    pub fn glob(&self) -> String {
        // A masked name is a pattern, and covers what is below it only if it says so.
        let all_in = |folder: &str| match glob(folder) {
            glob if glob.is_empty() => "**".into(),
            glob if glob.contains('?') => glob + "/**",
            glob => glob + "/",
        };
        match self {
            Rule::Open(folder) => all_in(folder),
            Rule::Closed(folder) => format!("!{}", all_in(folder)),
            Rule::Public(file) => glob(file),
            Rule::Internal(file) => format!("!{}", glob(file)),
        }
    }
}

#[derive(Default)]
struct Folder<'a> {
    files: Vec<(&'a str, Access)>,
    folders: BTreeMap<&'a str, Folder<'a>>,
    /// The files in and below it that are not internal.
    public: usize,
    /// Those of them that are not entry files.
    past_entries: usize,
    /// All files in and below it.
    count: usize,
    is_visible: bool,
}

pub fn rules(files: &BTreeMap<String, Access>) -> Vec<Rule> {
    let mut top = Folder::default();
    files.iter().for_each(|(path, access)| top.add(path, 0, *access));
    let listed = |depth| {
        let mut rules = Vec::new();
        top.list("", false, depth, &mut rules);
        rules
    };
    let mut lists = [usize::MAX, 3, 2, 1, 0].into_iter().map(listed);
    lists.find(|rules| rules.len() <= MAX_ENTRIES).unwrap_or_default()
}

impl<'a> Folder<'a> {
    /// This folder's own path ends at `start` in `path`.
    fn add(&mut self, path: &'a str, start: usize, access: Access) {
        self.count += 1;
        self.public += usize::from(access != Access::Internal);
        self.past_entries += usize::from(!matches!(access, Access::Internal | Access::Entry));
        self.is_visible |= access == Access::Visible;
        match path[start..].find('/').map(|length| start + length) {
            Some(end) if !path.starts_with("../") => {
                self.folders.entry(&path[..end]).or_default().add(path, end + 1, access)
            }
            _ => self.files.push((path, access)),
        }
    }

    fn is_open(&self, is_parent_open: bool) -> bool {
        let files = self.files.iter().map(|file| file.1 != Access::Internal);
        let parts = files.chain(self.folders.values().map(|folder| folder.public > 0));
        let (public, all) = (parts.clone().filter(|it| *it).count(), parts.count());
        let is_wide = is_parent_open && self.public > 0 || self.past_entries >= MIN_TO_OPEN;
        // One large subfolder that others take from counts for more than a few small ones.
        let is_much = self.past_entries >= MIN_MUCH && self.public * PARTS_PER_PUBLIC >= self.count;
        self.is_visible || is_much || is_wide && public * PARTS_PER_PUBLIC >= all
    }

    /// Below `depth` more folders, one public file opens all of its folder.
    fn list(&self, path: &str, is_parent_open: bool, depth: usize, rules: &mut Vec<Rule>) {
        let is_open = if depth == 0 { self.public > 0 } else { self.is_open(is_parent_open) };
        match (is_parent_open, is_open) {
            (false, true) => rules.push(Rule::Open(path.into())),
            (true, false) => rules.push(Rule::Closed(path.into())),
            _ => {}
        }
        if depth == 0 {
            return;
        }
        for &(file, access) in &self.files {
            match (is_open, access == Access::Internal) {
                (true, true) => rules.push(Rule::Internal(file.into())),
                (false, false) => rules.push(Rule::Public(file.into())),
                _ => {}
            }
        }
        for (path, folder) in &self.folders {
            folder.list(path, is_open, depth - 1, rules);
        }
    }
}
