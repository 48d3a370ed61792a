//! `map`, `explain` and `check` are views of one graph, so they agree.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::churn::Churn;
use crate::support::Project;

type Pairs = BTreeSet<(String, String)>;

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

/// The sentences of the map that start with `label`, each as the concepts that it names.
fn remarks(map: &str, label: &str) -> Vec<Vec<String>> {
    let lines = map.lines().filter_map(|line| line.split_once(label)).map(|(_, rest)| rest);
    let sentences = lines.flat_map(|line| line.split(['.', ';']));
    let sentences = sentences.filter(|sentence| !sentence.starts_with(" To break it"));
    let names = |sentence: &str| {
        let words = sentence.split([' ', ',']).filter(|word| word.starts_with("Unit"));
        Vec::from_iter(words.map(String::from))
    };
    sentences.map(names).filter(|names| !names.is_empty()).collect()
}

/// Returns how many undeclared imports and cycles all three have shown.
fn compare(project: &Project, context: &str) -> (usize, usize) {
    let report = project.run(&["check", "--format", "json"]).json();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(project.run(&["map"]).code, 0, "{context}");
    let map = project.read("ARCHITECTURE.md");

    let cycles = findings.iter().filter(|it| it["rule"] == "cycle");
    let cycles = BTreeSet::from_iter(
        cycles.map(|it| BTreeSet::from_iter(text(&it["target"]).split(", ").map(String::from))),
    );
    let drawn =
        BTreeSet::from_iter(remarks(&map, "**Cycle:**").into_iter().map(BTreeSet::from_iter));
    assert_eq!(drawn, cycles, "{context}\n{map}");

    let undeclared =
        Vec::from_iter(findings.iter().filter(|it| it["rule"] == "undeclared-dependency"));
    let pairs: Pairs = undeclared.iter().map(|it| (text(&it["from"]), text(&it["to"]))).collect();
    let drawn = remarks(&map, "**Undeclared:**");
    let drawn: Pairs =
        drawn.iter().flat_map(|it| it[1..].iter().map(|to| (it[0].clone(), to.clone()))).collect();
    assert_eq!(drawn, pairs, "{context}\n{map}");

    let imports = project.run(&["imports", "--format", "json"]).json();
    let files = BTreeSet::from_iter(
        imports["imports"].as_array().unwrap().iter().map(|it| text(&it["file"])),
    );
    for file in files {
        let explained = project.run(&["explain", &file]).stdout;
        let forbidden = remarks(&explained, "May not import").concat();
        for finding in findings.iter().filter(|it| it["file"] == file) {
            assert!(!explained.contains("Judged: no"), "{context}: {finding}\n{explained}");
            if finding["rule"] == "undeclared-dependency" {
                assert!(
                    forbidden.contains(&text(&finding["to"])),
                    "{context}: {finding}\n{explained}"
                );
            }
        }
    }
    (pairs.len(), cycles.len())
}

#[test]
fn on_random_projects() {
    let (mut undeclared, mut cycles) = (0, 0);
    for seed in 0..25 {
        let project = Project::new("");
        let mut churn =
            Churn { project: &project, rng: fastrand::Rng::with_seed(seed), commits: 0 };
        (0..400).for_each(|_| drop(churn.step_without_git()));
        project.sh(r#"find . \( -name '*.md' -o -name .gitignore -o -name wyx.toml -o -name pyvenv.cfg -o -name .git \) -prune -exec rm -rf {} +
            touch wyx.toml"#);
        let folders = ["cart", "pay", "ship", "src/cart", "src/pay", "src/ship", "src/pay/util"];
        for (number, folder) in folders.iter().enumerate() {
            let folder = project.root.join(folder);
            if folder.canonicalize().is_ok_and(|real| real == folder && real.is_dir()) {
                let declared = churn.rng.usize(..folders.len());
                let spec = format!("# concept: Unit{number}\n## dependencies\n- Unit{declared}\n");
                std::fs::write(folder.join("CONCEPT.md"), spec).unwrap();
            }
        }
        let found = compare(&project, &format!("seed {seed}"));
        (undeclared, cycles) = (undeclared + found.0, cycles + found.1);
    }
    assert!(
        undeclared > 20 && cycles > 2,
        "{undeclared} undeclared imports and {cycles} cycles prove too little"
    );
}

#[test]
fn on_a_rust_module_that_only_tests_declare() {
    let project = Project::new(
        "--- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n--- src/lib.rs\nmod cart;\nmod pay;
--- src/cart/CONCEPT.md\n# concept: UnitCart\n## dependencies\nNone
--- src/cart/mod.rs\n#[cfg(test)]\nmod fixtures;\npub fn total() {}
--- src/cart/fixtures.rs\nuse crate::pay::charge;
--- src/pay/CONCEPT.md\n# concept: UnitPay\n## dependencies\n- UnitCart
--- src/pay/mod.rs\nuse crate::cart::total;\npub fn charge() {}",
    );
    assert_eq!(compare(&project, "fixtures"), (0, 0));
    assert!(project.run(&["explain", "src/cart/fixtures.rs"]).stdout.contains("Judged: no"));
    project.replace("src/cart/mod.rs", "#[cfg(test)]\n", "");
    assert_eq!(compare(&project, "no fixtures"), (1, 1));
}
