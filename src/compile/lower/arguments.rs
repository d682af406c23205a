//! Matches a call's positional and named arguments to parameters or to fields.

use super::lowerer::Lowerer;
use crate::source::{Diagnostic, listing, plural};
use crate::syntax::ast::{self, Call};
use crate::value::KindId;

impl Lowerer<'_, '_> {
    /// The arguments in the order of `names`. Only a call that has named arguments may leave any out.
    /// `noun` is "argument" or "field", for the messages.
    pub(super) fn arguments<'c>(
        &mut self,
        call: &'c Call,
        names: &[&str],
        noun: &str,
    ) -> Option<Vec<Option<&'c ast::Expr>>> {
        let callee = &call.name.text;
        let signature = || format!("it is `{callee}({})`", names.join(", "));
        let unnamed = call.arguments.iter().take_while(|argument| argument.label.is_none()).count();
        let has_too_few = unnamed == call.arguments.len() && unnamed < names.len();
        if unnamed > names.len() || has_too_few {
            let message = format!(
                "`{callee}` has {}, but this gives {}",
                plural(names.len(), noun),
                call.arguments.len()
            );
            let mut diagnostic = Diagnostic::error(message).note(signature());
            if noun == "field" && has_too_few {
                let help =
                    format!("give every field, or name those that you give: `{callee}({}: ...)`", names[0]);
                diagnostic = diagnostic.with_help(help);
            }
            self.report(call.span, diagnostic);
            return None;
        }
        let mut ordered = vec![None; names.len()];
        for (index, argument) in call.arguments[..unnamed].iter().enumerate() {
            ordered[index] = Some(&argument.value);
        }
        for argument in &call.arguments[unnamed..] {
            let Some(label) = &argument.label else {
                let message = format!("this {noun} needs a name, as the one before it has one");
                self.error(argument.value.span, message);
                return None;
            };
            let Some(index) = names.iter().position(|name| *name == label.text) else {
                let message = format!("`{callee}` has no {noun} `{}`", label.text);
                let error = Diagnostic::error(message).with_help(signature());
                self.report(label.span, error.suggesting(&label.text, names.iter().copied()));
                return None;
            };
            if ordered[index].is_some() {
                self.error(label.span, format!("`{}` is given twice", label.text));
                return None;
            }
            ordered[index] = Some(&argument.value);
        }
        Some(ordered)
    }

    /// The arguments in the order of `names`. Leaving one out is an error.
    pub(super) fn all_arguments<'c>(&mut self, call: &'c Call, names: &[&str]) -> Option<Vec<&'c ast::Expr>> {
        let arguments = self.arguments(call, names, "argument")?;
        let mut missing = Vec::new();
        for (name, given) in names.iter().zip(&arguments) {
            if given.is_none() {
                missing.push(name);
            }
        }
        if !missing.is_empty() {
            self.error(call.span, format!("`{}` also needs {}", call.name.text, listing(missing, "and")));
        }
        arguments.into_iter().collect()
    }

    /// The arguments of `kind(...)` by column. `None` in a column means that the field is left out.
    pub(super) fn field_arguments<'c>(
        &mut self,
        kind: KindId,
        call: &'c Call,
    ) -> Option<Vec<Option<&'c ast::Expr>>> {
        let fields = &self.resolver.model.kind(kind).fields;
        if call.arguments.len() == fields.len()
            && call.arguments.iter().all(|argument| argument.label.is_none())
        {
            return Some(call.arguments.iter().map(|argument| Some(&argument.value)).collect());
        }
        if call.arguments.is_empty() && fields.iter().all(|field| field.default.is_some()) {
            return Some(vec![None; fields.len()]);
        }
        let names: Vec<String> = fields.iter().map(|field| field.name.clone()).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        self.arguments(call, &names, "field")
    }
}
