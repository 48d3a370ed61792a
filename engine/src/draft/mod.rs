//! A first `CONCEPT.md` for a folder, from how its code is used today.
//!
//! A draft has to hold whichever other folders get a spec, before it or after. So it lists every
//! file that is imported from outside the folder, and declares every folder that it imports from.
//! Whatever is only a remark stands in an HTML comment, which declares nothing.

mod dependencies;
mod markdown;
mod names;
mod offered;
mod users;

use std::sync::Arc;

use crate::modules::layout::Layout;
use crate::modules::uses::{self, Use};
use crate::progress::Progress;
use crate::project::Project;
use crate::spec::{Kind, Part, Spec};
use crate::tree::File;
use crate::{lang, path};
use markdown::comment;
use names::Names;

/// The folder, and what crosses its edge. A spec that is already in it counts for nothing.
struct Subject<'a> {
    project: &'a Project,
    layout: Layout<'a>,
    names: Names<'a>,
    /// The draft's path and title, and nothing else yet.
    spec: Arc<Spec>,
    folder: &'a str,
    /// Its code, without that of the concepts nested in it.
    files: Vec<&'a File>,
    incoming: Vec<Use<'a>>,
    /// Leaves out what it needs no declaration for: the folders around it and in it.
    outgoing: Vec<Use<'a>>,
}

pub fn write(project: &Project, folder: &str, progress: &Progress) -> String {
    let subject = Subject::new(project, folder, progress);
    let mut blocks = vec![format!("# concept: {}", subject.spec.name)];
    blocks.extend(subject.warnings().map(|warning| comment(&warning)));
    let prompt = |text: &str| vec![comment(text)];
    let sections = [
        (Part::Purpose, prompt("One sentence: what it is for, and for whom.")),
        (Part::State, prompt("What it stores, and so is the only one to change.")),
        (Part::Actions, offered::actions(&subject)),
        (Part::Principle, prompt("A short run of actions that shows the purpose being met.")),
        (Part::Interactions, prompt("How it may use its dependencies, and how it may not.")),
        (Part::Dependencies, dependencies::declared(&subject)),
        (Part::KnownCoupling, dependencies::couplings(&subject)),
        (Part::PublicFiles, offered::public_files(&subject)),
    ];
    let written = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    blocks.extend(
        written.map(|(part, lines)| format!("## {}\n{}", part.heading(), lines.join("\n"))),
    );
    blocks.extend(users::remarks(&subject).iter().map(|remark| comment(remark)));
    blocks.join("\n\n") + "\n"
}

impl<'a> Subject<'a> {
    fn new(project: &'a Project, folder: &'a str, progress: &Progress) -> Subject<'a> {
        let code = project.code_files();
        let names = Names::of(project, &code);
        let title = format!("# concept: {}", names.title(folder));
        let spec = Spec::parse(&path::join(folder, Kind::Concept.file_name()), &title);
        let is_own = |other: &str| {
            let is_nested = |owner: &Arc<Spec>| owner.folder().len() > folder.len();
            path::is_inside(other, folder) && !project.owner_of_folder(other).is_some_and(is_nested)
        };
        let (mut incoming, mut outgoing) = (Vec::new(), Vec::new());
        for used in uses::all(project, &code, progress) {
            let Use { from, to, .. } = used;
            if !path::is_inside(from, folder) && is_own(to) {
                incoming.push(used);
            } else if is_own(from) && !path::is_inside(to, folder) && !path::is_inside(folder, to) {
                outgoing.push(used);
            }
        }
        let (layout, files) = (Layout::of(&project.tree), project.module_code(folder).collect());
        Subject { project, layout, names, spec: spec.into(), folder, files, incoming, outgoing }
    }

    /// The folder that stands for the code in `folder`, which lies outside the subject: its
    /// concept, else its module, else the folder itself.
    fn unit(&self, folder: &'a str) -> &'a str {
        let owner = self.project.owner_of_folder(folder).map(|owner| owner.folder());
        let owner = owner.filter(|owner| !path::is_inside(self.folder, owner));
        owner.or_else(|| self.layout.seen_from(folder, self.folder)).unwrap_or(folder)
    }

    /// A file that imports the subject, as a reader would know it: by its concept or module.
    fn user(&self, used: &Use<'a>) -> &'a str {
        let unit = self.unit(used.from);
        match self.project.catalog().at(&path::join(unit, Kind::Concept.file_name())) {
            _ if path::is_inside(self.folder, unit) => used.file.path(),
            Some(concept) => &concept.name,
            None => unit,
        }
    }

    /// Whether all of the code is in languages whose imports are not read.
    fn is_opaque(&self) -> bool {
        !self.files.is_empty() && self.files.iter().all(|file| lang::of(file.path()).is_none())
    }

    fn warnings(&self) -> impl Iterator<Item = String> {
        let is_root = self.folder.is_empty() || self.layout.source_roots.contains(&self.folder);
        let holds_modules =
            self.layout.modules.keys().any(|module| path::is_inside(module, self.folder));
        let catch_all = (is_root && holds_modules).then(|| {
            "This folder holds several modules. One spec here would cover them all and draw no \
             boundary between them: `wyx-client audit` lists the folders to draft instead."
                .into()
        });
        let opaque = self.is_opaque().then(|| {
            "wyx does not read imports in this language, so the actions, dependencies and public \
             files are yours to fill in. An agent is given them all the same, and `## owns` is checked."
                .into()
        });
        let unread = self.files.iter().filter_map(|file| {
            let problem = lang::imports(&self.project.tree, file).problem.as_ref()?;
            Some(format!("{} {}, so dependencies may be missing.", file.path(), problem.reason))
        });
        catch_all.into_iter().chain(opaque).chain(unread.take(markdown::MAX_NAMED))
    }
}
