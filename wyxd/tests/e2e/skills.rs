//! The skills are instructions, so these tests hold their text to the product.

use std::fs;
use std::path::PathBuf;

use crate::assert_has;
use crate::pages::{Page, assert_parses_into_what_it_shows};
use crate::support::{Project, repository};

const NAMES: [&str; 6] = ["audit", "concept", "map", "pipeline", "sync", "translate"];

fn folder(skill: &str) -> PathBuf {
    repository().join("skills").join(skill)
}

fn entry(skill: &'static str) -> Page {
    Page::read(folder(skill).join("SKILL.md"))
}

fn pages() -> Vec<Page> {
    let of = |skill| {
        let references = fs::read_dir(folder(skill).join("references")).unwrap();
        references.map(|file| Page::read(file.unwrap().path())).chain([entry(skill)])
    };
    NAMES.into_iter().flat_map(of).collect()
}

fn skill_of(page: &Page) -> &'static str {
    NAMES.into_iter().find(|skill| page.path.starts_with(folder(skill))).unwrap()
}

fn field(skill: &'static str, key: &str) -> String {
    let text = entry(skill).text;
    let front = text.strip_prefix("---\n").unwrap().split("\n---\n").next().unwrap();
    front.lines().find_map(|line| line.strip_prefix(&format!("{key}: "))).unwrap().into()
}

#[test]
fn there_are_six_and_any_host_can_load_them() {
    assert_eq!(fs::read_dir(folder("")).unwrap().count(), NAMES.len());
    for skill in NAMES {
        assert_eq!(field(skill, "name"), skill);
        let description = field(skill, "description");
        // A colon and a space would end a plain YAML value.
        assert!(description.contains(". Use ") && !description.contains(": "), "{skill}");
        assert!(description.len() <= 1024 && field(skill, "argument-hint").starts_with("\"["));
    }
    for page in pages() {
        for only_in_claude_code in ["!`", "$ARGUMENTS", "${CLAUDE"] {
            assert!(!page.text.contains(only_in_claude_code), "{:?}", page.path);
        }
    }
}

#[test]
fn links_stay_inside_and_reach_every_page() {
    for page in pages() {
        for link in &page.links {
            let target = page.path.parent().unwrap().join(link).canonicalize();
            let home = folder(skill_of(&page)).canonicalize().unwrap();
            assert!(target.is_ok_and(|it| it.starts_with(home)), "{link} in {:?}", page.path);
        }
        let inside = page.path.strip_prefix(folder(skill_of(&page))).unwrap().to_str().unwrap();
        let is_linked = entry(skill_of(&page)).links.iter().any(|link| link == inside);
        assert!(is_linked || inside == "SKILL.md", "{:?}", page.path);
        // Only the audit names other skills, as steps for the user to take.
        assert!(skill_of(&page) == "audit" || !page.text.contains("/wyx:"), "{:?}", page.path);
    }
}

#[test]
fn all_say_the_same_when_the_client_is_missing() {
    let sentence =
        |skill| entry(skill).paragraphs.into_iter().find(|it| it.contains("not on PATH"));
    assert_has!(sentence("audit").unwrap(), "wyx-client is not installed", "by reading");
    NAMES.into_iter().for_each(|skill| assert_eq!(sentence(skill), sentence("audit"), "{skill}"));
}

#[test]
fn a_spec_is_written_only_with_consent() {
    for skill in ["concept", "pipeline", "sync"] {
        assert_has!(entry(skill).text, "only after the user agrees. Then run `wyx-client check`.");
    }
    for skill in NAMES {
        let is_harmless = |tool: &str| {
            ["Read", "Grep", "Glob"].contains(&tool) || tool.starts_with("Bash(wyx-client ")
        };
        assert!(field(skill, "allowed-tools").split(", ").all(is_harmless), "{skill}");
    }
}

#[test]
fn each_subagent_is_read_only_and_names_its_model() {
    let paragraphs = pages().into_iter().flat_map(|page| page.paragraphs);
    let delegating: Vec<_> = paragraphs.filter(|it| it.contains("subagent")).collect();
    assert!(!delegating.is_empty());
    for paragraph in delegating {
        assert_has!(paragraph, "read-only", "`model: opus`");
    }
}

#[test]
fn every_command_is_allowed_and_runs_as_written() {
    let project = Project::example();
    let mut count = 0;
    for page in pages() {
        let scripts = page.blocks.iter().filter(|(language, _)| language == "sh");
        let spans = page.spans.iter().filter(|span| span.starts_with("wyx-client "));
        for command in spans.chain(scripts.map(|(_, script)| script)) {
            let name = command.split("wyx-client ").nth(1).unwrap().split(' ').next().unwrap();
            // Only the form of `init` that writes nothing goes without approval.
            let name = name.replace("init", "init --dry-run");
            assert_has!(
                field(skill_of(&page), "allowed-tools"),
                &format!("Bash(wyx-client {name} *)")
            );
            let command =
                command.replace("PATH", "src/orders").replace("FILE", "src/orders/service.ts");
            project.sh(&format!("{} || test $? = 1", command.trim()));
            count += 1;
        }
        // A flag by itself would escape the run above.
        assert_eq!(page.spans.iter().find(|span| span.starts_with("--")), None);
    }
    assert!(count > 20);
}

#[test]
fn every_rule_that_is_named_exists() {
    let is_rule_like = |span: &&String| {
        span.contains('-') && span.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    let known = wyx_engine::rules::all().map(|rule| rule.name);
    let known: Vec<_> = known.chain(["wyx-client", "post-action", "pre-validation"]).collect();
    for page in pages() {
        let mut named = page.spans.iter().filter(is_rule_like);
        assert_eq!(named.find(|name| !known.contains(&name.as_str())), None);
    }
}

#[test]
fn every_example_parses_into_what_it_shows() {
    let blocks = pages().into_iter().flat_map(|page| page.blocks);
    let examples: Vec<_> = blocks.filter(|(language, _)| language == "markdown").collect();
    assert_eq!(examples.len(), 6, "a good and a bad one of each kind");
    for (_, text) in &examples {
        assert_parses_into_what_it_shows(text);
    }
}
