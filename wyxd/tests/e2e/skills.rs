//! The skills are instructions, so these tests hold their text to the product.

use std::fs;
use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use wyx_engine::spec::{Kind, Spec};

use crate::assert_has;
use crate::support::{Project, repository};

const NAMES: [&str; 5] = ["audit", "concept", "map", "pipeline", "sync"];

#[derive(Default)]
struct Page {
    skill: &'static str,
    path: PathBuf,
    text: String,
    links: Vec<String>,
    spans: Vec<String>,
    /// Each with its language.
    blocks: Vec<(String, String)>,
    paragraphs: Vec<String>,
}

fn folder(skill: &str) -> PathBuf {
    repository().join("skills").join(skill)
}

fn page(skill: &'static str, path: PathBuf) -> Page {
    let text = fs::read_to_string(&path).unwrap();
    let mut page = Page { skill, path, text: text.clone(), ..Page::default() };
    let mut is_code = false;
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, range) in Parser::new_ext(&text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => page.links.push(dest_url.into_string()),
            Event::Start(Tag::Paragraph | Tag::Item) => page.paragraphs.push(text[range].into()),
            Event::Code(code) => page.spans.push(code.into_string()),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                page.blocks.push((language.into_string(), String::new()));
                is_code = true;
            }
            Event::Text(code) if is_code => page.blocks.last_mut().unwrap().1.push_str(&code),
            Event::End(TagEnd::CodeBlock) => is_code = false,
            _ => {}
        }
    }
    page
}

fn entry(skill: &'static str) -> Page {
    page(skill, folder(skill).join("SKILL.md"))
}

fn pages() -> Vec<Page> {
    let of = |skill| {
        let references = fs::read_dir(folder(skill).join("references")).unwrap();
        references.map(move |file| page(skill, file.unwrap().path())).chain([entry(skill)])
    };
    NAMES.into_iter().flat_map(of).collect()
}

fn field(skill: &'static str, key: &str) -> String {
    let text = entry(skill).text;
    let front = text.strip_prefix("---\n").unwrap().split("\n---\n").next().unwrap();
    front.lines().find_map(|line| line.strip_prefix(&format!("{key}: "))).unwrap().into()
}

#[test]
fn there_are_five_and_any_host_can_load_them() {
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
            let home = folder(page.skill).canonicalize().unwrap();
            assert!(target.is_ok_and(|it| it.starts_with(home)), "{link} in {:?}", page.path);
        }
        let inside = page.path.strip_prefix(folder(page.skill)).unwrap().to_str().unwrap();
        let is_linked = entry(page.skill).links.iter().any(|link| link == inside);
        assert!(is_linked || inside == "SKILL.md", "{:?}", page.path);
        // Only the audit names other skills, as steps for the user to take.
        assert!(page.skill == "audit" || !page.text.contains("/wyx:"), "{:?}", page.path);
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
            assert_has!(field(page.skill, "allowed-tools"), &format!("Bash(wyx-client {name} *)"));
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

/// The first word of each line under `## heading` that starts with `marker`.
fn shown<'a>(text: &'a str, heading: &str, marker: &str) -> Vec<&'a str> {
    let body = text.split("\n## ").filter_map(|part| part.strip_prefix(heading));
    let lines = body.flat_map(str::lines).filter_map(|line| line.strip_prefix(marker));
    lines.map(|line| line.split([' ', ':']).next().unwrap().trim_matches('`')).collect()
}

#[test]
fn every_example_parses_into_what_it_shows() {
    let blocks = pages().into_iter().flat_map(|page| page.blocks);
    let examples: Vec<_> = blocks.filter(|(language, _)| language == "markdown").collect();
    assert_eq!(examples.len(), 6, "a good and a bad one of each kind");
    for (_, text) in &examples {
        let is_titled = |kind: &Kind| text.starts_with(&format!("# {}: ", kind.word()));
        let spec = Spec::parse(Kind::ALL.into_iter().find(is_titled).unwrap().file_name(), text);
        assert_eq!(Some(&*spec.name), text.split([' ', '\n']).nth(2));
        assert_eq!(spec.sections.len(), text.matches("\n## ").count(), "{text}");

        let public = spec.public_files.unwrap_or_default();
        let lists = [
            (&spec.actions, "actions", "### "),
            (&spec.stages, "stages", "### "),
            (&public, "public files", "- "),
            (&spec.owns, "owns", "- "),
        ];
        for (items, heading, marker) in lists {
            let read: Vec<_> = items.iter().map(|item| &*item.text).collect();
            assert_eq!(read, shown(text, heading, marker));
        }
        let declared = spec.dependencies.unwrap_or_default();
        for (entries, heading) in [(declared, "dependencies"), (spec.couplings, "known coupling")] {
            let read: Vec<_> = entries.iter().map(|entry| &*entry.head).collect();
            assert_eq!(read, shown(text, heading, "- "));
        }

        let syncs: Vec<_> = spec.syncs.iter().map(|sync| &*sync.name).collect();
        assert_eq!(
            syncs,
            shown(text, "sync:", " ").into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>()
        );
        assert_eq!(spec.routes.iter().map(|route| &*route.sync).collect::<Vec<_>>(), syncs);
        let timings: Vec<_> = spec.syncs.iter().map(|sync| &*sync.timing).collect();
        assert_eq!(timings, shown(text, "sync:", "timing: "));
        let files = spec.syncs.iter().flat_map(|sync| &sync.files).map(|file| &*file.text);
        assert_eq!(files.collect::<Vec<_>>(), shown(text, "sync:", "file: "));
        let steps = spec.syncs.iter().flat_map(|sync| &sync.flow).count();
        assert_eq!(steps, text.matches(" → ").count() * usize::from(!syncs.is_empty()));
    }
}
