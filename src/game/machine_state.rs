//! The register machine as a [`GameState`].

use smallvec::SmallVec;
use web_time::Instant;

use super::{Ending, GameState, GameStreams, Guess, Move, Moves, Outcome, Referee, SearchState};
use crate::compile::{SearchFunction, SearchModel};
use crate::engine::{EventSink, run_profiled};
use crate::eval::{Checkpoint, Fault, FunctionId, Machine, Stream, Verb, type_mismatch};
use crate::source::{Error, Result};
use crate::value::{KindId, Type, View, Word};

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

    fn function(&self, option: SearchFunction) -> FunctionId {
        self.search().function(option).expect("a function is called only if the search declares it")
    }

    /// Calls a function with as many of the arguments as it takes.
    fn call(&mut self, function: FunctionId, arguments: &[Word]) -> Result<Word> {
        let program = &*self.referee.program;
        let declared = &program.model.functions[function.index()];
        let mut stored: SmallVec<[Word; 3]> = SmallVec::new();
        for (&word, (name, ty)) in arguments.iter().zip(&declared.parameters) {
            let Some(word) = ty.store(word, &mut self.machine.heap) else {
                return Err(self.type_mismatch(
                    function,
                    &format!("`{name}` of `{}`", declared.name),
                    ty,
                    word,
                ));
            };
            stored.push(word);
        }
        self.machine.reset_step_budget();
        let call = |machine: &mut Machine| machine.apply(&program.code, function, &stored);
        match program.function_profile(function) {
            Some(rule_profile) => {
                rule_profile.count_firing();
                Ok(run_profiled(self.machine, rule_profile, call)?)
            }
            None => Ok(call(self.machine)?),
        }
    }

    /// `true` counts as 1.
    fn call_for_number(&mut self, function: FunctionId, arguments: &[Word]) -> Result<f64> {
        let result = self.call(function, arguments)?;
        match self.machine.heap.as_number(result) {
            Some(number) => Ok(number),
            None if result == Word::TRUE => Ok(1.0),
            None if result == Word::FALSE => Ok(0.0),
            None => Err(self.wrong_result(function, &Type::Number, result)),
        }
    }

    #[cold]
    fn wrong_result(&self, function: FunctionId, ty: &Type, result: Word) -> Error {
        let name = &self.referee.program.model.functions[function.index()].name;
        self.type_mismatch(function, &format!("the result of `{name}`"), ty, result)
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
        self.digest().wrapping_add(self.machine.memory.digest(self.played.as_slice()))
    }

    fn digest(&mut self) -> u128 {
        self.machine.memory.digest(&self.referee.program.code.state_kinds)
    }

    fn measures(&mut self) -> Result<SmallVec<[f64; 4]>> {
        self.referee.numeric_measures(self.machine)
    }

    fn payoff(&mut self, seat: usize) -> Result<f64> {
        self.referee.payoff(self.machine, seat)
    }

    fn has_payoff(&self) -> bool {
        self.referee.program.game().payoff.is_some()
    }

    fn view_key(&mut self, seat: usize) -> u128 {
        self.referee.view_digest(self.machine, seat)
    }

    fn is_secret(&self, chosen: &Move) -> bool {
        self.referee.is_secret(chosen)
    }

    fn load_guess(&mut self, guess: Guess) -> Result<()> {
        Ok(guess.load(self.machine)?)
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

    fn pass(&mut self, next: Option<&mut Moves>) -> Result<()> {
        let seat = (self.turn() + 1) % self.seats();
        self.referee.set_turn(self.machine, seat);
        if let Some(moves) = next {
            self.list_moves(moves)?;
            self.referee.show_moves(self.machine, moves)?;
        }
        Ok(())
    }

    fn evaluate(&mut self, seat: usize) -> Result<f64> {
        let player = self.referee.program.game().players[seat];
        self.call_for_number(self.function(SearchFunction::Evaluate), &[player])
    }

    fn score_move(&mut self, option: SearchFunction, listed: &Move, depth: i32, rank: usize) -> Result<f64> {
        let value = self.referee.move_value(self.machine, listed)?;
        let depth = self.machine.heap.int(depth.into());
        self.call_for_number(self.function(option), &[value, depth, Word::index(rank)])
    }

    fn score_depth(&mut self, option: SearchFunction, depth: i32) -> Result<f64> {
        let depth = self.machine.heap.int(depth.into());
        self.call_for_number(self.function(option), &[depth])
    }

    fn select_moves(&mut self, option: SearchFunction, depth: i32, moves: &mut Vec<Move>) -> Result<()> {
        let function = self.function(option);
        let depth = self.machine.heap.int(depth.into());
        let list = self.call(function, &[depth])?;
        let not_moves = |state: &Self| state.wrong_result(function, &Type::list_of(Type::Fact(None)), list);
        let items = self.machine.heap.as_list(list).ok_or_else(|| not_moves(self))?.to_vec();
        for item in items {
            let View::Fact(kind, _, fields) = self.machine.heap.view(item) else {
                return Err(not_moves(self));
            };
            let listed = Move { kind, fields: fields.into() };
            if self.referee.find_legal(self.machine, &listed)?.is_some() {
                moves.push(listed);
            }
        }
        Ok(())
    }

    fn first_measure(&mut self) -> Result<f64> {
        self.call_for_number(self.referee.program.game().measures[0], &[])
    }
}
