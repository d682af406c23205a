//! The routines of one rule.

use rustc_hash::FxHashSet;

use super::assembler::Emitter;
use super::planner::Start;
use super::scans::Order;
use crate::compile::ir::{Condition, Node, Role, RuleDef, Shape, Slot, Test};
use crate::compile::visit::{Polarity, visit_all};
use crate::compile::{Class, Matcher, OrderPart, Owner, Rule, RuleId, Trigger};
use crate::eval::{Builtin, Op, Operand, Register, Routine};
use crate::value::KindId;

impl<'m> Emitter<'m> {
    pub fn rules(&mut self) -> Vec<Rule> {
        let model = self.model;
        let mut priorities: Vec<i64> = model.rules.iter().map(|rule| rule.priority).collect();
        priorities.sort_unstable();
        priorities.dedup();
        let level = |rule: &RuleDef| priorities.partition_point(|&lower| lower < rule.priority) as u32;
        model
            .rules
            .iter()
            .enumerate()
            .map(|(id, rule)| Rule { level: level(rule), ..self.rule(RuleId::new(id), rule) })
            .collect()
    }

    fn rule(&mut self, id: RuleId, declared: &'m RuleDef) -> Rule {
        self.span = declared.span;
        self.unread = unread_facts(declared);
        let mut rule = self.outline(declared);
        let is_of_game = declared.owner == Owner::Base && self.model.game.is_some();
        if self.matcher == Matcher::Naive || is_of_game {
            rule.in_order = self.in_order(declared, &[]);
        }
        if self.matcher == Matcher::Lazy && !matches!(declared.role, Role::Init) {
            rule.whole = self.plan(id, Start::Nothing);
        }
        match &declared.role {
            Role::Init => {}
            Role::Move(of_move) => {
                rule.find = self.in_order(declared, &of_move.fields);
                rule.weight = of_move
                    .weight
                    .as_ref()
                    .map(|weight| self.result_routine(weight, &declared.slots, declared.match_size));
            }
            Role::Ordinary => {
                if self.matcher == Matcher::Lazy {
                    self.seeds(id, declared);
                    rule.watches = self.watches(id, declared);
                }
                if rule.is_volatile() || is_of_game {
                    rule.recheck = self.recheck(declared, &rule.values);
                }
            }
        }
        rule.actions = self.routine(&declared.slots, declared.slots.len(), |emitter| {
            for slot in std::mem::take(&mut emitter.unread) {
                if let Some((kind, row)) = declared.slots[slot.index()].row {
                    emitter.push(Op::FactInRow { kind, to: slot.register(), row: row.register() });
                }
            }
            emitter.actions(&declared.actions, declared.owner);
        });
        rule
    }

    /// All that the engine needs to know of a rule, but its code.
    fn outline(&self, declared: &RuleDef) -> Rule {
        let mut rule = Rule {
            specificity: declared.specificity,
            match_size: declared.match_size,
            derives: !declared.derives.is_empty(),
            ..Rule::default()
        };
        for condition in &declared.conditions {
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
            rule.values
                .extend(condition.bound().into_iter().filter(|slot| declared.variables.contains(slot)));
        }
        rule
    }

    /// Whether two items of an `in` could bind the same values.
    fn may_repeat(&self, each: &Condition) -> bool {
        fn ignores_a_part(shape: &Shape) -> bool {
            matches!(shape, Shape::Any)
                || matches!(shape, Shape::List(items) if items.iter().any(ignores_a_part))
        }
        let Test::Each { shape, source, .. } = &each.test else { return false };
        let heap = &self.model.heap;
        let mut seen = FxHashSet::default();
        ignores_a_part(shape)
            || match source.node {
                Node::Builtin(Builtin::Range, _) => false,
                Node::Constant(list) => !heap.parts(list).iter().all(|&item| seen.insert(heap.hash(item))),
                _ => true,
            }
    }

    /// Whether facts of this kind can come or go while `reader`'s rules run.
    pub fn can_change(&self, kind: KindId, reader: Owner) -> bool {
        reader == Owner::Base || self.model.kind(kind).class == Class::Declared(Owner::Policy)
    }

    fn seeds(&mut self, id: RuleId, declared: &'m RuleDef) {
        for (place, condition) in declared.conditions.iter().enumerate() {
            if let Some(pattern) =
                condition.pattern().filter(|pattern| self.can_change(pattern.kind, declared.owner))
            {
                let seed = Trigger::Seed(self.plan(id, Start::Own(place)));
                self.triggers[declared.owner as usize].add(
                    pattern.kind,
                    Some(pattern),
                    declared,
                    seed,
                    self.model,
                );
            }
        }
    }

    /// The values that `given` must take follow the match's registers.
    fn in_order(&mut self, declared: &'m RuleDef, given: &[Slot]) -> Routine {
        self.routine(&declared.slots, declared.match_size + given.len(), |emitter| {
            emitter.wanted.extend(
                given
                    .iter()
                    .zip((declared.match_size..).map(Register::new))
                    .map(|(&slot, at)| (slot, Operand::register(at))),
            );
            emitter.each_match(&declared.conditions, Order::Match, |emitter| emitter.push(Op::Emit));
        })
    }

    fn recheck(&mut self, declared: &'m RuleDef, values: &[Slot]) -> Routine {
        self.routine(&declared.slots, declared.match_size, |emitter| {
            for &slot in values {
                let to = emitter.temporary();
                emitter.push(Op::Copy { to, from: Operand::register(slot.register()) });
                emitter.wanted.insert(slot, Operand::register(to));
            }
            let done = emitter.label();
            declared.conditions.iter().fold(done, |fail, condition| {
                let Some(pattern) = condition.pattern() else {
                    return emitter.condition(condition, Order::Match, fail);
                };
                let columns = emitter.columns(pattern);
                emitter.examine(pattern.kind, pattern.row.register(), columns, fail);
                emitter.bind_fact(pattern, fail);
                fail
            });
            emitter.push(Op::Emit);
            emitter.place(done);
        })
    }
}

/// The matched facts that the actions read as values, and no condition does.
fn unread_facts(declared: &RuleDef) -> Vec<Slot> {
    let is_for_actions =
        |slot: &Slot| declared.slots[slot.index()].is_read && declared.slots[slot.index()].row.is_some();
    let mut facts: Vec<Slot> = declared
        .conditions
        .iter()
        .filter_map(|condition| condition.pattern()?.fact)
        .filter(is_for_actions)
        .collect();
    if declared.as_move().is_some() {
        facts.clear();
    }
    if !facts.is_empty() {
        visit_all(&declared.conditions, Polarity::Both, &mut |part, _| {
            facts.retain(|&slot| part.variable() != Some(slot))
        });
    }
    facts
}
