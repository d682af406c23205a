//! The hooks of `threats`: they turn facts into a board for the engine, and its answers into values.

use super::arguments::{self, LARGEST_VALUE, SHAPE_NAMES};
use super::engine::{self, Board, Cell, Mark, Plan, Shape, ThreatKinds, Values};
use super::grid::{AXES, Grid};
use super::{GAME, Hook};
use crate::compile::{Model, Owner};
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::value::Word;

const THREATS: &str = include_str!("threats_written_against.rules");

/// `None` leaves a call to the function's body. If it has none, the call has no value.
type Answer = Result<Option<Word>, Fault>;
type Body = fn(&Reader, &mut Machine, &[Word]) -> Answer;

pub(super) fn hooks() -> [Hook; 6] {
    let hook = |name, body: Body| {
        Hook::native_function(name, &[GAME, THREATS], move |model, owner| {
            Some(Function(Reader::new(model, owner)?, body))
        })
    };
    [
        hook("gomoku.shape", |reader, machine, arguments| Ok(reader.shape(machine, arguments))),
        hook("gomoku.shapes", |reader, machine, arguments| Ok(reader.shapes(machine, arguments))),
        hook("gomoku.worth", |reader, machine, arguments| Ok(reader.worth(machine, arguments))),
        hook("gomoku.win_by_fours", |reader, machine, arguments| {
            reader.forced_win(machine, arguments, ThreatKinds::Fours)
        }),
        hook("gomoku.win_by_threes", |reader, machine, arguments| {
            reader.forced_win(machine, arguments, ThreatKinds::FoursAndThrees)
        }),
        Hook { copies: &["worth"], ..hook("gomoku.look_ahead", Reader::look_ahead) },
    ]
}

struct Function(Reader, Body);

impl NativeFunction for Function {
    fn call(&self, _: &Code, machine: &mut Machine, arguments: &[Word]) -> Answer {
        (self.1)(&self.0, machine, arguments)
    }
}

struct Reader {
    grid: Grid,
    /// Each side's mark.
    stones: [Word; 2],
    /// The symbol of each of [`Shape::ALL`].
    shapes: [Word; Shape::ALL.len()],
}

impl Reader {
    /// It refuses a board that is too large, and a policy that hides the game's board behind one of its own.
    fn new(model: &mut Model, owner: Owner) -> Option<Self> {
        let grid = Grid::new(model).filter(|grid| grid.size <= engine::LARGEST)?;
        Grid::seen_by(model, owner).filter(|seen| *seen == grid)?;
        engine::prepare(grid.exactly_five);
        let stones = ["x", "o"].map(|name| model.heap.symbol(name));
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
                *(if holds(stone) { &mut own } else { &mut blocked }) |= 1 << (steps + 5);
            }
        }
        Some(Shape::of(own, blocked, self.grid.exactly_five))
    }

    fn shape(&self, machine: &Machine, arguments: &[Word]) -> Option<Word> {
        let &[row, col, axis, stone] = arguments else { return None };
        let &[down, right] = machine.heap.parts(axis) else { return None };
        let axis = Some([down.as_small()?, right.as_small()?]).filter(|axis| AXES.contains(axis))?;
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
        Word::small(self.board(machine, &values).worth(self.side(mover)?).into())
    }

    fn forced_win(&self, machine: &mut Machine, arguments: &[Word], weapons: ThreatKinds) -> Answer {
        let &[mover, depth, nodes, share] = arguments else { return Ok(None) };
        let side = self.mover(mover)?;
        let budget = arguments::budget(machine, nodes, share)?;
        let depth = arguments::depth(&machine.heap, depth)?;
        let mut board = self.board(machine, &Values::new(&[]));
        let Some(cell) = engine::forced_win(&mut board, side, weapons, depth, budget) else {
            return Ok(None);
        };
        Ok(Some(machine.heap.list(&place(&board, cell))?))
    }

    fn look_ahead(&self, machine: &mut Machine, arguments: &[Word]) -> Answer {
        let &[mover, worth, urgency, radius, widths, margin, depth, nodes, share] = arguments else {
            return Ok(None);
        };
        let side = self.mover(mover)?;
        let budget = arguments::budget(machine, nodes, share)?;
        let heap = &machine.heap;
        let plan = Plan {
            urgency: arguments::table(heap, &self.shapes, urgency)?,
            radius: arguments::number(heap, radius, "the radius", 1..=5)? as usize,
            widths: arguments::widths(heap, widths)?,
            margin: arguments::number(heap, margin, "the margin", 0..=LARGEST_VALUE)? as i32,
            depth: arguments::depth(heap, depth)?,
        };
        let mut board = self.board(machine, &arguments::table(heap, &self.shapes, worth)?);
        let mut rows = Vec::new();
        for (cell, value) in engine::look_ahead(&mut board, side, &plan, budget) {
            let [row, col] = place(&board, cell);
            let value = machine.heap.int(value.into());
            rows.push(machine.heap.list(&[row, col, value])?);
        }
        Ok(Some(machine.heap.list(&rows)?))
    }

    fn mover(&self, stone: Word) -> Result<usize, Fault> {
        self.side(stone).ok_or_else(|| Fault::new("the player to move must be `x` or `o`"))
    }

    fn board(&self, machine: &Machine, worth: &Values) -> Board {
        let mark = |mark| self.side(mark).map_or(Mark::Empty, |side| Mark::Stone(side as u8));
        let marks = self.grid.cells(machine).map(|(row, col, word)| (row, col, mark(word)));
        Board::new(self.grid.size, self.grid.exactly_five, worth, marks)
    }
}

/// A cell's row and column, as the rules count them.
fn place(board: &Board, cell: Cell) -> [Word; 2] {
    board.row_and_col(cell).map(|from_zero| Word::index(from_zero + 1))
}
