//! The files that Packwerk means where its configs name constants.

use std::cell::LazyCell;
use std::collections::HashMap;

use rayon::prelude::*;

use crate::lang;
use crate::tree::Tree;

type Homes<'t> = HashMap<String, Vec<&'t str>>;

/// Most configs name none, so the files are read only on demand.
pub struct Constants<'t>(LazyCell<Homes<'t>, Box<dyn FnOnce() -> Homes<'t> + 't>>);

impl<'t> Constants<'t> {
    pub fn of(tree: &'t Tree, files: Vec<&'t str>) -> Constants<'t> {
        Constants(LazyCell::new(Box::new(move || {
            let named = |file: &&'t str| {
                Some((lang::of(file)?.specifier(tree, "", tree.file(file)?), *file))
            };
            let named: Vec<(String, &str)> = files.par_iter().filter_map(named).collect();
            itertools::Itertools::into_group_map(named.into_iter())
        })))
    }

    /// The files that are named for the constant, or else for the nearest one around it.
    pub fn files(&self, constant: &str) -> &[&'t str] {
        let whole = Some(constant.trim_start_matches("::"));
        let mut names = std::iter::successors(whole, |it| Some(it.rsplit_once("::")?.0));
        names.find_map(|it| self.0.get(it)).map_or(&[], Vec::as_slice)
    }

    /// Those, and the files of the constants in it.
    pub fn files_within(&self, constant: &str) -> Vec<&'t str> {
        let start = [constant.trim_start_matches("::"), "::"].concat();
        let within = self.0.iter().filter(|(name, _)| [name, "::"].concat().starts_with(&start));
        within.flat_map(|it| it.1.iter().copied()).collect()
    }
}
