//! The project's modules, whether or not they have specs.

pub mod coverage;
pub mod layout;
pub mod partition;
mod roles;
mod shape;
pub mod uses;

pub use roles::is_package;
