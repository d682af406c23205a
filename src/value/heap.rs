//! Where symbols, strings, lists, facts and very large ints live, each stored once.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::word::Tag;
use super::{KindId, View, Word, mix};

/// Comparing and printing recurse over a value, so its depth is capped.
pub(crate) const MAX_VALUE_DEPTH: u16 = 200;

/// A value that the heap refused to make.
#[derive(Debug, Clone, Copy)]
pub(crate) enum TooLarge {
    Deep(u16),
    Long(usize),
}

#[derive(Clone)]
enum Content {
    Free,
    Int(i64),
    Text(Arc<str>),
    /// A list's items; or a fact's fields, then its kind's name, then its kind.
    Words(Arc<[Word]>),
}

#[derive(Clone)]
struct Item {
    tag: Tag,
    content: Content,
    /// Depends only on the contents, so it is the same in every heap and release, and for `[1]` and `[1.0]`.
    hash: u64,
    /// The items and bytes that printing it would visit.
    size: u32,
    depth: u16,
}

/// A hash-consing store: equal contents get the same [`Word`], so comparing two lists is usually
/// comparing two integers. Unreachable values are freed by mark and sweep.
///
/// A program's constants come first and are permanent, so they mean the same in every
/// engine that starts from a copy of its heap.
#[derive(Clone)]
pub(crate) struct Heap {
    items: Vec<Item>,
    indexes: HashTable<u32>,
    free: Vec<u32>,
    /// How many of the first items are never freed.
    permanent: usize,
    /// Roughly, in bytes.
    used: usize,
    used_after_sweep: usize,
    /// The limit on a list's items and a string's bytes.
    pub max_length: usize,
    /// By the symbol that names a kind. Exported facts carry them.
    pub(super) field_names: Arc<FxHashMap<Word, Arc<Vec<String>>>>,
}

impl Heap {
    pub fn new(max_length: usize) -> Self {
        let max_length = max_length.min(u32::MAX as usize);
        Self {
            items: Vec::new(),
            indexes: HashTable::new(),
            free: Vec::new(),
            permanent: 0,
            used: 0,
            used_after_sweep: 0,
            max_length,
            field_names: Arc::default(),
        }
    }

    #[inline]
    pub fn view(&self, word: Word) -> View<'_> {
        if let Some(int) = word.as_small() {
            return View::Int(int);
        }
        let Some(index) = word.heap_index() else {
            return match word.as_float() {
                Some(float) => View::Float(float),
                None if word == Word::NOTHING => View::Nothing,
                None => View::Bool(word == Word::TRUE),
            };
        };
        let item = &self.items[index];
        match (&item.content, item.tag) {
            (Content::Int(int), _) => View::Int(*int),
            (Content::Text(text), Tag::Symbol) => View::Symbol(text),
            (Content::Text(text), _) => View::String(text),
            (Content::Words(items), Tag::List) => View::List(items),
            (Content::Words(words), _) => match &words[..] {
                [fields @ .., name, kind] => View::Fact(KindId::new(kind.as_index()), *name, fields),
                _ => View::Nothing,
            },
            (Content::Free, _) => View::Nothing,
        }
    }

    #[inline]
    pub fn as_int(&self, word: Word) -> Option<i64> {
        match self.view(word) {
            View::Int(int) => Some(int),
            _ => None,
        }
    }

    pub fn as_number(&self, word: Word) -> Option<f64> {
        word.as_float().or_else(|| self.as_int(word).map(|int| int as f64))
    }

    /// The int that equals `word`, if one does.
    #[inline]
    pub fn as_whole(&self, word: Word) -> Option<i64> {
        self.as_int(word).or_else(|| word.as_float().and_then(super::whole))
    }

    #[inline]
    pub fn as_list(&self, word: Word) -> Option<&[Word]> {
        match self.view(word) {
            View::List(items) => Some(items),
            _ => None,
        }
    }

    /// The items of a list or the fields of a fact; nothing for other values.
    #[inline]
    pub fn parts(&self, word: Word) -> &[Word] {
        match self.view(word) {
            View::List(parts) | View::Fact(_, _, parts) => parts,
            _ => &[],
        }
    }

    /// The text of a symbol or a string; empty for other values.
    pub fn text(&self, word: Word) -> &str {
        match self.view(word) {
            View::Symbol(text) | View::String(text) => text,
            _ => "",
        }
    }

    /// Roughly the bytes that a copy takes outside the heap, where no part is shared.
    pub fn exported_size(&self, word: Word) -> usize {
        let Some(index) = word.heap_index() else { return 0 };
        let item = &self.items[index];
        let unit = if item.depth == 0 { 1 } else { 32 };
        item.size as usize * unit
    }

    /// A hash that equal values share, in any heap.
    #[inline]
    pub fn hash(&self, word: Word) -> u64 {
        if word.as_small().is_some() {
            return word.bits();
        }
        if let Some(index) = word.heap_index() {
            return self.items[index].hash;
        }
        match word.as_float().and_then(super::whole) {
            Some(int) => int as u64,
            None => word.bits(),
        }
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> Word {
        if let Some(word) = self.find_int(value) {
            return word;
        }
        self.add(Item {
            tag: Tag::BigInt,
            content: Content::Int(value),
            hash: value as u64,
            size: 1,
            depth: 0,
        })
    }

    /// This and the other `find_` methods add nothing. They give `None` for a value that is not here.
    #[inline]
    pub fn find_int(&self, value: i64) -> Option<Word> {
        let is_match = |content: &Content| matches!(content, Content::Int(int) if *int == value);
        Word::small(value).or_else(|| self.find(Tag::BigInt, value as u64, is_match))
    }

    pub fn symbol(&mut self, text: &str) -> Word {
        self.intern_text(Tag::Symbol, text)
    }

    pub fn find_symbol(&self, text: &str) -> Option<Word> {
        let text = normalised(text);
        self.find_text(Tag::Symbol, hash_of_text(Tag::Symbol, &text), &text)
    }

    pub fn find_string(&self, text: &str) -> Option<Word> {
        let text = normalised(text);
        self.find_text(Tag::String, hash_of_text(Tag::String, &text), &text)
    }

    pub fn find_list(&self, items: &[Word]) -> Option<Word> {
        self.find_words(Tag::List, self.hash_of_words(Tag::List, items), items)
    }

    pub fn find_fact(&self, kind: KindId, name: Word, fields: &[Word]) -> Option<Word> {
        let words = fact_words(kind, name, fields);
        self.find_words(Tag::Fact, self.hash_of_words(Tag::Fact, &words[..=fields.len()]), &words)
    }

    pub fn string(&mut self, text: &str) -> Result<Word, TooLarge> {
        if text.len() > self.max_length {
            return Err(TooLarge::Long(self.max_length));
        }
        Ok(self.intern_text(Tag::String, text))
    }

    pub fn list(&mut self, items: &[Word]) -> Result<Word, TooLarge> {
        self.intern_words(Tag::List, items, items)
    }

    pub fn fact(&mut self, kind: KindId, name: Word, fields: &[Word]) -> Result<Word, TooLarge> {
        let words = fact_words(kind, name, fields);
        // A kind's id depends on the order of declarations, so it is left out of the hash.
        self.intern_words(Tag::Fact, &words, &words[..=fields.len()])
    }

    /// Gives the names that exported facts of a kind will have for their fields.
    pub fn name_fields(&mut self, kind_name: Word, names: Vec<String>) {
        Arc::make_mut(&mut self.field_names).insert(kind_name, Arc::new(names));
    }

    fn intern_text(&mut self, tag: Tag, text: &str) -> Word {
        let text = normalised(text);
        let hash = hash_of_text(tag, &text);
        if let Some(word) = self.find_text(tag, hash, &text) {
            return word;
        }
        let size = text.len().clamp(1, u32::MAX as usize) as u32;
        self.add(Item { tag, content: Content::Text(Arc::from(&*text)), hash, size, depth: 0 })
    }

    #[inline]
    fn find_text(&self, tag: Tag, hash: u64, text: &str) -> Option<Word> {
        self.find(tag, hash, |content| matches!(content, Content::Text(known) if **known == *text))
    }

    #[inline]
    fn find_words(&self, tag: Tag, hash: u64, words: &[Word]) -> Option<Word> {
        self.find(tag, hash, |content| matches!(content, Content::Words(known) if **known == *words))
    }

    #[inline]
    fn hash_of_words(&self, tag: Tag, words: &[Word]) -> u64 {
        words.iter().fold(tag as u64, |hash, &word| mix(hash, self.hash(word)))
    }

    fn intern_words(&mut self, tag: Tag, words: &[Word], hashed: &[Word]) -> Result<Word, TooLarge> {
        let hash = self.hash_of_words(tag, hashed);
        if let Some(word) = self.find_words(tag, hash, words) {
            return Ok(word);
        }
        let mut size = 0;
        let mut depth = 0;
        for word in words {
            let inner =
                word.heap_index().map(|index| &self.items[index]).filter(|item| item.tag != Tag::Symbol);
            size = inner.map_or(1, |item| item.size.max(1) as usize).saturating_add(size);
            depth = depth.max(inner.map_or(0, |item| item.depth));
        }
        if size > self.max_length {
            return Err(TooLarge::Long(self.max_length));
        }
        if depth >= MAX_VALUE_DEPTH {
            return Err(TooLarge::Deep(MAX_VALUE_DEPTH));
        }
        Ok(self.add(Item {
            tag,
            content: Content::Words(words.into()),
            hash,
            size: size as u32,
            depth: depth + 1,
        }))
    }

    #[inline]
    fn find(&self, tag: Tag, hash: u64, is_match: impl Fn(&Content) -> bool) -> Option<Word> {
        let same = |&index: &u32| {
            let item = &self.items[index as usize];
            item.hash == hash && item.tag == tag && is_match(&item.content)
        };
        self.indexes.find(spread(hash), same).map(|&index| Word::boxed(tag, index))
    }

    fn add(&mut self, item: Item) -> Word {
        let tag = item.tag;
        let hash = item.hash;
        self.used += item.bytes();
        let index = self.free.pop().unwrap_or(self.items.len() as u32);
        match self.items.get_mut(index as usize) {
            Some(free) => *free = item,
            None => self.items.push(item),
        }
        let items = &self.items;
        self.indexes.insert_unique(spread(hash), index, |&index| spread(items[index as usize].hash));
        Word::boxed(tag, index)
    }

    /// Makes every present value permanent.
    pub fn freeze(&mut self) {
        self.permanent = self.items.len();
        self.used_after_sweep = self.used;
    }

    pub fn bytes_used(&self) -> usize {
        self.used
    }

    pub fn bytes_since_sweep(&self) -> usize {
        self.used - self.used_after_sweep
    }

    /// Whether enough was made since the last sweep to repay the cost of marking from `roots` words.
    #[inline]
    pub fn wants_sweep(&self, roots: usize) -> bool {
        self.used > 2 * self.used_after_sweep + 16 * roots + (4 << 20)
    }

    /// Frees all that is neither permanent nor reachable from `roots`.
    pub fn sweep(&mut self, roots: impl Iterator<Item = Word>) {
        let mut reached = vec![false; self.items.len()];
        let mut pending = Vec::new();
        for root in roots {
            pending.push(root);
            while let Some(word) = pending.pop() {
                if let Some(index) = word.heap_index()
                    && !std::mem::replace(&mut reached[index], true)
                    && let Content::Words(words) = &self.items[index].content
                {
                    pending.extend(words.iter());
                }
            }
        }
        let items = &mut self.items;
        let permanent = self.permanent;
        self.indexes.retain(|&mut index| {
            let keep = (index as usize) < permanent || reached[index as usize];
            if !keep {
                self.used -= items[index as usize].bytes();
                items[index as usize].content = Content::Free;
                self.free.push(index);
            }
            keep
        });
        self.used_after_sweep = self.used;
    }

    /// Copies a value from another heap. One of the two began as a copy of the other's constants.
    #[inline]
    pub fn import(&mut self, other: &Heap, word: Word) -> Result<Word, TooLarge> {
        if word.heap_index().is_none_or(|index| index < self.permanent.min(other.permanent)) {
            return Ok(word);
        }
        let parts =
            other.parts(word).iter().map(|&part| self.import(other, part)).collect::<Result<Vec<_>, _>>()?;
        match other.view(word) {
            View::Int(int) => Ok(self.int(int)),
            View::Symbol(text) => Ok(self.symbol(text)),
            View::String(text) => self.string(text),
            View::Fact(kind, name, _) => self.fact(kind, name, &parts),
            _ => self.list(&parts),
        }
    }
}

/// In Unicode's NFC, so that texts that look the same are equal.
#[inline]
fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

#[inline]
fn fact_words(kind: KindId, name: Word, fields: &[Word]) -> SmallVec<[Word; 8]> {
    let mut words = SmallVec::from_slice(fields);
    words.extend([name, Word::index(kind.index())]);
    words
}

fn hash_of_text(tag: Tag, text: &str) -> u64 {
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    let mut hash = mix(tag as u64, text.len() as u64);
    for &word in words {
        hash = mix(hash, u64::from_be_bytes(word));
    }
    if rest.is_empty() {
        return hash;
    }
    mix(hash, rest.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)))
}

/// A large int is its own hash, so the table needs its bits mixed.
#[inline]
fn spread(hash: u64) -> u64 {
    hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26)
}

impl Item {
    fn bytes(&self) -> usize {
        64 + match &self.content {
            Content::Text(text) => text.len(),
            Content::Words(words) => 8 * words.len(),
            Content::Free | Content::Int(_) => 0,
        }
    }
}
