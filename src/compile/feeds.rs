//! Which rules can give which others a new match.

use std::collections::BTreeSet;

use super::effects::{all_actions, kind_of_target, kind_of_value, patterns, unconverted};
use super::ir::{Effect, Expr, Pattern, RuleDef, Shape, Target};
use super::reads::Summaries;
use super::visit::visit_all;
use super::{Model, Polarity, RuleId, Visit};
use crate::eval::Verb;
use crate::value::{KindId, Word};

/// Some facts of one kind: those that have these constants. Columns past the end can be anything.
struct Outline {
    kind: KindId,
    constants: Vec<Option<Word>>,
}

impl Outline {
    fn any(kind: KindId) -> Self {
        Self { kind, constants: Vec::new() }
    }

    fn made(kind: KindId, fields: &[Expr]) -> Self {
        Self { kind, constants: fields.iter().map(|field| unconverted(field).constant()).collect() }
    }

    fn matched(pattern: &Pattern) -> Self {
        let constant = |field: &Shape| {
            if let Shape::Equal(value) = field { unconverted(value).constant() } else { None }
        };
        Self { kind: pattern.kind, constants: pattern.fields.iter().map(constant).collect() }
    }
}

impl Model {
    /// For each pair of these rules in which the first feeds the second: their places in the list, and by which kinds.
    pub fn feeds(&self, rules: &[RuleId]) -> Vec<(usize, usize, BTreeSet<&str>)> {
        let summaries = Summaries::new(self);
        let rules = || rules.iter().map(|&rule| &self.rules[rule.index()]);
        let reads: Vec<_> = rules().map(|rule| reads(rule, &summaries)).collect();
        let mut feeds = Vec::new();
        for (from, writes) in rules().map(|rule| self.writes(rule)).enumerate() {
            for (to, reads) in reads.iter().enumerate() {
                let helps = |(written, is_added): &&(Outline, bool)| {
                    reads
                        .iter()
                        .any(|(read, polarity)| polarity.can_help(*is_added) && self.overlap(written, read))
                };
                let kinds: BTreeSet<&str> =
                    writes.iter().filter(helps).map(|(written, _)| &*self.kind(written.kind).name).collect();
                feeds.extend((!kinds.is_empty()).then_some((from, to, kinds)));
            }
        }
        feeds
    }

    fn overlap(&self, a: &Outline, b: &Outline) -> bool {
        let agree =
            |(a, b): (&Option<Word>, &Option<Word>)| a.zip(*b).is_none_or(|(a, b)| self.heap.equal(a, b));
        a.kind == b.kind && a.constants.iter().zip(&b.constants).all(agree)
    }

    /// What a firing can add, with `true`, and remove.
    fn writes(&self, rule: &RuleDef) -> Vec<(Outline, bool)> {
        let target = |target: &Target| {
            let is_it = |pattern: &&Pattern| matches!(target, Target::Matched(_, row) if *row == pattern.row);
            let matched = patterns(&rule.conditions).map(|(_, pattern)| pattern).find(is_it);
            matched.map(Outline::matched).or_else(|| kind_of_target(target).map(Outline::any))
        };
        let mut writes = Vec::new();
        if let Some(declared) = rule.as_move().filter(|declared| !declared.is_chance) {
            let view = self.policy.iter().flat_map(|policy| [policy.legal, policy.played]);
            writes.extend(view.chain([declared.kind]).map(|kind| (Outline::any(kind), true)));
        }
        for (effect, _) in all_actions(&rule.actions) {
            match effect {
                Effect::Assert(kind, fields) | Effect::Derive(kind, fields) => {
                    writes.push((Outline::made(*kind, fields), true));
                    writes.extend(self.kind(*kind).key.is_some().then(|| (Outline::any(*kind), false)));
                }
                Effect::AssertValue(fact) => {
                    writes.extend(kind_of_value(fact).map(|kind| (Outline::any(kind), true)))
                }
                Effect::Retract(gone) => writes.extend(target(gone).map(|gone| (gone, false))),
                Effect::Modify(changed, changes) => {
                    writes.extend(target(changed).map(|gone| (gone, false)));
                    let Some(mut made) = target(changed) else { continue };
                    if matches!(changed, Target::Matched(..)) {
                        made.constants.resize(self.kind(made.kind).fields.len(), None);
                        for (column, value) in changes {
                            made.constants[column.as_index()] = unconverted(value).constant();
                        }
                    }
                    writes.push((made, true));
                }
                Effect::Signal(Verb::Win | Verb::Lose | Verb::Draw, _) => {
                    let endings =
                        self.game.iter().flat_map(|game| [game.won, game.lost, game.drawn, game.over]);
                    writes.extend(endings.map(|kind| (Outline::any(kind), true)));
                }
                _ => {}
            }
        }
        writes
    }
}

fn reads(rule: &RuleDef, summaries: &Summaries) -> Vec<(Outline, Polarity)> {
    let mut reads = Vec::new();
    visit_all(&rule.conditions, Polarity::Positive, &mut |part, polarity| match part {
        Visit::Pattern(pattern) => reads.push((Outline::matched(pattern), polarity)),
        Visit::Expr(_) => {
            let in_calls = summaries.of(|visitor| visitor(part, polarity)).kinds;
            reads.extend(in_calls.into_iter().map(|(kind, polarity)| (Outline::any(kind), polarity)));
        }
    });
    reads
}
