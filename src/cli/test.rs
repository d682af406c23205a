//! `gatta test`.

use clap::Args;
use serde::Serialize;

use super::arguments::Shared;
use super::marking::Marking;
use super::output::{Failure, Out, Outcome, print_json, report, status};
use crate::source::{Diagnostic, Location, plural};
pub(super) use crate::testing::DEFAULT_SEED as SEED;
use crate::testing::{TestFile, TestResult};

/// The exit status when a test fails.
const FAILED: u8 = 1;

#[derive(Args)]
pub(super) struct Test {
    /// Files, folders, or bundled games and policies
    #[arg(value_name = "FILE", default_value = ".", allow_negative_numbers = true)]
    files: Vec<String>,
    /// Run only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    #[command(flatten)]
    marking: Marking,
}

impl Test {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let filter = self.filter.as_deref().unwrap_or_default().to_lowercase();
        if let Some(tests) = &self.marking.with {
            return self.marking.execute(shared, tests, &self.files, &filter);
        }
        let loader = shared.loader();
        let seed = shared.seed_or(SEED);
        let mut out = Out::new();
        let mut results = Vec::new();
        let mut errors = Vec::new();
        let mut unloaded_files = 0;
        let mut exit_status = 0;
        for file in self.find_files()? {
            let cases = match loader.tests(&file, &|name| name.to_lowercase().contains(&filter)) {
                Ok(cases) => cases,
                Err(error) => {
                    errors.extend_from_slice(error.diagnostics());
                    unloaded_files += 1;
                    exit_status = exit_status.max(status(&error));
                    continue;
                }
            };
            if !shared.json && !cases.is_empty() {
                out.line(&file.to_string())?;
            }
            for case in cases {
                let result = case.run(seed);
                if !shared.json {
                    out.line(&result.to_string())?;
                }
                results.push(result);
            }
        }
        let passed = results.iter().filter(|result| result.passed()).count();
        let failed = results.len() - passed;
        if shared.json {
            let tests = results.iter().map(TestJson::new).collect();
            let errors = errors.iter().map(FindingJson::new).collect();
            let json = TestRunJson { passed, failed, tests, errors };
            print_json(&json)?;
        } else {
            out.flush()?;
            if !errors.is_empty() {
                report(&errors);
            }
            out.line(&self.summary(passed, failed, unloaded_files))?;
            out.flush()?;
        }
        // A mistyped name or filter must not pass for success.
        if failed > 0 || results.is_empty() {
            exit_status = exit_status.max(FAILED);
        }
        if exit_status == 0 { Ok(()) } else { Err(Failure::Reported(exit_status)) }
    }

    fn find_files(&self) -> Outcome<Vec<TestFile>> {
        let mut files = Vec::new();
        for name in &self.files {
            for file in TestFile::named(name)? {
                if !files.contains(&file) {
                    files.push(file);
                }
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

#[derive(Serialize)]
struct TestRunJson<'a> {
    passed: usize,
    failed: usize,
    tests: Vec<TestJson<'a>>,
    errors: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct TestJson<'a> {
    name: &'a str,
    file: &'a str,
    line: usize,
    passed: bool,
    findings: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    message: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    text: String,
}

impl<'a> TestJson<'a> {
    fn new(result: &'a TestResult) -> Self {
        Self {
            name: &result.name,
            file: result.location.file(),
            line: result.location.line(),
            passed: result.passed(),
            findings: result.failures.iter().map(FindingJson::new).collect(),
        }
    }
}

impl<'a> FindingJson<'a> {
    fn new(finding: &'a Diagnostic) -> Self {
        let location = finding.location();
        Self {
            message: finding.message(),
            file: location.map(Location::file),
            line: location.map(Location::line),
            column: location.map(Location::column),
            text: finding.to_string(),
        }
    }
}
