//! Other people's projects, with specs as a team would start from: what is imported today is
//! public and declared. Then one violation is planted.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{PLANTED, REVISION, Scratch, Site, concept, fetch, write};
use crate::Bench;
use crate::agent::REMINDER;
use crate::peers::{self, Peer};

pub(super) const RECIPE: [&str; 3] =
    [include_str!("real.rs"), include_str!("../peers.rs"), include_str!("../../fetch")];

pub struct Real {
    pub name: &'static str,
    pub peers: &'static [Peer],
    /// The least that `check` must count.
    pub files: usize,
    base: &'static str,
    /// Each concept's folder in `base`, and its actions. With none, the specs are what `draft` writes.
    concepts: &'static [(&'static str, &'static str)],
    /// A file in `base` for warm rows to edit. The violation is planted beside it.
    edited: &'static str,
    comment: &'static str,
    violation: &'static str,
}

pub const REAL: [&Real; 5] = [&DJANGO, &EFFECT, &X_TOOLS, &JDK, &REGEX];

/// Their largest modules get drafts as they come, with every function that others use as an action.
pub const DRAFTED: [&Real; 2] = [&WAGTAIL, &SVELTE];
const DRAFTS: usize = 12;

const WAGTAIL: Real = Real {
    name: "wagtail",
    peers: &[peers::RUFF],
    files: 900,
    base: "wagtail/",
    concepts: &[],
    edited: "images/utils.py",
    comment: "#",
    violation: "from wagtail.admin.views.home import HomeView\n",
};

const SVELTE: Real = Real {
    name: "svelte",
    peers: &[peers::REV_DEP],
    files: 390,
    base: "src/",
    concepts: &[],
    edited: "motion/spring.js",
    comment: "//",
    violation: "import { create_trusted_html } from '../internal/client/dom/reconciler.js';\nexport const planted = create_trusted_html;\n",
};

pub const DJANGO: Real = Real {
    name: "django",
    peers: &[peers::IMPORT_LINTER, peers::TACH, peers::RUFF],
    files: 883,
    base: "django/",
    concepts: &[
        ("db", "atomic on_commit close_old_connections"),
        ("forms", "modelform_factory formset_factory model_to_dict"),
        ("http", "parse_cookie"),
        ("template", "get_template select_template render_to_string"),
        ("urls", "resolve reverse include"),
        ("contrib/auth", "authenticate login logout get_user_model"),
        ("contrib/admin", "register autodiscover"),
    ],
    edited: "forms/formsets.py",
    comment: "#",
    violation: "from django.template.smartif import IfParser\n",
};

pub const EFFECT: Real = Real {
    name: "effect",
    peers: &[peers::FALLOW, peers::REV_DEP],
    files: 360,
    base: "src/internal/",
    concepts: &[
        ("stm", "commit retry"),
        ("stream", "make"),
        ("channel", "run runScoped"),
        ("metric", "counter gauge histogram"),
        ("schedule", "intersect union"),
    ],
    edited: "stream/emit.ts",
    comment: "//",
    violation: "import { done } from \"../stm/tryCommit.js\"\nexport const planted = done\n",
};

const X_TOOLS: Real = Real {
    name: "x-tools",
    peers: &[],
    files: 400,
    base: "",
    concepts: &[
        ("go/analysis", "Validate"),
        ("go/packages", "Load Visit"),
        ("go/ssa", "NewProgram"),
        ("godoc", "NewCorpus NewPresentation"),
        ("refactor", "Main Move"),
    ],
    edited: "godoc/corpus.go",
    comment: "//",
    violation: "package godoc\n\nimport \"golang.org/x/tools/go/analysis/internal/checker\"\n\nvar run = checker.Run\n",
};

const JDK: Real = Real {
    name: "jdk.compiler",
    peers: &[],
    files: 350,
    base: "com/sun/tools/javac/",
    concepts: &[
        ("parser", "newParser parseCompilationUnit"),
        ("comp", "attribute analyzeTree"),
        ("jvm", "genClass writeClass"),
        ("file", "preRegister"),
        ("processing", "doProcessing"),
    ],
    edited: "jvm/Target.java",
    comment: "//",
    violation: "package com.sun.tools.javac.jvm;\n\nimport com.sun.tools.javac.parser.JavadocTokenizer;\n\nclass Planted { JavadocTokenizer tokenizer; }\n",
};

const REGEX: Real = Real {
    name: "regex-automata",
    peers: &[],
    files: 60,
    base: "src/",
    concepts: &[
        ("dfa", "build try_search_fwd"),
        ("hybrid", "build create_cache"),
        ("nfa", "build search"),
        ("meta", "is_match find captures"),
    ],
    edited: "meta/limited.rs",
    comment: "//",
    violation: "use crate::hybrid::search::find_fwd;\n",
};

/// One concept's rules, for its spec and for the peers' configuration. Paths start at the root.
pub struct Boundary {
    pub folder: String,
    /// The folders of the concepts that it may use.
    pub uses: BTreeSet<String>,
    pub public: BTreeSet<String>,
    pub internal: BTreeSet<String>,
}

impl Real {
    pub(super) fn site(&self, root: PathBuf) -> Result<Site> {
        let file = format!("{}{}", self.base, self.edited);
        let clean = fs::read_to_string(root.join(&file))? + self.comment + REVISION + "\n";
        // The planted import goes before the file's first that starts with the same word.
        let is_import =
            |line: &&str| ["from ", "import ", "use "].iter().any(|it| line.starts_with(it));
        let import = self.violation.lines().find(is_import).context("no planted import")?;
        let keyword = format!("\n{} ", import.split(' ').next().unwrap_or_default());
        let violating = clean.replacen(&keyword, &format!("\n{import}{keyword}"), 1);
        Ok(Site { root, file, violating, clean })
    }

    /// The specs are back when the result is dropped.
    pub fn without_specs(&self, root: &Path) -> Result<Vec<Scratch>> {
        let remove = |(folder, _): &(&str, &str)| {
            let spec = Scratch::keep(root.join(self.base).join(folder).join("CONCEPT.md"));
            fs::remove_file(&spec.path)?;
            Ok(spec)
        };
        self.concepts.iter().map(remove).collect()
    }

    pub(super) fn write(&self, bench: &Bench, root: &Path) -> Result<()> {
        fetch(self.name, root)?;
        let mut folders: Vec<String> =
            self.concepts.iter().map(|(folder, _)| format!("{}{folder}", self.base)).collect();
        if folders.is_empty() {
            folders = write_drafts(bench, root)?;
        }
        let boundaries = self.boundaries(bench, root, &folders)?;
        for (boundary, (_, actions)) in boundaries.iter().zip(self.concepts) {
            write(&root.join(&boundary.folder).join("CONCEPT.md"), &spec(root, boundary, actions))?;
        }
        for (name, text) in self.peers.iter().filter_map(|peer| peer.configuration) {
            write(&root.join(name), &text(&boundaries))?;
        }
        let edited = root.join(self.base).join(self.edited);
        let extension = edited.extension().unwrap_or_default();
        write(&edited.with_file_name(PLANTED).with_extension(extension), self.violation)
    }

    fn boundaries(&self, bench: &Bench, root: &Path, folders: &[String]) -> Result<Vec<Boundary>> {
        let listed = bench.client(root).words("imports --format json").run()?.json()?;
        let edges: Vec<(&str, &str)> = (listed["imports"].as_array().context("no imports")?.iter())
            .filter_map(|import| import["file"].as_str().zip(import["target"].as_str()))
            .collect();
        ensure!(edges.len() > self.files, "`imports` resolved only {}", edges.len());
        let folders = folders.iter().cloned();
        let is_in = |path: &str, folder: &str| Path::new(path).starts_with(folder);
        let boundary = |folder: String| {
            let targets = |from_inside: bool, to: &str| -> BTreeSet<String> {
                let edges = edges.iter().filter(|edge| is_in(edge.0, &folder) == from_inside);
                edges.filter(|edge| is_in(edge.1, to)).map(|edge| edge.1.into()).collect()
            };
            let is_used = |other: &String| *other != folder && !targets(true, other).is_empty();
            let (uses, public) =
                (folders.clone().filter(is_used).collect(), targets(false, &folder));
            Boundary { uses, internal: &targets(true, &folder) - &public, public, folder }
        };
        Ok(folders.clone().map(boundary).collect())
    }
}

/// Returns their folders.
fn write_drafts(bench: &Bench, root: &Path) -> Result<Vec<String>> {
    let client = bench.client(root);
    let audit = client.clone().words("audit --json").run()?.json()?;
    let mut modules: Vec<_> = audit["uncovered"].as_array().context("no modules")?.iter().collect();
    modules.retain(|module| module["inside"].is_null());
    modules.sort_by_key(|module| Reverse(module["files"].as_u64()));
    let draft = |folder: &str| {
        let draft = client.clone().arg("draft").arg(folder).run()?.exits(0)?;
        write(&root.join(folder).join("CONCEPT.md"), &draft.stdout)?;
        Ok(folder.into())
    };
    modules.iter().take(DRAFTS).filter_map(|module| module["path"].as_str()).map(draft).collect()
}

fn spec(root: &Path, boundary: &Boundary, actions: &str) -> String {
    let name = |folder: &str| {
        let name = folder.rsplit('/').next().unwrap_or_default();
        name[..1].to_uppercase() + &name[1..]
    };
    let glob = |target: &String| {
        let files = if root.join(target).is_dir() { "/*.go" } else { "" };
        format!("`{}`", &format!("{target}{files}")[boundary.folder.len() + 1..])
    };
    let lists = [
        (
            "dependencies",
            boundary.uses.iter().map(|folder| name(folder)).chain([REMINDER.into()]).collect(),
        ),
        ("public files", boundary.public.iter().map(glob).collect()),
    ];
    let actions: Vec<String> = actions.split(' ').map(Into::into).collect();
    concept(&name(&boundary.folder), &actions, &lists)
}
