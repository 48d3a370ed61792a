//! Code in a concept's hidden folder is judged, or said not to be.

use std::fs;
use std::process::Command;

use wyx_engine::check;
use wyx_engine::progress::Progress;
use wyx_engine::project::Project;

#[test]
fn an_untracked_one_is_unjudged() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let write = |path: &str, text: &str| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var("PATH").unwrap()).current_dir(&root);
        assert!(git.args(arguments.split(' ')).status().unwrap().success());
    };
    let unjudged = || {
        let project = Project::open(root.clone());
        let report = check::run_since(&project, "HEAD", &Progress::default()).unwrap();
        assert_eq!(report.new_unjudged.as_ref(), Some(&report.unjudged));
        Vec::from_iter(report.unjudged.into_iter().map(|entry| entry.file))
    };
    write("a/CONCEPT.md", "# A\n## dependencies\nNone\n");
    write(".gitignore", ".ignored/\n");
    git("init -q -b main");
    git("add -A");
    git("-c user.name=a -c user.email=a@a.test commit -qm start");
    for quiet in ["a/.ignored", "a/.tox", "a/.env", "a/.own", ".unowned"] {
        write(&format!("{quiet}/f.py"), "");
    }
    write("a/.env/pyvenv.cfg", "");
    write("a/.own/.gitignore", "*\n");
    write("a/.notes/plan.txt", "");
    write("a/.scratch/deep/f.py", "");
    assert_eq!(unjudged(), ["a/.scratch"]);
    git("add a/.scratch");
    assert_eq!(unjudged(), [""; 0]);
}
