//! Every value that an expression could have.

use smallvec::{SmallVec, smallvec};

use super::{Cases, Grounded, Grounder, Refusal, Words, World};
use crate::compile::ir::{Expr, FunctionId, Node, Shape};
use crate::eval::{Machine, arithmetic};
use crate::game::circuit::gates::{Literal, Path};
use crate::value::{KindId, Word};

/// Values, each with the whole path under which it is the one.
pub(super) type Outcomes = SmallVec<[(Path, Word); 1]>;

impl Grounder<'_> {
    pub(super) fn value(&mut self, expr: &Expr, world: &World) -> Grounded<Cases> {
        match expr.node {
            Node::Constant(word) => Ok(smallvec![(Literal::TRUE, word)]),
            Node::Variable(slot) => Ok(smallvec![(Literal::TRUE, world.slots[slot as usize])]),
            _ => self.nested(|grounder| grounder.compound(expr, world)),
        }
    }

    fn compound(&mut self, expr: &Expr, world: &World) -> Grounded<Cases> {
        let code = &self.program.code;
        let mut outcomes = Outcomes::new();
        match &expr.node {
            Node::Constant(_) | Node::Variable(_) => return self.value(expr, world),
            Node::Random(_) | Node::Ask(..) | Node::Position | Node::Native | Node::After { .. } => {
                return Err(Refusal::Unsuited);
            }
            Node::Arithmetic(op, a, b) => {
                return self.operate([&**a, b], world, |machine, sides| {
                    arithmetic(*op, sides[0], sides[1], &mut machine.heap).ok()
                });
            }
            Node::Builtin(function, args) => {
                return self
                    .operate(args, world, |machine, args| function.apply(args, &mut machine.heap).ok());
            }
            Node::Fact(kind, fields) => {
                return self.operate(fields, world, |machine, fields| {
                    match stored(code, machine, *kind, fields) {
                        _ if fields.contains(&Word::NOTHING) => Some(Word::NOTHING),
                        fields => machine.heap.fact(*kind, code.kind(*kind).symbol, &fields?).ok(),
                    }
                });
            }
            Node::Member(fact, name) => {
                return self
                    .operate([&**fact], world, |machine, fact| machine.member(code, fact[0], *name).ok());
            }
            Node::Convert(value, conversion) => {
                return self.operate([&**value], world, |machine, value| match value[0] {
                    Word::NOTHING => Some(Word::NOTHING),
                    value => conversion.ty.store(value, &mut machine.heap),
                });
            }
            Node::Aggregate(aggregate, item, conditions) => {
                return self.aggregate(*aggregate, item, conditions, world);
            }
            Node::Holds(conditions) => {
                let test = self.has_match(conditions, world)?;
                return Ok(self.merged([(test, Word::TRUE), (!test, Word::FALSE)]));
            }
            Node::Call(function, args) => {
                for (path, args) in self.combinations(args, world)? {
                    self.call(*function, args, &path, &mut outcomes)?;
                }
            }
            Node::Otherwise(first, fallback) => {
                for (world, value) in self.worlds_of(first, world)? {
                    match value {
                        Word::NOTHING => self.add_outcomes(fallback, &world, &mut outcomes)?,
                        _ => outcomes.push((world.path, value)),
                    }
                }
            }
            Node::If(test, then, otherwise) => {
                let (matched, unmatched) = self.first_matches(test, world)?;
                matched.iter().try_for_each(|world| self.add_outcomes(then, world, &mut outcomes))?;
                unmatched.iter().try_for_each(|world| self.add_outcomes(otherwise, world, &mut outcomes))?;
            }
            Node::Block(lets, value) => self.block(lets, value, world, &mut outcomes)?,
        }
        Ok(self.cases_of(world, outcomes))
    }

    fn block(
        &mut self,
        lets: &[(Shape, Expr)],
        value: &Expr,
        world: &World,
        outcomes: &mut Outcomes,
    ) -> Grounded<()> {
        let mut worlds = vec![world.clone()];
        for (shape, bound) in lets {
            for world in std::mem::take(&mut worlds) {
                for (world, value) in self.worlds_of(bound, &world)? {
                    if value == Word::NOTHING && !matches!(shape, Shape::Bind(_)) {
                        outcomes.push((world.path, value));
                    } else {
                        self.must_fit(shape, value, world, &mut worlds)?;
                    }
                }
                Self::check_breadth(worlds.len())?;
            }
        }
        worlds.iter().try_for_each(|world| self.add_outcomes(value, world, outcomes))
    }

    /// A call is run in a world of its own, so that every caller can share its result.
    pub(super) fn call(
        &mut self,
        function: FunctionId,
        args: Words,
        path: &Path,
        outcomes: &mut Outcomes,
    ) -> Grounded<()> {
        let key = (function, args);
        if !self.calls.contains_key(&key) {
            let result = self.guarded(|grounder| grounder.run(function, &key.1))?;
            self.calls.insert(key.clone(), result);
        }
        let (cases, hazard) = self.calls[&key].clone();
        self.may_fail(&[&path[..], &[hazard]].concat());
        self.add_cases(cases, path, outcomes)
    }

    fn run(&mut self, function: FunctionId, args: &[Word]) -> Grounded<Cases> {
        let declared = &self.program.model.functions[function as usize];
        if self.is_pure[function as usize] || args.contains(&Word::NOTHING) {
            let before = self.machine.steps;
            self.machine.limits.steps = self.budget;
            self.machine.refuel();
            let result = self.machine.apply(&self.program.code, function, args);
            self.spend((self.machine.steps - before) as usize)?;
            self.hazards.extend(result.is_err().then_some(Literal::TRUE));
            return Ok(result.into_iter().map(|value| (Literal::TRUE, value)).collect());
        }
        let mut world = World::new(declared.slots.len());
        world.slots[..args.len()].copy_from_slice(args);
        self.value(declared.body.as_ref().ok_or(Refusal::Unsuited)?, &world)
    }

    /// Applies an operator, which gives `None` for an error, to each combination of its operands.
    fn operate<'e>(
        &mut self,
        operands: impl IntoIterator<Item = &'e Expr>,
        world: &World,
        operator: impl Fn(&mut Machine, &[Word]) -> Option<Word>,
    ) -> Grounded<Cases> {
        let mut outcomes = Outcomes::new();
        for (path, operands) in self.combinations(operands, world)? {
            match operator(&mut self.machine, &operands) {
                Some(value) => {
                    self.spend(
                        self.machine.heap.parts(value).len() + self.machine.heap.text(value).len() / 8,
                    )?;
                    outcomes.push((path, value));
                }
                None => self.may_fail(&path),
            }
        }
        Ok(self.cases_of(world, outcomes))
    }

    /// The values that some expressions could have together.
    pub(super) fn combinations<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        world: &World,
    ) -> Grounded<SmallVec<[(Path, Words); 1]>> {
        let mut combinations: SmallVec<[_; 1]> = smallvec![(Path::from_slice(&world.path), Words::new())];
        for expr in exprs {
            let cases = self.value(expr, world)?;
            if let [(Literal::TRUE, only)] = cases[..] {
                combinations.iter_mut().for_each(|(_, values)| values.push(only));
                continue;
            }
            Self::check_breadth(combinations.len() * cases.len())?;
            for (path, values) in std::mem::take(&mut combinations) {
                let mut outcomes = Outcomes::new();
                self.add_cases(cases.clone(), &path, &mut outcomes)?;
                let extended = |value| values.iter().copied().chain([value]).collect();
                combinations.extend(outcomes.into_iter().map(|(path, value)| (path, extended(value))));
            }
        }
        Ok(combinations)
    }

    /// A world for each value.
    pub(super) fn worlds_of(&mut self, expr: &Expr, world: &World) -> Grounded<SmallVec<[(World, Word); 1]>> {
        let mut outcomes = Outcomes::new();
        self.add_outcomes(expr, world, &mut outcomes)?;
        Ok(outcomes.into_iter().map(|(path, value)| (world.with_path(path), value)).collect())
    }

    pub(super) fn add_outcomes(
        &mut self,
        expr: &Expr,
        world: &World,
        outcomes: &mut Outcomes,
    ) -> Grounded<()> {
        let cases = self.value(expr, world)?;
        self.add_cases(cases, &world.path, outcomes)
    }

    fn add_cases(&mut self, cases: Cases, path: &Path, outcomes: &mut Outcomes) -> Grounded<()> {
        self.spend(cases.len())?;
        for (test, value) in cases {
            let mut path = Path::from_slice(path);
            if self.gates.suppose(&mut path, test) {
                outcomes.push((path, value));
            }
        }
        Self::check_breadth(outcomes.len())
    }

    pub(super) fn cases_of(&mut self, world: &World, outcomes: Outcomes) -> Cases {
        let cases: Cases = outcomes.iter().map(|(path, value)| (self.beyond(world, path), *value)).collect();
        self.merged(cases)
    }

    /// One case for each value, which keeps their number from multiplying.
    pub(super) fn merged(&mut self, cases: impl IntoIterator<Item = (Literal, Word)>) -> Cases {
        let mut cases: Cases = cases.into_iter().filter(|&(test, _)| test != Literal::FALSE).collect();
        cases.sort_unstable_by_key(|(_, value)| value.bits());
        match cases[..] {
            [(_, first), ..] if cases.iter().all(|&(_, value)| value == first) => {
                smallvec![(Literal::TRUE, first)]
            }
            _ => cases
                .chunk_by(|a, b| a.1 == b.1)
                .map(|same| (self.gates.any(same.iter().map(|&(test, _)| test)), same[0].1))
                .collect(),
        }
    }
}

/// Fields in their stored form, if they fit.
pub(super) fn stored(
    code: &crate::eval::Code,
    machine: &mut Machine,
    kind: KindId,
    fields: &[Word],
) -> Option<Words> {
    code.kind(kind)
        .fields
        .iter()
        .zip(fields)
        .map(|(field, &word)| field.ty.store(word, &mut machine.heap))
        .collect()
}
