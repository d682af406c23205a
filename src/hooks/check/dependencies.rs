//! Collects all that the results of a game or a function depend on.

use std::collections::VecDeque;
use std::fmt;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::canonical::Canonical;
use super::rule_set::{Mention, RuleSet, declared_names, parameter_index};
use crate::source::Span;
use crate::syntax::ast::{Declaration, Item, Role, Rule};

/// A part of the rules that a twin follows.
#[derive(Clone, Copy)]
pub(in crate::hooks) enum Subject<'a> {
    Game,
    /// A function or a query.
    Function(&'a str),
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Game => f.write_str("game"),
            Self::Function(name) => write!(f, "{name}()"),
        }
    }
}

/// The transitive closure of a subject, by breadth-first search over the names that each declaration uses.
///
/// It is a set of statements, each in canonical form: "the third rule is this", "`height` is that", "`min` is not
/// declared". Two subjects with the same set give the same results. A declaration that nothing reaches adds no
/// statement, and one that shadows a built-in changes one.
pub(super) struct Dependencies<'a>(IndexMap<String, Origin<'a>>);

/// What a statement is about.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Declaration(&'a Declaration),
    Undeclared,
    /// A move's parameter is also a field, which `?move.col` reads by its name.
    FieldOfMove(&'a Rule),
}

impl<'a> Dependencies<'a> {
    /// `also` are names of the game that count whether or not the subject reaches them.
    pub fn of(subject: Subject<'a>, rules: &RuleSet<'a>, also: &[Mention<'a>]) -> Self {
        let mut search = Search { rules, found: IndexMap::new(), pending: VecDeque::new() };
        match subject {
            Subject::Game => search.add_game(),
            Subject::Function(name) => {
                search.pending.push_back((Mention::Callable(name), rules.last_layer()))
            }
        }
        search.pending.extend(also.iter().map(|&name| (name, 0)));
        let mut seen = FxHashSet::default();
        while let Some((name, viewer)) = search.pending.pop_front() {
            if seen.insert((name, viewer)) {
                search.add_name(name, viewer);
            }
        }
        Self(search.found)
    }

    /// Forgets the fields of the moves that `reference` leaves out. A function's reference need not hold its game.
    pub fn keep_moves_of(&mut self, reference: &RuleSet<'a>) {
        self.0.retain(|_, origin| match *origin {
            Origin::FieldOfMove(rule) => reference.look_up(Mention::Callable(&rule.name.text), 0).is_some(),
            Origin::Declaration(_) | Origin::Undeclared => true,
        });
    }

    pub fn are_same_as(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.keys().all(|statement| other.0.contains_key(statement))
    }

    /// The first declaration here that `other` lacks, or has in another form.
    pub fn first_difference(&self, other: &Self) -> Option<Span> {
        let (_, origin) = self.0.iter().find(|(statement, _)| !other.0.contains_key(*statement))?;
        match origin {
            Origin::Declaration(declaration) => Some(span_to_show(declaration)),
            Origin::FieldOfMove(rule) => Some(rule.name.span),
            Origin::Undeclared => None,
        }
    }

    /// FNV-1a of the sorted statements. It detects an edit, and is no defence against forgery.
    pub fn digest(&self) -> u64 {
        let mut statements: Vec<&str> = self.0.keys().map(String::as_str).collect();
        statements.sort_unstable();
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        for byte in statements.join("\n").bytes() {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
        hash
    }
}

struct Search<'r, 'a> {
    rules: &'r RuleSet<'a>,
    found: IndexMap<String, Origin<'a>>,
    /// Names to look up, each with the layer whose text uses it.
    pending: VecDeque<(Mention<'a>, usize)>,
}

impl<'a> Search<'_, 'a> {
    /// Adds the declarations that act without being named. Their order counts, since it breaks ties.
    fn add_game(&mut self) {
        let mut count = 0;
        for declaration in self.rules.game() {
            match declaration.item {
                Item::Game(_) => {
                    self.pending.extend(declared_names(&declaration.item).iter().map(|&name| (name, 0)))
                }
                Item::Rule(_) | Item::Init(_) | Item::Strategy(_) => {
                    self.add_declaration(&format!("step {count}"), declaration, 0);
                    count += 1;
                }
                _ => {}
            }
        }
    }

    fn add_name(&mut self, name: Mention<'a>, viewer: usize) {
        let heading = match name {
            Mention::Constant(name) => name.to_owned(),
            Mention::Callable(name) => format!("{name}()"),
            Mention::Action(name) => format!("do {name}()"),
        };
        let rules = self.rules;
        let Some(definition) = rules.look_up(name, viewer) else {
            self.found.insert(format!("{heading} is not declared"), Origin::Undeclared);
            return;
        };
        for (index, declaration) in definition.declarations.iter().enumerate() {
            self.add_declaration(&format!("{heading} {index}"), declaration, definition.layer);
        }
    }

    fn add_declaration(&mut self, heading: &str, declaration: &'a Declaration, layer: usize) {
        let form = Canonical::of(&declaration.item, self.rules, layer);
        self.found.insert(format!("{heading} is {}", form.text), Origin::Declaration(declaration));
        self.pending.extend(form.mentions.into_iter().map(|name| (name, layer)));
        for field in form.fields {
            self.add_field(field);
        }
    }

    /// Says which moves have a field of this name, and where. The canonical form of a move does not.
    fn add_field(&mut self, field: &str) {
        for declaration in self.rules.game() {
            let Item::Rule(rule @ Rule { role: Role::Move { .. }, .. }) = &declaration.item else { continue };
            let parameters = self.rules.parameters(Mention::Callable(&rule.name.text), 0).unwrap_or_default();
            if let Some(index) = parameter_index(parameters, field) {
                let statement = format!("{}.{field} is field {index}", rule.name.text);
                self.found.insert(statement, Origin::FieldOfMove(rule));
            }
        }
    }
}

/// A declaration's name, or its start if it has none.
fn span_to_show(declaration: &Declaration) -> Span {
    match &declaration.item {
        Item::Constant(constant) => constant.name.span,
        Item::Enum(declared) => declared.name.span,
        Item::Fact(kind) => kind.name.span,
        Item::Function(function) => function.name.span,
        Item::Query(query) => query.name.span,
        Item::Action(action) => action.name.span,
        Item::Rule(rule) => rule.name.span,
        Item::Game(game) => game.name.span,
        _ => Span { end: declaration.span.start, ..declaration.span },
    }
}
