//! Keeps the trees of the latest texts. After each keystroke, an editor has the same files loaded several times.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::source::Source;
use crate::syntax::{Tree, parse_with_recovery};

/// How much text the trees that are kept may have in all. A tree is many times the size of its text.
const MAX_BYTES: usize = 1 << 20;

/// The entry that was used last comes first.
#[derive(Default)]
pub(crate) struct TreeCache(Mutex<VecDeque<Entry>>);

struct Entry {
    source: Arc<Source>,
    /// A tree's spans hold its file's number.
    file: u32,
    tree: Arc<Tree>,
}

impl TreeCache {
    pub fn parse(&self, source: &Arc<Source>, file: u32, max_depth: usize) -> Arc<Tree> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = {
            let mut entries = entries();
            let place =
                entries.iter().position(|entry| entry.file == file && entry.source.text == source.text);
            place.and_then(|place| entries.remove(place))
        };
        // The lock is not held here, so that a long file holds up no other thread.
        let tree = match known {
            Some(entry) => entry.tree,
            None => Arc::new(parse_with_recovery(source, file, max_depth)),
        };

        let mut entries = entries();
        entries.push_front(Entry { source: Arc::clone(source), file, tree: Arc::clone(&tree) });
        let mut bytes = 0;
        entries.retain(|entry| {
            let has_room = bytes < MAX_BYTES;
            bytes += entry.source.text.len();
            has_room
        });
        tree
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{MAX_NESTING, parse_file};

    #[test]
    fn a_tree_is_reused_only_for_the_same_text_and_is_what_the_parser_gives() {
        let cache = TreeCache::default();
        let text = include_str!("../../rules/gomoku/threats.rules");
        let parse = |text: &str, file| cache.parse(&Source::new("a", text), file, MAX_NESTING);
        let first = parse(text, 0);
        assert!(!Arc::ptr_eq(&first, &parse(text, 1)) && !Arc::ptr_eq(&first, &parse("const A = 1", 0)));
        assert!(Arc::ptr_eq(&first, &parse(text, 0)));
        let (plain, _) = parse_file(&Source::new("a", text), 0, MAX_NESTING);
        assert_eq!(format!("{plain:?}"), format!("{:?}", first.declarations));

        parse(&" ".repeat(MAX_BYTES), 0);
        assert!(!Arc::ptr_eq(&first, &parse(text, 0)));
    }
}
