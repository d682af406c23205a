//! One walk over all that a declaration says.

use super::ast::{Action, ActionForm, BoardLine, Call, Expr, Field, Form, Item, Learner, Role};

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Expr(&'a Expr),
    Call(&'a Call),
}

type Walker<'w, 'a> = &'w mut dyn FnMut(Part<'a>);

fn walk_all<'a>(exprs: impl IntoIterator<Item = &'a Expr>, walker: Walker<'_, 'a>) {
    exprs.into_iter().for_each(|expr| expr.walk(walker));
}

fn walk_fields<'a>(fields: &'a [Field], walker: Walker<'_, 'a>) {
    walk_all(fields.iter().flat_map(|field| field.annotation.iter().chain(&field.default)), walker);
}

impl Item {
    pub fn walk<'a>(&'a self, walker: Walker<'_, 'a>) {
        match self {
            Self::Constant(constant) => walk_all(constant.annotation.iter().chain([&constant.value]), walker),
            Self::Fact(kind) => walk_fields(&kind.fields, walker),
            Self::Function(function) => {
                walk_fields(&function.parameters, walker);
                walk_all(function.result.iter().chain(&function.body), walker);
            }
            Self::Search(call) | Self::Evolve(Learner { call, .. }) | Self::Network(Learner { call, .. }) => {
                walk_all(call.arguments.iter().map(|option| &option.value), walker)
            }
            Self::Query(query) => {
                walk_fields(&query.parameters, walker);
                query.body.walk(walker);
            }
            Self::Init(actions) => actions.iter().for_each(|action| action.walk(walker)),
            Self::Rule(rule) => {
                match &rule.role {
                    Role::Ordinary { priority } => walk_all(priority, walker),
                    Role::Move { parameters, weight, .. } => {
                        walk_fields(parameters, walker);
                        walk_all(weight, walker);
                    }
                }
                walk_all(&rule.conditions, walker);
                rule.actions.iter().for_each(|action| action.walk(walker));
            }
            Self::Game(game) => walk_all(game.measures.iter().flat_map(|measure| &measure.body), walker),
            Self::Board(board) => {
                walk_all(board.axes.iter().map(|(_, values)| values), walker);
                for (line, conditions) in &board.lines {
                    walk_all(conditions, walker);
                    match line {
                        BoardLine::Show { text, colour, .. } => walk_all(colour.iter().chain([text]), walker),
                        BoardLine::Play(call) => call.walk(walker),
                        BoardLine::Caption(text) => text.walk(walker),
                        BoardLine::Pause(_) => {}
                    }
                }
            }
            Self::Use(_)
            | Self::Enum(_)
            | Self::Strategy(_)
            | Self::Policy(_)
            | Self::Ties(_)
            | Self::Test(_) => {}
        }
    }
}

impl Action {
    pub fn walk<'a>(&'a self, walker: Walker<'_, 'a>) {
        match &self.form {
            ActionForm::Bare(call) => call.walk(walker),
            ActionForm::Assert(fact) | ActionForm::Derive(fact) | ActionForm::Retract(fact) => {
                fact.walk(walker)
            }
            ActionForm::Modify(fact, changes) => {
                walk_all([fact].into_iter().chain(changes.iter().map(|change| &change.value)), walker)
            }
            ActionForm::Let(a, b) | ActionForm::Score { target: a, amount: b, .. } => {
                walk_all([a, b], walker)
            }
            ActionForm::If(test, then, otherwise) => {
                walk_all(test, walker);
                then.iter().chain(otherwise).for_each(|action| action.walk(walker));
            }
            ActionForm::For(each, body) => {
                walk_all(each, walker);
                body.iter().for_each(|action| action.walk(walker));
            }
            ActionForm::Verb(_, operand) => walk_all(operand, walker),
        }
    }
}

impl Call {
    pub fn walk<'a>(&'a self, walker: Walker<'_, 'a>) {
        walker(Part::Call(self));
        walk_all(
            self.arguments.iter().map(|argument| &argument.value).chain(self.over.iter().flatten()),
            walker,
        );
    }
}

impl Expr {
    pub fn walk<'a>(&'a self, walker: Walker<'_, 'a>) {
        walker(Part::Expr(self));
        match &self.form {
            Form::Format(items) | Form::List(items) | Form::Group(items) => walk_all(items, walker),
            Form::Call(call) | Form::BindFact(_, call) => call.walk(walker),
            Form::Index(a, b) | Form::Infix(_, a, b) | Form::Let(a, b) => walk_all([&**a, b], walker),
            Form::Member(inner, _) | Form::Negate(inner) | Form::Not(inner) | Form::Exists(inner) => {
                inner.walk(walker)
            }
            Form::If(test, then, otherwise) => walk_all(test.iter().chain([&**then, otherwise]), walker),
            Form::Forall(each, goal) => walk_all(each.iter().chain([&**goal]), walker),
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
