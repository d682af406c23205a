//! Actions, and the other instructions that know a kind's fields.

use smallvec::SmallVec;

use super::{Args, Code, Fault, GuardId, Machine, Op, PendingSignal, Register, Verb};
use crate::memory::{FactRef, Row, Schema};
use crate::source::{Diagnostic, listing};
use crate::value::{Heap, KindId, Type, View, Word};

const FACTS_BETWEEN_CHECKS: u64 = 1 << 14;

type Fields = SmallVec<[Word; 8]>;

/// Says that `word` cannot go where `target` needs a `ty`.
#[cold]
pub(crate) fn type_mismatch(target: &str, ty: &Type, word: Word, heap: &Heap) -> Diagnostic {
    if word == Word::NOTHING {
        return no_value();
    }
    let diagnostic =
        Diagnostic::error(format!("{target} must be {}, but this is `{}`", ty.described(), heap.show(word)));
    let Type::Enum(declared) = ty else { return diagnostic };
    let members = || declared.members.iter().map(|&member| heap.text(member));
    diagnostic
        .with_help(format!("a `{}` is {}", declared.name, listing(members(), "or")))
        .suggesting(heap.text(word), members())
}

fn no_value() -> Diagnostic {
    Diagnostic::error("this has no value")
        .note("`min`, `max`, `mean` and `first` have none over nothing, nor has `index` for an absent item, or `number` for other text")
        .with_help("say what to use then: `... otherwise 0`")
}

impl Schema {
    /// The form in which `column` stores `word`.
    #[inline(always)]
    pub fn store(&self, column: usize, word: Word, heap: &mut Heap) -> Result<Word, Fault> {
        self.fields[column].ty.store(word, heap).ok_or_else(|| self.refuse(column, word, heap))
    }

    #[cold]
    fn refuse(&self, column: usize, word: Word, heap: &Heap) -> Fault {
        type_mismatch(&self.describe_field(column), &self.fields[column].ty, word, heap).into()
    }

    pub fn describe_field(&self, column: usize) -> String {
        format!("field `{}` of `{}`", self.fields[column].name, self.name)
    }

    pub fn no_such_field(&self, field: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` has no field `{field}`", self.name))
            .with_help(format!("it is `{}`", self.signature()))
            .suggesting(field, self.field_names())
    }
}

impl Machine {
    #[inline(never)]
    pub(super) fn act(&mut self, code: &Code, op: &Op, base: usize) -> Result<(), Fault> {
        let read = |machine: &Self, operand: super::Operand| operand.read(code, &machine.stack, base);
        let row_in =
            |machine: &Self, register: Register| Row::new(machine.stack[base + register.index()].as_index());
        match *op {
            Op::Require { value } if read(self, value) != Word::NOTHING => {}
            Op::Require { .. } => return Err(no_value().into()),
            Op::Misshapen { value } => {
                return Err(Fault::new(format!(
                    "{} does not have the shape of this `let`",
                    self.heap.show(read(self, value))
                )));
            }
            Op::Derive { kind, args } => {
                let row = self.assert_fields(code, kind, args, base)?;
                self.derived.push(FactRef { kind, row });
            }
            Op::Retract { kind, row } => {
                if let Some(row) = self.memory.table(kind).current(row_in(self, row)) {
                    self.memory.retract(FactRef { kind, row }, &self.heap);
                }
            }
            Op::AssertValue { fact, guard } => {
                let fact = read(self, fact);
                let fields = Fields::from_slice(self.heap.parts(fact));
                self.assert(self.writable_kind(code, fact, guard)?, &fields)?;
            }
            Op::RetractValue { fact, guard } => {
                if let Some(stored) = self.locate(code, read(self, fact), guard)? {
                    self.memory.retract(stored, &self.heap);
                }
            }
            Op::ModifyValue { fact, changes, guard } => {
                let fact = read(self, fact);
                let stored =
                    self.locate(code, fact, guard)?.ok_or_else(|| missing_fact(self.heap.show(fact)))?;
                self.modify(code, stored, changes, base)?;
            }
            Op::Signal { verb, subject, amount } => {
                let subject = read(self, subject);
                let amount = read(self, amount);
                if subject == Word::NOTHING || amount == Word::NOTHING {
                    return Err(no_value().into());
                }
                if self.checks_signals
                    && let Some(look_ahead) = &self.look_ahead
                {
                    look_ahead.check_signal(self, verb, subject)?;
                }
                if verb == Verb::Print && !self.is_looking_ahead() {
                    self.charge_for_line(subject)?;
                }
                self.signals.push(PendingSignal { verb, subject, amount });
            }
            _ => unreachable!("{op:?} is not an action"),
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn assert_fields(
        &mut self,
        code: &Code,
        kind: KindId,
        args: Args,
        base: usize,
    ) -> Result<Row, Fault> {
        let mut fields = Fields::new();
        self.stored_fields(code, kind, args, base, &mut fields)?;
        self.assert(kind, &fields)
    }

    #[inline(never)]
    pub(super) fn modify_matched(
        &mut self,
        code: &Code,
        matched: FactRef,
        changes: Args,
        base: usize,
    ) -> Result<(), Fault> {
        match self.memory.table(matched.kind).current(matched.row) {
            Some(row) => self.modify(code, FactRef { row, ..matched }, changes, base),
            None => Err(missing_fact(self.export(code, matched))),
        }
    }

    /// Adds a fact whose fields are in their stored form.
    #[inline]
    pub fn assert(&mut self, kind: KindId, fields: &[Word]) -> Result<Row, Fault> {
        let row = self.memory.assert(kind, fields, &self.heap);
        if self.memory.count() > self.limits.facts {
            return Err(Fault::limit(format!("there are more than {} facts", self.limits.facts), "facts"));
        }
        // Facts that come from a file take no steps.
        if self.memory.clock().is_multiple_of(FACTS_BETWEEN_CHECKS) {
            self.check_memory()?;
        }
        Ok(row)
    }

    #[inline(always)]
    fn stored_fields(
        &mut self,
        code: &Code,
        kind: KindId,
        args: Args,
        base: usize,
        fields: &mut Fields,
    ) -> Result<(), Fault> {
        let declared = code.kind(kind);
        for (column, operand) in code.operands(args).iter().enumerate() {
            fields.push(declared.store(column, operand.read(code, &self.stack, base), &mut self.heap)?);
        }
        Ok(())
    }

    /// Each change names its field by column, or by name if the kind was not known at load.
    #[inline(always)]
    fn modify(&mut self, code: &Code, fact: FactRef, changes: Args, base: usize) -> Result<(), Fault> {
        let declared = code.kind(fact.kind);
        let mut fields = Fields::from_slice(self.memory.fields(fact));
        for change in code.operands(changes).chunks_exact(2) {
            let field = change[0].read(code, &self.stack, base);
            let value = change[1].read(code, &self.stack, base);
            let column = if field.is_symbol() { self.column(declared, field)? } else { field.as_index() };
            fields[column] = declared.store(column, value, &mut self.heap)?;
        }
        self.memory.modify(fact, &fields, &self.heap);
        Ok(())
    }

    pub(super) fn make_fact(
        &mut self,
        code: &Code,
        kind: KindId,
        args: Args,
        base: usize,
    ) -> Result<Word, Fault> {
        if code.operands(args).iter().any(|operand| operand.read(code, &self.stack, base) == Word::NOTHING) {
            return Ok(Word::NOTHING);
        }
        let mut fields = Fields::new();
        self.stored_fields(code, kind, args, base, &mut fields)?;
        let fact = self.heap.fact(kind, code.kind(kind).symbol, &fields)?;
        self.charge_for(fact)
    }

    pub fn member(&self, code: &Code, fact: Word, name: Word) -> Result<Word, Fault> {
        match self.heap.view(fact) {
            View::Fact(kind, _, fields) => Ok(fields[self.column(code.kind(kind), name)?]),
            View::Nothing => Ok(fact),
            _ => Err(Fault::new(format!("only a fact has fields, but this is {}", self.heap.show(fact)))),
        }
    }

    fn column(&self, kind: &Schema, name: Word) -> Result<usize, Fault> {
        let name = self.heap.text(name);
        kind.column(name).ok_or_else(|| kind.no_such_field(name).into())
    }

    fn writable_kind(&self, code: &Code, fact: Word, guard: GuardId) -> Result<KindId, Fault> {
        let View::Fact(kind, ..) = self.heap.view(fact) else {
            return Err(type_mismatch("what an action changes", &Type::Fact(None), fact, &self.heap).into());
        };
        match &code.guards[guard.index()][kind.index()] {
            Some(reason) => Err(Fault::new(reason.clone())),
            None => Ok(kind),
        }
    }

    fn locate(&self, code: &Code, fact: Word, guard: GuardId) -> Result<Option<FactRef>, Fault> {
        let kind = self.writable_kind(code, fact, guard)?;
        Ok(self.memory.find(kind, self.heap.parts(fact)).map(|row| FactRef { kind, row }))
    }
}

fn missing_fact(fact: impl std::fmt::Display) -> Fault {
    Fault::new(format!("cannot modify `{fact}`: it is not there"))
}
