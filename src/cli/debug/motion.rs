//! The commands that move through a run.

use std::sync::atomic::Ordering;

use super::debugger::Debugger;
use crate::Event;
use crate::cli::output::{Outcome, grouped};
use crate::cli::{ask, trace};
use crate::inspect::{Ended, Step};
use crate::source::{Error, listing};

/// One command pauses after this many cycles, since each is remembered and the run may be a runaway.
const LONGEST_RUN: u64 = 2_000_000;
/// Likewise, but between two moves of a game.
const LONGEST_TURN: u64 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    Cycles(u64),
    /// A player has moved, and the position has settled.
    Settled,
    TheEnd,
}

impl Debugger<'_> {
    pub fn next(&mut self, moves: u64) -> Outcome {
        if self.session.situation().is_none() {
            return Err(
                Error::usage("`next` goes to a game's next move; here, `step` fires the next rule").into()
            );
        }
        for _ in 0..moves {
            if !self.advance(Until::Settled)? {
                break;
            }
        }
        Ok(())
    }

    pub fn go(&mut self, until: Until) -> Outcome {
        self.advance(until).map(drop)
    }

    /// Says whether it got there.
    fn advance(&mut self, until: Until) -> Outcome<bool> {
        let start = self.session.now();
        let mut pause = start + if self.session.situation().is_some() { LONGEST_TURN } else { LONGEST_RUN };
        let mut has_moved = self.session.is_settling();
        while until != Until::Cycles(self.session.now() - start) {
            let step = match self.session.step() {
                Ok(Ok(step)) => step,
                Ok(Err(Ended::Asking(_))) => {
                    self.was_running = until == Until::TheEnd;
                    return self.show_prompt().map(|()| false);
                }
                Ok(Err(ended)) => {
                    return self
                        .say(&format!("at cycle {}, {ended}", grouped(self.session.now())))
                        .map(|()| false);
                }
                Err(error) => {
                    return Err(error
                        .with_note(format!("the run stays at cycle {}", grouped(self.session.now())))
                        .into());
                }
            };
            let hit = self.breakpoint_hit(&step)?;
            if hit.is_some() || matches!(until, Until::Cycles(_)) {
                self.show_step(&step)?
            } else {
                self.show_outline(&step)?
            }
            if let Some(number) = hit {
                return self.say(&format!("stopped at breakpoint {number}")).map(|()| false);
            }
            if step.played.is_some() {
                has_moved = has_moved || !step.is_chance;
                pause = step.cycle + LONGEST_TURN;
            }
            if until == Until::Settled && has_moved && !self.session.is_settling() {
                return self.say(&self.whereabouts()).map(|()| true);
            }
            if step.cycle >= pause && !matches!(until, Until::Cycles(_)) {
                let rules = listing(self.session.busiest_rules(), "and");
                let cycle = grouped(step.cycle);
                return self.say(&format!("paused at cycle {cycle}, as this may be a runaway: {rules} kept firing; `run` goes on")).map(|()| false);
            }
            if self.interrupted.load(Ordering::Relaxed) {
                return self.say(&format!("interrupted {}", self.whereabouts())).map(|()| false);
            }
        }
        Ok(true)
    }

    fn show_prompt(&mut self) -> Outcome {
        let Some((prompt, _)) = self.session.prompt()? else { return Ok(()) };
        let cycle = grouped(self.session.now());
        self.say(&format!("at cycle {cycle}, a rule waits for `answer` or `why`: {}", ask::wording(&prompt)))
    }

    /// Goes on with the `run` that the question stopped, or else makes that one cycle.
    pub fn answer(&mut self, text: &str) -> Outcome {
        self.session.answer(text)?;
        let was_running = std::mem::take(&mut self.was_running);
        self.go(if was_running { Until::TheEnd } else { Until::Cycles(1) })
    }

    pub fn go_to(&mut self, cycle: u64) -> Outcome {
        const STRIDE: u64 = 10_000;
        self.was_running = false;
        // Cycles that are new take time, so those are made in strides that can be interrupted.
        let mut ended = if cycle <= self.session.now() {
            self.session.go_back_to(cycle)?
        } else {
            self.session.go_to(cycle.min(self.session.furthest()))?
        };
        while ended.is_none() && self.session.now() < cycle && !self.interrupted.load(Ordering::Relaxed) {
            ended = self.session.go_to(cycle.min(self.session.now() + STRIDE))?;
        }
        self.say(&ended.map_or_else(
            || self.whereabouts(),
            |ended| format!("at cycle {}, {ended}", grouped(self.session.now())),
        ))
    }

    fn breakpoint_hit(&mut self, step: &Step) -> Outcome<Option<usize>> {
        for (number, breakpoint) in &mut self.breakpoints {
            let note =
                |error: Error| error.with_note(format!("in breakpoint {number}, at cycle {}", step.cycle));
            if breakpoint.is_hit(&mut self.session, step).map_err(note)? {
                return Ok(Some(*number));
            }
        }
        Ok(None)
    }

    fn show_step(&mut self, step: &Step) -> Outcome {
        let lines: Vec<String> =
            step.remark.iter().cloned().chain(step.events.iter().map(trace::describe)).collect();
        self.say(&format!("{} {}", step.cycle, lines.join("\n")))?;
        step.events.iter().try_for_each(|event| self.show_printed(event))
    }

    /// Only the moves, and what is printed.
    fn show_outline(&mut self, step: &Step) -> Outcome {
        if let Some(played) = &step.played {
            self.say(&format!("{} {}", step.cycle, step.remark.as_ref().unwrap_or(played)))?;
        }
        step.events.iter().try_for_each(|event| self.show_printed(event))
    }

    pub fn show_printed(&mut self, event: &Event) -> Outcome {
        match event {
            Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) => {
                firing.printed.iter().try_for_each(|line| self.say(line))
            }
            _ => Ok(()),
        }
    }
}
