//! A command's findings reach the agent even if the daemon is late with them.

use serde_json::json;

use super::harness::SHOP;
use crate::agent::Agent;
use crate::assert_has;
use crate::support::{Project, tool, wait_until};

const BREACH: &str = "echo 'import pay.fee' >";

fn committed() -> Project {
    let project = Project::new(SHOP);
    project.commit();
    project
}

#[test]
fn the_next_hook_tells_what_still_stands_of_an_answer_that_was_late() {
    let project = committed();
    let git = project.start_daemon_with_stuck_git();
    let agent = Agent { project: &project, session: "one", agent: None };
    let script = format!("{BREACH} cart/stays.py; {BREACH} cart/goes.py; git add -A");
    assert!(agent.shell(&script).is_silent());
    project.write("cart/goes.py", "");
    drop(git);
    wait_until("the answer is lost", || project.log().contains("did not wait"));

    let subagent = Agent { agent: Some("other"), ..agent };
    assert!(!subagent.read("pay/fee.py").context().contains("stays.py"));
    let told = agent.until_told("stays.py:1");
    assert_has!(told, "1 boundary finding appeared while an earlier tool ran");
    assert!(!told.contains("goes.py"), "{told}");
    assert!(agent.read("wyx.toml").is_silent());
}

#[test]
fn a_command_that_ends_while_its_session_is_busy_is_judged() {
    let project = committed();
    let git = project.start_daemon_with_stuck_git();
    let agent = Agent { project: &project, session: "one", agent: None };
    agent.announce("make");
    assert!(agent.shell(&format!("{BREACH} cart/first.py; git add -A")).is_silent());
    project.write("cart/second.py", "import pay.fee");
    assert!(agent.send(tool("PostToolUse", "Bash", json!({"command": "make"}))).is_silent());
    drop(git);
    agent.until_told("second.py:1");
}

#[test]
fn a_commit_hides_nothing_while_the_project_is_being_read() {
    let project = Project::new(SHOP);
    let slow = "import os\n".repeat(10_000);
    (0..12).for_each(|number| project.write(&format!("pay/slow{number}.py"), &slow));
    project.commit();
    let agent = Agent::on(&project);
    let reply = agent.shell(&format!("{BREACH} cart/cart.py; git commit -qam own"));
    if !reply.context().contains("cart.py:1") {
        wait_until("the project is read", || project.log().contains("read the project"));
        agent.until_told("cart.py:1");
    }
}
