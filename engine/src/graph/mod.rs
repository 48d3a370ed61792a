//! The import graph. Rules, the map, `audit`, `draft` and `imports` learn where an import leads only
//! from here.

mod crossing;
mod cycles;
mod edge;
mod exports;

pub use crossing::{Crossing, crossings, first_owned};
pub use cycles::cycles;
pub use edge::{Edge, Target, edges, files_of, is_production, production_edges};
pub use exports::{Export, Meaning, exported_names, trace};
