//! The events that a listener is given.

use std::fmt;

use super::ConflictSet;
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
    pub(crate) signals: Vec<Signal>,
    /// The conflict set that it was selected from, if the sink asks for that.
    pub(crate) conflict_set: Option<ConflictSet>,
}

/// An action that changes no fact.
#[derive(Debug, Clone)]
pub(crate) struct Signal {
    /// Its keyword.
    pub action: &'static str,
    /// The move or the player that it names.
    pub subject: Option<Value>,
    /// Only a `score` has one.
    pub amount: Option<Value>,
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

/// As it would be written: `score place(1, 1) += 3`.
impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.action)?;
        if let Some(subject) = &self.subject {
            write!(f, " {subject}")?;
        }
        if let Some(amount) = &self.amount {
            write!(f, " += {amount}")?;
        }
        Ok(())
    }
}
