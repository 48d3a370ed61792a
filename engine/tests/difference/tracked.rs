//! A refreshed tree lists what a new one does, as git's index and the ignore rules change.

use std::fs;
use std::process::Command;
use std::sync::Arc;

use wyx_engine::project::Project;

use crate::{Files, NoWatcher, save};

const FOLDERS: [&str; 7] = ["a", "a/out", "a/out/b", "out", "a/.own", "a/.own/out", "a/vendor"];
const NAMES: [&str; 4] = ["x.ts", "y.ts", "z.txt", "go.mod"];
const RULES: [&str; 7] = ["", "out/", "a", "x.*", "*\n!*/", "out/*\n!b", ".*"];

#[test]
fn with_a_changing_index() {
    for seed in 0..4 {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.env_clear().env("PATH", std::env::var("PATH").unwrap());
            assert!(git.args(arguments).current_dir(&root).status().unwrap().success());
        };
        let (mut files, mut rng) = (Files::new(), fastrand::Rng::with_seed(seed));
        let mut project = Project::observed(root.clone(), Arc::new(NoWatcher));
        for step in 0..150 {
            let old = files.clone();
            let folder = rng.choice(FOLDERS).unwrap();
            let path = format!("{folder}/{}", rng.choice(NAMES).unwrap());
            let action = rng.u8(..10);
            match action {
                0 => drop(files.remove(&path)),
                1..3 => {
                    let file = rng.choice([".gitignore", "a/.gitignore"]).unwrap();
                    files.insert(file.into(), rng.choice(RULES).unwrap().into());
                }
                _ => drop(files.insert(path.clone(), String::new())),
            }
            let touched = save(&root, &old, &files);
            match action {
                _ if step < 20 => {}
                _ if !fs::exists(root.join(".git")).unwrap() => git(&["init", "-q", "-b", "main"]),
                2..6 if files.contains_key(&path) => git(&["add", "-f", &path]),
                6 => git(&["rm", "-rqf", "--cached", "--ignore-unmatch", folder]),
                _ => {}
            }
            project = project.refreshed(&touched).unwrap_or(project);
            let [refreshed, new] =
                [&project, &Project::open(root.clone())].map(|it| Vec::from_iter(it.tree.paths()));
            assert_eq!(refreshed, new, "seed {seed}, step {step}: {files:#?}");
        }
    }
}
