//! The server's main loop, which takes each event in turn.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::background::{Event, TestJob, read_input, run_test};
use super::capabilities::{RUN_TEST, capabilities};
use super::protocol::{FoldersChanged, Initialize, NewText, Question, RunTest};
use super::requests::{Handler, Request, code_actions, handler};
use super::server::{MessageType, Server, notify, send, show_message};
use super::uris::path_of;
use crate::analysis::Problem;
use crate::load::{Loader, Origin};
use crate::source::Error;

/// Why a request gets no answer.
struct Refusal(ErrorCode, String);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let first = &error.diagnostics()[0];
        let place = first.location().map(|location| format!("{location}: ")).unwrap_or_default();
        Self(ErrorCode::RequestFailed, place + first.message())
    }
}

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Session {
    server: Server,
    phase: Phase,
    can_watch_files: bool,
}

/// Serves on standard input and output. Gives whether the editor asked for a shutdown before it left.
pub(crate) fn serve(loader: Loader) -> io::Result<bool> {
    let (sender, events) = mpsc::channel();
    read_input(sender.clone());
    let mut session =
        Session { server: Server::new(loader, sender), phase: Phase::Starting, can_watch_files: false };
    for event in events {
        let server = &mut session.server;
        match event {
            Event::InputClosed => break,
            Event::Message(Message::Notification(notification)) if notification.method == "exit" => break,
            Event::Message(Message::Notification(notification)) => session.take_note(notification)?,
            Event::Message(Message::Request(request)) => {
                if let Some(answer) = session.answer(&request.id, &request.method, request.params).transpose()
                {
                    respond(request.id, answer)?;
                }
            }
            Event::Message(Message::Response(_)) => {}
            Event::Unreadable => {
                for document in server.documents.values_mut() {
                    document.may_be_stale = true;
                }
                let message = "a message from the editor is not JSON in UTF-8, so it was skipped; a file may hold a broken character";
                show_message(MessageType::Error, message)?;
            }
            Event::Checked { generation, uri, problems } => {
                if generation == server.generation {
                    finish_check(server, &uri, problems)?;
                }
            }
            Event::Tested { generation, uri, request, results } => match results {
                Ok(results) => respond(
                    request,
                    Ok(server.report_tests(&uri, generation == server.generation, &results)?),
                )?,
                Err(error) => respond(request, Err(error.into()))?,
            },
        }
    }
    Ok(session.phase == Phase::ShutDown)
}

/// Publishes a document's problems, and answers the requests that have waited for them.
fn finish_check(server: &mut Server, uri: &str, problems: Vec<Problem>) -> io::Result<()> {
    let Some(document) = server.documents.get_mut(uri) else { return Ok(()) };
    document.problems = Some(problems);
    server.publish(uri)?;
    for (request, question) in std::mem::take(&mut server.waiting) {
        if question.text_document.uri == uri {
            respond(request, answer_about_document(server, code_actions, &question))?;
        } else {
            server.waiting.push((request, question));
        }
    }
    Ok(())
}

fn respond(request: RequestId, answer: Result<Json, Refusal>) -> io::Result<()> {
    send(match answer {
        Ok(result) => Response::new_ok(request, result),
        Err(Refusal(code, message)) => Response::new_err(request, code as i32, message),
    })
}

fn parse<T: DeserializeOwned>(parameters: Json) -> Result<T, Refusal> {
    serde_json::from_value(parameters).map_err(|cause| Refusal(ErrorCode::InvalidParams, cause.to_string()))
}

fn answer_about_document(server: &Server, handler: Handler, question: &Question) -> Result<Json, Refusal> {
    // A handler changes nothing, so after a fault in gatta the server can go on.
    match catch_unwind(AssertUnwindSafe(|| handler(&Request::new(server, question)?))) {
        Ok(answer) => Ok(answer?),
        Err(_) => {
            Err(Refusal(ErrorCode::InternalError, "gatta has failed; its log has the cause".to_owned()))
        }
    }
}

impl Session {
    /// `None` if the answer will come as an event.
    fn answer(&mut self, id: &RequestId, method: &str, parameters: Json) -> Result<Option<Json>, Refusal> {
        match (&self.phase, method) {
            (Phase::Starting, "initialize") => Ok(Some(self.initialize(parse(parameters)?))),
            (Phase::Starting, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned()))
            }
            (Phase::ShutDown, _) => {
                Err(Refusal(ErrorCode::InvalidRequest, "the server has shut down".to_owned()))
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Some(Json::Null))
            }
            (_, "workspace/executeCommand") => {
                self.start_test(id.clone(), parse(parameters)?)?;
                Ok(None)
            }
            _ => {
                let Some(handler) = handler(method) else {
                    return Err(Refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported")));
                };
                let question: Question = parse(parameters)?;
                if method == "textDocument/codeAction"
                    && self.server.is_being_checked(&question.text_document.uri)
                {
                    self.server.waiting.push((id.clone(), question));
                    return Ok(None);
                }
                if matches!(method, "textDocument/references" | "textDocument/rename") {
                    self.server.search_folders();
                }
                answer_about_document(&self.server, handler, &question).map(Some)
            }
        }
    }

    fn initialize(&mut self, parameters: Initialize) -> Json {
        self.phase = Phase::Running;
        let uris = match parameters.workspace_folders {
            Some(folders) => folders.into_iter().map(|folder| folder.uri).collect(),
            None => Vec::from_iter(parameters.root_uri),
        };
        self.server.folders.roots = uris.iter().filter_map(|uri| path_of(uri)).collect();
        self.can_watch_files =
            parameters.capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        json!({ "capabilities": capabilities(), "serverInfo": { "name": "gatta", "version": env!("CARGO_PKG_VERSION") } })
    }

    fn start_test(&self, request: RequestId, parameters: RunTest) -> Result<(), Refusal> {
        let server = &self.server;
        let (uri, name) = parameters.arguments;
        if parameters.command != RUN_TEST {
            return Err(Refusal(
                ErrorCode::InvalidParams,
                format!("there is no command `{}`", parameters.command),
            ));
        }
        let Origin::Disk(path) = server.uris.origin(&uri) else {
            return Err(Error::usage("run the tests of a bundled file with `gatta test`").into());
        };
        let loader = server.workspace.loader.clone();
        run_test(
            TestJob { generation: server.generation, uri, request, loader, path, name },
            server.events.clone(),
        );
        Ok(())
    }

    fn take_note(&mut self, notification: Notification) -> io::Result<()> {
        if self.phase != Phase::Running {
            return Ok(());
        }
        let server = &mut self.server;
        let Notification { method, params } = notification;
        if matches!(method.as_str(), "textDocument/didChange" | "textDocument/didClose") {
            for (request, _) in server.waiting.drain(..) {
                respond(
                    request,
                    Err(Refusal(ErrorCode::ContentModified, "the text has changed".to_owned())),
                )?;
            }
        }
        match method.as_str() {
            "initialized" if self.can_watch_files => watch_files()?,
            "textDocument/didOpen" | "textDocument/didChange" => match parse::<NewText>(params) {
                Ok(NewText { text_document: document, mut content_changes }) => {
                    if let Some(text) = document.text.or(content_changes.pop().map(|change| change.text)) {
                        server.set_text(&document.uri, document.version, text);
                    }
                }
                Err(Refusal(_, cause)) => notify(
                    "window/logMessage",
                    json!({ "type": 1, "message": format!("{method}: {cause}") }),
                )?,
            },
            "textDocument/didClose" => {
                if let Ok(question) = parse::<Question>(params) {
                    server.close(&question.text_document.uri)?;
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                if let Ok(FoldersChanged { event }) = parse(params) {
                    let removed: Vec<_> =
                        event.removed.iter().filter_map(|folder| path_of(&folder.uri)).collect();
                    server.folders.roots.retain(|root| !removed.contains(root));
                    server.folders.roots.extend(event.added.iter().filter_map(|folder| path_of(&folder.uri)));
                }
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                server.search_folders();
                server.check_all("");
            }
            _ => {}
        }
        Ok(())
    }
}

/// Asks the editor to say when a file changes on the disk.
fn watch_files() -> io::Result<()> {
    let registration = json!({
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": [{ "globPattern": "**/*.{rules,facts,weights}" }] },
    });
    let parameters = json!({ "registrations": [registration] });
    send(lsp_server::Request::new(RequestId::from(0), "client/registerCapability".to_owned(), parameters))
}
