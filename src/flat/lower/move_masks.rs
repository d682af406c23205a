//! Bitboard move generation: a player's moves as masks, which can be counted and indexed without being listed.
//!
//! A rule has one mask for each alternative, such as each direction that a piece can move in. Its moves are ordered by
//! lane, and within a lane by alternative, and a constant table gives the code of each. Counting the moves is a
//! population count, and finding the move at an index is the `select` operation of a succinct bit vector.

use rustc_hash::FxHashSet;

use super::conditions::Demand;
use super::context::Frame;
use super::lowerer::Lowerer;
use super::masks::Mask;
use super::move_mask_layout::MoveMasks;
use super::tables::Tabulate;
use super::value::Value;
use super::vectorise::{Alternative, Coverage};
use crate::compile::RuleId;
use crate::compile::ir::{Condition, MoveDef, Test};
use crate::flat::code::{Address, Arg, BlockId, DeclineReason, Interval, Op, Register, Variable};
use crate::flat::layout::address;
use crate::value::Word;

const MAX_ALTERNATIVES: usize = 32;
/// With at most this many players, a rule may get a copy for each.
const MAX_SEATS: usize = 4;
const COUNT: Interval = Interval::new(0, address::MAX_MOVES as i64);
const CODE: Interval = Interval::new(0, i64::MAX);

/// A rule that has been lowered to masks.
struct MaskedRule {
    masks: MoveMasks,
    count: Arg,
    /// The codes of all the moves that it can ever give.
    codes: FxHashSet<i64>,
}

/// How many copies of a rule's code there are.
#[derive(Clone, Copy)]
enum Copies {
    One,
    /// In each player's copy, the turn is a constant.
    PerSeat,
}

impl Lowerer<'_> {
    /// Stores the masks of every rule, and returns the number of moves. `None` unless all the rules can be vectorised,
    /// and no two of them can give the same move.
    pub(super) fn count_by_move_masks(&mut self) -> Option<Arg> {
        if self.move_masks.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let mut all: Vec<MoveMasks> = Vec::new();
        let count = self.try_emit(|lowerer| {
            let mut codes = FxHashSet::default();
            let mut total = Arg::ZERO;
            for &rule in &lowerer.referee.move_rules {
                let start = all.last().map_or(address::MASKS, |masks| masks.end());
                let mut attempt = |copies| lowerer.try_emit(|lowerer| lowerer.mask_rule(rule, start, copies));
                let masked = attempt(Copies::One).or_else(|| attempt(Copies::PerSeat))?;
                if !masked.codes.is_disjoint(&codes) {
                    return None;
                }
                codes.extend(masked.codes);
                total = lowerer.code.add(total, masked.count);
                all.push(masked.masks);
            }
            if codes.len() > COUNT.high as usize || all.is_empty() {
                return None;
            }
            Some(total)
        });
        if count.is_none() {
            all.clear();
        }
        // Every copy of this code must leave the masks where the first does.
        if *self.move_masks.get_or_insert(all.clone()) != all {
            self.code.decline(DeclineReason::Limit);
        }
        count
    }

    /// Stores one rule's count and masks from the address `start` on.
    fn mask_rule(&mut self, rule: RuleId, start: u32, copies: Copies) -> Option<MaskedRule> {
        let (rule, declared) = self.move_rule(rule);
        let players = &self.referee.program.game().players;
        let seats: Vec<Option<Word>> = match copies {
            Copies::One => vec![None],
            Copies::PerSeat => players.iter().copied().map(Some).collect(),
        };
        if seats.len() > MAX_SEATS {
            return None;
        }
        let count = self.code.variable_of(Arg::ZERO);
        let done = self.code.block();
        let mut masks: Option<MoveMasks> = None;
        let mut codes = FxHashSet::default();
        for seat in seats {
            let next = self.code.block();
            if let Some(player) = seat {
                let turn = self.turn();
                let is_to_move = self.equal(&turn, &Value::Constant(player));
                self.code.require(is_to_move, next);
            }
            self.frame = Frame::new(&rule.slots);
            let looping = self.inline_leading_queries(&rule.conditions, done);
            if !self.code.is_dead() {
                let (stored, table) = self.mask_moves(&looping, declared, start, count)?;
                if *masks.get_or_insert(stored) != stored {
                    return None;
                }
                codes.extend(table);
            }
            self.code.jump(done);
            self.code.place(next);
        }
        self.code.place(done);
        let count = self.code.read(count, COUNT);
        self.code.store_scratch(Address::at(start), count);
        Some(MaskedRule { masks: masks?, count, codes })
    }

    /// Emits the leading filters, and returns the remaining conditions. A query at the head of those is replaced by its
    /// own conditions, if they give its matches in order.
    fn inline_leading_queries(&mut self, conditions: &[Condition], fail: BlockId) -> Vec<Condition> {
        let looping = self.emit_filters(conditions, fail);
        match looping {
            [Condition { test: Test::Distinct { branches, outputs }, .. }, rest @ ..]
                if self.is_in_order(branches, outputs) =>
            {
                self.inline_leading_queries(&[&branches[0], rest].concat(), fail)
            }
            _ => looping.to_vec(),
        }
    }

    /// Stores the masks of the looping conditions, and assigns `count`. Also returns the codes of all the possible
    /// moves.
    fn mask_moves(
        &mut self,
        looping: &[Condition],
        declared: &MoveDef,
        start: u32,
        count: Variable,
    ) -> Option<(MoveMasks, FxHashSet<i64>)> {
        let alternatives = if looping.is_empty() {
            let outputs = declared.fields.iter().map(|&slot| self.slot(slot)).collect();
            vec![Alternative { mask: Mask::full(1), outputs }]
        } else {
            let lanes = self.lanes(looping, Demand::All).filter(|lanes| lanes.is_exact)?;
            self.vectorise(&lanes, looping, &declared.fields, Coverage::All)?.alternatives
        };
        let masks = MoveMasks {
            start,
            lane_count: alternatives.first()?.mask.lane_count,
            alternatives: alternatives.len(),
        };
        if masks.alternatives > MAX_ALTERNATIVES || masks.end() > address::MASKS_END {
            return None;
        }
        let mut table = vec![0; masks.lane_count * masks.alternatives];
        let mut codes = FxHashSet::default();
        let mut total = Arg::ZERO;
        for (alternative, Alternative { mask, outputs }) in alternatives.iter().enumerate() {
            let by_lane = self.codes_by_lane(declared, outputs)?;
            for lane in (0..masks.lane_count).filter(|&lane| mask.is_possible(lane)) {
                let code = by_lane[lane % by_lane.len()]?;
                table[lane * masks.alternatives + alternative] = code;
                if !codes.insert(code) {
                    return None;
                }
            }
            for (&word, at) in mask.words.iter().zip(masks.mask_address(alternative)..) {
                self.code.store_scratch(Address::at(at), word);
            }
            let ones = self.count_ones(mask);
            total = self.code.add(total, ones);
        }
        let table = self.constant_table(table);
        self.code.store_scratch(Address::at(masks.table_pointer()), Arg::Constant(table.into()));
        self.code.assign(count, total);
        Some((masks, codes))
    }

    /// The code of the move in each lane, or just one code if the fields are constants.
    fn codes_by_lane(&mut self, declared: &MoveDef, fields: &[Value]) -> Option<Vec<Option<i64>>> {
        let axes = self.axes(fields, Tabulate::IfFree)?;
        if axes.iter().any(|axis| axis.register != Register::LANE) {
            return None;
        }
        Some(self.entries(fields, &axes, |lowerer, words| {
            let heap = &mut lowerer.machine.heap;
            let types = lowerer.model.kind(declared.kind).fields.iter().map(|field| &field.ty);
            let stored: Vec<Word> =
                types.zip(words).map(|(ty, &word)| ty.store(word, heap)).collect::<Option<_>>()?;
            lowerer.layout.moves.encode(declared.kind, &stored, lowerer.model, heap)
        }))
    }

    /// Jumps to `listed` if the moves that were last counted are in a list.
    fn require_masks(&mut self, listed: BlockId) -> Vec<MoveMasks> {
        let all = self.move_masks.clone().unwrap_or_default();
        if all.is_empty() {
            self.code.jump(listed);
        } else if self.referee.has_chance() {
            let is_chance = self.code.load_scratch(Address::at(address::IS_CHANCE), Interval::BOOLEAN);
            let is_players = self.code.not(is_chance);
            self.code.require(is_players, listed);
        }
        all
    }

    fn stored_masks(&mut self, masks: MoveMasks, word: Arg) -> Vec<Arg> {
        let load = |alternative| {
            self.code.load_scratch(Address::word(masks.mask_address(alternative), word), Interval::ALL)
        };
        (0..masks.alternatives).map(load).collect()
    }

    fn code_in_table(&mut self, masks: MoveMasks, lane: Arg, alternative: Arg) -> Arg {
        let table = self.code.load_scratch(Address::at(masks.table_pointer()), Interval::ASSUMED);
        let row = self.code.compute(Op::Multiply, lane, masks.alternatives as i64);
        let row = self.code.add(table, row);
        let at = self.code.add(row, alternative);
        self.code.load_constant(Address::word(0, at), CODE)
    }

    /// Lists the moves that were last counted, if they were left as masks.
    pub(super) fn expand_masks(&mut self, total: Arg) {
        let done = self.code.block();
        let all = self.require_masks(done);
        self.code.require(total, done);
        let listed = self.code.variable_of(Arg::ZERO);
        for &masks in &all {
            let next = self.code.block();
            if all.len() > 1 {
                let count = self.code.load_scratch(Address::at(masks.count_address()), COUNT);
                self.code.require(count, next);
            }
            for word in 0..masks.width() as i64 {
                let words = self.stored_masks(masks, word.into());
                let union = self.or_all(&words);
                self.each_bit(&[union], 64, &mut |lowerer, bit| {
                    let lane = lowerer.code.add(bit, 64 * word);
                    let mut count = lowerer.code.read(listed, COUNT);
                    // To avoid a branch, every code is written, and the count advances only past the legal ones.
                    for (&bits, alternative) in words.iter().zip(0..) {
                        let code = lowerer.code_in_table(masks, lane, Arg::Constant(alternative));
                        lowerer.code.store_scratch(Address::word(address::MOVES, count), code);
                        let is_legal = if words.len() == 1 { Arg::ONE } else { lowerer.code.bit(bits, bit) };
                        count = lowerer.code.add(count, is_legal);
                    }
                    lowerer.code.assign(listed, count);
                });
            }
            self.code.place(next);
        }
        self.code.place(done);
    }

    /// The code of the move at this index among those that were last counted.
    pub(super) fn move_at(&mut self, mut index: Arg) -> Arg {
        let code = self.code.variable();
        let listed = self.code.block();
        let done = self.code.block();
        let overall_index = index;
        let all = self.require_masks(listed);
        for (rule, &masks) in all.iter().enumerate() {
            let next = self.code.block();
            let count = self.code.load_scratch(Address::at(masks.count_address()), COUNT);
            if rule + 1 < all.len() {
                let is_here = self.code.compute(Op::Less, index, count);
                self.code.require(is_here, next);
            }
            let picked = self.select_bit(masks, index);
            self.code.assign(code, picked);
            self.code.jump(done);
            self.code.place(next);
            index = self.code.compute(Op::Subtract, index, count);
        }
        self.code.place(listed);
        let picked = self.code.load_scratch(Address::word(address::MOVES, overall_index), CODE);
        self.code.assign(code, picked);
        self.code.place(done);
        self.code.read(code, CODE)
    }

    /// The code of one rule's move at this index. Finds the word, then a group of lanes by binary search on population
    /// counts, and then the move within that group.
    fn select_bit(&mut self, masks: MoveMasks, mut index: Arg) -> Arg {
        let mut word = Arg::ZERO;
        let mut before = Arg::ZERO;
        let mut skipped = Arg::ZERO;
        for passed in 0..masks.width() as i64 - 1 {
            let words = self.stored_masks(masks, passed.into());
            let count = self.count_ones(&Mask::of_words(words, 1));
            before = self.code.add(before, count);
            let is_past = self.code.compute(Op::AtMost, before, index);
            word = self.code.add(word, is_past);
            skipped = self.code.select(is_past, before, skipped);
        }
        index = self.code.compute(Op::Subtract, index, skipped);
        let mut words = self.stored_masks(masks, word);
        // A number of lanes whose moves all fit in one word.
        let group = 1 << (64 / masks.alternatives).ilog2().min(3);
        let skipped = self.narrow(&mut words, &mut index, masks.lane_count, group);
        let lane = self.code.compute(Op::Multiply, word, 64);
        let lane = self.code.add(lane, skipped);
        let mut moves = [self.interleave(&words, group)];
        let skipped = self.narrow(&mut moves, &mut index, group * masks.alternatives, 8);
        let in_byte = self.select_in_byte(moves[0], index);
        let offset = self.code.add(skipped, in_byte);
        self.code_in_table(masks, lane, offset)
    }

    /// Binary search in words of `width` bits. Shifts them right until the set bit that `index` counts to is among
    /// their lowest `kept` bits, adjusts `index` to match, and returns the distance shifted.
    fn narrow(&mut self, words: &mut [Arg], index: &mut Arg, width: usize, kept: usize) -> Arg {
        let mut skipped = Arg::ZERO;
        for step in [32, 16, 8, 4, 2] {
            if step >= width as i64 || step < kept as i64 {
                continue;
            }
            let lower = words.iter().map(|&bits| self.code.and(bits, (1 << step) - 1)).collect();
            let count = self.count_ones(&Mask::of_words(lower, 1));
            let is_past = self.code.compute(Op::AtMost, count, *index);
            let later = self.code.compute(Op::Subtract, *index, count);
            *index = self.code.select(is_past, later, *index);
            let shift = self.code.compute(Op::Multiply, is_past, step);
            skipped = self.code.add(skipped, shift);
            for bits in words.iter_mut() {
                *bits = self.code.compute(Op::ShiftRight, *bits, shift);
            }
        }
        skipped
    }

    /// Interleaves the lowest `count` bits of the words: bit 0 of each, then bit 1 of each, and so on.
    fn interleave(&mut self, words: &[Arg], count: usize) -> Arg {
        if let [only] = words {
            return *only;
        }
        let spread = |bits: i64| (0..count).map(|bit| (bits >> bit & 1) << (bit * words.len())).sum();
        let table = self.constant_table((0..1 << count).map(spread).collect());
        let mut all = Arg::ZERO;
        for (&bits, shift) in words.iter().zip(0..) {
            let lowest = self.code.and(bits, (1 << count) - 1);
            let spread = self.code.load_constant(Address::word(table, lowest), Interval::ALL);
            let shifted = self.code.compute(Op::ShiftLeft, spread, shift);
            all = self.code.or(all, shifted);
        }
        all
    }

    /// The position of the set bit that `index` counts to, in the lowest byte of `bits`. A table has a word for each
    /// byte, which holds the positions of its set bits in four bits each.
    fn select_in_byte(&mut self, bits: Arg, index: Arg) -> Arg {
        let table = self.constant_table((0..256).map(set_bit_positions).collect());
        let byte = self.code.and(bits, 0xFF);
        let positions = self.code.load_constant(Address::word(table, byte), Interval::ALL);
        let shift = self.code.compute(Op::Multiply, index, 4);
        let position = self.code.compute(Op::ShiftRight, positions, shift);
        self.code.and(position, 7)
    }
}

/// The positions of a byte's set bits, in four bits each, with the lowest first.
fn set_bit_positions(byte: i64) -> i64 {
    let mut positions = 0;
    for bit in (0..8).rev() {
        if byte >> bit & 1 != 0 {
            positions = positions << 4 | bit;
        }
    }
    positions
}
