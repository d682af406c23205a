//! Players as a user writes them: `minimax:depth=4,width=8`.

use super::Loader;
#[cfg(feature = "cli")]
use super::bundled_policies;
use crate::game::Game;
use crate::policy::Policy;
use crate::source::{Error, Result};

/// The one player that is not a policy.
pub(crate) const HUMAN: &str = "human";

impl Loader {
    /// Loads a policy with the settings that follow its name, and names it as it was written.
    /// This loader's own settings are for the game, so they are left out.
    ///
    /// ```
    /// let loader = gatta::Loader::new();
    /// let shallow = loader.player("alphabeta:depth=2", &loader.game("tictactoe")?)?;
    /// assert_eq!((shallow.name(), &shallow.parameters()[0].value), ("alphabeta:depth=2", &2.into()));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn player(&self, written: &str, game: &Game) -> Result<Policy> {
        let (name, settings) = player_settings(written)?;
        let policy = self.with_settings(settings).policy(name, game)?;
        Ok(Policy { name: written.to_owned(), ..policy })
    }

    /// The default opponent and adviser: the game's first bundled policy that learns, or else the first whose rules
    /// explain its hints. A policy that does not load is skipped, since an edited copy of a game may not suit them all.
    #[cfg(feature = "cli")]
    pub(crate) fn default_policy(&self, game: &Game) -> Option<Policy> {
        let mut names = bundled_policies(game.name());
        // A network explains nothing, and to load it the site would download its weights.
        names.retain(|name| !super::bundle::has_weights(game.name(), name));
        let policies = names.into_iter().filter_map(|name| self.player(name, game).ok());
        policies.min_by_key(|policy| (!policy.learns(), policy.is_opaque()))
    }
}

/// The name of a player's policy, and the name and value of each setting.
pub(super) fn player_settings(written: &str) -> Result<(&str, Vec<(String, String)>)> {
    let (name, texts) = split_player(written);
    if name == HUMAN {
        return Err(Error::usage("this needs a policy; `human` can take a seat only in `gatta play`"));
    }
    let mut settings = Vec::new();
    for text in texts {
        settings.push(
            setting(text).map_err(|reason| Error::usage(format!("in the player `{written}`, {reason}")))?,
        );
    }
    Ok((name, settings))
}

/// Splits off the policy's name from its settings. A path may hold a `:` too, and a value may hold a `,`.
pub(crate) fn split_player(written: &str) -> (&str, Vec<&str>) {
    let colon = match written.find(".rules:") {
        Some(extension) => Some(extension + ".rules".len()),
        None if written.ends_with(".rules") => None,
        None => written.find(':'),
    };
    match colon {
        Some(colon) => (&written[..colon], split_settings(&written[colon + 1..])),
        None => (written, Vec::new()),
    }
}

/// Splits at each comma that is outside quotes and brackets.
fn split_settings(text: &str) -> Vec<&str> {
    let mut settings = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut is_quoted = false;
    for (offset, c) in text.char_indices() {
        match c {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '(' => depth += 1,
            ']' | ')' => depth -= 1,
            ',' if depth == 0 => {
                settings.push(&text[start..offset]);
                start = offset + 1;
            }
            _ => {}
        }
    }
    settings.push(&text[start..]);
    settings
}

/// Reads `NAME=VALUE`.
pub(crate) fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) =
        text.split_once('=').ok_or_else(|| format!("`{text}` should be written NAME=VALUE"))?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
