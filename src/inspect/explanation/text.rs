//! An explanation in words.

use std::fmt;

use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use super::{DecidedBy, Explanation, MoveExplanation, Reason, ReasonKind, SearchSummary, TieBreak};
use crate::compile::Method;
use crate::engine::Firing;
use crate::inspect::bindings::written;
use crate::inspect::figures::{figure, signed};
use crate::source::{counted, grouped};
use crate::value::{Fact, Value};

/// Short of [`Detail::All`]: up to this many moves are all given with their reasons, and else the best few are.
const FEW_MOVES: usize = 12;
const BEST_MOVES: usize = 5;
const FEW_REASONS: usize = 12;
const FEW_REPLIES: usize = 6;

/// How much the table of scores gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// Only the best moves, with their reasons. It suits a reader who has every score on a heat map.
    BestMoves,
    /// Every move's score, and the reasons for the best.
    EveryScore,
    /// Every move and every reason.
    All,
}

struct Row {
    name: String,
    figure: String,
    remark: String,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detail = if f.alternate() { Detail::All } else { Detail::EveryScore };
        write!(f, "{}\n\n{}", self.verdict(), self.score_table(detail))?;
        for section in self.guess_table(f.alternate()).into_iter().chain(self.account_of_chosen()) {
            write!(f, "\n\n{section}")?;
        }
        Ok(())
    }
}

impl Explanation {
    /// What the policy does, and what decided that.
    pub(crate) fn verdict(&self) -> String {
        let mut action = "resigns".to_owned();
        let mut best = String::new();
        if let Some(index) = self.chosen {
            action = format!("plays {}", self.moves[index].fact);
            best = figure(self.moves[index].score);
        }
        let avoided = self.moves.iter().filter(|candidate| candidate.is_avoided).count();
        let among = if avoided == 0 {
            ""
        } else if avoided == self.moves.len() {
            " (every move is avoided, so none is ruled out)"
        } else {
            " (avoided moves aside)"
        };
        let why = match &self.decided_by {
            DecidedBy::Rule(firing) => rule_verdict(firing),
            DecidedBy::Search(search) => search.verdict(among),
            DecidedBy::BestScore if self.moves.len() == 1 => "it is the only legal move".to_owned(),
            DecidedBy::BestScore => format!("it has the best score, {best}{among}"),
            DecidedBy::Tie(count, TieBreak::First) => {
                format!("it is the first of {count} that tie at {best}{among}")
            }
            DecidedBy::Tie(count, TieBreak::Random) => {
                format!("it was drawn at random from {count} that tie at {best}{among}")
            }
        };
        format!("{} {action}: {why}", self.subject)
    }

    /// The moves, best first, each with its reasons; and then what each of those rules is for.
    pub(crate) fn score_table(&self, detail: Detail) -> String {
        let ranking = self.ranking();
        let explains_all = detail == Detail::All || ranking.len() <= FEW_MOVES;
        let (explained, others) = ranking.split_at(if explains_all { ranking.len() } else { BEST_MOVES });
        let max_reasons = if detail == Detail::All { usize::MAX } else { FEW_REASONS };

        let mut rows =
            vec![Row { name: "move".to_owned(), figure: "score".to_owned(), remark: String::new() }];
        let mut firings: Vec<&Firing> = Vec::new();
        for &index in explained {
            let candidate = &self.moves[index];
            rows.push(self.move_row(index, detail));
            for reason in candidate.reasons.iter().take(max_reasons) {
                rows.push(reason_row(reason, &candidate.fact));
                firings.push(&reason.firing);
            }
            if let Some(row) = remainder_row(candidate, max_reasons) {
                rows.push(row);
            }
        }
        if detail != Detail::BestMoves {
            rows.extend(others.iter().map(|&index| self.move_row(index, detail)));
        }
        let mut lines = aligned(&rows);
        if !others.is_empty() {
            lines.push(format!("`--all` gives the reasons for the other {} moves", others.len()));
        }

        let mut described = FxHashSet::default();
        // The verdict has already described the rule that decided.
        if let DecidedBy::Rule(firing) = &self.decided_by {
            described.insert(&firing.rule);
        }
        for firing in firings {
            if described.insert(&firing.rule) {
                lines.push(format!("\n{} ({})", firing.rule, file_and_line(firing)));
                lines.extend(firing.doc.lines().map(|line| format!("  {line}")));
            }
        }
        lines.join("\n")
    }

    fn move_row(&self, index: usize, detail: Detail) -> Row {
        let candidate = &self.moves[index];
        let figure = match &candidate.value {
            Some(value) => value.clone(),
            None if matches!(self.decided_by, DecidedBy::Search(_)) => "not searched".to_owned(),
            None => figure(candidate.score),
        };
        let remark = if self.chosen == Some(index) {
            "<- played"
        } else if candidate.is_avoided {
            "avoided"
        } else {
            ""
        };
        let mut remark = remark.to_owned();
        let replies = &candidate.replies;
        if !replies.is_empty() {
            let shown = if detail == Detail::All { replies.len() } else { replies.len().min(FEW_REPLIES) };
            let more = if shown < replies.len() { " ..." } else { "" };
            remark = format!("{remark:9}  then {}{more}", replies[..shown].join(" "));
        }
        Row { name: candidate.fact.to_string(), figure, remark }
    }
}

impl SearchSummary {
    fn is_mcts(&self) -> bool {
        self.method == Method::Mcts.name()
    }

    fn verdict(&self, among: &str) -> String {
        let effort = match self.depth {
            Some(depth) => format!("{} to depth {depth}", counted(self.nodes, "node")),
            None if self.is_mcts() => counted(self.nodes, "playout"),
            None => format!("{}, too few to finish depth 1", counted(self.nodes, "node")),
        };
        let mut why = format!("`{}` found it best{among}, in {effort}", self.method);
        if self.total_nodes > self.nodes {
            why += &format!("; valuing the moves made it {} in all", grouped(self.total_nodes));
        }
        if self.line.is_empty() { why } else { format!("{why}\n  it expects {}", self.line.join(" ")) }
    }
}

/// How much was searched, and how fast.
impl fmt::Display for SearchSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let work = counted(self.total_nodes, if self.is_mcts() { "playout" } else { "node" });
        let milliseconds = self.elapsed.as_secs_f64() * 1e3;
        write!(f, "searched {work} in {milliseconds:.1} ms, at {} a second", grouped(self.nodes_per_second))
    }
}

fn rule_verdict(firing: &Firing) -> String {
    let mut text = format!("rule {} decided it ({})", firing.rule, file_and_line(firing));
    for line in firing.doc.lines() {
        text += &format!("\n  {line}");
    }
    if !firing.bindings.is_empty() {
        text += &format!("\n  with {}", written(&firing.bindings));
    }
    text
}

fn reason_row(reason: &Reason, about: &Fact) -> Row {
    let name = format!("  {}", reason.firing.rule);
    let figure = match reason.kind {
        ReasonKind::Score => signed(reason.amount),
        other => other.keyword().to_owned(),
    };
    // The verdict gives the bindings of a `choose`.
    if reason.kind == ReasonKind::Choose {
        return Row { name, figure, remark: String::new() };
    }
    // The move itself is in the row above.
    let mut bindings = reason.firing.bindings.clone();
    bindings.retain(|(_, value)| !matches!(value, Value::Fact(fact) if fact == about));
    Row { name, figure, remark: written(&bindings) }
}

/// Counts the reasons that are not listed, if there are any.
fn remainder_row(candidate: &MoveExplanation, max_reasons: usize) -> Option<Row> {
    let hidden = candidate.reasons.len().saturating_sub(max_reasons);
    let count = hidden as u64 + candidate.reasons_omitted;
    if count == 0 {
        return None;
    }
    let hint = if hidden > 0 { "`--all` lists them" } else { "" };
    Some(Row {
        name: format!("  and {} more", grouped(count)),
        figure: String::new(),
        remark: hint.to_owned(),
    })
}

/// Aligns the names to the left and the figures to the right.
fn aligned(rows: &[Row]) -> Vec<String> {
    let name_width = rows.iter().map(|row| row.name.width()).max().unwrap_or(0);
    let figure_width = rows.iter().map(|row| row.figure.len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for Row { name, figure, remark } in rows {
        let gap = " ".repeat(name_width + 2 + figure_width - name.width() - figure.len());
        lines.push(format!("{name}{gap}{figure}  {remark}").trim_end().to_owned());
    }
    lines
}

fn file_and_line(firing: &Firing) -> String {
    format!("{}:{}", firing.location.file(), firing.location.line())
}
