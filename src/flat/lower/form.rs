//! How a value is passed in integers: where branches meet, on the stack, and to a function.

use std::rc::Rc;

use super::Lowerer;
use super::value::{LONGEST_IN_REGISTERS, Value};
use crate::flat::code::{Arg, Interval, Pending, Reason, Variable};
use crate::flat::layout::sorted_set;
use crate::value::{KindId, View, Word};

/// A [`Value`] without its registers.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Form {
    /// One of these constants, which are sorted. A single one needs no integer.
    Set(Rc<[Word]>),
    Int(Interval),
    Float,
    Number,
    List(Vec<Form>),
    Fact(KindId, Vec<Form>),
    Word,
    Maybe(Box<Form>),
}

impl Form {
    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Set(words) if words.len() == 1)
    }

    /// The range of each of its integers.
    pub fn ranges(&self) -> Vec<Interval> {
        match self {
            _ if self.is_constant() => Vec::new(),
            Self::Set(words) => vec![Interval::below(words.len())],
            Self::Int(range) => vec![*range],
            Self::Float | Self::Word => vec![Interval::ALL],
            Self::Number => vec![Interval::ALL, Interval::TRUTH],
            Self::List(parts) | Self::Fact(_, parts) => parts.iter().flat_map(Self::ranges).collect(),
            Self::Maybe(inner) => [vec![Interval::TRUTH], inner.ranges()].concat(),
        }
    }
}

/// Branches that each end with some values, and have yet to be joined.
#[derive(Default)]
pub(super) struct Merge(Vec<(Pending, Vec<Value>, Vec<Form>)>);

/// A value that can be assigned again.
pub(super) struct Cell {
    form: Form,
    variables: Vec<Variable>,
}

impl Lowerer<'_> {
    pub(super) fn form_of(&self, value: &Value) -> Form {
        let forms = |parts: &[Value]| parts.iter().map(|part| self.form_of(part)).collect();
        match value {
            Value::Constant(word) => Form::Set([*word].into()),
            Value::Int(int) => Form::Int(self.code.range(*int)),
            Value::Number { is_int: Arg::ZERO, .. } => Form::Float,
            Value::Number { .. } => Form::Number,
            Value::Table(table) => self.form_of_words(self.possible_words(table).to_vec()),
            Value::List(items) => Form::List(forms(items)),
            Value::Fact(kind, fields) => Form::Fact(*kind, forms(fields)),
            Value::Word(_) => Form::Word,
            Value::Maybe(_, inner) => Form::Maybe(Box::new(self.form_of(inner))),
        }
    }

    fn form_of_words(&self, words: Vec<Word>) -> Form {
        let set = Form::Set(sorted_set(words, &self.machine.heap).into());
        match self.opened(&set) {
            Some(ints @ Form::Int(_)) if !set.is_constant() => ints,
            _ => set,
        }
    }

    /// A set of constants as numbers, lists or facts, if they are all of one such sort.
    pub(super) fn opened(&self, form: &Form) -> Option<Form> {
        let Form::Set(words) = form else { return Some(form.clone()) };
        let parts = |words: &[Word]| words.iter().map(|&word| Form::Set([word].into())).collect();
        let mut joined: Option<Form> = None;
        for &word in words.iter().filter(|&&word| word != Word::NOTHING) {
            let form = match self.machine.heap.view(word) {
                View::Int(int) => Form::Int(Interval::only(int)),
                View::Float(_) => Form::Float,
                View::List(items) if items.len() <= LONGEST_IN_REGISTERS => Form::List(parts(items)),
                View::Fact(kind, _, fields) => Form::Fact(kind, parts(fields)),
                _ => return None,
            };
            joined = Some(joined.map_or(form.clone(), |joined| self.join(&joined, &form)));
        }
        let joined = joined.filter(|joined| *joined != Form::Word)?;
        Some(if words.contains(&Word::NOTHING) { Form::Maybe(Box::new(joined)) } else { joined })
    }

    /// A form that can hold both.
    pub(super) fn join(&self, a: &Form, b: &Form) -> Form {
        let is_exact = |form: &Form| match form {
            Form::Int(range) => Interval::SMALL.contains(*range),
            _ => matches!(form, Form::Float | Form::Number),
        };
        let maybe = |form: Form| match form {
            Form::Word | Form::Maybe(_) => form,
            _ => Form::Maybe(Box::new(form)),
        };
        let parts = |a: &[Form], b: &[Form]| a.iter().zip(b).map(|(a, b)| self.join(a, b)).collect();
        match (a, b) {
            _ if a == b => a.clone(),
            (Form::Word, _) | (_, Form::Word) => Form::Word,
            (Form::Set(a), Form::Set(b)) => self.form_of_words([&a[..], b].concat()),
            (Form::Set(words), other) | (other, Form::Set(words)) if **words == [Word::NOTHING] => {
                maybe(other.clone())
            }
            (Form::Maybe(inner), other) | (other, Form::Maybe(inner)) => match other {
                Form::Maybe(other) => maybe(self.join(inner, other)),
                _ => maybe(self.join(inner, other)),
            },
            (set @ Form::Set(_), other) | (other, set @ Form::Set(_)) => {
                self.opened(set).map_or(Form::Word, |opened| self.join(&opened, other))
            }
            (Form::Int(a), Form::Int(b)) => Form::Int(a.join(*b)),
            _ if is_exact(a) && is_exact(b) => Form::Number,
            (Form::List(a), Form::List(b)) if a.len() == b.len() => Form::List(parts(a, b)),
            (Form::Fact(kind, a), Form::Fact(other, b)) if kind == other => Form::Fact(*kind, parts(a, b)),
            _ => Form::Word,
        }
    }

    /// For each column, a form that can hold it in every row. There must be a row.
    pub(super) fn join_rows<'f>(&self, mut rows: impl Iterator<Item = &'f Vec<Form>>) -> Vec<Form> {
        let mut joined = rows.next().cloned().unwrap_or_default();
        for row in rows {
            joined = joined.iter().zip(row).map(|(a, b)| self.join(a, b)).collect();
        }
        joined
    }

    /// The value's integers in a form that holds it. An int is checked to fit.
    pub(super) fn flatten(&mut self, value: &Value, form: &Form) -> Vec<Arg> {
        let value = self.refined(value.clone());
        let flat: Option<Vec<Arg>> = match form {
            _ if form.is_constant() => Some(Vec::new()),
            Form::Set(words) if matches!(value, Value::Constant(_) | Value::Table(_)) => {
                let place =
                    |word: Word| words.iter().position(|&member| member == word).map(|place| place as i64);
                Some(vec![self.code_words(&value, |_, word| place(word)).1])
            }
            Form::Set(_) => None,
            Form::Int(range) => self.int(&value).map(|int| {
                let fits = self.code.is_within(int, *range);
                self.code.guard(fits, Reason::LargeInt);
                vec![int]
            }),
            Form::Float => self.number(&value).map(|(float, _)| vec![float]),
            Form::Number => self.number(&value).map(|(float, is_int)| vec![float, is_int]),
            Form::List(forms) => self.items(&value, forms.len()).map(|items| self.flatten_all(&items, forms)),
            Form::Fact(_, forms) => self.fields(&value).map(|(_, fields)| self.flatten_all(&fields, forms)),
            Form::Word => Some(vec![self.boxed(&value)]),
            Form::Maybe(inner) => Some(match self.split_maybe(&value) {
                (Arg::ZERO, _) => form.ranges().into_iter().map(nearest_zero).collect(),
                (has_value, value) => [vec![has_value], self.flatten(&value, inner)].concat(),
            }),
        };
        flat.unwrap_or_else(|| {
            debug_assert!(self.code.is_dead(), "{value:?} is not of the form {form:?}");
            self.code.decline(Reason::Limit);
            form.ranges().into_iter().map(nearest_zero).collect()
        })
    }

    pub(super) fn flatten_all(&mut self, values: &[Value], forms: &[Form]) -> Vec<Arg> {
        values.iter().zip(forms).flat_map(|(value, form)| self.flatten(value, form)).collect()
    }

    /// Undoes `flatten`. `next` gives each integer in turn, which lies within the given range.
    pub(super) fn assemble(
        &mut self,
        form: &Form,
        next: &mut dyn FnMut(&mut Self, Interval) -> Arg,
    ) -> Value {
        match form {
            Form::Set(words) if words.len() == 1 => Value::Constant(words[0]),
            Form::Set(words) => Value::table(next(self, Interval::below(words.len())), Rc::clone(words)),
            Form::Int(range) => {
                let int = next(self, *range);
                self.refined(Value::Int(int))
            }
            Form::Float => Value::float(next(self, Interval::ALL)),
            Form::Number => {
                Value::Number { float: next(self, Interval::ALL), is_int: next(self, Interval::TRUTH) }
            }
            Form::List(forms) => Value::List(self.assemble_all(forms, next).into()),
            Form::Fact(kind, forms) => Value::Fact(*kind, self.assemble_all(forms, next).into()),
            Form::Word => Value::Word(next(self, Interval::ALL)),
            Form::Maybe(inner) => {
                Value::Maybe(next(self, Interval::TRUTH), Rc::new(self.assemble(inner, next)))
            }
        }
    }

    pub(super) fn assemble_all(
        &mut self,
        forms: &[Form],
        next: &mut dyn FnMut(&mut Self, Interval) -> Arg,
    ) -> Vec<Value> {
        forms.iter().map(|form| self.assemble(form, next)).collect()
    }

    pub(super) fn cell(&mut self, form: Form) -> Cell {
        Cell { variables: form.ranges().iter().map(|_| self.code.variable()).collect(), form }
    }

    /// Gives it some value of its form, for where it may be read before it is set.
    pub(super) fn clear(&mut self, cell: &Cell) {
        for (&variable, range) in cell.variables.iter().zip(cell.form.ranges()) {
            self.code.assign(variable, nearest_zero(range));
        }
    }

    pub(super) fn set(&mut self, cell: &Cell, value: &Value) {
        let args = self.flatten(value, &cell.form);
        for (&variable, arg) in cell.variables.iter().zip(args) {
            self.code.assign(variable, arg);
        }
    }

    pub(super) fn get(&mut self, cell: &Cell) -> Value {
        let mut variables = cell.variables.iter();
        self.assemble(&cell.form, &mut |lowerer, range| {
            lowerer.code.read(*variables.next().expect("there is a variable for each integer"), range)
        })
    }

    /// Ends a branch with these values.
    pub(super) fn arrive(&mut self, merge: &mut Merge, values: Vec<Value>) {
        let values: Vec<Value> = values.into_iter().map(|value| self.refined(value)).collect();
        let forms = values.iter().map(|value| self.form_of(value)).collect();
        if let Some(pending) = self.code.suspend() {
            merge.0.push((pending, values, forms));
        }
    }

    /// Goes on where the branches meet. If none arrived, there are no values, and the code is dead.
    pub(super) fn meet(&mut self, Merge(mut branches): Merge) -> Vec<Value> {
        if branches.len() == 1 {
            let (pending, values, _) = branches.remove(0);
            self.code.resume(pending);
            return values;
        }
        let forms = self.join_rows(branches.iter().map(|(_, _, forms)| forms));
        let cells: Vec<Cell> = forms.into_iter().map(|form| self.cell(form)).collect();
        let end = self.code.block();
        for (pending, values, _) in branches {
            self.code.resume(pending);
            for (cell, value) in cells.iter().zip(&values) {
                self.set(cell, value);
            }
            self.code.jump(end);
        }
        self.code.place(end);
        cells.iter().map(|cell| self.get(cell)).collect()
    }

    pub(super) fn meet_one(&mut self, merge: Merge) -> Value {
        self.meet(merge).pop().unwrap_or(Value::NOTHING)
    }
}

fn nearest_zero(range: Interval) -> Arg {
    Arg::Constant(0.clamp(range.low, range.high))
}
