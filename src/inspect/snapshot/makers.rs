//! The actions that could make a fact or favour a move, each as the conditions that it would take.

use super::evaluator::{Evaluator, Start, set};
use super::{FactPattern, Snapshot};
use crate::compile::ir::{
    Action, Condition, Effect, Expr, Node, Role, RuleDef, Shape, Slot, SlotInfo, Target, Test,
};
use crate::compile::{Class, Model, Polarity, Visit, all_actions};
use crate::eval::Verb;
use crate::source::Span;
use crate::syntax::ast::Comparison;
use crate::value::{KindId, Type, View, Word};

/// A rule's conditions, narrowed to the matches in which one action does what is wanted.
#[derive(Clone)]
pub(super) struct Goal {
    pub conditions: Vec<Condition>,
    pub start: Start,
    /// The variables that `start` gives.
    pub pinned: Vec<Slot>,
    /// The variables whose values rest on a draw, and so might be anything.
    drawn: Vec<Slot>,
}

impl Goal {
    pub fn new(declared: &RuleDef) -> Self {
        Self {
            conditions: declared.conditions.clone(),
            start: Start::new(),
            pinned: Vec::new(),
            drawn: Vec::new(),
        }
    }

    /// A condition that rests on a draw might go either way, so it rules nothing out and is left out.
    fn and(&self, conditions: impl IntoIterator<Item = Condition>) -> Self {
        let mut goal = self.clone();
        for condition in conditions {
            if goal.draws(|visitor| condition.visit(Polarity::Both, visitor)) {
                goal.drawn.extend(condition.bound());
            } else {
                goal.conditions.push(condition);
            }
        }
        goal
    }

    fn draws<'a>(&self, walk: impl FnOnce(&mut dyn FnMut(Visit<'a>, Polarity))) -> bool {
        let mut draws = false;
        walk(&mut |part, _| {
            draws |= matches!(part, Visit::Expr(Expr { node: Node::Random(_) | Node::Ask(..), .. }))
                || part.variable().is_some_and(|slot| self.drawn.contains(&slot));
        });
        draws
    }
}

impl Evaluator<'_> {
    /// Narrows a goal to the matches in which `expr` is `word`. False if it never can be.
    pub fn require(&mut self, goal: &mut Goal, expr: &Expr, word: Word) -> bool {
        match &expr.node {
            Node::Variable(slot) if goal.drawn.contains(slot) => return true,
            Node::Constant(constant) => return self.machine.heap.equal(*constant, word),
            Node::Convert(inner, _) => return self.require(goal, inner, word),
            Node::Variable(slot) if goal.pinned.contains(slot) => {
                return self.machine.heap.equal(goal.start[slot.index()], word);
            }
            Node::Variable(slot) if !is_matched_fact(&goal.conditions, *slot) => {
                set(&mut goal.start, *slot, word);
                goal.pinned.push(*slot);
                self.pin(&mut goal.conditions, *slot);
                return true;
            }
            Node::Fact(kind, fields) => {
                let wanted = self.machine.heap.parts(word).to_vec();
                return matches!(self.machine.heap.view(word), View::Fact(known, ..) if known == *kind)
                    && fields.iter().zip(wanted).all(|(field, word)| self.require(goal, field, word));
            }
            Node::Random(list) | Node::Ask(_, list) => {
                let wanted = self.hidden_value(goal, word, expr.span);
                let place = self.hidden_slot(expr.span);
                let test = Test::Each { shape: Shape::Equal(wanted), source: (**list).clone(), place };
                *goal = goal.and([Condition { test, span: expr.span }]);
                return true;
            }
            _ if goal.draws(|visitor| expr.visit(Polarity::Both, visitor)) => return true,
            _ => {}
        }
        let test = Test::Compare(Comparison::Equal, expr.clone(), self.hidden_value(goal, word, expr.span));
        goal.conditions.push(Condition { test, span: expr.span });
        true
    }

    /// For each action that could make the sketched fact, or choose or score the sketched move: its place and its goal.
    pub fn goals(
        &mut self,
        goal: &Goal,
        actions: &[Action],
        fact_pattern: &FactPattern,
        out: &mut Vec<(Span, Goal)>,
    ) {
        let mut goal = goal.clone();
        for Action { effect, span } in actions {
            let mut narrowed = goal.clone();
            let mut fits = |evaluator: &mut Self, column: usize, value: &Expr| {
                fact_pattern.fields[column].is_none_or(|word| evaluator.require(&mut narrowed, value, word))
            };
            let can_make = match effect {
                Effect::Assert(kind, fields) | Effect::Derive(kind, fields) => {
                    *kind == fact_pattern.kind
                        && fields.iter().enumerate().all(|(column, value)| fits(self, column, value))
                }
                Effect::Modify(Target::Matched(kind, row), changes) if *kind == fact_pattern.kind => {
                    self.modifies_into(&mut narrowed, *row, changes, fact_pattern, *span)
                }
                Effect::Modify(Target::Value(fact), changes) => {
                    let is_wanted = |column: usize| fact_pattern.fields[column].is_some();
                    may_be_of(fact, fact_pattern.kind)
                        && changed_columns(self.model, fact_pattern.kind, changes).into_iter().any(is_wanted)
                }
                Effect::AssertValue(value) if fact_pattern.class != Class::Move => {
                    self.is_sketched(&mut narrowed, value, fact_pattern)
                }
                Effect::Signal(Verb::Choose | Verb::Score, parts) if fact_pattern.class == Class::Move => {
                    self.is_sketched(&mut narrowed, &parts[0], fact_pattern)
                }
                Effect::Signal(verb @ (Verb::Win | Verb::Lose | Verb::Draw), parts) => {
                    self.ends_so(&mut narrowed, *verb, parts, fact_pattern)
                }
                Effect::Let(shape, value) => {
                    let test = match &value.node {
                        // It could draw any item.
                        Node::Random(list) | Node::Ask(_, list) => Test::Each {
                            shape: shape.clone(),
                            source: (**list).clone(),
                            place: self.hidden_slot(*span),
                        },
                        _ => Test::Let(shape.clone(), value.clone()),
                    };
                    goal = goal.and([Condition { test, span: *span }]);
                    false
                }
                Effect::If(test, then, otherwise) => {
                    self.goals(&goal.and(test.iter().cloned()), then, fact_pattern, out);
                    self.goals(
                        &goal.and([Condition { test: Test::Not(test.clone()), span: test[0].span }]),
                        otherwise,
                        fact_pattern,
                        out,
                    );
                    false
                }
                Effect::For(each, body) => {
                    self.goals(&goal.and(each.iter().cloned()), body, fact_pattern, out);
                    false
                }
                _ => false,
            };
            out.extend(can_make.then_some((*span, narrowed)));
        }
    }

    /// The fields that a `modify` leaves alone must be as sketched already. If that is all of those
    /// that matter, the fact was there before, and so the `modify` cannot make it.
    fn modifies_into(
        &mut self,
        goal: &mut Goal,
        row: Slot,
        changes: &[(Word, Expr)],
        fact_pattern: &FactPattern,
        span: Span,
    ) -> bool {
        let mut changes_one = false;
        for (column, &wanted) in fact_pattern.fields.iter().enumerate() {
            let Some(word) = wanted else { continue };
            let change = changes.iter().find(|(changed, _)| changed.as_index() == column);
            changes_one |= change.is_some();
            let value = change
                .map(|(_, value)| value.clone())
                .or_else(|| self.matched_field(goal, row, column, span));
            match value {
                Some(value) if !self.require(goal, &value, word) => return false,
                Some(_) => {}
                None => self.narrow_field(goal, row, column, word, span),
            }
        }
        changes_one
    }

    /// Puts a value in place of a `_` in the pattern that matches into `row`.
    fn narrow_field(&mut self, goal: &mut Goal, row: Slot, column: usize, word: Word, span: Span) {
        let value = self.hidden_value(goal, word, span);
        for condition in &mut goal.conditions {
            if let Test::Pattern(pattern) = &mut condition.test
                && pattern.row == row
            {
                pattern.fields[column] = Shape::Equal(value.clone());
            }
        }
    }

    fn hidden_value(&mut self, goal: &mut Goal, word: Word, span: Span) -> Expr {
        let slot = self.hidden_slot(span);
        set(&mut goal.start, slot, word);
        Expr { node: Node::Variable(slot), ty: Type::Any, span }
    }

    fn hidden_slot(&mut self, span: Span) -> Slot {
        self.slots.push(SlotInfo { name: String::new(), span, ty: Type::Any, row: None, is_read: true });
        Slot::new(self.slots.len() - 1)
    }

    fn is_sketched(&mut self, goal: &mut Goal, value: &Expr, fact_pattern: &FactPattern) -> bool {
        let Some(fields) = fact_pattern.fields.iter().copied().collect::<Option<Vec<Word>>>() else {
            return true;
        };
        // For `?move <- place(?row, ?col)`, pinning the fields finds the failure where it is written.
        let row = value.variable().and_then(|slot| self.slots[slot.index()].row);
        if let Some((kind, row)) = row {
            return kind == fact_pattern.kind
                && fields.iter().enumerate().all(|(column, &word)| {
                    self.matched_field(goal, row, column, value.span)
                        .is_none_or(|field| self.require(goal, &field, word))
                });
        }
        let fact =
            self.machine.heap.fact(fact_pattern.kind, self.model.kind(fact_pattern.kind).symbol, &fields);
        fact.is_ok_and(|fact| self.require(goal, value, fact))
    }

    /// Whether a `win`, `lose` or `draw` could give the sketched `won`, `lost`, `drawn` or `over`.
    fn ends_so(&mut self, goal: &mut Goal, verb: Verb, parts: &[Expr], fact_pattern: &FactPattern) -> bool {
        let Some(game) = &self.model.game else { return false };
        let (own, others) = if verb == Verb::Win { (game.won, game.lost) } else { (game.lost, game.won) };
        match (parts, &fact_pattern.fields[..]) {
            _ if fact_pattern.kind == game.over => true,
            ([], _) => fact_pattern.kind == game.drawn,
            ([player], &[Some(wanted)]) if fact_pattern.kind == own => self.require(goal, player, wanted),
            ([player], &[Some(wanted)]) if fact_pattern.kind == others && game.players.len() == 2 => {
                self.require(goal, player, game.players[usize::from(game.players[0] == wanted)])
            }
            _ => fact_pattern.kind == own || fact_pattern.kind == others,
        }
    }

    /// What the pattern that matches into `row` says of a field, unless that is `_`.
    fn matched_field(&self, goal: &Goal, row: Slot, column: usize, span: Span) -> Option<Expr> {
        let pattern =
            goal.conditions.iter().filter_map(Condition::pattern).find(|pattern| pattern.row == row)?;
        match &pattern.fields[column] {
            Shape::Bind(slot) => Some(Expr { node: Node::Variable(*slot), ty: Type::Any, span }),
            Shape::Equal(value) => Some(value.clone()),
            _ => None,
        }
    }
}

fn is_matched_fact(conditions: &[Condition], slot: Slot) -> bool {
    conditions.iter().filter_map(Condition::pattern).any(|pattern| pattern.fact == Some(slot))
}

fn may_be_of(fact: &Expr, kind: KindId) -> bool {
    fact.ty.overlaps(&Type::Fact(Some(kind)))
}

fn changed_columns(model: &Model, kind: KindId, changes: &[(Word, Expr)]) -> Vec<usize> {
    let column = |field: Word| {
        if field.is_symbol() {
            model.kind(kind).column(model.heap.text(field))
        } else {
            Some(field.as_index())
        }
    };
    changes.iter().filter_map(|&(field, _)| column(field)).collect()
}

impl Snapshot {
    /// The names of the sketch's given fields that no rule changes, if rules change some other field.
    pub fn unchanged_fields(&self, fact_pattern: &FactPattern) -> Vec<String> {
        let model = &self.program.model;
        let mut changed: Vec<usize> = Vec::new();
        let rules = model.rules.iter().filter(|rule| !matches!(rule.role, Role::Init));
        for (effect, _) in rules.flat_map(|rule| all_actions(&rule.actions)) {
            match effect {
                Effect::Modify(Target::Matched(kind, _), changes) if *kind == fact_pattern.kind => {
                    changed.extend(changed_columns(model, *kind, changes));
                }
                Effect::Modify(Target::Value(fact), changes) if may_be_of(fact, fact_pattern.kind) => {
                    changed.extend(changed_columns(model, fact_pattern.kind, changes));
                }
                Effect::Assert(kind, _) | Effect::Derive(kind, _) if *kind == fact_pattern.kind => {
                    return Vec::new();
                }
                _ => {}
            }
        }
        let mut names = Vec::new();
        for (column, field) in model.kind(fact_pattern.kind).fields.iter().enumerate() {
            if fact_pattern.fields[column].is_some() && !changed.is_empty() && !changed.contains(&column) {
                names.push(field.name.clone());
            }
        }
        names
    }
}
