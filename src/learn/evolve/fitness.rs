//! Plays games by a program: through the hook's twin, or else by walking the tree and calling the spec's functions.

use rustc_hash::FxHashMap;

use super::circuit::{Circuit, ConstantFolder};
use super::settings::Mode;
use super::tree::{Gene, Tree};
use super::twin::EvolveTwin;
use crate::compile::{Compiled, EvolveModel};
use crate::eval::{Fault, FunctionId, Machine};
use crate::game::Position;
use crate::learn::player::LearnerPlayer;
use crate::learn::spec::LearnerSpec;
use crate::policy::PolicyRunner;
use crate::source::Result;
use crate::value::Word;

/// What one thread needs to score programs.
pub(super) struct FitnessEvaluator<'a> {
    spec: &'a LearnerSpec,
    model: &'a EvolveModel,
    mode: Mode,
    player: LearnerPlayer<'a>,
    /// The start position, unless each game has its own.
    start: Option<Position>,
    /// For each declared function, whether its result depends only on its arguments.
    is_pure: Vec<bool>,
    /// The results of pure functions on constants, by function and arguments.
    folded: FxHashMap<(u8, i32, i32), Option<i32>>,
}

impl<'a> FitnessEvaluator<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a EvolveModel, mode: Mode) -> Result<Self> {
        let start = spec.fixed_start()?;
        let is_pure = spec.program().model.are_pure(&model.functions);
        let player = LearnerPlayer::new(spec)?;
        Ok(Self { spec, model, mode, player, start, is_pure, folded: FxHashMap::default() })
    }

    /// The hook's twin, if there is one, with the tree compiled for it.
    fn twin_for(&mut self, tree: &Tree) -> Option<(&'a dyn EvolveTwin, Circuit)> {
        let twin = self.spec.twins.evolve.as_deref()?;
        Some((twin, Circuit::new(tree, self)))
    }

    /// The scores of the first games of a match with this seed.
    pub fn scores(&mut self, tree: &Tree, seed: u64, games: u64) -> Result<Vec<f64>> {
        let mut fast = self.twin_for(tree);
        let mut scores = Vec::new();
        for number in 0..games {
            if let Some((twin, circuit)) = &mut fast
                && let Some(start) = &self.start
                && let Some(score) = twin.play(circuit, self.mode, start, self.spec.streams(seed, number))
            {
                scores.push(score);
                continue;
            }
            let by_tree = |runner: &mut PolicyRunner, position: &Position| {
                pick(self.model, self.mode, tree, runner, position)
            };
            scores.push(self.player.play(seed, number, by_tree)?);
        }
        Ok(scores)
    }

    /// The index of the move that a program picks in each position.
    pub fn picks(&mut self, tree: &Tree, positions: &[Position]) -> Result<Vec<usize>> {
        let mut fast = self.twin_for(tree);
        let mut picks = Vec::new();
        for (position, number) in positions.iter().zip(0..) {
            let mut streams = self.spec.streams(0, number);
            if let Some((twin, circuit)) = &mut fast
                && let Some(index) = twin.pick(circuit, self.mode, position, streams.clone())
            {
                picks.push(index);
                continue;
            }
            self.player.runner.begin(position, position.turn(), &mut streams.seats[0])?;
            picks.push(pick(self.model, self.mode, tree, &mut self.player.runner, position)?);
        }
        Ok(picks)
    }
}

impl ConstantFolder for FitnessEvaluator<'_> {
    fn is_unary(&self, function: u8) -> bool {
        let id = self.model.functions[usize::from(function)];
        self.spec.program().model.functions[id.index()].parameters.len() == 1
    }

    fn fold(&mut self, function: u8, a: i32, b: i32) -> Option<i32> {
        if !self.is_pure[usize::from(function)] {
            return None;
        }
        let id = self.model.functions[usize::from(function)];
        let program = self.spec.program();
        let machine = &mut self.player.runner.machine;
        machine.reset_step_budget();
        let compute = || call(program, machine, id, &[int(a), int(b)]).ok();
        *self.folded.entry((function, a, b)).or_insert_with(compute)
    }
}

/// The index of the legal move that a tree picks.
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
    let mut value = |scored_move: Option<Word>| {
        machine.reset_step_budget();
        let terminals = vec![None; model.terminals.len()];
        TreeInterpreter { program, model, machine, scored_move, genes: tree.0.iter(), terminals }
            .next_branch()
    };
    match mode {
        Mode::Score => {
            let values = moves.iter().map(|&legal| value(Some(legal))).collect::<Result<Vec<i32>>>()?;
            // `max_by_key` gives the last of equals, and the first is wanted.
            Ok((0..values.len()).rev().max_by_key(|&index| values[index]).unwrap_or(0))
        }
        Mode::Column => {
            let count = model.columns.len();
            let named = value(None)?.rem_euclid(count as i32) as usize;
            for step in 0..count {
                let column = model.columns[(named + step) % count];
                if let Some(index) = moves.iter().position(|&legal| legal == column) {
                    return Ok(index);
                }
            }
            Ok(0)
        }
    }
}

/// Evaluates a tree once, by calling the spec's functions on the register machine.
struct TreeInterpreter<'a> {
    program: &'a Compiled,
    model: &'a EvolveModel,
    machine: &'a mut Machine,
    /// In column mode there is none, and the terminals that take a move are 0.
    scored_move: Option<Word>,
    /// The genes that are still to be read.
    genes: std::slice::Iter<'a, Gene>,
    /// The value of each terminal that has been called so far.
    terminals: Vec<Option<i32>>,
}

impl TreeInterpreter<'_> {
    fn next_branch(&mut self) -> Result<i32> {
        match *self.genes.next().expect("a tree is whole") {
            Gene::Constant(constant) => Ok(constant),
            Gene::Terminal(terminal) => self.terminal(terminal.into()),
            Gene::Function(function) => {
                let arguments = [int(self.next_branch()?), int(self.next_branch()?)];
                call(self.program, self.machine, self.model.functions[usize::from(function)], &arguments)
            }
        }
    }

    fn terminal(&mut self, index: usize) -> Result<i32> {
        if let Some(value) = self.terminals[index] {
            return Ok(value);
        }
        let function = self.model.terminals[index];
        let takes_move = !self.program.model.functions[function.index()].parameters.is_empty();
        if takes_move && self.scored_move.is_none() {
            return Ok(0);
        }
        let value = call(self.program, self.machine, function, self.scored_move.as_slice())?;
        self.terminals[index] = Some(value);
        Ok(value)
    }
}

fn int(value: i32) -> Word {
    Word::small(value.into()).expect("32 bits are small")
}

/// Calls a primitive, with only as many of the arguments as it has parameters.
fn call(program: &Compiled, machine: &mut Machine, function: FunctionId, arguments: &[Word]) -> Result<i32> {
    let declared = &program.model.functions[function.index()];
    let result = machine.apply(&program.code, function, &arguments[..declared.parameters.len()])?;
    if let Some(value) = result.as_small().and_then(|int| i32::try_from(int).ok()) {
        return Ok(value);
    }
    let shown = machine.heap.show(result);
    let fault =
        Fault::new(format!("a primitive must give a 32-bit int, but `{}` gave {shown}", declared.name));
    let span = declared.body.as_ref().map(|body| body.span).unwrap_or_default();
    Err(fault.at(program.code.sources.locate(span)))
}
