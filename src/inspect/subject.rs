//! The policy under audit: all that it might do in a position, given what it remembers.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::audit::Budget;
use crate::compile::Lasts;
use crate::engine::EventSink;
use crate::eval::{ScriptedDraws, Stream};
use crate::game::Position;
use crate::policy::{Player, PolicyRunner};
use crate::source::{Error, Result};
use crate::value::{Heap, KindId, Word};

/// The policy's facts that outlast a decision, oldest first.
pub(super) type State = Rc<[(KindId, Vec<Word>)]>;

/// A move's place, or `None` for resigning, and the state that the policy is left in.
pub(super) type Reply = (Option<usize>, State);

/// One mind serves every line, so that its `memo` functions stay warm.
pub(super) struct Subject {
    runner: PolicyRunner,
    lasting: Vec<KindId>,
    /// Holds the states' values, which the mind's own heap may sweep away.
    archive: Heap,
    /// The state that the mind is in.
    pub state: State,
}

impl Subject {
    /// `None` for the player `random`, which has no rules.
    pub fn new(player: &Player) -> Result<Option<Self>> {
        let Some(mut runner) = player.runner.as_deref().cloned() else { return Ok(None) };
        if runner.machine.random.was_used() {
            let name = player.policy.name();
            return Err(Error::load(format!("`{name}` cannot be audited: its `init` calls `random`")));
        }
        runner.machine.script = Some(ScriptedDraws::default());
        let model = &runner.referee.program.model;
        let lasting = model.kinds_where(|kind| kind.lasts > Lasts::Decision);
        let archive = model.heap.clone();
        let mut subject = Self { runner, lasting, archive, state: Rc::new([]) };
        subject.note_state()?;
        Ok(Some(subject))
    }

    /// Decides from each state, once for each way that the policy's own draws can fall.
    pub fn replies(
        &mut self,
        position: &Position,
        states: &[State],
        budget: &mut Budget,
    ) -> Result<Vec<Reply>> {
        let mut replies = IndexSet::<Reply, FxBuildHasher>::default();
        let ties = self.runner.referee.policy().ties;
        let mut unused = Stream::new(&[]);
        for state in states {
            loop {
                self.enter(state)?;
                let steps = self.runner.machine.steps;
                let mut firings = 0;
                let mut silence = EventSink::default();
                let move_scores =
                    self.runner
                        .think(position, position.turn(), &mut unused, &mut silence, |_, _| firings += 1)?;
                self.note_state()?;
                let finalists = move_scores.finalists(ties);
                replies.extend(finalists.is_empty().then(|| (None, Rc::clone(&self.state))));
                replies.extend(finalists.into_iter().map(|place| (Some(place), Rc::clone(&self.state))));
                let handled = firings + position.legal.list.len() + self.state.len();
                budget.spend(self.runner.machine.steps - steps, handled)?;
                if !self.runner.machine.script.as_mut().is_some_and(ScriptedDraws::advance) {
                    break;
                }
            }
        }
        Ok(replies.into_iter().collect())
    }

    fn enter(&mut self, state: &State) -> Result<()> {
        if *state != self.state {
            let machine = &mut self.runner.machine;
            self.lasting.iter().for_each(|&kind| machine.memory.clear(kind, &machine.heap));
            for (kind, fields) in state.iter() {
                let fields = copy(fields, &self.archive, &mut machine.heap)?;
                machine.assert(*kind, &fields)?;
            }
            self.state = Rc::clone(state);
        }
        Ok(())
    }

    fn note_state(&mut self) -> Result<()> {
        let memory = &self.runner.machine.memory;
        let heap = &self.runner.machine.heap;
        let mut facts = memory.facts_of(&self.lasting);
        facts.sort_by_key(|&fact| memory.tag(fact));
        let archived =
            |fact| copy(memory.fields(fact), heap, &mut self.archive).map(|copy| (fact.kind, copy));
        let state: State = facts.into_iter().map(archived).collect::<Result<_>>()?;
        if state != self.state {
            self.state = state;
        }
        Ok(())
    }
}

fn copy(fields: &[Word], from: &Heap, into: &mut Heap) -> Result<Vec<Word>> {
    Ok(fields.iter().map(|&field| into.import(from, field)).collect::<Result<_, _>>()?)
}
