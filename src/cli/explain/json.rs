//! What `gatta explain --json` prints.

use serde::Serialize;
use serde_json::{Map, Value};

use super::line_json::{LineJson, Score, bindings_json};
use crate::compile::Compiled;
use crate::engine::Firing;
use crate::inspect::{DecidedBy, Explanation, Guess, MoveExplanation, Reason, SearchSummary, TieBreak};

#[derive(Serialize)]
pub(super) struct ExplanationJson<'a> {
    player: &'a str,
    /// The moves that chance made to reach the player's turn.
    chance: &'a [String],
    chosen: Option<String>,
    decided_by: &'static str,
    deciding_rule: Option<FiringJson<'a>>,
    search: Option<SearchJson<'a>>,
    moves: Vec<MoveJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    guesses: Vec<GuessJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guesses_are_exact: Option<bool>,
}

#[derive(Serialize)]
struct GuessJson {
    facts: Vec<String>,
    probability: f64,
    samples: u32,
}

#[derive(Serialize)]
struct SearchJson<'a> {
    method: &'static str,
    nodes: u64,
    depth: Option<u32>,
    line: &'a [String],
    total_nodes: u64,
    seconds: f64,
    nodes_per_second: u64,
}

#[derive(Serialize)]
struct MoveJson<'a> {
    #[serde(rename = "move")]
    text: String,
    score: Option<Score>,
    value: Option<&'a str>,
    avoided: bool,
    reasons: Vec<ReasonJson<'a>>,
    reasons_omitted: u64,
    line: Option<LineJson<'a>>,
}

#[derive(Serialize)]
struct ReasonJson<'a> {
    #[serde(flatten)]
    firing: FiringJson<'a>,
    action: &'static str,
    amount: Score,
}

#[derive(Serialize)]
struct FiringJson<'a> {
    rule: &'a str,
    doc: &'a str,
    file: &'a str,
    line: usize,
    bindings: Map<String, Value>,
}

impl<'a> ExplanationJson<'a> {
    pub fn new(explanation: &'a Explanation, game: &Compiled, player: &'a str, chance: &'a [String]) -> Self {
        let facts: Vec<_> = explanation.moves.iter().map(|candidate| candidate.fact.clone()).collect();
        let texts = game.literals(&facts);
        let mut moves = Vec::new();
        for index in explanation.ranking() {
            moves.push(MoveJson::new(&explanation.moves[index], texts[index].clone(), game));
        }
        let mut deciding_rule = None;
        let mut search = None;
        let decided_by = match &explanation.decided_by {
            DecidedBy::Rule(firing) => {
                deciding_rule = Some(FiringJson::new(firing));
                "rule"
            }
            DecidedBy::Search(summary) => {
                search = Some(SearchJson::new(summary));
                "search"
            }
            DecidedBy::BestScore => "score",
            DecidedBy::Tie(_, TieBreak::First) => "first_of_tie",
            DecidedBy::Tie(_, TieBreak::Random) => "random_of_tie",
        };
        let chosen = explanation.chosen.map(|index| texts[index].clone());
        let mut guesses = Vec::new();
        for Guess { facts, probability, samples } in &explanation.guesses {
            guesses.push(GuessJson {
                facts: game.literals(facts),
                probability: *probability,
                samples: *samples,
            });
        }
        let guesses_are_exact = if guesses.is_empty() { None } else { Some(explanation.are_guesses_exact()) };
        Self { player, chance, chosen, decided_by, deciding_rule, search, moves, guesses, guesses_are_exact }
    }
}

impl<'a> SearchJson<'a> {
    fn new(search: &'a SearchSummary) -> Self {
        Self {
            method: search.method,
            nodes: search.nodes,
            depth: search.depth,
            line: &search.line,
            total_nodes: search.total_nodes,
            seconds: search.elapsed.as_secs_f64(),
            nodes_per_second: search.nodes_per_second,
        }
    }
}

impl<'a> MoveJson<'a> {
    fn new(candidate: &'a MoveExplanation, text: String, game: &Compiled) -> Self {
        Self {
            text,
            score: if candidate.is_unsearched { None } else { Some(Score::new(candidate.score)) },
            value: candidate.value.as_deref(),
            avoided: candidate.is_avoided,
            reasons: candidate.reasons.iter().map(ReasonJson::new).collect(),
            reasons_omitted: candidate.reasons_omitted,
            line: candidate.line.as_ref().map(|line| LineJson::new(line, game)),
        }
    }
}

impl<'a> ReasonJson<'a> {
    fn new(reason: &'a Reason) -> Self {
        Self {
            firing: FiringJson::new(&reason.firing),
            action: reason.kind.keyword(),
            amount: Score::new(reason.amount),
        }
    }
}

impl<'a> FiringJson<'a> {
    fn new(firing: &'a Firing) -> Self {
        let bindings = bindings_json(&firing.bindings);
        let location = &firing.location;
        Self { rule: &firing.rule, doc: &firing.doc, file: location.file(), line: location.line(), bindings }
    }
}
