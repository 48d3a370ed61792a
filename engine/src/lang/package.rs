//! What an import names outside the project, in a form that a rule's `pkg:` can be held against.

use super::{Import, Language};

/// Rules and specs write this before the name of a package.
pub const PACKAGE_PREFIX: &str = "pkg:";

/// What else a rule may write for a package, besides its name as the code has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Exact,
    /// `sqlite3` for `sqlite3.h`.
    WithoutExtension,
    /// `net/http` for `Net::HTTP`: case and separators do not count. Nor do the words that only a
    /// gem's name has, as in `aws-sdk-s3` for `Aws::S3`.
    Folded,
}

#[derive(Debug, Clone)]
pub struct Package {
    /// The package's name and then what is taken from it: `lodash/fp`, `django.db.models`.
    path: String,
    name_length: usize,
    /// That of `node` in `node:fs`.
    scheme_length: Option<usize>,
    separator: &'static str,
    spelling: Spelling,
    /// It takes all that its module holds, and does not say what of that is used.
    pub is_glob: bool,
    /// It is known to be neither the project's nor the language's own.
    pub is_third_party: bool,
}

impl Package {
    /// One for each of `names` where a name may be a module, as in `from django import db`. The
    /// index is that name's.
    pub fn all_of(
        language: &dyn Language,
        import: &Import,
        names: &[&str],
        is_outside: bool,
    ) -> Vec<(Package, Option<usize>)> {
        let Some(name) = language.package(import) else { return Vec::new() };
        let (separator, path) = (language.separator(), language.package_path(import));
        let path = path.trim_start_matches(separator);
        let path = if path.starts_with(&name) { path } else { &name };
        let whole = Package::new(language, &name, path, is_outside);
        let separator = whole.separator;
        if separator == "/" || names.is_empty() {
            return vec![(whole, None)];
        }
        let member = |(index, name): (usize, &&str)| {
            let path = [&whole.path, separator, name].concat();
            (Package { path, is_glob: name.ends_with(Import::ANY_NAME), ..whole }, Some(index))
        };
        names.iter().enumerate().map(member).collect()
    }

    /// The outside package that a finding or the baseline gives as `pkg:NAME`.
    pub fn named(language: &dyn Language, name: &str) -> Package {
        Package::new(language, name, name, true)
    }

    fn new(language: &dyn Language, name: &str, path: &str, is_outside: bool) -> Package {
        // Patterns have slashes for PHP's backslashes.
        let (path, separator) = match language.separator() {
            "\\" => (path.replace('\\', "/"), "/"),
            separator => (path.into(), separator),
        };
        Package {
            name_length: name.len(),
            scheme_length: name.bytes().position(|byte| byte == b':').filter(|_| separator == "/"),
            separator,
            spelling: language.spelling(name),
            // Java's wildcard comes with the names that are used.
            is_glob: separator == "::" && path.ends_with(Import::ANY_NAME),
            is_third_party: is_outside && !language.is_standard(name),
            path,
        }
    }

    pub fn name(&self) -> &str {
        &self.path[..self.name_length]
    }

    /// For a glob such as `use std::*`: whether `written` is in its module.
    pub fn may_bring(&self, written: &str) -> bool {
        self.path.strip_suffix(Import::ANY_NAME).is_some_and(|module| written.starts_with(module))
    }

    /// The path up to each of its separators and then all of it. A scheme, as in `node:fs`, counts.
    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        // Ruby's `require "net/http"` has slashes, and its constants have not.
        let is_required = self.separator != "/" && self.path[self.name_length..].starts_with('/');
        let slashes = is_required.then(|| self.path.match_indices('/')).into_iter().flatten();
        let ends = slashes.chain(self.path.match_indices(self.separator)).map(|(at, _)| at);
        let ends = self.scheme_length.into_iter().chain(ends).chain([self.path.len()]);
        ends.map(|end| &self.path[..end])
    }

    /// A quick test, which rules out nearly every name that [`Package::is_spelled`] would.
    pub fn may_be_spelled(&self, written: &str) -> bool {
        self.scheme_length.is_some()
            || self.spelling == Spelling::Folded
            || Package::may_start_alike(&self.path, written)
    }

    pub fn may_start_alike(path: &str, written: &str) -> bool {
        let plain = written.bytes().take_while(|byte| !b"*?[-".contains(byte));
        plain.zip(path.trim_start_matches(':').bytes()).all(|(one, other)| one == other)
    }

    /// Whether `written`, which may be a glob, is a way to write one of the [`Package::prefixes`].
    pub fn is_spelled(&self, prefix: &str, written: &str) -> bool {
        let bare = self.scheme_length.and_then(|length| prefix.get(length + 1..));
        // Deno's `npm:pg@8` has a version.
        let bare = bare.map(|it| {
            it.rsplit_once('@').filter(|(name, _)| !name.is_empty()).map_or(it, |it| it.0)
        });
        std::iter::once(prefix).chain(bare).any(|prefix| {
            prefix == written
                || written.contains(['*', '?', '[']) && fast_glob::glob_match(written, prefix)
                // A crate's name has `-` in its manifest, and `_` in code.
                || self.separator == "::" && written.contains('-') && written.replace('-', "_") == prefix
                || self.spelling.allows(prefix, written)
        })
    }
}

impl Spelling {
    fn allows(self, name: &str, written: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|it| !b"/:_-".contains(it)).map(|it| it.to_ascii_lowercase())
        }
        match self {
            Spelling::Exact => false,
            Spelling::WithoutExtension => name.rsplit_once('.').is_some_and(|it| it.0 == written),
            Spelling::Folded => {
                letters(name).eq(letters(written))
                    || letters(name).eq(super::ruby::telling_parts(written).flat_map(letters))
            }
        }
    }
}
