//! Why a policy plays what it plays.

mod comparison;
mod finished_search;
mod line;
mod replay;
mod text;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use line::{LineEnding, SearchLine};
#[cfg(feature = "cli")]
pub(crate) use text::Detail;

use super::term::DEFAULT_TERMS;
use crate::compile::Ties;
use crate::engine::{Event, EventSink, Firing};
use crate::eval::{Machine, Verb};
use crate::game::Position;
use crate::policy::{Decision, MoveScores, Player};
use crate::search::SearchResult;
use crate::source::{Error, Result};
use crate::value::Fact;
use finished_search::FinishedSearch;

/// How many reasons are kept for one move. A rule that loops can score a move millions of times.
const MAX_REASONS: usize = 10_000;

/// One decision of a policy: every move's score and reasons, and what decided among them.
///
/// It displays as `gatta explain` does for a game with no board, and with `{:#}` as `--all` does.
/// [`Player::explain`] has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation {
    /// The index in `moves` of the move that is played. `None` if the policy resigns.
    pub chosen: Option<usize>,
    /// What decided.
    pub decided_by: DecidedBy,
    /// One for each legal move, in the order of [`Position::legal_moves`].
    pub moves: Vec<MoveExplanation>,
    /// Whether another seed might have given another result.
    pub was_random: bool,
    /// The lines that the policy's rules printed.
    pub printed: Vec<String>,
    /// The policy and its player, as in "block, as x,".
    subject: String,
    /// How many terms each line was given at most.
    max_terms: usize,
}

/// An explanation that has no lines yet, since a heat map needs none, and the search that can give them.
pub(crate) struct ExplainedDecision<'p> {
    pub explanation: Explanation,
    search: Option<FinishedSearch<'p>>,
}

/// What settled a decision. [`Player::explain`] has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum DecidedBy {
    /// This firing said `choose` or `resign`.
    Rule(Arc<Firing>),
    /// The policy's search found the move best.
    Search(SearchSummary),
    /// No other candidate scored as much.
    BestScore,
    /// This many candidates shared the best score, and one was picked in this way.
    Tie(usize, TieBreak),
}

/// How a policy picks among moves that tie. [`Player::explain`] has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TieBreak {
    /// It takes the first in the order of the legal moves.
    First,
    /// It draws one at random.
    Random,
}

/// The figures of one search.
///
/// ```
/// use gatta::{DecidedBy, Loader, Player, Position};
///
/// let game = Loader::new().game("tictactoe")?;
/// let position = Position::new(&game)?;
/// let player = Player::new(&Loader::new().set("depth", 2).policy("alphabeta", &game)?, &position)?;
/// let DecidedBy::Search(search) = player.explain(&position)?.decided_by else { panic!("no search") };
/// assert_eq!((search.method, search.depth), ("alphabeta", Some(2)));
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SearchSummary {
    /// `alphabeta`, `expectimax` or `mcts`.
    pub method: &'static str,
    /// The positions visited to pick the move; or for `mcts`, the playouts made.
    pub nodes: u64,
    /// The same, with the further search for every move's value and line.
    pub total_nodes: u64,
    /// How long `total_nodes` took.
    pub elapsed: Duration,
    /// The rate that those two give.
    pub nodes_per_second: u64,
    /// The deepest search that was finished. `None` if none was, and for `mcts`.
    pub depth: Option<u32>,
    /// The moves that the search expects, as they are written.
    pub line: Vec<String>,
}

/// What the rules and the search said of one move. [`Player::explain`] has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MoveExplanation {
    /// The move.
    pub fact: Fact,
    /// The sum of its `score`s, or its value if a search found one.
    pub score: f64,
    /// The value that a search found, in words, such as "wins in 3".
    pub value: Option<String>,
    /// Whether a rule said to `avoid` it.
    pub is_avoided: bool,
    /// Whether a search left it out. Its score then cannot be compared with the others.
    pub is_unsearched: bool,
    /// The first 10,000 reasons, in the order that the rules gave them.
    pub reasons: Vec<Reason>,
    /// How many more reasons there were. They count in the score.
    pub reasons_omitted: u64,
    /// The line behind the value that a search found.
    pub line: Option<SearchLine>,
}

/// One `score`, `avoid` or `choose` of a move. [`Player::explain`] has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reason {
    /// The firing that said it, with the rule's name, location, `///` text and bindings.
    pub firing: Arc<Firing>,
    /// Which action it was.
    pub kind: ReasonKind,
    /// What it added to the score, which is 0 unless it is a `score`.
    pub amount: f64,
}

/// The action behind a [`Reason`]. [`Player::explain`] has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReasonKind {
    /// `score MOVE += AMOUNT`.
    Score,
    /// `avoid MOVE`.
    Avoid,
    /// `choose MOVE`.
    Choose,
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
        self.explain_decision(position)?.with_lines(&asked, max_terms)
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
        let was_random = drew_in_init
            || runner.machine.random.was_used()
            || runner.referee.calls_random
            || scores.search_result.as_ref().is_some_and(|search_result| search_result.depth.is_none())
            || matches!(decided_by, DecidedBy::Tie(_, TieBreak::Random));
        let chosen = scores.pick(ties, &mut random);
        let explanation = Explanation {
            chosen,
            decided_by,
            moves,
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
    /// Gives every searched move its line. Those of the chosen move and of `asked` have their terms.
    pub fn with_lines(self, asked: &[usize], max_terms: usize) -> Result<Explanation> {
        let mut explanation = Explanation { max_terms, ..self.explanation };
        if let (Some(search), Some(chosen)) = (&self.search, explanation.chosen) {
            for (candidate, line) in explanation.moves.iter_mut().zip(search.lines(chosen, asked, max_terms)?)
            {
                candidate.line = line;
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

impl Explanation {
    /// What the player does.
    pub fn decision(&self) -> Decision {
        match self.chosen {
            Some(index) => Decision::Play(self.moves[index].fact.clone()),
            None => Decision::Resign,
        }
    }

    /// Every index in `moves`: the chosen move first, then the others by score, and the avoided ones last.
    pub fn ranking(&self) -> Vec<usize> {
        let group = |index: usize| {
            let candidate = &self.moves[index];
            (Some(index) != self.chosen, candidate.is_avoided, candidate.value.is_none())
        };
        let mut indexes: Vec<usize> = (0..self.moves.len()).collect();
        indexes.sort_by(|&a, &b| {
            let by_score = self.moves[b].score.total_cmp(&self.moves[a].score);
            group(a).cmp(&group(b)).then(by_score)
        });
        indexes
    }
}

impl DecidedBy {
    fn new(scores: &MoveScores, last_firing: Option<Arc<Firing>>, ties: Ties) -> Self {
        if scores.is_decided()
            && let Some(firing) = last_firing
        {
            return Self::Rule(firing);
        }
        let tied = scores.finalists(Ties::Random).len();
        if tied != 1 {
            return Self::Tie(tied, if ties == Ties::First { TieBreak::First } else { TieBreak::Random });
        }
        match &scores.search_result {
            Some(search_result) => Self::Search(SearchSummary::new(search_result)),
            None => Self::BestScore,
        }
    }
}

impl SearchSummary {
    fn new(search_result: &SearchResult) -> Self {
        Self {
            method: search_result.method.name(),
            nodes: search_result.work,
            total_nodes: search_result.total_work,
            elapsed: search_result.elapsed,
            nodes_per_second: search_result.rate(),
            depth: search_result.depth,
            line: search_result.line(search_result.best[0]).map_or(Vec::new(), |line| line.moves.clone()),
        }
    }
}

impl MoveExplanation {
    fn new(fact: Fact) -> Self {
        Self {
            fact,
            score: 0.0,
            value: None,
            is_avoided: false,
            is_unsearched: false,
            reasons: Vec::new(),
            reasons_omitted: 0,
            line: None,
        }
    }

    /// The reasons that are `score`s.
    pub(crate) fn scores(&self) -> impl Iterator<Item = &Reason> {
        self.reasons.iter().filter(|reason| reason.kind == ReasonKind::Score)
    }
}

impl ReasonKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::Avoid => "avoid",
            Self::Choose => "choose",
        }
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
            candidate.is_unsearched = candidate.value.is_none() && !candidate.is_avoided;
        }
    }
}
