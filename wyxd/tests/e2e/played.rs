//! Random conversations of two agents. At each Stop, the findings that `check` has gained through a
//! conversation's own calls are exactly those that it lists.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::json;

use crate::agent::Agent;
use crate::support::{Project, tool};

const MODULES: [&str; 3] = ["cart", "pay", "ship"];
const STEPS: usize = 60;

/// A finding as the model knows it: the file, and the name that it imports. Each import takes a name
/// of its own, so a finding is the same one wherever its file moves.
type Breach = (String, String);

struct Play<'p> {
    project: &'p Project,
    agents: [Agent<'p>; 2],
    rng: Rng,
    names: usize,
    /// The agent whose call made each name's finding appear.
    authors: BTreeMap<String, usize>,
    /// The last list that each was given. A list is not repeated while it stays the same.
    listed: [BTreeSet<Breach>; 2],
    history: Vec<String>,
}

impl Play<'_> {
    fn breaches(&self) -> BTreeSet<Breach> {
        let report = self
            .project
            .program(crate::support::client())
            .args(["check", "--format", "json"])
            .env("WYX_NO_DAEMON", "1")
            .output();
        let report: serde_json::Value = serde_json::from_slice(&report.unwrap().stdout).unwrap();
        let findings =
            report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "low");
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_string();
        findings.map(|it| (text(&it["file"]), text(&it["names"][0]))).collect()
    }

    fn file(&mut self) -> String {
        format!(
            "{}/{}.ts",
            self.rng.choice(MODULES).unwrap(),
            self.rng.choice(["a", "b", "c"]).unwrap()
        )
    }

    /// The file's text with an import more or less. Its target may not exist yet.
    fn changed(&mut self, path: &str) -> String {
        let text = std::fs::read_to_string(self.project.root.join(path)).unwrap_or_default();
        if self.rng.u8(..3) == 0 {
            return text.lines().skip(1).map(|line| format!("{line}\n")).collect();
        }
        self.names += 1;
        let target = self.rng.choice(["../store/api", "../store/inner", "../store/late"]).unwrap();
        format!("{text}import {{ name{} }} from '{target}';\n", self.names)
    }

    /// Returns the agent whose own work it was, unless git or the user did it.
    fn act(&mut self, who: usize) -> Option<usize> {
        let (path, other) = (self.file(), self.file());
        let text = self.changed(&path);
        let write = format!("printf \"{text}\" > {path}");
        let commit = "git add -A; git commit -qm step --allow-empty";
        let kind = self.rng.u8(..20);
        let script = match kind {
            0..5 => {
                self.history.push(format!("{who} edits {path}: {text:?}"));
                self.agents[who].write(&path, &text);
                return Some(who);
            }
            5 => {
                self.history.push(format!("the user edits {path}: {text:?}"));
                self.project.write(&path, text);
                return None;
            }
            6..10 => write,
            10..12 => {
                let target = format!("{}/{}", &path[..path.len() - 5], &other[other.len() - 4..]);
                format!("[ ! -f {path} ] || [ -f {target} ] || mv {path} {target}")
            }
            12 => format!("rm -f {path}"),
            13 => "[ -f store/late.ts ] && rm store/late.ts || echo 'export {}' > store/late.ts"
                .into(),
            14 => commit.into(),
            15 => format!("{write}; {commit}"),
            16..18 => {
                format!("{commit}; git checkout -q {}", self.rng.choice(["main", "work"]).unwrap())
            }
            _ => {
                // The other agent runs the tests meanwhile.
                self.history.push(format!("{who} runs, beside the other's tests: {write}"));
                self.agents[1 - who].announce("make test");
                self.agents[who].shell(&write);
                self.agents[1 - who].send(tool(
                    "PostToolUse",
                    "Bash",
                    json!({"command": "make test"}),
                ));
                return Some(who);
            }
        };
        self.history.push(format!("{who} runs: {script}"));
        self.agents[who].shell(&script);
        (!(16..18).contains(&kind)).then_some(who)
    }

    /// Returns how many findings the agent has left.
    fn stop(&mut self, who: usize, now: &BTreeSet<Breach>) -> usize {
        let is_own = |(_, name): &&Breach| self.authors.get(name) == Some(&who);
        let expected: BTreeSet<Breach> = now.iter().filter(is_own).cloned().collect();
        let reply = self.agents[who].stop();
        let notice = reply.notice();
        let context = format!("agent {who} got {notice:?} after {:#?}", self.history);
        let earlier = std::mem::replace(&mut self.listed[who], expected.clone());
        if expected.is_empty() || expected == earlier {
            assert_eq!(notice, "", "{context}");
            return expected.len();
        }
        assert!(
            notice.contains(&format!("added {} boundary", expected.len())),
            "{expected:?}: {context}"
        );
        for line in notice.lines().skip(1).filter(|line| !line.starts_with("And ")) {
            let words = Vec::from_iter(line.split([':', ' ']));
            assert!(
                expected.contains(&(words[0].into(), words[3].into())),
                "{expected:?}: {context}"
            );
        }
        expected.len()
    }
}

#[test]
fn each_summary_lists_exactly_what_its_conversation_left() {
    let seeds = std::env::var("WYX_TEST_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    let mut left = 0;
    for seed in 0..seeds {
        let project = Project::new(
            "--- store/CONCEPT.md\n## public files\n- api.ts\n--- store/api.ts\n--- store/inner.ts",
        );
        for module in MODULES {
            project.write(&format!("{module}/CONCEPT.md"), "## dependencies\n- store");
        }
        project.commit();
        project.sh("git branch work");
        let first = Agent::on(&project);
        let agents = [Agent { session: "two", ..first }, first];
        let (authors, listed, history) = Default::default();
        let mut play = Play {
            project: &project,
            agents,
            rng: Rng::with_seed(seed),
            names: 0,
            authors,
            listed,
            history,
        };
        play.history.push(format!("seed {seed}"));
        let mut before = play.breaches();
        for _ in 0..STEPS {
            let who = play.rng.usize(..2);
            let author = play.act(who);
            let now = play.breaches();
            let names = |breaches: &BTreeSet<Breach>| {
                BTreeSet::from_iter(breaches.iter().map(|it| it.1.clone()))
            };
            if let Some(author) = author {
                names(&before)
                    .difference(&names(&now))
                    .for_each(|name| _ = play.authors.remove(name));
                play.authors.extend(
                    names(&now).difference(&names(&before)).map(|name| (name.clone(), author)),
                );
            }
            if play.rng.bool() {
                left += play.stop(who, &now);
            }
            before = now;
        }
    }
    assert!(
        left > seeds as usize * 10,
        "only {left} findings were listed, which proves too little"
    );
}
