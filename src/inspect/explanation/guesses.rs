//! The guesses behind a decision, in a game that hides anything.

use std::cmp::Reverse;

use super::Explanation;
use crate::game::{Accuracy, Guesses, Referee};
use crate::source::{counted, grouped};
use crate::value::Fact;

/// How many guesses are listed, unless all are asked for.
const FEW_GUESSES: usize = 8;

/// A position that agrees with all that the deciding player has seen.
///
/// ```
/// use gatta::{Loader, Player, Position};
///
/// let text = "game coin { players caller }
///     fact coin(side: symbol) seen by nobody
///     init { coin(random([heads, heads, heads, tails])) }
///     move call(?side) { when ?side in [heads, tails] then if coin(?side) { win caller } else { lose caller } }";
/// let loader = Loader::new().file("coin.rules", text);
/// let game = loader.game("coin.rules")?;
/// let position = Position::new(&game)?;
/// let explanation = Player::new(&loader.policy("mcts", &game)?, &position)?.explain(&position)?;
/// let likeliest = &explanation.guesses[0];
/// assert_eq!((likeliest.facts[0].to_string().as_str(), likeliest.probability), ("coin(heads)", 0.75));
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Guess {
    /// Its facts that the player does not see.
    pub facts: Vec<Fact>,
    /// How likely it is.
    pub probability: f64,
    /// How many of a search's `samples` drew it. It is 0 for `mcts`, which draws for each playout.
    pub samples: u32,
}

impl Guess {
    /// Those that a search drew come first, and then the likeliest. `drawn` gives the index and samples of each.
    pub(super) fn all(
        guesses: &Guesses,
        referee: &Referee,
        seat: usize,
        drawn: &[(usize, u32)],
    ) -> Vec<Self> {
        let mut all = Vec::new();
        for index in 0..guesses.len() {
            // Rounding lets equally likely guesses tie.
            let probability = (guesses.probability(index) * 1e12).round() / 1e12;
            all.push(Self { facts: guesses.get(index).unseen_facts(referee, seat), probability, samples: 0 });
        }
        for &(index, samples) in drawn {
            all[index].samples = samples;
        }
        all.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        all.sort_by_key(|guess| Reverse(guess.samples));
        all
    }
}

pub(super) fn facts_in_words(facts: &[Fact]) -> String {
    if facts.is_empty() {
        return "no hidden fact".to_owned();
    }
    facts.iter().map(Fact::to_string).collect::<Vec<_>>().join(" ")
}

impl Explanation {
    /// Whether [`guesses`](Self::guesses) are all the possible positions, at their true odds. They are not if there
    /// are too many, or if the game began at a given position.
    pub fn are_guesses_exact(&self) -> bool {
        self.accuracy == Accuracy::Exact
    }

    /// The guesses and their probabilities. `None` if the policy does not guess.
    pub(crate) fn guess_table(&self, shows_all: bool) -> Option<String> {
        if self.guesses.is_empty() {
            return None;
        }
        let count = counted(self.guesses.len() as u64, "position");
        let mut lines = vec![match self.accuracy {
            Accuracy::Exact => format!("its guesses: {count} can lie behind what it has seen"),
            Accuracy::Sampled => {
                format!("its guesses: a sample of {count} that can lie behind what it has seen")
            }
            Accuracy::Redealt => format!(
                "its guesses: {count} dealt afresh, since no moves led to the position that was given"
            ),
        }];
        let shown = if shows_all { self.guesses.len() } else { self.guesses.len().min(FEW_GUESSES) };
        for guess in &self.guesses[..shown] {
            let mut line = format!("  {:>6.2}%  {}", 100.0 * guess.probability, facts_in_words(&guess.facts));
            if guess.samples > 0 {
                line += &format!("  <- searched, for {}", counted(guess.samples.into(), "sample"));
            }
            lines.push(line);
        }
        if shown < self.guesses.len() {
            lines.push(format!("  `--all` lists the other {}", grouped((self.guesses.len() - shown) as u64)));
        }
        Some(lines.join("\n"))
    }
}
