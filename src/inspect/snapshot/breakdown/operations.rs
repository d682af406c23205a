//! Splits the operators and the built-in functions.

use super::branch::{Branch, Split};
use super::scope::{Reading, Site};
use super::splitter::{Share, Splitter};
use crate::compile::ir::{Expr, Node};
use crate::eval::Builtin;
use crate::source::Result;
use crate::syntax::ast::Arithmetic;

impl<'m> Splitter<'m, '_> {
    pub fn split_operation(&mut self, site: &Site<'m>, share: Share) -> Result<Branch<'m>> {
        if is_addition(site.expr) && self.runner.reads_facts(site) {
            return self.split_addition(site, share.factor);
        }
        let mut numbers = Vec::new();
        let mut values = Vec::new();
        for operand in operands(site.expr) {
            let word = self.runner.value(&site.with(operand))?;
            let Some(number) = self.runner.machine.heap.as_number(word) else { continue };
            numbers.push((site.with(operand), number));
            if operand.constant().is_none() {
                values.push((operand, word));
            }
        }
        let mut branch = self.split_operands(site, &numbers, share)?;
        if branch.worked.is_none() && !values.is_empty() {
            branch.worked = self.runner.wording().text_with(site, &values, share.factor);
        }
        Ok(branch)
    }

    /// `numbers` are those of the operands that are numbers.
    fn split_operands(
        &mut self,
        site: &Site<'m>,
        numbers: &[(Site<'m>, f64)],
        share: Share,
    ) -> Result<Branch<'m>> {
        let Share { value, factor } = share;
        match (&site.expr.node, numbers) {
            // An index is not a quantity, so its terms would explain nothing.
            (Node::Builtin(Builtin::Item, _), _) => Ok(Branch::default()),
            _ if !self.runner.reads_facts(site) => Ok(Branch::default()),
            (Node::Arithmetic(Arithmetic::Multiply, ..), [(left, a), (right, b)]) => {
                let by_left = self.split_scaled(left, Share { value: *a, factor: factor * b }, right)?;
                let by_right = self.split_scaled(right, Share { value: *b, factor: factor * a }, left)?;
                let splits = [by_left, by_right].into_iter().flatten();
                Ok(splits.max_by_key(|branch| branch.parts.len()).unwrap_or_default())
            }
            (Node::Arithmetic(Arithmetic::Divide, ..), [(left, a), (right, b)])
                if self.runner.reads_facts(left) =>
            {
                Ok(self
                    .split_scaled(left, Share { value: *a, factor: factor / b }, right)?
                    .unwrap_or_default())
            }
            (Node::Builtin(Builtin::Abs, _), [(operand, a)]) => {
                self.split(operand, Share { value: *a, factor: factor * a.signum() })
            }
            (Node::Builtin(Builtin::Min | Builtin::Max, _), _) => {
                match numbers.iter().find(|(_, number)| *number == value) {
                    Some((operand, _)) => self.split(operand, share),
                    None => Ok(Branch::default()),
                }
            }
            _ => self.split_inputs(numbers),
        }
    }

    /// Splits one side of a `*` or a `/`, unless it reads no facts or counts for nothing.
    fn split_scaled(
        &mut self,
        side: &Site<'m>,
        share: Share,
        other: &Site<'m>,
    ) -> Result<Option<Branch<'m>>> {
        if share.factor == 0.0 || !self.runner.reads_facts(side) {
            return Ok(None);
        }
        let mut branch = self.split(side, share)?;
        branch.context.push(Reading::Value(other.clone()));
        Ok(Some(branch))
    }

    /// A leaf, whose inputs are those of its operands that can be split.
    fn split_inputs(&mut self, operands: &[(Site<'m>, f64)]) -> Result<Branch<'m>> {
        let mut inputs = Vec::new();
        for (operand, value) in operands {
            let input = self.split(operand, Share { value: *value, factor: 1.0 })?;
            if input.parts.is_empty() {
                inputs.extend(input.inputs);
            } else {
                inputs.push(input);
            }
        }
        Ok(Branch { inputs, ..Branch::default() })
    }

    /// One part for each operand of a run of `+` and `-`.
    fn split_addition(&mut self, site: &Site<'m>, factor: f64) -> Result<Branch<'m>> {
        let mut parts = Vec::new();
        let mut pending = vec![(site.expr, factor)];
        while let Some((expr, factor)) = pending.pop() {
            if let Node::Arithmetic(op, left, right) = &expr.node
                && is_addition(expr)
            {
                pending.push((right, if *op == Arithmetic::Add { factor } else { -factor }));
                pending.push((left, factor));
            } else if let Some(value) = self.runner.number(&site.with(expr))? {
                parts.push(self.split(&site.with(expr), Share { value, factor })?);
            }
        }
        Ok(Branch { split: Some(Split::Operands(site.expr.span)), parts, ..Branch::default() })
    }
}

fn is_addition(expr: &Expr) -> bool {
    matches!(expr.node, Node::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..))
}

/// The operands of an operator or a built-in function. Those of `TABLE[a][b]` are `TABLE`, `a` and `b`.
fn operands(expr: &Expr) -> Vec<&Expr> {
    match &expr.node {
        Node::Arithmetic(_, left, right) => vec![left, right],
        Node::Builtin(Builtin::Item, both) if matches!(both[0].node, Node::Builtin(Builtin::Item, _)) => {
            [operands(&both[0]), vec![&both[1]]].concat()
        }
        Node::Builtin(_, arguments) => arguments.iter().collect(),
        _ => Vec::new(),
    }
}
