//! `check --since`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::check::violating;
use crate::churn::Churn;
use crate::support::{Project, brief};

/// The findings of `medium` or above, one a line.
fn new_in(project: &Project) -> String {
    let mut findings =
        brief(&project.run(&["check", "--since", "main", "--format", "json"]).json());
    findings.retain(|finding| !finding.contains(" low "));
    findings.join("\n")
}

/// What is new once the base is `fixture` changed by the script `before`, and `after` has run.
fn new_between(fixture: &str, before: &str, after: &str) -> String {
    let project = Project::new(fixture);
    project.sh(before);
    project.commit();
    project.sh(after);
    new_in(&project)
}

#[test]
fn keeps_what_is_new() {
    let new_after = |script: &str| {
        let project = violating();
        project.commit();
        project.sh("git checkout -qb work");
        project.sh(script);
        new_in(&project)
    };
    assert_eq!(new_after("true"), "");
    assert_eq!(new_after("cd src/payments; git mv refund.ts undo.ts; git commit -qm move"), "");
    assert_eq!(
        new_after(
            "cd src; mv orders/repository.ts orders/store.ts; perl -pi -e s/repository/store/ */*.ts"
        ),
        ""
    );
    assert_eq!(new_after("mv src lib; perl -pi -e s,src/,lib/, wyx.toml"), "");
    assert_eq!(
        new_after("cd src/payments; cp refund.ts copy.ts"),
        "src/payments/copy.ts:2 reach-in critical src/orders/repository.ts"
    );
    assert_eq!(
        new_after("cd src; mv payments/refund.ts inventory"),
        "src/inventory/refund.ts:2 reach-in critical src/orders/repository.ts"
    );
    assert_eq!(
        new_after("perl -pi -e 's/^- Orders.*//' src/payments/CONCEPT.md"),
        "",
        "old code under a stricter spec"
    );
    assert_eq!(
        new_after("perl -pi -e s/reserve-stock/gone/ src/syncs/SYNCS.md"),
        "src/syncs/SYNCS.md:19 missing-sync-file high gone.ts"
    );
    let fixed_on_main = "git checkout -q main; git rm -q src/payments/refund.ts; git commit -qm fix; git checkout -q work";
    assert_eq!(new_after(fixed_on_main), "", "the merge base counts, not the tip");
}

#[test]
fn sees_through_renamed_folders_links_and_a_smaller_knot() {
    let fixture = concat!(
        "--- a/CONCEPT.md\n## dependencies\n--- a/a.ts\nimport '../b/b';\n",
        "--- b/CONCEPT.md\n--- b/b.ts\nimport '../a/a';\nimport '../c/c';\n",
        "--- c/CONCEPT.md\n--- c/c.ts\nimport '../b/b';\n",
    );
    let new_after = |before: &str, after: &str| new_between(fixture, before, after);
    let rename = "mv a z; perl -pi -e s,/a/,/z/, b/b.ts";
    assert_eq!(new_after("true", rename), "");
    assert_eq!(
        new_after("rm a/CONCEPT.md", &format!("{rename}; echo '## dependencies' >z/CONCEPT.md")),
        ""
    );
    assert_eq!(new_after("true", ": >c/c.ts"), "");
    assert_eq!(
        new_after(": >c/c.ts", "echo 'import \"../b/b\"' >c/c.ts"),
        "b/CONCEPT.md:1 cycle medium a, b, c"
    );
    let link = "mkdir links; ln -s ../c links/c; echo 'import \"../links/c/c\"' >>a/a.ts";
    assert_eq!(new_after(link, "true"), "");
}

#[test]
fn lets_an_old_project_adopt_specs_below_the_repositorys_root() {
    let project = violating();
    project.sh("cd ..; git init -q -b main; git add '*.ts'; git commit -qm old");
    assert_eq!(
        (project.run(&["check"]).code, project.run(&["check", "--since", "main"]).code),
        (1, 0)
    );
}

#[test]
fn reads_the_bases_own_version_of_what_git_or_the_tree_would_hide() {
    let fixture = concat!(
        "--- a/CONCEPT.md\n## dependencies\n--- a/a.ts\nimport '@/b';\n--- a/new.ts\n",
        "--- b/CONCEPT.md\n## actions\n### go\n--- b/b.ts\n--- docs/a.md\n## dependencies\n",
        "--- tsconfig.json\n{\"extends\": \"./.config/base.json\"}\n",
        "--- .config/base.json\n{\"compilerOptions\": {\"paths\": {\"@/*\": [\"../b/*\"]}}}\n",
    );
    let new_after = |before: &str, after: &str| new_between(fixture, before, after);
    assert_eq!(new_after("true", "perl -pi -e s,@/,~/, a/a.ts .config/base.json"), "");
    for flag in ["assume-unchanged", "skip-worktree"] {
        let hidden = format!("git update-index --{flag} a/new.ts; cp a/a.ts a/new.ts");
        assert_eq!(new_after("true", &hidden), "a/new.ts:1 undeclared-dependency high b/b.ts");
    }
    let (link, fault) = ("ln -sf ../docs/a.md a/CONCEPT.md", "echo '- Mail: b.gone()' >>docs/a.md");
    assert_eq!(new_after(link, fault), "a/CONCEPT.md:2 unknown-action high gone");
    assert_eq!(new_after(&format!("{link}; {fault}"), "true"), "");
    let absolute = r#"ln -sf "$PWD/docs/a.md" a/CONCEPT.md"#;
    assert_eq!(new_after(&format!("{absolute}; {fault}"), "true"), "");
    assert_eq!(new_after(&format!("{link}; {fault}; echo docs >.gitignore"), "true"), "");

    let (copy, copied) = ("cp a/a.ts a/new.ts", "a/new.ts:1 undeclared-dependency high b/b.ts");
    for (before, base) in [
        (
            "mv .config/base.json .config/base.jsonc; perl -pi -e s/json/jsonc/ tsconfig.json",
            ".config/base.jsonc",
        ),
        ("mv .config/base.json docs; ln -s ../docs/base.json .config", "docs/base.json"),
    ] {
        assert_eq!(new_after(before, copy), copied);
        assert_eq!(new_after(before, &format!("perl -pi -e s,@/,~/, a/a.ts {base}")), "");
    }

    let generated = "echo .config >.gitignore";
    let moved = "mv b z; perl -pi -e s,/b/,/z/, .config/base.json";
    assert_eq!(new_after(generated, moved), "");
    assert_eq!(new_after(generated, "mkdir web; mv a b .config tsconfig.json web"), "");
    assert_eq!(new_after(generated, &format!("{moved}; {copy}")), copied.replace("b/", "z/"));

    let sync = "printf '## sync: go\\nfile: .config/go.ts\\n' >SYNCS.md; : >.config/go.ts";
    assert_eq!(
        new_after(sync, "rm .config/go.ts"),
        "SYNCS.md:2 missing-sync-file high .config/go.ts"
    );
}

#[test]
fn reads_the_bases_own_version_of_a_tsconfig_above_the_project() {
    for link in ["true", "mv ../base.json ../real.json; ln -s real.json ../base.json"] {
        let project = Project::new(concat!(
            "--- a/CONCEPT.md\n## dependencies\n--- a/a.ts\nimport '@/b';\n--- b/CONCEPT.md\n--- b/b.ts\n",
            "--- tsconfig.json\n{\"extends\": \"../base.json\"}\n--- wyx.toml\n--- a/b.ts\n",
        ));
        let change = |script: &str| project.sh(&format!("{script} $(readlink -f ../base.json)"));
        project.sh(r#"echo "{\"compilerOptions\": {\"paths\": {\"@/*\": [\"./${PWD##*/}/b/*\"]}}}" >../base.json"#);
        project.sh(link);
        project.sh("git init -q -b main ..; git add . ../*.json; git commit -qm old");
        change("perl -pi -e s,@/,~/, a/a.ts");
        assert_eq!((project.run(&["check"]).code, new_in(&project)), (1, String::new()));

        change("perl -pi -e 's,/b/\\*,/a/*,'");
        project.sh("git commit -qam clean");
        change("perl -pi -e 's,/a/\\*,/b/*,'");
        assert_eq!(new_in(&project), "a/a.ts:1 undeclared-dependency high b/b.ts", "{link}");
    }
}

#[test]
fn an_import_that_led_nowhere_excuses_itself_and_no_other() {
    let fixture = concat!(
        "--- a/CONCEPT.md\n## dependencies\n--- a/deep/tsconfig.json\n{}\n--- b/CONCEPT.md\n--- b/b.ts\n",
        "--- tsconfig.json\n{\"compilerOptions\": {\"paths\": {\"@/*\": [\"./*\"]}}}\n",
    );
    let new_after = |specifier: &str, script: &str| {
        new_between(fixture, &format!("echo 'import \"{specifier}\"' >a/deep/old.ts"), script)
    };
    let (copy, new) = ("cp a/deep/old.ts a/new.ts", "a/new.ts:1 undeclared-dependency high b/b.ts");
    assert_eq!(new_after("../b/b", copy), new);
    assert_eq!(new_after("../b/b", "mv a/deep/old.ts a/new.ts"), new);
    assert_eq!(new_after("@/b/b", copy), new);

    let roots =
        r#"echo '{"compilerOptions": {"rootDirs": [".", "../../b"]}}' >a/deep/tsconfig.json"#;
    assert_eq!(new_after("./b", roots), "");
    let swap = "mkdir a/other; mv a/deep/tsconfig.json a/other; cp a/deep/old.ts a/other";
    assert_eq!(new_after("@/b/b", swap), "");
}

#[test]
fn fails_when_git_lacks_a_file_of_the_base() {
    let project = violating();
    project.commit();
    project.sh(concat!(
        "echo >>src/payments/refund.ts; id=$(git rev-parse main:src/payments/refund.ts); ",
        "rm -f .git/objects/$(echo $id | sed 's,..,&/,')",
    ));
    let run = project.run(&["check", "--since", "main"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("lacks the base's version of `src/payments/refund.ts`"));
}

/// Whatever the changes did to them, both states have these specs and settings and no others.
const SAME_SPECS: &str = r#"
find . -mindepth 1 \( -name '*.md' -o -name .gitignore -o -name wyx.toml -o -name pyvenv.cfg -o -name node_modules \
    -o -name .git \) ! -path ./.git -prune -exec rm -rf {} + -o -path ./.git -prune
for folder in cart pay src src/ship; do
    [ -d $folder ] && [ ! -L $folder ] || { rm -f $folder; mkdir $folder; }
    printf '## dependencies\n## public files\n- fee.*\n## owns\n- db.%s\n' $folder >$folder/CONCEPT.md
done"#;

/// By rule and both concepts, and then by target and name.
fn tally(report: &Value) -> BTreeMap<String, BTreeMap<String, usize>> {
    let mut tally: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for it in report["findings"].as_array().unwrap() {
        if !it["file"].as_str().unwrap().ends_with(".md") {
            let kind = format!("{} {} {}", it["rule"], it["from"], it["to"]);
            let names = Some(it["names"].as_array().unwrap().clone()).filter(|it| !it.is_empty());
            for name in names.unwrap_or(vec![Value::Null]) {
                let key = format!("{} {name}", it["target"]);
                *tally.entry(kind.clone()).or_default().entry(key).or_default() += 1;
            }
        }
    }
    tally
}

#[test]
fn agrees_with_a_check_of_each_state() {
    let (mut new, mut old) = (0, 0);
    for seed in 0..40 {
        let project = Project::new("");
        project.commit();
        let mut churn =
            Churn { project: &project, rng: fastrand::Rng::with_seed(seed), commits: 0 };
        let check = |more: &[&str]| {
            tally(&project.run(&[&["check", "--format", "json"], more].concat()).json())
        };
        (0..150).for_each(|_| drop(churn.step_without_git()));
        project.sh(SAME_SPECS);
        project.commit();
        let before = check(&[]);
        (0..30).for_each(|_| drop(churn.step_without_git()));
        project.sh(SAME_SPECS);
        if seed % 2 == 0 {
            project.sh("git checkout -qb work; git add -A; git commit -qm more");
        }
        let (after, since) = (check(&[]), check(&["--since", "main"]));
        for (kind, targets) in &after {
            let earlier = before.get(kind).cloned().unwrap_or_default();
            let all: usize = targets.values().sum();
            // A target that is gone may count as renamed to a new one.
            let least = all.saturating_sub(earlier.values().sum());
            let more = |(target, count): (&String, &usize)| {
                count.saturating_sub(earlier.get(target).copied().unwrap_or(0))
            };
            let found = since.get(kind).map_or(0, |targets| targets.values().sum());
            assert!(
                (least..=targets.iter().map(more).sum()).contains(&found),
                "seed {seed}: {kind}"
            );
            (new, old) = (new + found, old + all - found);
        }
    }
    assert!(new > 20 && old > 20, "{new} new and {old} old findings prove too little");
}
