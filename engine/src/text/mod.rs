//! Reading, comparing and writing text.

mod inert;
mod intern;
mod lines;
pub mod markdown;
mod names;
mod phrases;
mod read;
mod shapes;
pub mod stops;
mod words;

pub use inert::{inert_json, inline};
pub use intern::intern;
pub use lines::{Lines, PackedSpan, Span, line_end};
pub use names::{fold, is_near_miss, is_near_miss_folded, same_name};
pub use phrases::{count, counts, list};
pub use read::{MIB, Unreadable, appended, decode, encode, of_file, read, unix, without_bom};
pub use shapes::Shapes;
pub use words::{is_word, last_word, words};

pub fn digest(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}
