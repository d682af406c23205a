//! `gatta play`.

use clap::Args;

use super::arguments::Shared;
use super::output::Outcome;
use crate::error::Error;

#[derive(Args)]
pub(super) struct Play {}

impl Play {
    pub fn execute(self, _: &Shared) -> Outcome {
        Err(Error::usage("`play` is not written yet").into())
    }
}
