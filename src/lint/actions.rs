//! `whole_random`: `random` is given a range as if it could draw a fraction.
//! `overridden_action`: a firing has several endings, such as `win` or `choose`, of which only the last counts.

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::compile::effects::unconditional;
use crate::compile::ir::{Action, Effect};
use crate::eval::Verb;
use crate::source::Diagnostic;
use crate::syntax::ast::{Call, Expr, Form, Infix};
use crate::syntax::walk::Part;

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    // A function of the user's hides the built-in one.
    if context.model.callable("random", context.owner).is_none() {
        for declaration in &context.text.own {
            declaration.item.walk(&mut |part| {
                if let Part::Call(call) = part
                    && let Some(finding) = check_random(call)
                {
                    findings.push(finding);
                }
            });
        }
    }
    for rule in context.rules() {
        check_endings(context, &rule.actions, &mut findings);
        for action in with_nested(&rule.actions) {
            match &action.effect {
                Effect::If(_, then, otherwise) => {
                    check_endings(context, then, &mut findings);
                    check_endings(context, otherwise, &mut findings);
                }
                Effect::For(_, body) => check_endings(context, body, &mut findings),
                effect => {
                    if let Some(body) = effect.action_body() {
                        check_endings(context, &body.actions, &mut findings);
                    }
                }
            }
        }
    }
    findings
}

fn check_random(call: &Call) -> Option<Finding> {
    let [argument] = &call.arguments[..] else { return None };
    let Form::Infix(Infix::Range { inclusive }, low, high) = &argument.value.form else { return None };
    if call.name.text != "random" {
        return None;
    }
    let has_float = matches!(low.form, Form::Float(_)) || matches!(high.form, Form::Float(_));
    let message = match (literal(low), literal(high)) {
        (Some(low), Some(high)) if !inclusive && high == low + 1.0 => {
            format!("this is always {low}: a range holds only whole numbers, and not its end")
        }
        _ if has_float => "this draws only whole numbers, since a range holds no others".to_owned(),
        _ => return None,
    };
    let help = "for a fraction, write `random(0..1000) / 1000`; for 0 or 1, `random(0..=1)`";
    Some(Finding::new(Lint::WholeRandom, call.span, Diagnostic::warning(message).with_help(help)))
}

fn literal(expr: &Expr) -> Option<f64> {
    match expr.form {
        Form::Int(int) => Some(int as f64),
        Form::Float(float) => Some(float),
        _ => None,
    }
}

/// Finds the last ending that stands directly in a block, and reports every ending before it.
fn check_endings(context: &Context, block: &[Action], findings: &mut Vec<Finding>) {
    let mut endings =
        block.iter().enumerate().rev().filter_map(|(index, action)| Some((index, last_ending(action)?)));
    let Some((index, last)) = endings.next() else { return };
    let has_two_players = context.model.game.as_ref().is_some_and(|game| game.players.len() == 2);
    for earlier in with_nested(&block[..index]) {
        // Between two players, `win a, lose b` says the same thing twice.
        let may_agree = has_two_players
            && matches!(
                (ending(earlier), ending(last)),
                (Some(Verb::Win), Some(Verb::Lose)) | (Some(Verb::Lose), Some(Verb::Win))
            );
        if ending(earlier).is_some() && !may_agree {
            let warning = Diagnostic::warning(format!(
                "{} has no effect: only the last counts",
                context.quote(earlier.span)
            ))
            .related(context.locate(last.span), "this overrides it");
            findings.push(Finding::new(Lint::OverriddenAction, earlier.span, warning));
        }
    }
}

/// The action itself if it is an ending, or the last ending that it always runs by `do`.
fn last_ending(action: &Action) -> Option<&Action> {
    unconditional(std::slice::from_ref(action)).into_iter().rfind(|action| ending(action).is_some())
}

fn ending(action: &Action) -> Option<Verb> {
    match action.effect {
        Effect::Signal(verb @ (Verb::Win | Verb::Lose | Verb::Draw | Verb::Choose | Verb::Resign), _) => {
            Some(verb)
        }
        _ => None,
    }
}

/// The actions of a block and of the blocks inside it, in the order of the source.
fn with_nested(block: &[Action]) -> Vec<&Action> {
    let mut all = Vec::new();
    for action in block {
        all.push(action);
        match &action.effect {
            Effect::If(_, then, otherwise) => {
                all.extend(with_nested(then));
                all.extend(with_nested(otherwise));
            }
            Effect::For(_, body) => all.extend(with_nested(body)),
            effect => {
                if let Some(body) = effect.action_body() {
                    all.extend(with_nested(&body.actions));
                }
            }
        }
    }
    all
}
