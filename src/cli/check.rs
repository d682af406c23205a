//! `gatta check`.

use clap::Args;
use serde_json::json;

use super::arguments::Shared;
use super::output::{Failure, Outcome, note, print_json, report, status};
use crate::Diagnostic;
use crate::error::plural;

#[derive(Args)]
pub(super) struct Check {
    /// Programs, games or policies
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
}

impl Check {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let (mut errors, mut worst) = (Vec::new(), 0);
        for file in &self.files {
            if let Err(error) = shared.loader().whatever(file) {
                worst = worst.max(status(&error));
                errors.extend(error.diagnostics().iter().map(|diagnostic| (file, diagnostic.clone())));
            }
        }
        if shared.json {
            let errors: Vec<_> = errors.iter().map(|(file, diagnostic)| as_json(file, diagnostic)).collect();
            print_json(&json!({ "errors": errors, "warnings": [] }))?;
        } else if errors.is_empty() {
            note(&format!("checked {}: no errors", plural(self.files.len(), "file")));
        } else {
            report(&errors.into_iter().map(|(_, diagnostic)| diagnostic).collect::<Vec<_>>());
        }
        if worst == 0 { Ok(()) } else { Err(Failure::Reported(worst)) }
    }
}

fn as_json(checked: &str, diagnostic: &Diagnostic) -> serde_json::Value {
    let place = diagnostic.location();
    json!({
        "message": diagnostic.message(),
        "file": place.map_or(checked, |place| place.file()),
        "line": place.map(|place| place.line()),
        "column": place.map(|place| place.column()),
        "help": diagnostic.help(),
    })
}
