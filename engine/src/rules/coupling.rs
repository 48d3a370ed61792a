//! What a concept's `known coupling` excuses.

use crate::project::Project;
use crate::spec::{Dependency, Spec};
use crate::{path, text};

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A file or folder of the other concept.
    Place(&'a str),
    /// A string that it owns.
    Data(&'a str),
}

/// An entry excuses the files, folders and strings of `to` that it names. If it names none of
/// them, but the concept, it excuses all.
pub fn covers(project: &Project, from: &Spec, to: &Spec, subject: Subject<'_>) -> bool {
    from.couplings.iter().any(|entry| {
        let is_about_concept = project
            .catalog()
            .named_by(entry, &from.path)
            .concepts
            .iter()
            .any(|named| named.path == to.path);
        let is_named = |subject| {
            things(entry, to).any(|thing| names(thing, from, to, subject, is_about_concept))
        };
        let places = project.module_files(to.folder()).filter(|file| file.path() != to.path);
        let mut subjects = (to.owns.iter().map(|owned| Subject::Data(&owned.text)))
            .chain(places.map(|file| Subject::Place(file.path())));
        is_named(subject) || is_about_concept && !subjects.any(is_named)
    })
}

/// The words that could be a path or an owned string: the head, what follows the concept's name in
/// it, and any word of the remark that is an owned string or has a dot or a slash.
fn things<'a>(entry: &'a Dependency, to: &'a Spec) -> impl Iterator<Item = &'a str> {
    let after_concept = entry.names().filter_map(|name| Some(name.split_once(['/', '.'])?.1));
    let what = entry.remark().split("reason:").next().unwrap_or_default();
    let words = what
        .split([' ', ',', ';', '(', ')', '\n', '"'])
        .map(|word| word.trim_matches(['.', ':', '\'']));
    let is_thing =
        |word: &&str| word.contains(['/', '.']) || to.owns.iter().any(|owned| owned.text == *word);
    let is_concept = |name: &&str| {
        text::same_name(name, &to.name) || text::same_name(name, path::name(to.folder()))
    };
    entry
        .names()
        .filter(move |name| !is_concept(name))
        .chain(after_concept)
        .chain(words.filter(is_thing))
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
                    && (path::is_inside(place, &named) || without_extension == named)
            };
            let own_folders =
                [to.folder(), path::parent(place)].into_iter().filter(|_| is_about_concept);
            let mut folders =
                ["", from.folder(), path::parent(to.folder())].into_iter().chain(own_folders);
            let as_module = thing.replace("::", "/").replace('.', "/");
            folders.any(|folder| {
                is_at(path::join(folder, thing)) || is_at(path::join(folder, &as_module))
            })
        }
    }
}
