//! What is asked of a whole project, beyond where its imports lead.

use wyx_engine::lang::Resolution;
use wyx_engine::tree::Tree;

use crate::{imports, language, support};

pub struct Project {
    pub tree: Tree,
    _folder: tempfile::TempDir,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let (_folder, tree) = support::project(files);
        Project { tree, _folder }
    }

    fn write(&mut self, path: &str, text: &str) {
        support::write(self.tree.root(), path, text);
        self.tree = self.tree.refreshed(&[path.into()]).unwrap();
    }

    /// Where the first import of an unsaved text ends.
    fn target(&self, from: &str, text: &str) -> String {
        match language(from).resolve(&self.tree, from, &imports(from, text).list[0]) {
            Resolution::Found(found) => {
                found[0].origin.map_or(found[0].place.path(), |file| file.path()).into()
            }
            _ => "none".into(),
        }
    }

    fn specifier(&self, from: &str, target: &str) -> String {
        language(from).specifier(&self.tree, from, self.tree.file(target).unwrap())
    }
}

fn crates() -> Project {
    Project::new(&[
        ("Cargo.toml", "package.name = 'shop'\ndependencies.money = { path = 'm', package = 'm' }"),
        ("src/lib.rs", "mod pay; #[cfg(test)] mod fixtures;"),
        ("src/pay.rs", "mod a; mod b; pub use a::*;"),
        ("src/pay/a.rs", "pub use super::*; pub fn fee() {}"),
        ("src/pay/b.rs", "pub fn fee() {}"),
        ("src/fixtures/mod.rs", "mod rows;"),
        ("src/fixtures/rows.rs", ""),
        ("m/Cargo.toml", "package.name = 'm'"),
        ("m/src/lib.rs", ""),
    ])
}

#[test]
fn a_change_to_another_file_changes_the_answer() {
    let mut rust = crates();
    assert_eq!(rust.target("src/new.rs", "use crate::pay::fee;"), "src/pay/a.rs");
    assert_eq!(rust.target("src/pay/b.rs", "use super::X;"), "src/pay.rs");
    rust.write("src/pay.rs", "mod b; pub use b::fee;");
    assert_eq!(rust.target("src/new.rs", "use crate::pay::fee;"), "src/pay/b.rs");
    rust.write("src/pay.rs", "");
    rust.write("src/lib.rs", "#[path = \"pay/b.rs\"] mod b;");
    assert_eq!(rust.target("src/pay/b.rs", "use super::X;"), "src/lib.rs");

    let mut go = Project::new(&[("go.mod", "module old"), ("pay/a.go", "")]);
    assert_eq!(go.target("a.go", "import \"new/pay\""), "none");
    go.write("go.mod", "module new");
    assert_eq!(go.target("a.go", "import \"new/pay\""), "pay");

    let mut java = Project::new(&[("src/pay/Fee.java", "package other;")]);
    assert_eq!(java.target("src/cart/A.java", "import pay.Fee;"), "none");
    java.write("src/pay/Fee.java", "package pay;");
    assert_eq!(java.target("src/cart/A.java", "import pay.Fee;"), "src/pay/Fee.java");
}

#[test]
fn specifiers_are_what_the_importer_would_write() {
    let rust = crates();
    assert_eq!(rust.specifier("src/new.rs", "src/pay/a.rs"), "crate::pay::a");
    assert_eq!(rust.specifier("examples/demo.rs", "src/pay.rs"), "shop::pay");
    assert_eq!(rust.specifier("src/pay.rs", "m/src/lib.rs"), "money");
    let others = Project::new(&[
        ("x/go.mod", "module a.io/x"),
        ("x/pay/a.go", ""),
        ("Fee.java", "package a.b;"),
    ]);
    assert_eq!(others.specifier("x/a.go", "x/pay/a.go"), "a.io/x/pay");
    assert_eq!(others.specifier("A.java", "Fee.java"), "a.b.Fee");
}

#[test]
fn rust_modules_and_crates_have_entry_files() {
    let Project { tree, .. } = &crates();
    let entries = |folder| {
        let files = language("a.rs").entry_files(tree, tree.dir(folder).unwrap()).unwrap();
        files.iter().map(|file| file.path()).collect::<Vec<_>>()
    };
    assert_eq!(entries("src/pay"), ["src/pay.rs"]);
    assert_eq!(entries("src/fixtures"), ["src/fixtures/mod.rs"]);
    assert_eq!(entries("m"), ["m/src/lib.rs"]);
}

#[test]
fn test_code_is_known_by_name_or_by_declaration() {
    let is_test = |path: &str| language(path).is_test(path);
    for path in [
        "tests.rs",
        "a_test.rs",
        "benches/a.rs",
        "a_test.go",
        "ATest.java",
        "FeeIT.java",
        "src/testFixtures/java/A.java",
    ] {
        assert!(is_test(path), "{path}");
    }
    for path in
        ["contest.rs", "latest.go", "AUDIT.java", "Testament.java", "src/main/java/LabTest.java"]
    {
        assert!(!is_test(path), "{path}");
    }
    let Project { tree, .. } = &crates();
    assert!(language("a.rs").is_declared_test(tree, "src/fixtures/rows.rs"));
    assert!(!language("a.rs").is_declared_test(tree, "src/pay/a.rs"));
}
