//! Actions.
//!
//! `retract ?f` and `modify ?f` follow the matched fact wherever earlier actions have moved it. Where
//! that can happen, a firing logs each move and removal in that kind.

use rustc_hash::FxHashSet;

use super::Lowerer;
use super::analysis::{bound_by, can_write, used_by};
use super::conditions::Demand;
use super::value::Value;
use crate::compile::Owner;
use crate::compile::ir::{Action, Condition, Effect, Expr, RuleDef, Slot, Target};
use crate::eval::Verb;
use crate::flat::code::{Address, Arg, BlockId, Interval, Op, Reason, Variable};
use crate::flat::layout::address;
use crate::flat::service::Service;
use crate::value::{KindId, Type, Word};

/// A firing that is being lowered.
pub(super) struct Firing {
    owner: Owner,
    logged: FxHashSet<KindId>,
    pub result: FiringResult,
}

/// What a firing leaves for the code after it.
#[derive(Clone, Copy)]
pub(super) struct FiringResult {
    /// The rules and strata that its changes bear on.
    pub dirty: Variable,
    /// In a game, its last `win`, `lose` or `draw`. In a policy, whether the decision is over.
    pub ending: Variable,
    pub keeps_turn: Variable,
    pub has_derived: Variable,
}

impl Lowerer<'_> {
    pub(super) fn begin_firings(&mut self, dirty: Arg) -> FiringResult {
        FiringResult {
            dirty: self.code.variable_of(dirty),
            ending: self.code.variable_of(Arg::ZERO),
            keeps_turn: self.code.variable_of(Arg::ZERO),
            has_derived: self.code.variable_of(Arg::ZERO),
        }
    }

    /// Runs a rule's actions, with its match bound.
    pub(super) fn fire(&mut self, rule: &RuleDef, result: FiringResult) {
        let mut logged = FxHashSet::default();
        self.find_logged(&rule.actions, &mut FxHashSet::default(), &mut logged);
        if !logged.is_empty() {
            self.code.store_scratch(Address::at(address::LOG_LENGTH), Arg::ZERO);
        }
        let firing = self.context.firing.replace(Firing { owner: rule.owner, logged, result });
        self.actions(&rule.actions);
        self.context.firing = firing;
    }

    /// Finds the kinds of which a matched fact may be changed after some fact has left its key.
    fn find_logged(
        &self,
        actions: &[Action],
        vacated: &mut FxHashSet<KindId>,
        logged: &mut FxHashSet<KindId>,
    ) {
        for action in actions {
            match &action.effect {
                Effect::Retract(Target::Matched(kind, _)) | Effect::Modify(Target::Matched(kind, _), _) => {
                    if vacated.contains(kind) {
                        logged.insert(*kind);
                    }
                    let key = &self.layout.relation(*kind).key;
                    let keeps_key = matches!(&action.effect, Effect::Modify(_, changes)
                        if changes.iter().all(|(column, _)| !key.contains(&column.as_index())));
                    if !keeps_key {
                        vacated.insert(*kind);
                    }
                }
                Effect::Retract(_) | Effect::Modify(..) => {
                    vacated.extend((0..self.model.kinds.len()).map(KindId::new))
                }
                Effect::If(_, then, otherwise) => {
                    let mut in_then = vacated.clone();
                    self.find_logged(then, &mut in_then, logged);
                    self.find_logged(otherwise, vacated, logged);
                    vacated.extend(in_then);
                }
                Effect::For(each, body) => match retracted_pattern(each, body) {
                    Some(kind) => drop(vacated.insert(kind)),
                    None => {
                        let before = vacated.len();
                        self.find_logged(body, vacated, logged);
                        if vacated.len() > before {
                            self.find_logged(body, vacated, logged);
                        }
                    }
                },
                _ => {}
            }
        }
    }

    fn firing(&self) -> &Firing {
        self.context.firing.as_ref().expect("actions belong to a firing")
    }

    fn actions(&mut self, actions: &[Action]) {
        for action in actions {
            self.nested(action.span, 3, |lowerer| lowerer.action(action));
        }
    }

    fn action(&mut self, action: &Action) {
        match &action.effect {
            Effect::Assert(kind, fields) => {
                let fields = self.values(fields);
                self.assert(*kind, &fields);
            }
            Effect::Derive(kind, fields) => {
                let fields = self.values(fields);
                self.derive(*kind, &fields);
            }
            Effect::AssertValue(fact) => {
                if let Some((kind, fields)) = self.writable_fact(fact) {
                    self.assert(kind, &fields);
                }
            }
            Effect::Retract(target) => {
                let gone = self.code.block();
                if let Some((kind, key, _)) = self.locate(target, gone) {
                    self.retract(kind, &key);
                }
                self.code.place(gone);
            }
            Effect::Modify(target, changes) => self.modify(target, changes),
            Effect::Let(shape, bound) => {
                let value = self.required_value(bound);
                self.must_fit(shape, &value);
            }
            Effect::If(test, then, otherwise) => {
                let fail = self.code.block();
                let end = self.code.block();
                self.note_log(test);
                self.first_match(test, fail);
                self.actions(then);
                self.code.jump(end);
                self.code.place(fail);
                self.actions(otherwise);
                self.code.place(end);
            }
            Effect::For(each, body) => self.for_each(each, body),
            Effect::Signal(verb, operands) => {
                let operands: Vec<Value> =
                    operands.iter().map(|operand| self.required_value(operand)).collect();
                self.signal(*verb, &operands);
            }
        }
    }

    /// Notes how long the log is when these conditions are matched.
    fn note_log(&mut self, conditions: &[Condition]) {
        for pattern in conditions.iter().filter_map(Condition::pattern) {
            let length = self.code.load_scratch(Address::at(address::LOG_LENGTH), Interval::USUAL);
            self.frame.matched_at.insert(pattern.row, length);
        }
    }

    fn for_each(&mut self, each: &[Condition], body: &[Action]) {
        let retracted = retracted_pattern(each, body);
        let reads = self.reads_of(each);
        let is_disturbed = reads.draws
            || reads.whole_position
            || reads.kind_list().into_iter().any(|kind| can_write(body, kind));
        let is_safe = each.iter().all(|condition| self.is_single(condition))
            || retracted.is_some_and(|kind| {
                self.layout.relation(kind).dense().is_some()
                    && reads.kinds.len() == 1
                    && self.has_plain_fields(each)
            });
        let act = &mut |lowerer: &mut Self| match (retracted, each[0].pattern()) {
            (Some(kind), Some(pattern)) => {
                let key = lowerer.matched_key(kind, pattern.row);
                lowerer.retract(kind, &key);
            }
            _ => lowerer.actions(body),
        };
        self.note_log(each);
        let was_storing = self.context.may_store;
        if is_safe || !is_disturbed {
            self.context.may_store = true;
            self.each_match(each, if retracted.is_some() { Demand::Unordered } else { Demand::All }, act);
        } else {
            let used = used_by(body);
            let kept: Vec<Slot> = bound_by(each).into_iter().filter(|slot| used.contains(slot)).collect();
            let mut rows = self.begin_rows();
            self.context.may_store = false;
            self.each_match(each, Demand::All, &mut |lowerer| lowerer.add_row_of(&mut rows, &kept));
            self.context.may_store = true;
            self.each_row(rows, false, &mut |lowerer, values| {
                for (&slot, value) in kept.iter().zip(values) {
                    lowerer.set_slot(slot, value);
                }
                act(lowerer);
            });
        }
        self.context.may_store = was_storing;
    }

    /// Whether the conditions are one pattern, whose fields are all worked out before its loop.
    fn has_plain_fields(&self, each: &[Condition]) -> bool {
        matches!(each, [only] if only.pattern().is_some())
    }

    fn writable_fact(&mut self, fact: &Expr) -> Option<(KindId, Vec<Value>)> {
        let value = self.required_value(fact);
        let Some((kind, fields)) = self.fields(&value) else {
            let reason = "the kind of this fact is not known until it runs";
            self.give_up(fact.span, reason, "write the fact out, or match it with `?fact <- kind(...)`");
            return None;
        };
        if self.model.kind(kind).protection(self.firing().owner).is_some() {
            self.code.decline(Reason::Error);
            return None;
        }
        Some((kind, fields))
    }

    pub(super) fn assert(&mut self, kind: KindId, fields: &[Value]) {
        self.put(kind, fields);
        let relation = self.layout.relation(kind);
        self.mark_dirty(kind, true, relation.key.len() < relation.domains.len());
    }

    fn mark_dirty(&mut self, kind: KindId, has_added: bool, has_removed: bool) {
        if let Some(firing) = self.context.firing.as_ref().filter(|firing| firing.owner == Owner::Base) {
            self.add_dirty(firing.result.dirty, kind, has_added, has_removed);
        }
    }

    fn derive(&mut self, kind: KindId, fields: &[Value]) {
        let done = self.code.block();
        let is_new = self.code.block();
        let mut given: Vec<Option<Value>> = fields.iter().cloned().map(Some).collect();
        self.find_fact(kind, &given, is_new);
        self.code.jump(done);
        self.code.place(is_new);
        let key = &self.layout.relation(kind).key;
        if key.len() < fields.len() {
            // Which of two facts with one key stands depends on the order of derivation.
            let is_free = self.code.block();
            for column in (0..fields.len()).filter(|column| !key.contains(column)) {
                given[column] = None;
            }
            self.find_fact(kind, &given, is_free);
            self.code.decline(Reason::Limit);
            self.code.place(is_free);
        }
        self.count_down(address::FIRINGS, Arg::ONE);
        self.put(kind, fields);
        self.code.assign(self.firing().result.has_derived, Arg::ONE);
        self.code.place(done);
    }

    fn matched_fields(&mut self, row: Slot) -> Vec<Value> {
        let fact = self.slot(row);
        self.fields(&fact).map(|(_, fields)| fields).unwrap_or_default()
    }

    fn matched_key(&mut self, kind: KindId, row: Slot) -> Vec<Arg> {
        match self.matched_fields(row) {
            _ if self.code.is_dead() => vec![Arg::ZERO],
            fields => self.key_of(kind, &fields),
        }
    }

    /// Where the fact is now, and the fields of its key if it cannot have moved.
    fn locate(&mut self, target: &Target, gone: BlockId) -> Option<(KindId, Vec<Arg>, Option<Vec<Value>>)> {
        let (kind, row) = match target {
            Target::Matched(kind, row) => (*kind, *row),
            Target::Value(fact) => {
                let (kind, fields) = self.writable_fact(fact)?;
                self.find_fact(kind, &fields.iter().cloned().map(Some).collect(), gone);
                return Some((kind, self.key_of(kind, &fields), Some(fields)));
            }
        };
        let key = self.matched_key(kind, row);
        if !self.firing().logged.contains(&kind) {
            return Some((kind, key, Some(self.matched_fields(row))));
        }
        let since = self.frame.matched_at.get(&row).copied().unwrap_or(Arg::ZERO);
        let is_there =
            self.service(Service::Follow(kind, key.len()), &[&[since], &key[..]].concat(), Interval::TRUTH);
        self.code.require(is_there, gone);
        Some((kind, (0..key.len()).map(|place| self.extra_result(place, Interval::ALL)).collect(), None))
    }

    fn log(&mut self, kind: KindId, from: &[Arg], to: Option<&[Arg]>) {
        if self.firing().logged.contains(&kind) {
            let is_gone = Arg::Constant(to.is_none().into());
            self.service(
                Service::Log(kind, from.len()),
                &[&[is_gone], from, to.unwrap_or(from)].concat(),
                Interval::ALL,
            );
        }
    }

    fn retract(&mut self, kind: KindId, key: &[Arg]) {
        self.log(kind, key, None);
        self.remove(kind, key);
        self.mark_dirty(kind, false, true);
    }

    fn modify(&mut self, target: &Target, changes: &[(Word, Expr)]) {
        let gone = self.code.block();
        // A fact that is given as a value is worked out first, as it may draw.
        let is_matched = matches!(target, Target::Matched(..));
        let early = if is_matched { None } else { self.locate(target, gone) };
        let values: Vec<Value> = changes.iter().map(|(_, value)| self.value(value)).collect();
        if let Some((kind, key, matched)) = if is_matched { self.locate(target, gone) } else { early }
            && !self.code.is_dead()
        {
            self.change(kind, &key, matched, changes.iter().map(|(field, _)| *field).zip(values).collect());
        }
        let changed = self.code.suspend();
        self.code.place(gone);
        self.code.decline(Reason::Error);
        if let Some(changed) = changed {
            self.code.resume(changed);
        }
    }

    fn change(
        &mut self,
        kind: KindId,
        key: &[Arg],
        matched: Option<Vec<Value>>,
        changes: Vec<(Word, Value)>,
    ) {
        let key_columns = &self.layout.relation(kind).key;
        let mut fields = self.fields_at(kind, key);
        for (matched, &column) in
            matched.iter().flat_map(|matched| std::iter::repeat(matched).zip(key_columns))
        {
            fields[column] = matched[column].clone();
        }
        let mut moves = false;
        for (field, value) in changes {
            let by_name = || self.model.kind(kind).column(self.machine.heap.text(field));
            let Some(column) = (if field.is_symbol() { by_name() } else { Some(field.as_index()) }) else {
                return self.code.decline(Reason::Error);
            };
            moves |= key_columns.contains(&column);
            fields[column] = value;
        }
        if moves {
            let new_key = self.key_of(kind, &fields);
            self.log(kind, key, Some(&new_key));
            self.remove(kind, key);
        }
        self.put(kind, &fields);
        self.mark_dirty(kind, true, true);
    }

    fn signal(&mut self, verb: Verb, operands: &[Value]) {
        let Firing { owner, result, .. } = *self.firing();
        match verb {
            Verb::Print => drop(self.service_on_words(Service::Signal(verb), operands)),
            Verb::KeepTurn => self.code.assign(result.keeps_turn, Arg::ONE),
            Verb::Win | Verb::Lose | Verb::Draw => {
                let seat = operands.first().map_or(Arg::ZERO, |player| self.seat_of(player));
                let ending = self.ending(verb, seat);
                self.code.assign(result.ending, ending);
            }
            _ if owner == Owner::Base => {}
            _ => {
                let mut args = Vec::new();
                args.extend(operands.first().map(|chosen| self.move_code(chosen)));
                args.extend(operands.get(1).map(|amount| self.as_amount(amount)));
                self.service(Service::Signal(verb), &args, Interval::ALL);
                if matches!(verb, Verb::Choose | Verb::Resign | Verb::Halt) {
                    self.code.assign(result.ending, Arg::ONE);
                }
            }
        }
    }

    fn as_amount(&mut self, amount: &Value) -> Arg {
        match self.stored(amount, &Type::Float) {
            Value::Number { float, .. } => float,
            other => {
                let word = self.boxed(&other);
                self.code.compute(Op::Subtract, word, Word::FLOAT_OFFSET as i64)
            }
        }
    }
}

/// The kind, if this `for` is how `retract pattern` is written.
fn retracted_pattern(each: &[Condition], body: &[Action]) -> Option<KindId> {
    let pattern = each.first()?.pattern()?;
    let [Action { effect: Effect::Retract(Target::Matched(_, row)), .. }] = body else { return None };
    (*row == pattern.row).then_some(pattern.kind)
}
