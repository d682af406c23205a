//! A learner's book: the facts that it keeps for ever, one to a line. The page holds it between games.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::compile::Lifetime;
use crate::data::read_facts;
use crate::inspect::Session;
use crate::load::split_player;
use crate::policy::Player;
use crate::source::{Source, plural};

const SOURCE_NAME: &str = "what it has learnt";

/// What one game changed in one seat's book. The page applies the change to the book that it holds, so a game that
/// began with an older book takes nothing from a newer one.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Learnt {
    policy: String,
    /// The book as the game began.
    before: Vec<String>,
    added: Vec<String>,
    removed: Vec<String>,
}

/// A policy has one book, whatever its parameters are set to.
fn owner(player: &Player) -> &str {
    split_player(player.policy.name()).0
}

fn lines_of(player: &Player) -> Vec<String> {
    if !player.policy.learns() {
        return Vec::new();
    }
    player.memory().iter().map(ToString::to_string).collect()
}

/// The book of each seat, as it stands.
pub(super) fn books(session: &Session) -> Vec<Vec<String>> {
    session.players().iter().map(|player| player.as_ref().map(lines_of).unwrap_or_default()).collect()
}

/// Empty until the game is over. `at_start` has the [`books`] that it began with.
pub(super) fn learnt(session: &Session, at_start: &[Vec<String>]) -> Vec<Learnt> {
    let mut changes = Vec::new();
    if !session.players().iter().flatten().any(|player| player.policy.learns()) {
        return changes;
    }
    for (player, before) in session.players_after_game().iter().zip(at_start) {
        let Some(player) = player else { continue };
        let after = lines_of(player);
        let added = lines_not_in(&after, before);
        let removed = lines_not_in(before, &after);
        if !added.is_empty() || !removed.is_empty() {
            changes.push(Learnt { policy: owner(player).to_owned(), before: before.clone(), added, removed });
        }
    }
    changes
}

fn lines_not_in(lines: &[String], others: &[String]) -> Vec<String> {
    let others: BTreeSet<&String> = others.iter().collect();
    lines.iter().filter(|line| !others.contains(line)).cloned().collect()
}

/// Gives a player its book, or after an edit of its kinds, the lines that still fit. Returns how many do not.
pub(super) fn recall(player: &mut Player, books: &BTreeMap<String, String>) -> usize {
    let Some(book) = books.get(owner(player)) else { return 0 };
    if player.recall(&Source::new(SOURCE_NAME, book), &[]).is_ok() {
        return 0;
    }
    let Some(runner) = &player.runner else { return 0 };
    let program = &*runner.referee.program;
    let mut scratch = runner.machine.clone();
    let mut fitting = Vec::new();
    for line in book.lines() {
        let mut lasts = false;
        let read =
            read_facts(program, &mut scratch, &Source::new(SOURCE_NAME, line), |machine, kind, fields| {
                lasts = program.model.kind(kind).lasts == Lifetime::Forever;
                machine.assert(kind, fields)?;
                Ok(())
            });
        if read.is_ok() && lasts {
            fitting.push(line);
        }
    }
    let is_recalled = player.recall(&Source::new(SOURCE_NAME, fitting.join("\n")), &[]).is_ok();
    book.lines().count() - if is_recalled { fitting.len() } else { 0 }
}

/// A line for the user, if a seated player cannot read all of its book.
pub(super) fn note_on_unread(session: &Session, books: &BTreeMap<String, String>) -> Option<String> {
    for player in session.players().iter().flatten() {
        if !books.contains_key(owner(player)) {
            continue;
        }
        let unread = recall(&mut player.clone(), books);
        if unread > 0 {
            let facts = plural(unread, "fact");
            return Some(format!("These rules cannot read {facts} of what `{}` has learnt.", owner(player)));
        }
    }
    None
}
