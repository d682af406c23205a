//! The squares that a person clicks to play each move.

use rustc_hash::FxHashMap;

use super::Spot;
use super::renderer::BoardRenderer;
use crate::compile::Owner;
use crate::game::Position;
use crate::source::Result;
use crate::value::Word;

impl Position {
    /// For each legal move, and each click that it takes, the squares that make that click.
    /// A move takes no clicks if the board does not name it, or has no square for one of them.
    pub(crate) fn clicks(&mut self) -> Result<Vec<Vec<Vec<Spot>>>> {
        let mut clicks = vec![Vec::new(); self.legal.list.len()];
        let Some(mut renderer) = BoardRenderer::new(&self.referee.program, Owner::Base, &mut self.machine)
        else {
            return Ok(clicks);
        };
        for play in &renderer.board.plays {
            // The key is the hashes of a move's fields: equal values have equal hashes, however they
            // are stored.
            let mut spots: FxHashMap<Vec<u64>, Vec<Spot>> = FxHashMap::default();
            for spot in renderer.spots() {
                for values in renderer.call(play.values, spot, Word::FALSE)? {
                    let heap = &renderer.machine.heap;
                    let key = heap.parts(values).iter().map(|&value| heap.hash(value)).collect();
                    spots.entry(key).or_default().push(spot);
                }
            }
            let heap = &renderer.machine.heap;
            for (listed, move_clicks) in self.legal.list.iter().zip(&mut clicks) {
                if listed.kind == play.kind {
                    let key: Vec<u64> =
                        play.fields.iter().map(|&field| heap.hash(listed.fields[field])).collect();
                    move_clicks.push(spots.get(&key).cloned().unwrap_or_default());
                }
            }
        }
        for move_clicks in &mut clicks {
            if move_clicks.iter().any(Vec::is_empty) {
                move_clicks.clear();
            }
        }
        Ok(clicks)
    }
}
