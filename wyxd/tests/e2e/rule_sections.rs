//! Each rule's section in the manual, and the ways from a finding to it.

use std::fs;

use crate::assert_has;
use crate::pages::Page;
use crate::support::{Project, REACH_IN, REFUND, committed_shop, finish, repository};

/// `+++ path` starts a file's change. One that only adds lines goes to the end of the file.
fn apply(project: &Project, diff: &str) {
    for change in format!("\n{diff}").split("\n+++ ").skip(1) {
        let (path, lines) = change.split_once('\n').unwrap();
        let side = |other: char| -> String {
            let lines = lines.lines().filter(|line| !line.starts_with(other));
            lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect()
        };
        let (old, new) = (side('+'), side('-'));
        if old.is_empty() {
            let text = fs::read_to_string(project.root.join(path)).unwrap_or_default();
            project.write(path, text + &new);
        } else {
            project.replace(path, &old, &new);
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn each_rule_has_an_example_that_gives_the_output_shown_and_a_cure_that_works() {
    for rule in wyx_engine::check::rules().map(|rule| rule.name) {
        let project = committed_shop();
        let section = project.sandbox.path().join("section.md");
        fs::write(&section, project.run(&["rules", rule]).stdout).unwrap();
        let page = Page::read(section);
        assert_eq!(page.headings, [format!("## {rule}\n")], "docs/rules.md needs this section");
        assert_eq!(page.links, [""; 0], "a link would lead nowhere from a terminal");
        let [(_, example), (_, console), (_, cure)] = &page.blocks[..] else {
            panic!("{rule} needs a change to the example, the output and the cure")
        };
        let (command, shown) = console.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let run = |script: &str| finish(project.program("sh").args(["-c", script]), b"");

        apply(&project, example);
        let output = run(command).stdout;
        let pointer = format!("\nFor the reason and the cure, run `wyx-client rules {rule}`.\n");
        assert_eq!(output.split_once(&pointer).map(|it| it.0), Some(shown), "{output}");

        apply(&project, cure);
        let cured = run(&format!("{command} --fail-on low,unjudged"));
        assert_eq!(cured.code, 0, "{rule}: {cured:?}");
        assert!(!cured.stdout.contains("wyx-client rules"), "{cured:?}");
    }
}

#[test]
fn the_table_lists_each_rule() {
    let page = Page::read(repository().join("docs/rules.md"));
    for rule in wyx_engine::check::rules() {
        assert_has!(page.text, &format!("\n| [`{0}`](#{0}) |", rule.name));
    }
}

#[test]
fn findings_lead_to_their_sections_which_need_no_project() {
    let project = Project::example();
    project.write(REFUND, format!("{REACH_IN}db.orders;\n"));
    for format in ["text", "markdown"] {
        let output = project.run(&["check", "--format", format]).stdout;
        assert_has!(output, "run `wyx-client rules foreign-data reach-in`.\n");
    }
    project.write("wyx.toml", "broken");
    let sections = project.run(&["rules", "foreign-data", "reach-in"]).stdout;
    assert!(sections.starts_with("## foreign-data\n") && sections.contains("\n\n## reach-in\n"));

    let typo = project.run(&["rules", "reachin"]);
    assert_eq!((typo.code, &*typo.stdout), (2, ""));
    assert_has!(typo.stderr, "a similar value exists: 'reach-in'");
}
