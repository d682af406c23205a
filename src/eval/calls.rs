//! Calls of a program's own functions and actions, and `memo`.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::call_stack::{BYTES_PER_MEMO_ENTRY, Call, MemoKey};
use super::{Args, Code, Fault, FunctionId, Machine, NativeFunction, Register};
use crate::source::{Diagnostic, Error};
use crate::value::Word;

/// The cache is emptied when it holds this many results.
const MAX_MEMO_ENTRIES: usize = 2_000_000;

impl Machine {
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        code: &Code,
        function: FunctionId,
        result: Register,
        args: Args,
        next: &mut usize,
        base: &mut usize,
    ) -> Result<(), Fault> {
        self.spend(1)?;
        let callee = &code.functions[function.index()];
        let start = self.stack.len();
        for operand in code.operands(args) {
            self.stack.push(operand.read(code, &self.stack, *base));
        }
        let arguments = &self.stack[start..];
        let key = callee.memo.as_ref().map(|kinds| {
            // Only the outermost `after` completes the state, so equal facts may give another result inside it.
            let is_inside = u64::from(self.is_looking_ahead());
            let seed = if callee.looks_ahead_by_chance { self.look_ahead_seed ^ is_inside } else { 0 };
            let digest = self.memory.digest(kinds);
            MemoKey {
                function,
                facts: [digest as u64, (digest >> 64) as u64 ^ seed],
                arguments: arguments.into(),
            }
        });
        let mut known = None;
        if arguments.contains(&Word::NOTHING) {
            known = Some(Word::NOTHING);
        } else if let Some(key) = &key {
            known = self.memo.get(key).copied();
        }
        if known.is_none()
            && let Some(native) = &callee.native
        {
            known = self.call_native(code, &**native, start, &key)?;
        }
        if let Some(known) = known {
            self.stack.truncate(start);
            self.stack[*base + result.index()] = known;
            return Ok(());
        }
        if self.calls.len() >= self.limits.recursion {
            return Err(self.too_deep(code, function));
        }
        self.stack.resize(start + callee.routine.frame_size as usize, Word::NOTHING);
        self.calls.push(Call {
            function,
            caller_base: *base,
            base: start,
            return_to: *next,
            result,
            memo: key.map(Box::new),
        });
        *next = callee.routine.entry.index();
        *base = start;
        Ok(())
    }

    /// Pushes a frame for an action, and returns its base.
    ///
    /// An action's registers are numbered among those of the rule that runs it. The frame leaves out the ones
    /// before its first, so its base lies that far below its start.
    #[inline(never)]
    pub(super) fn call_action(
        &mut self,
        code: &Code,
        action: FunctionId,
        result: Register,
        args: Args,
        return_to: usize,
        caller_base: usize,
    ) -> Result<usize, Fault> {
        let callee = &code.functions[action.index()];
        let size = callee.routine.frame_size as usize - callee.first_register;
        self.spend(1 + size / 16)?;
        if self.calls.len() >= self.limits.recursion {
            let message =
                format!("action `{}` recursed more than {} calls deep", callee.name, self.limits.recursion);
            return Err(Fault::limit(message, "recursion"));
        }
        let start = self.stack.len();
        for operand in code.operands(args) {
            self.stack.push(operand.read(code, &self.stack, caller_base));
        }
        self.stack.resize(start + size, Word::NOTHING);
        self.calls.push(Call { function: action, caller_base, base: start, return_to, result, memo: None });
        Ok(start - callee.first_register)
    }

    /// A higher limit is no help if a `memo` call is waiting for its own result.
    #[cold]
    fn too_deep(&self, code: &Code, function: FunctionId) -> Fault {
        let mut active = FxHashSet::default();
        let mut keys = self.calls.iter().filter_map(|call| call.memo.as_deref());
        if let Some(repeated) = keys.find(|&key| !active.insert(key)) {
            let name = &code.functions[repeated.function.index()].name;
            if self.is_looking_ahead()
                && let Some(look_ahead) = &self.look_ahead
            {
                return look_ahead.endless(name);
            }
            let message = format!("`{name}` needs its own result for the same arguments, so it never ends");
            return Diagnostic::fixed_limit(message).into();
        }
        let name = &code.functions[function.index()].name;
        let message = format!("`{name}` recursed more than {} calls deep", self.limits.recursion);
        let mut fault = Diagnostic::limit(message, "recursion");
        if self.depth_ahead() > 1
            && let Some(look_ahead) = &self.look_ahead
        {
            fault = fault.note(look_ahead.advice_on_depth());
        }
        fault.into()
    }

    /// The arguments are on the stack, from `start`.
    fn call_native(
        &mut self,
        code: &Code,
        native: &dyn NativeFunction,
        start: usize,
        key: &Option<MemoKey>,
    ) -> Result<Option<Word>, Fault> {
        let arguments = SmallVec::<[Word; 8]>::from_slice(&self.stack[start..]);
        let result = native.call(code, self, &arguments)?;
        if let Some(key) = key
            && let Some(value) = result
        {
            self.memoise(key.clone(), value);
        }
        Ok(result)
    }

    fn memoise(&mut self, key: MemoKey, value: Word) {
        if self.memo.len() >= MAX_MEMO_ENTRIES.min(self.limits.room_for_a_cache() / BYTES_PER_MEMO_ENTRY) {
            self.memo.clear();
        }
        self.memo.insert(key, value);
    }

    #[inline(always)]
    pub(super) fn finish_call(&mut self, value: Word, next: &mut usize, base: &mut usize) {
        let call = self.calls.pop().expect("only a function returns");
        if let Some(key) = call.memo {
            self.memoise(*key, value);
        }
        self.stack.truncate(call.base);
        self.stack[call.caller_base + call.result.index()] = value;
        *next = call.return_to;
        *base = call.caller_base;
    }

    /// Adds the innermost calls above the first `outer` to an error, with their arguments.
    pub(super) fn note_calls(&self, code: &Code, mut error: Error, outer: usize) -> Error {
        const SHOWN: usize = 3;
        let calls = &self.calls[outer..];
        for call in calls.iter().rev().take(SHOWN) {
            let function = &code.functions[call.function.index()];
            let arguments = function.parameters.iter().zip(&self.stack[call.base..]);
            let arguments: Vec<String> =
                arguments.map(|(name, &word)| format!("{name} = {}", self.heap.show(word))).collect();
            let caller = code.sources.locate(code.spans[call.return_to - 1]);
            error = error.with_note(format!(
                "in `{}({})`, called at {caller}",
                function.name,
                arguments.join(", ")
            ));
        }
        if calls.len() > SHOWN {
            error.with_note(format!("and {} more calls", calls.len() - SHOWN))
        } else {
            error
        }
    }
}
