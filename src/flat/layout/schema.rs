//! The domain of every column of a game.
//!
//! A declared range or enum gives it. For `int`, `symbol` and untyped columns it is inferred from a few
//! random games. That is only a guess, so flat code guards it, and a failed guard widens it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Domain, MoveCoding, Relation};
use crate::compile::ir::{Effect, Role, Target};
use crate::compile::{Kind, Model, Owner, all_actions};
use crate::engine::EventSink;
use crate::eval::{Machine, Stream};
use crate::flat::code::{Interval, Reason};
use crate::game::{Moves, Referee, Setup};
use crate::memory::Mark;
use crate::value::{Heap, KindId, Type, Word};

/// In one settling of a game that nobody asked for, so that a runaway rule costs little.
pub(in crate::flat) const FIRINGS_OF_A_TRIAL: u64 = 2_000;
const GAMES_OBSERVED: u64 = 6;
const STEPS_OBSERVED: u64 = 300_000;
const MOVES_OBSERVED: usize = 1_000;
const LARGEST_SET: usize = 64;

/// What earlier declines have taught: how often each guess has failed.
#[derive(Debug, Clone, Default)]
pub(in crate::flat) struct Hints(FxHashMap<Reason, u32>);

impl Hints {
    /// Says whether compiling again could help.
    pub fn learn(&mut self, reason: Reason) -> bool {
        let most = match reason {
            Reason::Error | Reason::Limit => 0,
            Reason::LargeInt => 1,
            Reason::Outgrown(..) => 3,
            Reason::Full(_) => 5,
        };
        let failures = self.0.entry(reason).or_default();
        let can_help = *failures < most;
        *failures += u32::from(can_help);
        can_help
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    pub fn failures(&self, reason: Reason) -> u32 {
        self.0.get(&reason).copied().unwrap_or(0)
    }

    /// What an int of unknown size is supposed to lie within.
    pub fn ints(&self) -> Interval {
        if self.failures(Reason::LargeInt) == 0 { Interval::USUAL } else { Interval::ALL }
    }
}

/// A game's policies share its schema, so that a position can be copied between them word for word.
pub(in crate::flat) struct Schema {
    /// Holds the values of the domains.
    pub heap: Heap,
    pub kinds: Vec<(KindId, KindSchema)>,
    pub moves: MoveCoding,
}

#[derive(Clone)]
pub(in crate::flat) struct KindSchema {
    pub domains: Vec<Domain>,
    /// Whether a move can change it.
    pub is_changing: bool,
    /// Whether every key always has a fact.
    pub is_full: bool,
    /// The most facts, if they are stored as rows.
    pub capacity: usize,
}

impl KindSchema {
    pub fn declared(model: &Model, kind: KindId, hints: &Hints) -> Self {
        let fields = &model.kind(kind).fields;
        Self {
            domains: fields.iter().map(|field| Domain::of(&field.ty, hints.ints(), &model.heap)).collect(),
            is_changing: true,
            is_full: false,
            capacity: 16 << (2 * hints.failures(Reason::Full(kind))),
        }
    }

    pub fn import(&self, from: &Heap, into: &mut Heap) -> Self {
        Self { domains: self.domains.iter().map(|domain| domain.import(from, into)).collect(), ..*self }
    }
}

impl Schema {
    /// Its moves are yet to be coded.
    pub fn infer(referee: &Referee, hints: &Hints) -> Self {
        let model = &referee.program.model;
        let mut observer = Observer::new(referee);
        let starting_counts = observer.start();
        let kinds = &referee.program.code.state_kinds;
        if kinds
            .iter()
            .any(|&kind| (0..model.kind(kind).fields.len()).any(|at| is_inferred(model.kind(kind), at)))
        {
            observer.play();
        }
        let written = written_kinds(model, Owner::Base);
        let mut schema =
            Self { heap: observer.machine.heap.clone(), kinds: Vec::new(), moves: MoveCoding::default() };
        for &kind in kinds {
            let mut planned = KindSchema::declared(model, kind, hints);
            for column in (0..planned.domains.len()).filter(|&column| is_inferred(model.kind(kind), column)) {
                if let Some(domain) = observer.domain(kind, column, hints) {
                    planned.domains[column] = domain;
                }
            }
            let most = observer.most_facts[kind.index()];
            let cells = Relation::count_cells(&planned.domains, &model.kind(kind).unique_columns());
            let loses_facts = written.get(&kind) == Some(&true);
            planned.is_changing = written.contains_key(&kind);
            planned.is_full = cells == Some(starting_counts[kind.index()])
                && !loses_facts
                && hints.failures(Reason::Full(kind)) == 0;
            planned.capacity = (most + most / 2 + 4) << (2 * hints.failures(Reason::Full(kind)));
            schema.kinds.push((kind, planned));
        }
        schema
    }
}

/// An `int` beside a key is stored as itself, as it may well be a score.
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
    for game in model.game.iter().filter(|_| owner == Owner::Base) {
        for kind in [game.turn, game.won, game.lost, game.drawn, game.over] {
            note(kind, false);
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
                Effect::Let(..) | Effect::If(..) | Effect::For(..) | Effect::Signal(..) => {}
            }
        }
    }
    written
}

/// Plays on the register machine, and notes every fact that is made.
struct Observer {
    referee: Referee,
    machine: Machine,
    moves: Moves,
    seen: FxHashMap<(KindId, usize), FxHashSet<Word>>,
    most_facts: Vec<usize>,
}

impl Observer {
    fn new(referee: &Referee) -> Self {
        let mut machine = referee.program.machine();
        machine.limits.firings = machine.limits.firings.min(FIRINGS_OF_A_TRIAL);
        Self {
            referee: Referee::plain(Arc::clone(&referee.program)),
            machine,
            moves: Moves::default(),
            seen: FxHashMap::default(),
            most_facts: vec![0; referee.program.model.kinds.len()],
        }
    }

    /// Gives how many facts of each kind there are at the start.
    fn start(&mut self) -> Vec<usize> {
        // An error is the real game's to report.
        let _ = self.referee.start(
            &mut self.machine,
            &mut EventSink::default(),
            &Setup::default(),
            &mut self.moves,
        );
        self.note_changes(Mark::COMMITTED);
        self.most_facts.clone()
    }

    fn play(&mut self) {
        let start = self.machine.checkpoint();
        let first_moves = self.moves.clone();
        let last_step = self.machine.steps + STEPS_OBSERVED;
        self.machine.limits.steps = self.machine.limits.steps.min(STEPS_OBSERVED);
        for game in 0..GAMES_OBSERVED {
            self.machine.roll_back(&start);
            self.machine.random = Stream::new(&[game]);
            self.moves.clone_from(&first_moves);
            for _ in 0..MOVES_OBSERVED {
                if self.moves.list.is_empty() || self.machine.steps > last_step {
                    break;
                }
                let mark = self.machine.memory.mark();
                let chosen = self.moves.list[self.moves.draw(&mut self.machine.random)].clone();
                let played = self.referee.advance(
                    &mut self.machine,
                    &mut EventSink::default(),
                    &chosen,
                    Some(&mut self.moves),
                );
                self.note_changes(mark);
                if played.is_err() {
                    break;
                }
            }
        }
    }

    fn note_changes(&mut self, since: Mark) {
        let memory = &self.machine.memory;
        let mut changed = FxHashSet::default();
        for change in memory.changes_since(since) {
            let fact = change.fact;
            changed.insert(fact.kind);
            for (column, &word) in memory.fields(fact).iter().enumerate() {
                self.seen.entry((fact.kind, column)).or_default().insert(word);
            }
        }
        for kind in changed {
            let most = &mut self.most_facts[kind.index()];
            *most = memory.table(kind).rows().count().max(*most);
        }
    }

    fn domain(&self, kind: KindId, column: usize, hints: &Hints) -> Option<Domain> {
        let model = &self.referee.program.model;
        let heap = &self.machine.heap;
        let failures = hints.failures(Reason::Outgrown(kind, column as u16));
        let mut words: Vec<Word> = self.seen.get(&(kind, column))?.iter().copied().collect();
        let ints: Option<Vec<Interval>> =
            words.iter().map(|word| word.as_small().map(Interval::only)).collect();
        if let Some(range) = ints.and_then(|ints| ints.into_iter().reduce(Interval::join)) {
            let size = range.size() as i64;
            let margin = *[0, 1 + size / 4, 4 + 2 * size].get(failures as usize)?;
            let range = Interval::new(range.low - margin, range.high + margin);
            return Interval::USUAL.contains(range).then_some(Domain::Range(range));
        }
        match failures {
            0 => {}
            1 if words.iter().all(|word| word.is_symbol()) => {
                words.extend(self.referee.program.code.constants.iter().filter(|word| word.is_symbol()));
                words.extend(model.game.iter().flat_map(|game| &game.players));
            }
            _ => return None,
        }
        let domain = Domain::set(words, heap);
        (domain.size() <= Some(LARGEST_SET)).then_some(domain)
    }
}
