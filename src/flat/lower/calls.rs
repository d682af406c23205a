//! Calls of a program's own functions: run at compile time, inlined, turned into loops, or specialised.

use super::analysis::{tail_call, unconverted};
use super::caches::{Cached, MOST_CACHED_ARGUMENTS};
use super::form::{Cell, Form, Merge};
use super::tables::Tabulate;
use super::value::Value;
use super::{Built, Frame, Lowerer};
use crate::compile::ir::{Expr, FunctionDef, FunctionId, Node};
use crate::flat::code::{Address, Arg, Interval, Op, Reason, RoutineId, STACK};
use crate::flat::layout::{Domain, address};
use crate::flat::service::Service;
use crate::source::Span;
use crate::syntax::ast::Arithmetic;
use crate::value::{Type, Word};

/// After this many copies of a function, the next knows only the shapes of its arguments.
const MOST_EXACT_COPIES: usize = 8;
/// After this many, it knows only their declared types.
const MOST_COPIES: usize = 24;
/// What the register machine may spend on one call at compile time, and on all.
const STEPS_FOR_A_CALL: u64 = 20_000;
const STEPS_FOR_ALL_CALLS: u64 = 2_000_000;
const FUEL_FOR_A_CALL: i64 = 8;

/// A function's routine for arguments of some forms.
pub(super) struct Specialisation {
    function: FunctionId,
    forms: Vec<Form>,
    built: Built,
    /// `None` while no path through it is known to return.
    result: Option<Form>,
    was_called: bool,
}

impl<'p> Lowerer<'p> {
    pub(super) fn call(&mut self, function: FunctionId, args: &[Value], span: Span) -> Value {
        let declared = &self.model.functions[function.index()];
        if declared.native.is_some() {
            let reason =
                format!("`{}` has a native hook, which works on the register machine", declared.name);
            return self.give_up(span, reason, "`--no-hooks` compiles its body, if it has one");
        }
        if let Some(table) = self.call_now(function, args) {
            return table;
        }
        let info = &self.functions[function.index()];
        let must_inline = self.context.masking.is_some() || self.context.term.is_some();
        let is_inlined = info.is_small || must_inline && !info.is_recursive;
        let is_loop = info.is_loop;
        self.given_values(args, &mut |lowerer, args| {
            let result = lowerer.nested(span, 6, |lowerer| match () {
                _ if is_inlined => lowerer.inline(declared, args),
                _ if is_loop => lowerer.inline_loop(function, args),
                _ => lowerer.call_specialised(function, args),
            });
            result.unwrap_or(Value::NOTHING)
        })
    }

    /// For the only call in a routine, where inlining copies nothing.
    pub(super) fn call_once(&mut self, function: FunctionId, args: &[Value]) -> Value {
        let declared = &self.model.functions[function.index()];
        if declared.native.is_some() || declared.is_memo || self.functions[function.index()].is_recursive {
            return self.call(function, args, body_of(declared).span);
        }
        self.inline(declared, args)
    }

    /// Runs a pure function for every value that its arguments can have.
    pub(super) fn call_now(&mut self, function: FunctionId, args: &[Value]) -> Option<Value> {
        let info = &self.functions[function.index()];
        if !info.is_pure {
            return None;
        }
        let when = if info.is_small { Tabulate::IfFree } else { Tabulate::IfSmall };
        let axes = self.axes(args, Tabulate::IfFree).or_else(|| self.axes(args, when))?;
        let code = &self.referee.program.code;
        let mut has_failed = false;
        self.machine.limits.steps = STEPS_FOR_A_CALL;
        let entries = self.entries(args, &axes, |lowerer, words| {
            has_failed |= lowerer.machine.steps > STEPS_FOR_ALL_CALLS;
            lowerer.machine.reset_step_budget();
            let result = if has_failed { None } else { lowerer.machine.apply(code, function, words).ok() };
            has_failed |= result.is_none();
            result
        });
        (!has_failed).then(|| self.table_of(&axes, &entries))
    }

    pub(super) fn frame_of(declared: &'p FunctionDef, args: &[Value]) -> Frame<'p> {
        let mut frame = Frame::new(&declared.slots);
        frame.slots[..args.len()].clone_from_slice(args);
        frame
    }

    fn inline(&mut self, declared: &'p FunctionDef, args: &[Value]) -> Value {
        self.in_frame(Self::frame_of(declared, args), |lowerer| lowerer.value(body_of(declared)))
    }

    /// A tail call assigns the parameters that change, and jumps back.
    fn inline_loop(&mut self, function: FunctionId, args: &[Value]) -> Value {
        let declared = &self.model.functions[function.index()];
        let mut changing: Vec<(usize, Cell)> = Vec::new();
        for (place, (_, ty)) in declared.parameters.iter().enumerate() {
            if !self.functions[function.index()].is_unchanged[place] {
                let cell = self.cell(self.form_of_type(ty));
                self.set(&cell, &args[place]);
                changing.push((place, cell));
            }
        }
        // Other calls may be under way, and they count towards the same limit.
        let most_calls = self.model.limits.recursion.min(i32::MAX as usize) as i64 - 2 * STACK;
        let calls = self.code.variable_of(Arg::ZERO);
        let sum = self.code.variable_of(Arg::ZERO);
        let mut largest_sum = 0;
        let head = self.code.begin_loop(false);
        let mut frame = Self::frame_of(declared, args);
        for (place, cell) in &changing {
            frame.slots[*place] = self.get(cell);
        }
        let mut merge = Merge::default();
        let body = body_of(declared);
        let tail = &mut |lowerer: &mut Self, expr: &Expr, merge: &mut Merge| match tail_call(
            expr, function, declared,
        ) {
            Some((args, added)) => {
                let no_value = lowerer.code.block();
                let args = lowerer.values(args);
                let args: Vec<Value> = args.iter().map(|arg| lowerer.require_value(arg, no_value)).collect();
                for (place, cell) in &changing {
                    lowerer.set(cell, &args[*place]);
                }
                let made = lowerer.code.read(calls, Interval::new(0, i64::from(i32::MAX)));
                let is_allowed = lowerer.code.compute(Op::Less, made, most_calls);
                lowerer.code.guard(is_allowed, Reason::Limit);
                let made = lowerer.code.add(made, 1);
                lowerer.code.assign(calls, made);
                let before = lowerer.code.read(sum, Interval::ALL);
                let after = lowerer.code.add(before, added);
                lowerer.code.assign(sum, after);
                largest_sum = largest_sum.max(added * most_calls);
                lowerer.code.repeat(head);
                lowerer.code.place(no_value);
                lowerer.arrive(merge, vec![Value::NOTHING]);
            }
            None => lowerer.deliver(expr, merge),
        };
        self.in_frame(frame, |lowerer| lowerer.each_tail(unconverted(body), &mut merge, tail));
        let mut result = self.meet_one(merge);
        if let Node::Convert(_, conversion) = &body.node {
            result = self
                .given_values(&[result], &mut |lowerer, result| lowerer.stored(&result[0], &conversion.ty));
        }
        if largest_sum == 0 {
            return result;
        }
        let sum = self.code.read(sum, Interval::new(0, largest_sum));
        self.arithmetic(Arithmetic::Add, Value::Int(sum), result, &Type::Int)
    }

    /// A form that holds every value of a type.
    fn form_of_type(&self, ty: &Type) -> Form {
        match Domain::of(ty, self.ints, &self.machine.heap) {
            Domain::Range(range) | Domain::Int(range) => Form::Int(range),
            Domain::Set(words) => Form::Set(words[..].into()),
            Domain::Word if *ty == Type::Float => Form::Float,
            Domain::Word => Form::Word,
        }
    }

    /// A form that holds this one, and is unlikely to have to grow again.
    fn generalised(&self, form: &Form, ty: &Type) -> Form {
        let heap = &self.machine.heap;
        match form {
            Form::Set(words) if words.iter().all(|&word| word == Word::NOTHING) => form.clone(),
            Form::Set(words)
                if words.iter().all(|&word| heap.as_number(word).is_some() || word == Word::NOTHING) =>
            {
                self.opened(form).map_or(Form::Word, |numbers| self.generalised(&numbers, ty))
            }
            Form::Set(_) if matches!(ty, Type::Enum(_) | Type::Bool) => {
                self.join(form, &self.form_of_type(ty))
            }
            Form::Set(words) if words.iter().all(|&word| word.is_plain()) => form.clone(),
            Form::Int(_) => Form::Int(self.ints),
            Form::Float | Form::Number => form.clone(),
            Form::Maybe(inner) => self.join(&self.generalised(inner, ty), &Form::Set([Word::NOTHING].into())),
            _ => Form::Word,
        }
    }

    /// Likewise, but a list or a fact stays in registers.
    fn with_general_parts(&self, form: &Form, ty: &Type) -> Form {
        let general =
            |parts: &[Form], ty: &Type| parts.iter().map(|part| self.with_general_parts(part, ty)).collect();
        match self.opened(form) {
            Some(Form::List(items)) if form.is_constant() || matches!(form, Form::List(_)) => {
                Form::List(general(&items, &ty.item()))
            }
            Some(Form::List(_)) => form.clone(),
            Some(Form::Fact(kind, fields)) => Form::Fact(kind, general(&fields, &Type::Any)),
            _ => self.generalised(form, ty),
        }
    }

    fn call_specialised(&mut self, function: FunctionId, args: &[Value]) -> Value {
        let place = self.specialise(function, args);
        self.specialisations[place].was_called = true;
        let Specialisation { forms, built, result, .. } = &self.specialisations[place];
        let forms = forms.clone();
        let built = built.clone();
        let result = result.clone();
        let args = self.flatten_all(args, &forms);
        self.count_down(address::FUEL, FUEL_FOR_A_CALL.into());
        let ranges: Vec<Interval> = result.iter().flat_map(Form::ranges).collect();
        let range = ranges.first().copied().unwrap_or(Interval::ALL);
        let is_cached = self.functions[function.index()].is_pure
            && ranges.len() == 1
            && (1..=MOST_CACHED_ARGUMENTS).contains(&args.len());
        let call = |lowerer: &mut Self| lowerer.call_routine(&built, &args, range);
        let first =
            if is_cached { self.cached(Cached::Routine(built.id), &args, range, call) } else { call(self) };
        let Some(result) = result else {
            self.code.decline(Reason::Limit);
            return Value::NOTHING;
        };
        let mut places = 0..;
        self.assemble(&result, &mut |lowerer, range| match places.next() {
            Some(place @ 1..) => lowerer.extra_result(place, range),
            _ => first,
        })
    }

    /// The place of a specialisation that takes these arguments.
    fn specialise(&mut self, function: FunctionId, args: &[Value]) -> usize {
        let declared = &self.model.functions[function.index()];
        let info = &self.functions[function.index()];
        let copies = self.specialisations.iter().filter(|known| known.function == function).count();
        let mut forms = Vec::new();
        for (place, (arg, (_, ty))) in args.iter().zip(&declared.parameters).enumerate() {
            let form = self.form_of(arg);
            forms.push(match form {
                _ if copies >= MOST_COPIES => self.form_of_type(ty),
                _ if !info.is_unchanged[place] => self.generalised(&form, ty),
                _ if copies >= MOST_EXACT_COPIES => self.with_general_parts(&form, ty),
                _ => form,
            });
        }
        let takes = |known: &Form, given: &Form| {
            known.is_constant() == given.is_constant() && self.join(known, given) == *known
        };
        let found = self.specialisations.iter().position(|known| {
            known.function == function
                && known.forms.iter().zip(&forms).all(|(known, given)| takes(known, given))
        });
        if let Some(place) = found {
            return place;
        }
        // A copy that differs only in the ranges of its ints is replaced by one that serves both.
        for known in self.specialisations.iter().filter(|known| known.function == function) {
            let joined = self.join_rows([&known.forms, &forms].into_iter());
            if joined.iter().zip(&forms).all(|(joined, given)| is_same_but_for_ranges(joined, given)) {
                forms = joined;
            }
        }
        let built = Built { id: self.reserve_routine(), has_effects: false, obstacle: None };
        self.specialisations.push(Specialisation { function, forms, built, result: None, was_called: false });
        let place = self.specialisations.len() - 1;
        // A recursive call is lowered on a guess of the result, until the guess holds.
        for round in 0.. {
            if self.lower_specialisation(place, round) {
                break;
            }
            self.specialisations.truncate(place + 1);
        }
        place
    }

    /// Says whether what its recursive calls supposed of it is true.
    fn lower_specialisation(&mut self, place: usize, round: usize) -> bool {
        const MOST_GUESSES: usize = 4;
        let Specialisation { function, forms, built, result: guess, .. } = &self.specialisations[place];
        let function = *function;
        let forms = forms.clone();
        let supposed = built.clone();
        let guess = guess.clone();
        let declared = &self.model.functions[function.index()];
        let parameters: Vec<Interval> = forms.iter().flat_map(Form::ranges).collect();
        let mut result = guess.clone();
        self.specialisations[place].was_called = false;
        let built = self.define(supposed.id, &parameters, |lowerer, args| {
            if declared.is_memo {
                lowerer.recall(function, supposed.id, args);
            }
            let mut next = args.iter();
            let args =
                lowerer.assemble_all(&forms, &mut |_, _| *next.next().expect("each integer is a parameter"));
            let args: Vec<Value> = args.into_iter().map(|arg| lowerer.having_value(arg)).collect();
            let value = lowerer.inline(declared, &args);
            if lowerer.code.is_dead() {
                return Arg::ZERO;
            }
            let mut form = lowerer.form_of(&value);
            if lowerer.specialisations[place].was_called {
                form = guess.as_ref().map_or(form.clone(), |guess| lowerer.join(guess, &form));
                form = lowerer.generalised(&form, &declared.result);
            }
            if round >= MOST_GUESSES || form.ranges().len() > address::MOST_ARGUMENTS {
                form = Form::Word;
            }
            let results = lowerer.flatten(&value, &form);
            result = Some(form);
            lowerer.give_results(&results, declared.is_memo)
        });
        let known = &mut self.specialisations[place];
        let is_as_supposed = result == guess && (supposed.has_effects || !built.has_effects);
        let is_settled = !known.was_called || is_as_supposed || built.obstacle.is_some();
        known.built = Built { has_effects: built.has_effects || supposed.has_effects, ..built };
        known.result = result;
        is_settled
    }

    /// Leaves the results after the first in memory, and gives the first.
    fn give_results(&mut self, results: &[Arg], is_remembered: bool) -> Arg {
        if is_remembered {
            self.service(Service::Remember(results.len()), results, Interval::ALL);
        }
        for (&result, place) in results.iter().zip(address::ARGUMENTS..).skip(1) {
            self.code.store_scratch(Address::at(place), result);
        }
        results.first().copied().unwrap_or(Arg::ZERO)
    }

    /// Returns at once from a `memo fn` that has been called so before.
    fn recall(&mut self, function: FunctionId, routine: RoutineId, args: &[Arg]) {
        let reads = self.summaries.function(function);
        let mut memory = Vec::new();
        let mut reads_position = reads.whole_position;
        for kind in reads.kind_list() {
            match self.layout.find(kind) {
                Some(relation) => memory.push(relation.words.clone()),
                None if kind == self.referee.policy().played => memory.push(self.layout.latest_moves()),
                None => reads_position = true,
            }
        }
        if reads_position {
            memory.push(address::POSITION as usize..self.layout.played as usize);
            memory.push(self.layout.changing_end as usize..self.layout.game_end as usize);
        }
        let reads_seed = reads.looks_ahead && self.referee.draws;
        let service = Service::Recall { routine: routine.0, arguments: args.len(), memory, reads_seed };
        let is_known = self.service(service, args, Interval::TRUTH);
        let unknown = self.code.block();
        self.code.require(is_known, unknown);
        let first = self.extra_result(0, Interval::ALL);
        self.code.give(first);
        self.code.place(unknown);
    }
}

fn is_same_but_for_ranges(a: &Form, b: &Form) -> bool {
    match (a, b) {
        (Form::Int(_), Form::Int(_)) => true,
        (Form::List(a), Form::List(b)) => a.iter().zip(b).all(|(a, b)| is_same_but_for_ranges(a, b)),
        _ => a == b,
    }
}

pub(super) fn body_of(declared: &FunctionDef) -> &Expr {
    declared.body.as_ref().expect("a program that loaded has every body")
}
