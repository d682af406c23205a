//! Everything that running code can read or change.

use std::sync::Arc;

use web_time::Instant;

use super::call_stack::{Call, Memo};
use super::{
    Address, Answers, Cache, Cancel, Chooser, Fault, Limits, Register, Routine, ScriptedDraws, Stream,
    SubqueryId, Verb,
};
use crate::memory::{FactRef, Mark, Memory};
use crate::value::{Heap, Word};

/// A register-based virtual machine, together with the facts that it works on. The code is apart, and
/// never changes, so cloning a machine copies a whole run.
///
/// A routine is a coroutine: it stops at each match, and [`Machine::resume`] goes on to the next.
/// All its state is in its registers, so the matcher can save a join half way and finish it later.
#[derive(Clone)]
pub(crate) struct Machine {
    pub heap: Heap,
    pub memory: Memory,
    pub random: Stream,
    /// Dictates the rules' draws, in place of `random`.
    pub script: Option<ScriptedDraws>,
    /// Makes the draws of `random` and records them, in place of both.
    pub chooser: Option<Box<Chooser>>,
    pub answers: Option<Box<Answers>>,
    pub limits: Limits,
    /// The current firing's actions that change no fact, such as `print`. They take effect when it ends.
    pub signals: Vec<PendingSignal>,
    /// The facts that the current firing has derived.
    pub derived: Vec<FactRef>,
    pub look_ahead: Option<Arc<dyn LookAhead>>,
    /// Present if the facts are only part of a state.
    pub completion: Option<Arc<dyn Completion>>,
    /// What the draws of look-ahead depend on, besides the state and the step that is tried.
    pub look_ahead_seed: u64,
    /// Whether each signal must pass [`LookAhead::check_signal`].
    pub checks_signals: bool,
    /// Set by a native function that runs code, and must not be called by that code.
    pub is_in_native_call: bool,
    /// When timed work must end. The machine ignores it; searches and hooks read it.
    pub deadline: Option<Instant>,
    /// Checked together with the limits.
    pub cancel: Option<Cancel>,
    /// Values that are held outside the machine, and must survive a sweep.
    pub kept: Vec<Word>,
    /// One for each of the code's subqueries.
    pub caches: Vec<Cache>,
    /// The subqueries that have been worked out since the matcher last looked.
    pub missed_caches: Vec<SubqueryId>,
    /// Whether the matcher would like a join to find its matches in match order, and not the newest first.
    pub prefers_match_order: bool,
    /// The running total of rows tried, calls made and items built.
    pub steps: u64,
    /// When `steps` passes this, the limits are checked.
    pub(super) step_limit: u64,
    pub usage: Usage,
    pub(super) stack: Vec<Word>,
    pub(super) calls: Vec<Call>,
    /// What sorted loops have yet to visit, the innermost loop's on top.
    pub(super) queued: Vec<Word>,
    /// The tuples that aggregates and action loops have collected so far.
    pub(super) gathered: Vec<Word>,
    /// A checkpoint for each active `after`.
    pub(super) looking_ahead: Vec<Checkpoint>,
    pub(super) memo: Memo,
}

/// Adding up the memory in use takes a moment, so it is done only once in so many steps.
pub(super) const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;

/// Counters for the limits on steps and memory.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    /// How many matches the matcher holds.
    pub matches: usize,
    /// Bytes that whoever runs the machine keeps for it, such as its output.
    pub held_outside: usize,
    /// Bytes of the lines that this cycle prints, which are made when it ends.
    pub(super) printing: usize,
    /// The counts of steps at which the cycle must end, and at which memory is next checked.
    pub(super) last_step: u64,
    pub(super) next_check: u64,
    /// The total when the system was last asked.
    pub(super) bytes_at_last_probe: usize,
    /// Whether the limit is near, so that dead values should go sooner than usual.
    pub(super) is_near_limit: bool,
}

/// Gives `after` and the signals their meaning. This layer knows neither.
pub(crate) trait LookAhead: Send + Sync {
    /// Changes the facts as `after` asks. The machine undoes it afterwards.
    fn play(&self, machine: &mut Machine, ahead: LookAheadRequest) -> Result<(), Fault>;

    fn check_signal(&self, machine: &Machine, verb: Verb, subject: Word) -> Result<(), Fault>;

    /// The error for a function that looks ahead to a state that it is already working on.
    fn endless(&self, function: &str) -> Fault;

    /// A note for look-ahead that has gone past the limit on recursion.
    fn advice_on_depth(&self) -> String;
}

/// Adds the facts that a partial state lacks, before the outermost `after`. The machine undoes it afterwards.
pub(crate) trait Completion: Send + Sync {
    fn complete(&self, machine: &mut Machine, sample: Word) -> Result<(), Fault>;
}

#[derive(Clone, Copy)]
pub(crate) struct LookAheadRequest {
    pub chosen: Word,
    pub sample: Word,
    /// Whether the expression reads what can be chosen next.
    pub lists_moves: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PendingSignal {
    pub verb: Verb,
    pub subject: Word,
    pub amount: Word,
}

#[derive(Debug, Clone)]
pub(crate) struct Checkpoint {
    pub mark: Mark,
    pub random: Stream,
    pub signals: usize,
    pub derived: usize,
}

/// A routine's registers on the stack, and its program counter.
pub(crate) struct Frame {
    pub(super) base: usize,
    pub(super) queued: usize,
    pub next: Address,
}

impl Machine {
    pub fn new(heap: Heap, memory: Memory, limits: Limits) -> Self {
        let usage = Usage { last_step: limits.steps, next_check: STEPS_BETWEEN_CHECKS, ..Usage::default() };
        Self {
            heap,
            memory,
            random: Stream::new(&[0]),
            script: None,
            chooser: None,
            answers: None,
            limits,
            signals: Vec::new(),
            derived: Vec::new(),
            look_ahead: None,
            completion: None,
            look_ahead_seed: 0,
            checks_signals: false,
            is_in_native_call: false,
            deadline: None,
            cancel: None,
            kept: Vec::new(),
            caches: Vec::new(),
            missed_caches: Vec::new(),
            prefers_match_order: false,
            steps: 0,
            step_limit: limits.steps.min(STEPS_BETWEEN_CHECKS),
            usage,
            stack: Vec::new(),
            calls: Vec::new(),
            queued: Vec::new(),
            gathered: Vec::new(),
            looking_ahead: Vec::new(),
            memo: Memo::default(),
        }
    }

    /// Makes a frame that starts with `registers`. Frames are left in the reverse order.
    #[inline(always)]
    pub fn enter(&mut self, routine: Routine, registers: &[Word]) -> Frame {
        let base = self.stack.len();
        self.stack.extend_from_slice(registers);
        let unset = (routine.frame_size as usize).saturating_sub(registers.len());
        self.stack.extend(std::iter::repeat_n(Word::NOTHING, unset));
        Frame { base, queued: self.queued.len(), next: routine.entry }
    }

    #[inline]
    pub fn leave(&mut self, frame: Frame) {
        self.stack.truncate(frame.base);
        self.queued.truncate(frame.queued);
    }

    /// The registers of the newest frame.
    #[inline]
    pub fn registers(&self, frame: &Frame) -> &[Word] {
        &self.stack[frame.base..]
    }

    #[inline]
    pub fn set(&mut self, frame: &Frame, register: Register, word: Word) {
        self.stack[frame.base + register.index()] = word;
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            mark: self.memory.mark(),
            random: self.random.clone(),
            signals: self.signals.len(),
            derived: self.derived.len(),
        }
    }

    pub fn roll_back(&mut self, checkpoint: &Checkpoint) {
        self.memory.roll_back(checkpoint.mark, &self.heap);
        self.random = checkpoint.random.clone();
        self.signals.truncate(checkpoint.signals);
        self.derived.truncate(checkpoint.derived);
    }

    /// A draw that the rules ask for, in `0..count`.
    #[inline]
    pub fn draw(&mut self, count: usize) -> usize {
        match &mut self.script {
            Some(script) => script.below(count),
            None => self.random.below(count),
        }
    }

    /// Roughly the size of a copy, in hundreds of bytes.
    pub fn copy_cost(&self) -> usize {
        self.memory.count() + self.memo.len() + self.heap.bytes_used() / 100
    }

    pub fn is_looking_ahead(&self) -> bool {
        !self.looking_ahead.is_empty()
    }

    /// How many `after`s are active.
    pub fn depth_ahead(&self) -> usize {
        self.looking_ahead.len()
    }
}
