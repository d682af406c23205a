//! The instruction set.

use super::{Aggregate, Builtin};
use crate::syntax::ast::{Arithmetic, Comparison, Verb};
use crate::value::{KindId, id_type};

id_type! {
    /// An index into a routine's frame.
    Register
}

id_type! {
    /// An index into `Code::ops`.
    Address
}

id_type! {
    /// An index into `Code::functions`.
    FunctionId
}

id_type! {
    /// An index into `Code::guards`.
    GuardId
}

id_type! {
    /// An index into `Code::scans`.
    ScanId
}

id_type! {
    /// An index into `Code::subqueries`.
    SubqueryId
}

/// A register, or a constant of the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Operand(pub(super) u32);

impl Operand {
    pub(super) const CONSTANT: u32 = 1 << 31;

    pub fn register(register: Register) -> Self {
        Self(register.0)
    }

    pub fn constant(index: usize) -> Self {
        Self(index as u32 | Self::CONSTANT)
    }

    /// The register that this names. It must not be a constant.
    #[inline]
    pub fn as_register(self) -> Register {
        Register(self.0)
    }
}

/// A run of `Code::operands`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Args {
    pub start: u32,
    pub count: u32,
}

/// `fail` is where an instruction jumps when its test fails or its loop is done.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Op {
    Copy {
        to: Register,
        from: Operand,
    },
    /// A `soft` one runs before the conditions that guard it, so it gives "no value" in place of an error.
    Arithmetic {
        op: Arithmetic,
        soft: bool,
        to: Register,
        a: Operand,
        b: Operand,
    },
    Builtin {
        function: Builtin,
        to: Register,
        args: Args,
    },
    MakeFact {
        kind: KindId,
        to: Register,
        args: Args,
    },
    FactInRow {
        kind: KindId,
        to: Register,
        row: Register,
    },
    Member {
        to: Register,
        fact: Operand,
        name: Operand,
    },
    Convert {
        to: Register,
        from: Operand,
        conversion: u32,
    },
    Random {
        to: Register,
        list: Operand,
    },
    /// `random` of a range, which is never built. `bounds` are as for `NextInt`.
    RandomInt {
        to: Register,
        bounds: u32,
    },
    Ask {
        to: Register,
        question: Operand,
        list: Operand,
    },
    /// `ask` with a range. `bounds` are as for `NextInt`.
    AskInRange {
        to: Register,
        question: Operand,
        bounds: u32,
    },
    /// `ask` with a type, which is an index into `Code::answer_types`.
    AskFor {
        to: Register,
        question: Operand,
        answer_type: u32,
    },
    Position {
        to: Register,
    },
    Call {
        function: FunctionId,
        to: Register,
        args: Args,
    },
    /// Calls an action that was not inlined. It returns as a function does, with a result that nothing reads.
    Do {
        action: FunctionId,
        to: Register,
        args: Args,
    },
    Return {
        value: Operand,
    },

    Jump {
        fail: Address,
    },
    Compare {
        op: Comparison,
        a: Operand,
        b: Operand,
        fail: Address,
    },
    /// Unlike `==`, this tells `1` from `1.0`.
    Identical {
        a: Operand,
        b: Operand,
        fail: Address,
    },
    IsTrue {
        test: Operand,
        fail: Address,
    },
    HasValue {
        value: Operand,
        fail: Address,
    },
    /// Takes a list of just so many items apart, into registers.
    Unpack {
        list: Operand,
        into: Args,
        fail: Address,
    },
    /// `place` starts at -1, and is then the index of the item.
    NextItem {
        list: Operand,
        place: Register,
        to: Register,
        fail: Address,
    },
    /// The same over a range: `bounds` are its low end, its high end, and whether that is included.
    NextInt {
        bounds: u32,
        place: Register,
        to: Register,
        fail: Address,
    },

    /// Matches the row that is already in the scan's row register.
    Examine {
        scan: ScanId,
        fail: Address,
    },
    /// Finds the one row that a unique key can have.
    Lookup {
        scan: ScanId,
        fail: Address,
    },
    Open {
        scan: ScanId,
    },
    Next {
        scan: ScanId,
        fail: Address,
    },
    /// Queues the rows in match order.
    OpenSorted {
        scan: ScanId,
    },
    NextSorted {
        scan: ScanId,
        fail: Address,
    },

    /// `Open` and `Next` for a scan that can use an ordered index.
    OpenOrdered {
        scan: ScanId,
    },
    NextOrdered {
        scan: ScanId,
        fail: Address,
    },
    /// A loop from the least value of a column, or from the greatest. It jumps if the rows are too few for that.
    OpenWalk {
        scan: ScanId,
        fail: Address,
    },
    NextInWalk {
        scan: ScanId,
        has_started: Register,
        is_downward: bool,
        fail: Address,
    },
    CountRows {
        kind: KindId,
        to: Register,
    },
    /// Jumps if the result is known, with that in `to`. Otherwise notes the count of steps in `mark`.
    ReadCache {
        subquery: SubqueryId,
        to: Register,
        mark: Register,
        fail: Address,
    },
    WriteCache {
        subquery: SubqueryId,
        from: Register,
        mark: Register,
    },

    /// Notes where the values that are gathered from now on begin.
    BeginGather {
        mark: Register,
    },
    Gather {
        args: Args,
    },
    Reduce {
        aggregate: Aggregate,
        to: Register,
        mark: Register,
    },
    /// Queues what was gathered, in tuples of `width`.
    Queue {
        mark: Register,
        width: u32,
        distinct: bool,
    },
    Dequeue {
        mark: Register,
        into: Args,
        fail: Address,
    },
    /// A loop that is left early leaves its queue behind; these two drop it.
    NoteQueue {
        mark: Register,
    },
    DropQueue {
        mark: Register,
    },

    LookAhead {
        chosen: Operand,
        sample: Operand,
        lists_moves: bool,
    },
    LookBack,

    /// Fails if an action has met "no value".
    Require {
        value: Operand,
    },
    /// Fails, because a value did not fit the list shape of a `let`.
    Misshapen {
        value: Operand,
    },
    Assert {
        kind: KindId,
        args: Args,
    },
    Derive {
        kind: KindId,
        args: Args,
    },
    Retract {
        kind: KindId,
        row: Register,
    },
    /// `changes` alternate a column and its value.
    Modify {
        kind: KindId,
        row: Register,
        changes: Args,
    },
    AssertValue {
        fact: Operand,
        guard: GuardId,
    },
    RetractValue {
        fact: Operand,
        guard: GuardId,
    },
    /// `changes` alternate a field's name and its value.
    ModifyValue {
        fact: Operand,
        changes: Args,
        guard: GuardId,
    },
    Signal {
        verb: Verb,
        subject: Operand,
        amount: Operand,
    },

    /// Hands control back with a match in the registers. The caller may resume.
    Emit,
    /// Hands control back before a search's first loop, so that it can be ranked.
    Pause,
    Done,
}

impl Op {
    pub fn fail_mut(&mut self) -> Option<&mut Address> {
        match self {
            Self::Jump { fail }
            | Self::Compare { fail, .. }
            | Self::Identical { fail, .. }
            | Self::IsTrue { fail, .. }
            | Self::HasValue { fail, .. }
            | Self::Unpack { fail, .. }
            | Self::NextItem { fail, .. }
            | Self::NextInt { fail, .. }
            | Self::Examine { fail, .. }
            | Self::Lookup { fail, .. }
            | Self::Next { fail, .. }
            | Self::NextSorted { fail, .. }
            | Self::NextOrdered { fail, .. }
            | Self::OpenWalk { fail, .. }
            | Self::NextInWalk { fail, .. }
            | Self::ReadCache { fail, .. }
            | Self::Dequeue { fail, .. } => Some(fail),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Routine {
    pub entry: Address,
    pub frame_size: u32,
}
