//! The history's file. No watcher covers its folder, so it is read afresh each time.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use super::entry::{self, Check};
use crate::text::{self, MIB, Unreadable};

pub const FILE: &str = ".claude/wyx-drift-history.jsonl";

/// Only this much of the file's end is ever read.
pub const MAX_BYTES: u64 = 16 * MIB;

/// Reading stops at the first of these that holds a check of the whole project.
const WINDOWS: [u64; 3] = [MIB / 4, 2 * MIB, MAX_BYTES];

const UTF_16_LE: [u8; 2] = [0xff, 0xfe];
const UTF_16_BE: [u8; 2] = [0xfe, 0xff];

/// The last check, then the earlier ones that no later check has covered in full.
pub fn checks(root: &Path) -> Result<Vec<Check>, Unreadable> {
    let file = match open(root, OpenOptions::new().read(true)) {
        Err(Unreadable::Io(ErrorKind::NotFound | ErrorKind::NotADirectory)) => return Ok(vec![]),
        Err(Unreadable::LinksOutside) if !root.join(FILE).exists() => return Ok(vec![]),
        file => file?,
    };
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

fn open(root: &Path, options: &mut OpenOptions) -> Result<File, Unreadable> {
    let mut path =
        root.join(crate::path::parent(FILE)).canonicalize()?.join(crate::path::name(FILE));
    if path.is_symlink() {
        path = path.canonicalize()?;
    }
    if !path.starts_with(root) {
        return Err(Unreadable::LinksOutside);
    }
    let file =
        options.custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY | libc::O_NOFOLLOW).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(Unreadable::NotAFile) }
}

/// About the last `window` bytes. The line that this cuts counts as broken.
fn tail(file: &File, length: u64, window: u64) -> Result<String, Unreadable> {
    let start = length.saturating_sub(window) & !1;
    let mut bytes = vec![0; (length - start) as usize];
    file.read_exact_at(&mut bytes, start)?;
    if let Some(mark) = utf_16_mark(file).filter(|_| start > 0) {
        bytes.splice(..0, mark);
    }
    Ok(text::decode(bytes))
}

fn utf_16_mark(file: &File) -> Option<[u8; 2]> {
    let mut mark = [0; 2];
    file.read_exact_at(&mut mark, 0).ok()?;
    matches!(mark, UTF_16_LE | UTF_16_BE).then_some(mark)
}
