//! Holds the examples and links of the README and the manual to the product.

use std::fs;

use crate::assert_has;
use crate::pages::{Page, assert_parses_into_what_it_shows};
use crate::support::{Project, brief, finish, repository};

fn pages() -> Vec<Page> {
    let folders = ["", "docs", "docs/languages"].map(|folder| repository().join(folder));
    let entries = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(Page::read).collect()
}

fn examples(wanted: &str) -> Vec<String> {
    let blocks = pages().into_iter().flat_map(|page| page.blocks);
    let examples: Vec<_> = blocks.filter(|block| block.0 == wanted).map(|block| block.1).collect();
    assert!(!examples.is_empty(), "no {wanted} example");
    examples
}

/// The calls of `wyx-client` in a line of shell, each without what follows it.
fn calls(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices("wyx-client ").filter_map(|(start, name)| {
        let call = &line[start..];
        let end = [" | ", " >", " <", " #", " &&", ";", ")"]
            .iter()
            .filter_map(|end| call.find(end))
            .min();
        let has_arguments =
            call[name.len()..].starts_with(|c: char| c.is_ascii_lowercase() || "-[".contains(c));
        has_arguments.then(|| call[..end.unwrap_or(call.len())].trim_end())
    })
}

/// The arguments of a call such as `wyx-client x [PATH…] [--format a|b]`, once for each choice.
fn spellings(call: &str) -> Vec<Vec<String>> {
    let call = call
        .replace(['[', ']', '…'], "")
        .replace("SEVERITY", "low")
        .replace("HOST", "codex")
        .replace("RULE", "cycle");
    let words: Vec<Vec<&str>> =
        call.split_whitespace().skip(1).map(|word| word.split('|').collect()).collect();
    let spelling =
        |choice: usize| words.iter().map(|word| word[choice % word.len()].into()).collect();
    (0..words.iter().map(Vec::len).max().unwrap()).map(spelling).collect()
}

#[test]
fn every_command_that_is_named_is_accepted() {
    let project = Project::new("");
    let mut count = 0;
    for page in pages() {
        let usages =
            page.blocks.iter().filter(|block| block.0.is_empty()).flat_map(|block| block.1.lines());
        let usages = usages.filter(|line| line.starts_with("wyx-client "));
        for call in page.spans.iter().map(String::as_str).chain(usages).flat_map(calls) {
            for arguments in spellings(call) {
                // Help is given only if all that stands before it is understood.
                let run = finish(project.command(&[]).args(arguments).arg("--help"), b"");
                assert_eq!(run.code, 0, "{call} in {:?}: {}", page.path, run.stderr);
                count += 1;
            }
        }
        // There is no program `wyx`. The approval is a message to the agent.
        let is_misnamed = |span: &&String| span.starts_with("wyx ") && *span != "wyx approve";
        assert_eq!(page.spans.iter().find(is_misnamed), None, "{:?}", page.path);
    }
    assert!(count > 30);
}

#[test]
fn every_command_in_a_script_runs_on_the_example() {
    let mut count = 0;
    for page in pages() {
        let scripts =
            page.blocks.iter().filter(|block| ["sh", "console", "yaml"].contains(&&*block.0));
        // The other lines of a console are output.
        let lines: Vec<_> = scripts
            .flat_map(|(kind, text)| {
                text.lines().filter(move |it| kind != "console" || it.starts_with("$ "))
            })
            .filter(|line| calls(line).next().is_some())
            .collect();
        if lines.is_empty() {
            continue;
        }
        let project = Project::example();
        project.commit();
        project.sh("git update-ref refs/remotes/origin/main HEAD");
        for line in lines {
            let input = line
                .find("wyx-client ")
                .map(|start| &line[..start])
                .filter(|before| before.starts_with("echo "));
            for call in calls(line) {
                project.sh(&format!(
                    "GITHUB_BASE_REF=main; {}{call} || test $? = 1",
                    input.unwrap_or_default()
                ));
                count += 1;
            }
        }
    }
    assert!(count > 15);
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn the_readme_leads_to_the_finding_that_it_shows() {
    let blocks = Page::read(repository().join("README.md")).blocks;
    let [(_, script), (_, shown), ..] = &blocks[..] else { panic!() };
    let (install, script) = script.split_once('\n').unwrap();
    assert!(install.starts_with("cargo install "));
    let clone = Project::new("");
    fs::remove_file(clone.root.join("wyx.toml")).unwrap();
    clone.sh(&format!("cp -R '{}' .", repository().join("examples").display()));
    clone.commit();
    let run = finish(clone.program("sh").args(["-ec", script]), b"");
    assert_eq!((run.code, &*run.stderr), (1, ""));
    assert_has!(run.stdout, shown);
}

#[test]
fn every_spec_parses_into_what_it_shows() {
    examples("markdown").iter().for_each(|text| assert_parses_into_what_it_shows(text));
}

#[test]
fn every_config_loads() {
    for text in examples("toml") {
        let project = Project::example();
        project.write("wyx.toml", &text);
        let run = project.run(&["check", "--format", "json"]);
        assert_eq!(run.stderr, "", "{text}");
        // A rule may be about folders that the example lacks.
        assert!(brief(&run.json()).iter().all(|it| it.starts_with("wyx.toml:")), "{text}");
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

#[test]
fn every_relative_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor =
                |target| Page::read(target).headings.iter().any(|it| anchor(it) == wanted);
            if !(target.exists() && (wanted.is_empty() || has_anchor(target))) {
                broken.push(format!("{link} in {}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
