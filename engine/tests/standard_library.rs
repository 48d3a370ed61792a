//! Each language tells its own library from other outside packages.

use wyx_engine::graph;
use wyx_engine::project::Project;

#[test]
fn only_the_languages_own_packages_are_standard() {
    for (path, form, standard, others) in [
        ("a.ts", "import '#';", "fs fs/promises node:test bun bun:sqlite", "npm:fs jsr:@std/fs"),
        ("a.py", "import #", "os.path __future__ distutils tomllib", "requests"),
        ("a.go", "package a; import _ \"#\"", "fmt net/http C", "network shop/os x.org/fmt"),
        ("lib.rs", "use #;", "std::fs core::mem proc_macro::Span", "serde::de"),
        ("A.java", "import #.T;", "java.util javax.sql", "javafx.css javax.inject javax.xml.bind"),
    ] {
        for (specifiers, expected) in [(standard, true), (others, false)] {
            for specifier in specifiers.split(' ') {
                let text = form.replace('#', specifier);
                let project = Project::in_memory(&[(path.into(), Some((&*text).into()))].into());
                let edges = graph::edges(&project.tree, project.tree.file(path).unwrap());
                assert!(edges[0].package().is_some(), "{text}");
                assert_eq!(edges[0].is_standard(), expected, "{text}");
            }
        }
    }
}
