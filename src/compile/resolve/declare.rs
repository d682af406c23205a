//! The first pass: enters every declaration's name in the symbol table.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::resolver::{Resolver, Task, Work};
use crate::compile::choice::one_of;
use crate::compile::ir::{FunctionDef, FunctionId};
use crate::compile::model::{Constant, Module, Named};
use crate::compile::{Callable, Class, Kind, Lifetime, Owner, SeenBy, Strategy, Ties};
use crate::memory::{Field, Schema};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, ActionForm, Declaration, Form, Item, Name, Role};
use crate::value::{Enum, KindId, Type, Word};

impl<'a> Resolver<'a> {
    pub fn declare_all(&mut self, declarations: &'a [Declaration]) {
        self.declare_header(declarations);
        let mut rule_names = FxHashMap::default();
        for declaration in declarations {
            self.declare(declaration, &mut rule_names);
        }
        self.declare_policy_facts();
        for declaration in declarations {
            if let Item::Rule(rule) = &declaration.item {
                self.mark_derived(&rule.actions);
            }
            if let Item::Action(action) = &declaration.item {
                self.mark_derived(&action.body);
            }
        }
    }

    fn declare(&mut self, declaration: &'a Declaration, rule_names: &mut FxHashMap<&'a str, Span>) {
        match &declaration.item {
            Item::Constant(constant) => {
                if self.name_constant(&constant.name, Constant::Pending) {
                    self.postpone(Task::Constant(constant.name.text.clone()), Work::Constant(constant));
                }
            }
            Item::Enum(declared) => {
                let members = self.symbols(&declared.members);
                let enumeration = Arc::new(Enum::new(declared.name.text.clone(), members));
                self.name_constant(&declared.name, Constant::Enum(enumeration));
            }
            Item::Fact(declared) => self.declare_fact(declared),
            Item::Function(function) => {
                self.declare_function(function);
            }
            Item::Query(query) => {
                self.name_callable(&query.name, Callable::Query(Arc::new(query.clone()), self.owner))
            }
            Item::Action(action) => self.declare_action(action),
            Item::Rule(ast::Rule { name, role: Role::Move { parameters, is_secret, .. }, .. }) => {
                self.declare_move(name, parameters, *is_secret)
            }
            Item::Rule(ast::Rule { name, .. }) => {
                if let Some(first) = rule_names.insert(&name.text, name.span) {
                    self.declared_twice(name, Some(first));
                }
            }
            Item::Module(name) => self.declare_module(name),
            Item::Network(learner) => self.declare_network(&learner.call.name),
            Item::Strategy(name) => self.declare_strategy(name),
            Item::Ties(name) => self.declare_ties(name, declaration.span),
            // The loader has replaced a policy's `extends` by the declarations that it inherits.
            Item::Extends(_) => {
                let help = "a policy begins `policy for GAME`; a program or a game includes a file by `use \"path\"`";
                self.report(
                    declaration.span,
                    Diagnostic::error("only a policy has `extends`").with_help(help),
                );
            }
            Item::Use(_)
            | Item::Init(_)
            | Item::Game(_)
            | Item::Policy(_)
            | Item::Board(_)
            | Item::Search(_)
            | Item::Evolve(_)
            | Item::Test(_) => {}
        }
    }

    fn declare_action(&mut self, declared: &ast::NamedAction) {
        self.check_distinct(declared.parameters.iter().map(|parameter| &parameter.name));
        let actions = &mut self.model.names_mut(self.owner).actions;
        let first =
            actions.entry(declared.name.text.clone()).or_insert_with(|| Arc::new(declared.clone())).name.span;
        if first != declared.name.span {
            self.declared_twice(&declared.name, Some(first));
        }
    }

    fn declare_fact(&mut self, declared: &'a ast::FactKind) {
        let kind = self.declare_kind(&declared.name, &declared.fields, Class::Declared(self.owner));
        if let Some(names) = &declared.key {
            self.check_distinct(names.iter());
            let mut key = Vec::new();
            for name in names {
                match self.model.kind(kind).column(&name.text) {
                    Some(column) => key.push(column),
                    None => self.report(name.span, self.model.kind(kind).no_such_field(&name.text)),
                }
            }
            self.model.kinds[kind.index()].schema.key = Some(key);
        }
        if let Some(viewer) = &declared.seen_by {
            self.declare_seen_by(kind, viewer);
        }
        if let Some(word) = &declared.lasts {
            if self.owner != Owner::Policy {
                self.error(word.span, "only a policy's facts have a lifetime");
            }
            let lifetimes =
                [("decision", Lifetime::Decision), ("game", Lifetime::Game), ("forever", Lifetime::Forever)];
            self.model.kinds[kind.index()].lasts =
                self.choice(word, "lifetime", &lifetimes).unwrap_or(Lifetime::Decision);
        }
    }

    /// The fields get their names at once, and their types when those are first needed.
    pub fn declare_kind(&mut self, name: &Name, fields: &'a [ast::Field], class: Class) -> KindId {
        self.check_distinct(fields.iter().map(|field| &field.name));
        let untyped: Vec<_> =
            fields.iter().map(|field| (field.name.text.trim_start_matches('?'), Type::Any)).collect();
        let kind = self.add_kind(&name.text, &untyped, class, Some(name.span));
        self.name_callable(name, Callable::Kind(kind));
        self.postpone(Task::Fields(kind), Work::Fields(kind, fields));
        kind
    }

    pub fn add_kind(
        &mut self,
        name: &str,
        fields: &[(&str, Type)],
        class: Class,
        span: Option<Span>,
    ) -> KindId {
        let fields = fields
            .iter()
            .map(|(name, ty)| Field { name: (*name).to_owned(), ty: ty.clone(), default: None })
            .collect();
        let symbol = self.model.heap.symbol(name);
        let kind = Kind {
            schema: Schema { name: name.to_owned(), symbol, fields, key: None },
            class,
            lasts: Lifetime::Decision,
            is_derived: false,
            seen_by: SeenBy::Everybody,
            span,
        };
        self.model.kinds.push(kind);
        KindId::new(self.model.kinds.len() - 1)
    }

    pub fn declare_function(&mut self, declared: &'a ast::Function) -> FunctionId {
        let function = self.add_function(declared);
        self.name_callable(&declared.name, Callable::Function(function));
        function
    }

    /// Adds a function without entering its name in the symbol table.
    pub fn add_function(&mut self, declared: &'a ast::Function) -> FunctionId {
        self.check_distinct(declared.parameters.iter().map(|parameter| &parameter.name));
        let function = FunctionId::new(self.model.functions.len());
        let parameters =
            declared.parameters.iter().map(|parameter| (parameter.name.text.clone(), Type::Any)).collect();
        self.model.functions.push(FunctionDef {
            name: declared.name.text.clone(),
            is_memo: declared.is_memo,
            is_external: declared.body.is_none(),
            first_action: None,
            first_value: None,
            parameters,
            result: Type::Any,
            slots: Vec::new(),
            body: None,
            native: None,
        });
        self.postpone(Task::Signature(function), Work::Signature(function, declared));
        self.postpone(Task::Body(function), Work::Body(function, declared));
        function
    }

    /// A module may be written in several parts, so that another file can add rules to it.
    fn declare_module(&mut self, name: &Name) {
        if self.is_in_game() {
            let diagnostic = Diagnostic::error("a game has no modules")
                .note("a position is just its facts, so it has no focus")
                .with_help("keep the phase in a fact, and match it in each rule");
            self.report(name.span, diagnostic);
        }
        let symbol = self.model.heap.symbol(&name.text);
        self.model.modules.entry(symbol).or_insert(Module { span: name.span, may_be_focused: false });
    }

    fn declare_ties(&mut self, name: &Name, span: Span) {
        let choices = [("first", Ties::First), ("random", Ties::Random)];
        let ties = self.choice(name, "way to break ties", &choices);
        match &mut self.model.policy {
            Some(policy) => policy.ties = ties.unwrap_or(policy.ties),
            None => self.error(span, "only a policy has `ties`"),
        }
    }

    fn declare_strategy(&mut self, name: &Name) {
        let strategy = self.choice(name, "strategy", &Strategy::NAMED);
        if self.is_in_game() && strategy.is_some_and(|strategy| strategy != Strategy::Order) {
            let reason = "a position is just its facts, so their age cannot matter";
            self.report(name.span, Diagnostic::error("a game's strategy is always `order`").note(reason));
        } else if self.model.strategy.is_some() && self.model.strategy != strategy {
            self.error(name.span, "another strategy is declared already");
        }
        self.model.strategy = strategy;
    }

    /// Finds the derived kinds before any action is lowered, since no other action may change them.
    fn mark_derived(&mut self, actions: &[ast::Action]) {
        for action in actions {
            match &action.form {
                ActionForm::If(_, then, otherwise) => {
                    self.mark_derived(then);
                    self.mark_derived(otherwise);
                }
                ActionForm::For(_, inner) => self.mark_derived(inner),
                ActionForm::Derive(ast::Expr { form: Form::Call(call), .. }) => {
                    if let Some(&Callable::Kind(kind)) = self.model.callable(&call.name.text, self.owner) {
                        let kind = &mut self.model.kinds[kind.index()];
                        kind.is_derived |= kind.class == Class::Declared(self.owner);
                    }
                }
                _ => {}
            }
        }
    }

    pub fn symbols(&mut self, names: &[Name]) -> Vec<Word> {
        self.check_distinct(names.iter());
        names.iter().map(|name| self.model.heap.symbol(&name.text)).collect()
    }

    /// The value that `choices` gives for `word`. An unknown word is reported.
    pub fn choice<T: Copy>(&mut self, word: &Name, noun: &str, choices: &[(&str, T)]) -> Option<T> {
        match one_of(&word.text, noun, choices) {
            Ok(value) => Some(value),
            Err(error) => {
                self.report(word.span, error);
                None
            }
        }
    }

    pub fn check_distinct<'n>(&mut self, names: impl Iterator<Item = &'n Name>) {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.declared_twice(name, Some(first));
            }
        }
    }

    /// Returns false if the name is taken.
    fn name_constant(&mut self, name: &Name, meaning: Constant) -> bool {
        let constants = &mut self.model.names_mut(self.owner).constants;
        let first =
            constants.entry(name.text.clone()).or_insert(Named { meaning, span: Some(name.span) }).span;
        if first != Some(name.span) {
            self.declared_twice(name, first);
        }
        first == Some(name.span)
    }

    pub fn name_callable(&mut self, name: &Name, meaning: Callable) {
        let callables = &mut self.model.names_mut(self.owner).callables;
        let first =
            callables.entry(name.text.clone()).or_insert(Named { meaning, span: Some(name.span) }).span;
        if first != Some(name.span) {
            self.declared_twice(name, first);
        }
    }

    /// `first` is `None` if the name is built in.
    fn declared_twice(&mut self, name: &Name, first: Option<Span>) {
        let diagnostic = match first {
            Some(first) => Diagnostic::error(format!("`{}` is declared twice", name.text))
                .related(self.model.sources.locate(first), "first declared here"),
            None => Diagnostic::error(format!("`{}` is a fact that every game has already", name.text)),
        };
        self.report(name.span, diagnostic);
    }
}
