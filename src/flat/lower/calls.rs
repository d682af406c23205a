//! Calls of a program's own functions.
//!
//! A pure function is run at compile time if its arguments can have few values. Otherwise a small function is inlined,
//! a tail-recursive one becomes a loop, and any other is specialised: see `specialise`.

use super::analysis::{body_of, unconverted};
use super::context::Frame;
use super::function_info::{TailCall, tail_call};
use super::lowerer::Lowerer;
use super::merge::{Local, Merge};
use super::tables::Tabulate;
use super::value::Value;
use crate::compile::ir::{Expr, FunctionDef, FunctionId, Node};
use crate::flat::code::{Arg, DeclineReason, Interval, Op, STACK};
use crate::source::Span;
use crate::syntax::ast::Arithmetic;
use crate::value::Type;

/// The steps that the register machine may spend on one call at compile time.
const MAX_STEPS_PER_CALL: u64 = 20_000;
const MAX_STEPS_IN_ALL: u64 = 2_000_000;

impl<'p> Lowerer<'p> {
    pub(super) fn call(&mut self, function: FunctionId, args: &[Value], span: Span) -> Value {
        let declared = &self.model.functions[function.index()];
        if declared.native.is_some() {
            let reason =
                format!("`{}` has a native hook, which works on the register machine", declared.name);
            return self.give_up(span, reason, "`--no-hooks` compiles its body, if it has one");
        }
        if let Some(table) = self.tabulate_call(function, args) {
            return table;
        }
        let info = &self.functions[function.index()];
        let must_inline = self.context.vectorising.is_some() || self.context.term.is_some();
        // A node must see each cell that it reads, so there even recursion is unrolled. Its speed hardly matters,
        // so a pure function is shared among the nodes.
        let is_unrolled = self.is_in_node() && !info.is_pure;
        let is_inlined =
            is_unrolled || info.is_small || must_inline && !info.is_recursive && !self.is_in_node();
        let is_loop = info.is_loop;
        self.if_all_have_values(args, &mut |lowerer, args| {
            if let Some(result) = lowerer.kept_call(function, args, span) {
                return result;
            }
            if is_unrolled {
                lowerer.count_unrolled();
            }
            let result = lowerer.nested(span, 6, |lowerer| {
                if is_inlined {
                    lowerer.inline(declared, args)
                } else if is_loop {
                    lowerer.inline_loop(function, args)
                } else {
                    lowerer.call_specialised(function, args)
                }
            });
            result.unwrap_or(Value::NOTHING)
        })
    }

    /// Lowers a call that is the whole of its routine. The function is inlined whatever its size, as nothing is
    /// duplicated.
    pub(super) fn inline_sole_call(&mut self, function: FunctionId, args: &[Value]) -> Value {
        let declared = &self.model.functions[function.index()];
        if declared.native.is_some() || declared.is_memo || self.functions[function.index()].is_recursive {
            return self.call(function, args, body_of(declared).span);
        }
        self.inline(declared, args)
    }

    /// Runs a pure function at compile time, on every value that its arguments can have.
    pub(super) fn tabulate_call(&mut self, function: FunctionId, args: &[Value]) -> Option<Value> {
        let info = &self.functions[function.index()];
        if !info.is_pure {
            return None;
        }
        let when = if info.is_small { Tabulate::IfFree } else { Tabulate::IfSmall };
        let axes = self.axes(args, Tabulate::IfFree).or_else(|| self.axes(args, when))?;
        let code = &self.referee.program.code;
        let mut has_failed = false;
        self.machine.limits.steps = MAX_STEPS_PER_CALL;
        let entries = self.entries(args, &axes, |lowerer, words| {
            has_failed |= lowerer.machine.steps > MAX_STEPS_IN_ALL;
            lowerer.machine.reset_step_budget();
            let result = if has_failed { None } else { lowerer.machine.apply(code, function, words).ok() };
            has_failed |= result.is_none();
            result
        });
        if has_failed {
            return None;
        }
        Some(self.table_of(&axes, &entries))
    }

    pub(super) fn inline(&mut self, declared: &'p FunctionDef, args: &[Value]) -> Value {
        self.in_frame(Frame::for_call(declared, args), |lowerer| lowerer.value(body_of(declared)))
    }

    /// Tail-call elimination: a tail call assigns the parameters that change, and jumps back to the start. A constant
    /// that is added to the call, as in `1 + f(...)`, goes into an accumulator.
    fn inline_loop(&mut self, function: FunctionId, args: &[Value]) -> Value {
        let declared = &self.model.functions[function.index()];
        let mut changing: Vec<(usize, Local)> = Vec::new();
        for (index, (_, ty)) in declared.parameters.iter().enumerate() {
            if !self.functions[function.index()].is_unchanged[index] {
                let local = self.new_local(self.repr_of_type(ty));
                self.write_local(&local, &args[index]);
                changing.push((index, local));
            }
        }
        // Other calls may be under way, and they count towards the same limit.
        let max_calls = self.model.limits.recursion.min(i32::MAX as usize) as i64 - 2 * STACK;
        let calls = self.code.variable_of(Arg::ZERO);
        let sum = self.code.variable_of(Arg::ZERO);
        let mut max_sum = 0;
        let head = self.code.begin_loop(false);
        let mut frame = Frame::for_call(declared, args);
        for (index, local) in &changing {
            frame.slots[*index] = self.read_local(local);
        }
        let mut merge = Merge::default();
        let body = body_of(declared);
        let tail = &mut |lowerer: &mut Self, expr: &Expr, merge: &mut Merge| {
            let Some(TailCall { args, added }) = tail_call(expr, function, declared) else {
                return lowerer.end_branch_with(expr, merge);
            };
            let no_value = lowerer.code.block();
            let args = lowerer.values(args);
            let args: Vec<Value> = args.iter().map(|arg| lowerer.require_value(arg, no_value)).collect();
            for (index, local) in &changing {
                lowerer.write_local(local, &args[*index]);
            }
            let made = lowerer.code.read(calls, Interval::new(0, i64::from(i32::MAX)));
            let is_allowed = lowerer.code.compute(Op::Less, made, max_calls);
            lowerer.code.guard(is_allowed, DeclineReason::Limit);
            let made = lowerer.code.add(made, 1);
            lowerer.code.assign(calls, made);
            let before = lowerer.code.read(sum, Interval::ALL);
            let after = lowerer.code.add(before, added);
            lowerer.code.assign(sum, after);
            max_sum = max_sum.max(added * max_calls);
            lowerer.code.repeat(head);
            lowerer.code.place(no_value);
            lowerer.end_branch(merge, vec![Value::NOTHING]);
        };
        self.in_frame(frame, |lowerer| lowerer.each_tail(unconverted(body), &mut merge, tail));
        let mut result = self.merge_to_value(merge);
        if let Node::Convert(_, conversion) = &body.node {
            result = self.converted(result, &conversion.ty);
        }
        if max_sum == 0 {
            return result;
        }
        let sum = self.code.read(sum, Interval::new(0, max_sum));
        self.arithmetic(Arithmetic::Add, Value::Int(sum), result, &Type::Int)
    }
}
