//! The tests of one file, to be run on other files.

use super::cases::{TestCase, TestedFile, wanted_tests};
use super::files::TestFile;
use super::model::Claim;
use crate::game::Game;
use crate::load::{Loaded, Loader, Origin, Unit, game_named, is_helper};
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Sources, on_a_deep_stack};
use crate::syntax::ast::{Declaration, Item};
use crate::syntax::test as written;

pub(crate) struct TestSuite {
    loader: Loader,
    origin: Origin,
    unit: Unit,
    /// In lower case. Only the tests whose names contain it are run.
    filter: String,
    /// Whether its functions, queries, constants and enums go with the tests. If not, they are part of an answer.
    has_helpers: bool,
    /// The game that follows the tests' `policy for`. It replaces the one that a submission names.
    game: Option<Game>,
}

/// A file that loads by itself, and so does not lean on a helper.
pub(crate) struct Submission {
    origin: Origin,
    unit: Unit,
    loaded: Loaded,
}

impl TestSuite {
    pub fn read(loader: Loader, file: &TestFile, filter: &str) -> Result<Self> {
        on_a_deep_stack(|| {
            let unit = loader.files.read(&file.0, Sources::default())?;
            let has_helpers = unit.declarations.iter().any(is_helper)
                && unit
                    .declarations
                    .iter()
                    .all(|declaration| is_helper(declaration) || is_header(declaration))
                && !is_self_contained(&loader, file);
            let mut game = None;
            if let Some((target, declared_in)) = unit.target()
                && let Some(origin) = game_named(&unit.sources, target, declared_in)?
            {
                game = Some(loader.with_settings(Vec::new()).game_at(origin)?);
            }
            let suite =
                Self { loader, origin: file.0.clone(), unit, filter: filter.to_owned(), has_helpers, game };
            if suite.tests().is_empty() {
                let message = match filter {
                    "" => format!("`{file}` has no tests"),
                    _ => format!("no test in `{file}` has `{filter}` in its name"),
                };
                let help = "`--with` takes the file that has the tests, and the files to mark come after it";
                return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Load));
            }
            Ok(suite)
        })
    }

    /// Each test's name, and where that is written.
    pub fn names(&self) -> Vec<(String, Location)> {
        let named = |test: &written::Test| (test.name.text.clone(), self.unit.sources.locate(test.name.span));
        self.tests().into_iter().map(named).collect()
    }

    pub fn load_submission(&self, file: &TestFile) -> Result<Submission> {
        on_a_deep_stack(|| {
            let unit = self.loader.files.read(&file.0, Sources::default())?;
            if unit.declarations.is_empty() {
                return Err(Error::load(format!("`{file}` declares nothing")));
            }
            Ok(Submission { origin: file.0.clone(), unit, loaded: self.load(&self.loader, &file.0)? })
        })
    }

    /// The tests, prepared to run on a submission in place of its own.
    pub fn cases_for(&self, submission: Submission) -> Result<Vec<TestCase>> {
        on_a_deep_stack(|| {
            let origin = &submission.origin;
            let unit = &submission.unit;
            let mut plain = submission.loaded;
            let mut loader = self.loader.clone();
            if self.has_helpers {
                loader.files.helpers = Some((origin.clone(), self.origin.clone()));
                plain = self.load(&loader, origin).map_err(|error| {
                    error.with_note(format!(
                        "the file loads by itself, but not with the helpers of `{}`",
                        self.origin
                    ))
                })?;
            }
            let default_game =
                if self.game.is_some() { Some(&self.unit) } else { unit.target().map(|_| unit) };
            let tested = TestedFile {
                loader: &loader,
                origin,
                tests_origin: &self.origin,
                tests_unit: &self.unit,
                default_game,
                plain,
            };
            Ok(self.tests().into_iter().map(|test| tested.case(test)).collect())
        })
    }

    fn tests(&self) -> Vec<&written::Test> {
        wanted_tests(&self.unit, &|name| name.to_lowercase().contains(&self.filter))
    }

    fn load(&self, loader: &Loader, origin: &Origin) -> Result<Loaded> {
        let loader = loader.with_settings(Vec::new());
        match &self.game {
            Some(game) => loader.policy_at(origin, game).map(Loaded::Policy),
            None => loader.load(origin.clone()),
        }
    }
}

fn is_header(declaration: &Declaration) -> bool {
    matches!(declaration.item, Item::Policy(_))
}

/// Whether a file with no rules has all that its tests ask about. Its functions are then the answer to an exercise,
/// and as helpers they would let any submission pass.
fn is_self_contained(loader: &Loader, file: &TestFile) -> bool {
    let Ok(cases) = loader.with_settings(Vec::new()).tests(file, &|_| true) else { return false };
    cases.iter().all(|case| match &case.prepared {
        Ok((_, test)) => {
            test.expectations.iter().all(|expected| matches!(expected.claim, Claim::Conditions(_)))
        }
        Err(_) => false,
    })
}
