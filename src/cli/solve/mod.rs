//! `gatta solve`.

use super::arguments::Shared;
use super::output::Outcome;

#[derive(clap::Args)]
pub(super) struct Solve {}

impl Solve {
    pub fn execute(self, _: &Shared) -> Outcome {
        Err(crate::Error::usage("`solve` is not written yet").into())
    }
}
