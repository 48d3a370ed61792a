//! Follows a path as far as its own file can: through inline modules and names that it imported.

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{MAX_SEGMENTS, Path, Syntax};
use crate::lang::reader::is_capitalised;

/// The most scopes and aliases that one path may pass through.
const MAX_STEPS: usize = 64;
const MAX_PATH_BYTES: usize = 400;

#[derive(Clone, Copy)]
enum Binding {
    Inline(usize),
    FileModule,
    Use(usize),
}

pub struct Scopes<'s, 'a> {
    syntax: &'s Syntax<'a>,
    bindings: FxHashMap<(usize, &'a str), Binding>,
    /// The modules with a `use super::*`.
    super_globs: FxHashSet<usize>,
    items: FxHashSet<(usize, &'a str)>,
}

/// A path as the top of the file would write it.
pub struct Anchored<'a> {
    pub path: Path<'a>,
    /// Whether the path names something in this file.
    pub is_local: bool,
    /// The `use` that it starts from, and how many segments it adds to that.
    pub through: Option<(usize, usize)>,
}

impl<'s, 'a> Scopes<'s, 'a> {
    pub fn new(syntax: &'s Syntax<'a>) -> Self {
        let (mut bindings, mut super_globs) = (FxHashMap::default(), FxHashSet::default());
        for (index, leaf) in syntax.uses.iter().enumerate() {
            if leaf.path == ["super", "*"] {
                super_globs.insert(leaf.scope);
            // After `use pay::pay`, a path that starts with `pay` still means the crate.
            } else if leaf.path.first() != Some(&leaf.name) && leaf.name != "*" {
                bindings.entry((leaf.scope, leaf.name)).or_insert(Binding::Use(index));
            }
        }
        for module in syntax.items.iter().filter(|item| item.keyword == "mod") {
            let binding = module.inner.map_or(Binding::FileModule, Binding::Inline);
            bindings.insert((module.scope, module.name), binding);
        }
        let items = syntax.items.iter().filter(|item| item.owner.is_none());
        let items = items.map(|item| (item.scope, item.name)).collect();
        Scopes { syntax, bindings, super_globs, items }
    }

    /// Returns `None` if the path leads into a cycle, or is longer than any real one.
    pub fn anchor(&self, scope: usize, path: &[&'a str]) -> Option<Anchored<'a>> {
        let anchored = self.anchor_within(scope, path, &mut { MAX_STEPS })?;
        (anchored.path.iter().map(|name| name.len()).sum::<usize>() <= MAX_PATH_BYTES)
            .then_some(anchored)
    }

    fn anchor_within(
        &self,
        scope: usize,
        path: &[&'a str],
        steps: &mut usize,
    ) -> Option<Anchored<'a>> {
        let outside = |path: Path<'a>| Some(Anchored { path, is_local: false, through: None });
        let (mut scope, mut rest) = (scope, path);
        match *path.first()? {
            "" | "crate" => return outside(path.to_vec()),
            "self" | "super" => {
                scope = self.syntax.scopes[scope].module;
                rest = rest.strip_prefix(&["self"]).unwrap_or(rest);
                while let ["super", above @ ..] = rest {
                    let Some(parent) = self.parent_module(scope) else {
                        return outside(rest.to_vec());
                    };
                    (scope, rest) = (parent, above);
                }
            }
            head => match self.find(scope, head) {
                Some((holder, _)) => scope = holder,
                None if (is_capitalised(head) || path.len() == 1) && self.defines(scope, head) => {}
                None => return outside(path.to_vec()),
            },
        }
        while let [head, below @ ..] = rest {
            match self.find_in(scope, head) {
                Some((_, Binding::Inline(inner))) => (scope, rest) = (inner, below),
                Some((holder, Binding::FileModule)) => return outside(self.spell(holder, rest)?),
                Some((holder, Binding::Use(index))) => {
                    *steps = steps.checked_sub(1)?;
                    let mut anchored =
                        self.anchor_within(holder, &self.syntax.uses[index].path, steps)?;
                    anchored.path.extend(below);
                    anchored.through = Some((index, below.len()));
                    return Some(anchored).filter(|anchored| anchored.path.len() <= MAX_SEGMENTS);
                }
                None => break,
            }
        }
        Some(Anchored { path: self.spell(scope, rest)?, is_local: true, through: None })
    }

    fn defines(&self, scope: usize, name: &'a str) -> bool {
        self.items.contains(&(self.syntax.scopes[scope].module, name))
    }

    fn parent_module(&self, module: usize) -> Option<usize> {
        self.syntax.scopes[module].parent.map(|parent| self.syntax.scopes[parent].module)
    }

    /// Looks in the blocks around `scope`, and then in their module.
    fn find(&self, scope: usize, name: &'a str) -> Option<(usize, Binding)> {
        let scopes = &self.syntax.scopes;
        let outer =
            |scope: &usize| scopes[*scope].parent.filter(|_| scopes[*scope].module != *scope);
        let mut around = std::iter::successors(Some(scope), outer).take(MAX_STEPS);
        around.find_map(|scope| self.find_in(scope, name))
    }

    fn find_in(&self, scope: usize, name: &'a str) -> Option<(usize, Binding)> {
        let inherited = |scope: &usize| {
            self.super_globs
                .contains(scope)
                .then(|| self.parent_module(self.syntax.scopes[*scope].module))?
        };
        let mut holders = std::iter::successors(Some(scope), inherited).take(4);
        holders.find_map(|scope| Some((scope, *self.bindings.get(&(scope, name))?)))
    }

    /// A path of `self`, the inline modules down to `scope`, and `rest`.
    fn spell(&self, scope: usize, rest: &[&'a str]) -> Option<Path<'a>> {
        let module = self.syntax.scopes[scope].module;
        let modules = std::iter::successors(Some(module), |module| self.parent_module(*module));
        let name =
            |module: usize| if module == 0 { "self" } else { self.syntax.scopes[module].name };
        let mut path: Path = modules.take(MAX_SEGMENTS).map(name).collect();
        path.reverse();
        path.extend(rest);
        (path.len() < MAX_SEGMENTS).then_some(path)
    }
}
