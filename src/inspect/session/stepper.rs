//! A game, one firing at a time.
//!
//! Settling cannot pause, so a move is rehearsed whole on a copy of the facts, and its firings are then
//! shown one by one by rolling that copy back to where each began.

use std::collections::VecDeque;
use std::sync::Arc;

use super::run_state::{Ended, Heard, Step, hearing};
use crate::compile::{Class, Compiled, Owner, Ties};
use crate::data::import_fact;
use crate::engine::{Event, EventSink, Options};
use crate::eval::{Machine, Stream, Verb};
use crate::game::{Game, Moves, Position, ReplaySetup, Script, Setup, seeds};
use crate::memory::{FactRef, Mark};
use crate::policy::{Player, Policy, PolicyRun};
use crate::source::{Error, ErrorKind, Result};
use crate::value::Fact;

pub(super) const RESIGN: &str = "resign";

#[derive(Clone)]
pub(crate) struct GameStepper {
    /// While a move is shown, this is already past it.
    pub position: Position,
    /// `None` is a human.
    pub players: Vec<Option<Player>>,
    pub phase: Phase,
    /// How many seats have had their last run.
    pub finished: usize,
    /// Its moves are made whatever the players decide, until the user changes something.
    script: Script,
}

#[derive(Clone)]
pub(crate) enum Phase {
    /// Chance, a human or `random` is to move, or all is over.
    Ready,
    /// A policy's rules are running. Its stream was `random` before they began.
    Thinking { seat: usize, policy_run: Box<PolicyRun>, random: Stream },
    /// `machine` is as the last of the steps leaves it.
    Showing { machine: Arc<Machine>, steps: VecDeque<(Mark, Arc<Step>)>, failure: Option<Error> },
}

impl GameStepper {
    /// `name` is the seed and the game's number, which give the streams that a match would.
    pub fn new(
        game: &Game,
        seats: &[Option<Policy>],
        setup: &Setup,
        [seed, number]: [u64; 2],
        replay_setup: &ReplaySetup,
        prepare: &dyn Fn(&mut Player) -> Result<()>,
    ) -> Result<(Self, Vec<Heard>, u64)> {
        let mut position = Position::blank(game, seeds::game_stream(seed, number), EventSink::default());
        let mut players = Vec::new();
        let mut inits = Vec::new();
        let (started, events) = hearing(|sink| {
            position.sink = EventSink { marks: Some(Vec::new()), ..sink };
            match position.arrange(setup) {
                Err(error) if matches!(error.kind(), ErrorKind::Run | ErrorKind::Limit) => {
                    return Ok((Some(error), false));
                }
                arranged => arranged?,
            }
            // In a match, each policy's `init` runs once, and sees the start of the first game.
            let first_start = (number > 0 && position.machine.random.was_used())
                .then(|| Position::arranged(game, seeds::game_stream(seed, 0), EventSink::default(), setup))
                .transpose()?;
            for (seat, policy) in seats.iter().enumerate() {
                let start = first_start.as_ref().unwrap_or(&position);
                let entrant = *replay_setup.seating.get(seat).unwrap_or(&seat);
                let (player, events) = hearing(|sink| {
                    let options = Options {
                        listener: sink.listener,
                        ..Options::new().seed(seeds::entrant_seed(seed, entrant))
                    };
                    policy.as_ref().map(|policy| Player::with_options(policy, start, options)).transpose()
                });
                let mut player = player?;
                if let Some(player) = &mut player {
                    player.sink = EventSink::default();
                    player.random = seeds::seat_stream(seed, number, seat);
                    prepare(player)?;
                }
                players.push(player);
                inits.push((Some(seat), events));
            }
            setup.moves.iter().try_for_each(|moves| position.play_written(moves))?;
            Ok::<_, Error>((None, setup.moves.is_some()))
        });
        let (failure, has_moves) = started?;
        let marks = std::mem::take(&mut position.sink).marks.unwrap_or_default();
        let machine = position.machine.clone();
        let mut stepper =
            Self { position, players, phase: Phase::Ready, finished: 0, script: replay_setup.script.clone() };
        inits.insert(
            0,
            (None, stepper.show(machine, marks.into_iter().map(|(_, mark)| mark), events, failure)),
        );
        let given = match &stepper.phase {
            Phase::Showing { steps, .. } if has_moves => steps.len() as u64,
            _ => 0,
        };
        Ok((stepper, inits, given))
    }

    /// Makes each firing a step to show, and returns the events before the first.
    fn show(
        &mut self,
        machine: Machine,
        mut marks: impl Iterator<Item = Mark>,
        events: Vec<Event>,
        failure: Option<Error>,
    ) -> Vec<Event> {
        let mut preamble = Vec::new();
        let mut steps = Vec::<(Mark, Step)>::new();
        for event in events {
            let mark = matches!(event, Event::Init(_) | Event::Fired(_) | Event::Moved(..))
                .then(|| marks.next())
                .flatten();
            let played = if let Event::Moved(chosen, _) = &event { Some(chosen.to_string()) } else { None };
            match (mark.filter(|_| !matches!(event, Event::Init(_))), steps.last_mut()) {
                (Some(mark), _) => {
                    steps.push((mark, Step { events: vec![event], played, ..Step::default() }))
                }
                (None, Some((_, step))) => step.events.push(event),
                (None, None) => preamble.push(event),
            }
        }
        if let (Some((_, step)), unshown @ 1..) = (steps.last_mut(), marks.count()) {
            step.remark = Some(format!("{unshown} more firings follow, which are too many to step through"));
        }
        let steps = steps.into_iter().map(|(mark, step)| (mark, Arc::new(step))).collect();
        self.phase = Phase::Showing { machine: Arc::new(machine), steps, failure };
        self.move_on();
        preamble
    }

    /// Runs `act` on a copy of the position, to be shown, and then on the position itself.
    fn rehearse(
        &mut self,
        act: impl Fn(&Position, &mut Machine, &mut EventSink) -> Result<()>,
        commit: impl FnOnce(&mut Position) -> Result<()>,
    ) -> Vec<Event> {
        let mut machine = self.position.machine.clone();
        let ((result, marks), events) = hearing(|sink| {
            let mut sink = EventSink { marks: Some(Vec::new()), ..sink };
            (act(&self.position, &mut machine, &mut sink), sink.marks.unwrap_or_default())
        });
        let failure = result.and_then(|()| commit(&mut self.position)).err();
        self.position.sink.printed.clear();
        self.show(machine, marks.into_iter().map(|(_, mark)| mark), events, failure)
    }

    /// Once all is shown, starts the next policy's run.
    fn move_on(&mut self) {
        if matches!(&self.phase, Phase::Showing { steps, failure, .. } if !steps.is_empty() || failure.is_some())
        {
            return;
        }
        self.phase = Phase::Ready;
        let due = match self.position.is_over() {
            true => self.finished..self.players.len(),
            false if self.position.is_chance_due() => 0..0,
            false => self.position.turn()..self.position.turn() + 1,
        };
        for seat in due {
            let Some(Player { runner: Some(runner), random, .. }) = &mut self.players[seat] else { continue };
            let before = random.clone();
            self.phase = match runner.begin(&self.position, seat, random) {
                Ok(policy_run) => Phase::Thinking { seat, policy_run: Box::new(policy_run), random: before },
                Err(error) => Phase::Showing {
                    machine: Arc::new(self.position.machine.clone()),
                    steps: VecDeque::new(),
                    failure: Some(error),
                },
            };
            return;
        }
    }

    pub fn advance(&mut self) -> Result<Result<Step, Ended>> {
        let turn = self.position.turn();
        let count = self.position.legal.list.len();
        if !self.is_settling() && self.script.ends_in_a_draw_at(&self.position) {
            return Ok(Err(Ended::GameOver("it was drawn by `--draw-after`".to_owned())));
        }
        let recorded = if self.is_settling() { None } else { self.script.next(&self.position) };
        let (picked, why, decider) = match (&mut self.phase, &mut self.players.get_mut(turn)) {
            (Phase::Showing { steps, failure, .. }, _) => {
                let Some((_, step)) = steps.pop_front() else {
                    return Err(failure.clone().expect("nothing else is left to show"));
                };
                self.move_on();
                return Ok(Ok(Arc::unwrap_or_clone(step)));
            }
            (&mut Phase::Thinking { seat, .. }, _) => match self.think(seat)? {
                Ok(step) => return Ok(Ok(step)),
                Err((picked, why)) => (picked, why, Some(seat)),
            },
            _ if self.position.is_over() => return Ok(Err(Ended::GameOver(self.result()))),
            _ if self.position.is_chance_due() => {
                (Some(self.position.legal.draw(&mut self.position.machine.random)), String::new(), None)
            }
            (_, Some(Some(player))) if player.policy.external.is_none() => {
                (Some(player.random.below(count)), String::new(), None)
            }
            _ => match recorded {
                Some(recorded) => (recorded, ", as recorded".to_owned(), None),
                None => return Ok(Err(Ended::HumanToMove(self.name(turn)))),
            },
        };
        let (picked, why) = match recorded.filter(|&recorded| recorded != picked) {
            Some(recorded) => {
                let own = picked.map(|place| self.position.export(&self.position.legal.list[place]));
                let own = own.map_or(RESIGN.to_owned(), |own| format!("play {own}"));
                (recorded, format!(", as recorded; here it would {own}{why}"))
            }
            None => (picked, why),
        };
        let is_chance = self.position.is_chance_due();
        let mover = if is_chance { "chance".to_owned() } else { self.title(turn) };
        let events = self.play(picked);
        let step = match picked {
            Some(_) => self.advance()?.unwrap_or_default(),
            None => Step { events, played: Some(RESIGN.to_owned()), ..Step::default() },
        };
        let deed = step
            .played
            .as_ref()
            .filter(|_| picked.is_some())
            .map_or("resigns".to_owned(), |played| format!("plays {played}"));
        Ok(Ok(Step { remark: Some(format!("{mover} {deed}{why}")), decider, is_chance, ..step }))
    }

    /// One cycle of a policy; or else its move and the reason for it.
    fn think(&mut self, seat: usize) -> Result<Result<Step, (Option<usize>, String)>> {
        let (Phase::Thinking { policy_run, .. }, Some(Player { runner: Some(runner), random, .. })) =
            (&mut self.phase, &mut self.players[seat])
        else {
            unreachable!("only a policy thinks")
        };
        let (has_fired, events) = hearing(|mut sink| runner.fire(policy_run, &mut sink, |_, _| {}));
        if has_fired? {
            return Ok(Ok(Step { seat: Some(seat), events, ..Step::default() }));
        }
        if self.position.is_over() {
            let remark = Some(format!("{} has looked at the result", self.title(seat)));
            self.finished = seat + 1;
            self.move_on();
            return Ok(Ok(Step { remark, ..Step::default() }));
        }
        runner.search(&self.position, &mut policy_run.move_scores)?;
        let move_scores = &policy_run.move_scores;
        let ties = runner.referee.policy().ties;
        let tied = move_scores.finalists(Ties::Random).len();
        let picked = move_scores.pick(ties, random);
        let best = picked.map_or(0.0, |place| move_scores.scores[place]);
        let why = match (move_scores.verdict, tied, ties) {
            (Some((Verb::Choose, _)), ..) => ", as its rules chose".to_owned(),
            (Some((Verb::Resign, _)), ..) => String::new(),
            _ if move_scores.findings.is_some() => ", as its search found best".to_owned(),
            (_, 1, _) => format!(", which has the best score, {best}"),
            (_, _, Ties::First) => format!(", the first of {tied} moves that score {best}"),
            (_, _, Ties::Random) => format!(", drawn from {tied} moves that score {best}"),
        };
        Ok(Err((picked, why)))
    }

    /// `None` resigns.
    fn play(&mut self, place: Option<usize>) -> Vec<Event> {
        let act = |position: &Position, machine: &mut Machine, sink: &mut EventSink| match place {
            Some(place) => position.referee.advance(machine, sink, &position.legal.list[place], None),
            None => position.referee.declare(machine, sink, Verb::Lose, position.turn()),
        };
        self.rehearse(act, |position| match place {
            Some(place) => position.play_listed(place),
            None => position.resign(),
        })
    }

    /// Makes this the move of whoever is due.
    pub fn force(&mut self, text: &str) -> Result<Vec<Event>> {
        self.check_at_rest()?;
        let place = (text.trim() != RESIGN).then(|| self.position.read_move(text)).transpose()?;
        // The rules' later draws come from the same stream as chance's.
        if self.position.is_chance_due() {
            self.script.draw(&mut self.position);
        }
        Ok(self.play(place))
    }

    fn check_at_rest(&self) -> Result<()> {
        match () {
            _ if self.is_settling() => {
                Err(Error::usage("a move is still settling; step on to its end, or back to before it"))
            }
            _ if self.position.is_over() => Err(Error::usage("the game is over")),
            _ => Ok(()),
        }
    }

    /// Changes a deciding policy's own facts, or else the position, after which the decision starts again.
    pub fn edit(&mut self, facts: &[Fact], are_added: bool) -> Result<Heard> {
        self.script = Script::default();
        let edit = |program: &Compiled, machine: &mut Machine| {
            for fact in facts {
                let (kind, fields) = import_fact(program, &mut machine.heap, fact)?;
                let is_turn = are_added && program.owner == Owner::Base && kind == program.game().turn;
                if let Some(reason) = program.model.kind(kind).protection(program.owner).filter(|_| !is_turn)
                {
                    return Err(Error::usage(reason));
                }
                match machine.memory.find(kind, &fields) {
                    Some(row) if !are_added => machine.memory.retract(FactRef { kind, row }, &machine.heap),
                    _ if are_added => drop(machine.assert(kind, &fields)?),
                    _ => {}
                }
            }
            Ok(())
        };
        if let Phase::Thinking { seat, policy_run, .. } = &mut self.phase
            && let Some(Player { runner: Some(runner), .. }) = &mut self.players[*seat]
            && let (program, machine) = (&*runner.referee.program, &mut runner.machine)
            && facts.iter().any(|fact| {
                let kind = program.model.kind_named(fact.kind(), Owner::Policy);
                kind.is_some_and(|kind| program.model.kind(kind).class == Class::Declared(Owner::Policy))
            })
        {
            let mark = machine.memory.mark();
            edit(program, machine)?;
            let ((), events) = hearing(|sink| {
                sink.announce_changes(program, machine, mark, || None);
                policy_run.cycle.match_changes(program, machine, &sink);
            });
            return Ok((Some(*seat), events));
        }
        self.check_at_rest()?;
        edit(&self.position.referee.program, &mut self.position.machine.clone())?;
        let referee = Arc::clone(&self.position.referee);
        let amend = |machine: &mut Machine, sink: &mut EventSink, moves: &mut Moves| {
            let mark = machine.memory.mark();
            edit(&referee.program, machine)?;
            referee.settle_changes(machine, sink, mark)?;
            referee.conclude(machine, sink, Some(moves))
        };
        let commit = |Position { machine, sink, legal, .. }: &mut Position| amend(machine, sink, legal);
        Ok((None, self.rehearse(|_, machine, sink| amend(machine, sink, &mut Moves::default()), commit)))
    }
}
