//! The answer to `why`, as the library gives it.

use std::fmt;

use crate::source::Location;
use crate::value::{Fact, Value};

/// How a fact came to be, and what removed it if it is gone. It displays as the debugger's `why` does.
/// [`History::why`](crate::History::why) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Why {
    /// How the fact was last added.
    pub derivation: Derivation,
    /// `None` if the fact is still there.
    pub removal: Option<Removal>,
    pub(super) text: String,
}

/// A proof tree: a fact, what added it, and the derivations of the facts that this depended on.
/// [`History::why`](crate::History::why) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Derivation {
    /// The fact.
    pub fact: Fact,
    /// What added it.
    pub cause: Cause,
    /// The facts that the rule's patterns matched, and then those that its queries, functions and aggregates read.
    pub supports: Vec<Derivation>,
    /// The rule's `not` conditions, which held, as they are written.
    pub absences: Vec<String>,
    /// False if supports are left out, because they appear earlier in the tree or are too many or too deep.
    pub is_complete: bool,
}

/// What added or removed a fact. [`History::why`](crate::History::why) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Cause {
    /// A rule fired.
    #[non_exhaustive]
    Rule {
        /// The rule's name.
        name: String,
        /// Where the rule is written.
        location: Location,
        /// The [number](crate::Firing::number) of the firing.
        firing: u64,
        /// Each variable, with its `?`, and its value.
        bindings: Vec<(String, Value)>,
    },
    /// The `init` block that is written here.
    Init(Location),
    /// This part of a file of facts.
    File(Location),
    /// A call such as [`Engine::assert`](crate::Engine::assert).
    #[non_exhaustive]
    Caller {
        /// How many rules had fired by then.
        firings: u64,
    },
}

/// How a fact went. [`History::why`](crate::History::why) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Removal {
    /// It was retracted.
    Retracted(Cause),
    /// It became this other fact.
    Modified(Fact, Cause),
    /// It was derived, and lost its support.
    Withdrawn(Cause),
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
