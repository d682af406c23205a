//! One entry of the agenda: an activation, or a join that has been suspended half way.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::store::{ActivationId, ActivationStore};
use crate::compile::ir::Slot;
use crate::compile::{Compiled, Plan, PlanId};
use crate::engine::Activation;
use crate::eval::{Machine, Scan};
use crate::memory::Memory;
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
    #[inline]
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

    #[inline(never)]
    pub fn precedes(&self, other: &Self, program: &Compiled, machine: &Machine) -> bool {
        match self.rank[..].cmp(&other.rank[..]) {
            Ordering::Equal => {
                matches!(self.state, State::Complete(_))
                    && self.activation.in_order(&other.activation, program, machine).is_lt()
            }
            order => order.is_gt(),
        }
    }
}
