//! Random conditions and expressions. Every variable in scope is a small whole number.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// Writes rules at random. Values are few, so that joins meet and facts come back.
pub struct Writer {
    random: Pcg64,
    names: usize,
    /// The variables that are bound here.
    pub scope: Vec<String>,
    /// The kinds that a pattern may match, and those that may be negated or aggregated.
    pub kinds: Vec<&'static str>,
    pub negatable: Vec<&'static str>,
    /// Whether the queries and functions are declared yet.
    pub may_call: bool,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        let (scope, kinds, negatable) = Default::default();
        Self { random: Pcg64::seed_from_u64(seed), names: 0, scope, kinds, negatable, may_call: false }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.random.next_u64() % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// From one to `most` items, with commas between.
    pub fn some(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        (0..=self.below(most)).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("?v{}", self.names)
    }

    pub fn bind(&mut self) -> String {
        let name = self.name();
        self.scope.push(name.clone());
        name
    }

    /// Writes something whose variables stay inside it.
    pub fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.clone();
        let text = write(self);
        self.scope = outer;
        text
    }

    fn negated(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = std::mem::replace(&mut self.kinds, self.negatable.clone());
        let text = self.scoped(write);
        self.kinds = outer;
        text
    }

    pub fn atom(&mut self) -> String {
        if self.scope.is_empty() || self.one_in(5) {
            return self.pick(&["0", "1", "2", "3", "0", "1", "2", "1.0", "2.0"]).into();
        }
        self.pick(&self.scope.clone())
    }

    pub fn expression(&mut self) -> String {
        let x = self.atom();
        let y = self.atom();
        let z = self.atom();
        match self.below(9) {
            0 => format!("{x} + 1"),
            1 => format!("{x} - {y}"),
            2 => format!("{x} + {y} * {z}"),
            3 => format!("2 * {x} - 1"),
            4 => format!("3 - {x}"),
            _ => x,
        }
    }

    fn field(&mut self) -> String {
        match self.below(if self.scope.is_empty() { 6 } else { 10 }) {
            0..=3 => self.bind(),
            4 => "_".into(),
            5..=7 => self.atom(),
            _ => self.expression(),
        }
    }

    pub fn pattern_of(&mut self, kind: &str) -> String {
        let first = self.field();
        match kind {
            "c" | "e" => format!("{kind}({first})"),
            "m" => format!("m({first}, {})", self.pick(&["red", "green", "blue", "_"])),
            "l" => format!("l([{first}, {}], _)", self.field()),
            _ => format!("{kind}({first}, {})", self.field()),
        }
    }

    pub fn pattern(&mut self) -> String {
        let kind = self.pick(&self.kinds.clone());
        self.pattern_of(kind)
    }

    /// A pattern that binds a variable, and perhaps one more condition.
    pub fn source(&mut self, depth: usize) -> String {
        let kind = self.pick(&["a", "b", *self.kinds.iter().find(|kind| **kind == "d").unwrap_or(&"a")]);
        let other = self.field();
        let new = self.bind();
        let pattern = if other.contains(' ') || self.one_in(2) {
            format!("{kind}({other}, {new})")
        } else {
            format!("{kind}({new}, {other})")
        };
        if self.one_in(3) { format!("{pattern}, {}", self.condition(depth)) } else { pattern }
    }

    pub fn aggregate(&mut self, depth: usize) -> String {
        self.negated(|w| {
            let source = w.source(depth);
            let item = w.expression();
            match w.pick(&["count", "count", "sum", "min", "max", "first", "mean"]) {
                "count" => format!("count({source})"),
                "mean" => format!("floor(mean({item} for {source}))"),
                name => format!("{name}({item} for {source})"),
            }
        })
    }

    pub fn conditions(&mut self, most: usize, depth: usize) -> String {
        self.some(most, |w| w.condition(depth))
    }

    pub fn condition(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 6 } else { 11 }) {
            0..=3 => self.pattern(),
            4 => self.test(),
            5 => self.binding(),
            _ => self.compound(depth - 1),
        }
    }

    fn test(&mut self) -> String {
        let x = self.atom();
        let y = self.expression();
        match self.below(40) {
            0 => format!("6 / {x} > {y}"),
            1..=8 => format!("{x} != 0, 6 / {x} > {y}"),
            9..=11 => format!("not c({x}), 6 / ({x} - 1) != {y}"),
            12..=15 => format!("{y} in [0, 1.0, 3]"),
            _ => format!("{x} {} {y}", self.pick(&["==", "==", "!=", "!=", "<", "<=", ">="])),
        }
    }

    fn binding(&mut self) -> String {
        if self.one_in(4) {
            return self.taking_apart();
        }
        let x = self.atom();
        let y = self.expression();
        match self.below(7) {
            0 => format!("{} in 0..=2", self.bind()),
            1 => format!("{} in 0..=floor({x}) % 3", self.bind()),
            2 => format!("{} in [2, 0, 2.0, 1, 0]", self.bind()),
            3 => format!("{} in [{x}, {y}]", self.bind()),
            4 => format!("[{}, {}] in STEPS", self.bind(), self.bind()),
            5 => format!("let [{}, _] = [{y}, {x}]", self.bind()),
            _ => format!("let {} = {y}", self.bind()),
        }
    }

    fn compound(&mut self, depth: usize) -> String {
        match self.below(if self.may_call { 15 } else { 11 }) {
            0..=2 => self.negated(|w| format!("not {}", w.pattern())),
            3 => self.negated(|w| format!("not {{ {} }}", w.conditions(2, depth))),
            4 => self.scoped(|w| format!("exists {{ {} }}", w.conditions(2, depth))),
            5 => self.negated(|w| {
                let range = if w.one_in(2) { w.source(0) } else { format!("{} in 0..=1", w.bind()) };
                format!("{{ forall {range} => {{ {} }} }}", w.condition(depth))
            }),
            6 | 7 => self.alternatives(depth),
            8 => format!("{} {} {}", self.aggregate(depth), self.pick(&["==", "<", ">="]), self.atom()),
            9 => {
                let value = self.aggregate(depth);
                let default = self.pick(&["", " otherwise 0"]);
                format!("let {} = {value}{default}", self.bind())
            }
            10 => {
                let list = self.negated(|w| {
                    let source = w.source(depth);
                    format!("collect({} for {source})", w.atom())
                });
                format!("{} in {list}", self.bind())
            }
            11 => self.pattern_of("linked"),
            12 => self.negated(|w| format!("not {}", w.pattern_of("linked"))),
            13 => format!("tally({}) >= {}", self.atom(), self.atom()),
            _ => {
                let argument = self.atom();
                format!("let {} = lookup({argument})", self.bind())
            }
        }
    }

    /// An `or` whose branches bind one variable in common, or none.
    fn alternatives(&mut self, depth: usize) -> String {
        let shared = self.one_in(2).then(|| self.name());
        let mut branch = || {
            self.scoped(|w| {
                let Some(shared) = &shared else { return w.conditions(2, depth) };
                let head = w.pick(&["a(@, _)", "b(_, @)", "c(@)", "@ in [1.0, 0]"]).replace('@', shared);
                w.scope.push(shared.clone());
                if w.one_in(2) { head } else { format!("{head}, {}", w.condition(depth)) }
            })
        };
        let text = format!("({{ {} }} or {{ {} }})", branch(), branch());
        self.scope.extend(shared);
        text
    }
}
