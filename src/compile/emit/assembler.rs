//! The assembler: labels, registers and the constant pool.

use rustc_hash::FxHashMap;

use super::subqueries::Subqueries;
use crate::compile::ir::{FunctionId, Slot, SlotInfo};
use crate::compile::triggers::Triggers;
use crate::compile::{Hoisted, HoistedId, Kind, MatcherKind, Model, Owner, Plan, Summaries, Watch};
use crate::eval::{Address, Args, Code, Function, Op, Operand, Register, Routine, SubqueryId};
use crate::memory::OrderedColumns;
use crate::source::Span;
use crate::value::{Word, id_type};

id_type! {
    /// A jump target in the routine being written, whose address may not be known yet.
    Label
}

impl Label {
    /// What an instruction holds in place of the address, until [`Emitter::routine`] patches it.
    pub fn unpatched(self) -> Address {
        Address(self.0)
    }
}

/// Generates register code in one pass over the IR.
///
/// Jumps are backpatched: an instruction holds a [`Label`] until its routine is complete. Registers are
/// allocated as a stack. A frame starts with the slots, temporaries go above those, and
/// [`Emitter::with_temporaries`] frees them.
pub(super) struct Emitter<'m> {
    pub model: &'m Model,
    pub summaries: Summaries,
    pub matcher: MatcherKind,
    pub code: Code,
    pub plans: Vec<Plan>,
    pub watches: Vec<Watch>,
    pub triggers: [Triggers; 2],
    /// For each kind, the columns of each index that some scan asks for.
    pub indexes: Vec<Vec<Vec<usize>>>,
    /// False for a probe, which runs on tables that exist already.
    pub may_add_indexes: bool,
    /// Whether this is an ordinary program under the lazy matcher. Only that has subqueries and ordered indexes.
    pub is_for_a_program: bool,
    /// For each kind, the ordered indexes that some scan may use.
    pub ordered_indexes: Vec<Vec<OrderedColumns>>,
    pub subqueries: &'m Subqueries,
    pub hoisted: Vec<Hoisted>,
    pub hoisted_triggers: Triggers,
    /// What will become each view's `users`.
    pub view_users: FxHashMap<SubqueryId, Vec<(HoistedId, Vec<usize>)>>,
    pub is_in_a_view: bool,
    constants: FxHashMap<Word, Operand>,
    /// The source of the instructions being written.
    pub span: Span,

    // The remaining fields describe the routine being written.
    pub slots: &'m [SlotInfo],
    /// Values that unbound variables must take. The code that binds such a variable accepts only that value.
    pub required: FxHashMap<Slot, Operand>,
    /// Matched facts that only the actions read. They are built on the heap when the rule fires, not before.
    pub action_only_facts: Vec<Slot>,
    /// The code of each action that the rule calls, by its number in the rule.
    pub callees: FxHashMap<usize, FunctionId>,
    /// The address of each label.
    labels: Vec<Address>,
    next_register: u32,
    frame_size: u32,
}

impl<'m> Emitter<'m> {
    pub fn new(model: &'m Model, matcher: MatcherKind, subqueries: &'m Subqueries) -> Self {
        let guard_of = |writer: Owner| model.kinds.iter().map(|kind| kind.protection(writer)).collect();
        let state_kinds =
            if model.game.is_some() { model.kinds_where(Kind::is_positional) } else { Vec::new() };
        let code = Code {
            functions: vec![Function::default(); model.functions.len()],
            kinds: model.kinds.iter().map(|kind| kind.schema.clone()).collect(),
            guards: vec![guard_of(Owner::Base), guard_of(Owner::Policy)],
            state_kinds,
            subqueries: subqueries.list.iter().map(|subquery| subquery.cached()).collect(),
            sources: model.sources.clone(),
            ..Code::default()
        };
        Self {
            model,
            summaries: Summaries::new(model),
            matcher,
            code,
            plans: Vec::new(),
            watches: Vec::new(),
            triggers: Default::default(),
            indexes: vec![Vec::new(); model.kinds.len()],
            may_add_indexes: true,
            is_for_a_program: false,
            ordered_indexes: vec![Vec::new(); model.kinds.len()],
            subqueries,
            hoisted: Vec::new(),
            hoisted_triggers: Triggers::default(),
            view_users: FxHashMap::default(),
            is_in_a_view: false,
            constants: FxHashMap::default(),
            span: Span::default(),
            slots: &[],
            required: FxHashMap::default(),
            action_only_facts: Vec::new(),
            callees: FxHashMap::default(),
            labels: Vec::new(),
            next_register: 0,
            frame_size: 0,
        }
    }

    /// Writes a routine, and patches its jumps. Its temporaries come after the first `reserved` registers.
    pub fn routine(
        &mut self,
        slots: &'m [SlotInfo],
        reserved: usize,
        write: impl FnOnce(&mut Self),
    ) -> Routine {
        let entry = self.here();
        self.slots = slots;
        self.next_register = reserved as u32;
        self.frame_size = reserved as u32;
        write(self);
        self.push(Op::Done);
        for fail in self.code.ops[entry.index()..].iter_mut().filter_map(Op::fail_mut) {
            *fail = self.labels[fail.index()];
        }
        self.labels.clear();
        self.required.clear();
        Routine { entry, frame_size: self.frame_size }
    }

    /// Writes code inside the current routine that shares its labels, but runs in a frame of its own.
    pub fn subroutine(&mut self, reserved: usize, write: impl FnOnce(&mut Self)) -> Routine {
        let entry = self.here();
        let outer_register = std::mem::replace(&mut self.next_register, reserved as u32);
        let outer_size = std::mem::replace(&mut self.frame_size, reserved as u32);
        write(self);
        self.next_register = outer_register;
        Routine { entry, frame_size: std::mem::replace(&mut self.frame_size, outer_size) }
    }

    pub fn here(&self) -> Address {
        Address::new(self.code.ops.len())
    }

    pub fn push(&mut self, op: Op) {
        self.code.ops.push(op);
        self.code.spans.push(self.span);
    }

    pub fn push_at(&mut self, span: Span, op: Op) {
        self.span = span;
        self.push(op);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(Address(0));
        Label::new(self.labels.len() - 1)
    }

    /// Points a label at the next instruction.
    pub fn place_label(&mut self, label: Label) {
        self.labels[label.index()] = self.here();
    }

    pub fn label_here(&mut self) -> Label {
        self.label_at(self.here())
    }

    pub fn label_at(&mut self, address: Address) -> Label {
        self.labels.push(address);
        Label::new(self.labels.len() - 1)
    }

    pub fn jump(&mut self, to: Label) {
        self.push(Op::Jump { fail: to.unpatched() });
    }

    pub fn temporary(&mut self) -> Register {
        self.next_register += 1;
        self.frame_size = self.frame_size.max(self.next_register);
        Register(self.next_register - 1)
    }

    /// Runs `write`, and then frees the temporaries that it took. No later code may jump back into its code.
    pub fn with_temporaries<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let next_register = self.next_register;
        let result = write(self);
        self.next_register = next_register;
        result
    }

    /// The operand for a constant, which is added to the pool if it is not there.
    pub fn constant(&mut self, word: Word) -> Operand {
        *self.constants.entry(word).or_insert_with(|| {
            self.code.constants.push(word);
            Operand::constant(self.code.constants.len() - 1)
        })
    }

    pub fn set(&mut self, to: Register, word: Word) {
        let from = self.constant(word);
        self.push(Op::Copy { to, from });
    }

    pub fn args(&mut self, operands: impl IntoIterator<Item = Operand>) -> Args {
        let start = self.code.operands.len() as u32;
        self.code.operands.extend(operands);
        Args { start, count: self.code.operands.len() as u32 - start }
    }

    pub fn register_args(&mut self, registers: &[Register]) -> Args {
        self.args(registers.iter().copied().map(Operand::register))
    }
}
