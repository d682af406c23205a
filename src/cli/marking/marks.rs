//! The results of one submission.

use serde::{Deserialize, Serialize};

use crate::source::Diagnostic;

/// A submission decides how long its errors are, and a hundred of them are kept at once.
const MAX_MESSAGE_CHARS: usize = 300;
const MAX_TEXT_CHARS: usize = 10_000;
const MAX_FINDINGS: usize = 50;

#[derive(Default)]
pub(super) struct Marks {
    pub file: String,
    /// Why the file could not be loaded. Empty if it could.
    pub errors: Vec<Finding>,
    /// For each test, what was wrong. A file that could not be loaded has none.
    pub tests: Vec<Vec<Finding>>,
    /// The other files that it read, apart from bundled ones and those that the tests need.
    pub uses: Vec<String>,
    pub notes: Vec<String>,
}

/// A diagnostic that can pass between processes. It has the keys of a finding of `gatta test --json`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Finding {
    pub message: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub text: String,
}

impl Marks {
    pub fn passed(&self) -> usize {
        self.tests.iter().filter(|findings| findings.is_empty()).count()
    }

    pub fn is_full(&self) -> bool {
        self.errors.is_empty() && self.passed() == self.tests.len()
    }
}

impl Finding {
    pub fn all(diagnostics: &[Diagnostic]) -> Vec<Self> {
        diagnostics.iter().take(MAX_FINDINGS).map(Self::new).collect()
    }

    pub fn new(diagnostic: &Diagnostic) -> Self {
        let location = diagnostic.location();
        Self {
            message: shortened(diagnostic.message(), MAX_MESSAGE_CHARS),
            file: location.map(|location| location.file().to_owned()),
            line: location.map(|location| location.line()),
            column: location.map(|location| location.column()),
            text: shortened(&diagnostic.to_string(), MAX_TEXT_CHARS),
        }
    }
}

fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
