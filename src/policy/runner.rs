//! A policy's rules at work on one position.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;
use web_time::Instant;

use super::decision::MoveScores;
use crate::compile::{Class, Lifetime, Owner, SeenBy, Strategy};
use crate::engine::{Cycle, EventSink, FocusStack, run_init};
use crate::eval::{Fault, Machine, Stream};
use crate::flat::{FlatState, StateCache};
use crate::game::seeds::decision_streams;
use crate::game::{Belief, Guesses, Moves, Nature, Position, Referee, Viewer};
use crate::memory::FactRef;
use crate::search::mcts::{KeptTree, RolloutPolicy};
use crate::search::pvs::KeptTable;
use crate::search::selective::SearchTwin;
use crate::source::Result;
use crate::value::{KindId, Word};

/// Runs a policy's rules on the register machine.
///
/// Its machine holds the policy's own facts. Each decision copies what its player sees into that machine, adds
/// `me`, `played` and the legal moves, and runs the recognise-act cycle until no rule matches or one gives
/// a verdict. The policy's search, if it has one, then picks among the moves that are left.
#[derive(Clone)]
pub(crate) struct PolicyRunner {
    pub referee: Arc<Referee>,
    pub machine: Machine,
    /// Whether a search is to find every move's value and the principal variation, and not just a move.
    pub scores_every_move: bool,
    /// Plays the rollouts of its search.
    pub(super) rollout_player: Option<Box<dyn RolloutPlayer>>,
    pub(super) search_twin: Option<Arc<dyn SearchTwin>>,
    /// The time for each decision.
    pub(super) allowance: Option<Duration>,
    /// Whether compiled code began this decision and declined, so that the deadline is already set.
    pub(super) is_clock_running: bool,
    pub(super) compiled: StateCache,
    /// What its last search of this game has left for the next.
    pub(super) kept_table: Option<KeptTable>,
    pub(super) kept_tree: Option<KeptTree>,
    /// In a game that hides anything: what it has concluded so far, and the guesses of this decision.
    belief: Option<Box<Belief>>,
    pub guesses: Option<Arc<Guesses>>,
    pub(super) strategy: Strategy,
    own_kinds: Vec<KindId>,
    /// The facts that `init` asserted, oldest first, except those that last for ever.
    initial: Vec<(KindId, Vec<Word>)>,
    /// The modules that `init` focused, with which each decision starts.
    initial_focus: FocusStack,
}

/// One run of a policy's rules, under way.
#[derive(Clone)]
pub(crate) struct PolicyRun {
    pub cycle: Cycle,
    pub move_scores: MoveScores,
}

/// The player of a search's rollouts, on either kind of state. It is a [`Player`](super::Player), which has a runner of its own.
pub(super) trait RolloutPlayer:
    RolloutPolicy<Position> + RolloutPolicy<FlatState> + Send + Sync
{
    /// See [`PolicyRunner::precompile`].
    fn precompile(&mut self);

    fn clone_box(&self) -> Box<dyn RolloutPlayer>;
}

impl Clone for Box<dyn RolloutPlayer> {
    fn clone(&self) -> Self {
        self.clone_box()
    }
}

impl PolicyRunner {
    /// A runner that has no facts until `init` is called.
    pub(super) fn new(referee: &Arc<Referee>, strategy: Strategy) -> Self {
        let program = &*referee.program;
        Self {
            referee: Arc::clone(referee),
            machine: program.machine(),
            scores_every_move: false,
            rollout_player: None,
            search_twin: None,
            allowance: None,
            is_clock_running: false,
            compiled: StateCache::default(),
            kept_table: None,
            kept_tree: None,
            belief: None,
            guesses: None,
            strategy,
            own_kinds: program.model.kinds_where(|kind| kind.class == Class::Declared(Owner::Policy)),
            initial: Vec::new(),
            initial_focus: FocusStack::default(),
        }
    }

    /// Runs the policy's `init` on the start position, and remembers what it asserted.
    pub(super) fn init(&mut self, start: &Position, random: &mut Stream, sink: &mut EventSink) -> Result<()> {
        self.machine.look_ahead = Some(self.referee.look_ahead(sink));
        self.observe(start, None, random)?;
        let program = &*self.referee.program;
        run_init(program, &mut self.machine, Owner::Policy, sink)?;
        self.initial_focus.apply_signals(program, &self.machine, 0);
        self.machine.signals.clear();
        let memory = &self.machine.memory;
        let mut facts = memory.facts_of(&self.own_kinds);
        facts.retain(|fact| program.model.kind(fact.kind).lasts != Lifetime::Forever);
        facts.sort_by_key(|&fact| memory.tag(fact));
        self.initial = facts.into_iter().map(|fact| (fact.kind, memory.fields(fact).to_vec())).collect();
        Ok(())
    }

    /// One fresh run of the policy's rules. `watch` is called after each firing's signals are applied.
    pub fn score_moves(
        &mut self,
        position: &Position,
        seat: usize,
        random: &mut Stream,
        sink: &mut EventSink,
        mut watch: impl FnMut(&Machine, &MoveScores),
    ) -> Result<MoveScores> {
        self.machine.look_ahead = Some(self.referee.look_ahead(sink));
        let mut policy_run = self.begin(position, seat, random)?;
        while self.fire(&mut policy_run, sink, &mut watch)? {}
        self.search(position, &mut policy_run.move_scores)?;
        Ok(policy_run.move_scores)
    }

    /// Compiles to machine code at once, so that no timed decision has to.
    pub(super) fn precompile(&mut self) {
        self.compiled.attempt(&self.referee, |state| {
            state.make_machine_code();
            Ok(())
        });
        if let Some(player) = &mut self.rollout_player {
            player.precompile();
        }
    }

    pub(super) fn start_clock(&mut self) {
        // The margin leaves time to notice the deadline, unwind the search and answer.
        let usable = |allowance: Duration| allowance.mul_f64(0.9).saturating_sub(Duration::from_millis(2));
        self.machine.deadline =
            self.allowance.and_then(|allowance| Instant::now().checked_add(usable(allowance)));
    }

    /// Starts a decision, for a caller that fires the rules one at a time.
    pub fn begin(&mut self, position: &Position, seat: usize, random: &mut Stream) -> Result<PolicyRun> {
        if !std::mem::take(&mut self.is_clock_running) {
            self.start_clock();
        }
        self.forget(Lifetime::Decision)?;
        let legal = self.observe(position, Some(seat), random)?;
        let move_scores = MoveScores::new(&legal);
        let mut cycle = Cycle::new(&self.referee.program, self.strategy);
        cycle.focus.clone_from(&self.initial_focus);
        Ok(PolicyRun { cycle, move_scores })
    }

    /// Fires one rule. False if the run has ended.
    pub fn fire(
        &mut self,
        PolicyRun { cycle, move_scores }: &mut PolicyRun,
        sink: &mut EventSink,
        watch: impl FnOnce(&Machine, &MoveScores),
    ) -> Result<bool> {
        let mut has_fired = false;
        if move_scores.verdict.is_none() {
            has_fired = cycle.step(&self.referee.program, &mut self.machine, sink, |machine, rule| {
                move_scores.apply_signals(machine, rule);
                watch(machine, move_scores);
            })?;
        }
        if let Some(rule) = move_scores.overflowed_by {
            return Err(self.referee.at_rule(rule, Fault::new("a move's score is too large for a float")));
        }
        Ok(has_fired)
    }

    /// Puts the kinds that last no longer than `lifetime` back as `init` left them.
    pub(super) fn forget(&mut self, lifetime: Lifetime) -> Result<()> {
        if lifetime >= Lifetime::Game {
            self.forget_searches();
        }
        let has_expired = |kind: KindId| self.referee.program.model.kind(kind).lasts <= lifetime;
        for &kind in &self.own_kinds {
            if has_expired(kind) {
                self.machine.memory.clear(kind, &self.machine.heap);
            }
        }
        for (kind, fields) in &self.initial {
            if has_expired(*kind) {
                self.machine.assert(*kind, fields)?;
            }
        }
        Ok(())
    }

    pub(super) fn forget_searches(&mut self) {
        self.kept_table = None;
        self.kept_tree = None;
    }

    /// The legal moves, as values in its own machine.
    #[cfg(feature = "cli")]
    pub fn legal_values(&mut self, position: &Position) -> Result<Vec<Word>> {
        let mut values = Vec::with_capacity(position.legal.list.len());
        for listed in &position.legal.list {
            let listed = listed.import(&position.machine.heap, &mut self.machine.heap)?;
            values.push(self.referee.move_value(&mut self.machine, &listed)?);
        }
        Ok(values)
    }

    /// Works out the guesses for a decision. There are none unless the policy looks ahead and the seat is to move.
    pub(super) fn update_guesses(&mut self, position: &Position, seat: Option<usize>) -> Result<()> {
        if !self.referee.hides_anything() {
            return Ok(());
        }
        let is_to_move = seat == Some(position.turn()) && !position.is_over() && !position.is_chance_due();
        self.guesses = Some(if !is_to_move || !self.referee.policy().needs_guesses {
            Guesses::none()
        } else if position.nature == Nature::Guess {
            Arc::new(Guesses::only(&position.referee, &position.machine))
        } else {
            position.check_playable()?;
            Arc::new(Belief::guesses(&mut self.belief, position, self.machine.cancel.clone())?)
        });
        Ok(())
    }

    /// Copies what a seat sees of the position into the machine, with `me`, `played` and the legal moves. Returns
    /// those moves as values.
    pub(super) fn observe(
        &mut self,
        position: &Position,
        seat: Option<usize>,
        random: &mut Stream,
    ) -> Result<Vec<Word>> {
        self.update_guesses(position, seat)?;
        self.machine.completion = self.guesses.clone().map(|guesses| guesses as _);
        self.copy_position(position, seat, seat.map_or(Viewer::Onlooker, Viewer::Seat), random)
    }

    /// Like `observe`, but copies the hidden facts too, as a search's functions see a guess.
    pub fn observe_whole(&mut self, position: &Position, seat: usize) -> Result<()> {
        self.machine.completion = None;
        // A function cannot draw, except inside `after`, so the stream does not matter.
        self.copy_position(position, Some(seat), Viewer::Referee, &mut Stream::new(&[0]))?;
        Ok(())
    }

    fn copy_position(
        &mut self,
        position: &Position,
        seat: Option<usize>,
        viewer: Viewer,
        random: &mut Stream,
    ) -> Result<Vec<Word>> {
        let referee = &*self.referee;
        let machine = &mut self.machine;
        let source = &position.machine;
        // `forget` asserts the initial facts again, so their values must survive a sweep of the heap.
        let initial_fields = self.initial.iter().flat_map(|(_, fields)| fields);
        machine.kept = initial_fields.copied().filter(|field| field.as_small().is_none()).collect();
        machine.commit_and_reclaim(std::iter::empty());
        let (rules_stream, look_ahead_seed) = decision_streams(random);
        machine.random = rules_stream;
        machine.look_ahead_seed = look_ahead_seed;
        machine.checks_signals = !position.is_over();
        let players = &referee.program.game().players;
        for &kind in &referee.program.code.state_kinds {
            let declared = referee.program.model.kind(kind).seen_by;
            let seen_by = if viewer == Viewer::Referee { SeenBy::Everybody } else { declared };
            copy_kind(source, machine, kind, seen_by, seat.map(|seat| players[seat]))?;
        }
        let policy = referee.policy();
        if let Some(seat) = seat {
            machine.assert(policy.me, &[players[seat]])?;
        }
        machine.memory.clear(policy.played, &machine.heap);
        for (seat, &player) in players.iter().enumerate() {
            if let Some(latest) = position.latest_move(seat, viewer) {
                let latest = latest.import(&source.heap, &mut machine.heap)?;
                let latest = referee.move_value(machine, &latest)?;
                machine.assert(policy.played, &[player, latest])?;
            }
        }
        let none = Moves::default();
        let legal = if position.shows_legal_moves(viewer) { &position.legal } else { &none };
        let mut list = Vec::with_capacity(legal.list.len());
        for listed in &legal.list {
            list.push(listed.import(&source.heap, &mut machine.heap)?);
        }
        let moves = Moves { list, is_chance: legal.is_chance, weights: legal.weights.clone() };
        Ok(referee.show_moves(machine, &moves)?)
    }
}

/// Gives `copy` those of one kind's facts in `source` that the player sees, changing only what differs.
fn copy_kind(
    source: &Machine,
    copy: &mut Machine,
    kind: KindId,
    seen_by: SeenBy,
    player: Option<Word>,
) -> Result<()> {
    let table = source.memory.table(kind);
    let mut fields = Vec::new();
    let mut kept = FxHashSet::default();
    for row in table.rows().filter(|&row| seen_by.shows(table.fields(row), player)) {
        if seen_by == SeenBy::Everybody && table.digest() == copy.memory.table(kind).digest() {
            return Ok(());
        }
        fields.clear();
        for &field in table.fields(row) {
            fields.push(copy.heap.import(&source.heap, field)?);
        }
        kept.insert(copy.assert(kind, &fields)?);
    }
    let extra: Vec<_> = copy.memory.table(kind).rows().filter(|row| !kept.contains(row)).collect();
    for row in extra {
        copy.memory.retract(FactRef { kind, row }, &copy.heap);
    }
    Ok(())
}
