//! The register machine, and its bytecode.
//!
//! Expressions, conditions and actions all become the same bytecode, in which a join
//! is nested loops and a failed condition is a jump. The machine never recurses, so only
//! [`Limits`] bound a program's recursion.

mod answers;
mod arithmetic;
mod asking;
mod builtin;
mod cache;
mod call_stack;
mod calls;
mod cancel;
mod chooser;
mod code;
mod draws;
mod effects;
mod fault;
mod format;
mod headroom;
mod interpret;
mod limits;
mod machine;
mod op;
mod ordered_scan;
mod random;
mod scan;
mod script;
mod subquery;
mod text;
mod usage;

pub use answers::AnswerType;
pub(crate) use answers::{Answers, OpenQuestion};
pub(crate) use arithmetic::{arithmetic, holds};
pub(crate) use builtin::{Aggregate, Builtin};
pub(crate) use cache::{Cache, Key, stored_key};
pub use cancel::Cancel;
pub(crate) use chooser::{Choice, Chooser};
pub(crate) use code::{
    CachedQuery, Code, Conversion, Function, InlinedAction, MaxTag, NativeFunction, OrderedScan, Scan,
};
pub(crate) use effects::type_mismatch;
pub(crate) use fault::Fault;
#[cfg(feature = "cli")]
pub(crate) use headroom::work_so_far;
pub(crate) use headroom::{check_headroom, check_room_for, count_work};
pub use limits::Limits;
pub(crate) use machine::{
    Checkpoint, Completion, Frame, LookAhead, LookAheadRequest, Machine, PendingSignal,
};
pub(crate) use op::{Address, Args, FunctionId, GuardId, Op, Operand, Register, Routine, ScanId, SubqueryId};
pub(crate) use random::{Stream, weighted_draw};
pub(crate) use script::ScriptedDraws;
pub(crate) use text::TextFunction;
pub(crate) use usage::BYTES_PER_MATCH;

pub(crate) use crate::syntax::ast::Verb;
