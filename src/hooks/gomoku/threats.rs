//! The hooks of `threats`: they turn facts into a board for the engine, and its answers into values.

use std::sync::Arc;

use super::arguments::{self, MAX_VALUE, SHAPE_NAMES};
use super::engine::{self, Board, Cell, Mark, ScoreTable, SearchSettings, Shape, ThreatKinds};
use super::grid::{AXES, Grid};
use crate::compile::{Model, Owner};
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::hooks::check::Reference;
use crate::hooks::hook::{Builder, Hook};
use crate::value::Word;

/// `None` leaves a call to the function's body. If the function has no body, the call has no value.
type CallResult = Result<Option<Word>, Fault>;
type Method = fn(&ThreatsTwin, &mut Machine, &[Word]) -> CallResult;

pub(super) fn hooks(reference: &Arc<Reference>) -> [Hook; 6] {
    let hook = |name, method: Method| {
        let builder = Builder::function(move |model, owner, _| {
            Some(HookedFunction { twin: ThreatsTwin::new(model, owner)?, method })
        });
        Hook::new(name, reference, builder)
    };
    [
        hook("gomoku.shape", |twin, machine, arguments| Ok(twin.shape(machine, arguments))),
        hook("gomoku.shapes", |twin, machine, arguments| Ok(twin.shapes(machine, arguments))),
        hook("gomoku.worth", |twin, machine, arguments| Ok(twin.worth(machine, arguments))),
        hook("gomoku.win_by_fours", |twin, machine, arguments| {
            twin.forced_win(machine, arguments, ThreatKinds::Fours)
        }),
        hook("gomoku.win_by_threes", |twin, machine, arguments| {
            twin.forced_win(machine, arguments, ThreatKinds::FoursAndThrees)
        }),
        Hook { reimplements: &["worth"], ..hook("gomoku.look_ahead", ThreatsTwin::look_ahead) },
    ]
}

struct HookedFunction {
    twin: ThreatsTwin,
    method: Method,
}

impl NativeFunction for HookedFunction {
    fn call(&self, _: &Code, machine: &mut Machine, arguments: &[Word]) -> CallResult {
        (self.method)(&self.twin, machine, arguments)
    }
}

/// Has a method for each `native` function of `threats`, and the symbols that they need.
struct ThreatsTwin {
    grid: Grid,
    /// Each side's mark.
    stones: [Word; 2],
    /// The symbol of each of [`Shape::ALL`].
    shapes: [Word; Shape::ALL.len()],
}

impl ThreatsTwin {
    /// It refuses a board that is too large, and a policy that hides the game's board behind one of its own.
    fn new(model: &mut Model, owner: Owner) -> Option<Self> {
        let grid = Grid::new(model)?;
        if grid.size > engine::MAX_SIZE || Grid::seen_by(model, owner)? != grid {
            return None;
        }
        engine::prepare(grid.exactly_five);
        let stones = [model.heap.symbol("x"), model.heap.symbol("o")];
        Some(Self { grid, stones, shapes: SHAPE_NAMES.map(|name| model.heap.symbol(name)) })
    }

    fn side(&self, stone: Word) -> Option<usize> {
        self.stones.iter().position(|&known| known == stone)
    }

    fn shape_along(&self, machine: &Machine, from: [Word; 2], axis: [i64; 2], stone: Word) -> Option<Shape> {
        self.side(stone)?;
        let from = [from[0].as_small()?, from[1].as_small()?];
        let mut own = 0;
        let mut blocked = 0;
        for steps in -5..=5 {
            let along = |part: usize| Word::small(from[part] + steps * axis[part]);
            let row = along(0)?;
            let col = along(1)?;
            let holds = |mark| machine.memory.find(self.grid.cell, &[row, col, mark]).is_some();
            if !holds(self.grid.empty) {
                let bit = 1 << (steps + 5);
                if holds(stone) {
                    own |= bit;
                } else {
                    blocked |= bit;
                }
            }
        }
        Some(Shape::of(own, blocked, self.grid.exactly_five))
    }

    fn shape(&self, machine: &Machine, arguments: &[Word]) -> Option<Word> {
        let &[row, col, axis, stone] = arguments else { return None };
        let &[down, right] = machine.heap.parts(axis) else { return None };
        let axis = [down.as_small()?, right.as_small()?];
        if !AXES.contains(&axis) {
            return None;
        }
        Some(self.shapes[self.shape_along(machine, [row, col], axis, stone)? as usize])
    }

    fn shapes(&self, machine: &mut Machine, arguments: &[Word]) -> Option<Word> {
        let &[row, col, stone] = arguments else { return None };
        let mut made = [Shape::Dead; 4];
        for (shape, axis) in made.iter_mut().zip(AXES) {
            *shape = self.shape_along(machine, [row, col], axis, stone)?;
        }
        made.sort_unstable_by(|a, b| b.cmp(a));
        machine.heap.list(&made.map(|shape| self.shapes[shape as usize])).ok()
    }

    fn worth(&self, machine: &Machine, arguments: &[Word]) -> Option<Word> {
        let &[mover, table] = arguments else { return None };
        let values = arguments::table(&machine.heap, &self.shapes, table).ok()?;
        Word::small(self.board(machine, &values).evaluate(self.side(mover)?).into())
    }

    fn forced_win(&self, machine: &mut Machine, arguments: &[Word], threat_kinds: ThreatKinds) -> CallResult {
        let &[mover, depth, nodes, share] = arguments else { return Ok(None) };
        let side = self.mover(mover)?;
        let budget = arguments::budget(machine, nodes, share)?;
        let depth = arguments::depth(&machine.heap, depth)?;
        let mut board = self.board(machine, &ScoreTable::new(&[]));
        let Some(cell) = engine::forced_win(&mut board, side, threat_kinds, depth, budget) else {
            return Ok(None);
        };
        Ok(Some(machine.heap.list(&coordinates(&board, cell))?))
    }

    fn look_ahead(&self, machine: &mut Machine, arguments: &[Word]) -> CallResult {
        let &[mover, worth, urgency, radius, widths, margin, depth, nodes, share] = arguments else {
            return Ok(None);
        };
        let side = self.mover(mover)?;
        let budget = arguments::budget(machine, nodes, share)?;
        let heap = &machine.heap;
        let settings = SearchSettings {
            move_order: arguments::table(heap, &self.shapes, urgency)?,
            radius: arguments::number(heap, radius, "the radius", 1..=5)? as usize,
            widths: arguments::widths(heap, widths)?,
            margin: arguments::number(heap, margin, "the margin", 0..=MAX_VALUE)? as i32,
            depth: arguments::depth(heap, depth)?,
        };
        let mut board = self.board(machine, &arguments::table(heap, &self.shapes, worth)?);
        let mut rows = Vec::new();
        for (cell, value) in engine::look_ahead(&mut board, side, &settings, budget) {
            let [row, col] = coordinates(&board, cell);
            let value = machine.heap.int(value.into());
            rows.push(machine.heap.list(&[row, col, value])?);
        }
        Ok(Some(machine.heap.list(&rows)?))
    }

    fn mover(&self, stone: Word) -> Result<usize, Fault> {
        self.side(stone).ok_or_else(|| Fault::new("the player to move must be `x` or `o`"))
    }

    fn board(&self, machine: &Machine, scores: &ScoreTable) -> Board {
        let mark = |mark| self.side(mark).map_or(Mark::Empty, |side| Mark::Stone(side as u8));
        let marks = self.grid.cells(machine).map(|(row, col, word)| (row, col, mark(word)));
        Board::new(self.grid.size, self.grid.exactly_five, scores, marks)
    }
}

/// A cell's row and column, as the rules count them.
fn coordinates(board: &Board, cell: Cell) -> [Word; 2] {
    board.row_and_col(cell).map(|from_zero| Word::index(from_zero + 1))
}
