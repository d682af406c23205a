//! The frames that animate the settling of a move.

use std::sync::Arc;

use super::{Drawing, draw_board};
use crate::compile::Owner;
use crate::game::{Position, Viewer};
use crate::source::Result;

const MAX_FRAMES: usize = 200;

impl Position {
    /// The rules that the board pauses before.
    #[cfg(feature = "studio")]
    pub(crate) fn pause_names(&self) -> Vec<&str> {
        let program = &self.referee.program;
        let Some(board) = &program.model.boards[Owner::Base as usize] else { return Vec::new() };
        board.pauses.iter().map(|&rule| program.definition(rule).name.as_str()).collect()
    }

    /// Plays the legal move at `index`, and returns the board as the viewer saw it at each `pause` on the way.
    pub(crate) fn play_in_frames(&mut self, index: usize, viewer: Viewer) -> Result<Vec<Drawing>> {
        let program = Arc::clone(&self.referee.program);
        let pauses = match &program.model.boards[Owner::Base as usize] {
            Some(board) if !board.pauses.is_empty() => &board.pauses,
            _ => {
                self.play_listed(index)?;
                return Ok(Vec::new());
            }
        };
        self.sink.marks = Some(Vec::new());
        let played = self.play_listed(index);
        let mut marks = self.sink.marks.take().unwrap_or_default();
        played?;

        // Consecutive firings of one rule make one frame, even if facts are derived between them.
        marks.retain(|&(rule, _)| !program.rule(rule).derives);
        marks.dedup_by_key(|&mut (rule, _)| rule);
        marks.retain(|(rule, _)| pauses.contains(rule));
        marks.truncate(MAX_FRAMES);

        // The undo trail only goes backwards, so the last frame is drawn first.
        let mut machine = self.machine.clone();
        let mut frames = Vec::new();
        for &(_, mark) in marks.iter().rev() {
            machine.memory.roll_back(mark, &machine.heap);
            // The next roll back brings the hidden facts back too.
            self.referee.hide(&mut machine, viewer);
            if let Some(frame) = draw_board(&program, Owner::Base, &mut machine).transpose() {
                frames.push(frame);
            }
        }
        frames.into_iter().rev().collect()
    }
}
