//! The project's modules, whether or not they have specs.

pub mod coverage;
pub mod layout;
mod roles;
mod shape;
pub mod uses;
