//! From a module to its crate's root, its parent and its children.

use std::sync::Arc;

use internment::ArcIntern;

use super::{Definition, Module, Unresolved, Walk};
use crate::lang::rust::cargo::Package;
use crate::lang::rust::location::Location;
use crate::lang::rust::names::{Declaration, Names};
use crate::path;
use crate::tree::File;

impl<'t> Walk<'t, '_> {
    fn path_of(&self, module: Module<'t>) -> &str {
        module.file.map_or(self.from, File::path)
    }

    pub(super) fn package(&self, module: Module<'t>) -> Arc<Package> {
        Package::holding(self.tree, path::parent(self.path_of(module)))
    }

    pub(super) fn location(&self, module: Module<'t>) -> ArcIntern<Location> {
        Location::of(self.tree, &self.package(module), self.path_of(module))
    }

    pub(super) fn names(&self, module: Module<'t>) -> Option<&'t Names> {
        module.file.map(|file| Names::of(self.tree, file))
    }

    pub(super) fn root(&self, root: &str) -> Result<Module<'t>, Unresolved> {
        let file = self.tree.file(root);
        let is_there = file.is_some() || root == self.from;
        is_there
            .then_some(Module { file, inline: 0, owns_folder: true })
            .ok_or(Unresolved::NoModule)
    }

    pub(super) fn crate_root(&self, module: Module<'t>) -> Result<Module<'t>, Unresolved> {
        self.root(self.location(module).root.as_ref().ok_or(Unresolved::NoCrate)?)
    }

    pub(super) fn parent(&self, module: Module<'t>) -> Result<Module<'t>, Unresolved> {
        if let Some(inline) =
            self.names(module).and_then(|names| names.around(module.inline).next())
        {
            return Ok(Module { inline: inline.holder, ..module });
        }
        let location = self.location(module);
        let (file, inline) = location.parent.as_ref().ok_or(Unresolved::NoCrate)?;
        let parent = Module { inline: *inline, ..self.root(file)? };
        Ok(Module { owns_folder: self.location(parent).owns_folder, ..parent })
    }

    pub(super) fn declared(&self, holder: Module<'t>, declaration: &Declaration) -> Definition<'t> {
        if let Some(inline) = declaration.inline {
            return Definition::Module(Module { inline, ..holder });
        }
        let named = self.names(holder).and_then(|names| {
            names.named_path(self.path_of(holder), holder.owns_folder, declaration)
        });
        let module = match named {
            Some(file) => self.root(&file).ok(),
            None => self.by_file_name(holder, &declaration.name),
        };
        let is_generated = || {
            let (file, names) = (self.path_of(holder), self.names(holder)?);
            let folder = names.folder(file, holder.owns_folder, holder.inline);
            let is_ignored = !self
                .tree
                .admits(&path::join(&folder, &format!("{}.rs", declaration.name)))
                || !self.tree.admits(&path::join(&folder, &format!("{}/mod.rs", declaration.name)));
            (is_ignored && self.location(holder).parent.is_some()).then_some(Definition::Item(None))
        };
        module.map(Definition::Module).or_else(is_generated).unwrap_or(Definition::Missing)
    }

    /// Whether a macro may give the module submodules. Those of the importer's own root could be anyone's.
    pub(super) fn may_generate(&self, module: Module<'t>) -> bool {
        let calls = self.names(module).map_or(&[][..], |names| &names.macro_calls);
        calls.iter().any(|call| call.0 == module.inline)
            && (module.inline != 0
                || self.location(module).parent.is_some()
                || self.is_other_crate(module))
    }

    fn is_other_crate(&self, module: Module<'t>) -> bool {
        self.package(module).folder != Package::holding(self.tree, path::parent(self.from)).folder
    }

    /// The child module in `name.rs` or `name/mod.rs`.
    pub(super) fn by_file_name(&self, holder: Module<'t>, name: &str) -> Option<Module<'t>> {
        let none = Names::default();
        let names = self.names(holder).unwrap_or(&none);
        let folder = names.folder(self.path_of(holder), holder.owns_folder, holder.inline);
        let stem = path::join(&folder, name);
        let flat = self.tree.file(&[&stem, ".rs"].concat());
        let file = flat.or_else(|| self.tree.file(&(stem + "/mod.rs")))?;
        Some(Module { file: Some(file), inline: 0, owns_folder: flat.is_none() })
    }
}
