//! Loops over the cells of a grid, as bitboards do them.
//!
//! Each turn of the loop is a lane, which is one bit of a mask. The conditions below the loop are
//! tested in every lane at once, as far as they can be, and only the lanes that pass are visited.

use super::Lowerer;
use super::analysis::{bound_by, variables_in};
use super::conditions::{Body, Demand};
use super::masks::Mask;
use super::patterns::{FEW_CELLS, Given};
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Shape, Slot, Test};
use crate::flat::code::{Address, Arg, Interval, Op};
use crate::flat::layout::MOST_MASK_WORDS;
use crate::value::{KindId, Word};

/// A shorter loop is quicker unrolled.
const FEWEST_LANES: usize = 6;
const MOST_DIRECTIONS: usize = 8;
/// In instructions.
const LARGEST_TESTED_AT_ONCE: usize = 300;

pub(super) struct Lanes {
    pub source: Source,
    /// How many conditions make up the loop.
    pub taken: usize,
    /// The lanes in which those can match.
    pub mask: Mask,
    /// The lanes that their keys allow, whether or not a fact is there.
    pub keys: Mask,
    /// Whether they are sure to match in each lane of `mask`.
    pub is_exact: bool,
    /// The most lanes that the mask can have.
    pub most: usize,
}

pub(super) enum Source {
    /// One pattern, with a lane for each cell.
    Cells(KindId, Given),
    /// `in`s over constant lists, with a lane for each combination: for each list, its item in each lane.
    Items(Vec<Vec<Word>>),
}

impl<'p> Lowerer<'p> {
    /// If it gives lanes of cells, it has evaluated the pattern's fields, which must not be done again.
    pub(super) fn lanes(&mut self, conditions: &[Condition], demand: Demand) -> Option<Lanes> {
        let Some(pattern) = conditions.first()?.pattern() else { return self.lanes_of_items(conditions) };
        let relation = self.layout.find(pattern.kind)?;
        let dense = relation.dense()?;
        let is_in_order = !demand.is_ordered() || self.is_stored_in_order(pattern);
        if dense.cells <= FEW_CELLS || dense.width > MOST_MASK_WORDS || !is_in_order {
            return None;
        }
        let given = self.given_fields(pattern);
        let (facts, is_exact) = self.cells_with(pattern.kind, &given);
        let mut keys = Mask::constant(&vec![true; dense.cells]);
        let mut most = dense.cells;
        for (&column, &stride) in relation.key.iter().zip(&dense.strides) {
            let Some(value) = &given[column] else { continue };
            let cells = self.cells_with_key(pattern.kind, column, stride, value);
            keys = self.both(&keys, &cells);
            most /= relation.size(column);
        }
        let mask = self.both(&facts, &keys);
        Some(Lanes { source: Source::Cells(pattern.kind, given), taken: 1, mask, keys, is_exact, most })
    }

    /// The cells with a fact that has the given fields beside its key, and whether every field could be tested.
    pub(super) fn cells_with(&mut self, kind: KindId, given: &Given) -> (Mask, bool) {
        let dense = self.dense(kind);
        let mut mask: Option<Mask> = None;
        let mut is_exact = true;
        for field in &dense.fields {
            let Some(value) = &given[field.column] else { continue };
            let Some(planes) = field.planes else {
                is_exact = false;
                continue;
            };
            let (fits, code) = self.encode_column(kind, field.column, value);
            let skipped = self.code.compute(Op::Multiply, code, dense.width as i64);
            let plane = self.load_mask(planes, skipped, dense.cells);
            let plane = self.only_if(&plane, fits);
            mask = Some(mask.map_or(plane.clone(), |mask| self.both(&mask, &plane)));
        }
        let mask = mask.unwrap_or_else(|| match dense.present {
            Some(present) => self.load_mask(present, Arg::ZERO, dense.cells),
            None => Mask::constant(&vec![true; dense.cells]),
        });
        (mask, is_exact)
    }

    /// The cells that have this value in a column of the key.
    fn cells_with_key(&mut self, kind: KindId, column: usize, stride: usize, value: &Value) -> Mask {
        let dense = self.dense(kind);
        let size = self.layout.relation(kind).size(column);
        let with_code = |code: usize| {
            Mask::constant(&(0..dense.cells).map(|cell| cell / stride % size == code).collect::<Vec<_>>())
        };
        let (fits, code) = self.encode_column(kind, column, value);
        let mask = match self.code.known(code) {
            Arg::Constant(code) => with_code(code as usize),
            code => {
                let table =
                    self.constant_table((0..size).flat_map(|code| with_code(code).possible).collect());
                let skipped = self.code.compute(Op::Multiply, code, dense.width as i64);
                let load =
                    |word: u32| self.code.load_constant(Address::word(table + word, skipped), Interval::ALL);
                Mask::of_words((0..dense.width as u32).map(load).collect(), dense.cells)
            }
        };
        self.only_if(&mask, fits)
    }

    fn lanes_of_items(&mut self, conditions: &[Condition]) -> Option<Lanes> {
        if self.context.masking.is_some() || self.context.term.is_some() || !self.frame.wanted.is_empty() {
            return None;
        }
        let mut lists: Vec<Vec<Word>> = Vec::new();
        let mut count = 1;
        for (place, condition) in conditions.iter().enumerate() {
            let Test::Each { shape, source, .. } = &condition.test else { break };
            let is_independent =
                !source.variables().iter().any(|slot| bound_by(&conditions[..place]).contains(slot));
            let Some(items) = self.constant_items(source).filter(|_| is_independent) else { break };
            // Directions are better as alternatives, since each is then a shift.
            let is_directions = count >= 32 && !matches!(shape, Shape::Bind(_));
            let always_fits = items.iter().all(|&item| self.always_fits(shape, item));
            if count * items.len() > 64 * MOST_MASK_WORDS
                || items.is_empty()
                || is_directions
                || !always_fits
                || place == 2
            {
                break;
            }
            count *= items.len();
            lists.push(items);
        }
        if count < FEWEST_LANES {
            return None;
        }
        let mut stride = count;
        for items in &mut lists {
            stride /= items.len();
            *items = (0..count).map(|lane| items[lane / stride % items.len()]).collect();
        }
        let mask = Mask::constant(&vec![true; count]);
        Some(Lanes {
            taken: lists.len(),
            source: Source::Items(lists),
            keys: mask.clone(),
            mask,
            is_exact: true,
            most: count,
        })
    }

    fn constant_items(&mut self, source: &Expr) -> Option<Vec<Word>> {
        let mut list = source.constant();
        if list.is_none() && self.reads_of_expr(source).is_pure() {
            self.trial(|lowerer| {
                let effects = lowerer.code.effects;
                list = lowerer.value(source).constant().filter(|_| lowerer.code.effects == effects);
                None::<()>
            });
        }
        Some(self.machine.heap.as_list(list?)?.to_vec())
    }

    fn always_fits(&self, shape: &Shape, word: Word) -> bool {
        match shape {
            Shape::Any | Shape::Bind(_) => true,
            Shape::Equal(_) => false,
            Shape::List(shapes) => self.machine.heap.as_list(word).is_some_and(|items| {
                items.len() == shapes.len()
                    && shapes.iter().zip(items).all(|(shape, &item)| self.always_fits(shape, item))
            }),
        }
    }

    /// Binds the variables of `in`s to their items in a lane.
    pub(super) fn bind_items(&mut self, lists: &[Vec<Word>], conditions: &[Condition], lane: Arg) {
        for (items, condition) in lists.iter().zip(conditions) {
            if let Test::Each { shape, .. } = &condition.test {
                self.must_fit(shape, &Value::table(lane, &items[..]));
            }
        }
    }

    /// Says whether it did the loop. Lanes of items are no use unless masks can test a fact in them.
    pub(super) fn each_lane(
        &mut self,
        lanes: &Lanes,
        conditions: &[Condition],
        demand: Demand,
        body: Body<'_, 'p>,
    ) -> bool {
        if demand == Demand::Exists && self.each_direction(lanes, conditions, body) {
            return true;
        }
        let mut mask = lanes.mask.clone();
        let mut covered = lanes.taken;
        if let Some(survey) = self.survey(lanes, conditions, &[], false) {
            mask = self.union(survey.alternatives.iter().map(|(mask, _)| mask), lanes.mask.lanes);
            covered = survey.covered;
        } else if matches!(lanes.source, Source::Items(_)) {
            return false;
        }
        let done = self.code.block();
        if demand == Demand::Exists && lanes.is_exact && covered == conditions.len() {
            let is_any = self.is_any(&mask);
            self.code.require(is_any, done);
            body(self);
            self.code.place(done);
            return true;
        }
        let are_tests = conditions[lanes.taken..covered].iter().all(|condition| {
            self.is_single(condition) && condition.bound().is_empty() && condition.pattern().is_none()
        });
        let rest = &conditions[if are_tests { covered } else { lanes.taken }..];
        self.each_bit(&mask.words, lanes.most, &mut |lowerer, lane| {
            let next = lowerer.code.block();
            let lane = lowerer.code.refine(lane, Interval::below(mask.lanes));
            match (&lanes.source, conditions[0].pattern()) {
                (Source::Cells(kind, given), Some(pattern)) => {
                    let fields = lowerer.match_cell(*kind, lane, given, true, next);
                    lowerer.bind_fields(pattern, fields, next);
                }
                (Source::Items(lists), _) => lowerer.bind_items(lists, conditions, lane),
                (Source::Cells(..), None) => unreachable!("cells come from a pattern"),
            }
            lowerer.each_match(rest, demand, body);
            lowerer.code.place(next);
        });
        self.code.place(done);
        true
    }

    /// Where any match will do and the masks are costly, it tries one direction at a time and stops at
    /// the first that has one. Says whether it did the loop.
    fn each_direction(&mut self, lanes: &Lanes, conditions: &[Condition], body: Body<'_, 'p>) -> bool {
        let mut rest = opened_at_the_end(conditions);
        let is_directions = |condition: &Condition| match &condition.test {
            Test::Each { shape, source, .. } => source.constant().is_some_and(|list| {
                let items = self.machine.heap.parts(list);
                items.len() <= MOST_DIRECTIONS && items.iter().all(|&item| self.always_fits(shape, item))
            }),
            _ => false,
        };
        let Some(place) = rest.iter().skip(lanes.taken).position(is_directions) else { return false };
        let directions = rest.remove(lanes.taken + place);
        let Test::Each { shape, source, .. } = &directions.test else { return false };
        let before = self.code.size;
        let mut is_costly = false;
        self.trial(|lowerer| {
            let survey = lowerer.survey(lanes, conditions, &[], false)?;
            is_costly =
                survey.covered == conditions.len() && lowerer.code.size - before > LARGEST_TESTED_AT_ONCE;
            None::<()>
        });
        if !is_costly || self.reads_of(conditions).draws {
            return false;
        }
        self.each_item(shape, source, &mut |lowerer| lowerer.each_match(&rest, Demand::Exists, body));
        true
    }

    /// Runs `body` for the place of each set bit, lowest first. At most `most` are set.
    pub(super) fn each_bit(&mut self, words: &[Arg], most: usize, body: &mut dyn FnMut(&mut Self, Arg)) {
        if words.iter().all(|&word| word == Arg::ZERO) {
            return;
        }
        self.enter_loop(most as f64, Arg::Constant(most as i64));
        let done = self.code.block();
        if words.len() > 1 {
            let any = words.iter().fold(Arg::ZERO, |any, &word| self.code.or(any, word));
            self.code.require(any, done);
        }
        let left: Vec<_> = words.iter().map(|&word| self.code.variable_of(word)).collect();
        let last_start = 64 * (words.len() as i64 - 1);
        let start = self.code.variable_of(Arg::ZERO);
        let head = self.code.begin_loop(self.context.may_store);
        let bits = self.code.read(left[0], Interval::ALL);
        let first = self.code.read(start, Interval::new(0, last_start));
        let next_word = self.code.block();
        self.code.require(bits, next_word);
        let lower = self.code.add(bits, -1);
        let others = self.code.and(bits, lower);
        self.code.assign(left[0], others);
        let place = self.code.unary(Op::TrailingZeros, bits);
        let place = self.code.refine(place, Interval::below(64));
        let place = self.code.add(first, place);
        if !self.code.is_dead() {
            body(self, place);
        }
        self.code.repeat(head);
        self.code.place(next_word);
        let is_left = self.code.compute(Op::Less, first, last_start);
        self.code.require(is_left, done);
        for pair in left.windows(2) {
            let word = self.code.read(pair[1], Interval::ALL);
            self.code.assign(pair[0], word);
        }
        let following = self.code.add(first, 64);
        self.code.assign(start, following);
        self.code.repeat(head);
        self.code.place(done);
        self.context.loops.pop();
    }

    /// A count, or the sum of what is the same in every lane, as population counts.
    pub(super) fn count_by_masks(&mut self, item: &Expr, conditions: &[Condition]) -> Option<Arg> {
        let weight =
            item.constant()?.as_small().filter(|&weight| Interval::USUAL.contains(Interval::only(weight)))?;
        if self.is_single(conditions.first()?) || self.context.term.is_some() {
            return None;
        }
        self.trial(|lowerer| {
            let lanes = lowerer.lanes(conditions, Demand::Unordered).filter(|lanes| lanes.is_exact)?;
            let masks: Vec<Mask> = if lanes.taken == conditions.len() {
                vec![lanes.mask.clone()]
            } else {
                let survey = lowerer.survey(&lanes, conditions, &[], true)?;
                survey.alternatives.into_iter().map(|(mask, _)| mask).collect()
            };
            let mut count = Arg::ZERO;
            for mask in &masks {
                let ones = lowerer.count_ones(mask);
                let ones = lowerer.code.refine(ones, Interval::new(0, lanes.most as i64));
                count = lowerer.code.add(count, ones);
            }
            Some(lowerer.code.compute(Op::Multiply, count, weight))
        })
    }

    pub(super) fn is_mentioned(&self, slot: Slot, below: &[Condition]) -> bool {
        variables_in(below).contains(&slot)
            || self.context.masking.iter().any(|masking| masking.outputs.contains(&slot))
    }
}

/// The conditions, with a last `exists` or query replaced by its own. They have a match when these do.
fn opened_at_the_end(conditions: &[Condition]) -> Vec<Condition> {
    let [earlier @ .., last] = conditions else { return Vec::new() };
    match &last.test {
        Test::Exists(inner) => [earlier, &opened_at_the_end(inner)].concat(),
        Test::Distinct { branches, .. } if branches.len() == 1 => {
            [earlier, &opened_at_the_end(&branches[0])].concat()
        }
        _ => conditions.to_vec(),
    }
}
