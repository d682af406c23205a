//! Move generation: each match of a `move` or `chance` rule is a legal move.

use super::{Move, Moves, Referee};
use crate::compile::ir::MoveDef;
use crate::compile::{MatcherKind, RuleId};
use crate::engine::{Activation, Registers, first_match, search, too_many_matches};
use crate::eval::{Fault, Machine};
use crate::memory::Row;
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::{Fact, Word};

impl Referee {
    /// Replaces `moves` with chance's moves if it has any, and otherwise with the player's.
    pub fn list_moves(&self, machine: &mut Machine, moves: &mut Moves) -> Result<()> {
        moves.clear();
        if self.is_over(machine) {
            return Ok(());
        }
        let is_listed = match self.any_twin() {
            Some(twin) => twin.list_moves(self, machine, moves)?,
            None => false,
        };
        if !is_listed {
            self.list_by_rules(machine, moves)?;
        }
        // The order of the matches could depend on hidden facts.
        if !moves.is_chance && self.program.game().hides_anything() {
            let name = |listed: &Move| &self.program.model.kind(listed.kind).name;
            moves.list.sort_by(|a, b| {
                name(a).cmp(name(b)).then_with(|| machine.heap.compare_all(&a.fields, &b.fields))
            });
        }
        Ok(())
    }

    fn list_by_rules(&self, machine: &mut Machine, moves: &mut Moves) -> Result<()> {
        moves.clear();
        machine.reset_step_budget();
        self.list_matches(machine, &self.chance_rules, moves)?;
        self.drop_forbidden(machine, moves)?;
        moves.is_chance = !moves.list.is_empty();
        if !moves.is_chance {
            self.list_matches(machine, &self.move_rules, moves)?;
            self.drop_forbidden(machine, moves)?;
        }
        if moves.is_chance && self.chance_rules.iter().any(|&rule| self.program.rule(rule).weight.is_some()) {
            self.add_weights(machine, moves)?;
        }
        Ok(())
    }

    /// Fills `moves` with the distinct moves that these rules match, whatever their `unless` says.
    fn list_matches(&self, machine: &mut Machine, rules: &[RuleId], moves: &mut Moves) -> Result<()> {
        for &rule in rules {
            self.add_moves(machine, rule, moves)?;
        }
        moves.drop_repeats(&machine.heap);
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
        let max_moves = machine.limits.facts;
        search(program, machine, rule, frame, |registers| {
            let fields = declared.fields.iter().map(|&slot| registers[slot.index()]).collect();
            moves.list.push(Move { kind: declared.kind, fields });
            moves.list.len() <= max_moves
        })?;
        if moves.list.len() > max_moves {
            return Err(too_many_matches(program, rule));
        }
        let kind = program.code.kind(declared.kind);
        for listed in &mut moves.list[start..] {
            for (column, field) in listed.fields.iter_mut().enumerate() {
                *field = kind
                    .store(column, *field, &mut machine.heap)
                    .map_err(|fault| self.at_rule(rule, fault))?;
            }
        }
        Ok(())
    }

    fn add_weights(&self, machine: &mut Machine, moves: &mut Moves) -> Result<()> {
        for listed in &moves.list {
            moves.weights.push(self.weight_of(machine, listed)?);
        }
        let total = moves.total_weight();
        if total <= 0.0 || !total.is_finite() {
            let message = format!("the weights of chance's moves add up to {total}, so it cannot pick one");
            return Err(self.at_rule(self.chance_rules[0], Fault::new(message)));
        }
        moves.drop_zero_weights();
        Ok(())
    }

    fn weight_of(&self, machine: &mut Machine, listed: &Move) -> Result<f64> {
        let activation = self.find_match(machine, listed)?.ok_or_else(|| self.illegal(machine, listed))?;
        let Some(routine) = self.program.rule(activation.rule).weight else { return Ok(1.0) };
        let value = machine.evaluate(&self.program.code, routine, &activation.registers)?;
        if let Some(weight) = machine.heap.as_number(value)
            && weight >= 0.0
        {
            return Ok(weight);
        }
        let message = format!(
            "the weight of `{}` is {}, but a weight must be 0 or more",
            self.export(machine, listed),
            machine.heap.show(value)
        );
        Err(self.at_rule(activation.rule, Fault::new(message)))
    }

    /// Whether any of these rules gives a move that its `unless` allows.
    pub fn gives_a_move(&self, machine: &mut Machine, rules: &[RuleId]) -> Result<bool> {
        if self.tried_moves.is_empty() {
            return self.has_match(machine, rules);
        }
        let mut moves = Moves::default();
        self.list_matches(machine, rules, &mut moves)?;
        for listed in &moves.list {
            if self.is_allowed(machine, listed)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_match(&self, machine: &mut Machine, rules: &[RuleId]) -> Result<bool> {
        for &rule in rules {
            let compiled = self.program.rule(rule);
            let found = match self.program.matcher {
                MatcherKind::Lazy => {
                    self.plan_matches(machine, compiled.unseeded_plan, Row(0), machine.memory.clock())?
                }
                MatcherKind::Naive => {
                    first_match(&self.program, machine, rule, compiled.in_order, &[])?.is_some()
                }
            };
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first match that gives a move, whether chance or a player is due.
    #[inline]
    pub fn find_match(&self, machine: &mut Machine, wanted: &Move) -> Result<Option<Activation>> {
        for &rule in self.chance_rules.iter().chain(&self.move_rules) {
            if self.declared(rule).kind != wanted.kind {
                continue;
            }
            let compiled = self.program.rule(rule);
            let mut registers = Registers::from_elem(Word::NOTHING, compiled.match_size);
            registers.extend_from_slice(&wanted.fields);
            if let Some(found) = first_match(&self.program, machine, rule, compiled.find, &registers)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The match that gives a move, if the move is legal in this position.
    pub fn find_legal(&self, machine: &mut Machine, wanted: &Move) -> Result<Option<Activation>> {
        if self.is_over(machine) {
            return Ok(None);
        }
        let Some(found) = self.find_match(machine, wanted)? else { return Ok(None) };
        // A player must wait while chance has a move.
        if !self.declared(found.rule).is_chance && self.gives_a_move(machine, &self.chance_rules)? {
            return Ok(None);
        }
        Ok(if self.is_allowed(machine, wanted)? { Some(found) } else { None })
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
