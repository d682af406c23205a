//! `gatta check`.

use std::path::{Path, PathBuf};

use clap::Args;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::arguments::Shared;
use super::output::{Failure, Outcome, note, print_json, report, status, warn};
use crate::Diagnostic;
use crate::lint::{Data, Lint};
use crate::source::{Result, Source, plural};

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
    /// Also say whether each game or policy is compiled, and point at whatever is not
    #[arg(long)]
    speed: bool,
}

/// What was found in the files, each with the name of the file that was being checked.
#[derive(Default)]
struct Findings<'a> {
    errors: Vec<(&'a str, Diagnostic)>,
    /// The loader's warnings belong to no lint.
    warnings: Vec<(&'a str, Option<Lint>, Diagnostic)>,
    slow_parts: Vec<(&'a str, Diagnostic)>,
}

impl Check {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let mut findings = Findings::default();
        let mut worst = 0;
        for file in &self.files {
            if let Err(error) = self.examine(file, shared, &mut findings) {
                worst = worst.max(status(&error));
                for fault in error.diagnostics() {
                    findings.errors.push((file, fault.clone()));
                }
            }
        }
        findings.drop_repeats();
        if self.deny_warnings && !findings.warnings.is_empty() {
            worst = worst.max(DENIED);
        }
        if shared.json {
            print_json(&self.json(&findings))?;
        } else {
            self.print(findings);
        }
        if worst == 0 { Ok(()) } else { Err(Failure::Reported(worst)) }
    }

    fn examine<'a>(&self, file: &'a str, shared: &Shared, findings: &mut Findings<'a>) -> Result<()> {
        let loader = shared.loader();
        let loaded = loader.load_with_tests(file)?;
        let mut facts = Vec::new();
        for path in &self.facts {
            facts.push(Source::read_data(path, shared.reading())?);
        }
        let data = Data::new(Path::new(file).with_extension("facts").is_file());
        let lints = loaded.lints(&facts, data)?;
        for warning in loaded.warnings() {
            findings.warnings.push((file, None, warning));
        }
        for (lint, warning) in lints {
            findings.warnings.push((file, Some(lint), warning));
        }
        if self.speed {
            for part in loader.slow_parts(&loaded)? {
                findings.slow_parts.push((file, part));
            }
        }
        Ok(())
    }

    fn json(&self, findings: &Findings) -> Value {
        let mut warnings = Vec::new();
        for (file, lint, warning) in &findings.warnings {
            let mut entry = as_json(file, warning);
            entry["lint"] = json!(lint.map(Lint::name));
            warnings.push(entry);
        }
        let errors: Vec<Value> = findings.errors.iter().map(|(file, error)| as_json(file, error)).collect();
        let mut json = json!({ "errors": errors, "warnings": warnings });
        if self.speed {
            json["compiled"] = json!(findings.errors.is_empty() && findings.slow_parts.is_empty());
            json["slow"] = findings.slow_parts.iter().map(|(file, part)| as_json(file, part)).collect();
        }
        json
    }

    fn print(&self, findings: Findings) {
        let errors: Vec<Diagnostic> = findings.errors.into_iter().map(|(_, error)| error).collect();
        let warnings: Vec<Diagnostic> = findings.warnings.into_iter().map(|(.., warning)| warning).collect();
        warn(&warnings);
        for (_, part) in &findings.slow_parts {
            // A lowered limit is a warning too.
            if warnings.iter().all(|warning| warning.message() != part.message()) {
                warn(std::slice::from_ref(part));
            }
        }
        if !errors.is_empty() {
            return report(&errors);
        }
        let files = plural(self.files.len(), "file");
        let mut summary = format!("checked {files}: no errors, {}", plural(warnings.len(), "warning"));
        if self.speed {
            summary += &match findings.slow_parts.len() {
                0 => ", and all is compiled".to_owned(),
                count => format!(", and {} not compiled", plural(count, "part")),
            };
        }
        note(&summary);
    }
}

impl Findings<'_> {
    /// Several of the files may use the same one.
    fn drop_repeats(&mut self) {
        let identity =
            |found: &Diagnostic| (found.location().map(ToString::to_string), found.message().to_owned());
        let mut seen = FxHashSet::default();
        self.warnings.retain(|(.., warning)| seen.insert(identity(warning)));
        seen.clear();
        self.slow_parts.retain(|(_, part)| seen.insert(identity(part)));
    }
}

fn as_json(checked: &str, diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.location();
    json!({
        "message": diagnostic.message(),
        "file": place.map_or(checked, |place| place.file()),
        "line": place.map(|place| place.line()),
        "column": place.map(|place| place.column()),
        "help": diagnostic.help(),
    })
}
