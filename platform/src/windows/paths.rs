//! Paths as the system spells them.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::{FindClose, FindFirstFileW, WIN32_FIND_DATAW};

use super::wide;

/// The path without links, in the one form that roots are compared in: `C:\Shop`, as git and the
/// shells take it. The standard library adds `\\?\` by itself where a path is long.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = path_from_host(&path.canonicalize()?.to_string_lossy()).into_owned();
    // Wine, and some drivers of shares, give the names as they were asked for.
    Ok(crate::respelt(&real, Path::new("")))
}

/// It is canonical. The system gives it as it was typed.
pub fn current_folder() -> io::Result<PathBuf> {
    canonical(&std::env::current_dir()?)
}

/// Undoes `OsStr::as_encoded_bytes`, for a path that is valid Unicode.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// What a path in a payload or a shell command means to the system. `C:\a` may come as `c:/a`,
/// `\\?\C:\a`, Git Bash's `/c/a`, Cygwin's `/cygdrive/c/a`, or `/c:/a` from a URL.
pub fn path_from_host(text: &str) -> Cow<'_, Path> {
    let path = text.replace('/', r"\");
    if let Some(share) = path.strip_prefix(r"\\?\UNC\") {
        return PathBuf::from(format!(r"\\{share}")).into();
    }
    let mut starts = [r"\\?\", r"\\.\", r"\cygdrive\", r"\"].into_iter();
    let below = starts.find_map(|start| path.strip_prefix(start));
    let first = below.unwrap_or(&path);
    let (first, rest) = first.split_once('\\').unwrap_or((first, ""));
    let drive = match first.as_bytes() {
        [letter, b':'] => Some(letter),
        [letter] if below.is_some() => Some(letter),
        _ => None,
    };
    let drive = drive.filter(|it| it.is_ascii_alphabetic()).map(|it| it.to_ascii_uppercase());
    let on_drive = drive.map(|letter| format!(r"{}:\{rest}", char::from(letter)));
    PathBuf::from(on_drive.unwrap_or(path)).into()
}

/// The path that a word of a command or a prompt would name from `folder`. `None` for a device or
/// another share, since a look at `//host/a` would connect to that host and log in.
pub fn path_from_word(folder: &Path, word: &str) -> Option<PathBuf> {
    let path = folder.join(path_from_host(word));
    let top = path.components().next();
    let is_on_drive =
        matches!(top, Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::Disk(_)));
    (is_on_drive || top == folder.components().next()).then_some(path)
}

/// A shell command in the form whose words a POSIX shell would take for its paths. A backslash
/// before a name is a separator: in PowerShell always, and in Git Bash within quotes.
pub fn script_from_host(script: String) -> String {
    let next = script.chars().skip(1).chain([' ']);
    let starts_name = |c: char| c.is_alphanumeric() || r"._-@*?[\".contains(c);
    script
        .chars()
        .zip(next)
        .map(|(c, next)| if c == '\\' && starts_name(next) { '/' } else { c })
        .collect()
}

/// The name under which the folder lists the file that `path` finds, also by a short name.
pub fn listed_name(path: &Path) -> Option<OsString> {
    let mut found = WIN32_FIND_DATAW::default();
    // SAFETY: the path ends in a NUL, and the search is closed only if it was opened.
    unsafe {
        let search = FindFirstFileW(wide(path).as_ptr(), &mut found);
        (search != INVALID_HANDLE_VALUE).then(|| FindClose(search))?;
    }
    found.cFileName.split(|unit| *unit == 0).next().map(OsString::from_wide)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_drive_gives_the_same_path() {
        let spellings = [
            r"C:\a\b",
            "c:/a/b",
            r"\\?\c:\a\b",
            "//?/C:/a/b",
            "/c/a/b",
            "/cygdrive/c/a/b",
            "/c:/a/b",
        ];
        for text in spellings {
            assert_eq!(path_from_host(text).as_os_str(), r"C:\a\b", "{text}");
        }
    }

    #[test]
    fn a_word_leads_to_no_other_share() {
        let names = |folder, word| path_from_word(Path::new(folder), word).is_some();
        assert!(names(r"C:\a", "/d/b") && names(r"\\s\share\a", "//s/share/b"));
        assert!(!names(r"C:\a", "//s/share/b") && !names(r"C:\a", r"\\.\pipe\b"));
    }

    #[test]
    fn other_paths_keep_their_meaning() {
        let cases = [
            ("c/a", r"c\a"),
            ("/src/a", r"\src\a"),
            ("/c", r"C:\"),
            ("//s/share/a", r"\\s\share\a"),
            (r"\\?\UNC\s\share\a", r"\\s\share\a"),
            ("", ""),
        ];
        for (text, path) in cases {
            assert_eq!(path_from_host(text).as_os_str(), path, "{text}");
        }
    }
}
