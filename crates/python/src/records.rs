//! The library's results, as the data classes of `_records.py`.

use gatta::{
    AgendaEntry, Cause, DecidedBy, Derivation, Diagnostic, Explanation, Finding, FindingKind, Location,
    Measure, MoveExplanation, Outcome, Parameter, Prompt, Reason, ReasonKind, Removal, Report, Solution,
    TestResult, Why, WhyNot,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::values::{export, export_fact, export_facts, export_named};

type Record<'py> = PyResult<Bound<'py, PyAny>>;

/// Calls a class with keywords.
macro_rules! record {
    ($py:expr, $class:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        let fields = PyDict::new($py);
        $(fields.set_item(stringify!($field), $value)?;)*
        $py.import("gatta._records")?.call_method(stringify!($class), (), Some(&fields))
    }};
}

fn each<'py, T>(
    py: Python<'py>,
    items: &[T],
    convert: impl Fn(Python<'py>, &T) -> Record<'py>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    items.iter().map(|item| convert(py, item)).collect()
}

pub fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Win => "win",
        Outcome::Loss => "loss",
        _ => "draw",
    }
}

pub fn parameters<'py>(py: Python<'py>, parameters: &[Parameter]) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for parameter in parameters {
        dict.set_item(&parameter.name, export(py, &parameter.value)?)?;
    }
    Ok(dict)
}

fn location<'py>(py: Python<'py>, at: &Location) -> Record<'py> {
    record!(py, Location { file: at.file(), line: at.line(), column: at.column() })
}

pub fn diagnostic<'py>(py: Python<'py>, diagnostic: &Diagnostic) -> Record<'py> {
    record!(
        py,
        Diagnostic {
            message: diagnostic.message(),
            location: diagnostic.location().map(|at| location(py, at)).transpose()?,
            help: diagnostic.help(),
            text: diagnostic.to_string(),
        }
    )
}

pub fn diagnostics<'py>(py: Python<'py>, all: &[Diagnostic]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    each(py, all, diagnostic)
}

pub fn test_result<'py>(py: Python<'py>, result: &TestResult) -> Record<'py> {
    record!(
        py,
        TestResult {
            name: &result.name,
            location: location(py, &result.location)?,
            failures: diagnostics(py, &result.failures)?,
            text: result.to_string(),
        }
    )
}

pub fn prompt<'py>(py: Python<'py>, prompt: &Prompt) -> Record<'py> {
    record!(
        py,
        Prompt {
            question: &prompt.question,
            choices: &prompt.choices,
            reason: diagnostic(py, &prompt.reason)?
        }
    )
}

pub fn activation<'py>(py: Python<'py>, entry: &AgendaEntry) -> Record<'py> {
    record!(
        py,
        Activation {
            rule: &entry.rule,
            location: location(py, &entry.location)?,
            priority: entry.priority,
            bindings: export_named(py, &entry.bindings)?,
            text: entry.to_string(),
        }
    )
}

pub fn why<'py>(py: Python<'py>, why: &Why) -> Record<'py> {
    let removed_by = match &why.removal {
        Some(Removal::Retracted(by) | Removal::Modified(_, by) | Removal::Withdrawn(by)) => {
            Some(cause(py, by)?)
        }
        _ => None,
    };
    record!(
        py,
        Why { derivation: derivation(py, &why.derivation)?, removed_by: removed_by, text: why.to_string() }
    )
}

fn derivation<'py>(py: Python<'py>, tree: &Derivation) -> Record<'py> {
    record!(
        py,
        Derivation {
            fact: export_fact(py, &tree.fact)?,
            cause: cause(py, &tree.cause)?,
            supports: each(py, &tree.supports, derivation)?,
            absences: &tree.absences,
            is_complete: tree.is_complete,
        }
    )
}

fn cause<'py>(py: Python<'py>, cause: &Cause) -> Record<'py> {
    match cause {
        Cause::Rule { name, location: at, firing, bindings, .. } => record!(
            py,
            Cause {
                kind: "rule",
                rule: name,
                location: location(py, at)?,
                firing: firing,
                bindings: export_named(py, bindings)?,
            }
        ),
        Cause::Init(at) => record!(py, Cause { kind: "init", location: location(py, at)? }),
        Cause::File(at) => record!(py, Cause { kind: "file", location: location(py, at)? }),
        _ => record!(py, Cause { kind: "caller" }),
    }
}

pub fn why_not<'py>(py: Python<'py>, answer: &WhyNot) -> Record<'py> {
    record!(py, WhyNot { findings: each(py, &answer.findings, finding)?, text: answer.to_string() })
}

fn finding<'py>(py: Python<'py>, finding: &Finding) -> Record<'py> {
    let (kind, condition) = match &finding.kind {
        FindingKind::NoMatch { condition, .. } => ("no_match", Some(condition)),
        FindingKind::Unless { condition, .. } => ("unless", Some(condition)),
        FindingKind::FiresNext => ("fires_next", None),
        FindingKind::Loses { .. } => ("loses", None),
        FindingKind::AlreadyFired { .. } => ("already_fired", None),
        FindingKind::LacksFocus { .. } => ("lacks_focus", None),
        FindingKind::Halted => ("halted", None),
        FindingKind::NotOnAgenda => ("not_on_agenda", None),
        FindingKind::Present => ("present", None),
        FindingKind::Removed { .. } => ("removed", None),
        FindingKind::NoRule => ("no_rule", None),
        FindingKind::Legal => ("legal", None),
        FindingKind::ChanceIsDue => ("chance_is_due", None),
        FindingKind::GameOver => ("game_over", None),
        _ => ("other", None),
    };
    record!(
        py,
        Finding {
            kind: kind,
            rule: &finding.rule,
            condition: condition,
            diagnostic: diagnostic(py, &finding.diagnostic)?,
        }
    )
}

pub fn explanation<'py>(py: Python<'py>, explanation: &Explanation) -> Record<'py> {
    let mut ranked = Vec::new();
    for index in explanation.ranking() {
        ranked.push(move_explanation(py, &explanation.moves[index])?);
    }
    let decided_by = match explanation.decided_by {
        DecidedBy::Rule(_) => "rule",
        DecidedBy::Search(_) => "search",
        DecidedBy::Tie(..) => "tie",
        _ => "score",
    };
    let guesses = each(py, &explanation.guesses, |py, guess| {
        record!(py, Guess { facts: export_facts(py, &guess.facts)?, probability: guess.probability })
    })?;
    record!(py, Explanation {
        move: explanation.chosen.map(|index| export_fact(py, &explanation.moves[index].fact)).transpose()?,
        decided_by: decided_by,
        moves: ranked,
        guesses: guesses,
        text: explanation.to_string(),
    })
}

fn move_explanation<'py>(py: Python<'py>, explained: &MoveExplanation) -> Record<'py> {
    record!(py, MoveExplanation {
        move: export_fact(py, &explained.fact)?,
        score: if explained.is_unsearched { None } else { Some(explained.score) },
        value: &explained.value,
        is_avoided: explained.is_avoided,
        reasons: each(py, &explained.reasons, reason)?,
        line: explained.line.as_ref().map_or(&[][..], |line| &line.moves),
    })
}

fn reason<'py>(py: Python<'py>, reason: &Reason) -> Record<'py> {
    let kind = match reason.kind {
        ReasonKind::Avoid => "avoid",
        ReasonKind::Choose => "choose",
        _ => "score",
    };
    record!(
        py,
        Reason {
            kind: kind,
            amount: reason.amount,
            rule: &reason.firing.rule,
            doc: &reason.firing.doc,
            location: location(py, &reason.firing.location)?,
            bindings: export_named(py, &reason.firing.bindings)?,
        }
    )
}

pub fn solution<'py>(py: Python<'py>, solution: &Solution) -> Record<'py> {
    record!(
        py,
        Solution {
            value: solution.value.map(outcome),
            expected: solution.expected,
            payoffs: &solution.payoffs,
            line: export_facts(py, &solution.line)?,
            expanded: solution.expanded,
        }
    )
}

pub fn report<'py>(py: Python<'py>, report: &Report) -> Record<'py> {
    let mean = |py, measure: &Measure| {
        record!(py, Mean { mean: measure.mean, standard_error: measure.standard_error })
    };
    let tallies = each(py, &report.players, |py, tally| {
        record!(py, Tally { wins: tally.wins, draws: tally.draws, losses: tally.losses })
    })?;
    record!(
        py,
        Report {
            games: report.games,
            mean_length: report.mean_length,
            tallies: tallies,
            payoffs: each(py, &report.payoffs, mean)?,
            measures: each(py, &report.measures, mean)?,
        }
    )
}
