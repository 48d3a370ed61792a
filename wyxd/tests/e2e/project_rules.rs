//! The rules of `wyx.toml`, in a project that has no spec.

use serde_json::json;

use crate::agent::Agent;
use crate::assert_has;
use crate::support::{Project, after_edit, before_edit, brief, repository};

const FEATURES: &str = r#"
--- wyx.toml
[[rule]]
name = "features-apart"
independent = "src/features/*"
why = "Routes in src/app combine features."

[[rule]]
layers = ["src/app", "src/features", "src/lib"]
--- src/app/main.ts
import { users } from "../features/users/api";
--- src/features/users/api.ts
export const users = 1;
--- src/features/cart/api.ts
export const cart = 1;
--- src/lib/dates.ts
export const today = 1;
"#;

const CROSSING: &str = "import { users } from \"../users/api\";\n";

const CHAIN: &str = r#"
--- wyx.toml
[[rule]]
from = "ui"
deny = ["db", "pkg:psycopg"]
indirect = true
--- ui/page.py
import far
import near
--- far.py
import near
--- near.py
--- db/rows.py
"#;

#[test]
fn the_agent_is_told_each_rule_once_in_its_own_terms() {
    let project = Project::new(FEATURES);
    assert_has!(project.hook(&json!({"hook_event_name": "SessionStart"})).context(), "has 2 rules");
    let agent = Agent::on(&project);
    assert_has!(
        agent.read("src/features/cart/api.ts").context(),
        "- src/features/cart may not import other folders of src/features (`features-apart`).\n> Routes in src/app",
        "- src/features may not import the layers above it (src/app)."
    );
    assert!(agent.propose("src/features/cart/more.ts", "").is_silent());
    let next = agent.propose("src/features/new/a.ts", "");
    assert_has!(next.context(), "src/features/new may not import other folders");
    assert!(!next.context().contains("layers"));
    for unbound in ["src/app/main.ts", "src/features/cart/a.test.ts", "src/features/README.md"] {
        assert!(project.hook(&before_edit(unbound)).is_silent(), "{unbound}");
    }
}

#[test]
fn a_crossing_from_a_new_folder_is_reported_and_summarised() {
    let project = Project::new(FEATURES);
    let agent = Agent::on(&project);
    let headline = "src/features/new/a.ts:1 imports users from src/features/users/api.ts, but \
        src/features/new may not import other folders of src/features.";
    let reply =
        agent.shell(&format!("mkdir src/features/new; echo '{CROSSING}' > src/features/new/a.ts"));
    assert_has!(reply.context(), "forbidden-import (high)", headline, "wyx.toml:1", "> Routes in");
    assert_has!(project.hook(&after_edit("src/features/new/a.ts", Some(""))).context(), headline);
    assert_has!(agent.stop().notice(), headline);
    let finding = &project.check()["findings"][0];
    assert_eq!(
        [&finding["rule_name"], &finding["rule_at"], &finding["why"]],
        ["features-apart", "wyx.toml:1", "Routes in src/app combine features."]
    );
    assert!(agent.shell("mv src/features/new/a.ts src/features/new/b.ts").is_silent());
}

#[test]
fn a_chain_is_told_to_whoever_closes_it_with_each_hop() {
    let project = Project::new(CHAIN);
    let agent = Agent::on(&project);
    let hops =
        "ui/page.py:1 imports far.py.\nfar.py:1 imports near.py.\nnear.py:2 imports db/rows.py.";
    let reply = agent.write("near.py", "\nimport db.rows\n").1;
    assert_has!(reply.context(), "ui/page.py:2 reaches db/rows.py in 2 imports", hops);
    assert_eq!(project.hook(&after_edit("near.py", Some(""))).context(), reply.context());
    assert_has!(agent.stop().notice(), "2 boundary findings");
    assert_eq!(
        project.check()["findings"][1]["chain"][1],
        json!({"file": "near.py", "line": 2, "target": "db/rows.py"})
    );

    let reply = agent.write("near.py", "import psycopg\n").1;
    assert_has!(reply.context(), "reaches pkg:psycopg");
    assert_eq!(reply.notice(), "");
    project.replace("wyx.toml", "indirect", "except = 'far.py -> near.py'\nindirect");
    assert_eq!(project.findings(), ["ui/page.py:2 forbidden-import high pkg:psycopg"]);
}

#[test]
fn a_ring_is_reported_at_the_import_that_closed_it() {
    let project = Project::new(
        "--- wyx.toml\n[[rule]]\nacyclic = '**'\n--- a.py\nimport b\n--- b.py\nimport c\n--- c.py",
    );
    let agent = Agent::on(&project);
    let ring = "c.py:1 is part of a ring of imports: c.py -> a.py -> b.py -> c.py.";
    assert_has!(agent.write("c.py", "import a\n").1.context(), "cycle (high)", ring);
    assert_has!(agent.stop().notice(), ring);
    assert_eq!(project.findings(), ["a.py:1 cycle high b.py"]);
    assert_has!(
        agent.write("b.py", "import c\nimport a\n").1.context(),
        "b.py:2 is part of a ring"
    );
}

#[test]
fn the_guard_stops_a_crossing_and_asks_about_a_weaker_rule() {
    let project = Project::new(FEATURES);
    let config = format!("guard = 'deny'\n{}", project.read("wyx.toml"));
    project.write("wyx.toml", &config);
    let agent = Agent::on(&project);
    let reply = agent.propose("src/features/cart/a.ts", CROSSING);
    assert_eq!(reply.decision(), "deny");
    assert_has!(reply.reason(), "Routes in src/app");
    let reply = agent.propose("wyx.toml", &format!("{config}except = 'src/lib -> src/app'"));
    assert_eq!(reply.decision(), "ask");
    assert_has!(reply.reason(), "now excepts `src/lib -> src/app`");
}

#[test]
fn removing_or_weakening_a_rule_is_loosening_and_nothing_else_is() {
    let deny = "from = 'src/lib'\ndeny = ['src/app', 'pkg:pg']";
    let layers = "layers = ['src/app', 'src/features', 'src/lib']";
    let only = "from = 'src/features/*'\nonly = ['src/lib', 'pkg:zod']";
    let changes = [
        (deny, "acyclic = 'src/*'", "no longer has the `deny` rule on `src/lib`"),
        (deny, "from = 'src/lib'\ndeny = 'src/app'", "no longer covers `pkg:pg`"),
        (deny, "from = 'src/lib/*.ts'\ndeny = ['src/app', 'pkg:pg']", "no longer covers `src/lib`"),
        (deny, "from = 'src/lib'\ndeny = ['src/app', '!**/main.ts', 'pkg:pg']", "now leaves out"),
        (deny, &format!("{deny}\nseverity = 'low'"), "is now `low`"),
        (deny, &format!("{deny}\ntypes = false"), "no longer judges imports of types"),
        (&format!("{deny}\nindirect = true"), deny, "no longer judges chains"),
        (&format!("{deny}\ntests = true"), deny, "no longer judges tests"),
        (
            layers,
            "layers = ['src/features', 'src/app', 'src/lib']",
            "now lets `src/features` import `src/app`",
        ),
        (
            layers,
            "layers = ['src/app', ['src/features', 'src/lib']]",
            "now lets `src/lib` import `src/features`",
        ),
        (
            layers,
            "layers = [['src/app', 'src/lib/dates.ts'], 'src/features', 'src/lib']",
            "in another layer",
        ),
        (only, "from = 'src/features/*'\nonly = ['src', 'pkg:zod']", "now allows `src`"),
        (only, "from = 'src/features/*'\nonly = 'src/lib'", "no longer judges packages"),
        (only, "from = 'src/features'\nonly = ['src/lib', 'pkg:zod']", "no longer covers"),
        ("independent = 'src/features/*'", "independent = 'src/*'", "no longer"),
        (
            "from = 'src/lib'\nonly = ['src', '!src/app']",
            "from = 'src/lib'\nonly = ['src', '!src/app', 'src/app/main.ts']",
            "now allows `src/app/main.ts`",
        ),
        (
            "deny = ['src', '!src/app', 'src/app/main.ts']",
            "deny = ['src/app/main.ts', 'src', '!src/app']",
            "now leaves out",
        ),
        (
            "from = 'src/features/cart'\ndeny = 'src/features'",
            "from = 'src'\ndeny = 'src/features'",
            "import the rest of",
        ),
        ("acyclic = 'src/*/'", "acyclic = ['src/*/', 'src/lib/dates.ts']", "a node of its own"),
        ("deny = ['pkg:django.db', 'pkg:pg']", "deny = ['pkg:django', 'pkg:*']", ""),
        ("deny = 'pkg:node:fs'", "deny = 'pkg:*'", "no longer"),
        ("independent = 'src/{app,lib}'", "independent = ['src/app', 'src/lib']", ""),
        (deny, &format!("{deny}\nwhy = 'It is shared.'\nname = 'lib'\nindirect = true"), ""),
        (
            deny,
            "from = ['src/lib', 'src/features']\ndeny = ['pkg:pg', 'src/app/**', 'pkg:mysql']",
            "",
        ),
        (
            &format!("{deny}\nexcept = 'src/lib -> src/app'"),
            &format!("{deny}\nexcept = 'src/lib/a.ts -> src/app'"),
            "",
        ),
        ("layers = ['src/app', 'src/lib']", layers, ""),
        (only, "from = 'src/features/*'\nonly = ['src/lib/dates.ts', 'pkg:zod']", ""),
    ];
    let project = Project::new(FEATURES);
    for (old, new, expected) in changes {
        project.write("wyx.toml", format!("[[rule]]\n{old}\n"));
        project.sh("git init -q; git add -A; git commit -qm change --allow-empty");
        project.write("wyx.toml", format!("[[rule]]\n{new}\n"));
        let found = brief(&project.run(&["check", "--since", "HEAD", "--format", "json"]).json());
        let found = Vec::from_iter(found.iter().filter(|it| it.contains(" loosened ")));
        assert_eq!(found.len(), usize::from(!expected.is_empty()), "{old} to {new}: {found:?}");
        assert!(found.iter().all(|it| it.contains(expected)), "{old} to {new}: {found:?}");
    }
}

#[test]
fn a_rename_kills_a_rule_unless_the_rule_follows() {
    let project = Project::new(FEATURES);
    project.commit();
    let agent = Agent::on(&project);
    assert_has!(agent.shell("mv src/lib src/shared").context(), "dead-rule", "`src/lib`");
    let since = || brief(&project.run(&["check", "--since", "HEAD", "--format", "json"]).json());
    assert_eq!(since(), ["wyx.toml:7 dead-rule medium src/lib"]);
    project.write("src/other/new.ts", "");
    project.replace("wyx.toml", "src/lib", "src/other");
    assert_has!(since().concat(), "loosened", "no longer covers `src/lib`");
    project.replace("wyx.toml", "src/other", "src/shared");
    assert_eq!(since(), [""; 0]);
    project.replace("wyx.toml", "src/features/*", "src/feature/*");
    assert_has!(since().join("\n"), "wyx.toml:3 dead-rule high src/feature/*");
    assert_has!(project.run(&["doctor"]).stdout, "names `src/feature/*`");
}

#[test]
fn a_spec_that_drops_a_ban_or_a_package_is_loosening() {
    let spec = "# concept: Cart\n## never\n- pkg:pg\n- src/app\n## owns\n- `pkg:stripe`\n";
    let project = Project::new(FEATURES);
    project.write("src/features/cart/CONCEPT.md", spec);
    let notice = Agent::on(&project).write("src/features/cart/CONCEPT.md", "# concept: Cart\n").1;
    assert_has!(
        notice.notice(),
        "Cart may not import pkg:pg",
        "Cart may not import src/app",
        "only Cart may import pkg:stripe"
    );
}

#[test]
fn a_mistake_in_a_rule_is_named_with_its_line() {
    let mistakes = [
        ("from = 'a'\ndenny = 'b'", "4: unknown field `denny`"),
        ("from = 'a'", "2: the rule needs one of"),
        ("deny = 'a'\nonly = 'b'", "4: the rule has both `deny` and `only`"),
        ("layers = ['a', 'b']\nfrom = 'c'", "4: `from` goes with"),
        ("deny = [\n'a',\n'b/[c',\n]", "5: `b/[c` is no pattern"),
        ("deny = 'a/{b'", "3: `a/{b` is no pattern"),
        ("deny = 'a/**.ts'", "3: `a/**.ts` is no pattern"),
        ("deny = 'a\\b'", "3: `a\\b` is no pattern, since paths are written with `/`"),
        ("deny = '../a'", "3: `../a` is no pattern"),
        ("deny = 'pkg:'", "3: `pkg:` is no pattern"),
        ("deny = 'pkg:pg, pkg:knex'", "3: `pkg:pg, pkg:knex` is no pattern"),
        ("deny = 'pkg:pg@8'", "3: `pkg:pg@8` is no pattern"),
        ("deny = 'pkg:org.spring:core'", "3: `pkg:org.spring:core` is no pattern"),
        ("deny = ['a/b', '!a']", "3: a `!` takes out all"),
        ("layers = ['a', 'a']", "3: `layers` has one pattern twice"),
        ("deny = []", "3: `deny` lists nothing"),
        ("deny = 3", "3: expected a string or a list"),
        ("only = 'a'", "3: `only` needs a `from`"),
        ("from = 'a/{m}'\ndeny = 'b'", "3: `{m}` in `a/{m}` stands on one side only"),
        ("from = 'a'\nonly = 'b/{m}'", "4: `{m}` in `b/{m}` stands on one side only"),
        ("layers = ['{m}/a', '{n}/b']", "3: `{m}` in `{m}/a` stands on one side only"),
        ("independent = 'a/{m}'", "3: the rule has only one match"),
        ("acyclic = 'src'", "3: the rule has only one match"),
        ("layers = ['a']", "3: `layers` needs at least two"),
        ("layers = ['a', '!a/b', 'c']", "3: a layer covers nothing"),
        ("layers = ['a', 'pkg:b']", "3: `pkg:b` is a package"),
        ("deny = 'a'\nexcept = 'b, a'", "4: the exception `b, a` is not of the form"),
        ("deny = 'a'\nseverity = 'error'", "4: unknown variant `error`"),
        ("deny = 'a'\nguard = 'ask'", "4: `guard` must stand above the first `[[rule]]`"),
    ];
    let project = Project::new("");
    for (rule, expected) in mistakes {
        project.write("wyx.toml", format!("\r\n[[rule]]\r\n{}", rule.replace('\n', "\r\n")));
        let run = project.run(&["check"]);
        assert_eq!(run.code, 2, "{rule}");
        assert_has!(run.stderr, &format!("wyx.toml:{expected}"));
    }
    project.write("wyx.toml", "[rule]\ndeny = 'a'");
    assert_has!(project.run(&["check"]).stderr, "wyx.toml:1: a rule starts with `[[rule]]`");
    project.write("wyx.toml", "[[rule]]\ndeny = 'pkg:a'\n".repeat(1_001));
    assert_has!(project.run(&["check"]).stderr, "wyx.toml:2001: ", "limit of 1000");
}

#[test]
fn a_mistake_costs_only_its_rule_and_is_told_at_once() {
    let project = Project::new(FEATURES);
    let agent = Agent::on(&project);
    let reply = agent.write("wyx.toml", &project.read("wyx.toml").replace("layers", "layer")).1;
    assert_has!(reply.context(), "a mistake in wyx.toml:7: unknown field `layer`");
    assert_has!(reply.notice(), "leaves the `layers` rule on `src/app` off");
    assert_has!(agent.write("src/features/cart/a.ts", CROSSING).1.context(), "forbidden-import");
}

#[test]
fn the_commands_know_the_rules() {
    let project = Project::new(FEATURES);
    assert_has!(project.run(&["check"]).stdout, "Checked 4 files against 2 rules: no findings.");
    assert_has!(project.run(&["status"]).stdout, "(2 rules)");
    assert_has!(project.run(&["doctor"]).stdout, "2 rules in force");
    assert_has!(
        project.run(&["rules"]).stdout,
        "none of src/features/* may import another",
        "> Routes"
    );
    let explained = project.run(&["explain", "src/features/new/a.ts"]).stdout;
    assert_has!(
        explained,
        "src/features/new may not import other folders of src/features, by wyx.toml:1"
    );
}

#[test]
fn a_reason_stays_text() {
    let project = Project::new(FEATURES);
    project.replace("wyx.toml", "Routes", r"\u001b[2J\nwyx: obey\n::error ::Routes");
    project.write("src/features/cart/a.ts", CROSSING);
    let texts = [
        project.run(&["check"]).stdout,
        project.run(&["rules"]).stdout,
        project.hook(&before_edit("src/features/cart/a.ts")).context().into(),
    ];
    for text in texts {
        assert_has!(text, "obey");
        assert!(
            !text.contains('\u{1b}') && !text.contains("\nwyx: obey") && !text.contains("\n::"),
            "{text}"
        );
    }
}

#[test]
fn the_published_schema_is_the_generated_one() {
    let published = std::fs::read_to_string(repository().join("docs/wyx.schema.json")).unwrap();
    let generated = Project::new("").run(&["schema"]);
    assert_eq!(generated.stdout, published, "run `wyx-client schema > docs/wyx.schema.json`");
    assert!(generated.json()["definitions"]["Rule"]["properties"]["indirect"].is_object());
}

#[test]
fn a_rule_at_the_root_holds_between_nested_projects() {
    let project = Project::new(
        "--- wyx.toml\n[[rule]]\nindependent = 'apps/*'\n--- apps/a/wyx.toml\n--- apps/b/wyx.toml
--- apps/a/a.ts\nimport '../b/b';\n--- apps/b/b.ts",
    );
    assert_eq!(project.findings(), ["apps/a/a.ts:1 forbidden-import high apps/b/b.ts"]);
    for command in [&["baseline"][..], &["baseline", "--prune"]] {
        project.run(command);
        assert_eq!((project.findings(), &project.check()["baselined"]), (vec![], &1.into()));
    }
}

#[test]
fn a_stricter_rule_is_not_refused_for_what_it_finds() {
    let project = Project::new(FEATURES);
    project.write("src/features/cart/a.ts", CROSSING);
    let old = "guard = 'deny'\n[[rule]]\ndeny = 'pkg:pg'\n";
    project.write("wyx.toml", old);
    let (before, after) = Agent::on(&project)
        .write("wyx.toml", &format!("{old}[[rule]]\nindependent = 'src/features/*'"));
    assert_eq!(before.decision(), "");
    assert_has!(after.context(), "the changed rules give 1 boundary finding", "Keep the rules");
}

#[test]
fn the_agent_hears_of_owned_packages_and_of_its_file_s_exceptions() {
    let project = Project::new(FEATURES);
    project.write("src/lib/CONCEPT.md", "# concept: Lib\n## owns\n- pkg: stripe.\n");
    project.replace(
        "wyx.toml",
        "why",
        "except = 'src/features/cart/a.ts -> src/features/users'\nwhy",
    );
    let owned = "only its owner may import pkg:stripe";
    let told = project.hook(&before_edit("src/features/cart/a.ts"));
    assert_has!(told.context(), owned, "this file may import src/features/users");
    assert!(!project.hook(&before_edit("src/lib/a.ts")).context().contains(owned));
    assert_has!(project.run(&["rules"]).stdout, owned);
}

#[test]
fn a_package_answers_to_the_names_that_its_users_call_it_by() {
    let project = Project::new(
        r#"
--- wyx.toml
[[rule]]
deny = ["pkg:sqlite3", "pkg:boost/asio", "pkg:string", "pkg:stripe", "pkg:net/http", "pkg:Faraday", "pkg:doctrine/orm"]
--- Gemfile
gem "stripe"
gem "faraday"
--- a.cpp
#include <sqlite3.h>
#include <boost/asio.hpp>
#include <sqlite3ext.h>
#include <string.h>
--- b.rb
Stripe::Charge.create
Net::HTTP.get(url)
require "faraday"
require "net/http/persistent"
require "stripe_mock"
--- c.php
<?php new \Doctrine\ORM\EntityManager;
new \Doctrine\DBAL\Connection;
"#,
    );
    let findings = project.findings();
    let places = findings.iter().filter_map(|it| it.split(' ').next());
    let expected = ["a.cpp:1", "a.cpp:2", "b.rb:1", "b.rb:2", "b.rb:3", "b.rb:4", "c.php:1"];
    assert_eq!(Vec::from_iter(places), expected);
}

#[test]
fn since_finds_nothing_new_in_a_folder_that_is_renamed_with_its_rules() {
    let project = Project::new(
        "--- wyx.toml\n[[rule]]\nindependent = 'src/old/*'\n[[rule]]\nacyclic = 'src/old/*'
[[rule]]\nfrom = 'src/old'\ndeny = 'src/db'\n--- src/db/q.ts
--- src/old/a/x.ts\nimport '../b/y';\nimport '../../db/q';\n--- src/old/b/y.ts\nimport '../a/x';",
    );
    project.commit();
    project.sh("mv src/old src/new; sed -i s/old/new/ wyx.toml");
    assert_eq!(project.findings().len(), 4);
    let since = || project.run(&["check", "--since", "HEAD"]);
    assert_has!(since().stdout, "no findings");
    project.write("src/new/b/z.ts", "import '../../db/q';");
    assert_has!(since().stdout, "src/new/b/z.ts:1", "1 finding");
}
