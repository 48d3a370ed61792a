//! The import graph. Rules, the map, `audit`, `draft` and `imports` learn where an import leads only
//! from here.

mod crossing;
mod cuts;
mod cycles;
mod edge;
mod exports;
mod imported_tests;
mod leads;
mod network;
mod ways;

pub use crossing::{Crossing, crossings, first_owned, split_concept, takes_only_types};
pub use cuts::{Cycle, Weight, cycles_with_cuts};
pub use cycles::cycles;
pub use edge::{
    Edge, Target, edges, files_of, is_declared_test, is_production, production_edges,
    shipped_edges, sibling_edges,
};
pub use exports::{Export, Meaning, exported_names, passed_on, trace};
pub use imported_tests::{
    ReachedTests, imported_tests, tests_among, tests_imported_by, with_their_imports,
};
pub use leads::{Lead, leads};
pub use network::{Direction, Link, Network, Node, NodeId, Space, Step};
pub use ways::{Onward, towards};
