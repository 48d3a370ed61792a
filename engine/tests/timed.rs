//! What a hook without a daemon can still say when there is no time for the whole project.

mod support;

use std::time::Duration;

use wyx_engine::check::{self, Difference};
use wyx_engine::project::Project;
use wyx_engine::tree::Content;

const RULE: &str = "[[rule]]\nfrom = \"src/ui\"\ndeny = \"src/db\"\n";
const BREACH: &str = "import '../db/pool';";

fn edited(project: &Project, texts: &[(&str, Option<&str>)]) -> Project {
    let overlay = texts.iter().map(|(path, text)| (path.to_string(), text.map(Content::from)));
    project.overlaid(&overlay.collect())
}

fn files(difference: &Difference) -> Vec<&str> {
    difference.added.iter().map(|finding| &*finding.file).collect()
}

#[test]
fn the_changed_files_give_their_part_of_the_whole_difference() {
    let (folder, _) = support::project(&[
        ("wyx.toml", RULE),
        ("src/db/other.ts", ""),
        ("src/ui/old.ts", "import '../db/other';"),
        ("src/ui/waiting.ts", BREACH),
    ]);
    let before = Project::open(folder.path().canonicalize().unwrap());
    let after = edited(
        &before,
        &[
            ("src/db/pool.ts", Some("")),
            ("src/ui/new.ts", Some(BREACH)),
            ("src/ui/old.ts", Some("\n\nimport '../db/other';")),
        ],
    );
    let whole = check::difference_within(&before, &after, Duration::MAX).unwrap();
    assert_eq!(whole, check::difference(&before, &after, None));
    assert_eq!(files(&check::difference_in_changed_files(&before, &after)), ["src/ui/new.ts"]);
    assert_eq!(files(&whole), ["src/ui/new.ts", "src/ui/waiting.ts"]);
}

#[test]
fn code_that_the_baseline_follows_is_no_finding_in_its_new_file() {
    let (folder, _) = support::project(&[
        ("wyx.toml", RULE),
        ("src/db/pool.ts", ""),
        (
            "wyx.baseline",
            "# wyx baseline, version 1\nforbidden-import: src/ui/gone.ts -> src/db/pool.ts\n",
        ),
    ]);
    let before = Project::open(folder.path().canonicalize().unwrap());
    let after = edited(&before, &[("src/ui/moved.ts", Some(BREACH))]);
    assert_eq!(after.baseline.entries().len(), 1);
    assert!(check::difference(&before, &after, None).added.is_empty());
    assert!(check::difference_in_changed_files(&before, &after).added.is_empty());
}

#[test]
fn an_entry_that_its_own_file_still_needs_excuses_no_other() {
    let (folder, _) = support::project(&[
        ("wyx.toml", RULE),
        ("src/db/pool.ts", ""),
        ("src/ui/old.ts", BREACH),
        (
            "wyx.baseline",
            "# wyx baseline, version 1\nforbidden-import: src/ui/old.ts -> src/db/pool.ts\n",
        ),
    ]);
    let before = Project::open(folder.path().canonicalize().unwrap());
    let after = edited(&before, &[("src/ui/new.ts", Some(BREACH))]);
    assert_eq!(files(&check::difference_in_changed_files(&before, &after)), ["src/ui/new.ts"]);
}
