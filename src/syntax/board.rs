//! Builds a `board`.

use super::ast::{Board, BoardLine};
use super::reader::{Pair, Parts, Reader};
use super::{Parsed, Rule};

impl Reader<'_> {
    pub fn board(&mut self, mut parts: Parts) -> Parsed<Board> {
        let mut axes = Vec::new();
        while let Some(axis) = parts.optional(Rule::axis) {
            let mut parts = Parts::of(axis);
            axes.push((self.name(&parts.any()), self.expression(parts.required(Rule::expression))?));
        }
        let mut lines = Vec::new();
        for line in parts {
            let conditions = self.tail(&line, Rule::over).map(|list| self.expressions(list)).transpose()?;
            lines.push((self.board_line(line)?, conditions.unwrap_or_default()));
        }
        Ok(Board { axes, lines })
    }

    fn board_line(&mut self, line: Pair) -> Parsed<BoardLine> {
        let mut parts = Parts::of(line.clone());
        Ok(match line.as_rule() {
            Rule::show => BoardLine::Show {
                text: self.expression(parts.required(Rule::expression))?,
                colour: self.tail(&line, Rule::colour).map(|colour| self.expression(colour)).transpose()?,
                times: self.tail(&line, Rule::times).map(|variable| self.name(&variable)),
            },
            Rule::play => BoardLine::Play(self.call(parts.required(Rule::call))?),
            Rule::caption => BoardLine::Caption(self.expression(parts.required(Rule::expression))?),
            _ => BoardLine::Pause(self.names(parts)),
        })
    }

    /// What follows the keyword of a line's optional clause.
    fn tail<'i>(&self, line: &Pair<'i>, clause: Rule) -> Option<Pair<'i>> {
        Parts::of(Parts::of(line.clone()).find(|part| part.as_rule() == clause)?).nth(1)
    }
}
