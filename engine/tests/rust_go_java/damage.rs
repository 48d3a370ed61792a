//! Files that are half written, oddly saved or nested too deep.

use wyx_engine::lang::{MAX_NESTING, Problem};

use crate::projects::Project;
use crate::{FILES, imports, language, outline, programs};

#[test]
fn a_damaged_file_is_read_and_resolved_within_its_text() {
    let mut rng = fastrand::Rng::with_seed(2);
    let project = Project::new(&[("Cargo.toml", ""), ("lib.rs", ""), ("go.mod", "module a")]);
    for path in FILES {
        for _ in 0..1000 {
            let mut chars: Vec<char> = programs::program(path, &mut rng).chars().collect();
            for _ in 0..rng.usize(1..6) {
                let at = rng.usize(..=chars.len());
                let end = chars.len().min(at + rng.usize(..12));
                chars.splice(
                    at..end,
                    rng.choice("\"'`\\{}()[]#:;.*/é\0\n".chars().collect::<Vec<_>>()),
                );
            }
            let text: String = chars.iter().take(rng.usize(..2 * chars.len())).collect();
            outline(path, &text);
            for import in imports(path, &text).list {
                assert!((1..=text.lines().count() as u32).contains(&import.span.line), "{text}");
                language(path).resolve(&project.tree, path, &import);
            }
            let inert = language(path).inert_ranges(path, &text);
            assert!(inert.iter().all(|range| text.get(range.clone()).is_some()), "{text}");
        }
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let mut rng = fastrand::Rng::with_seed(3);
    for path in FILES {
        for _ in 0..100 {
            let clean = programs::program(path, &mut rng).replace('\r', "");
            let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
            assert_eq!(imports(path, &saved), imports(path, &clean));
            assert_eq!(outline(path, &saved), outline(path, &clean));
        }
    }
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let openers = ["mod a {", "fn f() {", "use a::{", "class A {", "func() {", "#[cfg(test)] {"];
    for (path, opener) in FILES.into_iter().flat_map(|path| openers.map(|opener| (path, opener))) {
        for depth in [MAX_NESTING - 1, MAX_NESTING + 1] {
            let text = opener.repeat(depth) + &"}".repeat(depth);
            outline(path, &text);
            let is_refused = imports(path, &text).problem == Some(Problem::too_deep(1));
            assert_eq!(is_refused, depth > MAX_NESTING, "{path} {opener}");
        }
    }
}
