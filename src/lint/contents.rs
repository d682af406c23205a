//! What the database can come to hold: which kinds, how many of each, and which symbols in each field.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{Data, FieldId};
use super::text::ProgramText;
use crate::compile::effects::{all_actions, kind_of_target, kind_of_value, unconverted};
use crate::compile::ir::{Condition, Effect, Expr, Node, Role, RuleDef, Shape, Slot, Test};
use crate::compile::{Class, Model};
use crate::value::{KindId, Type};

/// A field whose values come from more fields than this is taken to hold anything, which keeps the search short.
const MAX_SOURCE_FIELDS: usize = 64;

/// A count of facts that stands for any number.
const MANY: usize = 2;

/// Where a field's symbols come from: literals, other fields, or something that the analysis cannot follow.
#[derive(Clone, Default)]
struct Inflow<'a> {
    is_unknown: bool,
    symbols: FxHashSet<&'a str>,
    fields: FxHashSet<FieldId>,
}

/// Where a variable's value comes from.
enum Origin<'a> {
    Field(FieldId),
    Value(&'a Expr),
    ItemOf(&'a Expr),
}

/// A flow-insensitive data-flow analysis of the rules. It assumes that every action may run, and builds a graph with a
/// node for each field and an edge wherever a rule copies one field into another. The symbols that a field can hold are
/// then the literals in the fields from which it can be reached.
pub(super) struct Contents<'a> {
    model: &'a Model,
    text: &'a ProgramText<'a>,
    /// Whether any kind may be filled from data that the lints have not seen.
    pub awaits_data: bool,
    made: FxHashSet<KindId>,
    /// For each kind, how many facts there can be at once. From [`MANY`] up, there is no bound.
    counts: Vec<usize>,
    inflows: Vec<Vec<Inflow<'a>>>,
}

impl<'a> Contents<'a> {
    pub fn new(model: &'a Model, text: &'a ProgramText<'a>, data: &'a Data) -> Self {
        let may_have_data = data.is_missing || expects_data(model, text);
        let mut contents = Self {
            model,
            text,
            awaits_data: model.game.is_none() && !data.is_given && may_have_data,
            made: data.counts.keys().copied().collect(),
            counts: vec![0; model.kinds.len()],
            inflows: model.kinds.iter().map(|kind| vec![Inflow::default(); kind.fields.len()]).collect(),
        };
        for (kind, &count) in &data.counts {
            contents.counts[kind.index()] = count;
        }
        for (&field, symbols) in &data.fields {
            contents.inflow(field).symbols.extend(symbols.iter().map(String::as_str));
        }
        for rule in &model.rules {
            contents.add_rule(rule);
        }
        contents
    }

    pub fn is_made(&self, kind: KindId) -> bool {
        self.made.contains(&kind) || !matches!(self.model.kind(kind).class, Class::Declared(_))
    }

    /// False for a kind that is used as a global variable, even if it has no `key()` to say so.
    pub fn can_be_many(&self, kind: KindId) -> bool {
        match self.model.kind(kind).class {
            Class::Declared(_) => {
                self.counts[kind.index()] >= MANY || self.awaits_data && !self.is_made(kind)
            }
            Class::Move => true,
            Class::Status => false,
            Class::PolicyView => self.model.policy.as_ref().is_some_and(|policy| policy.legal == kind),
        }
    }

    /// Every symbol that a field can hold, if that is known. This is a breadth-first search back along the edges.
    pub fn symbols_in(&self, field: FieldId) -> Option<impl Iterator<Item = &FxHashSet<&'a str>>> {
        let mut fields = vec![field];
        let mut done = 0;
        let inflow = |(kind, column): FieldId| &self.inflows[kind.index()][column];
        while let Some(&(id, column)) = fields.get(done) {
            let kind = self.model.kind(id);
            let inflow = inflow((id, column));
            let is_filled_elsewhere = match kind.class {
                Class::Declared(_) => !self.is_made(id) || self.awaits_data && !kind.is_derived,
                Class::Move => false,
                Class::Status | Class::PolicyView => true,
            };
            let has_settable_default = kind.fields[column].default.is_some()
                && kind.span.is_some_and(|name| self.text.is_declaration_settable(name));
            if inflow.is_unknown || is_filled_elsewhere || has_settable_default {
                return None;
            }
            if fields.len() + inflow.fields.len() > MAX_SOURCE_FIELDS {
                return None;
            }
            let new: BTreeSet<_> = inflow.fields.iter().filter(|field| !fields.contains(field)).collect();
            fields.extend(new);
            done += 1;
        }
        Some(fields.into_iter().map(move |field| &inflow(field).symbols))
    }

    fn inflow(&mut self, (kind, column): FieldId) -> &mut Inflow<'a> {
        &mut self.inflows[kind.index()][column]
    }

    fn add_rule(&mut self, rule: &'a RuleDef) {
        let actions = all_actions(&rule.actions);
        let mut origins = FxHashMap::default();
        record_origins(&rule.conditions, &mut origins);
        let mut retracted = FxHashSet::default();
        for (effect, _) in &actions {
            match effect {
                Effect::If(test, ..) | Effect::For(test, _) => record_origins(test, &mut origins),
                Effect::Let(Shape::Bind(slot), value) => {
                    origins.insert(*slot, Origin::Value(value));
                }
                Effect::Retract(target) => {
                    if let Some(kind) = kind_of_target(target) {
                        retracted.insert(kind);
                    }
                }
                _ => {}
            }
        }
        if let Some(declared) = rule.as_move() {
            for (column, &slot) in declared.fields.iter().enumerate() {
                self.add_variable((declared.kind, column), slot, &origins);
            }
        }
        for (effect, repeats) in actions {
            match effect {
                Effect::Assert(kind, values) | Effect::Derive(kind, values) => {
                    self.made.insert(*kind);
                    self.counts[kind.index()] += match rule.role {
                        Role::Init if !repeats => 1,
                        // The new fact replaces one that the rule retracts.
                        _ if !repeats && retracted.contains(kind) => 0,
                        _ => MANY,
                    };
                    for (column, value) in values.iter().enumerate() {
                        self.add_value((*kind, column), value, &origins);
                    }
                }
                Effect::Modify(target, changes) => match kind_of_target(target) {
                    Some(kind) => {
                        for (column, value) in changes {
                            self.add_value((kind, column.as_index()), value, &origins);
                        }
                    }
                    None => {
                        for inflow in self.inflows.iter_mut().flatten() {
                            inflow.is_unknown = true;
                        }
                    }
                },
                Effect::AssertValue(fact) => match kind_of_value(fact) {
                    Some(kind) => self.add_unknown_facts(kind),
                    None => {
                        for index in 0..self.model.kinds.len() {
                            self.add_unknown_facts(KindId::new(index));
                        }
                    }
                },
                _ => {}
            }
        }
    }

    fn add_unknown_facts(&mut self, kind: KindId) {
        self.made.insert(kind);
        self.counts[kind.index()] += MANY;
        for inflow in &mut self.inflows[kind.index()] {
            inflow.is_unknown = true;
        }
    }

    /// Records that `value` is stored in `field`.
    fn add_value(&mut self, field: FieldId, value: &'a Expr, origins: &FxHashMap<Slot, Origin<'a>>) {
        let heap = &self.model.heap;
        let value = unconverted(value);
        match (&value.node, &value.ty) {
            (_, ty) if !ty.overlaps(&Type::Symbol) && !self.text.is_settable(value.span) => {}
            (Node::Constant(word), _) if word.is_symbol() && !self.text.is_settable(value.span) => {
                self.inflow(field).symbols.insert(heap.text(*word));
            }
            (_, Type::Enum(declared)) => {
                self.inflow(field).symbols.extend(declared.members.iter().map(|&member| heap.text(member)))
            }
            (Node::If(_, a, b) | Node::Otherwise(a, b), _) => {
                self.add_value(field, a, origins);
                self.add_value(field, b, origins);
            }
            (Node::Variable(slot), _) => self.add_variable(field, *slot, origins),
            _ => self.inflow(field).is_unknown = true,
        }
    }

    fn add_variable(&mut self, field: FieldId, slot: Slot, origins: &FxHashMap<Slot, Origin<'a>>) {
        let heap = &self.model.heap;
        match origins.get(&slot) {
            Some(Origin::Field(source)) => {
                self.inflow(field).fields.insert(*source);
            }
            Some(Origin::Value(value)) => self.add_value(field, value, origins),
            Some(Origin::ItemOf(Expr { node: Node::Constant(list), span, .. }))
                if !self.text.is_settable(*span) =>
            {
                let symbols = heap.parts(*list).iter().filter(|item| item.is_symbol());
                self.inflow(field).symbols.extend(symbols.map(|&symbol| heap.text(symbol)));
            }
            _ => self.inflow(field).is_unknown = true,
        }
    }
}

fn record_origins<'a>(conditions: &'a [Condition], origins: &mut FxHashMap<Slot, Origin<'a>>) {
    for condition in conditions {
        match &condition.test {
            Test::Pattern(pattern) => {
                for (column, shape) in pattern.fields.iter().enumerate() {
                    if let Shape::Bind(slot) = shape {
                        origins.insert(*slot, Origin::Field((pattern.kind, column)));
                    }
                }
            }
            Test::Let(Shape::Bind(slot), value) => {
                origins.insert(*slot, Origin::Value(value));
            }
            Test::Each { shape: Shape::Bind(slot), source, .. } => {
                origins.insert(*slot, Origin::ItemOf(source));
            }
            _ => {}
        }
    }
}

/// A program probably runs on data files if it has no `init` to start from, or if its text mentions such files.
fn expects_data(model: &Model, text: &ProgramText) -> bool {
    let has_init = model.rules.iter().any(|rule| matches!(rule.role, Role::Init));
    let mentions_data = |text: &str| text.contains("--facts") || text.contains(".facts");
    !has_init || text.files.iter().any(|(_, source)| mentions_data(&source.text))
}
