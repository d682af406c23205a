//! Runs a game's rules on every position at once.
//!
//! Each variable has a plain value, so the real operators do the arithmetic. Where a value or a match depends on the
//! facts, the run splits, and each part carries the test under which it applies. An action may make a fact that was not
//! known, so this is repeated until none does.

mod actions;
mod aggregates;
mod conditions;
mod expressions;
mod menus;
mod universe;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Circuit;
use super::gates::{Gates, Literal, Path};
use super::net::Probe;
use crate::compile::Compiled;
use crate::compile::ir::FunctionId;
use crate::eval::Machine;
use crate::game::Referee;
use crate::value::Word;
use universe::Universe;

/// After this many, facts that are still unknown stay so: a counter need not have a bound.
const MOST_ROUNDS: usize = 256;

#[derive(Debug, PartialEq)]
pub(in crate::game::circuit) enum Refusal {
    OverBudget,
    /// No budget would do.
    Unsuited,
}

type Grounded<T> = Result<T, Refusal>;
type Words = SmallVec<[Word; 4]>;

/// The values that an expression can have. Just one of the tests holds, unless a hazard does.
type Cases = SmallVec<[(Literal, Word); 2]>;

/// The positions in which a path holds, and the variables' values there. A pattern's row is its atom.
#[derive(Clone)]
struct World {
    path: Path,
    slots: SmallVec<[Word; 16]>,
}

impl World {
    fn new(slot_count: usize) -> Self {
        Self { path: Path::new(), slots: SmallVec::from_elem(Word::NOTHING, slot_count) }
    }

    fn with_path(&self, path: Path) -> Self {
        Self { path, slots: SmallVec::from_slice(&self.slots) }
    }
}

struct Grounder<'p> {
    program: &'p Compiled,
    /// For its heap, and to call the functions that read no facts.
    machine: Machine,
    is_pure: Vec<bool>,
    gates: Gates,
    universe: Universe,
    /// Tests under which the code that is being run may meet an error.
    hazards: Vec<Literal>,
    /// Each call's values, and its hazard.
    calls: FxHashMap<(FunctionId, Words), (Cases, Literal)>,
    probes: Vec<Literal>,
    budget: u64,
    depth: usize,
}

/// The circuit for the positions that can follow `origin`'s, in about `budget` steps at most.
pub(in crate::game::circuit) fn ground(
    referee: &Referee,
    origin: &Machine,
    budget: u64,
) -> Grounded<Circuit> {
    if !referee.strata.is_empty() || referee.draws {
        return Err(Refusal::Unsuited);
    }
    let program = &*referee.program;
    let (mut machine, mut gates) = (program.machine(), Gates::new());
    let universe = Universe::new(program, origin, &mut machine.heap, &mut gates, budget)?;
    let functions: Vec<FunctionId> = (0..program.model.functions.len() as FunctionId).collect();
    let mut grounder = Grounder {
        program,
        machine,
        is_pure: program.model.are_pure(&functions),
        gates,
        universe,
        hazards: Vec::new(),
        calls: FxHashMap::default(),
        probes: Vec::new(),
        budget,
        depth: 0,
    };
    let mut rounds = 0;
    loop {
        rounds += 1;
        grounder.universe.begin_round(&grounder.machine.heap, rounds < MOST_ROUNDS);
        grounder.spend(grounder.universe.len())?;
        grounder.calls.clear();
        grounder.probes.clear();
        let drafts = grounder.drafts(referee)?;
        if !grounder.universe.has_grown {
            return grounder.assemble(drafts, origin);
        }
    }
}

impl Grounder<'_> {
    fn spend(&mut self, steps: usize) -> Grounded<()> {
        self.budget = self.budget.checked_sub(steps as u64).ok_or(Refusal::OverBudget)?;
        Ok(())
    }

    /// Bounds what is held at once.
    fn check_breadth(count: usize) -> Grounded<()> {
        const WIDEST: usize = 100_000;
        if count > WIDEST { Err(Refusal::Unsuited) } else { Ok(()) }
    }

    /// Takes one step, and one level of the stack.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Grounded<T>) -> Grounded<T> {
        const DEEPEST: usize = 150;
        self.spend(1)?;
        if self.depth == DEEPEST {
            return Err(Refusal::Unsuited);
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// The part of a world in which a test holds, if there can be one.
    fn narrowed(&self, world: &World, test: Literal) -> Option<World> {
        let mut path = Path::from_slice(&world.path);
        self.gates.suppose(&mut path, test).then(|| world.with_path(path))
    }

    /// What a path supposes beyond the world that it grew from.
    fn beyond(&mut self, outer: &World, path: &[Literal]) -> Literal {
        self.gates.all(path[outer.path.len()..].iter().copied())
    }

    fn may_fail(&mut self, path: &[Literal]) {
        self.hazards.push(self.gates.all(path.iter().copied()));
    }

    /// Also gives the test under which `inner` may meet an error.
    fn guarded<T>(&mut self, inner: impl FnOnce(&mut Self) -> Grounded<T>) -> Grounded<(T, Literal)> {
        let outer = self.hazards.len();
        let result = inner(self)?;
        Ok((result, self.gates.any(self.hazards.drain(outer..))))
    }

    fn probe(&mut self, test: Literal) -> Probe {
        self.probes.push(test);
        self.probes.len() as Probe - 1
    }
}
