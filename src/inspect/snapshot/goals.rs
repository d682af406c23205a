//! Finds the actions that could make a fact or favour a move, and the conditions under which each would.

use rustc_hash::FxHashMap;

use super::Snapshot;
use super::evaluator::{Evaluator, PartialMatch, set};
use super::fact_pattern::FactPattern;
use crate::compile::ir::{
    Action, ActionBody, ActionCall, Condition, Effect, Expr, Node, Role, RuleDef, Shape, Slot, SlotInfo,
    Target, Test,
};
use crate::compile::{Class, Model, Polarity, Visit, all_actions};
use crate::eval::{Builtin, Verb};
use crate::source::Span;
use crate::syntax::ast::Comparison;
use crate::value::{KindId, Type, View, Word};

/// A rule's conditions, narrowed to the matches in which one action does what is wanted.
///
/// This is one step of backward chaining. The wanted fact is unified with the action, which gives values to some
/// of the rule's variables, and each `if`, `for` and `let` on the way to the action becomes one more condition.
#[derive(Clone)]
pub(super) struct Goal {
    pub conditions: Vec<Condition>,
    pub start: PartialMatch,
    /// The variables that have their values in `start`.
    pub pinned: Vec<Slot>,
    /// The variables whose values depend on a random draw or an answer, and so might be anything.
    drawn: Vec<Slot>,
}

impl Goal {
    pub fn new(declared: &RuleDef) -> Self {
        Self {
            conditions: declared.conditions.clone(),
            start: PartialMatch::new(),
            pinned: Vec::new(),
            drawn: Vec::new(),
        }
    }

    /// Adds conditions. One that depends on a draw might go either way, so it rules nothing out and is left out.
    fn and(&self, conditions: impl IntoIterator<Item = Condition>) -> Self {
        let mut goal = self.clone();
        for condition in conditions {
            if goal.depends_on_a_draw(|visitor| condition.visit(Polarity::Both, visitor)) {
                goal.drawn.extend(condition.bound());
            } else {
                goal.conditions.push(condition);
            }
        }
        goal
    }

    fn depends_on_a_draw<'a>(&self, walk: impl FnOnce(&mut dyn FnMut(Visit<'a>, Polarity))) -> bool {
        let mut calls_random = false;
        walk(&mut |part, _| {
            calls_random |= matches!(
                part,
                Visit::Expr(Expr { node: Node::Random(_) | Node::Ask(..) | Node::AskFor(..), .. })
            ) || part.variable().is_some_and(|slot| self.drawn.contains(&slot));
        });
        calls_random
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
                let test = self.any_item(Shape::Equal(wanted), list, expr.span);
                *goal = goal.and([Condition { test, span: expr.span }]);
                return true;
            }
            _ if goal.depends_on_a_draw(|visitor| expr.visit(Polarity::Both, visitor)) => return true,
            _ => {}
        }
        let test = Test::Compare(Comparison::Equal, expr.clone(), self.hidden_value(goal, word, expr.span));
        goal.conditions.push(Condition { test, span: expr.span });
        true
    }

    /// Adds the span and the goal of each action that could make the wanted fact, or choose or score the wanted move.
    pub fn add_goals(
        &mut self,
        goal: &Goal,
        actions: &[Action],
        wanted_fact: &FactPattern,
        out: &mut Vec<(Span, Goal)>,
    ) {
        let mut calls = Vec::new();
        self.add_goals_in(goal, actions, wanted_fact, out, &mut calls);
        // A call that is not inlined may run its action with any arguments, as far as can be told here.
        for (mut goal, callee) in calls {
            for (call, body) in reachable_callees(actions, callee) {
                goal.drawn.extend(call.arguments.iter().map(|&(slot, _)| slot));
                self.add_goals_in(&goal, &body.actions, wanted_fact, out, &mut Vec::new());
            }
        }
    }

    /// Leaves in `calls` each action that is called and not inlined, with the goal of reaching the call.
    fn add_goals_in(
        &mut self,
        goal: &Goal,
        actions: &[Action],
        wanted_fact: &FactPattern,
        out: &mut Vec<(Span, Goal)>,
        calls: &mut Vec<(Goal, usize)>,
    ) {
        let mut goal = goal.clone();
        for Action { effect, span } in actions {
            match effect {
                Effect::Inlined(body) => self.add_goals_in(&goal, &body.actions, wanted_fact, out, calls),
                Effect::Call(call) => calls.push((goal.clone(), call.callee)),
                Effect::Let(shape, value) => {
                    let test = match &value.node {
                        Node::Random(list) | Node::Ask(_, list) => self.any_item(shape.clone(), list, *span),
                        _ => Test::Let(shape.clone(), value.clone()),
                    };
                    goal = goal.and([Condition { test, span: *span }]);
                }
                Effect::If(test, then, otherwise) => {
                    self.add_goals_in(&goal.and(test.iter().cloned()), then, wanted_fact, out, calls);
                    let negated = Condition { test: Test::Not(test.clone()), span: test[0].span };
                    self.add_goals_in(&goal.and([negated]), otherwise, wanted_fact, out, calls);
                }
                Effect::For(each, body) => {
                    self.add_goals_in(&goal.and(each.iter().cloned()), body, wanted_fact, out, calls)
                }
                _ => {
                    let mut narrowed = goal.clone();
                    if self.can_make(&mut narrowed, effect, wanted_fact, *span) {
                        out.push((*span, narrowed));
                    }
                }
            }
        }
    }

    /// Narrows a goal to the matches in which one action makes the wanted fact. False if it never does.
    fn can_make(&mut self, goal: &mut Goal, effect: &Effect, wanted_fact: &FactPattern, span: Span) -> bool {
        match effect {
            Effect::Assert(kind, fields) | Effect::Derive(kind, fields) if *kind == wanted_fact.kind => {
                for (value, &wanted) in fields.iter().zip(&wanted_fact.fields) {
                    if let Some(word) = wanted
                        && !self.require(goal, value, word)
                    {
                        return false;
                    }
                }
                true
            }
            Effect::Modify(Target::Matched(kind, row), changes) if *kind == wanted_fact.kind => {
                self.can_modify_into(goal, *row, changes, wanted_fact, span)
            }
            Effect::Modify(Target::Value(fact), changes) if may_be_of(fact, wanted_fact.kind) => {
                let columns = changed_columns(self.model, wanted_fact.kind, changes);
                columns.into_iter().any(|column| wanted_fact.fields[column].is_some())
            }
            Effect::AssertValue(value) if wanted_fact.class != Class::Move => {
                self.require_fact(goal, value, wanted_fact)
            }
            Effect::Signal(Verb::Choose | Verb::Score, parts) if wanted_fact.class == Class::Move => {
                self.require_fact(goal, &parts[0], wanted_fact)
            }
            Effect::Signal(verb @ (Verb::Win | Verb::Lose | Verb::Draw), parts) => {
                self.can_end_as(goal, *verb, parts, wanted_fact)
            }
            _ => false,
        }
    }

    /// Stands for a draw from a list, or a choice from it, which could give any item.
    fn any_item(&mut self, shape: Shape, list: &Expr, span: Span) -> Test {
        Test::Each { shape, source: list.clone(), place: self.hidden_slot(span) }
    }

    /// The fields that a `modify` leaves alone must have the wanted values already. If it changes none of the
    /// wanted fields, then such a fact was there before, and so the `modify` cannot make one.
    fn can_modify_into(
        &mut self,
        goal: &mut Goal,
        row: Slot,
        changes: &[(Word, Expr)],
        wanted_fact: &FactPattern,
        span: Span,
    ) -> bool {
        let mut changes_one = false;
        for (column, &wanted) in wanted_fact.fields.iter().enumerate() {
            let Some(word) = wanted else { continue };
            let change = changes.iter().find(|(changed, _)| changed.as_index() == column);
            changes_one |= change.is_some();
            let value = match change {
                Some((_, value)) => Some(value.clone()),
                None => self.matched_field(goal, row, column, span),
            };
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

    /// A new variable that holds `word`, which may be in this heap and not among the constants.
    fn hidden_value(&mut self, goal: &mut Goal, word: Word, span: Span) -> Expr {
        let slot = self.hidden_slot(span);
        set(&mut goal.start, slot, word);
        Expr { node: Node::Variable(slot), ty: Type::Any, span }
    }

    fn hidden_slot(&mut self, span: Span) -> Slot {
        self.slots.push(SlotInfo { name: String::new(), span, ty: Type::Any, row: None, is_read: true });
        Slot::new(self.slots.len() - 1)
    }

    /// Narrows a goal to the matches in which `value` is the wanted fact. A pattern with a `_` narrows nothing.
    fn require_fact(&mut self, goal: &mut Goal, value: &Expr, wanted_fact: &FactPattern) -> bool {
        let Some(fields) = wanted_fact.fields.iter().copied().collect::<Option<Vec<Word>>>() else {
            return true;
        };
        // For `?move <- place(?row, ?col)`, pinning the fields finds the failure where it is written.
        let row = value.variable().and_then(|slot| self.slots[slot.index()].row);
        if let Some((kind, row)) = row {
            return kind == wanted_fact.kind
                && fields.iter().enumerate().all(|(column, &word)| {
                    self.matched_field(goal, row, column, value.span)
                        .is_none_or(|field| self.require(goal, &field, word))
                });
        }
        let fact =
            self.machine.heap.fact(wanted_fact.kind, self.model.kind(wanted_fact.kind).symbol, &fields);
        fact.is_ok_and(|fact| self.require(goal, value, fact))
    }

    /// Whether a `win`, `lose` or `draw` could give the wanted `won`, `lost`, `drawn` or `over`.
    fn can_end_as(&mut self, goal: &mut Goal, verb: Verb, parts: &[Expr], wanted_fact: &FactPattern) -> bool {
        let Some(game) = &self.model.game else { return false };
        let own = if verb == Verb::Win { game.won } else { game.lost };
        let others = if verb == Verb::Win { game.lost } else { game.won };
        if wanted_fact.kind == game.over {
            return true;
        }
        match (parts, &wanted_fact.fields[..]) {
            ([], _) => wanted_fact.kind == game.drawn,
            ([players], &[Some(wanted)]) if matches!(players.ty, Type::List(_)) => {
                if wanted_fact.kind != own && wanted_fact.kind != others {
                    return false;
                }
                self.require_membership(goal, players, wanted, wanted_fact.kind == own);
                true
            }
            ([player], &[Some(wanted)]) if wanted_fact.kind == own => self.require(goal, player, wanted),
            ([player], &[Some(wanted)]) if wanted_fact.kind == others && game.players.len() == 2 => {
                let opponent = if game.players[0] == wanted { game.players[1] } else { game.players[0] };
                self.require(goal, player, opponent)
            }
            _ => wanted_fact.kind == own || wanted_fact.kind == others,
        }
    }

    /// Adds the condition that a list holds a value, or that it does not.
    fn require_membership(&self, goal: &mut Goal, list: &Expr, wanted: Word, is_member: bool) {
        let span = list.span;
        let wanted = Expr { node: Node::Constant(wanted), ty: Type::Any, span };
        let index =
            Expr { node: Node::Builtin(Builtin::IndexOf, vec![list.clone(), wanted]), ty: Type::Int, span };
        let has_index = Condition { test: Test::Let(Shape::Any, index), span };
        goal.conditions.push(if is_member {
            has_index
        } else {
            Condition { test: Test::Not(vec![has_index]), span }
        });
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

/// The first call and the body of each action that `callee` can lead to, itself included. `actions` are the rule's.
fn reachable_callees(actions: &[Action], callee: usize) -> Vec<(&ActionCall, &ActionBody)> {
    let mut unreached = FxHashMap::default();
    for (effect, _) in all_actions(actions) {
        if let Effect::Call(call @ ActionCall { body: Some(body), .. }) = effect {
            unreached.insert(call.callee, (call, &**body));
        }
    }
    let mut reached = Vec::new();
    let mut pending = vec![callee];
    while let Some(callee) = pending.pop() {
        let Some((call, body)) = unreached.remove(&callee) else { continue };
        reached.push((call, body));
        for (effect, _) in all_actions(&body.actions) {
            if let Effect::Call(inner) = effect {
                pending.push(inner.callee);
            }
        }
    }
    reached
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
    /// The names of the pattern's given fields that no rule changes, if rules change some other field.
    pub fn unchanged_fields(&self, wanted_fact: &FactPattern) -> Vec<String> {
        let model = &self.program.model;
        let mut changed: Vec<usize> = Vec::new();
        let rules = model.rules.iter().filter(|rule| !matches!(rule.role, Role::Init));
        for (effect, _) in rules.flat_map(|rule| all_actions(&rule.actions)) {
            match effect {
                Effect::Modify(Target::Matched(kind, _), changes) if *kind == wanted_fact.kind => {
                    changed.extend(changed_columns(model, *kind, changes));
                }
                Effect::Modify(Target::Value(fact), changes) if may_be_of(fact, wanted_fact.kind) => {
                    changed.extend(changed_columns(model, wanted_fact.kind, changes));
                }
                Effect::Assert(kind, _) | Effect::Derive(kind, _) if *kind == wanted_fact.kind => {
                    return Vec::new();
                }
                _ => {}
            }
        }
        let mut names = Vec::new();
        for (column, field) in model.kind(wanted_fact.kind).fields.iter().enumerate() {
            if wanted_fact.fields[column].is_some() && !changed.is_empty() && !changed.contains(&column) {
                names.push(field.name.clone());
            }
        }
        names
    }
}
