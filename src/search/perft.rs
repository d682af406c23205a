//! Counts move sequences, which is the standard test of a game's rules.

use crate::engine::Audience;
use crate::error::Result;
use crate::eval::{Checkpoint, Fault};
use crate::game::{Moves, Position};

/// A position on the current line, and how many of its moves have been tried.
struct Level {
    moves: Moves,
    tried: usize,
    before: Checkpoint,
}

impl Position {
    /// How many sequences of 0, 1, ... `depth` moves can be played from here. Chance's moves count.
    ///
    /// ```
    /// let game = gatta::Loader::new().game("tictactoe")?;
    /// assert_eq!(gatta::Position::new(&game)?.perft(3)?, [1, 9, 72, 504]);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn perft(&self, depth: usize) -> Result<Vec<u64>> {
        if depth > self.machine.limits.moves {
            return Err(Fault::limit(
                format!("a game has at most {} moves", self.machine.limits.moves),
                "moves",
            )
            .into());
        }
        let (mut machine, mut silence) = (self.machine.clone(), Audience::default());
        let mut counts = vec![0; depth + 2];
        (counts[0], counts[1]) = (1, self.legal.list.len() as u64);
        let mut line = vec![Level { moves: self.legal.clone(), tried: 0, before: machine.checkpoint() }];
        let mut spare = Vec::new();
        loop {
            let ply = line.len();
            let Some(level) = line.last_mut() else { break };
            let Some(chosen) = level.moves.list.get(level.tried).filter(|_| ply < depth) else {
                spare.extend(line.pop().map(|level| level.moves));
                continue;
            };
            level.tried += 1;
            machine.roll_back(&level.before);
            let mut moves = spare.pop().unwrap_or_default();
            self.referee.advance(&mut machine, &mut silence, chosen, Some(&mut moves))?;
            silence.printed.clear();
            counts[ply + 1] += moves.list.len() as u64;
            line.push(Level { moves, tried: 0, before: machine.checkpoint() });
        }
        counts.truncate(depth + 1);
        Ok(counts)
    }
}
