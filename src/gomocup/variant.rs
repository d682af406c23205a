//! Recognises Gomoku, and the size of board and the rule that it is played with.

use crate::compile::Owner;
use crate::game::Game;
use crate::value::Word;

/// The parameters of Gomoku that a manager chooses.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Variant {
    /// The number of rows, and of columns.
    pub size: usize,
    /// Whether a row of six or more fails to win.
    pub exactly_five: bool,
}

impl Variant {
    /// `None` unless the game is Gomoku, or an edited copy that has kept `cell` and `place`.
    pub fn of(game: &Game) -> Option<Self> {
        let model = &game.program().model;
        let exactly_five = model.constant_value("EXACTLY_FIVE", Owner::Base);
        let has_kind = |name| model.kind_named(name, Owner::Base).is_some();
        let is_gomoku = (game.name() == "gomoku" || exactly_five.is_some())
            && game.players().len() == 2
            && !game.0.has_chance()
            && has_kind("cell")
            && has_kind("place");
        if !is_gomoku {
            return None;
        }
        let size = model.constant_value("SIZE", Owner::Base)?.as_small()?.try_into().ok()?;
        Some(Self { size, exactly_five: exactly_five == Some(Word::TRUE) })
    }

    /// The settings that turn `default` into this variant. A parameter that need not change is left out,
    /// since a copy of the game may have made it a constant.
    pub fn settings(self, default: Self) -> Vec<(String, String)> {
        let mut settings = Vec::new();
        if self.size != default.size {
            settings.push(("SIZE".to_owned(), self.size.to_string()));
        }
        if self.exactly_five != default.exactly_five {
            settings.push(("EXACTLY_FIVE".to_owned(), self.exactly_five.to_string()));
        }
        settings
    }
}
