//! Plays games by a program. The plain evaluator here walks the whole tree and calls the lesson's own functions.

use crate::eval::FunctionId;
use rustc_hash::FxHashMap;

use super::Mode;
use super::circuit::{Circuit, Folder};
use super::tree::{Gene, Tree};
use crate::compile::{Compiled, EvolveModel};
use crate::eval::{Fault, Machine, Stream};
use crate::game::Position;
use crate::learn::LearnerSpec;
use crate::learn::seat::Seat;
use crate::policy::PolicyRunner;
use crate::source::Result;
use crate::value::Word;

/// One thread's means of trying programs.
pub(super) struct Trials<'a> {
    spec: &'a LearnerSpec,
    model: &'a EvolveModel,
    mode: Mode,
    seat: Seat<'a>,
    /// The start position, unless each game has its own.
    start: Option<Position>,
    is_pure: Vec<bool>,
    folded: FxHashMap<(u8, i32, i32), Option<i32>>,
}

impl<'a> Trials<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a EvolveModel, mode: Mode) -> Result<Self> {
        let start = Some(spec.start(Stream::new(&[0]))?).filter(|start| !start.machine.random.was_used());
        let is_pure = spec.program().model.are_pure(&model.functions);
        Ok(Self { spec, model, mode, seat: Seat::new(spec)?, start, is_pure, folded: FxHashMap::default() })
    }

    /// The scores of the first games of a match with this seed.
    pub fn scores(&mut self, tree: &Tree, seed: u64, games: u64) -> Result<Vec<f64>> {
        let spec = self.spec;
        let model = self.model;
        let mode = self.mode;
        let mut fast = spec.twins.evolve.as_ref().map(|twin| (twin, Circuit::new(tree, self)));
        let score = |number| {
            let by_twin = fast.as_mut().zip(self.start.as_ref());
            let by_twin = by_twin.and_then(|((twin, circuit), start)| {
                twin.play(circuit, mode, start, spec.draws(seed, number))
            });
            by_twin.map_or_else(
                || self.seat.play(seed, number, |runner, position| pick(model, mode, tree, runner, position)),
                Ok,
            )
        };
        (0..games).map(score).collect()
    }

    /// The move that a program picks in each position.
    pub fn picks(&mut self, tree: &Tree, positions: &[Position]) -> Result<Vec<usize>> {
        let mut fast = self.spec.twins.evolve.as_ref().map(|twin| (twin, Circuit::new(tree, self)));
        let one = |(position, number): (&Position, u64)| {
            let mut draws = self.spec.draws(0, number);
            if let Some(place) = fast
                .as_mut()
                .and_then(|(twin, circuit)| twin.pick(circuit, self.mode, position, draws.clone()))
            {
                return Ok(place);
            }
            self.seat.runner.begin(position, position.turn(), &mut draws.seats[0])?;
            pick(self.model, self.mode, tree, &mut self.seat.runner, position)
        };
        positions.iter().zip(0..).map(one).collect()
    }
}

impl Folder for Trials<'_> {
    fn is_unary(&self, function: u8) -> bool {
        self.spec.program().model.functions[self.model.functions[usize::from(function)].index()]
            .parameters
            .len()
            == 1
    }

    fn fold(&mut self, function: u8, a: i32, b: i32) -> Option<i32> {
        let program = self.spec.program();
        let machine = &mut self.seat.runner.machine;
        let id = Some(self.model.functions[usize::from(function)])
            .filter(|_| self.is_pure[usize::from(function)])?;
        machine.reset_step_budget();
        *self
            .folded
            .entry((function, a, b))
            .or_insert_with(|| call(program, machine, id, &[int(a), int(b)]).ok())
    }
}

fn pick(
    model: &EvolveModel,
    mode: Mode,
    tree: &Tree,
    runner: &mut PolicyRunner,
    position: &Position,
) -> Result<usize> {
    let moves = runner.legal_values(position)?;
    let program = &*runner.referee.program;
    let machine = &mut runner.machine;
    let value = |machine: &mut Machine, chosen: Option<Word>| {
        machine.reset_step_budget();
        Walk {
            program,
            model,
            machine,
            chosen,
            genes: tree.0.iter(),
            terminals: vec![None; model.terminals.len()],
        }
        .branch()
    };
    if mode == Mode::Column {
        let count = model.columns.len();
        let first = value(machine, None)?.rem_euclid(model.columns.len() as i32) as usize;
        let place = (0..count)
            .find_map(|step| moves.iter().position(|&legal| legal == model.columns[(first + step) % count]));
        return Ok(place.unwrap_or(0));
    }
    let values = moves.iter().map(|&chosen| value(machine, Some(chosen))).collect::<Result<Vec<i32>>>()?;
    Ok((0..values.len()).rev().max_by_key(|&place| values[place]).unwrap_or(0))
}

struct Walk<'a> {
    program: &'a Compiled,
    model: &'a EvolveModel,
    machine: &'a mut Machine,
    /// In column mode there is none, and the terminals that take it are 0.
    chosen: Option<Word>,
    genes: std::slice::Iter<'a, Gene>,
    terminals: Vec<Option<i32>>,
}

impl Walk<'_> {
    fn branch(&mut self) -> Result<i32> {
        match *self.genes.next().expect("a tree is whole") {
            Gene::Constant(constant) => Ok(constant),
            Gene::Terminal(terminal) => {
                let place = usize::from(terminal);
                let function = self.model.terminals[usize::from(terminal)];
                let value = match (self.terminals[place], self.chosen) {
                    (Some(known), _) => known,
                    (_, None) if !self.program.model.functions[function.index()].parameters.is_empty() => 0,
                    (_, chosen) => call(self.program, self.machine, function, chosen.as_slice())?,
                };
                Ok(*self.terminals[place].insert(value))
            }
            Gene::Function(function) => {
                let arguments = [int(self.branch()?), int(self.branch()?)];
                call(self.program, self.machine, self.model.functions[usize::from(function)], &arguments)
            }
        }
    }
}

fn int(value: i32) -> Word {
    Word::small(value.into()).expect("32 bits are small")
}

/// Arguments that the function has no parameters for are left out.
fn call(program: &Compiled, machine: &mut Machine, function: FunctionId, arguments: &[Word]) -> Result<i32> {
    let declared = &program.model.functions[function.index()];
    let result = machine.apply(&program.code, function, &arguments[..declared.parameters.len()])?;
    result.as_small().and_then(|int| i32::try_from(int).ok()).ok_or_else(|| {
        let fault = Fault::new(format!(
            "a primitive must give a 32-bit int, but `{}` gave {}",
            declared.name,
            machine.heap.show(result)
        ));
        fault
            .at(program.code.sources.locate(declared.body.as_ref().map(|body| body.span).unwrap_or_default()))
    })
}
