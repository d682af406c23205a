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
    /// Whether the file that was opened is a policy.
    is_policy: bool,
    /// The policy behind the heat map.
    pub(super) adviser: Option<Policy>,
}

impl LoadedSetup {
    /// The settings apply to the file that was opened, unless it is a policy, and to no other.
    pub(super) fn loader_of(&self, name: &str) -> Loader {
        let mut loader = self.loader.clone();
        let main = &self.setup.main;
        let is_main = name == main || name == format!("rules/{main}/game.rules");
        if is_main && !self.is_policy {
            loader.settings = self.setup.settings.clone().into_iter().collect();
        }
        loader
    }
}

/// Loads the file that was opened, with the settings. If it is a policy, the settings of its own parameters move
/// into its name, and the rest are for its game.
fn load_main(loader: &Loader, setup: &mut Setup) -> Result<Loaded> {
    let plain = loader.load_named(&setup.main);
    if setup.settings.is_empty() {
        return plain;
    }
    let Ok(Loaded::Policy(policy)) = plain else {
        return loader.with_settings(setup.settings.clone().into_iter().collect()).load_named(&setup.main);
    };
    let mut own = Vec::new();
    let mut loader = loader.clone();
    for (name, value) in std::mem::take(&mut setup.settings) {
        if policy.parameters().iter().any(|parameter| parameter.name.eq_ignore_ascii_case(&name)) {
            own.push(format!("{name}={value}"));
        } else {
            loader.game_settings.push((name.clone(), value.clone()));
            setup.settings.insert(name, value);
        }
    }
    if !own.is_empty() {
        let written = format!("{}:{}", setup.main, own.join(","));
        if setup.seats.is_empty() {
            setup.seats.push(HUMAN.to_owned());
        }
        let count = setup.seats.len().max(policy.game.players().len());
        setup.seats.resize(count, setup.main.clone());
        for seat in &mut setup.seats {
            if *seat == setup.main {
                seat.clone_from(&written);
            }
        }
        setup.adviser = Some(written);
    }
    loader.load_named(&setup.main)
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
    let mut facts: Vec<_> = setup.facts.iter().map(|name| loader.data(name)).collect::<Result<_>>()?;
    let (game, opened_policy) = match load_main(&loader, &mut setup)? {
        Loaded::Program(program) => {
            let strategy = setup.strategy.as_deref().map(str::parse).transpose()?;
            setup.seats = Vec::new();
            setup.adviser = None;
            let config = RunConfig::Program { program, strategy, facts };
            return Ok(LoadedSetup { setup, loader, config, seed, is_policy: false, adviser: None });
        }
        Loaded::Game(game) => (game, None),
        Loaded::Policy(policy) if policy.is_for_any() => {
            let message = format!("`{}` is a policy for any game, so it needs one", setup.main);
            let help = "open a game, and give this policy a seat";
            return Err(Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage));
        }
        Loaded::Policy(policy) => (policy.game, Some(setup.main.clone())),
    };
    let is_policy = opened_policy.is_some();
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
    facts.extend(setup.kept_facts.iter().map(|text| Source::new("the layout", text)));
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
    Ok(LoadedSetup { setup, loader, config, seed, is_policy, adviser })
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
