//! One entry of the agenda: an activation, or a join that has been suspended half way.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::store::{ActivationId, ActivationStore};
use crate::compile::ir::Slot;
use crate::compile::{Compiled, Plan, PlanId};
use crate::engine::Activation;
use crate::eval::{Machine, Scan};
use crate::memory::{FactRef, Memory, NO_ROW};
use crate::value::KindId;

/// Numbers that are compared in turn. The greater rank goes first.
pub(super) type Rank = SmallVec<[u64; 10]>;

#[derive(Clone)]
pub(super) struct Entry {
    pub rank: Rank,
    pub state: State,
    /// For a partial match, the plan's whole frame.
    pub activation: Activation,
    /// The cycle in which it began to hold.
    pub birth: u64,
}

#[derive(Clone, Copy)]
pub(super) enum State {
    /// An activation, with its record in the store if it needs one.
    Complete(Option<ActivationId>),
    /// A plan that is suspended at one of its stops. It is out of date if the rule has a newer `epoch`.
    Partial { plan: PlanId, resume_point: u32, epoch: u32 },
}

impl Entry {
    /// Whether it could still fire, or lead to a firing.
    #[inline(always)]
    pub fn is_current(
        &self,
        program: &Compiled,
        memory: &Memory,
        store: &ActivationStore,
        epochs: &[u32],
    ) -> bool {
        match self.state {
            State::Complete(stored) => {
                self.activation.has_its_facts(program, memory)
                    && stored.is_none_or(|id| store.get(id).is_some())
            }
            State::Partial { epoch, .. } => {
                epoch == epochs[self.activation.rule.index()]
                    && self.matched(program).all(|pattern| memory.is_live(self.activation.fact(pattern)))
            }
        }
    }

    #[inline]
    pub fn partial<'p>(&self, program: &'p Compiled) -> Option<(&'p Plan, usize)> {
        match self.state {
            State::Partial { plan, resume_point, .. } => Some((program.plan(plan), resume_point as usize)),
            State::Complete(_) => None,
        }
    }

    /// The patterns that a partial match has rows for.
    #[inline]
    pub fn matched<'p>(&self, program: &'p Compiled) -> impl Iterator<Item = (KindId, Slot)> + use<'p> {
        let patterns = &program.rule(self.activation.rule).patterns;
        let reached = self.partial(program).map_or(&[][..], |(plan, resume_point)| {
            &plan.join_order[..plan.resume_points[resume_point].matched]
        });
        reached.iter().map(|&pattern| patterns[pattern])
    }

    /// The loop that a partial match waits in.
    pub fn scan<'p>(&self, program: &'p Compiled) -> Option<&'p Scan> {
        let (plan, resume_point) = self.partial(program)?;
        Some(&program.code.scans[plan.resume_points[resume_point].scan?.index()])
    }

    /// Whether it is a partial match whose loop goes in match order.
    #[inline]
    pub fn is_in_order(&self, program: &Compiled) -> bool {
        self.scan(program).is_some_and(|scan| scan.followed_index(&self.activation.registers).is_some())
    }

    #[inline(never)]
    pub fn precedes(&self, other: &Self, program: &Compiled, machine: &Machine) -> bool {
        match (self.rank[..].cmp(&other.rank[..]), self.state, other.state) {
            (Ordering::Equal, State::Complete(_), State::Complete(_)) => {
                self.activation.in_order(&other.activation, program, machine).is_lt()
            }
            (Ordering::Equal, State::Partial { .. }, _) if !self.is_in_order(program) => false,
            (Ordering::Equal, ..) => self.starts_before(other, program, machine),
            (order, ..) => order.is_gt(),
        }
    }

    /// Compares in match order, as far as both are known. On a tie, the one that is less known goes first.
    fn starts_before(&self, other: &Self, program: &Compiled, machine: &Machine) -> bool {
        let own = self.first_facts(program);
        let others = other.first_facts(program);
        for (a, b) in own.iter().zip(&others) {
            let order = machine.memory.compare(a.kind, a.row, b.row, &machine.heap);
            if order.is_ne() {
                return order.is_lt();
            }
        }
        match (self.state, other.state) {
            (State::Complete(_), _) => false,
            (_, State::Complete(_)) => true,
            _ => own.len() < others.len(),
        }
    }

    /// The facts of the rule's patterns. A loop that goes in match order has them up to its cursor.
    fn first_facts(&self, program: &Compiled) -> SmallVec<[FactRef; 8]> {
        let facts = self.activation.facts(program);
        let (Some((plan, resume_point)), Some(scan)) = (self.partial(program), self.scan(program)) else {
            return facts.collect();
        };
        let pattern = plan.join_order[plan.resume_points[resume_point].matched];
        let cursor = self.activation.fact((scan.kind, Slot(scan.cursor.0)));
        if cursor.row == NO_ROW { SmallVec::new() } else { facts.take(pattern).chain([cursor]).collect() }
    }
}
