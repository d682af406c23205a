//! The cycle in which each fact was added, which a saved run needs under `depth` and `breadth`.

use crate::memory::Memory;
use crate::value::KindId;

/// Tags rise with the cycles, so it is enough to note the newest tag at the end of each cycle that adds a fact.
#[derive(Clone, Default)]
pub(crate) struct Births {
    /// Each is a tag and a cycle, in order.
    marks: Vec<(u64, u64)>,
    len_after_sweep: usize,
}

impl Births {
    /// Every fact up to `tag` that has no birth yet was added in `cycle`.
    pub fn note(&mut self, tag: u64, cycle: u64) {
        if self.marks.last().is_none_or(|&(last, _)| last < tag) {
            self.marks.push((tag, cycle));
        }
    }

    /// The tag 0 stands for no fact, and is as old as the run.
    pub fn of(&self, tag: u64) -> u64 {
        match self.marks.get(self.marks.partition_point(|&(last, _)| last < tag)) {
            Some(&(_, cycle)) if tag > 0 => cycle,
            _ => 0,
        }
    }

    /// Forgets the cycles whose facts are all gone, once there may be enough of them.
    pub fn sweep_if_due(&mut self, memory: &Memory, kinds: impl FnOnce() -> Vec<KindId>) {
        if self.marks.len() <= 2 * self.len_after_sweep + memory.count() + 1024 {
            return;
        }
        let mut tags: Vec<u64> = memory.facts_of(&kinds()).into_iter().map(|fact| memory.tag(fact)).collect();
        tags.sort_unstable();
        self.marks = tags.into_iter().map(|tag| (tag, self.of(tag))).collect();
        self.len_after_sweep = self.marks.len();
    }
}
