//! `[resolve]` in `wyx.toml`.

use crate::assert_has;
use crate::support::*;

const STATED: &str = "[resolve]\naliases = { \"@pay\" = \"pay\" }\nroots = [\"pay\"]\n";

fn shop() -> Project {
    Project::new(
        "--- cart/CONCEPT.md\n## dependencies\nNone\n--- cart/a.js\nimport '@pay/fee';\n\
         --- pay/CONCEPT.md\n--- pay/fee.js\n--- cart/fee.js",
    )
}

#[test]
fn an_unjudged_import_points_to_it_and_is_then_judged() {
    let project = shop();
    assert_has!(project.run(&["check"]).stdout, "`@pay/fee`", "`[resolve]` in wyx.toml");
    project.write("wyx.toml", STATED);
    assert_has!(project.run(&["check"]).stdout, "undeclared-dependency", "cart/a.js:1");
}

#[test]
fn a_mistake_is_named_with_its_cause() {
    let project = shop();
    for (text, cause) in [
        ("alias = {}", "unknown field `alias`"),
        ("roots = ['../other']", "`../other` must be a plain path in the project"),
        ("aliases = { './a' = 'pay' }", "`./a` is no alias"),
        ("guard = 'ask'", "`guard` must stand above `[resolve]`"),
    ] {
        project.write("wyx.toml", format!("[resolve]\n{text}\n"));
        assert_has!(project.run(&["check"]).stderr, "wyx.toml:1", cause);
    }
}

#[test]
fn losing_sight_of_an_import_is_a_loosening() {
    let project = shop();
    project.write("wyx.toml", STATED);
    project.commit();
    let since = |text: String| {
        project.write("wyx.toml", text);
        project.run(&["check", "--since", "main"]).stdout
    };
    assert_has!(since(String::new()), "no longer leads `@pay` to `pay`", "imports from `pay`");
    assert_has!(since(STATED.replace("= \"pay\"", "= \"cart\"")), "now leads `@pay` to `cart`");
    let diverted = STATED.replace(" }", ", \"@pay/fee\" = \"cart/fee\" }");
    assert_has!(since(diverted), "no longer leads `@pay/fee` in cart/a.js to pay/fee.js");
    assert!(!since(STATED.replace(" }", ", \"@cart\" = \"cart\" }")).contains("loosened"));
}
