//! `gatta check`.

use std::path::PathBuf;

use clap::Args;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::arguments::Shared;
use super::output::{Failure, Outcome, note, print_json, report, status, warn};
use crate::load::Warning;
use crate::source::{Diagnostic, Location, Result, Source, plural};

/// The exit status when warnings are denied. A file that does not load gives the same.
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
    warnings: Vec<(&'a str, Warning)>,
    slow_parts: Vec<(&'a str, Diagnostic)>,
    not_kept: Vec<(&'a str, Diagnostic)>,
}

impl Check {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let mut findings = Findings::default();
        let mut exit_status = 0;
        for file in &self.files {
            if let Err(error) = self.examine(file, shared, &mut findings) {
                exit_status = exit_status.max(status(&error));
                for fault in error.diagnostics() {
                    findings.errors.push((file, fault.clone()));
                }
            }
        }
        findings.drop_repeats();
        if self.deny_warnings && !findings.warnings.is_empty() {
            exit_status = exit_status.max(DENIED);
        }
        if shared.json {
            print_json(&self.json(&findings))?;
        } else {
            self.print(findings);
        }
        if exit_status == 0 { Ok(()) } else { Err(Failure::Reported(exit_status)) }
    }

    fn examine<'a>(&self, file: &'a str, shared: &Shared, findings: &mut Findings<'a>) -> Result<()> {
        let loader = shared.loader();
        let loaded = loader.load_with_tests(file)?;
        let mut facts = Vec::new();
        for path in &self.facts {
            facts.push(Source::read_data(path, shared.reading())?);
        }
        for warning in loaded.all_warnings(file, &facts)? {
            findings.warnings.push((file, warning));
        }
        if self.speed {
            for part in loader.slow_parts(&loaded)? {
                findings.slow_parts.push((file, part));
            }
            for part in loaded.parts_not_kept()? {
                findings.not_kept.push((file, part));
            }
        }
        Ok(())
    }

    fn json<'a>(&self, findings: &'a Findings) -> CheckJson<'a> {
        let mut warnings = Vec::new();
        for (file, warning) in &findings.warnings {
            warnings.push(WarningJson {
                diagnostic: DiagnosticJson::new(file, &warning.diagnostic),
                lint: warning.lint,
            });
        }
        let errors = findings.errors.iter().map(|(file, error)| DiagnosticJson::new(file, error)).collect();
        let mut json = CheckJson { errors, warnings, speed: None };
        if self.speed {
            json.speed = Some(SpeedJson {
                compiled: findings.errors.is_empty() && findings.slow_parts.is_empty(),
                not_kept: findings
                    .not_kept
                    .iter()
                    .map(|(file, part)| DiagnosticJson::new(file, part))
                    .collect(),
                slow: findings
                    .slow_parts
                    .iter()
                    .map(|(file, part)| DiagnosticJson::new(file, part))
                    .collect(),
            });
        }
        json
    }

    fn print(&self, findings: Findings) {
        let errors: Vec<Diagnostic> = findings.errors.into_iter().map(|(_, error)| error).collect();
        let warnings: Vec<Diagnostic> =
            findings.warnings.into_iter().map(|(_, warning)| warning.diagnostic).collect();
        warn(&warnings);
        for (_, part) in &findings.slow_parts {
            // A part that is slow because of a lowered limit is among the warnings already.
            if warnings.iter().all(|warning| warning.message() != part.message()) {
                warn(std::slice::from_ref(part));
            }
        }
        for (_, part) in &findings.not_kept {
            warn(std::slice::from_ref(part));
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
        if !findings.not_kept.is_empty() {
            summary += &format!("; {} not kept up to date", plural(findings.not_kept.len(), "part"));
        }
        note(&summary);
    }
}

impl Findings<'_> {
    /// Several of the checked files may use one file, whose warnings then come once for each.
    fn drop_repeats(&mut self) {
        let identity =
            |found: &Diagnostic| (found.location().map(ToString::to_string), found.message().to_owned());
        let mut seen = FxHashSet::default();
        self.warnings.retain(|(_, warning)| seen.insert(identity(&warning.diagnostic)));
        seen.clear();
        self.slow_parts.retain(|(_, part)| seen.insert(identity(part)));
    }
}

#[derive(Serialize)]
struct CheckJson<'a> {
    errors: Vec<DiagnosticJson<'a>>,
    warnings: Vec<WarningJson<'a>>,
    /// Its keys are there only with `--speed`.
    #[serde(flatten)]
    speed: Option<SpeedJson<'a>>,
}

#[derive(Serialize)]
struct SpeedJson<'a> {
    compiled: bool,
    slow: Vec<DiagnosticJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_kept: Vec<DiagnosticJson<'a>>,
}

#[derive(Serialize)]
struct WarningJson<'a> {
    #[serde(flatten)]
    diagnostic: DiagnosticJson<'a>,
    lint: Option<&'static str>,
}

#[derive(Serialize)]
pub(super) struct DiagnosticJson<'a> {
    message: &'a str,
    file: &'a str,
    line: Option<usize>,
    column: Option<usize>,
    help: Option<&'a str>,
}

impl<'a> DiagnosticJson<'a> {
    /// A diagnostic with no location is put down to the file that was being checked.
    pub fn new(checked_file: &'a str, diagnostic: &'a Diagnostic) -> Self {
        let location = diagnostic.location();
        Self {
            message: diagnostic.message(),
            file: location.map_or(checked_file, Location::file),
            line: location.map(Location::line),
            column: location.map(Location::column),
            help: diagnostic.help(),
        }
    }
}
