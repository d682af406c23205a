//! A move as one integer, its code.

use smallvec::SmallVec;

use super::Domain;
use crate::compile::Model;
use crate::game::Move;
use crate::value::{Heap, KindId, Word};

/// Packs a move into bit fields: the index of its kind in the high bits, and the codes of its fields below.
#[derive(Debug, Clone, Default)]
pub(in crate::flat) struct MoveCoding {
    /// In the order of their names.
    pub kinds: Vec<MoveKind>,
}

#[derive(Debug, Clone)]
pub(in crate::flat) struct MoveKind {
    pub kind: KindId,
    /// The first field is in the highest bits, so codes are in the order of values. `None` if the fields
    /// do not fit; the code then holds the move's index in the heap.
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
            let bits = domain.size().map_or(u64::BITS, |size| (size as u64).next_power_of_two().ilog2());
            fields.insert(0, PackedField { domain, shift, bits });
            shift += bits;
        }
        let fits = shift <= MoveCoding::FIELD_BITS;
        Self { kind, fields: if fits { Some(fields) } else { None } }
    }
}

impl MoveCoding {
    pub const FIELD_BITS: u32 = 48;
    pub const FIELD_MASK: i64 = (1 << Self::FIELD_BITS) - 1;

    /// The index of a kind in `kinds`.
    pub fn rank(&self, kind: KindId) -> Option<usize> {
        self.kinds.iter().position(|known| known.kind == kind)
    }

    /// Whether a code means the same whatever the heap.
    pub fn is_packed(&self) -> bool {
        self.kinds.iter().all(|kind| kind.fields.is_some())
    }

    pub fn import(&self, from: &Heap, into: &mut Heap) -> Self {
        let mut coding = self.clone();
        for kind in &mut coding.kinds {
            let Some(fields) = &mut kind.fields else { continue };
            for field in fields {
                field.domain = field.domain.import(from, into);
            }
        }
        coding
    }

    /// `None` if no legal move has these fields.
    pub fn encode(&self, kind: KindId, fields: &[Word], model: &Model, heap: &mut Heap) -> Option<i64> {
        let rank = self.rank(kind)?;
        let mut code = (rank as i64) << Self::FIELD_BITS;
        let Some(packed) = &self.kinds[rank].fields else {
            let fact = heap.fact(kind, model.kind(kind).symbol, fields).ok()?;
            return Some(code | (fact.bits() as i64 & Self::FIELD_MASK));
        };
        for (field, &word) in packed.iter().zip(fields) {
            code |= field.domain.encode(word, heap)? << field.shift;
        }
        Some(code)
    }

    pub fn decode(&self, code: i64, heap: &mut Heap) -> Move {
        let MoveKind { kind, fields: packed } = &self.kinds[(code >> Self::FIELD_BITS) as usize];
        let mut fields = SmallVec::new();
        if let Some(packed) = packed {
            for field in packed {
                let field_code = (code >> field.shift) & ((1 << field.bits) - 1);
                fields.push(field.domain.decode(field_code, heap));
            }
        } else {
            let fact = Word::from_bits(Word::FACT_TAG | (code & Self::FIELD_MASK) as u64);
            fields.extend_from_slice(heap.parts(fact));
        }
        Move { kind: *kind, fields }
    }
}
