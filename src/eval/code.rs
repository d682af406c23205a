//! The instructions.

use std::sync::Arc;

use super::{Aggregate, Builtin, NativeFunction};
use crate::memory::Schema;
use crate::source::{Sources, Span};
use crate::syntax::ast::{Arithmetic, Comparison, Verb};
use crate::value::{KindId, Type, Word, id_type};

id_type! {
    /// A place in a routine's frame.
    Register
}

id_type! {
    /// A place in [`Code::ops`].
    Address
}

id_type! {
    /// A place in [`Code::functions`].
    FunctionId
}

id_type! {
/// A place in [`Code::guards`].
GuardId
}

/// A register, or a constant of the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Operand(u32);

impl Operand {
    const CONSTANT: u32 = 1 << 31;

    pub fn register(register: Register) -> Self {
        Self(register.0)
    }

    pub fn constant(place: usize) -> Self {
        Self(place as u32 | Self::CONSTANT)
    }

    #[inline(always)]
    pub fn read(self, code: &Code, stack: &[Word], base: usize) -> Word {
        if self.0 < Self::CONSTANT {
            stack[base + self.0 as usize]
        } else {
            code.constants[(self.0 - Self::CONSTANT) as usize]
        }
    }

    /// Where in the frame an operand that is known to be a register is.
    #[inline]
    pub fn offset(self) -> usize {
        self.0 as usize
    }
}

/// A run of [`Code::operands`].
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
    /// A `soft` one runs ahead of its guards, so it gives no value where it would fail.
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
    Ask {
        to: Register,
        question: Operand,
        list: Operand,
    },
    Position {
        to: Register,
    },
    Call {
        function: FunctionId,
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
    /// `place` starts at -1, and is then the place of the item.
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
        scan: u32,
        fail: Address,
    },
    /// Finds the one row that a unique key can have.
    Lookup {
        scan: u32,
        fail: Address,
    },
    Open {
        scan: u32,
    },
    Next {
        scan: u32,
        fail: Address,
    },
    /// Queues the rows in match order.
    OpenSorted {
        scan: u32,
    },
    NextSorted {
        scan: u32,
        fail: Address,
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

    /// An action met "no value".
    Require {
        value: Operand,
    },
    /// A value did not fit the list shape of a `let`.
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
            | Self::IsTrue { fail, .. }
            | Self::HasValue { fail, .. }
            | Self::Unpack { fail, .. }
            | Self::NextItem { fail, .. }
            | Self::NextInt { fail, .. }
            | Self::Examine { fail, .. }
            | Self::Lookup { fail, .. }
            | Self::Next { fail, .. }
            | Self::NextSorted { fail, .. }
            | Self::Dequeue { fail, .. } => Some(fail),
            _ => None,
        }
    }
}

/// How one pattern reads one table.
#[derive(Debug, Clone)]
pub(crate) struct Scan {
    pub kind: KindId,
    pub index: usize,
    /// The index's columns, each with its type and the value to look for.
    pub key: Box<[(Type, Operand)]>,
    /// Columns that are compared row by row.
    pub checks: Box<[(usize, Operand)]>,
    pub binds: Box<[(usize, Register)]>,
    pub row: Register,
    pub cursor: Register,
    pub cap: Option<Cap>,
}

/// Only facts with tags up to the one in `register` are seen, or only below it if `strict`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cap {
    pub register: Register,
    pub strict: bool,
}

/// A check of a value against a declared type.
#[derive(Debug, Clone)]
pub(crate) struct Conversion {
    pub ty: Type,
    /// As a message names it: "the result of `twice`".
    pub target: String,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Routine {
    pub entry: Address,
    pub frame_size: u32,
}

/// Its arguments arrive in its first registers.
#[derive(Clone, Default)]
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<String>,
    pub routine: Routine,
    /// Calls it from outside, and leaves the result in the first register.
    pub caller: Routine,
    pub native: Option<Arc<dyn NativeFunction>>,
    /// For a `memo fn`: the kinds that it can read.
    pub memo: Option<Vec<KindId>>,
    pub looks_ahead_by_chance: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// Where each instruction came from.
    pub spans: Vec<Span>,
    pub constants: Vec<Word>,
    pub operands: Vec<Operand>,
    pub scans: Vec<Scan>,
    pub conversions: Vec<Conversion>,
    pub functions: Vec<Function>,
    pub kinds: Vec<Schema>,
    /// For each author of actions, and each kind: why that author cannot change it, if it cannot.
    pub guards: Vec<Vec<Option<String>>>,
    /// The kinds whose facts make up the state that look-ahead changes. Their tables keep a hash.
    pub state_kinds: Vec<KindId>,
    pub sources: Sources,
}

impl Code {
    #[inline]
    pub fn operands(&self, args: Args) -> &[Operand] {
        &self.operands[args.start as usize..][..args.count as usize]
    }

    #[inline]
    pub fn kind(&self, kind: KindId) -> &Schema {
        &self.kinds[kind.index()]
    }
}
