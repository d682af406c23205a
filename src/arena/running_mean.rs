//! The mean of a series of numbers, and its standard error.

/// A running mean and variance, by Welford's method.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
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

    /// The two series as one.
    #[cfg(feature = "cli")]
    pub fn merged(self, other: Self) -> Self {
        let count = self.count + other.count;
        let between = (self.mean() - other.mean()).powi(2) * self.count * other.count / count.max(1.0);
        let squared_deviations = self.squared_deviations + other.squared_deviations + between;
        Self { count, sum: self.sum + other.sum, squared_deviations }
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
