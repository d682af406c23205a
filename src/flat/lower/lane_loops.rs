//! Loops and counts on bitboards.
//!
//! As many conditions as possible are tested in every lane at once, by `vectorise`. A loop then visits only the lanes
//! that pass, a test for any match is a comparison with 0, and a count is a population count.

use super::conditions::{Body, Demand};
use super::lanes::{Lanes, Source};
use super::lowerer::Lowerer;
use super::masks::Mask;
use super::patterns::CellStatus;
use super::vectorise::Coverage;
use crate::compile::ir::{Condition, Expr, Test};
use crate::flat::code::{Arg, Interval, Op};

const MAX_DIRECTIONS: usize = 8;
/// If testing all the directions at once takes more instructions than this, they are tested one at a time.
const MAX_SIZE_FOR_ALL_DIRECTIONS: usize = 300;

impl<'p> Lowerer<'p> {
    /// Emits the loop over the lanes that pass. Returns `false` for lanes of items if no later condition can be
    /// vectorised, since a plain loop is then as good.
    pub(super) fn try_each_lane(
        &mut self,
        lanes: &Lanes,
        conditions: &[Condition],
        demand: Demand,
        body: Body<'_, 'p>,
    ) -> bool {
        if demand == Demand::Exists && self.try_each_direction(lanes, conditions, body) {
            return true;
        }
        let mut mask = lanes.mask.clone();
        let mut covered = lanes.condition_count;
        if let Some(vectorised) = self.vectorise(lanes, conditions, &[], Coverage::Prefix) {
            mask = self.union(
                vectorised.alternatives.iter().map(|alternative| &alternative.mask),
                lanes.mask.lane_count,
            );
            covered = vectorised.covered;
        } else if matches!(lanes.source, Source::Items(_)) {
            return false;
        }
        let done = self.code.block();
        if demand == Demand::Exists && lanes.is_exact && covered == conditions.len() {
            let is_any = self.is_any(&mask);
            self.code.require(is_any, done);
            body(self);
            self.code.place(done);
            return true;
        }
        // Vectorised conditions that bind nothing need not be lowered again inside the loop.
        let are_tests = conditions[lanes.condition_count..covered].iter().all(|condition| {
            self.is_filter(condition) && condition.bound().is_empty() && condition.pattern().is_none()
        });
        let rest = &conditions[if are_tests { covered } else { lanes.condition_count }..];
        self.each_bit(&mask.words, lanes.max_count, &mut |lowerer, lane| {
            let next = lowerer.code.block();
            let lane = lowerer.code.refine(lane, Interval::below(mask.lane_count));
            match (&lanes.source, conditions[0].pattern()) {
                (Source::Cells(kind, given), Some(pattern)) => {
                    let fields = lowerer.match_cell(*kind, lane, given, CellStatus::PassedMask, next);
                    lowerer.bind_fields(pattern, fields, next);
                }
                (Source::Items(lists), _) => lowerer.bind_items(lists, conditions, lane),
                (Source::Cells(..), None) => unreachable!("cells come from a pattern"),
            }
            lowerer.each_match(rest, demand, body);
            lowerer.code.place(next);
        });
        self.code.place(done);
        true
    }

    /// Where any match will do and the masks are expensive, tests one direction at a time and stops at the first with a
    /// match. Returns whether it emitted the loop.
    fn try_each_direction(&mut self, lanes: &Lanes, conditions: &[Condition], body: Body<'_, 'p>) -> bool {
        let mut rest = inline_final_query(conditions);
        let is_directions = |condition: &Condition| match &condition.test {
            Test::Each { shape, source, .. } => source.constant().is_some_and(|list| {
                let items = self.machine.heap.parts(list);
                items.len() <= MAX_DIRECTIONS && items.iter().all(|&item| self.always_matches(shape, item))
            }),
            _ => false,
        };
        let Some(index) = rest.iter().skip(lanes.condition_count).position(is_directions) else {
            return false;
        };
        let directions = rest.remove(lanes.condition_count + index);
        let Test::Each { shape, source, .. } = &directions.test else { return false };
        let before = self.code.size;
        let is_expensive = self.dry_run(|lowerer| {
            let Some(vectorised) = lowerer.vectorise(lanes, conditions, &[], Coverage::Prefix) else {
                return false;
            };
            vectorised.covered == conditions.len() && lowerer.code.size - before > MAX_SIZE_FOR_ALL_DIRECTIONS
        });
        if is_expensive != Some(true) || self.reads_of(conditions).calls_random {
            return false;
        }
        self.each_item(shape, source, &mut |lowerer| lowerer.each_match(&rest, Demand::Exists, body));
        true
    }

    /// Lowers a count, or the sum of a constant, to population counts.
    pub(super) fn count_by_masks(&mut self, item: &Expr, conditions: &[Condition]) -> Option<Arg> {
        let weight = item
            .constant()?
            .as_small()
            .filter(|&weight| Interval::ASSUMED.contains(Interval::only(weight)))?;
        if self.is_filter(conditions.first()?) || self.context.term.is_some() {
            return None;
        }
        self.try_emit(|lowerer| {
            let lanes = lowerer.lanes(conditions, Demand::Unordered).filter(|lanes| lanes.is_exact)?;
            let masks: Vec<Mask> = if lanes.condition_count == conditions.len() {
                vec![lanes.mask.clone()]
            } else {
                let vectorised = lowerer.vectorise(&lanes, conditions, &[], Coverage::All)?;
                vectorised.alternatives.into_iter().map(|alternative| alternative.mask).collect()
            };
            let mut count = Arg::ZERO;
            for mask in &masks {
                let ones = lowerer.count_ones(mask);
                let ones = lowerer.code.refine(ones, Interval::new(0, lanes.max_count as i64));
                count = lowerer.code.add(count, ones);
            }
            Some(lowerer.code.compute(Op::Multiply, count, weight))
        })
    }
}

/// The conditions, with a final `exists` or query replaced by its own conditions. The result has a match exactly when
/// the original does.
fn inline_final_query(conditions: &[Condition]) -> Vec<Condition> {
    let [earlier @ .., last] = conditions else { return Vec::new() };
    match &last.test {
        Test::Exists(inner) => [earlier, &inline_final_query(inner)].concat(),
        Test::Distinct { branches, .. } if branches.len() == 1 => {
            [earlier, &inline_final_query(&branches[0])].concat()
        }
        _ => conditions.to_vec(),
    }
}
