//! A cell's four shapes taken together, and the threat that they add up to.

use std::sync::OnceLock;

use super::shape::Shape;

/// What a stone on a cell would threaten, weakest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threat {
    #[default]
    None,
    /// An open three that leads nowhere on the other axes.
    Three,
    /// An open three, and on another axis enough to follow it up.
    ThreeAndMore,
    TwoThrees,
    /// A four that leads nowhere on the other axes.
    Four,
    /// A four, and on another axis enough to follow it up.
    FourAndMore,
    /// An open four, or two fours: either way, two cells that make five.
    OpenFour,
    Five,
}

impl Threat {
    pub const COUNT: usize = 8;

    /// The shapes are sorted, best first.
    fn of([best, second, ..]: [Shape; 4]) -> Self {
        match best {
            Shape::Five => Self::Five,
            Shape::OpenFour => Self::OpenFour,
            Shape::Four if second == Shape::Four => Self::OpenFour,
            Shape::Four if second >= Shape::OpenTwo => Self::FourAndMore,
            Shape::Four => Self::Four,
            _ if second >= Shape::OpenThree => Self::TwoThrees,
            Shape::OpenThree | Shape::WideThree if second >= Shape::OpenTwo => Self::ThreeAndMore,
            Shape::OpenThree | Shape::WideThree => Self::Three,
            _ => Self::None,
        }
    }
}

/// Numbers the ways to pick four shapes. Their order does not matter, so there are only 1,365.
pub struct Combinations {
    /// The number for each *code*, which has four bits for the shape on each axis.
    numbers: Box<[u16; 1 << 16]>,
    /// Each combination's shapes, best first, and its threat.
    pub all: Vec<([Shape; 4], Threat)>,
}

impl Combinations {
    pub fn get() -> &'static Self {
        static TABLE: OnceLock<Combinations> = OnceLock::new();
        TABLE.get_or_init(Self::new)
    }

    fn new() -> Self {
        let mut numbers = Box::new([0; 1 << 16]);
        let mut all = Vec::new();
        for code in 0..numbers.len() {
            let mut indexes = [0, 4, 8, 12].map(|shift| code >> shift & 0xf);
            indexes.sort_unstable_by(|a, b| b.cmp(a));
            if indexes[0] >= Shape::ALL.len() {
                continue;
            }
            // No arrangement has a lower code than the sorted one, which is therefore numbered first.
            let sorted = indexes.iter().rev().fold(0, |code, index| code << 4 | index);
            if sorted == code {
                let shapes = indexes.map(|index| Shape::ALL[index]);
                numbers[code] = all.len() as u16;
                all.push((shapes, Threat::of(shapes)));
            }
            numbers[code] = numbers[sorted];
        }
        Self { numbers, all }
    }

    #[inline]
    pub fn number(&self, code: u16) -> usize {
        self.numbers[usize::from(code)].into()
    }
}
