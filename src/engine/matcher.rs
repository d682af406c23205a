//! What the cycle needs of a matcher.

use super::{Activation, Births, MatchHistory};
use crate::compile::{Compiled, ModuleId};
use crate::eval::Machine;
use crate::source::Result;

/// Keeps the conflict set: the activations that hold and have not fired.
///
/// Every matcher must give the same activations in the same order. An activation that has fired is not
/// given again while it goes on holding, which is called refraction.
pub(super) trait Matcher {
    /// Matches every rule against the facts that are there at the start.
    fn start(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()>;

    /// Conflict resolution: the activation that the strategy puts first, among those of the module in `focus` and
    /// of the rules outside any module.
    fn select(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        focus: Option<ModuleId>,
    ) -> Result<Option<&Activation>>;

    /// Whether any rule of a module has an activation that has not fired.
    fn has_waiting(&mut self, program: &Compiled, machine: &mut Machine, module: ModuleId) -> Result<bool>;

    /// Takes the selected activation out of the conflict set, and records it as the support of the
    /// facts that it derived.
    fn mark_fired(&mut self, program: &Compiled, machine: &mut Machine);

    /// Takes the selected activation out without its firing. Returns the cycle in which it began to hold.
    fn skip(&mut self, program: &Compiled, machine: &mut Machine) -> u64;

    /// Truth maintenance: retracts the derived facts that the changes on the trail left without support.
    fn withdraw(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()>;

    /// Brings the conflict set up to date with the changes on the trail, and commits them.
    fn update(&mut self, program: &Compiled, machine: &mut Machine, cycle: u64) -> Result<()>;

    /// How many matches it stores.
    fn match_count(&self) -> usize;

    /// From now on, remembers all that [`history`](Self::history) needs. No rule may have fired yet.
    fn keep_history(&mut self);

    /// `is_up_to_date` is false if the last `update` or `select` failed.
    fn history(&self, program: &Compiled, machine: &mut Machine, is_up_to_date: bool) -> MatchHistory;

    /// In place of `start`, goes on from the history of a matcher that had the same facts after `cycle` firings.
    fn restore(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        history: MatchHistory,
        births: &Births,
        cycle: u64,
    ) -> Result<()>;
}
