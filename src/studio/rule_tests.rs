//! Runs a file's `test` blocks, and makes one of them the run that the page steps through.

use serde::Serialize;

use super::finding::{Finding, findings};
use super::loading::LoadedSetup;
use super::request::{Setup, TestId};
use crate::compile::Strategy;
use crate::inspect::{Input, RunConfig, Session};
use crate::load::split_player;
use crate::source::{Diagnostic, Result};
use crate::testing::{DEFAULT_SEED, TestCase, TestFile};

/// Each answer runs its firing again from the start, so a firing that asks without end is left waiting.
const MAX_ANSWERS_IN_A_FIRING: usize = 200;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct TestResult {
    id: TestId,
    failures: Vec<Finding>,
}

/// A test that is being stepped through.
pub(super) struct WatchedTest {
    id: TestId,
    failures: Vec<Diagnostic>,
    /// Each with its question.
    answers: Vec<(String, String)>,
}

/// The Strategy menu's choice, which the tests follow as the run does.
fn strategy_of(setup: &Setup) -> Result<Option<Strategy>> {
    setup.strategy.as_deref().map(str::parse).transpose()
}

/// Each file once, though several names may lead to it.
fn test_files(names: &[String]) -> Result<Vec<TestFile>> {
    let mut files: Vec<TestFile> = Vec::new();
    for name in names {
        for file in TestFile::named(name)? {
            if files.iter().all(|known| known.to_string() != file.to_string()) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

pub(super) fn run_tests(loaded: &LoadedSetup, names: &[String]) -> Result<Vec<TestResult>> {
    let strategy = strategy_of(&loaded.setup)?;
    let mut results: Vec<TestResult> = Vec::new();
    for file in test_files(names)? {
        let cases = loaded.loader_of(&file.to_string()).tests(&file, &|_| true)?;
        for (index, case) in cases.iter().enumerate() {
            let rank = cases[..index].iter().filter(|earlier| earlier.name == case.name).count();
            let id = TestId { file: file.to_string(), name: case.name.clone(), rank };
            results
                .push(TestResult { id, failures: findings(&case.attempt(DEFAULT_SEED, strategy).failures) });
        }
    }
    Ok(results)
}

/// Looks in the test's own file, or if that has been saved under another name, in the setup's others.
fn find_test(loaded: &LoadedSetup, id: &TestId) -> Result<Option<(TestFile, TestCase)>> {
    let setup = &loaded.setup;
    let mut names = vec![setup.main.clone()];
    for player in setup.seats.iter().chain(&setup.adviser) {
        let (name, _) = split_player(player);
        if name.ends_with(".rules") {
            names.push(name.to_owned());
        }
    }
    if id.file.starts_with("rules/") && setup.edits.contains_key(&id.file) {
        names.push(id.file.clone());
    }
    let mut files = test_files(&names)?;
    if files.iter().any(|file| file.to_string() == id.file) {
        files.retain(|file| file.to_string() == id.file);
    }
    for file in files {
        if let Some(case) = loaded
            .loader_of(&file.to_string())
            .tests(&file, &|name| name == id.name)?
            .into_iter()
            .nth(id.rank)
        {
            return Ok(Some((file, case)));
        }
    }
    Ok(None)
}

impl WatchedTest {
    /// Puts the test that the setup names in place of the setup's own run. If the test is gone, the setup forgets it.
    pub fn load(loaded: &mut LoadedSetup) -> Result<Option<Self>> {
        let Some(mut id) = loaded.setup.test.take() else { return Ok(None) };
        let Some((file, case)) = find_test(loaded, &id)? else { return Ok(None) };
        let answers = case.answers()?;
        let attempt = case.attempt(DEFAULT_SEED, strategy_of(&loaded.setup)?);
        loaded.config = attempt.config.expect("the test was prepared, since it has given its answers");
        loaded.seed = DEFAULT_SEED;
        loaded.adviser = match &loaded.config {
            RunConfig::Game { seats, .. } => seats.iter().flatten().next().cloned(),
            RunConfig::Program { .. } => None,
        };
        id.file = file.to_string();
        loaded.setup.test = Some(id.clone());
        Ok(Some(Self { id, failures: attempt.failures, answers }))
    }

    pub fn result(&self) -> TestResult {
        TestResult { id: self.id.clone(), failures: findings(&self.failures) }
    }

    pub fn answers_question(&self, question: &str) -> bool {
        self.answers.iter().any(|(asked, _)| asked == question)
    }

    /// Answers what the next firing asks, and says whether there was anything to answer. As in `gatta test`, a
    /// question's answers are used in order, and its last from then on.
    pub fn give_answers(&self, session: &mut Session) -> Result<bool> {
        let mut has_answered = false;
        while !self.answers.is_empty()
            && session.inputs().filter(|&(cycle, _)| cycle == session.now()).count() < MAX_ANSWERS_IN_A_FIRING
            && let Some((prompt, None)) = session.prompt()?
        {
            let mut times_asked = 0;
            for (cycle, input) in session.inputs() {
                if cycle <= session.now()
                    && matches!(input, Input::Answer(asked, _) if *asked == prompt.question)
                {
                    times_asked += 1;
                }
            }
            let answers = self.answers.iter().filter(|(asked, _)| *asked == prompt.question);
            let Some((_, answer)) = answers.take(times_asked + 1).last() else { break };
            session.answer(answer)?;
            has_answered = true;
        }
        Ok(has_answered)
    }
}
