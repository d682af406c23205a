//! `gatta check`.

use clap::Args;
use serde_json::json;

use super::arguments::Shared;
use super::output::{Failure, Outcome, note, print_json, report, status, warn};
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
        let (mut errors, mut warnings, mut worst) = (Vec::new(), Vec::new(), 0);
        for file in &self.files {
            match shared.loader().whatever(file) {
                Ok(loaded) => warnings.extend(loaded.warnings().into_iter().map(|warning| (file, warning))),
                Err(error) => {
                    worst = worst.max(status(&error));
                    errors.extend(error.diagnostics().iter().map(|diagnostic| (file, diagnostic.clone())));
                }
            }
        }
        if shared.json {
            let [errors, warnings] = [errors, warnings].map(|list| {
                list.iter().map(|(file, diagnostic)| as_json(file, diagnostic)).collect::<Vec<_>>()
            });
            print_json(&json!({ "errors": errors, "warnings": warnings }))?;
        } else {
            let [errors, warnings] = [errors, warnings]
                .map(|list| list.into_iter().map(|(_, diagnostic)| diagnostic).collect::<Vec<_>>());
            warn(&warnings);
            if errors.is_empty() {
                let (files, warnings) = (plural(self.files.len(), "file"), plural(warnings.len(), "warning"));
                note(&format!("checked {files}: no errors, {warnings}"));
            } else {
                report(&errors);
            }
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
