//! Runs the cases in `cases/`. The `findings` block of each says what `check` finds, as
//! `file:line rule severity target`, and then what it could not judge:
//!
//! ```text
//! cart/a.ts:1 reach-in critical pay/vault.ts
//! cart/a.ts:2 unjudged
//! ```

#[path = "../support/cases.rs"]
mod cases;
mod findings;

use std::process::ExitCode;

use wyx_engine::check;
use wyx_engine::progress::Progress;
use wyx_engine::project::Project;

fn main() -> ExitCode {
    cases::run("tests/rules/cases", "findings", |case| {
        let project = project(case);
        let report = check::run(&project, &Progress::default());
        findings::of(&serde_json::to_value(report).unwrap(), case)
    })
}

fn project(case: &cases::Case) -> Project {
    let files = case.files().into_iter().map(|(path, text)| (path.into(), Some(text.into())));
    Project::in_memory(&files.collect())
}
