//! Project rules give what a plain, slow reading of the manual gives, on random projects and rules.
//! The model shares no code with the engine. `WYX_TEST_SEEDS` makes the run longer.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use wyx_engine::check;
use wyx_engine::progress::Progress;
use wyx_engine::project::Project;

const FOLDERS: [&str; 3] = ["a", "b", "c"];
const PACKAGES: [&str; 2] = ["pkg:left", "pkg:right"];

type Captures = BTreeMap<String, String>;

#[derive(Debug)]
struct Import {
    from: String,
    line: u64,
    to: String,
    is_type_only: bool,
}

#[derive(Debug)]
struct Rule {
    key: &'static str,
    lists: Vec<Vec<String>>,
    except: Vec<(String, String)>,
    indirect: bool,
    types: bool,
    tests: bool,
}

/// Whether the pattern's parts match all of the path's.
fn matches(pattern: &[&str], path: &[&str], captures: &mut Captures) -> bool {
    match (pattern, path) {
        ([], []) => true,
        (["**", rest @ ..], _) => {
            (0..=path.len()).any(|skip| matches(rest, &path[skip..], captures))
        }
        ([part, rest @ ..], [name, names @ ..]) => {
            let is_same = match part.strip_prefix('*') {
                Some(suffix) => name.ends_with(suffix),
                None if part.starts_with('{') => {
                    captures.entry(part.to_string()).or_insert(name.to_string()) == name
                }
                None => part == name,
            };
            is_same && matches(rest, names, captures)
        }
        _ => false,
    }
}

/// The file or the folder above it that the pattern matches.
fn match_of(pattern: &str, path: &str, known: &Captures) -> Option<(String, Captures)> {
    if pattern.starts_with("pkg:") || path.starts_with("pkg:") {
        let is_it = pattern == path || pattern == "pkg:*" && path.starts_with("pkg:");
        return is_it.then(|| (path.into(), known.clone()));
    }
    if pattern == "**" {
        return Some((String::new(), known.clone()));
    }
    let (pattern, path) = (Vec::from_iter(pattern.split('/')), Vec::from_iter(path.split('/')));
    (1..=path.len()).rev().find_map(|depth| {
        let mut captures = known.clone();
        matches(&pattern, &path[..depth], &mut captures)
            .then(|| (path[..depth].join("/"), captures))
    })
}

fn covering(list: &[String], path: &str, known: &Captures) -> Option<(String, Captures)> {
    let found =
        list.iter().filter(|it| !it.starts_with('!')).find_map(|it| match_of(it, path, known))?;
    let mut taken_out = list.iter().filter_map(|it| it.strip_prefix('!'));
    taken_out.all(|it| match_of(it, path, &found.1).is_none()).then_some(found)
}

impl Rule {
    /// The list that covers an importer, with the match.
    fn place(&self, path: &str, known: &Captures) -> Option<(usize, String, Captures)> {
        let count = if self.key == "layers" { self.lists.len() } else { 1 };
        (0..count).find_map(|at| {
            covering(&self.lists[at], path, known).map(|(held, all)| (at, held, all))
        })
    }

    fn forbids(&self, from: &str, to: &str) -> bool {
        let Some((layer, own, captures)) = self.place(from, &Captures::new()) else { return false };
        let listed = || covering(&self.lists[1], to, &captures);
        let is_in =
            |path: &str, folder: &str| path == folder || path.starts_with(&format!("{folder}/"));
        match self.key {
            _ if from == to => false,
            "deny" => {
                listed().is_some_and(|(held, _)| !(is_in(from, &held) && held.len() > own.len()))
            }
            "only" if to.starts_with("pkg:") => {
                listed().is_none() && self.lists[1].iter().any(|it| it.starts_with("pkg:"))
            }
            "only" => listed().is_none() && !is_in(to, &own),
            "layers" => self.place(to, &captures).is_some_and(|(other, ..)| other < layer),
            _ => self.place(to, &captures).is_some_and(|(_, other, _)| other != own),
        }
    }

    /// A chain stops at a file whose own imports the rule judges as it does those of `from`.
    fn stops(&self, from: &str, at: &str) -> bool {
        let (_, own, captures) = self.place(from, &Captures::new()).unwrap();
        let is_denied = self.key == "deny" && covering(&self.lists[1], at, &captures).is_some();
        let other =
            self.place(at, &captures).filter(|(_, other, _)| self.key != "only" || *other == own);
        is_denied || other.is_some() || self.forbids(from, at)
    }

    fn counts(&self, import: &Import) -> bool {
        let none = Captures::new();
        let is_excepted = |(from, to): &(String, String)| {
            match_of(from, &import.from, &none).is_some()
                && match_of(to, &import.to, &none).is_some()
        };
        (self.types || !import.is_type_only)
            && (self.tests || !import.from.contains(".test."))
            && !self.except.iter().any(is_excepted)
    }

    /// Each import that breaks the rule, with the length of its shortest chain.
    fn breaches(&self, imports: &[Import]) -> BTreeMap<(String, u64), usize> {
        let counted = Vec::from_iter(imports.iter().filter(|it| self.counts(it)));
        let mut found = BTreeMap::new();
        for first in counted.iter().filter(|it| self.place(&it.from, &Captures::new()).is_some()) {
            let mut level = BTreeSet::from([&first.to]);
            for length in 1..=if self.indirect { imports.len() } else { 1 } {
                if level.iter().any(|end| self.forbids(&first.from, end)) {
                    found.insert((first.from.clone(), first.line), length);
                    break;
                }
                level.retain(|file| !self.stops(&first.from, file));
                level =
                    counted.iter().filter(|it| level.contains(&it.from)).map(|it| &it.to).collect();
            }
        }
        found
    }

    /// The pairs of nodes that lie on a ring.
    fn ring_pairs(&self, imports: &[Import]) -> BTreeSet<(String, String)> {
        let node = |path: &str| self.place(path, &Captures::new()).map(|(_, node, _)| node);
        let counted = imports.iter().filter(|it| self.counts(it) && self.forbids(&it.from, &it.to));
        let pairs = BTreeSet::from_iter(counted.filter_map(|it| node(&it.from).zip(node(&it.to))));
        let leads = |from: &String, to: &String| {
            let mut reached = BTreeSet::from([from]);
            for _ in 0..pairs.len() {
                let next = Vec::from_iter(
                    pairs.iter().filter(|it| reached.contains(&it.0)).map(|it| &it.1),
                );
                reached.extend(next);
            }
            reached.contains(to)
        };
        pairs.iter().filter(|(from, to)| leads(to, from)).cloned().collect()
    }

    fn toml(&self) -> String {
        let Rule { key, lists, except, indirect, types, tests } = self;
        let body = match *key {
            "deny" | "only" => format!("from = {:?}\n{key} = {:?}", lists[0], lists[1]),
            "layers" => format!("layers = {lists:?}"),
            _ => format!("{key} = {:?}", lists[0]),
        };
        let except = Vec::from_iter(except.iter().map(|(from, to)| format!("{from} -> {to}")));
        format!(
            "[[rule]]\n{body}\nexcept = {except:?}\nindirect = {indirect}\ntypes = {types}\ntests = {tests}\n"
        )
    }
}

fn random_rule(rng: &mut Rng) -> Rule {
    let mut folders = FOLDERS;
    rng.shuffle(&mut folders);
    let shapes: [(&str, &[&[&str]]); 16] = [
        ("deny", &[&["X"], &["Y", "Z/Y"]]),
        ("deny", &[&["X", "!X/Y"], &["Y", "!Y/*/p.ts"]]),
        ("deny", &[&["**", "!X"], &["pkg:left"]]),
        ("deny", &[&["X/Y"], &["pkg:*", "!pkg:left", "X/Z"]]),
        ("deny", &[&["**"], &["X/Y", "**/q.ts"]]),
        ("deny", &[&["X/{m}"], &["Y/*", "!Y/{m}"]]),
        ("only", &[&["X"], &["Y/X", "Z"]]),
        ("only", &[&["X/*"], &["Y", "!Y/Z", "pkg:left"]]),
        ("only", &[&["{m}/X"], &["{m}/Y", "Z"]]),
        ("layers", &[&["X"], &["Y/X", "Z/X"], &["Y/Y"]]),
        ("layers", &[&["{m}/X"], &["{m}/Y", "!{m}/Y/p.ts"]]),
        ("independent", &[&["X/*"]]),
        ("independent", &[&["X", "Y/*", "!Y/Z"]]),
        ("independent", &[&["{m}/X", "{m}/Y"]]),
        ("acyclic", &[&["**/*.ts"]]),
        ("acyclic", &[&["X/*", "Y"]]),
    ];
    let fill = |text: &&str| {
        text.replace('X', folders[0]).replace('Y', folders[1]).replace('Z', folders[2])
    };
    let (key, lists) = rng.choice(shapes).unwrap();
    let exceptions = [("X", "Y/X"), ("*/Y", "**/p.ts"), ("Z", "X"), ("**/q.ts", "pkg:left")];
    Rule {
        key,
        lists: lists.iter().map(|list| list.iter().map(fill).collect()).collect(),
        except: exceptions
            .iter()
            .filter(|_| rng.u8(..5) == 0)
            .map(|(from, to)| (fill(from), fill(to)))
            .collect(),
        indirect: key != "acyclic" && rng.bool(),
        types: rng.u8(..4) > 0,
        tests: rng.u8(..4) == 0,
    }
}

fn random_project(rng: &mut Rng) -> (BTreeMap<String, String>, Vec<Import>) {
    let folders = FOLDERS.iter().flat_map(|top| FOLDERS.map(|inner| format!("{top}/{inner}")));
    let code = Vec::from_iter(
        folders.clone().flat_map(|it| ["p", "q"].map(|stem| format!("{it}/{stem}.ts"))),
    );
    let (mut files, mut imports, most) = (BTreeMap::new(), Vec::new(), rng.u64(1..4));
    for from in code.iter().cloned().chain(folders.map(|it| format!("{it}/p.test.ts"))) {
        let mut text = String::from("export const value = 1;\n");
        for line in 2..2 + rng.u64(..=most) {
            let to = rng
                .choice(Vec::from_iter(code.iter().map(String::as_str).chain(PACKAGES)))
                .unwrap();
            let specifier = to.strip_prefix("pkg:").map_or(format!("../../{to}"), String::from);
            let is_type_only = rng.u8(..5) == 0;
            let keyword = if is_type_only { "import type" } else { "import" };
            text += &format!("{keyword} {{ value as v{line} }} from '{specifier}';\n");
            imports.push(Import { from: from.clone(), line, to: to.into(), is_type_only });
        }
        files.insert(from, text);
    }
    files.insert("package.json".into(), r#"{"dependencies": {"left": "1", "right": "1"}}"#.into());
    (files, imports)
}

#[test]
fn rules_give_what_the_model_gives() {
    let seeds = std::env::var("WYX_TEST_SEEDS").map_or(600, |seeds| seeds.parse().unwrap());
    let mut met = BTreeSet::new();
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let ((mut files, imports), rule) = (random_project(&mut rng), random_rule(&mut rng));
        files.insert("wyx.toml".into(), rule.toml());
        let overlay = files.iter().map(|(path, text)| (path.clone(), Some(text.as_str().into())));
        let project = Project::in_memory(&overlay.collect());
        assert_eq!(project.config.mistake, None, "{}", rule.toml());
        if rule.key == "acyclic" {
            let judgement = check::Judgement::of(&project, &Progress::default());
            let pairs =
                judgement.entries().map(|it| (it.importer.to_string(), it.target.to_string()));
            let expected = rule.ring_pairs(&imports);
            assert_eq!(BTreeSet::from_iter(pairs), expected, "seed {seed}: {files:#?}");
            met.extend(expected.iter().map(|_| (rule.key, false)));
            continue;
        }
        let mut found = BTreeMap::new();
        let report = check::run(&project, &Progress::default());
        for finding in report.findings.iter().filter(|it| it.rule == "forbidden-import") {
            for hop in &finding.chain {
                let is_hop = |it: &Import| {
                    (&it.from, it.line, &it.to) == (&hop.file, hop.line.into(), &hop.target)
                };
                assert!(
                    imports.iter().any(|it| is_hop(it) && rule.counts(it)),
                    "seed {seed}: {hop:?}"
                );
            }
            let (place, length) =
                ((finding.file.clone(), finding.line.into()), finding.chain.len().max(1));
            found.entry(place).and_modify(|known| *known = length.min(*known)).or_insert(length);
        }
        let expected = rule.breaches(&imports);
        assert_eq!(found, expected, "seed {seed}: {files:#?}");
        met.extend(expected.values().map(|length| (rule.key, *length > 1)));
    }
    assert_eq!(met.len(), 9, "some kind of breach never came up: {met:?}");
}
