//! What the machine keeps for calls: the active ones, and memoised results.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{FunctionId, Register};
use crate::value::Word;

/// It includes the entry's share of a hash table that has just doubled.
pub(super) const BYTES_PER_MEMO_ENTRY: usize = 160;

pub(super) type Memo = FxHashMap<MemoKey, Word>;

/// All that a function's result can depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MemoKey {
    pub function: FunctionId,
    pub facts: [u64; 2],
    pub arguments: SmallVec<[Word; 2]>,
}

/// One entry of the call stack.
#[derive(Clone)]
pub(super) struct Call {
    pub function: FunctionId,
    pub caller_base: usize,
    pub base: usize,
    pub return_to: usize,
    pub result: Register,
    pub memo: Option<Box<MemoKey>>,
}
