//! Views a loop over the cells of a grid, or over constant lists, as a bitboard.
//!
//! Each iteration of the loop is a *lane*, as in SIMD, and has one bit in a mask.

use super::analysis::{bound_by, variables_in};
use super::conditions::Demand;
use super::context::VectoriseState;
use super::lowerer::Lowerer;
use super::masks::Mask;
use super::patterns::{Given, MAX_UNROLLED_CELLS};
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Shape, Slot, Test};
use crate::flat::code::{Address, Arg, Interval, Op};
use crate::flat::layout::MAX_MASK_WORDS;
use crate::value::{KindId, Word};

/// A shorter loop is faster unrolled.
const MIN_LANES: usize = 6;
/// The maximum number of lists whose items make up the lanes of one loop.
const MAX_LISTS: usize = 2;

/// The lanes of one loop.
pub(super) struct Lanes {
    pub source: Source,
    /// How many conditions make up the loop.
    pub condition_count: usize,
    /// The lanes in which those conditions can match.
    pub mask: Mask,
    /// The lanes that agree with the given fields of the key, whether or not they hold a fact.
    pub keys: Mask,
    /// Whether the conditions are sure to match in every lane of `mask`.
    pub is_exact: bool,
    /// The maximum number of set bits in `mask`.
    pub max_count: usize,
}

pub(super) enum Source {
    /// One pattern, with a lane for each cell.
    Cells(KindId, Given),
    /// `in` conditions over constant lists, with a lane for each combination of items. Holds each list's item in each
    /// lane.
    Items(Vec<Vec<Word>>),
}

impl<'p> Lowerer<'p> {
    /// The lanes of the loop that the conditions start with, if it can have any. For a pattern, this evaluates the
    /// given fields, and the caller must not evaluate them again.
    pub(super) fn lanes(&mut self, conditions: &[Condition], demand: Demand) -> Option<Lanes> {
        let Some(pattern) = conditions.first()?.pattern() else { return self.lanes_of_items(conditions) };
        let relation = self.layout.find(pattern.kind)?;
        let dense = relation.dense()?;
        let is_in_order = !demand.is_ordered() || self.is_stored_in_order(pattern);
        if dense.cells <= MAX_UNROLLED_CELLS || dense.width > MAX_MASK_WORDS || !is_in_order {
            return None;
        }
        let given = self.given_fields(pattern);
        let (facts, is_exact) = self.cells_with(pattern.kind, &given);
        let mut keys = Mask::full(dense.cells);
        let mut max_count = dense.cells;
        for (&column, &stride) in relation.key.iter().zip(&dense.strides) {
            let Some(value) = &given[column] else { continue };
            let cells = self.cells_with_key(pattern.kind, column, stride, value);
            keys = self.intersection(&keys, &cells);
            max_count /= relation.size(column);
        }
        let mask = self.intersection(&facts, &keys);
        Some(Lanes {
            source: Source::Cells(pattern.kind, given),
            condition_count: 1,
            mask,
            keys,
            is_exact,
            max_count,
        })
    }

    /// The cells whose fact has the given fields beside its key. The flag is `false` if a given field has no planes,
    /// and so was not tested.
    pub(super) fn cells_with(&mut self, kind: KindId, given: &Given) -> (Mask, bool) {
        let dense = self.dense(kind);
        let mut mask: Option<Mask> = None;
        let mut is_exact = true;
        for field in &dense.fields {
            let Some(value) = &given[field.column] else { continue };
            let Some(planes) = field.planes else {
                is_exact = false;
                continue;
            };
            let (fits, code) = self.encode_column(kind, field.column, value);
            let skipped = self.code.compute(Op::Multiply, code, dense.width as i64);
            let plane = self.load_mask(planes, skipped, dense.cells);
            let plane = self.only_if(&plane, fits);
            mask = Some(match mask {
                Some(mask) => self.intersection(&mask, &plane),
                None => plane,
            });
        }
        let mask = mask.unwrap_or_else(|| match dense.present {
            Some(present) => self.load_mask(present, Arg::ZERO, dense.cells),
            None => Mask::full(dense.cells),
        });
        (mask, is_exact)
    }

    /// The cells that have this value in a column of the key.
    fn cells_with_key(&mut self, kind: KindId, column: usize, stride: usize, value: &Value) -> Mask {
        let dense = self.dense(kind);
        let size = self.layout.relation(kind).size(column);
        let with_code = |code: usize| Mask::from_fn(dense.cells, |cell| cell / stride % size == code);
        let (fits, code) = self.encode_column(kind, column, value);
        let mask = match self.code.known(code) {
            Arg::Constant(code) => with_code(code as usize),
            code => {
                let table =
                    self.constant_table((0..size).flat_map(|code| with_code(code).possible).collect());
                let skipped = self.code.compute(Op::Multiply, code, dense.width as i64);
                let load =
                    |word: u32| self.code.load_constant(Address::word(table + word, skipped), Interval::ALL);
                Mask::of_words((0..dense.width as u32).map(load).collect(), dense.cells)
            }
        };
        self.only_if(&mask, fits)
    }

    fn lanes_of_items(&mut self, conditions: &[Condition]) -> Option<Lanes> {
        if self.context.vectorising.is_some()
            || self.context.term.is_some()
            || !self.frame.prebound.is_empty()
        {
            return None;
        }
        let mut lists: Vec<Vec<Word>> = Vec::new();
        let mut count = 1;
        for (index, condition) in conditions.iter().enumerate() {
            let Test::Each { shape, source, .. } = &condition.test else { break };
            let is_independent =
                !source.variables().iter().any(|slot| bound_by(&conditions[..index]).contains(slot));
            let Some(items) = self.constant_items(source) else { break };
            if !is_independent {
                break;
            }
            // Directions are better as alternatives, since each is then a shift.
            let is_directions = count >= 32 && !matches!(shape, Shape::Bind(_));
            let always_matches = items.iter().all(|&item| self.always_matches(shape, item));
            let is_too_large = count * items.len() > 64 * MAX_MASK_WORDS || index == MAX_LISTS;
            if is_too_large || items.is_empty() || is_directions || !always_matches {
                break;
            }
            count *= items.len();
            lists.push(items);
        }
        if count < MIN_LANES {
            return None;
        }
        let mut stride = count;
        for items in &mut lists {
            stride /= items.len();
            *items = (0..count).map(|lane| items[lane / stride % items.len()]).collect();
        }
        let mask = Mask::full(count);
        Some(Lanes {
            condition_count: lists.len(),
            source: Source::Items(lists),
            keys: mask.clone(),
            mask,
            is_exact: true,
            max_count: count,
        })
    }

    fn constant_items(&mut self, source: &Expr) -> Option<Vec<Word>> {
        let mut list = source.constant();
        if list.is_none() && self.reads_of_expr(source).is_pure() {
            let effects = self.code.effects;
            list = self.dry_run(|lowerer| {
                let value = lowerer.value(source);
                if lowerer.code.effects == effects { value.constant() } else { None }
            })?;
        }
        Some(self.machine.heap.as_list(list?)?.to_vec())
    }

    pub(super) fn always_matches(&self, shape: &Shape, word: Word) -> bool {
        match shape {
            Shape::Any | Shape::Bind(_) => true,
            Shape::Equal(_) | Shape::Parts(..) => false,
            Shape::List(shapes) => self.machine.heap.as_list(word).is_some_and(|items| {
                items.len() == shapes.len()
                    && shapes.iter().zip(items).all(|(shape, &item)| self.always_matches(shape, item))
            }),
        }
    }

    /// Binds the variables of the `in` conditions to their items in a lane.
    pub(super) fn bind_items(&mut self, lists: &[Vec<Word>], conditions: &[Condition], lane: Arg) {
        for (items, condition) in lists.iter().zip(conditions) {
            if let Test::Each { shape, .. } = &condition.test {
                self.destructure(shape, &Value::table(lane, &items[..]));
            }
        }
    }

    /// Whether a later condition reads the slot, or the slot is an output of the conditions that are being vectorised.
    pub(super) fn is_read_later(&self, slot: Slot, later: &[Condition]) -> bool {
        let is_output = |state: &VectoriseState| state.outputs.contains(&slot);
        variables_in(later).contains(&slot) || self.context.vectorising.as_ref().is_some_and(is_output)
    }
}
