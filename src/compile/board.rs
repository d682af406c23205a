//! What a `board` declares. Each of its lines becomes functions of a square.

use super::RuleId;
use super::ir::FunctionId;
use super::lower::Lowerer;
use super::resolver::Resolver;
use crate::source::{Diagnostic, did_you_mean};
use crate::syntax::ast::{self, BoardLine, Declaration, Item};
use crate::value::{KindId, Type, Word};

const LONGEST_AXIS: usize = 256;

/// Its functions all take a row's value, a column's value, and a third that only reading uses.
#[derive(Clone)]
pub(crate) struct BoardModel {
    pub title: String,
    pub rows: AxisModel,
    pub columns: AxisModel,
    pub shows: Vec<Show>,
    pub plays: Vec<Play>,
    /// Each gives a list of lines.
    pub captions: Vec<FunctionId>,
    pub pauses: Vec<RuleId>,
}

#[derive(Clone)]
pub(crate) struct AxisModel {
    /// With its `?`. It is empty for the one row of a board that names only columns.
    pub name: String,
    pub values: Vec<Word>,
    pub ty: Type,
}

#[derive(Clone)]
pub(crate) struct Show {
    /// Gives `[text, colour, times]`, with `false` for what is left out, or no value.
    pub draw: FunctionId,
    pub is_pile: bool,
    /// For a line that can be read back: the facts that it draws now, and the facts that it
    /// could draw. Both give lists of `[text, fact, ...]`. A variable that has too many values to
    /// try takes that of the third argument.
    pub inverse: Option<[FunctionId; 2]>,
}

#[derive(Clone)]
pub(crate) struct Play {
    pub kind: KindId,
    /// The fields of the move that this line names.
    pub fields: Vec<usize>,
    /// Gives a list of lists of their values.
    pub values: FunctionId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Colour {
    Red,
    Orange,
    Yellow,
    Green,
    Cyan,
    Blue,
    Magenta,
    White,
    Grey,
}

impl Colour {
    pub const NAMED: [(&str, Self); 9] = [
        ("red", Self::Red),
        ("orange", Self::Orange),
        ("yellow", Self::Yellow),
        ("green", Self::Green),
        ("cyan", Self::Cyan),
        ("blue", Self::Blue),
        ("magenta", Self::Magenta),
        ("white", Self::White),
        ("grey", Self::Grey),
    ];
}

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
        let mut axes = declared.axes.iter().map(|axis| self.axis(axis)).collect::<Option<Vec<_>>>()?;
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
        for (line, conditions) in &declared.lines {
            let owner = self.owner;
            let span = declared.axes[0].0.span;
            let lowerer = Lowerer::new(self, owner);
            match line {
                BoardLine::Show { text, colour, times } => board.shows.push(
                    lowerer.on_square(&board, span).show(text, colour.as_ref(), times.as_ref(), conditions),
                ),
                BoardLine::Play(call) => {
                    board.plays.extend(lowerer.on_square(&board, span).play(call, conditions))
                }
                BoardLine::Caption(text) => board.captions.push(lowerer.caption(text, conditions)),
                BoardLine::Pause(rules) => {
                    board.pauses.extend(rules.iter().flat_map(|name| self.rules_named(name)))
                }
            }
        }
        Some(board)
    }

    fn axis(&mut self, (name, written): &(ast::Name, ast::Expr)) -> Option<AxisModel> {
        let list = self.constant_of(written, &Type::list_of(Type::Any), "an axis of a board", self.owner)?;
        let values = self.model.heap.parts(list).to_vec();
        if values.is_empty() || values.len() > LONGEST_AXIS {
            self.error(
                written.span,
                format!("an axis has from 1 to {LONGEST_AXIS} values, not {}", values.len()),
            );
        }
        let ty = super::constants::type_of(list, &self.model.heap).item();
        Some(AxisModel { name: name.text.clone(), values, ty })
    }

    fn rules_named(&mut self, name: &ast::Name) -> Vec<RuleId> {
        let names = || self.model.rules.iter().map(|rule| rule.name.as_str());
        let rules: Vec<RuleId> =
            names().zip(0..).filter(|(known, _)| *known == name.text).map(|(_, rule)| RuleId(rule)).collect();
        if rules.is_empty() {
            let help = did_you_mean(&name.text, names());
            self.report(
                name.span,
                Diagnostic::error(format!("there is no rule `{}`", name.text)).maybe_help(help),
            );
        }
        rules
    }
}
