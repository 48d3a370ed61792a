//! What a change to `[resolve]` takes out of sight.

use rayon::prelude::*;

use crate::graph::{self, Target};
use crate::project::Project;
use crate::tree::{File, Tree};

/// Each change, after the word that marks its line.
pub fn changes<'p>(before: &'p Project, after: &'p Project) -> Vec<(&'p str, String)> {
    let (old, new, mut changes) = (before.tree.hints(), after.tree.hints(), Vec::new());
    for (alias, place) in &old.aliases {
        let what = match new.aliases.get(alias) {
            Some(same) if same == place => continue,
            // A folder that has moved takes its alias along.
            _ if !after.tree.holds(place) => continue,
            Some(other) => format!("now leads `{alias}` to `{other}`, and not to `{place}`"),
            None => format!("no longer leads `{alias}` to `{place}`"),
        };
        changes.push((&**alias, what));
    }
    for root in old.roots.iter().filter(|it| !new.roots.contains(it) && after.tree.holds(it)) {
        changes.push((root, format!("no longer resolves imports from `{root}`")));
    }
    if changes.is_empty() && old != new {
        let unchanged = after.tree.with_hints(old);
        let files = after.code_files().into_par_iter();
        let first = files.find_map_first(|file| diverted(&unchanged, &after.tree, file));
        changes.extend(first.map(|what| ("resolve", what)));
    }
    changes
}

/// A new alias or root may lead an import away from the file that it really means.
fn diverted(old: &Tree, new: &Tree, file: &File) -> Option<String> {
    let places = |tree| {
        graph::edges(tree, file).into_iter().filter_map(|edge| match edge.target {
            Target::Project { entered, .. } => Some((edge.import.specifier(), entered.path())),
            Target::Outside | Target::Unknown(_) => None,
        })
    };
    let kept = rustc_hash::FxHashSet::from_iter(places(new));
    let (specifier, place) = places(old).find(|it| !kept.contains(it))?;
    Some(format!("no longer leads `{specifier}` in {} to {place}", file.path()))
}
