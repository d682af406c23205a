//! The mean of a series of numbers, and its standard error.

/// A running mean and variance, by Welford's method.
#[derive(Clone, Copy, Default)]
pub(crate) struct RunningMean {
    count: f64,
    sum: f64,
    squared_deviations: f64,
}

impl RunningMean {
    pub fn add(&mut self, value: f64) {
        let earlier_mean = self.mean();
        self.count += 1.0;
        self.sum += value;
        self.squared_deviations += (value - earlier_mean) * (value - self.mean());
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    pub fn standard_error(&self) -> f64 {
        if self.count < 2.0 {
            return 0.0;
        }
        let variance = self.squared_deviations.max(0.0) / (self.count - 1.0);
        (variance / self.count).sqrt()
    }
}
