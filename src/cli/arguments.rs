//! The flags that commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use encoding_rs::Encoding;

use super::inputs::InputObserver;
use super::output::{note, warn};
use crate::engine::{EventSink, Listener};
use crate::game::{Setup, seeds};
use crate::gomocup::{ENGINE_PREFIX, external_engine};
use crate::load::replay::ReplayLoader;
use crate::load::setting;
use crate::source::{Error, MAX_FILE_MEGABYTES, ReadOptions, Result, Source};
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
    /// Whether a player may be an outside engine. That suits only a command that asks its players for nothing but moves.
    #[arg(skip)]
    pub allows_engines: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Firings in one run, settling or decision [default: 10000000]
    #[arg(long, global = true, hide_short_help = true, value_name = "N")]
    max_firings: Option<u64>,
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
    #[arg(long, global = true, hide_short_help = true, value_name = "MB", default_value_t = Limits::default().file_size, value_parser = up_to(MAX_FILE_MEGABYTES))]
    max_file_size: usize,
    /// Brackets and operators inside each other
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().nesting, value_parser = up_to(Limits::MAX_LOAD_DEPTH))]
    max_nesting: usize,
    /// Files that `use` each other, in a chain
    #[arg(long, global = true, hide_short_help = true, value_name = "N", default_value_t = Limits::default().use_depth, value_parser = up_to(Limits::MAX_LOAD_DEPTH))]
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
    /// This and `encoding` are copies of the shared flags, which clap fills in.
    #[arg(from_global)]
    max_file_size: usize,
    #[arg(from_global)]
    encoding: Option<&'static Encoding>,
}

#[derive(Clone, Copy)]
pub(super) struct Seed {
    pub value: u64,
    /// Whether the seed was drawn at random, since `--seed` was not given.
    pub was_drawn: bool,
}

impl Shared {
    pub fn limits(&self) -> Limits {
        let flags = &self.limits;
        Limits {
            firings: flags.max_firings.unwrap_or(Limits::default().firings),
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

    /// How data files are read.
    pub fn reading(&self) -> ReadOptions {
        read_options(self.limits.max_file_size, self.encoding)
    }

    /// The loader of the program or the game.
    pub fn loader(&self) -> Loader {
        Loader::new()
            .observer(&InputObserver)
            .limits(self.limits())
            .matcher(self.matcher)
            .use_hooks(!self.no_hooks)
            .compile(!self.no_compile)
            .with_overrides(&self.set)
    }

    /// As [`loader`](Self::loader), with other defaults for two limits.
    pub fn loader_within(&self, firings: u64, megabytes: usize) -> Loader {
        let memory = self.limits.max_memory.unwrap_or(megabytes);
        let loader = self.loader().limits(Limits { memory, ..self.limits() });
        if self.limits.max_firings.is_some() { loader } else { loader.with_firing_limit(firings) }
    }

    /// The loader of policies. It ignores `--set`, which is for the game.
    pub fn policy_loader(&self) -> Loader {
        Loader::new().observer(&InputObserver).limits(self.limits()).use_hooks(!self.no_hooks)
    }

    /// `game` and `players` replace those of the record.
    pub fn replay_loader<'a>(&self, game: Option<&'a str>, players: &'a [String]) -> ReplayLoader<'a> {
        ReplayLoader {
            game_loader: self.loader(),
            policy_loader: self.policy_loader(),
            read_options: self.reading(),
            default_seed: self.seed_or(0),
            given_game: game,
            given_players: players,
            on_note: &note,
            on_warnings: &warn,
        }
    }

    /// Loads a game, and shows its warnings.
    pub fn game(&self, name: &str) -> Result<Game> {
        let game = self.loader().game(name)?;
        warn(game.warnings());
        Ok(game)
    }

    /// Loads a player written as `minimax:depth=4,width=8`, which is then its name.
    pub fn policy(&self, written: &str, game: &Game) -> Result<Policy> {
        if self.allows_engines && written.starts_with(ENGINE_PREFIX) {
            return external_engine(written, game, Duration::from_millis(self.start_time));
        }
        self.policy_in_rules(written, game)
    }

    /// As [`policy`](Self::policy), but it always refuses an outside engine.
    pub fn policy_in_rules(&self, written: &str, game: &Game) -> Result<Policy> {
        if written.starts_with(ENGINE_PREFIX) {
            return Err(Error::usage(format!(
                "this needs a policy written in rules; an outside engine such as `{written}` can only take a seat in `gatta match` or `gatta play`"
            )));
        }
        let policy = self.policy_loader().player(written, game)?;
        warn(policy.warnings());
        Ok(policy)
    }

    pub fn seed_or(&self, default: u64) -> u64 {
        self.seed.unwrap_or(default)
    }

    pub fn seed(&self) -> Seed {
        match self.seed {
            Some(value) => Seed { value, was_drawn: false },
            // Nine digits are few enough to copy by eye.
            None => Seed { value: rand::random_range(0..1_000_000_000), was_drawn: true },
        }
    }
}

impl Seed {
    /// As [`report`](Self::report), unless the run has no use for a seed.
    pub fn report_if(self, was_used: bool) {
        if was_used {
            self.report();
        }
    }

    /// Shows a seed that the user did not choose, so that the run can be repeated.
    pub fn report(self) {
        if self.was_drawn {
            note(&format!("seed {0}; repeat this run with `--seed {0}`", self.value));
        }
    }
}

impl Start {
    pub fn needs_a_game(&self) -> bool {
        self.board.is_some() || self.turn.is_some() || self.moves.is_some()
    }

    pub fn setup(&self) -> Result<Setup> {
        let options = read_options(self.max_file_size, self.encoding);
        let facts = self.facts.iter().map(|path| Source::read_data(path, options)).collect::<Result<_>>()?;
        Ok(Setup {
            facts,
            picture: self.board.as_deref().map(|given| read_picture(given, options)).transpose()?,
            turn: self.turn.clone(),
            moves: self.moves.as_ref().map(|moves| Source::new("--moves", moves)),
        })
    }

    pub fn position(&self, game: &Game, seed: Seed, listener: Option<Listener>) -> Result<Position> {
        let mut position =
            Position::blank(game, seeds::lone_game_stream(seed.value), EventSink::new(listener));
        arrange(&mut position, &self.setup()?)?;
        Ok(position)
    }
}

/// Brings a blank position to the one that the flags give.
pub(super) fn arrange(position: &mut Position, setup: &Setup) -> Result<()> {
    position.arrange(setup)?;
    if let Some(moves) = &setup.moves {
        position.play_written(moves)?;
    }
    Ok(())
}

fn read_options(max_megabytes: usize, encoding: Option<&'static Encoding>) -> ReadOptions {
    ReadOptions { encoding, observer: Some(&InputObserver), ..ReadOptions::quiet(max_megabytes) }
}

fn encoding_named(name: &str) -> Result<&'static Encoding, &'static str> {
    let known = Encoding::for_label_no_replacement(name.as_bytes());
    known.ok_or("write a name such as utf-8, windows-1251, iso-8859-2, shift_jis or gbk")
}

/// `given` is either the path of a picture, or the picture itself.
fn read_picture(given: &str, options: ReadOptions) -> Result<Arc<Source>> {
    let is_file = [".txt", ".csv"].iter().any(|ending| given.ends_with(ending))
        || Path::new(given).metadata().is_ok_and(|metadata| !metadata.is_dir());
    if is_file { Source::read(Path::new(given), options) } else { Ok(Source::new("--board", given)) }
}

fn up_to(max: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(..=max as u64)
}

/// Parses a name for clap. Only the help of an error is passed on, since clap says itself that the value is wrong.
pub(super) fn named<T: std::str::FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| {
        error.diagnostics().iter().filter_map(|diagnostic| diagnostic.help()).collect()
    })
}
