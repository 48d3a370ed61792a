//! The rules of other checkers.

use super::NewRule;
use crate::project::Project;

/// What one config of another checker comes to.
pub struct Carried {
    pub peer: &'static str,
    pub file: String,
    pub rules: Vec<NewRule>,
    pub skipped: Vec<Skipped>,
    pub has_own_rules: bool,
}

/// A rule, or a part of one, that wyx cannot say.
pub struct Skipped {
    pub name: String,
    /// It reads as a clause.
    pub cause: String,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, since {}", self.name, self.cause)
    }
}

pub fn carry_over(_: &Project) -> Result<Vec<Carried>, String> {
    Ok(Vec::new())
}
