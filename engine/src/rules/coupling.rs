//! What a concept's `known coupling` excuses.

use std::sync::Arc;

use crate::memo::Cache;
use crate::project::Project;
use crate::spec::{Dependency, Spec, module_as_path, unaliased};
use crate::tree::Dir;
use crate::{lang, path, text};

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
        let things: Vec<&str> = things(entry, to).collect();
        let is_named =
            |subject| things.iter().any(|thing| names(thing, from, to, subject, is_about_concept));
        let places = project.module_files(to.folder()).filter(|file| file.path() != to.path);
        let mut subjects = (to.owns.iter().map(|owned| Subject::Data(&owned.text)))
            .chain(places.map(|file| Subject::Place(file.path())));
        // A package is imported whole, so to name one of its files is to name it.
        let package = match subject {
            Subject::Place(place) => project.tree.dir(place).filter(|dir| dir.path() == place),
            Subject::Data(_) => None,
        };
        let mut in_package = package.into_iter().flat_map(Dir::files);
        is_named(subject)
            || in_package.any(|file| is_named(Subject::Place(file.path())))
            || is_about_concept
                && !Narrow::remembered(project, from, entry, to, || subjects.any(is_named))
    })
}

/// Which entries name a part of one concept. To find out takes a look at each of its files.
#[derive(Default)]
struct Narrow(Cache<(String, String), bool>);

impl Narrow {
    fn remembered(
        project: &Project,
        from: &Spec,
        entry: &Dependency,
        to: &Spec,
        find: impl FnOnce() -> bool,
    ) -> bool {
        let Some(dir) = project.tree.dir(to.folder()) else { return find() };
        let known = dir.memo().keyed(project.tree.layout_id() ^ to.digest, Arc::<Narrow>::default);
        known.0.get_or(&(from.path.clone(), entry.text.clone()), find)
    }
}

/// The words that could be a path or an owned string: the head, what follows the concept's name in
/// it, and any word of the remark that is an owned string or has a dot or a slash.
fn things<'a>(entry: &'a Dependency, to: &'a Spec) -> impl Iterator<Item = &'a str> {
    let after_concept = entry.names().filter_map(|name| Some(name.split_once(['/', '.'])?.1));
    let what = entry.remark().split("reason:").next().unwrap_or_default();
    let head = Some(&*entry.head).filter(|head| head.contains(' '));
    let words = (head.into_iter().chain([what]))
        .flat_map(|text| text.split([' ', ',', ';', '(', ')', '\n', '"']))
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
