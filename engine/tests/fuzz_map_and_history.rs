//! Seeded properties of the history's parser and the map's labels. `WYX_FUZZ_SECONDS` runs each for
//! that long.

use std::fs;
use std::time::Instant;

use fastrand::Rng;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;
use tempfile::TempDir;
use wyx_engine::deadline::Deadline;
use wyx_engine::drift::{self, Changes};
use wyx_engine::project::Project;
use wyx_engine::{map, text};

fn each_seed(quick: u64, case: impl Fn(&mut Rng, &Project)) {
    let seconds = std::env::var("WYX_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (start, folder) = (Instant::now(), TempDir::new().unwrap());
    let root = folder.path().canonicalize().unwrap();
    for name in [".claude", "a", "b"] {
        fs::create_dir(root.join(name)).unwrap();
    }
    fs::write(root.join("a/CONCEPT.md"), "").unwrap();
    for seed in (0..).take_while(|seed| *seed < quick || start.elapsed().as_secs() < seconds) {
        let run = || case(&mut Rng::with_seed(seed), &Project::open(root.clone()));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_ok(), "seed {seed}");
    }
}

#[test]
fn whatever_a_history_holds_the_next_entry_is_read_and_nothing_is_lost() {
    each_seed(300, |random, project| {
        let mut bytes = Vec::new();
        for _ in 0..random.usize(..6) {
            let ts = random.choice([
                "2026-05-01T09:00:00Z",
                "2026-05-02",
                "9999-12-31T23:59:59",
                "-009999-01-01",
            ]);
            let line = json!({
                "ts": ts, "ref_ts": ts, "action": random.choice(["detect", "fix"]),
                "path": random.choice(["project", "a", "a/CONCEPT.md", "../..", "/", "é"]),
                "specs_with_drift": random.u64(..), "specs_remaining": random.u8(..),
                "digests": {"version": random.u8(1..3), "specs": {"a/CONCEPT.md": "0", "": ""}, "code": {".": ":"}},
            });
            bytes.extend(format!("{line}\n").bytes());
        }
        for _ in 0..random.usize(..5) {
            let start = random.usize(..=bytes.len());
            let end = (start + random.usize(..4)).min(bytes.len());
            let pieces: [&[u8]; 9] =
                [b"", b"\n", b"\r", b"\"", b"{", b"\\", b"\xff\xfe", b"\0", b"1e999"];
            bytes.splice(start..end, random.choice(pieces).unwrap().iter().copied());
            bytes.truncate(if random.u8(..8) == 0 { start } else { usize::MAX });
        }
        let file = project.root().join(drift::FILE);
        fs::write(&file, &bytes).unwrap();
        let checks = drift::checks(project.root()).unwrap();
        checks.iter().for_each(|check| assert!(check.summary(str::to_owned).contains(": ")));
        assert!(!Changes::since(&project.tree, &checks, Deadline::NEVER).is_incomplete);

        drift::record(project, r#"{"specs_scanned":7,"specs_with_drift":7}"#).unwrap();
        assert!(fs::read(&file).unwrap().starts_with(&bytes));
        let checks = drift::checks(project.root()).unwrap();
        assert_eq!((checks.len(), checks[0].pending()), (1, 7));
        assert!(Changes::since(&project.tree, &checks, Deadline::NEVER).is_empty());
    });
}

#[test]
fn any_name_comes_out_of_the_graph_and_the_table_as_it_went_in() {
    const PIECES: [&str; 30] = [
        "\"", "[", "]", "(", ")", "{", "|", "🚀", "end", "<b>", "#", ";", "#35;", "`", "```", "*",
        "_", "\\", " ", "&lt;", "-->", "%%", "$$", "1.", "- ", "\u{1b}", "\u{202e}", "é", "~~",
        "![",
    ];
    each_seed(300, |random, project| {
        let mut words = || -> String {
            let words: String =
                (0..random.usize(1..5)).map(|_| random.choice(PIECES).unwrap()).collect();
            let escaped = |c: char| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]);
            words.chars().flat_map(escaped).collect()
        };
        let (name, purpose, outside, remark) = (words(), words(), words(), words());
        let spec = format!(
            "# concept: {name}\n## purpose\n{purpose}\n## dependencies\n- {outside}: {remark}\n"
        );
        fs::write(project.root().join("a/CONCEPT.md"), spec).unwrap();
        let name =
            project.catalog().specs()[0].name.split_whitespace().collect::<Vec<_>>().join(" ");
        let name = text::inline(&name);
        let page = map::draw(project, "", "").text;

        let events: Vec<Event<'_>> =
            Parser::new_ext(&page, Options::all() - Options::ENABLE_SMART_PUNCTUATION).collect();
        let count =
            |test: fn(&Event<'_>) -> bool| events.iter().filter(|event| test(event)).count();
        assert_eq!(count(|event| matches!(event, Event::Start(Tag::TableCell))), 8, "{page}");
        assert_eq!(count(|event| matches!(event, Event::Start(Tag::CodeBlock(_)))), 1, "{page}");
        assert_eq!(
            count(|event| matches!(event, Event::InlineHtml(_) | Event::Start(Tag::Emphasis))),
            0
        );
        let link = events
            .iter()
            .skip_while(|event| !matches!(event, Event::Start(Tag::Link { .. })))
            .skip(1);
        let shown = link
            .map_while(|event| if let Event::Text(text) = event { Some(&**text) } else { None });
        assert_eq!(shown.collect::<String>(), name, "{page}");

        let diagram = page.split("```").nth(1).unwrap();
        assert!(diagram.lines().all(|line| matches!(line.matches('"').count(), 0 | 2)), "{page}");
        let labels: Vec<&str> = diagram.split('"').skip(1).step_by(2).collect();
        assert!(
            !labels.concat().contains(['<', '&', '`', '|', '[', '%', '*', '\\', '\u{1b}']),
            "{page}"
        );
        let mut pieces = labels[0].split('#');
        let plain = pieces.next().unwrap().to_string();
        let decoded = pieces.fold(plain, |text, piece| {
            let (code, rest) = piece.split_once(';').unwrap();
            format!("{text}{}{rest}", char::from_u32(code.parse().unwrap()).unwrap())
        });
        assert_eq!(decoded, name, "{page}");
    });
}
