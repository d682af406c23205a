//! Reads lines of stones straight from the `cell` facts.

use crate::compile::{Model, Owner};
use crate::eval::Machine;
use crate::memory::{Memory, Row};
use crate::value::{KindId, Word};

/// The four ways that a line can lie, each as a step `[down, right]`.
pub(super) const AXES: [[i64; 2]; 4] = [[0, 1], [1, 0], [1, 1], [1, -1]];

/// The game's kinds and parameters, as they were loaded.
#[derive(PartialEq)]
pub(super) struct Grid {
    pub cell: KindId,
    pub empty: Word,
    pub size: usize,
    pub exactly_five: bool,
}

impl Grid {
    pub fn new(model: &mut Model) -> Option<Self> {
        Self::seen_by(model, Owner::Base)
    }

    /// The grid that an owner's text sees. A policy may shadow the game's names with its own.
    pub fn seen_by(model: &mut Model, owner: Owner) -> Option<Self> {
        Some(Self {
            cell: model.kind_named("cell", owner)?,
            empty: model.heap.symbol("empty"),
            size: model.constant_value("SIZE", owner)?.as_small()?.try_into().ok()?,
            exactly_five: model.constant_value("EXACTLY_FIVE", owner) == Some(Word::TRUE),
        })
    }

    /// Every `cell` fact in no order, as its row and column from 0, and its mark.
    #[inline]
    pub fn cells<'m>(&self, machine: &'m Machine) -> impl Iterator<Item = (usize, usize, Word)> + use<'m> {
        let table = machine.memory.table(self.cell);
        (0..table.height()).map(Row::new).filter(|&row| table.is_live(row)).map(|row| {
            let fields = table.fields(row);
            (fields[0].as_index() - 1, fields[1].as_index() - 1, fields[2])
        })
    }

    /// Whether a cell holds a mark. Off the board, none does.
    #[inline]
    fn holds(&self, memory: &Memory, row: i64, col: i64, mark: Word) -> bool {
        let Some(row) = Word::small(row) else { return false };
        let Some(col) = Word::small(col) else { return false };
        memory.find(self.cell, &[row, col, mark]).is_some()
    }

    /// Whether a stone on this cell is part of a winning line. Rows and columns count from 1.
    pub fn makes_five(&self, memory: &Memory, row: i64, col: i64, stone: Word) -> bool {
        // How many stones of the colour follow the cell, unbroken, in one direction.
        let run = |down: i64, right: i64| {
            (1..)
                .take_while(|steps| self.holds(memory, row + steps * down, col + steps * right, stone))
                .count()
        };
        AXES.into_iter().any(|[down, right]| {
            let length = run(down, right) + 1 + run(-down, -right);
            length == 5 || (length > 5 && !self.exactly_five)
        })
    }
}
