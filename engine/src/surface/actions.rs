//! Where a concept's declared actions are in its code.

use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::symbols;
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
        let mut files: Vec<&File> = super::parsed_files(project, spec).collect();
        files.sort_by_cached_key(|file| (!may_import(file), !is_entry(file)));

        let sieve = Sieve::new(spec);
        let mut homes = vec![Home::default(); spec.actions.len()];
        for &file in &files {
            let is_sought =
                |home: &Home| !home.is_defined || home.door.is_none() && may_import(file);
            if !homes.iter().any(is_sought) {
                break;
            }
            for index in sieve.named_in(tree, file).0.iter().copied() {
                let (home, action) = (&mut homes[index], &spec.actions[index].text);
                if !is_sought(home) {
                    continue;
                }
                let mut symbols = lang::outline(tree, file).symbols.iter();
                if home.door.is_none()
                    && may_import(file)
                    && symbols::offers(tree, spec, file, action)
                {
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
            let passing = files
                .iter()
                .take_while(|file| may_import(file) && (is_entry(file) || home.door.is_none()));
            let door =
                passing.copied().find(|file| symbols::offers(tree, spec, file, &action.text));
            home.door = door.map(|file| file.path().into()).or(home.door.take());
        }
        Homes(homes)
    }
}

/// Tells which actions a file could define, at a fraction of the cost of parsing it.
struct Sieve {
    names: Option<AhoCorasick>,
    /// The actions that the search by bytes cannot rule out.
    always: Vec<usize>,
    key: u64,
}

#[derive(Clone)]
struct NamedActions(Arc<[usize]>);

impl Sieve {
    fn new(spec: &Spec) -> Sieve {
        let folded: Vec<String> =
            spec.actions.iter().map(|action| text::fold(&action.text)).collect();
        let names = AhoCorasick::builder().prefilter(false).build(&folded).ok();
        let always =
            (0..folded.len()).filter(|index| names.is_none() || !folded[*index].is_ascii());
        Sieve { always: always.collect(), names, key: text::digest(&folded.join(" ")) }
    }

    fn named_in(&self, tree: &Tree, file: &File) -> NamedActions {
        file.memo().keyed(self.key, || {
            let mut bytes = match file.memo().peek::<Outline>() {
                Some(outline) => outline.names().collect::<Vec<_>>().join(" ").into_bytes(),
                None => tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default().into_bytes(),
            };
            bytes.retain(|byte| *byte != b'_');
            bytes.make_ascii_lowercase();
            let found = self.names.iter().flat_map(|names| names.find_overlapping_iter(&bytes));
            let mut named: Vec<usize> = found
                .map(|found| found.pattern().as_usize())
                .chain(self.always.iter().copied())
                .collect();
            named.sort_unstable();
            named.dedup();
            NamedActions(if named.is_empty() { Arc::default() } else { named.into() })
        })
    }
}
