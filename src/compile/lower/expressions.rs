//! Lowers expressions.

use super::lowerer::{Lowerer, placeholder};
use crate::compile::ir::{Expr, Node, Slot};
use crate::compile::model::Constant;
use crate::eval::{Builtin, Fault, type_mismatch};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Form, Infix};
use crate::value::{TooLarge, Type, Word};

impl Lowerer<'_, '_> {
    /// `expected` is only a hint, which distinguishes a fact from a pattern and catches a misspelt symbol.
    pub(super) fn expression(&mut self, written: &ast::Expr, expected: &Type) -> Expr {
        let span = written.span;
        match &written.form {
            Form::Int(int) => {
                let word = self.heap().int(*int);
                self.constant(word, span)
            }
            Form::Float(float) => self.constant(Word::float(*float).unwrap_or(Word::NOTHING), span),
            Form::Bool(bool) => self.constant(Word::bool(*bool), span),
            Form::Text(text) => {
                let string = self.heap().string(text);
                self.heap_constant(string, span)
            }
            Form::Format(pieces) => {
                let pieces = pieces.iter().map(|piece| self.expression(piece, &Type::Any)).collect();
                self.builtin(Builtin::Format, pieces, Type::String, span)
            }
            Form::Formatted(value, format) => {
                let value = self.expression(value, &Type::Any);
                let format = self.heap().string(format);
                let format = self.heap_constant(format, span);
                self.builtin(Builtin::Formatted, vec![value, format], Type::String, span)
            }
            Form::Word(word) => self.word(word, expected, span),
            Form::Variable(name) => self.variable(name, span),
            Form::Wildcard => {
                self.reject(span, Diagnostic::error("`_` matches anything, but a value is needed here"))
            }
            Form::Rest(items) => {
                let list = self.expression(items, expected);
                let ty = Type::list_of(list.ty.item());
                if matches!(list.ty, Type::List(_)) {
                    list
                } else {
                    self.convert(list, &ty, "what follows `..`")
                }
            }
            Form::List(items) if items.iter().any(is_rest) => self.joined_list(items, expected, span),
            Form::List(items) => self.list(items, expected, span),
            Form::Call(call) => self.call(call, written, expected),
            Form::Index(list, index) => {
                let list = self.checked(list, &Type::list_of(Type::Any), "what is indexed");
                let ty = list.ty.item();
                let index = self.checked(index, &Type::Int, "an index");
                self.builtin(Builtin::Item, vec![list, index], ty, span)
            }
            Form::Member(fact, field) => self.member(fact, field, span),
            Form::Negate(operand) => {
                let operand = self.checked(operand, &Type::Number, "what follows `-`");
                let ty = operand.ty.as_result();
                self.builtin(Builtin::Negate, vec![operand], ty, span)
            }
            Form::Infix(Infix::Arithmetic(_), ..) if let Some(name) = self.hyphenated_name(written) => {
                let help = format!("the words of a name are joined by `_`: write `{name}`");
                self.reject(
                    span,
                    Diagnostic::error("a symbol cannot have a `-` in it")
                        .with_help(help)
                        .with_fix(self.resolver.model.sources.locate(span).text(), name),
                )
            }
            Form::Infix(Infix::Arithmetic(op), a, b) => {
                let hint = if matches!(expected, Type::List(_)) { expected } else { &Type::Any };
                let a = self.expression(a, hint);
                let b = self.expression(b, hint);
                self.arithmetic(*op, a, b, span)
            }
            Form::Infix(Infix::Range { inclusive }, low, high) => {
                let low = self.checked(low, &Type::Int, "the end of a range");
                let high = self.checked(high, &Type::Int, "the end of a range");
                let inclusive = self.constant(Word::bool(*inclusive), span);
                self.builtin(Builtin::Range, vec![low, high, inclusive], Type::list_of(Type::Int), span)
            }
            Form::Infix(Infix::Otherwise, first, fallback) => {
                let first = self.expression(first, expected);
                let hint = if matches!(first.ty, Type::Fact(_)) { &first.ty } else { expected };
                let fallback = self.expression(fallback, hint);
                Expr {
                    ty: first.ty.join(&fallback.ty),
                    node: Node::Otherwise(Box::new(first), Box::new(fallback)),
                    span,
                }
            }
            Form::If(test, then, otherwise) => {
                let (test, then) =
                    self.in_block(|lowerer| (lowerer.conditions(test), lowerer.expression(then, expected)));
                let otherwise = self.expression(otherwise, expected);
                Expr {
                    ty: then.ty.join(&otherwise.ty),
                    node: Node::If(test, Box::new(then), Box::new(otherwise)),
                    span,
                }
            }
            Form::Group(items) => match items.split_last() {
                None => self.reject(span, Diagnostic::error("this block has no value")),
                Some((value, lets)) if !is_let(value) && lets.iter().all(is_let) => {
                    self.in_block(|lowerer| lowerer.block(lets, value, expected, span))
                }
                Some((last, _)) if items.iter().all(is_let) => {
                    self.reject(last.span, Diagnostic::error("a block ends with its value, not with a `let`"))
                }
                Some(_) => self.condition_as_value(written),
            },
            Form::BindFact(..)
            | Form::Not(_)
            | Form::Exists(_)
            | Form::Let(..)
            | Form::Forall(..)
            | Form::Infix(..) => self.condition_as_value(written),
        }
    }

    /// `[?head, ..?rest]` as a value, which is `[?head] + ?rest`.
    fn joined_list(&mut self, items: &[ast::Expr], expected: &Type, span: Span) -> Expr {
        let mut lists = Vec::new();
        for run in items.chunk_by(|a, b| !is_rest(a) && !is_rest(b)) {
            lists.push(match run {
                [rest] if is_rest(rest) => self.expression(rest, expected),
                _ => self.list(run, expected, span),
            });
        }
        // Joining in pairs keeps the tree shallow, however many there are.
        while lists.len() > 1 {
            let mut unjoined = std::mem::take(&mut lists).into_iter();
            while let Some(first) = unjoined.next() {
                lists.push(match unjoined.next() {
                    Some(second) => self.arithmetic(ast::Arithmetic::Add, first, second, span),
                    None => first,
                });
            }
        }
        lists.remove(0)
    }

    fn list(&mut self, items: &[ast::Expr], expected: &Type, span: Span) -> Expr {
        let items: Vec<Expr> = items.iter().map(|item| self.expression(item, &expected.item())).collect();
        let item_type = items.iter().map(|item| item.ty.clone()).reduce(|a, b| a.join(&b));
        self.builtin(Builtin::List, items, Type::list_of(item_type.unwrap_or(Type::Any)), span)
    }

    /// Recognises a name such as `red-key`, which parses as a subtraction of symbols, and gives `red_key`.
    fn hyphenated_name(&self, written: &ast::Expr) -> Option<String> {
        let mut first = written;
        while let Form::Infix(Infix::Arithmetic(ast::Arithmetic::Subtract), left, _) = &first.form {
            first = left;
        }
        let Form::Word(word) = &first.form else { return None };
        let model = &self.resolver.model;
        let location = model.sources.locate(written.span);
        let text = location.text();
        let is_one_name = text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        // If the first word names a constant or a variable, a subtraction was probably meant.
        let is_symbol = word.contains(char::is_lowercase)
            && model.constant(word, self.viewer).is_none()
            && !location.source.text.contains(&format!("?{word}"));
        if is_one_name && is_symbol { Some(text.replace('-', "_")) } else { None }
    }

    /// A condition as a value: true if it has a match.
    pub(super) fn condition_as_value(&mut self, written: &ast::Expr) -> Expr {
        let conditions = self.in_block(|lowerer| lowerer.conditions(std::slice::from_ref(written)));
        Expr { node: Node::Holds(conditions), ty: Type::Bool, span: written.span }
    }

    /// A constant that was allocated on the heap, or an error if it was too large.
    pub(super) fn heap_constant(&mut self, allocated: Result<Word, TooLarge>, span: Span) -> Expr {
        match allocated {
            Ok(word) => self.constant(word, span),
            Err(too_large) => self.reject(span, Fault::from(too_large).into_diagnostic()),
        }
    }

    pub(super) fn variable(&mut self, name: &str, span: Span) -> Expr {
        match self.read_variable(name, span) {
            Some(slot) => self.slot_value(slot, span),
            None => placeholder(span),
        }
    }

    pub(super) fn slot_value(&self, slot: Slot, span: Span) -> Expr {
        Expr { node: Node::Variable(slot), ty: self.slots[slot.index()].ty.clone(), span }
    }

    /// A bare word: a constant, the list of an enum's members, or else a symbol.
    fn word(&mut self, word: &str, expected: &Type, span: Span) -> Expr {
        match self.resolver.constant(word, span, self.viewer) {
            Some(Constant::Value(value, ty)) => {
                self.resolver.note_type(span, &ty);
                Expr { node: Node::Constant(value), ty, span }
            }
            Some(Constant::Enum(declared)) => {
                let list = self.heap().list(&declared.members);
                Expr { ty: Type::list_of(Type::Enum(declared)), ..self.heap_constant(list, span) }
            }
            Some(Constant::Pending) => placeholder(span),
            None if word == "PI" => {
                self.constant(Word::float(std::f64::consts::PI).unwrap_or(Word::NOTHING), span)
            }
            None => self.symbol(word, expected, span),
        }
    }

    fn symbol(&mut self, word: &str, expected: &Type, span: Span) -> Expr {
        self.resolver.note_type(span, expected);
        let symbol = self.heap().symbol(word);
        let model = &self.resolver.model;
        let looks_constant =
            word.chars().filter(|c| c.is_uppercase()).count() >= 2 && !word.chars().any(char::is_lowercase);
        if self.scope.find(&format!("?{word}")).is_some() && !Type::Symbol.overlaps(expected) {
            let message = format!("`{word}` is a symbol, but {} is needed here", expected.described());
            return self.reject(span, Diagnostic::error(message).correcting(word, &format!("?{word}")));
        }
        if looks_constant
            && !self.resolver.allows_bare_symbols
            && !model.is_declared_symbol(symbol, self.viewer)
        {
            let help = format!(
                "declare it with `const`; or for a symbol, use an `enum` or write `symbol(\"{word}\")`"
            );
            let diagnostic = Diagnostic::error(format!("there is no constant `{word}`"))
                .with_help(help)
                .suggesting(word, model.constant_names(self.viewer));
            return self.reject(span, diagnostic);
        }
        if let Type::Enum(declared) = expected
            && declared.ordinal(symbol).is_none()
        {
            let diagnostic = type_mismatch("the symbol here", expected, symbol, &model.heap);
            return self.reject(span, diagnostic);
        }
        self.constant(symbol, span)
    }

    fn member(&mut self, written: &ast::Expr, field: &ast::Name, span: Span) -> Expr {
        let fact = self.checked(written, &Type::Fact(None), "what stands before `.`");
        self.resolver.note_type(written.span, &fact.ty);
        let ty = match fact.ty {
            Type::Fact(Some(kind)) => {
                let declared = self.resolver.model.kind(kind);
                match declared.column(&field.text) {
                    Some(column) => declared.fields[column].ty.clone(),
                    None => return self.reject(field.span, declared.no_such_field(&field.text)),
                }
            }
            _ => Type::Any,
        };
        Expr { node: Node::Member(Box::new(fact), self.heap().symbol(&field.text)), ty, span }
    }

    fn block(&mut self, lets: &[ast::Expr], value: &ast::Expr, expected: &Type, span: Span) -> Expr {
        let mut bindings = Vec::new();
        for written in lets {
            if let Form::Let(shape, bound) = &written.form {
                bindings.push(self.binding(shape, bound));
            }
        }
        let value = self.expression(value, expected);
        if bindings.is_empty() {
            return value;
        }
        Expr { ty: value.ty.clone(), node: Node::Block(bindings, Box::new(value)), span }
    }
}

pub(super) fn is_rest(written: &ast::Expr) -> bool {
    matches!(written.form, Form::Rest(_))
}

fn is_let(written: &ast::Expr) -> bool {
    matches!(written.form, Form::Let(..))
}
