//! What a change adds and removes is the same, whether it is found incrementally or by checking the
//! whole project before and after. `WYX_TEST_SEEDS` makes the run longer.

mod tracked;
mod world;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use wyx_engine::check::{self, Difference, Index, Judgement, LastCheck};
use wyx_engine::progress::Progress;
use wyx_engine::project::Project;
use wyx_engine::project::baseline::{self, Baseline};
use wyx_engine::rules::{Finding, Severity};
use wyx_engine::tree::{Observer, Overlay};

use world::{LANGUAGES, World};

const CHANGES: usize = 60;

/// Counted beside the rules.
const AMENDED: &str = "(checks that amended the last)";

type Files = BTreeMap<String, String>;

/// The test says itself which paths have changed.
struct NoWatcher;

impl Observer for NoWatcher {
    fn watch(&self, _: &Path) {}
}

fn overlay(old: &Files, new: &Files) -> Overlay {
    let changed = old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path));
    changed.map(|path| (path.clone(), new.get(path).map(|text| text.as_str().into()))).collect()
}

/// Returns the paths that a watcher would report.
fn save(root: &Path, old: &Files, new: &Files) -> Vec<String> {
    let mut touched = Vec::new();
    for path in overlay(old, new).into_keys() {
        let folders =
            Vec::from_iter(Path::new(&path).ancestors().skip(1).map(|it| it.to_str().unwrap()));
        let existed = Vec::from_iter(folders.iter().map(|folder| root.join(folder).exists()));
        if let Some(text) = new.get(&path) {
            fs::create_dir_all(root.join(folders[0])).unwrap();
            fs::write(root.join(&path), text).unwrap();
        } else {
            fs::remove_file(root.join(&path)).unwrap();
            folders
                .iter()
                .filter(|it| !it.is_empty())
                .for_each(|it| _ = fs::remove_dir(root.join(it)));
        }
        let differing =
            folders.iter().zip(existed).filter(|(it, existed)| root.join(it).exists() != *existed);
        touched.extend(differing.map(|(folder, _)| folder.to_string()));
        touched.push(path);
    }
    touched
}

/// Without the `low` findings on specs, which take every file to tell.
fn comparable(findings: Vec<Finding>) -> Vec<Finding> {
    findings
        .into_iter()
        .filter(|it| it.is_on_code() || it.severity > Severity::Low || it.rule.name == "cycle")
        .collect()
}

/// Of a copy that shares no cache with any other.
fn checked(files: &Files) -> (Project, Vec<Finding>) {
    let project = Project::in_memory(&overlay(&Files::new(), files));
    let findings = comparable(Judgement::of(&project, &Progress::default()).findings);
    (project, findings)
}

/// Records most of the findings, or all.
fn record_baseline(files: &mut Files, rng: &mut fastrand::Rng) {
    let project = Project::in_memory(&overlay(&Files::new(), files));
    let judgement = Judgement::without_baseline(&project, &Progress::default());
    let is_whole = rng.bool();
    let entries = judgement.entries().filter(|_| is_whole || rng.u8(..4) > 0);
    files.insert(baseline::FILE_NAME.into(), Baseline::render(entries));
}

fn outline(difference: &Difference) -> [Vec<String>; 2] {
    [&difference.added, &difference.removed].map(|findings| {
        Vec::from_iter(comparable(findings.clone()).iter().map(|it| {
            format!("{}:{} {} {:?} {:?}", it.file, it.span.line, it.key(), it.severity, it.cause)
        }))
    })
}

fn play(language: &'static str, seed: u64, rules_met: &mut BTreeMap<&'static str, usize>) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join("project");
    fs::create_dir(&root).unwrap();
    let (mut world, mut rng) = (World::new(language, seed), fastrand::Rng::with_seed(seed));
    save(&root, &Files::new(), &world.files);
    let mut before = Arc::new(Project::observed(root.clone(), Arc::new(NoWatcher)));
    let index = Index::default();
    index.update(&before);
    let (mut old, last_check) = (checked(&world.files), LastCheck::default());
    for change in 0..CHANGES {
        let old_files = world.files.clone();
        (0..if rng.u8(..5) == 0 { 3 } else { 1 }).for_each(|_| world.step());
        if world.has_rules && rng.u8(..8) == 0 {
            record_baseline(&mut world.files, &mut rng);
        }
        let new = checked(&world.files);
        let expected = Difference::between((&old.0, &old.1), (&new.0, &new.1));
        let assert_same = |how: &str, found: Difference| {
            let changed = overlay(&old_files, &world.files).into_keys();
            let changed =
                Vec::from_iter(changed.map(|it| (old_files.get(&it), world.files.get(&it), it)));
            assert_eq!(
                outline(&found),
                outline(&expected),
                "{how} (left), {language}, seed {seed}, change {change}: {changed:#?} in {:#?}",
                world.files
            );
        };

        let foreseen = before.overlaid(&overlay(&old_files, &world.files));
        assert_same("as the guard", check::difference(&before, &foreseen, Some(&index)));
        // A command is judged by the snapshot from before it, whose files are gone from the disk.
        let is_command = rng.bool();
        if is_command {
            index.update(&before);
        }
        let touched = save(&root, &old_files, &world.files);
        let after = before.refreshed(&touched).map_or(before.clone(), Arc::new);
        if is_command {
            let lean = before.with_tree(before.tree.without_caches());
            assert_same("after a long command", check::difference(&lean, &after, Some(&index)));
            assert_same("after a command", check::difference(&before, &after, Some(&index)));
        }
        if rng.bool() {
            index.update(&after);
        }
        let undone = after.overlaid_like(&overlay(&world.files, &old_files), &before);
        assert_same("after an edit", check::difference(&undone, &after, Some(&index)));
        let direct = Project::open(root.clone());
        let undone = direct.overlaid(&overlay(&world.files, &old_files));
        assert_same("without an index", check::difference(&undone, &direct, None));
        let warm = comparable(Judgement::of(&after, &Progress::default()).findings);
        assert_eq!(
            warm, new.1,
            "the caches changed an answer: {language}, seed {seed}, change {change}"
        );

        let amended = last_check.amended(&after, &index);
        *rules_met.entry(AMENDED).or_default() += usize::from(amended.is_some());
        let reports = [
            amended.unwrap_or_else(|| last_check.run(&after, &index)),
            check::run(&after, &Progress::default()),
        ];
        let [amended, whole] = reports.map(|report| format!("{report:#?}"));
        assert_eq!(amended, whole, "an amended check: {language}, seed {seed}, change {change}");

        for finding in expected.added.iter().chain(&expected.removed) {
            *rules_met.entry(finding.rule.name).or_default() += 1;
        }
        (before, old) = (after, new);
    }
}

fn run(language: &'static str) {
    let seeds = std::env::var("WYX_TEST_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    let mut rules_met = BTreeMap::new();
    (0..seeds).for_each(|seed| play(language, seed, &mut rules_met));
    println!(
        "{language}: {} changes, findings that differed: {rules_met:?}",
        seeds as usize * CHANGES
    );
    assert!(rules_met[AMENDED] > 0, "no check in {language} was amended");
    for rule in [
        "reach-in",
        "undeclared-dependency",
        "foreign-data",
        "cycle",
        "forbidden-import",
        "dead-rule",
        "stale-exception",
    ] {
        assert!(rules_met.contains_key(rule), "no {rule} in {language}: the projects are too tame");
    }
}

#[test]
fn in_typescript() {
    run(LANGUAGES[0]);
}

#[test]
fn in_python() {
    run(LANGUAGES[1]);
}

#[test]
fn in_rust() {
    run(LANGUAGES[2]);
}

#[test]
fn in_go() {
    run(LANGUAGES[3]);
}

#[test]
fn in_java() {
    run(LANGUAGES[4]);
}

#[test]
fn in_kotlin() {
    run(LANGUAGES[5]);
}

#[test]
fn in_c() {
    run(LANGUAGES[6]);
}

#[test]
fn in_dart() {
    run(LANGUAGES[7]);
}

#[test]
fn in_php() {
    run(LANGUAGES[8]);
}

#[test]
fn in_csharp() {
    run(LANGUAGES[9]);
}

#[test]
fn in_ruby() {
    run(LANGUAGES[10]);
}

/// A command moves two files that import the same names.
#[test]
fn files_that_are_gone_are_told_apart_without_their_text() {
    play("go", 57, &mut BTreeMap::new());
}
