//! Who plays each game of a match, in which seats, and from which opening.

use smallvec::SmallVec;

use crate::error::{Error, Result};

/// Some players, by their places in the order given.
pub(crate) type Group = SmallVec<[usize; 2]>;

/// The pairings take turns, so that a match cut short is still fair to all. Within a pairing the
/// seats rotate, and each full rotation has the next opening.
#[derive(Debug, Clone)]
pub(crate) struct Schedule {
    /// Every way to choose a player for each seat, regardless of order.
    pub pairings: Vec<Group>,
    /// In all the pairings together.
    pub games: u64,
    rotations: u64,
    openings: u64,
}

/// One game of a schedule.
pub(crate) struct Fixture {
    pub pairing: usize,
    /// The player in each seat.
    pub seating: Group,
    pub opening: Option<usize>,
}

impl Schedule {
    /// A JSON number holds no more exactly.
    pub const MOST_GAMES: u64 = 1 << 53;

    /// `games` is for each pairing. There must be a seat, and a player for every seat.
    pub fn new(
        seats: usize,
        players: usize,
        games: u64,
        has_fixed_seats: bool,
        openings: usize,
    ) -> Result<Self> {
        const MOST_PAIRINGS: usize = 100_000;
        let next = |group: &Group| {
            let seat = (0..seats).rfind(|&seat| group[seat] < players - seats + seat)?;
            Some(group[..seat].iter().copied().chain(group[seat] + 1..).take(seats).collect())
        };
        let pairings: Vec<Group> =
            std::iter::successors(Some((0..seats).collect()), next).take(MOST_PAIRINGS + 1).collect();
        if pairings.len() > MOST_PAIRINGS {
            return Err(Error::usage(format!("a round robin can have at most {MOST_PAIRINGS} pairings")));
        }
        Ok(Self {
            games: games.saturating_mul(pairings.len() as u64),
            pairings,
            rotations: if has_fixed_seats { 1 } else { seats as u64 },
            openings: openings as u64,
        })
    }

    /// Games count from 0.
    #[inline]
    pub fn fixture(&self, number: u64) -> Fixture {
        let count = self.pairings.len() as u64;
        let (pairing, round) = ((number % count) as usize, number / count);
        let mut seating = self.pairings[pairing].clone();
        seating.rotate_left((round % self.rotations) as usize);
        let opening = (self.openings > 0).then(|| (round / self.rotations % self.openings) as usize);
        Fixture { pairing, seating, opening }
    }

    /// The first game that begins with an opening.
    pub fn first_with(&self, opening: usize) -> u64 {
        opening as u64 * self.rotations * self.pairings.len() as u64
    }
}
