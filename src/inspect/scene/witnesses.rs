//! The facts that make conditions true, wherever in them those are read.

use super::Scene;
use super::lens::{Lens, Start, as_forall, set};
use crate::compile::ir::{Condition, Expr, Node, Test};
use crate::compile::{RuleId, import_value};
use crate::error::Result;
use crate::value::{Fact, Value, Word};

/// How many matches of one aggregate or `forall` are followed.
const MOST_MATCHES: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Witness {
    Fact(Fact),
    /// A `not`, as it is written.
    Absence(String),
    /// An aggregate or a `forall`, as it is written, of which only the first matches are given.
    More(String),
}

impl Witness {
    pub fn fact(&self) -> Option<&Fact> {
        if let Self::Fact(fact) = self { Some(fact) } else { None }
    }
}

impl Scene {
    /// What a match of a rule rests on, apart from the facts of its own patterns.
    pub fn inner_witnesses(&mut self, rule: RuleId, values: &[(String, Value)]) -> Result<Vec<Witness>> {
        let program = std::sync::Arc::clone(&self.program);
        let (declared, mut lens) = (program.definition(rule), self.lens(rule));
        let (mut conditions, mut start) = (declared.conditions.clone(), Start::new());
        for &slot in declared.variables.iter().filter(|&&slot| declared.slots[slot as usize].row.is_none()) {
            if let Some((_, value)) =
                values.iter().find(|(name, _)| *name == declared.slots[slot as usize].name)
            {
                set(&mut start, slot, import_value(&program.model, &mut lens.machine.heap, value)?);
                lens.pin(&mut conditions, slot);
            }
        }
        let Some(found) = lens.matches(&[start], &conditions, &[], 1)?.pop() else { return Ok(Vec::new()) };
        let mut witnesses = Vec::new();
        for condition in &declared.conditions {
            lens.add_inner(&found.slots, condition, &mut witnesses)?;
        }
        Ok(witnesses)
    }
}

impl Lens<'_> {
    /// `slots` hold a match of `conditions`.
    pub fn witnesses(&mut self, slots: &[Word], conditions: &[Condition]) -> Result<Vec<Witness>> {
        let mut witnesses = Vec::new();
        self.add_all(slots, conditions, &mut witnesses).map(|()| witnesses)
    }

    fn add_all(&mut self, slots: &[Word], conditions: &[Condition], out: &mut Vec<Witness>) -> Result<()> {
        for condition in conditions {
            if let Some(pattern) = condition.pattern() {
                add(
                    out,
                    Witness::Fact(
                        self.machine.export(&self.program.code, self.fact(slots, pattern.kind, pattern.row)),
                    ),
                );
            }
            self.add_inner(slots, condition, out)?;
        }
        Ok(())
    }

    fn add_inner(&mut self, slots: &[Word], condition: &Condition, out: &mut Vec<Witness>) -> Result<()> {
        match &condition.test {
            Test::Pattern(_) => {}
            Test::Exists(inner) => drop(self.add_first(slots, inner, out)?),
            Test::Distinct { branches, outputs } => {
                for mut branch in branches.iter().cloned() {
                    outputs.iter().for_each(|&output| self.pin(&mut branch, output));
                    if self.add_first(slots, &branch, out)? {
                        break;
                    }
                }
            }
            Test::Not(inner) => match as_forall(inner) {
                Some((each, goal)) => self.add_each(slots, &[each, goal].concat(), condition.span, out)?,
                None => add(out, Witness::Absence(self.locate(condition.span).text())),
            },
            Test::Compare(_, a, b) => {
                [a, b].into_iter().try_for_each(|side| self.add_read_by(slots, side, out))?
            }
            Test::IsTrue(value) | Test::Let(_, value) | Test::Each { source: value, .. } => {
                self.add_read_by(slots, value, out)?
            }
        }
        Ok(())
    }

    /// Says whether there is a match.
    fn add_first(
        &mut self,
        slots: &[Word],
        conditions: &[Condition],
        out: &mut Vec<Witness>,
    ) -> Result<bool> {
        let found = self.matches(&[slots.to_vec()], conditions, &[], 1)?.pop();
        found.map_or(Ok(false), |found| self.add_all(&found.slots, conditions, out).map(|()| true))
    }

    fn add_each(
        &mut self,
        slots: &[Word],
        conditions: &[Condition],
        whole: crate::error::Span,
        out: &mut Vec<Witness>,
    ) -> Result<()> {
        let (found, before) =
            (self.matches(&[slots.to_vec()], conditions, &[], MOST_MATCHES + 1)?, out.len());
        found.iter().take(MOST_MATCHES).try_for_each(|found| self.add_all(&found.slots, conditions, out))?;
        if found.len() > MOST_MATCHES && out.len() > before {
            add(out, Witness::More(self.locate(whole).text()));
        }
        Ok(())
    }

    fn add_read_by(&mut self, slots: &[Word], expr: &Expr, out: &mut Vec<Witness>) -> Result<()> {
        match &expr.node {
            Node::Holds(inner)
            | Node::Aggregate(crate::eval::Aggregate::First, _, inner)
            | Node::If(inner, ..) => self.add_first(slots, inner, out).map(drop),
            Node::Aggregate(_, _, inner) => self.add_each(slots, inner, expr.span, out),
            Node::Arithmetic(_, a, b) | Node::Otherwise(a, b) => {
                [a, b].into_iter().try_for_each(|part| self.add_read_by(slots, part, out))
            }
            Node::Convert(inner, _) | Node::Member(inner, _) => self.add_read_by(slots, inner, out),
            Node::Builtin(_, parts) | Node::Fact(_, parts) => {
                parts.iter().try_for_each(|part| self.add_read_by(slots, part, out))
            }
            Node::Call(function, parts) => {
                parts.iter().try_for_each(|part| self.add_read_by(slots, part, out))?;
                let arguments =
                    self.matches(&[slots.to_vec()], &[], parts, 1)?.pop().map(|found| found.outputs);
                match arguments.zip(self.enter(*function)) {
                    Some((arguments, (mut inside, body))) => inside.add_read_by(&arguments, body, out),
                    None => Ok(()),
                }
            }
            Node::Block(lets, value) => {
                let lets = lets.iter().map(|(shape, bound)| Condition {
                    test: Test::Let(shape.clone(), bound.clone()),
                    span: bound.span,
                });
                let lets: Vec<Condition> = lets.collect();
                let Some(found) = self.matches(&[slots.to_vec()], &lets, &[], 1)?.pop() else {
                    return Ok(());
                };
                self.add_all(&found.slots, &lets, out)?;
                self.add_read_by(&found.slots, value, out)
            }
            Node::Constant(_)
            | Node::Variable(_)
            | Node::Random(_)
            | Node::Ask(..)
            | Node::Position
            | Node::Native
            | Node::After { .. } => Ok(()),
        }
    }
}

fn add(witnesses: &mut Vec<Witness>, witness: Witness) {
    if !witnesses.contains(&witness) {
        witnesses.push(witness);
    }
}
