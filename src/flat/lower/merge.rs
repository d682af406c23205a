//! Flattens values to integers and back, which is how they are kept in mutable locals and carried to where branches
//! merge.

use std::rc::Rc;

use super::lowerer::Lowerer;
use super::repr::Repr;
use super::value::Value;
use crate::flat::code::{Arg, DeclineReason, Interval, Pending, Variable};
use crate::value::Word;

/// Branches that each end with some values, and have yet to be merged. Merging does the work of the phi nodes of SSA
/// form.
#[derive(Default)]
pub(super) struct Merge {
    branches: Vec<Branch>,
}

struct Branch {
    end: Pending,
    values: Vec<Value>,
    reprs: Vec<Repr>,
}

/// A mutable local, which holds any value of one representation.
pub(super) struct Local {
    repr: Repr,
    variables: Vec<Variable>,
}

impl Lowerer<'_> {
    /// The integers of a value in a representation that can hold it. The code checks that an int is in range.
    pub(super) fn flatten(&mut self, value: &Value, repr: &Repr) -> Vec<Arg> {
        let value = self.refined(value.clone());
        if let Some(ints) = self.try_flatten(&value, repr) {
            return ints;
        }
        debug_assert!(self.code.is_dead(), "{value:?} cannot be represented as {repr:?}");
        self.code.decline(DeclineReason::Limit);
        placeholders(repr)
    }

    fn try_flatten(&mut self, value: &Value, repr: &Repr) -> Option<Vec<Arg>> {
        if repr.is_constant() {
            return Some(Vec::new());
        }
        Some(match repr {
            Repr::Set(words) if matches!(value, Value::Constant(_) | Value::Table(_)) => {
                let index_of = |word: Word| words.iter().position(|&member| member == word);
                vec![self.int_of_words(value, |_, word| Some(index_of(word)? as i64))]
            }
            Repr::Set(_) => return None,
            Repr::Int(range) => {
                let int = self.int(value)?;
                let fits = self.code.is_within(int, *range);
                self.code.guard(fits, DeclineReason::LargeInt);
                vec![int]
            }
            Repr::Float => {
                let (float, _) = self.number(value)?;
                vec![float]
            }
            Repr::Number => {
                let (float, is_int) = self.number(value)?;
                vec![float, is_int]
            }
            Repr::List(reprs) => {
                let items = self.items(value, reprs.len())?;
                self.flatten_all(&items, reprs)
            }
            Repr::Fact(_, reprs) => {
                let (_, fields) = self.fields(value)?;
                self.flatten_all(&fields, reprs)
            }
            Repr::Word => vec![self.boxed(value)],
            Repr::Maybe(inner) => match self.split_maybe(value) {
                (Arg::ZERO, _) => placeholders(repr),
                (has_value, value) => [vec![has_value], self.flatten(&value, inner)].concat(),
            },
        })
    }

    pub(super) fn flatten_all(&mut self, values: &[Value], reprs: &[Repr]) -> Vec<Arg> {
        values.iter().zip(reprs).flat_map(|(value, repr)| self.flatten(value, repr)).collect()
    }

    /// The inverse of `flatten`. `next` is given the range of each integer in turn, and returns that integer.
    pub(super) fn assemble(
        &mut self,
        repr: &Repr,
        next: &mut dyn FnMut(&mut Self, Interval) -> Arg,
    ) -> Value {
        match repr {
            Repr::Set(words) if words.len() == 1 => Value::Constant(words[0]),
            Repr::Set(words) => Value::table(next(self, Interval::below(words.len())), Rc::clone(words)),
            Repr::Int(range) => {
                let int = next(self, *range);
                self.refined(Value::Int(int))
            }
            Repr::Float => Value::float(next(self, Interval::ALL)),
            Repr::Number => {
                Value::Number { float: next(self, Interval::ALL), is_int: next(self, Interval::BOOLEAN) }
            }
            Repr::List(reprs) => Value::List(self.assemble_all(reprs, next).into()),
            Repr::Fact(kind, reprs) => Value::Fact(*kind, self.assemble_all(reprs, next).into()),
            Repr::Word => Value::Word(next(self, Interval::ALL)),
            Repr::Maybe(inner) => {
                Value::Maybe(next(self, Interval::BOOLEAN), Rc::new(self.assemble(inner, next)))
            }
        }
    }

    pub(super) fn assemble_all(
        &mut self,
        reprs: &[Repr],
        next: &mut dyn FnMut(&mut Self, Interval) -> Arg,
    ) -> Vec<Value> {
        reprs.iter().map(|repr| self.assemble(repr, next)).collect()
    }

    pub(super) fn new_local(&mut self, repr: Repr) -> Local {
        Local { variables: repr.ranges().iter().map(|_| self.code.variable()).collect(), repr }
    }

    /// Assigns an arbitrary value, for a local that may be read before its first real assignment.
    pub(super) fn clear_local(&mut self, local: &Local) {
        for (&variable, range) in local.variables.iter().zip(local.repr.ranges()) {
            self.code.assign(variable, nearest_zero(range));
        }
    }

    pub(super) fn write_local(&mut self, local: &Local, value: &Value) {
        let args = self.flatten(value, &local.repr);
        for (&variable, arg) in local.variables.iter().zip(args) {
            self.code.assign(variable, arg);
        }
    }

    pub(super) fn read_local(&mut self, local: &Local) -> Value {
        let mut variables = local.variables.iter();
        self.assemble(&local.repr, &mut |lowerer, range| {
            lowerer.code.read(*variables.next().expect("there is a variable for each integer"), range)
        })
    }

    /// Ends the current branch with these values.
    pub(super) fn end_branch(&mut self, merge: &mut Merge, values: Vec<Value>) {
        let values: Vec<Value> = values.into_iter().map(|value| self.refined(value)).collect();
        let reprs = values.iter().map(|value| self.repr_of(value)).collect();
        if let Some(pending) = self.code.suspend() {
            merge.branches.push(Branch { end: pending, values, reprs });
        }
    }

    /// Continues where the branches merge, and returns their merged values. With no branches, the code is dead and
    /// there are no values.
    pub(super) fn merge_branches(&mut self, merge: Merge) -> Vec<Value> {
        let mut branches = merge.branches;
        if branches.len() == 1 {
            let only = branches.remove(0);
            self.code.resume(only.end);
            return only.values;
        }
        let reprs = self.join_rows(branches.iter().map(|branch| &branch.reprs));
        let locals: Vec<Local> = reprs.into_iter().map(|repr| self.new_local(repr)).collect();
        let end = self.code.block();
        for branch in branches {
            self.code.resume(branch.end);
            for (local, value) in locals.iter().zip(&branch.values) {
                self.write_local(local, value);
            }
            self.code.jump(end);
        }
        self.code.place(end);
        locals.iter().map(|local| self.read_local(local)).collect()
    }

    pub(super) fn merge_to_value(&mut self, merge: Merge) -> Value {
        self.merge_branches(merge).pop().unwrap_or(Value::NOTHING)
    }
}

/// Arbitrary integers that are valid in this representation.
fn placeholders(repr: &Repr) -> Vec<Arg> {
    repr.ranges().into_iter().map(nearest_zero).collect()
}

fn nearest_zero(range: Interval) -> Arg {
    Arg::Constant(0.clamp(range.low, range.high))
}
