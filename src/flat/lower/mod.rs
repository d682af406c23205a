//! Turns a game and its policy into flat code, by partial evaluation.
//!
//! It walks the rules as an interpreter would, but with [`Value`]s that say what is known at compile
//! time. What is known is worked out, and code is emitted for the rest. A join becomes nested loops:
//! each condition is given the code for those below it, and runs that for each of its matches.

mod actions;
mod aggregates;
mod analysis;
mod builtins;
mod caches;
mod calls;
mod conditions;
mod convert;
mod expressions;
mod form;
mod game;
mod gather;
mod items;
mod lanes;
mod look_ahead;
mod masks;
mod move_masks;
mod moves;
mod operators;
mod patterns;
mod planes;
mod policy;
mod settle;
mod storage;
mod sums;
mod survey;
mod tables;
mod terms;
mod totals;
mod value;

use rustc_hash::FxHashMap;

pub(super) use game::GameRoutines;
pub(super) use policy::{PolicyRoutines, SearchRoutines};

use self::actions::Firing;
use self::analysis::FunctionInfo;
use self::caches::{Cached, MOST_CACHED_ARGUMENTS};
use self::calls::Specialisation;
use self::game::Part;
use self::move_masks::MoveMasks;
use self::sums::TermInputs;
use self::survey::Masking;
use self::value::Value;
use super::code::{Address, Arg, Builder, Interval, Op, Reason, Routine, RoutineId};
use super::layout::{Hints, Layout, address};
use super::service::Service;
use crate::compile::ir::{Slot, SlotInfo};
use crate::compile::{Model, Reads, Summaries};
use crate::eval::Machine;
use crate::game::Referee;
use crate::source::Span;
use crate::value::Heap;

/// Beyond this many instructions, machine code takes longer to make than it is likely to save.
const LARGEST_PROGRAM: usize = 400_000;
/// Lowering recurses, on its caller's thread.
const DEEPEST: usize = 400;
/// Loops that can go round fewer times than this are not charged for.
const FREE_TRIPS: f64 = 4_096.0;

/// Why something is left to the register machine.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Obstacle {
    pub span: Span,
    pub reason: String,
    pub fix: &'static str,
}

/// All that the routines of one program refer to.
#[derive(Default)]
pub(super) struct Output {
    pub routines: Vec<Routine>,
    pub services: Vec<Service>,
    pub tables: Vec<i64>,
}

pub(super) struct Lowerer<'p> {
    referee: &'p Referee,
    model: &'p Model,
    layout: &'p Layout,
    hints: &'p Hints,
    /// What an int of unknown size is supposed to lie within.
    ints: Interval,
    summaries: Summaries,
    functions: Vec<FunctionInfo>,
    /// What the conditions of each rule read.
    rule_reads: Vec<Reads>,
    /// Runs pure functions at compile time, and its heap holds every constant.
    machine: Machine,
    output: Output,
    table_addresses: FxHashMap<Vec<i64>, u32>,
    caches: FxHashMap<Cached, u32>,
    specialisations: Vec<Specialisation>,
    parts: FxHashMap<Part, Built>,
    /// For each rule of a player's moves, once it is known. Empty if the moves are listed instead.
    move_masks: Option<Vec<MoveMasks>>,
    /// Whether each player has its own code for listing moves, once that is decided.
    is_split_by_seat: Option<bool>,
    /// The instructions in the routines that are finished.
    size: usize,
    depth: usize,
    code: Builder,
    context: Context,
    frame: Frame<'p>,
}

/// Where in its routine the code is.
#[derive(Default)]
struct Context {
    /// For each loop around it, the most times that it goes round.
    loops: Vec<f64>,
    /// Whether a loop that starts here can change facts.
    may_store: bool,
    /// Counts the loops so far that keep rows in the queue.
    queue_uses: usize,
    /// Whether the code is to be thrown away, once its effects are counted.
    is_probing: bool,
    masking: Option<Masking>,
    term: Option<TermInputs>,
    firing: Option<Firing>,
    obstacle: Option<Obstacle>,
}

/// The variables of one rule, or of one call.
#[derive(Clone, Default)]
struct Frame<'p> {
    info: &'p [SlotInfo],
    slots: Vec<Value>,
    /// The values that some slots must have, in the search for the match that gives a move.
    wanted: FxHashMap<Slot, Value>,
    /// For a matched fact, the length that the log had then. It is 0 for a rule's own.
    matched_at: FxHashMap<Slot, Arg>,
}

/// A finished routine.
#[derive(Clone)]
struct Built {
    id: RoutineId,
    has_effects: bool,
    obstacle: Option<Obstacle>,
}

impl Built {
    fn usable(self) -> Result<RoutineId, Obstacle> {
        self.obstacle.map_or(Ok(self.id), Err)
    }
}

impl<'p> Frame<'p> {
    fn new(info: &'p [SlotInfo]) -> Self {
        Self { info, slots: vec![Value::NOTHING; info.len()], ..Self::default() }
    }
}

impl<'p> Lowerer<'p> {
    /// The layout's domains are in `heap`.
    pub fn new(referee: &'p Referee, layout: &'p Layout, hints: &'p Hints, heap: Heap) -> Self {
        let model = &referee.program.model;
        let summaries = Summaries::new(model);
        let mut machine = referee.program.machine();
        machine.heap = heap;
        Self {
            referee,
            model,
            layout,
            hints,
            ints: hints.ints(),
            functions: FunctionInfo::of_all(model, &summaries),
            rule_reads: model.rules.iter().map(|rule| summaries.of_conditions(&rule.conditions)).collect(),
            summaries,
            machine,
            move_masks: None,
            is_split_by_seat: None,
            output: Output::default(),
            table_addresses: FxHashMap::default(),
            caches: FxHashMap::default(),
            specialisations: Vec::new(),
            parts: FxHashMap::default(),
            size: 0,
            depth: 0,
            code: Builder::new(&[]).0,
            context: Context::default(),
            frame: Frame::default(),
        }
    }

    pub fn finish(self) -> (Output, Heap) {
        (self.output, self.machine.heap)
    }

    fn reserve_routine(&mut self) -> RoutineId {
        self.output.routines.push(Routine::default());
        RoutineId(self.output.routines.len() as u32 - 1)
    }

    /// Puts the current routine aside while it lowers another.
    fn apart(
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
        (std::mem::replace(&mut self.code, outer_code), std::mem::replace(&mut self.context, outer_context))
    }

    fn define(
        &mut self,
        id: RoutineId,
        parameters: &[Interval],
        emit: impl FnOnce(&mut Self, &[Arg]) -> Arg,
    ) -> Built {
        let (code, context) = self.apart(parameters, emit);
        let built = Built { id, has_effects: code.effects > 0, obstacle: context.obstacle };
        self.size += code.size;
        self.output.routines[id.index()] = code.finish();
        built
    }

    fn routine(&mut self, parameters: &[Interval], emit: impl FnOnce(&mut Self, &[Arg]) -> Arg) -> Built {
        let id = self.reserve_routine();
        self.define(id, parameters, emit)
    }

    fn call_routine(&mut self, callee: &Built, args: &[Arg], range: Interval) -> Arg {
        if !self.code.is_dead() {
            self.code.effects += usize::from(callee.has_effects);
            if self.context.obstacle.is_none() {
                self.context.obstacle.clone_from(&callee.obstacle);
            }
        }
        self.code.call(callee.id, args, range)
    }

    fn in_frame<T>(&mut self, frame: Frame<'p>, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = emit(self);
        self.frame = outer;
        result
    }

    fn slot(&mut self, slot: Slot) -> Value {
        self.refined(self.frame.slots[slot.index()].clone())
    }

    fn set_slot(&mut self, slot: Slot, value: Value) {
        self.frame.slots[slot.index()] = value;
    }

    /// Leaves the routine, and all that call it, to the register machine.
    fn give_up(&mut self, span: Span, reason: impl Into<String>, fix: &'static str) -> Value {
        if !self.code.is_dead() && self.context.obstacle.is_none() {
            self.context.obstacle = Some(Obstacle { span, reason: reason.into(), fix });
        }
        self.code.decline(Reason::Limit);
        Value::NOTHING
    }

    /// Lowers something inside the current thing, unless the code is dead, too large or too deep.
    fn nested<T>(&mut self, span: Span, depth: usize, emit: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.size + self.code.size + self.output.tables.len() / 8 > LARGEST_PROGRAM {
            self.give_up(span, "its code would be too large", "move what is repeated into functions");
        } else if self.depth > DEEPEST {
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

    /// Keeps what `emit` emits only if it gives `Some`. That code must not jump out.
    fn trial<T>(&mut self, emit: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let trial = self.code.begin_trial()?;
        let obstacle = self.context.obstacle.clone();
        let result = emit(self);
        if result.is_some() {
            self.code.keep(trial);
        } else {
            self.code.discard(trial);
            self.context.obstacle = obstacle;
        }
        result
    }

    /// Whether what `emit` would emit could meet an error, or draw.
    fn has_effects(&mut self, emit: impl FnOnce(&mut Self)) -> bool {
        let was_probing = std::mem::replace(&mut self.context.is_probing, true);
        let before = self.code.effects;
        let mut has_effects = false;
        self.trial(|lowerer| {
            emit(lowerer);
            has_effects = lowerer.code.effects > before;
            None::<()>
        });
        self.context.is_probing = was_probing;
        has_effects
    }

    /// The most times that the code here can run, for each time that it passes outside the innermost loops but `outer`.
    fn trips_since(&self, outer: usize) -> f64 {
        self.context.loops[outer..].iter().product()
    }

    /// Runs `body` for each int from `low` to `high`. Neither end may be near the ends of an int.
    fn for_range(&mut self, low: Arg, high: Arg, body: &mut dyn FnMut(&mut Self, Arg)) {
        if self.code.range(low).low > self.code.range(high).high {
            return;
        }
        let span = self.code.compute(Op::Subtract, high, low);
        let trips = self.code.range(span).high.saturating_add(1).max(0);
        self.enter_loop(trips as f64, span);
        self.uncharged_range(low, high, body);
        self.context.loops.pop();
    }

    /// As `for_range`, but it takes no fuel.
    fn uncharged_range(&mut self, low: Arg, high: Arg, body: &mut dyn FnMut(&mut Self, Arg)) {
        let ints = Interval::new(self.code.range(low).low, self.code.range(high).high.saturating_add(1));
        let next = self.code.variable_of(low);
        let done = self.code.block();
        let head = self.code.begin_loop(self.context.may_store);
        let int = self.code.read(next, ints.join(self.code.range(low)));
        let is_left = self.code.compute(Op::AtMost, int, high);
        self.code.require(is_left, done);
        let following = self.code.add(int, 1);
        self.code.assign(next, following);
        body(self, int);
        self.code.repeat(head);
        self.code.place(done);
    }

    /// Charges a loop that is about to go round `count` times or so, of at most `trips`.
    fn enter_loop(&mut self, trips: f64, count: Arg) {
        self.context.loops.push(trips);
        if self.trips_since(0) > FREE_TRIPS {
            let count = self.code.compute(Op::Max, count, 1);
            self.count_down(address::FUEL, count);
        }
    }

    fn count_down(&mut self, counter: u32, amount: Arg) {
        let before = self.code.load_scratch(Address::at(counter), Interval::ALL);
        let left = self.code.compute(Op::Subtract, before, amount);
        self.code.store_scratch(Address::at(counter), left);
        let is_enough = self.code.compute(Op::AtMost, Arg::ZERO, left);
        self.code.guard(is_enough, Reason::Limit);
    }

    fn service(&mut self, service: Service, args: &[Arg], range: Interval) -> Arg {
        if args.len() > address::MOST_ARGUMENTS {
            self.code.decline(Reason::Limit);
        }
        self.code.effects += usize::from(service.has_effect() && !self.code.is_dead());
        let is_cached =
            service.is_pure() && (1..=MOST_CACHED_ARGUMENTS).contains(&args.len()) && !self.code.is_dead();
        let services = &mut self.output.services;
        let number = services.iter().position(|known| *known == service).unwrap_or_else(|| {
            services.push(service);
            services.len() - 1
        });
        let call = |lowerer: &mut Self| {
            for (&arg, place) in args.iter().zip(address::ARGUMENTS..) {
                lowerer.code.store_scratch(Address::at(place), arg);
            }
            lowerer.code.service(number as u32, range)
        };
        if is_cached { self.cached(Cached::Service(number as u32), args, range, call) } else { call(self) }
    }

    fn service_on_words(&mut self, service: Service, values: &[Value]) -> Arg {
        let words: Vec<Arg> = values.iter().map(|value| self.boxed(value)).collect();
        self.service(service, &words, Interval::ALL)
    }

    /// One of the integers that a call left in place of the arguments.
    fn extra_result(&mut self, place: usize, range: Interval) -> Arg {
        self.code.load_scratch(Address::at(address::ARGUMENTS + place as u32), range)
    }
}
