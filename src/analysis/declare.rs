//! The first pass over the trees: enters the names that declarations make, so that they may be used in any order.

use super::built_in;
use super::index::{Definition, DefinitionId, Index, Namespace, Sort};
use crate::compile::{Class, Model, NAMED_TYPES, Owner};
use crate::load::Partial;
use crate::syntax::ast::{Declaration, Field, Item, Name, Role};

/// A variant comes before the policy that it extends, so its declaration of a name is the first.
pub(super) fn declare_all(partial: &Partial) -> Index {
    let mut index = Index::default();
    for file in &partial.files {
        for declaration in &file.tree.declarations {
            Declarer { index: &mut index, declaration, owner: file.owner }.declare();
        }
    }
    declare_built_in(&mut index, &partial.resolution.model);
    index
}

struct Declarer<'a> {
    index: &'a mut Index,
    declaration: &'a Declaration,
    owner: Owner,
}

impl Declarer<'_> {
    fn declare(&mut self) {
        match &self.declaration.item {
            Item::Fact(kind) => self.with_parts(Namespace::Callable, Sort::Fact, &kind.name, &kind.fields),
            Item::Function(function) => {
                self.with_parts(Namespace::Callable, Sort::Function, &function.name, &function.parameters)
            }
            Item::Query(query) => {
                self.with_parts(Namespace::Callable, Sort::Query, &query.name, &query.parameters)
            }
            Item::Action(action) => {
                self.with_parts(Namespace::Action, Sort::Action, &action.name, &action.parameters)
            }
            Item::Rule(rule) => match &rule.role {
                Role::Ordinary { .. } => self.with_parts(Namespace::Rule, Sort::Rule, &rule.name, &[]),
                Role::Move { parameters, .. } => {
                    self.with_parts(Namespace::Callable, Sort::Move, &rule.name, parameters)
                }
            },
            Item::Constant(constant) => {
                let sort = if constant.is_param { Sort::Parameter } else { Sort::Constant };
                self.with_parts(Namespace::Constant, sort, &constant.name, &[])
            }
            Item::Network(network) => {
                self.with_parts(Namespace::Callable, Sort::Function, &network.call.name, &[])
            }
            Item::Module(name) => {
                let module = self.name(Namespace::Symbol, Sort::Module, name);
                self.index[module].sort = Sort::Module;
            }
            Item::Enum(declared) => {
                let whole = self.name(Namespace::Constant, Sort::Enum, &declared.name);
                for member in &declared.members {
                    let part = self.symbol(member);
                    self.index[part].whole.get_or_insert(whole);
                    self.index[whole].parts.push(part);
                }
            }
            Item::Game(game) => {
                for player in &game.players {
                    self.symbol(player);
                }
                for measure in &game.measures {
                    let definition = Definition::new(Sort::Function, &measure.name.text, self.owner);
                    let id = self.index.enter(Namespace::Callable, definition);
                    self.index.note_declaration(measure.name.span, id);
                }
            }
            Item::Use(_)
            | Item::Init(_)
            | Item::Strategy(_)
            | Item::Policy(_)
            | Item::Extends(_)
            | Item::Search(_)
            | Item::Evolve(_)
            | Item::Ties(_)
            | Item::Board(_)
            | Item::Test(_) => {}
        }
    }

    fn name(&mut self, namespace: Namespace, sort: Sort, name: &Name) -> DefinitionId {
        // A symbol is a value, and so means the same in a game and its policies.
        let owner = if namespace == Namespace::Symbol { Owner::Base } else { self.owner };
        let id = self.index.enter(namespace, Definition::new(sort, &name.text, owner));
        self.index.note_declaration(name.span, id);
        let definition = &mut self.index[id];
        definition.declaration.get_or_insert(self.declaration.span);
        if definition.doc.is_empty() {
            definition.doc.clone_from(&self.declaration.doc);
        }
        id
    }

    fn symbol(&mut self, name: &Name) -> DefinitionId {
        let id = self.index.enter(Namespace::Symbol, Definition::new(Sort::Symbol, &name.text, Owner::Base));
        self.index.note_declaration(name.span, id);
        id
    }

    /// A name may be declared again, by a variant or by another rule of a move. Parts of the same name are then one.
    fn with_parts(&mut self, namespace: Namespace, sort: Sort, name: &Name, parts: &[Field]) {
        let whole = self.name(namespace, sort, name);
        let is_first = self.index[whole].span == Some(name.span);
        let part_sort = if sort == Sort::Fact { Sort::Field } else { Sort::Variable };
        for Field { name, .. } in parts {
            let part = self.index.part(whole, &name.text).unwrap_or_else(|| {
                let definition = Definition::new(part_sort, &name.text, self.owner);
                self.index.add(Definition { whole: Some(whole), ..definition })
            });
            if is_first {
                self.index[whole].parts.push(part);
            }
            self.index.note_declaration(name.span, part);
        }
    }
}

/// These come last, so that a file's own declarations hide them.
fn declare_built_in(index: &mut Index, model: &Model) {
    for kind in &model.kinds {
        let owner = match kind.class {
            Class::Status => Owner::Base,
            Class::PolicyView => Owner::Policy,
            Class::Declared(_) | Class::Move => continue,
        };
        let doc = built_in::meaning_of_fact(&kind.name).to_owned();
        let id = index
            .enter(Namespace::Callable, Definition { doc, ..Definition::new(Sort::Fact, &kind.name, owner) });
        if index[id].span.is_none() {
            add_fields(index, id, kind.field_names());
        }
    }
    for (name, parameters, meaning) in built_in::FUNCTIONS {
        let definition =
            Definition { doc: meaning.to_owned(), ..Definition::new(Sort::BuiltIn, name, Owner::Base) };
        let id = index.enter(Namespace::BuiltIn, definition);
        add_fields(index, id, parameters.iter().copied());
    }
    for (name, _) in NAMED_TYPES {
        index.enter(Namespace::Type, Definition::new(Sort::Type, name, Owner::Base));
    }
    let doc = "The ratio of a circle's circumference to its diameter.".to_owned();
    index
        .enter(Namespace::Constant, Definition { doc, ..Definition::new(Sort::Constant, "PI", Owner::Base) });
}

fn add_fields<'n>(index: &mut Index, whole: DefinitionId, names: impl Iterator<Item = &'n str>) {
    for name in names {
        let definition = Definition::new(Sort::Field, name, index[whole].owner);
        let part = index.add(Definition { whole: Some(whole), ..definition });
        index[whole].parts.push(part);
    }
}
