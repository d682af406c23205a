//! The last stage: join planning and code generation for the register machine.
//!
//! Conditions are compiled to backtracking code, with a failure continuation as in Prolog or Icon. The code
//! for a condition is given the label to jump to when it has no match, and gives back the label that looks
//! for its next match. Passing that label on to the next condition makes nested loops.
//!
//! `conditions` keeps the order in which conditions are written, and `planner` chooses a better one.
//! `watches`, `hoisting` and `views` write what the lazy matcher needs to follow the facts inside a `not` or an aggregate.

mod actions;
mod assembler;
mod bounds;
mod conditions;
mod equations;
mod expressions;
mod free_variables;
mod functions;
mod hoisting;
mod named_actions;
mod narrowing;
mod nested_reads;
mod planner;
mod probe;
mod rules;
mod safety;
mod scans;
mod subqueries;
mod views;
mod watches;

use crate::compile::ir::{Expr, FunctionId, SlotInfo};
use crate::compile::{Compiled, MatcherKind, Model, Owner};
use crate::eval::{Code, Routine};
use crate::memory::{Memory, OrderedColumns, Table};
use assembler::Emitter;
pub(crate) use probe::Probe;
use subqueries::Subqueries;

/// Writes the code for a whole program. `owner` is `Policy` if the model is a policy on top of its game.
pub(crate) fn emit(mut model: Model, owner: Owner, matcher: MatcherKind) -> Compiled {
    model.heap.freeze();
    for kind in &model.kinds {
        model.heap.name_fields(kind.symbol, kind.field_names().map(str::to_owned).collect());
    }
    let is_for_a_program = matcher == MatcherKind::Lazy && model.game.is_none();
    let subqueries = if is_for_a_program { Subqueries::new(&model) } else { Subqueries::default() };
    let mut emitter = Emitter::new(&model, matcher, &subqueries);
    emitter.is_for_a_program = is_for_a_program;
    emitter.functions();
    let mut rules = emitter.rules();
    let views = emitter.views(&mut rules);
    let Emitter {
        code, plans, watches, triggers, indexes, ordered_indexes, hoisted, hoisted_triggers, ..
    } = emitter;
    let empty_memory = empty_memory(&model, &code, &indexes, &ordered_indexes);
    Compiled {
        model,
        owner,
        matcher,
        code,
        rules,
        plans,
        watches,
        views,
        hoisted,
        hoisted_triggers,
        profiler: None,
        triggers,
        empty_memory,
        indexes,
    }
}

/// Writes the code for an expression that reads no facts, and for the `functions` that it can reach.
pub(super) fn emit_constant(
    model: &Model,
    expr: &Expr,
    slots: &[SlotInfo],
    functions: &[FunctionId],
) -> (Code, Routine) {
    let subqueries = Subqueries::default();
    let mut emitter = Emitter::new(model, MatcherKind::Lazy, &subqueries);
    for &function in functions {
        emitter.function(function);
    }
    let routine = emitter.result_routine(expr, slots, slots.len());
    (emitter.code, routine)
}

/// A table for each kind, with the indexes that the code uses.
fn empty_memory(
    model: &Model,
    code: &Code,
    indexes: &[Vec<Vec<usize>>],
    ordered: &[Vec<OrderedColumns>],
) -> Memory {
    // A table keeps a digest of its facts if it is part of the position, or if a `memo fn` reads it.
    // A search that reads `played` has it in its keys.
    let mut keeps_digest = vec![false; model.kinds.len()];
    let memoised = code.functions.iter().filter_map(|function| function.memo.as_ref()).flatten();
    let played = model.policy.as_ref().map(|policy| &policy.played);
    for kind in memoised.chain(&code.state_kinds).chain(played) {
        keeps_digest[kind.index()] = true;
    }
    let table = |kind: usize| {
        Table::new(&model.kinds[kind], &indexes[kind], keeps_digest[kind], &model.heap)
            .with_ordered_indexes(&ordered[kind])
    };
    Memory::new((0..model.kinds.len()).map(table).collect())
}
