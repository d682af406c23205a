//! What lowering needs to know of each function in advance, found from the call graph.

use rustc_hash::FxHashSet;

use super::analysis::unconverted;
use crate::compile::ir::{Expr, FunctionDef, FunctionId, Node, Slot};
use crate::compile::{Model, Polarity, Summaries, Visit};
use crate::syntax::ast::Arithmetic;
use crate::value::Type;

/// A function with more expressions and patterns than this, counting those that are inlined into it, is not small.
const MAX_INLINED_SIZE: usize = 60;

#[derive(Clone, Default)]
pub(super) struct FunctionInfo {
    pub is_recursive: bool,
    /// Whether it is inlined at every call.
    pub is_small: bool,
    /// Whether it can be run at compile time.
    pub is_pure: bool,
    /// For each parameter, whether every direct recursive call passes it on unchanged.
    pub is_unchanged: Vec<bool>,
    /// Whether it can become a loop: all its recursion is by direct tail calls, which change only ints, enums and
    /// bools. A function that returns an `int` may add a constant to such a call.
    pub is_loop: bool,
    /// The `memo` functions among itself and those that it reaches.
    pub memos: Vec<FunctionId>,
}

impl FunctionInfo {
    pub fn of_all(model: &Model, summaries: &Summaries) -> Vec<Self> {
        let graph = CallGraph::new(model);
        let mut all = Vec::new();
        for (index, declared) in model.functions.iter().enumerate() {
            let function = FunctionId::new(index);
            let is_unchanged: Vec<bool> = (0..declared.parameters.len())
                .map(|parameter| graph.is_unchanged(function, parameter))
                .collect();
            let reaches_hook =
                graph.reachable[index].iter().any(|callee| model.functions[callee.index()].native.is_some());
            let mut memos: Vec<FunctionId> =
                graph.reachable[index].iter().copied().chain([function]).collect();
            memos.retain(|memo| model.functions[memo.index()].is_memo);
            all.push(Self {
                memos,
                is_recursive: graph.reaches(function, function),
                is_small: false,
                is_pure: summaries.function(function).is_pure() && !reaches_hook,
                is_loop: graph.can_be_loop(function, declared, &is_unchanged),
                is_unchanged,
            });
        }
        mark_small_functions(&mut all, model, &graph);
        all
    }
}

struct Call<'m> {
    callee: FunctionId,
    args: &'m [Expr],
}

struct CallGraph<'m> {
    /// The calls in each function's body.
    calls: Vec<Vec<Call<'m>>>,
    /// For each function, those that it reaches by one call or more.
    reachable: Vec<FxHashSet<FunctionId>>,
}

impl<'m> CallGraph<'m> {
    fn new(model: &'m Model) -> Self {
        let calls: Vec<Vec<Call>> = model.functions.iter().map(calls_in).collect();
        let reachable = (0..calls.len()).map(|start| reachable_from(start, &calls)).collect();
        Self { calls, reachable }
    }

    fn reaches(&self, caller: FunctionId, callee: FunctionId) -> bool {
        self.reachable[caller.index()].contains(&callee)
    }

    fn is_unchanged(&self, function: FunctionId, parameter: usize) -> bool {
        let mut self_calls = self.calls[function.index()].iter().filter(|call| call.callee == function);
        self_calls.all(|call| unconverted(&call.args[parameter]).variable() == Some(Slot::new(parameter)))
    }

    fn can_be_loop(&self, function: FunctionId, declared: &FunctionDef, is_unchanged: &[bool]) -> bool {
        let Some(body) = &declared.body else { return false };
        let calls = &self.calls[function.index()];
        let recursive_calls = calls.iter().filter(|call| self.reaches(call.callee, function)).count();
        if declared.is_memo || recursive_calls == 0 {
            return false;
        }
        // Each loop counts its own depth, so one must not run inside another.
        let reachable = &self.reachable[function.index()];
        if reachable.iter().any(|&other| other != function && self.reaches(other, other)) {
            return false;
        }
        let is_scalar = |ty: &Type| ty.is_int() || matches!(ty, Type::Enum(_) | Type::Bool);
        let only_scalars_change =
            declared.parameters.iter().zip(is_unchanged).all(|((_, ty), &same)| same || is_scalar(ty));
        only_scalars_change && count_tail_calls(unconverted(body), function, declared) == recursive_calls
    }
}

fn mark_small_functions(all: &mut [FunctionInfo], model: &Model, graph: &CallGraph) {
    // A callee that is not recursive reaches fewer functions than its caller does, so it comes first.
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&function| graph.reachable[function].len());
    let mut sizes = vec![0; all.len()];
    for function in order {
        let mut size = 0;
        if let Some(body) = &model.functions[function].body {
            body.visit(Polarity::Both, &mut |_, _| size += 1);
        }
        for call in &graph.calls[function] {
            if all[call.callee.index()].is_small {
                size += sizes[call.callee.index()];
            }
        }
        sizes[function] = size;
        all[function].is_small = !all[function].is_recursive && size <= MAX_INLINED_SIZE;
    }
}

fn calls_in(function: &FunctionDef) -> Vec<Call<'_>> {
    let mut calls = Vec::new();
    if let Some(body) = &function.body {
        body.visit(Polarity::Both, &mut |part, _| {
            if let Visit::Expr(Expr { node: Node::Call(callee, args), .. }) = part {
                calls.push(Call { callee: *callee, args });
            }
        });
    }
    calls
}

fn reachable_from(start: usize, calls: &[Vec<Call>]) -> FxHashSet<FunctionId> {
    let mut reached = FxHashSet::default();
    let mut pending = vec![start];
    while let Some(caller) = pending.pop() {
        for &Call { callee, .. } in &calls[caller] {
            if reached.insert(callee) {
                pending.push(callee.index());
            }
        }
    }
    reached
}

fn count_tail_calls(expr: &Expr, function: FunctionId, declared: &FunctionDef) -> usize {
    let within = |expr: &Expr| count_tail_calls(expr, function, declared);
    match &expr.node {
        Node::If(_, then, otherwise) => within(then) + within(otherwise),
        Node::Block(_, value) => within(value),
        _ => usize::from(tail_call(expr, function, declared).is_some()),
    }
}

/// A function's call of itself, in tail position but for a constant that may be added to the result.
pub(super) struct TailCall<'e> {
    pub args: &'e [Expr],
    /// A small positive constant, or 0.
    pub added: i64,
}

pub(super) fn tail_call<'e>(
    expr: &'e Expr,
    function: FunctionId,
    declared: &FunctionDef,
) -> Option<TailCall<'e>> {
    let mut call = expr;
    let mut added = 0;
    if let Node::Arithmetic(Arithmetic::Add, a, b) = &expr.node
        && declared.result == Type::Int
    {
        call = if a.constant().is_some() { b } else { a };
        added = a.constant().or(b.constant())?.as_small()?;
        if !(1..1 << 16).contains(&added) {
            return None;
        }
    }
    match &call.node {
        Node::Call(callee, args) if *callee == function => Some(TailCall { args, added }),
        _ => None,
    }
}
