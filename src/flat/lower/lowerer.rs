//! The partial evaluator's state, and the steps that every other file uses: starting a routine, trying code, and giving
//! up.

use rustc_hash::FxHashMap;

use super::context::{Context, Frame};
use super::function_info::FunctionInfo;
use super::move_mask_layout::MoveMasks;
use super::routines::{Cached, GameOperation, Kept, LoweredRoutine, Obstacle, Output, Specialisation};
use super::value::Value;
use crate::compile::ir::{Action, Condition, Expr, Slot};
use crate::compile::{Model, Polarity, Reads, Summaries};
use crate::eval::Machine;
use crate::flat::code::{Arg, BlockId, Builder, DeclineReason, Interval, Routine, RoutineId};
use crate::flat::layout::{FailureCounts, Layout};
use crate::game::Referee;
use crate::source::Span;
use crate::value::Heap;

/// Beyond this many instructions, making machine code is likely to take longer than it saves.
const MAX_PROGRAM_SIZE: usize = 400_000;
/// Lowering recurses on its caller's thread, so its depth must be bounded.
const MAX_DEPTH: usize = 400;

/// An online partial evaluator, which specialises an interpreter of rules to one game or policy.
///
/// It walks the rules as an interpreter would, but on [`Value`]s, which record what is known at compile time. An
/// operation on known values is carried out at once, and any other is emitted into `code` as residual code. It is
/// *online* because it makes that choice as it goes, from the values in hand, with no binding-time analysis beforehand.
///
/// Most methods emit code at the current point, and an [`Arg`] that they return is a run-time result. A `BlockId`
/// parameter such as `fail` is where the code jumps when a test fails. The current point is *dead* when nothing can
/// reach it, and the builder drops whatever is emitted there.
pub(in crate::flat) struct Lowerer<'p> {
    pub(super) referee: &'p Referee,
    pub(super) model: &'p Model,
    pub(super) layout: &'p Layout,
    pub(super) hints: &'p FailureCounts,
    /// The range that an `int` of unknown size is assumed to lie within. Guards check the assumption.
    pub(super) int_range: Interval,
    pub(super) summaries: Summaries,
    pub(super) functions: Vec<FunctionInfo>,
    /// What the conditions of each rule read.
    pub(super) rule_reads: Vec<Reads>,
    /// Runs pure functions at compile time. Its heap holds every constant.
    pub(super) machine: Machine,
    pub(super) output: Output,
    /// The address of each constant table, so that equal tables are stored once.
    pub(super) table_addresses: FxHashMap<Vec<i64>, u32>,
    pub(super) cache_addresses: FxHashMap<Cached, u32>,
    pub(super) specialisations: Vec<Specialisation>,
    pub(super) kept: Kept,
    pub(super) operations: FxHashMap<GameOperation, LoweredRoutine>,
    /// Where each rule of a player's moves keeps its masks. Empty if the moves are listed, and `None` until that is
    /// decided.
    pub(super) move_masks: Option<Vec<MoveMasks>>,
    /// Whether each player has its own code for listing moves. `None` until that is decided.
    pub(super) is_split_by_seat: Option<bool>,
    /// The number of instructions in the finished routines.
    pub(super) finished_size: usize,
    /// How deeply lowering has recursed. See [`Lowerer::nested`].
    depth: usize,
    /// The routine that is being built.
    pub(super) code: Builder,
    pub(super) context: Context,
    pub(super) frame: Frame<'p>,
}

impl<'p> Lowerer<'p> {
    /// `heap` must hold the values of the layout's domains.
    pub fn new(referee: &'p Referee, layout: &'p Layout, hints: &'p FailureCounts, heap: Heap) -> Self {
        let model = &referee.program.model;
        let summaries = Summaries::new(model);
        let mut machine = referee.program.machine();
        machine.heap = heap;
        Self {
            referee,
            model,
            layout,
            hints,
            int_range: hints.ints(),
            functions: FunctionInfo::of_all(model, &summaries),
            rule_reads: model.rules.iter().map(|rule| summaries.of_conditions(&rule.conditions)).collect(),
            summaries,
            machine,
            move_masks: None,
            is_split_by_seat: None,
            output: Output::default(),
            table_addresses: FxHashMap::default(),
            cache_addresses: FxHashMap::default(),
            specialisations: Vec::new(),
            kept: Kept::default(),
            operations: FxHashMap::default(),
            finished_size: 0,
            depth: 0,
            code: Builder::new(&[]).0,
            context: Context::default(),
            frame: Frame::default(),
        }
    }

    pub fn finish(self) -> (Output, Heap) {
        (self.output, self.machine.heap)
    }

    pub(super) fn reserve_routine(&mut self) -> RoutineId {
        self.output.routines.push(Routine::default());
        RoutineId(self.output.routines.len() as u32 - 1)
    }

    /// Runs `emit` with a fresh builder, context and frame, and returns the builder and context that it leaves.
    pub(super) fn in_new_builder(
        &mut self,
        parameters: &[Interval],
        emit: impl FnOnce(&mut Self, &[Arg]) -> Arg,
    ) -> (Builder, Context) {
        let (code, args) = Builder::new(parameters);
        let outer_code = std::mem::replace(&mut self.code, code);
        let outer_context = std::mem::take(&mut self.context);
        let outer_frame = std::mem::take(&mut self.frame);
        let result = emit(self, &args);
        self.code.give(result);
        self.frame = outer_frame;
        let code = std::mem::replace(&mut self.code, outer_code);
        let context = std::mem::replace(&mut self.context, outer_context);
        (code, context)
    }

    pub(super) fn define_routine(
        &mut self,
        id: RoutineId,
        parameters: &[Interval],
        emit: impl FnOnce(&mut Self, &[Arg]) -> Arg,
    ) -> LoweredRoutine {
        let (code, context) = self.in_new_builder(parameters, emit);
        let lowered = LoweredRoutine { id, has_effects: code.effects > 0, obstacle: context.obstacle };
        self.finished_size += code.size;
        self.output.routines[id.index()] = code.finish();
        lowered
    }

    pub(super) fn new_routine(
        &mut self,
        parameters: &[Interval],
        emit: impl FnOnce(&mut Self, &[Arg]) -> Arg,
    ) -> LoweredRoutine {
        let id = self.reserve_routine();
        self.define_routine(id, parameters, emit)
    }

    /// Emits a call. The caller inherits the callee's effects and its obstacle.
    pub(super) fn call_routine(&mut self, callee: &LoweredRoutine, args: &[Arg], range: Interval) -> Arg {
        if !self.code.is_dead() {
            self.code.effects += usize::from(callee.has_effects);
            if self.context.obstacle.is_none() {
                self.context.obstacle.clone_from(&callee.obstacle);
            }
        }
        self.code.call(callee.id, args, range)
    }

    pub(super) fn in_frame<T>(&mut self, frame: Frame<'p>, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = emit(self);
        self.frame = outer;
        result
    }

    /// Runs `emit` for code that may see another position than the one that the dependency graph describes.
    pub(super) fn without_graph<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let was_current = std::mem::replace(&mut self.kept.is_current, false);
        let result = emit(self);
        self.kept.is_current = was_current;
        result
    }

    pub(super) fn slot(&mut self, slot: Slot) -> Value {
        self.refined(self.frame.slots[slot.index()].clone())
    }

    pub(super) fn set_slot(&mut self, slot: Slot, value: Value) {
        self.frame.slots[slot.index()] = value;
    }

    /// Leaves the current routine, and every routine that calls it, to the register machine.
    pub(super) fn give_up(&mut self, span: Span, reason: impl Into<String>, fix: &'static str) -> Value {
        if !self.code.is_dead() && self.context.obstacle.is_none() {
            self.context.obstacle = Some(Obstacle { span, reason: reason.into(), fix });
        }
        self.code.decline(DeclineReason::Limit);
        Value::NOTHING
    }

    /// Places `block` out of line, as code that declines with an error, and continues from the current point.
    pub(super) fn place_error(&mut self, block: BlockId) {
        let current = self.code.suspend();
        self.code.place(block);
        self.code.decline(DeclineReason::Error);
        if let Some(current) = current {
            self.code.resume(current);
        }
    }

    pub(super) fn reads_of(&self, conditions: &[Condition]) -> Reads {
        self.summaries.of_conditions(conditions)
    }

    pub(super) fn reads_of_expr(&self, expr: &Expr) -> Reads {
        self.summaries.of(|visitor| expr.visit(Polarity::Both, visitor))
    }

    pub(super) fn reads_of_actions(&self, actions: &[Action]) -> Reads {
        self.summaries.of(|visitor| {
            for action in actions {
                action.visit(visitor);
            }
        })
    }

    /// Runs `emit` one level down, unless the code is dead, too large or too deep. The level counts for `depth` towards
    /// [`MAX_DEPTH`].
    pub(super) fn nested<T>(
        &mut self,
        span: Span,
        depth: usize,
        emit: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.finished_size + self.code.size + self.output.tables.len() / 8 > MAX_PROGRAM_SIZE {
            self.give_up(span, "its code would be too large", "move what is repeated into functions");
        } else if self.depth > MAX_DEPTH {
            self.give_up(span, "it is nested too deeply", "split it into shorter rules or functions");
        }
        if self.code.is_dead() {
            return None;
        }
        self.depth += depth;
        let result = emit(self);
        self.depth -= depth;
        Some(result)
    }

    /// Keeps the code from `emit` only if `emit` returns `Some`. That code must not jump to a block outside itself.
    pub(super) fn try_emit<T>(&mut self, emit: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let speculation = self.code.begin_speculation()?;
        let obstacle = self.context.obstacle.clone();
        let result = emit(self);
        if result.is_some() {
            self.code.keep(speculation);
        } else {
            self.code.discard(speculation);
            self.context.obstacle = obstacle;
        }
        result
    }

    /// Runs `emit` for its result alone, and discards the code. `None` at a dead point.
    pub(super) fn dry_run<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let speculation = self.code.begin_speculation()?;
        let obstacle = self.context.obstacle.clone();
        let result = emit(self);
        self.code.discard(speculation);
        self.context.obstacle = obstacle;
        Some(result)
    }

    /// Whether the code from `emit` could meet an error or draw a random number. That code is discarded.
    pub(super) fn has_effects(&mut self, emit: impl FnOnce(&mut Self)) -> bool {
        let was_probing = std::mem::replace(&mut self.context.is_probing, true);
        let effects_before = self.code.effects;
        let has_effects = self.dry_run(|lowerer| {
            emit(lowerer);
            lowerer.code.effects > effects_before
        });
        self.context.is_probing = was_probing;
        has_effects == Some(true)
    }
}
