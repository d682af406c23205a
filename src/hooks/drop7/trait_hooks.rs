//! Makes each trait the twin of its function.

use std::cell::Cell;

use super::facts::board_of;
use super::simulator::State;
use super::traits::TRAITS;
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::hooks::Hook;
use crate::value::{KindId, Word};

const SOURCES: [&str; 2] =
    [include_str!("written_against.rules"), include_str!("traits_written_against.rules")];

thread_local! {
    /// The digest of the discs last read, and their state if they were settled. A policy asks for many
    /// traits of one position, and reading its facts costs more than any of them.
    static LAST_READ: Cell<Option<(u128, Option<State>)>> = const { Cell::new(None) };
}

pub(super) fn hooks() -> impl Iterator<Item = Hook> {
    TRAITS.iter().map(|&(name, measure)| {
        Hook::native_function(&format!("drop7.{name}"), &SOURCES, move |model, owner| {
            let disc = model.kind_named("disc", owner)?;
            // Only a game's own facts are sure to keep a digest.
            (model.game.is_some() && model.kind(disc).is_positional()).then_some(Twin { disc, measure })
        })
    })
}

struct Twin {
    disc: KindId,
    measure: fn(&State) -> i32,
}

impl Twin {
    fn read(&self, machine: &Machine) -> Option<State> {
        let digest = machine.memory.table(self.disc).digest();
        if let Some((_, state)) = LAST_READ.get().filter(|&(last, _)| last == digest) {
            return state;
        }
        let board = board_of(machine, self.disc);
        let state = board.is_settled().then_some(State { board, ..State::default() });
        LAST_READ.set(Some((digest, state)));
        state
    }
}

impl NativeFunction for Twin {
    fn call(&self, _: &Code, machine: &mut Machine, _: &[Word]) -> Result<Option<Word>, Fault> {
        Ok(self.read(machine).and_then(|state| Word::small((self.measure)(&state).into())))
    }
}
