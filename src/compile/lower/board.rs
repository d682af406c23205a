//! Lowers a board's lines, and inverts each `show` so that a picture can be read back into facts.

use std::sync::Arc;

use super::lowerer::Lowerer;
use crate::compile::ir::{Condition, Expr, FunctionDef, FunctionId, Node, Shape, Slot, Test};
use crate::compile::{BoardModel, Class, Colour, Owner, Play, Show};
use crate::eval::{Aggregate, Builtin};
use crate::source::Span;
use crate::syntax::ast::{self, Call, Form, Name};
use crate::value::{Enum, Type, Word};

/// The third parameter of a board's functions.
const GIVEN: Slot = Slot(2);
const MAX_VALUES_TRIED: usize = 256;

/// The two halves of `collect([items] for conditions)`.
struct Comprehension {
    items: Vec<Expr>,
    conditions: Vec<Condition>,
}

impl Lowerer<'_, '_> {
    /// Binds the three parameters of a board's function.
    pub fn on_square(mut self, board: &BoardModel, span: Span) -> Self {
        for axis in [&board.rows, &board.columns] {
            self.bind(&axis.name, span, axis.ty.clone());
        }
        self.hidden_slot(span, Type::Any);
        Self { hidden_parameters: self.slots.len(), ..self }
    }

    pub fn show(
        mut self,
        text: &ast::Expr,
        colour: Option<&ast::Expr>,
        times: Option<&Name>,
        written: &[ast::Expr],
    ) -> Show {
        let span = text.span;
        let conditions = self.conditions(written);
        let text = self.expression(text, &Type::Any);
        let absent = self.constant(Word::FALSE, span);
        let colours = Colour::NAMED.iter().map(|(name, _)| self.heap().symbol(name)).collect();
        let colours = Type::Enum(Arc::new(Enum::new("colour".to_owned(), colours)));
        let colour = match colour {
            Some(written) => self.converted(written, &colours, "a colour"),
            None => absent.clone(),
        };
        let mut count = absent;
        let mut counter = None;
        if let Some(name) = times {
            let written = ast::Expr { span: name.span, form: Form::Variable(name.text.clone()) };
            count = self.converted(&written, &Type::Int, "what follows `times`");
            counter = self.scope.find(&name.text);
        }
        let inverse = self.inverse(&text, &conditions, counter);
        // This is added even with no front end to draw, since the lints look at what every function reads.
        self.hidden_function("show", Aggregate::First, vec![text, colour, count], conditions, span);
        Show { draw: self.last_function(), is_pile: times.is_some(), inverse }
    }

    pub fn play(mut self, call: &Call, written: &[ast::Expr]) -> Option<Play> {
        let conditions = self.conditions(written);
        let kind = self.require_kind(call)?;
        if self.resolver.model.kind(kind).class != Class::Move || self.viewer != Owner::Base {
            let message = format!("a game's board plays its moves, and `{}` is not one here", call.name.text);
            self.error(call.name.span, message);
        }
        let mut fields = Vec::new();
        let mut values = Vec::new();
        for (column, given) in self.field_arguments(kind, call)?.into_iter().enumerate() {
            if let Some(given) = given
                && given.form != Form::Wildcard
            {
                let declared = self.resolver.model.kind(kind);
                let ty = declared.fields[column].ty.clone();
                let target = declared.describe_field(column);
                fields.push(column);
                values.push(self.checked(given, &ty, &target));
            }
        }
        self.hidden_function("play", Aggregate::Collect, values, conditions, call.span);
        Some(Play {
            #[cfg(feature = "cli")]
            kind,
            #[cfg(feature = "cli")]
            fields,
            #[cfg(feature = "cli")]
            values: self.last_function(),
        })
    }

    pub fn caption(mut self, text: &ast::Expr, written: &[ast::Expr]) -> FunctionId {
        for _ in 0..=GIVEN.index() {
            self.hidden_slot(text.span, Type::Any);
        }
        self.hidden_parameters = self.slots.len();
        let conditions = self.conditions(written);
        let parts = vec![self.expression(text, &Type::Any)];
        self.hidden_function("caption", Aggregate::Collect, parts, conditions, text.span)
    }

    /// Adds `aggregate([parts] for conditions)` to the program, as a function that the text cannot name.
    pub(super) fn hidden_function(
        &mut self,
        name: &str,
        aggregate: Aggregate,
        parts: Vec<Expr>,
        conditions: Vec<Condition>,
        span: Span,
    ) -> FunctionId {
        let item = Box::new(self.builtin(Builtin::List, parts, Type::list_of(Type::Any), span));
        let parameters =
            self.slots[..self.hidden_parameters].iter().map(|slot| (slot.name.clone(), slot.ty.clone()));
        self.resolver.model.functions.push(FunctionDef {
            name: name.to_owned(),
            is_memo: false,
            is_external: false,
            first_action: None,
            first_value: None,
            parameters: parameters.collect(),
            result: Type::Any,
            slots: self.slots.clone(),
            body: Some(Expr { node: Node::Aggregate(aggregate, item, conditions), ty: Type::Any, span }),
            native: None,
        });
        self.last_function()
    }

    /// The function that was added last.
    fn last_function(&self) -> FunctionId {
        FunctionId::new(self.resolver.model.functions.len() - 1)
    }

    /// The two functions of [`Show::inverse`]. The first matches the line's patterns against the facts.
    /// The second matches no facts, and instead tries every value for each variable that a pattern binds.
    ///
    /// `None` if a pattern is of a kind that cannot be asserted, binds its fact, or leaves a field unknown.
    fn inverse(
        &mut self,
        text: &Expr,
        conditions: &[Condition],
        counter: Option<Slot>,
    ) -> Option<[FunctionId; 2]> {
        let mut present = Comprehension { items: vec![text.clone()], conditions: Vec::new() };
        let mut possible = Comprehension { items: vec![text.clone()], conditions: Vec::new() };
        for condition in conditions {
            let Some(pattern) = condition.pattern() else {
                present.conditions.push(condition.clone());
                possible.conditions.push(condition.clone());
                continue;
            };
            let span = condition.span;
            let kind = self.resolver.model.kind(pattern.kind).clone();
            if kind.protection(Owner::Base).is_some() || pattern.fact.is_some() {
                return None;
            }
            // This copy binds a hidden slot for each `_`, so that the whole fact can be rebuilt.
            let mut full_pattern = pattern.clone();
            let mut present_fields = Vec::new();
            let mut possible_fields = Vec::new();
            for (shape, field) in full_pattern.fields.iter_mut().zip(&kind.fields) {
                match shape {
                    Shape::Equal(value) => {
                        present_fields.push(value.clone());
                        possible_fields.push(value.clone());
                    }
                    Shape::Bind(slot) => {
                        possible.conditions.push(self.each_value(*slot, counter, span));
                        present_fields.push(self.slot_value(*slot, span));
                        possible_fields.push(self.slot_value(*slot, span));
                    }
                    Shape::Any => {
                        possible_fields.push(self.constant(field.default?, span));
                        let slot = self.hidden_slot(span, field.ty.clone());
                        *shape = Shape::Bind(slot);
                        present_fields.push(self.slot_value(slot, span));
                    }
                    Shape::List(_) | Shape::Parts(..) => {
                        unreachable!("no field of a pattern is a list shape")
                    }
                }
            }
            let fact = |fields| Expr {
                node: Node::Fact(pattern.kind, fields),
                ty: Type::Fact(Some(pattern.kind)),
                span,
            };
            present.items.push(fact(present_fields));
            possible.items.push(fact(possible_fields));
            present.conditions.push(Condition { test: Test::Pattern(full_pattern), span });
        }
        let mut collect = |Comprehension { items, conditions }| {
            self.hidden_function("show", Aggregate::Collect, items, conditions, text.span)
        };
        Some([collect(present), collect(possible)])
    }

    /// A condition that binds `slot` to each value of its type. The `counter` of a pile, and a variable with
    /// too many values, are bound to the function's third argument instead.
    fn each_value(&mut self, slot: Slot, counter: Option<Slot>, span: Span) -> Condition {
        let ty = self.slots[slot.index()].ty.clone();
        let is_enumerable = counter != Some(slot) && ty.size().is_some_and(|size| size <= MAX_VALUES_TRIED);
        let words: Vec<Word> = match &ty {
            _ if !is_enumerable => Vec::new(),
            Type::Range(low, high) => (*low..=*high).filter_map(Word::small).collect(),
            Type::Enum(declared) => declared.members.clone(),
            _ => vec![Word::FALSE, Word::TRUE],
        };
        let mut values: Vec<Expr> = words.into_iter().map(|word| self.constant(word, span)).collect();
        if values.is_empty() {
            values.push(self.slot_value(GIVEN, span));
        }
        let source = self.builtin(Builtin::List, values, Type::list_of(Type::Any), span);
        let place = self.hidden_slot(span, Type::Int);
        Condition { test: Test::Each { shape: Shape::Bind(slot), source, place }, span }
    }
}
