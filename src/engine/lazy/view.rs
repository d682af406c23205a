//! Incremental maintenance of one materialised view.

use super::groups::Groups;
use super::store::{ActivationId, ActivationStore, Added};
use super::work_list::{Seed, WorkList, take_sorted};
use crate::compile::{Compiled, View};
use crate::engine::Activation;
use crate::engine::firing::is_paused;
use crate::eval::{Frame, Key, Machine};
use crate::memory::{Mark, Renumbering, Row};
use crate::value::Word;

/// A view with more matches than this for each fact is not worth its memory.
const MAX_MATCHES_PER_FACT: usize = 4;

/// Every match of a subquery's hidden rule. Unlike a rule's, they are all found as soon as the facts change.
#[derive(Clone, Default)]
pub(super) struct KeptView {
    store: ActivationStore,
    groups: Groups,
    work: WorkList,
    /// The keys whose groups have changed.
    changed: Vec<Key>,
}

/// The view has met an error or a limit, and must be dropped. The plain code will meet the error if it matters.
pub(super) struct GivenUp;

impl KeptView {
    pub fn build(program: &Compiled, machine: &mut Machine, view: &View) -> Result<Self, GivenUp> {
        let mut kept = Self::default();
        kept.work.to_rematch.push(view.rule);
        kept.do_work(program, machine, view)?;
        Ok(kept)
    }

    /// Follows the changes since a mark.
    pub fn update(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        view: &View,
        since: Mark,
    ) -> Result<(), GivenUp> {
        let kinds = &program.code.subqueries[view.subquery.index()].kinds;
        let mut count = 0;
        for &change in machine.memory.changes_since(since) {
            let fact = change.fact;
            if !kinds.contains(&fact.kind) {
                continue;
            }
            count += 1;
            if !change.added {
                self.work.to_retest.extend(self.store.take_dependents_of_fact(machine.memory.tag(fact)));
            }
            self.work.add_change(program, machine, &view.triggers, &mut self.store, change);
        }
        machine.spend(count).map_err(|_| GivenUp)?;
        self.do_work(program, machine, view)
    }

    /// Writes the results of the groups that have changed to the cache, and calls `changed` with each key
    /// whose result is new.
    pub fn publish(&mut self, machine: &mut Machine, view: &View, mut changed: impl FnMut(&Key)) {
        for key in self.changed.drain(..) {
            let result = self.groups.result(view, &key, machine);
            let results = &mut machine.caches[view.subquery.index()].results;
            let old = match result {
                Some(result) => results.insert(key.clone(), result),
                None => results.remove(&key),
            };
            if old != result {
                changed(&key);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.store.len()
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        self.store.renumber(program, renumbering);
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.store.words().chain(self.groups.key_words())
    }

    fn do_work(&mut self, program: &Compiled, machine: &mut Machine, view: &View) -> Result<(), GivenUp> {
        for id in take_sorted(&mut self.work.to_retest) {
            self.retest(program, machine, view, id)?;
        }
        if self.work.to_rematch.pop().is_some() {
            let plan = program.rule(view.rule).unseeded_plan;
            self.work.seeds = vec![Seed { plan, row: Row(0), max_tag: machine.memory.clock() }];
        }
        while let Some(Seed { plan, row, max_tag }) = self.work.seeds.pop() {
            let frame = program.plan(plan).enter(machine, row, max_tag);
            for found in matches(program, machine, view, frame, usize::MAX)? {
                self.add(program, machine, view, &found)?;
            }
        }
        if self.store.wants_sweep() {
            self.store.sweep(program, &machine.memory);
        }
        Ok(())
    }

    fn retest(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        view: &View,
        id: ActivationId,
    ) -> Result<(), GivenUp> {
        let stored = &self.store[id];
        let mut now = None;
        if stored.activation.has_its_facts(program, &machine.memory) {
            let frame = machine.enter(program.rule(view.rule).recheck, &stored.activation.registers);
            now = matches(program, machine, view, frame, 1)?.pop();
        }
        match now {
            Some(now) => self.add(program, machine, view, &now)?,
            None => self.remove(program, machine, view, id),
        }
        Ok(())
    }

    /// A match that is known is replaced only if it now has other bindings, such as `1.0` for `1`.
    fn add(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        view: &View,
        found: &Activation,
    ) -> Result<(), GivenUp> {
        let added = if program.rule(view.rule).is_volatile() {
            self.store.add(program, machine, found, 0)
        } else {
            Added::New(self.store.add_unique(found, 0))
        };
        match added {
            Added::Known(id) if self.store[id].has_same_bindings(program, found) => Ok(()),
            Added::Known(id) => {
                self.remove(program, machine, view, id);
                self.add(program, machine, view, found)
            }
            Added::New(_) if self.store.len() > max_matches(machine) => Err(GivenUp),
            Added::New(id) => {
                self.store.depend_on_facts(program, &machine.memory, id);
                let key = self.groups.add(program, machine, view, &self.store, id).map_err(|_| GivenUp)?;
                self.note_change(key);
                Ok(())
            }
        }
    }

    fn remove(&mut self, program: &Compiled, machine: &mut Machine, view: &View, id: ActivationId) {
        let key = self.groups.remove(program, machine, view, &self.store, id);
        self.note_change(key);
        self.store.remove(id);
    }

    fn note_change(&mut self, key: Key) {
        if self.changed.last() != Some(&key) {
            self.changed.push(key);
        }
    }
}

fn max_matches(machine: &Machine) -> usize {
    MAX_MATCHES_PER_FACT * (machine.memory.count() + 16)
}

/// The first `wanted` matches that a frame emits. Then leaves the frame.
fn matches(
    program: &Compiled,
    machine: &mut Machine,
    view: &View,
    mut frame: Frame,
    wanted: usize,
) -> Result<Vec<Activation>, GivenUp> {
    let mut found = Vec::new();
    let is_done = loop {
        match machine.resume(&program.code, &mut frame) {
            Ok(true) if is_paused(program, &frame) => continue,
            Ok(true) => found.push(Activation::new(program, view.rule, machine.registers(&frame))),
            finished => break finished.is_ok(),
        }
        if found.len() == wanted || found.len() > max_matches(machine) {
            break found.len() == wanted;
        }
    };
    machine.leave(frame);
    if is_done { Ok(found) } else { Err(GivenUp) }
}
