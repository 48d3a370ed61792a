//! What a name means in one module: an item, a module, or whatever a `use` or a glob leads to.

use super::{Definition, End, Module, Walk, Want};
use crate::lang::Import;
use crate::lang::rust::names::Meaning;

/// These limits bound the work for one name, however its re-exports are tangled.
const MAX_LOOKUPS: usize = 2000;
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    name: &'a str,
    want: Want,
    /// A glob imports only the names that are visible from its own module.
    sees_private: bool,
}

impl<'a> Query<'a> {
    pub(super) fn new(name: &'a str, want: Want) -> Self {
        Query { name, want, sees_private: true }
    }
}

impl<'t> Walk<'t, '_> {
    pub(super) fn lookup(&mut self, module: Module<'t>, query: Query) -> Option<Definition<'t>> {
        let Query { name, want, .. } = query;
        let key = (
            std::ptr::from_ref(module.file?),
            module.inline,
            crate::text::digest(name) ^ want as u64,
        );
        self.lookups += 1;
        if self.lookups > MAX_LOOKUPS
            || self.pending.len() > MAX_DEPTH
            || self.pending.contains(&key)
        {
            return None;
        }
        self.pending.push(key);
        let found = self.choose(module, query);
        self.pending.pop();
        found
    }

    /// With `mod fee; pub use fee::fee;`, a path that ends in `fee` takes the function.
    fn choose(&mut self, module: Module<'t>, query: Query) -> Option<Definition<'t>> {
        let Query { name, want, sees_private } = query;
        let (mut other, mut has_public) = (None, false);
        let entries = self.names(module)?.get(module.file?, module.inline, name).take(MAX_DEPTH);
        for (entry, meaning) in entries.filter(|(entry, _)| sees_private || entry.is_public) {
            let found = match meaning {
                Meaning::Item => Definition::Item(module.file),
                Meaning::Module(declaration) => self.declared(module, declaration),
                Meaning::Use(_) if want == Want::Module && self.declares(module, name) => continue,
                Meaning::Use(path) => self.follow(module, path, want),
            };
            match (found, want) {
                (Definition::Module(_), Want::Module) => return Some(found),
                (Definition::Item(_), Want::Anything) if entry.is_public || !has_public => {
                    return Some(found);
                }
                _ if matches!(other, None | Some(Definition::Missing)) => other = Some(found),
                _ => {}
            }
            has_public |= entry.is_public;
        }
        let is_hidden_module = want == Want::Anything && !has_public;
        if other.is_some() && !is_hidden_module {
            return other;
        }
        let globbed = self.through_globs(
            module,
            Query { sees_private: sees_private && other.is_none(), ..query },
        );
        globbed.filter(|found| other.is_none() || matches!(found, Definition::Item(_))).or(other)
    }

    fn declares(&self, module: Module<'t>, name: &str) -> bool {
        let is_module = |(_, meaning)| matches!(meaning, Meaning::Module(_));
        self.names(module).zip(module.file).is_some_and(|(names, file)| {
            names.get(file, module.inline, name).take(MAX_DEPTH).any(is_module)
        })
    }

    fn follow(&mut self, module: Module<'t>, path: &str, want: Want) -> Definition<'t> {
        match self.path(module, &path.split("::").collect::<Vec<_>>(), want, true) {
            Ok(End { module, item: None }) => Definition::Module(module),
            Ok(End { module, item: Some((_, origin)) }) => Definition::Item(origin.or(module.file)),
            Err(_) => Definition::Item(None),
        }
    }

    pub(super) fn through_globs(
        &mut self,
        module: Module<'t>,
        query: Query,
    ) -> Option<Definition<'t>> {
        let globs = self
            .names(module)?
            .get(module.file?, module.inline, Import::ANY_NAME)
            .take(MAX_LOOKUPS);
        globs.filter(|(entry, _)| query.sees_private || entry.is_public).find_map(|(_, glob)| {
            self.lookups += 1;
            let Meaning::Use(path) = glob else { return None };
            if self.lookups > MAX_LOOKUPS || self.pending.len() > MAX_DEPTH {
                return None;
            }
            // While a glob's own path is followed, this module's globs are not searched again.
            let key = (std::ptr::from_ref(module.file?), module.inline, 0);
            if self.pending.contains(&key) {
                return None;
            }
            self.pending.push(key);
            let source = self.follow(module, path, Want::Module);
            self.pending.pop();
            let Definition::Module(source) = source else { return None };
            let is_ancestor = matches!(path, "self" | "crate") || path.ends_with("super");
            self.lookup(source, Query { sees_private: is_ancestor && query.sees_private, ..query })
        })
    }
}
