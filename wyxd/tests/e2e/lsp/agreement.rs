//! After any edits, saved or not, the server shows what `check` gives for a copy in which all is
//! saved. `WYX_TEST_SEEDS` makes the run longer.

#[path = "../../../../engine/tests/difference/world.rs"]
mod world;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use serde_json::Value;

use super::client::{Editor, range};
use crate::support::Project;
use world::{LANGUAGES, World};

const CHANGES: usize = 40;
const CONFIG: &str = "wyx.toml";
const BASELINE: &str = "wyx.baseline";

type Files = BTreeMap<String, String>;

struct Disk {
    project: Project,
    files: Files,
}

impl Disk {
    fn new() -> Disk {
        Disk { project: Project::new(""), files: Files::new() }
    }

    fn save(&mut self, path: &str, text: Option<&String>) {
        if self.files.get(path) == text {
            return;
        }
        if let Some(text) = text {
            self.files.insert(path.into(), text.clone());
            return self.project.write(path, text);
        }
        self.files.remove(path);
        let file = self.project.root.join(path);
        fs::remove_file(&file).unwrap();
        _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
    }
}

fn counts_unsaved(path: &str, language: &str) -> bool {
    [CONFIG, BASELINE].contains(&path) || path.ends_with(".md") || path.ends_with(language)
}

/// What most keystrokes are: they move a line, or change a body or some prose.
fn type_in(files: &mut Files, language: &str, rng: &mut Rng) {
    let typed = Vec::from_iter(files.iter_mut().filter(|it| counts_unsaved(it.0, language)));
    let Some((path, text)) = rng.choice(typed).filter(|it| it.0 != BASELINE) else { return };
    *text = match rng.u8(..4) {
        0 => format!("\n{text}"),
        1 if path.ends_with(".md") => text.replace("For ", "For all "),
        1 => text.replace("{}", "{ it.refund(); }").replace("pass", "it.refund()"),
        2 => text.replace("db.", "it."),
        _ => format!("{text}\n"),
    };
}

fn of_check(finding: &Value) -> String {
    let [line, column, end_line, end_column] =
        ["line", "column", "end_line", "end_column"].map(|key| finding[key].as_u64().unwrap() - 1);
    let message = finding["message"].as_str().unwrap().split_once(' ').unwrap().1;
    format!("{} {line}:{column}-{end_line}:{end_column} {}", finding["rule"], &message[1..])
}

fn of_server(it: &Value) -> String {
    format!("{} {} {}", it["code"], range(&it["range"]), &it["message"].as_str().unwrap()[1..])
}

fn play(language: &'static str, seed: u64, rules_met: &mut BTreeSet<String>) {
    let (mut world, mut rng) = (World::new(language, seed), Rng::with_seed(seed));
    let (mut edited, mut saved) = (Disk::new(), Disk::new());
    let mut editor = Editor::start(&edited.project);
    for change in 0..CHANGES {
        match rng.u8(..16) {
            0 | 1
                if change > 0 && world.has_rules && saved.project.run(&["baseline"]).code == 0 =>
            {
                for path in saved.project.sh("find * -name wyx.baseline").lines() {
                    saved.files.insert(path.into(), saved.project.read(path));
                }
                world.files = saved.files.clone();
            }
            2 | 3 if seed % 4 > 1 => {
                let marker = format!("src/{}/{CONFIG}", rng.choice(["cart", "pay"]).unwrap());
                if world.files.remove(&marker).is_none() {
                    world.files.insert(marker, String::new());
                }
            }
            4..9 => type_in(&mut world.files, language, &mut rng),
            _ => world.step(),
        }
        world.files.entry(CONFIG.into()).or_default();

        let paths = world.files.keys().chain(saved.files.keys()).cloned();
        let mut has_written = false;
        for path in BTreeSet::from_iter(paths) {
            let (text, was_open) = (world.files.get(&path), editor.texts.contains_key(&path));
            let is_open = text.is_some()
                && if rng.u8(..100) == 0 || change == 0 {
                    rng.u8(..5) > 0
                } else {
                    was_open || !saved.files.contains_key(&path)
                };
            let stays_unsaved =
                is_open && change > 0 && counts_unsaved(&path, language) && rng.u8(..8) > 0;
            if !stays_unsaved && edited.files.get(&path) != text {
                edited.save(&path, text);
                has_written = true;
            }
            match text.filter(|_| is_open) {
                Some(text) if editor.texts.get(&path) != Some(text) => editor.set(&path, text),
                None if was_open => editor.close(&path),
                _ => {}
            }
            saved.save(&path, text);
        }
        if has_written {
            editor.note_save();
        }

        // `check` refuses a `wyx.toml` with a mistake.
        let Ok(report) = serde_json::from_str::<Value>(
            &saved.project.run(&["check", "--format", "json"]).stdout,
        ) else {
            continue;
        };
        let is_left_out = |path: &str| {
            let folders = world.files.keys().filter_map(|it| it.strip_suffix("/wyx.toml"));
            let mut around = folders.filter(|folder| wyx_engine::path::is_inside(path, folder));
            around.any(|it| !report["nested_projects"].as_array().unwrap().contains(&it.into()))
        };
        for path in editor.texts.clone().into_keys().filter(|path| !is_left_out(path)) {
            let all = report["findings"].as_array().unwrap().iter();
            let expected = Vec::from_iter(all.filter(|it| it["file"] == path).map(of_check));
            let shown = editor.diagnostics(&path);
            let found =
                Vec::from_iter(shown.iter().filter(|it| it["code"].is_string()).map(of_server));
            assert_eq!(
                found, expected,
                "{path}, {language}, seed {seed}, change {change}: {:#?}",
                world.files
            );
            rules_met.extend(editor.rules(&path));
        }
        assert_eq!(editor.log, [""; 0]);
    }
}

#[test]
fn the_server_shows_what_check_gives() {
    let seeds = std::env::var("WYX_TEST_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    let mut rules_met = BTreeSet::new();
    for (at, language) in (0..).zip(LANGUAGES) {
        (0..seeds).for_each(|seed| play(language, seed + 4 * at, &mut rules_met));
    }
    println!("{rules_met:?}");
    for rule in [
        "reach-in",
        "foreign-data",
        "cycle",
        "forbidden-import",
        "dead-rule",
        "stale-exception",
        "unused-dependency",
        "unmatched-action",
    ] {
        assert!(rules_met.contains(rule), "no {rule}: the projects are too tame");
    }
}
