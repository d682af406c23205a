//! The conflict-resolution strategies, and their names.

use std::fmt;
use std::str::FromStr;

use super::choice::one_of;
use crate::source::{Error, ErrorKind};

/// Which activation goes first, among those of the highest priority.
///
/// ```
/// use gatta::{Engine, Loader, Options, Strategy};
///
/// let text = "fact n(n)  init { n(1), n(2) }  rule show { when n(?n) then print ?n }";
/// let program = Loader::new().file("show.rules", text).program("show.rules")?;
/// for (strategy, output) in [(Strategy::Lex, ["2", "1"]), ("order".parse()?, ["1", "2"])] {
///     let mut engine = Engine::with_options(&program, Options::new().strategy(strategy))?;
///     engine.run()?;
///     assert_eq!(engine.take_output(), output);
/// }
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// The one with the newest facts, then the more specific rule.
    #[default]
    Lex,
    /// The one whose first pattern matched the newest fact, then as `Lex`.
    Mea,
    /// The one that began to hold last, then as `Lex`.
    Depth,
    /// The one that began to hold first, then as `Order`.
    Breadth,
    /// The least specific rule, then as `Lex`.
    Simplicity,
    /// The most specific rule, then as `Lex`.
    Complexity,
    /// The rule written first, then match order.
    Order,
    /// Any, drawn uniformly.
    Random,
}

impl Strategy {
    pub(crate) const NAMED: [(&str, Self); 8] = [
        ("lex", Self::Lex),
        ("mea", Self::Mea),
        ("depth", Self::Depth),
        ("breadth", Self::Breadth),
        ("simplicity", Self::Simplicity),
        ("complexity", Self::Complexity),
        ("order", Self::Order),
        ("random", Self::Random),
    ];

    /// Whether it compares the cycles in which activations began to hold.
    pub(crate) fn uses_births(self) -> bool {
        matches!(self, Self::Depth | Self::Breadth)
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        one_of(name, "strategy", &Self::NAMED).map_err(|unknown| unknown.into_error(ErrorKind::Usage))
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = Self::NAMED.iter().find(|(_, strategy)| strategy == self);
        f.write_str(entry.map_or("", |(name, _)| name))
    }
}
