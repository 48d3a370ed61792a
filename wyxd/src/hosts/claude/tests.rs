//! The guard against what Claude Code writes. tests/hosts holds the real host to the same cases.

use serde_json::{Map, Value, json};

use super::{Object, operation};

const CASES: &str = include_str!("../../../../tests/hosts/claude_edits.json");

fn foresee(before: &str, input: &Value) -> String {
    operation(&Object::parse(&input.to_string()).unwrap()).unwrap().apply(before).unwrap()
}

fn mixes_line_ends(text: &str) -> bool {
    (1..text.matches('\n').count()).contains(&text.matches("\r\n").count())
}

#[test]
fn the_guard_foresees_what_the_host_writes() {
    for (name, mut case) in serde_json::from_str::<Map<String, Value>>(CASES).unwrap() {
        if case["tool"] == "NotebookEdit" {
            case["input"]["notebook_path"] = "a.ipynb".into();
            let after = foresee(&json!({"cells": case["before"]}).to_string(), &case["input"]);
            let after: Value = serde_json::from_str(&after).unwrap();
            let cells = after["cells"].as_array().unwrap().iter();
            let cells: Value =
                cells.map(|cell| json!([cell["cell_type"], cell["source"]])).collect();
            assert_eq!(cells, case["after"], "{name}");
            continue;
        }
        let before = case["before"].as_str().unwrap_or_default();
        let (ours, theirs) = (foresee(before, &case["input"]), case["after"].as_str().unwrap());
        if mixes_line_ends(before) {
            assert_eq!(ours.replace("\r\n", "\n"), theirs.replace("\r\n", "\n"), "{name}");
        } else {
            assert_eq!(ours, theirs, "{name}");
        }
    }
}
