//! The register machine as a [`GameState`].

use std::time::Instant;

use smallvec::SmallVec;

use super::{Ending, GameState, GameStreams, Move, Moves, Outcome, Referee, SearchState};
use crate::compile::{SearchModel, Width};
use crate::engine::{EventSink, run_profiled};
use crate::eval::{Checkpoint, Fault, FunctionId, Machine, Stream, Verb, type_mismatch};
use crate::source::{Error, Result};
use crate::value::{KindId, Type, Word};

/// A referee and the machine that it plays on, with the game's hooks. A save is a mark on the undo trail.
/// It reports no events, and keeps no history.
pub(crate) struct MachineState<'a> {
    pub referee: &'a Referee,
    pub machine: &'a mut Machine,
    /// The policy's `played`, if the search reads it. It is then part of the key.
    played: Option<KindId>,
}

impl<'a> MachineState<'a> {
    pub fn new(referee: &'a Referee, machine: &'a mut Machine) -> Self {
        Self { referee, machine, played: None }
    }

    /// For a policy that has a `search`. Only a state made by this serves as a [`SearchState`].
    pub fn for_search(referee: &'a Referee, machine: &'a mut Machine) -> Self {
        let mut state = Self::new(referee, machine);
        if state.search().reads_played {
            state.played = Some(referee.policy().played);
        }
        state
    }

    fn search(&self) -> &'a SearchModel {
        self.referee.policy().search.as_ref().expect("only a policy with a search is searched")
    }

    /// Calls one of the search's functions. `true` counts as 1.
    fn call_for_number(&mut self, function: FunctionId, argument: Option<Word>) -> Result<f64> {
        let program = &*self.referee.program;
        let declared = &program.model.functions[function.index()];
        let mut stored: Option<Word> = None;
        if let (Some(word), Some((name, ty))) = (argument, declared.parameters.first()) {
            stored = ty.store(word, &mut self.machine.heap);
            if stored.is_none() {
                return Err(self.type_mismatch(
                    function,
                    &format!("`{name}` of `{}`", declared.name),
                    ty,
                    word,
                ));
            }
        }
        self.machine.reset_step_budget();
        let call = |machine: &mut Machine| machine.apply(&program.code, function, stored.as_slice());
        let result = match program.function_profile(function) {
            Some(rule_profile) => {
                rule_profile.count_firing();
                run_profiled(self.machine, rule_profile, call)?
            }
            None => call(self.machine)?,
        };
        match self.machine.heap.as_number(result) {
            Some(number) => Ok(number),
            None if result == Word::TRUE => Ok(1.0),
            None if result == Word::FALSE => Ok(0.0),
            None => {
                let target = format!("the result of `{}`", declared.name);
                Err(self.type_mismatch(function, &target, &Type::Number, result))
            }
        }
    }

    #[cold]
    fn type_mismatch(&self, function: FunctionId, target: &str, ty: &Type, word: Word) -> Error {
        let program = &*self.referee.program;
        let body = program.model.functions[function.index()].body.as_ref();
        let span = body.map_or(self.search().span, |body| body.span);
        Fault::from(type_mismatch(target, ty, word, &self.machine.heap)).at(program.code.sources.locate(span))
    }
}

impl GameState for MachineState<'_> {
    type Move = Move;
    type Saved = Checkpoint;

    fn seats(&self) -> usize {
        self.referee.program.game().players.len()
    }

    #[inline]
    fn turn(&self) -> usize {
        self.referee.turn(self.machine)
    }

    #[inline]
    fn is_over(&self) -> bool {
        self.referee.is_over(self.machine)
    }

    fn outcome(&self, seat: usize) -> Option<Outcome> {
        self.referee.outcome(self.machine, seat)
    }

    fn random(&mut self) -> &mut Stream {
        &mut self.machine.random
    }

    fn list_moves(&mut self, moves: &mut Moves) -> Result<()> {
        self.referee.list_moves(self.machine, moves)
    }

    #[inline]
    fn play(&mut self, chosen: &Move, next: Option<&mut Moves>) -> Result<()> {
        self.referee.advance(self.machine, &mut EventSink::default(), chosen, next)
    }

    fn resign(&mut self) -> Result<()> {
        let seat = self.turn();
        self.referee.declare(self.machine, &mut EventSink::default(), Verb::Lose, seat)
    }

    #[inline]
    fn save(&mut self) -> Checkpoint {
        self.machine.checkpoint()
    }

    #[inline]
    fn restore(&mut self, saved: &Checkpoint) {
        self.machine.roll_back(saved);
    }

    fn release(&mut self, _: Checkpoint) {}

    fn key(&mut self) -> u128 {
        let memory = &self.machine.memory;
        let position = memory.digest(&self.referee.program.code.state_kinds);
        position.wrapping_add(memory.digest(self.played.as_slice()))
    }

    fn measures(&mut self) -> Result<SmallVec<[f64; 4]>> {
        self.referee.numeric_measures(self.machine)
    }

    fn write(&mut self, chosen: &Move) -> String {
        self.referee.program.literal(&self.referee.export(self.machine, chosen))
    }

    #[inline]
    fn play_out(&mut self, streams: &mut GameStreams, _: usize, _: Option<Instant>) -> Option<Ending> {
        self.referee.play_out(self.machine, streams)
    }
}

impl SearchState for MachineState<'_> {
    fn play_ahead(
        &mut self,
        chosen: &Move,
        is_chance: bool,
        sample: u32,
        mut next: Option<&mut Moves>,
    ) -> Result<()> {
        let referee = self.referee;
        let search = self.search();
        if referee.calls_random || search.reads_played {
            let value = referee.move_value(self.machine, chosen)?;
            referee.reseed_for(self.machine, value, Word::index(0));
            self.machine.random.stratify(sample, search.samples);
            if search.reads_played && !is_chance {
                let player = referee.program.game().players[self.turn()];
                self.machine.assert(referee.policy().played, &[player, value])?;
            }
        }
        self.play(chosen, next.as_deref_mut())?;
        if search.reads_moves
            && let Some(moves) = next
        {
            referee.show_moves(self.machine, moves)?;
        }
        Ok(())
    }

    fn evaluate(&mut self, seat: usize) -> Result<f64> {
        let function = self.search().evaluate.expect("the search has an `evaluate`");
        self.call_for_number(function, Some(self.referee.program.game().players[seat]))
    }

    fn order(&mut self, listed: &Move) -> Result<f64> {
        let function = self.search().order.expect("the search has an `order`");
        let value = self.referee.move_value(self.machine, listed)?;
        self.call_for_number(function, Some(value))
    }

    fn width(&mut self, depth: u32) -> Result<f64> {
        let Some(Width::Function(function)) = self.search().width else {
            unreachable!("the search has a `width` function")
        };
        self.call_for_number(function, Some(Word::index(depth as usize)))
    }

    fn first_measure(&mut self) -> Result<f64> {
        self.call_for_number(self.referee.program.game().measures[0], None)
    }
}
