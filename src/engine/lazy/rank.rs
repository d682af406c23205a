//! Turns a strategy into a list of numbers to compare. The greater goes first.
//!
//! A partial match is ranked as the best activation that it could become. Its rank may be too
//! hopeful, but is never too low.

use smallvec::SmallVec;

use super::agenda::Entry;
use crate::compile::{Compiled, Plan, Stop, Strategy};
use crate::engine::activation::is_ageless;
use crate::memory::{FactRef, Memory};

pub(super) type Rank = SmallVec<[u64; 10]>;

pub(super) fn uses_tags(strategy: Strategy) -> bool {
    !matches!(strategy, Strategy::Order | Strategy::Breadth | Strategy::Random)
}

#[inline]
pub(super) fn whole(strategy: Strategy, program: &Compiled, memory: &Memory, entry: &mut Entry) {
    let patterns = &program.rule(entry.activation.rule).patterns;
    fill(strategy, program, entry, false, |entry, pattern| {
        memory.tag(entry.activation.fact(patterns[pattern]))
    });
}

pub(super) fn partial(
    strategy: Strategy,
    program: &Compiled,
    memory: &Memory,
    plan: &Plan,
    stop: &Stop,
    entry: &mut Entry,
) {
    let patterns = &program.rule(plan.rule).patterns;
    let cap = entry.activation.registers[plan.cap as usize].as_index() as u64;
    fill(strategy, program, entry, true, |entry, pattern| {
        let (kind, _) = patterns[pattern];
        if plan.reached[..stop.matched].contains(&pattern) {
            return memory.tag(entry.activation.fact(patterns[pattern]));
        }
        let cursor = stop
            .scan
            .filter(|_| plan.reached[stop.matched] == pattern)
            .map(|scan| program.code.scans[scan as usize].cursor);
        let newest = cursor
            .map(|cursor| entry.activation.fact((kind, cursor)))
            .map_or(memory.table(kind).newest_tag(), |fact: FactRef| memory.tag(fact));
        newest.min(cap.saturating_sub(u64::from(pattern < plan.strictly_older)))
    });
}

#[inline]
fn fill(
    strategy: Strategy,
    program: &Compiled,
    entry: &mut Entry,
    is_partial: bool,
    tag_of: impl Fn(&Entry, usize) -> u64,
) {
    const SPECIFICITY_BITS: u32 = 32;
    let id = entry.activation.rule;
    let rule = program.rule(id);
    // One is added, so that even the oldest tag beats the end of a shorter list.
    let tag = |entry: &Entry, pattern: usize| {
        if is_ageless(program, rule.patterns[pattern].0) { 1 } else { tag_of(entry, pattern) + 1 }
    };
    entry.rank.push(u64::from(rule.level));
    let lead = match strategy {
        Strategy::Mea => Some(if rule.patterns.is_empty() { 0 } else { tag(entry, 0) }),
        Strategy::Depth => Some(entry.birth),
        Strategy::Breadth => Some(!entry.birth),
        Strategy::Simplicity => Some(!u64::from(rule.specificity)),
        Strategy::Complexity => Some(u64::from(rule.specificity)),
        Strategy::Lex | Strategy::Order | Strategy::Random => None,
    };
    entry.rank.extend(lead);
    let mut last = u64::from(!id << 1 | u32::from(is_partial));
    if uses_tags(strategy) {
        let start = entry.rank.len();
        for pattern in 0..rule.patterns.len() {
            entry.rank.push(tag(entry, pattern));
        }
        entry.rank[start..].sort_unstable_by(|a, b| b.cmp(a));
        entry.rank.push(0);
        last |= u64::from(rule.specificity) << SPECIFICITY_BITS;
    }
    entry.rank.push(last);
}
