//! A first `CONCEPT.md` for each of some folders, from how their code is used today.
//!
//! A draft has to hold whichever other folders get a spec, before it or after. So it makes public
//! every file that is imported from outside the folder, and declares every folder that it imports
//! from. Whatever is only a remark stands in an HTML comment, which declares nothing.

mod actions;
mod additions;
mod dependencies;
mod globs;
mod insertion;
mod markdown;
mod names;
mod public;
mod sharing;
mod survey;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

pub use additions::{Addition, Ban};

use crate::modules::coverage::Share;
use crate::progress::Progress;
use crate::project::Project;
use crate::spec::{Kind, Part};
use crate::tree::{Content, Overlay};
use crate::{lang, path, text};
use markdown::comment;
use names::Names;
use survey::{Subject, Survey};

pub struct Draft {
    pub path: String,
    pub text: String,
}

/// All that has to be saved so that the folders have specs, and `check` finds nothing new.
pub struct Plan {
    pub drafts: Vec<Draft>,
    pub additions: Vec<Addition>,
    /// What no line can settle.
    pub bans: Vec<Ban>,
    /// As it is once the drafts are saved.
    pub share: Share,
}

/// Reads the project once for all of the folders. A spec that is already in one counts for nothing.
pub fn plan(project: &Project, folders: &BTreeSet<&str>, progress: &Progress) -> Plan {
    // With a title in each folder, the engine itself says who owns what and which name means whom.
    let names = Names::of(project, folders);
    let titled = |folder: &&str| {
        let title = format!("# concept: {}", names.title(folder));
        (
            path::join(folder, Kind::Concept.file_name()),
            Some(Content::File(title.as_bytes().into())),
        )
    };
    let project = project.overlaid(&Overlay::from_iter(folders.iter().map(titled)));
    let survey = Survey::of(&project, names, folders, progress);
    let subjects = survey.subjects();
    let shared = sharing::shared(&survey, &subjects);
    // The bar starts again, since the drafts read their own files for what those define.
    progress.done.store(0, Relaxed);
    progress.total.store(subjects.iter().map(|it| it.files.len()).sum(), Relaxed);
    let draft = |subject: &Subject<'_>| {
        let text = write(subject, shared.contains(subject.folder));
        progress.done.fetch_add(subject.files.len(), Relaxed);
        Draft { path: subject.spec.path.clone(), text }
    };
    let drafts = subjects.par_iter().with_max_len(1).map(draft).collect();
    let (additions, bans) = additions::needed(&survey, &shared);
    Plan { drafts, additions, bans, share: Share::of(&project, "") }
}

/// One draft, which says what saving it asks of the other specs.
pub fn alone(project: &Project, folder: &str, progress: &Progress) -> String {
    let Plan { drafts, additions, .. } = plan(project, &[folder].into(), progress);
    let mut text: String = drafts.into_iter().map(|draft| draft.text).collect();
    if !additions.is_empty() {
        let specs = text::list(additions.iter().map(|it| &it.path), usize::MAX);
        let remark = format!("These specs must now declare it under `## dependencies`: {specs}.");
        text += &format!("\n{}\n", comment(&remark));
    }
    text
}

fn write(subject: &Subject<'_>, is_shared: bool) -> String {
    let mut blocks = vec![format!("# concept: {}", subject.spec.name)];
    blocks.extend(warnings(subject).map(|warning| comment(&warning)));
    let prompt = |text: &str| vec![comment(text)];
    let sections = [
        (Part::Purpose, prompt("One sentence: what it is for, and for whom.")),
        (Part::State, prompt("What it stores, and so is the only one to change.")),
        (Part::Actions, actions::entries(subject)),
        (Part::Principle, prompt("A short run of actions that shows the purpose being met.")),
        (Part::Interactions, prompt("How it may use its dependencies, and how it may not.")),
        (Part::Dependencies, dependencies::declared(subject)),
        (Part::KnownCoupling, dependencies::couplings(subject)),
        (Part::PublicFiles, public::entries(subject)),
        (Part::Shared, Vec::from_iter(is_shared.then(|| sharing::REASON.into()))),
    ];
    let written = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    blocks.extend(
        written.map(|(part, lines)| format!("## {}\n{}", part.heading(), lines.join("\n"))),
    );
    blocks.extend(sharing::remark(subject).filter(|_| !is_shared).map(|it| comment(&it)));
    blocks.join("\n\n") + "\n"
}

fn warnings(subject: &Subject<'_>) -> impl Iterator<Item = String> {
    let (Survey { project, layout, .. }, folder) = (subject.survey, subject.folder);
    let is_root = folder.is_empty() || layout.source_roots.contains(&folder);
    let holds_modules = || layout.modules.keys().any(|module| path::is_inside(module, folder));
    let catch_all = (is_root && holds_modules()).then(|| {
        "This folder holds several modules. One spec here would cover them all and draw no \
         boundary between them: `wyx-client audit` lists the folders to draft instead."
            .into()
    });
    let opaque = subject.is_opaque().then(|| {
        "wyx does not read imports in this language, so the actions, dependencies and public \
         files are yours to fill in. An agent is given them all the same, and `## owns` is checked."
            .into()
    });
    let unread =
        subject.files.iter().filter(|it| lang::of(it.path()).is_some()).filter_map(|file| {
            let problem = lang::imports(&project.tree, file).problem.as_ref()?;
            Some(format!("{} {}, so dependencies may be missing.", file.path(), problem.reason))
        });
    catch_all.into_iter().chain(opaque).chain(unread.take(markdown::MAX_NAMED))
}
