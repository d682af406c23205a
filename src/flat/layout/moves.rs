//! A move as one integer, its code.

use smallvec::SmallVec;

use super::Domain;
use crate::compile::Model;
use crate::game::Move;
use crate::value::{Heap, KindId, Word};

/// The kinds of move, in the order of their names. A code holds a place in this list, above the fields.
#[derive(Debug, Clone, Default)]
pub(in crate::flat) struct MoveCoding {
    pub kinds: Vec<MoveKind>,
}

#[derive(Debug, Clone)]
pub(in crate::flat) struct MoveKind {
    pub kind: KindId,
    /// The first is highest, so codes are in the order of values. If the fields do not fit,
    /// the code holds the move's place in the heap.
    pub fields: Option<Vec<PackedField>>,
}

#[derive(Debug, Clone)]
pub(in crate::flat) struct PackedField {
    pub domain: Domain,
    pub shift: u32,
    pub bits: u32,
}

impl MoveKind {
    pub fn new(kind: KindId, domains: Vec<Domain>) -> Self {
        let mut fields = Vec::new();
        let mut shift = 0;
        for domain in domains.into_iter().rev() {
            let bits = domain.size().map_or(u64::BITS, |size| size.next_power_of_two().ilog2());
            fields.insert(0, PackedField { domain, shift, bits });
            shift += bits;
        }
        Self { kind, fields: (shift <= MoveCoding::FIELD_BITS).then_some(fields) }
    }
}

impl MoveCoding {
    pub const FIELD_BITS: u32 = 48;
    pub const FIELD_MASK: i64 = (1 << Self::FIELD_BITS) - 1;

    pub fn rank(&self, kind: KindId) -> Option<usize> {
        self.kinds.iter().position(|known| known.kind == kind)
    }

    /// Whether a code means the same whatever the heap.
    pub fn is_packed(&self) -> bool {
        self.kinds.iter().all(|kind| kind.fields.is_some())
    }

    pub fn import(&self, from: &Heap, into: &mut Heap) -> Self {
        let mut coding = self.clone();
        for field in coding.kinds.iter_mut().flat_map(|kind| &mut kind.fields).flatten() {
            field.domain = field.domain.import(from, into);
        }
        coding
    }

    /// `None` if no legal move has these fields.
    pub fn encode(&self, kind: KindId, fields: &[Word], model: &Model, heap: &mut Heap) -> Option<i64> {
        let rank = self.rank(kind)?;
        let mut code = (rank as i64) << Self::FIELD_BITS;
        let Some(packed) = &self.kinds[rank].fields else {
            let fact = heap.fact(kind, model.kind(kind).symbol, fields).ok()?;
            return Some(code | fact.bits() as i64 & Self::FIELD_MASK);
        };
        for (field, &word) in packed.iter().zip(fields) {
            code |= field.domain.encode(word, heap)? << field.shift;
        }
        Some(code)
    }

    pub fn decode(&self, code: i64, heap: &mut Heap) -> Move {
        let MoveKind { kind, fields: packed } = &self.kinds[(code >> Self::FIELD_BITS) as usize];
        let mut fields = SmallVec::new();
        for field in packed.iter().flatten() {
            fields.push(field.domain.decode(code >> field.shift & ((1 << field.bits) - 1), heap));
        }
        if packed.is_none() {
            let fact = Word::from_bits(Word::FACT_TAG | (code & Self::FIELD_MASK) as u64);
            fields.extend_from_slice(heap.parts(fact));
        }
        Move { kind: *kind, fields }
    }
}
