//! Which of a concept's files give access to which action.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{MAX_FILES, implements, sources};
use crate::lang::{self, Import, Reexport};
use crate::spec::Spec;
use crate::tree::{File, Tree};
use crate::{path, text};

/// Resolves each re-export once, however many actions are asked for.
pub struct Offers<'t> {
    tree: &'t Tree,
    concept: &'t Spec,
    passed_on: FxHashMap<&'t str, Rc<[(&'t Reexport, &'t File)]>>,
}

impl<'t> Offers<'t> {
    pub fn new(tree: &'t Tree, concept: &'t Spec) -> Self {
        Offers { tree, concept, passed_on: FxHashMap::default() }
    }

    /// Whether importing `file` gives access to `action`: as a function, or as a method of something.
    pub fn by(&mut self, file: &'t File, action: &str) -> bool {
        !self.carriers(file, action, &mut FxHashSet::default()).is_empty()
    }

    /// The names under which `file` offers `action`, or the class that has it.
    fn carriers(
        &mut self,
        file: &'t File,
        action: &str,
        above: &mut FxHashSet<&'t str>,
    ) -> Vec<&'t str> {
        if above.len() >= MAX_FILES || !above.insert(file.path()) {
            return Vec::new();
        }
        let outline = lang::outline(self.tree, file);
        let defined =
            outline.symbols.iter().filter(|symbol| symbol.is_public && implements(symbol, action));
        let mut names: Vec<&str> =
            defined.map(|symbol| &**symbol.parent.as_ref().unwrap_or(&symbol.name)).collect();
        if names.is_empty() {
            let offered = outline.reexports.iter().map(|reexport| &*reexport.name);
            names.extend(offered.filter(|name| text::same_name(name, action)));
        }
        if !names.is_empty() || outline.reexports.is_empty() {
            return names;
        }
        let mut below: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for (reexport, source) in self.passed_on(file).iter() {
            let carried =
                below.entry(source.path()).or_insert_with(|| self.carriers(source, action, above));
            if carried.is_empty() {
                continue;
            }
            let original = reexport.import.names().next().unwrap_or(Import::ANY_NAME);
            if *reexport.name == *Import::ANY_NAME {
                names.extend(&*carried);
            } else if carried.contains(&original) || !Import::is_specific(original) {
                names.push(&reexport.name);
            }
        }
        names
    }

    fn passed_on(&mut self, file: &'t File) -> Rc<[(&'t Reexport, &'t File)]> {
        let Offers { tree, concept, .. } = *self;
        let resolve = || {
            let reexports =
                lang::outline(tree, file).reexports.iter().filter(|it| !it.import.is_type_only);
            let all =
                reexports.flat_map(|it| sources(tree, file, it).map(move |source| (it, source)));
            // What lies outside the concept could change without its cached homes being renewed.
            all.filter(|(_, source)| path::is_inside(source.path(), concept.folder())).collect()
        };
        self.passed_on.entry(file.path()).or_insert_with(resolve).clone()
    }
}
