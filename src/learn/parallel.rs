//! Shares a learner's jobs among threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use crate::source::Result;

const STACK_BYTES: usize = 32 << 20;

/// Runs `job` for each item, and gives the results in order. `None` if it was interrupted.
/// Each thread makes its own state by `new_state`.
pub(super) fn in_parallel<I: Sync, S, T: Send>(
    items: &[I],
    threads: usize,
    interrupted: &AtomicBool,
    new_state: impl Fn() -> Result<S> + Sync,
    job: impl Fn(&mut S, &I) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::new());
    let work = || {
        let mut state = new_state();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= items.len() || interrupted.load(Ordering::Relaxed) {
                return;
            }
            let result = match &mut state {
                Ok(state) => job(state, &items[index]),
                Err(error) => Err(error.clone()),
            };
            // After an error, no thread takes another item.
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            results.lock().expect("no worker panics").push((index, result));
        }
    };
    thread::scope(|scope| {
        // The calling thread works too, so the job is done even if the system allows no other.
        for _ in 1..threads.min(items.len()) {
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_err() {
                break;
            }
        }
        work();
    });
    let mut results = results.into_inner().expect("no worker panics");
    results.sort_by_key(|&(index, _)| index);
    let results = results.into_iter().map(|(_, result)| result).collect::<Result<Vec<T>>>()?;
    Ok((results.len() == items.len()).then_some(results))
}
