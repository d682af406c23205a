//! A pre-order traversal of every expression and call in a declaration.

use super::ast::{Action, ActionForm, Argument, BoardLine, Call, Expr, Field, Form, Item, Learner, Role};

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Expr(&'a Expr),
    Call(&'a Call),
}

type Visitor<'w, 'a> = &'w mut dyn FnMut(Part<'a>);

fn walk_all<'a>(exprs: impl IntoIterator<Item = &'a Expr>, visit: Visitor<'_, 'a>) {
    for expr in exprs {
        expr.walk(visit);
    }
}

fn walk_fields<'a>(fields: &'a [Field], visit: Visitor<'_, 'a>) {
    for field in fields {
        walk_all(&field.annotation, visit);
        walk_all(&field.default, visit);
    }
}

fn walk_arguments<'a>(arguments: &'a [Argument], visit: Visitor<'_, 'a>) {
    for argument in arguments {
        argument.value.walk(visit);
    }
}

fn walk_actions<'a>(actions: &'a [Action], visit: Visitor<'_, 'a>) {
    for action in actions {
        action.walk(visit);
    }
}

impl Item {
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        match self {
            Self::Constant(constant) => {
                walk_all(&constant.annotation, visit);
                constant.value.walk(visit);
            }
            Self::Fact(kind) => walk_fields(&kind.fields, visit),
            Self::Function(function) => {
                walk_fields(&function.parameters, visit);
                walk_all(&function.result, visit);
                walk_all(&function.body, visit);
            }
            Self::Search(call) | Self::Evolve(Learner { call, .. }) | Self::Network(Learner { call, .. }) => {
                walk_arguments(&call.arguments, visit)
            }
            Self::Query(query) => {
                walk_fields(&query.parameters, visit);
                query.body.walk(visit);
            }
            Self::Action(action) => {
                walk_fields(&action.parameters, visit);
                walk_actions(&action.body, visit);
            }
            Self::Init(actions) => walk_actions(actions, visit),
            Self::Rule(rule) => {
                match &rule.role {
                    Role::Ordinary { priority } => walk_all(priority, visit),
                    Role::Move { parameters, weight, .. } => {
                        walk_fields(parameters, visit);
                        walk_all(weight, visit);
                    }
                }
                walk_all(&rule.conditions, visit);
                walk_actions(&rule.actions, visit);
                walk_all(&rule.unless, visit);
            }
            Self::Game(game) => {
                for function in game.functions() {
                    walk_all(&function.body, visit);
                }
            }
            Self::Board(board) => {
                walk_all(board.axes.iter().map(|(_, values)| values), visit);
                for (line, conditions) in &board.lines {
                    walk_all(conditions, visit);
                    match line {
                        BoardLine::Show { text, colour, .. } => {
                            walk_all(colour, visit);
                            text.walk(visit);
                        }
                        BoardLine::Play(call) => call.walk(visit),
                        BoardLine::Caption(text) => text.walk(visit),
                        BoardLine::Pause(_) => {}
                    }
                }
            }
            Self::Use(_)
            | Self::Extends(_)
            | Self::Module(_)
            | Self::Enum(_)
            | Self::Strategy(_)
            | Self::Policy(_)
            | Self::Ties(_)
            | Self::Test(_) => {}
        }
    }
}

impl Action {
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        match &self.form {
            ActionForm::Bare(call) => call.walk(visit),
            ActionForm::Do(call) => walk_arguments(&call.arguments, visit),
            ActionForm::Assert(fact) | ActionForm::Derive(fact) | ActionForm::Retract(fact) => {
                fact.walk(visit)
            }
            ActionForm::Modify(fact, changes) => {
                fact.walk(visit);
                walk_arguments(changes, visit);
            }
            ActionForm::Let(a, b) | ActionForm::Score { target: a, amount: b, .. } => {
                a.walk(visit);
                b.walk(visit);
            }
            ActionForm::If(test, then, otherwise) => {
                walk_all(test, visit);
                walk_actions(then, visit);
                walk_actions(otherwise, visit);
            }
            ActionForm::For(conditions, body) => {
                walk_all(conditions, visit);
                walk_actions(body, visit);
            }
            ActionForm::Verb(_, operand) => walk_all(operand, visit),
        }
    }
}

impl Call {
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        visit(Part::Call(self));
        walk_arguments(&self.arguments, visit);
        if let Some(conditions) = &self.over {
            walk_all(conditions, visit);
        }
    }
}

impl Expr {
    pub fn walk<'a>(&'a self, visit: Visitor<'_, 'a>) {
        visit(Part::Expr(self));
        match &self.form {
            Form::Format(items) | Form::List(items) | Form::Group(items) => walk_all(items, visit),
            Form::Call(call) | Form::BindFact(_, call) => call.walk(visit),
            Form::Index(a, b) | Form::Infix(_, a, b) | Form::Let(a, b) => {
                a.walk(visit);
                b.walk(visit);
            }
            Form::Formatted(inner, _)
            | Form::Rest(inner)
            | Form::Member(inner, _)
            | Form::Negate(inner)
            | Form::Not(inner)
            | Form::Exists(inner) => inner.walk(visit),
            Form::If(test, then, otherwise) => {
                walk_all(test, visit);
                then.walk(visit);
                otherwise.walk(visit);
            }
            Form::Forall(conditions, goal) => {
                walk_all(conditions, visit);
                goal.walk(visit);
            }
            Form::Int(_)
            | Form::Float(_)
            | Form::Bool(_)
            | Form::Text(_)
            | Form::Word(_)
            | Form::Variable(_)
            | Form::Wildcard => {}
        }
    }
}
