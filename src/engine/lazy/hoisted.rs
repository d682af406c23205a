//! Follows the values of hoisted expressions, and finds the matches that a new value affects.

use smallvec::SmallVec;

use super::LazyMatcher;
use super::store::Dependency;
use crate::compile::{Affected, Compiled, Hoisted, HoistedId, HoistedRead, Threshold, Trigger};
use crate::engine::Registers;
use crate::engine::profiler::attempt;
use crate::eval::{Key, Machine, holds, stored_key};
use crate::syntax::ast::Comparison;
use crate::value::Word;

/// An evaluation of so few steps is not charged to its rule's credit.
const FREE_STEPS: u64 = 64;

impl LazyMatcher {
    /// Brings views and hoisted expressions up to date with the changes that they have not seen, and adds the
    /// matches that are affected to the work list. No fact may be hidden.
    #[inline]
    pub(super) fn follow_aggregates(&mut self, program: &Compiled, machine: &mut Machine) {
        if !self.views.is_empty() || !program.hoisted.is_empty() {
            self.follow_changes(program, machine);
        }
    }

    #[inline(never)]
    fn follow_changes(&mut self, program: &Compiled, machine: &mut Machine) {
        let since = std::mem::replace(&mut self.followed, machine.memory.mark());
        let mut due = std::mem::take(&mut self.due);
        self.views.update(program, machine, since, |view, key| {
            for (user, places) in &view.users {
                due.insert((*user, places.iter().map(|&place| key[place]).collect()));
            }
        });
        let mut watched = SmallVec::<[_; 8]>::new();
        let mut without_key = Vec::new();
        for &change in machine.memory.changes_since(since) {
            program.hoisted_triggers.find_due(change, &machine.memory, &machine.heap, |trigger| {
                let Trigger::Watch(id) = trigger else { return };
                let Some(read) = program.watch(id).hoisted else { return };
                if read.view.is_some_and(|view| machine.caches[view.index()].is_view) {
                    return;
                }
                if read.has_key {
                    watched.push((read.hoisted, id, change.fact));
                } else {
                    without_key.push(read);
                    self.work.add_watched_change(program, machine, &mut self.store, id, change);
                }
            });
        }
        for read in without_key {
            self.forget_values(program, machine, read);
        }
        for (hoisted, id, fact) in watched {
            let fields = machine.memory.fields(fact);
            let key = program.watch(id).key.iter().map(|&(column, _)| fields[column]);
            due.insert((hoisted, stored_key(key, &mut machine.heap)));
        }
        for (id, key) in due.drain(..) {
            self.follow(program, machine, id, key);
        }
        // Emptying a set takes time in proportion to its capacity.
        due.shrink_to(16);
        self.due = due;
    }

    /// A change has had the rule matched again. A view would have given the key, and saved that work.
    fn forget_values(&mut self, program: &Compiled, machine: &mut Machine, read: HoistedRead) {
        let credit = self.credits[program.hoisted[read.hoisted.index()].rule.index()];
        let known = &mut self.known_values[read.hoisted.index()];
        known.forget();
        let steps = credit - std::mem::replace(&mut known.credit_seen, credit);
        if let (Some(view), Ok(steps)) = (read.view, u64::try_from(steps)) {
            machine.add_savings(view, steps);
        }
    }

    fn follow(&mut self, program: &Compiled, machine: &mut Machine, id: HoistedId, key: Key) {
        let hoisted = &program.hoisted[id.index()];
        let known = &mut self.known_values[id.index()];
        if let Some((kind, fields)) = &hoisted.phase {
            let Some(row) = machine.memory.find(*kind, fields) else { return };
            let tag = machine.memory.table(*kind).tag(row);
            if std::mem::replace(&mut known.phase_tag, tag) != tag {
                known.forget();
            }
        }
        if known.by_key.len() > machine.memory.count() {
            known.forget();
        }
        let new = self.evaluate(program, machine, hoisted, &key);
        let known = &mut self.known_values[id.index()].by_key;
        let old = match new {
            Some(new) => known.insert(key.clone(), new),
            None => known.remove(&key),
        };
        if let (Some(old), Some(new)) = (old, new) {
            if old == new {
                return;
            }
            if let Some(threshold) = &hoisted.threshold
                && let Some(values) = values_between(program, machine, hoisted, threshold, &key, [old, new])
            {
                for value in values {
                    let key = key.iter().copied().chain([value]).collect();
                    self.add_affected(program, machine, &threshold.affected, key);
                }
                return;
            }
        }
        self.add_affected(program, machine, &hoisted.affected, key);
    }

    /// `None` if it fails, or if it would take more steps than the rule's own matching has. A rule that waits
    /// unmatched on the agenda therefore costs no more than it would if nothing were hoisted.
    fn evaluate(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        hoisted: &Hoisted,
        key: &Key,
    ) -> Option<Word> {
        let credit = &mut self.credits[hoisted.rule.index()];
        let budget = u64::try_from(*credit).ok()? + FREE_STEPS;
        let registers = registers_with_key(program, hoisted, key);
        let evaluate = |machine: &mut Machine| machine.evaluate(&program.code, hoisted.routine, &registers);
        let (value, steps) = attempt(program, machine, hoisted.rule, budget, evaluate);
        if steps > FREE_STEPS {
            *credit -= steps as i64;
        }
        value.ok()
    }

    fn add_affected(&mut self, program: &Compiled, machine: &Machine, affected: &Affected, values: Key) {
        let dependency = Dependency::of_fact(program, affected.watch, &values, &machine.heap);
        self.work.to_retest.extend(self.store.dependents_of(dependency));
        match affected.plan {
            Some(plan) => self.work.given.push((plan, values)),
            None => self.work.to_rematch.push(program.watch(affected.watch).rule),
        }
    }
}

fn registers_with_key(program: &Compiled, hoisted: &Hoisted, key: &Key) -> Registers {
    let mut registers = Registers::from_elem(Word::NOTHING, program.rule(hoisted.rule).match_size);
    for (slot, &value) in hoisted.key.iter().zip(key) {
        registers[slot.index()] = value;
    }
    registers
}

/// The variable's values whose comparison with the old value and with the new comes out differently.
/// `None` if they cannot be listed.
fn values_between(
    program: &Compiled,
    machine: &mut Machine,
    hoisted: &Hoisted,
    threshold: &Threshold,
    key: &Key,
    [old, new]: [Word; 2],
) -> Option<Vec<Word>> {
    let Some(routine) = threshold.between else {
        let values: Vec<Word> = [old, new].into_iter().filter(|&value| value != Word::NOTHING).collect();
        return (threshold.op == Comparison::Equal || values.len() == 2).then_some(values);
    };
    // "No value" fails every comparison, as the lowest value fails `<`. It sorts last, and as a bound is ignored.
    let mut bounds = [old, new];
    bounds.sort_by(|&a, &b| machine.heap.compare(a, b));
    if bounds[1] == Word::NOTHING && threshold.op.is_upper_bound() {
        bounds.reverse();
    }
    let mut registers = registers_with_key(program, hoisted, key);
    registers.extend(bounds);
    let list = |machine: &mut Machine| {
        let mut values = Vec::new();
        let mut frame = machine.enter(routine, &registers);
        let is_listed = loop {
            match machine.resume(&program.code, &mut frame) {
                Ok(true) => values.push(machine.registers(&frame)[threshold.variable.index()]),
                finished => break finished.is_ok(),
            }
        };
        machine.leave(frame);
        is_listed.then_some(values)
    };
    let mut values = attempt(program, machine, hoisted.rule, machine.limits.steps, list).0?;
    let heap = &machine.heap;
    values.retain(|&value| holds(threshold.op, value, old, heap) != holds(threshold.op, value, new, heap));
    values.sort_by(|&a, &b| heap.compare(a, b));
    values.dedup();
    Some(values)
}
