//! Which members a file uses on what it imports: `charge`, in `vault.charge()`.

use std::cell::OnceCell;

use ruff_python_ast::Alias;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scan::{Scan, first_word, word_length};

/// A module with more members in use, or a longer dotted name, counts as used whole.
const MAX_MEMBERS: usize = 32;
const MAX_PARTS: usize = 16;

/// Each import of a module repeats its members, so only a few imports of one get them.
const MAX_REPEATS: usize = 8;

/// By the dotted name that an import binds.
pub struct Members<'a>(FxHashMap<&'a str, Binding<'a>>);

#[derive(Default)]
struct Binding<'a> {
    imports: usize,
    members: Vec<&'a str>,
    is_used_whole: bool,
}

impl<'a> Members<'a> {
    pub fn of(text: &'a str, scan: &Scan, aliases: impl Iterator<Item = &'a Alias>) -> Self {
        let could_be_module =
            |name: &&str| name.starts_with(|c: char| c.is_lowercase() || c == '_');
        let mut members = Members(FxHashMap::default());
        // For each first byte, the lengths that a bound name has: rules out nearly every word.
        let (mut lengths, mut initials, mut used_whole) = ([0u32; 256], Vec::new(), Vec::new());
        for name in aliases.map(binding).filter(could_be_module) {
            members.0.entry(name).or_default().imports += 1;
            let initial = name.as_bytes()[0];
            initials.extend(Some(initial).filter(|_| lengths[usize::from(initial)] == 0));
            lengths[usize::from(initial)] |= 1 << (first_word(name).len() % 32);
        }
        if !members.0.is_empty() {
            for start in scan.names(text, &initials) {
                let rest = &text.as_bytes()[start..];
                if lengths[usize::from(rest[0])] >> (word_length(rest) % 32) & 1 == 1 {
                    used_whole.push(members.note_use(&text[start..]));
                }
            }
        }
        let indexed = OnceCell::<FxHashSet<&str>>::new();
        // After `import a.b`, whoever is handed `a` can reach all of `a.b`.
        for (name, binding) in members.0.iter_mut().filter(|(name, _)| name.contains('.')) {
            let used_whole = indexed.get_or_init(|| used_whole.iter().copied().collect());
            let mut parents = name.match_indices('.').take(MAX_PARTS).map(|(dot, _)| &name[..dot]);
            binding.is_used_whole |= parents.any(|parent| used_whole.contains(parent));
        }
        members
    }

    /// Empty if they are not known.
    pub fn used(&self, alias: &Alias) -> &[&'a str] {
        let known = self.0.get(binding(alias));
        known
            .filter(|it| !it.is_used_whole && it.imports <= MAX_REPEATS)
            .map_or(&[], |it| &it.members)
    }

    /// Follows and returns the dotted name that `text` starts with.
    fn note_use(&mut self, text: &'a str) -> &'a str {
        let mut end = first_word(text).len();
        for _ in 0..MAX_PARTS {
            let member = text[end..].strip_prefix('.').map(first_word).filter(|m| !m.is_empty());
            if let Some(known) = self.0.get_mut(&text[..end]) {
                match member {
                    Some(member) if known.members.contains(&member) => {}
                    Some(member) if known.members.len() < MAX_MEMBERS => known.members.push(member),
                    _ => known.is_used_whole = true,
                }
            }
            match member {
                Some(member) => end += 1 + member.len(),
                None => break,
            }
        }
        &text[..end]
    }
}

/// The dotted name by which the file reaches what it imports.
pub fn binding(alias: &Alias) -> &str {
    alias.asname.as_ref().unwrap_or(&alias.name)
}
