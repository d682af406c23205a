//! Finds a file's tests, and loads the file as each of them asks.

use super::files::TestFile;
use super::model::Test;
use crate::compile::Compiled;
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{Game, Position, Setup};
use crate::load::{Loaded, Loader, Origin, Unit, file_or_game};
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
struct TestedFile<'a> {
    loader: &'a Loader,
    origin: &'a Origin,
    unit: &'a Unit,
    /// The file as loaded with no settings, which most tests can share.
    plain: Loaded,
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
            let mut tests = Vec::new();
            for declaration in &unit.tests {
                if let Item::Test(test) = &declaration.item
                    && is_wanted(&test.name.text)
                {
                    tests.push(test);
                }
            }
            if tests.is_empty() {
                return Ok(Vec::new());
            }
            let plain = self.with_settings(Vec::new()).load(origin.clone())?;
            let tested = TestedFile { loader: self, origin, unit: &unit, plain };
            let mut cases = Vec::new();
            for test in tests {
                let location = unit.sources.locate(test.name.span);
                let prepared = tested.prepare(test).map_err(|error| error.or_at(location.clone()));
                cases.push(TestCase { name: test.name.text.clone(), location, prepared });
            }
            Ok(cases)
        })
    }
}

impl TestedFile<'_> {
    fn prepare(&self, test: &written::Test) -> Result<(Loaded, Test)> {
        let locate = |span| self.unit.sources.locate(span);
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
        let default_game = self.unit.target();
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
        let (Some(default_game), Loaded::Policy(policy)) = (default_game, &self.plain) else {
            return self.loader.with_settings(settings).load(self.origin.clone());
        };
        let (target, declared_in) = match &test.game {
            Some(target) => (target, self.origin),
            None => default_game,
        };
        let game_origin = match target {
            Target::Path(path) => declared_in.join(&path.text),
            Target::Bundled(name) => self.unit.bundled_game(name)?,
            Target::Any => unreachable!("a test for any game was refused above"),
        };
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
