//! Resolves a `board` declaration.

use super::resolver::Resolver;
use crate::compile::lower::{Lowerer, type_of};
use crate::compile::{AxisModel, BoardModel, RuleId};
use crate::source::Diagnostic;
use crate::syntax::ast::{self, BoardLine, Declaration, Item};
use crate::value::{Type, Word};

const MAX_AXIS_LENGTH: usize = 256;

impl Resolver<'_> {
    pub fn define_boards(&mut self, declarations: &[Declaration]) {
        for declaration in declarations {
            let Item::Board(board) = &declaration.item else { continue };
            let span = board.axes[0].0.span;
            if self.model.game.is_none() {
                self.error(span, "only a game or a policy has a board");
            } else if self.model.boards[self.owner as usize].is_some() {
                self.error(span, "another board is declared already");
            } else {
                self.model.boards[self.owner as usize] = self.board(board, &declaration.doc);
            }
        }
    }

    fn board(&mut self, declared: &ast::Board, doc: &str) -> Option<BoardModel> {
        self.check_distinct(declared.axes.iter().map(|(name, _)| name));
        let mut axes =
            declared.axes.iter().map(|(name, values)| self.axis(name, values)).collect::<Option<Vec<_>>>()?;
        let one_row = AxisModel { name: String::new(), values: vec![Word::index(1)], ty: Type::Int };
        let mut board = BoardModel {
            title: doc.lines().next().unwrap_or("").to_owned(),
            columns: axes.pop()?,
            rows: axes.pop().unwrap_or(one_row),
            shows: Vec::new(),
            plays: Vec::new(),
            captions: Vec::new(),
            pauses: Vec::new(),
        };
        let owner = self.owner;
        let span = declared.axes[0].0.span;
        for (line, conditions) in &declared.lines {
            match line {
                BoardLine::Show { text, colour, times } => {
                    let lowerer = Lowerer::new(self, owner).on_square(&board, span);
                    board.shows.push(lowerer.show(text, colour.as_ref(), times.as_ref(), conditions));
                }
                BoardLine::Play(call) => {
                    let lowerer = Lowerer::new(self, owner).on_square(&board, span);
                    if let Some(play) = lowerer.play(call, conditions) {
                        board.plays.push(play);
                    }
                }
                BoardLine::Caption(text) => {
                    board.captions.push(Lowerer::new(self, owner).caption(text, conditions))
                }
                BoardLine::Pause(names) => {
                    for name in names {
                        board.pauses.extend(self.rules_named(name));
                    }
                }
            }
        }
        Some(board)
    }

    fn axis(&mut self, name: &ast::Name, written: &ast::Expr) -> Option<AxisModel> {
        let list = self.constant_of(written, &Type::list_of(Type::Any), "an axis of a board", self.owner)?;
        let values = self.model.heap.parts(list).to_vec();
        if values.is_empty() || values.len() > MAX_AXIS_LENGTH {
            let message = format!("an axis has from 1 to {MAX_AXIS_LENGTH} values, not {}", values.len());
            self.error(written.span, message);
        }
        let ty = type_of(list, &self.model.heap).item();
        Some(AxisModel { name: name.text.clone(), values, ty })
    }

    /// Several rules can have one name if they are moves.
    fn rules_named(&mut self, name: &ast::Name) -> Vec<RuleId> {
        let mut found = Vec::new();
        for (index, rule) in self.model.rules.iter().enumerate() {
            if rule.name == name.text {
                found.push(RuleId::new(index));
            }
        }
        if found.is_empty() {
            let known = self.model.rules.iter().map(|rule| rule.name.as_str());
            let error = Diagnostic::error(format!("there is no rule `{}`", name.text));
            self.report(name.span, error.suggesting(&name.text, known));
        }
        found
    }
}
