//! Tests conditions in every lane at once.
//!
//! What depends only on the lane is a table over [`Register::LANE`], and so is worked out at compile
//! time. A pattern whose cell is a constant distance from its lane is then one shift of a bitset.
//! Anything that would need the lane at run time, or could meet an error, spoils the attempt.

use super::Lowerer;
use super::analysis::{unconverted, variables_in};
use super::calls::body_of;
use super::lanes::{Lanes, Source};
use super::masks::Mask;
use super::patterns::Given;
use super::tables::Tabulate;
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Slot, Test};
use crate::flat::code::{Arg, Interval, Register};
use crate::syntax::ast::Comparison;
use crate::value::{KindId, Type, Word};

const LANE: Arg = Arg::Register(Register::LANE);
const MOST_ALTERNATIVES: usize = 16;
/// The instructions that one survey may take, for each word of its masks.
const LARGEST_SURVEY: usize = 1_500;

/// A survey that is under way.
pub(super) struct Masking {
    pub outputs: Vec<Slot>,
    lanes: usize,
    effects: usize,
    lane_reads: usize,
    largest: usize,
}

/// The matches of a loop and the conditions below it.
pub(super) struct Survey {
    /// In the order that one lane's matches come in: the lanes with such a match, and its outputs.
    pub alternatives: Vec<(Mask, Vec<Value>)>,
    /// How many conditions it tested, the loop's included.
    pub covered: usize,
}

/// How many conditions were left, from the one that spoilt the attempt.
struct Spoilt(usize);

type Alternative<'a, 'p> = &'a mut dyn FnMut(&mut Lowerer<'p>, &Mask) -> Result<(), Spoilt>;

impl<'p> Lowerer<'p> {
    /// Tests as many conditions below the loop as it can. If `is_whole` that must be all, with each match once.
    pub(super) fn survey(
        &mut self,
        lanes: &Lanes,
        conditions: &[Condition],
        outputs: &[Slot],
        is_whole: bool,
    ) -> Option<Survey> {
        if self.context.masking.is_some() || self.context.term.is_some() || !self.frame.wanted.is_empty() {
            return None;
        }
        let mut covered = conditions.len();
        loop {
            let below = &conditions[lanes.taken..covered];
            let reads_facts = !self.reads_of(below).kinds.is_empty();
            let is_worthwhile = reads_facts || !below.is_empty() && matches!(lanes.source, Source::Cells(..));
            if !is_worthwhile && !is_whole {
                return None;
            }
            let mut left = below.len();
            let alternatives = self.trial(|lowerer| {
                let result = lowerer.survey_all(lanes, &conditions[..covered], outputs, !is_whole);
                lowerer.context.masking = None;
                result.map_err(|Spoilt(count)| left = count).ok()
            });
            if let Some(alternatives) = alternatives {
                return Some(Survey { alternatives, covered });
            }
            if is_whole || self.code.is_dead() {
                return None;
            }
            covered -= left.clamp(1, below.len());
        }
    }

    fn survey_all(
        &mut self,
        lanes: &Lanes,
        conditions: &[Condition],
        outputs: &[Slot],
        may_repeat: bool,
    ) -> Result<Vec<(Mask, Vec<Value>)>, Spoilt> {
        self.context.masking = Some(Masking {
            outputs: outputs.to_vec(),
            lanes: lanes.mask.lanes,
            effects: self.code.effects,
            lane_reads: self.code.lane_reads,
            largest: self.code.size + LARGEST_SURVEY * lanes.mask.words.len(),
        });
        let below = &conditions[lanes.taken..];
        let mut alternatives = Vec::new();
        let found: Alternative = &mut |lowerer, mask| {
            alternatives.push((mask.clone(), outputs.iter().map(|&slot| lowerer.slot(slot)).collect()));
            Ok(())
        };
        match (&lanes.source, conditions[0].pattern()) {
            (Source::Cells(kind, given), Some(pattern)) => {
                let mut fields = self.key_fields(*kind, LANE);
                for field in &self.dense(*kind).fields {
                    fields[field.column] = Value::UNKNOWN;
                }
                self.each_case(pattern, given.clone(), below, &mut |lowerer, given| {
                    let (cells, _) = lowerer.cells_with(*kind, given);
                    let mask = lowerer.both(&lanes.keys, &cells);
                    lowerer.bind_lanes(pattern, &fields, given);
                    lowerer.mask_each(below, &mask, may_repeat, found)
                })?;
            }
            (Source::Items(lists), _) => {
                self.bind_items(lists, conditions, LANE);
                self.mask_each(below, &lanes.mask, may_repeat, found)?;
            }
            (Source::Cells(..), None) => unreachable!("cells come from a pattern"),
        }
        Ok(alternatives)
    }

    /// Binds each variable to its value in this case, or else to its value in `fields`.
    fn bind_lanes(&mut self, pattern: &Pattern, fields: &[Value], given: &Given) {
        for (column, shape) in pattern.fields.iter().enumerate() {
            if let Shape::Bind(slot) = shape {
                self.set_slot(*slot, given[column].clone().unwrap_or_else(|| fields[column].clone()));
            }
        }
        if let Some(slot) = pattern.fact {
            self.set_slot(slot, Value::UNKNOWN);
        }
    }

    /// Gives a value in turn to each field with planes whose variable is read below.
    fn each_case(
        &mut self,
        pattern: &Pattern,
        given: Given,
        below: &[Condition],
        case: &mut dyn FnMut(&mut Self, &Given) -> Result<(), Spoilt>,
    ) -> Result<(), Spoilt> {
        let open = self.dense(pattern.kind).fields.iter().find(|field| {
            let is_read =
                matches!(pattern.fields[field.column], Shape::Bind(slot) if self.is_mentioned(slot, below));
            is_read && field.planes.is_some() && given[field.column].is_none()
        });
        let Some(field) = open else { return case(self, &given) };
        for given in self.with_each_value(pattern.kind, field.column, &given) {
            self.each_case(pattern, given, below, case)?;
        }
        Ok(())
    }

    fn with_each_value(&mut self, kind: KindId, column: usize, given: &Given) -> Vec<Given> {
        let mut cases = Vec::new();
        for code in 0..self.layout.relation(kind).size(column) as i64 {
            let mut case = given.clone();
            case[column] = Some(self.decode_column(kind, column, code.into()));
            cases.push(case);
        }
        cases
    }

    fn is_spoilt(&self) -> bool {
        let masking = self.context.masking.as_ref().expect("a survey is under way");
        self.code.is_dead()
            || self.code.effects > masking.effects
            || self.code.lane_reads > masking.lane_reads
            || self.code.size > masking.largest
    }

    fn all_lanes(&self) -> Mask {
        Mask::constant(&vec![true; self.context.masking.as_ref().map_or(0, |masking| masking.lanes)])
    }

    /// Calls `found` for each way of matching, with the lanes of `mask` that match so.
    fn mask_each(
        &mut self,
        conditions: &[Condition],
        mask: &Mask,
        may_repeat: bool,
        found: Alternative<'_, 'p>,
    ) -> Result<(), Spoilt> {
        if self.is_spoilt() {
            return Err(Spoilt(conditions.len() + 1));
        }
        if mask.is_empty() {
            return Ok(());
        }
        let [first, below @ ..] = conditions else { return found(self, mask) };
        let mut spoilt_below = None;
        let go_on: Alternative = &mut |lowerer, passing| {
            let mask = lowerer.both(mask, passing);
            let result = lowerer.mask_each(below, &mask, may_repeat, found);
            result.inspect_err(|Spoilt(left)| spoilt_below = Some(*left))
        };
        match self.nested(first.span, 6, |lowerer| lowerer.mask_condition(first, below, may_repeat, go_on)) {
            Some(Ok(())) if !self.is_spoilt() => Ok(()),
            _ => Err(Spoilt(spoilt_below.unwrap_or(conditions.len()))),
        }
    }

    fn mask_condition(
        &mut self,
        condition: &Condition,
        below: &[Condition],
        may_repeat: bool,
        go_on: Alternative<'_, 'p>,
    ) -> Result<(), Spoilt> {
        let alone = std::slice::from_ref(condition);
        let is_test = condition.bound().is_empty() && (may_repeat || self.is_single(condition));
        if is_test && !variables_in(alone).iter().any(|&slot| has_lanes(&self.frame.slots[slot.index()])) {
            let holds = self.holds(alone);
            let passing = self.mask_of_truth(&holds)?;
            return go_on(self, &passing);
        }
        let passing = match &condition.test {
            Test::Pattern(pattern) => {
                let given = self.given_fields(pattern);
                return self.mask_pattern(pattern, given, below, go_on);
            }
            Test::Compare(op, a, b) => {
                let a = self.value(a);
                let b = self.value(b);
                let holds = self.comparison(*op, &a, &b);
                self.mask_of_truth(&holds)?
            }
            Test::IsTrue(test) => self.mask_of_test(test)?,
            Test::Exists(inner) => self.mask_any(inner)?,
            Test::Not(inner) => {
                let any = self.mask_any(inner)?;
                self.complement(&any)
            }
            Test::Let(shape, bound) => {
                let value = self.value(bound);
                self.mask_fit(shape, &value)?
            }
            Test::Each { shape, source, .. } => return self.mask_items(shape, source, go_on),
            Test::Distinct { branches, outputs } if outputs.is_empty() => {
                let masks: Vec<Mask> =
                    branches.iter().map(|branch| self.mask_any(branch)).collect::<Result<_, _>>()?;
                self.union(masks.iter(), self.all_lanes().lanes)
            }
            Test::Distinct { branches, outputs } if may_repeat || self.is_in_order(branches, outputs) => {
                let all = self.all_lanes();
                return branches
                    .iter()
                    .try_for_each(|branch| self.mask_each(branch, &all, may_repeat, go_on));
            }
            Test::Distinct { .. } => return Err(Spoilt(0)),
        };
        go_on(self, &passing)
    }

    /// It starts from every lane, so that the same conditions give the same registers wherever they stand.
    fn mask_any(&mut self, conditions: &[Condition]) -> Result<Mask, Spoilt> {
        let all = self.all_lanes();
        let mut masks = Vec::new();
        self.mask_each(conditions, &all, true, &mut |_, mask| {
            masks.push(mask.clone());
            Ok(())
        })?;
        Ok(self.union(masks.iter(), all.lanes))
    }

    fn mask_of_truth(&mut self, value: &Value) -> Result<Mask, Spoilt> {
        if !has_lanes(value) {
            let test = self.is_true(value);
            return Ok(self.only_if(&self.all_lanes(), test));
        }
        let words = self.lane_words(value).ok_or(Spoilt(0))?;
        if words.iter().any(|word| ![Word::TRUE, Word::FALSE, Word::NOTHING].contains(word)) {
            return Err(Spoilt(0));
        }
        Ok(Mask::constant(&words.iter().map(|&word| word == Word::TRUE).collect::<Vec<_>>()))
    }

    /// Its word in each lane, if it depends on the lane and on nothing else.
    fn lane_words(&mut self, value: &Value) -> Option<Vec<Word>> {
        let values = std::slice::from_ref(value);
        let axes = self.axes(values, Tabulate::IfFree).filter(|_| has_lanes(value))?;
        let words: Vec<Word> =
            self.entries(values, &axes, |_, words| Some(words[0])).into_iter().collect::<Option<_>>()?;
        (words.len() == self.all_lanes().lanes).then_some(words)
    }

    /// Sees through the functions, `if`s and `let`s that a test is written with.
    fn mask_of_test(&mut self, test: &Expr) -> Result<Mask, Spoilt> {
        match &test.node {
            Node::Holds(inner) => return self.mask_any(inner),
            Node::Convert(inner, _) if inner.ty == Type::Bool => return self.mask_of_test(unconverted(test)),
            Node::If(conditions, then, otherwise)
                if conditions.iter().all(|condition| condition.bound().is_empty()) =>
            {
                let holds = self.mask_any(conditions)?;
                let fails = self.complement(&holds);
                let then = self.mask_of_test(then)?;
                let otherwise = self.mask_of_test(otherwise)?;
                let sides = [self.both(&holds, &then), self.both(&fails, &otherwise)];
                return Ok(self.union(sides.iter(), holds.lanes));
            }
            Node::Block(lets, value) if lets.iter().all(|(shape, _)| matches!(shape, Shape::Bind(_))) => {
                for (shape, bound) in lets {
                    let bound = self.value(bound);
                    self.must_fit(shape, &bound);
                }
                return self.mask_of_test(value);
            }
            Node::Call(function, args) => {
                let declared = &self.model.functions[function.index()];
                let info = &self.functions[function.index()];
                if !info.is_recursive && !info.is_pure && declared.native.is_none() {
                    let args = self.values(args);
                    if args.iter().any(|arg| self.split_maybe(arg).0 != Arg::ONE) {
                        return Err(Spoilt(0));
                    }
                    let body = body_of(declared);
                    let frame = Self::frame_of(declared, &args);
                    let mask = self.nested(test.span, 6, |lowerer| {
                        lowerer.in_frame(frame, |lowerer| lowerer.mask_of_test(body))
                    });
                    return mask.unwrap_or(Err(Spoilt(0)));
                }
            }
            _ => {}
        }
        let value = self.value(test);
        self.mask_of_truth(&value)
    }

    fn mask_fit(&mut self, shape: &Shape, value: &Value) -> Result<Mask, Spoilt> {
        let (has_value, value) = self.split_maybe(value);
        let mut mask = self.only_if(&self.all_lanes(), has_value);
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => self.set_slot(*slot, value),
            Shape::Equal(expected) => {
                let expected = self.value(expected);
                let is_equal = self.comparison(Comparison::Equal, &value, &expected);
                let equal = self.mask_of_truth(&is_equal)?;
                mask = self.both(&mask, &equal);
            }
            Shape::List(shapes) => {
                let items = self.items(&value, shapes.len()).filter(|items| items.len() == shapes.len());
                for (shape, item) in shapes.iter().zip(items.ok_or(Spoilt(0))?) {
                    let fitting = self.mask_fit(shape, &item)?;
                    mask = self.both(&mask, &fitting);
                }
            }
        }
        Ok(mask)
    }

    fn mask_items(&mut self, shape: &Shape, source: &Expr, go_on: Alternative<'_, 'p>) -> Result<(), Spoilt> {
        let list = self.value(source);
        for item in self.items(&list, MOST_ALTERNATIVES).ok_or(Spoilt(0))? {
            let fitting = self.mask_fit(shape, &item)?;
            go_on(self, &fitting)?;
        }
        Ok(())
    }

    fn mask_pattern(
        &mut self,
        pattern: &Pattern,
        given: Given,
        below: &[Condition],
        go_on: Alternative<'_, 'p>,
    ) -> Result<(), Spoilt> {
        let kind = pattern.kind;
        let relation =
            self.layout.find(kind).filter(|relation| relation.dense().is_some()).ok_or(Spoilt(0))?;
        let open: Vec<usize> =
            relation.key.iter().copied().filter(|&column| given[column].is_none()).collect();
        if let Some(&column) = open.first() {
            let cases: usize = open.iter().map(|&column| relation.size(column)).product();
            if cases > MOST_ALTERNATIVES || !self.is_stored_in_order(pattern) {
                return Err(Spoilt(0));
            }
            let cases = self.with_each_value(kind, column, &given);
            return cases.into_iter().try_for_each(|given| self.mask_pattern(pattern, given, below, go_on));
        }
        let key: Vec<Value> = relation.key.iter().filter_map(|&column| given[column].clone()).collect();
        if !key.iter().any(has_lanes) {
            let (is_there, fields) = self.look_up_without_jumps(kind, &key, &given);
            self.bind_lanes(pattern, &fields, &given);
            let passing = self.only_if(&self.all_lanes(), is_there);
            return go_on(self, &passing);
        }
        let axes = self.axes(&key, Tabulate::IfFree).ok_or(Spoilt(0))?;
        let cells = self.cell_entries(kind, &key, &axes);
        let unknown = vec![Value::UNKNOWN; given.len()];
        self.each_case(pattern, given, below, &mut |lowerer, given| {
            let (source, is_exact) = lowerer.cells_with(kind, given);
            let is_usable = is_exact && cells.len() == lowerer.all_lanes().lanes;
            let passing = lowerer.gather_bits(&source, &cells).filter(|_| is_usable).ok_or(Spoilt(0))?;
            lowerer.bind_lanes(pattern, &unknown, given);
            go_on(lowerer, &passing)
        })
    }

    /// Whether there is such a fact, and the fields of some cell, which are its own if there is.
    fn look_up_without_jumps(&mut self, kind: KindId, key: &[Value], given: &Given) -> (Arg, Vec<Value>) {
        let dense = self.dense(kind);
        let (is_cell, cell) = self.cell_of(kind, key);
        let cell = self.code.select(is_cell, cell, Arg::ZERO);
        let cell = self.code.refine(cell, Interval::below(dense.cells));
        let is_present = self.is_present(dense, cell);
        let mut is_there = self.code.and(is_cell, is_present);
        let mut fields = vec![Value::UNKNOWN; given.len()];
        for field in &dense.fields {
            if let Some(value) = &given[field.column] {
                let (fits, code) = self.encode_column(kind, field.column, value);
                let is_equal = self.has_code(dense, field, cell, code);
                is_there = self.code.and(is_there, fits);
                is_there = self.code.and(is_there, is_equal);
            } else if self.layout.relation(kind).domains[field.column].size().is_some() {
                let code = self.field_code(kind, field, cell);
                fields[field.column] = self.decode_column(kind, field.column, code);
            }
        }
        (is_there, fields)
    }
}

pub(super) fn has_lanes(value: &Value) -> bool {
    match value {
        Value::Constant(_) => false,
        Value::Table(table) => table.index == Register::LANE,
        Value::Int(arg) | Value::Word(arg) | Value::Number { float: arg, .. } => *arg == LANE,
        Value::List(parts) | Value::Fact(_, parts) => parts.iter().any(has_lanes),
        Value::Maybe(has_value, inner) => *has_value == LANE || has_lanes(inner),
    }
}
