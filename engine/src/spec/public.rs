//! Which files a spec's `public files` cover.

use rustc_hash::FxHashMap;

use super::{Item, Spec};
use crate::{lang, path};

/// Under `public files`, this also stands for the files that the package exports.
pub const EXPORTS_MANIFEST: &str = "package.json";

/// The positions of the globs. A drafted spec lists hundreds of plain paths, which need no matching.
#[derive(Debug, Default)]
pub struct Index {
    plain: FxHashMap<Box<str>, usize>,
    patterns: Vec<usize>,
}

impl Index {
    pub fn of(globs: &[Item]) -> Index {
        let mut index = Index::default();
        for (position, Item { text, .. }) in globs.iter().enumerate() {
            let text = text.trim_start_matches('!');
            if text.contains(['*', '?', '[', '{', '\\', '!']) || text.contains("..") {
                index.patterns.push(position);
            } else {
                index.plain.insert(text.into(), position);
            }
        }
        index
    }
}

impl Spec {
    /// Whether `public files` covers the file at `path`. A later `!glob` takes files out again.
    /// A file such as Rust's `pay.rs`, which stands beside the folder `pay/`, is always public.
    pub fn lists_as_public(&self, path: &str) -> bool {
        self.lists_or_exports(path, || false)
    }

    /// The same, where [`EXPORTS_MANIFEST`] in the list covers the file if `is_exported` says so.
    pub fn lists_or_exports(&self, path: &str, is_exported: impl FnOnce() -> bool) -> bool {
        let (globs, Index { plain, patterns }) =
            (self.public_files.as_deref().unwrap_or_default(), &self.public);
        let places =
            path::inside(path, self.folder()).into_iter().chain([path]).flat_map(path::upwards);
        let candidates = places.filter_map(|place| plain.get(place)).chain(patterns);
        let covers = |at: &&usize| self.glob_covers(globs[**at].text.trim_start_matches('!'), path);
        let last = candidates.filter(covers).max();
        let allows = |at: &usize| !globs[*at].text.starts_with('!');
        let manifest = plain.get(EXPORTS_MANIFEST).filter(|at| Some(*at) > last);
        (last.is_some_and(allows) || manifest.is_some_and(allows) && is_exported())
            && !self.calls_internal(path)
            || lang::headed_folder(path) == Some(self.folder())
    }

    /// Whether `public files` has this very path, and does not take it out by name afterwards.
    fn lists_by_name(&self, relative: &str) -> bool {
        let glob = self.public.plain.get(relative).zip(self.public_files.as_ref());
        glob.is_some_and(|(at, globs)| !globs[*at].text.starts_with('!'))
    }

    /// A file that is listed by its own path stays public under "Internal: `*`".
    fn calls_internal(&self, path: &str) -> bool {
        let own_path = path::inside(path, self.folder()).unwrap_or(path);
        !self.lists_by_name(own_path)
            && self.internal_files.iter().any(|glob| self.glob_covers(&glob.text, path))
    }

    /// A glob names files, or a folder and all below it. One written from the root is understood.
    pub fn glob_covers(&self, glob: &str, path: &str) -> bool {
        let Some(relative) = path::inside(path, self.folder()) else {
            return path::join(self.folder(), glob) == path;
        };
        let covers = |path| {
            // `api/*` stops at the files directly in `api`.
            let places = path::upwards(path).take(if glob.ends_with('*') { 1 } else { usize::MAX });
            let mut places = places.filter(|place| !place.is_empty());
            path::is_inside(path, glob) || places.any(|place| fast_glob::glob_match(glob, place))
        };
        covers(relative) || (path::is_inside(glob, self.folder()) && covers(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_agrees_with_trying_every_glob() {
        let (mut random, mut public) = (fastrand::Rng::with_seed(1), 0);
        let mut path = |parts: &[&str]| {
            let parts = (0..random.usize(1..4)).map(|_| *random.choice(parts).unwrap());
            parts.collect::<Vec<_>>().join("/")
        };
        for _ in 0..3_000 {
            let parts = ["m", "m", "a", "a", "b.ts", "*", "**", "!a", "..", "[a]"];
            let globs: String = (0..4).map(|_| format!("- `{}`\n", path(&parts))).collect();
            let spec = Spec::parse("m/CONCEPT.md", &format!("## public files\n{globs}"));
            let file = path(&["m", "m", "m", "a", "b.ts", "[a]"]);
            let mut all = spec.public_files.iter().flatten().map(|glob| &glob.text);
            let last = all.rfind(|glob| spec.glob_covers(glob.trim_start_matches('!'), &file));
            let expected = last.is_some_and(|glob| !glob.starts_with('!'));
            assert_eq!(spec.lists_as_public(&file), expected, "{file} under\n{globs}");
            public += usize::from(expected);
        }
        assert!(public > 300, "only {public} files were public");
    }
}
