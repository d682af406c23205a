//! Views and hoisted expressions: how the lazy matcher follows an aggregate without working it out afresh.

use super::ids::{HoistedId, PlanId, RuleId, WatchId};
use super::ir::Slot;
use super::triggers::{Phase, Triggers};
use crate::eval::{Aggregate, Routine, SubqueryId};
use crate::syntax::ast::Comparison;

/// A materialised view of a subquery: its matches, in groups by its variables from outside.
///
/// The subquery's conditions are compiled as a hidden rule, with plans and watches like any other.
pub(crate) struct View {
    pub subquery: SubqueryId,
    /// The hidden rule. It is in [`Compiled::rules`](super::Compiled::rules), and has no definition.
    pub rule: RuleId,
    /// The rule that the profiler charges.
    pub host: RuleId,
    pub triggers: Triggers,
    pub summary: Summary,
    pub key: Vec<Slot>,
    /// Holds what a match contributes.
    pub item: Option<Slot>,
    /// Holds whether the item has a value, if it may have none.
    pub has_item: Option<Slot>,
    /// The expressions that use it, each with the places of its own key in the view's.
    pub users: Vec<(HoistedId, Vec<usize>)>,
}

/// What a subquery makes of its matches.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Summary {
    Exists,
    Aggregate(Aggregate),
}

/// A part of a condition that reads facts, and has one value for many of the rule's matches.
///
/// When such a fact changes, the matcher evaluates the part once. If its value is as it was, no match is affected.
pub(crate) struct Hoisted {
    pub rule: RuleId,
    pub phase: Option<Phase>,
    /// The rule's variables that it reads. It only compares them with fields.
    pub key: Vec<Slot>,
    /// Given those in their slots, leaves the value in the first register.
    pub routine: Routine,
    /// The matches with one key.
    pub affected: Affected,
    pub threshold: Option<Threshold>,
}

/// The matches of a rule in which some variables have given values.
pub(crate) struct Affected {
    /// Names the activations among them.
    pub watch: WatchId,
    /// Finds them, from values in the registers from its input on. `None` if there are no variables.
    pub plan: Option<PlanId>,
}

/// The condition is `variable op value`, so only the matches between the old value and the new are affected.
pub(crate) struct Threshold {
    pub op: Comparison,
    pub variable: Slot,
    /// The matches with one key, and one value of the variable.
    pub affected: Affected,
    /// Emits the variable's values that may lie between the two bounds, which follow the match's registers.
    /// `==` and `!=` need none.
    pub between: Option<Routine>,
}

/// How a watched pattern bears on a hoisted expression.
#[derive(Clone, Copy)]
pub(crate) struct HoistedRead {
    pub hoisted: HoistedId,
    /// Whether the watch's key is the expression's.
    pub has_key: bool,
    /// A view that reports the change itself, while it is kept.
    pub view: Option<SubqueryId>,
}
