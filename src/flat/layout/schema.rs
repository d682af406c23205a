//! The domain of every column of a game.
//!
//! A declared range or enum gives it. For `int`, `symbol` and untyped columns it is inferred from a few
//! random games. That is only a guess, so flat code guards it, and a failed guard widens it.

use rustc_hash::FxHashMap;

use super::observer::Observer;
use super::{FailureCounts, KindSchema, MoveCoding, Relation};
use crate::compile::ir::{Effect, Role, Target};
use crate::compile::{Kind, Model, Owner, all_actions};
use crate::flat::code::DeclineReason;
use crate::game::Referee;
use crate::value::{Heap, KindId, Type};

/// How a game's facts and moves are encoded.
/// A game's policies share its schema, so that a position can be copied between them word for word.
pub(in crate::flat) struct Schema {
    /// Holds the values of the domains.
    pub heap: Heap,
    pub kinds: Vec<(KindId, KindSchema)>,
    pub moves: MoveCoding,
}

impl Schema {
    /// Leaves `moves` empty.
    pub fn infer(referee: &Referee, hints: &FailureCounts) -> Self {
        let model = &referee.program.model;
        let mut observer = Observer::new(referee);
        let starting_counts = observer.start();
        let kinds = &referee.program.code.state_kinds;
        let has_inferred_column =
            |kind: &Kind| (0..kind.fields.len()).any(|column| is_inferred(kind, column));
        if kinds.iter().any(|&kind| has_inferred_column(model.kind(kind))) {
            observer.play();
        }
        let written = written_kinds(model, Owner::Base);
        let mut schema =
            Self { heap: observer.machine.heap.clone(), kinds: Vec::new(), moves: MoveCoding::default() };
        for &kind in kinds {
            let mut planned = KindSchema::declared(model, kind, hints);
            for column in 0..planned.domains.len() {
                if is_inferred(model.kind(kind), column)
                    && let Some(domain) = observer.domain(kind, column, hints)
                {
                    planned.domains[column] = domain;
                }
            }
            let max_count = observer.max_facts[kind.index()];
            let cells = Relation::count_cells(&planned.domains, &model.kind(kind).unique_columns());
            let loses_facts = written.get(&kind) == Some(&true);
            planned.is_changing = written.contains_key(&kind);
            let overflows = hints.failures(DeclineReason::Full(kind));
            planned.is_full = cells == Some(starting_counts[kind.index()]) && !loses_facts && overflows == 0;
            // Half as much again as was seen, and four times that after each overflow.
            planned.capacity = (max_count + max_count / 2 + 4) << (2 * overflows);
            schema.kinds.push((kind, planned));
        }
        schema
    }
}

/// Whether a column's domain is guessed. An `int` outside the key is not, since it is often a score
/// that keeps growing.
fn is_inferred(kind: &Kind, column: usize) -> bool {
    let is_key = kind.unique_columns().contains(&column);
    match kind.fields[column].ty {
        Type::Range(..) | Type::Enum(_) | Type::Bool | Type::Float => false,
        Type::Symbol | Type::Any | Type::String => true,
        _ => is_key,
    }
}

/// The kinds that `owner`'s rules can change, and for each whether a key can lose its fact.
pub(in crate::flat) fn written_kinds(model: &Model, owner: Owner) -> FxHashMap<KindId, bool> {
    let mut written = FxHashMap::default();
    let mut note = |kind: KindId, can_lose: bool| *written.entry(kind).or_default() |= can_lose;
    if owner == Owner::Base
        && let Some(game) = &model.game
    {
        for kind in [game.turn, game.won, game.lost, game.drawn, game.over] {
            note(kind, false);
        }
        // Hiding facts and loading a guess change these as a rule would.
        for &kind in &game.hidden_kinds {
            note(kind, true);
        }
    }
    for rule in model.rules.iter().filter(|rule| rule.owner == owner && !matches!(rule.role, Role::Init)) {
        for (effect, _) in all_actions(&rule.actions) {
            match effect {
                Effect::Assert(kind, _) => note(*kind, false),
                Effect::Derive(kind, _) | Effect::Retract(Target::Matched(kind, _)) => note(*kind, true),
                Effect::Modify(Target::Matched(kind, _), changes) => {
                    let key = model.kind(*kind).unique_columns();
                    note(*kind, changes.iter().any(|(column, _)| key.contains(&column.as_index())));
                }
                Effect::AssertValue(_) | Effect::Retract(_) | Effect::Modify(..) => {
                    for kind in model.kinds_where(|kind| kind.protection(owner).is_none()) {
                        note(kind, true);
                    }
                }
                Effect::Let(..)
                | Effect::If(..)
                | Effect::For(..)
                | Effect::Signal(..)
                | Effect::Inlined(_)
                | Effect::Call(_) => {}
            }
        }
    }
    written
}
