//! The services that flat code calls.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::interpreter::Services;
use crate::eval::{Stream, Verb, arithmetic, holds};
use crate::flat::code::{DECLINED, DeclineReason, REASON, ServiceId};
use crate::flat::layout::{Codes, Relation, Sparse, Storage, address, index_in};
use crate::flat::program::Program;
use crate::flat::service::{NOT_WHOLE, Service};
use crate::game::Guesses;
use crate::game::seeds::look_ahead_stream;
use crate::memory::digest_of;
use crate::value::{Heap, KindId, Type, View, Word};

/// `memo` is cleared when it holds this many results.
const MAX_MEMO_ENTRIES: usize = 400_000;
/// The size of one result in `memo`, with its share of a hash table that has just doubled.
const MEMO_ENTRY_BYTES: usize = 160;
/// Nothing frees values while flat code runs, so it declines past this many megabytes of them.
const MAX_HEAP_MEGABYTES: usize = 256;
/// A service that reads and builds no more items than this takes no fuel.
const MAX_FREE_ITEMS: usize = 32;
const DIGEST_CACHE_SIZE: usize = 256;

type Words = SmallVec<[Word; 8]>;

/// The part of a state that is not in its array: the heap, the random stream, and the services' caches.
pub(in crate::flat) struct Runtime {
    pub heap: Heap,
    pub random: Stream,
    /// What the draws of look-ahead depend on, besides the position and the move.
    pub decision_seed: u64,
    /// Present while the position is only what a player sees.
    pub guesses: Option<Arc<Guesses>>,
    pub printed: Vec<String>,
    /// The weights of chance's moves, from when they were last listed.
    pub weights: Vec<f64>,
    pub policy_signals: PolicySignals,
    /// For each `after` that is under way, its stream. Its words of memory are in `saved`.
    saved_streams: Vec<Stream>,
    saved: Vec<i64>,
    /// The position and the tops of the stacks, while a move is tried for its `unless`.
    before_trial: Box<[i64]>,
    tops_before_trial: Option<[i64; 2]>,
    /// The current firing's removals and changes of key, by which a matched fact is followed.
    log: Vec<LogEntry>,
    pub(super) scratch: Vec<i64>,
    /// Among the moves that are shown, the row that was last looked for.
    pub(super) last_row: usize,
    memo: FxHashMap<u128, SmallVec<[i64; 2]>>,
    /// The keys of the `memo` calls that are under way.
    recalled: Vec<u128>,
    /// A direct-mapped cache, from a kind and a hash of its words to the digest of its facts.
    digests: Vec<CachedDigest>,
    /// By a move's code, the hash of the move as a value.
    move_hashes: FxHashMap<i64, u64>,
}

#[derive(Clone, Copy, Default)]
struct CachedDigest {
    key: u128,
    digest: u64,
}

/// The signals of a policy's rules in one decision. A move is named by its index among the legal ones.
#[derive(Default)]
pub(in crate::flat) struct PolicySignals {
    pub scores: Vec<f64>,
    pub is_avoided: Vec<bool>,
    pub verdict: Option<(Verb, Option<usize>)>,
    /// False in a finished game, where it is no error to name a move that is not legal.
    pub is_deciding: bool,
    /// The matches that have fired, for refraction.
    pub fired: FxHashSet<Words>,
}

/// A fact's removal, or its move to another key.
struct LogEntry {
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
            guesses: None,
            printed: Vec::new(),
            weights: Vec::new(),
            policy_signals: PolicySignals::default(),
            saved_streams: Vec::new(),
            saved: Vec::new(),
            before_trial: vec![0; program.layout.changing().len()].into(),
            tops_before_trial: None,
            log: Vec::new(),
            scratch: Vec::new(),
            last_row: 0,
            memo: FxHashMap::default(),
            recalled: Vec::new(),
            digests: vec![CachedDigest::default(); DIGEST_CACHE_SIZE],
            move_hashes: FxHashMap::default(),
        }
    }

    /// Drops what a call that declined has left behind.
    pub fn reset(&mut self) {
        self.saved_streams.clear();
        self.saved.clear();
        self.tops_before_trial = None;
        self.recalled.clear();
        self.printed.clear();
        self.guesses = None;
    }
}

/// Carries out a program's services on one state's runtime.
pub(in crate::flat) struct Server<'s> {
    pub program: &'s Program,
    pub runtime: &'s mut Runtime,
}

impl Services for Server<'_> {
    /// Drawing, scoring and trials are frequent and short, so they bypass `serve_others`.
    #[inline]
    fn serve(&mut self, id: ServiceId, memory: &mut [i64]) -> i64 {
        let service = &self.program.services[id.0 as usize];
        let first = memory[address::ARGUMENTS as usize];
        let result = match *service {
            Service::Draw => return self.runtime.random.below_wide(first as u64) as i64,
            Service::Signal(Verb::Score) => {
                let amount = f64::from_bits(arguments(memory, 2)[1] as u64);
                self.record_signal(Verb::Score, first, amount, memory)
            }
            Service::BeginTrial => return self.begin_trial(memory),
            Service::EndTrial => return self.end_trial(memory),
            _ => self.serve_others(service, memory),
        };
        match result {
            Ok(result) => result,
            Err(reason) => {
                memory[REASON as usize] = reason.encode();
                DECLINED
            }
        }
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
    fn serve_others(&mut self, service: &Service, memory: &mut [i64]) -> Result<i64, DeclineReason> {
        let first = memory[address::ARGUMENTS as usize];
        let second = memory[address::ARGUMENTS as usize + 1];
        let heap = &self.runtime.heap;
        Ok(match *service {
            Service::Compare(op) => holds(op, word(first), word(second), heap).into(),
            Service::IsTrue => match word(first) {
                Word::TRUE => 1,
                Word::FALSE | Word::NOTHING => 0,
                _ => return Err(DeclineReason::Error),
            },
            Service::Whole => match heap.as_whole(word(first)) {
                Some(NOT_WHOLE) => return Err(DeclineReason::Limit),
                whole => whole.unwrap_or(NOT_WHOLE),
            },
            Service::IndexIn(ref members) => index_in(members, word(first), heap).unwrap_or(-1),
            Service::Length => heap.as_list(word(first)).map_or(-1, |items| items.len() as i64),
            Service::Part => {
                heap.parts(word(first)).get(second as usize).ok_or(DeclineReason::Limit)?.bits() as i64
            }
            Service::Enqueue { width, sort } => self.enqueue(first as usize, width, sort, memory)? as i64,
            Service::Insert(kind) => {
                let relation = self.program.layout.relation(kind);
                let codes = Codes::from_slice(arguments(memory, relation.domains.len()));
                if !relation.insert(&codes, memory, heap) {
                    return Err(DeclineReason::Full(kind));
                }
                0
            }
            Service::Remove(kind) => {
                let (relation, sparse) = self.sparse(kind);
                let key = Codes::from_slice(arguments(memory, relation.key.len()));
                relation.remove(sparse, &key, memory, heap);
                0
            }
            Service::Find(kind) => {
                let (relation, sparse) = self.sparse(kind);
                let key = arguments(memory, relation.key.len());
                relation.find(sparse, key, memory, heap).map_or(-1, |row| row as i64)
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
            Service::Guess if self.runtime.saved_streams.len() > 1 => 0,
            Service::Guess => self.guess(word(first), memory)?,
            Service::SortMoves => self.sort_moves(first as usize, memory)?,
            Service::FinishMoves { are_weighted } => {
                self.finish_moves(first as usize, are_weighted, memory)? as i64
            }
            Service::Show => self.show_moves(first as usize, memory)?,
            Service::RowOfMove => self.row_of_move(first, memory).map_or(-1, |row| row as i64),
            Service::EncodeMove => self.encode_move(word(first)).unwrap_or(-1),
            Service::Signal(Verb::Print) => {
                // Look-ahead and trials print nothing.
                if self.runtime.saved_streams.is_empty() && self.runtime.tops_before_trial.is_none() {
                    self.runtime.printed.push(heap.printed(word(first)));
                }
                0
            }
            Service::Signal(verb) => {
                self.record_signal(verb, first, f64::from_bits(second as u64), memory)?
            }
            Service::IsNew(count) => {
                let heap = &mut self.runtime.heap;
                let stored = |&bits: &i64| Type::Any.store(word(bits), heap).unwrap_or(word(bits));
                let values = arguments(memory, count).iter().map(stored).collect();
                self.runtime.policy_signals.fired.insert(values).into()
            }
            Service::Recall { routine, arguments, memory: ref parts, reads_seed } => {
                self.recall(routine, arguments, parts, reads_seed, memory).into()
            }
            Service::Remember(count) => self.remember(arguments(memory, count)),
            _ => {
                let made = self.make_value(service, memory).ok_or(DeclineReason::Error)?;
                let megabytes = self.runtime.heap.bytes_used() >> 20;
                let max_megabytes = self.program.model().limits.memory.min(MAX_HEAP_MEGABYTES);
                memory[address::FUEL as usize] -= self.fuel_for(service, made, memory);
                if megabytes > max_megabytes || memory[address::FUEL as usize] < 0 {
                    return Err(DeclineReason::Limit);
                }
                made.bits() as i64
            }
        })
    }

    /// One unit of fuel for each item that a service has read or built, unless they are few.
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
        if items > MAX_FREE_ITEMS { items as i64 } else { 0 }
    }

    /// Carries out a service whose result is a value. `None` where the rules would report an error.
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
            Service::Probe(ref ty) => match ty.store(word(first), heap) {
                Some(stored) if heap.equal(stored, word(first)) => Some(stored),
                _ => Some(Word::NOTHING),
            },
            Service::Append => match (heap.as_list(word(first)), word(arguments(memory, 2)[1])) {
                (None, _) | (_, Word::NOTHING) => Some(Word::NOTHING),
                (Some(items), last) => {
                    let mut items = Words::from_slice(items);
                    items.push(last);
                    heap.list(&items).ok()
                }
            },
            Service::BoxInt => Some(heap.int(first)),
            Service::Reduce(aggregate) => {
                let top = memory[address::TOP as usize] as usize;
                aggregate.reduce(&words(&memory[first as usize..top]), heap).ok()
            }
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
    ) -> Result<usize, DeclineReason> {
        let end = memory[address::TOP as usize] as usize;
        memory[address::TOP as usize] = start as i64;
        let first = memory[address::QUEUE_TOP as usize] as usize;
        if first + (end - start) > address::QUEUE_END as usize {
            return Err(DeclineReason::Limit);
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

    /// Sorts rows and drops repeats, and returns how many are left.
    fn sort_into(&self, unsorted: &[i64], width: usize, word_columns: u64, sorted: &mut [i64]) -> usize {
        if width == 1 && word_columns == 0 {
            return sort_ints_into(unsorted, sorted);
        }
        let order = |a: &[i64], b: &[i64]| {
            for (column, (&a, &b)) in a.iter().zip(b).enumerate() {
                if a == b {
                    continue;
                }
                // A row too wide for the mask holds only words.
                let order = if column < 64 && word_columns >> column & 1 == 0 {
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
        for (row, target) in rows.iter().zip(sorted.chunks_exact_mut(width)) {
            target.copy_from_slice(row);
        }
        rows.len()
    }

    fn log(&mut self, kind: KindId, width: usize, memory: &mut [i64]) -> i64 {
        let args = arguments(memory, 1 + 2 * width);
        let (from, to) = args[1..].split_at(width);
        let log = &mut self.runtime.log;
        log.truncate(memory[address::LOG_LENGTH as usize] as usize);
        let is_gone = args[0] != 0;
        let to = if is_gone { None } else { Some(Codes::from_slice(to)) };
        log.push(LogEntry { kind, from: Codes::from_slice(from), to });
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
                // Another fact has taken this key, and so replaced the fact.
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
            let key = self.program.hasher.hash(&memory[relation.words.clone()]) ^ u128::from(kind.0 + 1);
            let entry = &mut self.runtime.digests[key as usize % DIGEST_CACHE_SIZE];
            if entry.key != key {
                let heap = &mut self.runtime.heap;
                let name = self.program.model().kind(kind).symbol;
                *entry = CachedDigest { key, digest: 0 };
                relation.each_fact(memory, |codes| {
                    let fields = relation.decode(codes, heap);
                    entry.digest = entry.digest.wrapping_add(digest_of(name, &fields, heap) as u64);
                });
            }
            sum = sum.wrapping_add(entry.digest);
        }
        sum
    }

    /// Look-ahead draws from a stream of its own, so it cannot see or disturb the game's.
    pub fn reseed(&mut self, code: i64, sample: Word, memory: &[i64]) -> Result<i64, DeclineReason> {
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

    #[inline]
    fn begin_trial(&mut self, memory: &[i64]) -> i64 {
        self.runtime.before_trial.copy_from_slice(&memory[self.program.layout.changing()]);
        self.runtime.tops_before_trial =
            Some([memory[address::TOP as usize], memory[address::QUEUE_TOP as usize]]);
        0
    }

    #[inline]
    fn end_trial(&mut self, memory: &mut [i64]) -> i64 {
        memory[self.program.layout.changing()].copy_from_slice(&self.runtime.before_trial);
        let [top, queue_top] = self.runtime.tops_before_trial.take().expect("a trial is bracketed");
        memory[address::TOP as usize] = top;
        memory[address::QUEUE_TOP as usize] = queue_top;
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
        hashed.push(routine.into());
        // Only the outermost `after` loads a guess, so equal facts may give another result inside it.
        let is_inside = i64::from(!self.runtime.saved_streams.is_empty());
        hashed.push(if reads_seed { self.runtime.decision_seed as i64 ^ is_inside } else { 0 });
        hashed.extend_from_slice(arguments(memory, count));
        for part in parts {
            hashed.extend_from_slice(&memory[part.clone()]);
        }
        let key = self.program.hasher.hash(hashed);
        match self.runtime.memo.get(&key) {
            Some(results) => memory[address::ARGUMENTS as usize..][..results.len()].copy_from_slice(results),
            None => self.runtime.recalled.push(key),
        }
        self.runtime.recalled.last() != Some(&key)
    }

    fn remember(&mut self, results: &[i64]) -> i64 {
        let runtime = &mut *self.runtime;
        let max_fitting = self.program.model().limits.room_for_a_cache() / MEMO_ENTRY_BYTES;
        if runtime.memo.len() >= MAX_MEMO_ENTRIES.min(max_fitting) {
            runtime.memo.clear();
        }
        if let Some(key) = runtime.recalled.pop() {
            runtime.memo.insert(key, SmallVec::from_slice(results));
        }
        0
    }
}

/// Sorts ints and drops repeats, and returns how many are left.
fn sort_ints_into(unsorted: &[i64], sorted: &mut [i64]) -> usize {
    let sorted = &mut sorted[..unsorted.len()];
    sorted.copy_from_slice(unsorted);
    sorted.sort_unstable();
    let mut count = 0;
    for index in 0..sorted.len() {
        if count == 0 || sorted[count - 1] != sorted[index] {
            sorted[count] = sorted[index];
            count += 1;
        }
    }
    count
}
