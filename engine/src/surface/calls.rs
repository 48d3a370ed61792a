//! The words of a text that are followed by a bracket. An import names a class, not its methods.

use std::collections::HashSet;

use crate::text;

pub struct Calls<'a> {
    pub functions: HashSet<&'a str>,
    pub methods: HashSet<&'a str>,
}

impl<'a> Calls<'a> {
    pub fn of(text: &'a str) -> Calls<'a> {
        let mut calls = Calls { functions: HashSet::new(), methods: HashSet::new() };
        for callee in text.split_inclusive('(').filter_map(|piece| piece.strip_suffix('(')) {
            let before = callee.trim_end_matches(text::is_word);
            calls.functions.insert(&callee[before.len()..]);
            if before.ends_with(['.', ':']) {
                calls.methods.insert(&callee[before.len()..]);
            }
        }
        calls
    }
}
