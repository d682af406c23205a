//! Finds the first condition that has no match, and says what it needed.

use super::evaluator::{Evaluator, Match, PartialMatch, as_forall, compared, in_columns};
use super::nearest::{differences, gap_between, nearest};
use crate::compile::Class;
use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Slot, Test};
use crate::engine::bindings;
use crate::eval::Builtin;
use crate::inspect::bindings::written;
use crate::source::{Diagnostic, Location, Result, did_you_mean, listing};
use crate::value::Word;

/// A condition's matches are counted up to this many.
const MAX_COUNTED: usize = 100_000;
/// How many partial matches are tried for the nearest miss.
const SAMPLE_SIZE: usize = 1_000;

/// How many facts are compared, in all, to find the nearest.
const MAX_COMPARED: usize = 2_000_000;
/// How many calls deep a failure is followed.
const MAX_CALL_DEPTH: usize = 3;

/// Where a list of conditions fails: the "picky" operator of why-not provenance.
///
/// Longer and longer prefixes of the list are matched, until one has no match. Many partial matches may reach
/// the last condition of that prefix, and the one that is shown is the one that came nearest to passing it.
#[derive(Default)]
pub(crate) struct Diagnosis {
    /// Each written condition that has a match, with how many matches get past it.
    pub match_counts: Vec<(Location, usize)>,
    /// The condition that fails and then the parts of it that are to blame, each with a label. Empty if all hold.
    pub failures: Vec<(Location, String)>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Diagnosis {
    pub fn holds(&self) -> bool {
        self.failures.is_empty()
    }

    pub fn describe(self, headline: impl Into<String>) -> Diagnostic {
        let mut finding = Diagnostic::finding(headline).maybe_help(self.help);
        let mut failures = self.failures.into_iter();
        if let Some((location, label)) = failures.next() {
            finding = finding.at(location).label(label);
        }
        for (location, count) in self.match_counts {
            let label = match count {
                1 => "1 match".to_owned(),
                MAX_COUNTED.. => format!("{MAX_COUNTED} matches or more"),
                _ => format!("{count} matches"),
            };
            finding = finding.related(location, label);
        }
        for (location, label) in failures {
            finding = finding.related(location, label);
        }
        for note in self.notes {
            finding = finding.note(note);
        }
        finding
    }
}

/// Partial matches that have reached a condition, and the variables that they have bound.
#[derive(Clone)]
struct Reached {
    starts: Vec<PartialMatch>,
    variables: Vec<Slot>,
}

impl Reached {
    /// The matches `starts`, which extend these ones through the conditions `passed`.
    fn extended(&self, starts: Vec<PartialMatch>, passed: &[Condition]) -> Self {
        let mut variables = self.variables.clone();
        variables.extend(passed.iter().flat_map(Condition::bound));
        Self { starts, variables }
    }
}

impl Evaluator<'_> {
    /// `variables` have their values in `start`.
    pub fn diagnose(
        &mut self,
        variables: &[Slot],
        start: PartialMatch,
        conditions: &[Condition],
    ) -> Result<Diagnosis> {
        let mut diagnosis = Diagnosis::default();
        let reached = Reached { starts: vec![start], variables: variables.to_vec() };
        diagnosis.match_counts = self.find_failure(&reached, conditions, &mut diagnosis)?;
        Ok(diagnosis)
    }

    /// Adds the first condition that fails to `out`, and gives the match counts of those before it.
    fn find_failure(
        &mut self,
        from: &Reached,
        conditions: &[Condition],
        out: &mut Diagnosis,
    ) -> Result<Vec<(Location, usize)>> {
        let mut match_counts = Vec::new();
        for (index, condition) in conditions.iter().enumerate() {
            let count: usize = self.counts(&from.starts, &conditions[..=index], MAX_COUNTED)?.iter().sum();
            if count == 0 {
                let passed = &conditions[..index];
                let sample = self.matches(&from.starts, passed, &[], SAMPLE_SIZE)?;
                let starts = sample.into_iter().map(|found| found.slots).collect();
                self.name_in_error(&from.extended(starts, passed), condition, out)?;
                break;
            }
            // One written condition may have been compiled to several.
            if conditions.get(index + 1).is_none_or(|next| next.span != condition.span) {
                match_counts.push((self.locate(condition.span), count));
            }
        }
        Ok(match_counts)
    }

    /// Adds a condition that fails to `out`, and after it any of its parts that are to blame.
    fn name_in_error(&mut self, reached: &Reached, condition: &Condition, out: &mut Diagnosis) -> Result<()> {
        let index = out.failures.len();
        let label = match &condition.test {
            Test::Pattern(pattern) => self.explain_pattern(reached, pattern, out)?,
            Test::Compare(op, a, b) => {
                let sides = self.nearest_by(reached, &[a.clone(), b.clone()], out, |evaluator, sides| {
                    gap_between(sides[0], sides[1], &evaluator.machine.heap)
                })?;
                match (sides[0], sides[1]) {
                    (Word::NOTHING, _) => "fails: the left side has no value".to_owned(),
                    (_, Word::NOTHING) => "fails: the right side has no value".to_owned(),
                    (left, right) => {
                        format!("fails: it needs {} {} {}", self.show(left), op.sign(), self.show(right))
                    }
                }
            }
            Test::Let(shape, source) | Test::Each { shape, source, .. } => {
                self.explain_binding(reached, &condition.test, shape, source, out)?
            }
            Test::Exists(inner) | Test::IsTrue(Expr { node: Node::Holds(inner), .. }) => {
                self.find_failure(reached, inner, out)?;
                "no match".to_owned()
            }
            Test::Distinct { branches, .. } => {
                for branch in branches {
                    self.find_failure(reached, branch, out)?;
                }
                let label = if branches.len() > 1 { "no branch has a match" } else { "no match" };
                label.to_owned()
            }
            Test::Not(inner) => self.explain_negation(reached, inner, out)?,
            Test::IsTrue(test) => self.explain_false(reached, test, out)?,
        };
        out.failures.insert(index, (self.locate(condition.span), label));
        Ok(())
    }

    /// The values of `exprs` in the partial match that gives the least `distance`, whose bindings go in a note.
    fn nearest_by<D: Ord>(
        &mut self,
        reached: &Reached,
        exprs: &[Expr],
        out: &mut Diagnosis,
        distance: impl Fn(&Self, &[Word]) -> D,
    ) -> Result<Vec<Word>> {
        let mut found = self.matches(&reached.starts, &[], exprs, SAMPLE_SIZE)?;
        found.dedup_by(|a, b| a.outputs == b.outputs);
        let Match { slots, outputs } = found
            .into_iter()
            .min_by_key(|found| distance(self, &found.outputs))
            .expect("a match reached this");
        self.note_bindings(reached, &slots, out);
        Ok(outputs)
    }

    fn note_bindings(&self, reached: &Reached, slots: &[Word], out: &mut Diagnosis) {
        let values = written(&bindings(self.program, self.machine, &self.slots, &reached.variables, slots));
        let lead = if reached.starts.len() > 1 { "the nearest miss has" } else { "here" };
        let note = format!("{lead} {values}");
        if !values.is_empty() && !out.notes.contains(&note) {
            out.notes.push(note);
        }
    }

    fn explain_pattern(
        &mut self,
        reached: &Reached,
        pattern: &Pattern,
        out: &mut Diagnosis,
    ) -> Result<String> {
        let kind = pattern.kind;
        let declared = self.model.kind(kind);
        let mut reached = reached.clone();
        reached.starts.truncate(1 + MAX_COMPARED / (1 + self.machine.memory.table(kind).height()));
        let values = self.nearest_by(&reached, &compared(pattern), out, |evaluator, values| {
            let near = nearest(evaluator.machine, kind, declared, &in_columns(pattern, values));
            near.first().map(|&(distance, _)| distance)
        })?;
        let wanted = in_columns(pattern, &values);
        if let Some(column) = wanted.iter().position(|&field| field == Some(Word::NOTHING)) {
            return Ok(format!("fails: its `{}` has no value", declared.fields[column].name));
        }
        let near = nearest(self.machine, kind, declared, &wanted);
        let heap = &self.machine.heap;
        for &(_, fact) in &near {
            let mut names = Vec::new();
            for difference in differences(self.machine.memory.fields(fact), &wanted, heap) {
                names.push(&declared.fields[difference.column].name);
                // A symbol that is written in the rule may be misspelt. One from a variable is not.
                let is_written = matches!(&pattern.fields[difference.column], Shape::Equal(value) if value.constant().is_some());
                if is_written && out.help.is_none() {
                    out.help = did_you_mean(heap.text(difference.wanted), [heap.text(difference.found)]);
                }
            }
            let fact = self.machine.export(&self.program.code, fact);
            out.notes.push(format!("nearest: {fact}, which differs in {}", listing(names, "and")));
        }
        let noun = if declared.class == Class::Move { "legal move" } else { "fact" };
        if near.is_empty() {
            out.notes.push(format!("there is no `{}` {noun} at all", declared.name));
        }
        let fields: Vec<String> =
            wanted.iter().map(|field| field.map_or("_".to_owned(), |word| self.show(word))).collect();
        Ok(format!("no match: it needs the {noun} {}({})", declared.name, fields.join(", ")))
    }

    /// For a `let` or an `in`, whose `source` does not give a value of its `shape`.
    fn explain_binding(
        &mut self,
        reached: &Reached,
        test: &Test,
        shape: &Shape,
        source: &Expr,
        out: &mut Diagnosis,
    ) -> Result<String> {
        let mut exprs = vec![source.clone()];
        if let Shape::Equal(expected) = shape {
            exprs.push(expected.clone());
        }
        let values = self.nearest_by(reached, &exprs, out, |_, _| ())?;
        if values[0] == Word::NOTHING {
            return Ok("fails: it has no value".to_owned());
        }
        let value = self.show(values[0]);
        let expected = values.get(1).map(|&expected| self.show(expected));
        Ok(match (test, expected) {
            (Test::Each { .. }, Some(expected)) => format!("no match: {expected} is not in {value}"),
            (Test::Each { .. }, None) if self.machine.heap.parts(values[0]).is_empty() => {
                "no match: the list is empty".to_owned()
            }
            (Test::Each { .. }, None) => format!("no match: no item of {value} fits"),
            (_, Some(expected)) => format!("no match: it needs {expected}, but has {value}"),
            (_, None) => format!("no match: {value} does not fit"),
        })
    }

    /// For a `not` or a `forall`. The partial match that is shown is the one with the fewest counterexamples.
    fn explain_negation(
        &mut self,
        reached: &Reached,
        inner: &[Condition],
        out: &mut Diagnosis,
    ) -> Result<String> {
        let counts = self.counts(&reached.starts, inner, SAMPLE_SIZE)?;
        let (start, _) =
            reached.starts.iter().zip(counts).min_by_key(|&(_, count)| count).expect("a match reached this");
        let Some(counterexample) = self.first_match(start, inner)? else { return Ok("fails".to_owned()) };
        if let Some((each, goal)) = as_forall(inner) {
            self.find_failure(&reached.extended(vec![counterexample], each), goal, out)?;
            return Ok("does not hold for all".to_owned());
        }
        self.note_bindings(reached, &counterexample, out);
        let mut facts = Vec::new();
        for witness in self.witnesses(&counterexample, inner)? {
            if let Some(fact) = witness.fact() {
                facts.push(fact.to_string());
            }
        }
        if facts.is_empty() {
            return Ok("fails: what it denies is true".to_owned());
        }
        Ok(format!("blocked by {}", facts.join(", ")))
    }

    /// For an expression that is false. A call of a query is followed into its conditions.
    fn explain_false(&mut self, reached: &Reached, test: &Expr, out: &mut Diagnosis) -> Result<String> {
        let mut exprs = match &test.node {
            Node::Call(_, operands) | Node::Builtin(Builtin::InList | Builtin::InRange, operands) => {
                operands.clone()
            }
            Node::After { chosen, .. } => vec![(**chosen).clone()],
            _ => Vec::new(),
        };
        exprs.push(test.clone());
        let mut operands = self.nearest_by(reached, &exprs, out, |_, _| ())?;
        if operands.pop() == Some(Word::NOTHING) {
            return Ok("fails: it has no value".to_owned());
        }
        let shown: Vec<String> = operands.iter().map(|&operand| self.show(operand)).collect();
        Ok(match (&test.node, &shown[..]) {
            (Node::Call(function, _), _) => {
                if let Some((mut inside, body)) = self.enter(*function, MAX_CALL_DEPTH)
                    && let Node::Holds(conditions) = &body.node
                {
                    let variables = (0..operands.len()).map(Slot::new).collect();
                    inside.find_failure(&Reached { starts: vec![operands], variables }, conditions, out)?;
                }
                let name = &self.model.functions[function.index()].name;
                format!("fails: {name}({}) is false", shown.join(", "))
            }
            (Node::After { .. }, [chosen]) => format!("fails: it is false after {chosen}"),
            (_, [item, list]) => format!("fails: {item} is not in {list}"),
            (_, [item, low, high, _]) => {
                let is_inclusive = operands[3] == Word::TRUE;
                let dots = if is_inclusive { "..=" } else { ".." };
                format!("fails: {item} is not in {low}{dots}{high}")
            }
            _ => "fails: it is false".to_owned(),
        })
    }
}
