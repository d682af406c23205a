//! Builds actions.

use super::ast::{Action, ActionForm};
use super::reader::{Pair, Parts, Reader, exact_capacity};
use super::{Parsed, Rule};

impl Reader<'_> {
    pub fn actions(&mut self, list: Pair) -> Parsed<Vec<Action>> {
        let span = self.span(&list);
        self.nested(1, span, |reader| {
            Parts::of(list)
                .map(|action| reader.action(Parts::of(action).any()))
                .collect::<Parsed<_>>()
                .map(exact_capacity)
        })
    }

    pub fn action_block(&mut self, block: Pair) -> Parsed<Vec<Action>> {
        self.actions(Parts::of(block).any())
    }

    fn action(&mut self, pair: Pair) -> Parsed<Action> {
        let span = self.tight_span(&pair);
        let mut parts = Parts::of(pair.clone());
        let mut operand = |reader: &mut Self| reader.expression(parts.required(Rule::expression));
        let form = match pair.as_rule() {
            Rule::assert_action => ActionForm::Assert(operand(self)?),
            Rule::derive_action => ActionForm::Derive(operand(self)?),
            Rule::retract_action => ActionForm::Retract(operand(self)?),
            Rule::modify_action => {
                let target = operand(self)?;
                let mut inside = Parts::of(parts.any());
                let changes = self.arguments(&mut inside)?;
                if let Some(over) = inside.next() {
                    return Err(self.error(self.span(&over), "expected `,` or `)`, found `for`"));
                }
                ActionForm::Modify(target, changes)
            }
            Rule::score_action => {
                let target = operand(self)?;
                let subtracts = parts.any().as_rule() == Rule::take_from;
                ActionForm::Score { target, subtracts, amount: self.expression(parts.any())? }
            }
            Rule::bare_fact => ActionForm::Bare(self.call(parts.any())?),
            Rule::binding => {
                let (shape, value) = self.binding(parts)?;
                ActionForm::Let(shape, value)
            }
            Rule::if_action => {
                let test = self.expressions(parts.required(Rule::strict_list))?;
                let then = self.action_block(parts.any())?;
                let otherwise = match parts.nth(1) {
                    None => Vec::new(),
                    Some(block) if block.as_rule() == Rule::action_block => self.action_block(block)?,
                    Some(chained) => vec![self.nested(1, span, |reader| reader.action(chained))?],
                };
                ActionForm::If(test, then, otherwise)
            }
            Rule::for_action => {
                let each = self.expressions(parts.required(Rule::strict_list))?;
                ActionForm::For(each, self.action_block(parts.any())?)
            }
            Rule::value_action => {
                ActionForm::Verb(self.name(&parts.any()), Some(self.expression(parts.any())?))
            }
            Rule::plain_action => ActionForm::Verb(self.name(&pair), None),
            other => unreachable!("{other:?} is not an action"),
        };
        Ok(Action { span, form })
    }
}
