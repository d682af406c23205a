//! When a search must stop.

use std::time::Instant;

use crate::compile::SearchModel;
use crate::error::Error;
use crate::eval::{Fault, Machine};

#[derive(Clone)]
pub(crate) struct Budget {
    pub spent: u64,
    work: Option<u64>,
    pub deadline: Option<Instant>,
    /// Holds only for a search that has no budget of its own.
    limit: u64,
}

/// Why a search unwinds.
pub(crate) enum Stop {
    /// Its budget is spent, and the best move so far stands.
    Spent,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Budget {
    /// A match's clock replaces the policy's own budget.
    pub fn new(model: &SearchModel, machine: &Machine) -> Self {
        Self {
            spent: 0,
            work: model.work.filter(|_| machine.deadline.is_none()),
            deadline: machine.deadline.or_else(|| model.time.map(|time| Instant::now() + time)),
            limit: machine.limits.nodes,
        }
    }

    /// For work that nobody is waiting on, and that may be left unfinished.
    pub fn of(work: u64) -> Self {
        Self { spent: 0, work: Some(work), deadline: None, limit: u64::MAX }
    }

    #[inline]
    pub fn spend(&mut self) -> Result<(), Stop> {
        if self.work.is_some_and(|work| self.spent >= work) || self.is_late() {
            return Err(Stop::Spent);
        }
        if self.spent >= self.limit && self.deadline.is_none() {
            let message = format!(
                "the search has not ended after {} nodes; give it a smaller depth, or a budget",
                self.limit
            );
            return Err(Fault::limit(message, "nodes").into());
        }
        self.spent += 1;
        Ok(())
    }

    #[inline]
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
