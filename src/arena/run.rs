//! Plays a match, on a pool of threads or on the caller's.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};

use super::game_record::GameRecord;
use super::matches::Match;
use super::pool;
use super::report::Report;
use super::result::GameResult;
use super::scorer::Scorer;
use super::worker::MatchWorker;
use crate::policy::Policy;
use crate::source::{ErrorKind, Result};

const MAX_THREADS: usize = 256;

impl Match {
    /// Plays every game, unless the match is [cancelled](Self::cancel_by). What the rules print is dropped.
    pub fn play(&self) -> Result<Report> {
        self.play_and_report(|_| {})
    }

    /// As [`play`](Self::play), and gives each game to `accept`, in order and on this thread.
    ///
    /// ```
    /// let loader = gatta::Loader::new();
    /// let game = loader.game("tictactoe")?;
    /// let players = [loader.policy("expert", &game)?, loader.policy("random", &game)?];
    /// let mut games = Vec::new();
    /// gatta::Match::new(&game, players).games(2).keep_moves(true).play_each(|record| games.push(record))?;
    /// assert_eq!((games[0].moves[0].as_str(), &games[1].players[..]), ("place(2, 2)", &[1, 0][..]));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn play_each(&self, mut accept: impl FnMut(GameRecord)) -> Result<Report> {
        self.play_and_report(|result| accept(GameRecord::new(result)))
    }

    fn play_and_report(&self, mut accept: impl FnMut(GameResult)) -> Result<Report> {
        let schedule = self.schedule()?;
        let names = self.policies.iter().map(|policy| policy.name.clone());
        let mut scorer = Scorer::new(&schedule, names, self.game.0.measure_names(), 1);
        let played = MatchWorker::new(self).and_then(|mut worker| {
            self.play_games(&mut worker, 0..schedule.games, |result| {
                scorer.add(&result);
                accept(result);
                Ok(())
            })
        });
        if let Err(error) = played {
            let is_own_cancellation = error.kind() == ErrorKind::Cancelled && self.is_cancelled();
            if !is_own_cancellation {
                return Err(error);
            }
        }
        Ok(scorer.report())
    }

    /// Plays these games of the schedule, and gives their results to `accept` in the order of their numbers.
    pub(crate) fn play_games(
        &self,
        worker: &mut MatchWorker,
        numbers: Range<u64>,
        mut accept: impl FnMut(GameResult) -> Result<()>,
    ) -> Result<()> {
        self.play_games_until(worker, numbers, |result| {
            accept(result)?;
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Like [`play_games`](Self::play_games), but `accept` may end the match. Whatever the threads have
    /// played beyond that game is dropped, errors included.
    pub(crate) fn play_games_until(
        &self,
        worker: &mut MatchWorker,
        numbers: Range<u64>,
        accept: impl FnMut(GameResult) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        if self.is_played_on_this_thread() {
            return self.play_on_this_thread(worker, numbers, accept);
        }
        let max_threads = if self.policies.iter().any(Policy::learns) { 1 } else { MAX_THREADS };
        let games = numbers.end - numbers.start;
        let threads = games.min(self.threads.min(max_threads) as u64);
        pool::play(self, worker, numbers, threads as usize, accept)
    }

    fn play_on_this_thread(
        &self,
        worker: &mut MatchWorker,
        numbers: Range<u64>,
        mut accept: impl FnMut(GameResult) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        // A learner must finish each game that it begins, even after an interruption.
        let never = AtomicBool::new(false);
        let should_stop = if self.saves_memory { &never } else { &*self.interrupted };
        for number in numbers {
            if self.is_interrupted() || self.tracer.flush().is_err() {
                break;
            }
            let Some(result) = worker.play(self, number, should_stop)? else { break };
            // Ctrl-C reaches external engines too, so a game that ends after it may not be a fair one.
            if should_stop.load(Ordering::Relaxed) || accept(result)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
