//! Builds actions.

use super::ast::{Action, ActionForm};
use super::builder::{AstBuilder, Children, Parsed, exact_capacity};
use super::grammar::{Pair, Rule};

impl AstBuilder<'_> {
    pub fn actions(&mut self, list: Pair) -> Parsed<Vec<Action>> {
        let span = self.span(&list);
        self.nested(1, span, |builder| {
            let mut actions = Vec::new();
            for action in Children::of(list) {
                actions.push(builder.action(Children::of(action).expect_next())?);
            }
            Ok(exact_capacity(actions))
        })
    }

    pub fn action_block(&mut self, block: Pair) -> Parsed<Vec<Action>> {
        self.actions(Children::of(block).expect_next())
    }

    fn action(&mut self, pair: Pair) -> Parsed<Action> {
        let span = self.tight_span(&pair);
        let mut children = Children::of(pair.clone());
        let mut operand = |builder: &mut Self| builder.expression(children.required(Rule::expression));
        let form = match pair.as_rule() {
            Rule::assert_action => ActionForm::Assert(operand(self)?),
            Rule::derive_action => ActionForm::Derive(operand(self)?),
            Rule::retract_action => ActionForm::Retract(operand(self)?),
            Rule::modify_action => {
                let target = operand(self)?;
                let mut arguments = Children::of(children.expect_next());
                let changes = self.arguments(&mut arguments)?;
                if let Some(over) = arguments.next() {
                    return Err(self.error(self.span(&over), "expected `,` or `)`, found `for`"));
                }
                ActionForm::Modify(target, changes)
            }
            Rule::score_action => {
                let target = operand(self)?;
                let subtracts = children.expect_next().as_rule() == Rule::take_from;
                ActionForm::Score { target, subtracts, amount: self.expression(children.expect_next())? }
            }
            Rule::bare_fact => ActionForm::Bare(self.call(children.expect_next())?),
            Rule::do_action => ActionForm::Do(self.call(children.required(Rule::call))?),
            Rule::binding => {
                let (shape, value) = self.binding(children)?;
                ActionForm::Let(shape, value)
            }
            Rule::if_action => {
                let test = self.expressions(children.required(Rule::strict_list))?;
                let then = self.action_block(children.expect_next())?;
                children.optional(Rule::kw_else);
                let otherwise = match children.next() {
                    None => Vec::new(),
                    Some(block) if block.as_rule() == Rule::action_block => self.action_block(block)?,
                    Some(chained) => vec![self.nested(1, span, |builder| builder.action(chained))?],
                };
                ActionForm::If(test, then, otherwise)
            }
            Rule::for_action => {
                let conditions = self.expressions(children.required(Rule::strict_list))?;
                ActionForm::For(conditions, self.action_block(children.expect_next())?)
            }
            Rule::value_action => ActionForm::Verb(
                self.name(&children.expect_next()),
                Some(self.expression(children.expect_next())?),
            ),
            Rule::plain_action => ActionForm::Verb(self.name(&pair), None),
            other => unreachable!("{other:?} is not an action"),
        };
        Ok(Action { span, form })
    }
}
