//! A program's instructions, and the tables that they refer to.

use std::ops::Range;
use std::sync::Arc;

use super::{AnswerType, Args, Fault, Machine, Op, Operand, Register, Routine};
use crate::memory::Schema;
use crate::source::{Sources, Span};
use crate::syntax::ast::Comparison;
use crate::value::{KindId, Type, Word};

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
    pub max_tag: Option<MaxTag>,
    pub ordered: Option<Box<OrderedScan>>,
}

/// How a scan can use its table's ordered indexes.
#[derive(Debug, Clone, Default)]
pub(crate) struct OrderedScan {
    /// The index by which it skips the rows that are out of bounds.
    pub range_index: Option<usize>,
    /// Tests that later code makes too, each of a column against a value. One that has no value is ignored.
    pub bounds: Vec<(usize, Comparison, Operand)>,
    /// The index by which it can go in match order, and a register that is true if it does.
    pub in_order: Option<(usize, Register)>,
}

/// An aggregate or an `exists` whose results are cached.
#[derive(Debug, Clone)]
pub(crate) struct CachedQuery {
    /// The kinds that it reads.
    pub kinds: Vec<KindId>,
    /// The variables that it reads from outside.
    pub key: Vec<Register>,
    /// Whether it only compares those with fields, so that `1` and `1.0` give the same result.
    pub compares_key_only: bool,
    /// Its result when nothing matches.
    pub if_empty: Word,
}

/// Only facts with tags up to the one in `register` are seen, or only below it if `strict`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MaxTag {
    pub register: Register,
    pub strict: bool,
}

/// A check of a value against a declared type.
#[derive(Debug, Clone)]
pub(crate) struct Conversion {
    pub ty: Type,
    /// As a message names it: "the result of `twice`".
    pub target: String,
    /// Whether a list of such values will do too.
    pub allows_list: bool,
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
    /// For an action: the register of its first parameter.
    pub first_register: usize,
}

/// Where the body of an action stands in its caller's code, so that an error can name the call.
#[derive(Clone)]
pub(crate) struct InlinedAction {
    pub name: String,
    pub parameters: Vec<(String, Register)>,
    pub call: Span,
    pub ops: Range<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// Where each instruction came from.
    pub spans: Vec<Span>,
    pub constants: Vec<Word>,
    pub operands: Vec<Operand>,
    pub scans: Vec<Scan>,
    pub subqueries: Vec<CachedQuery>,
    pub conversions: Vec<Conversion>,
    pub answer_types: Vec<AnswerType>,
    /// The program's functions, and then the actions that are called and not inlined.
    pub functions: Vec<Function>,
    /// Inner ones come before those that enclose them.
    pub inlined_actions: Vec<InlinedAction>,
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

impl Operand {
    #[inline(always)]
    pub fn read(self, code: &Code, stack: &[Word], base: usize) -> Word {
        if self.0 < Self::CONSTANT {
            stack[base + self.0 as usize]
        } else {
            code.constants[(self.0 - Self::CONSTANT) as usize]
        }
    }
}

/// A function that is written in Rust.
pub(crate) trait NativeFunction: Send + Sync {
    /// The arguments and the result are in the forms of their declared types. `None` leaves the
    /// call to the function's body. It must leave the facts as it found them.
    fn call(&self, code: &Code, machine: &mut Machine, arguments: &[Word]) -> Result<Option<Word>, Fault>;

    /// The name that the embedding program registered it under, if it is that program's.
    fn host_name(&self) -> Option<&str> {
        None
    }

    /// Whether it is an action of the embedding program, which has no value.
    fn is_action(&self) -> bool {
        false
    }

    /// Carries out an action. The loader has checked that this is one.
    fn perform(&self, _: &Machine, _arguments: &[Word]) -> Result<(), Fault> {
        unreachable!("only an action is performed")
    }
}
