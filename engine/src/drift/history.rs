//! The history's file. No watcher covers its folder, so it is read afresh each time.

use std::fmt;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use wyx_platform::{canonical, open_without_following};

use super::entry::{self, Check};
use crate::text::{self, MIB, Unreadable};

pub const FILE: &str = ".claude/wyx-drift-history.jsonl";

/// Only this much of the file's end is ever read.
pub const MAX_BYTES: u64 = 16 * MIB;

/// Reading stops at the first of these that holds a check of the whole project.
const WINDOWS: [u64; 3] = [MIB / 4, 2 * MIB, MAX_BYTES];

const MAX_LISTED_LINES: usize = 5;

const UTF_16_LE: [u8; 2] = [0xff, 0xfe];
const UTF_16_BE: [u8; 2] = [0xfe, 0xff];

/// Returns the last check, then the earlier ones that no later check has covered in full.
pub fn checks(root: &Path) -> Result<Vec<Check>, Unreadable> {
    let Some(file) = open_to_read(root)? else { return Ok(Vec::new()) };
    let length = file.metadata()?.len();
    let mut checks = Vec::new();
    for window in WINDOWS {
        checks = entry::standing(&tail(&file, length, window)?);
        if window >= length || checks.last().is_some_and(|check| check.scope.is_empty()) {
            break;
        }
    }
    Ok(checks)
}

/// The lines of the history that [`checks`] skips because it cannot read them.
#[derive(Default)]
pub struct BrokenLines {
    /// The first line that was read is number 1.
    pub numbers: Vec<usize>,
    /// Whether the file's start was not read, so that the numbers are not the file's.
    is_cut: bool,
}

pub fn broken_lines(root: &Path) -> Result<BrokenLines, Unreadable> {
    let Some(file) = open_to_read(root)? else { return Ok(BrokenLines::default()) };
    let length = file.metadata()?.len();
    let (text, is_cut) = (tail(&file, length, MAX_BYTES)?, length > MAX_BYTES);
    let lines = text.lines().zip(1..).skip(is_cut.into());
    let broken = lines.filter(|(line, _)| line.split('\r').any(entry::is_broken));
    Ok(BrokenLines { numbers: broken.map(|(_, number)| number).collect(), is_cut })
}

impl fmt::Display for BrokenLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = text::count(self.numbers.len(), "line");
        write!(f, "skipped {count} of {FILE} that cannot be read")?;
        if self.is_cut {
            return write!(f, ", in its last {} MiB", MAX_BYTES / MIB);
        }
        let lines = self.numbers.iter().map(|number| format!("line {number}"));
        write!(f, ": {}", text::list(lines, MAX_LISTED_LINES))
    }
}

/// Adds a line of its own, even after a torn one or beside another writer.
pub fn append(root: &Path, line: &str) -> Result<(), Unreadable> {
    _ = fs::create_dir(root.join(crate::path::parent(FILE)));
    let mut file = open(root, OpenOptions::new().read(true).append(true).create(true))?;
    // Where the file system has no locks, one appending write still keeps lines apart.
    _ = file.lock();
    let length = file.metadata()?.len();
    let mark = utf_16_mark(&file);
    let has_half_unit = mark.is_some() && length % 2 == 1;
    let is_torn = has_half_unit || length > 0 && !tail(&file, length, 2)?.ends_with('\n');
    let line = format!("{}{line}\n", if is_torn { "\n" } else { "" });
    let mut bytes: Vec<u8> = match mark {
        Some(UTF_16_LE) => line.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some(_) => line.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        None => line.into(),
    };
    bytes.splice(..0, has_half_unit.then_some(0));
    file.write_all(&bytes)?;
    Ok(file.sync_data()?)
}

fn open_to_read(root: &Path) -> Result<Option<File>, Unreadable> {
    match open(root, OpenOptions::new().read(true)) {
        Err(Unreadable::Io(ErrorKind::NotFound | ErrorKind::NotADirectory)) => Ok(None),
        Err(Unreadable::LinksOutside) if !root.join(FILE).exists() => Ok(None),
        file => file.map(Some),
    }
}

fn open(root: &Path, options: &mut OpenOptions) -> Result<File, Unreadable> {
    let mut path = canonical(&root.join(crate::path::parent(FILE)))?.join(crate::path::name(FILE));
    if path.is_symlink() {
        path = canonical(&path)?;
    }
    if !path.starts_with(root) {
        return Err(Unreadable::LinksOutside);
    }
    let file = open_without_following(&path, options)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(Unreadable::NotAFile) }
}

/// Reads about the last `window` bytes. The line that this cuts counts as broken.
fn tail(file: &File, length: u64, window: u64) -> Result<String, Unreadable> {
    let start = length.saturating_sub(window) & !1;
    let mut bytes = vec![0; (length - start) as usize];
    read_at(file, &mut bytes, start)?;
    if let Some(mark) = utf_16_mark(file).filter(|_| start > 0) {
        bytes.splice(..0, mark);
    }
    Ok(text::decode(bytes))
}

fn utf_16_mark(file: &File) -> Option<[u8; 2]> {
    let mut mark = [0; 2];
    read_at(file, &mut mark, 0).ok()?;
    matches!(mark, UTF_16_LE | UTF_16_BE).then_some(mark)
}

fn read_at(mut file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(bytes)
}
