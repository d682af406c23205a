//! Labels, registers and constants.

use rustc_hash::FxHashMap;

use crate::compile::ir::{Slot, SlotInfo};
use crate::compile::reads::Summaries;
use crate::compile::triggers::Triggers;
use crate::compile::{Matcher, Model, Owner, Plan, Watch};
use crate::eval::{Address, Args, Code, Function, Op, Operand, Register, Routine};
use crate::source::Span;
use crate::value::Word;

/// An instruction holds a label's number until its routine is finished, and then the address.
pub(super) type Label = Address;

pub(super) struct Emitter<'m> {
    pub model: &'m Model,
    pub summaries: Summaries,
    pub matcher: Matcher,
    pub code: Code,
    pub plans: Vec<Plan>,
    pub watches: Vec<Watch>,
    pub triggers: [Triggers; 2],
    /// For each kind, the columns of each index that some scan asks for.
    pub indexes: Vec<Vec<Vec<usize>>>,
    /// False if the tables exist already.
    pub may_add_indexes: bool,
    constants: FxHashMap<Word, Operand>,
    /// The source of the instructions being written.
    pub span: Span,

    // The rest is of the routine being written.
    pub slots: &'m [SlotInfo],
    /// Values that variables must take. Whatever binds such a variable looks only for that value.
    pub wanted: FxHashMap<Slot, Operand>,
    /// Matched facts that only the actions read, and so make into values.
    pub unread: Vec<Slot>,
    labels: Vec<Address>,
    next_register: u32,
    frame_size: u32,
}

impl<'m> Emitter<'m> {
    pub fn new(model: &'m Model, matcher: Matcher) -> Self {
        let guard_of = |writer: Owner| model.kinds.iter().map(|kind| kind.protection(writer)).collect();
        let code = Code {
            functions: vec![Function::default(); model.functions.len()],
            kinds: model.kinds.iter().map(|kind| kind.schema.clone()).collect(),
            guards: vec![guard_of(Owner::Base), guard_of(Owner::Policy)],
            state_kinds: model.positional_kinds(),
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
            constants: FxHashMap::default(),
            span: Span::default(),
            slots: &[],
            wanted: FxHashMap::default(),
            unread: Vec::new(),
            labels: Vec::new(),
            next_register: 0,
            frame_size: 0,
        }
    }

    /// Writes a routine whose first `reserved` registers are spoken for.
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
        self.wanted.clear();
        Routine { entry, frame_size: self.frame_size }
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

    pub fn place(&mut self, label: Label) {
        self.labels[label.index()] = self.here();
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn jump(&mut self, to: Label) {
        self.push(Op::Jump { fail: to });
    }

    pub fn temporary(&mut self) -> Register {
        self.next_register += 1;
        self.frame_size = self.frame_size.max(self.next_register);
        Register(self.next_register - 1)
    }

    /// Writes code that nothing jumps back into, so that its temporaries are free afterwards.
    pub fn closed<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let next_register = self.next_register;
        let result = write(self);
        self.next_register = next_register;
        result
    }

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
