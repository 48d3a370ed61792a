//! What an editor shows: the findings of its open files, their fixes, and what is under the cursor.

mod cursor;
mod fix;
mod workspace;

pub use cursor::Hover;
pub use fix::Fix;
pub use workspace::{Mistake, Workspace};
