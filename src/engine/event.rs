//! The events that a listener is given.

#[cfg(feature = "cli")]
use super::ConflictSet;
#[cfg(feature = "cli")]
use super::signal::Signal;
use crate::source::Location;
use crate::value::{Fact, Value};

/// One thing that happened. Events are made only if there is a listener.
///
/// ```
/// use gatta::{Change, Engine, Event, Fact, Loader, Options};
///
/// let text = "fact n(n)  rule make { then assert n(1) }";
/// let program = Loader::new().file("make.rules", text).program("make.rules")?;
/// let (sender, events) = std::sync::mpsc::channel();
/// let options = Options::new().listener(move |event| sender.send(event.clone()).unwrap());
/// Engine::with_options(&program, options)?.run()?;
/// let Ok(Event::Fired(firing)) = events.try_recv() else { panic!("nothing fired") };
/// assert_eq!(firing.rule, "make");
/// assert_eq!(firing.changes, [Change::Added(Fact::new("n", [1]))]);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Event {
    /// An `init` block ran. It does not count as a firing, and its number is 0.
    Init(Firing),
    /// A rule fired.
    Fired(Firing),
    /// A move was played. Its number is 0, and the firings that settle it count from 1.
    Moved(Fact, Firing),
    /// A derived fact lost its support.
    Withdrawn(Fact),
    /// Facts changed with no rule firing: by a file, whose place is given; by the caller; or because a game began or ended.
    Changed(Vec<Change>, Option<Location>),
}

/// One run of a rule's actions. [`Event`] has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Firing {
    /// Its place in the run, the settling or the decision, from 1.
    pub number: u64,
    /// The rule's name.
    pub rule: String,
    /// The rule's `///` comment.
    pub doc: String,
    /// Where the rule is written.
    pub location: Location,
    /// Each variable, with its `?`, and its value.
    pub bindings: Vec<(String, Value)>,
    /// The facts that the rule's own patterns matched, in the order of the patterns.
    pub matched: Vec<Fact>,
    /// What it did to the facts, in order.
    pub changes: Vec<Change>,
    /// The lines that it printed.
    pub printed: Vec<String>,
    /// Its actions that change no fact, such as `score` and `win`, in order. `print` is not among them.
    #[cfg(feature = "cli")]
    pub(crate) signals: Vec<Signal>,
    /// The conflict set that it was selected from, if the sink asks for that.
    #[cfg(feature = "cli")]
    pub(crate) conflict_set: Option<ConflictSet>,
    /// For a player's move, that player's seat.
    #[cfg(feature = "cli")]
    pub(crate) mover: Option<usize>,
}

/// One change to the facts. [`Event`] has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// A fact was asserted or derived.
    Added(Fact),
    /// The first fact became the second.
    Modified(Fact, Fact),
    /// A fact was retracted.
    Removed(Fact),
}
