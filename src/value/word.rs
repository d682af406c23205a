//! A value in eight bytes.

/// A NaN-boxed value. Ints within ±2^51 are stored as themselves. A float is stored
/// as its bits plus 2^51. No value is NaN or infinite, and the offset makes those unused bit patterns
/// line up with the small ints and with the tags of the other types.
///
/// Equal bits mean equal values. Unequal bits mean unequal values too, unless a float is
/// involved, since `1` equals `1.0`: see [`Heap::equal`](super::Heap::equal).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Word(u64);

const SHIFT: u64 = 1 << 51;
const BOOL: u64 = 0x7FF8;
const NOTHING: u64 = 0x7FF9;
const SYMBOL: u64 = 0x7FFA;
const STRING: u64 = 0x7FFB;
const BIG_INT: u64 = 0x7FFC;
const FACT: u64 = 0x7FFD;
const LIST: u64 = 0x7FFE;

/// A [`Word`], unpacked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum View<'h> {
    Int(i64),
    Float(f64),
    Bool(bool),
    Symbol(&'h str),
    String(&'h str),
    List(&'h [Word]),
    /// The kind, its name as a symbol, and the fields.
    Fact(super::KindId, Word, &'h [Word]),
    Nothing,
}

/// The top 16 bits of a word whose value is in the heap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub(super) enum Tag {
    Symbol = SYMBOL,
    String = STRING,
    BigInt = BIG_INT,
    Fact = FACT,
    List = LIST,
}

impl Word {
    pub const FALSE: Self = Self(BOOL << 48);
    pub const TRUE: Self = Self(BOOL << 48 | 1);
    /// The "no value" of an aggregate over nothing. It is never stored in a fact.
    pub const NOTHING: Self = Self(NOTHING << 48);

    /// A float's word is its bits plus this.
    pub const FLOAT_OFFSET: u64 = SHIFT;
    /// A fact's word is its index in the heap plus this.
    pub const FACT_TAG: u64 = FACT << 48;

    /// Undoes [`Word::bits`].
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub fn bool(value: bool) -> Self {
        Self(Self::FALSE.0 | u64::from(value))
    }

    #[inline]
    pub fn small(value: i64) -> Option<Self> {
        let word = Self(value as u64);
        word.as_small().map(|_| word)
    }

    /// A row, a count or an index, which is always small.
    #[inline]
    pub const fn index(value: usize) -> Self {
        Self(value as u64)
    }

    #[inline]
    pub fn as_index(self) -> usize {
        self.0 as usize
    }

    /// A time tag, a count of steps or a total, which may be too large for a 32-bit `usize`.
    #[inline]
    pub const fn counter(value: u64) -> Self {
        Self(value)
    }

    #[inline]
    pub fn as_counter(self) -> u64 {
        self.0
    }

    /// `None` for NaN and the infinities. `-0.0` becomes `0.0`.
    #[inline]
    pub fn float(value: f64) -> Option<Self> {
        value.is_finite().then(|| Self((value + 0.0).to_bits().wrapping_add(SHIFT)))
    }

    #[inline]
    pub fn as_small(self) -> Option<i64> {
        (self.0.wrapping_add(SHIFT) < 2 * SHIFT).then_some(self.0 as i64)
    }

    #[inline]
    pub fn as_float(self) -> Option<f64> {
        Some(f64::from_bits(self.0.wrapping_sub(SHIFT))).filter(|float| float.is_finite())
    }

    /// Two plain words are equal only if their bits are. All but floats and lists are plain.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.as_small().is_some() || (BOOL..LIST).contains(&(self.0 >> 48))
    }

    #[inline]
    pub fn is_symbol(self) -> bool {
        self.0 >> 48 == SYMBOL
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    pub(super) fn boxed(tag: Tag, index: u32) -> Self {
        Self((tag as u64) << 48 | u64::from(index))
    }

    /// Where in the heap the value is, if it is there.
    #[inline]
    pub(super) fn heap_index(self) -> Option<usize> {
        (SYMBOL..=LIST).contains(&(self.0 >> 48)).then_some(self.0 as u32 as usize)
    }
}

/// The int that equals `float`, if one does.
#[inline]
pub(crate) fn whole(float: f64) -> Option<i64> {
    let int = float as i64;
    (int as f64 == float && int != i64::MAX).then_some(int)
}
