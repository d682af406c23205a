//! A table of the rule file, worked out for every combination of shapes.

use super::combination::Combinations;
use super::shape::Shape;

/// One row of a table.
pub struct Entry {
    /// Alone, it counts on each axis that has it.
    pub shape: Shape,
    /// With this, it counts once, if the two are a cell's best.
    pub second: Option<Shape>,
    /// For the side that is to move, and for the other.
    pub values: [i32; 2],
}

/// For each combination, its value to the side that is to move, and to the other.
pub struct Values(pub(super) Vec<[i32; 2]>);

impl Values {
    pub fn new(entries: &[Entry]) -> Self {
        const SHAPES: usize = Shape::ALL.len();
        let add = |sum: [i32; 2], more: [i32; 2]| [sum[0] + more[0], sum[1] + more[1]];
        let mut singles = [[0; 2]; SHAPES];
        let mut pairs = [[[0; 2]; SHAPES]; SHAPES];
        for &Entry { shape, second, values } in entries {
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
