//! A policy's rules at work on one position.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::decision::MoveScores;
use crate::compile::{Class, Lifetime, Owner, Strategy};
use crate::engine::{Cycle, EventSink, run_init};
use crate::eval::{Fault, Machine, Stream};
use crate::flat::{FlatState, StateCache};
use crate::game::seeds::decision_streams;
use crate::game::{Moves, Position, Referee};
use crate::memory::FactRef;
use crate::search::mcts::{KeptTree, RolloutPolicy};
use crate::search::pvs::KeptTable;
use crate::search::selective::SearchTwin;
use crate::source::Result;
use crate::value::{KindId, Word};

/// Runs a policy's rules on the register machine.
///
/// Its machine holds the policy's own facts. Each decision copies the position into that machine, adds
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
    pub(super) strategy: Strategy,
    own_kinds: Vec<KindId>,
    /// The facts that `init` asserted, oldest first, except those that last for ever.
    initial: Vec<(KindId, Vec<Word>)>,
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
            strategy,
            own_kinds: program.model.kinds_where(|kind| kind.class == Class::Declared(Owner::Policy)),
            initial: Vec::new(),
        }
    }

    /// Runs the policy's `init` on the start position, and remembers what it asserted.
    pub(super) fn init(&mut self, start: &Position, random: &mut Stream, sink: &mut EventSink) -> Result<()> {
        self.machine.look_ahead = Some(self.referee.look_ahead(sink));
        self.observe(start, None, random)?;
        let program = &*self.referee.program;
        run_init(program, &mut self.machine, Owner::Policy, sink)?;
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
        Ok(PolicyRun { cycle: Cycle::new(&self.referee.program, self.strategy), move_scores })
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

    /// Copies the position into the machine, with `me`, `played` and the legal moves. Returns those moves as values.
    pub(super) fn observe(
        &mut self,
        position: &Position,
        seat: Option<usize>,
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
        for &kind in &referee.program.code.state_kinds {
            copy_kind(source, machine, kind)?;
        }
        let policy = referee.policy();
        let players = &referee.program.game().players;
        if let Some(seat) = seat {
            machine.assert(policy.me, &[players[seat]])?;
        }
        machine.memory.clear(policy.played, &machine.heap);
        for (seat, &player) in players.iter().enumerate() {
            if let Some(latest) = position.latest_move(seat) {
                let latest = latest.import(&source.heap, &mut machine.heap)?;
                let latest = referee.move_value(machine, &latest)?;
                machine.assert(policy.played, &[player, latest])?;
            }
        }
        let legal = &position.legal;
        let mut list = Vec::with_capacity(legal.list.len());
        for listed in &legal.list {
            list.push(listed.import(&source.heap, &mut machine.heap)?);
        }
        let moves = Moves { list, is_chance: legal.is_chance, weights: legal.weights.clone() };
        Ok(referee.show_moves(machine, &moves)?)
    }
}

/// Makes one kind's facts the same in `copy` as in `source`, changing only those that differ.
fn copy_kind(source: &Machine, copy: &mut Machine, kind: KindId) -> Result<()> {
    let table = source.memory.table(kind);
    let mut fields = Vec::new();
    let mut kept = FxHashSet::default();
    for row in table.rows() {
        if table.digest() == copy.memory.table(kind).digest() {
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
