//! The names that one import takes. A check holds all crossings at once, and an allocation for each
//! would leave the daemon's heap full of holes. `SmallVec` would make their lifetime invariant.

use std::ops::Deref;

use arrayvec::ArrayVec;

pub enum Names<'a> {
    Few(ArrayVec<&'a str, 2>),
    Many(Vec<&'a str>),
}

impl<'a> From<Vec<&'a str>> for Names<'a> {
    fn from(names: Vec<&'a str>) -> Self {
        ArrayVec::try_from(&names[..]).map_or(Names::Many(names), Names::Few)
    }
}

impl<'a> Deref for Names<'a> {
    type Target = [&'a str];

    fn deref(&self) -> &Self::Target {
        match self {
            Names::Few(names) => names,
            Names::Many(names) => names,
        }
    }
}

impl<'a> Names<'a> {
    pub fn extend(&mut self, more: &[&'a str]) {
        match self {
            Names::Few(names) => *self = [names, more].concat().into(),
            Names::Many(names) => names.extend(more),
        }
    }
}
