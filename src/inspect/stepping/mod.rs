//! A program's run or a game, one cycle at a time. Rule tests and the debugger's session are both built on it.

#[cfg(feature = "cli")]
mod debugger_view;
#[cfg(feature = "cli")]
mod edits;
#[cfg(feature = "cli")]
mod ended;
mod event_log;
#[cfg(feature = "cli")]
mod recorded;
mod run_config;
mod run_state;
mod step;
mod stepper;
mod view;

#[cfg(feature = "cli")]
pub(crate) use edits::Input;
#[cfg(feature = "cli")]
pub(crate) use ended::{EndReason, StepResult};
#[cfg(feature = "cli")]
pub(crate) use run_config::Preparation;
pub(crate) use run_config::RunConfig;
pub(crate) use run_state::RunState;
#[cfg(feature = "cli")]
pub(crate) use step::{SeatEvents, Step};
#[cfg(feature = "cli")]
pub(super) use stepper::RESIGN;
pub(crate) use stepper::{GameStepper, Phase};
