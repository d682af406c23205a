//! Finds what a comparison with an aggregate says about a variable that is not bound yet.
//!
//! In `item(?v), ?v == max(...)`, the `max` can be worked out first, and the item looked up by it. The comparison is
//! still tested in its turn. If the aggregate changes while the plan waits, the change starts a plan of its own.

use super::assembler::Emitter;
use super::free_variables::Part;
use super::safety::is_safe_value;
use crate::compile::Polarity;
use crate::compile::ir::{Condition, Expr, Node, RuleDef, Slot, Test};
use crate::eval::{Builtin, Op, Operand, SubqueryId};
use crate::syntax::ast::Comparison;
use crate::value::Word;

/// `variable op value`, which holds in every match unless the value is missing.
pub(super) struct Narrowing<'m> {
    pub variable: Slot,
    pub op: Comparison,
    /// The variables that the value needs.
    pub needs: Vec<Slot>,
    value: &'m Expr,
    /// The subquery, if `value` stands for a `not` or an `exists`.
    extreme: Option<SubqueryId>,
    /// Whether the value is a list, whose first item is meant.
    is_first_item: bool,
}

impl<'m> Emitter<'m> {
    pub fn narrowings(&self, rule: &'m RuleDef) -> Vec<Narrowing<'m>> {
        let mut found = Vec::new();
        for condition in rule.conditions.iter().filter(|_| self.is_for_a_program) {
            match &condition.test {
                Test::Compare(op, a, b) if *op != Comparison::NotEqual => {
                    found.extend(self.by_comparison(rule, a, *op, b));
                    found.extend(self.by_comparison(rule, b, op.reversed(), a));
                }
                Test::Not(inner) => found.extend(self.by_extreme(inner, Comparison::negated)),
                Test::Exists(inner) => found.extend(self.by_extreme(inner, std::convert::identity)),
                _ => {}
            }
        }
        found
    }

    fn by_comparison(
        &self,
        rule: &RuleDef,
        side: &Expr,
        op: Comparison,
        value: &'m Expr,
    ) -> Option<Narrowing<'m>> {
        let variable = side.variable()?;
        let reads = self.nested_reads(rule, |visitor| value.visit(Polarity::Both, visitor)).reads;
        let is_quick = |id: SubqueryId| {
            let subquery = self.subqueries.get(id);
            subquery.view.is_some() || subquery.walked.is_some()
        };
        let is_usable = !reads.is_empty()
            && reads.iter().all(|read| read.subquery.as_ref().is_some_and(|subquery| is_quick(subquery.id)))
            && is_safe_value(value, self.model);
        let needs = Part { conditions: &[], value: Some(value) }.free_variables();
        is_usable.then_some(Narrowing { variable, op, needs, value, extreme: None, is_first_item: false })
    }

    fn by_extreme(&self, inner: &[Condition], sense: fn(Comparison) -> Comparison) -> Option<Narrowing<'m>> {
        let id = self.subqueries.of_conditions(inner)?;
        let subquery = self.subqueries.get(id);
        let extreme = subquery.extreme.as_ref()?;
        let mut op = sense(extreme.op).reversed();
        let mut side = &extreme.outer;
        let mut is_first_item = false;
        // Lists that differ later may start alike.
        if let (Node::Builtin(Builtin::List, items), Node::Aggregate(_, item, _)) =
            (&side.node, &extreme.aggregate.node)
            && matches!(&item.node, Node::Builtin(Builtin::List, items) if !items.is_empty())
        {
            side = items.first()?;
            op = if op.is_upper_bound() { Comparison::AtMost } else { Comparison::AtLeast };
            is_first_item = true;
        }
        let needs = subquery.key.clone();
        Some(Narrowing {
            variable: side.variable()?,
            op,
            needs,
            value: &extreme.aggregate,
            extreme: Some(id),
            is_first_item,
        })
    }

    /// Writes the code for a narrowing's value.
    pub fn narrowing_value(&mut self, narrowing: &Narrowing<'m>) -> Operand {
        if narrowing.extreme.is_none() {
            return self.value(narrowing.value);
        }
        let to = self.temporary();
        self.with_temporaries(|emitter| emitter.cached_aggregate(narrowing.extreme, narrowing.value, to));
        if narrowing.is_first_item {
            let zero = self.constant(Word::index(0));
            let args = self.args([Operand::register(to), zero]);
            self.push(Op::Builtin { function: Builtin::Item, to, args });
        }
        Operand::register(to)
    }
}
