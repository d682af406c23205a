//! `gatta lsp`.

use std::io::{self, IsTerminal};

use clap::Args;

use super::arguments::Shared;
use super::output::{Failure, Outcome, note};
use crate::load::Loader;
use crate::lsp::serve;

#[derive(Args)]
pub(super) struct Lsp {
    /// Changes nothing, since there is no other way to connect. Some editors add it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(self, shared: &Shared) -> Outcome {
        if io::stdin().is_terminal() {
            note("note: an editor starts this command, and talks to it on standard input. Ctrl-C ends it");
        }
        // The protocol asks for status 1 if the editor leaves without a shutdown.
        if serve(Loader::new().limits(shared.limits()))? { Ok(()) } else { Err(Failure::Reported(1)) }
    }
}
