//! A mean with its standard error, as a report gives it.

use std::fmt;

use serde::Serialize;

use crate::Measure;
use crate::arena::RunningMean;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Mean {
    pub mean: f64,
    #[serde(rename = "se")]
    pub standard_error: f64,
}

impl From<&Measure> for Mean {
    fn from(measure: &Measure) -> Self {
        Self { mean: measure.mean, standard_error: measure.standard_error }
    }
}

impl From<RunningMean> for Mean {
    fn from(values: RunningMean) -> Self {
        Self { mean: values.mean(), standard_error: values.standard_error() }
    }
}

impl fmt::Display for Mean {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} ± {:.3}", self.mean, self.standard_error)
    }
}
