//! What `wyx-client init` writes: a project's first rules, and the baseline that they need.

mod new_rule;
mod peers;
mod propose;
mod settle;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::ops::Range;

use crate::check::Judgement;
use crate::policy::{Constraint, Rule, Severity};
use crate::progress::Progress;
use crate::project::Project;
use crate::project::baseline::{self, Baseline};
use crate::project::config::{self, Config};
use crate::rules::{self, Finding};
use crate::text::{MIB, Unreadable};
use crate::tree::{Dir, Overlay};
use crate::{lang, path};
pub use new_rule::NewRule;
use new_rule::comment;
pub use peers::Skipped;

/// All that `init` writes has this in a comment. It tells a later run that a proposal which is gone
/// was turned down, and that a finding on an older rule is new.
const SIGNATURE: &str = "`wyx-client init`";

/// Folders whose code and configs are not the product's.
const SIDE_FOLDERS: &str = "__fixtures__ benchmarks demo demos doc docs example examples fixtures \
    migrations node_modules sample samples scripts templates third_party vendor";

#[derive(Default)]
pub struct Plan {
    pub sections: Vec<Section>,
    /// What to add to the end of `wyx.toml`.
    pub addition: String,
    /// The text for `wyx.baseline`, if that changes.
    pub baseline: Option<String>,
    /// The findings that this adds to the baseline.
    pub recorded: usize,
    /// What `check` still fails on, each as a sentence.
    pub failing: Vec<String>,
}

/// The rules from one source.
pub struct Section {
    /// The other checker and its file, unless the rules are proposed.
    pub source: Option<(&'static str, String)>,
    pub rules: Vec<NewRule>,
    /// The number of those that `wyx.toml` has already.
    pub known: usize,
    /// The names of those among them that have other patterns there.
    pub differing: BTreeSet<String>,
    pub skipped: Vec<Skipped>,
}

/// An error names the file that cannot be read, and then nothing is to be written.
pub fn plan(project: &Project, progress: &Progress) -> Result<Plan, String> {
    if let Some(mistake) = project.mistakes().next() {
        return Err(mistake);
    }
    let old = match project.tree.read_path(config::FILE_NAME, MIB) {
        Err(Unreadable::Io(ErrorKind::NotFound)) => None,
        read => Some(read.map_err(|cause| format!("{} {cause}", config::FILE_NAME))?),
    };
    let has_run = old.as_deref().is_some_and(|text| text.contains(SIGNATURE));
    // This lists the tree on all cores.
    project.tree.top().specs_below();
    let mut sections = find_rules(project, old.as_deref().unwrap_or_default(), progress)?;

    let (mut text, lines) = render(old.as_deref(), has_run, &sections);
    let mut next = with_config(project, &text)?;
    let mut findings = judge(next, progress);
    let mut has_silenced = false;
    for (rule, lines) in sections.iter_mut().flat_map(|it| &mut it.rules).zip(&lines) {
        settle::drop_stale_exceptions(rule, lines, &findings.findings);
        has_silenced |= settle::except_silenced(next, rule, lines, &findings.findings);
    }
    let first_new_line = lines.first().map_or(u32::MAX, |it| it.start);
    text = render(old.as_deref(), has_run, &sections).0;
    if has_silenced {
        next = with_config(project, &text)?;
        findings = judge(next, progress);
    }

    let mut plan = Plan { sections, ..Plan::default() };
    plan.addition = text.split_off(old.map_or(0, |old| old.len()));
    let is_first_run = !has_run && !project.baseline.exists();
    plan.record(next, findings, |finding| {
        let origin = finding.origin.as_ref().filter(|it| it.file == config::FILE_NAME);
        is_first_run || origin.is_some_and(|it| it.line >= first_new_line)
    })?;
    Ok(plan)
}

fn find_rules(project: &Project, old: &str, progress: &Progress) -> Result<Vec<Section>, String> {
    let carried = peers::carry_over(project)?;
    let has_own_rules = carried.iter().any(|(_, it)| it.has_own_rules);
    let mut sections = Vec::from_iter(carried.into_iter().map(|(peer, it)| {
        Section::settled(project, old, Some((peer, it.file)), it.rules, it.skipped)
    }));
    let has_carried = sections.iter().any(|it| it.known + it.rules.len() > 0);
    if !(old.contains(SIGNATURE) || has_own_rules && has_carried) {
        let proposed = propose::rules(project, has_carried, progress);
        let section = Section::settled(project, old, None, proposed, Vec::new());
        sections.push(Section { skipped: Vec::new(), ..section });
    }
    sections.retain(|it| it.known + it.rules.len() + it.skipped.len() > 0);
    Ok(sections)
}

impl Section {
    fn settled(
        project: &Project,
        old: &str,
        source: Option<(&'static str, String)>,
        rules: Vec<NewRule>,
        skipped: Vec<Skipped>,
    ) -> Section {
        // Two configs may each have a rule of one name.
        let is_other_config =
            |file: &str| file.contains('/') && old.contains(SIGNATURE) && !old.contains(file);
        let goes_by_name = !source.as_ref().is_some_and(|(_, file)| is_other_config(file));
        let mut section =
            Section { source, rules: Vec::new(), known: 0, differing: BTreeSet::new(), skipped };
        for rule in rules {
            let name = rule.name.clone();
            match settle::without_dead_patterns(project, rule) {
                Ok(rule) if is_known(project, &rule, goes_by_name) => {
                    section.known += 1;
                    section.differing.extend((!has_patterns_of(project, &rule)).then_some(name));
                }
                Ok(rule) => section.rules.push(rule),
                Err(cause) => section.skipped.push(Skipped { name, cause }),
            }
        }
        section
    }

    fn heading(&self) -> String {
        let Some((peer, file)) = &self.source else {
            let heading = format!(
                "Proposed by {SIGNATURE} from what the code does today. Keep the rules that you \
                 agree with, and delete the others."
            );
            return comment(&heading);
        };
        let skipped = self.skipped.iter().map(|it| comment(&format!("Not carried over: {it}.")));
        let heading = format!(
            "Carried over from {peer} ({file}) by {SIGNATURE}. wyx may find more than that does: it \
             follows re-exports, and counts a call that imports a literal name."
        );
        comment(&heading) + &String::from_iter(skipped)
    }
}

/// A rule of the same name counts even if it differs, since someone has then changed it.
fn is_known(project: &Project, rule: &NewRule, goes_by_name: bool) -> bool {
    let digest = settle::parsed(rule).ok().map(|it| it.policy.rules()[0].digest);
    let mut known = project.config.policy.rules().iter();
    known.any(|it| {
        goes_by_name && it.origin.name.as_ref() == Some(&rule.name) || Some(it.digest) == digest
    })
}

fn has_patterns_of(project: &Project, rule: &NewRule) -> bool {
    fn written(rule: &Rule) -> (Constraint, Vec<Vec<(bool, &str)>>) {
        let lists = rule.lists.iter().map(|list| &list.patterns);
        (
            rule.constraint,
            lists.map(|all| all.iter().map(|it| (it.is_negated, &*it.text)).collect()).collect(),
        )
    }
    let mut known = project.config.policy.rules().iter().map(written);
    settle::parsed(rule).is_ok_and(|new| known.any(|it| it == written(&new.policy.rules()[0])))
}

/// The old text with the new rules after it, and the lines of each.
fn render(old: Option<&str>, has_run: bool, sections: &[Section]) -> (String, Vec<Range<u32>>) {
    let kept = old.unwrap_or_default();
    let (mut added, mut lines) = (String::new(), Vec::new());
    let mut line = kept.lines().count() as u32 + 1;
    let mut add = |block: String| {
        let block = if line > 1 { ["\n", &block].concat() } else { block };
        let start = line;
        line += block.lines().count() as u32;
        added.push_str(&block);
        start..line
    };
    for section in sections {
        if !section.rules.is_empty() || !has_run && !section.skipped.is_empty() {
            add(section.heading());
            lines.extend(section.rules.iter().map(|rule| add(rule.to_toml())));
        }
    }
    if old.is_none() && sections.is_empty() {
        add(comment(EMPTY));
    }
    if !added.is_empty() && !kept.is_empty() && !kept.ends_with('\n') {
        added.insert(0, '\n');
    }
    let ending = if kept.contains("\r\n") { "\r\n" } else { "\n" };
    ([kept, &added.replace('\n', ending)].concat(), lines)
}

const EMPTY: &str = "The rules of this project, for wyx. Each is a `[[rule]]` table with a key such \
    as `layers`, `independent` or `deny`.";

/// Never freed, like the project itself: that would take longer than exiting does.
fn with_config(project: &Project, text: &str) -> Result<&'static Project, String> {
    let overlay = Overlay::from([(config::FILE_NAME.into(), Some(text.into()))]);
    let next = project.overlaid(&overlay);
    match &next.config {
        Config { mistake: Some(it), .. } => Err(format!("with the new rules added, {it}")),
        _ => Ok(Box::leak(Box::new(next))),
    }
}

fn judge<'p>(project: &'p Project, progress: &Progress) -> Judgement<'p> {
    progress.restart();
    let mut judgement = Judgement::of(project, progress);
    if !project.baseline.exists() {
        judgement.add_between_projects(project, progress);
    }
    judgement
}

impl Plan {
    /// Puts the findings that `may_record` in the baseline, if one of them would fail `check`.
    fn record(
        &mut self,
        project: &Project,
        mut judgement: Judgement<'_>,
        may_record: impl Fn(&Finding) -> bool,
    ) -> Result<(), String> {
        let fails = |finding: &&Finding| finding.severity >= Severity::High;
        let others = Vec::from_iter(judgement.findings.extract_if(.., |it| !may_record(it)));
        let left = others.iter().chain(judgement.unrecordable()).filter(fails);
        self.failing.extend(judgement.errors(project).iter().map(|it| format!("{it}.")));
        self.failing.extend(left.map(rules::headline));
        if judgement.findings.iter().filter(fails).count()
            == judgement.unrecordable().filter(fails).count()
        {
            return Ok(());
        }
        let kept = project.baseline.entries().iter().map(baseline::Entry::key);
        let keys = Vec::from_iter(judgement.entries().chain(kept));
        if keys.len() > baseline::MAX_ENTRIES {
            let (file, limit) = (baseline::FILE_NAME, baseline::MAX_ENTRIES);
            return Err(format!("{file} would have more than the limit of {limit} entries"));
        }
        self.recorded = judgement.findings.len() - judgement.unrecordable().count();
        self.baseline = Some(Baseline::render(keys.into_iter()));
        Ok(())
    }
}

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}

fn is_side_folder(folder: &str) -> bool {
    // In Java, `com/example/demo` is the product.
    let mut above_packages =
        path::parts(folder).take_while(|name| !matches!(*name, "java" | "kotlin"));
    lang::is_in_test_folder(folder)
        || above_packages.any(|name| name.starts_with('.') || is_among(SIDE_FOLDERS, name))
}

/// The product's folders, parents first.
fn folders(project: &Project) -> impl Iterator<Item = &Dir> {
    project.tree.top().walk(|dir| !is_side_folder(dir.path()))
}
