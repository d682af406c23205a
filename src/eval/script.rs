//! Draws that are dictated and not random, so that every way they can fall may be tried.

/// Enumerates every sequence of draws, depth first. Each run repeats the last one's draws, except that
/// the final draw that has another result takes that one. New draws start at 0.
#[derive(Debug, Clone, Default)]
pub(crate) struct ScriptedDraws {
    /// Each draw's result, and how many it could have.
    draws: Vec<(usize, usize)>,
    used: usize,
}

impl ScriptedDraws {
    pub fn below(&mut self, count: usize) -> usize {
        if count <= 1 {
            return 0;
        }
        if self.used == self.draws.len() {
            self.draws.push((0, count));
        }
        self.used += 1;
        self.draws[self.used - 1].0
    }

    /// How likely this run's draws would be at random.
    pub fn odds(&self) -> f64 {
        self.draws.iter().map(|&(_, count)| 1.0 / count as f64).product()
    }

    /// Gets ready for the next run. Once every sequence has been tried, it resets and returns false.
    pub fn advance(&mut self) -> bool {
        self.used = 0;
        while let Some((result, count)) = self.draws.pop() {
            if result + 1 < count {
                self.draws.push((result + 1, count));
                return true;
            }
        }
        false
    }
}
