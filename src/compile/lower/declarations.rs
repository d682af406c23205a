//! Lowers whole rules, functions and questions.

use super::lowerer::Lowerer;
use super::typing::PAYOFF;
use crate::compile::ir::{Action, Condition, Effect, Expr, FunctionDef, MoveDef, Node, Role, RuleDef, Slot};
use crate::compile::resolver::Task;
use crate::compile::{Callable, Visit};
use crate::eval::Verb;
use crate::source::{Diagnostic, Span};
use crate::syntax::{ast, exact_capacity};
use crate::value::Type;

/// A rule has a join plan for each of its patterns, so planning is cubic in their number.
const MAX_CONDITIONS: usize = 200;

impl Lowerer<'_, '_> {
    /// Gives a function its body. `signature` has the types of the parameters and of the result already.
    pub fn function(mut self, signature: FunctionDef, declared: &ast::Function) -> FunctionDef {
        for (parameter, (_, ty)) in declared.parameters.iter().zip(&signature.parameters) {
            self.bind(&parameter.name.text, parameter.name.span, ty.clone());
        }
        let ty = signature.result.clone();
        let span = declared.name.span;
        let body = match &declared.body {
            // No other function's result has this type, which cannot be written.
            Some(body) if ty == Type::Number => self.converted(body, &ty, PAYOFF),
            Some(body) => self.converted(body, &ty, &format!("the result of `{}`", signature.name)),
            None if self.resolver.is_in_game() => {
                let reason = "a game's rules are its definition";
                self.reject(span, Diagnostic::error("a game's function needs a body").note(reason))
            }
            None => Expr { node: Node::Native, ty, span },
        };
        FunctionDef { slots: self.slots, body: Some(body), ..signature }
    }

    /// Lowers conditions outside any rule, with the `given` variables in scope.
    /// Returns the conditions, and the variables that are in scope after them.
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
            module: None,
            conditions: Vec::new(),
            actions: Vec::new(),
            unless: Vec::new(),
        };
        let actions = self.actions(actions);
        RuleDef { role: Role::Init, actions, match_size: 0, ..self.rule(&rule, "") }
    }

    pub fn rule(mut self, declared: &ast::Rule, doc: &str) -> RuleDef {
        let (conditions, specificity) = self.own_conditions(&declared.conditions);
        if conditions.len() > MAX_CONDITIONS {
            let message = format!("this rule has more than {MAX_CONDITIONS} conditions");
            self.report(declared.name.span, Diagnostic::fixed_limit(message));
        }
        let variables = self.scope.slots();
        let mut priority = None;
        let mut role = match &declared.role {
            ast::Role::Ordinary { priority: written } => {
                priority = written.as_ref().and_then(|written| self.priority(written));
                Role::Ordinary
            }
            ast::Role::Move { is_chance, parameters, weight, .. } => {
                self.move_role(&declared.name, *is_chance, parameters, weight.as_ref())
            }
        };
        let match_size = self.slots.len();
        // `unless` runs apart from the actions, so it sees only the variables of the match.
        let unless = self.in_block(|lowerer| lowerer.conditions(&declared.unless));
        let actions = self.actions(&declared.actions);
        if let Some(first) = declared.unless.first() {
            self.add_unless(&mut role, unless, first.span, &actions);
        }
        if !self.derives.is_empty() {
            self.check_deriving(&declared.name, &role, &actions);
        }
        RuleDef {
            name: declared.name.text.clone(),
            span: declared.name.span,
            doc: doc.to_owned(),
            owner: self.viewer,
            role,
            module: declared.module.as_ref().and_then(|name| self.resolver.model.module_named(&name.text)),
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
        if !is_chance && let Some(weight) = weight {
            self.error(weight.span, "only a `chance` move has a weight");
        }
        let weight = weight.map(|written| self.converted(written, &Type::Float, "a weight"));
        Role::Move(MoveDef { kind, is_chance, fields, weight, unless: Vec::new() })
    }

    fn add_unless(&mut self, role: &mut Role, unless: Vec<Condition>, span: Span, actions: &[Action]) {
        let Role::Move(declared) = role else {
            let help = "to keep a rule from firing, put `not { ... }` among its conditions";
            return self.report(span, Diagnostic::error("only a move has `unless`").with_help(help));
        };
        declared.unless = unless;
        let mut draw = None;
        for action in actions {
            action.visit(&mut |part, _| {
                if let Visit::Expr(Expr { node: Node::Random(_), span, .. }) = part {
                    draw = Some((*span, action));
                }
            });
        }
        if let Some((span, action)) = draw {
            let diagnostic = Diagnostic::error("a move that has `unless` cannot call `random`")
                .note("whether it is legal must be known before anything is drawn")
                .with_help("draw in a `chance` move or a rule that follows it");
            self.report_within(span, action, diagnostic);
        }
    }

    fn check_deriving(&mut self, name: &ast::Name, role: &Role, actions: &[Action]) {
        if matches!(role, Role::Move(_)) {
            let mut diagnostic = Diagnostic::error("a move cannot `derive`; only a rule can");
            if let Some((span, action)) = find_effect(actions, &|effect| matches!(effect, Effect::Derive(..)))
                && let Some(call) = self.call_that_runs(span, action)
            {
                let locate = |span| self.resolver.model.sources.locate(span);
                diagnostic = diagnostic
                    .related(locate(span), "this derives")
                    .related(locate(call), "called from here");
            }
            self.report(name.span, diagnostic);
        } else if self.resolver.is_in_game()
            && let Some((span, action)) = find_effect(actions, &is_more_than_deriving)
        {
            self.report_within(
                span,
                action,
                Diagnostic::error("in a game, a rule that derives can do nothing else")
                    .with_help("move this to a rule of its own"),
            );
        }
    }

    /// Reports an error in what one of the rule's own actions runs.
    fn report_within(&mut self, span: Span, action: &Action, mut diagnostic: Diagnostic) {
        if let Some(call) = self.call_that_runs(span, action) {
            diagnostic = diagnostic.related(self.resolver.model.sources.locate(call), "called from here");
        }
        self.report(span, diagnostic);
    }

    /// The span of `action`, if the text at `span` is outside it, and so in an action that it runs by `do`.
    fn call_that_runs(&self, span: Span, action: &Action) -> Option<Span> {
        let sources = &self.resolver.model.sources;
        if sources.locate(action.span).holds(&sources.locate(span)) { None } else { Some(action.span) }
    }
}

fn is_more_than_deriving(effect: &Effect) -> bool {
    !matches!(effect, Effect::Derive(..) | Effect::Let(..) | Effect::Signal(Verb::KeepTurn, _))
}

/// The span of the first action that holds no others and passes the test, and the one of `actions` that it is in.
fn find_effect<'a>(actions: &'a [Action], test: &dyn Fn(&Effect) -> bool) -> Option<(Span, &'a Action)> {
    let find_in = |block: &[Action]| find_effect(block, test).map(|(span, _)| span);
    for action in actions {
        let found = match &action.effect {
            Effect::If(_, then, otherwise) => find_in(then).or_else(|| find_in(otherwise)),
            Effect::For(_, body) => find_in(body),
            Effect::Inlined(_) | Effect::Call(_) => {
                action.effect.action_body().and_then(|body| find_in(&body.actions))
            }
            effect => test(effect).then_some(action.span),
        };
        if let Some(span) = found {
            return Some((span, action));
        }
    }
    None
}
