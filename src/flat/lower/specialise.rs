//! Polyvariant specialisation: a function gets one routine for each combination of representations of its arguments.
//!
//! The representations are widened as the copies of a function grow in number, so that specialisation terminates.

use super::caches::MAX_CACHED_ARGUMENTS;
use super::lowerer::Lowerer;
use super::repr::Repr;
use super::routines::{Cached, LoweredRoutine, Specialisation, SpecialisationId};
use super::value::Value;
use crate::compile::ir::FunctionId;
use crate::flat::code::{Address, Arg, DeclineReason, Interval, RoutineId};
use crate::flat::layout::address;
use crate::flat::service::Service;

/// After this many copies of a function, the representations of the next copy's arguments are widened.
const MAX_EXACT_COPIES: usize = 8;
/// After this many copies, the next knows only the declared types of its arguments.
const MAX_COPIES: usize = 24;
/// After this many wrong guesses of a recursive function's result, the result is boxed.
const MAX_GUESSES: usize = 4;
const FUEL_PER_CALL: i64 = 8;

impl Lowerer<'_> {
    pub(super) fn call_specialised(&mut self, function: FunctionId, args: &[Value]) -> Value {
        let id = self.specialise(function, args);
        self.specialisations[id.index()].was_called = true;
        let Specialisation { reprs, lowered, result, .. } = &self.specialisations[id.index()];
        let reprs = reprs.clone();
        let lowered = lowered.clone();
        let result = result.clone();
        let args = self.flatten_all(args, &reprs);
        self.count_down(address::FUEL, FUEL_PER_CALL.into());
        let ranges: Vec<Interval> = result.iter().flat_map(Repr::ranges).collect();
        let range = ranges.first().copied().unwrap_or(Interval::ALL);
        let is_cached = self.functions[function.index()].is_pure
            && ranges.len() == 1
            && (1..=MAX_CACHED_ARGUMENTS).contains(&args.len());
        let call = |lowerer: &mut Self| lowerer.call_routine(&lowered, &args, range);
        let first =
            if is_cached { self.cached(Cached::Routine(lowered.id), &args, range, call) } else { call(self) };
        let Some(result) = result else {
            self.code.decline(DeclineReason::Limit);
            return Value::NOTHING;
        };
        let mut index = 0;
        self.assemble(&result, &mut |lowerer, range| {
            let int = if index == 0 { first } else { lowerer.extra_result(index, range) };
            index += 1;
            int
        })
    }

    /// Finds or makes a specialisation that takes these arguments.
    fn specialise(&mut self, function: FunctionId, args: &[Value]) -> SpecialisationId {
        let declared = &self.model.functions[function.index()];
        let info = &self.functions[function.index()];
        let copies = self.specialisations.iter().filter(|known| known.function == function).count();
        let mut reprs = Vec::new();
        for (index, (arg, (_, ty))) in args.iter().zip(&declared.parameters).enumerate() {
            let repr = self.repr_of(arg);
            reprs.push(if copies >= MAX_COPIES {
                self.repr_of_type(ty)
            } else if !info.is_unchanged[index] {
                self.widened(&repr, ty)
            } else if copies >= MAX_EXACT_COPIES {
                self.with_widened_parts(&repr, ty)
            } else {
                repr
            });
        }
        let takes = |known: &Repr, given: &Repr| {
            known.is_constant() == given.is_constant() && self.join(known, given) == *known
        };
        let reads_graph = self.reaches_kept(function);
        let found = self.specialisations.iter().position(|known| {
            known.function == function
                && known.reads_graph == reads_graph
                && known.reprs.iter().zip(&reprs).all(|(known, given)| takes(known, given))
        });
        if let Some(index) = found {
            return SpecialisationId::new(index);
        }
        // If an earlier copy differs only in the ranges of its ints, the new copy is made to serve both.
        for known in self.specialisations.iter().filter(|known| known.function == function) {
            let joined = self.join_rows([&known.reprs, &reprs].into_iter());
            if joined.iter().zip(&reprs).all(|(joined, given)| is_same_but_for_ranges(joined, given)) {
                reprs = joined;
            }
        }
        let lowered = LoweredRoutine { id: self.reserve_routine(), has_effects: false, obstacle: None };
        let id = SpecialisationId::new(self.specialisations.len());
        self.specialisations.push(Specialisation {
            function,
            reprs,
            lowered,
            result: None,
            was_called: false,
            reads_graph,
        });
        // Recursive calls are lowered on a guess of the result, so this iterates to a fixed point.
        let mut round = 0;
        while !self.lower_specialisation(id, round) {
            // The copies that were made since depend on the wrong guess.
            self.specialisations.truncate(id.index() + 1);
            round += 1;
        }
        id
    }

    /// Lowers the body. Returns `false` if recursive calls assumed a wrong result or wrong effects, so another round is
    /// needed.
    fn lower_specialisation(&mut self, id: SpecialisationId, round: usize) -> bool {
        let Specialisation { function, reprs, lowered, result: guess, .. } =
            &self.specialisations[id.index()];
        let function = *function;
        let reprs = reprs.clone();
        let assumed = lowered.clone();
        let guess = guess.clone();
        let declared = &self.model.functions[function.index()];
        let parameters: Vec<Interval> = reprs.iter().flat_map(Repr::ranges).collect();
        let mut result = guess.clone();
        self.specialisations[id.index()].was_called = false;
        let lowered = self.define_routine(assumed.id, &parameters, |lowerer, args| {
            if declared.is_memo {
                lowerer.return_if_memoised(function, assumed.id, args);
            }
            let mut next = args.iter();
            let args =
                lowerer.assemble_all(&reprs, &mut |_, _| *next.next().expect("each integer is a parameter"));
            let args: Vec<Value> = args.into_iter().map(|arg| lowerer.assume_has_value(arg)).collect();
            let value = lowerer.inline(declared, &args);
            if lowerer.code.is_dead() {
                return Arg::ZERO;
            }
            let mut repr = lowerer.repr_of(&value);
            if lowerer.specialisations[id.index()].was_called {
                if let Some(guess) = &guess {
                    repr = lowerer.join(guess, &repr);
                }
                repr = lowerer.widened(&repr, &declared.result);
            }
            if round >= MAX_GUESSES || repr.ranges().len() > address::MAX_ARGUMENTS {
                repr = Repr::Word;
            }
            let results = lowerer.flatten(&value, &repr);
            result = Some(repr);
            if declared.is_memo {
                lowerer.service(Service::Remember(results.len()), &results, Interval::ALL);
            }
            lowerer.pass_results(&results)
        });
        let known = &mut self.specialisations[id.index()];
        let is_as_assumed = result == guess && (assumed.has_effects || !lowered.has_effects);
        let is_fixed_point = !known.was_called || is_as_assumed || lowered.obstacle.is_some();
        known.lowered = LoweredRoutine { has_effects: lowered.has_effects || assumed.has_effects, ..lowered };
        known.result = result;
        is_fixed_point
    }

    /// Stores the results after the first in the argument area, and returns the first.
    fn pass_results(&mut self, results: &[Arg]) -> Arg {
        for (&result, at) in results.iter().zip(address::ARGUMENTS..).skip(1) {
            self.code.store_scratch(Address::at(at), result);
        }
        results.first().copied().unwrap_or(Arg::ZERO)
    }

    /// Emits an early return from a `memo fn` that has been called before with these arguments and the same facts.
    fn return_if_memoised(&mut self, function: FunctionId, routine: RoutineId, args: &[Arg]) {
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
        // What a player sees need not decide its legal moves, so a result that reads them lasts for one decision.
        let reads_hidden = reads_position && self.referee.hides_anything();
        let reads_seed = reads_hidden || reads.looks_ahead && self.referee.calls_random;
        let service = Service::Recall { routine: routine.0, arguments: args.len(), memory, reads_seed };
        let is_known = self.service(service, args, Interval::BOOLEAN);
        let unknown = self.code.block();
        self.code.require(is_known, unknown);
        let first = self.extra_result(0, Interval::ALL);
        self.code.give(first);
        self.code.place(unknown);
    }
}

fn is_same_but_for_ranges(a: &Repr, b: &Repr) -> bool {
    match (a, b) {
        (Repr::Int(_), Repr::Int(_)) => true,
        (Repr::List(a), Repr::List(b)) => a.iter().zip(b).all(|(a, b)| is_same_but_for_ranges(a, b)),
        _ => a == b,
    }
}
