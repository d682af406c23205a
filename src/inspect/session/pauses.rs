//! The boards that animate the cycles just made, as the board's `pause` line asks.

use super::Session;
use crate::game::Drawing;
use crate::source::Result;

const MAX_FRAMES: usize = 200;

impl Session {
    /// The board as the viewer saw it at each `pause` since `cycle`.
    pub fn paused_boards(&self, cycle: u64) -> Result<Vec<Drawing>> {
        let Some(stepper) = self.run_state.stepper() else { return Ok(Vec::new()) };
        let program = &stepper.position.referee.program;
        let pauses = stepper.position.pause_names();
        let mut derivations = Vec::new();
        for id in program.rules_where(|_| true) {
            if program.rule(id).derives {
                derivations.push(program.definition(id).name.as_str());
            }
        }
        let mut frames = Vec::new();
        let mut previous = None;
        for next in cycle + 1..=self.now {
            let Some(rule) = self.journal.rule_name(next) else { continue };
            // Consecutive firings of one rule make one frame, even if facts are derived between them.
            if derivations.contains(&rule) || previous.replace(rule) == Some(rule) {
                continue;
            }
            if !pauses.contains(&rule) || frames.len() == MAX_FRAMES {
                continue;
            }
            // A policy's rule may have the same name, but it does not fire while a move settles.
            if let Some(before) = self.state_at(next - 1)?.stepper()
                && before.is_settling()
            {
                frames.extend(self.seen_position(before).drawing()?);
            }
        }
        Ok(frames)
    }
}
