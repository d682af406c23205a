//! What `random` picks.

use super::arithmetic::whole_number;
use super::{Fault, Machine};
use crate::value::Word;

impl Machine {
    pub(super) fn pick(&mut self, list: Word) -> Result<Word, Fault> {
        if list == Word::NOTHING {
            return Ok(list);
        }
        let count = self.items(list)?.len();
        let index =
            self.pick_index(count, |machine, index| machine.heap.hash(machine.heap.parts(list)[index]))?;
        Ok(self.heap.parts(list)[index])
    }

    /// Draws as `pick` would from the list of the range's ints.
    pub(super) fn pick_int(&mut self, low: Word, high: Word, is_inclusive: Word) -> Result<Word, Fault> {
        if low == Word::NOTHING || high == Word::NOTHING {
            return Ok(Word::NOTHING);
        }
        let low = whole_number(low, "a range", &self.heap)?;
        let high = whole_number(high, "a range", &self.heap)?;
        let count = i128::from(high) - i128::from(low) + i128::from(is_inclusive == Word::TRUE);
        let count =
            i64::try_from(count.max(0)).map_err(|_| Fault::new("this range is too long to pick from"))?;
        let index = match usize::try_from(count) {
            Ok(count) => self.pick_index(count, |_, index| (low + index as i64) as u64)? as i64,
            Err(_) => self.random.below_wide(count as u64) as i64,
        };
        Ok(self.heap.int(low + index))
    }

    /// `hash` identifies the item at an index.
    fn pick_index(&mut self, count: usize, hash: impl Fn(&Self, usize) -> u64) -> Result<usize, Fault> {
        if count == 0 {
            return Err(Fault::new("`random` cannot pick from an empty list"));
        }
        let Some(mut chooser) = self.chooser.take() else { return Ok(self.draw(count)) };
        let index = chooser.choose(count, |index| hash(self, index), &[]);
        self.chooser = Some(chooser);
        Ok(index)
    }
}
