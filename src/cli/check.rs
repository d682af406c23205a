//! `gatta check`.

use std::path::{Path, PathBuf};

use clap::Args;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::arguments::Shared;
use super::output::{Failure, Outcome, note, print_json, report, status, warn};
use crate::Diagnostic;
use crate::compile::lint::{Data, Lint};
use crate::error::{Result, Source, plural};

/// The exit status when warnings are denied: that of a file that does not load.
const DENIED: u8 = 1;

#[derive(Args)]
pub(super) struct Check {
    /// Programs, games or policies
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Data that the rules are run on; it is checked too, and its kinds and symbols count as made
    #[arg(long, value_name = "[KIND=]FILE")]
    facts: Vec<PathBuf>,
    /// Fail if there is any warning
    #[arg(long)]
    deny_warnings: bool,
}

impl Check {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let (mut errors, mut warnings, mut worst) = (Vec::new(), Vec::new(), 0);
        for file in &self.files {
            match self.warnings(file, shared) {
                Ok(found) => warnings.extend(found.into_iter().map(|(lint, warning)| (file, lint, warning))),
                Err(error) => {
                    worst = worst.max(status(&error));
                    errors.extend(error.diagnostics().iter().map(|fault| (file, None, fault.clone())));
                }
            }
        }
        // Several of the files may use the same one.
        let mut seen = FxHashSet::default();
        warnings.retain(|(_, _, warning)| {
            seen.insert((warning.location().map(ToString::to_string), warning.message().to_owned()))
        });
        if self.deny_warnings && !warnings.is_empty() {
            worst = worst.max(DENIED);
        }
        if shared.json {
            let errors: Vec<_> = errors.iter().map(|(file, _, error)| as_json(file, error)).collect();
            let with_lint = |(file, lint, warning): &(&String, Option<Lint>, Diagnostic)| {
                let mut entry = as_json(file, warning);
                entry["lint"] = json!(lint.map(Lint::name));
                entry
            };
            print_json(
                &json!({ "errors": errors, "warnings": warnings.iter().map(with_lint).collect::<Vec<_>>() }),
            )?;
        } else {
            let [errors, warnings] = [errors, warnings]
                .map(|list| list.into_iter().map(|(_, _, diagnostic)| diagnostic).collect::<Vec<_>>());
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

    /// The loader's warnings, which belong to no lint, and then the lints'.
    fn warnings(&self, file: &str, shared: &Shared) -> Result<Vec<(Option<Lint>, Diagnostic)>> {
        let loaded = shared.loader().whatever(file)?;
        let facts = self
            .facts
            .iter()
            .map(|path| Source::read_data(path, shared.limits().file_size))
            .collect::<Result<Vec<_>>>()?;
        let data = Data::new(Path::new(file).with_extension("facts").is_file());
        let lints = loaded.lints(&facts, data)?.into_iter().map(|(lint, warning)| (Some(lint), warning));
        Ok(loaded.warnings().into_iter().map(|warning| (None, warning)).chain(lints).collect())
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
