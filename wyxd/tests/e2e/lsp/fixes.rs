use serde_json::Value;

use super::client::Editor;
use crate::support::Project;

const PROJECT: &str = "
--- orders/CONCEPT.md
# concept: Orders
## public files
- `index.ts`
- `__init__.py`
--- orders/index.ts
export { find, list, drop as remove } from './store';
export function save() {}
--- orders/store.ts
export function find() {}
export function list() {}
export function drop() {}
export function save() {}
--- orders/__init__.py
from .store import find
--- orders/store.py
def find(): pass
def save(): pass
--- Cargo.toml
[package]
name = 'shop'
edition = '2021'
--- src/lib.rs
mod pay;
mod stock;
--- src/pay.rs
--- src/stock/CONCEPT.md
# concept: Stock
## public files
- `mod.rs`
--- src/stock/mod.rs
pub mod store;
pub use store::{find, list};
pub fn count() {}
--- src/stock/store.rs
pub fn find() {}
pub fn list() {}
pub fn save() {}
";

/// The text after the fix that is offered where `at` stands.
fn fixed(editor: &mut Editor, path: &str, text: &str, at: &str) -> Option<String> {
    editor.set(path, text);
    assert_eq!(editor.rules(path).first().map(|it| &**it), Some("reach-in"), "{text}");
    let actions = editor.ask_at("codeAction", path, at);
    let edit = &actions.get(0)?["edit"]["changes"][editor.uri(path)][0];
    let units = Vec::from_iter(text.encode_utf16());
    let offset = |position: &Value| {
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        lines.flat_map(str::encode_utf16).count() + position["character"].as_u64().unwrap() as usize
    };
    let [start, end] = ["start", "end"].map(|it| offset(&edit["range"][it]));
    let [before, after] = [&units[..start], &units[end..]].map(String::from_utf16_lossy);
    let fixed = [&before, edit["newText"].as_str().unwrap(), &after].concat();
    editor.set(path, &fixed);
    assert_eq!(editor.findings(path), [""; 0], "{fixed}");
    Some(fixed)
}

#[test]
fn an_import_is_rewritten_to_the_public_one() {
    let project = Project::new(PROJECT);
    let mut editor = Editor::start(&project);
    for (path, text, old, new) in [
        ("pay.ts", "/* 😀 */ import { find } from './orders/store';\r\n", "/store", ""),
        (
            "pay.ts",
            "// ./orders/store\nimport {\n  find as get,\n  list,\n} from \"./orders/store\";",
            "/store\"",
            "\"",
        ),
        ("pay.ts", "import * as all from './orders/store';\nall.find();", "/store", ""),
        ("pay.ts", "const { find } = require('./orders/store');", "/store", ""),
        ("pay.ts", "export { find } from './orders/store';", "/store", ""),
        ("pay.py", "from orders.store import find as get  # orders.store\n", ".store", ""),
        ("pay.py", "from orders.store import (\n    find,\n)\n", ".store", ""),
        ("src/pay.rs", "use crate::stock::store::find;", "store::", ""),
        ("src/pay.rs", "use crate::stock::store::{find, list};", "store::", ""),
        ("src/pay.rs", "use crate::stock::store::{\n    find,\n    list,\n};", "store::", ""),
        ("src/pay.rs", "use crate::stock::{count, store::find};", "store::", ""),
        ("src/pay.rs", "use super::stock::store::find;", "super::stock::store", "crate::stock"),
        ("src/pay.rs", "fn pay() { crate::stock::store::find(); }", "store::", ""),
    ] {
        let at = if text.contains("all") { "all" } else { "find" };
        assert_eq!(fixed(&mut editor, path, text, at), Some(text.replacen(old, new, 1)));
    }
    editor.set("pay.ts", "import { find } from './orders/store';");
    assert_eq!(
        editor.ask_at("codeAction", "pay.ts", "find")[0]["title"],
        "Import find from `./orders`"
    );
}

#[test]
fn no_fix_is_offered_that_would_change_what_a_name_means() {
    let project = Project::new(PROJECT);
    let mut editor = Editor::start(&project);
    for (path, text, at) in [
        ("pay.ts", "import { save } from './orders/store';", "save"),
        ("pay.ts", "import { drop } from './orders/store';", "drop"),
        ("pay.ts", "import { find, save } from './orders/store';", "find"),
        ("pay.py", "import orders.store\norders.store.find()\n", "import"),
        ("pay.py", "from orders import store\nstore.find()\n", "import"),
        ("src/pay.rs", "use crate::stock::store::{\n    find,\n    save,\n};", "find"),
        ("src/pay.rs", "use crate::stock::store;\nfn pay() { store::find(); }", "use"),
    ] {
        assert_eq!(fixed(&mut editor, path, text, at), None, "{text}");
    }
}
