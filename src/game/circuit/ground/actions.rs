//! Turns actions into steps.
//!
//! An action sees the changes of those before it, so each starts with nothing supposed, and tests when its turn comes.

use super::expressions::stored;
use super::{Grounded, Grounder, Words, World};
use crate::compile::ir::{Action, Effect, Expr, Target};
use crate::eval::Verb;
use crate::game::circuit::gates::{Literal, Path};
use crate::game::circuit::{Atom, Step};
use crate::memory::Owner;
use crate::value::{KindId, View, Word};

/// Alternatives, each with its test.
type Branches = Vec<(Literal, Vec<Step>)>;

impl Grounder<'_> {
    pub(super) fn steps(&mut self, actions: &[Action], world: &World) -> Grounded<Vec<Step>> {
        let (world, mut steps) = (world.with_path(Path::new()), Vec::new());
        for (place, action) in actions.iter().enumerate() {
            let rest = &actions[place + 1..];
            let (mut branches, hazard) =
                self.guarded(|grounder| grounder.nested(|grounder| grounder.branches(action, rest, &world)))?;
            if hazard != Literal::FALSE {
                steps.push(Step::First(vec![(self.probe(hazard), vec![Step::Decline])]));
            }
            let is_loop = matches!(action.effect, Effect::For(..));
            let is_certain = |(test, _): &(Literal, _)| *test == Literal::TRUE;
            branches.truncate(
                branches.iter().position(is_certain).filter(|_| !is_loop).map_or(usize::MAX, |last| last + 1),
            );
            if branches.iter().all(is_certain) {
                steps.extend(branches.into_iter().flat_map(|(_, steps)| steps));
            } else {
                let branches = branches.into_iter().map(|(test, steps)| (self.probe(test), steps)).collect();
                steps.push(if is_loop { Step::Each(branches) } else { Step::First(branches) });
            }
            if matches!(action.effect, Effect::Let(..)) {
                break;
            }
        }
        Ok(steps)
    }

    /// The branches of a `let` include the actions that follow it.
    fn branches(&mut self, action: &Action, rest: &[Action], world: &World) -> Grounded<Branches> {
        let (operands, changes): (Vec<&Expr>, &[(Word, Expr)]) = match &action.effect {
            Effect::Let(shape, bound) => {
                let mut fitted = Vec::new();
                for (world, value) in self.worlds_of(bound, world)? {
                    match value {
                        Word::NOTHING => self.may_fail(&world.path),
                        _ => self.must_fit(shape, value, world, &mut fitted)?,
                    }
                }
                return self.in_each(fitted, rest);
            }
            Effect::If(test, then, otherwise) => {
                let matches = self.matches(test, world)?;
                let mut branches = self.in_each(matches, then)?;
                if branches.iter().all(|&(test, _)| test != Literal::TRUE) {
                    branches.push((Literal::TRUE, self.steps(otherwise, world)?));
                }
                return Ok(branches);
            }
            Effect::For(each, body) => {
                let matches = self.matches(each, world)?;
                return self.in_each(matches, body);
            }
            Effect::Assert(_, args) | Effect::Derive(_, args) | Effect::Signal(_, args) => {
                (args.iter().collect(), &[])
            }
            Effect::AssertValue(fact) | Effect::Retract(Target::Value(fact)) => (vec![fact], &[]),
            Effect::Retract(Target::Matched(..)) => (Vec::new(), &[]),
            Effect::Modify(Target::Value(fact), changes) => (vec![fact], changes),
            Effect::Modify(Target::Matched(..), changes) => (Vec::new(), changes),
        };
        let operands = operands.into_iter().chain(changes.iter().map(|(_, value)| value));
        let mut branches = Branches::new();
        for (path, values) in self.combinations(operands, world)? {
            let steps = self.simple_steps(&action.effect, &values, world).unwrap_or(vec![Step::Decline]);
            branches.push((self.beyond(world, &path), steps));
        }
        Ok(branches)
    }

    fn in_each(&mut self, worlds: Vec<World>, actions: &[Action]) -> Grounded<Branches> {
        worlds
            .iter()
            .map(|world| Ok((self.gates.all(world.path.iter().copied()), self.steps(actions, world)?)))
            .collect()
    }

    /// `None` for an error, and for what only the rules can do, such as printing.
    fn simple_steps(&mut self, effect: &Effect, values: &[Word], world: &World) -> Option<Vec<Step>> {
        Some(match effect {
            Effect::Assert(kind, _) => vec![Step::Assert(self.asserted(*kind, values)?)],
            Effect::AssertValue(_) => {
                let (kind, fields) = self.writable(values[0])?;
                vec![Step::Assert(self.asserted(kind, &fields)?)]
            }
            Effect::Retract(Target::Value(_)) => {
                let (kind, fields) = self.writable(values[0])?;
                self.universe.find(kind, &fields).map(Step::Retract).into_iter().collect()
            }
            Effect::Retract(target) => {
                let atom = self.target(target, values, world)?;
                vec![Step::Expect(atom), Step::Retract(atom)]
            }
            Effect::Modify(target, changes) => {
                let old = self.target(target, values, world)?;
                let (kind, mut fields) = (self.universe.get(old).kind, self.universe.get(old).fields.clone());
                for (&(field, _), &value) in changes.iter().zip(&values[values.len() - changes.len()..]) {
                    let name = field.is_symbol().then(|| self.machine.heap.text(field));
                    fields[name.map_or(Some(field.as_index()), |name| {
                        self.program.code.kind(kind).column(name)
                    })?] = value;
                }
                match self.asserted(kind, &fields)? {
                    new if new == old => vec![Step::Expect(old)],
                    new => vec![Step::Expect(old), Step::Retract(old), Step::Assert(new)],
                }
            }
            Effect::Signal(Verb::KeepTurn, _) => vec![Step::KeepTurn],
            Effect::Signal(Verb::Draw, _) => vec![Step::End(Verb::Draw, 0)],
            Effect::Signal(verb @ (Verb::Win | Verb::Lose), _) => {
                vec![Step::End(
                    *verb,
                    self.program.game().players.iter().position(|&player| player == values[0])?,
                )]
            }
            _ => return None,
        })
    }

    fn asserted(&mut self, kind: KindId, fields: &[Word]) -> Option<Atom> {
        let fields = stored(&self.program.code, &mut self.machine, kind, fields)?;
        self.universe.asserted(kind, &fields, &mut self.gates)
    }

    fn target(&mut self, target: &Target, values: &[Word], world: &World) -> Option<Atom> {
        match target {
            Target::Matched(kind, row) => {
                self.universe.note_change(*kind);
                Some(world.slots[*row as usize].as_index() as Atom)
            }
            Target::Value(_) => {
                self.writable(values[0]).and_then(|(kind, fields)| self.universe.find(kind, &fields))
            }
        }
    }

    /// The parts of a fact that an action is about to change.
    fn writable(&mut self, fact: Word) -> Option<(KindId, Words)> {
        let View::Fact(kind, _, fields) = self.machine.heap.view(fact) else { return None };
        self.program.code.kind(kind).protection(Owner::Base).is_none().then_some(())?;
        self.universe.note_change(kind);
        Some((kind, fields.into()))
    }
}
