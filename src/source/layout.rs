//! The formats that facts come in, and how a data file is named.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Facts,
    Csv,
    Tsv,
    Json,
    JsonLines,
}

/// `people.csv`, or `guest=people.csv`.
#[derive(Debug, Clone)]
pub(crate) struct DataFile {
    /// The kinds before the `=`, which commas separate.
    pub kinds: Vec<String>,
    pub path: PathBuf,
}

impl DataFile {
    /// A file's name may have a `=` in it too, and a file that exists wins.
    pub fn new(written: &Path) -> Self {
        let is_names = |kinds: &str| !kinds.is_empty() && !kinds.contains(['/', '\\', '.']);
        match written.to_str().and_then(|text| text.split_once('=')) {
            Some((kinds, path)) if is_names(kinds) && !written.exists() => Self {
                kinds: kinds.split(',').map(|kind| kind.trim().to_owned()).collect(),
                path: path.into(),
            },
            _ => Self { kinds: Vec::new(), path: written.to_owned() },
        }
    }

    /// By its extension.
    pub fn layout(&self) -> Option<Layout> {
        Some(match self.path.extension()?.to_str()?.to_lowercase().as_str() {
            "facts" => Layout::Facts,
            "csv" => Layout::Csv,
            "tsv" | "tab" => Layout::Tsv,
            "json" => Layout::Json,
            "jsonl" | "ndjson" => Layout::JsonLines,
            _ => return None,
        })
    }

    /// A file of another extension holds facts, unless it was given a kind.
    pub(super) fn layout_of(&self, text: &str) -> Layout {
        self.layout().unwrap_or(match text.trim_start().as_bytes() {
            _ if self.kinds.is_empty() => Layout::Facts,
            [b'[' | b'{', ..] => Layout::Json,
            _ => Layout::Csv,
        })
    }
}
