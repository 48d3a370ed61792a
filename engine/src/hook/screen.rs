//! Telling that an event gets no answer, without listing a folder. A project without specs has no
//! daemon, so this is all that its hooks do.

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::path::Path;

use itertools::Itertools;

use super::{Action, Edit, edits, mentions};
use crate::config::Guard;
use crate::lang::{self, Import, MAX_SOURCE_BYTES, Source};
use crate::project::Project;
use crate::rules::Links;
use crate::spec::Kind;
use crate::{path, text};

/// Whether the event may get an answer although it is not [`is_near_specs`].
pub fn can_matter_afar(project: &Project, action: &Action<'_>) -> bool {
    match action {
        _ if project.config.guard != Guard::Off => true,
        Action::Start(_) => true,
        Action::AfterEdit(edits) => {
            let probing = ManuallyDrop::new(project.probing());
            edits::in_project(project, edits).iter().any(|edit| adds_crossing(&probing, edit))
        }
        _ => false,
    }
}

/// Whether a spec stands above a file that the action names.
pub fn is_near_specs(project: &Project, action: &Action<'_>) -> bool {
    let root = project.root();
    let files = match action {
        Action::BeforeEdit(edits) | Action::AfterEdit(edits) => {
            edits.iter().map(|edit| edit.root.join(&edit.path)).collect()
        }
        Action::Read(file) => vec![file.clone()],
        Action::BeforeCommand(command) => {
            mentions::files_in_script(&command.script, &command.folder)
        }
        _ => Vec::new(),
    };
    let headed = files.iter().filter_map(|file| lang::headed_folder(file.to_str()?)).map(Path::new);
    let above = files
        .iter()
        .flat_map(|file| file.ancestors().skip(1).take_while(|folder| folder.starts_with(root)));
    // A daemon that was started for an ignored spec would find none, and exit again.
    let is_listed = |spec: &Path| {
        let path = spec.strip_prefix(root).ok().and_then(Path::to_str);
        path.is_some_and(|path| project.tree.file(&path::join("", path)).is_some())
    };
    above.chain(headed).any(|folder| {
        let mut specs = Kind::ALL.iter().map(|kind| folder.join(kind.file_name()));
        specs.any(|spec| spec.symlink_metadata().is_ok() && is_listed(&spec))
    })
}

/// A file without an owner gains a finding only by a new import that leads into a concept.
fn adds_crossing(project: &Project, edit: &Edit<'_>) -> bool {
    if !lang::is_code(&edit.path) || lang::of(&edit.path).is_none() {
        return false;
    }
    let text = text::read(&project.root().join(&edit.path), MAX_SOURCE_BYTES).unwrap_or_default();
    lang::with_parser_stack(|| {
        let mut source = Source::parse(&edit.path, &text);
        let old = edits::original_text(project, edit, None).filter(|_| edit.moved_from.is_none());
        if let Some(old) = old {
            let old = Source::parse(&edit.path, &old);
            source.imports.list = added(&source.imports.list, &old.imports.list);
        }
        !source.imports.list.is_empty()
            && !Links::of(project, &edit.path, &source).crossings.is_empty()
    })
}

/// Line by line, since the imports of one line can make one finding.
fn added(new: &[Import], old: &[Import]) -> Vec<Import> {
    let same_line = |a: &Import, b: &Import| a.span.line == b.span.line;
    let anywhere =
        |line: &[Import]| Vec::from_iter(line.iter().map(|it| it.clone().at(Default::default())));
    let mut known: HashMap<Vec<Import>, usize> = old.chunk_by(same_line).map(anywhere).counts();
    let is_new = |line: &&[Import]| match known.get_mut(&anywhere(line)) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => true,
    };
    new.chunk_by(same_line).filter(is_new).flatten().cloned().collect()
}
