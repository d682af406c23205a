//! Constant folding, algebraic simplification, range analysis and value numbering, done as code is emitted.

use super::builder::Key;
use super::{Address, Arg, Builder, Instruction, Interval, Op, Register};

impl Builder {
    /// The values that an operand can have in the current block.
    pub fn range(&self, arg: Arg) -> Interval {
        let register = match arg {
            Arg::Constant(value) => return Interval::only(value),
            Arg::Register(register) => register,
        };
        let info = &self.registers[register.index()];
        let mut range = info.range;
        for &(block, refined) in &info.refined {
            if self.dominates(block) {
                range = range.meet(refined).unwrap_or(range);
            }
        }
        if let Some(Key::Compute(Op::Add, base, Arg::Constant(offset))) = info.source {
            let from_base = Interval::of(Op::Add, self.range(base), Interval::only(offset));
            range = range.meet(from_base).unwrap_or(range);
        }
        range
    }

    /// The operand as a constant, if it can have only one value here.
    pub fn known(&self, arg: Arg) -> Arg {
        let range = self.range(arg);
        if range.low == range.high { Arg::Constant(range.low) } else { arg }
    }

    fn source(&self, arg: Arg) -> Option<Key> {
        self.registers[arg.register()?.index()].source
    }

    /// Notes that from here on the operand lies within `range`.
    pub fn refine(&mut self, arg: Arg, range: Interval) -> Arg {
        let known = self.range(arg);
        let Some(register) = arg.register() else { return arg };
        let Some(block) = self.current() else { return arg };
        let Some(range) = known.meet(range) else { return arg };
        if range == known || register == Register::LANE {
            return self.known(arg);
        }
        self.registers[register.index()].refined.push((block, range));
        if let Some(Key::Compute(Op::Add, base, Arg::Constant(offset))) = self.source(arg)
            && let Some(shifted) = Interval::exact(Op::Subtract, range, Interval::only(offset))
        {
            self.refine(base, shifted);
        }
        self.known(arg)
    }

    /// Notes the outcome of a test, and what follows from it.
    pub(super) fn assume(&mut self, test: Arg, outcome: bool) {
        let is_boolean = Interval::BOOLEAN.contains(self.range(test));
        if is_boolean || !outcome {
            self.refine(test, Interval::only(i64::from(outcome)));
        }
        let Some(Key::Compute(op, a, b)) = self.source(test) else { return };
        match (op, outcome) {
            (Op::And, true) if self.is_boolean(a) && self.is_boolean(b) => {
                self.assume(a, true);
                self.assume(b, true);
            }
            (Op::Or, false) => {
                self.assume(a, false);
                self.assume(b, false);
            }
            (Op::Xor, _) if is_boolean && b == Arg::ONE => self.assume(a, !outcome),
            (Op::Less, true) => self.assume_gap(a, b, 1),
            (Op::Less, false) => self.assume_gap(b, a, 0),
            (Op::AtMost, true) => self.assume_gap(a, b, 0),
            (Op::AtMost, false) => self.assume_gap(b, a, 1),
            (Op::Equal, true) | (Op::NotEqual, false) => {
                self.assume_gap(a, b, 0);
                self.assume_gap(b, a, 0);
            }
            (Op::Equal, false) | (Op::NotEqual, true) => match b.constant() {
                Some(value) if value == self.range(a).low => self.assume_gap(b, a, 1),
                Some(value) if value == self.range(a).high => self.assume_gap(a, b, 1),
                _ => {}
            },
            (Op::Below, true) if self.range(b).low >= 0 => {
                self.refine(a, Interval::new(0, self.range(b).high - 1));
            }
            _ => {}
        }
    }

    /// Notes that `a + gap <= b`.
    fn assume_gap(&mut self, a: Arg, b: Arg, gap: i64) {
        self.refine(a, Interval::new(i64::MIN, self.range(b).high.saturating_sub(gap)));
        self.refine(b, Interval::new(self.range(a).low.saturating_add(gap), i64::MAX));
    }

    fn is_boolean(&self, arg: Arg) -> bool {
        Interval::BOOLEAN.contains(self.range(arg))
    }

    /// Value numbering: reuses the result of an equal instruction in a dominator, or else emits a new one.
    fn reuse_or_emit(
        &mut self,
        key: Key,
        range: Interval,
        make: impl FnOnce(Register) -> Instruction,
    ) -> Arg {
        if range.low == range.high {
            return Arg::Constant(range.low);
        }
        if let Some(earlier) = self.available.get(&key)
            && let Some(&(_, result)) = earlier.iter().rfind(|(block, _)| self.dominates(*block))
        {
            let result = self.refine(result, range);
            return self.known(result);
        }
        let to = self.register(range);
        self.registers[to.index()].source = Some(key);
        self.push(make(to));
        self.remember(key, Arg::Register(to));
        Arg::Register(to)
    }

    fn remember(&mut self, key: Key, result: Arg) {
        if let Some(block) = self.current() {
            self.available.entry(key).or_default().push((block, result));
        }
    }

    pub fn compute(&mut self, op: Op, a: Arg, b: impl Into<Arg>) -> Arg {
        let mut a = self.known(a);
        let mut b = self.known(b.into());
        if let (Arg::Constant(a), Arg::Constant(b)) = (a, b) {
            return Arg::Constant(op.apply(a, b));
        }
        // Registers sort before constants, so this puts a constant second.
        if op.is_commutative() && a > b {
            std::mem::swap(&mut a, &mut b);
        }
        if let Some(simpler) = self.simplify(op, a, b) {
            return simpler;
        }
        let range = Interval::of(op, self.range(a), self.range(b));
        self.reuse_or_emit(Key::Compute(op, a, b), range, |to| Instruction::Compute { op, to, a, b })
    }

    fn simplify(&mut self, op: Op, a: Arg, b: Arg) -> Option<Arg> {
        let Arg::Constant(constant) = b else {
            return match op {
                Op::And | Op::Or | Op::Min | Op::Max if a == b => Some(a),
                Op::Subtract | Op::Xor | Op::NotEqual | Op::Less if a == b => Some(Arg::ZERO),
                Op::Equal | Op::AtMost if a == b => Some(Arg::ONE),
                Op::ShiftLeft | Op::ShiftRight if a == Arg::ZERO => Some(a),
                _ => None,
            };
        };
        // If `a` is itself an operation with a constant, the two may combine.
        let inner = match self.source(a) {
            Some(Key::Compute(inner, base, Arg::Constant(other))) => Some((inner, base, other)),
            _ => None,
        };
        let range = self.range(a);
        let is_power_of_two = constant > 0 && constant.count_ones() == 1;
        let is_low_mask = constant >= 0 && constant.wrapping_add(1).count_ones() == 1;
        Some(match (op, constant, inner) {
            (Op::Add | Op::Or | Op::Xor | Op::ShiftLeft | Op::ShiftRight, 0, _) => a,
            (Op::Multiply | Op::Divide, 1, _) | (Op::And, -1, _) => a,
            (Op::Or, -1, _) => b,
            (Op::Subtract, ..) => self.add(a, constant.wrapping_neg()),
            (Op::Add | Op::And | Op::Xor, _, Some((same, base, other))) if same == op => {
                self.compute(op, base, op.apply(other, constant))
            }
            (Op::Multiply, _, Some((Op::Add, base, other))) => {
                let product = self.compute(op, base, constant);
                let result = self.add(product, other.wrapping_mul(constant));
                self.refine(result, Interval::of(op, range, Interval::only(constant)))
            }
            (Op::Multiply, ..) if is_power_of_two => {
                self.compute(Op::ShiftLeft, a, i64::from(constant.ilog2()))
            }
            (Op::Divide, ..) if is_power_of_two && range.low >= 0 => {
                self.compute(Op::ShiftRight, a, i64::from(constant.ilog2()))
            }
            // Division by an invariant integer, as Granlund and Montgomery do it.
            (Op::Divide, 3..0x8000_0000, _) if Interval::below(1 << 31).contains(range) => {
                let shift = 32 + constant.ilog2();
                let reciprocal = (1_u64 << shift).div_ceil(constant as u64) as i64;
                let product = self.compute(Op::Multiply, a, reciprocal);
                let quotient = self.compute(Op::ShiftRight, product, i64::from(shift));
                self.refine(quotient, Interval::of(op, range, Interval::only(constant)))
            }
            (Op::And, ..) if is_low_mask && Interval::new(0, constant).contains(range) => a,
            (Op::Min, ..) if range.high <= constant => a,
            (Op::Max, ..) if range.low >= constant => a,
            (Op::NotEqual, 0, _) | (Op::Equal, 1, _) if self.is_boolean(a) => a,
            _ => return None,
        })
    }

    /// Constants are moved outwards, so that addresses which differ by a constant share the rest of
    /// their sum.
    pub fn add(&mut self, a: Arg, b: impl Into<Arg>) -> Arg {
        let b = b.into();
        for (one, other) in [(a, b), (b, a)] {
            if let Some(Key::Compute(Op::Add, base, offset @ Arg::Constant(_))) = self.source(one)
                && self.known(other).constant().is_none()
            {
                let range = Interval::of(Op::Add, self.range(a), self.range(b));
                let sum = self.add(base, other);
                let sum = self.compute(Op::Add, sum, offset);
                return self.refine(sum, range);
            }
        }
        self.compute(Op::Add, a, b)
    }

    pub fn and(&mut self, a: Arg, b: impl Into<Arg>) -> Arg {
        self.compute(Op::And, a, b)
    }

    /// Constants are moved outwards, so that a chain of masks applies only one.
    pub fn and_masks(&mut self, a: Arg, b: Arg) -> Arg {
        let mut constant = -1;
        let mut result = Arg::Constant(-1);
        for mut operand in [a, b] {
            if let Some(Key::Compute(Op::And, base, Arg::Constant(bits))) = self.source(operand) {
                constant &= bits;
                operand = base;
            }
            result = self.and(result, operand);
        }
        self.and(result, constant)
    }

    pub fn or(&mut self, a: Arg, b: impl Into<Arg>) -> Arg {
        self.compute(Op::Or, a, b)
    }

    pub fn unary(&mut self, op: Op, a: Arg) -> Arg {
        self.compute(op, a, Arg::ZERO)
    }

    /// Logical negation of an operand that is 0 or 1.
    pub fn not(&mut self, a: Arg) -> Arg {
        match self.source(self.known(a)) {
            Some(Key::Compute(Op::Equal, a, b)) => self.compute(Op::NotEqual, a, b),
            Some(Key::Compute(Op::NotEqual, a, b)) => self.compute(Op::Equal, a, b),
            Some(Key::Compute(Op::Less, a, b)) => self.compute(Op::AtMost, b, a),
            Some(Key::Compute(Op::AtMost, a, b)) => self.compute(Op::Less, b, a),
            _ => self.compute(Op::Xor, a, 1),
        }
    }

    pub fn is_within(&mut self, a: Arg, wanted: Interval) -> Arg {
        let range = self.range(a);
        match range.meet(wanted) {
            None => Arg::ZERO,
            Some(met) if met == range => Arg::ONE,
            Some(met) if met.low == met.high => self.compute(Op::Equal, a, met.low),
            Some(met) if met.low == range.low => self.compute(Op::AtMost, a, met.high),
            Some(met) if met.high == range.high => self.compute(Op::AtMost, met.low.into(), a),
            Some(met) => {
                let offset = self.compute(Op::Subtract, a, met.low);
                self.compute(Op::Below, offset, met.wide_size() as i64)
            }
        }
    }

    /// The bit of `word` at `index` modulo 64.
    pub fn bit(&mut self, word: Arg, index: Arg) -> Arg {
        let shifted = self.compute(Op::ShiftRight, word, index);
        self.and(shifted, 1)
    }

    pub fn select(&mut self, test: Arg, a: Arg, b: Arg) -> Arg {
        match (self.known(test), self.known(a), self.known(b)) {
            (Arg::Constant(0), _, b) => b,
            (Arg::Constant(_), a, _) => a,
            (_, a, b) if a == b => a,
            (test, Arg::ONE, Arg::ZERO) if self.is_boolean(test) => test,
            (test, a, b) => {
                let range = self.range(a).join(self.range(b));
                self.reuse_or_emit(Key::Select(test, a, b), range, |to| Instruction::Select {
                    to,
                    test,
                    a,
                    b,
                })
            }
        }
    }

    /// Folds a constant index into the base, so that equal addresses have equal keys.
    fn normalise(&self, at: Address) -> Address {
        match self.known(at.index) {
            Arg::Constant(index @ 0..0x100_0000) if !at.is_byte => Address::at(at.base + index as u32),
            index => Address { index, ..at },
        }
    }

    pub fn load(&mut self, at: Address, range: Interval) -> Arg {
        let at = self.normalise(at);
        self.reuse_or_emit(Key::Load(at, Some(self.epoch)), range, |to| Instruction::Load { to, at })
    }

    pub fn load_constant(&mut self, at: Address, range: Interval) -> Arg {
        self.reuse_or_emit(Key::Load(at, None), range, |to| Instruction::Load { to, at })
    }

    pub fn store(&mut self, at: Address, value: Arg) {
        let at = self.normalise(at);
        self.push(Instruction::Store { at, value });
        self.forget_memory();
        self.remember(Key::Load(at, Some(self.epoch)), value);
    }
}
