//! Compiled code as a [`GameState`].

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use web_time::Instant;

use super::code::{DECLINED, DeclineReason, REASON, RoutineId};
use super::digest::LastDigest;
use super::graph::GraphState;
use super::layout::{CHUNK_WORDS, MoveCoding, address};
use super::lower::{GameRoutines, PolicyRoutines, SearchRoutines};
use super::program::Program;
use super::run::{Executable, PolicySignals, Runner, Runtime, Server, memory_with};
use crate::compile::Method;
use crate::eval::{Stream, Verb, weighted_draw};
use crate::game::{Ending, GameState, GameStreams, Guess, Guesses, Moves, Outcome, PlyCount};
use crate::source::{Error, Result};

/// A call gets one unit of fuel for this many steps of the limit on steps. Fuel is counted more
/// coarsely than steps are, so this leaves a margin.
const STEPS_FOR_ONE_FUEL: u64 = 4;
/// A playout checks its deadline once in this many moves.
const MOVES_BETWEEN_CLOCK_CHECKS: usize = 256;

/// A position in a compiled program's memory, with all that it takes to run the program's routines.
///
/// It searches by copy-make: a save is a copy of the words that moves can change, and a restore copies
/// them back. A move is an integer, its code.
///
/// An error from any method means only that compiled code declines. A position must then be loaded
/// before the state is used again.
pub(crate) struct FlatState {
    pub(super) program: Arc<Program>,
    pub(super) memory: Box<[i64]>,
    pub(super) runtime: Runtime,
    pub(super) loaded: Loaded,
    pub(super) saves: Vec<[i64; CHUNK_WORDS]>,
    /// The moves since the start position.
    pub(super) plies: usize,
    /// `None` until the dependency graph is first needed.
    pub(super) graph: Option<Box<GraphState>>,
    /// Whether the position may have changed since that was updated.
    pub(super) has_moved: bool,
    pub(super) last_digest: LastDigest,
    runner: Runner,
    game: GameRoutines,
    pub(super) search: SearchRoutines,
    status: Status,
    /// The words that a save copies.
    changing: Range<usize>,
    /// The words that tell positions apart.
    keyed: Range<usize>,
    /// What each call may use of fuel, and of firings.
    fuel: i64,
    pub(super) firings: i64,
    pub(super) samples: u32,
    /// Whether the search's functions read the legal moves.
    pub(super) reads_moves: bool,
}

/// The addresses of the facts that every game has.
struct Status {
    over: usize,
    turn: usize,
    won: usize,
    lost: usize,
    /// For each code of a player, its seat.
    seats: Vec<usize>,
    /// For each seat, the code of its player.
    codes: Vec<usize>,
}

/// The game's facts as they were last loaded, so that only the kinds that differ are loaded again.
#[derive(Default)]
pub(super) struct Loaded {
    /// For each of the game's kinds, the digest of its table.
    pub digests: Vec<Option<u128>>,
    /// A copy of memory up to the end of the game's facts.
    pub memory: Vec<i64>,
    /// Whether the facts of the policy's own kinds are loaded.
    pub has_own_facts: bool,
}

pub(crate) struct Saved {
    /// The index of its first chunk in `saves`.
    start: usize,
    plies: usize,
    random: Stream,
}

/// The result of one run of a policy's rules. A move is named by its index among the legal ones.
pub(crate) struct PolicyOutput {
    pub scores: Vec<f64>,
    pub is_avoided: Vec<bool>,
    pub verdict: Option<(Verb, Option<usize>)>,
}

#[cold]
pub(crate) fn declined() -> Error {
    Error::usage("compiled code declined")
}

impl Status {
    fn new(program: &Program) -> Option<Self> {
        let game = program.compiled.game();
        let dense = |kind| program.layout.relation(kind).dense();
        let players = &program.layout.relation(game.turn).domains[0];
        let mut codes = Vec::new();
        let mut seats = vec![0; game.players.len()];
        for (seat, &player) in game.players.iter().enumerate() {
            let code = players.encode(player, &program.heap)? as usize;
            codes.push(code);
            *seats.get_mut(code)? = seat;
        }
        Some(Self {
            over: dense(game.over)?.present? as usize,
            turn: dense(game.turn)?.fields[0].array? as usize,
            won: dense(game.won)?.present? as usize,
            lost: dense(game.lost)?.present? as usize,
            seats,
            codes,
        })
    }
}

impl FlatState {
    /// `None` if the game is not compiled.
    pub(super) fn new(executable: &Executable) -> Option<Self> {
        let program = Arc::clone(&executable.program);
        let search = program.model().policy.as_ref().and_then(|policy| policy.search.as_ref());
        let changing = program.layout.changing();
        // The tree of MCTS merges equal positions, whatever its functions read.
        let reads_played = search.is_some_and(|search| search.reads_played && search.method != Method::Mcts);
        let keyed_end = if reads_played { program.layout.played_end } else { program.layout.played };
        let mut state = Self {
            game: program.game.clone().ok()?,
            search: program.policy.as_ref().and_then(|policy| policy.search.clone().ok()).unwrap_or_default(),
            status: Status::new(&program)?,
            memory: memory_with(&program.layout, &program.tables),
            runtime: Runtime::new(&program),
            runner: Runner::new(executable),
            loaded: Loaded::default(),
            saves: Vec::new(),
            plies: 0,
            keyed: changing.start..keyed_end as usize,
            changing,
            fuel: 0,
            firings: 0,
            samples: search.map_or(1, |search| search.samples),
            reads_moves: search.is_some_and(|search| search.reads_moves),
            graph: None,
            has_moved: true,
            last_digest: LastDigest::default(),
            program,
        };
        state.limit_calls(i64::MAX);
        Some(state)
    }

    /// Lets each call use the fuel and the firings that the program's limits allow, but at most `max`
    /// of either.
    #[inline]
    pub(super) fn limit_calls(&mut self, max: i64) {
        let limits = &self.program.model().limits;
        self.fuel = (limits.steps / STEPS_FOR_ONE_FUEL).min(max as u64) as i64;
        self.firings = limits.firings.min(max as u64) as i64;
    }

    #[inline]
    pub(super) fn is_current(&self) -> bool {
        self.program.guesses.are_current()
    }

    #[cfg(all(test, feature = "cli"))]
    pub(super) fn has_machine_code(&self) -> bool {
        self.runner.has_machine_code()
    }

    #[inline(always)]
    pub(super) fn call(&mut self, routine: RoutineId, arg: i64) -> Result<i64> {
        let header = &mut self.memory[..address::TOP as usize];
        header[address::FUEL as usize] = self.fuel;
        header[address::FIRINGS as usize] = self.firings;
        let mut server = Server { program: &self.program, runtime: &mut self.runtime };
        match self.runner.call(routine, arg, &mut self.memory, &mut server) {
            DECLINED => Err(self.decline(DeclineReason::decode(self.memory[REASON as usize]))),
            result => Ok(result),
        }
    }

    #[cfg(feature = "cli")]
    pub(super) fn has_run_out_of_firings(&self) -> bool {
        self.memory[address::FIRINGS as usize] < 0
    }

    /// Whether the last call that declined had run out of fuel, stack or room.
    #[cfg(feature = "cli")]
    pub(super) fn has_met_a_limit(&self) -> bool {
        DeclineReason::decode(self.memory[REASON as usize]) == DeclineReason::Limit
    }

    #[cold]
    pub(super) fn decline(&self, reason: DeclineReason) -> Error {
        self.program.guesses.record_failure(reason);
        declined()
    }

    /// Calls a routine that changes the position.
    #[inline(always)]
    fn call_to_move(&mut self, routine: RoutineId, arg: i64) -> Result<i64> {
        self.has_moved = true;
        self.call(routine, arg)
    }

    #[inline(always)]
    pub(super) fn measure(&mut self, index: usize) -> Result<f64> {
        let routine = *self.game.measures[index].as_ref().map_err(|_| declined())?;
        Ok(f64::from_bits(self.call(routine, 0)? as u64))
    }

    /// Brings the dependency graph up to date, as a policy's routines expect.
    #[inline(always)]
    pub(super) fn update_graph(&mut self) {
        if self.has_moved && !self.program.graph.is_empty() {
            self.propagate_changes();
        }
    }

    fn propagate_changes(&mut self) {
        self.has_moved = false;
        let program = &*self.program;
        let mut server = Server { program, runtime: &mut self.runtime };
        let mut compute = |routine: RoutineId, index: i64, memory: &mut [i64]| {
            let stacks = [address::TOP, address::QUEUE_TOP].map(|top| (top as usize, memory[top as usize]));
            memory[address::FUEL as usize] = self.fuel;
            let value = self.runner.call(routine, index, memory, &mut server);
            if value == DECLINED {
                program.guesses.record_failure(DeclineReason::decode(memory[REASON as usize]));
                // The rules may never read this node, so the state must stay usable.
                for (top, before) in stacks {
                    memory[top] = before;
                }
            }
            value
        };
        let graph = self.graph.get_or_insert_with(|| {
            Box::new(GraphState::new(&program.graph, &program.layout, &mut self.memory, &mut compute))
        });
        graph.update(&program.graph, &program.layout, &mut self.memory, &mut compute);
    }

    #[inline(always)]
    fn is_chance(&self) -> bool {
        self.memory[address::IS_CHANCE as usize] != 0
    }

    #[inline(always)]
    fn copy_moves(&self, count: i64, moves: &mut Moves<i64>) {
        moves.clear();
        moves.list.extend_from_slice(&self.memory[address::MOVES as usize..][..count as usize]);
        if self.is_chance() {
            moves.is_chance = true;
            moves.weights.extend_from_slice(&self.runtime.weights);
        }
    }

    /// Plays a legal move and settles. The caller must end the game if the next player has no move.
    pub(super) fn play_and_settle(&mut self, code: i64) -> Result<()> {
        self.call_to_move(self.game.play, code)?;
        Ok(())
    }

    pub(super) fn set_turn(&mut self, seat: usize) {
        self.has_moved = true;
        self.memory[self.status.turn] = self.status.codes[seat] as i64;
    }

    pub(super) fn empty_stacks(&mut self) {
        self.memory[address::TOP as usize] = address::STACK.into();
        self.memory[address::QUEUE_TOP as usize] = address::QUEUE.into();
    }

    /// Lets the policy see the legal moves, and returns their number.
    pub(super) fn show_moves(&mut self) -> Result<usize> {
        self.empty_stacks();
        let count = self.call(self.game.list, 0)? as usize;
        let mut server = Server { program: &self.program, runtime: &mut self.runtime };
        server.show_moves(count, &mut self.memory).map_err(|reason| self.decline(reason))?;
        Ok(count)
    }

    pub fn length_so_far(&self) -> PlyCount {
        PlyCount::new(self.plies, self.program.model().limits.moves)
    }

    /// Makes machine code at once for every routine that a search calls, without waiting for it to get hot.
    pub fn make_machine_code(&mut self) {
        let game = &self.game;
        let for_moves = [game.count, game.list, game.advance, game.advance_and_list, game.advance_by_index];
        let for_search = self.search.into_iter().flatten();
        for routine in for_moves.into_iter().chain(for_search).chain(self.program.graph.routines()) {
            self.runner.make_machine_code(routine, &self.program);
        }
    }

    pub fn has_rules(&self) -> bool {
        self.program.policy.as_ref().is_some_and(|policy| policy.rules.is_ok())
    }

    pub fn has_search(&self) -> bool {
        self.program.policy.as_ref().is_some_and(|policy| policy.search.is_ok())
    }

    /// The lines that the rules have printed since the position was loaded.
    pub fn printed(&mut self) -> &mut Vec<String> {
        &mut self.runtime.printed
    }

    /// Gives the policy a seat, and the streams of one decision.
    pub fn begin_decision(&mut self, seat: usize, random: Stream, decision_seed: u64) {
        self.runtime.random = random;
        self.runtime.decision_seed = decision_seed;
        if let Some(policy) = &self.program.model().policy {
            let me = self.program.layout.relation(policy.me);
            me.insert(&[self.status.codes[seat] as i64], &mut self.memory, &self.runtime.heap);
        }
    }

    pub fn decision_seed(&self) -> u64 {
        self.runtime.decision_seed
    }

    /// One run of the policy's rules for a seat, at a position that has `count` legal moves. In a game that hides
    /// anything, `guesses` must be given, and the state is left with only what the seat sees.
    pub fn run_rules(
        &mut self,
        seat: usize,
        count: usize,
        guesses: Option<Arc<Guesses>>,
    ) -> Result<PolicyOutput> {
        let Some(PolicyRoutines { rules: Ok(rules), .. }) = self.program.policy else {
            return Err(declined());
        };
        self.runtime.policy_signals.scores = vec![0.0; count];
        self.runtime.policy_signals.is_avoided = vec![false; count];
        self.runtime.policy_signals.verdict = None;
        // Listing the moves takes the whole position.
        if rules.is_some() && self.show_moves()? != count {
            return Err(declined());
        }
        if let Some(guesses) = guesses {
            self.hide_from(seat, guesses);
        }
        if let Some(rules) = rules {
            self.runtime.policy_signals.is_deciding = !self.is_over();
            self.runtime.policy_signals.fired.clear();
            self.update_graph();
            self.call(rules, 0)?;
        }
        let PolicySignals { scores, is_avoided, verdict, .. } = &mut self.runtime.policy_signals;
        Ok(PolicyOutput {
            scores: std::mem::take(scores),
            is_avoided: std::mem::take(is_avoided),
            verdict: *verdict,
        })
    }

    /// Plays to the end at random. Where the legal moves are kept as masks, they are counted and never
    /// listed.
    #[inline]
    fn play_at_random(
        &mut self,
        seats: &mut [Stream],
        max_plies: usize,
        deadline: Option<Instant>,
    ) -> Result<Ending> {
        let mut count = self.call(self.game.count, 0)? as usize;
        let mut plies = 0;
        let mut by_players = 0;
        while count > 0 {
            let checks_clock = plies % MOVES_BETWEEN_CLOCK_CHECKS == MOVES_BETWEEN_CLOCK_CHECKS - 1;
            if plies == max_plies
                || (checks_clock && deadline.is_some_and(|deadline| Instant::now() >= deadline))
            {
                return Err(declined());
            }
            let index = if self.is_chance() {
                weighted_draw(&self.runtime.weights, count, &mut self.runtime.random)
            } else {
                by_players += 1;
                seats[self.turn()].below(count)
            };
            count = self.call_to_move(self.game.advance_by_index, index as i64)? as usize;
            plies += 1;
        }
        let outcomes = (0..self.seats()).filter_map(|seat| self.outcome(seat)).collect();
        Ok(Ending { outcomes, length: by_players, measures: self.measures()?, payoffs: self.payoffs()? })
    }
}

impl GameState for FlatState {
    type Move = i64;
    type Saved = Saved;

    fn seats(&self) -> usize {
        self.status.seats.len()
    }

    #[inline]
    fn turn(&self) -> usize {
        self.status.seats[self.memory[self.status.turn] as usize]
    }

    #[inline]
    fn is_over(&self) -> bool {
        self.memory[self.status.over] != 0
    }

    #[inline]
    fn outcome(&self, seat: usize) -> Option<Outcome> {
        if !self.is_over() {
            return None;
        }
        let code = self.status.codes[seat];
        let holds = |bitset: usize| self.memory[bitset + code / 64] >> (code % 64) & 1 != 0;
        if holds(self.status.won) {
            Some(Outcome::Win)
        } else if holds(self.status.lost) {
            Some(Outcome::Loss)
        } else {
            Some(Outcome::Draw)
        }
    }

    #[inline]
    fn random(&mut self) -> &mut Stream {
        &mut self.runtime.random
    }

    fn list_moves(&mut self, moves: &mut Moves<i64>) -> Result<()> {
        let count = self.call(self.game.list, 0)?;
        self.copy_moves(count, moves);
        Ok(())
    }

    #[inline(always)]
    fn play(&mut self, chosen: &i64, next: Option<&mut Moves<i64>>) -> Result<()> {
        self.plies += 1;
        let Some(moves) = next else {
            self.call_to_move(self.game.advance, *chosen)?;
            return Ok(());
        };
        let count = self.call_to_move(self.game.advance_and_list, *chosen)?;
        self.copy_moves(count, moves);
        Ok(())
    }

    #[inline]
    fn count_moves(&mut self, chosen: &i64, _: &mut Moves<i64>) -> Result<usize> {
        Ok(self.call_to_move(self.game.advance_and_count, *chosen)? as usize)
    }

    fn resign(&mut self) -> Result<()> {
        self.call_to_move(self.game.resign, 0)?;
        Ok(())
    }

    #[inline]
    fn save(&mut self) -> Saved {
        let start = self.saves.len();
        for chunk in self.memory[self.changing.clone()].as_chunks().0 {
            self.saves.push(*chunk);
        }
        Saved { start, plies: self.plies, random: self.runtime.random.clone() }
    }

    #[inline(always)]
    fn restore(&mut self, saved: &Saved) {
        match (self.memory[self.changing.clone()].as_chunks_mut().0, &self.saves[saved.start..]) {
            // A small position is copied without a call.
            ([only], [saved, ..]) => *only = *saved,
            (chunks, saved) => chunks.copy_from_slice(&saved[..chunks.len()]),
        }
        self.runtime.random.clone_from(&saved.random);
        self.plies = saved.plies;
        self.has_moved = true;
        // What the rules print during a search is discarded.
        if !self.runtime.printed.is_empty() {
            self.runtime.printed.clear();
        }
    }

    #[inline]
    fn release(&mut self, saved: Saved) {
        self.saves.truncate(saved.start);
    }

    #[inline]
    fn key(&mut self) -> u128 {
        self.program.hasher.hash(&self.memory[self.keyed.clone()])
    }

    fn digest(&mut self) -> u128 {
        self.last_digest.update(&self.program, &self.memory, &mut self.runtime.heap)
    }

    #[inline]
    fn measures(&mut self) -> Result<SmallVec<[f64; 4]>> {
        let mut measures = SmallVec::new();
        for index in 0..self.game.measures.len() {
            measures.push(self.measure(index)?);
        }
        Ok(measures)
    }

    #[inline]
    fn payoff(&mut self, seat: usize) -> Result<f64> {
        let routine = self.game.payoff.ok_or_else(declined)?;
        Ok(f64::from_bits(self.call(routine, seat as i64)? as u64))
    }

    #[inline]
    fn has_payoff(&self) -> bool {
        self.game.payoff.is_some()
    }

    fn view_key(&mut self, seat: usize) -> u128 {
        self.hash_of_view(seat)
    }

    fn is_secret(&self, chosen: &i64) -> bool {
        let kind = self.program.layout.moves.kinds[(chosen >> MoveCoding::FIELD_BITS) as usize].kind;
        self.program.compiled.game().secret_moves.contains(&kind)
    }

    fn load_guess(&mut self, guess: Guess) -> Result<()> {
        self.has_moved = true;
        self.runtime.guesses = None;
        let mut server = Server { program: &self.program, runtime: &mut self.runtime };
        server.load_guess(guess, &mut self.memory).map_err(|reason| self.decline(reason))
    }

    fn write(&mut self, chosen: &i64) -> String {
        let decoded = self.program.layout.moves.decode(*chosen, &mut self.runtime.heap);
        let name = self.program.model().kind(decoded.kind).symbol;
        self.program.compiled.literal(&self.runtime.heap.export_fact(name, &decoded.fields))
    }

    #[inline]
    fn play_out(
        &mut self,
        streams: &mut GameStreams,
        max_plies: usize,
        deadline: Option<Instant>,
    ) -> Option<Ending> {
        let start = self.save();
        self.runtime.random.clone_from(&streams.game);
        let ending = self.play_at_random(&mut streams.seats, max_plies, deadline);
        if ending.is_err() {
            self.restore(&start);
            self.empty_stacks();
        }
        self.release(start);
        ending.ok()
    }
}
