//! The facts that the truth of some conditions depends on, wherever in the conditions they are read.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Snapshot;
use super::evaluator::{Evaluator, PartialMatch, as_forall, compared, set};
use crate::compile::ir::{Condition, Expr, FunctionId, Node, Shape, Test};
use crate::compile::{Compiled, Polarity, RuleId, Summaries, Visit};
use crate::data::import_value;
use crate::eval::Aggregate;
use crate::source::{Location, Result, Span};
use crate::value::{Fact, Value, Word};

/// How many matches of one aggregate or `forall` are followed.
const MAX_MATCHES: usize = 12;
/// How many calls of functions are followed in all.
const MAX_CALLS: usize = 100;

/// One part of a match's why-provenance.
///
/// The witnesses are the facts that a part of the conditions matched, and those that kept a part from matching.
/// Any fact whose removal could change the result is among them, unless a [`Witness::More`] stands for it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Witness {
    Fact(Fact),
    /// A `not`, as it is written.
    Absence(String),
    /// An aggregate, a `forall` or a call, as it is written, of which only the first facts are given.
    More(String),
}

impl Witness {
    pub fn fact(&self) -> Option<&Fact> {
        if let Self::Fact(fact) = self { Some(fact) } else { None }
    }
}

struct Collector {
    found: Vec<Witness>,
    summaries: Summaries,
    /// Each function that has been followed, with its arguments.
    calls: FxHashSet<(FunctionId, Vec<Word>)>,
}

impl Collector {
    fn new(evaluator: &Evaluator) -> Self {
        Self { found: Vec::new(), summaries: Summaries::new(evaluator.model), calls: FxHashSet::default() }
    }

    fn add(&mut self, witness: Witness) {
        if !self.found.contains(&witness) {
            self.found.push(witness);
        }
    }

    fn reads_facts<'a>(&self, walk: impl FnOnce(&mut dyn FnMut(Visit<'a>, Polarity))) -> bool {
        !self.summaries.of(walk).kinds.is_empty()
    }

    /// Whether removing a fact could give the condition a match that it lacks.
    fn can_be_blocked(&self, condition: &Condition) -> bool {
        let reads = self.summaries.of(|visitor| condition.visit(Polarity::Positive, visitor));
        reads.kinds.iter().any(|&(_, polarity)| polarity != Polarity::Positive)
    }
}

/// The rule of a program that is written at a location.
pub(crate) fn rule_at(program: &Compiled, location: &Location) -> Option<RuleId> {
    let is_in_file = |span| Arc::ptr_eq(&program.code.sources.locate(span).source, &location.source);
    program.rules_where(|rule| rule.span.range() == location.range && is_in_file(rule.span)).pop()
}

impl Snapshot {
    /// What the match with these values depends on, apart from the facts of its own patterns.
    pub fn inner_witnesses(&mut self, rule: &Location, values: &[(String, Value)]) -> Result<Vec<Witness>> {
        let Some(rule) = rule_at(&self.program, rule) else { return Ok(Vec::new()) };
        let program = Arc::clone(&self.program);
        let declared = program.definition(rule);
        let mut evaluator = self.evaluator(rule);
        let mut conditions = declared.conditions.clone();
        let mut start = PartialMatch::new();
        for &slot in &declared.variables {
            let info = &declared.slots[slot.index()];
            if info.row.is_none()
                && let Some((_, value)) = values.iter().find(|(name, _)| *name == info.name)
            {
                set(&mut start, slot, import_value(&program.model, &mut evaluator.machine.heap, value)?);
                evaluator.pin(&mut conditions, slot);
            }
        }
        let Some(found) = evaluator.first_match(&start, &conditions)? else {
            return Ok(Vec::new());
        };
        let mut collector = Collector::new(&evaluator);
        for condition in &declared.conditions {
            evaluator.add_inner(&found, condition, &mut collector)?;
        }
        Ok(collector.found)
    }

    /// What the first match of a rule depends on. `None` if it has none.
    pub fn witnesses_of_a_match(&mut self, rule: RuleId) -> Result<Option<Vec<Witness>>> {
        let program = Arc::clone(&self.program);
        let conditions = &program.definition(rule).conditions;
        let mut evaluator = self.evaluator(rule);
        let Some(found) = evaluator.first_match(&[], conditions)? else {
            return Ok(None);
        };
        evaluator.witnesses(&found, conditions).map(Some)
    }
}

impl Evaluator<'_> {
    /// `slots` hold a match of `conditions`.
    pub fn witnesses(&mut self, slots: &[Word], conditions: &[Condition]) -> Result<Vec<Witness>> {
        let mut collector = Collector::new(self);
        self.add_all(slots, conditions, &mut collector)?;
        Ok(collector.found)
    }

    /// The facts that an expression's value depends on.
    pub fn witnesses_of_value(&mut self, slots: &[Word], expr: &Expr) -> Result<Vec<Witness>> {
        let mut collector = Collector::new(self);
        self.add_read_by(slots, expr, &mut collector)?;
        Ok(collector.found)
    }

    fn add_all(&mut self, slots: &[Word], conditions: &[Condition], out: &mut Collector) -> Result<()> {
        for condition in conditions {
            if let Some(pattern) = condition.pattern() {
                let fact = self.fact(slots, pattern.kind, pattern.row);
                out.add(Witness::Fact(self.machine.export(&self.program.code, fact)));
            }
            self.add_inner(slots, condition, out)?;
        }
        Ok(())
    }

    /// Adds the witnesses of a condition that holds, apart from the fact of its own pattern.
    fn add_inner(&mut self, slots: &[Word], condition: &Condition, out: &mut Collector) -> Result<()> {
        match &condition.test {
            Test::Exists(inner) => {
                self.add_first(slots, inner, out)?;
            }
            Test::Distinct { branches, outputs } => {
                for mut branch in branches.iter().cloned() {
                    for &output in outputs {
                        self.pin(&mut branch, output);
                    }
                    if self.add_first(slots, &branch, out)?.is_some() {
                        break;
                    }
                }
            }
            Test::Not(inner) => {
                match as_forall(inner) {
                    Some((each, goal)) => {
                        self.add_each(slots, &[each, goal].concat(), None, condition.span, out)?
                    }
                    None => out.add(Witness::Absence(self.locate(condition.span).text())),
                }
                self.add_blockers(slots, inner, out)?;
            }
            _ => self.add_operands(slots, condition, out)?,
        }
        Ok(())
    }

    /// Adds what the expressions of a pattern, a comparison or a binding read.
    fn add_operands(&mut self, slots: &[Word], condition: &Condition, out: &mut Collector) -> Result<()> {
        let operands: Vec<Expr> = match &condition.test {
            Test::Pattern(pattern) => compared(pattern),
            Test::Compare(_, a, b) => vec![a.clone(), b.clone()],
            Test::Let(Shape::Equal(wanted), value)
            | Test::Each { shape: Shape::Equal(wanted), source: value, .. } => {
                vec![wanted.clone(), value.clone()]
            }
            Test::IsTrue(value) | Test::Let(_, value) | Test::Each { source: value, .. } => {
                vec![value.clone()]
            }
            Test::Not(_) | Test::Exists(_) | Test::Distinct { .. } => Vec::new(),
        };
        self.add_read_by_each(slots, &operands, out)
    }

    /// Adds the facts that keep conditions from having more matches than they have.
    fn add_blockers(&mut self, slots: &[Word], conditions: &[Condition], out: &mut Collector) -> Result<()> {
        for (index, condition) in conditions.iter().enumerate() {
            if !out.can_be_blocked(condition) {
                continue;
            }
            let mut reaching = conditions[..index].to_vec();
            if condition.bound().is_empty() && condition.pattern().is_none() {
                reaching.push(Condition { test: Test::Not(vec![condition.clone()]), span: condition.span });
            }
            let partials = self.matches(&[slots.to_vec()], &reaching, &[], MAX_MATCHES + 1)?;
            for partial in partials.iter().take(MAX_MATCHES) {
                match &condition.test {
                    Test::Not(inner) => {
                        self.add_first(&partial.slots, inner, out)?;
                    }
                    Test::Exists(inner) => self.add_blockers(&partial.slots, inner, out)?,
                    Test::Distinct { branches, .. } => {
                        for branch in branches {
                            self.add_blockers(&partial.slots, branch, out)?;
                        }
                    }
                    _ => self.add_operands(&partial.slots, condition, out)?,
                }
            }
            if partials.len() > MAX_MATCHES {
                out.add(Witness::More(self.locate(condition.span).text()));
            }
        }
        Ok(())
    }

    /// Adds the witnesses of the first match, and gives that match.
    fn add_first(
        &mut self,
        slots: &[Word],
        conditions: &[Condition],
        out: &mut Collector,
    ) -> Result<Option<PartialMatch>> {
        let Some(found) = self.first_match(slots, conditions)? else { return Ok(None) };
        self.add_all(&found, conditions, out)?;
        Ok(Some(found))
    }

    /// Adds the witnesses of the first few matches, and what `item` reads in each. `whole` is the span of it all.
    fn add_each(
        &mut self,
        slots: &[Word],
        conditions: &[Condition],
        item: Option<&Expr>,
        whole: Span,
        out: &mut Collector,
    ) -> Result<()> {
        let matches = self.matches(&[slots.to_vec()], conditions, &[], MAX_MATCHES + 1)?;
        for found in matches.iter().take(MAX_MATCHES) {
            self.add_all(&found.slots, conditions, out)?;
            if let Some(item) = item {
                self.add_read_by(&found.slots, item, out)?;
            }
        }
        if matches.len() > MAX_MATCHES {
            out.add(Witness::More(self.locate(whole).text()));
        }
        Ok(())
    }

    fn add_read_by_each(&mut self, slots: &[Word], exprs: &[Expr], out: &mut Collector) -> Result<()> {
        for expr in exprs {
            self.add_read_by(slots, expr, out)?;
        }
        Ok(())
    }

    /// Adds the facts that an expression reads.
    fn add_read_by(&mut self, slots: &[Word], expr: &Expr, out: &mut Collector) -> Result<()> {
        if !out.reads_facts(|visitor| expr.visit(Polarity::Both, visitor)) {
            return Ok(());
        }
        match &expr.node {
            Node::Holds(inner) => {
                if self.add_first(slots, inner, out)?.is_none() {
                    self.add_blockers(slots, inner, out)?;
                }
                Ok(())
            }
            Node::If(test, then, otherwise) => {
                let found = self.add_first(slots, test, out)?;
                self.add_blockers(slots, test, out)?;
                match found {
                    Some(found) => self.add_read_by(&found, then, out),
                    None => self.add_read_by(slots, otherwise, out),
                }
            }
            Node::Aggregate(Aggregate::First, item, inner) => {
                if let Some(found) = self.add_first(slots, inner, out)? {
                    self.add_read_by(&found, item, out)?;
                }
                self.add_blockers(slots, inner, out)
            }
            Node::Aggregate(_, item, inner) => {
                self.add_each(slots, inner, Some(item), expr.span, out)?;
                self.add_blockers(slots, inner, out)
            }
            Node::Otherwise(first, fallback) => {
                self.add_read_by(slots, first, out)?;
                if self.values(slots, std::slice::from_ref(first))?.contains(&Word::NOTHING) {
                    self.add_read_by(slots, fallback, out)?;
                }
                Ok(())
            }
            Node::Arithmetic(_, a, b) => {
                self.add_read_by(slots, a, out)?;
                self.add_read_by(slots, b, out)
            }
            Node::Convert(inner, _) | Node::Member(inner, _) => self.add_read_by(slots, inner, out),
            Node::Builtin(_, parts) | Node::Fact(_, parts) => self.add_read_by_each(slots, parts, out),
            Node::Call(function, parts) => {
                self.add_read_by_each(slots, parts, out)?;
                self.add_call(slots, *function, parts, expr.span, out)
            }
            Node::Block(lets, value) => {
                let mut bindings = Vec::new();
                for (shape, bound) in lets {
                    bindings
                        .push(Condition { test: Test::Let(shape.clone(), bound.clone()), span: bound.span });
                }
                match self.add_first(slots, &bindings, out)? {
                    Some(found) => self.add_read_by(&found, value, out),
                    None => self.add_blockers(slots, &bindings, out),
                }
            }
            // What `after` reads is in another position.
            Node::After { chosen, .. } => self.add_read_by(slots, chosen, out),
            Node::Constant(_)
            | Node::Variable(_)
            | Node::Random(_)
            | Node::Ask(..)
            | Node::AskFor(..)
            | Node::Position
            | Node::Native => Ok(()),
        }
    }

    fn add_call(
        &mut self,
        slots: &[Word],
        function: FunctionId,
        parts: &[Expr],
        call: Span,
        out: &mut Collector,
    ) -> Result<()> {
        if out.summaries.function(function).kinds.is_empty() {
            return Ok(());
        }
        if out.calls.len() >= MAX_CALLS {
            out.add(Witness::More(self.locate(call).text()));
            return Ok(());
        }
        let arguments = self.values(slots, parts)?;
        if arguments.contains(&Word::NOTHING) || !out.calls.insert((function, arguments.clone())) {
            return Ok(());
        }
        match self.enter(function, MAX_CALLS) {
            Some((mut inside, body)) => inside.add_read_by(&arguments, body, out),
            None => Ok(()),
        }
    }

    fn values(&mut self, slots: &[Word], exprs: &[Expr]) -> Result<Vec<Word>> {
        let found = self.matches(&[slots.to_vec()], &[], exprs, 1)?.pop();
        Ok(found.map_or(vec![Word::NOTHING], |found| found.outputs))
    }
}
