//! One run, and what the page can ask of it.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::protocol::{Choice, OnRun, Recipe, Until};
use super::staging::{Staging, stage};
use super::{Setup, contest, frame, outline, views};
use crate::inspect::{Ended, Input, Session};
use crate::lint::Data;
use crate::load::{Loader, split_player};
use crate::source::{Diagnostic, Result, Source, listing};
use crate::testing::TestFile;

/// One press of "Run" pauses after this many cycles.
const LONGEST_RUN: u64 = 20_000;
/// How far a program is run ahead when it is opened, so that its timeline has a length.
const PREVIEW: u64 = 2_000;

pub(super) struct Run {
    staging: Staging,
    session: Session,
    allowance: Duration,
    /// A recipe that took too long to repeat exactly, and the cycle that has its position here.
    stands_for: Option<(Recipe, u64)>,
}

impl Run {
    pub fn new(loader: &Loader, setup: Setup, allowance: Duration) -> Result<Self> {
        let staging = stage(loader, setup)?;
        Ok(Self {
            session: Session::new(&staging.config, staging.seed)?,
            staging,
            allowance,
            stands_for: None,
        })
    }

    /// If the policies are too slow to think again, the rest of their moves are made for them.
    pub fn repeat(loader: &Loader, recipe: Recipe, allowance: Duration) -> Result<Self> {
        let mut run = Self::new(loader, recipe.setup.clone(), allowance)?;
        let began = Instant::now();
        let session = &mut run.session;
        let mut choices = recipe.choices.iter().peekable();
        let mut moves = recipe.moves.iter().peekable();
        loop {
            let is_late = began.elapsed() > allowance && moves.peek().is_some();
            let next_move = moves.peek().map_or(u64::MAX, |(cycle, _)| *cycle);
            if let Some(choice) = choices.next_if(|choice| !is_late && choice.cycle < next_move) {
                session.go_to(choice.cycle)?;
                session.give(choice.input())?;
            } else if let Some((cycle, _)) = moves.next_if(|_| !is_late) {
                session.go_to(*cycle)?;
            } else {
                break;
            }
        }
        let overdue: Vec<_> = moves.take_while(|(cycle, _)| *cycle <= recipe.cycle).collect();
        if overdue.is_empty() {
            session.go_to(recipe.cycle)?;
        }
        overdue.iter().try_for_each(|(_, played)| session.impose(played))?;
        run.stands_for = Some((recipe, run.session.now()));
        Ok(run)
    }

    /// `None` if the recipe is of another run.
    pub fn brought_to(mut self, recipe: &Recipe) -> Result<Option<Self>> {
        let cycle = match &self.stands_for {
            Some((known, cycle)) if known == recipe => *cycle,
            _ if self.staging.setup == recipe.setup && self.choices() == recipe.choices => recipe.cycle,
            _ => return Ok(None),
        };
        self.session.go_to(cycle)?;
        Ok(Some(self))
    }

    /// Comes as near as it can to where the run was before an edit, and describes itself.
    pub fn open(&mut self, old: Option<&Self>) -> Result<Json> {
        let began = Instant::now();
        let is_late = || began.elapsed() > self.allowance;
        let shortfall = old.and_then(|old| self.session.follow(&old.session, &is_late).shortfall());
        let now = self.session.now();
        let is_program = self.session.situation().is_none();
        if is_program {
            // An error that lies ahead is reported when the user steps into it.
            drop(self.advance(Until::End, PREVIEW, self.allowance / 10));
            self.session.go_to(now)?;
        }
        let note =
            shortfall.as_ref().map(|cause| format!("These rules stop short of where you were: {cause}."));
        let mut answer = self.report(Ok(note))?;
        answer["is_short"] = shortfall.is_some().into();
        answer["outline"] = outline::outline(&self.staging.config, self.staging.adviser.as_ref());
        answer["warnings"] = views::findings(&self.warnings());
        Ok(answer)
    }

    fn choices(&self) -> Vec<Choice> {
        self.session.inputs().filter_map(Choice::of).collect()
    }

    pub fn answer(&mut self, action: OnRun) -> Result<Json> {
        let session = &mut self.session;
        let asked = |text: &str| Source::new("the question", text);
        let outcome = match action {
            OnRun::Go { cycle } => session.go_back_to(cycle).map(|ended| ended.and_then(news)),
            OnRun::Run { until } => self.advance(until, LONGEST_RUN, self.allowance),
            OnRun::Move { text } => session
                .give(Input::Move(text))
                .and_then(|_| self.advance(Until::Move, LONGEST_RUN, self.allowance)),
            OnRun::Answer { text } => session.answer(&text).and_then(|()| session.step()).map(|_| None),
            OnRun::Why { text } => return Ok(json!({ "trees": views::trees(session, &asked(&text))? })),
            OnRun::WhyNot { text } => {
                return Ok(json!({ "findings": views::findings(&session.why_not(&asked(&text), None)?) }));
            }
            OnRun::Heat => {
                return Ok(json!({ "heat": frame::heat(session, self.staging.adviser.as_ref())? }));
            }
            OnRun::Match { games } => return contest::play(&self.staging, games, 2 * self.allowance),
            OnRun::Test => return self.test(),
        };
        self.stands_for = None;
        self.report(outcome)
    }

    /// Gives what there is to say of where it stopped.
    fn advance(&mut self, until: Until, most: u64, longest: Duration) -> Result<Option<String>> {
        let session = &mut self.session;
        let began = Instant::now();
        let last = session.now() + most;
        let mut has_moved = false;
        while session.now() < last && began.elapsed() < longest {
            match session.step()? {
                Ok(step) => has_moved |= step.played.is_some() && !step.is_chance,
                Err(ended) => return Ok(news(ended)),
            }
            // The game goes on past chance's moves, and past the last look that its players take.
            if until == Until::Move
                && has_moved
                && session.table()?.is_some_and(|table| table.mover.is_some())
            {
                return Ok(None);
            }
        }
        let rules = listing(session.busiest_rules(), "and");
        Ok(Some(format!("Paused, as this may be a runaway: {rules} kept firing.")))
    }

    /// After an error the run is where it failed, which the page should show too.
    fn report(&self, outcome: Result<Option<String>>) -> Result<Json> {
        let (note, errors) =
            outcome.map_or_else(|error| (None, error.diagnostics().to_vec()), |note| (note, Vec::new()));
        let recipe = Recipe {
            setup: self.staging.setup.clone(),
            choices: self.choices(),
            moves: self.session.moves().to_vec(),
            cycle: self.session.now(),
        };
        Ok(json!({
            "recipe": recipe,
            "frame": frame::frame(&self.session)?,
            "timeline": frame::timeline(&self.session),
            "memories": frame::memories(&self.session),
            "note": note,
            "errors": views::findings(&errors),
        }))
    }

    /// The files that the user may be working on: the one that was opened, and the players' that are edited or not bundled.
    fn own_files(&self) -> Vec<String> {
        let setup = &self.staging.setup;
        let players = setup.seats.iter().chain(&setup.adviser).map(|written| split_player(written).0);
        let mut files: Vec<String> =
            players.filter(|name| name.ends_with(".rules")).map(str::to_owned).collect();
        let advisers =
            self.staging.adviser.iter().flat_map(|policy| &policy.rules).map(|rules| rules.program.clone());
        for program in self.session.programs().into_iter().chain(advisers) {
            let names = program.model.sources.iter().map(|source| &source.name);
            files.extend(
                names.filter(|name| name.starts_with("rules/") && setup.edits.contains_key(*name)).cloned(),
            );
        }
        files.push(setup.main.clone());
        files.sort_unstable();
        files.dedup();
        files
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let loader = &self.staging.loader;
        let setup = &self.staging.setup;
        let facts: Vec<_> = setup.facts.iter().filter_map(|name| loader.data(name).ok()).collect();
        let mut warnings = Vec::new();
        for loaded in self.own_files().iter().filter_map(|name| loader.runnable(name).ok()) {
            warnings.extend(loaded.warnings());
            warnings
                .extend(loaded.lints(&facts, Data::new(false)).into_iter().flatten().map(|(_, lint)| lint));
        }
        warnings
    }

    fn test(&self) -> Result<Json> {
        let mut results = Vec::new();
        for name in self.own_files() {
            for file in TestFile::named(&name)? {
                for case in self.staging.loader.tests(&file, &|_| true)? {
                    results
                        .push(json!({ "name": case.name, "failures": views::findings(&case.failures(0)) }));
                }
            }
        }
        Ok(json!({ "tests": results }))
    }
}

/// The page shows a question, or whose move it is, by itself.
fn news(ended: Ended) -> Option<String> {
    matches!(ended, Ended::Quiet | Ended::Halt).then(|| format!("The run has ended: {ended}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_time_to_think_a_game_still_comes_back_to_its_position() {
        let seats = vec!["block".to_owned(), "expert".to_owned()];
        let setup = Setup { main: "tictactoe".to_owned(), seed: "1".to_owned(), seats, ..Setup::default() };
        let mut old = Run::new(&Loader::new(), setup.clone(), Duration::MAX).unwrap();
        let reports: Vec<Json> =
            (0..4).map(|_| old.answer(OnRun::Run { until: Until::Move }).unwrap()).collect();
        let recipe: Recipe = serde_json::from_value(reports[3]["recipe"].clone()).unwrap();
        let facts = |run: &Run| run.session.position(None).unwrap().unwrap().facts();

        let exact = Run::repeat(&Loader::new(), recipe.clone(), Duration::MAX).unwrap();
        let with_default_limits = Run::repeat(&Loader::new(), recipe.clone(), Duration::ZERO).unwrap();
        let mut edited = Run::new(&Loader::new(), setup, Duration::ZERO).unwrap();
        edited.open(Some(&old)).unwrap();
        assert_eq!(
            [exact.session.now(), with_default_limits.session.now(), edited.session.now()],
            [recipe.cycle, 4, 4]
        );
        for run in [exact, with_default_limits.brought_to(&recipe).unwrap().unwrap(), edited] {
            assert_eq!(facts(&run), facts(&old));
        }
    }
}
