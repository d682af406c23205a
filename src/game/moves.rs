//! The legal moves.

use crate::memory::Row;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Referee;
use crate::compile::ir::MoveDef;
use crate::compile::{Matcher, RuleId};
use crate::engine::{Activation, Registers, first_match, search, too_many_matches};
use crate::eval::{Fault, Machine, Stream};
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::{Fact, Heap, KindId, Word};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub kind: KindId,
    /// In their stored form.
    pub fields: SmallVec<[Word; 2]>,
}

#[derive(Debug, Clone)]
pub(crate) struct Moves<M = Move> {
    pub list: Vec<M>,
    pub is_chance: bool,
    /// Empty unless a chance rule has a `weight`.
    pub weights: Vec<f64>,
}

impl Move {
    pub fn import(&self, from: &Heap, into: &mut Heap) -> Result<Self> {
        Ok(Self {
            kind: self.kind,
            fields: self.fields.iter().map(|&field| into.import(from, field)).collect::<Result<_, _>>()?,
        })
    }
}

impl<M> Default for Moves<M> {
    fn default() -> Self {
        Self { list: Vec::new(), is_chance: false, weights: Vec::new() }
    }
}

impl<M: Clone> Moves<M> {
    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
        self.weights.clear();
        self.is_chance = false;
    }

    /// Becomes a copy, in the room that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.list.clone_from(&other.list);
        self.weights.clone_from(&other.weights);
        self.is_chance = other.is_chance;
    }

    pub fn odds(&self) -> Vec<f64> {
        let total = self.total_weight();
        (0..self.list.len()).map(|place| self.odds_of(place, total)).collect()
    }

    #[inline]
    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    #[inline]
    pub fn odds_of(&self, place: usize, total_weight: f64) -> f64 {
        match self.weights.get(place) {
            Some(weight) => weight / total_weight,
            None => 1.0 / self.list.len() as f64,
        }
    }

    /// Chance's pick.
    #[inline]
    pub fn draw(&self, random: &mut Stream) -> usize {
        weighted_draw(&self.weights, self.list.len(), random)
    }
}

impl Moves {
    /// Two matches that give the same move are one move, the first.
    fn drop_repeats(&mut self, heap: &Heap) {
        if self.list.is_sorted_by(|a, b| {
            a.kind.cmp(&b.kind).then_with(|| heap.compare_all(&a.fields, &b.fields)).is_lt()
        }) {
            return;
        }
        let mut seen = FxHashSet::default();
        let is_first: Vec<bool> = self.list.iter().map(|listed| seen.insert(listed)).collect();
        self.keep(&is_first);
    }

    fn keep(&mut self, is_kept: &[bool]) {
        let mut for_moves = is_kept.iter();
        let mut for_weights = is_kept.iter();
        self.list.retain(|_| for_moves.next() == Some(&true));
        self.weights.retain(|_| for_weights.next() == Some(&true));
    }
}

/// The place of one of `count` moves. Without weights, all are as likely.
#[inline]
pub(crate) fn weighted_draw(weights: &[f64], count: usize, random: &mut Stream) -> usize {
    if weights.is_empty() {
        return random.below(count);
    }
    let mut rest = random.fraction() * weights.iter().sum::<f64>();
    for (place, weight) in weights.iter().enumerate() {
        rest -= weight;
        if rest < 0.0 {
            return place;
        }
    }
    count - 1
}

impl Referee {
    /// Chance's moves if it has any, and else the player's.
    pub fn list_moves(&self, machine: &mut Machine, moves: &mut Moves) -> Result<()> {
        moves.clear();
        if self.is_over(machine) {
            return Ok(());
        }
        if let Some(twin) = self.any_twin() {
            if twin.list_moves(self, machine, moves)? {
                return Ok(());
            }
            moves.clear();
        }
        machine.reset_step_budget();
        self.chance_rules.iter().try_for_each(|&rule| self.add_moves(machine, rule, moves))?;
        moves.is_chance = !moves.list.is_empty();
        if !moves.is_chance {
            self.move_rules.iter().try_for_each(|&rule| self.add_moves(machine, rule, moves))?;
        }
        moves.drop_repeats(&machine.heap);
        if moves.is_chance && self.chance_rules.iter().any(|&rule| self.program.rule(rule).weight.is_some()) {
            self.weigh(machine, moves)?;
        }
        Ok(())
    }

    fn declared(&self, rule: RuleId) -> &MoveDef {
        self.program.definition(rule).as_move().expect("only moves are listed as such")
    }

    fn add_moves(&self, machine: &mut Machine, rule: RuleId, moves: &mut Moves) -> Result<()> {
        let program = &*self.program;
        let declared = self.declared(rule);
        let start = moves.list.len();
        let frame = machine.enter(program.rule(rule).in_order, &[]);
        let most = machine.limits.facts;
        search(program, machine, rule, frame, |registers| {
            moves.list.push(Move {
                kind: declared.kind,
                fields: declared.fields.iter().map(|&slot| registers[slot.index()]).collect(),
            });
            moves.list.len() <= most
        })?;
        if moves.list.len() > most {
            return Err(too_many_matches(program, rule));
        }
        for (column, field) in
            moves.list[start..].iter_mut().flat_map(|listed| listed.fields.iter_mut().enumerate())
        {
            *field = program
                .code
                .kind(declared.kind)
                .store(column, *field, &mut machine.heap)
                .map_err(|fault| self.at_rule(rule, fault))?;
        }
        Ok(())
    }

    fn weigh(&self, machine: &mut Machine, moves: &mut Moves) -> Result<()> {
        for listed in &moves.list {
            let activation =
                self.find_match(machine, listed)?.ok_or_else(|| self.illegal(machine, listed))?;
            let weight = match self.program.rule(activation.rule).weight {
                Some(routine) => machine.evaluate(&self.program.code, routine, &activation.registers)?,
                None => Word::index(1),
            };
            let refusal = || {
                format!(
                    "the weight of `{}` is {}, but a weight must be 0 or more",
                    self.export(machine, listed),
                    machine.heap.show(weight)
                )
            };
            let weight = machine.heap.as_number(weight).filter(|&weight| weight >= 0.0);
            moves.weights.push(weight.ok_or_else(|| self.at_rule(activation.rule, Fault::new(refusal())))?);
        }
        let total: f64 = moves.weights.iter().sum();
        if total > 0.0 && total.is_finite() {
            // What cannot happen must not be counted, searched or played by hand.
            moves.keep(&moves.weights.iter().map(|&weight| weight > 0.0).collect::<Vec<_>>());
            return Ok(());
        }
        Err(self.at_rule(
            self.chance_rules[0],
            Fault::new(format!("the weights of chance's moves add up to {total}, so it cannot pick one")),
        ))
    }

    pub fn at_rule(&self, rule: RuleId, fault: Fault) -> Error {
        fault.at(self.program.code.sources.locate(self.program.definition(rule).span))
    }

    pub fn has_match(&self, machine: &mut Machine, rules: &[RuleId]) -> Result<bool> {
        for &rule in rules {
            let found = match self.program.matcher {
                Matcher::Lazy => {
                    self.plan_matches(machine, self.program.rule(rule).whole, Row(0), machine.memory.clock())?
                }
                Matcher::Naive => {
                    first_match(&self.program, machine, rule, self.program.rule(rule).in_order, &[])?
                        .is_some()
                }
            };
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first match that gives a move, whoever is due.
    #[inline]
    pub(super) fn find_match(&self, machine: &mut Machine, wanted: &Move) -> Result<Option<Activation>> {
        for &rule in self
            .chance_rules
            .iter()
            .chain(&self.move_rules)
            .filter(|&&rule| self.declared(rule).kind == wanted.kind)
        {
            let compiled = self.program.rule(rule);
            let mut registers = Registers::from_elem(Word::NOTHING, compiled.match_size);
            registers.extend_from_slice(&wanted.fields);
            if let Some(found) = first_match(&self.program, machine, rule, compiled.find, &registers)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The match that gives a move, if that is legal now.
    pub fn find_legal(&self, machine: &mut Machine, wanted: &Move) -> Result<Option<Activation>> {
        let found = if self.is_over(machine) { None } else { self.find_match(machine, wanted)? };
        let is_out_of_turn = found.as_ref().is_some_and(|found| !self.declared(found.rule).is_chance)
            && self.has_match(machine, &self.chance_rules)?;
        Ok(found.filter(|_| !is_out_of_turn))
    }

    pub fn export(&self, machine: &Machine, listed: &Move) -> Fact {
        machine.heap.export_fact(self.program.model.kind(listed.kind).symbol, &listed.fields)
    }

    #[cold]
    pub fn illegal(&self, machine: &Machine, wanted: &Move) -> Error {
        Diagnostic::error(format!("`{}` is not a legal move here", self.export(machine, wanted)))
            .into_error(ErrorKind::Run)
    }
}
