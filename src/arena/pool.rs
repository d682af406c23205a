//! The threads of a match. They finish games in any order, and the results come out in the order of their numbers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Match;
use super::worker::{GameResult, MatchWorker};
use crate::source::{Error, Result, reason};

/// How often a wait looks for an interruption.
const GLANCE: Duration = Duration::from_millis(20);

const LARGEST_BATCH: u64 = 4_096;

/// Some games' results, and the number of the first. An error ends them.
type Batch = (u64, Vec<Result<GameResult>>);

/// What the threads share.
struct Work {
    contest: Match,
    orders: Mutex<Receiver<Range<u64>>>,
    is_called_off: AtomicBool,
}

pub(super) fn play(
    contest: &Match,
    worker: &MatchWorker,
    numbers: Range<u64>,
    threads: usize,
    accept: impl FnMut(GameResult) -> Result<()>,
) -> Result<()> {
    const STACK_BYTES: usize = 32 << 20;
    let (orders, inbox) = mpsc::channel();
    let (outbox, batches) = mpsc::channel();
    let work = Arc::new(Work { contest: contest.clone(), orders: inbox.into(), is_called_off: false.into() });
    let mut pool = Vec::new();
    for outbox in std::iter::repeat_n(outbox, threads) {
        let work = Arc::clone(&work);
        let worker = worker.clone();
        match thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work.serve(worker, &outbox)) {
            Ok(thread) => pool.push(thread),
            Err(cause) if pool.is_empty() => {
                return Err(Error::load(format!("cannot start a thread: {}", reason(&cause))));
            }
            Err(_) => break,
        }
    }
    let played = direct(contest, numbers, &pool, orders, &batches, accept);
    work.is_called_off.store(true, Ordering::Relaxed);
    dismiss(contest, pool, &batches);
    played
}

/// Only so many games are handed out beyond the oldest unfinished one, which bounds the results that wait for it.
fn direct(
    contest: &Match,
    numbers: Range<u64>,
    pool: &[JoinHandle<()>],
    orders: Sender<Range<u64>>,
    batches: &Receiver<Batch>,
    mut accept: impl FnMut(GameResult) -> Result<()>,
) -> Result<()> {
    let threads = pool.len() as u64;
    let largest = if contest.keeps_moves { 1 } else { LARGEST_BATCH };
    let start = Instant::now();
    let mut next = numbers.start;
    let mut due = numbers.start;
    let mut early = BTreeMap::new();
    while due < numbers.end {
        // Waking a thread costs as much as many quick games. So a batch takes about a glance, by the
        // pace so far, unless that is much of what is left.
        let in_a_glance = (due - numbers.start) as f64 * GLANCE.div_duration_f64(start.elapsed().max(GLANCE));
        let size = ((in_a_glance as u64).min((numbers.end - next) / 8) / threads).clamp(1, largest);
        while next < numbers.end && next - due < threads * (3 * size).max(64) {
            let first = next;
            next = numbers.end.min(first + size);
            orders.send(first..next).expect("the work holds the receiver");
        }
        let received = batches.recv_timeout(GLANCE);
        // Ctrl-C reaches outside engines too, so a game that ends after it may not be a fair one.
        if contest.is_interrupted() {
            break;
        }
        match received {
            Ok((first, results)) => drop(early.insert(first, results)),
            // Only a panic ends a thread so soon, and joining it passes that on.
            Err(_) if pool.iter().any(JoinHandle::is_finished) => break,
            Err(_) => {}
        }
        while let Some(results) = early.remove(&due) {
            due += results.len() as u64;
            results.into_iter().try_for_each(|result| accept(result?))?;
        }
    }
    Ok(())
}

/// Waits for the threads. After an interruption, one that is deep in a move is left behind.
fn dismiss(contest: &Match, pool: Vec<JoinHandle<()>>, batches: &Receiver<Batch>) {
    let mut glances_left = 15;
    loop {
        match batches.recv_timeout(GLANCE) {
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) if glances_left == 0 => return,
            Err(RecvTimeoutError::Timeout) if contest.is_interrupted() => glances_left -= 1,
            _ => {}
        }
    }
    if let Some(panic) = pool.into_iter().find_map(|thread| thread.join().err()) {
        std::panic::resume_unwind(panic);
    }
}

impl Work {
    fn serve(&self, mut worker: MatchWorker, outbox: &Sender<Batch>) {
        let mut has_failed = false;
        while let Some(numbers) = self.next_order() {
            // After an error the table is of no use, and the match will end before these games.
            if has_failed {
                continue;
            }
            let first = numbers.start;
            let mut results = Vec::with_capacity(numbers.clone().count());
            for number in numbers {
                let Some(result) = worker.play(&self.contest, number, &self.is_called_off).transpose() else {
                    return;
                };
                has_failed = result.is_err();
                results.push(result);
                if has_failed {
                    break;
                }
            }
            if outbox.send((first, results)).is_err() {
                return;
            }
        }
    }

    fn next_order(&self) -> Option<Range<u64>> {
        self.orders.lock().unwrap_or_else(PoisonError::into_inner).recv().ok()
    }
}
