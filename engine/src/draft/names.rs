//! What a draft calls a folder.

use std::collections::{BTreeSet, HashMap};

use heck::ToUpperCamelCase;

use super::markdown::is_plain_name;
use crate::project::Project;
use crate::spec::Kind;
use crate::tree::File;
use crate::{path, text};

pub struct Names<'a> {
    project: &'a Project,
    /// Every folder with code in or below it, under its name as names are compared.
    folders: HashMap<String, Vec<&'a str>>,
    /// The titles that are more than their folder's name, each with that folder.
    qualified: Vec<(String, &'a str)>,
}

impl<'a> Names<'a> {
    pub fn of(project: &'a Project, code: &[&'a File]) -> Names<'a> {
        let holders: BTreeSet<&str> = code.iter().map(|file| path::parent(file.path())).collect();
        let all: BTreeSet<&str> = holders.into_iter().flat_map(path::upwards).collect();
        let mut folders: HashMap<String, Vec<&str>> = HashMap::new();
        for &folder in &all {
            folders.entry(key(path::name(folder))).or_default().push(folder);
        }
        let mut names = Names { project, folders, qualified: Vec::new() };
        let titled = all.into_iter().map(|folder| (names.title(folder), folder));
        names.qualified =
            titled.filter(|(title, folder)| key(title) != key(path::name(folder))).collect();
        names
    }

    fn namesakes(&self, name: &str, folder: &str) -> impl Iterator<Item = &'a str> {
        let all = self.folders.get(&key(name)).into_iter().flatten().copied();
        all.filter(move |other| *other != folder)
    }

    /// The folder's name. Of several with one name, all but the outermost take their parent's too.
    pub fn title(&self, folder: &str) -> String {
        let root = self.project.root().file_name().unwrap_or_default().to_string_lossy();
        let mut parts = path::parts(folder).rev().filter(|part| *part != "src");
        let name = parts.next().unwrap_or(&root);
        let depth = path::parts(folder).count();
        let mut rivals =
            self.namesakes(name, folder).filter(|other| !path::is_inside(folder, other));
        let parent =
            parts.next().filter(|_| rivals.any(|other| path::parts(other).count() <= depth));
        let title = format!("{} {name}", parent.unwrap_or_default()).to_upper_camel_case();
        if title.is_empty() { "Module".into() } else { title }
    }

    /// A name that means `folder` and no other, before and after it has a spec.
    pub fn unique(&self, folder: &str) -> Option<String> {
        let catalog = self.project.catalog();
        let concept = catalog.at(&path::join(folder, Kind::Concept.file_name()));
        let name = concept.map_or_else(|| self.title(folder), |concept| concept.name.clone());
        let saved = catalog.of_kind(Kind::Concept).map(|other| (&*other.name, other.folder()));
        let to_come = self.qualified.iter().map(|(title, other)| (&**title, *other));
        // A package's `src` takes the package's name, and the outer of the two is the one meant.
        let to_come = to_come.filter(|(_, other)| path::inside(other, folder) != Some("src"));
        let mut titles = saved.chain(to_come).filter(|(_, other)| *other != folder);
        let is_near = |other: &str| concept.is_none() && text::is_near_miss(&name, other);
        let is_unique = name.split(' ').all(is_plain_name)
            && (concept.is_some() || text::same_name(&name, path::name(folder)))
            && self.namesakes(&name, folder).next().is_none()
            && !self.folders.keys().any(|other| is_near(other))
            && !titles.any(|(title, _)| key(title) == key(&name) || is_near(title));
        is_unique.then_some(name)
    }
}

fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
