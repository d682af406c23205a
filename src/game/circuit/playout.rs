//! Plays a random game on a circuit, with the same draws as the rules would make.

use std::cell::RefCell;
use std::ops::Range;

use smallvec::SmallVec;

use super::net::Signals;
use super::{Atom, Circuit, Instance, Step};
use crate::eval::{Machine, Stream, Verb};
use crate::game::{Draws, Ending, LONGEST_ROLLOUT, Moves, Outcome, Referee};
use crate::memory::digest_of;

pub(super) const NO_ATOM: Atom = Atom::MAX;
/// A settling that takes more firings than this is left to the rules, and to their limits.
const MOST_FIRINGS: usize = 10_000;

/// A circuit, and the position that it was made from, which most games start in.
pub(super) struct Ready {
    circuit: Circuit,
    origin: State,
    origin_digest: u128,
}

#[derive(Clone, Default)]
pub(super) struct State {
    pub signals: Signals,
    /// For each key, the atom that is there. The first is `turn`'s.
    pub holders: Vec<Atom>,
    /// The atoms that the firing under way has added.
    added: Vec<Atom>,
}

/// What a firing has asked for.
#[derive(Default)]
struct Said {
    end: Option<(Verb, usize)>,
    keeps_turn: bool,
}

/// A game under way. Its methods give `None` to decline.
pub(super) struct Play<'p> {
    pub circuit: &'p Circuit,
    pub state: &'p mut State,
}

impl Ready {
    pub fn new(circuit: Circuit, referee: &Referee, machine: &Machine) -> Option<Self> {
        let mut origin = State::default();
        Play { circuit: &circuit, state: &mut origin }.read(referee, machine)?;
        Some(Self { circuit, origin, origin_digest: machine.memory.digest(&referee.program.code.positional) })
    }

    pub fn play_out(&self, referee: &Referee, machine: &Machine, draws: &mut Draws) -> Option<Ending> {
        thread_local! {
            /// Kept for its allocations, which would cost a tenth of a short game.
            static SCRATCH: RefCell<State> = RefCell::default();
        }
        SCRATCH.with_borrow_mut(|state| {
            let mut play = Play { circuit: &self.circuit, state };
            if machine.memory.digest(&referee.program.code.positional) == self.origin_digest {
                play.state.signals.copy_from(&self.origin.signals);
                play.state.holders.clone_from(&self.origin.holders);
            } else {
                play.read(referee, machine)?;
            }
            play.play_out(referee.program.game().stuck.verb(), draws)
        })
    }
}

impl<'p> Play<'p> {
    pub fn read(&mut self, referee: &Referee, machine: &Machine) -> Option<()> {
        let circuit = self.circuit;
        (machine.memory.digest(&circuit.fixed.0) == circuit.fixed.1).then_some(())?;
        self.state.signals.copy_from(&circuit.net.blank);
        self.state.holders.clear();
        self.state.holders.resize(*circuit.keys.iter().max()? as usize + 1, NO_ATOM);
        self.state.added.clear();
        for &kind in &circuit.changing_kinds {
            let (table, name) = (machine.memory.table(kind), referee.program.code.kind(kind).symbol);
            for row in table.rows() {
                self.assert(*circuit.by_digest.get(&digest_of(name, table.fields(row), &machine.heap))?);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn seat(&self) -> usize {
        self.state.holders[0] as usize
    }

    #[inline(always)]
    fn instance(&self, lamp: usize) -> &'p Instance {
        &self.circuit.instances[self.circuit.lamps[lamp] as usize]
    }

    fn play_out(&mut self, when_stuck: Verb, draws: &mut Draws) -> Option<Ending> {
        let (menus, mut length) = (&self.circuit.menus, 0);
        // What is lit among the settlers of a settled position is an error that listing its moves may meet.
        (!self.state.signals.is_any_lit(&menus[self.seat()].settlers)).then_some(())?;
        for _ in 0..LONGEST_ROLLOUT {
            let (seat, signals) = (self.seat(), &self.state.signals);
            let menu = &menus[seat];
            let is_chance = signals.is_any_lit(&menu.chances);
            let lamp = if is_chance {
                self.chance_pick(&menu.chances, &mut draws.game)?
            } else {
                match signals.count_lit(&menu.moves) {
                    0 => return self.end(when_stuck, seat, length),
                    count => signals.nth_lit(&menu.moves, draws.seats[seat].below(count)),
                }
            };
            length += usize::from(!is_chance);
            if let Some((verb, seat)) = self.advance(lamp, is_chance)? {
                return self.end(verb, seat, length);
            }
        }
        None
    }

    /// Plays a move, passes the turn and settles. Gives the end of the game, if that is declared.
    #[inline(always)]
    pub fn advance(&mut self, lamp: usize, is_chance: bool) -> Option<Option<(Verb, usize)>> {
        let next = self.seat() + 1;
        let said = self.fire(self.instance(lamp))?;
        if !is_chance && !said.keeps_turn {
            self.assert(if next == self.circuit.menus.len() { 0 } else { next as Atom });
        }
        if said.end.is_some() { Some(said.end) } else { self.settle() }
    }

    fn chance_pick(&self, menu: &Range<usize>, random: &mut Stream) -> Option<usize> {
        let signals = &self.state.signals;
        if !self.circuit.is_weighted {
            return Some(signals.nth_lit(menu, random.below(signals.count_lit(menu))));
        }
        let possible = || signals.lit_lamps(menu).filter(|&lamp| self.instance(lamp).weight > 0.0);
        let weights: SmallVec<[f64; 16]> = possible().map(|lamp| self.instance(lamp).weight).collect();
        let total: f64 = weights.iter().sum();
        (total > 0.0 && total.is_finite()).then(|| possible().nth(Moves::draw_by(&weights, random)))?
    }

    #[inline(always)]
    fn settle(&mut self) -> Option<Option<(Verb, usize)>> {
        let menus = &self.circuit.menus;
        for _ in 0..MOST_FIRINGS {
            let menu = &menus[self.seat()].settlers;
            if !self.state.signals.is_any_lit(menu) {
                return Some(None);
            }
            let fired = self.instance(self.state.signals.lit_lamps(menu).next()?);
            if let Some(end) = self.fire(fired)?.end {
                return Some(Some(end));
            }
            let mut lit = self.state.signals.lit_lamps(&menus[self.seat()].settlers);
            if lit.any(|lamp| self.instance(lamp).identity == fired.identity) {
                return None;
            }
        }
        None
    }

    #[inline(always)]
    fn fire(&mut self, instance: &Instance) -> Option<Said> {
        let mut said = Said::default();
        self.state.added.clear();
        match instance.steps[..] {
            [Step::Assert(atom)] => self.assert(atom),
            _ => self.take(&instance.steps, &mut said)?,
        }
        Some(said)
    }

    fn take(&mut self, steps: &[Step], said: &mut Said) -> Option<()> {
        let net = &self.circuit.net;
        for step in steps {
            match *step {
                Step::Assert(atom) if self.has(atom) => {}
                Step::Assert(atom) => {
                    self.assert(atom);
                    self.state.added.push(atom);
                }
                Step::Retract(atom) if self.has(atom) => {
                    self.state.holders[self.circuit.keys[atom as usize] as usize] = NO_ATOM;
                    net.set(&mut self.state.signals, atom, false);
                }
                Step::Retract(_) => {}
                Step::Expect(atom) => (self.has(atom) && !self.state.added.contains(&atom)).then_some(())?,
                Step::First(ref branches) => {
                    if let Some((_, steps)) =
                        branches.iter().find(|(test, _)| net.is_on(&self.state.signals, *test))
                    {
                        self.take(steps, said)?;
                    }
                }
                Step::Each(ref branches) => {
                    let taken: SmallVec<[_; 8]> =
                        branches.iter().filter(|(test, _)| net.is_on(&self.state.signals, *test)).collect();
                    taken.into_iter().try_for_each(|(_, steps)| self.take(steps, said))?;
                }
                Step::End(verb, seat) => said.end = Some((verb, seat)),
                Step::KeepTurn => said.keeps_turn = true,
                Step::Decline => return None,
            }
        }
        Some(())
    }

    #[inline(always)]
    fn has(&self, atom: Atom) -> bool {
        self.state.holders[self.circuit.keys[atom as usize] as usize] == atom
    }

    #[inline(always)]
    fn assert(&mut self, atom: Atom) {
        let (net, key) = (&self.circuit.net, self.circuit.keys[atom as usize]);
        let replaced = std::mem::replace(&mut self.state.holders[key as usize], atom);
        if replaced != atom {
            if replaced != NO_ATOM {
                net.set(&mut self.state.signals, replaced, false);
            }
            net.set(&mut self.state.signals, atom, true);
        }
    }

    fn end(&mut self, verb: Verb, subject: usize, length: usize) -> Option<Ending> {
        let Circuit { results: (by_seat, [drawn, over]), measures, net, .. } = self.circuit;
        let mut ending = Ending { outcomes: SmallVec::new(), length, measures: SmallVec::new() };
        for (seat, &[won, lost]) in by_seat.iter().enumerate() {
            let (outcome, atom) = match verb {
                Verb::Draw => (Outcome::Draw, *drawn),
                _ if (seat == subject) == (verb == Verb::Win) => (Outcome::Win, won),
                _ => (Outcome::Loss, lost),
            };
            ending.outcomes.push(outcome);
            if !measures.is_empty() {
                [atom, *over].into_iter().for_each(|atom| self.assert(atom));
            }
        }
        for values in measures {
            ending.measures.push(values.iter().find(|(test, _)| net.is_on(&self.state.signals, *test))?.1?);
        }
        Some(ending)
    }
}
