//! `never_fires`, for a policy's rule that is shadowed: another rule always fires first, and ends the decision.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::finding::{Finding, Lint};
use crate::compile::effects::{ends_the_run, patterns, unconditional};
use crate::compile::ir::{RuleDef, Shape};
use crate::compile::{Class, PolicyModel};
use crate::source::Diagnostic;
use crate::value::KindId;

/// What must be legal for a rule to match.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Nothing,
    /// A move of this kind. The kind `legal` stands for any move.
    Move(KindId),
}

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let Some(policy) = &context.model.policy else { return Vec::new() };
    let mut rules: Vec<&RuleDef> =
        context.rules().filter(|rule| !context.text.is_declaration_settable(rule.span)).collect();
    rules.sort_by_key(|rule| Reverse(rule.priority));
    let move_kinds = context.model.kinds_where(|kind| kind.class == Class::Move);
    // The first rule that is sure to decide, for each need. One in a module is not, since it may lack the focus.
    let mut deciders: FxHashMap<Need, &RuleDef> = FxHashMap::default();
    let mut findings = Vec::new();
    for rule in rules {
        // The needs that are met whenever this rule matches. A rule that matches no move does not imply that there
        // is one, because it can also fire in the run that follows the end of a game.
        let mut needs_met = Vec::new();
        for (_, pattern) in patterns(&rule.conditions) {
            if pattern.kind == policy.legal || move_kinds.contains(&pattern.kind) {
                needs_met.push(Need::Move(pattern.kind));
                needs_met.push(Need::Move(policy.legal));
            }
        }
        needs_met.push(Need::Nothing);
        let fires_first = |decider: &&RuleDef| decider.priority > rule.priority || context.fires_in_order();
        let decider = needs_met.iter().filter_map(|need| deciders.get(need).copied()).find(fires_first);
        if let Some(decider) = decider {
            let message =
                format!("{} can never fire: {} always decides first", rule.title(), decider.title());
            let warning = Diagnostic::warning(message)
                .related(context.locate(decider.span), "this fires whenever there is a move")
                .with_help(format!("give `{}` a lower priority than `{}`", decider.name, rule.name));
            findings.push(Finding::new(Lint::NeverFires, rule.span, warning));
        } else if rule.module.is_none()
            && let Some(mut need) = need_of_decider(context, policy, rule)
        {
            // In a game with one kind of move, to have such a move is to have any.
            if let [only] = move_kinds[..]
                && need == Need::Move(only)
            {
                need = Need::Move(policy.legal);
            }
            deciders.entry(need).or_insert(rule);
        }
    }
    findings
}

/// `None` unless the rule always decides when it fires, and asks for no more than any one move of one kind.
fn need_of_decider(context: &Context, policy: &PolicyModel, rule: &RuleDef) -> Option<Need> {
    if !unconditional(&rule.actions).iter().any(|action| ends_the_run(&action.effect)) {
        return None;
    }
    let mut need = Need::Nothing;
    for condition in &rule.conditions {
        let pattern = condition.pattern()?;
        if !pattern.fields.iter().all(|field| matches!(field, Shape::Any | Shape::Bind(_))) {
            return None;
        }
        if pattern.kind == policy.me {
            continue;
        }
        let is_move = pattern.kind == policy.legal || context.model.kind(pattern.kind).class == Class::Move;
        if !is_move || need != Need::Nothing {
            return None;
        }
        need = Need::Move(pattern.kind);
    }
    Some(need)
}
