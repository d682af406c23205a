//! The one order of all values.

use std::cmp::Ordering;

use super::{Heap, View, Word};

/// Exact, where converting the int to a float would round.
fn compare_mixed(int: i64, float: f64) -> Ordering {
    (int as f64).total_cmp(&float).then_with(|| i128::from(int).cmp(&(float as i128)))
}

impl Heap {
    #[inline(always)]
    pub fn equal(&self, a: Word, b: Word) -> bool {
        a == b || !(a.is_plain() && b.is_plain()) && self.compare_views(a, b).is_eq()
    }

    #[inline]
    pub fn compare(&self, a: Word, b: Word) -> Ordering {
        match (a.as_small(), b.as_small()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ if a == b => Ordering::Equal,
            _ => self.compare_views(a, b),
        }
    }

    /// Item by item; a prefix comes first.
    #[inline]
    pub fn compare_all(&self, a: &[Word], b: &[Word]) -> Ordering {
        let mut orders = a.iter().zip(b).map(|(&a, &b)| self.compare(a, b));
        orders.find(|order| order.is_ne()).unwrap_or_else(|| a.len().cmp(&b.len()))
    }

    #[inline(never)]
    fn compare_views(&self, a: Word, b: Word) -> Ordering {
        match (self.view(a), self.view(b)) {
            (View::Int(a), View::Int(b)) => a.cmp(&b),
            (View::Float(a), View::Float(b)) => a.total_cmp(&b),
            (View::Int(a), View::Float(b)) => compare_mixed(a, b),
            (View::Float(a), View::Int(b)) => compare_mixed(b, a).reverse(),
            (View::Bool(a), View::Bool(b)) => a.cmp(&b),
            (View::Symbol(a), View::Symbol(b)) | (View::String(a), View::String(b)) => a.cmp(b),
            (View::List(a), View::List(b)) => self.compare_all(a, b),
            (View::Fact(kind_a, name_a, a), View::Fact(kind_b, name_b, b)) => {
                self.compare(name_a, name_b).then(kind_a.cmp(&kind_b)).then_with(|| self.compare_all(a, b))
            }
            (a, b) => rank(a).cmp(&rank(b)),
        }
    }
}

fn rank(view: View) -> u8 {
    match view {
        View::Int(_) | View::Float(_) => 0,
        View::Bool(_) => 1,
        View::Symbol(_) => 2,
        View::String(_) => 3,
        View::List(_) => 4,
        View::Fact(..) => 5,
        View::Nothing => 6,
    }
}
