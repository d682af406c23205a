//! Resolves the names and checks the types in one rule, function or constant.
//!
//! Lowering never stops at an error: it reports it, stands "no value" of type `any` in for
//! the faulty part, and goes on, so that one run finds many errors and no echoes.

mod actions;
mod board;
mod builtins;
mod calls;
mod conditions;
mod expressions;
mod patterns;
mod queries;
mod scope;
mod typing;

use super::Callable;
use super::ir::{Action, Condition, Effect, Expr, FunctionDef, MoveDef, Node, Role, RuleDef, Slot, SlotInfo};
use super::resolver::{Resolver, Task};
use crate::compile::Owner;
use crate::eval::Verb;
use crate::source::{Diagnostic, Span};
use crate::syntax::{ast, exact_capacity};
use crate::value::{Heap, KindId, Type, Word};
use scope::Scope;

/// A rule has a join plan for each of its patterns, so planning is cubic in their number.
const MOST_CONDITIONS: usize = 200;

pub(crate) struct Lowerer<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    /// Whose names the text at hand sees.
    viewer: Owner,
    slots: Vec<SlotInfo>,
    scope: Scope,
    /// Whether the text at hand stands directly in an action, and so may call `random` or `ask`.
    is_in_action: bool,
    is_in_init: bool,
    /// A question may name a move, though a game holds none as facts.
    is_question: bool,
    /// How many of the first slots are the parameters of a function that has no name in the program.
    hidden_parameters: usize,
    /// The queries whose bodies are being put in place, and how many have been.
    open_queries: Vec<Span>,
    expanded_queries: usize,
    derives: Vec<KindId>,
}

impl<'r, 'a> Lowerer<'r, 'a> {
    pub fn new(resolver: &'r mut Resolver<'a>, viewer: Owner) -> Self {
        Self {
            resolver,
            viewer,
            slots: Vec::new(),
            scope: Scope::default(),
            is_in_action: false,
            is_in_init: false,
            is_question: false,
            hidden_parameters: 0,
            open_queries: Vec::new(),
            expanded_queries: 0,
            derives: Vec::new(),
        }
    }

    pub fn into_slots(self) -> Vec<SlotInfo> {
        self.slots
    }

    pub fn function(mut self, signature: FunctionDef, declared: &ast::Function) -> FunctionDef {
        for (parameter, (_, ty)) in declared.parameters.iter().zip(&signature.parameters) {
            self.bind(&parameter.name.text, parameter.name.span, ty.clone());
        }
        let ty = signature.result.clone();
        let span = declared.name.span;
        let body = match &declared.body {
            Some(body) => self.converted(body, &ty, &format!("the result of `{}`", signature.name)),
            None if self.resolver.is_in_game() => self.reject(
                span,
                Diagnostic::error("a game's function needs a body").note("a game's rules are its definition"),
            ),
            None => Expr { node: Node::Native, ty, span },
        };
        FunctionDef { slots: self.slots, body: Some(body), ..signature }
    }

    /// Conditions outside any rule, below these variables. Gives them with the variables that they leave bound.
    pub fn question(
        &mut self,
        given: &[(String, Type)],
        written: &[ast::Expr],
    ) -> (Vec<Condition>, Vec<Slot>) {
        self.is_question = true;
        for (name, ty) in given {
            self.bind(name, Span::default(), ty.clone());
        }
        (self.conditions(written), self.scope.slots())
    }

    pub fn init(mut self, actions: &[ast::Action], span: Span) -> RuleDef {
        self.is_in_init = true;
        let name = ast::Name { text: "init".to_owned(), span };
        let rule = ast::Rule {
            name,
            role: ast::Role::Ordinary { priority: None },
            conditions: Vec::new(),
            actions: Vec::new(),
        };
        let actions = self.actions(actions);
        RuleDef { role: Role::Init, actions, match_size: 0, ..self.rule(&rule, "") }
    }

    pub fn rule(mut self, declared: &ast::Rule, doc: &str) -> RuleDef {
        let (conditions, specificity) = self.own_conditions(&declared.conditions);
        if conditions.len() > MOST_CONDITIONS {
            self.report(
                declared.name.span,
                Diagnostic::fixed_limit(format!("this rule has more than {MOST_CONDITIONS} conditions")),
            );
        }
        let variables = self.scope.slots();
        let (role, priority) = match &declared.role {
            ast::Role::Ordinary { priority } => {
                (Role::Ordinary, priority.as_ref().and_then(|written| self.priority(written)))
            }
            ast::Role::Move { is_chance, parameters, weight } => {
                (self.move_role(&declared.name, *is_chance, parameters, weight.as_ref()), None)
            }
        };
        let match_size = self.slots.len();
        let actions = self.actions(&declared.actions);
        if !self.derives.is_empty() {
            self.check_deriving(&declared.name, &role, &actions);
        }
        RuleDef {
            name: declared.name.text.clone(),
            span: declared.name.span,
            doc: doc.to_owned(),
            owner: self.viewer,
            role,
            priority: priority.unwrap_or(0),
            specificity,
            slots: exact_capacity(self.slots),
            match_size,
            variables,
            conditions: exact_capacity(conditions),
            actions: exact_capacity(actions),
            derives: self.derives,
        }
    }

    fn priority(&mut self, written: &ast::Expr) -> Option<i64> {
        let word = self.resolver.constant_of(written, &Type::Int, "a priority", self.viewer)?;
        self.heap().as_int(word)
    }

    fn move_role(
        &mut self,
        name: &ast::Name,
        is_chance: bool,
        parameters: &[ast::Field],
        weight: Option<&ast::Expr>,
    ) -> Role {
        let Some(&Callable::Kind(kind)) = self.resolver.model.callable(&name.text, self.viewer) else {
            return Role::Ordinary;
        };
        self.resolver.need(Task::Fields(kind), &name.text, name.span);
        let fields = parameters
            .iter()
            .filter_map(|parameter| self.read_variable(&parameter.name.text, parameter.name.span))
            .collect();
        if let Some(weight) = weight.filter(|_| !is_chance) {
            self.error(weight.span, "only a `chance` move has a weight");
        }
        let weight = weight.map(|written| self.converted(written, &Type::Float, "a weight"));
        Role::Move(MoveDef { kind, is_chance, fields, weight })
    }

    fn check_deriving(&mut self, name: &ast::Name, role: &Role, actions: &[Action]) {
        if matches!(role, Role::Move(_)) {
            self.error(name.span, "a move cannot `derive`; only a rule can");
        } else if self.resolver.is_in_game()
            && let Some(span) = first_other_effect(actions)
        {
            self.report(
                span,
                Diagnostic::error("in a game, a rule that derives can do nothing else")
                    .with_help("move this to a rule of its own"),
            );
        }
    }

    fn heap(&mut self) -> &mut Heap {
        &mut self.resolver.model.heap
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.resolver.error(span, message);
    }

    fn report(&mut self, span: Span, diagnostic: Diagnostic) {
        self.resolver.report(span, diagnostic);
    }

    /// Reports an error, and gives the expression that stands in for the faulty one.
    fn reject(&mut self, span: Span, diagnostic: Diagnostic) -> Expr {
        self.report(span, diagnostic);
        unknown(span)
    }
}

fn unknown(span: Span) -> Expr {
    Expr { node: Node::Constant(Word::NOTHING), ty: Type::Any, span }
}

fn first_other_effect(actions: &[Action]) -> Option<Span> {
    actions.iter().find_map(|action| match &action.effect {
        Effect::Derive(..) | Effect::Let(..) | Effect::Signal(Verb::KeepTurn, _) => None,
        Effect::If(_, then, otherwise) => first_other_effect(then).or_else(|| first_other_effect(otherwise)),
        Effect::For(_, body) => first_other_effect(body),
        _ => Some(action.span),
    })
}
