//! The hooks around edits that bear on other files, and what they cost another conversation.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::{FIND, find, shared};
use crate::Bench;
use crate::agent::{Agent, BOUNDARIES, Change, FINDING, Mode, REMINDER, SILENCE};
use crate::daemon::Daemon;
use crate::table::{Figures, Target};
use crate::trees::{Generated, LARGE, Scratch, Tree, git};

const TREE: Generated = Generated { files: 50_000, modules: 500, ..LARGE };

const PLAIN: &str = "around a plain edit";

/// No other module imports the last one, so its spec affects few files.
const LAST_SPEC: &str = "src/shipping62/CONCEPT.md";

struct Edit {
    name: &'static str,
    path: &'static str,
    old: &'static str,
    new: &'static str,
    /// What the hook after the edit must say.
    answer: &'static str,
}

const NARROW: [Edit; 3] = [
    Edit {
        name: "a new dependency in package.json",
        path: "package.json",
        old: r#""zod": "^3""#,
        new: r#""dayjs": "^1", "zod": "^3""#,
        answer: SILENCE,
    },
    Edit {
        name: "a new dependency in a spec",
        path: LAST_SPEC,
        old: "## dependencies\n",
        new: "## dependencies\n- Orders\n",
        answer: "declares Orders",
    },
    Edit {
        name: "a new public file in a spec",
        path: LAST_SPEC,
        old: "## public files\n",
        new: "## public files\n- `store/Item0.ts`\n",
        answer: "makes `store/Item0.ts` public",
    },
];

const IGNORE: Edit = Edit {
    name: "a new line in .gitignore",
    path: ".gitignore",
    old: "# Local\n",
    new: "# Local\nPlanted.ts\n",
    answer: "gone while the code stays",
};

const EXPORT: Edit = Edit {
    name: "a new export",
    path: "src/payments/api/Item0.ts",
    old: "export interface Step0Line",
    new: "export const limit = 1;\n\nexport interface Step0Line",
    answer: REMINDER,
};

/// One side of a row's round.
type Side<'a> = &'a dyn Fn(&mut Agent) -> Result<Duration>;

pub fn run(bench: &Bench) {
    let mut agent = None;
    let mut row = |name: &str, against, target: Target, subject: Side<'_>, baseline: Side<'_>| {
        bench.table.row(&format!("{name}, {}", TREE.name()), against, target, || {
            let start = || {
                let site = Tree::Generated(TREE).open(bench)?;
                // `.gitignore` hides no file that git tracks.
                git(&site.root, "rm --quiet --cached */Planted.ts")?;
                Agent::new(bench, site, Mode::Warm)
            };
            race(bench, shared(&mut agent, start)?, subject, baseline)
        });
    };
    let around = |edit: &Edit| format!("around {}", edit.name);
    for edit in &NARROW {
        row(&around(edit), PLAIN, Some(5.0), &|agent| edit.alone(agent), &plain);
    }
    let find = |agent: &mut Agent| find(bench, &agent.site)();
    row(&around(&IGNORE), FIND, Some(1.0), &|agent| IGNORE.alone(agent), &find);
    for edit in NARROW.iter().chain([&IGNORE]) {
        let name = format!("another conversation's hook during {}", edit.name);
        row(&name, "its usual", Some(3.0), &|agent| edit.beside_bystander(agent), &usual);
    }
    row("around a new file", PLAIN, None, &new_file, &plain);
    row(&around(&EXPORT), PLAIN, None, &|agent| EXPORT.alone(agent), &plain);
}

fn race(
    bench: &Bench,
    agent: &mut Agent,
    subject: Side<'_>,
    baseline: Side<'_>,
) -> Result<Figures> {
    agent.accounted(|agent| {
        brief(agent)?;
        let agent = RefCell::new(agent);
        bench.table.race(|| subject(&mut agent.borrow_mut()), || baseline(&mut agent.borrow_mut()))
    })
}

/// An edit in a new conversation, after which further edits only get the reminder.
fn brief(agent: &mut Agent) -> Result<Duration> {
    agent.new_session().edit(Change::Clean)?.before.says(BOUNDARIES)
}

fn plain(agent: &mut Agent) -> Result<Duration> {
    let call = agent.edit(Change::Clean)?;
    Ok(call.before.time + call.after.lacks(FINDING)?.says(REMINDER)?)
}

fn new_file(agent: &mut Agent) -> Result<Duration> {
    // The daemon takes in the deletion before the hooks that count.
    agent.delete()?;
    agent.read()?;
    agent.create()?.ends_with(REMINDER)
}

fn usual(agent: &mut Agent) -> Result<Duration> {
    let bystander = agent.bystander();
    agent.send_for(&bystander)
}

impl Edit {
    fn alone(&self, agent: &mut Agent) -> Result<Duration> {
        self.undoing(agent, |agent| self.apply(agent))
    }

    /// Each hook is weighted by its duration, so that many quick ones cannot hide one that stalled.
    fn beside_bystander(&self, agent: &mut Agent) -> Result<Duration> {
        let bystander = agent.bystander();
        let times =
            self.undoing(agent, |agent| agent.beside(&bystander, |agent| self.apply(agent)))?;
        let total: Duration = times.iter().sum();
        Ok(times.iter().map(|time| time.mul_f64(time.div_duration_f64(total))).sum())
    }

    fn apply(&self, agent: &mut Agent) -> Result<Duration> {
        agent.replace(&self.file(agent), self.old, self.new)?.ends_with(self.answer)
    }

    /// Runs `work`, takes the edit back, and leaves the daemon at rest and warm for the next round.
    fn undoing<T>(
        &self,
        agent: &mut Agent,
        work: impl FnOnce(&mut Agent) -> Result<T>,
    ) -> Result<T> {
        let original = Scratch::keep(self.file(agent));
        let result = work(agent)?;
        drop(original);
        // The hook before a command has the daemon read whatever the change left unread.
        agent.shell(Change::Nothing)?;
        agent.daemon.iter().try_for_each(Daemon::settle)?;
        brief(agent)?;
        Ok(result)
    }

    fn file(&self, agent: &Agent) -> PathBuf {
        agent.site.root.join(self.path)
    }
}
