//! The policy under audit: all that it might do in a position, given what it remembers.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::budget::Budget;
use crate::compile::Lifetime;
use crate::engine::EventSink;
use crate::eval::{ScriptedDraws, Stream};
use crate::game::Position;
use crate::policy::{Player, PolicyRunner};
use crate::source::{Error, Result};
use crate::value::{Heap, KindId, Word};

/// The policy's facts that outlast a decision, oldest first.
pub(super) type PolicyState = Rc<[(KindId, Vec<Word>)]>;

/// One thing that the policy might do.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Reply {
    /// The index of a legal move, or `None` for resigning.
    pub chosen: Option<usize>,
    /// The state that the policy is left in.
    pub state: PolicyState,
}

pub(super) struct AuditedPlayer {
    /// One runner serves every line, so that the results of its `memo` functions are kept.
    runner: PolicyRunner,
    /// The kinds of fact that outlast a decision.
    lasting: Vec<KindId>,
    /// Holds the values of every state, since the runner's own heap may collect them as garbage.
    archive: Heap,
    /// The state that the runner is in.
    pub state: PolicyState,
}

impl AuditedPlayer {
    /// `None` for the player `random`, which has no rules.
    pub fn new(player: &Player) -> Result<Option<Self>> {
        let Some(mut runner) = player.runner.as_deref().cloned() else { return Ok(None) };
        if runner.machine.random.was_used() {
            let name = player.policy.name();
            return Err(Error::load(format!("`{name}` cannot be audited: its `init` calls `random`")));
        }
        if runner.referee.policy().needs_guesses {
            let name = player.policy.name();
            return Err(Error::load(format!("`{name}` cannot be audited: it looks ahead on random guesses")));
        }
        runner.machine.script = Some(ScriptedDraws::default());
        let model = &runner.referee.program.model;
        let lasting = model.kinds_where(|kind| kind.lasts > Lifetime::Decision);
        let archive = model.heap.clone();
        let mut audited = Self { runner, lasting, archive, state: Rc::new([]) };
        audited.save_state()?;
        Ok(Some(audited))
    }

    /// Decides from each state, once for each way that the policy's own draws can fall.
    pub fn replies(
        &mut self,
        position: &Position,
        states: &[PolicyState],
        budget: &mut Budget,
    ) -> Result<Vec<Reply>> {
        let mut replies = IndexSet::<Reply, FxBuildHasher>::default();
        let ties = self.runner.referee.policy().ties;
        let seat = position.turn();
        // The script supplies every draw.
        let mut unused_stream = Stream::new(&[]);
        for state in states {
            loop {
                self.restore_state(state)?;
                let steps_before = self.runner.machine.steps;
                let mut firings = 0;
                let mut sink = EventSink::default();
                let scores =
                    self.runner
                        .score_moves(position, seat, &mut unused_stream, &mut sink, |_, _| firings += 1)?;
                self.save_state()?;
                let finalists = scores.finalists(ties);
                if finalists.is_empty() {
                    replies.insert(Reply { chosen: None, state: Rc::clone(&self.state) });
                }
                for index in finalists {
                    replies.insert(Reply { chosen: Some(index), state: Rc::clone(&self.state) });
                }
                let items = firings + position.legal.list.len() + self.state.len();
                budget.spend(self.runner.machine.steps - steps_before, items)?;
                let has_other_draws = self.runner.machine.script.as_mut().is_some_and(ScriptedDraws::advance);
                if !has_other_draws {
                    break;
                }
            }
        }
        Ok(replies.into_iter().collect())
    }

    fn restore_state(&mut self, state: &PolicyState) -> Result<()> {
        if *state == self.state {
            return Ok(());
        }
        let machine = &mut self.runner.machine;
        for &kind in &self.lasting {
            machine.memory.clear(kind, &machine.heap);
        }
        for (kind, fields) in state.iter() {
            let fields = copy(fields, &self.archive, &mut machine.heap)?;
            machine.assert(*kind, &fields)?;
        }
        self.state = Rc::clone(state);
        Ok(())
    }

    fn save_state(&mut self) -> Result<()> {
        let machine = &self.runner.machine;
        let mut facts = machine.memory.facts_of(&self.lasting);
        facts.sort_by_key(|&fact| machine.memory.tag(fact));
        let mut state = Vec::with_capacity(facts.len());
        for fact in facts {
            state.push((fact.kind, copy(machine.memory.fields(fact), &machine.heap, &mut self.archive)?));
        }
        // An unchanged state keeps its allocation, which many branches share.
        if *state != *self.state {
            self.state = state.into();
        }
        Ok(())
    }
}

fn copy(fields: &[Word], from: &Heap, into: &mut Heap) -> Result<Vec<Word>> {
    Ok(fields.iter().map(|&field| into.import(from, field)).collect::<Result<_, _>>()?)
}
