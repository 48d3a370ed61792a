use serde_json::{Value, json};

use super::client::Editor;
use crate::assert_has;
use crate::support::{PAYMENTS, Project, REACH_IN, REFUND};

fn framed(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

#[test]
fn the_server_outlives_a_broken_message() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    let broken = [
        framed(b"{\"method\": "),
        framed(b"\xff\xfe"),
        framed(b"[]"),
        framed(b""),
        framed("[".repeat(100_000).as_bytes()),
        framed(br#"{"method": "textDocument/didOpen", "params": 7}"#),
        framed(br#"{"method": "textDocument/didChange", "params": {"textDocument": {"uri": "file:///a", "version": 1}, "contentChanges": []}}"#),
        b"Content-Length: many\r\n\r\n{}".into(),
        b"Content-Length: 99999999999999\r\n\r\n{}".into(),
        b"Content-Length: 2\r\n\r\n{\"method\": \"exit\"}".into(),
        b"no header\r\n\r\n".into(),
    ];
    for (count, bytes) in broken.iter().enumerate() {
        editor.write(bytes);
        editor.set(REFUND, &format!("{}{REACH_IN}", "\n".repeat(count)));
        assert_eq!(editor.findings(REFUND), [format!("reach-in {count}:0-{count}:49")]);
        assert_eq!(editor.log.len(), count + 1, "{:?}", editor.log);
    }
}

#[test]
fn a_wrong_request_gets_an_error() {
    let project = Project::example();
    let mut editor = Editor::uninitialized(&project);
    let mut code = |method, params| editor.try_asking(method, params).err().map(|error| error.code);
    assert_eq!(code("textDocument/hover", json!({})), Some(-32002));
    assert_eq!(code("initialize", json!({"capabilities": 7})), None);
    assert_eq!(code("initialize", json!({})), Some(-32600));
    assert_eq!(code("textDocument/hover", json!({})), Some(-32602));
    assert_eq!(code("textDocument/rename", json!({})), Some(-32601));
    assert_eq!(code("shutdown", Value::Null), None);
    assert_eq!(code("textDocument/hover", json!({})), Some(-32600));
    editor.tell("exit", Value::Null);
    assert_eq!(editor.exit_code(), Some(0));
}

#[test]
fn the_server_ends_with_its_input_and_leaves_nothing_behind() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    editor.set(REFUND, REACH_IN);
    assert_eq!(editor.rules(REFUND), ["reach-in"]);
    assert_eq!(editor.exit_code(), Some(1));
    assert_eq!(project.sh("find .. -name cookies"), "");
}

#[test]
fn every_half_typed_state_gets_an_answer() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    let code = "import { findOrder } from '../orders/repository';\nconst a = `😀${db.orders}`;";
    let spec = "# concept: 😀\n## dependencies\n- [Orders](../orders/): `a`\n## owns\n- `db.x`";
    let config = "exclude = ['a/[b']\n[[rule]]\nlayers = ['src/{m}/*', 'src/😀']\nindirect = true";
    for (path, text) in [(REFUND, code), (PAYMENTS, spec), ("wyx.toml", config)] {
        for (end, _) in text.char_indices() {
            editor.set(path, &text[..end]);
            for (line, character) in [(0, end), (1, 13), (u32::MAX, u32::MAX as usize)] {
                let position = json!({"line": line, "character": character});
                let at = json!({"textDocument": {"uri": editor.uri(path)}, "position": position});
                editor.ask("textDocument/hover", at);
            }
        }
    }
    assert_eq!(editor.log, [""; 0]);
    // An import that is whole is judged, though the rest of its file does not parse.
    editor.set(REFUND, &format!("{REACH_IN}function refund( {{"));
    assert_eq!(editor.rules(REFUND), ["reach-in"]);
}

#[test]
fn a_file_past_the_limit_says_so() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    for (path, size) in [(REFUND, 5 << 20), (PAYMENTS, 2 << 20)] {
        editor.set(path, &"\n".repeat(size));
        assert_has!(editor.diagnostics(path)[0]["message"], "is larger than the limit");
    }
}

#[test]
fn a_document_that_is_no_file_is_left_alone() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    for uri in
        ["untitled:Untitled-1", "file:", "file:///", "file://host/a.ts", "file:///%ff%00.ts", ""]
    {
        let document =
            json!({"uri": uri, "version": 1, "languageId": "typescript", "text": REACH_IN});
        editor.tell("textDocument/didOpen", json!({"textDocument": document}));
        let at = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": 1}});
        assert_eq!(editor.ask("textDocument/hover", at), Value::Null);
    }
    assert_eq!(editor.log, [""; 0]);
}
