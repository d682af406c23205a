//! `gatta test`.

use clap::Args;
use serde_json::json;

use super::arguments::Shared;
use super::output::{Failure, Out, Outcome, print_json, report, status};
use crate::Diagnostic;
use crate::source::{Error, plural};
use crate::testing::{TestCase, TestFile};

/// A test gives the same result every time, unless `--seed` asks for other draws.
pub(super) const SEED: u64 = 0;

#[derive(Args)]
pub(super) struct Test {
    /// Files, folders, or bundled games and policies
    #[arg(value_name = "FILE", default_value = ".")]
    files: Vec<String>,
    /// Run only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
}

impl Test {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let loader = shared.loader();
        let seed = shared.seed_or(SEED);
        let filter = self.filter.as_deref().unwrap_or_default().to_lowercase();
        let mut results = Vec::new();
        let mut errors = Vec::<Error>::new();
        let mut out = Out::new();
        let mut failed = 0;
        for file in self.find_files()? {
            let cases =
                loader.tests(&file, &|name| name.to_lowercase().contains(&filter)).unwrap_or_else(|error| {
                    errors.push(error);
                    Vec::new()
                });
            if !shared.json && !cases.is_empty() {
                out.line(&file.to_string())?;
            }
            for case in cases {
                let failures = case.failures(seed);
                failed += usize::from(!failures.is_empty());
                if !shared.json {
                    out.line(&text(&case, &failures))?;
                }
                results.push(as_json(&case, &failures));
            }
        }
        let passed = results.len() - failed;
        let faults = errors.iter().flat_map(Error::diagnostics);
        if shared.json {
            let errors: Vec<_> = faults.map(finding_as_json).collect();
            print_json(&json!({ "passed": passed, "failed": failed, "tests": results, "errors": errors }))?;
        } else {
            out.flush()?;
            if !errors.is_empty() {
                report(&faults.cloned().collect::<Vec<_>>());
            }
            out.line(&self.summary(passed, failed, errors.len()))?;
            out.flush()?;
        }
        // A mistyped name or filter must not pass for success.
        let is_bad = failed > 0 || results.is_empty();
        match errors.iter().map(status).chain(is_bad.then_some(1)).max() {
            Some(worst) => Err(Failure::Reported(worst)),
            None => Ok(()),
        }
    }

    fn find_files(&self) -> Outcome<Vec<TestFile>> {
        let mut files = Vec::new();
        for name in &self.files {
            for file in TestFile::named(name)? {
                files.extend((!files.contains(&file)).then_some(file));
            }
        }
        Ok(files)
    }

    fn summary(&self, passed: usize, failed: usize, unloaded: usize) -> String {
        let counts = format!("{}: {passed} passed, {failed} failed", plural(passed + failed, "test"));
        match (passed + failed, unloaded, &self.filter) {
            (0, 0, Some(filter)) => format!("no test has `{filter}` in its name"),
            (0, 0, None) => "no tests found; one is written `test \"name\" { expect ... }`".to_owned(),
            (_, 0, _) => counts,
            _ => format!("{counts}; {} could not be loaded", plural(unloaded, "file")),
        }
    }
}

fn text(case: &TestCase, failures: &[Diagnostic]) -> String {
    if failures.is_empty() {
        return format!("  ok      {}", case.name);
    }
    let reports: String = failures.iter().map(|failure| format!("\n{failure}\n")).collect();
    format!("  FAILED  {}\n{reports}", case.name)
}

fn as_json(case: &TestCase, failures: &[Diagnostic]) -> serde_json::Value {
    json!({
        "name": case.name,
        "file": case.location.file(),
        "line": case.location.line(),
        "passed": failures.is_empty(),
        "findings": failures.iter().map(finding_as_json).collect::<Vec<_>>(),
    })
}

fn finding_as_json(finding: &Diagnostic) -> serde_json::Value {
    let place = finding.location();
    json!({
        "message": finding.message(),
        "file": place.map(|place| place.file()),
        "line": place.map(|place| place.line()),
        "column": place.map(|place| place.column()),
        "text": finding.to_string(),
    })
}
