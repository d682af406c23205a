//! `never_fires`, for a policy's rule that always comes after one that chooses.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::effects::{ends_the_run, patterns};
use super::loops::goes_in_order;
use super::{Finding, Lint, Subject};
use crate::compile::ir::{RuleDef, Shape};
use crate::compile::{Class, PolicyModel};
use crate::source::Diagnostic;
use crate::value::KindId;

pub(super) fn check(subject: &Subject) -> Vec<Finding> {
    let Some(policy) = &subject.model.policy else { return Vec::new() };
    let mut rules: Vec<&RuleDef> =
        subject.rules().filter(|rule| !subject.text.is_declaration_settable(rule.span)).collect();
    rules.sort_by_key(|rule| Reverse(rule.priority));
    let move_kinds = subject.model.kinds_where(|kind| kind.class == Class::Move);
    // Where every move has one name, to have such a move is to have any.
    let general = |kind| if move_kinds == [kind] { policy.legal } else { kind };
    // The first rule that is sure to decide, for each sort of move that it needs.
    let mut deciders: FxHashMap<Option<KindId>, &RuleDef> = FxHashMap::default();
    let mut findings = Vec::new();
    for rule in rules {
        // A rule that needs no move can still fire in the run that follows the end of a game.
        let moves = patterns(&rule.conditions)
            .map(|(_, pattern)| pattern.kind)
            .filter(|kind| *kind == policy.legal || move_kinds.contains(kind));
        let decider = moves
            .flat_map(|kind| [Some(kind), Some(policy.legal)])
            .chain([None])
            .filter_map(|need| deciders.get(&need))
            .find(|decider| decider.priority > rule.priority || goes_in_order(subject));
        if let Some(decider) = decider {
            let message =
                format!("{} can never fire: {} always decides first", rule.title(), decider.title());
            let warning = Diagnostic::warning(message)
                .related(subject.locate(decider.span), "this fires whenever there is a move")
                .with_help(format!("give `{}` a lower priority than `{}`", decider.name, rule.name));
            findings.push(Finding::new(Lint::NeverFires, rule.span, warning));
        } else if let Some(need) = all_it_needs(subject, policy, rule) {
            deciders.entry(need.map(general)).or_insert(rule);
        }
    }
    findings
}

/// For a rule that decides and asks for no more than any move of one kind: that kind, if it asks for one.
fn all_it_needs(subject: &Subject, policy: &PolicyModel, rule: &RuleDef) -> Option<Option<KindId>> {
    rule.actions.iter().find(|action| ends_the_run(&action.effect))?;
    let mut need = None;
    for condition in &rule.conditions {
        let pattern = condition.pattern()?;
        let is_move = pattern.kind == policy.legal || subject.model.kind(pattern.kind).class == Class::Move;
        let is_open = pattern.fields.iter().all(|field| matches!(field, Shape::Any | Shape::Bind(_)));
        if !is_open || pattern.kind != policy.me && (!is_move || need.replace(pattern.kind).is_some()) {
            return None;
        }
    }
    Some(need)
}
