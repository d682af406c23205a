//! The services that work on the legal moves, and on a policy's signals about them.

use smallvec::SmallVec;

use super::Server;
use super::runtime::word;
use crate::eval::Verb;
use crate::flat::code::DeclineReason;
use crate::flat::layout::address::{self, SHOWN_WIDTH};
use crate::value::{View, Word};

/// 2^64 divided by the golden ratio.
const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

impl Server<'_> {
    /// Drops repeats, keeping the first, and moves of weight 0. Returns how many moves are left.
    pub(super) fn finish_moves(
        &mut self,
        count: usize,
        are_weighted: bool,
        memory: &mut [i64],
    ) -> Result<usize, DeclineReason> {
        let (codes, weights) = memory[address::MOVES as usize..].split_at_mut(address::MAX_MOVES as usize);
        if !are_weighted && codes[..count].is_sorted_by(|a, b| a < b) {
            return Ok(count);
        }
        // A hash set with Fibonacci hashing and linear probing. A slot holds a code plus 1, or 0 if it
        // is empty.
        let seen = &mut self.runtime.scratch;
        let mask = (4 * count).next_power_of_two() - 1;
        seen.clear();
        seen.resize(mask + 1, 0);
        self.runtime.weights.clear();
        let mut kept = 0;
        for index in 0..count {
            let code = codes[index];
            let mut slot = ((code as u64).wrapping_mul(GOLDEN_RATIO) >> 44) as usize & mask;
            while seen[slot] != 0 && seen[slot] != code + 1 {
                slot = (slot + 1) & mask;
            }
            if seen[slot] != 0 {
                continue;
            }
            seen[slot] = code + 1;
            if are_weighted {
                match self.runtime.heap.as_number(word(weights[index])) {
                    Some(0.0) => continue,
                    Some(weight) if weight > 0.0 => self.runtime.weights.push(weight),
                    _ => return Err(DeclineReason::Error),
                }
            }
            codes[kept] = code;
            kept += 1;
        }
        let total: f64 = self.runtime.weights.iter().sum();
        if are_weighted && count > 0 && !(total > 0.0 && total.is_finite()) {
            return Err(DeclineReason::Error);
        }
        Ok(kept)
    }

    /// Puts a row on the stack for each listed move, in the order of values, for a policy to see.
    pub fn show_moves(&mut self, count: usize, memory: &mut [i64]) -> Result<i64, DeclineReason> {
        let start = memory[address::TOP as usize] as usize;
        if start + count * SHOWN_WIDTH > address::STACK_END as usize {
            return Err(DeclineReason::Limit);
        }
        let is_chance = memory[address::IS_CHANCE as usize] != 0;
        let total: f64 = self.runtime.weights.iter().sum();
        let mut rows: SmallVec<[[i64; SHOWN_WIDTH]; 32]> = SmallVec::with_capacity(count);
        for (index, &code) in memory[address::MOVES as usize..][..count].iter().enumerate() {
            let odds = if !is_chance {
                None
            } else if let Some(weight) = self.runtime.weights.get(index) {
                Word::float(weight / total)
            } else {
                Word::float(1.0 / count as f64)
            };
            rows.push([code, index as i64, odds.unwrap_or(Word::NOTHING).bits() as i64]);
        }
        if self.program.layout.moves.is_packed() {
            rows.sort_unstable();
        } else {
            let mut valued = Vec::new();
            for row in rows {
                valued.push((self.move_value(row[0])?, row));
            }
            valued.sort_by(|a, b| self.runtime.heap.compare(a.0, b.0));
            rows = valued.into_iter().map(|(_, row)| row).collect();
        }
        memory[start..][..count * SHOWN_WIDTH].copy_from_slice(rows.as_flattened());
        memory[address::SHOWN as usize] = start as i64;
        memory[address::SHOWN_COUNT as usize] = count as i64;
        memory[address::TOP as usize] = (start + count * SHOWN_WIDTH) as i64;
        Ok(0)
    }

    pub(super) fn sort_moves(&mut self, count: usize, memory: &mut [i64]) -> Result<i64, DeclineReason> {
        let codes = &mut memory[address::MOVES as usize..][..count];
        if self.program.layout.moves.is_packed() {
            codes.sort_unstable();
            return Ok(0);
        }
        let mut valued = Vec::new();
        for &code in &*codes {
            valued.push((self.move_value(code)?, code));
        }
        valued.sort_by(|a, b| self.runtime.heap.compare(a.0, b.0));
        for (place, (_, code)) in codes.iter_mut().zip(valued) {
            *place = code;
        }
        Ok(0)
    }

    pub(super) fn move_value(&mut self, code: i64) -> Result<Word, DeclineReason> {
        let heap = &mut self.runtime.heap;
        let decoded = self.program.layout.moves.decode(code, heap);
        let name = self.program.model().kind(decoded.kind).symbol;
        heap.fact(decoded.kind, name, &decoded.fields).map_err(|_| DeclineReason::Error)
    }

    #[inline]
    pub(super) fn row_of_move(&mut self, code: i64, memory: &[i64]) -> Option<usize> {
        let rows = shown_rows(memory);
        // A rule often scores one move many times.
        if rows.get(self.runtime.last_row).is_none_or(|row| row[0] != code) {
            self.runtime.last_row = if self.program.layout.moves.is_packed() {
                rows.binary_search_by_key(&code, |row| row[0]).ok()?
            } else {
                rows.iter().position(|row| row[0] == code)?
            };
        }
        Some(self.runtime.last_row)
    }

    pub(super) fn encode_move(&mut self, value: Word) -> Option<i64> {
        let View::Fact(kind, _, fields) = self.runtime.heap.view(value) else { return None };
        let fields: SmallVec<[Word; 4]> = fields.into();
        self.program.layout.moves.encode(kind, &fields, self.program.model(), &mut self.runtime.heap)
    }

    /// Adds one of a policy's signals to the verdicts. `code` is the move, if the verb names one.
    #[inline(always)]
    pub(super) fn record_signal(
        &mut self,
        verb: Verb,
        code: i64,
        amount: f64,
        memory: &[i64],
    ) -> Result<i64, DeclineReason> {
        let names_a_move = matches!(verb, Verb::Choose | Verb::Score | Verb::Avoid);
        let row = if names_a_move { self.row_of_move(code, memory) } else { None };
        let index = row.map(|row| shown_rows(memory)[row][1] as usize);
        let policy_signals = &mut self.runtime.policy_signals;
        match (verb, index) {
            (_, None) if names_a_move && policy_signals.is_deciding => return Err(DeclineReason::Error),
            (Verb::Score, Some(index)) => {
                policy_signals.scores[index] += amount;
                if policy_signals.scores[index].is_infinite() {
                    return Err(DeclineReason::Error);
                }
            }
            (Verb::Avoid, Some(index)) => policy_signals.is_avoided[index] = true,
            (Verb::Choose | Verb::Resign, _) => policy_signals.verdict = Some((verb, index)),
            (Verb::Halt, _) if policy_signals.verdict.is_none() => {
                policy_signals.verdict = Some((Verb::Halt, None))
            }
            _ => {}
        }
        Ok(0)
    }
}

fn shown_rows(memory: &[i64]) -> &[[i64; SHOWN_WIDTH]] {
    let start = memory[address::SHOWN as usize] as usize;
    memory[start..][..memory[address::SHOWN_COUNT as usize] as usize * SHOWN_WIDTH].as_chunks().0
}
