//! The commands that move through a run.

use std::sync::atomic::Ordering;

use super::command::Until;
use super::debugger::Debugger;
use crate::cli::output::{Outcome, grouped};
use crate::cli::{ask, trace};
use crate::engine::Event;
use crate::inspect::{EndReason, Step, StepResult};
use crate::source::{Error, listing};

/// One command pauses after this many cycles, since the journal keeps each one and the run may be a runaway.
const MAX_RUN_CYCLES: u64 = 2_000_000;
/// The same, between two moves of a game.
const MAX_TURN_CYCLES: u64 = 100_000;

/// Whether a command got as far as it was asked to.
#[derive(PartialEq)]
enum MotionResult {
    Arrived,
    StoppedEarly,
}

impl Debugger<'_> {
    pub fn next(&mut self, moves: u64) -> Outcome {
        if self.session.situation().is_none() {
            return Err(
                Error::usage("`next` goes to a game's next move; here, `step` fires the next rule").into()
            );
        }
        for _ in 0..moves {
            if self.advance(Until::Settled)? == MotionResult::StoppedEarly {
                break;
            }
        }
        Ok(())
    }

    pub fn go(&mut self, until: Until) -> Outcome {
        self.advance(until)?;
        Ok(())
    }

    fn advance(&mut self, until: Until) -> Outcome<MotionResult> {
        let start = self.session.now();
        let is_game = self.session.situation().is_some();
        let is_stepping = matches!(until, Until::Cycles(_));
        let mut pause_at = start + if is_game { MAX_TURN_CYCLES } else { MAX_RUN_CYCLES };
        let mut has_moved = self.session.is_settling();
        let mut cycles_seen = 0;
        while until != Until::Cycles(cycles_seen) {
            let Some(step) = self.next_step(until)? else { return Ok(MotionResult::StoppedEarly) };
            if let Some(seen) = self.session.seen_step(&step) {
                cycles_seen += 1;
                let hit = self.breakpoint_hit(&seen)?;
                if hit.is_some() || is_stepping {
                    self.show_step(&seen)?;
                } else {
                    self.show_outline(&seen)?;
                }
                if let Some(number) = hit {
                    return self.stop_early(&format!("stopped at breakpoint {number}"));
                }
            }
            if step.played.is_some() {
                has_moved |= !step.is_chance;
                pause_at = step.cycle + MAX_TURN_CYCLES;
            }
            if until == Until::Settled && has_moved && !self.session.is_settling() {
                self.say(&self.status())?;
                break;
            }
            if step.cycle >= pause_at && !is_stepping {
                let rules = listing(self.session.busiest_rules(), "and");
                let cycle = grouped(step.cycle);
                return self.stop_early(&format!(
                    "paused at cycle {cycle}, as this may be a runaway: {rules} kept firing; `run` goes on"
                ));
            }
            if self.interrupted.load(Ordering::Relaxed) {
                return self.stop_early(&format!("interrupted {}", self.status()));
            }
        }
        Ok(MotionResult::Arrived)
    }

    fn stop_early(&mut self, reason: &str) -> Outcome<MotionResult> {
        self.say(reason)?;
        Ok(MotionResult::StoppedEarly)
    }

    /// Makes one cycle. If there is none, it tells the user why and gives `None`.
    fn next_step(&mut self, until: Until) -> Outcome<Option<Step>> {
        match self.session.advance() {
            Ok(StepResult::Stepped(step)) => return Ok(Some(step)),
            Ok(StepResult::Ended(EndReason::Asking(_))) => {
                self.was_running = until == Until::TheEnd;
                self.show_prompt()?;
            }
            Ok(StepResult::Ended(ended)) => self.show_end(&ended)?,
            Err(error) => {
                let note = format!("the run stays at cycle {}", grouped(self.session.now()));
                return Err(error.with_note(note).into());
            }
        }
        Ok(None)
    }

    fn show_end(&mut self, ended: &EndReason) -> Outcome {
        self.say(&format!("at cycle {}, {ended}", grouped(self.session.now())))
    }

    fn show_prompt(&mut self) -> Outcome {
        let Some((prompt, _)) = self.session.prompt()? else { return Ok(()) };
        let cycle = grouped(self.session.now());
        self.say(&format!("at cycle {cycle}, a rule waits for `answer` or `why`: {}", ask::wording(&prompt)))
    }

    /// Goes on with the `run` that the question stopped, or else makes only the cycle that asked.
    pub fn answer(&mut self, text: &str) -> Outcome {
        self.session.answer(text)?;
        let was_running = std::mem::take(&mut self.was_running);
        self.go(if was_running { Until::TheEnd } else { Until::Cycles(1) })
    }

    pub fn go_to(&mut self, cycle: u64) -> Outcome {
        const STRIDE: u64 = 10_000;
        self.was_running = false;
        let mut ended = if cycle <= self.session.now() {
            self.session.go_back_to(cycle)?
        } else {
            self.session.go_to(cycle.min(self.session.furthest()))?
        };
        // New cycles take time, so they are made in strides, between which the user can interrupt.
        while ended.is_none() && self.session.now() < cycle && !self.interrupted.load(Ordering::Relaxed) {
            ended = self.session.go_to(cycle.min(self.session.now() + STRIDE))?;
        }
        match ended {
            Some(ended) => self.show_end(&ended),
            None => self.say(&self.status()),
        }
    }

    /// The number of the first breakpoint that a step hits.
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
        let mut lines = Vec::new();
        if let Some(remark) = &step.remark {
            lines.push(remark.clone());
        }
        lines.extend(step.events.iter().map(trace::describe));
        self.say(&format!("{} {}", step.cycle, lines.join("\n")))?;
        self.show_printed(step)
    }

    /// Shows only a move, and what is printed.
    fn show_outline(&mut self, step: &Step) -> Outcome {
        if let Some(played) = &step.played {
            self.say(&format!("{} {}", step.cycle, step.remark.as_ref().unwrap_or(played)))?;
        }
        self.show_printed(step)
    }

    fn show_printed(&mut self, step: &Step) -> Outcome {
        for event in &step.events {
            if let Event::Init(firing) | Event::Fired(firing) | Event::Moved(_, firing) = event {
                for line in &firing.printed {
                    self.say(line)?;
                }
            }
        }
        Ok(())
    }
}
