//! The `why` command, which prints a tree for each fact.

use super::command::Line;
use super::debugger::Debugger;
use crate::cli::output::Outcome;
use crate::inspect::DEFAULT_WHY_DEPTH;

impl Debugger<'_> {
    pub fn why(&mut self, line: &Line, at: Option<u64>, depth: Option<u64>) -> Outcome {
        let depth = depth.map_or(DEFAULT_WHY_DEPTH, |depth| depth as usize);
        for tree in self.session.why(&line.subject()?, at, depth)? {
            self.say(&tree.to_string())?;
        }
        Ok(())
    }
}
