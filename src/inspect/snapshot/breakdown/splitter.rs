//! Splits an expression into terms that add up to it.

use std::rc::Rc;

use super::branch::{Branch, Split};
use super::runner::Runner;
use super::scope::{Origin, Reading, Scope, Site};
use crate::compile::ir::{Condition, Expr, FunctionDef, FunctionId, Node, Slot};
use crate::compile::{Compiled, Polarity, Visit};
use crate::eval::{Aggregate, Builtin, Machine};
use crate::inspect::bindings::Bindings;
use crate::source::Result;
use crate::value::Word;

/// After this many expressions, the terms that are left are not split.
const MAX_VISITS: usize = 300_000;

/// Nor is an expression that lies this far inside others, counting those of the callers.
const MAX_DEPTH: usize = 100;

/// Makes the tree of terms, by the distributive law.
///
/// It walks down an expression as an interpreter would, and carries the *factor* by which the expressions
/// above multiply this one. A `+`, a `-`, a `sum`, a `count` or a `mean` has a part for each operand or item.
/// A `*`, a `/`, an `abs` or a sign changes the factor. A call, a variable, an `if`, a `min` or a `max` is
/// whatever gave its value. Anything else is a leaf, and so is what reads no facts.
///
/// Every value comes from the machine. Parts are kept only if they add up.
pub(super) struct Splitter<'m, 'a> {
    pub runner: Runner<'m, 'a>,
    visits: usize,
    depth: usize,
}

/// An expression's value, and what multiplies that in the whole evaluation.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub value: f64,
    pub factor: f64,
}

impl<'m, 'a> Splitter<'m, 'a> {
    pub fn new(program: &'m Compiled, machine: &'a mut Machine) -> Self {
        Self { runner: Runner::new(program, machine), visits: 0, depth: 0 }
    }

    /// The tree of a call that has this value.
    pub fn split_call(
        &mut self,
        function: FunctionId,
        arguments: &[Word],
        value: f64,
        factor: f64,
    ) -> Result<Branch<'m>> {
        let function = &self.runner.program.model.functions[function.index()];
        let Some(body) = body_in_rules(function) else {
            return Ok(Branch { value: value * factor, is_native: true, ..Branch::default() });
        };
        let mut scope = Scope::new(function);
        for (index, &argument) in arguments.iter().enumerate() {
            scope.bind(Slot::new(index), argument, Origin::Given);
        }
        self.split(&Site { expr: body, scope: Rc::new(scope) }, Share { value, factor })
    }

    pub fn split(&mut self, site: &Site<'m>, share: Share) -> Result<Branch<'m>> {
        let mut branch = Branch::default();
        if self.visits < MAX_VISITS && self.depth < MAX_DEPTH {
            self.visits += 1;
            self.depth += 1;
            branch = self.split_node(site, share)?;
            self.depth -= 1;
        }
        branch.value = share.value * share.factor;
        if branch.split.is_some() && !branch.adds_up() {
            branch.split = None;
            branch.parts.clear();
        }
        // These are known by the expression inside them that gave the value.
        let is_wrapper = matches!(
            site.expr.node,
            Node::If(..) | Node::Block(..) | Node::Convert(..) | Node::Otherwise(..)
        );
        if !is_wrapper || branch.span.is_none() {
            branch.text = self.runner.wording().text(site, share.factor);
            branch.span = Some(site.expr.span);
        }
        branch.site = Some(site.clone());
        Ok(branch)
    }

    fn split_node(&mut self, site: &Site<'m>, share: Share) -> Result<Branch<'m>> {
        match &site.expr.node {
            Node::Convert(inner, _) => self.split(&site.with(inner), share),
            Node::Otherwise(first, fallback) => {
                let has_value = self.runner.value(&site.with(first))? != Word::NOTHING;
                self.split(&site.with(if has_value { first } else { fallback }), share)
            }
            Node::Block(lets, value) => {
                let scope = self.runner.scope_of_block(site, lets)?;
                self.split(&Site { expr: value, scope }, share)
            }
            Node::If(test, then, otherwise) => match self.runner.matches(site, test, then, 1)?.pop() {
                Some((slots, _)) => self.split_match(site, test, slots, then, share),
                None => self.split(&site.with(otherwise), share),
            },
            Node::Variable(slot) => match site.scope.origin(*slot) {
                Some(Origin::Value(source)) => self.split(source, share),
                _ => Ok(Branch::default()),
            },
            Node::Call(function, arguments) => {
                let function = &self.runner.program.model.functions[function.index()];
                let Some(body) = body_in_rules(function) else {
                    return Ok(Branch { is_native: true, ..Branch::default() });
                };
                let scope = self.runner.scope_of_call(site, function, arguments)?;
                self.split(&Site { expr: body, scope }, share)
            }
            Node::Aggregate(aggregate, item, conditions) if self.runner.reads_facts(site) => {
                self.split_aggregate(site, *aggregate, item, conditions, share)
            }
            Node::Builtin(Builtin::Negate, operands) => {
                self.split(&site.with(&operands[0]), Share { value: -share.value, factor: -share.factor })
            }
            Node::Arithmetic(..) | Node::Builtin(..) => self.split_operation(site, share),
            _ => Ok(Branch::default()),
        }
    }

    /// Splits `item`, for one match of the conditions of an `if` or an aggregate.
    fn split_match(
        &mut self,
        whole: &Site<'m>,
        conditions: &'m [Condition],
        slots: Vec<Word>,
        item: &'m Expr,
        share: Share,
    ) -> Result<Branch<'m>> {
        let scope = self.runner.scope_of_match(whole, conditions, slots);
        let mut branch = self.split(&Site { expr: item, scope: Rc::clone(&scope) }, share)?;
        branch.context.insert(0, Reading::Match(conditions, scope));
        Ok(branch)
    }

    fn split_aggregate(
        &mut self,
        site: &Site<'m>,
        aggregate: Aggregate,
        item: &'m Expr,
        conditions: &'m [Condition],
        Share { value: total, mut factor }: Share,
    ) -> Result<Branch<'m>> {
        let max = if aggregate == Aggregate::First { 1 } else { MAX_VISITS };
        let matches = self.runner.matches(site, conditions, item, max)?;
        if aggregate == Aggregate::Mean {
            factor /= matches.len() as f64;
        }
        let is_sum = matches!(aggregate, Aggregate::Count | Aggregate::Sum | Aggregate::Mean);
        let mut parts = Vec::new();
        for (slots, word) in matches {
            let Some(value) = self.runner.machine.heap.as_number(word) else { continue };
            let share = Share { value, factor };
            if !is_sum && value == total {
                return self.split_match(site, conditions, slots, item, share);
            }
            if !is_sum || value == 0.0 {
                continue;
            }
            let mut part = self.split_match(site, conditions, slots, item, share)?;
            if aggregate == Aggregate::Count {
                part.text = "a match".to_owned();
                part.site = None;
            }
            if let Some(Reading::Match(_, scope)) = part.context.first() {
                part.matched = self.runner.matched(conditions, scope);
                part.bindings = self.unshown_bindings(site, conditions, scope, &part);
            }
            parts.push(part);
        }
        let split = if is_sum { Some(Split::Items(site.expr.span)) } else { None };
        Ok(Branch { split, parts, ..Branch::default() })
    }

    /// The variables of an aggregate's match that no pattern binds, and that an item's text does not show.
    fn unshown_bindings(
        &self,
        whole: &Site,
        conditions: &[Condition],
        scope: &Scope,
        item: &Branch,
    ) -> Bindings {
        let mut shown = Vec::new();
        if let Some(site) = &item.site {
            site.expr.visit(Polarity::Both, &mut |part, _| match part {
                Visit::Expr(expr) if Some(expr.span) == item.span => shown = expr.variables(),
                _ => {}
            });
        }
        let sources = &self.runner.program.model.sources;
        let mut bindings = Bindings::new();
        for slot in
            conditions.iter().filter(|condition| condition.pattern().is_none()).flat_map(Condition::bound)
        {
            let info = &scope.function.slots[slot.index()];
            // An inlined query has variables of its own.
            let is_written_here =
                !info.name.is_empty() && sources.locate(whole.expr.span).holds(&sources.locate(info.span));
            if is_written_here && !shown.contains(&slot) && scope.source(slot).is_none() {
                let value = self.runner.machine.heap.export_start(scope.slots[slot.index()]);
                bindings.push((info.name.clone(), value));
            }
        }
        bindings
    }
}

/// `None` for a network, and for a `native` function that has no body.
fn body_in_rules(function: &FunctionDef) -> Option<&Expr> {
    let body = function.body.as_ref()?;
    let mut is_native = false;
    body.visit(Polarity::Both, &mut |part, _| {
        is_native |= matches!(part, Visit::Expr(Expr { node: Node::Native, .. }));
    });
    if is_native { None } else { Some(body) }
}
