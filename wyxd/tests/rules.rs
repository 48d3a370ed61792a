//! Runs the engine's rule cases through the real binaries, each with and without the daemon.

#[path = "../../engine/tests/support/cases.rs"]
mod cases;
#[path = "../../engine/tests/rules/findings.rs"]
mod findings;
#[allow(dead_code, unused_imports, reason = "most of it serves the tests in `e2e`")]
#[path = "e2e/support.rs"]
mod support;

use std::process::ExitCode;

fn main() -> ExitCode {
    cases::run("../engine/tests/rules/cases", "findings", |case| {
        let project = support::Project::new("");
        for (path, text) in case.files() {
            project.write(path, text);
        }
        findings::of(&project.check(), case)
    })
}
