//! `whole_answer`: `ask` is given a range as if it could take a fraction.

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::source::Diagnostic;
use crate::syntax::ast::{Call, Expr, Form, Infix, Item};
use crate::syntax::walk::Part;

/// How many constants are followed, each defined as the next.
const MAX_ALIASES: usize = 8;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    // A function of the user's hides the built-in one.
    if context.model.callable("ask", context.owner).is_some() {
        return findings;
    }
    for declaration in &context.text.own {
        declaration.item.walk(&mut |part| {
            if let Part::Call(call) = part
                && call.name.text == "ask"
                && has_float_range(context, call)
            {
                let message = "this takes only whole numbers, since a range holds no others";
                let help = "for a fraction, write `ask(question, float)` and test the answer";
                let warning = Diagnostic::warning(message).with_help(help);
                findings.push(Finding::new(Lint::WholeAnswer, call.span, warning));
            }
        });
    }
    findings
}

fn has_float_range(context: &Context, call: &Call) -> bool {
    for argument in &call.arguments {
        if let Form::Infix(Infix::Range { .. }, low, high) = &definition(context, &argument.value).form {
            return [low, high].iter().any(|end| matches!(definition(context, end).form, Form::Float(_)));
        }
    }
    false
}

/// The expression without its sign, and with a constant replaced by what was written for it.
fn definition<'a>(context: &'a Context, mut expr: &'a Expr) -> &'a Expr {
    for _ in 0..MAX_ALIASES {
        let next = match &expr.form {
            Form::Negate(inner) => Some(&**inner),
            Form::Word(word) => context.text.all().find_map(|declaration| match &declaration.item {
                Item::Constant(constant) if constant.name.text == *word => Some(&constant.value),
                _ => None,
            }),
            _ => None,
        };
        let Some(next) = next else { break };
        expr = next;
    }
    expr
}
