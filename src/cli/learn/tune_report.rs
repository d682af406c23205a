//! What `gatta tune` prints.

use std::path::Path;

use serde::Serialize;
use serde_json::Number;

use super::report::UnseenScore;
use crate::Value;
use crate::arena::Estimate;
use crate::arena::record::pairs_as_object;
use crate::cli::output::{counted, grouped, table};
use crate::learn::tune::{Comparison, Tuning};

#[derive(Serialize)]
pub(super) struct TuneReport {
    policy: String,
    seed: u64,
    games: u64,
    generations: usize,
    random_openings: usize,
    /// How many candidates had no score.
    failures: u64,
    #[serde(with = "pairs_as_object")]
    best: Vec<(String, Option<Number>)>,
    unseen: UnseenScore,
    /// The untuned policy, on the same games.
    start: UnseenScore,
    gain: Gain,
}

#[derive(Serialize)]
struct Gain {
    mean: f64,
    interval: [f64; 2],
    verdict: Verdict,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Better,
    Worse,
    WithinNoise,
}

impl TuneReport {
    pub fn new(tuning: &Tuning, comparison: &Comparison, policy: &Path) -> Self {
        let mut best = Vec::new();
        for ((name, value), &number) in
            tuning.space.named(&comparison.point).into_iter().zip(&comparison.point)
        {
            best.push((
                name,
                if let Value::Int(int) = value { Some(int.into()) } else { Number::from_f64(number) },
            ));
        }
        let Estimate { value, low, high } = comparison.gain;
        let verdict = if low > 0.0 {
            Verdict::Better
        } else if high < 0.0 {
            Verdict::Worse
        } else {
            Verdict::WithinNoise
        };
        Self {
            policy: policy.display().to_string(),
            seed: tuning.trials.seed(),
            games: tuning.games_played(),
            generations: tuning.history().len(),
            random_openings: tuning.trials.random_moves(),
            failures: tuning
                .history()
                .iter()
                .map(|generation| generation.failures)
                .fold(0, u64::saturating_add),
            best,
            unseen: UnseenScore::new(&comparison.tuned.0, comparison.tuned.1),
            start: UnseenScore::new(&comparison.start.0, comparison.start.1),
            gain: Gain { mean: value, interval: [low, high], verdict },
        }
    }

    /// The result in two lines, for the policy's description.
    pub fn summary(&self, objective: &str) -> String {
        format!("{}.\nIts {}", describe(&self.unseen, objective), self.gain())
    }

    pub fn text(&self, tuning: &Tuning, comparison: &Comparison, objective: &str) -> String {
        let space = &tuning.space;
        let [lows, highs] = space.ends();
        let mut rows = vec![["name", "start", "tuned", "range"].map(str::to_owned).to_vec()];
        let starts = space.named(&space.start());
        for (index, (name, tuned)) in space.named(&comparison.point).into_iter().enumerate() {
            let range = format!("{}..{}", lows[index], highs[index]);
            rows.push(vec![name, starts[index].1.to_string(), tuned.to_string(), range]);
        }
        let generations = counted(self.generations as u64, "generation");
        let mut text = format!("{} in {generations}", counted(self.games, "game"));
        if self.failures > 0 {
            text += &format!("; errors left {} of the candidates with no score", grouped(self.failures));
        }
        text += &format!("\n\n{}\n\n", table(rows, 1));
        if !tuning.trials.is_duel() {
            text += &format!("start  {}\n", describe(&self.start, objective));
        }
        text + &format!("tuned  {}\nthe {}", describe(&self.unseen, objective), self.gain())
    }

    fn gain(&self) -> String {
        let Gain { mean, interval: [low, high], verdict } = &self.gain;
        let verdict = match verdict {
            Verdict::Better => "it is better than the start",
            Verdict::Worse => "it is worse than the start",
            Verdict::WithinNoise => "that is within the noise",
        };
        format!("gain is {mean:+.3} (95%: {low:+.3} to {high:+.3}): {verdict}")
    }
}

/// A standard error from a few games may be 0 by chance, so it is left to the gain's interval to show the doubt.
fn describe(score: &UnseenScore, objective: &str) -> String {
    const ENOUGH_GAMES: u64 = 100;
    if score.games >= ENOUGH_GAMES {
        return score.summary(objective);
    }
    format!("{objective}: {:.3} in {}", score.mean, counted(score.games, "unseen game"))
}
