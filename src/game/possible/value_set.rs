//! A superset of the values that a variable or a field can have.

use indexmap::IndexSet;

use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::{Heap, Type, View, Word};

/// The most values that are listed one by one.
pub(super) const MAX_LISTED: usize = 4_096;

/// The ends of a range, where `i64::MIN` and `i64::MAX` stand for no bound.
pub(super) type Bounds = (i64, i64);

#[derive(Debug, Clone, PartialEq)]
pub(super) enum ValueSet {
    /// It holds no float and no big int.
    Listed(IndexSet<Word>),
    /// Whole numbers, too many to list.
    Ints(Bounds),
    Any,
}

impl ValueSet {
    pub fn empty() -> Self {
        Self::Listed(IndexSet::new())
    }

    pub fn of_word(word: Word, heap: &Heap) -> Self {
        match heap.view(word) {
            View::Nothing => Self::empty(),
            View::Int(int) => Self::between(int, int),
            View::Float(_) => Self::Any,
            _ => Self::Listed(IndexSet::from([word])),
        }
    }

    pub fn of_type(ty: &Type) -> Self {
        match ty {
            Type::Bool => Self::Listed(IndexSet::from([Word::FALSE, Word::TRUE])),
            Type::Int => Self::Ints((i64::MIN, i64::MAX)),
            Type::Range(low, high) => Self::between(*low, *high),
            Type::Enum(declared) => Self::Listed(declared.members.iter().copied().collect()),
            _ => Self::Any,
        }
    }

    pub fn between(low: i64, high: i64) -> Self {
        if low > high {
            return Self::empty();
        }
        let are_small = Word::small(low).is_some() && Word::small(high).is_some();
        if are_small && high - low < MAX_LISTED as i64 {
            return Self::Listed((low..=high).filter_map(Word::small).collect());
        }
        Self::Ints((low, high))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Listed(words) if words.is_empty())
    }

    /// `None` unless it holds some ints, and nothing else.
    pub fn bounds(&self) -> Option<Bounds> {
        match self {
            Self::Listed(words) => {
                let ints: Vec<i64> = words.iter().map(|word| word.as_small()).collect::<Option<_>>()?;
                Some((*ints.iter().min()?, *ints.iter().max()?))
            }
            Self::Ints(bounds) => Some(*bounds),
            Self::Any => None,
        }
    }

    pub fn add(&mut self, other: &Self) {
        if other.is_empty() {
            return;
        }
        if self.is_empty() {
            *self = other.clone();
            return;
        }
        if let (Self::Listed(own), Self::Listed(more)) = (&mut *self, other) {
            own.extend(more);
            if own.len() <= MAX_LISTED {
                return;
            }
        }
        *self = match (self.bounds(), other.bounds()) {
            (Some(a), Some(b)) => Self::Ints((a.0.min(b.0), a.1.max(b.1))),
            _ => Self::Any,
        };
    }

    pub fn intersection(self, other: &Self) -> Self {
        match (self, other) {
            (own, Self::Any) => own,
            (Self::Any, _) => other.clone(),
            (Self::Ints(a), Self::Ints(b)) => Self::between(a.0.max(b.0), a.1.min(b.1)),
            (own @ Self::Ints(_), Self::Listed(_)) => other.clone().intersection(&own),
            (Self::Listed(mut words), _) => {
                words.retain(|&word| other.may_hold(word));
                Self::Listed(words)
            }
        }
    }

    fn may_hold(&self, word: Word) -> bool {
        match self {
            // Lists with different words can be equal, as `[1]` and `[1.0]` are.
            Self::Listed(words) => words.contains(&word) || !(is_atom(word) || words.is_empty()),
            Self::Ints((low, high)) => word.as_small().is_some_and(|int| (*low..=*high).contains(&int)),
            Self::Any => true,
        }
    }

    /// Those of its values that can stand in this relation to one of `other`.
    pub fn compared(self, comparison: Comparison, other: &Self) -> Self {
        if comparison == Comparison::Equal {
            return self.intersection(other);
        }
        let (Some(_), Some((low, high))) = (self.bounds(), other.bounds()) else { return self };
        let allowed = match comparison {
            Comparison::Less => (i64::MIN, sum(high, -1, i64::MAX)),
            Comparison::AtMost => (i64::MIN, high),
            Comparison::Greater => (sum(low, 1, i64::MIN), i64::MAX),
            Comparison::AtLeast => (low, i64::MAX),
            Comparison::Equal | Comparison::NotEqual => return self,
        };
        self.intersection(&Self::Ints(allowed))
    }

    /// Adds `other`, and gives up any bound that has moved, so that a counter does not grow for ever.
    pub fn widen(&mut self, other: &Self) {
        let before = self.clone();
        self.add(other);
        if *self == before || before.is_empty() {
            return;
        }
        if let (Some(old), Some(new)) = (before.bounds(), self.bounds()) {
            let low = if new.0 < old.0 { i64::MIN } else { old.0 };
            let high = if new.1 > old.1 { i64::MAX } else { old.1 };
            *self = Self::between(low, high);
        } else if !matches!(self, Self::Listed(words) if words.iter().all(|word| word.is_symbol())) {
            *self = Self::Any;
        }
    }

    pub fn arithmetic(&self, operator: Arithmetic, other: &Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::empty();
        }
        let (Some(a), Some(b)) = (self.bounds(), other.bounds()) else { return Self::Any };
        if let Some(exact) = self.pairwise(operator, other) {
            return exact;
        }
        match operator {
            Arithmetic::Add => Self::between(sum(a.0, b.0, i64::MIN), sum(a.1, b.1, i64::MAX)),
            Arithmetic::Subtract => {
                Self::between(sum(a.0, negated(b.1), i64::MIN), sum(a.1, negated(b.0), i64::MAX))
            }
            Arithmetic::Multiply => {
                let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(x, y)| product(x, y));
                Self::between(
                    corners.into_iter().fold(i64::MAX, i64::min),
                    corners.into_iter().fold(i64::MIN, i64::max),
                )
            }
            Arithmetic::Remainder if b.0 > 0 => Self::between(0, sum(b.1, -1, i64::MAX)),
            _ => Self::Any,
        }
    }

    /// Keeps the gaps in a few ints, such as bets of 10, 20 and 50.
    fn pairwise(&self, operator: Arithmetic, other: &Self) -> Option<Self> {
        let (Self::Listed(left), Self::Listed(right)) = (self, other) else { return None };
        if left.len() * right.len() > MAX_LISTED {
            return None;
        }
        let mut results = IndexSet::new();
        for a in left {
            for b in right {
                let a = a.as_small()?;
                let b = b.as_small()?;
                results.insert(Word::small(match operator {
                    Arithmetic::Add => a + b,
                    Arithmetic::Subtract => a - b,
                    Arithmetic::Multiply => a.checked_mul(b)?,
                    Arithmetic::Power => a.checked_pow(b.try_into().ok()?)?,
                    Arithmetic::Divide | Arithmetic::Remainder => return None,
                })?);
            }
        }
        Some(Self::Listed(results))
    }
}

fn is_atom(word: Word) -> bool {
    word.as_small().is_some() || word.is_symbol() || word == Word::TRUE || word == Word::FALSE
}

/// The sum of two lower bounds, or of two upper ones. `unbounded` is what stands for none on that side.
pub(super) fn sum(a: i64, b: i64, unbounded: i64) -> i64 {
    if a == unbounded || b == unbounded { unbounded } else { a.saturating_add(b) }
}

fn negated(bound: i64) -> i64 {
    if bound == i64::MAX { i64::MIN } else { bound.saturating_neg() }
}

fn product(a: i64, b: i64) -> i64 {
    if a == -1 || b == -1 { negated(if a == -1 { b } else { a }) } else { a.saturating_mul(b) }
}

/// Every way to take one item from each list, in order.
pub(super) fn combinations<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    let mut all = vec![Vec::new()];
    for list in lists {
        let mut longer = Vec::new();
        for start in &all {
            for item in list {
                longer.push([start.as_slice(), std::slice::from_ref(item)].concat());
            }
        }
        all = longer;
    }
    all
}

/// How many [`combinations`] there are.
pub(super) fn count_combinations<T>(lists: &[Vec<T>]) -> usize {
    lists.iter().fold(1, |count, list| count.saturating_mul(list.len()))
}
