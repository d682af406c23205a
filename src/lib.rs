//! A forward-chaining production system: a database of facts, rules that change it, and a
//! control strategy that picks which rule fires.
//!
//! A [`Loader`] reads `.rules` files of three sorts. What it gives never changes, and can be
//! shared between threads; the state of a run is apart.
//!
//! | File | Loaded | Running |
//! | --- | --- | --- |
//! | a program | [`Program`] | [`Engine`] |
//! | a game, in which players pick among some of the rules | [`Game`] | [`Position`] |
//! | a policy, which does the picking | [`Policy`] | [`Player`], [`Match`] |
//!
//! ```
//! use gatta::{Engine, Loader};
//!
//! let text = "
//!     fact number(n: int)
//!     init { number(3) }
//!     rule count_down { when number(?n), ?n > 0 then assert number(?n - 1) }
//! ";
//! let mut engine = Engine::new(&Loader::new().file("count.rules", text).program("count.rules")?)?;
//! engine.run()?;
//! assert_eq!(engine.facts()[0].to_string(), "number(0)");
//! # Ok::<(), gatta::Error>(())
//! ```
//!
//! The library never prints, and no input makes it panic or run for ever: see [`Error`] and [`Limits`].

// In a browser there is no command line, so what only that uses is left over.
#![cfg_attr(browser, allow(dead_code, unused_imports))]

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

#[cfg(feature = "cli")]
mod analysis;
mod arena;
#[cfg(all(feature = "cli", not(browser)))]
mod cli;
mod compile;
mod data;
mod engine;
mod eval;
mod flat;
mod game;
#[cfg(all(feature = "cli", not(browser)))]
mod gomocup;
mod hooks;
mod inspect;
mod learn;
mod lint;
mod load;
#[cfg(all(feature = "cli", not(browser)))]
mod lsp;
mod memory;
#[cfg(all(feature = "cli", not(browser)))]
mod play;
mod policy;
mod saved;
mod search;
mod source;
#[cfg(feature = "studio")]
mod studio;
mod syntax;
mod testing;
mod value;

pub use arena::{GameRecord, Match, Measure, Report, Tally};
#[cfg(all(feature = "cli", not(browser)))]
#[doc(hidden)]
pub use cli::{main as run_command_line, main_hosted as run_hosted_command_line};
pub use compile::{MatcherKind as Matcher, Parameter, Strategy};
pub use engine::{
    Change, Engine, Event, Field, Firing, Options, Pattern, Program, Prompt, Signature, Stop, ValueType,
};
pub use eval::{AnswerType, Cancel, Limits};
pub use game::{Game, Outcome, Position, PossibleFacts};
pub use hooks::{Context, GameHook, Hook, Turn};
pub use inspect::{
    Agenda, AgendaEntry, Cause, Criterion, DecidedBy, Derivation, Explanation, Finding, FindingKind, Guess,
    History, LineEnding, MoveExplanation, Reason, ReasonKind, Removal, SearchLine, SearchSummary, Term,
    TermKind, TieBreak, Why, WhyNot,
};
pub use load::{Loader, Warning};
pub use policy::{Agent, Decision, Player, Policy};
pub use search::{PuzzleStrategy, Solution, Solver};
pub use source::{Diagnostic, Error, ErrorKind, Location};
#[cfg(all(feature = "site", browser))]
#[doc(hidden)]
pub use studio::site;
pub use testing::TestResult;
pub use value::{Fact, Value};
