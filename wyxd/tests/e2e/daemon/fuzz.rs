//! Seeded, quick versions of the fuzzers in `fuzz/`, through the real binaries.

use fastrand::Rng;
use serde_json::json;

use crate::support::{Project, Reply, before_edit, finish, tool};

const PAYLOADS: &str = include_str!("../../../../fuzz/seeds/payload.txt");
const SCRIPTS: &str = include_str!("../../../../fuzz/seeds/shell.txt");

/// Deletes, repeats and inserts a few pieces.
fn mutated(rng: &mut Rng, text: &str) -> Vec<u8> {
    let pieces = ["\"", "\\", "\\ud800", "\0", "\r", "\n", "é", "`", "<<", "$(", "[", "../", "## "];
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=bytes.len());
        let range = start..bytes.len().min(start + rng.usize(..12));
        let replacement = match rng.u8(..4) {
            0 => Vec::new(),
            1 => bytes[range.clone()].repeat(rng.usize(2..40)),
            2 => vec![rng.u8(..)],
            _ => rng.choice(pieces).unwrap().into(),
        };
        bytes.splice(range, replacement);
    }
    bytes
}

fn expect_unharmed(project: &Project, requests: u64) {
    assert_eq!(project.count("requests"), requests);
    assert!(!project.log().contains("ERROR"), "{}", project.log());
}

fn run_script(project: &Project, script: &str) -> Reply {
    let mut payload = tool("PreToolUse", "Bash", json!({"command": script}));
    payload["session_id"] = json!("one");
    project.send(&payload)
}

#[test]
fn any_payload_gets_json_or_nothing() {
    let (project, mut rng) = (Project::example().with_daemon(), Rng::with_seed(1));
    for seed in PAYLOADS.lines().cycle().take(400) {
        let reply = Reply::of(finish(&mut project.command(&["hook"]), &mutated(&mut rng, seed)));
        assert!(reply.is_silent() || reply.0.is_object());
    }
    expect_unharmed(&project, 400);
}

#[test]
fn any_shell_command_is_read() {
    let (project, mut rng) = (Project::example().with_daemon(), Rng::with_seed(2));
    for seed in SCRIPTS.lines().chain([SCRIPTS]).cycle().take(400) {
        run_script(&project, &String::from_utf8_lossy(&mutated(&mut rng, seed)));
    }
    expect_unharmed(&project, 400);
}

#[test]
fn shell_commands_are_read_as_far_as_they_go() {
    let project = Project::example().with_daemon();
    let nested = "$(".repeat(500) + "cat src/db/client.ts";
    let cases = [
        // These two once took memory without end.
        ("cat <<-Ac[rc$[  ", false),
        ("cat src/db/client.ts <<'' ", true),
        (&nested, true),
        ("(cd docs); cat src/db/'client'.ts 2>&1", true),
        ("cat <<A <<-'B'\nsrc/db/client.ts\nA\nsrc/db/client.ts\n\tB\n# src/db/client.ts", false),
        ("git commit -m \"$(cat <<'END'\nIt's \" src/db/client.ts\nEND\n)\"", false),
        ("grep a <<< b\ncd src && echo \"$(cat db/client.ts)\"", true),
    ];
    for (script, names_a_file) in cases {
        project.send(
            &json!({"hook_event_name": "SessionStart", "source": "clear", "session_id": "one"}),
        );
        assert_eq!(!run_script(&project, script).is_silent(), names_a_file, "{script}");
    }
    expect_unharmed(&project, 2 * cases.len() as u64);
}

#[test]
fn any_spec_is_quoted() {
    let (project, mut rng) = (Project::example().with_daemon(), Rng::with_seed(3));
    let paths = ["src/orders/CONCEPT.md", "src/reports/PIPELINE.md", "src/syncs/SYNCS.md"];
    let specs = paths.map(|path| (path, project.read(path)));
    for (path, text) in specs.iter().cycle().take(150) {
        project.write(path, mutated(&mut rng, text));
        assert!(project.send(&before_edit(path)).context().contains(path));
        assert!(matches!(project.run(&["check"]).code, 0 | 1));
    }
    expect_unharmed(&project, 150);
}
