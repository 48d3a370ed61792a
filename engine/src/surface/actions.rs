//! Where a concept's declared actions are in its code.

use std::cell::OnceCell;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::{Offers, symbols};
use crate::lang::{self, MAX_SOURCE_BYTES, Outline, Source};
use crate::project::Project;
use crate::spec::Spec;
use crate::text;
use crate::tree::{File, Tree};

#[derive(Debug, Default, Clone)]
pub struct Home {
    pub is_defined: bool,
    /// Something that is no plain function, such as a UI component, has exactly its name.
    pub is_named: bool,
    /// The file that others import the action from.
    pub door: Option<Box<str>>,
}

/// One for each of the spec's actions, in their order.
#[derive(Default)]
pub struct Homes(pub Vec<Home>);

struct Candidate<'t> {
    file: &'t File,
    may_import: bool,
    is_entry: bool,
}

impl Homes {
    pub fn of(project: &Project, spec: &Spec) -> Arc<Homes> {
        let Some(dir) = project.tree.dir(spec.folder()).filter(|_| !spec.actions.is_empty()) else {
            return Arc::default();
        };
        let head =
            project.head_of(spec.folder()).map_or(0, |head| Source::of(&project.tree, head).digest);
        dir.memo().keyed(project.tree.layout_id() ^ spec.digest ^ head, || {
            Arc::new(Homes::search(project, spec))
        })
    }

    /// Parses as few files as it can: the likely ones first, and only those that name an action
    /// which is still sought.
    fn search(project: &Project, spec: &Spec) -> Homes {
        let tree = &project.tree;
        let may_import =
            |file: &File| spec.public_files.is_none() || spec.lists_as_public(file.path());
        let entries = super::entry_files(project, spec);
        let is_entry = |file: &File| entries.iter().any(|entry| entry.path() == file.path());
        let candidate =
            |file| Candidate { file, may_import: may_import(file), is_entry: is_entry(file) };
        let mut files: Vec<_> = super::parsed_files(project, spec).map(candidate).collect();
        files.sort_by_key(|it| (!it.may_import, !it.is_entry));

        let (sieve, mut offers) = (Sieve::new(spec), Offers::new(tree, spec));
        let mut homes = vec![Home::default(); spec.actions.len()];
        for &Candidate { file, may_import, .. } in &files {
            let is_sought = |home: &Home| !home.is_defined || home.door.is_none() && may_import;
            if !homes.iter().any(is_sought) {
                break;
            }
            for index in sieve.named_in(tree, file).0.iter().copied() {
                let (home, action) = (&mut homes[index], &spec.actions[index].text);
                if !is_sought(home) {
                    continue;
                }
                let mut symbols = lang::outline(tree, file).symbols.iter();
                if home.door.is_none() && may_import && offers.by(file, action) {
                    (home.is_defined, home.door) = (true, Some(file.path().into()));
                }
                home.is_named |= symbols.clone().any(|symbol| *symbol.name == **action);
                home.is_defined |= symbols.any(|symbol| symbols::implements(symbol, action));
            }
        }
        // A file can pass an action on without naming it, and an entry file is the better door.
        for (home, action) in
            homes.iter_mut().zip(&spec.actions).filter(|(home, _)| home.is_defined)
        {
            let passing =
                files.iter().take_while(|it| it.may_import && (it.is_entry || home.door.is_none()));
            let door = passing.map(|it| it.file).find(|file| offers.by(file, &action.text));
            home.door = door.map(|file| file.path().into()).or(home.door.take());
        }
        Homes(homes)
    }
}

/// Tells which actions a file could define, at a fraction of the cost of parsing it.
struct Sieve {
    actions: Vec<String>,
    /// Built when a file has to be searched, which after the first time few have.
    names: OnceCell<Option<AhoCorasick>>,
    key: u64,
}

#[derive(Clone)]
struct NamedActions(Arc<[usize]>);

impl Sieve {
    fn new(spec: &Spec) -> Sieve {
        let actions: Vec<String> =
            spec.actions.iter().map(|action| text::fold(&action.text)).collect();
        Sieve { key: text::digest(&actions.join(" ")), actions, names: OnceCell::new() }
    }

    fn named_in(&self, tree: &Tree, file: &File) -> NamedActions {
        file.memo().keyed(self.key, || {
            let mut bytes = match file.memo().peek::<Outline>() {
                Some(outline) => outline.names().collect::<Vec<_>>().join(" ").into_bytes(),
                None => tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default().into_bytes(),
            };
            bytes.retain(|byte| *byte != b'_');
            bytes.make_ascii_lowercase();
            let names = self
                .names
                .get_or_init(|| AhoCorasick::builder().prefilter(false).build(&self.actions).ok());
            let found = names.iter().flat_map(|names| names.find_overlapping_iter(&bytes));
            // The search by bytes cannot rule these out.
            let always =
                self.actions.iter().positions(|action| names.is_none() || !action.is_ascii());
            let named = found.map(|found| found.pattern().as_usize()).chain(always);
            let named: Vec<usize> = named.sorted_unstable().dedup().collect();
            NamedActions(if named.is_empty() { Arc::default() } else { named.into() })
        })
    }
}
