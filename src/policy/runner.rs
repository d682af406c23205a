//! A policy's rules at work on one position.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Player;
use super::decision::MoveScores;
use crate::compile::{Class, Lasts, Owner, Strategy};
use crate::engine::{Cycle, EventSink, run_init};
use crate::eval::{Fault, Machine, Stream};
use crate::flat::StateCache;
use crate::game::seeds::decision_streams;
use crate::game::{Move, Moves, Position, Referee};
use crate::memory::FactRef;
use crate::source::Result;
use crate::value::{KindId, Word};

/// A copy of the position, in a machine that also holds the policy's own facts.
#[derive(Clone)]
pub(crate) struct PolicyRunner {
    pub referee: Arc<Referee>,
    pub machine: Machine,
    /// Whether a search is to find every move's value and the expected line, and not just a move.
    pub is_thorough: bool,
    /// Plays the rollouts of its search.
    pub(super) guide: Option<Box<Player>>,
    pub(super) allowance: Option<Duration>,
    /// Whether the decision began on compiled code, so that its deadline is set.
    pub(super) is_clock_running: bool,
    pub(super) compiled: StateCache,
    pub(super) strategy: Strategy,
    own_kinds: Vec<KindId>,
    /// What `init` asserted, oldest first.
    initial: Vec<(KindId, Vec<Word>)>,
}

/// One run of a policy's rules, under way.
#[derive(Clone)]
pub(crate) struct PolicyRun {
    pub cycle: Cycle,
    pub move_scores: MoveScores,
}

impl PolicyRunner {
    pub(super) fn new(
        referee: &Arc<Referee>,
        strategy: Strategy,
        start: &Position,
        random: &mut Stream,
        sink: &mut EventSink,
    ) -> Result<Self> {
        let program = &*referee.program;
        let own_kinds = program.model.kinds_where(|kind| kind.class == Class::Declared(Owner::Policy));
        let mut runner = Self {
            referee: Arc::clone(referee),
            machine: program.machine(),
            is_thorough: false,
            guide: None,
            allowance: None,
            is_clock_running: false,
            compiled: StateCache::default(),
            strategy,
            own_kinds,
            initial: Vec::new(),
        };
        runner.machine.look_ahead = Some(referee.look_ahead(sink));
        runner.observe(start, None, random)?;
        run_init(program, &mut runner.machine, Owner::Policy, sink)?;
        runner.machine.signals.clear();
        let memory = &runner.machine.memory;
        let mut facts = memory.facts_of(&runner.own_kinds);
        facts.retain(|fact| program.model.kind(fact.kind).lasts != Lasts::Forever);
        facts.sort_by_key(|&fact| memory.tag(fact));
        runner.initial = facts.into_iter().map(|fact| (fact.kind, memory.fields(fact).to_vec())).collect();
        Ok(runner)
    }

    /// One fresh run of the policy's rules. `watch` sees each firing's signals, once they are heard.
    pub fn think(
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

    pub(super) fn start_clock(&mut self) {
        // What is held back pays for noticing the time, unwinding and answering.
        let usable = |allowance: Duration| allowance.mul_f64(0.9).saturating_sub(Duration::from_millis(2));
        self.machine.deadline =
            self.allowance.and_then(|allowance| Instant::now().checked_add(usable(allowance)));
    }

    pub fn begin(&mut self, position: &Position, seat: usize, random: &mut Stream) -> Result<PolicyRun> {
        if !std::mem::take(&mut self.is_clock_running) {
            self.start_clock();
        }
        self.forget(Lasts::Decision)?;
        let move_scores = MoveScores::new(&self.observe(position, Some(seat), random)?);
        Ok(PolicyRun { cycle: Cycle::new(&self.referee.program, self.strategy), move_scores })
    }

    /// Fires one rule, unless the run has ended.
    pub fn fire(
        &mut self,
        PolicyRun { cycle, move_scores }: &mut PolicyRun,
        sink: &mut EventSink,
        watch: impl FnOnce(&Machine, &MoveScores),
    ) -> Result<bool> {
        let has_fired = move_scores.verdict.is_none()
            && cycle.step(&self.referee.program, &mut self.machine, sink, |machine, rule| {
                move_scores.hear(machine, rule);
                watch(machine, move_scores);
            })?;
        match move_scores.overflowed_by {
            Some(rule) => {
                Err(self.referee.at_rule(rule, Fault::new("a move's score is too large for a float")))
            }
            None => Ok(has_fired),
        }
    }

    /// Puts the kinds that last no longer than `lifetime` back as `init` left them.
    pub(super) fn forget(&mut self, lifetime: Lasts) -> Result<()> {
        let is_due = |kind: KindId| self.referee.program.model.kind(kind).lasts <= lifetime;
        self.own_kinds
            .iter()
            .filter(|&&kind| is_due(kind))
            .for_each(|&kind| self.machine.memory.clear(kind, &self.machine.heap));
        for (kind, fields) in self.initial.iter().filter(|(kind, _)| is_due(*kind)) {
            self.machine.assert(*kind, fields)?;
        }
        Ok(())
    }

    /// The legal moves, as values in its own machine.
    pub fn legal_values(&mut self, position: &Position) -> Result<Vec<Word>> {
        let value = |listed: &Move| {
            let listed = listed.import(&position.machine.heap, &mut self.machine.heap)?;
            Ok(self.referee.move_value(&mut self.machine, &listed)?)
        };
        position.legal.list.iter().map(value).collect()
    }

    /// Copies the position and shows the legal moves, which it returns as values.
    pub(super) fn observe(
        &mut self,
        position: &Position,
        seat: Option<usize>,
        random: &mut Stream,
    ) -> Result<Vec<Word>> {
        let referee = &*self.referee;
        let machine = &mut self.machine;
        let source = &position.machine;
        machine.kept = self
            .initial
            .iter()
            .flat_map(|(_, fields)| fields)
            .copied()
            .filter(|field| field.as_small().is_none())
            .collect();
        machine.tidy(std::iter::empty());
        (machine.random, machine.look_ahead_seed) = decision_streams(random);
        machine.checks_signals = !position.is_over();
        referee.program.code.state_kinds.iter().try_for_each(|&kind| copy_kind(source, machine, kind))?;
        let policy = referee.policy();
        let players = &referee.program.game().players;
        seat.map(|seat| machine.assert(policy.me, &[players[seat]])).transpose()?;
        machine.memory.clear(policy.played, &machine.heap);
        for (seat, &player) in players.iter().enumerate() {
            if let Some(latest) = position.latest_move(seat) {
                let latest = latest.import(&source.heap, &mut machine.heap)?;
                let latest = referee.move_value(machine, &latest)?;
                machine.assert(policy.played, &[player, latest])?;
            }
        }
        let list = position
            .legal
            .list
            .iter()
            .map(|listed| listed.import(&source.heap, &mut machine.heap))
            .collect::<Result<_>>()?;
        Ok(referee.show_moves(
            machine,
            &Moves { list, is_chance: position.legal.is_chance, weights: position.legal.weights.clone() },
        )?)
    }
}

/// Makes one kind's facts the same in `copy` as in `source`, changing only those that differ.
fn copy_kind(source: &Machine, copy: &mut Machine, kind: KindId) -> Result<()> {
    let table = source.memory.table(kind);
    let mut fields = Vec::new();
    let mut kept = rustc_hash::FxHashSet::default();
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
    extra.into_iter().for_each(|row| copy.memory.retract(FactRef { kind, row }, &copy.heap));
    Ok(())
}
