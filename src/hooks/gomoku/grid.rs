//! Reads lines of stones straight from the `cell` facts.

use crate::compile::{Model, Owner};
use crate::memory::Memory;
use crate::value::{KindId, Word};

pub(super) const AXES: [[i64; 2]; 4] = [[0, 1], [1, 0], [1, 1], [1, -1]];

/// The game's kinds and parameters, as they were loaded.
#[derive(PartialEq)]
pub(super) struct Grid {
    pub cell: KindId,
    pub empty: Word,
    pub size: usize,
    pub exactly_five: bool,
}

/// The stones of one colour that lie beyond a cell, in one direction.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    from: [i64; 2],
    step: [i64; 2],
    stone: Word,
}

impl Ray {
    /// `None` unless the step is to a neighbour. Other steps may overflow or never end, which the rules report.
    pub fn from_arguments(arguments: &[Word]) -> Option<Self> {
        let &[row, col, down, right, stone] = arguments else { return None };
        let from = [row.as_small()?, col.as_small()?];
        let step = [down.as_small()?, right.as_small()?];
        (step[0].abs().max(step[1].abs()) == 1).then_some(Self { from, step, stone })
    }

    fn reversed(self) -> Self {
        Self { step: self.step.map(|step| -step), ..self }
    }
}

impl Grid {
    pub fn new(model: &mut Model) -> Option<Self> {
        Self::seen_by(model, Owner::Base)
    }

    /// A policy may have declared the same names itself, with other values.
    pub fn seen_by(model: &mut Model, owner: Owner) -> Option<Self> {
        Some(Self {
            cell: model.kind_named("cell", owner)?,
            empty: model.heap.symbol("empty"),
            size: model.constant_value("SIZE", owner)?.as_small()?.try_into().ok()?,
            exactly_five: model.constant_value("EXACTLY_FIVE", owner) == Some(Word::TRUE),
        })
    }

    /// Whether the cell that many steps along a ray holds a mark. Off the board, none does.
    #[inline]
    fn holds(&self, memory: &Memory, ray: Ray, steps: usize, mark: Word) -> bool {
        let along = |axis: usize| Word::small(ray.from[axis] + steps as i64 * ray.step[axis]);
        along(0).zip(along(1)).is_some_and(|(row, col)| memory.find(self.cell, &[row, col, mark]).is_some())
    }

    #[inline]
    fn run(&self, memory: &Memory, ray: Ray) -> usize {
        (1..).take_while(|&steps| self.holds(memory, ray, steps, ray.stone)).count()
    }

    pub fn joined(&self, memory: &Memory, ray: Ray) -> usize {
        self.run(memory, ray) + self.run(memory, ray.reversed())
    }

    pub fn is_blocked_four(&self, memory: &Memory, ray: Ray) -> bool {
        let is_open = |ray| self.holds(memory, ray, self.run(memory, ray) + 1, self.empty);
        self.joined(memory, ray) == 3 && !is_open(ray) && !is_open(ray.reversed())
    }

    pub fn makes_five(&self, memory: &Memory, from: [i64; 2], stone: Word) -> bool {
        AXES.into_iter().any(|step| {
            let length = self.joined(memory, Ray { from, step, stone }) + 1;
            length == 5 || length > 5 && !self.exactly_five
        })
    }
}
