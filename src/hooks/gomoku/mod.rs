//! The twins of Gomoku, and of the functions that `weights` calls for every cell, and the hooks of `threats`.

mod arguments;
mod engine;
mod grid;
mod playout;
mod stones;
mod threats;
mod twin;
mod vacancies;

use super::Hook;
use crate::eval::{Code, Fault, Machine, NativeFunction};
use crate::value::Word;
use grid::{Grid, Ray};

const GAME: &str = include_str!("written_against.rules");
const WEIGHTS: &str = include_str!("weights_written_against.rules");

pub(super) fn hooks() -> Vec<Hook> {
    let mut hooks = vec![
        Hook::native_game("gomoku", GAME, Grid::new),
        function("gomoku.joined", |grid, machine, arguments| {
            Some(Word::index(grid.joined(&machine.memory, Ray::from_arguments(arguments)?)))
        }),
        function("gomoku.is_blocked_four", |grid, machine, arguments| {
            Some(Word::bool(grid.is_blocked_four(&machine.memory, Ray::from_arguments(arguments)?)))
        }),
        function("gomoku.makes_five", |grid, machine, arguments| {
            let &[row, col, stone] = arguments else { return None };
            Some(Word::bool(grid.makes_five(&machine.memory, [row.as_small()?, col.as_small()?], stone)))
        }),
    ];
    hooks.extend(threats::hooks());
    hooks
}

type Body = fn(&Grid, &Machine, &[Word]) -> Option<Word>;

struct Function(Grid, Body);

fn function(name: &str, body: Body) -> Hook {
    Hook::native_function(name, &[GAME, WEIGHTS], move |model, owner| {
        Some(Function(Grid::seen_by(model, owner)?, body))
    })
}

impl NativeFunction for Function {
    fn call(&self, _: &Code, machine: &mut Machine, arguments: &[Word]) -> Result<Option<Word>, Fault> {
        Ok((self.1)(&self.0, machine, arguments))
    }
}
