//! Who plays each game of a match, in which seats, and from which opening.

use smallvec::SmallVec;

use crate::source::{Error, Result};

/// Some players, by their indexes among the match's players.
pub(crate) type Group = SmallVec<[usize; 2]>;

/// How a pairing's players share the seats.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Seating {
    Fixed,
    /// Only the rotations of the given order. Records of version 1 were played so.
    #[cfg(feature = "cli")]
    Rotating,
    EveryOrder,
}

/// The pairings take turns, so that a match cut short is still fair to all. A pairing plays an
/// opening in each order of seats, and then goes on to the next opening.
#[derive(Debug, Clone)]
pub(crate) struct Schedule {
    /// Every way to choose a player for each seat, regardless of order.
    pub pairings: Vec<Group>,
    /// In all the pairings together.
    pub games: u64,
    /// How many orders of seats are played.
    pub orders: u64,
    pub openings: u64,
    /// How many random moves begin a game. They are drawn anew whenever the next opening is due.
    pub random_moves: usize,
}

/// One game of a schedule.
pub(crate) struct Fixture {
    pub pairing: usize,
    /// The player in each seat.
    pub seating: Group,
    pub opening: Option<usize>,
}

impl Schedule {
    /// A JSON number cannot hold every larger integer exactly.
    #[cfg(feature = "cli")]
    pub const MAX_GAMES: u64 = 1 << 53;

    /// `games` is for each pairing. There must be a seat, and a player for every seat.
    pub fn new(seats: usize, players: usize, games: u64, seating: Seating, openings: usize) -> Result<Self> {
        const MAX_PAIRINGS: usize = 100_000;
        let mut pairings: Vec<Group> = Vec::new();
        let mut next: Option<Group> = Some((0..seats).collect());
        while let Some(group) = next {
            if pairings.len() == MAX_PAIRINGS {
                return Err(Error::usage(format!("a round robin can have at most {MAX_PAIRINGS} pairings")));
            }
            next = next_combination(&group, players);
            pairings.push(group);
        }
        let orders = match seating {
            Seating::Fixed => 1,
            #[cfg(feature = "cli")]
            Seating::Rotating => seats as u64,
            Seating::EveryOrder => (1..=seats as u64).fold(1, u64::saturating_mul),
        };
        Ok(Self {
            games: games.saturating_mul(pairings.len() as u64),
            pairings,
            orders,
            openings: openings as u64,
            random_moves: 0,
        })
    }

    /// Games count from 0.
    #[inline]
    pub fn fixture(&self, number: u64) -> Fixture {
        let count = self.pairings.len() as u64;
        let pairing = (number % count) as usize;
        let round = number / count;
        let mut seating = self.pairings[pairing].clone();
        permute(&mut seating, round % self.orders);
        let opening =
            if self.openings > 0 { Some((round / self.orders % self.openings) as usize) } else { None };
        Fixture { pairing, seating, opening }
    }

    pub fn seats(&self) -> usize {
        self.pairings[0].len()
    }

    /// The first game that begins with an opening.
    #[cfg(feature = "cli")]
    pub fn first_with(&self, opening: usize) -> u64 {
        self.games_of_an_opening().saturating_mul(opening as u64)
    }

    /// How many games in a row have the same opening.
    pub fn games_of_an_opening(&self) -> u64 {
        self.orders.saturating_mul(self.pairings.len() as u64)
    }

    /// Whether the games of an opening share its bias, and so are together one sample.
    pub fn has_clusters(&self) -> bool {
        (self.openings > 0 || self.random_moves > 0) && self.orders > 1
    }

    /// How many games in a row are one sample, when two matches are compared.
    #[cfg(feature = "cli")]
    pub fn games_of_a_sample(&self) -> u64 {
        if self.openings > 0 || self.random_moves > 0 { self.games_of_an_opening() } else { 1 }
    }

    /// The period of the schedule: after this many games, the same players have the same seats and opening again.
    pub fn pass(&self) -> u64 {
        self.games_of_an_opening().saturating_mul(self.openings.max(1))
    }
}

/// The combination of `0..players` that follows `group` in lexicographic order.
fn next_combination(group: &[usize], players: usize) -> Option<Group> {
    let seats = group.len();
    let raised = (0..seats).rfind(|&seat| group[seat] < players - seats + seat)?;
    let mut next = Group::from_slice(group);
    next[raised] += 1;
    for seat in raised + 1..seats {
        next[seat] = next[seat - 1] + 1;
    }
    Some(next)
}

/// Puts the players in one of their orders. The orders come in runs of rotations, so that each
/// player has had each seat equally often at the end of any run.
#[inline]
fn permute(players: &mut [usize], order: u64) {
    let seats = players.len();
    let mut digits = order / seats as u64;
    for seat in 1..seats - 1 {
        let choices = (seats - seat) as u64;
        players.swap(seat, seat + (digits % choices) as usize);
        digits /= choices;
    }
    players.rotate_left((order % seats as u64) as usize);
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::{Schedule, Seating};

    #[test]
    fn every_order_of_seats_is_played_once_with_each_opening() {
        for (seats, orders) in [(1, 1), (2, 2), (3, 6), (4, 24), (5, 120)] {
            let schedule = Schedule::new(seats, seats, 1000, Seating::EveryOrder, 2).unwrap();
            let fixtures = (0..schedule.pass()).map(|number| schedule.fixture(number));
            let starts: HashSet<_> = fixtures.map(|fixture| (fixture.seating, fixture.opening)).collect();
            assert_eq!((starts.len(), schedule.pass()), (2 * orders, 2 * orders as u64));
        }
    }
}
