//! A time after which whole-project work is given up, so that a hook still answers.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub const NEVER: Deadline = Deadline(None);

    pub fn after(time: Duration) -> Deadline {
        Deadline(Some(Instant::now() + time))
    }

    /// `None` once it has passed.
    pub fn check(self) -> Option<()> {
        self.0.is_none_or(|end| Instant::now() < end).then_some(())
    }
}
