//! Flat code: integer instructions over one array, in basic blocks.
//!
//! A register is assigned once, unless it is a [`Variable`], which only `Copy` reads and writes.
//! Flat code never reports an error. A failed `Guard` makes the whole call return [`DECLINED`].

mod builder;
mod fold;
mod interval;
mod op;
mod optimise;

pub(super) use builder::{Builder, Gap, Pending};
pub(super) use interval::Interval;
pub(super) use op::Op;

use crate::value::{KindId, id_type};

/// What a routine returns when it declines: a NaN that no operation makes. An int with the same bits
/// causes a needless decline, which costs only time.
pub(super) const DECLINED: i64 = 0x7FF7_DEC1_1BED_0001;

/// The word of memory in which a failed guard leaves its [`DeclineReason`].
pub(super) const REASON: u32 = 0;

/// How much nested calls may use of the thread's stack, in the units of [`Routine::frame`].
pub(super) const STACK: i64 = 2_000;

id_type! {
    /// A virtual register of one routine.
    Register
}

id_type! {
    /// A basic block of one routine.
    BlockId
}

id_type! {
    /// A routine of one program.
    RoutineId
}

id_type! {
    /// An index in a program's list of services.
    ServiceId
}

impl Register {
    /// A placeholder for the index of a bit, in a test that is made on every bit of a mask at once.
    /// No finished routine may read it.
    pub const LANE: Self = Self(0);
}

/// A register that may be assigned many times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Variable(Register);

/// An operand. A float is its bits, and a Boolean is 0 or 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Arg {
    Register(Register),
    Constant(i64),
}

impl Arg {
    pub const ZERO: Self = Self::Constant(0);
    pub const ONE: Self = Self::Constant(1);

    pub fn float(value: f64) -> Self {
        Self::Constant(value.to_bits() as i64)
    }

    pub fn constant(self) -> Option<i64> {
        match self {
            Self::Constant(value) => Some(value),
            Self::Register(_) => None,
        }
    }

    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) => Some(register),
            Self::Constant(_) => None,
        }
    }
}

impl From<i64> for Arg {
    fn from(value: i64) -> Self {
        Self::Constant(value)
    }
}

/// An element of an array of words, or of bytes, that starts at the word `base`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub base: u32,
    pub index: Arg,
    pub is_byte: bool,
}

impl Address {
    pub fn at(base: u32) -> Self {
        Self::word(base, Arg::ZERO)
    }

    pub fn word(base: u32, index: Arg) -> Self {
        Self { base, index, is_byte: false }
    }
}

/// Why flat code declined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum DeclineReason {
    /// The rules would report an error here.
    Error,
    /// It ran out of fuel, stack or room.
    Limit,
    /// An int was larger than the compiler assumed.
    LargeInt,
    /// A kind has more facts than it has room for.
    Full(KindId),
    /// A value lay outside the domain that was inferred for this column.
    Outgrown(KindId, u16),
}

impl DeclineReason {
    /// Packs the variant into bits 0 to 7, the column into bits 8 to 23, and the kind above them.
    pub fn encode(self) -> i64 {
        match self {
            Self::Error => 0,
            Self::Limit => 1,
            Self::LargeInt => 2,
            Self::Full(kind) => 3 | i64::from(kind.0) << 24,
            Self::Outgrown(kind, column) => 4 | i64::from(column) << 8 | i64::from(kind.0) << 24,
        }
    }

    pub fn decode(code: i64) -> Self {
        let kind = KindId((code >> 24) as u32);
        match code & 0xFF {
            0 => Self::Error,
            2 => Self::LargeInt,
            3 => Self::Full(kind),
            4 => Self::Outgrown(kind, (code >> 8) as u16),
            _ => Self::Limit,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Instruction {
    Copy {
        to: Register,
        from: Arg,
    },
    Compute {
        op: Op,
        to: Register,
        a: Arg,
        b: Arg,
    },
    Select {
        to: Register,
        test: Arg,
        a: Arg,
        b: Arg,
    },
    Load {
        to: Register,
        at: Address,
    },
    Store {
        at: Address,
        value: Arg,
    },
    Guard {
        test: Arg,
        reason: DeclineReason,
    },
    Call {
        to: Register,
        routine: RoutineId,
        args: Box<[Arg]>,
    },
    /// Calls the runtime, which finds its arguments in memory.
    Service {
        to: Register,
        service: ServiceId,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Exit {
    Jump(BlockId),
    /// To the first block unless the operand is 0.
    Branch(Arg, BlockId, BlockId),
    Return(Arg),
    Decline(DeclineReason),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
}

/// A function of flat code. Its blocks are in reverse postorder, and its arguments arrive in the
/// registers from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Routine {
    pub parameters: usize,
    pub blocks: Vec<Block>,
    /// For each register, whether it is a variable.
    pub is_variable: Vec<bool>,
}

impl Routine {
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.instructions.len() + 1).sum()
    }

    /// A bound on its stack frame, in units of 512 bytes.
    pub fn frame(&self) -> i64 {
        1 + (self.is_variable.len() / 64) as i64
    }

    pub fn callees(&self) -> Vec<RoutineId> {
        let mut callees = Vec::new();
        for instruction in self.blocks.iter().flat_map(|block| &block.instructions) {
            if let Instruction::Call { routine, .. } = instruction {
                callees.push(*routine);
            }
        }
        callees
    }
}

impl Instruction {
    pub fn result(&mut self) -> Option<&mut Register> {
        match self {
            Self::Copy { to, .. }
            | Self::Compute { to, .. }
            | Self::Select { to, .. }
            | Self::Load { to, .. }
            | Self::Call { to, .. }
            | Self::Service { to, .. } => Some(to),
            Self::Store { .. } | Self::Guard { .. } => None,
        }
    }

    pub fn each_operand(&mut self, mut visit: impl FnMut(&mut Arg)) {
        match self {
            Self::Copy { from, .. } => visit(from),
            Self::Guard { test, .. } => visit(test),
            Self::Compute { a, b, .. } => {
                visit(a);
                visit(b);
            }
            Self::Select { test, a, b, .. } => {
                visit(test);
                visit(a);
                visit(b);
            }
            Self::Load { at, .. } => visit(&mut at.index),
            Self::Store { at, value } => {
                visit(&mut at.index);
                visit(value);
            }
            Self::Call { args, .. } => {
                for arg in args {
                    visit(arg);
                }
            }
            Self::Service { .. } => {}
        }
    }

    /// Whether it does nothing but set its result.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::Copy { .. } | Self::Compute { .. } | Self::Select { .. } | Self::Load { .. })
    }
}

impl Exit {
    pub fn operand(&mut self) -> Option<&mut Arg> {
        match self {
            Self::Branch(operand, ..) | Self::Return(operand) => Some(operand),
            Self::Jump(_) | Self::Decline(_) => None,
        }
    }

    pub fn targets(self) -> impl Iterator<Item = BlockId> {
        let targets = match self {
            Self::Jump(target) => [Some(target), None],
            Self::Branch(_, yes, no) => [Some(yes), Some(no)],
            Self::Return(_) | Self::Decline(_) => [None, None],
        };
        targets.into_iter().flatten()
    }
}
