//! Draws that are dictated and not random, so that every way they can fall may be tried.

/// An odometer: each draw is a wheel, and a run finds out how many wheels there are.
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

    /// Gets ready for the next run. Says false, and is as new, once all have been tried.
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
