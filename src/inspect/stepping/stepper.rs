//! A game, one firing at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use super::event_log::EventLog;
use super::run_config::Preparation;
use super::step::{SeatEvents, Step};
use crate::compile::Ties;
use crate::engine::{Event, EventSink, Options};
use crate::eval::{Machine, Stream, Verb};
use crate::game::{Game, Position, ReplaySetup, Script, Setup, seeds};
use crate::memory::Mark;
use crate::policy::{MoveScores, Player, Policy, PolicyRun};
use crate::source::{Error, ErrorKind, Result};

pub(crate) const RESIGN: &str = "resign";

/// The game loop as a state machine, which makes one cycle for each call of [`advance`](Self::advance).
///
/// A policy's rules can pause between firings, but the settling of a position cannot. So a move is first played
/// whole on a copy of the facts, and its firings are then shown one by one, by rolling that copy back along the
/// undo trail to where each began.
#[derive(Clone)]
pub(crate) struct GameStepper {
    /// While a move's firings are being shown, this is already past the move.
    pub position: Position,
    /// By seat. `None` is a human.
    pub players: Vec<Option<Player>>,
    pub phase: Phase,
    /// Once the game is over, each policy runs once more. The seats before this one have done so.
    pub seats_finished: usize,
    /// The moves of a record. They are made whatever the players decide, until the user changes something.
    pub(super) script: Script,
}

#[derive(Clone)]
pub(crate) enum Phase {
    /// Chance, a human or `random` is to move, or the game is over.
    Ready,
    /// A policy's rules are running.
    Deciding {
        seat: usize,
        policy_run: Box<PolicyRun>,
        /// The player's stream, as it was before the rules began.
        random: Stream,
    },
    /// The firings of a move are being shown.
    Settling {
        /// The facts as the last of the steps leaves them.
        machine: Arc<Machine>,
        /// The steps still to show, each with the undo trail's mark before it.
        steps: VecDeque<(Mark, Arc<Step>)>,
        /// The error that follows the last step.
        failure: Option<Error>,
    },
}

/// A move that is about to be played.
struct Choice {
    /// Its index among the legal moves. `None` is a resignation.
    index: Option<usize>,
    /// The end of the remark about it, as in ", as its rules chose".
    reason: String,
}

/// What came of giving a policy one cycle.
enum PolicyProgress {
    Stepped(Step),
    Chose(Choice),
}

impl Choice {
    fn new(index: Option<usize>, reason: &str) -> Self {
        Self { index, reason: reason.to_owned() }
    }
}

impl GameStepper {
    /// The game has the random streams that game `number` of a match with this seed would have.
    pub fn new(
        game: &Game,
        seats: &[Option<Policy>],
        setup: &Setup,
        seed: u64,
        number: u64,
        replay_setup: &ReplaySetup,
        prepare: Option<&Preparation>,
    ) -> Result<(Self, Vec<SeatEvents>)> {
        let log = EventLog::default();
        let mut position = Position::blank(game, seeds::game_stream(seed, number), log.sink_with_marks());
        let failure = match position.arrange(setup) {
            Ok(()) => None,
            // The user can step up to an error in the rules.
            Err(error) if matches!(error.kind(), ErrorKind::Run | ErrorKind::Limit) => Some(error),
            Err(error) => return Err(error),
        };
        let mut players = Vec::new();
        let mut events = Vec::new();
        if failure.is_none() {
            // In a match, each policy's `init` runs once, and sees the start of the first game.
            let first_start = if number > 0 && position.machine.random.was_used() {
                Some(Position::arranged(game, seeds::game_stream(seed, 0), EventSink::default(), setup)?)
            } else {
                None
            };
            let start = first_start.as_ref().unwrap_or(&position);
            for (seat, policy) in seats.iter().enumerate() {
                let Some(policy) = policy else {
                    players.push(None);
                    continue;
                };
                let entrant = replay_setup.seating.get(seat).copied().unwrap_or(seat);
                let (mut player, init_events) =
                    new_player(policy, start, seeds::entrant_seed(seed, entrant))?;
                player.random = seeds::seat_stream(seed, number, seat);
                if let Some(prepare) = prepare {
                    prepare(&mut player)?;
                }
                players.push(Some(player));
                events.push(SeatEvents {
                    #[cfg(feature = "cli")]
                    seat: Some(seat),
                    events: init_events,
                });
            }
            if let Some(moves) = &setup.moves {
                position.play_written(moves)?;
            }
        }
        let sink = std::mem::take(&mut position.sink);
        let machine = position.machine.clone();
        let script = replay_setup.script.clone();
        let mut stepper = Self { position, players, phase: Phase::Ready, seats_finished: 0, script };
        let game_events = stepper.queue_steps(machine, sink, log.into_events(), failure);
        events.insert(
            0,
            SeatEvents {
                #[cfg(feature = "cli")]
                seat: None,
                events: game_events,
            },
        );
        Ok((stepper, events))
    }

    /// Makes each firing a step to show, and returns the events before the first. `sink` has the firings' marks.
    fn queue_steps(
        &mut self,
        machine: Machine,
        sink: EventSink,
        events: Vec<Event>,
        failure: Option<Error>,
    ) -> Vec<Event> {
        let mut marks = sink.marks.unwrap_or_default().into_iter();
        let mut before_first = Vec::new();
        let mut steps = Vec::<(Mark, Step)>::new();
        for event in events {
            let has_mark = matches!(event, Event::Init(_) | Event::Fired(_) | Event::Moved(..));
            if has_mark
                && let Some((_, mark)) = marks.next()
                && !matches!(event, Event::Init(_))
            {
                let played =
                    if let Event::Moved(chosen, _) = &event { Some(chosen.to_string()) } else { None };
                steps.push((mark, Step { events: vec![event], played, ..Step::default() }));
            } else if let Some((_, step)) = steps.last_mut() {
                step.events.push(event);
            } else {
                before_first.push(event);
            }
        }
        let unshown = marks.len();
        if unshown > 0
            && let Some((_, step)) = steps.last_mut()
        {
            step.remark = Some(format!("{unshown} more firings follow, which are too many to step through"));
        }
        let steps = steps.into_iter().map(|(mark, step)| (mark, Arc::new(step))).collect();
        self.phase = Phase::Settling { machine: Arc::new(machine), steps, failure };
        self.start_next_phase();
        before_first
    }

    /// Changes the position twice: by `on_copy` on a copy of its facts, which gives the steps to show, and then by
    /// `on_position` in earnest. Returns the events before the first step.
    pub(super) fn change_position(
        &mut self,
        on_copy: impl FnOnce(&Position, &mut Machine, &mut EventSink) -> Result<()>,
        on_position: impl FnOnce(&mut Position) -> Result<()>,
    ) -> Vec<Event> {
        let mut machine = self.position.machine.clone();
        let log = EventLog::default();
        let mut sink = log.sink_with_marks();
        let mut result = on_copy(&self.position, &mut machine, &mut sink);
        if result.is_ok() {
            result = on_position(&mut self.position);
        }
        self.position.sink.printed.clear();
        self.queue_steps(machine, sink, log.into_events(), result.err())
    }

    /// Once nothing is left to show, starts the run of the next policy that is due.
    fn start_next_phase(&mut self) {
        if let Phase::Settling { steps, failure, .. } = &self.phase
            && (!steps.is_empty() || failure.is_some())
        {
            return;
        }
        self.phase = Phase::Ready;
        let seats_due = if self.position.is_over() {
            self.seats_finished..self.players.len()
        } else if self.position.is_chance_due() {
            return;
        } else {
            self.position.turn()..self.position.turn() + 1
        };
        for seat in seats_due {
            let Some(Player { runner: Some(runner), random, .. }) = &mut self.players[seat] else { continue };
            let before = random.clone();
            self.phase = match runner.begin(&self.position, seat, random) {
                Ok(policy_run) => Phase::Deciding { seat, policy_run: Box::new(policy_run), random: before },
                Err(error) => Phase::Settling {
                    machine: Arc::new(self.position.machine.clone()),
                    steps: VecDeque::new(),
                    failure: Some(error),
                },
            };
            return;
        }
    }

    /// Makes one cycle: a firing of the game's rules, a firing of a policy's, or a move.
    /// There is none if the game has ended, or a human is to move.
    pub fn advance(&mut self) -> Result<Option<Step>> {
        if let Phase::Settling { steps, failure, .. } = &mut self.phase {
            let Some((_, step)) = steps.pop_front() else {
                return Err(failure.clone().expect("this phase ends when it has no step and no failure"));
            };
            self.start_next_phase();
            return Ok(Some(Arc::unwrap_or_clone(step)));
        }
        if self.script.ends_in_a_draw_at(&self.position) {
            return Ok(None);
        }
        let recorded = self.script.next(&self.position);
        let turn = self.position.turn();
        let mut choice = if let Phase::Deciding { seat, .. } = self.phase {
            match self.advance_policy(seat)? {
                PolicyProgress::Stepped(step) => return Ok(Some(step)),
                PolicyProgress::Chose(choice) => choice,
            }
        } else if self.position.is_over() {
            return Ok(None);
        } else if self.position.is_chance_due() {
            Choice::new(Some(self.position.legal.draw(&mut self.position.machine.random)), "")
        } else if let Some(Some(player)) = self.players.get_mut(turn)
            && player.policy.external.is_none()
        {
            Choice::new(Some(player.random.below(self.position.legal.list.len())), "")
        } else if let Some(recorded) = recorded {
            Choice::new(recorded, ", as recorded")
        } else {
            return Ok(None);
        };
        if let Some(recorded) = recorded
            && recorded != choice.index
        {
            let own = match choice.index {
                Some(index) => format!("play {}", self.position.export(&self.position.legal.list[index])),
                None => RESIGN.to_owned(),
            };
            choice.reason = format!(", as recorded; here it would {own}{}", choice.reason);
            choice.index = recorded;
        }
        self.play_choice(choice).map(Some)
    }

    /// Plays a move, and gives its first step.
    fn play_choice(&mut self, choice: Choice) -> Result<Step> {
        let is_chance = self.position.is_chance_due();
        let mover = if is_chance { "chance".to_owned() } else { self.title(self.position.turn()) };
        #[cfg(feature = "cli")]
        let decider = self.deciding_seat();
        let events = self.play(choice.index);
        let mut step = Step::default();
        let mut action = "resigns".to_owned();
        if choice.index.is_none() {
            step.events = events;
            step.played = Some(RESIGN.to_owned());
        } else if let Some(first) = self.advance()? {
            step = first;
            if let Some(played) = &step.played {
                action = format!("plays {played}");
            }
        }
        let remark = Some(format!("{mover} {action}{}", choice.reason));
        Ok(Step {
            remark,
            #[cfg(feature = "cli")]
            decider,
            #[cfg(feature = "cli")]
            is_chance,
            ..step
        })
    }

    /// Fires one of a policy's rules. If none is left, the policy searches and chooses its move.
    fn advance_policy(&mut self, seat: usize) -> Result<PolicyProgress> {
        let Phase::Deciding { policy_run, .. } = &mut self.phase else {
            unreachable!("a policy is deciding")
        };
        let Some(Player { runner: Some(runner), random, .. }) = &mut self.players[seat] else {
            unreachable!("only a player with rules decides")
        };
        let log = EventLog::default();
        if runner.fire(policy_run, &mut log.sink(), |_, _| {})? {
            let step = Step {
                #[cfg(feature = "cli")]
                seat: Some(seat),
                events: log.into_events(),
                ..Step::default()
            };
            return Ok(PolicyProgress::Stepped(step));
        }
        if self.position.is_over() {
            let remark = Some(format!("{} has looked at the result", self.title(seat)));
            self.seats_finished = seat + 1;
            self.start_next_phase();
            return Ok(PolicyProgress::Stepped(Step { remark, ..Step::default() }));
        }
        runner.search(&self.position, &mut policy_run.move_scores)?;
        let ties = runner.referee.policy().ties;
        let index = policy_run.move_scores.pick(ties, random);
        let reason = reason_for_choice(&policy_run.move_scores, index, ties);
        Ok(PolicyProgress::Chose(Choice { index, reason }))
    }

    /// Fires up to `max` of the deciding policy's rules, and says how many fired.
    pub fn fire_policy_rules(&mut self, max: u64, sink: &mut EventSink) -> Result<u64> {
        let mut firings = 0;
        if let Phase::Deciding { seat, policy_run, .. } = &mut self.phase
            && let Some(Player { runner: Some(runner), .. }) = &mut self.players[*seat]
        {
            while firings < max && runner.fire(policy_run, sink, |_, _| {})? {
                firings += 1;
            }
        }
        Ok(firings)
    }

    /// Plays the legal move with this index, or resigns for `None`.
    pub(super) fn play(&mut self, index: Option<usize>) -> Vec<Event> {
        match index {
            Some(index) => self.change_position(
                |position, machine, sink| {
                    position.referee.advance(machine, sink, &position.legal.list[index], None)
                },
                |position| position.play_listed(index),
            ),
            None => self.change_position(
                |position, machine, sink| {
                    position.referee.declare(machine, sink, Verb::Lose, position.turn())
                },
                Position::resign,
            ),
        }
    }
}

/// A player that has run its `init`, and the events of that.
fn new_player(policy: &Policy, start: &Position, seed: u64) -> Result<(Player, Vec<Event>)> {
    let log = EventLog::default();
    let options = Options { listener: log.sink().listener, ..Options::new().seed(seed) };
    let mut player = Player::with_options(policy, start, options)?;
    player.sink = EventSink::default();
    Ok((player, log.into_events()))
}

fn reason_for_choice(scores: &MoveScores, chosen: Option<usize>, ties: Ties) -> String {
    match scores.verdict {
        Some((Verb::Choose, _)) => return ", as its rules chose".to_owned(),
        Some((Verb::Resign, _)) => return String::new(),
        _ => {}
    }
    if scores.search_result.is_some() {
        return ", as its search found best".to_owned();
    }
    let tied = scores.finalists(Ties::Random).len();
    let best = chosen.map_or(0.0, |index| scores.scores[index]);
    match ties {
        _ if tied == 1 => format!(", which has the best score, {best}"),
        Ties::First => format!(", the first of {tied} moves that score {best}"),
        Ties::Random => format!(", drawn from {tied} moves that score {best}"),
    }
}
