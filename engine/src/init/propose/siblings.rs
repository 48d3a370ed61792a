//! Features, plugins and the like that do not import each other.

use std::collections::{BTreeMap, BTreeSet};

use super::code::{Code, child_of};
use super::{Proposal, few, name_in};
use crate::init::is_among;
use crate::init::new_rule::{below, literal, negated};
use crate::policy::Constraint;
use crate::text;
use crate::tree::Dir;

/// Folders whose subfolders are things of one kind, which can come and go one by one.
const HOLDERS: &str = "adapter adapters addons backends connectors contexts domains drivers \
    exporters extensions feature features gateways importers integration integrations modules \
    plugin plugins provider providers receivers sinks slices";

/// What such things have in common.
const SHARED: &str = "api base bases common core helper helpers internal lib sdk shared types \
    util utils";

const MIN_PARTIES: usize = 3;

pub fn propose(code: &Code<'_>) -> Vec<Proposal> {
    let holders = code.folders().filter(|dir| is_among(HOLDERS, dir.name()));
    holders.filter_map(|holder| independent(code, holder)).collect()
}

fn independent<'p>(code: &Code<'p>, holder: &'p Dir) -> Option<Proposal> {
    let folder = holder.path();
    let children = BTreeMap::from_iter(code.children(holder).map(|it| (it.name(), it.path())));
    let child = |path| child_of(folder, path).filter(|name| children.contains_key(name));
    let pairs = code.imports(folder).filter_map(|(from, to)| child(from).zip(child(to)));
    let mut crossings = Vec::from_iter(pairs.filter(|(from, to)| from != to));
    let is_shared = |name: &&str| {
        let last_word = name.rsplit(['_', '-']).next().unwrap_or_default();
        name.starts_with('_')
            || is_among(SHARED, last_word)
            || crate::init::is_side_folder(children[name])
    };
    let (shared, parties): (BTreeSet<&str>, BTreeSet<&str>) =
        children.keys().copied().partition(is_shared);
    crossings.retain(|(from, to)| parties.contains(from) && parties.contains(to));

    let files: usize = parties.iter().map(|name| code.below(children[name]).len()).sum();
    let pairs = BTreeSet::from_iter(&crossings).len();
    // Where much code lies beside the subfolders, those are parts of one thing.
    let beside = code.below(folder).iter().filter(|it| child(it.path).is_none()).count();
    let holds_parties = beside <= parties.len() + 1 && files >= 2 * MIN_PARTIES;
    let is_kept = pairs * 8 <= parties.len() && crossings.len() * 10 <= files;
    if parties.len() < MIN_PARTIES || !holds_parties || !is_kept {
        return None;
    }
    let evidence = format!(
        "Imports between the {} folders of {folder} ({}): {}.",
        parties.len(),
        text::list(&parties, 3),
        few(crossings.len())
    );
    let place = shared.iter().find(|name| is_among(SHARED, name));
    let why = format!(
        "Each folder of {folder} can be changed or removed by itself. Move what two of them need {}.",
        place.map_or("out of both".into(), |name| format!("to {}", children[name]))
    );
    let spared = shared.iter().map(|name| negated(literal(children[name])));
    let lists = vec![[below(folder, "*/")].into_iter().chain(spared).collect()];
    let proposal = Proposal::new(name_in(folder, "apart"), Constraint::Independent, lists, files);
    Some(proposal.because(why, evidence))
}
