//! Gives a player back what it learnt in an earlier run.

use std::sync::Arc;

use super::player::Player;
use crate::compile::Lifetime;
use crate::data::read_facts;
use crate::flat::StateCache;
use crate::source::{Diagnostic, Result, Source, listing};

impl Player {
    /// The names of the kinds that last for ever.
    pub(crate) fn remembered_kinds(&self) -> Vec<&str> {
        let Some(referee) = &self.policy.rules else { return Vec::new() };
        let kinds = referee.program.model.kinds.iter();
        kinds.filter(|kind| kind.lasts == Lifetime::Forever).map(|kind| kind.name.as_str()).collect()
    }

    /// Loads the facts of `source`. They replace all the facts of each kind that is `listed` or that `source` mentions.
    /// After an error the player is as it was.
    pub(crate) fn recall(&mut self, source: &Arc<Source>, listed: &[&str]) -> Result<()> {
        let remembered = listing(self.remembered_kinds(), "and");
        let Some(runner) = &mut self.runner else { return Ok(()) };
        let program = &*runner.referee.program;
        let mut machine = runner.machine.clone();
        let mut replaced = program
            .model
            .kinds_where(|kind| kind.lasts == Lifetime::Forever && listed.contains(&&*kind.name));
        for &kind in &replaced {
            machine.memory.clear(kind, &machine.heap);
        }
        read_facts(program, &mut machine, source, |machine, kind, fields| {
            let declared = program.model.kind(kind);
            if declared.lasts != Lifetime::Forever {
                let message = format!("`{}` is not a fact that this policy keeps for ever", declared.name);
                return Err(Diagnostic::error(message).with_help(format!("it keeps {remembered}")).into());
            }
            if !replaced.contains(&kind) {
                replaced.push(kind);
                machine.memory.clear(kind, &machine.heap);
            }
            machine.assert(kind, fields)?;
            Ok(())
        })?;
        runner.machine = machine;
        runner.compiled = StateCache::default();
        Ok(())
    }
}
