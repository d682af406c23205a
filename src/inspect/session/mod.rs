//! The debugger's session: a run that can be stepped forwards and backwards.

mod breakpoint;
#[cfg(feature = "studio")]
mod cycle_summary;
#[cfg(feature = "studio")]
mod game_view;
mod goals;
mod inputs;
#[cfg(feature = "studio")]
mod pauses;
mod reload;
mod saved_states;
mod seat_log;
mod seat_view;
mod transcript;
mod why;
mod why_not;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use breakpoint::Breakpoint;
#[cfg(feature = "studio")]
pub(crate) use cycle_summary::CycleSummary;
#[cfg(feature = "studio")]
pub(crate) use game_view::GameView;

use super::censor::Censor;
use super::journal::{EventPhase, Journal};
use super::snapshot::{Answer, Snapshot};
use super::stepping::{EndReason, GameStepper, Input, RunConfig, RunState, SeatEvents, Step, StepResult};
use crate::compile::Compiled;
use crate::engine::{ConflictSet, Engine, Event};
use crate::eval::check_headroom;
use crate::game::Position;
use crate::source::{Error, Result, Source};
use crate::value::Fact;
use saved_states::SavedStates;
use seat_log::SeatLog;
use transcript::{Decision, Transcript};

/// A time-travel debugger that works by checkpoint and replay.
///
/// A run depends only on its seed and on the user's inputs. So the session saves a copy of the run now and then,
/// and goes back by replaying from the nearest copy. Its journal records what happened, for `why`.
///
/// A cycle is one firing, or in a game one move. "At cycle n" is after n cycles, and after any input given there.
pub(crate) struct Session {
    run_state: RunState,
    now: u64,
    /// The cycle at which the session began, which is after the moves of its setup.
    first: u64,
    inputs: BTreeMap<u64, Vec<Input>>,
    saved_states: SavedStates,
    journal: Journal,
    transcript: Transcript,
    /// By seat. It is empty unless this is a game that hides anything.
    seat_logs: Vec<SeatLog>,
    /// The seat whose view is asked for. `None` shows everything.
    viewer: Option<usize>,
    /// The journal's size when it was last checked against the limit on memory.
    bytes_checked: usize,
    /// What the `init` blocks printed, each line with the seat of its policy.
    printed_by_init: Vec<(Option<usize>, String)>,
}

/// The answer to a question that may have been about a policy's own facts.
pub(crate) struct AnswerAtCycle<T> {
    pub answer: T,
    /// The cycle that the answer is from, if the question made sense only in an earlier decision.
    pub earlier_cycle: Option<u64>,
}

impl Session {
    pub fn new(config: &RunConfig, seed: u64) -> Result<Self> {
        let (run_state, opening) = RunState::new(config, seed)?;
        let mut seat_logs = Vec::new();
        if let RunConfig::Game { game, .. } = config
            && game.0.hides_anything()
        {
            for seat in 0..game.players().len() {
                seat_logs.push(SeatLog::new(Censor::new(game, seat)));
            }
        }
        let first = run_state.cycles_of_setup(config);
        Self::begin(run_state, opening, seat_logs, first)
    }

    /// The session of a blank engine, which `start` gives its first facts.
    pub fn of_engine(engine: Engine, start: impl FnOnce(&mut Engine) -> Result<()>) -> Result<Self> {
        let (run_state, opening) = RunState::of_engine(engine, start)?;
        Self::begin(run_state, opening, Vec::new(), 0)
    }

    fn begin(
        run_state: RunState,
        opening: Vec<SeatEvents>,
        mut seat_logs: Vec<SeatLog>,
        first: u64,
    ) -> Result<Self> {
        let mut journal = Journal::default();
        let mut transcript = Transcript::default();
        let mut printed_by_init = Vec::new();
        for part in opening {
            transcript.record_output(0, &part.events);
            journal.record_changes(0, part.seat, &part.events, EventPhase::Start);
            for log in &mut seat_logs {
                log.record_between(0, part.seat, &part.events, EventPhase::Start);
            }
            for event in part.events {
                if let Event::Init(firing) = event {
                    printed_by_init.extend(firing.printed.into_iter().map(|line| (part.seat, line)));
                }
            }
        }
        let mut session = Self {
            saved_states: SavedStates::new(run_state.clone()),
            first,
            run_state,
            now: 0,
            inputs: BTreeMap::new(),
            journal,
            transcript,
            seat_logs,
            viewer: None,
            bytes_checked: 0,
            printed_by_init,
        };
        session.go_to(session.first)?;
        Ok(session)
    }

    /// What the `init` blocks printed.
    pub fn printed_by_init(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (seat, line) in &self.printed_by_init {
            if seat.is_none_or(|seat| self.shows_policy_of(seat)) {
                lines.push(line.clone());
            }
        }
        lines
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// The last cycle that has been reached, and not since forgotten.
    pub fn furthest(&self) -> u64 {
        self.journal.len()
    }

    /// Makes one cycle, or says why there is none. After an error the session stays where it was.
    pub fn advance(&mut self) -> Result<StepResult> {
        let is_new = self.now == self.journal.len();
        if is_new {
            self.check_journal_size()?;
        }
        let Some(mut step) = self.run_state.advance().map_err(|error| self.seen_error(error))? else {
            return Ok(StepResult::Ended(self.run_state.why_ended()));
        };
        self.now += 1;
        step.cycle = self.now;
        if is_new {
            self.record(&step);
        }
        self.run_state.apply_all(inputs_at(&self.inputs, self.now))?;
        // A decision may have taken a search, which is too slow to replay.
        if step.decider.is_some() {
            self.saved_states.save(self.now, &self.run_state);
        } else {
            self.saved_states.save_if_due(self.now, &self.run_state);
        }
        Ok(StepResult::Stepped(step))
    }

    fn record(&mut self, step: &Step) {
        self.transcript.record(step, &mut self.journal);
        if let Some(stepper) = self.run_state.stepper() {
            for log in &mut self.seat_logs {
                log.record(step, stepper);
            }
        }
    }

    /// The journal grows with every new cycle, and counts toward the limit on memory.
    fn check_journal_size(&mut self) -> Result<()> {
        const GROWTH_BETWEEN_CHECKS: usize = 2 << 20;
        let mut bytes = self.journal.bytes_used() + self.transcript.bytes_printed;
        for log in &self.seat_logs {
            bytes += log.journal.bytes_used() + log.transcript.bytes_printed;
        }
        if bytes > self.bytes_checked + GROWTH_BETWEEN_CHECKS {
            self.programs()[0].model.limits.check_memory(bytes)?;
            check_headroom(bytes)?;
            self.bytes_checked = bytes;
        }
        Ok(())
    }

    /// Goes to any cycle, or says why the run ends before it. Later inputs are kept, and are repeated on the way forward.
    pub fn go_to(&mut self, cycle: u64) -> Result<Option<EndReason>> {
        let known = cycle.min(self.journal.len());
        if known != self.now {
            self.run_state = self.state_at(known)?.into_owned();
            self.now = known;
        }
        while self.now < cycle {
            if let StepResult::Ended(ended) = self.advance()? {
                return Ok(Some(ended));
            }
        }
        Ok(None)
    }

    /// Goes on through a recorded game until a player is to make the move with this number.
    pub fn go_before_move(&mut self, number: usize) -> Result<()> {
        let Some(stepper) = self.run_state.stepper() else { return Ok(()) };
        // This finds out at little cost whether there is such a move.
        stepper.clone().go_before_move(number)?;
        let has_arrived = |stepper: &GameStepper| stepper.move_number() == number && stepper.is_player_due();
        while !self.run_state.stepper().is_some_and(has_arrived) {
            if let StepResult::Ended(_) = self.advance()? {
                break;
            }
        }
        Ok(())
    }

    /// `cycle` must have been reached before. The present state is borrowed, and any other is replayed.
    fn state_at(&self, cycle: u64) -> Result<Cow<'_, RunState>> {
        if cycle == self.now {
            return Ok(Cow::Borrowed(&self.run_state));
        }
        let (mut start, saved) = self.saved_states.at_or_before(cycle);
        let mut run_state;
        if (start..cycle).contains(&self.now) {
            start = self.now;
            run_state = self.run_state.clone();
        } else {
            run_state = saved.clone();
            // Only the state of cycle 0 is saved without its inputs.
            if start == 0 {
                run_state.apply_all(inputs_at(&self.inputs, 0))?;
            }
        }
        for next in start + 1..=cycle {
            self.replay_cycle(&mut run_state, next)?;
        }
        Ok(Cow::Owned(run_state))
    }

    /// Takes `run_state` from the cycle before this one to this one.
    fn replay_cycle(&self, run_state: &mut RunState, cycle: u64) -> Result<()> {
        run_state.advance_again()?;
        run_state.apply_all(inputs_at(&self.inputs, cycle))
    }

    /// The moment that a question is about: `now`, if `check` accepts the question there. A policy's names make
    /// sense only while it decides, so otherwise it is the end of the latest decision in which `check` does.
    fn state_for_question<T>(
        &self,
        now: u64,
        check: impl Fn(&mut Snapshot) -> Result<T>,
    ) -> Result<(u64, Cow<'_, RunState>)> {
        let run_state = self.state_at(now)?;
        let Err(mut error) = check(&mut self.seen_snapshot(&run_state)?) else { return Ok((now, run_state)) };
        let deciding_seat = self.seen_decider(&run_state);
        let mut seats_tried = Vec::new();
        for decision in self.seen_transcript().decisions.iter().rev() {
            if decision.end >= now || seats_tried.contains(&decision.seat) {
                continue;
            }
            seats_tried.push(decision.seat);
            let cycle = self.last_open_cycle(decision)?;
            let earlier = self.state_at(cycle)?;
            match check(&mut earlier.snapshot()) {
                Ok(_) => return Ok((cycle, earlier)),
                // A policy knows more names than its game does, so its error has the better suggestion.
                Err(other) if deciding_seat.is_none() => error = other,
                Err(_) => {}
            }
        }
        if let Some(stepper) = run_state.stepper() {
            let is_yet_to_decide = |seat| {
                stepper.runner(seat).is_some() && !seats_tried.contains(&seat) && deciding_seat != Some(seat)
            };
            let (shown, unseen): (Vec<usize>, Vec<usize>) = (0..stepper.players.len())
                .filter(|&seat| is_yet_to_decide(seat))
                .partition(|&seat| self.shows_policy_of(seat));
            if !unseen.is_empty() {
                error = error.with_note("another player's policy is not in this view");
            }
            if !shown.is_empty() {
                error =
                    error.with_note("a policy's own rules and facts can be asked about once it is its turn");
            }
        }
        Err(error)
    }

    /// The last cycle of a decision at which no firing had ended it.
    fn last_open_cycle(&self, decision: &Decision) -> Result<u64> {
        let was_ended = self.state_at(decision.end)?.ending().is_some();
        Ok(if was_ended { decision.end - 1 } else { decision.end })
    }

    /// The cycle that `at` names, or the present one.
    fn reached(&self, at: Option<u64>) -> Result<u64> {
        let cycle = at.unwrap_or(self.now);
        let last = self.journal.len();
        if cycle > last {
            return Err(Error::usage(format!(
                "the run has not reached cycle {cycle}; the furthest is {last}"
            )));
        }
        Ok(cycle)
    }

    /// The present moment, or any that has been reached.
    pub fn snapshot(&self, at: Option<u64>) -> Result<Snapshot> {
        self.seen_snapshot(&*self.state_at(self.reached(at)?)?)
    }

    /// The first `max` activations that wait to fire.
    pub fn agenda(&self, max: usize, at: Option<u64>) -> Result<ConflictSet> {
        let run_state = self.state_at(self.reached(at)?)?;
        if !self.shows_agenda_of(&run_state) {
            return Err(self.refusal("what waits to fire here"));
        }
        if run_state.ending().is_some() {
            return Ok(ConflictSet::default());
        }
        run_state.snapshot().agenda(max)
    }

    pub fn facts_matching(&self, pattern: &Arc<Source>, at: Option<u64>) -> Result<AnswerAtCycle<Vec<Fact>>> {
        let asked = self.reached(at)?;
        let (cycle, run_state) = self.state_for_question(asked, |snapshot| snapshot.fact_pattern(pattern))?;
        let mut snapshot = self.seen_snapshot(&run_state)?;
        let answer = snapshot.facts_matching(pattern)?;
        if answer.is_empty() {
            self.check_absence(&mut snapshot, pattern, &run_state)?;
        }
        Ok(AnswerAtCycle { answer, earlier_cycle: (cycle != asked).then_some(cycle) })
    }

    /// The first `max` matches of some conditions.
    pub fn query(&self, text: &Arc<Source>, at: Option<u64>, max: usize) -> Result<AnswerAtCycle<Answer>> {
        let asked = self.reached(at)?;
        let (cycle, run_state) = self.state_for_question(asked, |snapshot| snapshot.question(text))?;
        let mut snapshot = self.seen_snapshot(&run_state)?;
        self.check_question(&snapshot.question(text)?, &run_state)?;
        let answer = snapshot.query(text, max)?;
        Ok(AnswerAtCycle { answer, earlier_cycle: (cycle != asked).then_some(cycle) })
    }

    /// The rules that have fired most often lately, which are the likely cause of a runaway.
    pub fn busiest_rules(&self) -> Vec<&str> {
        const WINDOW: usize = 1_000;
        const MAX_RULES: usize = 3;
        let mut counts = BTreeMap::<&str, usize>::new();
        let journal = self.seen_journal();
        for name in (1..=self.now).rev().take(WINDOW).filter_map(|cycle| journal.rule_name(cycle)) {
            *counts.entry(name).or_default() += 1;
        }
        let mut rules: Vec<&str> = counts.keys().copied().collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(counts[rule]));
        rules.truncate(MAX_RULES);
        rules
    }

    /// The program; or the game, and then each policy on top of it.
    pub fn programs(&self) -> Vec<Arc<Compiled>> {
        self.run_state.programs()
    }

    /// A game's position at a cycle. While a move settles, only the position's facts are of that cycle.
    pub fn position(&self, at: Option<u64>) -> Result<Option<Position>> {
        Ok(self.state_at(self.reached(at)?)?.stepper().map(|stepper| self.seen_position(stepper)))
    }

    /// Whether a move has been given or played whose firings are still to come.
    pub fn is_settling(&self) -> bool {
        self.run_state.stepper().is_some_and(GameStepper::is_settling)
    }

    /// What a game is doing, as in "x (block) is deciding". `None` for a program.
    pub fn situation(&self) -> Option<String> {
        self.run_state.stepper().map(GameStepper::situation)
    }
}

fn inputs_at(inputs: &BTreeMap<u64, Vec<Input>>, cycle: u64) -> &[Input] {
    inputs.get(&cycle).map_or(&[], Vec::as_slice)
}
