//! What a daemon's snapshots keep from one to the next, and what they must not.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use tempfile::TempDir;
use wyx_engine::check::{self, Index};
use wyx_engine::project::Project;
use wyx_engine::tree::{self, NameIndex, NameKey, Observer, Overlay, Readers, TreeSlot};
use wyx_engine::{lang, rules};

struct NoWatcher;

impl Observer for NoWatcher {
    fn watch(&self, _: &Path) {}
}

fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

fn observed(files: &[(&str, &str)]) -> (TempDir, Arc<Project>) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, text)| write(folder.path(), path, text));
    let project = Project::observed(folder.path().canonicalize().unwrap(), Arc::new(NoWatcher));
    project.catalog();
    (folder, Arc::new(project))
}

/// `event` is the path that a watcher would report.
fn saved(project: &Project, event: &str, path: &str, text: &str) -> Arc<Project> {
    write(project.root(), path, text);
    Arc::new(project.refreshed(&[event.into()]).unwrap())
}

/// Whether there is a `pay/fee.py`, and whether that had to be looked up.
fn has_fee(project: &Project) -> (bool, bool) {
    static HAS_FEE: TreeSlot<(), bool> = TreeSlot::new();
    let mut is_computed = false;
    let answer = HAS_FEE.get(&project.tree, &(), || {
        is_computed = true;
        project.tree.file("pay/fee.py").is_some()
    });
    (answer, is_computed)
}

#[test]
fn a_value_outlasts_new_files_and_folders_that_it_did_not_look_for() {
    let (_folder, first) = observed(&[("pay/CONCEPT.md", ""), ("cart/a.py", "")]);
    assert_eq!(has_fee(&first), (false, true));
    let project = saved(&first, "pay/tax.py", "pay/tax.py", "");
    let project = saved(&project, "cart/new", "cart/new/deep/b.py", "");
    assert_eq!(has_fee(&project), (false, false));
    assert!(std::ptr::eq(first.catalog(), project.catalog()));

    let overlaid = project.overlaid(&Overlay::from([("pay/fee.py".into(), Some("".into()))]));
    assert_eq!([has_fee(&overlaid), has_fee(&overlaid)], [(true, true), (true, false)]);
    assert_eq!(has_fee(&project), (false, false));

    let project = saved(&project, "pay/fee.py", "pay/fee.py", "");
    assert_eq!(has_fee(&project), (true, true));
    assert!(!has_fee(&first).0);
}

#[test]
fn a_new_folder_that_changes_the_setup_empties_the_caches() {
    for name in ["CONCEPT.md", "pyproject.toml", "base.json", "wyx.toml"] {
        let (_folder, project) = observed(&[("pay/fee.py", "")]);
        has_fee(&project);
        let project = saved(&project, "new", &format!("new/deep/{name}"), "");
        assert_eq!(has_fee(&project), (true, true), "{name}");
        assert_eq!(project.catalog().specs().len(), usize::from(name == "CONCEPT.md"));
        assert_eq!(project.members().count(), usize::from(name == "wyx.toml"));
    }
}

#[test]
fn a_folder_is_found_by_its_name_as_soon_as_it_appears() {
    let (_folder, before) = observed(&[("cart/a.py", "")]);
    assert!(before.tree.dirs_named("yaml").is_empty());
    let after = saved(&before, "cart/libs", "cart/libs/yaml/a.py", "");
    assert_eq!(after.tree.dirs_named("yaml")[0].path(), "cart/libs/yaml");
    assert!(before.tree.dirs_named("yaml").is_empty());
}

#[test]
fn an_undone_edit_takes_the_earlier_parse_unless_that_came_too_late() {
    const OLD: &str = "import os\ndef charge(): pass";
    for is_late in [false, true] {
        let (_folder, before) = observed(&[("a.py", OLD)]);
        let old = before.tree.file("a.py").unwrap();
        lang::imports(&before.tree, old);
        let after = saved(&before, "a.py", "a.py", "def refund(): pass");
        if is_late {
            assert_eq!(lang::outline(&before.tree, old).names().count(), 0);
        }
        let undo = Overlay::from([("a.py".into(), Some(OLD.into()))]);
        let undone = after.overlaid_like(&undo, &before);
        let file = undone.tree.file("a.py").unwrap();
        assert_eq!(std::ptr::eq(file, old), !is_late);
        // Another thread may still be at work on the earlier snapshot, and fill the cache from there.
        lang::outline(&before.tree, old);
        assert_eq!(Vec::from_iter(lang::outline(&undone.tree, file).names()), ["charge"]);
    }
}

#[test]
fn a_private_import_in_rust_reaches_the_files_that_go_through_it() {
    let (_folder, before) = observed(&[
        ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2024\""),
        ("src/lib.rs", "mod cart;\nmod pay;"),
        ("src/cart/CONCEPT.md", "## dependencies\nNone"),
        ("src/cart/mod.rs", "use crate::charge;"),
        ("src/pay/CONCEPT.md", "## dependencies\nNone"),
        ("src/pay/mod.rs", "pub fn charge() {}"),
    ]);
    let index = Index::default();
    index.update(&before);
    let after = saved(&before, "src/lib.rs", "src/lib.rs", "mod cart;\nmod pay;\nuse pay::charge;");
    let added = check::difference(&before, &after, Some(&index)).added;
    let added = Vec::from_iter(added.iter().map(|it| (&*it.file, it.rule.name)));
    assert_eq!(added, [("src/cart/mod.rs", "undeclared-dependency")]);
}

#[test]
fn a_new_go_file_reaches_the_importers_of_its_package_only_if_it_changes_what_they_see() {
    let (_folder, before) = observed(&[
        ("go.mod", "module shop"),
        ("pay/CONCEPT.md", "## public files\n- `api*.go`"),
        ("pay/api.go", "package pay\nfunc Charge() {}"),
        ("main.go", "package main\nimport \"shop/pay\"\nvar _ = pay.Wipe"),
    ]);
    let reads_of_main = |project: &Project| {
        tree::record(|| drop(rules::judge_file(project, project.tree.file("main.go").unwrap()))).1
    };
    let mut readers = Readers::default();
    readers.insert(before.tree.shared_file("main.go").unwrap(), &reads_of_main(&before));
    let reached_by = |path: &str| {
        let text = Some("package pay\nfunc Wipe() {}".into());
        let after = before.overlaid(&Overlay::from([(path.into(), text)]));
        readers.reached_by(after.tree.changes_since(&before.tree).inputs, &after.tree).files.len()
    };
    assert_eq!([reached_by("pay/api_wipe.go"), reached_by("pay/store.go")], [0, 1]);
}

#[test]
fn a_new_header_reaches_only_the_includes_that_end_as_its_path_does() {
    let (_folder, before) = observed(&[
        ("src/pay/CONCEPT.md", "## public files\n- `api/`"),
        ("src/pay/api/item.h", ""),
        ("app/main.cpp", "#include \"pay/api/item.h\""),
    ]);
    let main = before.tree.shared_file("app/main.cpp").unwrap();
    let mut readers = Readers::default();
    readers.insert(main, &tree::record(|| drop(rules::judge_file(&before, main))).1);
    let reached_by = |path: &str| {
        let after = before.overlaid(&Overlay::from([(path.into(), Some("".into()))]));
        let changed = |index: &'static tree::NameIndex| {
            index.changed((&before.tree, None), (&after.tree, after.tree.file(path)))
        };
        readers.reached_by(lang::indexes().flat_map(changed).collect(), &after.tree).files.len()
    };
    assert_eq!([reached_by("src/ship/api/item.h"), reached_by("lib/pay/api/item.h")], [0, 1]);
}

#[test]
fn a_name_that_thousands_of_files_declare_lists_them_in_order_as_they_come_and_go() {
    static NAMES: NameIndex =
        NameIndex::new(|_| true, |_, file| vec![NameKey::of("all"), NameKey::of(file.name())]);
    let (_folder, project) = observed(&[]);
    let (mut tree, mut model) = (project.tree.clone(), BTreeSet::new());
    let mut random = fastrand::Rng::with_seed(7);
    for (count, share_added) in [(3000, 100), (1, 100), (40, 50), (900, 80), (9000, 0), (700, 100)]
    {
        let mut overlay = Overlay::new();
        for _ in 0..count {
            let path = format!("{}/{}", random.u32(..60), random.u32(..60));
            overlay.insert(path, (random.u32(..100) < share_added).then(|| "".into()));
        }
        for (path, text) in &overlay {
            if text.is_some() {
                model.insert(path.clone())
            } else {
                model.remove(path)
            };
        }
        tree = tree.overlaid(&overlay);
        assert!(NAMES.paths(&tree, NameKey::of("all")).eq(&model));
        for name in (0..60).map(|it| it.to_string()) {
            let named = model.iter().filter(|path| path.ends_with(&format!("/{name}")));
            assert!(NAMES.paths(&tree, NameKey::of(&name)).eq(named));
        }
    }
}
