//! Runs the cases in `rules.md`, each with and without the daemon.

use crate::support::*;

#[test]
fn cases() {
    let mut failures = String::new();
    let pieces: Vec<&str> = include_str!("rules.md").split("````\n").collect();
    assert!(pieces.len() > 2);
    for case in pieces.chunks_exact(2) {
        let (title, (fixture, expected)) = (case[0], case[1].split_once("=== findings\n").unwrap());
        let expected = expected.trim();
        let report = Project::new(fixture).check();
        let mut found = brief(&report);
        let unjudged = report["unjudged"].as_array().unwrap().iter();
        found.extend(unjudged.map(|entry| {
            format!("{}:{} unjudged", entry["file"].as_str().unwrap(), entry["line"])
        }));
        // Most cases leave out sections that they have no use for.
        found.retain(|line| {
            !line.ends_with("spec-form low boundaries") || title.contains("spec-form")
        });
        if found.join("\n") != expected {
            failures += &format!("{title}expected:\n{expected}\nfound:\n{}\n\n", found.join("\n"));
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}
