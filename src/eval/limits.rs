//! The limits that keep any program from hanging or filling memory.

use super::Fault;
use super::headroom::system_limit;
use crate::syntax::MAX_NESTING;

/// How far a program may go before it is stopped. All are on by default.
///
/// ```
/// let mut limits = gatta::Limits::default();
/// limits.firings = 1_000;
/// let loader = gatta::Loader::new().limits(limits);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Firings in one run, one settling of a move, or one decision.
    pub firings: u64,
    /// Rows tried, calls made and items built in one cycle.
    pub steps: u64,
    /// Calls of functions and actions that are under way at once.
    pub recursion: usize,
    /// Items in a list, or bytes in a string.
    pub length: usize,
    /// Facts in memory; also, activations that wait to fire.
    pub facts: usize,
    /// Megabytes of facts, matches, values, caches and search tables, in one run or one player.
    /// On Linux a run also stops a little short of what the system allows, and by default only there.
    pub memory: usize,
    /// Moves in one game, counting chance's.
    pub moves: usize,
    /// Positions that one search visits, unless it is timed.
    pub nodes: u64,
    /// Megabytes in a file that is read. More than 1,300 counts as 1,300.
    pub file_size: usize,
    /// Brackets and operators inside each other, in a rule file. More than 2,000 counts as 2,000.
    pub nesting: usize,
    /// Files that `use` each other, in a chain. More than 2,000 counts as 2,000.
    pub use_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            firings: 10_000_000,
            steps: 500_000_000,
            recursion: 100_000,
            length: 10_000_000,
            facts: 20_000_000,
            memory: usize::MAX,
            moves: 100_000,
            nodes: 20_000_000,
            file_size: 512,
            nesting: MAX_NESTING,
            use_depth: 100,
        }
    }
}

impl Limits {
    /// The loader's stack has room for so much nesting, or so long a chain of files.
    pub(crate) const MAX_LOAD_DEPTH: usize = 2_000;

    pub(crate) fn bytes(&self) -> usize {
        self.memory.saturating_mul(1 << 20)
    }

    /// The most bytes for one cache or search table. Several threads may each have one.
    pub(crate) fn room_for_a_cache(&self) -> usize {
        (self.bytes() / 3).min(system_limit() / 8)
    }

    pub(crate) fn check_memory(&self, bytes: usize) -> Result<(), Fault> {
        if bytes > self.bytes() {
            return Err(Fault::limit(format!("this needs more than {} MB of memory", self.memory), "memory"));
        }
        Ok(())
    }

    /// The name of a limit that is below its default, and that compiled code cannot enforce exactly.
    pub(crate) fn lowered_for_compiled_code(&self) -> Option<&'static str> {
        let default = Self::default();
        first_lowered([
            ("steps", self.steps < default.steps),
            ("recursion", self.recursion < default.recursion),
            ("length", self.length < default.length),
            ("facts", self.facts < default.facts),
        ])
    }

    /// The same for a hook, which counts neither steps nor firings.
    pub(crate) fn lowered_for_hooks(&self) -> Option<&'static str> {
        let default = Self::default();
        let counted = first_lowered([
            ("firings", self.firings < default.firings),
            ("moves", self.moves < default.moves),
        ]);
        counted.or(self.lowered_for_compiled_code())
    }
}

fn first_lowered<const N: usize>(limits: [(&'static str, bool); N]) -> Option<&'static str> {
    limits.into_iter().find(|&(_, is_lowered)| is_lowered).map(|(name, _)| name)
}
