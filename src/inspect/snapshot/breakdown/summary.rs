//! Cuts a tree of terms down to a few rows, and finds the facts behind each.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::branch::{Branch, Split};
use super::scope::{Reading, Site};
use crate::compile::{Compiled, Polarity, visit_all};
use crate::eval::Machine;
use crate::inspect::snapshot::evaluator::Evaluator;
use crate::inspect::snapshot::witnesses::Witness;
use crate::inspect::term::{Term, TermKind};
use crate::source::Result;
use crate::value::Fact;

/// Fewer rows than this say too little of a sum to be worth giving it.
const MIN_ROWS: usize = 3;

/// How many of the expressions behind a term's variables are looked at for its facts.
const MAX_READINGS: usize = 50;

pub(super) struct Summariser<'a> {
    program: &'a Compiled,
    machine: &'a mut Machine,
}

/// Branches that share a row, because they have the same value.
type Group<'b, 'm> = Vec<&'b Branch<'m>>;

impl<'a> Summariser<'a> {
    pub fn new(program: &'a Compiled, machine: &'a mut Machine) -> Self {
        Self { program, machine }
    }

    /// The term of a branch, with at most `rows` terms below it.
    pub fn term(&mut self, branch: &Branch, rows: usize) -> Result<Term> {
        let kind = if branch.is_native { TermKind::Native } else { TermKind::Expression };
        let mut term = Term {
            text: branch.text.clone(),
            worked: branch.worked.clone().filter(|worked| *worked != branch.text),
            bindings: branch.bindings.clone(),
            location: branch.span.map(|span| self.program.model.sources.locate(span)),
            facts: branch.matched.clone(),
            compared: branch.compared,
            ..Term::new(kind, branch.value, 1)
        };
        let parts: Vec<&Branch> = branch.parts.iter().filter(|part| part.value != 0.0).collect();
        let children = parts.len() + branch.inputs.len();
        if !parts.is_empty() && rows >= children.min(2) {
            term.parts = self.parts(parts, matches!(branch.split, Some(Split::Items(_))), rows)?;
        } else if rows >= children {
            let inputs: Vec<Group> = branch.inputs.iter().map(|input| vec![input]).collect();
            term.inputs = self.rows(&inputs, rows - children)?;
        } else {
            term.omitted = children;
        }
        let mut readings = branch.context.clone();
        if term.descendants() == 0 {
            readings.extend(branch.site.clone().map(Reading::Value));
        }
        self.add_facts(readings, &mut term)?;
        put_rare_facts_first(&mut term.facts[branch.matched.len()..]);
        Ok(term)
    }

    /// The parts, largest first. If there are too many, an aggregate's are grouped, and then the smallest
    /// share the last row.
    fn parts(&mut self, mut parts: Vec<&Branch>, are_items: bool, rows: usize) -> Result<Vec<Term>> {
        let mut groups: Vec<Group> = parts.iter().map(|&part| vec![part]).collect();
        if are_items && parts.len() > rows {
            parts.sort_by(|a, b| b.value.total_cmp(&a.value));
            groups = parts.chunk_by(|a, b| a.value == b.value).map(<[_]>::to_vec).collect();
        }
        groups.sort_by(|a, b| total(b).abs().total_cmp(&total(a).abs()));
        if groups.len() <= rows {
            return self.rows(&groups, rows - groups.len());
        }
        // The aggregate is cut whatever is done, so half the rows go to the parts of its largest items.
        let looks_inside =
            are_items && rows >= 2 * MIN_ROWS && groups[..rows / 2 - 1].iter().any(|group| can_open(group));
        let own_rows = if looks_inside { rows / 2 } else { rows };
        let rest = groups.split_off(own_rows - 1).concat();
        let mut terms = self.rows(&groups, rows - own_rows)?;
        terms.push(Term::new(TermKind::Rest, total(&rest), rest.len()));
        Ok(terms)
    }

    /// A term for each group. They share `spare` more rows, and the first have first call on those.
    fn rows(&mut self, groups: &[Group], mut spare: usize) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        let mut waiting = groups.iter().filter(|group| can_open(group)).count();
        for group in groups {
            let mut share = 0;
            if can_open(group) {
                share = (spare / waiting).max(MIN_ROWS).min(spare);
                waiting -= 1;
            }
            let mut term = self.term(group[0], share)?;
            spare -= term.descendants();
            if group.len() > 1 {
                term = Term { kind: TermKind::Group, value: total(group), count: group.len(), ..term };
            }
            terms.push(term);
        }
        Ok(terms)
    }

    /// Adds the facts that these read, and those that their variables were worked out from.
    fn add_facts(&mut self, mut readings: Vec<Reading>, term: &mut Term) -> Result<()> {
        let mut followed = FxHashSet::default();
        let mut next = 0;
        while let Some(reading) = readings.get(next).cloned() {
            if next == MAX_READINGS {
                term.has_more_facts = true;
                break;
            }
            next += 1;
            for witness in self.witnesses(&reading)? {
                match witness {
                    Witness::Fact(fact) if !term.facts.contains(&fact) => term.facts.push(fact),
                    Witness::More(_) => term.has_more_facts = true,
                    _ => {}
                }
            }
            let mut variables = Vec::new();
            let scope = match &reading {
                Reading::Value(site) => {
                    variables = site.expr.variables();
                    &site.scope
                }
                Reading::Match(conditions, scope) => {
                    visit_all(conditions, Polarity::Both, &mut |part, _| variables.extend(part.variable()));
                    scope
                }
            };
            for source in variables.into_iter().filter_map(|slot| scope.source(slot)) {
                if followed.insert((Rc::as_ptr(&source.scope), source.expr.span)) {
                    readings.push(Reading::Value(source.clone()));
                }
            }
        }
        Ok(())
    }

    fn witnesses(&mut self, reading: &Reading) -> Result<Vec<Witness>> {
        let (Reading::Value(Site { scope, .. }) | Reading::Match(_, scope)) = reading;
        let slots = scope.function.slots.clone();
        let mut evaluator = Evaluator::new(self.program, &self.program.model, self.machine, slots);
        match reading {
            Reading::Value(site) => evaluator.witnesses_of_value(&scope.slots, site.expr),
            Reading::Match(conditions, _) => evaluator.witnesses(&scope.slots, conditions),
        }
    }
}

/// Only the first few facts are shown. Of those that are read on a board, most say that a square is empty.
fn put_rare_facts_first(facts: &mut [Fact]) {
    let sort_of = |fact: &Fact| (fact.kind().to_owned(), fact.fields().last().map(ToString::to_string));
    let mut counts = FxHashMap::<_, usize>::default();
    for fact in &*facts {
        *counts.entry(sort_of(fact)).or_default() += 1;
    }
    facts.sort_by_cached_key(|fact| counts[&sort_of(fact)]);
}

fn total(group: &[&Branch]) -> f64 {
    group.iter().map(|branch| branch.value).sum()
}

fn can_open(group: &[&Branch]) -> bool {
    matches!(group, [only] if !only.is_leaf())
}
