//! The value of a position.

use super::Flags;
use super::stake::Stake;
use super::table::{Horizon, Known, Lookup, Transpositions};
use super::worth::{WIDE_OPEN, Window, Worth};
use crate::compile::{DEEPEST_SEARCH, SearchModel, Width};
use crate::game::{Moves, Outcome, SearchState};
use crate::search::Aim;
use crate::search::budget::{Budget, Stop};
use crate::source::Result;

/// Chance's moves do not count towards the depth, so this bounds the recursion.
pub(super) const MOST_PLIES: usize = 2 * DEEPEST_SEARCH as usize;

/// In place of a move's place.
const NOWHERE: usize = usize::MAX;

/// Fail-soft alpha-beta, with a transposition table and killer moves, that averages over chance as
/// expectimax does. It is paranoid: the searcher takes the best for itself, and supposes that every
/// other player takes the worst for it. That covers one player, two, more, and a player who moves twice.
///
/// Each ply keeps its lists from node to node, so a node allocates nothing.
pub(super) struct Minimax<'a, S: SearchState> {
    pub state: &'a mut S,
    pub model: &'a SearchModel,
    pub budget: Budget,
    /// How often a line has been cut short. If that does not change, a deeper search would find the same.
    pub horizons: u64,
    /// By ply. There is always one for the children of the position that is being expanded.
    pub levels: Vec<Level<S::Move>>,
    aim: Aim,
    /// Only where chance can mix results with evaluations.
    stake: Option<Stake>,
    /// Whether chance moves before a position is evaluated.
    resolves_chance: bool,
    /// How often a line has reached `MOST_PLIES`.
    cuts: u64,
    seat: usize,
    /// How many times a move is tried, for the draws of its rules.
    samples: u32,
    /// Whether the policy has an `order` or a `width`.
    has_shortlist: bool,
    table: Transpositions,
    /// What `order` gave for each move of the position that was last shortlisted.
    promise: Vec<f64>,
    ply: usize,
}

pub(super) struct Level<M> {
    pub moves: Moves<M>,
    /// The places of the moves to try, if the policy shortlists them.
    pub places: Vec<usize>,
    /// The move that last refuted a line at this ply.
    killer: Option<M>,
}

impl<M> Level<M> {
    fn new() -> Self {
        Self { moves: Moves::default(), places: Vec::new(), killer: None }
    }
}

impl<'a, S: SearchState> Minimax<'a, S> {
    pub fn new(state: &'a mut S, model: &'a SearchModel, budget: Budget, flags: Flags) -> Self {
        let is_uncertain = flags.has_chance || flags.draws;
        let needs_stake = is_uncertain && flags.aim == Aim::Winning && model.evaluate.is_some();
        Self {
            seat: state.turn(),
            state,
            model,
            table: Transpositions::new(budget.room),
            stake: needs_stake.then(Stake::new),
            resolves_chance: flags.has_chance && (flags.aim == Aim::Winning || model.sees_chance),
            cuts: 0,
            budget,
            horizons: 0,
            levels: vec![Level::new(), Level::new()],
            aim: flags.aim,
            samples: if flags.draws { model.samples } else { 1 },
            has_shortlist: model.order.is_some() || model.width.is_some(),
            promise: Vec::new(),
            ply: 0,
        }
    }

    /// The worth of playing a move, with `depth` players' moves to look at, this one included unless it is chance's.
    /// `here` is a save of the position, which is left as it was.
    #[inline(always)]
    pub fn value_of(
        &mut self,
        here: &S::Saved,
        chosen: &S::Move,
        is_chance: bool,
        depth: u32,
        window: &Window,
    ) -> Result<Worth, Stop> {
        let left = depth - u32::from(!is_chance);
        let age = f64::from(!is_chance && self.aim == Aim::Winning);
        if self.samples > 1 {
            let mean = self.mean_of_samples(here, chosen, is_chance, left)?;
            return Ok(self.on_one_scale(mean).aged(age));
        }
        self.budget.spend()?;
        let worth = match self.descend(chosen, is_chance, 0, left) {
            Ok(()) => self.value(left, window, age),
            Err(error) => Err(error.into()),
        };
        self.state.restore(here);
        Ok(worth?.aged(age))
    }

    #[inline(never)]
    fn mean_of_samples(
        &mut self,
        here: &S::Saved,
        chosen: &S::Move,
        is_chance: bool,
        left: u32,
    ) -> Result<Worth, Stop> {
        let mut mean = Worth::default();
        for sample in 0..self.samples {
            self.budget.spend()?;
            let played = self.descend(chosen, is_chance, sample, left);
            // A move that drew nothing would turn out the same in every sample.
            let is_certain = sample == 0 && !self.state.random().was_used();
            let worth = match played {
                Ok(()) => self.value(left, &WIDE_OPEN, 0.0),
                Err(error) => Err(error.into()),
            };
            self.state.restore(here);
            if is_certain {
                mean.add(worth?, 1.0);
                break;
            }
            mean.add(worth?, 1.0 / f64::from(self.samples));
        }
        Ok(mean)
    }

    /// Plays a move, and lists those that follow in the next level if anything will read them.
    #[inline(always)]
    fn descend(&mut self, chosen: &S::Move, is_chance: bool, sample: u32, left: u32) -> Result<()> {
        if left > 0 || self.model.reads_moves || self.resolves_chance {
            self.state.play_ahead(chosen, is_chance, sample, Some(&mut self.levels[self.ply + 1].moves))
        } else {
            self.state.play_ahead(chosen, is_chance, sample, None)
        }
    }

    /// The worth of the position that `descend` has reached. `window` is as seen from `age` moves earlier.
    #[inline(always)]
    fn value(&mut self, depth: u32, window: &Window, age: f64) -> Result<Worth, Stop> {
        let is_at_horizon =
            depth == 0 && !(self.resolves_chance && self.levels[self.ply + 1].moves.is_chance);
        if is_at_horizon || self.state.is_over() {
            return Ok(self.leaf()?);
        }
        if self.ply + 1 >= MOST_PLIES {
            self.cuts += 1;
            return Ok(self.leaf()?);
        }
        let window = Window { low: window.low.aged(-age), high: window.high.aged(-age) };
        self.ply += 1;
        let worth = self.expand(depth, &window);
        self.ply -= 1;
        worth
    }

    #[inline(never)]
    fn expand(&mut self, depth: u32, window: &Window) -> Result<Worth, Stop> {
        let key = self.state.key();
        let horizon = Horizon { depth, ply: self.ply };
        let earlier = match self.table.look_up(key, horizon, window) {
            Lookup::Settled { worth, is_whole, is_cut } => {
                self.horizons += u64::from(!is_whole);
                self.cuts += u64::from(is_cut);
                return Ok(worth);
            }
            Lookup::Open(earlier) => earlier,
        };
        let cuts = self.cuts;
        if self.levels.len() == self.ply + 1 {
            self.levels.push(Level::new());
        }
        let horizons = self.horizons;
        let is_chance = self.levels[self.ply].moves.is_chance;
        let here = self.state.save();
        let found = if is_chance {
            self.mean(&here, depth).map(|worth| (worth, 0))
        } else if depth == 1 {
            // Most nodes are such a position's children, and this copy of the loop knows that they are leaves.
            self.best(&here, 1, *window, earlier)
        } else {
            self.best(&here, depth, *window, earlier)
        };
        self.state.release(here);
        let (worth, best) = found?;
        let window = if is_chance { &WIDE_OPEN } else { window };
        let known = Known {
            worth,
            is_lower_bound: worth.is_above(window.low),
            is_upper_bound: window.high.is_above(worth),
            is_whole: self.horizons == horizons,
            depth: depth as u8,
            best: best as u32,
        };
        self.table.insert(key, horizon, self.cuts != cuts, known);
        Ok(worth)
    }

    #[inline(never)]
    fn mean(&mut self, here: &S::Saved, depth: u32) -> Result<Worth, Stop> {
        let ply = self.ply;
        let total = self.levels[ply].moves.total_weight();
        let mut mean = Worth::default();
        for place in 0..self.levels[ply].moves.list.len() {
            let moves = &self.levels[ply].moves;
            let odds = moves.odds_of(place, total);
            let chosen = moves.list[place].clone();
            mean.add(self.value_of(here, &chosen, true, depth, &WIDE_OPEN)?, odds);
        }
        Ok(self.on_one_scale(mean))
    }

    fn on_one_scale(&mut self, mean: Worth) -> Worth {
        match &mut self.stake {
            Some(stake) => stake.fold(mean.rounded()),
            None => mean.rounded(),
        }
    }

    /// Whether the last search must be made again, since a win counted for too little in it.
    pub fn raise_stake(&mut self) -> bool {
        let is_stale = self.stake.as_mut().is_some_and(Stake::raise);
        if is_stale {
            self.table.clear();
        }
        is_stale
    }

    /// The worth to the searcher of the best of this level's moves for whoever is due, and its place.
    /// `earlier` was the best when the position was last searched.
    #[inline(always)]
    pub fn best(
        &mut self,
        here: &S::Saved,
        depth: u32,
        mut window: Window,
        earlier: Option<usize>,
    ) -> Result<(Worth, usize), Stop> {
        let ply = self.ply;
        let mut count = self.levels[ply].moves.list.len();
        if self.has_shortlist {
            self.levels[ply].places.clear();
            self.levels[ply].places.extend(0..count);
            self.shortlist(depth)?;
            count = self.levels[ply].places.len();
        }
        let front = self.front(earlier);
        let is_mine = self.state.turn() == self.seat;
        let mut best = (if is_mine { Worth::LEAST } else { Worth::GREATEST }, 0);
        for step in 0..front.len() + count {
            let level = &self.levels[ply];
            let place = match step.checked_sub(front.len()) {
                None => front[step],
                Some(rank) => {
                    let place = if self.has_shortlist { level.places[rank] } else { rank };
                    if place == front[0] || place == front[1] { NOWHERE } else { place }
                }
            };
            let Some(chosen) = level.moves.list.get(place).cloned() else { continue };
            let worth = self.value_of(here, &chosen, false, depth, &window)?;
            let is_better = if is_mine { worth.is_above(best.0) } else { best.0.is_above(worth) };
            if !is_better {
                continue;
            }
            best = (worth, place);
            if is_mine && worth.is_above(window.low) {
                window.low = worth;
            } else if !is_mine && window.high.is_above(worth) {
                window.high = worth;
            }
            if !window.high.is_above(window.low) {
                self.levels[ply].killer = Some(chosen);
                break;
            }
        }
        Ok(best)
    }

    /// The places to try before the rest: the earlier best move, and then the killer.
    #[inline(always)]
    fn front(&self, earlier: Option<usize>) -> [usize; 2] {
        let level = &self.levels[self.ply];
        let mut front = [earlier.unwrap_or(NOWHERE), NOWHERE];
        if let Some(killer) = &level.killer
            && let Some(place) = level.moves.list.iter().position(|listed| listed == killer)
            && place != front[0]
        {
            front[1] = place;
        }
        if self.has_shortlist {
            for place in &mut front {
                if !level.places.contains(place) {
                    *place = NOWHERE;
                }
            }
        }
        front
    }

    /// Puts this level's places in the policy's `order`, and keeps as many as its `width`.
    pub fn shortlist(&mut self, depth: u32) -> Result<()> {
        let Level { moves, places, .. } = &mut self.levels[self.ply];
        if self.model.order.is_some() {
            let promise = &mut self.promise;
            promise.resize(moves.list.len(), 0.0);
            for &place in places.iter() {
                promise[place] = self.state.order(&moves.list[place])?;
            }
            places.sort_by(|&a, &b| promise[b].total_cmp(&promise[a]));
        }
        match self.model.width {
            Some(Width::Fixed(width)) => places.truncate(width),
            Some(Width::Function(_)) => {
                let width = self.state.width(depth)?.max(1.0) as usize;
                // A deeper search may be a wider one too.
                self.horizons += u64::from(width < places.len());
                places.truncate(width);
            }
            None => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn leaf(&mut self) -> Result<Worth> {
        let outcome = self.state.outcome(self.seat);
        self.horizons += u64::from(outcome.is_none());
        if outcome.is_none() && self.model.evaluate.is_some() {
            let score = self.state.evaluate(self.seat)?;
            if let Some(stake) = &mut self.stake {
                stake.note(score);
            }
            return Ok(Worth { score, ..Worth::default() });
        }
        if self.aim == Aim::Winning {
            return Ok(outcome.map_or(Worth::default(), Worth::of));
        }
        let result = if self.aim == Aim::Survival && outcome.is_some() { -1.0 } else { 0.0 };
        // Between equal measures, it would sooner not have lost.
        let penalty = if outcome == Some(Outcome::Loss) { 1e-9 } else { 0.0 };
        Ok(Worth { result, score: self.state.first_measure()? - penalty, haste: 0.0 })
    }
}
