//! Writes the code.
//!
//! A condition's code is given the label to jump to when it has no match, and gives back the
//! label that looks for its next one. Chaining those makes nested loops.

mod actions;
mod assembler;
mod conditions;
mod equations;
mod expressions;
mod planner;
mod probe;
mod rules;
mod safety;
mod scans;
mod watches;

use super::ir::{Expr, FunctionId, Node, SlotInfo};
use super::visit::Visit;
use super::{Compiled, Matcher, Model};
use crate::compile::{Kind, Owner};
use crate::eval::{Code, Function, Op, Register, Routine};
use crate::memory::{Memory, Table};
use assembler::Emitter;
pub(crate) use probe::Probe;

pub(crate) fn program(mut model: Model, owner: Owner, matcher: Matcher) -> Compiled {
    model.heap.freeze();
    for kind in &model.kinds {
        model.heap.name_fields(kind.symbol, kind.field_names().map(str::to_owned).collect());
    }
    let mut emitter = Emitter::new(&model, matcher);
    (0..model.functions.len()).for_each(|function| emitter.function(FunctionId::new(function)));
    let rules = emitter.rules();
    let Emitter { code, plans, watches, triggers, indexes, .. } = emitter;
    let mut keeps_digest = vec![false; model.kinds.len()];
    for &kind in
        code.functions.iter().flat_map(|function| function.memo.iter().flatten()).chain(&code.state_kinds)
    {
        keeps_digest[kind.index()] = true;
    }
    let tables = (0..model.kinds.len())
        .map(|kind| Table::new(&model.kinds[kind], &indexes[kind], keeps_digest[kind], &model.heap));
    let empty_memory = Memory::new(tables.collect());
    Compiled {
        model,
        owner,
        matcher,
        code,
        rules,
        plans,
        watches,
        profiler: None,
        triggers,
        empty_memory,
        indexes,
    }
}

/// Code for an expression that reads no facts, and for the functions that it can reach.
pub(super) fn constant(
    model: &Model,
    expr: &Expr,
    slots: &[SlotInfo],
    functions: &[FunctionId],
) -> (Code, Routine) {
    let mut emitter = Emitter::new(model, Matcher::Lazy);
    functions.iter().for_each(|&function| emitter.function(function));
    let routine = emitter.result_routine(expr, slots, slots.len());
    (emitter.code, routine)
}

impl<'m> Emitter<'m> {
    fn function(&mut self, function: FunctionId) {
        let declared = &self.model.functions[function.index()];
        let Some(body) = &declared.body else { return };
        let routine = self.routine(&declared.slots, declared.slots.len(), |emitter| {
            let value = emitter.value(body);
            emitter.push(Op::Return { value });
        });
        let count = declared.parameters.len();
        let caller = self.routine(&[], count.max(1), |emitter| {
            let args = emitter.register_args(&(0..count).map(Register::new).collect::<Vec<_>>());
            emitter.push_at(body.span, Op::Call { function, to: Register(0), args });
        });
        let reads = self.summaries.function(function);
        let mut kinds = reads.kind_list();
        kinds.extend(self.code.state_kinds.iter().filter(|_| reads.whole_position));
        self.code.functions[function.index()] = Function {
            name: declared.name.clone(),
            parameters: declared.parameters.iter().map(|(name, _)| name.clone()).collect(),
            routine,
            caller,
            native: declared.native.clone(),
            memo: declared.is_memo.then_some(kinds),
            looks_ahead_by_chance: declared.is_memo && reads.looks_ahead && self.model.game_draws(),
        };
    }

    /// Leaves the value of `expr` in the first register.
    fn result_routine(&mut self, expr: &'m Expr, slots: &'m [SlotInfo], size: usize) -> Routine {
        self.routine(slots, size.max(1), |emitter| {
            let from = emitter.value(expr);
            emitter.push(Op::Copy { to: Register(0), from });
        })
    }
}

impl Model {
    /// Whether the game's own actions call `random`.
    pub fn game_draws(&self) -> bool {
        self.base_actions_have(|node| matches!(node, Node::Random(_)))
    }

    pub fn asks(&self) -> bool {
        self.base_actions_have(|node| matches!(node, Node::Ask(..)))
    }

    fn base_actions_have(&self, is_it: impl Fn(&Node) -> bool) -> bool {
        let mut has_it = false;
        for action in
            self.rules.iter().filter(|rule| rule.owner == Owner::Base).flat_map(|rule| &rule.actions)
        {
            action.visit(&mut |part, _| {
                has_it |= matches!(part, Visit::Expr(Expr { node, .. }) if is_it(node))
            });
        }
        has_it
    }

    fn positional_kinds(&self) -> Vec<crate::value::KindId> {
        if self.game.is_some() { self.kinds_where(Kind::is_positional) } else { Vec::new() }
    }
}
