//! What the layout needs to know about one kind.

use super::{Domain, FailureCounts};
use crate::compile::Model;
use crate::flat::code::DeclineReason;
use crate::value::{Heap, KindId};

#[derive(Clone)]
pub(in crate::flat) struct KindSchema {
    pub domains: Vec<Domain>,
    /// Whether a move can change it.
    pub is_changing: bool,
    /// Whether every key always has a fact.
    pub is_full: bool,
    /// How many facts it has room for, if they are stored as rows.
    pub capacity: usize,
}

impl KindSchema {
    /// From the kind's declaration alone, without observing any game.
    pub fn declared(model: &Model, kind: KindId, hints: &FailureCounts) -> Self {
        let fields = &model.kind(kind).fields;
        Self {
            domains: fields.iter().map(|field| Domain::of(&field.ty, hints.ints(), &model.heap)).collect(),
            is_changing: true,
            is_full: false,
            capacity: 16 << (2 * hints.failures(DeclineReason::Full(kind))),
        }
    }

    pub fn import(&self, from: &Heap, into: &mut Heap) -> Self {
        Self { domains: self.domains.iter().map(|domain| domain.import(from, into)).collect(), ..*self }
    }
}
