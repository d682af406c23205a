//! What can be seen of a game at one cycle.

use std::sync::Arc;

use super::run_state::Ended;
use super::stepper::{GameStepper, Phase};
use crate::compile::Compiled;
use crate::eval::{Machine, Verb};
use crate::game::{Outcome, Position};
use crate::inspect::{Explanation, Snapshot};
use crate::policy::PolicyRunner;
use crate::source::Result;

impl GameStepper {
    pub fn is_settling(&self) -> bool {
        matches!(self.phase, Phase::Showing { .. })
    }

    /// The seat whose policy's rules are running.
    pub fn thinker(&self) -> Option<usize> {
        if let Phase::Thinking { seat, .. } = self.phase { Some(seat) } else { None }
    }

    pub fn runner(&self, seat: usize) -> Option<&PolicyRunner> {
        self.players.get(seat)?.as_ref()?.runner.as_deref()
    }

    fn shown_machine(&self) -> Machine {
        let Phase::Showing { machine, steps, .. } = &self.phase else { return self.position.machine.clone() };
        let mut machine = Machine::clone(machine);
        steps.front().into_iter().for_each(|&(mark, _)| machine.memory.roll_back(mark, &machine.heap));
        machine
    }

    pub fn shown_position(&self) -> Position {
        Position { machine: self.shown_machine(), ..self.position.clone() }
    }

    pub fn snapshot_of_game(&self) -> Snapshot {
        let referee = Arc::clone(&self.position.referee);
        let mut machine = self.shown_machine();
        // So that a question can name the legal moves, as a policy can.
        for listed in self.position.legal.list.iter().filter(|_| !self.is_settling()) {
            machine.memory.assert(listed.kind, &listed.fields, &machine.heap);
        }
        Snapshot { program: Arc::clone(&referee.program), machine, cycle: None, referee: Some(referee) }
    }

    pub fn snapshot(&self) -> Snapshot {
        let (Phase::Thinking { policy_run, .. }, Some(runner)) =
            (&self.phase, self.thinker().and_then(|seat| self.runner(seat)))
        else {
            return self.snapshot_of_game();
        };
        Snapshot {
            program: Arc::clone(&runner.referee.program),
            machine: runner.machine.clone(),
            cycle: Some(policy_run.cycle.clone()),
            referee: Some(Arc::clone(&runner.referee)),
        }
    }

    /// The whole of a decision that has only just begun.
    pub fn explanation(&self) -> Result<Option<Explanation>> {
        let Phase::Thinking { seat, random, .. } = &self.phase else { return Ok(None) };
        let player = self.players[*seat].clone().filter(|_| !self.position.is_over());
        player
            .map(|player| crate::Player { random: random.clone(), ..player }.explain(&self.position))
            .transpose()
    }

    /// What has ended the decision.
    pub fn verdict(&self) -> Option<String> {
        let Phase::Thinking { policy_run, .. } = &self.phase else { return None };
        Some(match policy_run.move_scores.verdict? {
            (Verb::Choose, Some(place)) => {
                format!(
                    "another firing has chosen {}, which ends the decision",
                    self.position.export(&self.position.legal.list[place])
                )
            }
            (Verb::Halt, _) => Ended::Halt.to_string(),
            _ => "another firing has ended the decision".to_owned(),
        })
    }

    pub fn programs(&self) -> Vec<Arc<Compiled>> {
        let policies =
            (0..self.players.len()).filter_map(|seat| self.runner(seat)).map(|runner| &runner.referee);
        [&self.position.referee]
            .into_iter()
            .chain(policies)
            .map(|referee| Arc::clone(&referee.program))
            .collect()
    }

    pub fn weight(&self) -> usize {
        let runners = (0..self.players.len())
            .filter_map(|seat| self.runner(seat))
            .map(|runner| runner.machine.weight());
        let unshown = if let Phase::Showing { steps, .. } = &self.phase { steps.len() } else { 0 };
        self.position.machine.weight() + runners.sum::<usize>() + unshown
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

    pub fn result(&self) -> String {
        let seats = 0..self.position.referee.program.game().players.len();
        let with = |outcome| {
            seats
                .clone()
                .filter(|&seat| self.position.outcome(seat) == Some(outcome))
                .map(|seat| self.name(seat))
                .collect::<Vec<_>>()
        };
        match (&with(Outcome::Win)[..], &with(Outcome::Loss)[..]) {
            ([], []) => "it is drawn".to_owned(),
            ([], losers) => format!("{} lost", losers.join(" and ")),
            (winners, _) => format!("{} won", winners.join(" and ")),
        }
    }

    pub fn situation(&self) -> String {
        match (self.thinker(), self.position.is_over()) {
            _ if self.is_settling() => "the position is settling".to_owned(),
            (Some(seat), true) => {
                format!("{}, and {} is looking at the result", self.result(), self.title(seat))
            }
            (Some(seat), false) => format!("{} is deciding", self.title(seat)),
            (None, true) => Ended::GameOver(self.result()).to_string(),
            (None, false) if self.position.is_chance_due() => "chance is to move".to_owned(),
            (None, false) => format!("{} is to move", self.title(self.position.turn())),
        }
    }
}
