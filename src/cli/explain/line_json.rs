//! A search's line and its terms, as `gatta explain --json` prints them.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::compile::Compiled;
use crate::inspect::{LineEnding, SearchLine, Term, TermKind, as_integer};

/// A whole score is written with no decimal point.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Score {
    Integer(i64),
    Float(f64),
}

#[derive(Serialize)]
pub(super) struct LineJson<'a> {
    moves: &'a [String],
    score: Score,
    value: &'a str,
    end: &'static str,
    exact: bool,
    separate: bool,
    evaluation: Option<Score>,
    remarks: &'a [String],
    terms: Option<TermJson<'a>>,
    differences: Option<TermJson<'a>>,
}

#[derive(Serialize)]
struct TermJson<'a> {
    kind: &'static str,
    value: Score,
    count: usize,
    text: &'a str,
    worked: Option<&'a str>,
    bindings: Map<String, Value>,
    file: Option<&'a str>,
    line: Option<usize>,
    facts: Vec<String>,
    more_facts: bool,
    parts: Vec<TermJson<'a>>,
    inputs: Vec<TermJson<'a>>,
    omitted: usize,
    compared: Option<[Score; 2]>,
}

impl Score {
    pub fn new(score: f64) -> Self {
        as_integer(score).map_or(Self::Float(score), Self::Integer)
    }
}

impl<'a> LineJson<'a> {
    pub fn new(line: &'a SearchLine, game: &Compiled) -> Self {
        Self {
            moves: &line.moves,
            score: Score::new(line.score),
            value: &line.value,
            end: match line.end {
                LineEnding::Evaluation => "evaluation",
                LineEnding::Measure => "measure",
                LineEnding::Payoff => "payoff",
                LineEnding::GameOver => "game_over",
                LineEnding::Horizon => "horizon",
                LineEnding::Playouts => "playouts",
                LineEnding::Cut => "cut",
            },
            exact: line.is_exact,
            separate: line.is_separate,
            evaluation: line.evaluation.map(Score::new),
            remarks: &line.remarks,
            terms: line.terms.as_ref().map(|term| TermJson::new(term, game)),
            differences: line.differences.as_ref().map(|term| TermJson::new(term, game)),
        }
    }
}

impl<'a> TermJson<'a> {
    fn new(term: &'a Term, game: &Compiled) -> Self {
        Self {
            kind: match term.kind {
                TermKind::Expression => "expression",
                TermKind::Native => "native",
                TermKind::Group => "group",
                TermKind::Rest => "rest",
            },
            value: Score::new(term.value),
            count: term.count,
            text: &term.text,
            worked: term.worked.as_deref(),
            bindings: bindings_json(&term.bindings),
            file: term.location.as_ref().map(|location| location.file()),
            line: term.location.as_ref().map(|location| location.line()),
            facts: game.literals(&term.facts),
            more_facts: term.has_more_facts,
            parts: term.parts.iter().map(|part| Self::new(part, game)).collect(),
            inputs: term.inputs.iter().map(|input| Self::new(input, game)).collect(),
            omitted: term.omitted,
            compared: term.compared.map(|both| both.map(Score::new)),
        }
    }
}

/// Each value is a string, written as in the language.
pub(super) fn bindings_json(bindings: &[(String, crate::Value)]) -> Map<String, Value> {
    bindings.iter().map(|(name, value)| (name.clone(), Value::String(value.to_string()))).collect()
}
