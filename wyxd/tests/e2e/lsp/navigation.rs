use serde_json::{Value, json};

use super::client::{Editor, range};
use crate::assert_has;
use crate::support::{ORDERS, PAYMENTS, Project, REFUND};

#[test]
fn hover_on_an_import_shows_its_concept_and_what_that_offers() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    editor.set(REFUND, "/*😀😀*/import { findOrder } from '../orders/repository';\nimport x from './gone';\nlet y;");
    let hover = editor.ask_at("hover", REFUND, "import");
    let text = "concept: Orders\n> Record what a customer has agreed to buy.\n\n\
        Orders offers placeOrder, getOrderTotal and listOrders, from \"../orders/service\" (src/orders/CONCEPT.md).";
    assert_eq!(hover["contents"], json!({"kind": "plaintext", "value": text}));
    assert_eq!(range(&hover["range"]), "0:8-0:57");
    assert_eq!(editor.ask_at("hover", REFUND, "/import"), Value::Null);
    assert_eq!(editor.ask_at("hover", REFUND, "let"), Value::Null);
    assert_has!(editor.ask_at("hover", REFUND, "gone"), "wyx cannot judge `./gone`");
}

#[test]
fn a_name_in_a_spec_leads_to_its_concept() {
    let project = Project::example();
    project.add("--- src/gift cards/CONCEPT.md\n# concept: Gift Cards\n--- legacy/orders/CONCEPT.md\n# concept: Orders");
    let mut editor = Editor::start(&project);
    let text = "## dependencies\r\n- 😀 Orders: totals\r\n- the gift cards, and legacy/orders.\r\n\
        - [Stock](../inventory/CONCEPT.md)\r\n- Stripe\r\nCalls Orders.getOrderTotal().";
    editor.set(PAYMENTS, text);
    for (at, spec) in [
        ("Orders:", Some(ORDERS)),
        ("cards", Some("src/gift cards/CONCEPT.md")),
        ("orders.", Some("legacy/orders/CONCEPT.md")),
        ("inventory", Some("src/inventory/CONCEPT.md")),
        ("Orders.get", Some(ORDERS)),
        ("totals", None),
        ("Stripe", None),
    ] {
        let found = editor.ask_at("definition", PAYMENTS, at);
        assert_eq!(found[0]["uri"], json!(spec.map(|it| editor.uri(it))), "{at}");
    }
    assert_has!(editor.ask_at("hover", PAYMENTS, "Orders:"), "agreed to buy");
}

#[cfg(unix)]
#[test]
fn a_folder_that_was_opened_through_a_link_keeps_its_spelling() {
    let project = Project::example();
    let link = project.sandbox.path().join("link");
    std::os::unix::fs::symlink(&project.root, &link).unwrap();
    let mut editor = Editor::in_folder(&project, &link);
    editor.open(PAYMENTS);
    assert_eq!(editor.ask_at("definition", PAYMENTS, "Orders:")[0]["uri"], editor.uri(ORDERS));
}
