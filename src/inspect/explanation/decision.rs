//! Makes a decision on a copy of a player, and keeps what an explanation needs.

use std::sync::{Arc, Mutex, PoisonError};

use super::finished_search::FinishedSearch;
use super::{DecidedBy, Explanation, Guess, MoveExplanation, Reason, ReasonKind, TieBreak};
use crate::engine::{Event, EventSink, Firing};
use crate::eval::{Machine, Verb};
use crate::game::{Accuracy, Position};
use crate::inspect::term::DEFAULT_TERMS;
use crate::policy::{MoveScores, Player};
use crate::source::{Error, Result};
use crate::value::Fact;

/// How many reasons are kept for one move. A rule that loops can score a move millions of times.
const MAX_REASONS: usize = 10_000;

/// An explanation that has no lines yet, since a heat map needs none, and the search that can give them.
pub(crate) struct ExplainedDecision<'p> {
    pub explanation: Explanation,
    search: Option<FinishedSearch<'p>>,
}

impl Player {
    /// Explains the decision that [`decide`](Self::decide) would make now.
    ///
    /// A copy of the player makes the decision, so this one learns nothing, draws no random number and reports
    /// no event. It is an error if no player is to move, or if this player's moves come from outside the rules.
    ///
    /// ```
    /// use gatta::{DecidedBy, Decision, Fact, Loader, Player, Position, ReasonKind, TieBreak};
    ///
    /// let text = "policy for tictactoe  rule centre { when ?move <- place(2, 2) then score ?move += 5 }";
    /// let loader = Loader::new().file("centre.rules", text);
    /// let game = loader.game("tictactoe")?;
    /// let mut position = Position::new(&game)?;
    /// let player = Player::new(&loader.policy("centre.rules", &game)?, &position)?;
    ///
    /// let explanation = player.explain(&position)?;
    /// let best = &explanation.moves[explanation.ranking()[0]];
    /// assert_eq!(explanation.decision(), Decision::Play(Fact::new("place", [2, 2])));
    /// assert_eq!((best.score, best.reasons[0].kind), (5.0, ReasonKind::Score));
    /// assert_eq!(best.reasons[0].firing.rule, "centre");
    ///
    /// position.play(&best.fact)?;
    /// assert!(matches!(player.explain(&position)?.decided_by, DecidedBy::Tie(8, TieBreak::Random)));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn explain(&self, position: &Position) -> Result<Explanation> {
        self.explain_moves(position, &[], DEFAULT_TERMS)
    }

    /// As [`explain`](Self::explain), and also breaks down the evaluations behind these legal moves, into at
    /// most `max_terms` terms each. If the policy's search left one of them out, that move is searched alone.
    ///
    /// ```
    /// use gatta::{Fact, LineEnding, Loader, Player, Position};
    ///
    /// let text = "
    ///     policy for tictactoe  search alphabeta(depth: 2, evaluate: worth)
    ///     fn worth(?me) { 10 * count(cell(2, 2, ?me)) - 10 * count(cell(2, 2, o)) }
    /// ";
    /// let loader = Loader::new().file("centre.rules", text);
    /// let game = loader.game("tictactoe")?;
    /// let position = Position::new(&game)?;
    /// let player = Player::new(&loader.policy("centre.rules", &game)?, &position)?;
    ///
    /// let explanation = player.explain_moves(&position, &[Fact::new("place", [1, 1])], 12)?;
    /// let line = explanation.moves[0].line.as_ref().unwrap();
    /// assert_eq!(line.moves, ["place(1, 1)", "place(2, 2)"]);
    /// assert_eq!((line.end, line.is_exact, line.evaluation), (LineEnding::Evaluation, true, Some(-10.0)));
    /// assert_eq!(line.terms.as_ref().unwrap().parts[0].text, "-10 * count(cell(2, 2, o))");
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn explain_moves(
        &self,
        position: &Position,
        moves: &[Fact],
        max_terms: usize,
    ) -> Result<Explanation> {
        let legal = position.legal_moves();
        let mut asked = Vec::new();
        for wanted in moves {
            let index = legal.iter().position(|listed| listed == wanted);
            asked.push(index.ok_or_else(|| Error::usage(format!("`{wanted}` is not a legal move here")))?);
        }
        self.explain_decision(position)?.with_every_line(&asked, max_terms)
    }

    pub(crate) fn explain_decision<'p>(&self, position: &'p Position) -> Result<ExplainedDecision<'p>> {
        self.explain_to(position, EventSink::default())
    }

    /// As [`explain_decision`](Self::explain_decision), but the copy's events go to `sink`.
    pub(crate) fn explain_to<'p>(
        &self,
        position: &'p Position,
        sink: EventSink,
    ) -> Result<ExplainedDecision<'p>> {
        if self.policy.external.is_some() || self.policy.agent.is_some() {
            return Err(Error::usage(format!("`{}` has no rules to explain its moves", self.policy.name())));
        }
        self.check_turn(position)?;
        let subject = format!("{}, as {},", self.policy.name(), self.policy.game.players()[position.turn()]);
        let mut random = self.random.clone();
        let mut moves: Vec<_> = position.legal_moves().into_iter().map(MoveExplanation::new).collect();
        let Some(mut runner) = self.runner.clone() else {
            // The player `random` has no rules.
            let count = moves.len();
            let decided_by =
                if count > 1 { DecidedBy::Tie(count, TieBreak::Random) } else { DecidedBy::BestScore };
            let chosen = Some(random.below(count));
            let printed = Vec::new();
            let explanation = Explanation {
                chosen,
                decided_by,
                moves,
                guesses: Vec::new(),
                accuracy: Accuracy::Exact,
                was_random: count > 1,
                printed,
                subject,
                max_terms: 0,
            };
            return Ok(ExplainedDecision { explanation, search: None });
        };
        runner.scores_every_move = true;
        let drew_in_init = runner.machine.random.was_used();

        // The listener gets each firing just before `on_firing` gets that firing's signals.
        let reported = Arc::new(Mutex::new(None));
        let mut sink = sink_keeping_last_firing(Arc::clone(&reported), sink);
        let mut last_firing = None;
        let on_firing = |machine: &Machine, scores: &MoveScores| {
            last_firing = reported.lock().unwrap_or_else(PoisonError::into_inner).take();
            if let Some(firing) = &last_firing {
                add_reasons(&mut moves, firing, machine, scores);
            }
        };
        let scores = runner.score_moves(position, position.turn(), &mut random, &mut sink, on_firing)?;
        add_scores(&mut moves, &scores);

        let ties = runner.referee.policy().ties;
        let decided_by = DecidedBy::new(&scores, last_firing, ties);
        let mut guesses = Vec::new();
        if let Some(all) = &runner.guesses {
            let drawn = scores.search_result.as_ref().map_or(&[][..], |search_result| &search_result.guesses);
            guesses = Guess::all(all, &position.referee, position.turn(), drawn);
        }
        let was_random = drew_in_init
            || guesses.len() > 1
            || runner.machine.random.was_used()
            || runner.referee.calls_random
            || scores.search_result.as_ref().is_some_and(|search_result| search_result.depth.is_none())
            || matches!(decided_by, DecidedBy::Tie(_, TieBreak::Random));
        let chosen = scores.pick(ties, &mut random);
        let explanation = Explanation {
            chosen,
            decided_by,
            moves,
            guesses,
            accuracy: runner.guesses.as_ref().map_or(Accuracy::Exact, |guesses| guesses.accuracy),
            was_random,
            printed: sink.printed,
            subject,
            max_terms: 0,
        };
        Ok(ExplainedDecision {
            explanation,
            search: FinishedSearch::new(runner, position, scores, self.allowance),
        })
    }
}

impl ExplainedDecision<'_> {
    /// Gives the chosen move and those of `asked` their lines, with at most `max_terms` terms each.
    pub fn with_lines(&self, asked: &[usize], max_terms: usize) -> Result<Explanation> {
        let mut explanation = Explanation { max_terms, ..self.explanation.clone() };
        if let (Some(search), Some(chosen)) = (&self.search, explanation.chosen) {
            for (index, line) in search.lines_with_terms(chosen, asked, max_terms)? {
                explanation.moves[index].line = Some(line);
            }
        }
        Ok(explanation)
    }

    /// The same, and gives every other searched move its line without terms. Each costs an evaluation.
    pub fn with_every_line(&self, asked: &[usize], max_terms: usize) -> Result<Explanation> {
        let mut explanation = self.with_lines(asked, max_terms)?;
        let Some(search) = &self.search else { return Ok(explanation) };
        for (index, candidate) in explanation.moves.iter_mut().enumerate() {
            if candidate.line.is_none() {
                candidate.line = search.line(index)?;
            }
        }
        Ok(explanation)
    }

    /// The value of a move, as a number and in words, in a search of that move alone.
    #[cfg(feature = "cli")]
    pub fn value_alone(&self, index: usize) -> Result<Option<(f64, String)>> {
        let Some(search) = &self.search else { return Ok(None) };
        Ok(search.search_alone(index)?.values.get(index).cloned().flatten())
    }
}

/// A sink that does what `inner` does, and also puts each firing in `slot`.
fn sink_keeping_last_firing(slot: Arc<Mutex<Option<Arc<Firing>>>>, inner: EventSink) -> EventSink {
    let settings = inner.clone();
    let listener = move |event: &Event| {
        inner.notify(event);
        if let Event::Fired(firing) = event {
            *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(firing.clone()));
        }
    };
    EventSink { listener: Some(Arc::new(Mutex::new(listener))), ..settings }
}

fn add_reasons(moves: &mut [MoveExplanation], firing: &Arc<Firing>, machine: &Machine, scores: &MoveScores) {
    for signal in &machine.signals {
        let Some(index) = scores.index_of(signal.subject) else { continue };
        let kind = match signal.verb {
            Verb::Score => ReasonKind::Score,
            Verb::Avoid => ReasonKind::Avoid,
            // Only the last `choose` of a firing counts.
            Verb::Choose if scores.verdict == Some((Verb::Choose, Some(index))) => ReasonKind::Choose,
            _ => continue,
        };
        let amount = if kind == ReasonKind::Score {
            machine.heap.as_number(signal.amount).unwrap_or(0.0)
        } else {
            0.0
        };
        let candidate = &mut moves[index];
        if candidate.reasons.len() < MAX_REASONS {
            candidate.reasons.push(Reason { firing: Arc::clone(firing), kind, amount });
        } else {
            candidate.reasons_omitted += 1;
        }
    }
}

fn add_scores(moves: &mut [MoveExplanation], scores: &MoveScores) {
    for (index, score) in scores.final_scores().into_iter().enumerate() {
        let candidate = &mut moves[index];
        candidate.score = score;
        candidate.is_avoided = scores.is_avoided[index];
        if let Some(search_result) = &scores.search_result {
            if let Some(Some((_, words))) = search_result.values.get(index) {
                candidate.value = Some(words.clone());
            }
            if let Some(line) = search_result.line(index)
                && search_result.guesses.len() <= 1
            {
                candidate.replies = line.moves[1..].to_vec();
            }
            candidate.is_unsearched = candidate.value.is_none() && !candidate.is_avoided;
        }
    }
}
