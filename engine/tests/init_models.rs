//! Random configs of other checkers, in projects where every file imports every other. What `init`
//! writes must forbid exactly what a plain reading of the config does.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex::bytes::Regex;
use serde_json::json;
use wyx_engine::check::Judgement;
use wyx_engine::project::Project;
use wyx_engine::tree::Overlay;
use wyx_engine::{init, path};

type Pairs = BTreeSet<(String, String)>;

/// The forbidden imports, unless `init` lists a rule that it cannot say.
fn forbidden(mut files: Vec<(String, String)>) -> Option<Pairs> {
    let open = |files: &[(String, String)]| {
        let entries = files.iter().map(|(path, text)| (path.clone(), Some(text.as_str().into())));
        Project::in_memory(&Overlay::from_iter(entries))
    };
    let plan = init::plan(&open(&files), &Default::default()).unwrap();
    let mut skipped = plan.sections.iter().flat_map(|section| &section.skipped);
    if skipped.any(|it| it.cause.starts_with("no pattern")) {
        return None;
    }
    files.push(("wyx.toml".into(), plan.addition));
    let findings = Judgement::of(&open(&files), &Default::default()).findings;
    Some(findings.into_iter().map(|it| (it.file, it.target.unwrap())).collect())
}

fn pairs(files: &[&str], is_forbidden: impl Fn(&str, &str) -> bool) -> Pairs {
    let all = itertools::iproduct!(files, files).filter(|(a, b)| a != b && is_forbidden(a, b));
    all.map(|(a, b)| (a.to_string(), b.to_string())).collect()
}

#[test]
fn regular_expressions_become_the_same_patterns() {
    const FILES: [&str; 9] = [
        "x/a.js",
        "x/q/a.js",
        "x/q/k.test.js",
        "x/qz/k.js",
        "x/z/q/a.js",
        "x/z/z.js",
        "q/a.js",
        "z/x/k.js",
        "z/k.mjs",
    ];
    const PIECES: [&str; 16] = [
        "x/", "x/", "q", "q/", "z/", "[^/]+/", "[^/]*", ".*", ".+/", "(q|z)/", "(x/)?", "[qz]",
        r"\.js", r"a\.js", r"\.m?js", "/",
    ];
    let mut carried = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut expression = || {
            let middle =
                String::from_iter((0..rng.usize(1..4)).map(|_| PIECES[rng.usize(..PIECES.len())]));
            let end = if middle.ends_with("js") && rng.bool() { "$" } else { "" };
            [rng.choice(["^", "^", "", "(^|/)"]).unwrap(), &middle, end].concat()
        };
        let [from, to, not] = [expression(), expression(), expression()];
        let rule = json!({"from": {"path": from}, "to": {"path": to, "pathNot": not}});
        let source = |file: &&str| {
            let import =
                |other| format!("import './{}';\n", path::relative(path::parent(file), other));
            (file.to_string(), FILES.map(import).concat())
        };
        let mut files = Vec::from_iter(FILES.iter().map(source));
        files.push((".dependency-cruiser.json".into(), json!({"forbidden": [rule]}).to_string()));
        let Some(found) = forbidden(files) else { continue };
        let [from, to, not] = [from, to, not].map(|source| {
            let regex: Regex =
                regex::bytes::RegexBuilder::new(&source).unicode(false).build().unwrap();
            move |file: &str| regex.is_match(file.as_bytes())
        });
        assert_eq!(found, pairs(&FILES, |a, b| from(a) && to(b) && !not(b)), "{seed}: {rule}");
        carried += 1;
    }
    assert!(carried > 240, "{carried}");
}

#[test]
fn a_file_belongs_to_the_nearest_module_of_tach() {
    const FILES: [&str; 8] = [
        "p/__init__.py",
        "p/m.py",
        "p/a/__init__.py",
        "p/a/x.py",
        "p/a/s/__init__.py",
        "p/a/s/x.py",
        "p/b/__init__.py",
        "top.py",
    ];
    let name = |file: &str| file.replace("/__init__.py", "").replace(".py", "").replace('/', ".");
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let mut modules = Vec::from_iter(FILES.iter().filter(|_| rng.bool()).map(|it| name(it)));
        let has_root = rng.bool();
        modules.extend(has_root.then(|| "<root>".to_string()));
        let mut some = || Vec::from_iter(modules.iter().filter(|_| rng.bool()));
        let allowed = Vec::from_iter(modules.iter().map(|_| some()));
        let mut config = format!("root_module = {:?}\n", if has_root { "allow" } else { "ignore" });
        for (module, allowed) in modules.iter().zip(&allowed) {
            config += &format!("[[modules]]\npath = {module:?}\ndepends_on = {allowed:?}\n");
        }
        let imports = FILES.map(|it| format!("import {}\n", name(it))).concat();
        let mut files = Vec::from_iter(FILES.map(|it| (it.to_string(), imports.clone())));
        files.push(("tach.toml".into(), config.clone()));
        let owner = |file: &str| {
            let holds =
                |at: &usize| format!("{}.", name(file)).starts_with(&format!("{}.", modules[*at]));
            let nearest = (0..modules.len()).filter(holds).max_by_key(|at| modules[*at].len());
            nearest.or(has_root.then(|| modules.len() - 1))
        };
        let is_forbidden = |a: &str, b: &str| {
            owner(a)
                .zip(owner(b))
                .is_some_and(|(a, b)| a != b && !allowed[a].contains(&&modules[b]))
        };
        assert_eq!(forbidden(files), Some(pairs(&FILES, is_forbidden)), "{seed}: {config}");
    }
}
