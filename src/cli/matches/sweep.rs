//! `gatta match --sweep`: one match for each combination of some parameters' values.

use crate::cli::arguments::Shared;
use crate::cli::record::Axis;
use crate::load::split_player;
use crate::source::{Diagnostic, Error, ErrorKind, Result, did_you_mean, listing};
use crate::{Parameter, Policy, Value};

/// Tries every value, so that a bad one is found before any game is played.
pub(super) fn axes(sweeps: &[String], players: &[Policy], shared: &Shared) -> Result<Vec<Axis>> {
    let mut axes = read_axes(sweeps, players)?;
    for axis in &mut axes {
        let given = &players[axis.player];
        for value in &axis.values {
            let policy = shared.policy(&axis.applied(given.name(), value), &given.game)?;
            axis.in_force.extend(parameter(&policy, &axis.name).map(|found| found.value.to_string()));
        }
    }
    Ok(axes)
}

fn read_axes(sweeps: &[String], players: &[Policy]) -> Result<Vec<Axis>> {
    let mut axes = Vec::<Axis>::new();
    let mut count = 1_usize;
    for written in sweeps {
        let axis = read_axis(written, players)?;
        if axes.iter().any(|other| (other.player, &other.name) == (axis.player, &axis.name)) {
            let help = format!("to sweep another player's, give its number, as in `--sweep 2:{}`", axis.name);
            return Err(refusal(format!("`{}` is swept twice", axis.name), help));
        }
        count = count.saturating_mul(axis.values.len());
        axes.push(axis);
    }
    if count > Axis::MOST_COMBINATIONS {
        return Err(Error::usage(format!(
            "a sweep can have at most {} combinations",
            Axis::MOST_COMBINATIONS
        )));
    }
    Ok(axes)
}

/// `NAME` or `NAME=1,2,3`, perhaps after a player's number and a colon.
fn read_axis(written: &str, players: &[Policy]) -> Result<Axis> {
    let (target, values) = written.split_once('=').map_or((written, None), |(a, b)| (a, Some(b)));
    let (candidates, name) = match target.split_once(':') {
        None => (0..players.len(), target.trim()),
        Some((number, name)) => match number.trim().parse::<usize>() {
            Ok(number) if (1..=players.len()).contains(&number) => (number - 1..number, name.trim()),
            _ => {
                let help = format!("give a number from 1 to {}, in the order of the players", players.len());
                return Err(refusal(format!("there is no player `{number}` to sweep"), help));
            }
        },
    };
    let found = candidates.clone().find_map(|player| Some((player, parameter(&players[player], name)?)));
    let (player, found) = found.ok_or_else(|| unknown(name, &players[candidates]))?;
    let values: Vec<String> = match (values, &found.value) {
        (Some(values), _) => split_player(&format!(".rules:{values}"))
            .1
            .into_iter()
            .map(|value| value.trim().to_owned())
            .collect(),
        (None, Value::Bool(_)) => vec!["true".to_owned(), "false".to_owned()],
        (None, _) => Vec::new(),
    };
    if values.is_empty() || values.iter().any(String::is_empty) {
        let help = format!("list them with commas between, as in `--sweep {name}={},...`", found.value);
        return Err(refusal(format!("the sweep of `{}` needs values", found.name), help));
    }
    Ok(Axis { player, name: found.name.clone(), values, in_force: Vec::new() })
}

fn parameter<'p>(policy: &'p Policy, name: &str) -> Option<&'p Parameter> {
    policy.parameters().iter().find(|parameter| parameter.name.to_lowercase() == name.to_lowercase())
}

fn unknown(name: &str, players: &[Policy]) -> Error {
    let mut known: Vec<&str> =
        players.iter().flat_map(Policy::parameters).map(|known| &*known.name).collect();
    known.sort_unstable();
    known.dedup();
    let help = did_you_mean(name, known.iter().copied()).unwrap_or_else(|| {
        let known = if known.is_empty() { "none".to_owned() } else { listing(known, "and") };
        format!("a sweep varies the players' parameters ({known}); a game's are set by `--set`")
    });
    let mut owners: Vec<&str> = players.iter().map(Policy::name).collect();
    owners.dedup();
    let owners = listing(owners, "or");
    refusal(format!("there is no parameter `{name}` in {owners}"), help)
}

fn refusal(message: String, help: String) -> Error {
    Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage)
}
