//! What a session's cycles did besides changing facts.

use crate::engine::Event;
use crate::inspect::journal::{EventPhase, Journal};
use crate::inspect::stepping::Step;

/// The moves, decisions and output of a run. Each list is in the order of its cycles.
#[derive(Default)]
pub(super) struct Transcript {
    /// Each move, with its cycle.
    pub moves: Vec<(u64, String)>,
    pub decisions: Vec<Decision>,
    pub printed: Vec<(u64, String)>,
    /// A remark says who moved and why, or reports an action such as `score`.
    pub remarks: Vec<(u64, String)>,
    pub bytes_printed: usize,
}

/// A policy's decision: from the cycle at which it began to the last cycle before its move.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    pub seat: usize,
    pub start: u64,
    pub end: u64,
}

impl Transcript {
    /// Records a new cycle, here and in the journal.
    pub fn record(&mut self, step: &Step, journal: &mut Journal) {
        if let Some(seat) = step.decider {
            let end = step.cycle - 1;
            self.decisions.push(Decision { seat, start: journal.start_of_decision(end), end });
        }
        if let Some(played) = &step.played {
            self.moves.push((step.cycle, played.clone()));
        }
        if let Some(remark) = &step.remark {
            self.remarks.push((step.cycle, remark.clone()));
        }
        journal.begin_cycle(step.seat, step.firing());
        journal.record_changes(step.cycle, step.seat, &step.events, EventPhase::Cycle);
        self.record_output(step.cycle, &step.events);
    }

    /// Records what the firings printed, and their actions that change no fact.
    pub fn record_output(&mut self, cycle: u64, events: &[Event]) {
        for event in events {
            if let Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) = event {
                for line in &firing.printed {
                    self.bytes_printed += line.len();
                    self.printed.push((cycle, line.clone()));
                }
                for signal in &firing.signals {
                    self.remarks.push((cycle, signal.to_string()));
                }
            }
        }
    }

    /// Forgets what came after a cycle.
    pub fn truncate(&mut self, cycle: u64) {
        for list in [&mut self.moves, &mut self.printed, &mut self.remarks] {
            list.truncate(list.partition_point(|&(at, _)| at <= cycle));
        }
        self.decisions.retain(|decision| decision.end < cycle);
    }
}
