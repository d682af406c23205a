//! Builds a `board`.

use super::ast::{Board, BoardLine};
use super::builder::{AstBuilder, Children, Parsed};
use super::grammar::{Pair, Rule};

impl AstBuilder<'_> {
    pub fn board(&mut self, mut children: Children) -> Parsed<Board> {
        let mut axes = Vec::new();
        while let Some(axis) = children.optional(Rule::axis) {
            let mut children = Children::of(axis);
            let variable = self.name(&children.expect_next());
            let values = self.expression(children.required(Rule::expression))?;
            axes.push((variable, values));
        }
        let mut lines = Vec::new();
        for line in children {
            let conditions = match clause_value(&line, Rule::over) {
                Some(list) => self.expressions(list)?,
                None => Vec::new(),
            };
            lines.push((self.board_line(line)?, conditions));
        }
        Ok(Board { axes, lines })
    }

    fn board_line(&mut self, line: Pair) -> Parsed<BoardLine> {
        let mut children = Children::of(line.clone());
        Ok(match line.as_rule() {
            Rule::show => BoardLine::Show {
                text: self.expression(children.required(Rule::expression))?,
                colour: self.optional_expression(clause_value(&line, Rule::colour))?,
                times: clause_value(&line, Rule::times).map(|variable| self.name(&variable)),
            },
            Rule::play => BoardLine::Play(self.call(children.required(Rule::call))?),
            Rule::caption => BoardLine::Caption(self.expression(children.required(Rule::expression))?),
            _ => BoardLine::Pause(self.names(children)),
        })
    }
}

/// What follows the keyword in an optional clause of a line, such as `red` in `colour red`.
fn clause_value<'i>(line: &Pair<'i>, rule: Rule) -> Option<Pair<'i>> {
    let clause = Children::of(line.clone()).find(|child| child.as_rule() == rule)?;
    Children::of(clause).nth(1)
}
