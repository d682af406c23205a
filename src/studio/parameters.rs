//! The parameters that the page has controls for.

use serde::Serialize;

use crate::compile::Parameter;
use crate::inspect::RunConfig;
use crate::policy::Policy;

/// Those of the program, the game or one policy.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct ParameterGroup {
    /// The policy as its seat names it, with its settings. `None` for the program or the game.
    player: Option<String>,
    parameters: Vec<ParameterOutline>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ParameterOutline {
    name: String,
    /// The value in force, as it is written in the language.
    value: String,
    doc: String,
}

pub(super) fn parameter_groups(config: &RunConfig, adviser: Option<&Policy>) -> Vec<ParameterGroup> {
    let (game, seats) = match config {
        RunConfig::Program { program, .. } => return vec![ParameterGroup::new(None, program.parameters())],
        RunConfig::Game { game, seats, .. } => (game, seats),
    };
    let mut groups = vec![ParameterGroup::new(None, game.parameters())];
    for policy in seats.iter().flatten().chain(adviser) {
        let player = Some(policy.name.clone());
        if groups.iter().all(|group| group.player != player) {
            groups.push(ParameterGroup::new(player, policy.parameters()));
        }
    }
    groups
}

impl ParameterGroup {
    fn new(player: Option<String>, declared: &[Parameter]) -> Self {
        let mut parameters = Vec::new();
        for Parameter { name, value, doc } in declared {
            parameters.push(ParameterOutline {
                name: name.clone(),
                value: value.to_string(),
                doc: doc.clone(),
            });
        }
        Self { player, parameters }
    }
}
