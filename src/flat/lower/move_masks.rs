//! A player's moves as masks, which can be counted and picked from without listing them.
//!
//! A rule's moves are ordered by lane, and within a lane by alternative. It keeps a mask for each
//! alternative, and a constant table gives the code of each move.

use rustc_hash::FxHashSet;

use super::conditions::Demand;
use super::masks::Mask;
use super::tables::Tabulate;
use super::value::Value;
use super::{Frame, Lowerer};
use crate::compile::RuleId;
use crate::compile::ir::{Condition, MoveDef, Test};
use crate::flat::code::{Address, Arg, BlockId, Interval, Op, Reason, Register, Variable};
use crate::flat::layout::address;
use crate::value::Word;

const MOST_ALTERNATIVES: usize = 32;
/// With no more players than this, a rule may get a copy for each.
const MOST_SEATS: usize = 4;
const COUNT: Interval = Interval::new(0, address::MOST_MOVES as i64);
const CODE: Interval = Interval::new(0, i64::MAX);

/// Where one rule's masks are kept. Its count comes first, then the address of its table, then the masks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MoveMasks {
    start: u32,
    lanes: usize,
    alternatives: usize,
}

impl MoveMasks {
    fn width(self) -> usize {
        self.lanes.div_ceil(64)
    }

    fn mask(self, alternative: usize) -> u32 {
        self.start + 2 + (alternative * self.width()) as u32
    }
}

/// A rule that has been lowered to masks.
struct MaskedRule {
    masks: MoveMasks,
    count: Arg,
    /// Of every move that it can give.
    codes: FxHashSet<i64>,
}

impl Lowerer<'_> {
    /// Leaves the masks of every rule and gives the number of moves, if all the rules can be had so.
    pub(super) fn count_by_move_masks(&mut self) -> Option<Arg> {
        if self.move_masks.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let mut all: Vec<MoveMasks> = Vec::new();
        let count = self.trial(|lowerer| {
            let mut codes = FxHashSet::default();
            let mut total = Arg::ZERO;
            for &rule in &lowerer.referee.move_rules {
                let start = all.last().map_or(address::MASKS, |masks| masks.mask(masks.alternatives));
                let masked = lowerer.trial(|lowerer| lowerer.mask_rule(rule, start, false));
                let masked =
                    masked.or_else(|| lowerer.trial(|lowerer| lowerer.mask_rule(rule, start, true)))?;
                if !masked.codes.is_disjoint(&codes) {
                    return None;
                }
                codes.extend(masked.codes);
                total = lowerer.code.add(total, masked.count);
                all.push(masked.masks);
            }
            (codes.len() <= COUNT.high as usize && !all.is_empty()).then_some(total)
        });
        all.retain(|_| count.is_some());
        // Every copy of this code must leave the masks where the first does.
        if *self.move_masks.get_or_insert(all.clone()) != all {
            self.code.decline(Reason::Limit);
        }
        count
    }

    /// With `by_seat`, each player gets a copy, in which all that depends on the turn is constant.
    fn mask_rule(&mut self, rule: RuleId, start: u32, by_seat: bool) -> Option<MaskedRule> {
        let (rule, declared) = self.move_rule(rule);
        let players = &self.referee.program.game().players;
        let seats: Vec<Option<Word>> =
            if by_seat { players.iter().copied().map(Some).collect() } else { vec![None] };
        if seats.len() > MOST_SEATS {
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
                let is_due = self.equal(&turn, &Value::Constant(player));
                self.code.require(is_due, next);
            }
            self.frame = Frame::new(&rule.slots);
            let looping = self.open_queries(&rule.conditions, done);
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

    /// Passes the filters, and gives the conditions from the first loop on, which is not a query if that can be helped.
    fn open_queries(&mut self, conditions: &[Condition], fail: BlockId) -> Vec<Condition> {
        let looping = self.pass_filters(conditions, fail);
        match looping {
            [Condition { test: Test::Distinct { branches, outputs }, .. }, rest @ ..]
                if self.is_in_order(branches, outputs) =>
            {
                self.open_queries(&[&branches[0], rest].concat(), fail)
            }
            _ => looping.to_vec(),
        }
    }

    /// Also gives the codes of the moves that are possible.
    fn mask_moves(
        &mut self,
        looping: &[Condition],
        declared: &MoveDef,
        start: u32,
        count: Variable,
    ) -> Option<(MoveMasks, FxHashSet<i64>)> {
        let alternatives = if looping.is_empty() {
            vec![(Mask::constant(&[true]), declared.fields.iter().map(|&slot| self.slot(slot)).collect())]
        } else {
            let lanes = self.lanes(looping, Demand::All).filter(|lanes| lanes.is_exact)?;
            self.survey(&lanes, looping, &declared.fields, true)?.alternatives
        };
        let masks =
            MoveMasks { start, lanes: alternatives.first()?.0.lanes, alternatives: alternatives.len() };
        if masks.alternatives > MOST_ALTERNATIVES || masks.mask(masks.alternatives) > address::MASKS_END {
            return None;
        }
        let mut table = vec![0; masks.lanes * masks.alternatives];
        let mut codes = FxHashSet::default();
        let mut total = Arg::ZERO;
        for (alternative, (mask, fields)) in alternatives.iter().enumerate() {
            let by_lane = self.codes_by_lane(declared, fields)?;
            for lane in (0..masks.lanes).filter(|&lane| mask.is_possible(lane)) {
                let code = by_lane[lane % by_lane.len()]?;
                table[lane * masks.alternatives + alternative] = code;
                codes.insert(code).then_some(())?;
            }
            for (&word, address) in mask.words.iter().zip(masks.mask(alternative)..) {
                self.code.store_scratch(Address::at(address), word);
            }
            let ones = self.count_ones(mask);
            total = self.code.add(total, ones);
        }
        let table = self.constant_table(table);
        self.code.store_scratch(Address::at(start + 1), Arg::Constant(table.into()));
        self.code.assign(count, total);
        Some((masks, codes))
    }

    /// There is just one if the fields are constants.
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
            let is_chance = self.code.load_scratch(Address::at(address::IS_CHANCE), Interval::TRUTH);
            let is_players = self.code.not(is_chance);
            self.code.require(is_players, listed);
        }
        all
    }

    fn stored_masks(&mut self, masks: MoveMasks, word: Arg) -> Vec<Arg> {
        let load =
            |alternative| self.code.load_scratch(Address::word(masks.mask(alternative), word), Interval::ALL);
        (0..masks.alternatives).map(load).collect()
    }

    fn code_in_table(&mut self, masks: MoveMasks, lane: Arg, alternative: Arg) -> Arg {
        let table = self.code.load_scratch(Address::at(masks.start + 1), Interval::USUAL);
        let row = self.code.compute(Op::Multiply, lane, masks.alternatives as i64);
        let row = self.code.add(table, row);
        let at = self.code.add(row, alternative);
        self.code.load_constant(Address::word(0, at), CODE)
    }

    /// Lists the moves that were last counted, if they are masks.
    pub(super) fn expand_masks(&mut self, total: Arg) {
        let done = self.code.block();
        let all = self.require_masks(done);
        self.code.require(total, done);
        let listed = self.code.variable_of(Arg::ZERO);
        for &masks in &all {
            let next = self.code.block();
            if all.len() > 1 {
                let count = self.code.load_scratch(Address::at(masks.start), COUNT);
                self.code.require(count, next);
            }
            for word in 0..masks.width() as i64 {
                let words = self.stored_masks(masks, word.into());
                let union = words.iter().fold(Arg::ZERO, |union, &bits| self.code.or(union, bits));
                self.each_bit(&[union], 64, &mut |lowerer, place| {
                    let lane = lowerer.code.add(place, 64 * word);
                    let mut count = lowerer.code.read(listed, COUNT);
                    // Each code is written, and the count moves past it only if the move is legal.
                    for (&bits, alternative) in words.iter().zip(0..) {
                        let code = lowerer.code_in_table(masks, lane, Arg::Constant(alternative));
                        lowerer.code.store_scratch(Address::word(address::MOVES, count), code);
                        let is_legal =
                            if words.len() == 1 { Arg::ONE } else { lowerer.code.bit(bits, place) };
                        count = lowerer.code.add(count, is_legal);
                    }
                    lowerer.code.assign(listed, count);
                });
            }
            self.code.place(next);
        }
        self.code.place(done);
    }

    /// The code of the move at this place among those that were last counted.
    pub(super) fn move_at(&mut self, mut place: Arg) -> Arg {
        let code = self.code.variable();
        let listed = self.code.block();
        let done = self.code.block();
        let first_place = place;
        let all = self.require_masks(listed);
        for (rule, &masks) in all.iter().enumerate() {
            let next = self.code.block();
            let count = self.code.load_scratch(Address::at(masks.start), COUNT);
            if rule + 1 < all.len() {
                let is_here = self.code.compute(Op::Less, place, count);
                self.code.require(is_here, next);
            }
            let picked = self.select_bit(masks, place);
            self.code.assign(code, picked);
            self.code.jump(done);
            self.code.place(next);
            place = self.code.compute(Op::Subtract, place, count);
        }
        self.code.place(listed);
        let picked = self.code.load_scratch(Address::word(address::MOVES, first_place), CODE);
        self.code.assign(code, picked);
        self.code.place(done);
        self.code.read(code, CODE)
    }

    /// Finds the word, then a group of lanes by binary search on population counts, then the move within that.
    fn select_bit(&mut self, masks: MoveMasks, mut place: Arg) -> Arg {
        let mut word = Arg::ZERO;
        let mut before = Arg::ZERO;
        let mut skipped = Arg::ZERO;
        for passed in 0..masks.width() as i64 - 1 {
            let words = self.stored_masks(masks, passed.into());
            let count = self.count_ones(&Mask::of_words(words, 1));
            before = self.code.add(before, count);
            let is_past = self.code.compute(Op::AtMost, before, place);
            word = self.code.add(word, is_past);
            skipped = self.code.select(is_past, before, skipped);
        }
        place = self.code.compute(Op::Subtract, place, skipped);
        let mut words = self.stored_masks(masks, word);
        // The moves of so many lanes fit in one word.
        let group = 1 << (64 / masks.alternatives).ilog2().min(3);
        let skipped = self.narrow(&mut words, &mut place, masks.lanes, group);
        let lane = self.code.compute(Op::Multiply, word, 64);
        let lane = self.code.add(lane, skipped);
        let mut moves = [self.interleave(&words, group)];
        let skipped = self.narrow(&mut moves, &mut place, group * masks.alternatives, 8);
        let in_byte = self.select_in_byte(moves[0], place);
        let offset = self.code.add(skipped, in_byte);
        self.code_in_table(masks, lane, offset)
    }

    /// Halves the words' `width` until the set bit at `place` is among their `kept` lowest bits, and
    /// gives how far it has shifted them.
    fn narrow(&mut self, words: &mut [Arg], place: &mut Arg, width: usize, kept: usize) -> Arg {
        let mut skipped = Arg::ZERO;
        for step in [32, 16, 8, 4, 2] {
            if step >= width as i64 || step < kept as i64 {
                continue;
            }
            let lower = words.iter().map(|&bits| self.code.and(bits, (1 << step) - 1)).collect();
            let count = self.count_ones(&Mask::of_words(lower, 1));
            let is_past = self.code.compute(Op::AtMost, count, *place);
            let later = self.code.compute(Op::Subtract, *place, count);
            *place = self.code.select(is_past, later, *place);
            let shift = self.code.compute(Op::Multiply, is_past, step);
            skipped = self.code.add(skipped, shift);
            for bits in words.iter_mut() {
                *bits = self.code.compute(Op::ShiftRight, *bits, shift);
            }
        }
        skipped
    }

    /// The lowest `count` bits of each word in one: the first of each, then the second of each, and so on.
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

    /// Where the lowest byte has its set bit at this place. Each byte's answers are one word, four bits to each.
    fn select_in_byte(&mut self, bits: Arg, place: Arg) -> Arg {
        let answers =
            |byte: i64| (0..8).rev().filter(|bit| byte >> bit & 1 != 0).fold(0, |all, bit| all << 4 | bit);
        let table = self.constant_table((0..256).map(answers).collect());
        let byte = self.code.and(bits, 0xFF);
        let answers = self.code.load_constant(Address::word(table, byte), Interval::ALL);
        let shift = self.code.compute(Op::Multiply, place, 4);
        let answer = self.code.compute(Op::ShiftRight, answers, shift);
        self.code.and(answer, 7)
    }
}
