//! The games and policies in `rules/`, which are built into the library.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::origin::Origin;
use crate::source::{Diagnostic, Error, did_you_mean, disk, listing};

#[cfg(not(browser))]
static RULES: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules");
#[cfg(browser)]
static RULES: Dir = include_dir!("$OUT_DIR/rules");

/// The folder of the policies that suit every game.
pub(crate) const ANY: &str = "any";
const GAME_FILE: &str = "game.rules";

pub(crate) fn text(path: &Path) -> Option<&'static str> {
    RULES.get_file(path)?.contents_utf8()
}

pub(crate) fn bytes(path: &Path) -> Option<Cow<'static, [u8]>> {
    let contents = RULES.get_file(path)?.contents();
    // `build.rs` has left the weights empty.
    #[cfg(browser)]
    if contents.is_empty() {
        return disk::download(path).map(Cow::Owned);
    }
    Some(Cow::Borrowed(contents))
}

pub(crate) fn bundled_games() -> Vec<&'static str> {
    let mut games: Vec<&str> = RULES
        .dirs()
        .filter(|folder| text(&folder.path().join(GAME_FILE)).is_some())
        .filter_map(|folder| folder.path().to_str())
        .collect();
    games.sort_unstable();
    games
}

/// The policies in a game's folder, or in that of `any`.
pub(crate) fn bundled_policies(game: &str) -> Vec<&'static str> {
    let paths = RULES.get_dir(game).into_iter().flat_map(Dir::files).map(|file| file.path());
    let mut names: Vec<&str> = paths
        .filter(|path| !path.ends_with(GAME_FILE))
        .filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".rules"))
        .collect();
    names.sort_unstable();
    names
}

#[cfg(feature = "cli")]
pub(super) fn has_weights(game: &str, policy: &str) -> bool {
    RULES.contains(format!("{game}/{policy}.weights"))
}

pub(crate) fn game_origin(name: &str) -> Origin {
    Origin::Bundle(Path::new(name).join(GAME_FILE))
}

pub(crate) fn is_path(name: &str) -> bool {
    name.contains('/') || name.ends_with(".rules")
}

pub(super) fn no_such_file(origin: &Origin) -> Error {
    Error::load(format!("there is no bundled file `{origin}`"))
}

/// A file of this name if there is one, and else a bundled game.
pub(crate) fn file_or_game(name: &str) -> Origin {
    let is_bundled = !disk::exists(Path::new(name)) && bundled_games().contains(&name);
    if is_bundled { game_origin(name) } else { Origin::Disk(name.into()) }
}

pub(crate) fn find_game(name: &str) -> Result<Origin, Diagnostic> {
    if is_path(name) {
        return Ok(Origin::Disk(name.into()));
    }
    let games = bundled_games();
    if games.contains(&name) {
        return Ok(game_origin(name));
    }
    Err(unknown(format!("there is no bundled game `{name}`"), name, &games))
}

pub(crate) fn find_policy(name: &str, game: &str) -> Result<Origin, Diagnostic> {
    if is_path(name) {
        return Ok(Origin::Disk(name.into()));
    }
    for folder in [game, ANY] {
        if bundled_policies(folder).contains(&name) {
            return Ok(policy_origin(folder, name));
        }
    }
    let known = [bundled_policies(game), bundled_policies(ANY), vec!["random"]].concat();
    Err(unknown(format!("`{game}` has no bundled policy `{name}`"), name, &known))
}

pub(crate) fn policy_origin(folder: &str, name: &str) -> Origin {
    Origin::Bundle(PathBuf::from(format!("{folder}/{name}.rules")))
}

fn unknown(message: String, name: &str, known: &[&str]) -> Diagnostic {
    let file = format!("{name}.rules");
    let help = if disk::is_file(Path::new(&file)) {
        format!("to mean the file, write `{file}`")
    } else if let Some(suggestion) = did_you_mean(name, known.iter().copied()) {
        suggestion
    } else {
        format!("choose {}, or give the path of a `.rules` file", listing(known, "or"))
    };
    Diagnostic::error(message).with_help(help)
}
