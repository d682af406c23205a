//! What lowering remembers about the `do`s of one rule.

use rustc_hash::FxHashMap;

use crate::compile::ir::Slot;
use crate::source::Span;
use crate::value::KindId;

/// An action by the span of its name, and the kind of each argument that is a matched fact.
pub(super) type Signature = (Span, Vec<Option<KindId>>);

#[derive(Default)]
pub(super) struct ActionCalls {
    /// The `do` in the rule's own text that is being lowered.
    pub outermost: Option<Span>,
    /// The actions that are being lowered, each by the span of its name.
    pub open: Vec<Span>,
    /// The number and the first slot of each body that is called, and not inlined.
    pub callees: FxHashMap<Signature, (usize, Slot)>,
    /// How many blocks enclose the action that is being lowered, through every `do`.
    pub depth: usize,
    /// How many actions have been lowered inside `do`s.
    pub size: usize,
}
