//! What can be seen of a game at one cycle.

use std::sync::Arc;

use super::stepper::{GameStepper, Phase};
use crate::eval::{Machine, Verb};
use crate::inspect::explanation::Explanation;
use crate::inspect::questions::HALTED;
use crate::inspect::snapshot::Snapshot;
use crate::policy::{Player, PolicyRunner};
use crate::source::Result;

impl GameStepper {
    pub fn is_settling(&self) -> bool {
        matches!(self.phase, Phase::Settling { .. })
    }

    /// The seat whose policy's rules are running.
    pub fn deciding_seat(&self) -> Option<usize> {
        if let Phase::Deciding { seat, .. } = self.phase { Some(seat) } else { None }
    }

    pub fn runner(&self, seat: usize) -> Option<&PolicyRunner> {
        self.players.get(seat)?.as_ref()?.runner.as_deref()
    }

    /// The game's facts as they are before the next step.
    pub(super) fn shown_machine(&self) -> Machine {
        let Phase::Settling { machine, steps, .. } = &self.phase else {
            return self.position.machine.clone();
        };
        let mut machine = Machine::clone(machine);
        if let Some(&(mark, _)) = steps.front() {
            machine.memory.roll_back(mark, &machine.heap);
        }
        machine
    }

    pub fn snapshot_of_game(&self) -> Snapshot {
        let legal_moves = if self.is_settling() { &[] } else { &self.position.legal.list[..] };
        Snapshot::of_game(&self.position.referee, self.shown_machine(), legal_moves)
    }

    /// The deciding policy's facts, which include the game's; or else only the game's.
    pub fn snapshot(&self) -> Snapshot {
        if let Phase::Deciding { seat, policy_run, .. } = &self.phase
            && let Some(runner) = self.runner(*seat)
        {
            let hides_anything = self.position.referee.hides_anything();
            return Snapshot {
                program: Arc::clone(&runner.referee.program),
                machine: runner.machine.clone(),
                cycle: Some(policy_run.cycle.clone()),
                referee: Some(Arc::clone(&runner.referee)),
                whole: hides_anything.then(|| Arc::new(self.position.machine.clone())),
            };
        }
        self.snapshot_of_game()
    }

    /// A copy of the player whose decision is under way, which must have only just begun, as it was before that.
    pub fn decider(&self) -> Option<Player> {
        let Phase::Deciding { seat, random, .. } = &self.phase else { return None };
        if self.position.is_over() {
            return None;
        }
        Some(Player { random: random.clone(), ..self.players[*seat].clone()? })
    }

    /// Explains that decision, without the lines of its search.
    pub fn explanation(&self) -> Result<Option<Explanation>> {
        let Some(player) = self.decider() else { return Ok(None) };
        Ok(Some(player.explain_decision(&self.position)?.explanation))
    }

    /// What has ended the decision, in words, if a rule has.
    pub fn ending(&self) -> Option<String> {
        let Phase::Deciding { policy_run, .. } = &self.phase else { return None };
        Some(match policy_run.move_scores.verdict? {
            (Verb::Choose, Some(index)) => {
                let chosen = self.position.export(&self.position.legal.list[index]);
                format!("another firing has chosen {chosen}, which ends the decision")
            }
            (Verb::Halt, _) => HALTED.to_owned(),
            _ => "another firing has ended the decision".to_owned(),
        })
    }

    pub fn name(&self, seat: usize) -> String {
        let program = &self.position.referee.program;
        program.model.heap.text(program.game().players[seat]).to_owned()
    }

    /// As in "x (block)".
    pub fn title(&self, seat: usize) -> String {
        let player = self.players.get(seat).and_then(Option::as_ref);
        format!("{} ({})", self.name(seat), player.map_or("human", |player| player.policy.name()))
    }
}
