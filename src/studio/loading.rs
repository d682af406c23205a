//! Loads the files and the players that a setup names.

use std::sync::Arc;

use super::book;
use super::request::Setup;
use crate::game::{self, Game, ReplaySetup};
use crate::inspect::RunConfig;
use crate::load::{HUMAN, Loaded, Loader};
use crate::policy::{Player, Policy};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, plural};

pub(crate) struct LoadedSetup {
    /// With its seats and its adviser filled in.
    pub(super) setup: Setup,
    pub(super) loader: Loader,
    pub(super) config: RunConfig,
    pub(super) seed: u64,
    /// The policy behind the heat map.
    pub(super) adviser: Option<Policy>,
}

pub(super) fn with_edits(loader: &Loader, setup: &Setup) -> Loader {
    let mut loader = loader.clone();
    for (name, text) in &setup.edits {
        loader = loader.edited(name, text);
    }
    loader
}

pub(crate) fn load_setup(loader: &Loader, mut setup: Setup) -> Result<LoadedSetup> {
    let loader = with_edits(loader, &setup);
    let seed = setup.seed.parse().map_err(|_| Error::usage("a seed is a whole number, 0 or more"))?;
    let facts = setup.facts.iter().map(|name| loader.data(name)).collect::<Result<_>>()?;
    let (game, opened_policy) = match loader.load_named(&setup.main)? {
        Loaded::Program(program) => {
            let strategy = setup.strategy.as_deref().map(str::parse).transpose()?;
            setup.seats = Vec::new();
            setup.adviser = None;
            let config = RunConfig::Program { program, strategy, facts };
            return Ok(LoadedSetup { setup, loader, config, seed, adviser: None });
        }
        Loaded::Game(game) => (game, None),
        Loaded::Policy(policy) if policy.is_for_any() => {
            let message = format!("`{}` is a policy for any game, so it needs one", setup.main);
            let help = "open a game, and give this policy a seat";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        }
        Loaded::Policy(policy) => (policy.game, Some(setup.main.clone())),
    };
    fill_seats(&mut setup, opened_policy, &loader, &game)?;
    let load_player = |name: &String| -> Result<Option<Policy>> {
        if name == HUMAN { Ok(None) } else { Ok(Some(loader.player(name, &game)?)) }
    };
    let seats: Vec<Option<Policy>> = setup.seats.iter().map(load_player).collect::<Result<_>>()?;
    let mut adviser = None;
    if let Some(name) = &setup.adviser {
        adviser = match seats.iter().flatten().find(|policy| policy.name == *name) {
            Some(seated) => Some(seated.clone()),
            None => load_player(name)?,
        };
    }
    let start = game::Setup {
        facts,
        picture: setup.picture.as_ref().map(|picture| Source::new("the layout", picture)),
        turn: setup.turn.clone(),
        moves: setup.moves.as_ref().map(|moves| Source::new("--moves", moves)),
    };
    let memories = setup.memories.clone();
    let recall = move |player: &mut Player| {
        book::recall(player, &memories);
        Ok(())
    };
    let number = setup.games_played;
    let replay_setup = ReplaySetup::default();
    let config =
        RunConfig::Game { game, seats, setup: start, number, replay_setup, prepare: Some(Arc::new(recall)) };
    Ok(LoadedSetup { setup, loader, config, seed, adviser })
}

/// Fills in what the setup leaves out. The first seat is a human's. The other seats and the adviser default to the
/// policy that was opened, or else one that is already seated, or else one of the game's own, or else `random`.
fn fill_seats(setup: &mut Setup, opened_policy: Option<String>, loader: &Loader, game: &Game) -> Result<()> {
    let count = game.players().len();
    if setup.seats.len() > count {
        let has = plural(count, "seat");
        let given = setup.seats.len();
        return Err(Error::usage(format!("`{}` has {has}, but {given} players were given", game.name())));
    }
    if setup.seats.len() < count || setup.adviser.is_none() {
        let seated = || setup.seats.iter().find(|name| ![HUMAN, "random"].contains(&name.as_str())).cloned();
        let default =
            opened_policy.or_else(seated).or_else(|| loader.default_policy(game).map(|policy| policy.name));
        let default = default.unwrap_or_else(|| "random".to_owned());
        if setup.seats.is_empty() {
            setup.seats.push(HUMAN.to_owned());
        }
        setup.seats.resize(count, default.clone());
        setup.adviser.get_or_insert(default);
    }
    Ok(())
}
