//! What lowering needs to know of functions and conditions before it starts on them.

use rustc_hash::FxHashSet;

use super::Lowerer;
use crate::compile::ir::{
    Action, Condition, Effect, Expr, FunctionDef, FunctionId, Node, Shape, Slot, Target, Test,
};
use crate::compile::{Model, Polarity, Reads, Summaries, Visit, all_actions, visit_all};
use crate::eval::Builtin;
use crate::syntax::ast::Arithmetic;
use crate::value::{KindId, Type};

/// A function with more expressions and patterns than this is called, and not inlined.
const HEAVIEST_INLINED: usize = 60;

#[derive(Clone, Default)]
pub(super) struct FunctionInfo {
    pub is_recursive: bool,
    pub is_small: bool,
    /// Whether it can be run at compile time.
    pub is_pure: bool,
    /// For each parameter, whether every call of itself passes it on as it is.
    pub is_unchanged: Vec<bool>,
    /// Whether its only recursion is calls of itself in tail position, with ints and symbols changing.
    /// A function that gives an `int` may add a constant to such a call.
    pub is_loop: bool,
}

impl FunctionInfo {
    pub fn of_all(model: &Model, summaries: &Summaries) -> Vec<Self> {
        let calls: Vec<Vec<(FunctionId, &[Expr])>> = model.functions.iter().map(calls_in).collect();
        let reached: Vec<FxHashSet<FunctionId>> =
            (0..calls.len()).map(|start| reached_from(start, &calls)).collect();
        let mut all = Vec::new();
        for (function, declared) in (0..).map(FunctionId).zip(&model.functions) {
            let reaches = &reached[function.index()];
            let callees = &calls[function.index()];
            let self_calls: Vec<&[Expr]> =
                callees.iter().filter(|(callee, _)| *callee == function).map(|(_, args)| *args).collect();
            let is_unchanged: Vec<bool> = (0..declared.parameters.len())
                .map(|place| {
                    self_calls
                        .iter()
                        .all(|args| unconverted(&args[place]).variable() == Some(Slot::new(place)))
                })
                .collect();
            let is_scalar = |ty: &Type| ty.is_int() || matches!(ty, Type::Enum(_) | Type::Bool);
            let in_cycle =
                callees.iter().filter(|(callee, _)| reached[callee.index()].contains(&function)).count();
            let has_hook = |&callee: &FunctionId| model.functions[callee.index()].native.is_some();
            all.push(Self {
                is_recursive: reaches.contains(&function),
                is_small: false,
                is_pure: summaries.function(function).is_pure() && !reaches.iter().any(has_hook),
                is_loop: !declared.is_memo
                    && in_cycle > 0
                    // Each loop counts its own depth, so one must not run inside another.
                    && reaches.iter().all(|&other| other == function || !reached[other.index()].contains(&other))
                    && declared
                        .body
                        .as_ref()
                        .is_some_and(|body| tail_calls(unconverted(body), function, declared) == in_cycle)
                    && declared
                        .parameters
                        .iter()
                        .zip(&is_unchanged)
                        .all(|((_, ty), &same)| same || is_scalar(ty)),
                is_unchanged,
            });
        }
        // A callee that is not recursive reaches fewer functions than its caller does.
        let mut order: Vec<usize> = (0..all.len()).collect();
        order.sort_by_key(|&function| reached[function].len());
        let mut weights = vec![0; all.len()];
        for function in order {
            let mut weight = 0;
            if let Some(body) = &model.functions[function].body {
                body.visit(Polarity::Both, &mut |_, _| weight += 1);
            }
            for (callee, _) in calls[function].iter().filter(|(callee, _)| all[callee.index()].is_small) {
                weight += weights[callee.index()];
            }
            weights[function] = weight;
            all[function].is_small = !all[function].is_recursive && weight <= HEAVIEST_INLINED;
        }
        all
    }
}

fn calls_in(function: &FunctionDef) -> Vec<(FunctionId, &[Expr])> {
    let mut calls = Vec::new();
    if let Some(body) = &function.body {
        body.visit(Polarity::Both, &mut |part, _| {
            if let Visit::Expr(Expr { node: Node::Call(callee, args), .. }) = part {
                calls.push((*callee, &args[..]));
            }
        });
    }
    calls
}

fn reached_from(start: usize, calls: &[Vec<(FunctionId, &[Expr])>]) -> FxHashSet<FunctionId> {
    let mut reached = FxHashSet::default();
    let mut pending = vec![start];
    while let Some(caller) = pending.pop() {
        for &(callee, _) in &calls[caller] {
            if reached.insert(callee) {
                pending.push(callee.index());
            }
        }
    }
    reached
}

pub(super) fn unconverted(expr: &Expr) -> &Expr {
    match &expr.node {
        Node::Convert(inner, _) => inner,
        _ => expr,
    }
}

fn tail_calls(expr: &Expr, function: FunctionId, declared: &FunctionDef) -> usize {
    let within = |expr: &Expr| tail_calls(expr, function, declared);
    match &expr.node {
        Node::If(_, then, otherwise) => within(then) + within(otherwise),
        Node::Block(_, value) => within(value),
        _ => usize::from(tail_call(expr, function, declared).is_some()),
    }
}

/// The arguments of a function's call of itself, and the small positive constant that is added to it, or else 0.
pub(super) fn tail_call<'e>(
    expr: &'e Expr,
    function: FunctionId,
    declared: &FunctionDef,
) -> Option<(&'e [Expr], i64)> {
    let mut call = expr;
    let mut added = 0;
    if let Node::Arithmetic(Arithmetic::Add, a, b) = &expr.node
        && declared.result == Type::Int
    {
        call = if a.constant().is_some() { b } else { a };
        added = a.constant().or(b.constant())?.as_small().filter(|added| (1..1 << 16).contains(added))?;
    }
    match &call.node {
        Node::Call(callee, args) if *callee == function => Some((args, added)),
        _ => None,
    }
}

pub(super) fn variables_in(conditions: &[Condition]) -> Vec<Slot> {
    let mut slots = Vec::new();
    visit_all(conditions, Polarity::Both, &mut |part, _| slots.extend(part.variable()));
    slots
}

/// The slots that conditions bind, with their patterns' rows.
pub(super) fn bound_by(conditions: &[Condition]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for condition in conditions {
        slots.extend(condition.bound());
        slots.extend(condition.pattern().map(|pattern| pattern.row));
    }
    slots
}

/// The variables that actions read, and the matched facts that they change.
pub(super) fn used_by(actions: &[Action]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for action in actions {
        action.visit(&mut |part, _| slots.extend(part.variable()));
    }
    for (effect, _) in all_actions(actions) {
        if let Effect::Retract(Target::Matched(_, row)) | Effect::Modify(Target::Matched(_, row), _) = effect
        {
            slots.push(*row);
        }
    }
    slots
}

/// Whether the actions can change facts of this kind.
pub(super) fn can_write(actions: &[Action], kind: KindId) -> bool {
    all_actions(actions).into_iter().any(|(effect, _)| match effect {
        Effect::Assert(written, _)
        | Effect::Derive(written, _)
        | Effect::Retract(Target::Matched(written, _))
        | Effect::Modify(Target::Matched(written, _), _) => *written == kind,
        Effect::AssertValue(_) | Effect::Retract(_) | Effect::Modify(..) => true,
        Effect::Let(..) | Effect::If(..) | Effect::For(..) | Effect::Signal(..) => false,
    })
}

impl Lowerer<'_> {
    pub(super) fn reads_of(&self, conditions: &[Condition]) -> Reads {
        self.summaries.of_conditions(conditions)
    }

    pub(super) fn reads_of_expr(&self, expr: &Expr) -> Reads {
        self.summaries.of(|visitor| expr.visit(Polarity::Both, visitor))
    }

    pub(super) fn reads_of_actions(&self, actions: &[Action]) -> Reads {
        self.summaries.of(|visitor| actions.iter().for_each(|action| action.visit(visitor)))
    }

    /// Whether the matches of a query are sure to come sorted by its outputs, and without repeats.
    pub(super) fn is_in_order(&self, branches: &[Vec<Condition>], outputs: &[Slot]) -> bool {
        let [conditions] = branches else { return false };
        let mut expected = outputs.iter().filter(|output| !self.frame.wanted.contains_key(output));
        // What a single match binds before any loop is the same in every match.
        let first_loop = conditions.iter().position(|condition| !self.is_single(condition));
        let (fixed, looping) = conditions.split_at(first_loop.unwrap_or(conditions.len()));
        let fixed = bound_by(fixed);
        for condition in looping.iter().filter(|condition| !self.is_single(condition)) {
            let Some(slots) = self.ascending_slots(condition) else { return false };
            for slot in slots.iter().filter(|slot| !self.frame.wanted.contains_key(slot)) {
                if expected.find(|output| !fixed.contains(output)) != Some(slot) {
                    return false;
                }
            }
        }
        true
    }

    /// The slots that tell a loop's matches apart, if it gives those in ascending order.
    fn ascending_slots(&self, condition: &Condition) -> Option<Vec<Slot>> {
        let bound = |shapes: &[Shape]| {
            let mut slots = Vec::new();
            for shape in shapes {
                match shape {
                    Shape::Bind(slot) => slots.push(*slot),
                    Shape::Equal(_) => {}
                    Shape::Any | Shape::List(_) => return None,
                }
            }
            Some(slots)
        };
        match &condition.test {
            Test::Pattern(pattern) => {
                let key = &self.layout.find(pattern.kind)?.key;
                let is_leading = key.last().is_none_or(|&last| last + 1 == key.len());
                bound(&pattern.fields[..key.len()]).filter(|_| is_leading)
            }
            Test::Each { shape, source, .. } => {
                let heap = &self.machine.heap;
                let is_ascending = match source.node {
                    Node::Builtin(Builtin::Range, _) => true,
                    Node::Constant(list) => {
                        heap.parts(list).is_sorted_by(|&a, &b| heap.compare(a, b).is_lt())
                    }
                    _ => false,
                };
                match shape {
                    _ if !is_ascending => None,
                    Shape::List(items) => bound(items),
                    _ => bound(std::slice::from_ref(shape)),
                }
            }
            Test::Distinct { outputs, .. } => Some(outputs.clone()),
            _ => None,
        }
    }
}
