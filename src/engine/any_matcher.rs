//! The matcher that a program was loaded for.

use super::lazy::LazyMatcher;
use super::matcher::Matcher;
use super::naive::NaiveMatcher;
use super::{Activation, Births, MatchHistory};
use crate::compile::{Compiled, MatcherKind, ModuleId, Strategy};
use crate::eval::Machine;
use crate::source::Result;

/// An enum and not a `dyn Matcher`, so that the calls in each cycle can be inlined.
#[derive(Clone)]
pub(super) enum AnyMatcher {
    Naive(NaiveMatcher),
    Lazy(Box<LazyMatcher>),
}

impl AnyMatcher {
    pub fn new(program: &Compiled, strategy: Strategy) -> Self {
        match program.matcher {
            MatcherKind::Naive => Self::Naive(NaiveMatcher::new(program, strategy)),
            MatcherKind::Lazy => Self::Lazy(Box::new(LazyMatcher::new(program, strategy))),
        }
    }
}

impl Matcher for AnyMatcher {
    #[inline]
    fn start(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        match self {
            Self::Naive(matcher) => matcher.start(program, machine),
            Self::Lazy(matcher) => matcher.start(program, machine),
        }
    }

    #[inline]
    fn select(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        focus: Option<ModuleId>,
    ) -> Result<Option<&Activation>> {
        match self {
            Self::Naive(matcher) => matcher.select(program, machine, focus),
            Self::Lazy(matcher) => matcher.select(program, machine, focus),
        }
    }

    fn has_waiting(&mut self, program: &Compiled, machine: &mut Machine, module: ModuleId) -> Result<bool> {
        match self {
            Self::Naive(matcher) => matcher.has_waiting(program, machine, module),
            Self::Lazy(matcher) => matcher.has_waiting(program, machine, module),
        }
    }

    #[inline]
    fn mark_fired(&mut self, program: &Compiled, machine: &mut Machine) {
        match self {
            Self::Naive(matcher) => matcher.mark_fired(program, machine),
            Self::Lazy(matcher) => matcher.mark_fired(program, machine),
        }
    }

    #[inline]
    fn skip(&mut self, program: &Compiled, machine: &mut Machine) -> u64 {
        match self {
            Self::Naive(matcher) => matcher.skip(program, machine),
            Self::Lazy(matcher) => matcher.skip(program, machine),
        }
    }

    #[inline]
    fn withdraw(&mut self, program: &Compiled, machine: &mut Machine) -> Result<()> {
        match self {
            Self::Naive(matcher) => matcher.withdraw(program, machine),
            Self::Lazy(matcher) => matcher.withdraw(program, machine),
        }
    }

    #[inline]
    fn update(&mut self, program: &Compiled, machine: &mut Machine, cycle: u64) -> Result<()> {
        match self {
            Self::Naive(matcher) => matcher.update(program, machine, cycle),
            Self::Lazy(matcher) => matcher.update(program, machine, cycle),
        }
    }

    fn keep_history(&mut self) {
        match self {
            Self::Naive(matcher) => matcher.keep_history(),
            Self::Lazy(matcher) => matcher.keep_history(),
        }
    }

    fn history(&self, program: &Compiled, machine: &mut Machine, is_up_to_date: bool) -> MatchHistory {
        match self {
            Self::Naive(matcher) => matcher.history(program, machine, is_up_to_date),
            Self::Lazy(matcher) => matcher.history(program, machine, is_up_to_date),
        }
    }

    fn restore(
        &mut self,
        program: &Compiled,
        machine: &mut Machine,
        history: MatchHistory,
        births: &Births,
        cycle: u64,
    ) -> Result<()> {
        match self {
            Self::Naive(matcher) => matcher.restore(program, machine, history, births, cycle),
            Self::Lazy(matcher) => matcher.restore(program, machine, history, births, cycle),
        }
    }

    #[inline]
    fn match_count(&self) -> usize {
        match self {
            Self::Naive(matcher) => matcher.match_count(),
            Self::Lazy(matcher) => matcher.match_count(),
        }
    }
}
