//! What the database can come to hold: which kinds, how many of each, and which symbols in each field.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::effects::{all_actions, kind_of_target, kind_of_value, unconverted};
use super::text::Text;
use crate::compile::ir::{Condition, Effect, Expr, Node, Role, RuleDef, Shape, Slot, Test};
use crate::compile::{Class, Compiled, Model};
use crate::data::read_facts;
use crate::source::{Result, Source};
use crate::value::{KindId, Type, View};

/// A field that is fed by more fields than this is taken to hold anything, which keeps the search short.
const MOST_FEEDERS: usize = 64;

type FieldId = (KindId, usize);

/// The facts that come from outside the program.
#[derive(Default)]
pub(crate) struct Data {
    /// There is reason to think that the program is run on facts that were not given.
    is_missing: bool,
    is_given: bool,
    counts: FxHashMap<KindId, usize>,
    fields: FxHashMap<FieldId, FxHashSet<String>>,
    /// Those inside lists and facts too.
    pub(super) symbols: FxHashSet<String>,
}

impl Data {
    pub fn new(is_missing: bool) -> Self {
        Self { is_missing, ..Self::default() }
    }

    pub fn read(&mut self, program: &Compiled, source: &Arc<Source>) -> Result<()> {
        self.is_given = true;
        read_facts(program, &mut program.machine(), source, |machine, kind, fields| {
            *self.counts.entry(kind).or_default() += 1;
            let mut pending: Vec<_> = fields.iter().copied().enumerate().collect();
            while let Some((column, word)) = pending.pop() {
                match machine.heap.view(word) {
                    View::Symbol(name) => {
                        self.fields.entry((kind, column)).or_default().insert(name.to_owned());
                        self.symbols.insert(name.to_owned());
                    }
                    View::List(parts) | View::Fact(_, _, parts) => {
                        pending.extend(parts.iter().map(|&part| (column, part)))
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }
}

/// Where a field's symbols come from.
#[derive(Clone, Default)]
struct Feed<'a> {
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

pub(super) struct Contents<'a> {
    model: &'a Model,
    text: &'a Text<'a>,
    /// Whether any kind may be filled from data that the lints have not seen.
    pub awaits_data: bool,
    made: FxHashSet<KindId>,
    /// For each kind, how many facts there can be at once: 2 or more stands for any number.
    counts: Vec<usize>,
    feeds: Vec<Vec<Feed<'a>>>,
}

impl<'a> Contents<'a> {
    pub fn new(model: &'a Model, text: &'a Text<'a>, data: &'a Data) -> Self {
        let mut contents = Self {
            model,
            text,
            awaits_data: model.game.is_none()
                && !data.is_given
                && (data.is_missing || expects_data(model, text)),
            made: data.counts.keys().copied().collect(),
            counts: (0..)
                .zip(&model.kinds)
                .map(|(id, _)| data.counts.get(&KindId(id)).copied().unwrap_or(0))
                .collect(),
            feeds: model.kinds.iter().map(|kind| vec![Feed::default(); kind.fields.len()]).collect(),
        };
        for (&field, symbols) in &data.fields {
            contents.feed(field).symbols.extend(symbols.iter().map(String::as_str));
        }
        model.rules.iter().for_each(|rule| contents.add_rule(rule));
        contents
    }

    pub fn is_made(&self, kind: KindId) -> bool {
        self.made.contains(&kind) || !matches!(self.model.kind(kind).class, Class::Declared(_))
    }

    /// False for a kind that is used as a global variable, even if it has no `key()` to say so.
    pub fn can_be_many(&self, kind: KindId) -> bool {
        match self.model.kind(kind).class {
            Class::Declared(_) => self.counts[kind.index()] > 1 || self.awaits_data && !self.is_made(kind),
            Class::Move => true,
            Class::Status => false,
            Class::PolicyView => self.model.policy.as_ref().is_some_and(|policy| policy.legal == kind),
        }
    }

    /// Every symbol that a field can hold, if that is known.
    pub fn symbols_in(&self, field: FieldId) -> Option<impl Iterator<Item = &FxHashSet<&'a str>>> {
        let mut fields = vec![field];
        let mut done = 0;
        let feed = |(kind, column): FieldId| &self.feeds[kind.index()][column];
        while let Some(&(id, column)) = fields.get(done) {
            let kind = self.model.kind(id);
            let feed = feed((id, column));
            let is_filled_unseen = match kind.class {
                Class::Declared(_) => !self.is_made(id) || self.awaits_data && !kind.is_derived,
                Class::Move => false,
                Class::Status | Class::PolicyView => true,
            };
            let has_settable_default = kind.fields[column].default.is_some()
                && kind.span.is_some_and(|name| self.text.is_declaration_settable(name));
            if feed.is_unknown || is_filled_unseen || has_settable_default {
                return None;
            }
            if fields.len() + feed.fields.len() > MOST_FEEDERS {
                return None;
            }
            let new: BTreeSet<_> = feed.fields.iter().filter(|field| !fields.contains(field)).collect();
            fields.extend(new);
            done += 1;
        }
        Some(fields.into_iter().map(move |field| &feed(field).symbols))
    }

    fn feed(&mut self, (kind, column): FieldId) -> &mut Feed<'a> {
        &mut self.feeds[kind.index()][column]
    }

    fn add_rule(&mut self, rule: &'a RuleDef) {
        let actions = all_actions(&rule.actions);
        let mut origins = FxHashMap::default();
        note_origins(&rule.conditions, &mut origins);
        let mut retracted = FxHashSet::default();
        for (effect, _) in &actions {
            match effect {
                Effect::If(test, ..) | Effect::For(test, _) => note_origins(test, &mut origins),
                Effect::Let(Shape::Bind(slot), value) => {
                    origins.insert(*slot, Origin::Value(value));
                }
                Effect::Retract(target) => retracted.extend(kind_of_target(target)),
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
                        _ if !repeats && retracted.contains(kind) => 0,
                        _ => 2,
                    };
                    (0..).zip(values).for_each(|(column, value)| self.add((*kind, column), value, &origins));
                }
                Effect::Modify(target, changes) => match kind_of_target(target) {
                    Some(kind) => changes
                        .iter()
                        .for_each(|(column, value)| self.add((kind, column.as_index()), value, &origins)),
                    None => self.feeds.iter_mut().flatten().for_each(|feed| feed.is_unknown = true),
                },
                Effect::AssertValue(fact) => {
                    let all = 0..self.model.kinds.len();
                    for kind in kind_of_value(fact)
                        .map_or(all, |kind| kind.index()..kind.index() + 1)
                        .map(KindId::new)
                    {
                        self.made.insert(kind);
                        self.counts[kind.index()] += 2;
                        self.feeds[kind.index()].iter_mut().for_each(|feed| feed.is_unknown = true);
                    }
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, field: FieldId, value: &'a Expr, origins: &FxHashMap<Slot, Origin<'a>>) {
        let heap = &self.model.heap;
        let value = unconverted(value);
        match (&value.node, &value.ty) {
            (_, ty) if !ty.overlaps(&Type::Symbol) && !self.text.is_settable(value.span) => {}
            (Node::Constant(word), _) if word.is_symbol() && !self.text.is_settable(value.span) => {
                self.feed(field).symbols.insert(heap.text(*word));
            }
            (_, Type::Enum(declared)) => {
                self.feed(field).symbols.extend(declared.members.iter().map(|&member| heap.text(member)))
            }
            (Node::If(_, a, b) | Node::Otherwise(a, b), _) => {
                [a, b].into_iter().for_each(|branch| self.add(field, branch, origins))
            }
            (Node::Variable(slot), _) => self.add_variable(field, *slot, origins),
            _ => self.feed(field).is_unknown = true,
        }
    }

    fn add_variable(&mut self, field: FieldId, slot: Slot, origins: &FxHashMap<Slot, Origin<'a>>) {
        let heap = &self.model.heap;
        match origins.get(&slot) {
            Some(Origin::Field(source)) => drop(self.feed(field).fields.insert(*source)),
            Some(Origin::Value(value)) => self.add(field, value, origins),
            Some(Origin::ItemOf(Expr { node: Node::Constant(list), span, .. }))
                if !self.text.is_settable(*span) =>
            {
                let symbols = heap.parts(*list).iter().filter(|item| item.is_symbol());
                self.feed(field).symbols.extend(symbols.map(|&symbol| heap.text(symbol)));
            }
            _ => self.feed(field).is_unknown = true,
        }
    }
}

fn note_origins<'a>(conditions: &'a [Condition], origins: &mut FxHashMap<Slot, Origin<'a>>) {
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

/// A program with no `init` has nothing else to start from, and one that speaks of data files says so itself.
fn expects_data(model: &Model, text: &Text) -> bool {
    !model.rules.iter().any(|rule| matches!(rule.role, Role::Init))
        || text
            .files
            .iter()
            .any(|(_, source)| source.text.contains("--facts") || source.text.contains(".facts"))
}
