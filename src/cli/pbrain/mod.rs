//! `gatta pbrain`.

use super::arguments::Shared;
use super::output::Outcome;

#[derive(clap::Args)]
pub(super) struct Pbrain {}

impl Pbrain {
    pub fn execute(self, _: &Shared) -> Outcome {
        Err(crate::Error::usage("`pbrain` is not written yet").into())
    }
}
