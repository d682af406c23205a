//! A table of scores from the rules, such as `WORTH`, worked out for every combination of shapes.

use super::combination::Combinations;
use super::shape::Shape;

/// One row of a table.
pub struct ScoreRow {
    /// With no `second`, the row counts once for each axis that has this shape.
    pub shape: Shape,
    /// With this, the row counts once, if these two shapes are a cell's best two.
    pub second: Option<Shape>,
    /// For the side that is to move, and for the other.
    pub values: [i32; 2],
}

/// For each combination of shapes, by its number: its score to the side that is to move, and to the other.
pub struct ScoreTable(pub(super) Vec<[i32; 2]>);

impl ScoreTable {
    pub fn new(rows: &[ScoreRow]) -> Self {
        const SHAPES: usize = Shape::ALL.len();
        let add = |sum: [i32; 2], more: [i32; 2]| [sum[0] + more[0], sum[1] + more[1]];
        let mut singles = [[0; 2]; SHAPES];
        let mut pairs = [[[0; 2]; SHAPES]; SHAPES];
        for &ScoreRow { shape, second, values } in rows {
            let sum = match second {
                Some(second) => &mut pairs[shape.max(second) as usize][shape.min(second) as usize],
                None => &mut singles[shape as usize],
            };
            *sum = add(*sum, values);
        }
        let value = |shapes: &[Shape; 4]| {
            let pair = pairs[shapes[0] as usize][shapes[1] as usize];
            shapes.iter().map(|&shape| singles[shape as usize]).fold(pair, add)
        };
        Self(Combinations::get().all.iter().map(|(shapes, _)| value(shapes)).collect())
    }
}
