//! What an editor has open, and what it has still to be told.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, DefinitionParams, DidChangeTextDocumentParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, Hover, HoverParams, Location,
    MarkupContent, MarkupKind, PublishDiagnosticsParams, TextDocumentContentChangeEvent as Change,
    TextDocumentItem, TextEdit, Uri, WorkspaceEdit, WorkspaceFolder,
};
use wyx_engine::editor::Workspace;
use wyx_engine::path::ProjectPath;
use wyx_engine::project::config;
use wyx_engine::spec::Kind;
use wyx_proto::Surroundings;

use super::document::{Document, Place, Text};
use super::repository::Repository;
use super::{REST_PER_WORK, uri};
use crate::commands::workspace::resolve;

/// A repository without an open file is kept this long, since the next one may well be in it.
const KEEP_UNUSED: Duration = Duration::from_secs(10 * 60);

/// A selection may hold many findings, and each fix is tried out before it is offered.
const MAX_FIXES: usize = 20;

#[derive(Default)]
pub struct Editor {
    /// Those of the editor's workspace, without links.
    folders: Vec<PathBuf>,
    documents: HashMap<Uri, Document>,
    repositories: HashMap<PathBuf, Repository>,
    /// The roots that had no spec and no `wyx.toml`, and when each may be walked again.
    without_wyx: HashMap<PathBuf, Instant>,
    /// The repositories have not seen the latest texts.
    is_behind: bool,
    /// A document may belong to another repository than it did.
    needs_placing: bool,
    /// Each of these is told its findings, even if they are the same. They come first.
    edited: VecDeque<Uri>,
    /// These may have other findings.
    in_question: Vec<Uri>,
}

impl Editor {
    pub fn change_folders(&mut self, added: &[WorkspaceFolder], removed: &[WorkspaceFolder]) {
        let resolved = |folder: &WorkspaceFolder| uri::to_path(&folder.uri).map(|it| resolve(&it));
        let removed = Vec::from_iter(removed.iter().filter_map(resolved));
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added.iter().filter_map(resolved));
        self.look_at_disk();
    }

    pub fn open(&mut self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.documents.insert(uri.clone(), Document::new(uri.clone(), version, text));
        self.note_edit(uri);
        self.look_at_disk();
    }

    pub fn change(&mut self, mut params: DidChangeTextDocumentParams) -> Result<()> {
        let uri = params.text_document.text_document_identifier.uri;
        let document = self.documents.get_mut(&uri).context("the document is not open")?;
        match params.content_changes.pop() {
            Some(Change::TextDocumentContentChangeWholeDocument(it)) => {
                document.text = Text::new(it.text)
            }
            Some(Change::TextDocumentContentChangePartial(_)) => {
                bail!("it has a range, and not the whole text")
            }
            None => {}
        }
        document.version = params.text_document.version;
        self.note_edit(uri);
        Ok(())
    }

    pub fn close_document(&mut self, params: DidCloseTextDocumentParams) {
        self.documents.remove(&params.text_document.uri);
        self.note_edit(params.text_document.uri);
        self.look_at_disk();
    }

    fn note_edit(&mut self, uri: Uri) {
        self.edited.retain(|other| *other != uri);
        self.edited.push_front(uri);
        self.documents.values_mut().for_each(Document::wait_for_pause);
        self.is_behind = true;
    }

    pub fn look_at_disk(&mut self) {
        self.repositories.values_mut().for_each(Repository::look_at_disk);
        (self.is_behind, self.needs_placing) = (true, true);
    }

    pub fn look_at_disk_if_due(&mut self) {
        for repository in self.repositories.values_mut().filter(|it| it.next_look <= Instant::now())
        {
            repository.look_at_disk();
            // The update also looks at the few files that no watcher covers.
            self.is_behind = true;
            self.needs_placing |= repository.has_changes();
        }
    }

    /// How long nothing is to be done, unless a message comes.
    pub fn rest(&self) -> Duration {
        if self.has_work(|_| false) {
            return Duration::ZERO;
        }
        let looks = self.repositories.values().map(|repository| repository.next_look);
        let waiting = self.in_question.iter().filter_map(|uri| self.documents.get(uri));
        let next = looks.chain(waiting.map(|document| document.due)).min();
        next.map_or(KEEP_UNUSED, |next| next.saturating_duration_since(Instant::now()))
    }

    /// Whether an edit has not been answered, or a wanted document may have other findings.
    pub fn has_work(&self, is_wanted: impl Fn(&Document) -> bool) -> bool {
        self.is_behind || !self.edited.is_empty() || self.next_in_question(is_wanted).is_some()
    }

    fn next_in_question(&self, is_wanted: impl Fn(&Document) -> bool) -> Option<usize> {
        self.in_question.iter().rposition(|uri| self.documents.get(uri).is_some_and(&is_wanted))
    }

    /// Does that work for one document.
    pub fn next_publication(
        &mut self,
        is_wanted: impl Fn(&Document) -> bool,
    ) -> Option<PublishDiagnosticsParams> {
        if std::mem::take(&mut self.is_behind) {
            self.catch_up();
            self.in_question = self.documents.keys().cloned().collect();
        }
        let is_edited = !self.edited.is_empty();
        let uri = match self.edited.pop_front() {
            Some(uri) => uri,
            None => self.in_question.remove(self.next_in_question(is_wanted)?),
        };
        let Some(document) = self.documents.get_mut(&uri) else {
            return Some(PublishDiagnosticsParams::new(uri, None, Vec::new()));
        };
        let mut shown = Vec::new();
        if let Some(Place { root, path }) = &document.place {
            let workspace = &mut self.repositories.get_mut(root)?.workspace;
            let start = Instant::now();
            let findings = workspace.findings(path);
            if !is_edited && Arc::ptr_eq(&findings, &document.findings) {
                return None;
            }
            shown.extend(findings.iter().map(|finding| document.diagnostic(finding)));
            shown.extend(workspace.mistake(path).map(|mistake| document.mistake(mistake)));
            (document.findings, document.cost) = (findings, start.elapsed());
        }
        let is_news = std::mem::replace(&mut document.shown, shown.clone()) != shown;
        (is_edited || is_news)
            .then(|| PublishDiagnosticsParams::new(uri, Some(document.version), shown))
    }

    fn catch_up(&mut self) {
        self.update_repositories();
        if std::mem::take(&mut self.needs_placing) {
            let mut has_moved = false;
            let file_of = |uri: &Uri| Some((uri.clone(), resolve(&uri::to_path(uri)?)));
            let mut files = Vec::from_iter(self.documents.keys().filter_map(file_of));
            files.sort_by_key(|(_, file)| !is_wyx_file(file));
            for (uri, file) in files {
                let place = self.place(&file);
                let document = self.documents.get_mut(&uri).filter(|it| it.place != place);
                has_moved |= document.map(|document| document.place = place).is_some();
            }
            if has_moved {
                self.update_repositories();
            }
        }
    }

    fn update_repositories(&mut self) {
        self.repositories.retain(|root, repository| {
            let open = self.documents.values().filter_map(|document| {
                let place = document.place.as_ref().filter(|place| place.root == *root)?;
                Some((place.path.clone(), document.text.bytes.clone()))
            });
            repository.update(&BTreeMap::from_iter(open));
            repository.last_use.elapsed() < KEEP_UNUSED
        });
    }

    /// The outermost project of the file's repository whose `check` takes it in. A file from outside
    /// the workspace, such as a library's, has none, so that no other repository is read for it.
    fn place(&mut self, file: &Path) -> Option<Place> {
        let (mut surroundings, parent) = (Surroundings::current(), file.parent()?);
        let around = self.folders.iter().filter(|folder| file.starts_with(folder)).max();
        surroundings.project_dir = around.cloned().unwrap_or_default();
        let own = surroundings.root_of(parent).filter(|root| !surroundings.is_too_wide(root))?;
        let is_related = |folder: &PathBuf| folder.starts_with(&own) || file.starts_with(folder);
        if !self.folders.is_empty() && !self.folders.iter().any(is_related) {
            return None;
        }
        let mut roots = vec![&*own];
        for root in surroundings.marked_roots(&own).filter(|root| *root != own) {
            if !roots[roots.len() - 1].join(".git").exists() {
                roots.push(root);
            }
        }
        roots.into_iter().rev().find_map(|root| {
            let repository = self.repository(root, file)?;
            repository.last_use = Instant::now();
            repository.workspace.has_project(&ProjectPath::below(root, &own)?).then_some(())?;
            Some(Place { root: root.into(), path: ProjectPath::below(root, file)?.into() })
        })
    }

    /// An editor may start the server in any folder, and one that does not use wyx is not watched.
    fn repository(&mut self, root: &Path, file: &Path) -> Option<&mut Repository> {
        if !self.repositories.contains_key(root) {
            let start = Instant::now();
            let is_due = self.without_wyx.get(root).is_none_or(|due| *due <= start);
            let repository = (is_due || is_wyx_file(file)).then(|| Repository::open(root))?;
            if !is_wyx_file(file) && !repository.workspace.uses_wyx() {
                self.without_wyx.insert(root.into(), start + start.elapsed() * REST_PER_WORK);
                return None;
            }
            self.repositories.insert(root.into(), repository);
        }
        self.repositories.get_mut(root)
    }

    fn located(&self, uri: &Uri) -> Option<(&Document, &Workspace, &str)> {
        let document = self.documents.get(uri)?;
        let Place { root, path } = document.place.as_ref()?;
        Some((document, &self.repositories.get(root)?.workspace, path))
    }

    pub fn hover(&self, params: HoverParams) -> Option<Hover> {
        let at = params.text_document_position_params;
        let (document, workspace, path) = self.located(&at.text_document.uri)?;
        let hover = workspace.hover(path, document.text.offset(at.position))?;
        // As plain text, nothing in a spec can become a link or an image.
        let contents = MarkupContent::new(MarkupKind::PlainText, hover.text);
        Some(Hover::new(contents.into(), Some(document.text.range(hover.span))))
    }

    pub fn definitions(&self, params: DefinitionParams) -> Option<Vec<Location>> {
        let at = params.text_document_position_params;
        let (document, workspace, path) = self.located(&at.text_document.uri)?;
        let specs = workspace.definitions(path, document.text.offset(at.position));
        specs.iter().map(|spec| document.location(spec, 1)).collect()
    }

    pub fn quick_fixes(&self, params: CodeActionParams) -> Option<Vec<CodeAction>> {
        let (document, workspace, _) = self.located(&params.text_document.uri)?;
        let is_wanted =
            params.context.only.is_none_or(|kinds| kinds.contains(&CodeActionKind::QuickFix));
        // By lines, since the cursor is often in the indentation.
        let lines = params.range.start.line..=params.range.end.line;
        let findings = document.findings.iter().zip(&document.shown).filter(|(finding, shown)| {
            is_wanted
                && finding.replacement.is_some()
                && shown.range.start.line <= *lines.end()
                && *lines.start() <= shown.range.end.line
        });
        let actions = findings.take(MAX_FIXES).filter_map(|(finding, shown)| {
            let fix = workspace.fix(finding)?;
            let edit = TextEdit::new(document.text.range(fix.span), fix.new_text);
            let changes = HashMap::from([(document.uri.clone(), vec![edit])]);
            Some(CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![shown.clone()]),
                is_preferred: Some(true),
                edit: Some(WorkspaceEdit { changes: Some(changes), ..Default::default() }),
                ..Default::default()
            })
        });
        Some(actions.collect())
    }

    /// They are read again at the next edit.
    pub fn forget_projects(&mut self) {
        self.repositories.clear();
        self.documents.values_mut().for_each(|document| document.place = None);
        self.in_question.clear();
        self.needs_placing = true;
    }

    pub fn close(&mut self) {
        std::mem::take(self).repositories.into_values().for_each(Repository::leave);
    }
}

fn is_wyx_file(file: &Path) -> bool {
    let name = file.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name == config::FILE_NAME || Kind::of(name).is_some())
}
