//! A position as its `board` shows it, and the squares that play each move.

mod drawing;
mod picture;

use crate::eval::FunctionId;
use rustc_hash::FxHashMap;

pub(crate) use drawing::{Axis, Drawing, Spot, Square, padded};

use super::Position;
use crate::compile::{AxisModel, BoardModel, Colour, Compiled, Owner, Show};
use crate::eval::Machine;
use crate::source::Result;
use crate::value::{Heap, Word};

/// What a square holds if no `show` line draws it.
const BLANK: &str = ".";

/// A board, and the facts that it is to show.
struct BoardRenderer<'a> {
    program: &'a Compiled,
    board: &'a BoardModel,
    machine: &'a mut Machine,
}

impl<'a> BoardRenderer<'a> {
    fn new(program: &'a Compiled, owner: Owner, machine: &'a mut Machine) -> Option<Self> {
        machine.reset_step_budget();
        Some(Self { program, board: program.model.boards[owner as usize].as_ref()?, machine })
    }

    fn spots(&self) -> impl Iterator<Item = Spot> + use<> {
        let columns = self.board.columns.values.len();
        (0..self.board.rows.values.len()).flat_map(move |row| (0..columns).map(move |column| (row, column)))
    }

    /// The items of the list that one of the board's functions gives for a square.
    fn ask(&mut self, function: FunctionId, (row, column): Spot, given: Word) -> Result<Vec<Word>> {
        let arguments = [self.board.rows.values[row], self.board.columns.values[column], given];
        let list = self.machine.apply(&self.program.code, function, &arguments)?;
        Ok(self.machine.heap.parts(list).to_vec())
    }

    fn draw(&mut self) -> Result<Drawing> {
        let board = self.board;
        let mut squares = vec![Vec::new(); board.rows.values.len()];
        for spot in self.spots() {
            let shown =
                board.shows.iter().find_map(|show| self.square(show, spot).transpose()).transpose()?;
            squares[spot.0].push(shown.unwrap_or(Square { text: BLANK.to_owned(), colour: None }));
        }
        let mut captions = Vec::new();
        for &caption in &board.captions {
            let lines = self.ask(caption, (0, 0), Word::FALSE)?;
            let heap = &self.machine.heap;
            captions.extend(lines.iter().map(|&line| plain_text(heap.parts(line)[0], heap)));
        }
        let [rows, columns] = self.axes();
        Ok(Drawing { title: without_controls(&board.title), rows, columns, squares, captions })
    }

    fn axes(&self) -> [Axis; 2] {
        let label = |axis: &AxisModel, value| match axis.name.is_empty() {
            true => String::new(),
            false => plain_text(value, &self.machine.heap),
        };
        [&self.board.rows, &self.board.columns].map(|axis| Axis {
            name: axis.name.trim_start_matches('?').to_owned(),
            labels: axis.values.iter().map(|&value| label(axis, value)).collect(),
        })
    }

    fn square(&mut self, show: &Show, spot: Spot) -> Result<Option<Square>> {
        let [text, colour, times] = self.ask(show.draw, spot, Word::FALSE)?[..] else { return Ok(None) };
        let heap = &self.machine.heap;
        let is_reached = heap.as_int(times).is_none_or(|times| (spot.1 as i64) < times);
        let colour =
            Colour::NAMED.iter().find(|(name, _)| *name == heap.text(colour)).map(|&(_, colour)| colour);
        Ok(is_reached.then(|| Square { text: plain_text(text, heap), colour }))
    }
}

fn plain_text(word: Word, heap: &Heap) -> String {
    without_controls(&heap.printed(word))
}

/// A drawing goes to terminals, where a control code would not stay text.
fn without_controls(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

impl Position {
    /// `None` if the game has no board.
    pub(crate) fn drawing(&mut self) -> Result<Option<Drawing>> {
        draw_board(&self.referee.program, Owner::Base, &mut self.machine)
    }

    /// For each legal move, and each click that it takes, the squares that make that click.
    /// A move that the board does not name, or has no square for, takes none.
    pub(crate) fn clicks(&mut self) -> Result<Vec<Vec<Vec<Spot>>>> {
        let mut clicks = vec![Vec::new(); self.legal.list.len()];
        let Some(mut renderer) = BoardRenderer::new(&self.referee.program, Owner::Base, &mut self.machine)
        else {
            return Ok(clicks);
        };
        // Equal values have equal hashes, however they are stored.
        let hashes = |words: &mut dyn Iterator<Item = Word>, heap: &Heap| {
            words.map(|word| heap.hash(word)).collect::<Vec<u64>>()
        };
        for play in &renderer.board.plays {
            let mut spots: FxHashMap<Vec<u64>, Vec<Spot>> = FxHashMap::default();
            for spot in renderer.spots() {
                for values in renderer.ask(play.values, spot, Word::FALSE)? {
                    let heap = &renderer.machine.heap;
                    spots
                        .entry(hashes(&mut heap.parts(values).iter().copied(), heap))
                        .or_default()
                        .push(spot);
                }
            }
            for (listed, clicks) in
                self.legal.list.iter().zip(&mut clicks).filter(|(listed, _)| listed.kind == play.kind)
            {
                let key = hashes(
                    &mut play.fields.iter().map(|&field| listed.fields[field]),
                    &renderer.machine.heap,
                );
                clicks.push(spots.get(&key).cloned().unwrap_or_default());
            }
        }
        clicks.iter_mut().filter(|clicks| clicks.iter().any(Vec::is_empty)).for_each(Vec::clear);
        Ok(clicks)
    }

    /// Plays a legal move, and gives the board as it stood at each `pause` on the way.
    pub(crate) fn play_in_frames(&mut self, place: usize) -> Result<Vec<Drawing>> {
        const MOST_FRAMES: usize = 200;
        let referee = std::sync::Arc::clone(&self.referee);
        let pauses = referee.program.model.boards[Owner::Base as usize]
            .as_ref()
            .map_or(&[][..], |board| &board.pauses);
        if pauses.is_empty() {
            return self.play_listed(place).map(|()| Vec::new());
        }
        self.sink.marks = Some(Vec::new());
        let played = self.play_listed(place);
        let mut marks = self.sink.marks.take().unwrap_or_default();
        played?;
        // Rules that derive only keep up with the others, so they do not break a run of firings.
        marks.retain(|&(rule, _)| !referee.program.rule(rule).derives);
        marks.dedup_by_key(|&mut (rule, _)| rule);
        marks.retain(|(rule, _)| pauses.contains(rule));
        let mut machine = self.machine.clone();
        let mut frames = Vec::new();
        for &(_, mark) in marks.iter().take(MOST_FRAMES).rev() {
            machine.memory.roll_back(mark, &machine.heap);
            frames.extend(
                BoardRenderer::new(&referee.program, Owner::Base, &mut machine)
                    .map(|mut renderer| renderer.draw()),
            );
        }
        frames.into_iter().rev().collect()
    }
}

/// The board that the game or the policy declares, if it has one, with the facts of this machine.
pub(crate) fn draw_board(program: &Compiled, owner: Owner, machine: &mut Machine) -> Result<Option<Drawing>> {
    BoardRenderer::new(program, owner, machine).map(|mut renderer| renderer.draw()).transpose()
}
