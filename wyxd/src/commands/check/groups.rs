//! The findings, and the unjudged imports, that one change would cure.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use wyx_engine::path;
use wyx_engine::project::baseline;
use wyx_engine::rules::{Diagnostic, Unjudged};
use wyx_engine::text::{inline, list};

/// Fewer findings than this are each shown in full.
const MIN_GROUP: usize = 3;

/// A file with this many reach-ins to one concept lists its parts, and is cured as a whole.
const MIN_REGISTRY: usize = 8;

const MAX_NAMES: usize = 4;

/// In the order of their first places. Each group starts with its most severe finding.
pub fn by_cure<'f>(findings: &'f [Diagnostic]) -> Vec<Vec<&'f Diagnostic>> {
    let reach_ins = findings.iter().filter(|finding| finding.rule == "reach-in");
    let counts = reach_ins.counts_by(|finding| (&*finding.file, &finding.to_spec));
    let cure = |finding: &'f Diagnostic| match counts.get(&(&*finding.file, &finding.to_spec)) {
        Some(MIN_REGISTRY..) if finding.rule == "reach-in" => {
            Some([None, Some(&*finding.file), finding.to_spec.as_deref(), None])
        }
        _ => cure(finding),
    };
    let mut sharing = HashMap::<_, Vec<&Diagnostic>>::new();
    for finding in findings {
        if let Some(cure) = cure(finding) {
            sharing.entry(cure).or_default().push(finding);
        }
    }
    sharing.retain(|_, group| group.len() >= MIN_GROUP);
    let mut groups = Vec::new();
    for finding in findings {
        match cure(finding).and_then(|cure| sharing.get_mut(&cure)) {
            Some(group) if group.is_empty() => {}
            Some(group) => {
                group.sort_by_key(|finding| Reverse(finding.severity));
                groups.push(std::mem::take(group));
            }
            None => groups.push(vec![finding]),
        }
    }
    groups
}

/// The rule, and the specs and the target that the cure is about.
fn cure(finding: &Diagnostic) -> Option<[Option<&str>; 4]> {
    let (from, to) = (finding.from_spec.as_deref(), finding.to_spec.as_deref());
    let rule = Some(if finding.baselined { "" } else { &*finding.rule });
    match &*finding.rule {
        "forbidden-import" if finding.rule_at.is_some() => {
            let cure = [rule, finding.rule_at.as_deref(), finding.target.as_deref(), None];
            finding.chain.is_empty().then_some(cure)
        }
        "stale-exception" if path::name(&finding.file) == baseline::FILE_NAME => {
            Some([rule, Some(&finding.file), None, None])
        }
        "undeclared-dependency" | "forbidden-import" => Some([rule, from, to, None]),
        "reach-in" | "foreign-data" => {
            // The importer's spec is part of the cure only where the advice names it.
            let from = from.filter(|spec| finding.help().any(|line| line.contains(spec)));
            Some([rule, from, to, finding.target.as_deref()])
        }
        _ => None,
    }
}

/// If more than `room` imports are unjudged, those of one package or alias and with one cause make a
/// group. The smallest groups come first, so that a common doubt hides no rare one.
pub fn by_doubt<'u>(imports: &[&'u Unjudged], room: usize) -> Vec<Vec<&'u Unjudged>> {
    let kind = |(index, entry): &(usize, &'u Unjudged)| {
        let (specifier, cause) = entry.reason.rsplit_once("`: ").unwrap_or_default();
        let is_alone = imports.len() <= room || specifier.starts_with("`.");
        (is_alone.then_some(*index), specifier.split(['/', '.', ':']).next(), cause)
    };
    let groups = imports.iter().copied().enumerate().into_group_map_by(kind).into_values();
    let groups = groups.sorted_by_key(|group| (group.len(), group[0].0));
    groups.map(|group| group.into_iter().map(|(_, entry)| entry).collect()).collect()
}

/// What stands before the further findings of a group.
pub fn lead_in(others: &[&Diagnostic]) -> String {
    format!("The same cure holds for {} more:", others.len())
}

/// One line for a further finding of the group that starts with `first`.
pub fn place(finding: &Diagnostic, first: &Diagnostic) -> String {
    let mut parts = vec![format!("{}:{}", finding.file, finding.line)];
    parts.extend((!finding.names.is_empty()).then(|| list(&finding.names, MAX_NAMES)));
    let target = finding.target.as_ref().filter(|_| finding.target != first.target);
    parts.extend(target.map(|target| {
        if finding.rule == "stale-exception" { target.clone() } else { format!("from {target}") }
    }));
    let instead = finding.replacement.as_ref().filter(|_| finding.replacement != first.replacement);
    parts.extend(instead.map(|specifier| format!("(offered by \"{specifier}\")")));
    let is_milder = finding.severity != first.severity;
    parts.extend(is_milder.then(|| format!("({})", finding.severity.name())));
    inline(&parts.join(" ")).into_owned()
}
