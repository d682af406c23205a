//! The routines of one rule.

use rustc_hash::FxHashSet;

use super::assembler::Emitter;
use super::planner::Start;
use super::scans::Order;
use crate::compile::ir::{Condition, Node, Role, RuleDef, Shape, Slot, Test};
use crate::compile::{Class, MatcherKind, OrderPart, Owner, Polarity, Rule, RuleId, Trigger, visit_all};
use crate::eval::{Builtin, Op, Operand, Register, Routine};
use crate::value::KindId;

impl<'m> Emitter<'m> {
    pub fn rules(&mut self) -> Vec<Rule> {
        let model = self.model;
        let mut priorities: Vec<i64> = model.rules.iter().map(|rule| rule.priority).collect();
        priorities.sort_unstable();
        priorities.dedup();
        let mut rules = Vec::with_capacity(model.rules.len());
        for (index, declared) in model.rules.iter().enumerate() {
            let level = priorities.partition_point(|&lower| lower < declared.priority) as u32;
            rules.push(Rule { level, ..self.rule(RuleId::new(index), declared) });
        }
        rules
    }

    fn rule(&mut self, id: RuleId, declared: &'m RuleDef) -> Rule {
        self.span = declared.span;
        self.action_only_facts = action_only_facts(declared);
        let mut rule = self.describe_matches(declared);
        let is_game_rule = declared.owner == Owner::Base && self.model.game.is_some();
        if self.matcher == MatcherKind::Naive || is_game_rule {
            rule.in_order = self.in_order(declared, &[]);
        }
        if self.matcher == MatcherKind::Lazy && !matches!(declared.role, Role::Init) {
            rule.unseeded_plan = self.plan(id, declared, Start::Nothing);
        }
        match &declared.role {
            Role::Init => {}
            Role::Move(move_def) => {
                rule.find = self.in_order(declared, &move_def.fields);
                if let Some(weight) = &move_def.weight {
                    rule.weight = Some(self.result_routine(weight, &declared.slots, declared.match_size));
                }
                if !move_def.unless.is_empty() {
                    rule.unless = Some(self.routine(&declared.slots, declared.slots.len(), |emitter| {
                        emitter.each_match(&move_def.unless, Order::Match, |emitter| emitter.push(Op::Emit));
                    }));
                }
            }
            Role::Ordinary => {
                if self.matcher == MatcherKind::Lazy {
                    self.seed_plans(id, declared);
                    rule.watches = self.watches(id, declared);
                }
                if rule.is_volatile() || is_game_rule {
                    rule.recheck = self.recheck(declared, &rule.values);
                }
            }
        }
        rule.actions = self.routine(&declared.slots, declared.slots.len(), |emitter| {
            for slot in std::mem::take(&mut emitter.action_only_facts) {
                if let Some((kind, row)) = declared.slots[slot.index()].row {
                    emitter.push(Op::FactInRow { kind, to: slot.register(), row: row.register() });
                }
            }
            emitter.actions(&declared.actions, declared.owner);
        });
        rule
    }

    /// The parts of a [`Rule`] that describe its matches. Its routines are left empty.
    pub fn describe_matches(&self, declared: &RuleDef) -> Rule {
        let mut rule = Rule {
            specificity: declared.specificity,
            match_size: declared.match_size,
            derives: !declared.derives.is_empty(),
            ..Rule::default()
        };
        for condition in &declared.conditions {
            if rule.derives {
                let nested = self.summaries.of(|visitor| condition.visit_inside(Polarity::Both, visitor));
                rule.has_nested_recursion |=
                    nested.kinds.iter().any(|&(kind, _)| self.model.shares_a_stratum(declared, kind));
            }
            match &condition.test {
                Test::Pattern(pattern) => {
                    rule.patterns.push((pattern.kind, pattern.row));
                    rule.match_order.push(OrderPart::Fact(pattern.kind, pattern.row));
                    continue;
                }
                Test::Each { place, .. } => {
                    rule.match_order.push(OrderPart::Value(*place));
                    rule.may_repeat |= self.may_repeat(condition);
                }
                Test::Distinct { outputs, .. } => {
                    rule.match_order.extend(outputs.iter().copied().map(OrderPart::Value));
                    rule.may_repeat |= outputs.iter().any(|output| !declared.variables.contains(output));
                }
                _ => {}
            }
            for slot in condition.bound() {
                if declared.variables.contains(&slot) {
                    rule.values.push(slot);
                }
            }
        }
        rule
    }

    /// Whether two items of an `in` could bind the same values.
    fn may_repeat(&self, each: &Condition) -> bool {
        let Test::Each { shape, source, .. } = &each.test else { return false };
        if has_wildcard(shape) {
            return true;
        }
        match source.node {
            Node::Builtin(Builtin::Range, _) => false,
            Node::Constant(list) => {
                let heap = &self.model.heap;
                let items = heap.parts(list);
                let hashes: FxHashSet<_> = items.iter().map(|&item| heap.hash(item)).collect();
                hashes.len() < items.len()
            }
            _ => true,
        }
    }

    /// Whether facts of this kind can come or go while `reader`'s rules run.
    pub fn can_change(&self, kind: KindId, reader: Owner) -> bool {
        reader == Owner::Base || self.model.kind(kind).class == Class::Declared(Owner::Policy)
    }

    /// Writes a plan for each of the rule's own patterns whose facts can change, and registers its trigger.
    pub fn seed_plans(&mut self, id: RuleId, declared: &'m RuleDef) {
        for (index, condition) in declared.conditions.iter().enumerate() {
            if let Some(pattern) = condition.pattern()
                && self.can_change(pattern.kind, declared.owner)
            {
                let seed = Trigger::Seed(self.plan(id, declared, Start::Own(index)));
                let triggers = &mut self.triggers[declared.owner as usize];
                triggers.add(pattern.kind, Some(pattern), declared, seed, self.model);
            }
        }
    }

    /// A routine that emits the matches in match order. The caller puts the values that the `given` variables
    /// must take in the registers after the first `match_size`.
    fn in_order(&mut self, declared: &'m RuleDef, given: &[Slot]) -> Routine {
        self.routine(&declared.slots, declared.match_size + given.len(), |emitter| {
            for (offset, &slot) in given.iter().enumerate() {
                let register = Register::new(declared.match_size + offset);
                emitter.required.insert(slot, Operand::register(register));
            }
            emitter.each_match(&declared.conditions, Order::Match, |emitter| emitter.push(Op::Emit));
        })
    }

    /// A routine that tests a match again. The rule's own patterns keep their rows, and the variables
    /// in `values` must come out as they were.
    pub fn recheck(&mut self, declared: &'m RuleDef, values: &[Slot]) -> Routine {
        self.routine(&declared.slots, declared.match_size, |emitter| {
            for &slot in values {
                let to = emitter.temporary();
                emitter.push(Op::Copy { to, from: Operand::register(slot.register()) });
                emitter.required.insert(slot, Operand::register(to));
            }
            let done = emitter.label();
            let mut again = done;
            for condition in &declared.conditions {
                if let Some(pattern) = condition.pattern() {
                    let columns = emitter.columns(pattern);
                    emitter.examine(pattern.kind, pattern.row.register(), columns, again);
                    emitter.bind_fact(pattern, again);
                } else {
                    again = emitter.condition(condition, Order::Match, again);
                }
            }
            emitter.push(Op::Emit);
            emitter.place_label(done);
        })
    }
}

fn has_wildcard(shape: &Shape) -> bool {
    match shape {
        Shape::Any => true,
        Shape::List(items) | Shape::Parts(_, items) => items.iter().any(has_wildcard),
        Shape::Bind(_) | Shape::Equal(_) => false,
    }
}

/// The matched facts that the actions read as values, and no condition does.
fn action_only_facts(declared: &RuleDef) -> Vec<Slot> {
    // A move's fields and its weight can read a fact too, before any action runs.
    if declared.as_move().is_some() {
        return Vec::new();
    }
    let mut facts = Vec::new();
    for slot in declared.conditions.iter().filter_map(|condition| condition.pattern()?.fact) {
        let info = &declared.slots[slot.index()];
        if info.is_read && info.row.is_some() {
            facts.push(slot);
        }
    }
    if !facts.is_empty() {
        visit_all(&declared.conditions, Polarity::Both, &mut |part, _| {
            facts.retain(|&slot| part.variable() != Some(slot))
        });
    }
    facts
}
