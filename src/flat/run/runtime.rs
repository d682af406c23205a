//! The services that flat code calls.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::interpreter::Services;
use crate::eval::{Stream, Verb, arithmetic, holds};
use crate::flat::code::{DECLINED, REASON, Reason};
use crate::flat::layout::{Codes, Relation, Sparse, Storage, address, place_in};
use crate::flat::program::Program;
use crate::flat::service::{NOT_WHOLE, Service};
use crate::game::seeds::look_ahead_stream;
use crate::memory::digest_of;
use crate::value::{Heap, KindId, Type, View, Word};

/// When `memo` holds this many results, it starts again.
const MOST_REMEMBERED: usize = 400_000;
/// With its share of a hash table that has just doubled.
const BYTES_OF_A_RESULT: usize = 160;
/// Nothing frees values while flat code runs, so it declines past this many megabytes of them.
const LARGEST_HEAP: usize = 256;

const MOST_FREE_ITEMS: usize = 32;
/// How many digests are remembered.
const DIGESTS: usize = 256;

type Words = SmallVec<[Word; 8]>;

/// All of a state that is not in its memory.
pub(in crate::flat) struct Runtime {
    pub heap: Heap,
    pub random: Stream,
    /// What the draws of look-ahead depend on, besides the position and the move.
    pub decision_seed: u64,
    pub printed: Vec<String>,
    /// Of chance's moves, when they were last listed.
    pub weights: Vec<f64>,
    pub verdicts: Verdicts,
    /// For each `after` that is under way, its stream. Its words of memory are in `saved`.
    saved_streams: Vec<Stream>,
    saved: Vec<i64>,
    log: Vec<Logged>,
    pub(super) scratch: Vec<i64>,
    /// Among the moves that are shown, the row that was last looked for.
    pub(super) last_row: usize,
    memo: FxHashMap<u128, SmallVec<[i64; 2]>>,
    /// The keys of the `memo` calls that are under way.
    recalled: Vec<u128>,
    /// A direct-mapped cache, from a kind and a hash of its words to the digest of its facts.
    digests: Vec<(u128, u64)>,
    /// By a move's code, the hash of the move as a value.
    move_hashes: FxHashMap<i64, u64>,
}

/// What a policy's rules have said in one decision. Moves are named by their places among the legal ones.
#[derive(Default)]
pub(in crate::flat) struct Verdicts {
    pub scores: Vec<f64>,
    pub is_avoided: Vec<bool>,
    pub verdict: Option<(Verb, Option<usize>)>,
    /// False while it looks at a finished game, when the moves that it names do not matter.
    pub is_deciding: bool,
    pub fired: FxHashSet<Words>,
}

/// A fact's removal, or its move to another key.
struct Logged {
    kind: KindId,
    from: Codes,
    to: Option<Codes>,
}

impl Runtime {
    pub fn new(program: &Program) -> Self {
        Self {
            heap: program.heap.clone(),
            random: Stream::new(&[0]),
            decision_seed: 0,
            printed: Vec::new(),
            weights: Vec::new(),
            verdicts: Verdicts::default(),
            saved_streams: Vec::new(),
            saved: Vec::new(),
            log: Vec::new(),
            scratch: Vec::new(),
            last_row: 0,
            memo: FxHashMap::default(),
            recalled: Vec::new(),
            digests: vec![(0, 0); DIGESTS],
            move_hashes: FxHashMap::default(),
        }
    }

    /// Drops what a call that declined has left behind.
    pub fn reset(&mut self) {
        self.saved_streams.clear();
        self.saved.clear();
        self.recalled.clear();
        self.printed.clear();
    }
}

pub(in crate::flat) struct Server<'s> {
    pub program: &'s Program,
    pub runtime: &'s mut Runtime,
}

impl Services for Server<'_> {
    #[inline]
    fn serve(&mut self, service: u32, memory: &mut [i64]) -> i64 {
        let service = &self.program.services[service as usize];
        let first = memory[address::ARGUMENTS as usize];
        let result = match *service {
            Service::Draw => return self.runtime.random.below(first as usize) as i64,
            Service::Signal(Verb::Score) => {
                self.hear(Verb::Score, first, f64::from_bits(arguments(memory, 2)[1] as u64), memory)
            }
            _ => self.serve_others(service, memory),
        };
        result.unwrap_or_else(|reason| {
            memory[REASON as usize] = reason.encode();
            DECLINED
        })
    }
}

pub(super) fn word(bits: i64) -> Word {
    Word::from_bits(bits as u64)
}

fn arguments(memory: &[i64], count: usize) -> &[i64] {
    &memory[address::ARGUMENTS as usize..][..count]
}

fn words(bits: &[i64]) -> Words {
    bits.iter().map(|&bits| word(bits)).collect()
}

impl<'s> Server<'s> {
    #[inline(never)]
    fn serve_others(&mut self, service: &Service, memory: &mut [i64]) -> Result<i64, Reason> {
        let first = memory[address::ARGUMENTS as usize];
        let second = memory[address::ARGUMENTS as usize + 1];
        let heap = &self.runtime.heap;
        Ok(match *service {
            Service::Compare(op) => holds(op, word(first), word(second), heap).into(),
            Service::IsTrue => match word(first) {
                Word::TRUE => 1,
                Word::FALSE | Word::NOTHING => 0,
                _ => return Err(Reason::Error),
            },
            Service::Whole => match heap.as_whole(word(first)) {
                Some(NOT_WHOLE) => return Err(Reason::Limit),
                whole => whole.unwrap_or(NOT_WHOLE),
            },
            Service::PlaceIn(ref members) => place_in(members, word(first), heap).unwrap_or(-1),
            Service::Length => heap.as_list(word(first)).map_or(-1, |items| items.len() as i64),
            Service::Part => heap.parts(word(first)).get(second as usize).ok_or(Reason::Limit)?.bits() as i64,
            Service::Enqueue { width, sort } => self.enqueue(first as usize, width, sort, memory)? as i64,
            Service::Insert(kind) => {
                let relation = self.program.layout.relation(kind);
                let codes = Codes::from_slice(arguments(memory, relation.domains.len()));
                relation.insert(&codes, memory, heap).then_some(0).ok_or(Reason::Full(kind))?
            }
            Service::Remove(kind) => {
                let (relation, sparse) = self.sparse(kind);
                relation.remove(
                    sparse,
                    &Codes::from_slice(arguments(memory, relation.key.len())),
                    memory,
                    heap,
                );
                0
            }
            Service::Find(kind) => {
                let (relation, sparse) = self.sparse(kind);
                relation
                    .find(sparse, arguments(memory, relation.key.len()), memory, heap)
                    .map_or(-1, |row| row as i64)
            }
            Service::RowsWith(kind, count) => {
                let (relation, sparse) = self.sparse(kind);
                let rows = relation.rows_with(sparse, arguments(memory, count), memory, heap);
                rows.start as i64 | (rows.len() as i64) << 32
            }
            Service::Log(kind, width) => self.log(kind, width, memory),
            Service::Follow(kind, width) => self.follow(kind, width, memory).into(),
            Service::Reseed => self.reseed(first, word(second), memory)?,
            Service::Save => self.save(memory),
            Service::Restore => self.restore(memory),
            Service::FinishMoves { are_weighted } => {
                self.finish_moves(first as usize, are_weighted, memory)? as i64
            }
            Service::Show => self.show_moves(first as usize, memory)?,
            Service::RowOfMove => self.row_of_move(first, memory).map_or(-1, |row| row as i64),
            Service::EncodeMove => self.encode_move(word(first)).unwrap_or(-1),
            Service::Signal(Verb::Print) => {
                if self.runtime.saved_streams.is_empty() {
                    self.runtime.printed.push(heap.printed(word(first)));
                }
                0
            }
            Service::Signal(verb) => self.hear(verb, first, f64::from_bits(second as u64), memory)?,
            Service::IsNew(count) => {
                let heap = &mut self.runtime.heap;
                let stored = |&bits: &i64| Type::Any.store(word(bits), heap).unwrap_or(word(bits));
                self.runtime
                    .verdicts
                    .fired
                    .insert(arguments(memory, count).iter().map(stored).collect())
                    .into()
            }
            Service::Recall { routine, arguments, memory: ref parts, reads_seed } => {
                self.recall(routine, arguments, parts, reads_seed, memory).into()
            }
            Service::Remember(count) => self.remember(arguments(memory, count)),
            _ => {
                let made = self.make_value(service, memory).ok_or(Reason::Error)?;
                let megabytes = self.runtime.heap.bytes_used() >> 20;
                memory[address::FUEL as usize] -= self.fuel_for(service, made, memory);
                if megabytes > self.program.model().limits.memory.min(LARGEST_HEAP)
                    || memory[address::FUEL as usize] < 0
                {
                    return Err(Reason::Limit);
                }
                made.bits() as i64
            }
        })
    }

    /// The items that a service has read and built, unless they are few.
    fn fuel_for(&self, service: &Service, made: Word, memory: &[i64]) -> i64 {
        let heap = &self.runtime.heap;
        let built = heap.parts(made).len() + heap.text(made).len() / 8;
        let items = match *service {
            Service::Builtin(function, _) if function.builds() => {
                built + function.cost(&words(arguments(memory, 2)), heap)
            }
            Service::Builtin(function, _) => function.cost(&words(arguments(memory, 2)), heap),
            Service::Arithmetic(_) => built,
            _ => 0,
        };
        if items > MOST_FREE_ITEMS { items as i64 } else { 0 }
    }

    fn make_value(&mut self, service: &Service, memory: &[i64]) -> Option<Word> {
        let first = memory[address::ARGUMENTS as usize];
        let model = self.program.model();
        let heap = &mut self.runtime.heap;
        match *service {
            Service::Builtin(function, count) => function.apply(&words(arguments(memory, count)), heap).ok(),
            Service::Arithmetic(op) => arithmetic(op, word(first), word(arguments(memory, 2)[1]), heap).ok(),
            Service::Fact(kind) => {
                let declared = model.kind(kind);
                heap.fact(kind, declared.symbol, &words(arguments(memory, declared.fields.len()))).ok()
            }
            Service::Member(name) => match heap.view(word(first)) {
                View::Fact(kind, _, fields) => Some(fields[model.kind(kind).column(heap.text(name))?]),
                _ => None,
            },
            Service::Store(ref ty) => ty.store(word(first), heap),
            Service::Probe(ref ty) => Some(
                ty.store(word(first), heap)
                    .filter(|&stored| heap.equal(stored, word(first)))
                    .unwrap_or(Word::NOTHING),
            ),
            Service::Append => match (heap.as_list(word(first)), word(arguments(memory, 2)[1])) {
                (None, _) | (_, Word::NOTHING) => Some(Word::NOTHING),
                (Some(items), last) => {
                    let mut items = Words::from_slice(items);
                    items.push(last);
                    heap.list(&items).ok()
                }
            },
            Service::BoxInt => Some(heap.int(first)),
            Service::Reduce(aggregate) => aggregate
                .reduce(&words(&memory[first as usize..memory[address::TOP as usize] as usize]), heap)
                .ok(),
            Service::Position => {
                let digest = self.digest(memory);
                Some(self.runtime.heap.int(digest as i64))
            }
            _ => unreachable!("{service:?} makes no value"),
        }
    }

    fn sparse(&self, kind: KindId) -> (&'s Relation, &'s Sparse) {
        let relation = self.program.layout.relation(kind);
        match &relation.storage {
            Storage::Sparse(sparse) => (relation, sparse),
            Storage::Dense(_) => unreachable!("flat code works on a dense kind by itself"),
        }
    }

    fn enqueue(
        &mut self,
        start: usize,
        width: usize,
        sort: Option<u64>,
        memory: &mut [i64],
    ) -> Result<usize, Reason> {
        let end = std::mem::replace(&mut memory[address::TOP as usize], start as i64) as usize;
        let first = memory[address::QUEUE_TOP as usize] as usize;
        if first + (end - start) > address::QUEUE_END as usize {
            return Err(Reason::Limit);
        }
        let (below, queue) = memory.split_at_mut(first);
        let mut count = (end - start) / width;
        match sort {
            None => queue[..end - start].copy_from_slice(&below[start..end]),
            Some(word_columns) => count = self.sort_into(&below[start..end], width, word_columns, queue),
        }
        memory[address::QUEUE_TOP as usize] += (count * width) as i64;
        Ok(count)
    }

    /// Gives how many distinct rows there are.
    fn sort_into(&self, unsorted: &[i64], width: usize, word_columns: u64, sorted: &mut [i64]) -> usize {
        if width == 1 && word_columns == 0 {
            return sort_ints_into(unsorted, sorted);
        }
        let order = |a: &[i64], b: &[i64]| {
            for (column, (&a, &b)) in a.iter().zip(b).enumerate().filter(|(_, (a, b))| a != b) {
                let order = if word_columns >> column & 1 == 0 {
                    a.cmp(&b)
                } else {
                    self.runtime.heap.compare(word(a), word(b))
                };
                if order.is_ne() {
                    return order;
                }
            }
            std::cmp::Ordering::Equal
        };
        let mut rows: SmallVec<[&[i64]; 64]> = unsorted.chunks_exact(width).collect();
        rows.sort_by(|a, b| order(a, b));
        rows.dedup_by(|a, b| order(a, b).is_eq());
        for (row, place) in rows.iter().zip(sorted.chunks_exact_mut(width)) {
            place.copy_from_slice(row);
        }
        rows.len()
    }

    fn log(&mut self, kind: KindId, width: usize, memory: &mut [i64]) -> i64 {
        let args = arguments(memory, 1 + 2 * width);
        let (from, to) = args[1..].split_at(width);
        let log = &mut self.runtime.log;
        log.truncate(memory[address::LOG_LENGTH as usize] as usize);
        log.push(Logged {
            kind,
            from: Codes::from_slice(from),
            to: (args[0] == 0).then(|| Codes::from_slice(to)),
        });
        memory[address::LOG_LENGTH as usize] = log.len() as i64;
        0
    }

    fn follow(&mut self, kind: KindId, width: usize, memory: &mut [i64]) -> bool {
        let args = arguments(memory, 1 + width);
        let mut key = Codes::from_slice(&args[1..]);
        let since = &self.runtime.log[args[0] as usize..memory[address::LOG_LENGTH as usize] as usize];
        for logged in since.iter().filter(|logged| logged.kind == kind) {
            // Keys are so short that `==`, which calls `memcmp`, would be slower.
            let was_here = logged.from.iter().eq(&key);
            match &logged.to {
                Some(to) if was_here => key.clone_from(to),
                Some(to) if to.iter().eq(&key) => return false,
                None if was_here => return false,
                _ => {}
            }
        }
        memory[address::ARGUMENTS as usize..][..width].copy_from_slice(&key);
        true
    }

    /// The low half of the position's digest, as the register machine has it.
    fn digest(&mut self, memory: &[i64]) -> u64 {
        let mut sum: u64 = 0;
        for &kind in &self.program.compiled.code.state_kinds {
            let relation = self.program.layout.relation(kind);
            let key = self.program.hash(&memory[relation.words.clone()]) ^ u128::from(kind.0 + 1);
            let entry = &mut self.runtime.digests[key as usize % DIGESTS];
            if entry.0 != key {
                let heap = &mut self.runtime.heap;
                let name = self.program.model().kind(kind).symbol;
                *entry = (key, 0);
                relation.each_fact(memory, |codes| {
                    let fields = relation.decode(codes, heap);
                    entry.1 = entry.1.wrapping_add(digest_of(name, &fields, heap) as u64);
                });
            }
            sum = sum.wrapping_add(entry.1);
        }
        sum
    }

    /// Look-ahead draws from a stream of its own, so it cannot see or disturb the game's.
    pub fn reseed(&mut self, code: i64, sample: Word, memory: &[i64]) -> Result<i64, Reason> {
        let digest = self.digest(memory);
        if !self.runtime.move_hashes.contains_key(&code) {
            let chosen = self.move_value(code)?;
            self.runtime.move_hashes.insert(code, self.runtime.heap.hash(chosen));
        }
        let runtime = &mut *self.runtime;
        let sample = runtime.heap.hash(sample);
        runtime.random = look_ahead_stream(runtime.decision_seed, digest, runtime.move_hashes[&code], sample);
        Ok(0)
    }

    fn save(&mut self, memory: &[i64]) -> i64 {
        let runtime = &mut *self.runtime;
        runtime.saved_streams.push(runtime.random.clone());
        runtime.saved.extend_from_slice(&memory[self.program.layout.changing()]);
        runtime.saved.extend_from_slice(&memory[address::TOP as usize..address::ARGUMENTS as usize]);
        0
    }

    fn restore(&mut self, memory: &mut [i64]) -> i64 {
        let runtime = &mut *self.runtime;
        for part in [address::TOP as usize..address::ARGUMENTS as usize, self.program.layout.changing()] {
            let start = runtime.saved.len() - part.len();
            memory[part].copy_from_slice(&runtime.saved[start..]);
            runtime.saved.truncate(start);
        }
        runtime.random = runtime.saved_streams.pop().expect("look-ahead is bracketed");
        0
    }

    fn recall(
        &mut self,
        routine: u32,
        count: usize,
        parts: &[std::ops::Range<usize>],
        reads_seed: bool,
        memory: &mut [i64],
    ) -> bool {
        let hashed = &mut self.runtime.scratch;
        hashed.clear();
        hashed.extend([routine.into(), if reads_seed { self.runtime.decision_seed as i64 } else { 0 }]);
        hashed.extend_from_slice(arguments(memory, count));
        for part in parts {
            hashed.extend_from_slice(&memory[part.clone()]);
        }
        let key = self.program.hash(hashed);
        match self.runtime.memo.get(&key) {
            Some(results) => memory[address::ARGUMENTS as usize..][..results.len()].copy_from_slice(results),
            None => self.runtime.recalled.push(key),
        }
        self.runtime.recalled.last() != Some(&key)
    }

    fn remember(&mut self, results: &[i64]) -> i64 {
        let runtime = &mut *self.runtime;
        let fitting = self.program.model().limits.room_for_a_cache() / BYTES_OF_A_RESULT;
        if runtime.memo.len() >= MOST_REMEMBERED.min(fitting) {
            runtime.memo.clear();
        }
        runtime.memo.extend(runtime.recalled.pop().map(|key| (key, SmallVec::from_slice(results))));
        0
    }
}

/// Gives how many distinct ints there are.
fn sort_ints_into(unsorted: &[i64], sorted: &mut [i64]) -> usize {
    let sorted = &mut sorted[..unsorted.len()];
    sorted.copy_from_slice(unsorted);
    sorted.sort_unstable();
    let mut count = 0;
    for place in 0..sorted.len() {
        if count == 0 || sorted[count - 1] != sorted[place] {
            sorted[count] = sorted[place];
            count += 1;
        }
    }
    count
}
