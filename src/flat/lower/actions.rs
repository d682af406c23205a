//! The actions of a rule.
//!
//! `retract ?f` and `modify ?f` follow the matched fact to wherever earlier actions have moved it. For the kinds in
//! which that can happen, a firing logs each change of key and each removal.

use rustc_hash::FxHashSet;

use super::analysis::{bound_by, can_write, used_by};
use super::conditions::Demand;
use super::context::{Firing, FiringResult};
use super::gather::RowOrder;
use super::lowerer::Lowerer;
use super::settle::{Change, ENDING};
use super::value::Value;
use crate::compile::Owner;
use crate::compile::ir::{Action, Condition, Effect, Expr, RuleDef, Slot, Target};
use crate::eval::Verb;
use crate::flat::code::{Address, Arg, BlockId, DeclineReason, Interval, Op};
use crate::flat::layout::address;
use crate::flat::service::Service;
use crate::value::{KindId, Type, Word};

/// The fact that a `retract` or a `modify` acts on.
struct Located {
    kind: KindId,
    /// Its current key, as `key_of` gives it.
    key: Vec<Arg>,
    /// The fields that it was matched with, if it cannot have moved since.
    fields: Option<Vec<Value>>,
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

    /// Adds to `logged` each kind in which an action on a matched fact can come after some fact has left its key.
    /// `vacated` holds the kinds in which a fact may have left its key so far.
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
                Effect::Inlined(body) => self.find_logged(&body.actions, vacated, logged),
                Effect::For(each, body) => match retracted_pattern(each, body) {
                    Some(kind) => {
                        vacated.insert(kind);
                    }
                    None => {
                        let before = vacated.len();
                        self.find_logged(body, vacated, logged);
                        // The next iteration sees what this one has vacated.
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
                if let Some(Located { kind, key, .. }) = self.locate(target, gone) {
                    self.retract(kind, &key);
                }
                self.code.place(gone);
            }
            Effect::Modify(target, changes) => self.modify(target, changes),
            Effect::Let(shape, bound) => {
                let value = self.required_value(bound);
                self.destructure(shape, &value);
            }
            Effect::If(test, then, otherwise) => {
                let fail = self.code.block();
                let end = self.code.block();
                self.record_log_length(test);
                self.first_match(test, fail);
                self.actions(then);
                self.code.jump(end);
                self.code.place(fail);
                self.actions(otherwise);
                self.code.place(end);
            }
            Effect::For(each, body) => self.for_action(each, body),
            Effect::Inlined(body) => self.actions(&body.actions),
            Effect::Call(_) => {
                let reason =
                    "this `do` cannot be inlined, as its action recurses or is run from too many places";
                self.give_up(
                    action.span,
                    reason,
                    "use a `for`, or a rule that fires until nothing is left to do",
                );
            }
            Effect::Signal(verb, operands) => {
                let values: Vec<Value> =
                    operands.iter().map(|operand| self.required_value(operand)).collect();
                self.signal(*verb, &values, operands.first().map(|operand| &operand.ty));
            }
        }
    }

    /// Records the length of the log at the point where these conditions are matched.
    fn record_log_length(&mut self, conditions: &[Condition]) {
        for pattern in conditions.iter().filter_map(Condition::pattern) {
            let length = self.code.load_scratch(Address::at(address::LOG_LENGTH), Interval::ASSUMED);
            self.frame.matched_at.insert(pattern.row, length);
        }
    }

    /// Lowers a `for` action. If the body could change what the conditions match, all the matches are gathered first.
    fn for_action(&mut self, each: &[Condition], body: &[Action]) {
        let retracted = retracted_pattern(each, body);
        let reads = self.reads_of(each);
        let may_interfere = reads.calls_random
            || reads.whole_position
            || reads.kind_list().into_iter().any(|kind| can_write(body, kind));
        // A lone pattern's fields are evaluated before its loop, and emptying a cell moves no other fact.
        let only_empties_cells = retracted.is_some_and(|kind| {
            self.layout.relation(kind).dense().is_some() && reads.kinds.len() == 1 && each.len() == 1
        });
        let is_safe = only_empties_cells || each.iter().all(|condition| self.is_filter(condition));
        let act = &mut |lowerer: &mut Self| match (retracted, each[0].pattern()) {
            (Some(kind), Some(pattern)) => {
                let key = lowerer.matched_key(kind, pattern.row);
                lowerer.retract(kind, &key);
            }
            _ => lowerer.actions(body),
        };
        self.record_log_length(each);
        let was_storing = self.context.may_store;
        if is_safe || !may_interfere {
            self.context.may_store = true;
            self.each_match(each, if retracted.is_some() { Demand::Unordered } else { Demand::All }, act);
        } else {
            let used = used_by(body);
            let kept: Vec<Slot> = bound_by(each).into_iter().filter(|slot| used.contains(slot)).collect();
            let mut rows = self.begin_rows();
            self.context.may_store = false;
            self.each_match(each, Demand::All, &mut |lowerer| lowerer.add_row_of(&mut rows, &kept));
            self.context.may_store = true;
            self.each_row(rows, RowOrder::AsGathered, &mut |lowerer, values| {
                for (&slot, value) in kept.iter().zip(values) {
                    lowerer.set_slot(slot, value);
                }
                act(lowerer);
            });
        }
        self.context.may_store = was_storing;
    }

    fn writable_fact(&mut self, fact: &Expr) -> Option<(KindId, Vec<Value>)> {
        let value = self.required_value(fact);
        let Some((kind, fields)) = self.fields(&value) else {
            let reason = "the kind of this fact is not known until it runs";
            self.give_up(fact.span, reason, "write the fact out, or match it with `?fact <- kind(...)`");
            return None;
        };
        if self.model.kind(kind).protection(self.firing().owner).is_some() {
            self.code.decline(DeclineReason::Error);
            return None;
        }
        Some((kind, fields))
    }

    pub(super) fn assert(&mut self, kind: KindId, fields: &[Value]) {
        self.put(kind, fields);
        let relation = self.layout.relation(kind);
        let may_replace = relation.key.len() < relation.domains.len();
        self.mark_dirty(kind, if may_replace { Change::Both } else { Change::Added });
    }

    fn mark_dirty(&mut self, kind: KindId, change: Change) {
        if let Some(firing) = self.context.firing.as_ref()
            && firing.owner == Owner::Base
        {
            self.add_dirty(firing.result.dirty, kind, change);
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
            // If two derived facts share a key, the survivor depends on the order of derivation, so the code declines.
            let is_free = self.code.block();
            for column in (0..fields.len()).filter(|column| !key.contains(column)) {
                given[column] = None;
            }
            self.find_fact(kind, &given, is_free);
            self.code.decline(DeclineReason::Limit);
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
        let fields = self.matched_fields(row);
        if self.code.is_dead() {
            return vec![Arg::ZERO];
        }
        self.key_of(kind, &fields)
    }

    /// Finds the target of a `retract` or a `modify`, or jumps to `gone` if it no longer exists.
    fn locate(&mut self, target: &Target, gone: BlockId) -> Option<Located> {
        let (kind, row) = match target {
            Target::Matched(kind, row) => (*kind, *row),
            Target::Value(fact) => {
                let (kind, fields) = self.writable_fact(fact)?;
                self.find_fact(kind, &fields.iter().cloned().map(Some).collect(), gone);
                return Some(Located { kind, key: self.key_of(kind, &fields), fields: Some(fields) });
            }
        };
        let key = self.matched_key(kind, row);
        if !self.firing().logged.contains(&kind) {
            return Some(Located { kind, key, fields: Some(self.matched_fields(row)) });
        }
        let since = self.frame.matched_at.get(&row).copied().unwrap_or(Arg::ZERO);
        let args = [&[since], &key[..]].concat();
        let is_found = self.service(Service::Follow(kind, key.len()), &args, Interval::BOOLEAN);
        self.code.require(is_found, gone);
        let key = (0..key.len()).map(|index| self.extra_result(index, Interval::ALL)).collect();
        Some(Located { kind, key, fields: None })
    }

    /// Logs that the fact with the key `from` has moved to the key `to`, or has been removed.
    fn log(&mut self, kind: KindId, from: &[Arg], to: Option<&[Arg]>) {
        if self.firing().logged.contains(&kind) {
            let is_gone = Arg::Constant(to.is_none().into());
            let args = [&[is_gone], from, to.unwrap_or(from)].concat();
            self.service(Service::Log(kind, from.len()), &args, Interval::ALL);
        }
    }

    fn retract(&mut self, kind: KindId, key: &[Arg]) {
        self.log(kind, key, None);
        self.remove(kind, key);
        self.mark_dirty(kind, Change::Removed);
    }

    fn modify(&mut self, target: &Target, changes: &[(Word, Expr)]) {
        let gone = self.code.block();
        // A target that is given as a value is evaluated before the new fields, since it may draw a random number.
        let mut located = None;
        if matches!(target, Target::Value(_)) {
            located = self.locate(target, gone);
        }
        let changes: Vec<(Word, Value)> =
            changes.iter().map(|(field, value)| (*field, self.value(value))).collect();
        if matches!(target, Target::Matched(..)) {
            located = self.locate(target, gone);
        }
        if let Some(located) = located
            && !self.code.is_dead()
        {
            self.change_fields(&located, changes);
        }
        self.place_error(gone);
    }

    /// Each change names its field by a symbol, or by the index of the column.
    fn change_fields(&mut self, fact: &Located, changes: Vec<(Word, Value)>) {
        let kind = fact.kind;
        let key = &fact.key;
        let key_columns = &self.layout.relation(kind).key;
        let mut fields = self.fields_at(kind, key);
        if let Some(matched) = &fact.fields {
            for &column in key_columns {
                fields[column] = matched[column].clone();
            }
        }
        let mut changes_key = false;
        for (field, value) in changes {
            let column = if field.is_symbol() {
                self.model.kind(kind).column(self.machine.heap.text(field))
            } else {
                Some(field.as_index())
            };
            let Some(column) = column else {
                return self.code.decline(DeclineReason::Error);
            };
            changes_key |= key_columns.contains(&column);
            fields[column] = value;
        }
        if changes_key {
            let new_key = self.key_of(kind, &fields);
            self.log(kind, key, Some(&new_key));
            self.remove(kind, key);
        }
        self.put(kind, &fields);
        self.mark_dirty(kind, Change::Both);
    }

    /// `ty` is the type of the first operand.
    fn signal(&mut self, verb: Verb, operands: &[Value], ty: Option<&Type>) {
        let Firing { owner, result, .. } = *self.firing();
        match verb {
            Verb::Print => {
                self.service_on_words(Service::Signal(verb), operands);
            }
            Verb::KeepTurn => self.code.assign(result.keeps_turn, Arg::ONE),
            Verb::Win | Verb::Lose | Verb::Draw => {
                let named = match ty {
                    Some(list @ Type::List(_)) => self.seat_bits(&operands[0], list),
                    Some(_) => self.seat_bit(&operands[0]),
                    None => Arg::ZERO,
                };
                let ending = self.ending(verb, named);
                self.code.assign(result.ending, ending);
            }
            _ if owner == Owner::Base => {}
            _ => {
                let mut args = Vec::new();
                if let Some(chosen) = operands.first() {
                    args.push(self.move_code(chosen));
                }
                if let Some(amount) = operands.get(1) {
                    args.push(self.as_amount(amount));
                }
                self.service(Service::Signal(verb), &args, Interval::ALL);
                if matches!(verb, Verb::Choose | Verb::Resign | Verb::Halt) {
                    self.code.assign(result.ending, Arg::ONE);
                }
            }
        }
    }

    /// A list of players as a set of seats.
    fn seat_bits(&mut self, players: &Value, ty: &Type) -> Arg {
        let seats = Interval::new(0, ENDING.high / 2 - 1);
        let bits = self.code.variable_of(Arg::ZERO);
        self.each_item_of(players, ty, &mut |lowerer, player| {
            let bit = lowerer.seat_bit(&player);
            let before = lowerer.code.read(bits, seats);
            let after = lowerer.code.or(before, bit);
            lowerer.code.assign(bits, after);
        });
        self.code.read(bits, seats)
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

/// The pattern's kind, if this `for` is the expansion of `retract pattern`.
fn retracted_pattern(each: &[Condition], body: &[Action]) -> Option<KindId> {
    let pattern = each.first()?.pattern()?;
    let [Action { effect: Effect::Retract(Target::Matched(_, row)), .. }] = body else { return None };
    if *row == pattern.row { Some(pattern.kind) } else { None }
}
