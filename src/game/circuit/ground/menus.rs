//! Lists every rule's instances, and gives each a lamp for the seats on whose turn it can match.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::expressions::{Outcomes, stored};
use super::{Grounded, Grounder, Refusal, Words, World};
use crate::compile::RuleId;
use crate::compile::ir::{FunctionId, MoveDef};
use crate::eval::Machine;
use crate::game::Referee;
use crate::game::circuit::gates::{Literal, Path};
use crate::game::circuit::net::{Net, Probe};
use crate::game::circuit::{Atom, Circuit, Instance, Menus, Step};
use crate::memory::digest_of;
use crate::value::{KindId, Word};

/// What must hold for an instance to match, and its place in [`Drafts::instances`].
type Entry = (Path, u32);

#[derive(Default)]
pub(super) struct Drafts {
    instances: Vec<Instance>,
    /// Instances with one number here are one match, or else one move.
    identities: FxHashMap<(u32, Words), u32>,
    settlers: Vec<Entry>,
    chances: Vec<Entry>,
    moves: Vec<Entry>,
    is_weighted: bool,
}

impl Drafts {
    fn add(&mut self, path: Path, name: (u32, Words), steps: Vec<Step>, weight: f64) -> Entry {
        let new = self.identities.len() as u32;
        let identity = *self.identities.entry(name).or_insert(new);
        self.instances.push(Instance { steps, identity, weight });
        (path, self.instances.len() as u32 - 1)
    }

    /// It goes among the settlers, which are looked at whenever any conditions would be.
    fn add_hazard(&mut self, place: usize, hazard: Literal) {
        if hazard != Literal::FALSE {
            let entry =
                self.add(Path::from_slice(&[hazard]), (u32::MAX, Words::new()), vec![Step::Decline], 0.0);
            self.settlers.insert(place, entry);
        }
    }
}

impl Grounder<'_> {
    pub(super) fn drafts(&mut self, referee: &Referee) -> Grounded<Drafts> {
        let mut drafts = Drafts::default();
        for &rule in &referee.settlers {
            let start = drafts.settlers.len();
            let ((), hazard) = self.guarded(|grounder| grounder.add_rule(rule, &mut drafts))?;
            drafts.add_hazard(start, hazard);
        }
        for &rule in referee.chance_rules.iter().chain(&referee.move_rules) {
            let ((), hazard) = self.guarded(|grounder| grounder.add_rule(rule, &mut drafts))?;
            drafts.add_hazard(drafts.settlers.len(), hazard);
        }
        Ok(drafts)
    }

    fn add_rule(&mut self, id: RuleId, drafts: &mut Drafts) -> Grounded<()> {
        let (declared, rule) = (self.program.definition(id), self.program.rule(id));
        for world in self.matches(&declared.conditions, &World::new(declared.slots.len()))? {
            if let Some(of_move) = declared.as_move() {
                self.add_move(id, of_move, &world, drafts)?;
                continue;
            }
            // Forms of a number are not told apart, so that no match that still holds is missed.
            let slots = rule.patterns.iter().map(|&(_, row)| row).chain(rule.values.iter().copied());
            let values =
                slots.map(|slot| Word::index(self.machine.heap.hash(world.slots[slot as usize]) as usize));
            let (name, steps) = ((id, values.collect()), self.steps(&declared.actions, &world)?);
            let entry = drafts.add(world.path, name, steps, 0.0);
            drafts.settlers.push(entry);
        }
        Self::check_breadth(drafts.instances.len())
    }

    fn add_move(
        &mut self,
        id: RuleId,
        declared: &MoveDef,
        world: &World,
        drafts: &mut Drafts,
    ) -> Grounded<()> {
        let fields: Words = declared.fields.iter().map(|&slot| world.slots[slot as usize]).collect();
        let Some(fields) = stored(&self.program.code, &mut self.machine, declared.kind, &fields) else {
            self.may_fail(&world.path);
            return Ok(());
        };
        let mut weights = Outcomes::new();
        match &declared.weight {
            Some(weight) => self.add_outcomes(weight, world, &mut weights)?,
            None => weights.push((world.path.clone(), Word::index(1))),
        }
        drafts.is_weighted |= declared.weight.is_some();
        for (path, weight) in weights {
            let Some(weight) = self.machine.heap.as_number(weight).filter(|&weight| weight >= 0.0) else {
                self.may_fail(&path);
                continue;
            };
            let name = (self.program.rules.len() as u32 + declared.kind, fields.clone());
            let entry =
                drafts.add(path, name, self.steps(&self.program.definition(id).actions, world)?, weight);
            if declared.is_chance { drafts.chances.push(entry) } else { drafts.moves.push(entry) }
        }
        Ok(())
    }

    pub(super) fn assemble(mut self, drafts: Drafts, origin: &Machine) -> Grounded<Circuit> {
        let (program, mut lamps) = (self.program, Vec::new());
        let measures =
            program.game().measures.iter().map(|&measure| self.measure(measure)).collect::<Grounded<_>>()?;
        let mut by_seat = |entries: &[Entry], are_moves: bool| {
            let mut menus: Vec<(Vec<Entry>, Range<usize>)> = Vec::new();
            for seat in 0..program.game().players.len() {
                let mut menu = self.on_turn_of(seat as Atom, entries)?;
                if are_moves {
                    self.drop_repeats(&mut menu, &drafts.instances)?;
                }
                let shared = menus.iter().find(|(other, _)| *other == menu).map(|(_, words)| words.clone());
                let words = shared.unwrap_or_else(|| add_lamps(&mut lamps, &menu));
                menus.push((menu, words));
            }
            Ok(menus.into_iter().map(|(_, words)| words))
        };
        let (settlers, chances) = (by_seat(&drafts.settlers, false)?, by_seat(&drafts.chances, true)?);
        let menus = settlers.zip(chances).zip(by_seat(&drafts.moves, true)?);
        let menus = menus.map(|((settlers, chances), moves)| Menus { settlers, chances, moves }).collect();
        let (paths, lamps): (Vec<Path>, _) = lamps.into_iter().unzip();
        let (changing_kinds, fixed_kinds): (_, Vec<KindId>) =
            program.code.positional.iter().partition(|&&kind| self.universe.can_change[kind as usize]);
        let atoms = &self.universe.atoms;
        let digests = atoms
            .iter()
            .map(|atom| digest_of(program.code.kind(atom.kind).symbol, &atom.fields, &self.machine.heap));
        Ok(Circuit {
            net: Net::new(&self.gates, atoms.len(), &paths, &self.probes).ok_or(Refusal::Unsuited)?,
            instances: drafts.instances,
            lamps,
            menus,
            keys: atoms.iter().map(|atom| atom.key).collect(),
            by_digest: digests.zip(0..).collect(),
            changing_kinds,
            fixed: (fixed_kinds.clone(), origin.memory.digest(&fixed_kinds)),
            results: self.universe.results,
            measures,
            is_weighted: drafts.is_weighted,
        })
    }

    /// Taking the turn out of the paths keeps it from switching every lamp at every move.
    fn on_turn_of(&mut self, seat: Atom, entries: &[Entry]) -> Grounded<Vec<Entry>> {
        self.spend(entries.len())?;
        let turn = self.universe.is_there(seat);
        let narrowed = |(path, instance): &Entry| {
            let mut supposed = Path::from_slice(&[turn]);
            let can_hold = path.iter().all(|&test| self.gates.suppose(&mut supposed, test));
            can_hold.then(|| (Path::from_slice(&supposed[1..]), *instance))
        };
        Ok(entries.iter().filter_map(narrowed).collect())
    }

    /// Two matches that give the same move are one move, the first.
    fn drop_repeats(&mut self, menu: &mut [Entry], instances: &[Instance]) -> Grounded<()> {
        let mut earlier: FxHashMap<u32, Vec<Path>> = FxHashMap::default();
        for (path, instance) in menu {
            let (same, own) =
                (earlier.entry(instances[*instance as usize].identity).or_default(), path.clone());
            self.spend(same.len())?;
            for other in &*same {
                let mut both = own.clone();
                if other.iter().all(|&test| self.gates.suppose(&mut both, test)) {
                    path.push(!self.gates.all(both[own.len()..].iter().copied()));
                }
            }
            same.push(own);
        }
        Ok(())
    }

    fn measure(&mut self, function: FunctionId) -> Grounded<Vec<(Probe, Option<f64>)>> {
        let mut outcomes = Outcomes::new();
        let ((), hazard) =
            self.guarded(|grounder| grounder.call(function, Words::new(), &Path::new(), &mut outcomes))?;
        let mut values = vec![(self.probe(hazard), None)];
        for (path, value) in outcomes {
            let test = self.gates.all(path);
            values.push((self.probe(test), crate::game::measure_number(value, &self.machine.heap)));
        }
        Ok(values)
    }
}

/// Returns the words that they take. The rest of the last word never lights.
fn add_lamps(lamps: &mut Vec<Entry>, menu: &[Entry]) -> Range<usize> {
    let start = lamps.len() / 64;
    lamps.extend_from_slice(menu);
    lamps.resize(lamps.len().next_multiple_of(64), (Path::from_slice(&[Literal::FALSE]), 0));
    start..lamps.len() / 64
}
