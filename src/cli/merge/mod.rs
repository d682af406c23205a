//! `gatta merge`.

use super::arguments::Shared;
use super::output::Outcome;

#[derive(clap::Args)]
pub(super) struct Merge {}

impl Merge {
    pub fn execute(self, _: &Shared) -> Outcome {
        Err(crate::Error::usage("`merge` is not written yet").into())
    }
}
