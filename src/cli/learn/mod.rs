//! `gatta evolve` and `gatta train`.

mod chart;
mod evolve;
mod files;
mod flags;
mod progress;
mod report;
mod train;

pub(super) use evolve::Evolve;
pub(super) use train::Train;
