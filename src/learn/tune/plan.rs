//! How a budget of games is shared among generations and candidates.

/// A long run has about this many generations. More would gain little, and each candidate has to be compiled.
const GENERATIONS: u64 = 60;

/// A short run keeps this many, by making its batches and then its population smaller.
const FEW_GENERATIONS: u64 = 15;

/// With fewer games than this for each candidate, compiling would take most of the time in a quick game.
const SMALL_BATCH: u64 = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Plan {
    /// The candidates of a generation. It is even.
    pub population: usize,
    /// The games that are played for each candidate. It is a multiple of the number of seats.
    pub batch: u64,
}

impl Plan {
    pub(super) fn new(games: u64, batch: Option<u64>, dimensions: usize, seats: u64) -> Self {
        let affordable = games / (FEW_GENERATIONS * batch.unwrap_or(seats));
        let population = (12 + 2 * dimensions as u64).min(affordable).clamp(4, 64).next_multiple_of(2);
        let mut plan = Self { population: population as usize, batch: 1 };
        let each = games / plan.games();
        let fitting = (each / GENERATIONS).max((each / FEW_GENERATIONS).min(SMALL_BATCH));
        plan.batch = batch.unwrap_or(fitting).max(1).next_multiple_of(seats);
        plan
    }

    /// The games of a generation in which the answer so far is tried, for the curve.
    pub(super) fn check_games(self) -> u64 {
        self.population.div_ceil(8) as u64 * self.batch
    }

    /// All the games of a generation.
    pub fn games(self) -> u64 {
        self.population as u64 * self.batch + self.check_games()
    }
}

#[cfg(test)]
mod tests {
    use super::Plan;

    #[test]
    fn any_fair_budget_gives_enough_generations_and_not_too_many() {
        for games in [500, 2_000, 30_000, 1_000_000, 1 << 40] {
            for (dimensions, seats) in [(1, 1), (3, 2), (14, 1), (54, 2), (5, 3)] {
                let plan = Plan::new(games, None, dimensions, seats);
                assert!((8..=70).contains(&(games / plan.games())), "{games} games: {plan:?}");
                assert!(plan.batch.is_multiple_of(seats) && plan.population.is_multiple_of(2));
            }
        }
    }
}
