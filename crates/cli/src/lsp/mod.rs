//! `gdtur lsp`: the language server's messages. The answers come from `turmeric_ide`.

mod positions;
mod requests;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::Result;
use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use self::workspace::Workspace;
use crate::terminal;

pub fn serve() -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let server = json!({ "name": "gdtur", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": server }))?;
    let was_shut_down = listen(&connection)?;
    drop(connection);
    threads.join()?;
    Ok(terminal::status(was_shut_down))
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true },
        "completionProvider": { "triggerCharacters": [".", "/"] },
        "signatureHelpProvider": { "triggerCharacters": [" "] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
    })
}

/// Whether the client asked for a shutdown before it left.
fn listen(connection: &Connection) -> Result<bool> {
    let mut workspace = Workspace::default();
    for message in &connection.receiver {
        if matches!(message, Message::Request(_)) || connection.receiver.is_empty() {
            workspace.notice_changes();
        }
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(true),
            Message::Request(request) => {
                connection.sender.send(answer(&mut workspace, request).into())?
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => {
                take_note(&mut workspace, notification)
                    .unwrap_or_else(|error| terminal::report_error(&error));
            }
            Message::Response(_) => {}
        }
        // Checking waits for a pause, so that fast typing does not queue a check for each key.
        while connection.receiver.is_empty()
            && let Some(uri) = workspace.next_unchecked()
        {
            let report = guarded(&mut workspace, |workspace| requests::diagnostics(workspace, uri));
            if let Some(report) = report {
                let notification =
                    Notification::new("textDocument/publishDiagnostics".into(), report);
                connection.sender.send(notification.into())?;
            }
        }
    }
    Ok(false)
}

/// A bug in the compiler costs one answer, and not the session.
fn guarded<T>(workspace: &mut Workspace, work: impl FnOnce(&mut Workspace) -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(|| work(workspace)))
        .inspect_err(|_| workspace.restart_compilers())
        .ok()
}

fn take_note(workspace: &mut Workspace, notification: Notification) -> Result<()> {
    let Notification { method, params } = notification;
    match &*method {
        "textDocument/didOpen" => {
            workspace.open(from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document)
        }
        "textDocument/didChange" => workspace.change(from_value(params)?),
        "textDocument/didClose" => workspace
            .close(from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri),
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.reread_disk(),
        _ => {}
    }
    Ok(())
}

fn answer(workspace: &mut Workspace, request: Request) -> Response {
    let Request { id, method, params } = request;
    let refuse =
        |code: ErrorCode, message: String| Response::new_err(id.clone(), code as i32, message);
    let handler: fn(&mut Workspace, Value) -> Result<Value> = match &*method {
        "textDocument/completion" => |w, p| Ok(json!(requests::completion(w, from_value(p)?)?)),
        "textDocument/signatureHelp" => |w, p| Ok(json!(requests::signature(w, from_value(p)?)?)),
        "textDocument/hover" => |w, p| Ok(json!(requests::hover(w, from_value(p)?)?)),
        "textDocument/definition" => |w, p| Ok(json!(requests::definition(w, from_value(p)?)?)),
        "textDocument/references" => |w, p| Ok(json!(requests::references(w, from_value(p)?)?)),
        "textDocument/rename" => |w, p| Ok(json!(requests::rename(w, from_value(p)?)?)),
        "textDocument/documentSymbol" => |w, p| Ok(json!(requests::symbols(w, from_value(p)?)?)),
        "textDocument/formatting" => |w, p| Ok(json!(requests::formatting(w, from_value(p)?)?)),
        _ => return refuse(ErrorCode::MethodNotFound, format!("`{method}` is not supported")),
    };
    match guarded(workspace, |workspace| handler(workspace, params)) {
        Some(Ok(result)) => Response::new_ok(id, result),
        Some(Err(error)) if error.is::<serde_json::Error>() => {
            refuse(ErrorCode::InvalidParams, error.to_string())
        }
        Some(Err(error)) => refuse(ErrorCode::RequestFailed, format!("{error:#}")),
        None => refuse(
            ErrorCode::InternalError,
            "the compiler failed, which is a bug in Turmeric".into(),
        ),
    }
}
