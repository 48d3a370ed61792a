//! Reading files as text, and keeping other people's text from passing for ours.

use std::borrow::Cow;
use std::fs::OpenOptions;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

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
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
    let file = OpenOptions::new().read(true).custom_flags(flags).open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(Unreadable::NotAFile);
    }
    if metadata.len() > limit {
        return Err(Unreadable::TooLarge(limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    let text = decode(bytes);
    // Lines that end in a bare CR would all count as the first.
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

/// UTF-8, or what a byte order mark names. A stray byte costs one character.
pub fn decode(bytes: Vec<u8>) -> String {
    match encoding_rs::UTF_8.decode(&bytes).0 {
        // SAFETY: a borrow of the whole input means that the decoder found it to be valid UTF-8.
        Cow::Borrowed(text) if text.len() == bytes.len() => unsafe {
            String::from_utf8_unchecked(bytes)
        },
        text => text.into_owned(),
    }
}

/// For text that did not come through [`decode`].
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

pub fn digest(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// A name as it is compared: without case, spaces, `-` and `_`.
pub fn fold(name: &str) -> String {
    folded(name).collect()
}

pub fn same_name(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// Whether `written` is a slip of the fingers away from `name`, and not that name itself.
pub fn is_near_miss(written: &str, name: &str) -> bool {
    let (written, name) = (fold(written), fold(name));
    let allowed = if name.len() < 8 { 1 } else { 2 };
    // "OAuth" and "Auth0" are other things than "Auth".
    written.len() >= 4
        && written.len().abs_diff(name.len()) <= allowed
        && written.chars().next() == name.chars().next()
        && written.matches(char::is_numeric).eq(name.matches(char::is_numeric))
        && (1..=allowed).contains(&strsim::osa_distance(&written, &name))
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| !c.is_whitespace() && !matches!(c, '-' | '_'))
        .flat_map(char::to_lowercase)
}

/// GitHub Actions obeys this anywhere in a line of a job's output.
const RUNNER_MARK: &str = "##[";

/// And these at the start of one, after `::`. Its other commands have a `-`, as no Rust path does.
const RUNNER_COMMANDS: [&str; 7] =
    ["error", "warning", "notice", "debug", "group", "endgroup", "echo"];

/// Whether the character could start a new line, drive a terminal or reorder the text around it.
fn is_active(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a line that starts with `text` would pass for wyx's own, or for a command to CI.
fn starts_like_a_command(text: &str) -> bool {
    let text = text.trim_start();
    let name = text.strip_prefix("::").and_then(|rest| rest.split([' ', ':']).next());
    let is_command = |name: &str| {
        name.contains('-') || RUNNER_COMMANDS.iter().any(|known| name.eq_ignore_ascii_case(known))
    };
    text.starts_with("wyx:") && !text.starts_with("wyx::") || name.is_some_and(is_command)
}

/// Spells out active characters, and breaks up what would pass for a command.
pub fn inline(text: &str) -> Cow<'_, str> {
    let is_command = starts_like_a_command(text);
    if !is_command && !text.contains(is_active) && !text.contains(RUNNER_MARK) {
        return text.into();
    }
    let spell = |c: char| if is_active(c) { c.escape_default().to_string() } else { c.to_string() };
    let spelled: String = text.chars().map(spell).collect();
    [if is_command { "\\" } else { "" }, &spelled.replace(RUNNER_MARK, "##\\[")].concat().into()
}

/// The same JSON value, in a spelling that is safe to print.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let is_raw = |c: char| c >= '\u{7f}' && is_active(c);
    if !json.contains(is_raw) && !json.contains(RUNNER_MARK) {
        return json.into();
    }
    let spell = |c: char| if is_raw(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    json.chars().map(spell).collect::<String>().replace(RUNNER_MARK, "##\\u005b").into()
}

/// "1 spec", "2 specs".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c", or, past `most` items, "a, b and 3 more".
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> =
        items.by_ref().take(most).map(|item| item.as_ref().into()).collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{rest} more")),
    }
    match shown.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// Turns byte offsets into line numbers, in one pass when the offsets come in order.
pub struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Lines { text: text.as_bytes(), offset: 0, line: 1 }
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn at(&mut self, offset: usize) -> u32 {
        let offset = offset.min(self.text.len());
        let between = &self.text[offset.min(self.offset)..offset.max(self.offset)];
        let breaks = memchr::memchr_iter(b'\n', between).count() as u32;
        self.line = if offset < self.offset { self.line - breaks } else { self.line + breaks };
        self.offset = offset;
        self.line
    }
}
