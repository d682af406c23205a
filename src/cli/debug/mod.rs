//! `gatta debug`.

use super::arguments::Shared;
use super::output::Outcome;

#[derive(clap::Args)]
pub(super) struct Debug {}

impl Debug {
    pub fn execute(self, _: &Shared) -> Outcome {
        Err(crate::Error::usage("`debug` is not written yet").into())
    }
}
