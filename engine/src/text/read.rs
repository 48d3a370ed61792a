//! Files as text.

use std::fs::OpenOptions;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

pub const MIB: u64 = 1 << 20;

/// Why a file has no text. Reads as the end of a sentence that starts with the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("is larger than the limit of {} MiB", .0 / MIB)]
    TooLarge(u64),
    #[error("has a list longer than the limit of {0} entries")]
    TooManyEntries(usize),
    #[error("is not a regular file")]
    NotAFile,
    #[error("is a link to a file outside the project")]
    LinksOutside,
    #[error("changed while it was being read")]
    Changed,
    #[error("cannot be read: {0}")]
    Io(io::ErrorKind),
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Unreadable::Io(error.kind())
    }
}

/// Reads a regular file of at most `limit` bytes. A FIFO or a device is refused without waiting.
pub fn read(path: &Path, limit: u64) -> Result<String, Unreadable> {
    let file = wyx_platform::open_without_waiting(path, OpenOptions::new().read(true))?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(Unreadable::NotAFile);
    }
    if metadata.len() > limit {
        return Err(Unreadable::TooLarge(limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(of_file(bytes))
}

pub fn of_file(bytes: Vec<u8>) -> String {
    let text = decode(bytes);
    // Lines that end in a bare CR would all count as the first.
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}

/// UTF-8, or what a byte order mark names. A stray byte costs one character.
pub fn decode(bytes: Vec<u8>) -> String {
    if Encoding::for_bom(&bytes).is_some() {
        return encoding_rs::UTF_8.decode(&bytes).0.into_owned();
    }
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// `encoding_rs` decodes UTF-16, and does not encode it.
pub fn encode(encoding: &Encoding, text: &str) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into()
    }
}

/// The bytes of a file with `text` after them, in the encoding that it has.
pub fn appended(bytes: &[u8], text: &str) -> Vec<u8> {
    let encoding = Encoding::for_bom(bytes).map_or(encoding_rs::UTF_8, |found| found.0);
    [bytes, &encode(encoding, text)].concat()
}

/// Strips a byte order mark from text that did not come through [`decode`].
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Replaces each CRLF by LF.
pub fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}
