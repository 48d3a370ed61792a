//! The import graph. Rules, the map, `audit`, `draft` and `imports` learn where an import leads only
//! from here.

mod crossing;
mod cycles;
mod edge;
mod exports;
mod imported_tests;

pub use crossing::{Crossing, crossings, first_owned, split_concept};
pub use cycles::cycles;
pub use edge::{Edge, Target, edges, files_of, is_declared_test, production_edges, shipped_edges};
pub use exports::{Export, Meaning, exported_names, trace};
pub use imported_tests::{imported_tests, tests_among, tests_imported_by, with_their_imports};
