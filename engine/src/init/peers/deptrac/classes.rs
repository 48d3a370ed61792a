//! The classes that Deptrac sorts into layers, and those that could be added beside them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rayon::prelude::*;

use super::settings::{ROOT, Settings};
use crate::graph::{self, Target};
use crate::init::peers::paths::{self, Expression, Regex, Spared};
use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::path;
use crate::tree::Tree;

/// The name of a class that is not there yet.
const NEW: &str = "X";

#[derive(Default)]
pub struct Class {
    pub name: String,
    /// It is `None` if Deptrac does not read the file, and so knows only the name.
    pub file: Option<String>,
    /// `class`, `interface`, `trait` or `enum`, where Deptrac reads the file.
    pub kind: String,
    /// A tag keeps it from other layers.
    pub is_internal: bool,
}

impl Class {
    pub fn outside(name: &str) -> Class {
        Class { name: name.replace('/', "\\"), ..Class::default() }
    }
}

pub struct Classes<'t> {
    pub files: Vec<&'t str>,
    /// The class of each file, and for each folder one that could be added to it.
    pub by_place: BTreeMap<&'t str, Class>,
    /// Each namespace at which the names start to follow the folders, with its folder.
    pub roots: BTreeSet<(String, &'t str)>,
    /// The outside classes that the code uses today, with slashes.
    pub imported: BTreeSet<String>,
    pub unread: Spared<'t>,
}

/// The expression between PHP's delimiters, and whether it ignores case.
pub fn undelimited(written: &str) -> Option<(&str, bool)> {
    let opener =
        written.chars().next().filter(|it| it.is_ascii_punctuation() && !"*?\\.".contains(*it))?;
    let closer = "({[<".find(opener).map_or(opener, |at| char::from(b")}]>"[at]));
    let (source, flags) = written[1..].rsplit_once(closer)?;
    flags.chars().all(|it| "imsxuADUn".contains(it)).then_some((source, flags.contains('i')))
}

impl<'t> Classes<'t> {
    /// An error reads as a clause.
    pub fn of(tree: &'t Tree, settings: &Settings) -> Result<Classes<'t>, String> {
        // What has no delimiters is a piece of the path.
        let sources = settings.exclude_files.iter().map(|it| match undelimited(it) {
            Some((source, true)) => ["(?i)", source].concat(),
            Some((source, false)) => source.into(),
            None => regex::escape(it),
        });
        let sources = Vec::from_iter(sources);
        let excludes: Vec<Regex> =
            sources.iter().map(|it| paths::matcher(it)).collect::<Result<_, _>>()?;
        let folders = settings.folders();
        let is_read = |file: &str| {
            let is_excluded = |text: &str| excludes.iter().any(|it| it.is_match(text.as_bytes()));
            let mut inside = folders.iter().filter_map(|it| path::inside(file, it));
            inside.any(|it| !is_excluded(it)) && !is_excluded(&[ROOT, file].concat())
        };
        let tags =
            ["@deptrac-internal"].into_iter().chain(settings.analyser["internal_tag"].as_str());
        let tags = Vec::from_iter(tags);

        let mut files = paths::files_like(tree, "", "a.php");
        files.sort_unstable();
        let classes =
            files.par_iter().filter_map(|it| Some((*it, read(tree, it, is_read(it), &tags)?)));
        let mut by_place: BTreeMap<&str, Class> = classes.collect();
        let (mut later, mut roots) = (BTreeMap::new(), BTreeSet::new());
        for (file, class) in by_place.iter().filter(|(_, it)| it.name.contains('\\')) {
            let name = class.name.replace('\\', "/");
            let namespaces = path::upwards(path::parent(&name)).chain(std::iter::repeat(""));
            let levels = Vec::from_iter(path::upwards(path::parent(file)).zip(namespaces));
            for &(folder, namespace) in &levels {
                later.entry(folder).or_insert_with(|| path::join(namespace, NEW));
            }
            let root = levels
                .into_iter()
                .find(|(a, b)| path::name(a) != path::name(b) || !b.contains('/'));
            roots.extend(root.map(|(folder, namespace)| (namespace.to_string(), folder)));
        }
        for folder in files.iter().flat_map(|it| path::upwards(it).skip(1)) {
            by_place.entry(folder).or_insert_with(|| {
                let file = Some(path::join(folder, &format!("{NEW}.php"))).filter(|it| is_read(it));
                let kind = file.as_ref().map_or("", |_| "class").into();
                Class { file, kind, ..Class::outside(later.get(folder).map_or(NEW, |it| it)) }
            });
        }

        let edges = files.par_iter().filter(|it| is_read(it)).filter_map(|it| tree.file(it));
        let edges = edges.flat_map_iter(|it| graph::edges(tree, it));
        let outside =
            edges.filter(|it| matches!(it.target, Target::Outside) && it.package().is_some());
        let hints = sources.iter().filter_map(|it| Expression::plain(it).ok());
        let hints = Vec::from_iter(hints.flat_map(|it| it.patterns("")));
        Ok(Classes {
            imported: outside.map(|it| it.import.specifier().replace('\\', "/")).collect(),
            unread: Spared::of(&files, is_read, &hints),
            files,
            by_place,
            roots,
        })
    }

    /// Each of the outside classes in `names`, and for each namespace one that could be in it.
    pub fn outside(names: impl Iterator<Item = String>) -> BTreeMap<String, Class> {
        let mut all = BTreeMap::new();
        for name in names {
            for namespace in path::upwards(&name).skip(1).filter(|it| !it.is_empty()) {
                all.insert(namespace.to_string(), Class::outside(&path::join(namespace, NEW)));
            }
            all.entry(name).or_insert_with_key(|name| Class::outside(name));
        }
        all
    }

    /// A class that could be in `namespace`, unless that is the project's own.
    pub fn outside_in(&self, namespace: &str) -> Option<String> {
        let is_own =
            self.roots.iter().any(|it| !it.0.is_empty() && path::is_inside(namespace, &it.0));
        (!is_own).then(|| path::join(namespace, NEW))
    }
}

fn read(tree: &Tree, path: &str, is_read: bool, tags: &[&str]) -> Option<Class> {
    static DECLARATION: LazyLock<Option<Regex>> = LazyLock::new(|| {
        paths::matcher(r"(?m)(?:^|[;\]])\s*(?:(?:final|abstract|readonly)\s+)*(class|interface|trait|enum)\s+\w").ok()
    });
    let file = tree.file(path)?;
    let name = lang::of(path)?.specifier(tree, "", file);
    if !is_read {
        return Some(Class { name, ..Class::default() });
    }
    let text = tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default();
    let keyword = DECLARATION.as_ref()?.captures(text.as_bytes()).and_then(|it| it.get(1));
    let (before, kind) = keyword.map_or(("", ""), |it| (&text[..it.start()], &text[it.range()]));
    let comment = before.rsplit_once("/**").map_or("", |it| it.1);
    let is_internal = comment.split([' ', '\t', '\r', '\n', '*']).any(|word| tags.contains(&word));
    Some(Class { name, file: Some(path.into()), kind: kind.into(), is_internal })
}
