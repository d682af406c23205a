//! The flags that commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use encoding_rs::Encoding;

use super::files::{Recorder, reading};
use super::output::{note, warn};
use super::pbrain;
use crate::engine::{EventSink, Listener};
use crate::game::{Setup, seeds};
use crate::load::setting;
use crate::source::{Error, MOST_MEGABYTES, ReadOptions, Result, Source};
use crate::{Game, Limits, Loader, Matcher, Policy, Position};

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub(super) struct Shared {
    /// Override a `param` of the program or game
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// The seed of every random draw [default: a new one, which is reported]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// The most threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,
    /// `lazy`, or `naive`, which is the slow definition
    #[arg(long, global = true, value_name = "NAME", default_value = "lazy", value_parser = named::<Matcher>)]
    matcher: Matcher,
    /// Use the rules even where they have a native twin
    #[arg(long, global = true)]
    no_hooks: bool,
    /// Run games and policies on the register machine; it changes nothing but speed
    #[arg(long, global = true)]
    no_compile: bool,
    /// Read data files in this encoding, such as windows-1251 or shift_jis
    #[arg(long, global = true, value_name = "NAME", value_parser = encoding_named)]
    encoding: Option<&'static Encoding>,
    /// Milliseconds that an outside engine has to start a game
    #[arg(long, global = true, hide_short_help = true, value_name = "MS", default_value_t = 10_000)]
    start_time: u64,
    #[command(flatten)]
    limits: LimitFlags,
    /// Whether the command only asks its players for moves, as it could an outside engine.
    #[arg(skip)]
    pub seats_engines: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Firings in one run, settling or decision
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().firings)]
    max_firings: u64,
    /// Rows tried, calls made and items built in one cycle
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// Calls of functions under way at once
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().recursion)]
    max_recursion: usize,
    /// Items in a list, or bytes in a string
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().length)]
    max_length: usize,
    /// Facts in memory; also, activations waiting
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().facts)]
    max_facts: usize,
    /// Megabytes of facts, matches, values, caches and search tables [default: what the machine allows]
    #[arg(long, global = true, hide_short_help = true, value_name = "MB")]
    max_memory: Option<usize>,
    /// Moves in one game
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().moves)]
    max_moves: usize,
    /// Positions visited by one search
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().nodes)]
    max_nodes: u64,
    /// Megabytes in a file that is read
    #[arg(long, global = true, hide_short_help = true, value_name = "MB", default_value_t = Limits::default().file_size, value_parser = up_to(MOST_MEGABYTES))]
    max_file_size: usize,
    /// Brackets and operators inside each other
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().nesting, value_parser = up_to(Limits::DEEPEST))]
    max_nesting: usize,
    /// Files that `use` each other, in a chain
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().use_depth, value_parser = up_to(Limits::DEEPEST))]
    max_use_depth: usize,
}

/// The flags that give a position.
#[derive(Args)]
pub(super) struct Start {
    /// A `.facts`, CSV, TSV, JSON or JSON Lines file to assert after `init`; in a game it replaces each kind that it has a fact of
    #[arg(long, value_name = "[KIND=]FILE")]
    pub facts: Vec<PathBuf>,
    /// A picture of the board: a file, or its rows joined by `/`, such as "X.O/.X./..."
    #[arg(long, value_name = "PICTURE", allow_hyphen_values = true)]
    board: Option<String>,
    /// The player to move in the start position
    #[arg(long, value_name = "PLAYER")]
    pub turn: Option<String>,
    /// Moves to play first, such as "place(2, 2) place(1, 1)"
    #[arg(long, value_name = "MOVES")]
    moves: Option<String>,
    /// The shared flags, which clap hands to every command.
    #[arg(from_global)]
    max_file_size: usize,
    #[arg(from_global)]
    encoding: Option<&'static Encoding>,
}

/// A seed, and whether the user has yet to hear of it.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    pub value: u64,
    pub was_drawn: bool,
}

impl Shared {
    pub fn limits(&self) -> Limits {
        let flags = &self.limits;
        Limits {
            firings: flags.max_firings,
            steps: flags.max_steps,
            recursion: flags.max_recursion,
            length: flags.max_length,
            facts: flags.max_facts,
            memory: flags.max_memory.unwrap_or(Limits::default().memory),
            moves: flags.max_moves,
            nodes: flags.max_nodes,
            file_size: flags.max_file_size,
            nesting: flags.max_nesting,
            use_depth: flags.max_use_depth,
        }
    }

    /// For data files.
    pub fn reading(&self) -> ReadOptions {
        ReadOptions { encoding: self.encoding, ..reading(self.limits.max_file_size) }
    }

    /// For the program or the game.
    pub fn loader(&self) -> Loader {
        let loader = Loader::new()
            .observer(&Recorder)
            .limits(self.limits())
            .matcher(self.matcher)
            .use_hooks(!self.no_hooks)
            .compile(!self.no_compile);
        self.set.iter().fold(loader, |loader, (name, value)| loader.set(name, value))
    }

    /// `--set` is for the game.
    pub fn policy_loader(&self) -> Loader {
        Loader::new().observer(&Recorder).limits(self.limits()).use_hooks(!self.no_hooks)
    }

    pub fn game(&self, name: &str) -> Result<Game> {
        self.loader().game(name).inspect(|game| warn(game.warnings()))
    }

    /// Loads a player written as `minimax:depth=4,width=8`, which is then its name.
    pub fn policy(&self, written: &str, game: &Game) -> Result<Policy> {
        if self.seats_engines && written.starts_with(pbrain::PREFIX) {
            return pbrain::seat(written, game, Duration::from_millis(self.start_time));
        }
        self.policy_in_rules(written, game)
    }

    /// The same, where an outside engine will not do.
    pub fn policy_in_rules(&self, written: &str, game: &Game) -> Result<Policy> {
        if written.starts_with(pbrain::PREFIX) {
            return Err(Error::usage(format!(
                "this needs a policy written in rules; an outside engine such as `{written}` can only take a seat in `gatta match` or `gatta play`"
            )));
        }
        self.policy_loader().player(written, game).inspect(|policy| warn(policy.warnings()))
    }

    pub fn seed_or(&self, default: u64) -> u64 {
        self.seed.unwrap_or(default)
    }

    pub fn seed(&self) -> Seed {
        // Short enough to copy by eye.
        Seed {
            value: self.seed.unwrap_or_else(|| rand::random_range(0..1_000_000_000)),
            was_drawn: self.seed.is_none(),
        }
    }
}

impl Seed {
    pub fn report_if(self, was_used: bool) {
        if was_used && self.was_drawn {
            note(&format!("seed {0}; repeat this run with `--seed {0}`", self.value));
        }
    }
}

impl Start {
    pub fn needs_a_game(&self) -> bool {
        self.board.is_some() || self.turn.is_some() || self.moves.is_some()
    }

    pub fn setup(&self) -> Result<Setup> {
        let reading = ReadOptions { encoding: self.encoding, ..reading(self.max_file_size) };
        let facts = self.facts.iter().map(|path| Source::read_data(path, reading)).collect::<Result<_>>()?;
        Ok(Setup {
            facts,
            picture: self.board.as_deref().map(|given| picture(given, reading)).transpose()?,
            turn: self.turn.clone(),
            moves: self.moves.as_ref().map(|moves| Source::new("--moves", moves)),
        })
    }

    pub fn position(&self, game: &Game, seed: Seed, listener: Option<Listener>) -> Result<Position> {
        let mut position =
            Position::blank(game, seeds::lone_game_stream(seed.value), EventSink::new(listener));
        arrange(&mut position, &self.setup()?).map(|()| position)
    }
}

/// Brings a blank position to the one that the flags give.
pub(super) fn arrange(position: &mut Position, setup: &Setup) -> Result<()> {
    position.arrange(setup)?;
    setup.moves.iter().try_for_each(|moves| position.play_written(moves))
}

fn encoding_named(name: &str) -> Result<&'static Encoding, &'static str> {
    let known = Encoding::for_label_no_replacement(name.as_bytes());
    known.ok_or("write a name such as utf-8, windows-1251, iso-8859-2, shift_jis or gbk")
}

fn picture(given: &str, reading: ReadOptions) -> Result<Arc<Source>> {
    let is_file = [".txt", ".csv"].iter().any(|ending| given.ends_with(ending))
        || Path::new(given).metadata().is_ok_and(|found| !found.is_dir());
    if is_file { Source::read(Path::new(given), reading) } else { Ok(Source::new("--board", given)) }
}

fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(..=most as u64)
}

/// Parses a name for clap, which adds the word "error" itself.
pub(super) fn named<T: std::str::FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| {
        error.diagnostics().iter().filter_map(|diagnostic| diagnostic.help()).collect()
    })
}
