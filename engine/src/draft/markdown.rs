//! Names from the project, written so that the spec parser reads back what was meant.

use crate::{path, text};

pub const MAX_NAMED: usize = 4;

/// Nobody reviews a longer list, and a spec has a limit of size.
pub const MAX_ENTRIES: usize = 500;

pub fn comment(text: &str) -> String {
    // A browser ends a comment at `--!>` too.
    format!("<!-- {} -->", text::inline(text).replace("--", "-\\-").replace("->", "-\\>"))
}

/// A link from the spec in `from` to `folder`, which declares whichever concept owns that folder.
pub fn folder_link(label: &str, from: &str, folder: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '_');
    let label: String = label.chars().map(|c| if is_plain(c) { c } else { '-' }).collect();
    // The parser takes a leading dash for a bullet.
    let label = label.trim_start_matches('-');
    let way = path::relative(from, folder);
    format!("[{}]({}/)", label.replace("__", "\\_\\_"), path::as_link(&way))
}

/// A glob that covers the file at `relative`: its path, unless that would be misread.
pub fn glob(relative: &str) -> String {
    let is_lost = |c: char| {
        matches!(c, '`' | '*' | '\\' | '\u{feff}' | '\u{200b}')
            || c.is_whitespace() && c != ' '
            || text::inline(c.encode_utf8(&mut [0; 4])).starts_with('\\')
    };
    if !relative.contains(is_lost) && !relative.starts_with([' ', '!']) {
        return relative.into();
    }
    let is_literal = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '-' | '_');
    let masked = |c: char| if is_literal(c) { c.to_string() } else { "?".repeat(c.len_utf8()) };
    relative.chars().map(masked).collect()
}

/// Whether `name` is read as itself wherever a spec lists names.
pub fn is_plain_name(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    name.starts_with(char::is_alphabetic)
        && name.chars().all(text::is_word)
        && !matches!(&*name.to_lowercase(), "no" | "none" | "nothing")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Spec;

    #[test]
    fn any_file_name_comes_back_as_one_public_file() {
        let pieces = Vec::from_iter(
            "a é . / ! ` * ? [ ] { } , \\ _ # | ( <!-- --> \n \r \t \u{a0} \u{200b} \u{2028} \x1b"
                .split(' ')
                .chain([" ", "\n## shared\nyes"]),
        );
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let name: String =
                (0..rng.usize(1..6)).map(|_| *rng.choice(&pieces).unwrap()).collect();
            let name = path::join("", &format!("{name}.ts"));
            let text = format!("## public files\n- `{}` {}\n", glob(&name), comment(&name));
            let spec = Spec::parse("m/CONCEPT.md", &text);
            assert!(spec.lists_as_public(&format!("m/{name}")), "{name:?} in {text}");
            assert_eq!((spec.sections.len(), spec.public_files.unwrap().len()), (1, 1), "{text}");
        }
    }
}
