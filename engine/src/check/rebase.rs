//! Giving a report's paths from a folder above the project's root.

use super::Report;
use crate::path;
use crate::rules::{Diagnostic, UnjudgedKind};
use crate::tree::Tree;

/// These may follow a path in a sentence.
const PUNCTUATION: [char; 6] = [' ', '\n', '.', ',', ':', ')'];

impl Report {
    /// `tree` is what was checked, and `folder` is the path of its root from the new one.
    pub fn rebase(&mut self, tree: &Tree, folder: &str) {
        if folder.is_empty() {
            return;
        }
        let rebase = |path: &mut String| *path = path::join(folder, path);
        for finding in &mut self.findings {
            let Diagnostic {
                file, from_spec, to_spec, target, message, rule, rule_at, chain, ..
            } = finding;
            rule_at.iter_mut().for_each(rebase);
            for hop in chain {
                rebase(&mut hop.file);
                Some(&mut hop.target).into_iter().filter(|it| tree.holds(it)).for_each(rebase);
            }
            let is_import = matches!(&**rule, "reach-in" | "undeclared-dependency");
            let target = target.as_mut().filter(|it| is_import || is_path(tree, it));
            let paths = [Some(file), from_spec.as_mut(), to_spec.as_mut(), target];
            let known = Vec::from_iter(paths.iter().flatten().map(|path| path.as_str()));
            *message = rebase_text(message, &known, tree, folder);
            paths.into_iter().flatten().for_each(rebase);
        }
        let new = self.new_unjudged.iter_mut().flatten();
        for entry in self.unjudged.iter_mut().chain(&mut self.errors).chain(new) {
            rebase(&mut entry.file);
            if entry.kind == UnjudgedKind::Import {
                entry.reason = rebase_text(&entry.reason, &[], tree, folder);
            }
        }
        self.concepts.iter_mut().for_each(|concept| rebase(&mut concept.path));
        self.coverage.0.iter_mut().for_each(|(_, place)| rebase(&mut place.path));
        self.nested_projects.iter_mut().for_each(rebase);
    }
}

fn is_path(tree: &Tree, word: &str) -> bool {
    let is_plain = !word.starts_with(['/', '"', '`']) && !word.contains("./");
    is_plain && if word.contains('/') { tree.exists(word) } else { tree.file(word).is_some() }
}

/// Messages give paths bare, and quote what the user wrote, which stays as it is. `known` has the
/// paths that may hold spaces or be gone.
fn rebase_text(text: &str, known: &[&str], tree: &Tree, folder: &str) -> String {
    let (mut rebased, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let stands_here = |path: &&str| {
            let after = rest.strip_prefix(*path).filter(|_| !path.is_empty());
            after.is_some_and(|after| after.is_empty() || after.starts_with(PUNCTUATION))
        };
        let word = rest.split([' ', '\n', ',', ':', ')']).next().unwrap_or(rest);
        let bare = Some(word.trim_end_matches('.')).filter(|word| is_path(tree, word));
        let found = known.iter().copied().filter(stands_here).chain(bare).max_by_key(|it| it.len());
        let length = if let Some(path) = found {
            rebased.push_str(&path::join(folder, path));
            rest = &rest[path.len()..];
            usize::from(rest.starts_with(PUNCTUATION))
        } else if matches!(first, '"' | '`') {
            rest[1..].find([first, '\n']).map_or(rest.len(), |end| end + 2)
        } else if first == '(' || word.is_empty() {
            1
        } else {
            word.len()
        };
        rebased.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    rebased
}
