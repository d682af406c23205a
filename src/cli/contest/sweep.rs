//! `gatta match --sweep`: one match for each combination of some parameters' values.

use serde_json::{Value as Json, json};

use super::{Results, as_json, load_players, play};
use crate::cli::arguments::{Seed, Shared, split_player};
use crate::cli::output::{Outcome, counted, grouped, print, print_json, table};
use crate::error::{Diagnostic, Error, ErrorKind, Result, did_you_mean, listing};
use crate::{Match, Parameter, Policy, Value};

const MOST_COMBINATIONS: usize = 10_000;

/// One parameter of one player, and the values to try.
struct Axis {
    player: usize,
    name: String,
    values: Vec<String>,
}

/// One combination: the value that each axis took, and how the match went.
type Row = (Vec<Value>, Results);

pub(super) fn execute(sweeps: &[String], mut contest: Match, shared: &Shared, seed: Seed) -> Outcome {
    let given = contest.policies.clone();
    let axes = read_axes(sweeps, &given)?;
    // A bad value is found before any game is played.
    for axis in &axes {
        for value in &axis.values {
            shared.policy(&with_setting(given[axis.player].name(), &axis.name, value), &contest.game)?;
        }
    }
    let mut rows = Vec::new();
    for players in combinations(&axes, &given) {
        contest.policies = load_players(shared, &players, &contest.game)?;
        let in_force =
            |axis: &Axis| Some(parameter(&contest.policies[axis.player], &axis.name)?.value.clone());
        let results = play(&contest, &[], || seed.report_if(rows.is_empty()))?;
        rows.push((axes.iter().filter_map(in_force).collect(), results));
    }
    if shared.json {
        let rows: Vec<Json> = rows.iter().map(|row| row_json(&axes, row, seed.value)).collect();
        return print_json(&json!({ "games": contest.games, "seed": seed.value, "sweep": rows }));
    }
    print(&as_text(&axes, &rows, &given, &contest))
}

fn read_axes(sweeps: &[String], players: &[Policy]) -> Result<Vec<Axis>> {
    let (mut axes, mut count) = (Vec::<Axis>::new(), 1_usize);
    for written in sweeps {
        let axis = read_axis(written, players)?;
        if axes.iter().any(|other| (other.player, &other.name) == (axis.player, &axis.name)) {
            let help = format!("to sweep another player's, give its number, as in `--sweep 2:{}`", axis.name);
            return Err(refusal(format!("`{}` is swept twice", axis.name), help));
        }
        count = count.saturating_mul(axis.values.len());
        axes.push(axis);
    }
    if count > MOST_COMBINATIONS {
        return Err(Error::usage(format!("a sweep can have at most {MOST_COMBINATIONS} combinations")));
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
    Ok(Axis { player, name: found.name.clone(), values })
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

/// The players as they would be written for each match. The last axis varies fastest.
fn combinations(axes: &[Axis], given: &[Policy]) -> Vec<Vec<String>> {
    let given = given.iter().map(|policy| policy.name().to_owned()).collect();
    axes.iter().fold(vec![given], |earlier, axis| {
        let vary = |players: Vec<String>| {
            axis.values.iter().map(move |value| {
                let mut players = players.clone();
                players[axis.player] = with_setting(&players[axis.player], &axis.name, value);
                players
            })
        };
        earlier.into_iter().flat_map(vary).collect()
    })
}

/// The last setting of a name is the one that stands.
fn with_setting(player: &str, name: &str, value: &str) -> String {
    format!("{player}{}{name}={value}", if split_player(player).1.is_empty() { ':' } else { ',' })
}

fn row_json(axes: &[Axis], (values, results): &Row, seed: u64) -> Json {
    let settings = axes.iter().zip(values).map(
        |(axis, value)| json!({ "player": axis.player + 1, "name": axis.name, "value": value.to_string() }),
    );
    let mut row = as_json(results, seed);
    row["settings"] = settings.collect();
    row
}

/// The results are those of the first axis's player.
fn as_text(axes: &[Axis], rows: &[Row], given: &[Policy], contest: &Match) -> String {
    let subject = axes[0].player;
    let heading = |axis: &Axis| {
        if axis.player == subject { axis.name.clone() } else { format!("{}:{}", axis.player + 1, axis.name) }
    };
    let figures = ["wins", "draws", "losses", "length"].map(str::to_owned);
    let header = axes.iter().map(heading).chain(figures).chain(contest.game.0.measure_names()).collect();
    let rows = rows.iter().map(|(values, Results { report, .. })| {
        let tally = &report.players[subject];
        let measures = report.measures.iter().map(|it| format!("{:.3} ± {:.3}", it.mean, it.standard_error));
        let figures = [tally.wins, tally.draws, tally.losses].map(grouped);
        let length = format!("{:.1}", report.mean_length);
        values.iter().map(Value::to_string).chain(figures).chain([length]).chain(measures).collect()
    });
    format!(
        "{} of {} for each row, with the parameters and results of player {}, {}\n\n{}",
        counted(contest.games, "game"),
        contest.game.name(),
        subject + 1,
        given[subject].name(),
        table(std::iter::once(header).chain(rows), axes.len())
    )
}
