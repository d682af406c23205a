//! Every value that an aggregate could have.

use smallvec::smallvec;

use super::expressions::Outcomes;
use super::{Cases, Grounded, Grounder, Refusal, World};
use crate::compile::ir::{Condition, Expr};
use crate::eval::Aggregate;
use crate::game::circuit::gates::Literal;
use crate::value::Word;

impl Grounder<'_> {
    pub(super) fn aggregate(
        &mut self,
        aggregate: Aggregate,
        item: &Expr,
        conditions: &[Condition],
        world: &World,
    ) -> Grounded<Cases> {
        let mut outcomes = Outcomes::new();
        if aggregate == Aggregate::First {
            let (matched, unmatched) = self.first_matches(conditions, world)?;
            matched.iter().try_for_each(|world| self.add_outcomes(item, world, &mut outcomes))?;
            outcomes.extend(unmatched.map(|world| (world.path, Word::NOTHING)));
            return Ok(self.cases_of(world, outcomes));
        }
        for found in self.matches(conditions, world)? {
            self.add_outcomes(item, &found, &mut outcomes)?;
        }
        let items = outcomes.iter().map(|(path, item)| (self.beyond(world, path), *item)).collect();
        match aggregate {
            Aggregate::Count | Aggregate::Sum => self.sum(items),
            _ => self.fold(aggregate, items, world),
        }
    }

    /// Only small ints are added, since the sum is held in a counter.
    fn sum(&mut self, items: Vec<(Literal, Word)>) -> Grounded<Cases> {
        const MOST_TOTALS: u64 = 4096;
        let (mut least, mut spread, mut inputs) = (0i64, 0, Vec::new());
        for (test, item) in items {
            let item = item.as_small().ok_or(Refusal::Unsuited)?;
            // A negative item is always added, and is given back when it does not match.
            if test == Literal::TRUE || item < 0 {
                least = least.checked_add(item).ok_or(Refusal::Unsuited)?;
            }
            if test != Literal::TRUE && item != 0 {
                spread += item.unsigned_abs();
                if spread > MOST_TOTALS || least.unsigned_abs() > 1 << 60 {
                    return Err(Refusal::Unsuited);
                }
                inputs.push((if item < 0 { !test } else { test }, item.unsigned_abs() as u16));
            }
        }
        if inputs.is_empty() {
            return Ok(smallvec![(Literal::TRUE, self.machine.heap.int(least))]);
        }
        self.spend(spread as usize)?;
        let totals = self.gates.totals(inputs).zip(0..);
        totals
            .map(|(test, above)| {
                Ok((test, self.machine.heap.int(least.checked_add(above).ok_or(Refusal::Unsuited)?)))
            })
            .collect()
    }

    /// Follows every list of items that could have been gathered so far.
    fn fold(&mut self, aggregate: Aggregate, items: Vec<(Literal, Word)>, world: &World) -> Grounded<Cases> {
        let keeps_one = matches!(aggregate, Aggregate::Min | Aggregate::Max);
        let empty = self.machine.heap.list(&[]).or(Err(Refusal::Unsuited))?;
        let mut lists: Cases = smallvec![(Literal::TRUE, empty)];
        for (is_matched, item) in items {
            Self::check_breadth(2 * lists.len())?;
            let mut next = Vec::new();
            for (test, list) in lists {
                let mut longer = [self.machine.heap.parts(list), &[item]].concat();
                self.spend(2 + longer.len())?;
                let heap = &mut self.machine.heap;
                if keeps_one {
                    longer = vec![aggregate.reduce(&longer, heap).or(Err(Refusal::Unsuited))?];
                }
                let longer = heap.list(&longer).or(Err(Refusal::Unsuited))?;
                next.extend([
                    (self.gates.all([test, !is_matched]), list),
                    (self.gates.all([test, is_matched]), longer),
                ]);
            }
            lists = self.merged(next);
        }
        let mut cases = Vec::new();
        for (test, list) in lists {
            let items = self.machine.heap.parts(list).to_vec();
            match aggregate.reduce(&items, &mut self.machine.heap) {
                Ok(value) => cases.push((test, value)),
                Err(_) => self.may_fail(&[&world.path[..], &[test]].concat()),
            }
        }
        Ok(self.merged(cases))
    }
}
