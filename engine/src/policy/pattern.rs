//! A pattern as a rule writes it: a path, a glob or a package, perhaps after `!`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::glob::Glob;
use crate::lang::{self, PACKAGE_PREFIX, Package};
use crate::tree::{File, Tree};

/// `pkg:*` stands for every package but the language's own.
const ANY_PACKAGE: &str = "*";

const MAX_BYTES: usize = 500;

/// The limit on what the choices in braces multiply to.
const MAX_CHOICES: usize = 200;

#[derive(Debug, Clone)]
pub struct Pattern {
    /// It lacks the `!`.
    pub text: String,
    pub line: u32,
    pub is_negated: bool,
    /// One for each choice in braces.
    pub(super) globs: Vec<Arc<Glob>>,
    packages: Vec<String>,
}

impl Pattern {
    /// An error completes "… is no pattern, since".
    pub fn parse(written: &str, line: u32) -> Result<Pattern, String> {
        let negated = written.trim().strip_prefix('!');
        let text = negated.unwrap_or(written).trim();
        if text.len() > MAX_BYTES {
            return Err(format!("it is longer than the limit of {MAX_BYTES} bytes"));
        }
        // A package of PHP is a namespace.
        let text =
            &if text.starts_with(PACKAGE_PREFIX) { text.replace('\\', "/") } else { text.into() };
        if text.contains('\\') {
            return Err("paths are written with `/`".into());
        }
        let package = text.strip_prefix(PACKAGE_PREFIX).map(str::trim);
        let choices = expand(package.unwrap_or(text))?;
        if choices.iter().any(String::is_empty) {
            return Err("it names nothing".into());
        }
        let globs = choices.iter().map(|choice| Glob::parse(choice).map(Arc::new));
        let globs = globs.collect::<Result<Vec<_>, _>>()?;
        if package.is_some() && globs.iter().any(|glob| glob.has_captures) {
            return Err("a package's name cannot hold a `{name}`".into());
        }
        if let Some(cause) =
            choices.iter().filter(|_| package.is_some()).find_map(|it| why_no_package(it))
        {
            return Err(cause.into());
        }
        let trimmed = |name: &String| name.trim_end_matches("/**").trim_end_matches('/').into();
        let (globs, packages) = match package {
            Some(_) => (Vec::new(), choices.iter().map(trimmed).collect()),
            None => (globs, Vec::new()),
        };
        Ok(Pattern { text: text.into(), line, is_negated: negated.is_some(), globs, packages })
    }

    /// All in and below the folder at `path`.
    pub fn folder(path: &str, line: u32) -> Pattern {
        let text = if path.is_empty() { "**" } else { path }.into();
        let globs = vec![Glob::folder(path).into()];
        Pattern { text, line, is_negated: false, globs, packages: Vec::new() }
    }

    pub fn negated(self) -> Pattern {
        Pattern { is_negated: true, ..self }
    }

    /// A pattern that matches what either does, and is shown as this one.
    pub fn or(mut self, other: Pattern) -> Pattern {
        self.globs.extend(other.globs);
        self
    }

    pub fn is_package(&self) -> bool {
        !self.packages.is_empty()
    }

    /// Whether it has several matches even once each `{name}` has a value.
    pub fn has_several_matches(&self) -> bool {
        self.globs.len() > 1 || self.globs.iter().any(|glob| glob.has_wildcard())
    }

    pub(super) fn capture_names(&self) -> impl Iterator<Item = &str> {
        self.globs.iter().flat_map(|glob| glob.capture_names())
    }

    /// The start of the package's path that it names.
    pub fn part_of<'p>(&self, package: &'p Package) -> Option<&'p str> {
        self.packages.iter().find_map(|name| {
            if name == ANY_PACKAGE {
                return package.is_third_party.then(|| package.name());
            }
            if !package.may_be_spelled(name) {
                return None;
            }
            package.prefixes().find(|prefix| package.is_spelled(prefix, name))
        })
    }

    /// Whether an import of everything may bring in what it names.
    pub fn may_come_with(&self, package: &Package) -> bool {
        self.packages.iter().any(|name| package.may_bring(name))
    }

    /// Whether it could name an import with this specifier, if that leads into the project.
    pub fn may_name_own(&self, specifier: &str) -> bool {
        self.package_names().any(|name| Package::may_start_alike(specifier, name))
    }

    /// The packages that it names, which `pkg:*` does not.
    pub(super) fn package_names(&self) -> impl Iterator<Item = &String> {
        self.packages.iter().filter(|name| *name != ANY_PACKAGE)
    }

    /// Whether it covers any file that `is_wanted`.
    pub fn finds_file<'t>(&self, tree: &'t Tree, is_wanted: &dyn Fn(&'t File) -> bool) -> bool {
        self.globs.iter().any(|glob| glob.finds(tree.top(), is_wanted))
    }

    /// All that it covers, by path.
    pub fn files<'t>(&self, tree: &'t Tree) -> Vec<&'t File> {
        let files = RefCell::new(BTreeMap::new());
        self.finds_file(tree, &|file| {
            files.borrow_mut().insert(file.path(), file);
            false
        });
        files.into_inner().into_values().collect()
    }

    /// One pattern for each choice in its braces. They keep its text.
    pub(super) fn choices(&self) -> impl Iterator<Item = Pattern> {
        let globs = self.globs.iter().map(|glob| (vec![glob.clone()], Vec::new()));
        let packages = self.packages.iter().map(|name| (Vec::new(), vec![name.clone()]));
        globs.chain(packages).map(|(globs, packages)| Pattern {
            text: self.text.clone(),
            globs,
            packages,
            ..*self
        })
    }

    /// Whether it could pick out a part of one match of `other`.
    pub(super) fn may_split(&self, other: &Pattern) -> bool {
        let mut pairs = itertools::iproduct!(&self.globs, &other.globs);
        pairs.any(|(ours, theirs)| ours.specificity > theirs.specificity && ours.may_meet(theirs))
    }

    /// Whether it could be the more specific of the two for some file.
    pub(super) fn may_outrank(&self, other: &Pattern) -> bool {
        let mut pairs = itertools::iproduct!(&self.globs, &other.globs);
        pairs.any(|(ours, theirs)| ours.specificity >= theirs.specificity && ours.may_meet(theirs))
    }

    /// Whether it covers all that `other` could. In doubt it does not.
    pub(super) fn covers(&self, other: &Pattern) -> bool {
        let has_glob = |glob: &Arc<Glob>| self.globs.iter().any(|ours| ours.covers(glob));
        let has_package = |name: &String| {
            let mut rests = self.packages.iter().filter_map(|ours| name.strip_prefix(ours));
            rests.any(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.']))
                || self.packages.iter().any(|ours| ours == ANY_PACKAGE)
                    && !lang::may_be_standard(name)
        };
        other.globs.iter().all(has_glob) && other.packages.iter().all(has_package)
    }
}

fn why_no_package(name: &str) -> Option<&'static str> {
    let (scheme, rest) = name
        .split_once(':')
        .filter(|(_, rest)| !rest.starts_with([':', '/']))
        .unwrap_or(("", name));
    if name.contains(|c: char| c == ',' || c.is_whitespace()) {
        Some("each package needs a pattern of its own")
    } else if scheme.contains('.') || rest.starts_with(['.', '/']) || name.ends_with(['.', ':']) {
        Some("a package is named as the code imports it")
    } else if !name.contains("://") && (rest.rfind('@') > Some(0) || name.contains(['=', '<', '>']))
    {
        Some("a package is named without its version")
    } else {
        None
    }
}

/// "a.{ts,js}" as "a.ts" and "a.js". Braces without a comma stay.
pub fn expand(text: &str) -> Result<Vec<String>, String> {
    let (mut open, mut group) = (Vec::new(), None);
    for (at, mark) in text.match_indices(['{', ',', '}']) {
        match (mark, open.last_mut()) {
            ("{", _) => open.push(vec![at]),
            (",", Some(cuts)) => cuts.push(at),
            ("}", Some(cuts)) => {
                cuts.push(at);
                group = open.pop().filter(|cuts| cuts.len() > 2).or(group);
            }
            _ => {}
        }
    }
    let Some(cuts) = group else { return Ok(vec![text.into()]) };
    let (before, after) = (&text[..cuts[0]], &text[cuts[cuts.len() - 1] + 1..]);
    let mut choices = Vec::new();
    for pair in cuts.windows(2) {
        choices.extend(expand(&[before, text[pair[0] + 1..pair[1]].trim(), after].concat())?);
        if choices.len() > MAX_CHOICES {
            return Err(format!("its braces give more than the limit of {MAX_CHOICES} choices"));
        }
    }
    Ok(choices)
}
