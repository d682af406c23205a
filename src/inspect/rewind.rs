//! A program's facts at an earlier cycle, found without firing a rule.

use std::sync::Arc;

use super::journal::{ChangeKind, FactChange, Journal};
use super::snapshot::Snapshot;
use crate::compile::Compiled;
use crate::data::import_fact;
use crate::eval::Machine;
use crate::memory::FactRef;
use crate::source::Result;

/// A copy of the facts that moves through a run by using its journal as an undo and redo log.
///
/// Firing the rules again, as the debugger does, would repeat the side effects of the host's actions.
/// The facts' time tags are not restored, so the snapshot can match conditions but has no agenda.
pub(super) struct Rewind<'a> {
    pub snapshot: Snapshot,
    /// How many records it has undone or redone in all.
    pub changes_made: usize,
    journal: &'a Journal,
    /// How many of the journal's records are in effect.
    applied: usize,
}

impl<'a> Rewind<'a> {
    /// `machine` has the facts at the journal's end. The journal must keep values.
    pub fn new(program: &Arc<Compiled>, machine: Machine, journal: &'a Journal) -> Self {
        let snapshot =
            Snapshot { program: Arc::clone(program), machine, cycle: None, referee: None, whole: None };
        Self { snapshot, changes_made: 0, journal, applied: journal.records().len() }
    }

    pub fn go_to(&mut self, cycle: u64) -> Result<()> {
        let records = self.journal.records();
        let wanted = records.partition_point(|record| record.cycle <= cycle);
        self.changes_made += wanted.abs_diff(self.applied);
        while self.applied > wanted {
            self.applied -= 1;
            let record = records[self.applied];
            if record.change_kind == ChangeKind::Added { self.retract(record)? } else { self.assert(record)? }
        }
        while self.applied < wanted {
            let record = records[self.applied];
            self.applied += 1;
            if record.change_kind == ChangeKind::Added { self.assert(record)? } else { self.retract(record)? }
        }
        self.snapshot.machine.memory.commit();
        Ok(())
    }

    fn assert(&mut self, record: FactChange) -> Result<()> {
        let Snapshot { program, machine, .. } = &mut self.snapshot;
        let (kind, fields) = import_fact(program, &mut machine.heap, self.journal.value(record.fact))?;
        machine.memory.assert(kind, &fields, &machine.heap);
        Ok(())
    }

    fn retract(&mut self, record: FactChange) -> Result<()> {
        let Snapshot { program, machine, .. } = &mut self.snapshot;
        let (kind, fields) = import_fact(program, &mut machine.heap, self.journal.value(record.fact))?;
        if let Some(row) = machine.memory.find(kind, &fields) {
            machine.memory.retract(FactRef { kind, row }, &machine.heap);
        }
        Ok(())
    }
}
