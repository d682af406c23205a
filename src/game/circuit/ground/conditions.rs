//! Every match that conditions could have, in match order.

use smallvec::SmallVec;

use super::{Grounded, Grounder, Refusal, Words, World};
use crate::compile::ir::{Condition, Expr, Pattern, Shape, Slot, Test};
use crate::eval::holds;
use crate::game::circuit::Atom;
use crate::game::circuit::gates::Literal;
use crate::value::{View, Word};

impl Grounder<'_> {
    pub(super) fn matches(&mut self, conditions: &[Condition], world: &World) -> Grounded<Vec<World>> {
        let mut worlds = vec![world.clone()];
        for condition in conditions {
            for world in std::mem::take(&mut worlds) {
                self.nested(|grounder| grounder.condition(condition, &world, &mut worlds))?;
                Self::check_breadth(worlds.len())?;
            }
        }
        Ok(worlds)
    }

    pub(super) fn has_match(&mut self, conditions: &[Condition], world: &World) -> Grounded<Literal> {
        let matches = self.matches(conditions, world)?;
        let tests: Vec<Literal> = matches.iter().map(|found| self.beyond(world, &found.path)).collect();
        Ok(self.gates.any(tests))
    }

    /// The worlds in which each match is the first, and the one in which there is none.
    pub(super) fn first_matches(
        &mut self,
        conditions: &[Condition],
        world: &World,
    ) -> Grounded<(Vec<World>, Option<World>)> {
        let (mut firsts, mut none_yet) = (Vec::new(), Literal::TRUE);
        for found in self.matches(conditions, world)? {
            firsts.extend(self.narrowed(&found, none_yet));
            let test = self.beyond(world, &found.path);
            none_yet = self.gates.all([none_yet, !test]);
        }
        Ok((firsts, self.narrowed(world, none_yet)))
    }

    fn condition(&mut self, condition: &Condition, world: &World, found: &mut Vec<World>) -> Grounded<()> {
        let test = match &condition.test {
            Test::Pattern(pattern) => return self.pattern(pattern, world, found),
            Test::Let(shape, source) => {
                for (world, value) in self.worlds_of(source, world)? {
                    if value != Word::NOTHING {
                        self.fit(shape, value, world, found)?;
                    }
                }
                return Ok(());
            }
            Test::Each { shape, source, .. } => return self.each(shape, source, world, found),
            Test::Distinct { branches, outputs } => return self.distinct(branches, outputs, world, found),
            Test::Compare(op, a, b) => {
                let mut tests = Vec::new();
                for (path, sides) in self.combinations([a, b], world)? {
                    if holds(*op, sides[0], sides[1], &self.machine.heap) {
                        tests.push(self.beyond(world, &path));
                    }
                }
                self.gates.any(tests)
            }
            Test::IsTrue(test) => {
                let mut is_true = Literal::FALSE;
                for (test, value) in self.value(test, world)? {
                    match value {
                        Word::TRUE => is_true = test,
                        Word::FALSE | Word::NOTHING => {}
                        _ => self.may_fail(&[&world.path[..], &[test]].concat()),
                    }
                }
                is_true
            }
            Test::Not(inner) => !self.has_match(inner, world)?,
            Test::Exists(inner) => self.has_match(inner, world)?,
        };
        found.extend(self.narrowed(world, test));
        Ok(())
    }

    fn pattern(&mut self, pattern: &Pattern, world: &World, found: &mut Vec<World>) -> Grounded<()> {
        let declared = self.program.code.kind(pattern.kind);
        let compared = || {
            pattern.fields.iter().enumerate().filter_map(|(column, field)| match field {
                Shape::Equal(value) => Some((column, value)),
                _ => None,
            })
        };
        for (path, values) in self.combinations(compared().map(|(_, value)| value), world)? {
            // In the form that a field stores, equal values have equal bits.
            let wanted: SmallVec<[(usize, Word); 4]> = compared()
                .zip(values)
                .map(|((column, _), value)| {
                    (column, declared.fields[column].ty.probe(value, &mut self.machine.heap))
                })
                .collect();
            let in_column = |column: &usize| Some(wanted.iter().find(|(known, _)| known == column)?.1);
            let key: Option<Words> =
                self.universe.key_columns[pattern.kind as usize].iter().map(in_column).collect();
            let candidates = match key {
                Some(key) => self.universe.with_key(pattern.kind, key),
                None => &self.universe.sorted[pattern.kind as usize],
            };
            let agrees = |atom: &Atom| {
                wanted.iter().all(|&(column, value)| self.universe.get(*atom).fields[column] == value)
            };
            let atoms: SmallVec<[Atom; 8]> = candidates.iter().copied().filter(agrees).collect();
            self.spend(atoms.len() + candidates.len() / 16)?;
            let world = world.with_path(path);
            for atom in atoms {
                found.extend(self.bound_to(pattern, atom, &world)?);
            }
        }
        Ok(())
    }

    fn bound_to(&mut self, pattern: &Pattern, atom: Atom, world: &World) -> Grounded<Option<World>> {
        let Some(mut world) = self.narrowed(world, self.universe.is_there(atom)) else { return Ok(None) };
        let fields = &self.universe.get(atom).fields;
        world.slots[pattern.row as usize] = Word::index(atom as usize);
        for (shape, &field) in pattern.fields.iter().zip(fields) {
            if let Shape::Bind(slot) = shape {
                world.slots[*slot as usize] = field;
            }
        }
        if let Some(slot) = pattern.fact {
            let fact =
                self.machine.heap.fact(pattern.kind, self.program.code.kind(pattern.kind).symbol, fields);
            world.slots[slot as usize] = fact.or(Err(Refusal::Unsuited))?;
        }
        Ok(Some(world))
    }

    fn each(&mut self, shape: &Shape, source: &Expr, world: &World, found: &mut Vec<World>) -> Grounded<()> {
        for (world, list) in self.worlds_of(source, world)? {
            let items = match self.machine.heap.view(list) {
                View::List(items) => items.to_vec(),
                View::Nothing => continue,
                _ => {
                    self.may_fail(&world.path);
                    continue;
                }
            };
            Self::check_breadth(found.len() + items.len())?;
            items.into_iter().try_for_each(|item| self.fit(shape, item, world.clone(), found))?;
        }
        Ok(())
    }

    /// Adds the worlds in which a value has a shape.
    pub(super) fn fit(
        &mut self,
        shape: &Shape,
        value: Word,
        mut world: World,
        found: &mut Vec<World>,
    ) -> Grounded<()> {
        self.spend(1)?;
        match shape {
            Shape::Any => found.push(world),
            Shape::Bind(slot) => {
                world.slots[*slot as usize] = value;
                found.push(world);
            }
            Shape::Equal(expected) => {
                let mut worlds = self.worlds_of(expected, &world)?;
                worlds.retain(|&mut (_, expected)| self.machine.heap.equal(value, expected));
                found.extend(worlds.into_iter().map(|(world, _)| world));
            }
            Shape::List(shapes) => {
                let items = match self.machine.heap.view(value) {
                    View::List(items) if items.len() == shapes.len() => Words::from_slice(items),
                    _ => return Ok(()),
                };
                let mut worlds = vec![world];
                for (shape, item) in shapes.iter().zip(items) {
                    for world in std::mem::take(&mut worlds) {
                        self.fit(shape, item, world, &mut worlds)?;
                    }
                }
                found.append(&mut worlds);
            }
        }
        Ok(())
    }

    /// The same, where a value of another shape is an error.
    pub(super) fn must_fit(
        &mut self,
        shape: &Shape,
        value: Word,
        world: World,
        found: &mut Vec<World>,
    ) -> Grounded<()> {
        let start = found.len();
        self.fit(shape, value, world.clone(), found)?;
        let misfits: Vec<Literal> =
            found[start..].iter().map(|fitted| !self.beyond(&world, &fitted.path)).collect();
        self.may_fail(&[&world.path[..], &misfits].concat());
        Ok(())
    }

    fn distinct(
        &mut self,
        branches: &[Vec<Condition>],
        outputs: &[Slot],
        world: &World,
        found: &mut Vec<World>,
    ) -> Grounded<()> {
        let mut answers: Vec<(Words, Literal)> = Vec::new();
        for branch in branches {
            for inner in self.matches(branch, world)? {
                let values = outputs.iter().map(|&slot| inner.slots[slot as usize]).collect();
                answers.push((values, self.beyond(world, &inner.path)));
            }
        }
        let heap = &self.machine.heap;
        answers.sort_by(|a, b| heap.compare_all(&a.0, &b.0));
        // Which of `1` and `1.0` is kept would depend on the order of the rows.
        if answers
            .windows(2)
            .any(|pair| pair[0].0 != pair[1].0 && heap.compare_all(&pair[0].0, &pair[1].0).is_eq())
        {
            return Err(Refusal::Unsuited);
        }
        for same in answers.chunk_by(|a, b| a.0 == b.0) {
            let test = self.gates.any(same.iter().map(|&(_, test)| test));
            if let Some(mut world) = self.narrowed(world, test) {
                outputs.iter().zip(&same[0].0).for_each(|(&slot, &value)| world.slots[slot as usize] = value);
                found.push(world);
            }
        }
        Ok(())
    }
}
