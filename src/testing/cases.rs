//! Finds a file's tests, and loads the file as each of them asks.

use super::files::TestFile;
use super::model::Test;
use crate::compile::Compiled;
use crate::engine::EventSink;
use crate::eval::{Cancel, Stream};
use crate::game::{Game, Position, Setup};
use crate::load::{Loaded, Loader, Origin, Unit, file_or_game, game_named};
use crate::policy::Policy;
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, Sources, on_a_deep_stack};
use crate::syntax::ast::{Item, Target};
use crate::syntax::{MAX_ERRORS, test as written};

pub(crate) struct TestCase {
    pub name: String,
    pub location: Location,
    /// The file as loaded with this test's parameters and game, and the test; or what is wrong with the test.
    pub(super) prepared: Result<(Loaded, Test)>,
}

/// A file whose tests are being prepared.
pub(super) struct TestedFile<'a> {
    pub loader: &'a Loader,
    pub origin: &'a Origin,
    /// The file that the tests are written in, which need not be the one that is tested.
    pub tests_origin: &'a Origin,
    pub tests_unit: &'a Unit,
    /// If the file is a policy: the game of a test that names none, and the unit that says so.
    pub default_game: Option<&'a Unit>,
    /// The file as loaded with no settings, which most tests can share.
    pub plain: Loaded,
}

impl Loader {
    /// Loads a file of any sort, and also reports what is wrong in its tests, without running them.
    pub(crate) fn load_with_tests(&self, name: &str) -> Result<Loaded> {
        let loaded = self.load_named(name)?;
        let mut errors = Vec::new();
        for case in self.with_settings(Vec::new()).tests(&TestFile(file_or_game(name)), &|_| true)? {
            if let Err(error) = case.prepared {
                errors.extend_from_slice(error.diagnostics());
            }
        }
        errors.truncate(MAX_ERRORS);
        if errors.is_empty() { Ok(loaded) } else { Err(Error::new(ErrorKind::Load, errors)) }
    }

    /// The tests whose names are wanted. A file with none is only parsed, since it may be a part of another.
    pub(crate) fn tests(&self, file: &TestFile, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<TestCase>> {
        on_a_deep_stack(|| {
            let origin = &file.0;
            let unit = self.files.read(origin, Sources::default())?;
            let tests = wanted_tests(&unit, is_wanted);
            if tests.is_empty() {
                return Ok(Vec::new());
            }
            let tested = TestedFile {
                loader: self,
                origin,
                tests_origin: origin,
                tests_unit: &unit,
                default_game: unit.target().map(|_| &unit),
                plain: self.with_settings(Vec::new()).load(origin.clone())?,
            };
            let goes_on = |_: &&written::Test| !self.cancel.as_ref().is_some_and(Cancel::is_cancelled);
            Ok(tests.into_iter().take_while(goes_on).map(|test| tested.case(test)).collect())
        })
    }
}

pub(super) fn wanted_tests<'a>(unit: &'a Unit, is_wanted: &dyn Fn(&str) -> bool) -> Vec<&'a written::Test> {
    let mut tests = Vec::new();
    for declaration in &unit.tests {
        if let Item::Test(test) = &declaration.item
            && is_wanted(&test.name.text)
        {
            tests.push(&**test);
        }
    }
    tests
}

impl TestedFile<'_> {
    pub fn case(&self, test: &written::Test) -> TestCase {
        let location = self.tests_unit.sources.locate(test.name.span);
        let prepared = self.prepare(test).map_err(|error| error.or_at(location.clone()));
        TestCase { name: test.name.text.clone(), location, prepared }
    }

    fn prepare(&self, test: &written::Test) -> Result<(Loaded, Test)> {
        let locate = |span| self.tests_unit.sources.locate(span);
        let file = locate(test.name.span).source;
        let mut settings = self.loader.settings.clone();
        for (name, value) in &test.settings {
            settings.push((name.text.clone(), file.text[value.range()].to_owned()));
        }
        let loaded = self.load_for(test, settings)?;
        let checked = Test::new(loaded.program(), &file, test)?;
        if let Some(game) = loaded.game() {
            if let Some(player) = &test.turn {
                game.0.seat_of(&player.text).map_err(|error| error.or_at(locate(player.span)))?;
            }
            if let Some(picture) = &test.picture {
                check_picture(game, &checked).map_err(|error| error.or_at(locate(picture.span)))?;
            }
        }
        Ok((loaded, checked))
    }

    /// Loads the file with these settings, and a policy with the game that the test names.
    fn load_for(&self, test: &written::Test, settings: Vec<(String, String)>) -> Result<Loaded> {
        let refusal = |message: &str, help: &str| {
            Diagnostic::error(message).with_help(help).into_error(ErrorKind::Load)
        };
        let default_game = self.default_game.and_then(Unit::target);
        match (default_game, &test.game) {
            (Some((Target::Any, _)), None) => {
                let help = "write `test \"...\" for GAME { ... }`";
                return Err(refusal("this policy is for any game, so its test must name one", help));
            }
            (None, Some(_)) => {
                return Err(refusal("only a policy's test names a game", "leave out the `for`"));
            }
            (_, None) if settings.is_empty() => return Ok(self.plain.clone()),
            _ => {}
        }
        let (Some(unit), Some((target, declared_in)), Loaded::Policy(policy)) =
            (self.default_game, default_game, &self.plain)
        else {
            return self.loader.with_settings(settings).load(self.origin.clone());
        };
        let game_origin = match &test.game {
            Some(target) => game_named(&self.tests_unit.sources, target, self.tests_origin)?,
            None => game_named(&unit.sources, target, declared_in)?,
        };
        let game_origin = game_origin.expect("a test for any game was refused above");
        let (of_policy, of_game) = settings.into_iter().partition(|(name, _)| has_parameter(policy, name));
        let game = self.loader.with_settings(of_game).game_at(game_origin)?;
        self.loader.with_settings(of_policy).policy_at(self.origin, &game).map(Loaded::Policy)
    }
}

fn has_parameter(policy: &Policy, name: &str) -> bool {
    policy.parameters().iter().any(|known| known.name.to_lowercase() == name.to_lowercase())
}

impl Loaded {
    fn program(&self) -> &Compiled {
        match self {
            Self::Program(program) => &program.0,
            Self::Game(game) => game.program(),
            Self::Policy(policy) => &policy.rules.as_ref().expect("a policy from a file has rules").program,
        }
    }

    fn game(&self) -> Option<&Game> {
        match self {
            Self::Program(_) => None,
            Self::Game(game) => Some(game),
            Self::Policy(policy) => Some(&policy.game),
        }
    }
}

/// Checks that the test's board can be read. An error in the rules that then fire is left for the test's run.
fn check_picture(game: &Game, test: &Test) -> Result<()> {
    let setup = Setup { facts: vec![test.facts.clone()], picture: test.picture.clone(), ..Setup::default() };
    match Position::arranged(game, Stream::new(&[]), EventSink::default(), &setup) {
        Err(error) if matches!(error.kind(), ErrorKind::Load | ErrorKind::Usage) => Err(error),
        _ => Ok(()),
    }
}
