//! Join plans and watches: how the lazy matcher gets from a changed fact to the matches that it affects.

use super::ids::{PlanId, RuleId};
use super::ir::Slot;
use super::view::HoistedRead;
use super::visit::Polarity;
use crate::eval::{Address, Frame, Machine, Register, Routine, ScanId};
use crate::memory::Row;
use crate::value::Word;

/// A join plan: a routine that finds a rule's matches by index nested-loop joins, in one fixed order.
///
/// Most plans start from a *seed*, a new fact that matches one of the rule's patterns, and join the other
/// patterns to it. As in TREAT, no join results are cached between seeds. As in semi-naive evaluation, the
/// plans of a rule find each combination of facts once: a plan joins no fact newer than its *cap*, the
/// seed's time tag, and the patterns written above the seed's join only older facts. As in LEAPS, a plan can
/// be suspended at one of its [`ResumePoint`]s, and resumed when the agenda needs its next match.
pub(crate) struct Plan {
    pub rule: RuleId,
    pub routine: Routine,
    /// The register for the seed's row.
    pub input: Register,
    /// The register for the cap.
    pub max_tag: Register,
    /// Indexes into [`Rule::patterns`](super::Rule::patterns), in join order.
    pub join_order: Vec<usize>,
    /// Patterns before this index match only facts older than the cap, so each match is found once.
    pub strictly_older: usize,
    /// The points at which the plan can be suspended, outermost first.
    pub resume_points: Vec<ResumePoint>,
    /// The address after the `Pause` that comes before the first stop.
    pub first_pause: Address,
}

impl Plan {
    /// A frame that runs the plan with `row` as its seed.
    #[inline(always)]
    pub fn enter(&self, machine: &mut Machine, row: Row, max_tag: u64) -> Frame {
        let frame = machine.enter(self.routine, &[]);
        machine.set(&frame, self.input, Word::index(row.index()));
        machine.set(&frame, self.max_tag, Word::counter(max_tag));
        frame
    }
}

/// A point at which a plan can be suspended, to wait on the agenda as a partial match.
pub(crate) struct ResumePoint {
    pub resume: Address,
    /// How many of [`Plan::join_order`] are matched at this point.
    pub matched: usize,
    /// The scan of the next pattern, if the stop is at the head of that pattern's loop.
    pub scan: Option<ScanId>,
}

/// A nested pattern: one under `not`, `exists`, `or`, a query, an aggregate or a function.
///
/// Its facts are not part of a match, but adding or removing one can make a match start or stop holding.
pub(crate) struct Watch {
    pub rule: RuleId,
    pub polarity: Polarity,
    /// Pairs of a column and a variable. A fact affects only the matches that agree with it on every pair.
    pub key: Vec<(usize, Slot)>,
    /// Finds the matches that a fact affects. Without this plan, the whole rule is matched again.
    pub reseed: Option<PlanId>,
    pub hoisted: Option<HoistedRead>,
}
