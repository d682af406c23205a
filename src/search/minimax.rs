//! The value of a position: minimax with alpha-beta pruning, averaging over chance.
//!
//! The searcher takes the best for itself, and supposes that every other player takes the worst for it.
//! That covers one player, two, more, and a player who moves twice.

use rustc_hash::FxHashMap;

use super::budget::{Budget, Stop};
use super::worth::{Aim, Worth};
use crate::compile::{DEEPEST_SEARCH, SearchModel, Width};
use crate::engine::Audience;
use crate::error::Result;
use crate::eval::{Fault, Machine, misfit};
use crate::game::{Move, Moves, Outcome, Referee};
use crate::value::{KindId, Type, Word};

/// When the table holds this many positions, it starts again.
const MOST_REMEMBERED: usize = 1 << 20;

pub(super) struct Minimax<'a> {
    pub referee: &'a Referee,
    pub machine: &'a mut Machine,
    pub model: &'a SearchModel,
    pub budget: Budget,
    pub aim: Aim,
    /// How often a line has been cut short. If that does not change, a deeper search would find the same.
    pub horizons: u64,
    seat: usize,
    /// The kinds that tell positions apart.
    kinds: Vec<KindId>,
    table: FxHashMap<u128, Known>,
    /// For each ply, the move that last refuted a line there.
    killers: Vec<Option<Move>>,
    ply: usize,
}

/// The value that is wanted lies between these. One that does not need only be shown not to.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub low: Worth,
    pub high: Worth,
}

pub(super) const WIDE_OPEN: Window = Window { low: Worth::LEAST, high: Worth::GREATEST };

/// What the transposition table holds of a position.
#[derive(Clone, Copy)]
struct Known {
    bounds: Window,
    depth: u32,
    /// Whether every line ended within that depth.
    is_whole: bool,
    best: u32,
}

impl<'a> Minimax<'a> {
    pub fn new(
        referee: &'a Referee,
        machine: &'a mut Machine,
        model: &'a SearchModel,
        budget: Budget,
    ) -> Self {
        let kinds = referee
            .program
            .code
            .positional
            .iter()
            .copied()
            .chain(model.reads_played.then(|| referee.policy().played));
        Self {
            seat: referee.turn(machine),
            aim: Aim::of(&referee.program, model.evaluate.is_some()),
            kinds: kinds.collect(),
            table: FxHashMap::default(),
            killers: vec![None; 2 * DEEPEST_SEARCH as usize + 1],
            referee,
            machine,
            model,
            budget,
            horizons: 0,
            ply: 0,
        }
    }

    /// The worth of playing a move, with `depth` players' moves to look at, this one included unless it is chance's.
    pub fn value_of(
        &mut self,
        chosen: &Move,
        is_chance: bool,
        depth: u32,
        window: Window,
    ) -> Result<Worth, Stop> {
        let (left, samples) =
            (depth - u32::from(!is_chance), if self.referee.draws { self.model.samples } else { 1 });
        let age = f64::from(!is_chance && self.aim == Aim::Winning);
        let window = if samples > 1 {
            WIDE_OPEN
        } else {
            Window { low: window.low.aged(-age), high: window.high.aged(-age) }
        };
        let (mut mean, mut moves) = (Worth::default(), Moves::default());
        for sample in 0..samples {
            self.budget.spend()?;
            let before = self.machine.checkpoint();
            self.ply += 1;
            let played = self.play(
                chosen,
                is_chance,
                sample,
                (left > 0 || self.model.reads_moves).then_some(&mut moves),
            );
            // A move that drew nothing would turn out the same in every sample.
            let is_certain = sample == 0 && !self.machine.random.was_used();
            let worth = played.map_err(Stop::from).and_then(|()| self.value(&moves, left, window));
            self.ply -= 1;
            self.machine.roll_back(&before);
            if is_certain {
                mean.add(worth?, 1.0);
                break;
            }
            mean.add(worth?, 1.0 / f64::from(samples));
        }
        Ok(mean.rounded().aged(age))
    }

    /// As `after` plays it.
    pub fn play(
        &mut self,
        chosen: &Move,
        is_chance: bool,
        sample: u32,
        mut next: Option<&mut Moves>,
    ) -> Result<()> {
        let (referee, machine) = (self.referee, &mut *self.machine);
        if referee.draws || self.model.reads_played {
            let value = referee.move_value(machine, chosen)?;
            referee.reseed_for(machine, value, Word::index(0));
            machine.random.stratify(sample, self.model.samples);
            if self.model.reads_played && !is_chance {
                machine.assert(
                    referee.policy().played,
                    &[referee.program.game().players[referee.turn(machine)], value],
                )?;
            }
        }
        referee.advance(machine, &mut Audience::default(), chosen, next.as_deref_mut())?;
        next.filter(|_| self.model.reads_moves)
            .map_or(Ok(()), |moves| Ok(referee.show_moves(machine, moves).map(drop)?))
    }

    /// `moves` are those of the position, unless `depth` is 0.
    pub fn value(&mut self, moves: &Moves, depth: u32, window: Window) -> Result<Worth, Stop> {
        if self.referee.is_over(self.machine) || depth == 0 || self.ply >= 2 * DEEPEST_SEARCH as usize {
            return Ok(self.leaf()?);
        }
        let (key, horizons) = (self.machine.memory.digest(&self.kinds), self.horizons);
        let known = self.table.get(&key).copied();
        // A deeper result is not used in place of a shallower one, so a value never depends on the order of the search.
        if let Some(Known { bounds, is_whole, .. }) =
            known.filter(|known| known.depth == depth || known.is_whole && known.depth < depth)
            && let Some(worth) = bounds.settles(window)
        {
            self.horizons += u64::from(!is_whole);
            return Ok(worth);
        }
        let (worth, best, window) = match moves.is_chance {
            true => (self.mean(moves, depth)?, 0, WIDE_OPEN),
            false => self
                .best(moves, depth, window, known.map(|known| known.best as usize))
                .map(|(worth, best)| (worth, best, window))?,
        };
        let bounds = Window {
            low: if worth > window.low { worth } else { Worth::LEAST },
            high: if worth < window.high { worth } else { Worth::GREATEST },
        };
        if self.table.len() >= MOST_REMEMBERED {
            self.table.clear();
        }
        self.table
            .insert(key, Known { bounds, depth, is_whole: self.horizons == horizons, best: best as u32 });
        Ok(worth)
    }

    fn mean(&mut self, moves: &Moves, depth: u32) -> Result<Worth, Stop> {
        let mut mean = Worth::default();
        for (listed, odds) in moves.list.iter().zip(moves.odds()) {
            mean.add(self.value_of(listed, true, depth, WIDE_OPEN)?, odds);
        }
        Ok(mean.rounded())
    }

    /// The best move for whoever is due, and its worth to the searcher.
    pub fn best(
        &mut self,
        moves: &Moves,
        depth: u32,
        mut window: Window,
        earlier: Option<usize>,
    ) -> Result<(Worth, usize), Stop> {
        let mut places = self.shortlist(moves, (0..moves.list.len()).collect(), depth)?;
        let killer = self.killers[self.ply]
            .as_ref()
            .and_then(|killer| moves.list.iter().position(|listed| listed == killer));
        for first in killer.into_iter().chain(earlier) {
            places
                .iter()
                .position(|&place| place == first)
                .into_iter()
                .for_each(|at| places[..=at].rotate_right(1));
        }
        let is_mine = self.referee.turn(self.machine) == self.seat;
        let mut best = (if is_mine { Worth::LEAST } else { Worth::GREATEST }, 0);
        for place in places {
            let worth = self.value_of(&moves.list[place], false, depth, window)?;
            if if is_mine { worth > best.0 } else { worth < best.0 } {
                best = (worth, place);
            }
            match is_mine {
                true if worth > window.low => window.low = worth,
                false if worth < window.high => window.high = worth,
                _ => {}
            }
            if window.low >= window.high {
                self.killers[self.ply] = Some(moves.list[place].clone());
                break;
            }
        }
        Ok(best)
    }

    /// Puts moves in the policy's `order`, and keeps as many as its `width`.
    pub fn shortlist(&mut self, moves: &Moves, mut places: Vec<usize>, depth: u32) -> Result<Vec<usize>> {
        if let Some(order) = self.model.order {
            let mut promise = vec![0.0; moves.list.len()];
            for &place in &places {
                let value = self.referee.move_value(self.machine, &moves.list[place])?;
                promise[place] = self.number(order, &[value])?;
            }
            places.sort_by(|&a, &b| promise[b].total_cmp(&promise[a]));
        }
        let width = match self.model.width {
            Some(Width::Fixed(width)) => width,
            Some(Width::Function(function)) => {
                self.number(function, &[Word::index(depth as usize)])?.max(1.0) as usize
            }
            None => usize::MAX,
        };
        // A deeper search may be a wider one too.
        self.horizons +=
            u64::from(width < places.len() && matches!(self.model.width, Some(Width::Function(_))));
        places.truncate(width);
        Ok(places)
    }

    fn leaf(&mut self) -> Result<Worth> {
        let (game, outcome) = (self.referee.program.game(), self.referee.outcome(self.machine, self.seat));
        self.horizons += u64::from(outcome.is_none());
        Ok(match (outcome, self.model.evaluate, self.aim) {
            (Some(outcome), _, Aim::Winning) => Worth::of(outcome),
            (None, Some(evaluate), _) => {
                Worth { score: self.number(evaluate, &[game.players[self.seat]])?, ..Worth::default() }
            }
            (None, None, Aim::Winning) => Worth::default(),
            (_, _, aim) => Worth {
                result: if aim == Aim::Survival && outcome.is_some() { -1.0 } else { 0.0 },
                // Between equal measures, it would sooner not have lost.
                score: self.number(game.measures[0], &[])?
                    - if outcome == Some(Outcome::Loss) { 1e-9 } else { 0.0 },
                haste: 0.0,
            },
        })
    }

    fn number(&mut self, function: u32, arguments: &[Word]) -> Result<f64> {
        let (program, declared) =
            (&*self.referee.program, &self.referee.program.model.functions[function as usize]);
        let refusal = |target: String, ty: &Type, word, machine: &Machine| {
            let span = declared.body.as_ref().map_or(self.model.span, |body| body.span);
            Fault::from(misfit(&target, ty, word, &machine.heap)).at(program.code.sources.locate(span))
        };
        let mut stored = smallvec::SmallVec::<[Word; 1]>::new();
        for (&word, (name, ty)) in arguments.iter().zip(&declared.parameters) {
            stored.push(ty.store(word, &mut self.machine.heap).ok_or_else(|| {
                refusal(format!("`{name}` of `{}`", declared.name), ty, word, self.machine)
            })?);
        }
        self.machine.refuel();
        let result = self.machine.apply(&program.code, function, &stored)?;
        let number = self
            .machine
            .heap
            .as_number(result)
            .or((result == Word::TRUE).then_some(1.0))
            .or((result == Word::FALSE).then_some(0.0));
        number.ok_or_else(|| {
            refusal(format!("the result of `{}`", declared.name), &Type::Number, result, self.machine)
        })
    }
}

impl Window {
    /// A value to give for a position whose own is known to lie within these bounds, if they say enough.
    fn settles(self, wanted: Window) -> Option<Worth> {
        match () {
            _ if self.low == self.high || self.low >= wanted.high => Some(self.low),
            _ => (self.high <= wanted.low).then_some(self.high),
        }
    }
}
