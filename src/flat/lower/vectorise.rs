//! Vectorisation: evaluates conditions in every lane at once, by operations on bitboards.
//!
//! Whatever depends only on the lane is a table over [`Register::LANE`], and so is computed at compile time. A pattern
//! whose cell is a constant distance from its lane is then one shift of a bitboard. The attempt fails if the code would
//! need the lane's number at run time, could meet an error, or grows too large.

use super::analysis::{body_of, unconverted, variables_in};
use super::context::{Frame, VectoriseState};
use super::lanes::{Lanes, Source};
use super::lowerer::Lowerer;
use super::masks::Mask;
use super::patterns::Given;
use super::tables::Tabulate;
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Slot, Test};
use crate::flat::code::{Arg, Interval, Register};
use crate::syntax::ast::Comparison;
use crate::value::{KindId, Type, Word};

const LANE: Arg = Arg::Register(Register::LANE);
const MAX_ALTERNATIVES: usize = 16;
/// The maximum number of instructions in one attempt, for each word of its masks.
const MAX_SIZE_PER_WORD: usize = 1_500;

/// The matches of a loop and of the conditions after it, as masks.
pub(super) struct Vectorised {
    /// In the order of the matches within one lane.
    pub alternatives: Vec<Alternative>,
    /// How many conditions were vectorised, including the loop's own.
    pub covered: usize,
}

/// One way for the conditions to match, such as in one direction.
pub(super) struct Alternative {
    /// The lanes that match in this way.
    pub mask: Mask,
    pub outputs: Vec<Value>,
}

/// How much of the conditions must be vectorised.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    /// As many from the start as possible. A match may be in several alternatives.
    Prefix,
    /// All of them, with each match in exactly one alternative.
    All,
}

/// Whether a match may be reported more than once.
#[derive(Clone, Copy, PartialEq)]
enum Duplicates {
    Allowed,
    Forbidden,
}

/// The conditions could not be vectorised.
#[derive(Default)]
struct Failure {
    /// How many conditions remained, from the one at fault on. It is 0 until `mask_each` fills it in.
    remaining: usize,
}

/// Called with the lanes of each alternative, while its variables are bound.
type Continuation<'a, 'p> = &'a mut dyn FnMut(&mut Lowerer<'p>, &Mask) -> Result<(), Failure>;

impl<'p> Lowerer<'p> {
    /// Vectorises the conditions after a loop's own. For a prefix, each failure shortens the conditions and tries
    /// again.
    pub(super) fn vectorise(
        &mut self,
        lanes: &Lanes,
        conditions: &[Condition],
        outputs: &[Slot],
        coverage: Coverage,
    ) -> Option<Vectorised> {
        if self.context.vectorising.is_some()
            || self.context.term.is_some()
            || !self.frame.prebound.is_empty()
        {
            return None;
        }
        let duplicates = match coverage {
            Coverage::Prefix => Duplicates::Allowed,
            Coverage::All => Duplicates::Forbidden,
        };
        let mut covered = conditions.len();
        loop {
            let later = &conditions[lanes.condition_count..covered];
            let reads_facts = !self.reads_of(later).kinds.is_empty();
            let is_worthwhile = reads_facts || !later.is_empty() && matches!(lanes.source, Source::Cells(..));
            if !is_worthwhile && coverage == Coverage::Prefix {
                return None;
            }
            let mut remaining = later.len();
            let alternatives = self.try_emit(|lowerer| {
                let result = lowerer.vectorise_all(lanes, &conditions[..covered], outputs, duplicates);
                lowerer.context.vectorising = None;
                if let Err(failure) = &result {
                    remaining = failure.remaining;
                }
                result.ok()
            });
            if let Some(alternatives) = alternatives {
                return Some(Vectorised { alternatives, covered });
            }
            if coverage == Coverage::All || self.code.is_dead() {
                return None;
            }
            covered -= remaining.clamp(1, later.len());
        }
    }

    fn vectorise_all(
        &mut self,
        lanes: &Lanes,
        conditions: &[Condition],
        outputs: &[Slot],
        duplicates: Duplicates,
    ) -> Result<Vec<Alternative>, Failure> {
        self.context.vectorising = Some(VectoriseState {
            outputs: outputs.to_vec(),
            lane_count: lanes.mask.lane_count,
            effects: self.code.effects,
            lane_reads: self.code.lane_reads,
            max_size: self.code.size + MAX_SIZE_PER_WORD * lanes.mask.words.len(),
        });
        let later = &conditions[lanes.condition_count..];
        let mut alternatives = Vec::new();
        let found: Continuation = &mut |lowerer, mask| {
            let outputs = outputs.iter().map(|&slot| lowerer.slot(slot)).collect();
            alternatives.push(Alternative { mask: mask.clone(), outputs });
            Ok(())
        };
        match (&lanes.source, conditions[0].pattern()) {
            (Source::Cells(kind, given), Some(pattern)) => {
                let mut fields = self.key_fields(*kind, LANE);
                for field in &self.dense(*kind).fields {
                    fields[field.column] = Value::UNKNOWN;
                }
                self.each_case(pattern, given.clone(), later, &mut |lowerer, given| {
                    let (cells, _) = lowerer.cells_with(*kind, given);
                    let mask = lowerer.intersection(&lanes.keys, &cells);
                    lowerer.bind_lanes(pattern, &fields, given);
                    lowerer.mask_each(later, &mask, duplicates, found)
                })?;
            }
            (Source::Items(lists), _) => {
                self.bind_items(lists, conditions, LANE);
                self.mask_each(later, &lanes.mask, duplicates, found)?;
            }
            (Source::Cells(..), None) => unreachable!("cells come from a pattern"),
        }
        Ok(alternatives)
    }

    /// Binds each variable of the pattern to its value in `given`, or else to its value in `fields`.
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

    /// Case splitting: calls `case` for each combination of values of the open fields that have planes and are read
    /// later.
    fn each_case(
        &mut self,
        pattern: &Pattern,
        given: Given,
        later: &[Condition],
        case: &mut dyn FnMut(&mut Self, &Given) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let open = self.dense(pattern.kind).fields.iter().find(|field| {
            let is_read =
                matches!(pattern.fields[field.column], Shape::Bind(slot) if self.is_read_later(slot, later));
            is_read && field.planes.is_some() && given[field.column].is_none()
        });
        let Some(field) = open else { return case(self, &given) };
        for given in self.with_each_value(pattern.kind, field.column, &given) {
            self.each_case(pattern, given, later, case)?;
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

    fn has_failed(&self) -> bool {
        let vectorising = self.context.vectorising.as_ref().expect("conditions are being vectorised");
        self.code.is_dead()
            || self.code.effects > vectorising.effects
            || self.code.lane_reads > vectorising.lane_reads
            || self.code.size > vectorising.max_size
    }

    fn all_lanes(&self) -> Mask {
        Mask::full(self.context.vectorising.as_ref().map_or(0, |vectorising| vectorising.lane_count))
    }

    /// Calls `found` for each way of matching the conditions, with the lanes of `mask` that match in that way.
    fn mask_each(
        &mut self,
        conditions: &[Condition],
        mask: &Mask,
        duplicates: Duplicates,
        found: Continuation<'_, 'p>,
    ) -> Result<(), Failure> {
        if self.has_failed() {
            return Err(Failure { remaining: conditions.len() + 1 });
        }
        if mask.is_empty() {
            return Ok(());
        }
        let [first, later @ ..] = conditions else { return found(self, mask) };
        let mut remaining = conditions.len();
        let next: Continuation = &mut |lowerer, passing| {
            let mask = lowerer.intersection(mask, passing);
            let result = lowerer.mask_each(later, &mask, duplicates, found);
            if let Err(failure) = &result {
                remaining = failure.remaining;
            }
            result
        };
        match self.nested(first.span, 6, |lowerer| lowerer.mask_condition(first, later, duplicates, next)) {
            Some(Ok(())) if !self.has_failed() => Ok(()),
            _ => Err(Failure { remaining }),
        }
    }

    fn mask_condition(
        &mut self,
        condition: &Condition,
        later: &[Condition],
        duplicates: Duplicates,
        next: Continuation<'_, 'p>,
    ) -> Result<(), Failure> {
        let may_duplicate = duplicates == Duplicates::Allowed;
        let alone = std::slice::from_ref(condition);
        let is_test = condition.bound().is_empty() && (may_duplicate || self.is_filter(condition));
        let depends_on_lane = |slot: &Slot| self.frame.slots[slot.index()].depends_on_lane();
        if is_test && !variables_in(alone).iter().any(depends_on_lane) {
            let holds = self.holds(alone);
            let passing = self.mask_of_bool(&holds)?;
            return next(self, &passing);
        }
        let passing = match &condition.test {
            Test::Pattern(pattern) => {
                let given = self.given_fields(pattern);
                return self.mask_pattern(pattern, given, later, next);
            }
            Test::Compare(op, a, b) => {
                let a = self.value(a);
                let b = self.value(b);
                let holds = self.comparison(*op, &a, &b);
                self.mask_of_bool(&holds)?
            }
            Test::IsTrue(test) => self.mask_of_test(test)?,
            Test::Exists(inner) => self.mask_any(inner)?,
            Test::Not(inner) => {
                let any = self.mask_any(inner)?;
                self.complement(&any)
            }
            Test::Let(shape, bound) => {
                let value = self.value(bound);
                self.mask_of_shape(shape, &value)?
            }
            Test::Each { shape, source, .. } => return self.mask_items(shape, source, next),
            Test::Distinct { branches, outputs } if outputs.is_empty() => {
                let masks: Vec<Mask> =
                    branches.iter().map(|branch| self.mask_any(branch)).collect::<Result<_, _>>()?;
                self.union(masks.iter(), self.all_lanes().lane_count)
            }
            Test::Distinct { branches, outputs } if may_duplicate || self.is_in_order(branches, outputs) => {
                let all = self.all_lanes();
                for branch in branches {
                    self.mask_each(branch, &all, duplicates, next)?;
                }
                return Ok(());
            }
            Test::Distinct { .. } => return Err(Failure::default()),
        };
        next(self, &passing)
    }

    /// The lanes in which the conditions have a match. It starts from every lane, and not from those that have passed
    /// so far, so that value numbering can share the code between uses of the same conditions.
    fn mask_any(&mut self, conditions: &[Condition]) -> Result<Mask, Failure> {
        let all = self.all_lanes();
        let mut masks = Vec::new();
        self.mask_each(conditions, &all, Duplicates::Allowed, &mut |_, mask| {
            masks.push(mask.clone());
            Ok(())
        })?;
        Ok(self.union(masks.iter(), all.lane_count))
    }

    fn mask_of_bool(&mut self, value: &Value) -> Result<Mask, Failure> {
        if !value.depends_on_lane() {
            let test = self.is_true(value);
            return Ok(self.only_if(&self.all_lanes(), test));
        }
        let words = self.lane_words(value).ok_or(Failure::default())?;
        if words.iter().any(|word| ![Word::TRUE, Word::FALSE, Word::NOTHING].contains(word)) {
            return Err(Failure::default());
        }
        Ok(Mask::from_fn(words.len(), |lane| words[lane] == Word::TRUE))
    }

    /// The value's word in each lane, if the value depends on the lane and on nothing else.
    fn lane_words(&mut self, value: &Value) -> Option<Vec<Word>> {
        if !value.depends_on_lane() {
            return None;
        }
        let values = std::slice::from_ref(value);
        let axes = self.axes(values, Tabulate::IfFree)?;
        let entries = self.entries(values, &axes, |_, words| Some(words[0]));
        if entries.len() != self.all_lanes().lane_count {
            return None;
        }
        entries.into_iter().collect()
    }

    /// The lanes in which a test is true. Calls are inlined, and an `if` becomes a selection between masks.
    fn mask_of_test(&mut self, test: &Expr) -> Result<Mask, Failure> {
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
                let sides = [self.intersection(&holds, &then), self.intersection(&fails, &otherwise)];
                return Ok(self.union(sides.iter(), holds.lane_count));
            }
            Node::Block(lets, value) if lets.iter().all(|(shape, _)| matches!(shape, Shape::Bind(_))) => {
                for (shape, bound) in lets {
                    let bound = self.value(bound);
                    self.destructure(shape, &bound);
                }
                return self.mask_of_test(value);
            }
            Node::Call(function, args) => {
                let declared = &self.model.functions[function.index()];
                let info = &self.functions[function.index()];
                if !info.is_recursive && !info.is_pure && declared.native.is_none() {
                    let args = self.values(args);
                    for arg in &args {
                        let (has_value, _) = self.split_maybe(arg);
                        if has_value != Arg::ONE {
                            return Err(Failure::default());
                        }
                    }
                    let body = body_of(declared);
                    let frame = Frame::for_call(declared, &args);
                    let mask = self.nested(test.span, 6, |lowerer| {
                        lowerer.in_frame(frame, |lowerer| lowerer.mask_of_test(body))
                    });
                    return mask.unwrap_or(Err(Failure::default()));
                }
            }
            _ => {}
        }
        let value = self.value(test);
        self.mask_of_bool(&value)
    }

    fn mask_of_shape(&mut self, shape: &Shape, value: &Value) -> Result<Mask, Failure> {
        let (has_value, value) = self.split_maybe(value);
        let mut mask = self.only_if(&self.all_lanes(), has_value);
        match shape {
            Shape::Any => {}
            Shape::Bind(slot) => self.set_slot(*slot, value),
            Shape::Equal(expected) => {
                let expected = self.value(expected);
                let is_equal = self.comparison(Comparison::Equal, &value, &expected);
                let equal = self.mask_of_bool(&is_equal)?;
                mask = self.intersection(&mask, &equal);
            }
            Shape::Parts(..) => return Err(Failure::default()),
            Shape::List(shapes) => {
                let items = self.items(&value, shapes.len()).filter(|items| items.len() == shapes.len());
                for (shape, item) in shapes.iter().zip(items.ok_or(Failure::default())?) {
                    let matching = self.mask_of_shape(shape, &item)?;
                    mask = self.intersection(&mask, &matching);
                }
            }
        }
        Ok(mask)
    }

    fn mask_items(
        &mut self,
        shape: &Shape,
        source: &Expr,
        next: Continuation<'_, 'p>,
    ) -> Result<(), Failure> {
        let list = self.value(source);
        for item in self.items(&list, MAX_ALTERNATIVES).ok_or(Failure::default())? {
            let matching = self.mask_of_shape(shape, &item)?;
            next(self, &matching)?;
        }
        Ok(())
    }

    fn mask_pattern(
        &mut self,
        pattern: &Pattern,
        given: Given,
        later: &[Condition],
        next: Continuation<'_, 'p>,
    ) -> Result<(), Failure> {
        let kind = pattern.kind;
        let relation =
            self.layout.find(kind).filter(|relation| relation.dense().is_some()).ok_or(Failure::default())?;
        let open: Vec<usize> =
            relation.key.iter().copied().filter(|&column| given[column].is_none()).collect();
        if let Some(&column) = open.first() {
            let cases: usize = open.iter().map(|&column| relation.size(column)).product();
            if cases > MAX_ALTERNATIVES || !self.is_stored_in_order(pattern) {
                return Err(Failure::default());
            }
            for given in self.with_each_value(kind, column, &given) {
                self.mask_pattern(pattern, given, later, next)?;
            }
            return Ok(());
        }
        let key: Vec<Value> = relation.key.iter().filter_map(|&column| given[column].clone()).collect();
        if !key.iter().any(Value::depends_on_lane) {
            let (is_found, fields) = self.look_up_without_jumps(kind, &key, &given);
            self.bind_lanes(pattern, &fields, &given);
            let passing = self.only_if(&self.all_lanes(), is_found);
            return next(self, &passing);
        }
        let axes = self.axes(&key, Tabulate::IfFree).ok_or(Failure::default())?;
        let cells = self.cell_entries(kind, &key, &axes);
        let unknown = vec![Value::UNKNOWN; given.len()];
        self.each_case(pattern, given, later, &mut |lowerer, given| {
            let (source, is_exact) = lowerer.cells_with(kind, given);
            let is_usable = is_exact && cells.len() == lowerer.all_lanes().lane_count;
            let passing = lowerer.gather_bits(&source, &cells).ok_or(Failure::default())?;
            if !is_usable {
                return Err(Failure::default());
            }
            lowerer.bind_lanes(pattern, &unknown, given);
            next(lowerer, &passing)
        })
    }

    /// Returns a flag that is set if there is such a fact, and its fields beside the key, which mean nothing otherwise.
    fn look_up_without_jumps(&mut self, kind: KindId, key: &[Value], given: &Given) -> (Arg, Vec<Value>) {
        let dense = self.dense(kind);
        let (is_cell, cell) = self.cell_of(kind, key);
        let cell = self.code.select(is_cell, cell, Arg::ZERO);
        let cell = self.code.refine(cell, Interval::below(dense.cells));
        let is_present = self.is_present(dense, cell);
        let mut is_found = self.code.and(is_cell, is_present);
        let mut fields = vec![Value::UNKNOWN; given.len()];
        for field in &dense.fields {
            if let Some(value) = &given[field.column] {
                let (fits, code) = self.encode_column(kind, field.column, value);
                let is_equal = self.has_code(dense, field, cell, code);
                is_found = self.code.and(is_found, fits);
                is_found = self.code.and(is_found, is_equal);
            } else if self.layout.relation(kind).domains[field.column].size().is_some() {
                let code = self.field_code(kind, field, cell);
                fields[field.column] = self.decode_column(kind, field.column, code);
            }
        }
        (is_found, fields)
    }
}
