//! Turns a strategy into a list of numbers to compare. The greater goes first.
//!
//! A partial match is ranked as the best activation that it could become. Like an admissible
//! heuristic, its rank may be too high but is never too low.

use super::entry::{Entry, Rank};
use crate::compile::ir::Slot;
use crate::compile::{Compiled, Plan, ResumePoint, RuleId, Strategy};
use crate::engine::activation::is_ageless;
use crate::memory::Memory;
use crate::value::KindId;

pub(super) fn uses_tags(strategy: Strategy) -> bool {
    !matches!(strategy, Strategy::Order | Strategy::Breadth | Strategy::Random)
}

/// Packs the start of a rank into two numbers. If two prefixes differ, they order their ranks correctly.
#[inline(always)]
pub(super) fn prefix(rank: &[u64]) -> [u64; 2] {
    let third = rank.get(2).map_or(0, |&third| third.min(u64::from(u32::MAX)));
    [rank[0] << 32 | rank[1] >> 32, rank[1] << 32 | third]
}

#[inline(always)]
pub(super) fn complete(strategy: Strategy, program: &Compiled, memory: &Memory, entry: &mut Entry) {
    let Entry { rank, activation, birth, .. } = entry;
    fill(rank, strategy, program, (activation.rule, *birth), false, |_, pattern| {
        memory.tag(activation.fact(pattern))
    });
}

#[inline]
pub(super) fn partial(
    strategy: Strategy,
    program: &Compiled,
    memory: &Memory,
    plan: &Plan,
    resume_point: &ResumePoint,
    entry: &mut Entry,
) {
    // A loop that goes in match order is instead placed among its rule's activations, by the fact at its cursor.
    let goes_first = uses_tags(strategy) || !entry.is_in_order(program);
    let Entry { rank, activation, birth, .. } = entry;
    let max_tag = activation.registers[plan.max_tag.index()].as_counter();
    fill(rank, strategy, program, (plan.rule, *birth), goes_first, |index, (kind, register)| {
        let reached = plan.join_order.iter().position(|&reached| reached == index).unwrap_or(usize::MAX);
        if reached < resume_point.matched {
            return memory.tag(activation.fact((kind, register)));
        }
        let newest = match resume_point.scan {
            Some(scan) if reached == resume_point.matched => {
                memory.tag(activation.fact((kind, Slot(program.code.scans[scan.index()].cursor.0))))
            }
            _ => memory.table(kind).newest_tag(),
        };
        newest.min(max_tag.saturating_sub(u64::from(index < plan.strictly_older)))
    });
}

/// A rank is: the priority level; the strategy's own number, if it has one; the time tags from newest to
/// oldest, and a 0 to end them; and last the rule's specificity and id.
#[inline(always)]
fn fill(
    rank: &mut Rank,
    strategy: Strategy,
    program: &Compiled,
    (id, birth): (RuleId, u64),
    goes_first: bool,
    tag_of: impl Fn(usize, (KindId, Slot)) -> u64,
) {
    const SPECIFICITY_BITS: u32 = 32;
    let rule = program.rule(id);
    let prefix = match strategy {
        Strategy::Mea => Some(0),
        Strategy::Depth => Some(birth),
        Strategy::Breadth => Some(!birth),
        Strategy::Simplicity => Some(!u64::from(rule.specificity)),
        Strategy::Complexity => Some(u64::from(rule.specificity)),
        Strategy::Lex | Strategy::Order | Strategy::Random => None,
    };
    let start = 1 + usize::from(prefix.is_some());
    let length = start + if uses_tags(strategy) { rule.patterns.len() + 2 } else { 1 };
    if rank.len() != length {
        *rank = Rank::from_elem(0, length);
    }
    let rank = &mut rank[..];
    rank[0] = u64::from(rule.level);
    rank[1] = prefix.unwrap_or(0);
    rank[length - 1] = u64::from(!id.0 << 1 | u32::from(goes_first));
    if !uses_tags(strategy) {
        return;
    }
    for (index, &pattern) in rule.patterns.iter().enumerate() {
        // One is added, so that even the oldest tag beats the end of a shorter list.
        let tag = if is_ageless(program, pattern.0) { 1 } else { tag_of(index, pattern) + 1 };
        if index == 0 && strategy == Strategy::Mea {
            rank[1] = tag;
        }
        // An insertion sort.
        let mut at = start + index;
        while at > start && rank[at - 1] < tag {
            rank[at] = rank[at - 1];
            at -= 1;
        }
        rank[at] = tag;
    }
    rank[length - 2] = 0;
    rank[length - 1] |= u64::from(rule.specificity) << SPECIFICITY_BITS;
}
