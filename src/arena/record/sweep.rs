//! A sweep: one match for each combination of some parameters' values, which is a grid search.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::json::from_one;
use crate::compile::Parameter;
use crate::policy::Policy;
use crate::source::{Diagnostic, Error, ErrorKind, Result, did_you_mean, listing};
use crate::value::Value;

/// A parameter that the user has asked to sweep.
pub(crate) struct SweepRequest<'a> {
    /// The player's number as it was written. `None` picks the first player that has the parameter.
    pub player: Option<&'a str>,
    pub name: &'a str,
    /// `None` means both values of a bool.
    pub values: Option<Vec<String>>,
}

/// One parameter of one player, and the values that a sweep tries.
#[derive(Serialize, Deserialize)]
pub(crate) struct Axis {
    #[serde(with = "from_one")]
    pub player: usize,
    pub name: String,
    /// The values as they were written.
    pub values: Vec<String>,
    /// The same values as the policy evaluated them.
    pub in_force: Vec<String>,
}

impl Axis {
    pub(super) const MAX_COMBINATIONS: usize = 10_000;

    pub(super) fn combinations(axes: &[Self]) -> usize {
        axes.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul)
    }

    pub(super) fn is_valid(&self, player_count: usize) -> bool {
        self.player < player_count && !self.values.is_empty() && self.values.len() == self.in_force.len()
    }

    /// Adds this value to a player that is written as `minimax` or `minimax:depth=4`. It overrides an earlier setting.
    pub(super) fn apply(&self, player: &str, value: &str) -> String {
        // A path may hold a colon too.
        let has_settings =
            player.contains(".rules:") || (player.contains(':') && !player.ends_with(".rules"));
        let separator = if has_settings { ',' } else { ':' };
        format!("{player}{separator}{}={value}", self.name)
    }
}

/// Loads the players with every value, so that a bad value is found before any game is played.
pub(crate) fn sweep_axes(
    requests: &[SweepRequest],
    players: &[Policy],
    load_player: impl Fn(&str) -> Result<Policy>,
) -> Result<Vec<Axis>> {
    let mut axes: Vec<Axis> = Vec::new();
    for request in requests {
        let axis = request.to_axis(players)?;
        if axes.iter().any(|other| other.player == axis.player && other.name == axis.name) {
            let help = format!("to sweep another player's, give its number, as in `--sweep 2:{}`", axis.name);
            return Err(usage_error(format!("`{}` is swept twice", axis.name), help));
        }
        axes.push(axis);
    }
    if Axis::combinations(&axes) > Axis::MAX_COMBINATIONS {
        return Err(Error::usage(format!(
            "a sweep can have at most {} combinations",
            Axis::MAX_COMBINATIONS
        )));
    }
    for axis in &mut axes {
        for value in &axis.values {
            let policy = load_player(&axis.apply(players[axis.player].name(), value))?;
            if let Some(parameter) = find_parameter(&policy, &axis.name) {
                axis.in_force.push(parameter.value.to_string());
            }
        }
    }
    Ok(axes)
}

impl SweepRequest<'_> {
    /// Leaves `in_force` empty.
    fn to_axis(&self, players: &[Policy]) -> Result<Axis> {
        let (player, parameter) = self.find_owner(players)?;
        let values = match (&self.values, &parameter.value) {
            (Some(values), _) => values.clone(),
            (None, Value::Bool(_)) => vec!["true".to_owned(), "false".to_owned()],
            (None, _) => Vec::new(),
        };
        if values.is_empty() || values.iter().any(String::is_empty) {
            let help = format!(
                "list them with commas between, as in `--sweep {}={},...`",
                self.name, parameter.value
            );
            return Err(usage_error(format!("the sweep of `{}` needs values", parameter.name), help));
        }
        Ok(Axis { player, name: parameter.name.clone(), values, in_force: Vec::new() })
    }

    /// The index of the player that is meant, and its parameter.
    fn find_owner<'p>(&self, players: &'p [Policy]) -> Result<(usize, &'p Parameter)> {
        let candidates = self.candidates(players.len())?;
        for player in candidates.clone() {
            if let Some(parameter) = find_parameter(&players[player], self.name) {
                return Ok((player, parameter));
            }
        }
        Err(unknown_parameter(self.name, &players[candidates]))
    }

    fn candidates(&self, player_count: usize) -> Result<Range<usize>> {
        let Some(written) = self.player else { return Ok(0..player_count) };
        match written.trim().parse::<usize>() {
            Ok(number) if (1..=player_count).contains(&number) => Ok(number - 1..number),
            _ => {
                let help = format!("give a number from 1 to {player_count}, in the order of the players");
                Err(usage_error(format!("there is no player `{written}` to sweep"), help))
            }
        }
    }
}

fn find_parameter<'p>(policy: &'p Policy, name: &str) -> Option<&'p Parameter> {
    policy.parameters().iter().find(|parameter| parameter.name.to_lowercase() == name.to_lowercase())
}

fn unknown_parameter(name: &str, players: &[Policy]) -> Error {
    let mut known: Vec<&str> =
        players.iter().flat_map(Policy::parameters).map(|known| &*known.name).collect();
    known.sort_unstable();
    known.dedup();
    let help = did_you_mean(name, known.iter().copied()).unwrap_or_else(|| {
        format!(
            "a sweep varies the players' parameters ({}); a game's are set by `--set`",
            listing(known, "and")
        )
    });
    let mut owners: Vec<&str> = players.iter().map(Policy::name).collect();
    owners.dedup();
    usage_error(format!("there is no parameter `{name}` in {}", listing(owners, "or")), help)
}

fn usage_error(message: String, help: String) -> Error {
    Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage)
}
