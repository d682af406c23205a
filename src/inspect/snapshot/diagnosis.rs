//! Finds the first condition that has no match, and says what it needed.
//!
//! Many partial matches may reach that condition. The one that is shown is the one that came nearest.

use super::evaluator::{Evaluator, Match, Start, as_forall, compared, in_columns};
use super::nearest::{differing, gap_between, nearest};
use super::written;
use crate::compile::Class;
use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Slot, Test};
use crate::engine::bindings;
use crate::eval::Builtin;
use crate::source::{Diagnostic, Location, Result, did_you_mean, listing};
use crate::value::Word;

/// Counting stops here.
const MOST_COUNTED: usize = 100_000;
/// How many partial matches are tried for the nearest miss.
const SAMPLE: usize = 1_000;

/// How many calls deep a failure is followed.
const DEEPEST_CALL: usize = 3;

#[derive(Default)]
pub(crate) struct Diagnosis {
    /// Each written condition that has a match, with how many matches survive it.
    pub survivors: Vec<(Location, usize)>,
    /// The condition that fails, and then the parts of it that are to blame. Empty if all hold.
    pub culprits: Vec<(Location, String)>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Diagnosis {
    pub fn holds(&self) -> bool {
        self.culprits.is_empty()
    }

    pub fn describe(self, headline: impl Into<String>) -> Diagnostic {
        let mut culprits = self.culprits.into_iter();
        let mut finding = Diagnostic::finding(headline).maybe_help(self.help);
        if let Some((location, label)) = culprits.next() {
            finding = finding.at(location).label(label);
        }
        let survivors = self.survivors.into_iter().map(|(location, count)| match count {
            1 => (location, "1 match".to_owned()),
            MOST_COUNTED.. => (location, format!("{MOST_COUNTED} matches or more")),
            _ => (location, format!("{count} matches")),
        });
        let finding = survivors
            .chain(culprits)
            .fold(finding, |finding, (location, label)| finding.related(location, label));
        self.notes.into_iter().fold(finding, Diagnostic::note)
    }
}

/// Partial matches that have reached a condition, and the variables that they have bound.
#[derive(Clone)]
struct Reached {
    starts: Vec<Start>,
    variables: Vec<Slot>,
}

impl Evaluator<'_> {
    /// `variables` have their values in `start`.
    pub fn diagnose(
        &mut self,
        variables: &[Slot],
        start: Start,
        conditions: &[Condition],
    ) -> Result<Diagnosis> {
        let mut diagnosis = Diagnosis::default();
        let reached = Reached { starts: vec![start], variables: variables.to_vec() };
        diagnosis.survivors = self.find_failure(&reached, conditions, &mut diagnosis)?;
        Ok(diagnosis)
    }

    fn find_failure(
        &mut self,
        from: &Reached,
        conditions: &[Condition],
        out: &mut Diagnosis,
    ) -> Result<Vec<(Location, usize)>> {
        let mut survivors = Vec::new();
        for (place, condition) in conditions.iter().enumerate() {
            let count: usize = self.counts(&from.starts, &conditions[..=place], MOST_COUNTED)?.iter().sum();
            if count == 0 {
                let above = &conditions[..place];
                let reached = Reached {
                    starts: self
                        .matches(&from.starts, above, &[], SAMPLE)?
                        .into_iter()
                        .map(|found| found.slots)
                        .collect(),
                    variables: from
                        .variables
                        .iter()
                        .copied()
                        .chain(above.iter().flat_map(Condition::bound))
                        .collect(),
                };
                self.blame(&reached, condition, out)?;
                break;
            }
            // One written condition may have become several.
            if conditions.get(place + 1).is_none_or(|next| next.span != condition.span) {
                survivors.push((self.locate(condition.span), count));
            }
        }
        Ok(survivors)
    }

    fn blame(&mut self, reached: &Reached, condition: &Condition, out: &mut Diagnosis) -> Result<()> {
        let place = out.culprits.len();
        out.culprits.push((self.locate(condition.span), String::new()));
        out.culprits[place].1 = match &condition.test {
            Test::Pattern(pattern) => self.missing_fact(reached, pattern, out)?,
            Test::Compare(op, a, b) => {
                let sides = self.nearest_by(reached, &[a.clone(), b.clone()], out, |evaluator, sides| {
                    gap_between(sides[0], sides[1], &evaluator.machine.heap)
                })?;
                match sides[..] {
                    [Word::NOTHING, _] => "fails: the left side has no value".to_owned(),
                    [_, Word::NOTHING] => "fails: the right side has no value".to_owned(),
                    _ => format!(
                        "fails: it needs {} {} {}",
                        self.show(sides[0]),
                        op.sign(),
                        self.show(sides[1])
                    ),
                }
            }
            Test::Let(shape, source) | Test::Each { shape, source, .. } => {
                self.misfit(reached, shape, source, matches!(condition.test, Test::Each { .. }), out)?
            }
            Test::Exists(inner) | Test::IsTrue(Expr { node: Node::Holds(inner), .. }) => {
                self.find_failure(reached, inner, out)?;
                "no match".to_owned()
            }
            Test::Distinct { branches, .. } => {
                branches.iter().try_for_each(|branch| self.find_failure(reached, branch, out).map(drop))?;
                if branches.len() > 1 { "no branch has a match" } else { "no match" }.to_owned()
            }
            Test::Not(inner) => self.blocked(reached, inner, out)?,
            Test::IsTrue(test) => self.untrue(reached, test, out)?,
        };
        Ok(())
    }

    /// The values of `exprs` in the partial match for which they are nearest, which is noted.
    fn nearest_by<D: Ord>(
        &mut self,
        reached: &Reached,
        exprs: &[Expr],
        out: &mut Diagnosis,
        distance: impl Fn(&Self, &[Word]) -> D,
    ) -> Result<Vec<Word>> {
        let mut found = self.matches(&reached.starts, &[], exprs, SAMPLE)?;
        found.dedup_by(|a, b| a.outputs == b.outputs);
        let Match { slots, outputs } = found
            .into_iter()
            .min_by_key(|found| distance(self, &found.outputs))
            .expect("a match reached this");
        self.note_bindings(reached, &slots, out);
        Ok(outputs)
    }

    fn note_bindings(&self, reached: &Reached, slots: &[Word], out: &mut Diagnosis) {
        let named = written(&bindings(self.program, self.machine, &self.slots, &reached.variables, slots));
        let note =
            format!("{} {named}", if reached.starts.len() > 1 { "the nearest miss has" } else { "here" });
        if !named.is_empty() && !out.notes.contains(&note) {
            out.notes.push(note);
        }
    }

    fn missing_fact(&mut self, reached: &Reached, pattern: &Pattern, out: &mut Diagnosis) -> Result<String> {
        const MOST_COMPARED: usize = 2_000_000;
        let kind = pattern.kind;
        let declared = self.model.kind(pattern.kind);
        let wanted = |values: &[Word]| in_columns(pattern, values);
        let mut reached = reached.clone();
        reached.starts.truncate(1 + MOST_COMPARED / (1 + self.machine.memory.table(kind).height()));
        let distance = |evaluator: &Self, values: &[Word]| {
            nearest(evaluator.machine, kind, declared, &wanted(values)).first().map(|near| near.0)
        };
        let wanted = wanted(&self.nearest_by(&reached, &compared(pattern), out, distance)?);
        if let Some(column) = wanted.iter().position(|&field| field == Some(Word::NOTHING)) {
            return Ok(format!("fails: its `{}` has no value", declared.fields[column].name));
        }
        let near = nearest(self.machine, kind, declared, &wanted);
        let heap = &self.machine.heap;
        for &(_, fact) in &near {
            let differences: Vec<_> = differing(self.machine.memory.fields(fact), &wanted, heap).collect();
            let fields =
                listing(differences.iter().map(|&(column, ..)| &declared.fields[column].name), "and");
            out.notes.push(format!(
                "nearest: {}, which differs in {fields}",
                self.machine.export(&self.program.code, fact)
            ));
            // A symbol that the rule spells out may be a slip; one from a variable is not.
            let is_written = |column: usize| matches!(&pattern.fields[column], Shape::Equal(value) if value.constant().is_some());
            let mut slips = differences.iter().filter(|difference| is_written(difference.0));
            out.help = out.help.take().or_else(|| {
                slips.find_map(|&(_, there, wanted)| did_you_mean(heap.text(wanted), [heap.text(there)]))
            });
        }
        let noun = if declared.class == Class::Move { "legal move" } else { "fact" };
        if near.is_empty() {
            out.notes.push(format!("there is no `{}` {noun} at all", declared.name));
        }
        let fields: Vec<String> =
            wanted.iter().map(|field| field.map_or("_".to_owned(), |word| self.show(word))).collect();
        Ok(format!("no match: it needs the {noun} {}({})", declared.name, fields.join(", ")))
    }

    fn misfit(
        &mut self,
        reached: &Reached,
        shape: &Shape,
        source: &Expr,
        is_each: bool,
        out: &mut Diagnosis,
    ) -> Result<String> {
        let mut exprs = vec![source.clone()];
        if let Shape::Equal(expected) = shape {
            exprs.push(expected.clone());
        }
        let values = self.nearest_by(reached, &exprs, out, |_, _| ())?;
        let value = self.show(values[0]);
        Ok(match (values[0], values.get(1), is_each) {
            (Word::NOTHING, ..) => "fails: it has no value".to_owned(),
            (_, Some(&expected), true) => format!("no match: {} is not in {value}", self.show(expected)),
            (_, Some(&expected), false) => {
                format!("no match: it needs {}, but has {value}", self.show(expected))
            }
            (list, None, true) if self.machine.heap.parts(list).is_empty() => {
                "no match: the list is empty".to_owned()
            }
            (_, None, true) => format!("no match: no item of {value} fits"),
            (_, None, false) => format!("no match: {value} does not fit"),
        })
    }

    /// For a `not`, or a `forall`.
    fn blocked(&mut self, reached: &Reached, inner: &[Condition], out: &mut Diagnosis) -> Result<String> {
        let counts = self.counts(&reached.starts, inner, SAMPLE)?;
        let (start, _) =
            reached.starts.iter().zip(counts).min_by_key(|&(_, count)| count).expect("a match reached this");
        let Some(Match { slots, .. }) = self.matches(std::slice::from_ref(start), inner, &[], 1)?.pop()
        else {
            return Ok("fails".to_owned());
        };
        if let Some((each, goal)) = as_forall(inner) {
            let variables =
                reached.variables.iter().copied().chain(each.iter().flat_map(Condition::bound)).collect();
            self.find_failure(&Reached { starts: vec![slots], variables }, goal, out)?;
            return Ok("does not hold for all".to_owned());
        }
        self.note_bindings(reached, &slots, out);
        let facts: Vec<String> = self
            .witnesses(&slots, inner)?
            .iter()
            .filter_map(|witness| Some(witness.fact()?.to_string()))
            .collect();
        Ok(if facts.is_empty() {
            "fails: what it denies is true".to_owned()
        } else {
            format!("blocked by {}", facts.join(", "))
        })
    }

    fn untrue(&mut self, reached: &Reached, test: &Expr, out: &mut Diagnosis) -> Result<String> {
        let parts = match &test.node {
            Node::Call(_, parts) | Node::Builtin(Builtin::InList | Builtin::InRange, parts) => parts.clone(),
            Node::After { chosen, .. } => vec![(**chosen).clone()],
            _ => Vec::new(),
        };
        let values = self.nearest_by(reached, &[parts, vec![test.clone()]].concat(), out, |_, _| ())?;
        let (&result, values) = values.split_last().expect("the test itself is one");
        let shown: Vec<String> = values.iter().map(|&value| self.show(value)).collect();
        Ok(match (&test.node, &shown[..]) {
            _ if result == Word::NOTHING => "fails: it has no value".to_owned(),
            (Node::Call(function, _), _) => {
                if let Some((mut inside, Expr { node: Node::Holds(body), .. })) =
                    self.enter(*function, DEEPEST_CALL)
                {
                    let reached = Reached {
                        starts: vec![values.to_vec()],
                        variables: (0..values.len()).map(Slot::new).collect(),
                    };
                    inside.find_failure(&reached, body, out)?;
                }
                format!(
                    "fails: {}({}) is false",
                    self.model.functions[function.index()].name,
                    shown.join(", ")
                )
            }
            (Node::After { .. }, [chosen]) => format!("fails: it is false after {chosen}"),
            (_, [item, list]) => format!("fails: {item} is not in {list}"),
            (_, [item, low, high, _]) => {
                format!(
                    "fails: {item} is not in {low}..{}{high}",
                    if values[3] == Word::TRUE { "=" } else { "" }
                )
            }
            _ => "fails: it is false".to_owned(),
        })
    }
}
