//! Which session added which finding, for the summary at the end of a turn.

use std::collections::{HashSet, VecDeque};

use crate::check::{Difference, Overlap};
use crate::rules::Finding;

const MAX_SESSIONS: usize = 128;
const MAX_FINDINGS: usize = 500;

/// An entry stays while git or the user takes its finding away, since that may come back. Only a
/// tool call closes one, and it may be any session's.
#[derive(Default)]
pub(super) struct Ledger {
    /// The session that added a finding last comes last.
    by_session: VecDeque<(u64, Vec<Finding>)>,
}

impl Ledger {
    /// Notes what one call did, and returns the entries that it closed.
    pub fn record(&mut self, session: u64, difference: &Difference) -> Vec<Finding> {
        let mut closed = Vec::new();
        for (owner, open) in &mut self.by_session {
            let files: HashSet<String> = open.iter().map(|finding| finding.file.clone()).collect();
            let is_near =
                |finding: &Finding| files.contains(&finding.file) || !finding.is_on_code();
            closed.extend(take_out(open, difference.removed.iter().filter(|it| is_near(it))));
            for (old, new) in difference.moved.iter().filter(|(old, _)| is_near(old)) {
                if !take_out(open, [old]).is_empty() {
                    open.push(new.clone());
                }
            }
            if *owner != session {
                take_out(open, difference.added.iter().filter(|it| is_near(it)));
            }
        }
        if !difference.added.is_empty() {
            let known = self.by_session.iter().position(|(owner, _)| *owner == session);
            let (_, mut open) = known.and_then(|it| self.by_session.remove(it)).unwrap_or_default();
            open.extend(difference.added.iter().take(MAX_FINDINGS).cloned());
            open.drain(..open.len().saturating_sub(MAX_FINDINGS));
            self.by_session.push_back((session, open));
        }
        self.by_session.retain(|(_, open)| !open.is_empty());
        self.by_session.drain(..self.by_session.len().saturating_sub(MAX_SESSIONS));
        closed
    }

    pub fn of(&self, session: u64) -> Vec<Finding> {
        let open = self.by_session.iter().find(|(owner, _)| *owner == session);
        open.map(|(_, open)| open.clone()).unwrap_or_default()
    }
}

/// Takes `findings` out of `open`, and returns those that were there.
fn take_out<'f>(
    open: &mut Vec<Finding>,
    findings: impl IntoIterator<Item = &'f Finding>,
) -> Vec<Finding> {
    let findings = Vec::from_iter(findings.into_iter().cloned());
    if findings.is_empty() {
        return findings;
    }
    let overlap = Overlap::of(open, &findings);
    *open = overlap.only_first;
    overlap.shared
}
