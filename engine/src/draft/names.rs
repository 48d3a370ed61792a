//! What a draft calls a folder.

use std::collections::{BTreeSet, HashMap};

use heck::ToUpperCamelCase;

use super::markdown::is_plain_name;
use crate::modules::layout;
use crate::project::Project;
use crate::spec::Kind;
use crate::{path, text};

pub struct Names<'a> {
    /// The name of the project's folder.
    root: String,
    /// Every folder with code in or below it, under its name as names are compared.
    folders: HashMap<String, Vec<&'a str>>,
    /// The same for the titles of concepts, and for those to come that are more than a folder's name.
    titles: HashMap<String, Vec<&'a str>>,
}

impl<'a> Names<'a> {
    pub fn of(project: &'a Project, drafted: &BTreeSet<&'a str>) -> Names<'a> {
        let concepts = project.catalog().of_kind(Kind::Concept);
        let with_code = layout::folders_with_code(&project.tree);
        let all = BTreeSet::from_iter(with_code.chain(drafted.iter().copied()));
        let mut folders: HashMap<String, Vec<&str>> = HashMap::new();
        for &folder in &all {
            folders.entry(key(path::name(folder))).or_default().push(folder);
        }
        let root = project.root().file_name().unwrap_or_default().to_string_lossy().into();
        let mut names = Names { root, folders, titles: HashMap::new() };
        let to_come = all.into_iter().map(|folder| (key(&names.title(folder)), folder));
        let to_come = Vec::from_iter(to_come.filter(|(title, it)| *title != key(path::name(it))));
        let saved = concepts.filter(|concept| !drafted.contains(concept.folder()));
        for (title, folder) in saved.map(|it| (key(&it.name), it.folder())).chain(to_come) {
            names.titles.entry(title).or_default().push(folder);
        }
        names
    }

    fn namesakes(&self, name: &str, folder: &str) -> impl Iterator<Item = &'a str> {
        let all = self.folders.get(&key(name)).into_iter().flatten().copied();
        all.filter(move |other| *other != folder)
    }

    /// The folder's name. Of several with one name, all but the outermost take their parent's too.
    pub fn title(&self, folder: &str) -> String {
        let mut parts = path::parts(folder).rev().filter(|part| *part != "src");
        let name = parts.next().unwrap_or(&self.root);
        let depth = path::parts(folder).count();
        let mut rivals =
            self.namesakes(name, folder).filter(|other| !path::is_inside(folder, other));
        let parent =
            parts.next().filter(|_| rivals.any(|other| path::parts(other).count() <= depth));
        let title = format!("{} {name}", parent.unwrap_or_default()).to_upper_camel_case();
        if title.is_empty() { "Module".into() } else { title }
    }

    /// A name that means `folder` and no other, before and after it has a spec. `title` is that of
    /// its concept, if it is one.
    pub fn unique(&self, folder: &str, title: Option<&str>) -> Option<String> {
        let name = title.map_or_else(|| self.title(folder), String::from);
        let own_key = key(&name);
        // A package's `src` takes the package's name, and the outer of the two is the one meant.
        let is_rival = |other: &&str| !matches!(path::inside(other, folder), Some("" | "src"));
        let is_near = |other: &String| {
            other.bytes().next() == own_key.bytes().next()
                && other.len().abs_diff(own_key.len()) <= 2
                && text::is_near_miss(&name, other)
        };
        let is_unique = name.split(' ').all(is_plain_name)
            && (title.is_some() || text::same_name(&name, path::name(folder)))
            && self.namesakes(&name, folder).next().is_none()
            && !self.titles.get(&own_key).into_iter().flatten().any(is_rival)
            && (title.is_some() || !self.folders.keys().chain(self.titles.keys()).any(is_near));
        is_unique.then_some(name)
    }
}

fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
