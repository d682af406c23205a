//! One run, and what the page can ask of it.

use std::time::Duration;

use web_time::Instant;

use super::book;
use super::cap::{is_shortened, whole_line};
use super::finding::findings;
use super::frame::{Frame, Timeline, filtered_facts};
use super::game_frame::Drawing;
use super::heat::heat;
use super::loading::{LoadedSetup, load_setup};
use super::matches;
use super::outline::Outline;
use super::reply::{Opened, Progress, Reply};
use super::request::{Choice, Recipe, RunAction, Setup, Until, Viewpoint};
use super::rule_tests::{WatchedTest, run_tests};
use super::why::{MAX_DEPTH, why, why_fired, why_not};
use crate::inspect::{EndReason, Input, Session, StepResult};
use crate::lint::Data;
use crate::load::{HUMAN, Loader, split_player};
use crate::source::{Diagnostic, Error, Result, listing};

/// One press of "Run" pauses after this many cycles.
const MAX_CYCLES_PER_RUN: u64 = 20_000;
/// How far a program is run ahead when it is opened, so that its timeline has a length.
const PREVIEW_CYCLES: u64 = 2_000;

/// A line for the user on why the run stopped.
type Note = String;

pub(super) struct Run {
    loaded: LoadedSetup,
    session: Session,
    /// The test that this is the run of, if it is one's.
    test: Option<WatchedTest>,
    /// By seat, what the players had learnt when the game began.
    books: Vec<Vec<String>>,
    time_budget: Duration,
    /// The recipe that this run was rebuilt from, and the cycle here that has its position. That is not the recipe's own
    /// cycle if some moves had to be imposed.
    rebuilt_from: Option<(Recipe, u64)>,
}

impl Run {
    pub fn new(loader: &Loader, setup: Setup, time_budget: Duration) -> Result<Self> {
        let mut loaded = load_setup(loader, setup)?;
        let test = WatchedTest::load(&mut loaded)?;
        let session = Session::new(&loaded.config, loaded.seed)?;
        let books = book::books(&session);
        Ok(Self { loaded, session, test, books, time_budget, rebuilt_from: None })
    }

    /// Rebuilds a run from its recipe. If time runs out, the remaining moves are imposed without running the policies.
    pub fn repeat(loader: &Loader, recipe: Recipe, time_budget: Duration) -> Result<Self> {
        let mut run = Self::new(loader, recipe.setup.clone(), time_budget)?;
        let started = Instant::now();
        let session = &mut run.session;
        // The recipe may not name the hidden moves, so they cannot be imposed.
        let may_impose = !session.hides_anything();
        let mut choices = recipe.choices.iter().peekable();
        let mut moves = recipe.moves.iter().peekable();
        loop {
            if may_impose && started.elapsed() > time_budget && moves.peek().is_some() {
                break;
            }
            let next_move = moves.peek().map_or(u64::MAX, |(cycle, _)| *cycle);
            if let Some(choice) = choices.next_if(|choice| choice.cycle < next_move) {
                session.go_to(choice.cycle)?;
                session.give(choice.input())?;
            } else if let Some((cycle, _)) = moves.next() {
                session.go_to(*cycle)?;
            } else {
                break;
            }
        }
        let overdue: Vec<_> = moves.take_while(|(cycle, _)| *cycle <= recipe.cycle).collect();
        if overdue.is_empty() {
            session.go_to(recipe.cycle)?;
        }
        for (_, played) in overdue {
            session.impose(played)?;
        }
        run.rebuilt_from = Some((recipe, run.session.now()));
        Ok(run)
    }

    /// Moves to the recipe's cycle. `None` if the recipe is of another run.
    pub fn seek(mut self, recipe: &Recipe) -> Result<Option<Self>> {
        let cycle = match &self.rebuilt_from {
            Some((known, cycle)) if known == recipe => *cycle,
            _ if self.loaded.setup == recipe.setup && self.choices() == recipe.choices => recipe.cycle,
            _ => return Ok(None),
        };
        self.session.go_to(cycle)?;
        Ok(Some(self))
    }

    /// A seat that the game does not have, as after an edit, counts as [`Viewpoint::Human`].
    pub fn set_view(&mut self, view: Viewpoint) {
        let seats = &self.loaded.setup.seats;
        self.session.set_view(match view {
            Viewpoint::Everything => None,
            Viewpoint::Seat(seat) if seat < seats.len() => Some(seat),
            _ if self.test.is_some() => None,
            Viewpoint::Seat(_) | Viewpoint::Human => seats.iter().position(|name| name == HUMAN),
        });
    }

    /// Goes as near as it can to where the `old` run was, which had the rules from before an edit.
    pub fn open(&mut self, old: Option<&Self>) -> Result<Reply> {
        if self.test.is_some() {
            return self.open_test(old);
        }
        let was_test = old.is_some_and(|old| old.test.is_some());
        let old = old.filter(|old| old.test.is_none());
        let started = Instant::now();
        let is_late = || started.elapsed() > self.time_budget;
        let shortfall = old.and_then(|old| self.session.follow(&old.session, &is_late).shortfall());
        let now = self.session.now();
        let is_program = self.session.situation().is_none();
        if is_program {
            // An error that lies ahead is reported when the user steps into it.
            let _ = self.advance(Until::End, PREVIEW_CYCLES, self.time_budget / 10);
            self.session.go_to(now)?;
        }
        let note =
            shortfall.as_ref().map(|cause| format!("These rules stop short of where you were: {cause}."));
        let note = note
            .or_else(|| was_test.then(|| "This is the file's own run, and no longer a test's.".to_owned()))
            .or_else(|| book::note_on_unread(&self.session, &self.loaded.setup.memories));
        Ok(Reply::Opened(Box::new(Opened {
            progress: self.progress(Ok(note))?,
            is_short: shortfall.is_some(),
            outline: Outline::new(&self.loaded.config, self.loaded.adviser.as_ref()),
            warnings: findings(&self.warnings()),
        })))
    }

    /// Goes to the cycle that the `old` run of this test was at. Its moves and answers are not repeated, since an edit
    /// may have changed what the test gives, or what its policy plays.
    fn open_test(&mut self, old: Option<&Self>) -> Result<Reply> {
        let name = |run: &Self| run.loaded.setup.test.as_ref().map(|id| (id.name.clone(), id.rank));
        let cycle = match old {
            Some(old) if name(old) == name(self) => old.session.now(),
            // A policy's test is about the decision that follows its moves.
            _ if self.loaded.adviser.is_some() => self.session.now(),
            _ => 0,
        };
        // An error that lies ahead is reported when the user steps into it.
        let _ = self.advance(Until::End, cycle + PREVIEW_CYCLES, self.time_budget / 2);
        self.session.go_to(cycle.min(self.session.furthest()))?;
        let outcome = self.give_test_answers().map(|_| None);
        let mut outline = Outline::new(&self.loaded.config, self.loaded.adviser.as_ref());
        outline.test = self.test.as_ref().map(WatchedTest::result);
        let warnings = findings(&self.warnings());
        Ok(Reply::Opened(Box::new(Opened {
            progress: self.progress(outcome)?,
            is_short: false,
            outline,
            warnings,
        })))
    }

    fn give_test_answers(&mut self) -> Result<bool> {
        match &self.test {
            Some(test) => test.give_answers(&mut self.session),
            None => Ok(false),
        }
    }

    fn choices(&self) -> Vec<Choice> {
        self.session.inputs().filter_map(|(cycle, input)| Choice::new(cycle, input)).collect()
    }

    pub fn answer(&mut self, action: RunAction) -> Result<Reply> {
        let session = &mut self.session;
        let began = session.now();
        let is_animated = matches!(action, RunAction::Move { .. } | RunAction::Run { until: Until::Move });
        let outcome = match action {
            RunAction::Go { cycle } => session.go_back_to(cycle).map(|ended| ended.and_then(note_on_ending)),
            RunAction::Run { until } => self.advance(until, MAX_CYCLES_PER_RUN, self.time_budget),
            RunAction::Move { text } => self.play_move(text),
            RunAction::Answer { text } => self.answer_question(&text),
            RunAction::Why { text } => return Ok(Reply::Why { trees: why(session, &text)? }),
            RunAction::WhyNot { text } => return Ok(Reply::WhyNot { findings: why_not(session, &text)? }),
            RunAction::WhyFired { cycle } => {
                return Ok(Reply::Why { trees: vec![why_fired(session, cycle, MAX_DEPTH)?] });
            }
            RunAction::Filter { text } => {
                return Ok(Reply::Filtered { matching: filtered_facts(session, &text)? });
            }
            RunAction::Match { .. } if self.test.is_some() => {
                return Err(Error::usage("a test is being stepped through; leave it to play a match"));
            }
            RunAction::Heat => return Ok(Reply::Heat { heat: heat(session, self.loaded.adviser.as_ref())? }),
            RunAction::Match { games } => {
                return Ok(Reply::Match {
                    report: matches::play(&self.loaded, games, 2 * self.time_budget)?,
                });
            }
            RunAction::Test => {
                return Ok(Reply::Tests { tests: run_tests(&self.loaded, &self.own_files())? });
            }
        };
        let outcome = outcome.and_then(|note| self.give_test_answers().map(|_| note));
        self.rebuilt_from = None;
        let mut progress = self.progress(outcome)?;
        if is_animated {
            progress.cascade = self.session.paused_boards(began)?.into_iter().map(Drawing::new).collect();
        }
        Ok(Reply::Progress(Box::new(progress)))
    }

    fn play_move(&mut self, mut text: String) -> Result<Option<Note>> {
        if self.test.is_some() {
            return Err(Error::usage("a test makes its own moves; edit its `moves` line, or leave the test"));
        }
        if is_shortened(&text)
            && let Some(view) = self.session.game_view()?
        {
            text = whole_line(&text, view.position.legal_moves().iter().map(ToString::to_string));
        }
        let input = Input::Move(text);
        self.session.check_input(&input)?;
        self.session.give(input)?;
        self.advance(Until::Move, MAX_CYCLES_PER_RUN, self.time_budget)
    }

    fn answer_question(&mut self, text: &str) -> Result<Option<Note>> {
        let mut text = text.to_owned();
        if let Some((prompt, given)) = self.session.prompt()? {
            text = whole_line(&text, prompt.choices);
            if self.test.as_ref().is_some_and(|test| test.answers_question(&prompt.question)) {
                if given != Some(text.as_str()) {
                    return Err(Error::usage(
                        "the test gives this answer; edit its `answer` line, or leave the test",
                    ));
                }
                self.session.advance()?;
                return Ok(None);
            }
        }
        self.session.answer(&text)?;
        // The result is ignored: the next frame shows an ended run or a new question.
        self.session.advance()?;
        Ok(None)
    }

    fn advance(&mut self, until: Until, max_cycles: u64, time_limit: Duration) -> Result<Option<Note>> {
        let session = &mut self.session;
        let started = Instant::now();
        let last = session.now() + max_cycles;
        let mut has_moved = false;
        while session.now() < last && started.elapsed() < time_limit {
            match session.advance()? {
                StepResult::Stepped(step) => has_moved |= step.played.is_some() && !step.is_chance,
                StepResult::Ended(ended @ EndReason::Asking(_)) => {
                    let Some(test) = &self.test else { return Ok(note_on_ending(ended)) };
                    if !test.give_answers(session)? {
                        return Ok(None);
                    }
                }
                StepResult::Ended(ended) => return Ok(note_on_ending(ended)),
            }
            // Stop when a player is next to move. So chance's moves are played too, and at the end of a game so are
            // the policies' final runs.
            if until == Until::Move
                && has_moved
                && session.game_view()?.is_some_and(|table| table.mover.is_some())
            {
                return Ok(None);
            }
        }
        let rules = listing(session.busiest_rules(), "and");
        Ok(Some(format!("Paused, as this may be a runaway: {rules} kept firing.")))
    }

    /// An error in `outcome` is part of the answer, since the page shows the run at the point where it failed.
    fn progress(&self, outcome: Result<Option<Note>>) -> Result<Progress> {
        let (note, errors) = match outcome {
            Ok(note) => (note, Vec::new()),
            Err(error) => (None, findings(error.diagnostics())),
        };
        let recipe = Recipe {
            setup: self.loaded.setup.clone(),
            choices: self.choices(),
            moves: self.session.moves().to_vec(),
            cycle: self.session.now(),
        };
        let frame = Frame::new(&self.session)?;
        Ok(Progress {
            recipe,
            frame,
            timeline: Timeline::new(&self.session),
            cascade: Vec::new(),
            learnt: if self.test.is_some() { Vec::new() } else { book::learnt(&self.session, &self.books) },
            note,
            errors,
        })
    }

    /// The files that the user may be working on: the one that was opened, and the players' that are edited or not bundled.
    fn own_files(&self) -> Vec<String> {
        let setup = &self.loaded.setup;
        let mut files = vec![setup.main.clone()];
        for player in setup.seats.iter().chain(&setup.adviser) {
            let (name, _) = split_player(player);
            if name.ends_with(".rules") {
                files.push(name.to_owned());
            }
        }
        let mut programs = self.session.programs();
        if let Some(adviser) = &self.loaded.adviser
            && let Some(rules) = &adviser.rules
        {
            programs.push(rules.program.clone());
        }
        for program in &programs {
            for source in program.model.sources.iter() {
                if source.name.starts_with("rules/") && setup.edits.contains_key(&source.name) {
                    files.push(source.name.clone());
                }
            }
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let loader = &self.loaded.loader;
        let setup = &self.loaded.setup;
        let facts: Vec<_> = setup.facts.iter().filter_map(|name| loader.data(name).ok()).collect();
        let mut warnings = Vec::new();
        for name in self.own_files() {
            let Ok(file) = self.loaded.loader_of(&name).load_named(&name) else { continue };
            warnings.extend(file.warnings());
            if let Ok(lints) = file.lints(&facts, Data::default()) {
                warnings.extend(lints.into_iter().map(|(_, warning)| warning));
            }
        }
        warnings
    }
}

/// A pending question and the state of a game need no note, because the frame shows them.
fn note_on_ending(ended: EndReason) -> Option<Note> {
    match ended {
        EndReason::Quiet | EndReason::Halt => Some(format!("The run has ended: {ended}.")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_time_to_run_policies_a_game_still_comes_back_to_its_position() {
        let seats = vec!["block".to_owned(), "expert".to_owned()];
        let setup = Setup { main: "tictactoe".to_owned(), seed: "1".to_owned(), seats, ..Setup::default() };
        let mut old = Run::new(&Loader::new(), setup.clone(), Duration::MAX).unwrap();
        for _ in 0..4 {
            old.answer(RunAction::Run { until: Until::Move }).unwrap();
        }
        let recipe = old.progress(Ok(None)).unwrap().recipe;
        let facts = |run: &Run| run.session.position(None).unwrap().unwrap().facts();

        let exact = Run::repeat(&Loader::new(), recipe.clone(), Duration::MAX).unwrap();
        let out_of_time = Run::repeat(&Loader::new(), recipe.clone(), Duration::ZERO).unwrap();
        let mut edited = Run::new(&Loader::new(), setup, Duration::ZERO).unwrap();
        edited.open(Some(&old)).unwrap();
        assert_eq!(
            [exact.session.now(), out_of_time.session.now(), edited.session.now()],
            [recipe.cycle, 4, 4]
        );
        for run in [exact, out_of_time.seek(&recipe).unwrap().unwrap(), edited] {
            assert_eq!(facts(&run), facts(&old));
        }
    }
}
