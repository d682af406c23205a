//! The triggering graph: one rule *feeds* another if firing it can give the other a new match.

use std::collections::BTreeSet;

use super::effects::{all_actions, kind_of_target, kind_of_value, unconverted};
use super::reads::Summaries;
use crate::compile::ir::{Condition, Effect, Expr, Pattern, RuleDef, Shape, Target};
use crate::compile::{Model, Polarity, RuleId, Visit, visit_all};
use crate::eval::Verb;
use crate::value::{Heap, KindId, Word};

/// The facts of one kind that have these constants. A column that is `None` or past the end can be anything.
#[derive(Clone)]
struct FactSet {
    kind: KindId,
    constants: Vec<Option<Word>>,
}

impl FactSet {
    fn any(kind: KindId) -> Self {
        Self { kind, constants: Vec::new() }
    }

    fn asserted(kind: KindId, fields: &[Expr]) -> Self {
        Self { kind, constants: fields.iter().map(|field| unconverted(field).constant()).collect() }
    }

    fn matched(pattern: &Pattern) -> Self {
        let constant = |field: &Shape| match field {
            Shape::Equal(value) => unconverted(value).constant(),
            _ => None,
        };
        Self { kind: pattern.kind, constants: pattern.fields.iter().map(constant).collect() }
    }

    /// The facts that one of `rule`'s actions can retract or modify. `None` if even their kind is unknown.
    fn targeted(target: &Target, rule: &RuleDef) -> Option<Self> {
        let mut patterns = rule.conditions.iter().filter_map(Condition::pattern);
        if let Target::Matched(_, row) = target
            && let Some(pattern) = patterns.find(|pattern| pattern.row == *row)
        {
            return Some(Self::matched(pattern));
        }
        kind_of_target(target).map(Self::any)
    }

    fn overlaps(&self, other: &Self, heap: &Heap) -> bool {
        self.kind == other.kind
            && self.constants.iter().zip(&other.constants).all(|pair| match pair {
                (Some(a), Some(b)) => heap.equal(*a, *b),
                _ => true,
            })
    }
}

/// Facts that a firing can add or remove.
struct Write {
    facts: FactSet,
    added: bool,
}

impl Write {
    fn add(facts: FactSet) -> Self {
        Self { facts, added: true }
    }

    fn remove(facts: FactSet) -> Self {
        Self { facts, added: false }
    }
}

/// Facts that a rule's conditions can read.
struct Read {
    facts: FactSet,
    polarity: Polarity,
}

impl Model {
    /// The edges of the triggering graph among these rules. Each has the indexes of its two ends in `rules`,
    /// and the names of the kinds by which the first feeds the second.
    pub fn feeds(&self, rules: &[RuleId]) -> Vec<(usize, usize, BTreeSet<&str>)> {
        let summaries = Summaries::new(self);
        let reads: Vec<_> = rules.iter().map(|rule| reads(&self.rules[rule.index()], &summaries)).collect();
        let mut edges = Vec::new();
        for (from, rule) in rules.iter().enumerate() {
            let writes = self.writes(&self.rules[rule.index()]);
            for (to, reads) in reads.iter().enumerate() {
                let mut kinds = BTreeSet::new();
                for write in &writes {
                    if reads.iter().any(|read| self.can_enable(write, read)) {
                        kinds.insert(self.kind(write.facts.kind).name.as_str());
                    }
                }
                if !kinds.is_empty() {
                    edges.push((from, to, kinds));
                }
            }
        }
        edges
    }

    fn can_enable(&self, write: &Write, read: &Read) -> bool {
        read.polarity.can_help(write.added) && write.facts.overlaps(&read.facts, &self.heap)
    }

    fn writes(&self, rule: &RuleDef) -> Vec<Write> {
        let mut writes = Vec::new();
        if let Some(declared) = rule.as_move()
            && !declared.is_chance
        {
            if let Some(policy) = &self.policy {
                writes.push(Write::add(FactSet::any(policy.legal)));
                writes.push(Write::add(FactSet::any(policy.played)));
            }
            writes.push(Write::add(FactSet::any(declared.kind)));
        }
        for (effect, _) in all_actions(&rule.actions) {
            match effect {
                Effect::Assert(kind, fields) | Effect::Derive(kind, fields) => {
                    writes.push(Write::add(FactSet::asserted(*kind, fields)));
                    // A new fact replaces the one that has the same key.
                    if self.kind(*kind).key.is_some() {
                        writes.push(Write::remove(FactSet::any(*kind)));
                    }
                }
                Effect::AssertValue(fact) => {
                    let Some(kind) = kind_of_value(fact) else { continue };
                    writes.push(Write::add(FactSet::any(kind)));
                }
                Effect::Retract(target) => {
                    let Some(facts) = FactSet::targeted(target, rule) else { continue };
                    writes.push(Write::remove(facts));
                }
                Effect::Modify(target, changes) => {
                    let Some(mut facts) = FactSet::targeted(target, rule) else { continue };
                    writes.push(Write::remove(facts.clone()));
                    if matches!(target, Target::Matched(..)) {
                        facts.constants.resize(self.kind(facts.kind).fields.len(), None);
                        for (column, value) in changes {
                            facts.constants[column.as_index()] = unconverted(value).constant();
                        }
                    }
                    writes.push(Write::add(facts));
                }
                Effect::Signal(Verb::Win | Verb::Lose | Verb::Draw, _) => {
                    let Some(game) = &self.game else { continue };
                    for kind in [game.won, game.lost, game.drawn, game.over] {
                        writes.push(Write::add(FactSet::any(kind)));
                    }
                }
                _ => {}
            }
        }
        writes
    }
}

fn reads(rule: &RuleDef, summaries: &Summaries) -> Vec<Read> {
    let mut reads = Vec::new();
    visit_all(&rule.conditions, Polarity::Positive, &mut |part, polarity| match part {
        Visit::Pattern(pattern) => reads.push(Read { facts: FactSet::matched(pattern), polarity }),
        Visit::Expr(_) => {
            let read_by_call = summaries.of(|visitor| visitor(part, polarity)).kinds;
            for (kind, polarity) in read_by_call {
                reads.push(Read { facts: FactSet::any(kind), polarity });
            }
        }
    });
    reads
}
