//! Finds a file's tests, and loads the file as each of them asks.

use std::fmt;
use std::path::Path;

use super::model::Test;
use crate::compile::Compiled;
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{Game, Position, Setup};
use crate::load::bundle::{self, bundled_games, bundled_policies};
use crate::load::files::{Origin, Unit};
use crate::load::{Loaded, Loader, file_or_game, on_a_deep_stack};
use crate::source::{Diagnostic, Error, ErrorKind, Location, Result, did_you_mean, reason};
use crate::syntax::ast::{Item, Target};
use crate::syntax::{MOST_ERRORS, test as written};

/// A file that may hold tests.
#[derive(PartialEq)]
pub(crate) struct TestFile(pub(super) Origin);

pub(crate) struct TestCase {
    pub name: String,
    pub location: Location,
    /// The file, with this test's parameters and game; or what is wrong with the test.
    pub prepared: Result<(Loaded, Test)>,
}

impl fmt::Display for TestFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TestFile {
    pub fn at(path: &Path) -> Self {
        Self(Origin::Disk(path.to_owned()))
    }

    /// A file; all that a folder holds; a bundled game with its policies; or a bundled policy.
    pub fn named(name: &str) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        if Path::new(name).is_dir() {
            return Self::walk(Path::new(name), &mut files).map(|()| files);
        }
        if Path::new(name).exists() || name.contains(['/', '.']) {
            return Ok(vec![Self(Origin::Disk(name.into()))]);
        }
        let mut known = bundled_games();
        files.extend(known.contains(&name).then(|| Self(bundle::game_origin(name))));
        for folder in bundled_games().into_iter().chain([bundle::ANY]) {
            for policy in bundled_policies(folder) {
                known.push(policy);
                let is_meant = [folder, policy].contains(&name);
                files.extend(bundle::find_policy(policy, folder).ok().filter(|_| is_meant).map(Self));
            }
        }
        if files.is_empty() {
            let unknown = Diagnostic::error(format!("`{name}` is not a file, a folder or a bundled name"));
            return Err(unknown.maybe_help(did_you_mean(name, known)).into_error(ErrorKind::Usage));
        }
        Ok(files)
    }

    /// Links to folders are not followed, since they may loop.
    fn walk(folder: &Path, files: &mut Vec<Self>) -> Result<()> {
        let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|cause| {
            Error::load(format!("cannot read `{}`: {}", folder.display(), reason(&cause)))
        })?;
        entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            let path = entry.path();
            if entry.file_type().is_ok_and(|found| found.is_dir()) {
                Self::walk(&path, files)?;
            } else if path.extension().is_some_and(|extension| extension == "rules") {
                files.push(Self(Origin::Disk(path.strip_prefix(".").unwrap_or(&path).to_owned())));
            }
        }
        Ok(())
    }
}

impl Loader {
    /// Loads a file of any sort, and also reports what is wrong in its tests.
    pub(crate) fn load_with_tests(&self, name: &str) -> Result<Loaded> {
        let loaded = self.runnable(name)?;
        self.check_tests(file_or_game(name)).map(|()| loaded)
    }

    /// The tests whose names are `wanted`. A file with none is only parsed: it may be a part of another.
    pub(crate) fn tests(
        &self,
        file: &TestFile,
        wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Vec<TestCase>> {
        on_a_deep_stack(|| {
            let unit = self.files.read(&file.0, Default::default())?;
            let tests = unit.tests.iter().filter_map(|declaration| match &declaration.item {
                Item::Test(test) if wanted(&test.name.text) => Some(&**test),
                _ => None,
            });
            let tests: Vec<&written::Test> = tests.collect();
            if tests.is_empty() {
                return Ok(Vec::new());
            }
            let plain = self.with_settings(Vec::new()).any(file.0.clone())?;
            let case = |test: &written::Test| {
                let location = unit.sources.locate(test.name.span);
                let prepared =
                    self.prepare(&file.0, &unit, &plain, test).map_err(|error| error.or_at(location.clone()));
                TestCase { name: test.name.text.clone(), location, prepared }
            };
            Ok(tests.into_iter().map(case).collect())
        })
    }

    /// Reports what is wrong in a file's tests, without running them.
    pub(super) fn check_tests(&self, origin: Origin) -> Result<()> {
        let errors = self
            .with_settings(Vec::new())
            .tests(&TestFile(origin), &|_| true)?
            .into_iter()
            .filter_map(|case| case.prepared.err());
        let faults: Vec<_> =
            errors.flat_map(|error| error.diagnostics().to_vec()).take(MOST_ERRORS).collect();
        if faults.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Load, faults)) }
    }

    fn prepare(
        &self,
        origin: &Origin,
        unit: &Unit,
        plain: &Loaded,
        test: &written::Test,
    ) -> Result<(Loaded, Test)> {
        let file = unit.sources.locate(test.name.span).source;
        let own = test
            .settings
            .iter()
            .map(|(name, value)| (name.text.clone(), file.text[value.range()].to_owned()));
        let settings: Vec<_> = self.settings.iter().cloned().chain(own).collect();
        let refusal = |message: &str, help: &str| {
            Diagnostic::error(message).with_help(help).into_error(ErrorKind::Load)
        };
        let loaded = match (unit.target(), &test.game, plain) {
            (Some((Target::Any, _)), None, _) => {
                return Err(refusal(
                    "this policy is for any game, so its test must name one",
                    "write `test \"...\" for GAME { ... }`",
                ));
            }
            (None, Some(_), _) => {
                return Err(refusal("only a policy's test names a game", "leave out the `for`"));
            }
            (_, None, _) if settings.is_empty() => plain.clone(),
            (Some(usual), named, Loaded::Policy(policy)) => {
                let is_own = |(name, _): &(String, String)| {
                    policy.parameters().iter().any(|known| known.name.to_lowercase() == name.to_lowercase())
                };
                let (own, of_game) = settings.into_iter().partition(is_own);
                let (target, declared_in) = named.as_ref().map_or(usual, |named| (named, origin));
                let game = self.with_settings(of_game).game_at(match target {
                    Target::Path(path) => declared_in.join(&path.text),
                    Target::Bundled(name) => bundle::find_game(&name.text).map_err(|unknown| {
                        unknown.at(unit.sources.locate(name.span)).into_error(ErrorKind::Load)
                    })?,
                    Target::Any => unreachable!("a test for any game was refused above"),
                })?;
                let unit = self.files.read(origin, game.program().model.sources.clone())?;
                Loaded::Policy(self.with_settings(own).compile_policy(&origin.to_string(), unit, &game)?)
            }
            _ => self.with_settings(settings).any(origin.clone())?,
        };
        let (program, game) = loaded.parts();
        let checked = Test::new(program, &file, test)?;
        if let (Some(game), Some(player)) = (game, &test.turn) {
            game.0.seat_of(&player.text).map_err(|error| error.or_at(unit.sources.locate(player.span)))?;
        }
        if let (Some(game), Some(picture)) = (game, &test.picture) {
            check_picture(game, &checked).map_err(|error| error.or_at(unit.sources.locate(picture.span)))?;
        }
        Ok((loaded, checked))
    }

    fn with_settings(&self, settings: Vec<(String, String)>) -> Self {
        let mut loader = self.clone();
        loader.settings = settings;
        loader
    }
}

impl Loaded {
    fn parts(&self) -> (&Compiled, Option<&Game>) {
        match self {
            Self::Program(program) => (&program.0, None),
            Self::Game(game) => (game.program(), Some(game)),
            Self::Policy(policy) => {
                (&policy.rules.as_ref().expect("a policy from a file has rules").program, Some(&policy.game))
            }
        }
    }
}

/// What the rules then do with the position is for the run of the test to find.
fn check_picture(game: &Game, test: &Test) -> Result<()> {
    let setup = Setup { facts: vec![test.facts.clone()], picture: test.picture.clone(), ..Setup::default() };
    match Position::arranged(game, Stream::new(&[]), EventSink::default(), &setup) {
        Err(error) if matches!(error.kind(), ErrorKind::Load | ErrorKind::Usage) => Err(error),
        _ => Ok(()),
    }
}
