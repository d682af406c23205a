//! An explanation in words.

use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use super::{action, number};
use crate::cli::output::{counted, grouped};
use crate::compile::{Method, Ties};
use crate::eval::Verb;
use crate::inspect::{DecidedBy, Explanation, MoveExplanation, Reason};
use crate::search::Findings;
use crate::{Fact, Firing};

/// Without `--all`: up to this many moves are all given with their reasons, and else the best few.
const FEW_MOVES: usize = 12;
const BEST_MOVES: usize = 5;
const FEW_REASONS: usize = 12;

/// What the policy does, and what settled that.
pub(super) fn verdict(explanation: &Explanation, moves: &[Fact], subject: &str) -> String {
    let deed = explanation.chosen.map_or("resigns".to_owned(), |place| format!("plays {}", moves[place]));
    let best = explanation.chosen.map_or(String::new(), |place| figure(explanation.moves[place].score));
    let avoided = explanation.moves.iter().filter(|appraisal| appraisal.is_avoided).count();
    let among = match avoided {
        0 => "",
        _ if avoided == moves.len() => " (every move is avoided, so none is ruled out)",
        _ => " (avoided moves aside)",
    };
    let why = match &explanation.decided_by {
        DecidedBy::Rule(firing) => {
            let lines = firing.doc.lines().map(str::to_owned).chain(bindings(firing));
            let details: String = lines.map(|line| format!("\n  {line}")).collect();
            format!("rule {} decided it ({}){details}", firing.rule, place_of(firing))
        }
        DecidedBy::Search(found) => {
            let effort = match found.depth {
                Some(depth) => format!("{} to depth {depth}", counted(found.work, "node")),
                None if found.method == Method::Mcts => counted(found.work, "playout"),
                None => format!("{}, too few to finish depth 1", counted(found.work, "node")),
            };
            let mut why = format!("`{}` found it best{among}, in {effort}", found.method.name());
            if found.total_work > found.work {
                why += &format!("; valuing the moves made it {} in all", grouped(found.total_work));
            }
            format!("{why}\n  it expects {}", found.line.join(" "))
        }
        DecidedBy::BestScore if moves.len() == 1 => "it is the only legal move".to_owned(),
        DecidedBy::BestScore => format!("it has the best score, {best}{among}"),
        DecidedBy::Tie(count, Ties::First) => format!("it is the first of {count} that tie at {best}{among}"),
        DecidedBy::Tie(count, Ties::Random) => {
            format!("it was drawn at random from {count} that tie at {best}{among}")
        }
    };
    format!("{subject} {deed}: {why}\n")
}

/// How fast a search went.
pub(super) fn speed(found: &Findings) -> String {
    let work = counted(found.total_work, if found.method == Method::Mcts { "playout" } else { "node" });
    let milliseconds = found.elapsed.as_secs_f64() * 1e3;
    format!("searched {work} in {milliseconds:.1} ms, at {} a second", grouped(found.rate()))
}

/// The moves, best first, each with its reasons; and then what each of those rules is for.
/// `is_mapped` says that a heat map has already given every score.
pub(super) fn scores(explanation: &Explanation, moves: &[Fact], shows_all: bool, is_mapped: bool) -> String {
    let ranking = explanation.ranking();
    let shown = &ranking[..if shows_all || moves.len() <= FEW_MOVES { moves.len() } else { BEST_MOVES }];
    let most_reasons = if shows_all { usize::MAX } else { FEW_REASONS };
    let reasons = |place: usize| explanation.moves[place].reasons.iter().take(most_reasons);
    let mut rows = vec![["move".to_owned(), "score".to_owned(), String::new()]];
    for (rank, &place) in if is_mapped { shown } else { &ranking }.iter().enumerate() {
        let appraisal = &explanation.moves[place];
        let status = match (explanation.chosen == Some(place), appraisal.is_avoided) {
            (true, _) => "<- played",
            (false, true) => "avoided",
            (false, false) => "",
        };
        let is_searched = matches!(explanation.decided_by, DecidedBy::Search(_));
        let unvalued = || if is_searched { "not searched".to_owned() } else { figure(appraisal.score) };
        rows.push([
            moves[place].to_string(),
            appraisal.value.clone().unwrap_or_else(unvalued),
            status.to_owned(),
        ]);
        if rank < shown.len() {
            rows.extend(reasons(place).map(|reason| reason_row(reason, &moves[place])));
            rows.extend(remainder_row(appraisal, most_reasons));
        }
    }
    let mut lines = aligned(&rows);
    if shown.len() < moves.len() {
        lines.push(format!("`--all` gives the reasons for the other {} moves", moves.len() - shown.len()));
    }
    // The verdict has already described the rule that decided.
    let mut described = FxHashSet::default();
    if let DecidedBy::Rule(firing) = &explanation.decided_by {
        described.insert(&firing.rule);
    }
    for Reason { firing, .. } in shown.iter().flat_map(|&place| reasons(place)) {
        if described.insert(&firing.rule) {
            lines.push(format!("\n{} ({})", firing.rule, place_of(firing)));
            lines.extend(firing.doc.lines().map(|line| format!("  {line}")));
        }
    }
    lines.join("\n")
}

fn reason_row(reason: &Reason, about: &Fact) -> [String; 3] {
    let amount = match reason.verb {
        Verb::Score => format!("{}{}", if reason.amount < 0.0 { "" } else { "+" }, figure(reason.amount)),
        // The verdict has its bindings.
        Verb::Choose => {
            return [format!("  {}", reason.firing.rule), action(reason).to_owned(), String::new()];
        }
        _ => action(reason).to_owned(),
    };
    // The move itself is on the line above.
    let others = reason.firing.bindings.iter().filter(|(_, value)| *value != about.clone().into());
    [format!("  {}", reason.firing.rule), amount, written(others)]
}

fn remainder_row(appraisal: &MoveExplanation, most_reasons: usize) -> Option<[String; 3]> {
    let hidden = appraisal.reasons.len().saturating_sub(most_reasons);
    let count = hidden as u64 + appraisal.reasons_omitted;
    let hint = if hidden > 0 { "`--all` lists them" } else { "" };
    (count > 0).then(|| [format!("  and {} more", grouped(count)), String::new(), hint.to_owned()])
}

/// Names to the left, figures to the right, and then remarks.
fn aligned(rows: &[[String; 3]]) -> Vec<String> {
    let widest = rows.iter().map(|[name, ..]| name.width()).max().unwrap_or(0)
        + rows.iter().map(|[_, figure, _]| figure.len()).max().unwrap_or(0);
    let line = |[name, figure, remark]: &[String; 3]| {
        let gap = " ".repeat(widest + 2 - name.width() - figure.len());
        format!("{name}{gap}{figure}  {remark}").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn bindings(firing: &Firing) -> Option<String> {
    (!firing.bindings.is_empty()).then(|| format!("with {}", written(firing.bindings.iter())))
}

fn written<'a>(bindings: impl Iterator<Item = &'a (String, crate::Value)>) -> String {
    bindings.map(|(name, value)| format!("{name} = {}", value.abridged())).collect::<Vec<_>>().join(", ")
}

fn place_of(firing: &Firing) -> String {
    format!("{}:{}", firing.location.file(), firing.location.line())
}

/// `3,125,736`, `-0.25`, `0.333333`.
fn figure(score: f64) -> String {
    match number(score).as_i64() {
        Some(whole) => format!("{}{}", if whole < 0 { "-" } else { "" }, grouped(whole.unsigned_abs())),
        None => format!("{:?}", format!("{score:.8e}").parse().unwrap_or(score)),
    }
}
