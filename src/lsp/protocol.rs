//! The parameters that an editor sends, with only the fields that are used.

use serde::Deserialize;

use crate::analysis::{Position, TextRange};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Initialize {
    pub root_uri: Option<String>,
    pub workspace_folders: Option<Vec<Resource>>,
    #[serde(default)]
    pub capabilities: serde_json::Value,
}

/// A document or a folder.
#[derive(Deserialize)]
pub(super) struct Resource {
    pub uri: String,
}

#[derive(Deserialize)]
pub(super) struct FoldersChanged {
    pub event: FolderChanges,
}

#[derive(Deserialize)]
pub(super) struct FolderChanges {
    pub added: Vec<Resource>,
    pub removed: Vec<Resource>,
}

/// The parameters of `didOpen` and of `didChange`. A change always has the whole text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NewText {
    pub text_document: VersionedDocument,
    #[serde(default)]
    pub content_changes: Vec<Change>,
}

#[derive(Deserialize)]
pub(super) struct VersionedDocument {
    pub uri: String,
    pub version: i64,
    pub text: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Change {
    pub text: String,
}

/// The parameters of any request about one document. Each request has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Question {
    pub text_document: Resource,
    #[serde(default)]
    pub position: Position,
    pub range: Option<TextRange>,
    #[serde(default)]
    pub new_name: String,
    #[serde(default)]
    pub context: Context,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Context {
    pub include_declaration: bool,
    /// The kinds of code action that are wanted, if not all.
    pub only: Option<Vec<String>>,
}

/// The arguments are a document's URI and the name of one of its tests.
#[derive(Deserialize)]
pub(super) struct RunTest {
    pub command: String,
    pub arguments: (String, String),
}
