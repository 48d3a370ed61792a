//! The language server. It is a process of its own, so unsaved text never reaches a hook or `check`.

mod document;
mod editor;
mod repository;
mod rule_pages;
mod transport;
mod uri;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Instant;

use gen_lsp_types::{
    self as lsp, CodeActionKind, CodeActionOptions, InitializeResult, LogMessageParams,
    LspNotificationMethod as Told, LspRequestMethod as Asked, MessageType, ServerCapabilities,
    ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions, WorkspaceFolder,
    WorkspaceFoldersServerCapabilities, WorkspaceOptions,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value};

use document::Document;
use editor::Editor;

const NAME: &str = "wyx";

/// Work that nobody waits for is put off by this many times its own length.
const REST_PER_WORK: u32 = 20;

const PANICKED: &str = "wyx failed on this, and reads the project again";

#[derive(PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'o> {
    out: &'o mut dyn Write,
    phase: Phase,
    editor: Editor,
}

type Answer = Result<Value, (ErrorCode, String)>;

/// Runs until the editor says `exit`, or goes away.
pub fn serve(out: &mut dyn Write) -> ExitCode {
    let inbox = transport::read_in_background();
    let mut server = Server { out, phase: Phase::Starting, editor: Editor::default() };
    loop {
        // Messages go first, so that keystrokes which came during slow work are judged as one.
        match inbox.recv_timeout(server.editor.rest()) {
            Ok(Ok(Message::Notification(it))) if it.method == Told::Exit.as_str() => break,
            Ok(Ok(Message::Notification(notification))) => server.hear(notification),
            Ok(Ok(Message::Request(request))) => server.respond(request),
            Ok(Ok(Message::Response(_))) => {}
            Ok(Err(cause)) => server.log(format!("skipped a message: {cause}")),
            Err(RecvTimeoutError::Timeout) => {
                server.guarded(|server| server.editor.look_at_disk_if_due());
                server.publish_next(|document| document.due <= Instant::now());
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    server.editor.close();
    ExitCode::from(u8::from(server.phase != Phase::ShutDown))
}

impl Server<'_> {
    fn hear(&mut self, Notification { method, params }: Notification) {
        if self.phase != Phase::Serving {
            return;
        }
        let heard = self.guarded(|Server { editor, .. }| {
            match Told::from(&*method) {
                Told::TextDocumentDidOpen => editor.open(from_value(params)?),
                Told::TextDocumentDidChange => editor.change(from_value(params)?)?,
                Told::TextDocumentDidSave => editor.look_at_disk(),
                Told::TextDocumentDidClose => editor.close_document(from_value(params)?),
                Told::WorkspaceDidChangeWorkspaceFolders => {
                    let lsp::DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                    editor.change_folders(&event.added, &event.removed);
                }
                _ => {}
            }
            anyhow::Ok(())
        });
        if let Some(Err(error)) = heard {
            self.log(format!("skipped `{method}`: {error}"));
        }
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        // An answer never overtakes the findings that it may be about.
        let about = params["textDocument"]["uri"].as_str();
        let is_wanted = |document: &Document| about.is_none_or(|uri| uri == document.uri.0);
        while self.editor.has_work(is_wanted) {
            self.publish_next(is_wanted);
        }
        let answer = self.guarded(|server| server.answer(&method, params));
        self.send(match answer.unwrap_or(Err((ErrorCode::InternalError, PANICKED.into()))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, cause)) => Response::new_err(id, code as i32, cause),
        });
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        let refuse = |code, cause: &str| Err((code, format!("`{method}` {cause}")));
        match (Asked::from(method), &self.phase) {
            (Asked::Initialize, Phase::Starting) => {
                self.phase = Phase::Serving;
                self.editor.change_folders(&workspace_folders(&params), &[]);
                with_params(Value::Null, |()| capabilities())
            }
            (_, Phase::Starting) => {
                refuse(ErrorCode::ServerNotInitialized, "comes before `initialize`")
            }
            (_, Phase::ShutDown) => refuse(ErrorCode::InvalidRequest, "comes after `shutdown`"),
            (Asked::Initialize, _) => refuse(ErrorCode::InvalidRequest, "may come only once"),
            (Asked::Shutdown, _) => {
                self.phase = Phase::ShutDown;
                self.editor.close();
                Ok(Value::Null)
            }
            (Asked::TextDocumentHover, _) => with_params(params, |it| self.editor.hover(it)),
            (Asked::TextDocumentDefinition, _) => {
                with_params(params, |it| self.editor.definitions(it))
            }
            (Asked::TextDocumentCodeAction, _) => {
                with_params(params, |it| self.editor.quick_fixes(it))
            }
            _ => refuse(ErrorCode::MethodNotFound, "is not served"),
        }
    }

    fn publish_next(&mut self, is_wanted: impl Fn(&Document) -> bool) {
        if let Some(Some(params)) = self.guarded(|server| server.editor.next_publication(is_wanted))
        {
            self.notify(Told::TextDocumentPublishDiagnostics, params);
        }
    }

    /// A panic may leave any snapshot half updated, so all are dropped. The texts stay.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self))).ok();
        if result.is_none() {
            self.editor.forget_projects();
            self.log(PANICKED.into());
        }
        result
    }

    fn log(&mut self, message: String) {
        self.notify(Told::WindowLogMessage, LogMessageParams { kind: MessageType::Error, message });
    }

    fn notify(&mut self, method: Told<'_>, params: impl Serialize) {
        self.send(Notification::new(method.as_str().into(), params));
    }

    fn send(&mut self, message: impl Into<Message>) {
        // An editor that reads no more has closed our input too, which ends the server.
        _ = message.into().write(&mut self.out);
    }
}

fn with_params<P: DeserializeOwned, R: Serialize>(
    params: Value,
    answer: impl FnOnce(P) -> R,
) -> Answer {
    let params =
        from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    serde_json::to_value(answer(params))
        .map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

/// Nothing else of `initialize` is read, so an editor's odd capabilities cannot fail it.
fn workspace_folders(params: &Value) -> Vec<WorkspaceFolder> {
    let root =
        params["rootUri"].as_str().map(|uri| WorkspaceFolder::new(uri.into(), String::new()));
    from_value(params["workspaceFolders"].clone()).unwrap_or_else(|_| Vec::from_iter(root))
}

fn capabilities() -> InitializeResult {
    // With whole texts, the next keystroke makes up for a message that was lost.
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QuickFix]),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities::new(Some(true), Some(true.into()));
    let capabilities = ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        code_action_provider: Some(actions.into()),
        workspace: Some(WorkspaceOptions {
            workspace_folders: Some(folders),
            ..Default::default()
        }),
        ..Default::default()
    };
    let info = ServerInfo::new(NAME.into(), Some(env!("CARGO_PKG_VERSION").into()));
    InitializeResult::new(capabilities, Some(info))
}
