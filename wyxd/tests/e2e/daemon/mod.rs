//! The five invariants, under faults and under load.

mod equivalence;
mod faults;
mod freshness;
mod fuzz;
mod harness;
mod lifecycle;
mod limits;
mod load;
mod no_specs;
mod privacy;
mod unheard;
