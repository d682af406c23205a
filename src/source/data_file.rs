//! The formats that facts come in, and how a data file is named.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum DataFormat {
    Facts,
    Csv,
    Tsv,
    Json,
    JsonLines,
}

/// A data file as the user names it: `people.csv`, or `guest=people.csv`.
#[derive(Debug, Clone)]
pub(crate) struct DataFile {
    /// The kinds before the `=`, which commas separate.
    pub kinds: Vec<String>,
    pub path: PathBuf,
}

impl DataFile {
    /// A file's name may contain `=` too, so the text is split only if no file has that whole name.
    pub fn new(written: &Path) -> Self {
        if let Some((kinds, path)) = written.to_str().and_then(|text| text.split_once('='))
            && !kinds.is_empty()
            && !kinds.contains(['/', '\\', '.'])
            && !written.exists()
        {
            let kinds = kinds.split(',').map(|kind| kind.trim().to_owned()).collect();
            return Self { kinds, path: path.into() };
        }
        Self { kinds: Vec::new(), path: written.to_owned() }
    }

    /// The format that the extension names.
    pub fn format(&self) -> Option<DataFormat> {
        Some(match self.path.extension()?.to_str()?.to_lowercase().as_str() {
            "facts" => DataFormat::Facts,
            "csv" => DataFormat::Csv,
            "tsv" | "tab" => DataFormat::Tsv,
            "json" => DataFormat::Json,
            "jsonl" | "ndjson" => DataFormat::JsonLines,
            _ => return None,
        })
    }

    /// With an unknown extension, a file is taken for a `.facts` file. If it was given a kind, it is JSON or CSV instead.
    pub(super) fn guess_format(&self, text: &str) -> DataFormat {
        match self.format() {
            Some(format) => format,
            None if self.kinds.is_empty() => DataFormat::Facts,
            None if text.trim_start().starts_with(['[', '{']) => DataFormat::Json,
            None => DataFormat::Csv,
        }
    }
}
