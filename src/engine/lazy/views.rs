//! Decides which views are kept.
//!
//! A view is built once working its subquery out afresh has cost about as much as building it would, and is
//! dropped once it has cost as much again without being read. So neither choice is ever much worse than the other.

use rustc_hash::FxHashMap;

use super::view::KeptView;
use crate::compile::{Compiled, View};
use crate::engine::profiler::attempt;
use crate::eval::{Cache, Key, Machine, SubqueryId};
use crate::memory::{Mark, Renumbering};
use crate::value::Word;

/// Roughly how many rows can be tried in the time that it takes to put one in a view.
const STEPS_PER_ROW: u64 = 4;
/// What a view may cost besides, so that one over a few facts is not dropped at once.
const SPARE_STEPS: u64 = 256;

#[derive(Clone, Default)]
pub(super) struct Views {
    kept: Vec<Kept>,
    /// For a view that was given up, the savings at which it is tried again.
    retry_at: FxHashMap<SubqueryId, u64>,
}

#[derive(Clone)]
struct Kept {
    /// An index into [`Compiled::views`].
    index: usize,
    view: KeptView,
    /// The steps that building it took, and that it has taken since it was last read.
    build_steps: u64,
    unread_steps: u64,
}

impl Views {
    /// How many matches they hold.
    #[inline]
    pub fn len(&self) -> usize {
        self.kept.iter().map(|kept| kept.view.len()).sum()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Brings each view up to date with the changes since a mark, or drops it. Calls `changed` with each key whose
    /// result is new.
    pub fn update(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        since: Mark,
        mut changed: impl FnMut(&View, &Key),
    ) {
        self.kept.retain_mut(|kept| {
            let view = &program.views[kept.index];
            let version = version(program, machine, view);
            let cache = &mut machine.caches[view.subquery.index()];
            if cache.version == version {
                return true;
            }
            if std::mem::take(&mut cache.was_read) {
                kept.unread_steps = 0;
            }
            let allowed = 2 * kept.build_steps + build_cost(program, machine, view) + SPARE_STEPS;
            let budget = allowed.saturating_sub(kept.unread_steps);
            let (outcome, steps) = attempt(program, machine, view.host, budget, |machine| {
                kept.view.update(program, machine, view, since)
            });
            kept.unread_steps += steps;
            if outcome.is_ok() {
                kept.view.publish(machine, view, |key| changed(view, key));
                machine.caches[view.subquery.index()].version = version;
            } else {
                machine.caches[view.subquery.index()] = Cache { version, ..Cache::default() };
            }
            outcome.is_ok()
        });
    }

    /// Builds the views that would have saved enough. The trail must be empty.
    #[inline(never)]
    pub fn build_due(&mut self, program: &Compiled, machine: &mut Machine) {
        for subquery in std::mem::take(&mut machine.missed_caches) {
            let cache = &mut machine.caches[subquery.index()];
            cache.has_missed = false;
            let savings = if cache.is_view { 0 } else { cache.savings };
            let Ok(index) = program.views.binary_search_by_key(&subquery, |view| view.subquery) else {
                continue;
            };
            let view = &program.views[index];
            let due =
                build_cost(program, machine, view).max(self.retry_at.get(&subquery).copied().unwrap_or(0));
            if savings <= due {
                continue;
            }
            let (built, build_steps) = attempt(program, machine, view.host, savings, |machine| {
                KeptView::build(program, machine, view)
            });
            let version = version(program, machine, view);
            machine.caches[subquery.index()] = Cache { version, is_view: built.is_ok(), ..Cache::default() };
            if let Ok(mut built) = built {
                built.publish(machine, view, |_| {});
                self.kept.push(Kept { index, view: built, build_steps, unread_steps: 0 });
            } else {
                self.retry_at.insert(subquery, savings.saturating_mul(4));
            }
        }
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        for kept in &mut self.kept {
            kept.view.renumber(program, renumbering);
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.kept.iter().flat_map(|kept| kept.view.words())
    }
}

fn version(program: &Compiled, machine: &Machine, view: &View) -> u64 {
    machine.memory.version(&program.code.subqueries[view.subquery.index()].kinds)
}

/// An estimate, in steps.
fn build_cost(program: &Compiled, machine: &Machine, view: &View) -> u64 {
    let kinds = &program.code.subqueries[view.subquery.index()].kinds;
    STEPS_PER_ROW * kinds.iter().map(|&kind| machine.memory.table(kind).len() as u64).sum::<u64>()
}
