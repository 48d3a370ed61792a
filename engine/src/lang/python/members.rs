//! Which attributes a file uses on what it imports: `vault.charge`, in `pay.vault.charge()`.

use std::cell::OnceCell;

use ruff_python_ast::Alias;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scan::{Scan, first_word};
use crate::text::Shapes;

/// A module with more chains of attributes in use counts as used whole.
const MAX_CHAINS: usize = 256;

/// A longer dotted name is cut off.
const MAX_PARTS: usize = 16;

/// Each import of a module repeats its chains, so a module that is imported more often counts as
/// used whole.
const MAX_REPEATS: usize = 8;

/// The uses of each dotted name that an import binds.
pub struct Members<'a>(FxHashMap<&'a str, Binding<'a>>);

#[derive(Default)]
struct Binding<'a> {
    /// This is 0 for the `a` that only `import a.b` binds.
    imports: usize,
    chains: Vec<&'a str>,
    is_used: bool,
    is_used_whole: bool,
}

impl<'a> Members<'a> {
    pub fn of(text: &'a str, scan: &Scan, aliases: impl Iterator<Item = &'a Alias>) -> Self {
        let could_be_module =
            |name: &&str| name.starts_with(|c: char| c.is_lowercase() || c == '_');
        let mut members = Members(FxHashMap::default());
        let mut used_whole = Vec::new();
        for name in aliases.map(binding).filter(could_be_module) {
            members.0.entry(name).or_default().imports += 1;
            if let Some((package, _)) = name.split_once('.') {
                members.0.entry(package).or_default();
            }
        }
        if !members.0.is_empty() {
            let shapes = Shapes::of(members.0.keys().map(|name| first_word(name).as_bytes()));
            let bytes = text.as_bytes();
            scan.for_each_word(text, |word| {
                if shapes.may_hold(&bytes[word.clone()]) && !bytes[..word.start].ends_with(b".") {
                    used_whole.extend(members.note_use(&text[word.start..]));
                }
            });
        }
        let indexed = OnceCell::<FxHashSet<&str>>::new();
        // After `import a.b`, code that is handed `a` can reach all of `a.b`.
        for (name, binding) in members.0.iter_mut().filter(|(name, _)| name.contains('.')) {
            let used_whole = indexed.get_or_init(|| used_whole.iter().copied().collect());
            let mut parents = name.match_indices('.').take(MAX_PARTS).map(|(dot, _)| &name[..dot]);
            binding.is_used_whole |= parents.any(|parent| used_whole.contains(parent));
        }
        members
    }

    /// The chains of attributes that follow the alias, or `None` if they are not known. A local that
    /// shadows the alias counts as a use of the whole module, so it gives no false chain.
    pub fn used(&self, alias: &Alias) -> Option<&[&'a str]> {
        let known = self.0.get(binding(alias))?;
        let is_known = known.is_used && !known.is_used_whole && known.imports <= MAX_REPEATS;
        is_known.then_some(&known.chains)
    }

    /// After `import a.b`, the chains that start at `a` and that no import covers, such as `c.f`.
    /// Only the first import that asks gets them.
    pub fn take_siblings(&mut self, alias: &Alias) -> Vec<&'a str> {
        let package = binding(alias).split_once('.').and_then(|(name, _)| self.0.get_mut(name));
        let package = package.filter(|package| package.imports == 0 && !package.is_used_whole);
        package.map(|package| std::mem::take(&mut package.chains)).unwrap_or_default()
    }

    /// Gives the dotted name that `text` starts with to the longest binding that it starts with.
    /// Returns the dotted name, if there is such a binding.
    fn note_use(&mut self, text: &'a str) -> Option<&'a str> {
        let mut end = first_word(text).len();
        self.0.get_mut(&text[..end])?.is_used = true;
        let mut bound = end;
        for _ in 0..MAX_PARTS {
            let member = text[end..].strip_prefix('.').map_or("", first_word);
            if member.is_empty() {
                break;
            }
            end += 1 + member.len();
            if let Some(longer) = self.0.get_mut(&text[..end]) {
                (longer.is_used, bound) = (true, end);
            }
        }
        let known = self.0.get_mut(&text[..bound])?;
        match text[bound..end].strip_prefix('.') {
            Some(chain) if known.chains.contains(&chain) => {}
            Some(chain) if known.chains.len() < MAX_CHAINS => known.chains.push(chain),
            _ => known.is_used_whole = true,
        }
        Some(&text[..end])
    }
}

/// The dotted name by which the file reaches what it imports.
pub fn binding(alias: &Alias) -> &str {
    alias.asname.as_ref().unwrap_or(&alias.name)
}
