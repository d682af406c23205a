//! Plays a search's line again, and says how the position at its end bears on the move's value.

use super::line::{LineEnding, SearchLine};
use crate::compile::SearchFunction;
use crate::compile::SearchModel;
use crate::eval::Machine;
use crate::game::{GameState, MachineState, Moves, Outcome, Referee, SearchState};
use crate::inspect::figures::figure;
use crate::inspect::snapshot::Evaluation;
use crate::search::{Line, LineEnd, Objective};
use crate::source::{Error, Result};

/// The end of a line.
///
/// A search is not taken at its word. The line is played on the register machine and evaluated there, and
/// it is called exact only if that gives the search's value.
pub(super) struct Replayed {
    pub line: SearchLine,
    /// The position at the end, with the policy's facts.
    pub machine: Machine,
    /// What gave the line's `evaluation`, and the result before any sign.
    pub evaluated: Option<(Evaluation, f64)>,
}

/// What happened along a line.
struct Course {
    /// The odds that chance makes these moves.
    odds: f64,
    /// Whether a move's actions drew at random.
    has_draws: bool,
    /// For the searcher. `None` if the game goes on.
    outcome: Option<Outcome>,
}

/// `machine` holds the position that was searched. `score` and `value` are what the search gave the move,
/// as a mean over so many `guesses`.
pub(super) fn replay(
    referee: &Referee,
    mut machine: Machine,
    line: &Line,
    (score, value): (f64, String),
    guesses: usize,
) -> Result<Replayed> {
    let model = referee.policy().search.as_ref().expect("only a search has lines");
    let searcher = referee.turn(&machine);
    let course = play(referee, &mut machine, &line.moves)?;
    let (end, evaluation) = ending(referee, model, line.end, &course, searcher);
    let mut evaluated = None;
    let mut remarks = Vec::new();
    if let Some(evaluation) = evaluation {
        match evaluation.result(&referee.program, &mut machine)? {
            Some(result) => evaluated = Some((evaluation, result)),
            None => {
                remarks.push(format!("`{}` gives no number at its end.", evaluation.text(&referee.program)))
            }
        }
    }
    let mut line = SearchLine {
        moves: line.moves.clone(),
        score,
        value,
        end,
        is_exact: false,
        is_separate: false,
        // Adding 0 turns -0 into 0.
        evaluation: evaluated.as_ref().map(|(evaluation, result)| evaluation.sign() * result + 0.0),
        remarks: Vec::new(),
        terms: None,
        differences: None,
    };
    let mut averaging = averaging(model, &course, end);
    if guesses > 1 {
        averaging.push(format!("The value is a mean over {guesses} guesses."));
    }
    line.is_exact = averaging.is_empty() && gives_the_value(&line, course.outcome);
    let call = evaluated.as_ref().map(|(evaluation, _)| evaluation.text(&referee.program));
    remarks.extend(describe_end(&line, &course, call));
    if averaging.is_empty() && !line.is_exact {
        remarks.push("That is not the value that the search gave the move.".to_owned());
    }
    if course.has_draws && (model.samples == 1 || end == LineEnding::Playouts) {
        remarks.push("Its moves draw at random, and the line has one guess at the draws.".to_owned());
    }
    line.remarks = [averaging, remarks].concat();
    Ok(Replayed { line, machine, evaluated })
}

fn play(referee: &Referee, machine: &mut Machine, line: &[String]) -> Result<Course> {
    let mut state = MachineState::for_search(referee, machine);
    let searcher = state.turn();
    let mut course = Course { odds: 1.0, has_draws: false, outcome: None };
    let mut moves = Moves::default();
    state.list_moves(&mut moves)?;
    for text in line {
        let Some(index) = moves.list.iter().position(|listed| state.write(listed) == *text) else {
            return Err(Error::usage(format!("`{text}`, in the search's line, is not a legal move")));
        };
        if moves.is_chance {
            course.odds *= moves.odds()[index];
        }
        let chosen = moves.list[index].clone();
        state.play_ahead(&chosen, moves.is_chance, 0, Some(&mut moves))?;
        course.has_draws |= referee.calls_random && state.random().was_used();
    }
    course.outcome = state.outcome(searcher);
    Ok(course)
}

/// What the end of a line is valued by, and the function to call there.
fn ending(
    referee: &Referee,
    model: &SearchModel,
    end: LineEnd,
    course: &Course,
    searcher: usize,
) -> (LineEnding, Option<Evaluation>) {
    let game = referee.program.game();
    let evaluation_for = |seat: usize| {
        let function = model.function(SearchFunction::Evaluate).filter(|_| course.outcome.is_none())?;
        Some(Evaluation { function, arguments: vec![game.players[seat]], is_negated: seat != searcher })
    };
    let seat = match end {
        LineEnd::Leaf { seat } => seat,
        LineEnd::Cut => return (LineEnding::Cut, None),
        LineEnd::MostVisited => return (LineEnding::Playouts, evaluation_for(searcher)),
    };
    if let Some(evaluation) = evaluation_for(seat) {
        (LineEnding::Evaluation, Some(evaluation))
    } else if let Some(function) = game.payoff.filter(|_| course.outcome.is_some()) {
        let payoff = Evaluation { function, arguments: vec![game.players[searcher]], is_negated: false };
        (LineEnding::Payoff, Some(payoff))
    } else if Objective::of(&referee.program) == Objective::Measure {
        let measure = Evaluation { function: game.measures[0], arguments: Vec::new(), is_negated: false };
        (LineEnding::Measure, Some(measure))
    } else if course.outcome.is_some() {
        (LineEnding::GameOver, None)
    } else {
        (LineEnding::Horizon, None)
    }
}

/// The reasons, if there are any, that the move's value is not that of the end of its line.
fn averaging(model: &SearchModel, course: &Course, end: LineEnding) -> Vec<String> {
    if end == LineEnding::Playouts {
        return vec![
            "The value is a mean over playouts, and these are the moves that they tried most.".to_owned(),
        ];
    }
    let mut reasons = Vec::new();
    if course.odds < 1.0 {
        let odds = figure(format!("{:.2e}", 1.0 / course.odds).parse().unwrap_or(f64::MAX));
        reasons.push(format!(
            "The value is a mean over chance, which makes this line's moves 1 time in {odds}."
        ));
    }
    if course.has_draws && model.samples > 1 {
        let samples = model.samples;
        reasons.push(format!(
            "The value is a mean over {samples} samples of the moves' draws, and this is the first."
        ));
    }
    if end == LineEnding::Cut {
        reasons.push(
            "The value comes from further on, but the search did not find the rest of the line.".to_owned(),
        );
    }
    reasons
}

/// Whether the end of a line is worth what the search gave the move.
fn gives_the_value(line: &SearchLine, outcome: Option<Outcome>) -> bool {
    /// What a search takes off for an ending, in a game that can only be lost.
    const LOSS: f64 = 1e9;
    let is_score = |number: f64| (number - line.score).abs() <= 1e-8 + 1e-12 * number.abs();
    match (line.end, line.evaluation, outcome) {
        (LineEnding::Measure, Some(measure), Some(_)) => is_score(measure) || is_score(measure - LOSS),
        (LineEnding::Evaluation | LineEnding::Measure | LineEnding::Payoff, Some(evaluation), _) => {
            is_score(evaluation)
        }
        (LineEnding::GameOver, _, Some(Outcome::Win)) => line.score > 0.0,
        (LineEnding::GameOver, _, Some(Outcome::Loss)) => line.score < 0.0,
        (LineEnding::GameOver | LineEnding::Horizon, ..) => line.score == 0.0,
        _ => false,
    }
}

/// `call` is the text of the evaluation, if there was one.
fn describe_end(line: &SearchLine, course: &Course, call: Option<String>) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(outcome) = course.outcome {
        let result = match outcome {
            Outcome::Win => "a win",
            Outcome::Draw => "a draw",
            Outcome::Loss => "a loss",
        };
        sentences.push(format!("The line ends the game in {result}."));
    }
    if line.end == LineEnding::Horizon {
        sentences
            .push("The game goes on at its end, which counts 0, since there is no `evaluate`.".to_owned());
    }
    if let (Some(call), Some(evaluation)) = (call, line.evaluation) {
        let measure = if line.end == LineEnding::Measure { "the game's first measure " } else { "" };
        let mut sentence = format!("At its end, {measure}`{call}` is {}", figure(evaluation));
        if line.is_exact && (evaluation - line.score).abs() < 1.0 {
            sentence += ", which is the move's value";
        }
        sentences.push(sentence + ".");
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Loader, Player, Position};

    /// Replays x's centre and o's corner, as a search's line with this end and this value.
    fn replayed(end: LineEnd, score: f64) -> SearchLine {
        let text = "policy for tictactoe  search alphabeta(evaluate: worth)
            fn worth(?me) { sum(?row for cell(?row, _, ?me)) }";
        let loader = Loader::new().file("rows.rules", text);
        let game = loader.game("tictactoe").unwrap();
        let policy = loader.policy("rows.rules", &game).unwrap();
        let runner = Player::new(&policy, &Position::new(&game).unwrap()).unwrap().runner.unwrap();
        let line = Line { moves: vec!["place(2, 2)".to_owned(), "place(3, 3)".to_owned()], end };
        replay(&runner.referee, runner.machine, &line, (score, score.to_string()), 0).unwrap().line
    }

    #[test]
    fn an_evaluation_for_the_opponent_is_negated() {
        let line = replayed(LineEnd::Leaf { seat: 1 }, -3.0);
        assert!(line.is_exact);
        assert_eq!(line.remarks, ["At its end, `-worth(o)` is -3, which is the move's value."]);
    }

    #[test]
    fn a_line_that_does_not_give_the_value_says_so() {
        let line = replayed(LineEnd::Leaf { seat: 0 }, 7.0);
        assert!(!line.is_exact && line.evaluation == Some(2.0));
        assert_eq!(line.remarks[1], "That is not the value that the search gave the move.");
        let line = replayed(LineEnd::Cut, 2.0);
        assert!(!line.is_exact && line.evaluation.is_none());
        assert!(line.remarks[0].contains("did not find the rest of the line"));
    }
}
