//! Plays numbered games on several threads, and hands on their results in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::source::Result;

/// Plays the games on a thread for each actor, and gives each result to `accept`, on this thread. It ends at the
/// first game for which `play` gives an error or `None`, so `accept` sees the same on any number of threads.
///
/// This thread plays too, whenever the next result is not ready.
pub(super) fn play_in_order<A: Send, T: Send>(
    actors: &mut [A],
    numbers: Range<u64>,
    play: impl Fn(&mut A, u64) -> Result<Option<T>> + Sync,
    mut accept: impl FnMut(T),
) -> Result<()> {
    let unplayed = Mutex::new(numbers.clone());
    let play_next = |actor: &mut A| {
        let number = unplayed.lock().expect("no thread panics with the lock").next()?;
        Some((number, play(actor, number)))
    };
    let (own, others) = actors.split_first_mut().expect("there is an actor");
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for (actor, _) in others.iter_mut().zip(numbers.clone().skip(1)) {
            let sender = sender.clone();
            let work = move || {
                while let Some(played) = play_next(actor)
                    && sender.send(played).is_ok()
                {}
            };
            // If the system allows no more threads, the others play every game.
            if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                break;
            }
        }
        drop(sender);
        let mut finished = BTreeMap::new();
        for number in numbers {
            let result = loop {
                finished.extend(receiver.try_iter());
                if let Some(result) = finished.remove(&number) {
                    break result;
                }
                let played = play_next(own).or_else(|| receiver.recv().ok());
                finished.extend([played.expect("a thread has the game")]);
            };
            let Some(value) = result? else { break };
            accept(value);
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::play_in_order;
    use crate::source::Error;

    #[test]
    fn every_actor_plays_at_once_and_the_results_come_in_order() {
        let mut games_played = [0; 4];
        let all_are_playing = Barrier::new(games_played.len());
        let play = |played: &mut u32, number| {
            all_are_playing.wait();
            *played += 1;
            Ok(Some(number))
        };
        let mut accepted = Vec::new();
        play_in_order(&mut games_played, 10..30, play, |number| accepted.push(number)).unwrap();
        assert_eq!(accepted, Vec::from_iter(10..30));
        assert_eq!(games_played, [5; 4]);
    }

    #[test]
    fn the_first_error_ends_the_games() {
        let play = |(): &mut (), number| match number {
            0..5 => Ok(Some(number)),
            _ => Err(Error::usage(format!("game {number}"))),
        };
        let mut accepted = Vec::new();
        let error =
            play_in_order(&mut [(); 3], 0..u64::MAX, play, |number| accepted.push(number)).unwrap_err();
        assert_eq!(accepted, [0, 1, 2, 3, 4]);
        assert!(error.to_string().contains("game 5"), "{error}");
    }
}
