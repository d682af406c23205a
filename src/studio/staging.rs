//! From a setup to something that can run.

use std::sync::Arc;

use super::Setup;
use crate::game::{self, Game, ReplaySetup};
use crate::inspect::RunConfig;
use crate::load::{HUMAN, Loaded, Loader};
use crate::policy::{Player, Policy};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, plural};

pub(crate) struct Staging {
    /// With its seats and its adviser filled in.
    pub(super) setup: Setup,
    pub(super) loader: Loader,
    pub(super) config: RunConfig,
    pub(super) seed: u64,
    /// The policy behind the heat map.
    pub(super) adviser: Option<Policy>,
}

pub(super) fn with_edits(loader: &Loader, setup: &Setup) -> Loader {
    setup.edits.iter().fold(loader.clone(), |loader, (name, text)| loader.edited(name, text))
}

pub(crate) fn stage(loader: &Loader, mut setup: Setup) -> Result<Staging> {
    let loader = with_edits(loader, &setup);
    let seed = setup.seed.parse().map_err(|_| Error::usage("a seed is a whole number, 0 or more"))?;
    let facts = setup.facts.iter().map(|name| loader.data(name)).collect::<Result<_>>()?;
    let (game, own) = match loader.runnable(&setup.main)? {
        Loaded::Program(program) => {
            let strategy = setup.strategy.as_deref().map(str::parse).transpose()?;
            setup.seats = Vec::new();
            setup.adviser = None;
            return Ok(Staging {
                setup,
                loader,
                config: RunConfig::Program { program, strategy, facts },
                seed,
                adviser: None,
            });
        }
        Loaded::Game(game) => (game, None),
        Loaded::Policy(policy) if policy.is_for_any() => {
            return Err(Diagnostic::error(format!(
                "`{}` is a policy for any game, so it needs one",
                setup.main
            ))
            .with_help("open a game, and give this policy a seat")
            .into_error(ErrorKind::Usage));
        }
        Loaded::Policy(policy) => (policy.game, Some(setup.main.clone())),
    };
    fill_seats(&mut setup, own, &loader, &game)?;
    let player = |name: &String| (name != HUMAN).then(|| loader.player(name, &game)).transpose();
    let seats: Vec<Option<Policy>> = setup.seats.iter().map(player).collect::<Result<_>>()?;
    let adviser = match seats.iter().flatten().find(|policy| Some(&policy.name) == setup.adviser.as_ref()) {
        Some(seated) => Some(seated.clone()),
        None => setup.adviser.as_ref().map(player).transpose()?.flatten(),
    };
    let start = game::Setup {
        facts,
        picture: setup.picture.as_ref().map(|picture| Source::new("the layout", picture)),
        turn: setup.turn.clone(),
        moves: setup.moves.as_ref().map(|moves| Source::new("--moves", moves)),
    };
    let memories = setup.memories.clone();
    let recall = move |player: &mut Player| match memories.get(player.policy.name()) {
        // An edit may have changed the kinds that it keeps, and it then starts afresh.
        Some(facts) => player.recall(&Source::new("what it has learnt", facts), &[]).or(Ok(())),
        None => Ok(()),
    };
    let number = setup.games_played;
    let replay_setup = ReplaySetup::default();
    let config =
        RunConfig::Game { game, seats, setup: start, number, replay_setup, prepare: Some(Arc::new(recall)) };
    Ok(Staging { setup, loader, config, seed, adviser })
}

/// A human sits first. The others, and the adviser, are the policy that was opened, or else the game's own.
fn fill_seats(setup: &mut Setup, own: Option<String>, loader: &Loader, game: &Game) -> Result<()> {
    let count = game.players().len();
    if setup.seats.len() > count {
        let has = plural(count, "seat");
        let given = setup.seats.len();
        return Err(Error::usage(format!("`{}` has {has}, but {given} players were given", game.name())));
    }
    if setup.seats.len() < count || setup.adviser.is_none() {
        let seated = || setup.seats.iter().find(|name| ![HUMAN, "random"].contains(&name.as_str())).cloned();
        let usual = own.or_else(seated).or_else(|| loader.house_policy(game).map(|policy| policy.name));
        let usual = usual.unwrap_or_else(|| "random".to_owned());
        setup.seats.extend(setup.seats.is_empty().then(|| HUMAN.to_owned()));
        setup.seats.resize(count, usual.clone());
        setup.adviser.get_or_insert(usual);
    }
    Ok(())
}
