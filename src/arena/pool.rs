//! The threads of a match. They finish games in any order, and the results come out in the order of their numbers.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use web_time::Instant;

use super::matches::Match;
use super::result::GameResult;
use super::worker::MatchWorker;
use crate::source::{Error, Result, reason};

/// How often a thread that waits for results looks for an interruption.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

const MAX_BATCH_SIZE: u64 = 4_096;

const STACK_BYTES: usize = 32 << 20;

/// The results of consecutive games. If one is an error, it is the last.
struct Batch {
    first: u64,
    results: Vec<Result<GameResult>>,
}

/// What the threads share.
struct Shared {
    config: Match,
    /// Each job is the numbers of some games to play.
    jobs: Mutex<Receiver<Range<u64>>>,
    should_stop: AtomicBool,
}

/// A reorder buffer: it takes batches in any order, and passes their results on in order.
struct InOrder<F> {
    /// The number of the first game whose result has not been passed on.
    next: u64,
    /// The batches that wait for an earlier one, by their first game.
    waiting: BTreeMap<u64, Vec<Result<GameResult>>>,
    accept: F,
    /// Whether `accept` has asked for no more results.
    is_closed: bool,
}

impl<F: FnMut(GameResult) -> Result<ControlFlow<()>>> InOrder<F> {
    fn add(&mut self, batch: Batch) -> Result<()> {
        self.waiting.insert(batch.first, batch.results);
        while let Some(results) = self.waiting.remove(&self.next) {
            self.next += results.len() as u64;
            for result in results {
                if self.is_closed {
                    return Ok(());
                }
                self.is_closed = (self.accept)(result?)?.is_break();
            }
        }
        Ok(())
    }
}

/// Plays the games on `count` threads, each with its own clone of `worker`.
pub(super) fn play(
    config: &Match,
    worker: &MatchWorker,
    numbers: Range<u64>,
    count: usize,
    accept: impl FnMut(GameResult) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (job_sender, jobs) = mpsc::channel();
    let (batch_sender, batches) = mpsc::channel();
    let shared = Arc::new(Shared {
        config: config.clone(),
        jobs: Mutex::new(jobs),
        should_stop: AtomicBool::new(false),
    });
    let threads = spawn(count, &shared, worker, batch_sender)?;
    let mut results = InOrder { next: numbers.start, waiting: BTreeMap::new(), accept, is_closed: false };
    let mut played = dispatch(config, numbers, &threads, job_sender, &batches, &mut results);
    shared.should_stop.store(true, Ordering::Relaxed);
    if played.is_ok() && config.is_cancelled() {
        played = collect_the_rest(&batches, &mut results);
    }
    join(config, threads, &batches);
    played
}

/// Starts as many of the threads as the system allows.
fn spawn(
    count: usize,
    shared: &Arc<Shared>,
    worker: &MatchWorker,
    batches: Sender<Batch>,
) -> Result<Vec<JoinHandle<()>>> {
    let mut threads = Vec::new();
    for _ in 0..count {
        let shared = Arc::clone(shared);
        let worker = worker.clone();
        let batches = batches.clone();
        match thread::Builder::new().stack_size(STACK_BYTES).spawn(move || shared.serve(worker, &batches)) {
            Ok(thread) => threads.push(thread),
            Err(cause) if threads.is_empty() => {
                return Err(Error::load(format!("cannot start a thread: {}", reason(&cause))));
            }
            Err(_) => break,
        }
    }
    Ok(threads)
}

/// Hands out jobs and collects their results. Only a bounded number of games is handed out beyond the
/// oldest unfinished one, so the reorder buffer stays small.
fn dispatch(
    config: &Match,
    numbers: Range<u64>,
    threads: &[JoinHandle<()>],
    jobs: Sender<Range<u64>>,
    batches: &Receiver<Batch>,
    results: &mut InOrder<impl FnMut(GameResult) -> Result<ControlFlow<()>>>,
) -> Result<()> {
    let thread_count = threads.len() as u64;
    let max_size = if config.keeps_moves { 1 } else { MAX_BATCH_SIZE };
    let start = Instant::now();
    let mut next_to_send = numbers.start;
    while results.next < numbers.end && !results.is_closed && !config.is_cancelled() {
        // Waking a thread costs as much as many quick games. So a batch is sized to take about one
        // polling interval at the pace so far, but never much of what is left.
        let finished = results.next - numbers.start;
        let games_per_poll =
            finished as f64 * POLL_INTERVAL.div_duration_f64(start.elapsed().max(POLL_INTERVAL));
        let games_per_round = (games_per_poll as u64).min((numbers.end - next_to_send) / 8);
        let size = (games_per_round / thread_count).clamp(1, max_size);
        let max_outstanding = thread_count * (3 * size).max(64);
        while next_to_send < numbers.end && next_to_send - results.next < max_outstanding {
            let first = next_to_send;
            next_to_send = numbers.end.min(first + size);
            jobs.send(first..next_to_send).expect("`Shared` holds the receiver");
        }
        let received = batches.recv_timeout(POLL_INTERVAL);
        // Ctrl-C reaches external engines too, so a game that ends after it may not be a fair one.
        if config.is_interrupted() {
            break;
        }
        match received {
            Ok(batch) => results.add(batch)?,
            // Only a panic ends a thread while jobs can still come, and `join` passes the panic on.
            Err(_) if threads.iter().any(JoinHandle::is_finished) => break,
            Err(_) => {}
        }
    }
    Ok(())
}

/// Takes the games that were finished before a cancellation, until every thread has ended.
fn collect_the_rest(
    batches: &Receiver<Batch>,
    results: &mut InOrder<impl FnMut(GameResult) -> Result<ControlFlow<()>>>,
) -> Result<()> {
    for batch in batches {
        results.add(batch)?;
    }
    Ok(())
}

/// Waits for the threads to end. After an interruption, which ends the process, a thread that is still in a
/// long move is left behind.
fn join(config: &Match, threads: Vec<JoinHandle<()>>, batches: &Receiver<Batch>) {
    let mut polls_left = 15;
    loop {
        match batches.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) if polls_left == 0 => return,
            Err(RecvTimeoutError::Timeout) if config.is_interrupted() => polls_left -= 1,
            _ => {}
        }
    }
    for thread in threads {
        if let Err(panic) = thread.join() {
            std::panic::resume_unwind(panic);
        }
    }
}

impl Shared {
    /// The body of a thread.
    fn serve(&self, mut worker: MatchWorker, batches: &Sender<Batch>) {
        let mut is_usable = true;
        while let Some(numbers) = self.next_job() {
            // After a game that failed or was stopped, the match will end before it needs these games.
            if !is_usable {
                continue;
            }
            let mut batch =
                Batch { first: numbers.start, results: Vec::with_capacity(numbers.clone().count()) };
            for number in numbers {
                match worker.play(&self.config, number, &self.should_stop) {
                    Ok(Some(result)) => batch.results.push(Ok(result)),
                    Ok(None) => is_usable = false,
                    Err(error) => {
                        batch.results.push(Err(error));
                        is_usable = false;
                    }
                }
                if !is_usable {
                    break;
                }
            }
            if batches.send(batch).is_err() {
                return;
            }
        }
    }

    fn next_job(&self) -> Option<Range<u64>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner).recv().ok()
    }
}
