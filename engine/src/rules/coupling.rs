//! What a concept's `known coupling` excuses.

use super::Excuse;
use crate::graph::Crossing;
use crate::project::Project;
use crate::spec::{Dependency, Spec, Status, linked_folder, module_as_path, unaliased};
use crate::tree::{Dir, TreeSlot, digest_of};
use crate::{lang, path, text};

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A file or folder of the other concept.
    Place(&'a str),
    /// A string that it owns.
    Data(&'a str),
}

pub fn excuse_of(project: &Project, crossing: &Crossing<'_>) -> Option<Excuse> {
    excuse(project, crossing.from?, crossing.to, Subject::Place(crossing.place.path()))
}

pub fn excuse(project: &Project, from: &Spec, to: &Spec, subject: Subject<'_>) -> Option<Excuse> {
    let excuse = |entry: &Dependency| match entry.status {
        Some(Status::Keep) => Excuse::KeptCoupling,
        _ => Excuse::KnownCoupling,
    };
    covering(project, from, to, subject).map(excuse).max()
}

pub fn covering<'a>(
    project: &'a Project,
    from: &'a Spec,
    to: &'a Spec,
    subject: Subject<'a>,
) -> impl Iterator<Item = &'a Dependency> {
    from.couplings.iter().filter(move |entry| covers(project, from, entry, to, subject))
}

/// The file or folder of another concept that the entry names, as it is written, with that concept.
/// It need not exist any more. An entry in plain prose names none.
pub fn named_path<'a>(
    project: &'a Project,
    from: &Spec,
    entry: &'a Dependency,
) -> Option<(&'a Spec, &'a str)> {
    let concepts = project.catalog().named_by(entry, &from.path).concepts;
    let path = |to: &Spec| path_in(entry, from, to).or_else(|| whole_folder(entry, from, to));
    let of_named = concepts.into_iter().find_map(|to| Some((&**to, path(to)?)));
    of_named.or_else(|| {
        let mut words = entry.text.split(is_separator).filter(|word| word.contains('/'));
        words.find_map(|word| {
            let places =
                path::upwards(from.folder()).map(|folder| path::join(folder, unaliased(word)));
            let to =
                places.filter_map(|place| project.owner(&place)).find(|to| !to.surrounds(from))?;
            Some((&**to, path_in(entry, from, to)?))
        })
    })
}

/// The path with which the entry names all of `to`, as `../orders/` does.
fn whole_folder<'a>(entry: &'a Dependency, from: &Spec, to: &Spec) -> Option<&'a str> {
    // With an owned string, the path only says whose string it is.
    if things(entry, from, to).any(|thing| is_owned(thing, to)) {
        return None;
    }
    let mut paths = entry.names().map(first_word).chain(links(entry, from, to));
    paths.find(|path| is_folder_of(path, from, to))
}

fn is_folder_of(written: &str, from: &Spec, to: &Spec) -> bool {
    let mut places =
        path::upwards(from.folder()).map(|folder| path::join(folder, unaliased(written)));
    written.contains('/') && places.any(|place| place == to.folder())
}

/// Where the links in the entry's head lead, if that is code. A link with the concept's name as its
/// label stands for the concept.
fn links<'a>(entry: &'a Dependency, from: &Spec, to: &Spec) -> impl Iterator<Item = &'a str> {
    let names = entry.names.iter().filter(move |name| !is_concept(&name.text, to));
    let links = names.filter_map(|name| name.link.as_deref()?.split(['#', '?']).next());
    links.filter(move |link| {
        let is_plain_path = !link.ends_with(".md") && !link.contains(['%', '\\']);
        is_plain_path && linked_folder(link, &from.path).is_some()
    })
}

fn is_concept(name: &str, to: &Spec) -> bool {
    text::same_name(name, &to.name) || text::same_name(name, path::name(to.folder()))
}

fn is_owned(word: &str, to: &Spec) -> bool {
    to.owns.iter().any(|owned| owned.text == word)
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

/// What the entry says that can only be a path into `to`: `Orders/repository`, `repository.ts` or
/// `shop.orders.repository`. `Orders.getTotal` and "and/or" are no paths.
fn path_in<'a>(entry: &'a Dependency, from: &Spec, to: &Spec) -> Option<&'a str> {
    let before_reason = entry.text.split("reason:").next().unwrap_or_default();
    let words =
        before_reason.split(is_separator).map(|word| word.trim_end_matches(['.', ':', '\'']));
    words.chain(links(entry, from, to)).find(|word| {
        let as_path = if word.contains('/') { word.to_string() } else { module_as_path(word) };
        let folders = path::upwards(path::parent(to.folder())).chain([from.folder()]);
        let mut places = folders.map(|folder| path::join(folder, unaliased(&as_path)));
        let is_member = !word.contains('/') && word.matches('.').count() < 2;
        word.split_once('/').is_some_and(|(first, rest)| {
            is_concept(first, to) && rest.starts_with(char::is_lowercase)
        }) || lang::of(word).is_some()
            && word.starts_with(char::is_lowercase)
            && !word.contains('/')
            || !is_member
                && places.any(|place| {
                    path::inside(&place, to.folder()).is_some_and(|rest| !rest.is_empty())
                })
    })
}

fn is_separator(c: char) -> bool {
    matches!(c, ' ' | ',' | ';' | '(' | ')' | '\n' | '"')
}

/// An entry excuses the files, folders and strings of `to` that it names. If it names none of
/// them, but the concept, it excuses all.
fn covers(
    project: &Project,
    from: &Spec,
    entry: &Dependency,
    to: &Spec,
    subject: Subject<'_>,
) -> bool {
    // To tell whether an entry names a part of the concept takes a look at each of its files.
    static NAMES_A_PART: TreeSlot<u64, bool> = TreeSlot::new();
    let is_about_concept = project
        .catalog()
        .named_by(entry, &from.path)
        .concepts
        .iter()
        .any(|named| named.path == to.path);
    let key = || digest_of((&from.path, &entry.text, &to.path, to.digest, is_about_concept));
    let things: Vec<&str> = things(entry, from, to).collect();
    let is_named =
        |subject| things.iter().any(|thing| names(thing, from, to, subject, is_about_concept));
    let names_a_part = || {
        let places = project.module_files(to.folder()).filter(|file| file.path() != to.path);
        let data = to.owns.iter().map(|owned| Subject::Data(&owned.text));
        data.chain(places.map(|file| Subject::Place(file.path()))).any(is_named)
    };
    // A package is imported whole, so to name one of its files is to name it.
    let package = match subject {
        Subject::Place(place) => project.tree.dir(place).filter(|dir| dir.path() == place),
        Subject::Data(_) => None,
    };
    let mut in_package = package.into_iter().flat_map(Dir::files);
    is_named(subject)
        || in_package.any(|file| is_named(Subject::Place(file.path())))
        || is_about_concept
            && path_in(entry, from, to).is_none()
            && !NAMES_A_PART.get(&project.tree, &key(), names_a_part)
}

/// The words that could be a path or an owned string: the head, its links, what follows the
/// concept's name in a path, and any word of the remark that is an owned string or has a dot or a slash.
fn things<'a>(entry: &'a Dependency, from: &Spec, to: &Spec) -> impl Iterator<Item = &'a str> {
    let names = entry.names().filter(move |name| !is_folder_of(first_word(name), from, to));
    let after_concept = names.clone().filter_map(|name| Some(name.split_once(['/', '.'])?.1));
    // Bare words may follow a path, as in "Orders/repository reads lines".
    let after_concept = after_concept.flat_map(|rest| [rest, first_word(rest)]);
    let what = entry.remark().split("reason:").next().unwrap_or_default();
    let head = Some(&*entry.head).filter(|head| head.contains(' '));
    let words = (head.into_iter().chain([what]))
        .flat_map(|text| text.split(is_separator))
        .map(|word| word.trim_matches(['.', ':', '\'']))
        .filter(move |word| word.contains(['/', '.']) || is_owned(word, to));
    let words = words.flat_map(move |word| {
        let in_concept = word.split_once('/').filter(|(first, _)| is_concept(first, to));
        std::iter::once(word).chain(in_concept.map(|(_, rest)| rest))
    });
    names
        .filter(move |name| !is_concept(name, to))
        .chain(after_concept)
        .chain(links(entry, from, to))
        .chain(words)
}

fn names(
    thing: &str,
    from: &Spec,
    to: &Spec,
    subject: Subject<'_>,
    is_about_concept: bool,
) -> bool {
    match subject {
        Subject::Data(owned) => {
            owned == thing || is_about_concept && owned.rsplit('.').next() == Some(thing)
        }
        Subject::Place(place) => {
            let without_extension = place.rsplit_once('.').map_or(place, |(stem, _)| stem);
            let is_at = |named: String| {
                named != to.folder()
                    && path::is_inside(&named, to.folder())
                    && (path::is_inside(place, &named)
                        || path::is_inside(&named, without_extension))
            };
            let own_folders =
                [to.folder(), path::parent(place)].into_iter().filter(|_| is_about_concept);
            let source_roots = path::upwards(path::parent(to.folder()));
            let mut folders = source_roots.chain([from.folder()]).chain(own_folders);
            // An import may write `.js` for a `.ts`.
            let stem = thing.rsplit_once('.').filter(|_| lang::is_source(thing));
            let as_module = module_as_path(thing);
            let forms = [thing, stem.map_or(&*as_module, |(stem, _)| stem)].map(unaliased);
            folders.any(|folder| forms.iter().any(|form| is_at(path::join(folder, form))))
        }
    }
}
