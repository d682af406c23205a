//! Lowers `focus`. The names of the modules form an enum, so a computed name is checked as any conversion is.

use std::sync::Arc;

use super::expressions::is_rest;
use super::lowerer::Lowerer;
use crate::compile::ir::{Effect, Expr, Node};
use crate::eval::{Builtin, Verb};
use crate::source::{Diagnostic, listing};
use crate::syntax::ast::{self, Form, Name};
use crate::value::{Enum, Type};

const TARGET: &str = "what follows `focus`";

impl Lowerer<'_, '_> {
    pub(super) fn focus(&mut self, verb: &Name, written: &ast::Expr) -> Option<Effect> {
        if self.resolver.is_in_game() {
            self.error(verb.span, "a game has no modules, so it cannot `focus`");
            return None;
        }
        let members: Vec<_> = self.resolver.model.modules.keys().copied().collect();
        if members.is_empty() {
            let help = "group rules in one: `module NAME { rule ... }`";
            self.report(written.span, Diagnostic::error("there is no module to focus").with_help(help));
            return None;
        }
        let module = Type::Enum(Arc::new(Enum::new("module".to_owned(), members)));
        let operand = match &written.form {
            Form::List(items) if !items.iter().any(is_rest) => {
                let mut modules = Vec::new();
                for item in items {
                    let name = self.module_name(item);
                    modules.push(self.convert(name, &module, TARGET));
                }
                self.builtin(Builtin::List, modules, Type::list_of(module), written.span)
            }
            _ => self.module_or_list(written, module),
        };
        Some(Effect::Signal(Verb::Focus, vec![operand]))
    }

    fn module_or_list(&mut self, written: &ast::Expr, module: Type) -> Expr {
        let mut name = self.module_name(written);
        if let Type::List(item) = &name.ty {
            if matches!(**item, Type::Enum(_)) {
                name.ty = Type::list_of(Type::Symbol);
            }
            return self.convert(name, &Type::list_of(module), TARGET);
        }
        let mut converted = self.convert(name, &module, TARGET);
        // A value whose type is not known may still turn out to be a list.
        if let Node::Convert(_, conversion) = &mut converted.node {
            conversion.allows_list = true;
        }
        converted
    }

    fn module_name(&mut self, written: &ast::Expr) -> Expr {
        let model = &mut self.resolver.model;
        if let Form::Word(word) = &written.form
            && model.constant(word, self.viewer).is_none()
        {
            let Some(module) = model.module_named(word) else {
                let names = || model.modules.keys().map(|&symbol| model.heap.text(symbol));
                let error = Diagnostic::error(format!("there is no module `{word}`"))
                    .with_help(format!("the modules are: {}", listing(names(), "and")))
                    .suggesting(word, names());
                return self.reject(written.span, error);
            };
            model.modules[module.index()].may_be_focused = true;
        } else {
            for module in model.modules.values_mut() {
                module.may_be_focused = true;
            }
        }
        let mut name = self.expression(written, &Type::Any);
        // A program's own enum may list the names of its modules.
        if matches!(name.ty, Type::Enum(_)) {
            name.ty = Type::Symbol;
        }
        name
    }
}
