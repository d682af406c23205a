//! Makes each board feature the twin of its function.

use std::cell::Cell;
use std::sync::Arc;

use super::board_features::{FEATURES, Feature};
use super::facts::board_of;
use super::simulator::State;
use crate::compile::{Model, Owner};
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::hooks::check::Reference;
use crate::hooks::hook::{Builder, Hook};
use crate::value::{KindId, Word};

thread_local! {
    /// The digest of the discs last read, and their state if they were settled. A policy asks for many
    /// features of one position, and reading its facts costs more than any of them.
    static LAST_READ: Cell<Option<(u128, Option<State>)>> = const { Cell::new(None) };
}

pub(super) fn hooks(reference: &Arc<Reference>) -> impl Iterator<Item = Hook> {
    FEATURES.iter().map(|&(name, feature)| {
        let builder = Builder::function(move |model, owner, _| FeatureTwin::new(model, owner, feature));
        Hook::new(&format!("drop7.{name}"), reference, builder)
    })
}

struct FeatureTwin {
    disc: KindId,
    feature: Feature,
}

impl FeatureTwin {
    fn new(model: &Model, owner: Owner, feature: Feature) -> Option<Self> {
        let disc = model.kind_named("disc", owner)?;
        // Only a game's own facts are sure to keep a digest.
        if model.game.is_none() || !model.kind(disc).is_positional() {
            return None;
        }
        Some(Self { disc, feature })
    }

    fn read(&self, machine: &Machine) -> Option<State> {
        let digest = machine.memory.table(self.disc).digest();
        if let Some((last_digest, state)) = LAST_READ.get()
            && last_digest == digest
        {
            return state;
        }
        let board = board_of(machine, self.disc);
        let state = board.is_settled().then_some(State { board, ..State::default() });
        LAST_READ.set(Some((digest, state)));
        state
    }
}

impl NativeFunction for FeatureTwin {
    fn call(&self, _: &Code, machine: &mut Machine, _: &[Word]) -> Result<Option<Word>, Fault> {
        let Some(state) = self.read(machine) else { return Ok(None) };
        Ok(Word::small((self.feature)(&state).into()))
    }
}
