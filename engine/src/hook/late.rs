//! A command's writes whose events come only after its hook. A later hook judges them.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::held::Held;
use super::memory::Call;
use super::{Action, Responder};
use crate::path;
use crate::tree::{CLOCK_TICK, Tree};

/// An event that has not come by then is not waited for.
const MAX_DELAY: Duration = Duration::from_secs(60);

pub(super) struct Lingering {
    /// Its snapshot is the last one that has been judged.
    call: Call,
    ended: SystemTime,
}

impl Lingering {
    /// Whether the file was written while the command ran. One that was moved or removed has the
    /// time of a folder above it.
    fn wrote(&self, tree: &Tree, file: &str) -> bool {
        let times =
            path::upwards(file).filter_map(|it| Some(UNIX_EPOCH + tree.stat(it).ok()?.changed));
        let mut since_start = times.filter(|time| *time + CLOCK_TICK >= self.call.began);
        since_start.next().is_some_and(|time| time <= self.ended)
    }
}

impl Responder<'_, '_> {
    pub(super) fn await_late_writes(&mut self, call: Call) {
        if self.shared.is_some_and(|shared| shared.may_lag.load(Relaxed))
            && let Some(session) = &mut self.session
        {
            let call = Call { project: Held::new(self.project), ..call };
            session.linger(Lingering { call, ended: SystemTime::now() });
        }
    }

    pub(super) fn judge_late_writes(&mut self) {
        let Some((shared, session)) = self.shared.zip(self.session.as_mut()) else { return };
        let project = self.project;
        // The end of a command judges all that has changed since its start, late or not.
        let is_covered = matches!(self.event.action, Action::AfterCommand(_));
        let is_end_of_turn = matches!(self.event.action, Action::EndOfTurn);
        for mut command in std::mem::take(&mut session.lingering) {
            if command.call.agent == self.event.agent || is_end_of_turn {
                let wrote = |file: &str| super::is_read(file) && command.wrote(&project.tree, file);
                let judged = command.call.project.get();
                let changes = || project.tree.changes_since(&judged.tree).files;
                if !is_covered && changes().iter().any(|change| wrote(change.path)) {
                    self.judge_changes(&command.call, shared, wrote);
                }
                command.call.project = Held::new(project);
            }
            if command.ended.elapsed().is_ok_and(|waited| waited < MAX_DELAY)
                && let Some(session) = &mut self.session
            {
                session.linger(command);
            }
        }
        // Context would start another turn. The summary names the findings to the user.
        if is_end_of_turn {
            self.answer.context.clear();
        }
    }
}
