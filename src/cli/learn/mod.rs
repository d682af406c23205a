//! `gatta evolve`, `gatta train` and `gatta tune`.

mod chart;
mod evolve;
mod files;
mod flags;
mod progress;
mod report;
mod train;
mod tune;
mod tune_curve;
mod tune_report;

pub(super) use evolve::Evolve;
pub(super) use train::Train;
pub(super) use tune::Tune;
