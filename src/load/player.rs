//! Players as a user writes them: `minimax:depth=4,width=8`.

use super::{Loader, bundled_policies};
use crate::game::Game;
use crate::policy::Policy;
use crate::source::{Error, Result};

/// The one player that is not a policy.
pub(crate) const HUMAN: &str = "human";

impl Loader {
    /// The policy is named as it was written. Settings that this loader has are for the game, and are left out.
    pub(crate) fn player(&self, written: &str, game: &Game) -> Result<Policy> {
        let (name, settings) = split_player(written);
        if name == HUMAN {
            return Err(Error::usage("this needs a policy; `human` can take a seat only in `gatta play`"));
        }
        let settings = settings.iter().map(|text| {
            setting(text).map_err(|reason| Error::usage(format!("in the player `{written}`, {reason}")))
        });
        let loader = Self { settings: settings.collect::<Result<_>>()?, ..self.clone() };
        Ok(Policy { name: written.to_owned(), ..loader.policy(name, game)? })
    }

    /// The game's first bundled policy that learns, or else the first whose rules explain its hints.
    /// An edited copy of a game may no longer suit them all, so those that do not load are passed over.
    pub(crate) fn house_policy(&self, game: &Game) -> Option<Policy> {
        let policies =
            bundled_policies(game.name()).into_iter().filter_map(|name| self.player(name, game).ok());
        policies.min_by_key(|policy| (!policy.learns(), policy.is_opaque()))
    }
}

/// The policy, and its settings. A path may hold a `:` too, and a value a `,`.
pub(crate) fn split_player(written: &str) -> (&str, Vec<&str>) {
    let after_path = written.find(".rules:").map(|at| at + ".rules".len());
    let Some(colon) = after_path.or_else(|| written.find(':').filter(|_| !written.ends_with(".rules")))
    else {
        return (written, Vec::new());
    };
    let mut depth = 0;
    let mut is_quoted = false;
    let settings = written[colon + 1..].split(|c| {
        is_quoted ^= c == '"';
        depth += i32::from(!is_quoted && "[(".contains(c)) - i32::from(!is_quoted && "])".contains(c));
        c == ',' && depth == 0 && !is_quoted
    });
    (&written[..colon], settings.collect())
}

pub(crate) fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) =
        text.split_once('=').ok_or_else(|| format!("`{text}` should be written NAME=VALUE"))?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
