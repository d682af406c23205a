//! Completion and hover for the page's editor, from the same analysis as the language server's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cap::short_line;
use crate::analysis::{Position, Workspace};
use crate::load::{Loader, Origin};
use crate::source::Result;

/// A place in a file. The line and the column count from 0, and the column is in UTF-16 code units.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Caret {
    name: String,
    line: usize,
    column: usize,
    /// The file that is run, which may declare what this one lacks.
    main: String,
    /// The texts that differ from their files.
    edits: BTreeMap<String, String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Completions {
    /// The columns of the word that a completion replaces.
    word: (usize, usize),
    items: Vec<Completion>,
    /// The call that the caret is in.
    call: Option<CallHint>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Completion {
    name: String,
    kind: &'static str,
    /// What to type.
    text: String,
    /// How many fields or parameters it has, if brackets follow it.
    arity: Option<usize>,
    signature: String,
    doc: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct CallHint {
    name: String,
    parameters: Vec<String>,
    active: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Hover {
    /// The columns of the name.
    word: (usize, usize),
    code: String,
    doc: String,
}

impl Caret {
    pub fn completions(&self, loader: &Loader) -> Result<Completions> {
        let (workspace, origin) = self.workspace(loader);
        let text = workspace.editor_text(&origin)?;
        let offset = text.offset(self.position());
        let analysis = workspace.analyse(&origin)?;
        let completions = workspace.completions(&analysis, offset)?;
        let mut items = Vec::new();
        for item in completions.items {
            items.push(Completion {
                name: item.name,
                kind: item.sort.map_or("keyword", |sort| sort.noun()),
                text: item.text,
                arity: item.arity,
                signature: short_line(&item.signature),
                doc: short_line(&item.doc),
            });
        }
        let call = analysis.signature_at(offset).map(|signature| CallHint {
            name: signature.name,
            parameters: signature.parameters,
            active: signature.active,
        });
        let word = text.range(completions.range);
        Ok(Completions { word: (word.start.character, word.end.character), items, call })
    }

    pub fn hover(&self, loader: &Loader) -> Result<Option<Hover>> {
        let (workspace, origin) = self.workspace(loader);
        let text = workspace.editor_text(&origin)?;
        let Some(hover) = workspace.analyse(&origin)?.hover(text.offset(self.position())) else {
            return Ok(None);
        };
        let word = text.range(hover.range);
        let word = (word.start.character, word.end.character);
        Ok(Some(Hover { word, code: short_line(&hover.code), doc: short_line(&hover.doc) }))
    }

    fn position(&self) -> Position {
        Position { line: self.line, character: self.column }
    }

    fn workspace(&self, loader: &Loader) -> (Workspace, Origin) {
        let mut edited = loader.clone();
        for (name, text) in &self.edits {
            edited = edited.edited(name, text);
        }
        // An edit gives a bundled file's name a text on the disk too, so the origin is found without the edits.
        let origin_of = |name: &str| match loader.origin_named(name) {
            Origin::Bundle(_) if !loader.has_file(name) => Origin::Disk(name.into()),
            origin => origin,
        };
        let files = edited.texts(std::slice::from_ref(&self.main), true);
        let mut workspace = Workspace::new(edited);
        for file in files {
            workspace.read_imports(&origin_of(&file.name));
        }
        (workspace, origin_of(&self.name))
    }
}
