//! Specs as people write them: each form must give what the clean one gives.

use crate::support::*;

const CLEAN: &str =
    "# concept: Cart [Id]\n\n## purpose\nHold items.\n\n## dependencies\n- Pay: fees\n";

const CODE: &str = "--- cart/a.ts\nimport '../pay/api';\nimport '../user-accounts/api';\nimport '../stock/api';\n\
    --- pay/CONCEPT.md\n# concept: Pay\n--- pay/api.ts\n--- user-accounts/CONCEPT.md\n# concept: Users\n--- user-accounts/api.ts\n\
    --- stock/CONCEPT.md\n# concept: Stock\n--- stock/api.ts";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn the_same_boundaries_from_every_form() {
    let project = Project::new(CODE);
    let told = |spec: &[u8]| {
        project.write("cart/CONCEPT.md", spec);
        project.hook(&before_edit("cart/a.ts")).context().to_string()
    };
    let expected = told(CLEAN.as_bytes());
    crate::assert_has!(
        expected,
        "(concept: Cart)\npurpose:\n> Hold items.\ndependencies:\n> - Pay: fees\n\n"
    );

    let titles = [
        "# concept Cart [A, B]",
        "# Concept: Cart",
        "# Cart [A]",
        "# **Cart**",
        "Cart\n====",
        "# concept:Cart[Id]",
        "---\ntitle: x\n---\n# concept: Cart",
        "An opening word.\n\n# concept: Cart",
        "<!-- # concept: Old -->\n# concept: Cart",
    ];
    let headings = [
        "## Dependencies",
        "## DEPENDENCIES  ",
        "## dependencies:",
        "## dependencies ##",
        "## **Dependencies**",
        "## 5. Dependencies",
        "## 🔗 Dependencies",
        "## 5️⃣ Dependencies",
        "Dependencies\n------------",
        "   ## dependencies",
        "## dependencies (declared)",
        "## dependencies [all]",
        "## dependency",
        "## dependencies <!-- keep sorted -->",
        "## dependencies\n<!-- - Stock\n- Users -->",
        "## dependencies\n\n\n",
        "## notes\n```\n## dependencies\n- Stock\n```\n## dependencies",
        "---\n\n## dependencies",
    ];
    let mut forms: Vec<String> =
        titles.map(|title| CLEAN.replace("# concept: Cart [Id]", title)).into();
    forms.extend(headings.map(|heading| CLEAN.replace("## dependencies", heading)));
    forms.extend([
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "  \n"),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace("## ", "### "),
        CLEAN.replace("fees", "fees <!-- and Stock -->"),
        CLEAN.replace("items.\n", "items.\n---"),
        format!("{CLEAN}\n# Appendix\n- Stock\n"),
        format!("{CLEAN}## other\n- Stock\n"),
    ]);
    let mut forms: Vec<Vec<u8>> = forms.into_iter().map(String::into_bytes).collect();
    forms.extend([
        utf16(CLEAN, u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
        [CLEAN.as_bytes(), b"## state\ncaf\xe9"].concat(),
    ]);
    for form in forms {
        assert_eq!(told(&form), expected, "{}", String::from_utf8_lossy(&form));
    }
    crate::assert_has!(
        told(b"## dependencies\n- A\n### why\nSo.\n## state\n## Dependencies\n- B"),
        "(concept: cart)",
        "> - A\n> ### why\n> So.\n> - B\n"
    );
}

#[test]
fn only_the_head_of_an_entry_declares() {
    let project = Project::new(CODE);
    let cases = [
        ("- Pay:fees", "Pay"),
        ("- Users (a, b), Pay (c): not Stock (d), ever", "Pay Users"),
        ("- ~~Pay~~: removed", ""),
        ("- **pay** — fees", "Pay"),
        ("- `Pay` (read-only)", "Pay"),
        ("- **Pay:** fees", "Pay"),
        ("- **Pay** is read", "Pay"),
        ("- [the till](../pay/CONCEPT.md)", "Pay"),
        ("* Pay - fees", "Pay"),
        ("1. Pay\n2. Users", "Pay Users"),
        ("- Pay, Users: both", "Pay Users"),
        ("- **Pay**, **Users** and `Stock`", "Pay Users Stock"),
        ("Pay, Users", "Pay Users"),
        ("- [Pay](../pay/CONCEPT.md), Users: both", "Pay Users"),
        ("- Pay:fees", "Pay"),
        ("- Pay via fee()", "Pay"),
        ("- Pay.fee()", "Pay"),
        ("| Concept | Why |\n|---|---|\n| Pay | not Stock |\n| `Users` | x |", "Pay Users"),
        ("| Stock | Why |\n|---|---|\n| Pay | x |", "Pay"),
        ("- User Accounts", "Users"),
        ("- user_accounts: x", "Users"),
        ("- `../pay`: x", "Pay"),
        ("- 💳 Pay: x", "Pay"),
        ("- Pay: never call Stock directly", "Pay"),
        ("- Pay: fees,\n  Stock is not used", "Pay"),
        ("- Pay:\n  - Stock is not used", "Pay"),
        ("- Pay: see [Stock](../stock/CONCEPT.md)", "Pay"),
        ("- Internal:\n  - Pay: x\n  - Users\n- External:\n  - Stripe", "Pay Users"),
        ("### Internal\n- Pay\n\n- Users", "Pay Users"),
        ("- Pay\n## dependencies\n- Users", "Pay Users"),
        ("- Pay API: outside", ""),
        ("None", ""),
        ("- None — Pay calls us", ""),
        ("_None._", ""),
        ("None, not even Pay", ""),
        ("", ""),
        ("<!-- - Pay -->", ""),
        ("None\n## interactions\n- Pay: fees", ""),
    ];
    for (entries, expected) in cases {
        project.write("cart/CONCEPT.md", format!("# Cart\n## dependencies\n{entries}\n"));
        let report = project.check();
        let findings = report["findings"].as_array().unwrap();
        let is_declared = |name: &&str| {
            let is_on_import = |rule| rule == "undeclared-dependency" || rule == "forbidden-import";
            !findings.iter().any(|finding| is_on_import(&finding["rule"]) && finding["to"] == *name)
        };
        assert_eq!(
            ["Pay", "Users", "Stock"].into_iter().filter(is_declared).collect::<Vec<_>>().join(" "),
            expected,
            "{entries}"
        );
    }
}

#[test]
fn actions_in_every_form() {
    let project = Project::new("--- cart/CONCEPT.md\n## dependencies\n- Pay");
    let forms = [
        "### charge [a: T] => R\nText (more).\n- note: x\n### get_fee [] => R",
        "### charge(a): R\n### get_fee(): R",
        "### `charge(a)`\n### `get_fee`",
        "charge [a: T] => [r: R]\n  takes the money (once)\nget_fee [] => [n: N]",
        "```\ncharge [a: T] => [r: R]\n    takes the money\nget_fee(a)\n```",
        "These are all of them:\n- charge(a): takes it\n  - never twice\n- **get_fee** reads it",
        "- `charge` — takes it\n- get_fee: reads it",
        "| Action | Does |\n|---|---|\n| `charge(a)` | x |\n| get_fee | y |",
        "### charge [a: T] => R\n### charge [a: T] => [error: E]\n## queries\n### get_fee []",
        "### Writes\n- charge(a)\n### Reads\n- get_fee(a)",
        "### charge / get_fee",
    ];
    for form in forms {
        project.write("pay/CONCEPT.md", format!("# Pay\n## actions\n{form}\n"));
        let reply = project.hook(&before_edit("cart/a.ts"));
        assert!(
            reply.context().contains("- Pay declares charge and get_fee (pay"),
            "{form}\n{}",
            reply.context()
        );
    }
}

#[test]
fn public_files_and_owned_strings_in_every_form() {
    let project = Project::new(
        "--- cart/CONCEPT.md\n## interactions\n--- cart/a.py\nimport pay.api.v1.fee\nimport pay\nimport pay.vault\ndb.pay_rows.all()\n\
         --- pay/__init__.py\n--- pay/vault.py\n--- pay/api/v1/fee.py",
    );
    let forms = [
        ("- `api/**`\n- `__init__.py`", "- `db.pay_rows`"),
        ("- api/** — the routes\n- __init__.py (entry)", "- db.pay_rows — the table"),
        ("- api/** the routes\n* __init__.py: entry", "- db.pay_rows (table)"),
        (
            "Only these, not `vault.py`:\n\n1. `./api/`, `__init__.py`: not `vault.py`",
            "1. `db.pay_rows`: not `db`",
        ),
        ("```\napi\n__init__.py\n```", "db.pay_rows"),
        ("- `**/*.py`\n- `!vault.py`", "| String | Is |\n|--|--|\n| `db.pay_rows` | x |"),
        ("- api/\\*\\*\n- \\_\\_init\\_\\_.py", "- \"db.pay_rows\""),
        (
            "- `pay/api/**`\n- [entry](__init__.py)\n- `{__init__,x}.py`",
            "- **db.pay_rows** is the table",
        ),
    ];
    for (public, owns) in forms {
        project.write(
            "pay/CONCEPT.md",
            format!("## interactions\n## public files\n{public}\n## owns\n{owns}\n"),
        );
        let mut findings = project.findings();
        findings.retain(|finding| finding.starts_with("cart"));
        assert_eq!(
            findings,
            [
                "cart/a.py:3 reach-in critical pay/vault.py",
                "cart/a.py:4 foreign-data critical db.pay_rows"
            ],
            "{public}"
        );
    }
}

#[test]
fn a_package_name_declares_its_concept_only_while_the_manifest_says_so() {
    let project = Project::new(CODE).with_daemon();
    project.write("cart/CONCEPT.md", "## dependencies\n- @shop/pay\n- Users\n- Stock\n");
    let is_declared = || !project.findings().iter().any(|it| it.contains("undeclared-dependency"));
    assert!(!is_declared());
    project.write("pay/package.json", r#"{"name": "@shop/pay"}"#);
    assert!(is_declared());
    project.write("pay/package.json", r#"{"name": "@shop/till"}"#);
    assert!(!is_declared());
}
