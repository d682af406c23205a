//! A rule with one match of its conditions.

use crate::compile::ir::Slot;
use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::compile::{Class, Compiled, OrderPart, Owner, RuleId};
use crate::eval::Machine;
use crate::memory::{FactRef, Memory, Renumbering, Row};
use crate::value::{KindId, Type, Word};

pub(crate) type Registers = SmallVec<[Word; 16]>;

#[derive(Clone, Default)]
pub(crate) struct Activation {
    pub rule: RuleId,
    pub registers: Registers,
}

/// What makes two matches the same activation: the rule, its facts' time tags, and its values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Identity(pub SmallVec<[Word; 6]>);

impl Identity {
    pub fn new(rule: RuleId, tags: &[u64], values: &[Word]) -> Self {
        let mut words: SmallVec<[Word; 6]> = smallvec::smallvec![Word::index(rule.index())];
        words.extend(tags.iter().map(|&tag| Word::counter(tag)));
        words.extend_from_slice(values);
        Self(words)
    }

    pub fn rule(&self) -> RuleId {
        RuleId::new(self.0[0].as_index())
    }

    pub fn tags(&self, program: &Compiled) -> impl Iterator<Item = u64> {
        self.0[1..=program.rule(self.rule()).patterns.len()].iter().map(|tag| tag.as_counter())
    }

    /// 0 if the rule has no pattern of its own.
    pub fn newest_tag(&self, program: &Compiled) -> u64 {
        self.tags(program).max().unwrap_or(0)
    }

    pub fn values(&self, program: &Compiled) -> &[Word] {
        &self.0[1 + program.rule(self.rule()).patterns.len()..]
    }
}

impl Activation {
    pub fn new(program: &Compiled, rule: RuleId, frame: &[Word]) -> Self {
        Self { rule, registers: Registers::from_slice(&frame[..program.rule(rule).match_size]) }
    }

    #[inline]
    pub fn fact(&self, (kind, slot): (KindId, Slot)) -> FactRef {
        FactRef { kind, row: Row::new(self.registers[slot.index()].as_index()) }
    }

    /// The facts that the rule's own patterns matched.
    #[inline]
    pub fn facts(&self, program: &Compiled) -> impl Iterator<Item = FactRef> {
        program.rule(self.rule).patterns.iter().map(|&pattern| self.fact(pattern))
    }

    #[inline]
    pub fn has_its_facts(&self, program: &Compiled, memory: &Memory) -> bool {
        self.facts(program).all(|fact| memory.is_live(fact))
    }

    pub fn identity(&self, program: &Compiled, machine: &mut Machine) -> Identity {
        let mut words: SmallVec<[Word; 6]> = smallvec::smallvec![Word::index(self.rule.index())];
        words.extend(self.facts(program).map(|fact| Word::counter(machine.memory.tag(fact))));
        for &slot in &program.rule(self.rule).values {
            // In the form that a field stores, `1` and `1.0` have the same bits.
            let value = self.registers[slot.index()];
            words.push(Type::Any.store(value, &mut machine.heap).unwrap_or(value));
        }
        Identity(words)
    }

    /// The order that breaks every tie: the rule that is written first, and then match order.
    pub fn in_order(&self, other: &Self, program: &Compiled, machine: &Machine) -> Ordering {
        let compare = |part: &OrderPart| match *part {
            OrderPart::Fact(kind, slot) => machine.memory.compare(
                kind,
                self.fact((kind, slot)).row,
                other.fact((kind, slot)).row,
                &machine.heap,
            ),
            OrderPart::Value(slot) => {
                machine.heap.compare(self.registers[slot.index()], other.registers[slot.index()])
            }
        };
        let by_match = || program.rule(self.rule).match_order.iter().map(compare).find(|order| order.is_ne());
        self.rule.cmp(&other.rule).then_with(|| by_match().unwrap_or(Ordering::Equal))
    }

    pub(super) fn renumber(&mut self, (kind, slot): (KindId, Slot), renumbering: &Renumbering) {
        self.registers[slot.index()] =
            Word::index(renumbering.apply(kind, self.fact((kind, slot)).row).index());
    }
}

/// A program that is compiled on top of another is given a copy of that one's facts. The order of
/// copying means nothing, so the strategies take those facts to be equally old.
#[inline]
pub(super) fn is_ageless(program: &Compiled, kind: KindId) -> bool {
    program.owner != Owner::Base && program.model.kind(kind).class != Class::Declared(program.owner)
}
