//! The server's state: the open documents, and the folders around them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::mpsc::Sender;

use lsp_server::{Message, Notification, RequestId};
use serde_json::{Value as Json, json};

use super::background::{CheckJob, Event, start_checker};
use super::folders::Folders;
use super::protocol::Question;
use super::uris::Uris;
use crate::analysis::{EditorText, Place, Problem, Workspace};
use crate::eval::Cancel;
use crate::load::{Loader, Origin};

pub(super) struct Server {
    pub workspace: Workspace,
    /// By URI.
    pub documents: BTreeMap<String, Document>,
    pub folders: Folders,
    pub uris: Uris,
    /// Counts the changes to any file, so that a result for an older text is known and dropped.
    pub generation: u64,
    pub events: Sender<Event>,
    /// The requests for code actions whose documents are still being checked.
    pub waiting: Vec<(RequestId, Question)>,
    checker: Sender<CheckJob>,
    /// Stops the check that is under way.
    cancel_check: Cancel,
}

pub(super) struct Document {
    pub origin: Origin,
    pub version: i64,
    pub text: String,
    pub editor_text: EditorText,
    /// A message that may have changed it could not be read, so an edit of it could go in the wrong place.
    pub may_be_stale: bool,
    /// `None` until the present text has been checked.
    pub problems: Option<Vec<Problem>>,
    /// By where the test is.
    pub test_failures: BTreeMap<String, Vec<Problem>>,
}

#[derive(Clone, Copy)]
pub(super) enum MessageType {
    Error = 1,
    Info = 3,
}

impl Server {
    pub fn new(loader: Loader, events: Sender<Event>) -> Self {
        Self {
            workspace: Workspace::new(loader),
            documents: BTreeMap::new(),
            folders: Folders::default(),
            uris: Uris::default(),
            generation: 0,
            waiting: Vec::new(),
            cancel_check: Cancel::new(),
            checker: start_checker(events.clone()),
            events,
        }
    }

    pub fn set_text(&mut self, uri: &str, version: i64, text: String) {
        let origin = self.uris.origin(uri);
        self.workspace.set_text(&origin, Some(&text));
        let document = Document {
            origin,
            version,
            editor_text: EditorText::new(&text),
            text,
            may_be_stale: false,
            problems: None,
            test_failures: BTreeMap::new(),
        };
        for other in self.documents.values_mut() {
            other.test_failures.clear();
        }
        if self.documents.insert(uri.to_owned(), document).is_none() {
            self.search_folders();
        }
        self.check_all(uri);
    }

    pub fn close(&mut self, uri: &str) -> io::Result<()> {
        if let Some(document) = self.documents.remove(uri) {
            self.workspace.set_text(&document.origin, None);
            self.check_all("");
        }
        notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }))
    }

    pub fn search_folders(&mut self) {
        let mut beside = Vec::new();
        for document in self.documents.values() {
            if let Origin::Disk(path) = &document.origin {
                beside.extend(path.parent().map(Path::to_owned));
            }
        }
        beside.dedup();
        self.folders.update(beside, &mut self.workspace);
    }

    /// Any document may depend on the one that has changed, which is checked first.
    pub fn check_all(&mut self, changed: &str) {
        self.generation += 1;
        let mut documents = Vec::new();
        for (uri, document) in &mut self.documents {
            document.problems = None;
            if matches!(document.origin, Origin::Disk(_)) {
                documents.push((uri.clone(), document.origin.clone()));
            }
        }
        documents.sort_by_key(|(uri, _)| uri == changed);
        std::mem::take(&mut self.cancel_check).cancel();
        let mut workspace = self.workspace.clone();
        workspace.loader.cancel = Some(self.cancel_check.clone());
        // The checker ends only when the server does.
        let _ = self.checker.send(CheckJob { generation: self.generation, workspace, documents });
    }

    pub fn is_being_checked(&self, uri: &str) -> bool {
        let document = self.documents.get(uri);
        document
            .is_some_and(|document| document.problems.is_none() && matches!(document.origin, Origin::Disk(_)))
    }

    /// An open document's URI is given back as the editor wrote it.
    pub fn uri_of(&self, origin: &Origin) -> Option<String> {
        let canonical = origin.canonical();
        let open = self.documents.iter().find(|(_, document)| document.origin.canonical() == canonical);
        open.map(|(uri, _)| uri.clone()).or_else(|| self.uris.uri(origin))
    }

    /// The places of one file must be next to each other. Those in a file that cannot be read are left out.
    pub fn locations(&self, places: &[Place]) -> Vec<Json> {
        let mut locations = Vec::new();
        for same_file in places.chunk_by(|a, b| a.origin == b.origin) {
            let origin = &same_file[0].origin;
            let Ok(text) = self.workspace.editor_text(origin) else { continue };
            let Some(uri) = self.uri_of(origin) else { continue };
            for place in same_file {
                locations.push(json!({ "uri": uri, "range": text.range(place.range.clone()) }));
            }
        }
        locations
    }
}

pub(super) fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub(super) fn notify(method: &str, parameters: Json) -> io::Result<()> {
    send(Notification::new(method.to_owned(), parameters))
}

pub(super) fn show_message(kind: MessageType, message: &str) -> io::Result<()> {
    notify("window/showMessage", json!({ "type": kind as u8, "message": message }))
}
