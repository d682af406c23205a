//! What a policy has learnt, kept in a `.facts` file from run to run. `docs/formats.md` has the format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::player::Player;
use crate::source::{
    Diagnostic, Error, ErrorKind, Location, ReadObserver, ReadOptions, Result, Source, cannot_write, listing,
    plural, replace, resolve,
};

const VERSION: u32 = 1;
const VERSION_LABEL: &str = "// gatta memory, version ";
const GAME_LABEL: &str = "// game: ";
const KINDS_LABEL: &str = "// kinds: ";
/// Without this line, a file that was cut between two facts would look whole.
const LAST_LINE: &str = "// end of memory";

/// A memory file that may be written: either it has been read without an error, or it is not there yet.
pub(crate) struct MemoryFile {
    path: PathBuf,
    /// The index of the player whose memory it holds.
    player: usize,
}

impl MemoryFile {
    /// Pairs the files with the players that learn, in order, and loads each file that exists.
    pub fn open_all(
        paths: &[PathBuf],
        players: &mut [Player],
        observer: &'static dyn ReadObserver,
    ) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        if paths.is_empty() {
            return Ok(files);
        }
        for (path, player) in paths.iter().zip(find_learners(players, paths.len())?) {
            let resolved = resolve(path).map_err(|cause| cannot_write(path, &cause))?;
            if resolved.exists() {
                Self::load(path, &mut players[player], observer)?;
            }
            files.push(Self { path: resolved, player });
        }
        Ok(files)
    }

    /// Loads a file that must exist into a player that must learn.
    pub fn load(path: &Path, player: &mut Player, observer: &'static dyn ReadObserver) -> Result<()> {
        if !player.policy.learns() {
            return Err(no_learner());
        }
        let max_megabytes = player.policy.game.program().model.limits.file_size;
        let options = ReadOptions { observer: Some(observer), ..ReadOptions::quiet(max_megabytes) };
        // Version 1 may have a symbol in capitals as a bare word.
        let source = Source::read(path, options)?.with_bare_symbols();
        read_header(&source, player.policy.game.name())
            .and_then(|kinds| player.recall(&source, &kinds))
            .map_err(|error| error.with_note("the memory file has been left as it is"))
    }

    /// Replaces the file whole, or not at all. `players` must be the players that it was opened with.
    pub fn save(&self, players: &[Player]) -> Result<()> {
        replace(&self.path, to_text(&players[self.player]).as_bytes())
    }
}

/// The indexes of the players that learn. There must be one for each file.
fn find_learners(players: &[Player], file_count: usize) -> Result<Vec<usize>> {
    let learners: Vec<usize> = (0..players.len()).filter(|&index| players[index].policy.learns()).collect();
    if learners.len() == file_count {
        return Ok(learners);
    }
    if learners.is_empty() {
        return Err(no_learner());
    }
    let files = plural(file_count, "file");
    let count = plural(learners.len(), "learning player");
    let names = listing(learners.iter().map(|&index| players[index].policy.name()), "and");
    Err(Diagnostic::error(format!("`--memory` names {files} for {count}: {names}"))
        .with_help("each needs a file of its own; `gatta match` takes `--memory` once for each, in order")
        .into_error(ErrorKind::Usage))
}

fn no_learner() -> Error {
    Diagnostic::error("`--memory` needs a policy that learns, and there is none here")
        .with_help("a policy learns by declaring a fact that `lasts forever`")
        .into_error(ErrorKind::Usage)
}

fn to_text(player: &Player) -> String {
    let game = player.policy.game.name();
    let kinds = player.remembered_kinds().join(", ");
    let program = player.policy.rules.as_ref().map_or(player.policy.game.program(), |rules| &rules.program);
    let facts: String = player.memory().iter().map(|fact| program.literal(fact) + "\n").collect();
    format!("{VERSION_LABEL}{VERSION}\n{GAME_LABEL}{game}\n{KINDS_LABEL}{kinds}\n{facts}{LAST_LINE}\n")
}

/// Checks the header, and returns the kinds that it lists. A file that was written by hand needs no header.
fn read_header<'s>(source: &'s Arc<Source>, game: &str) -> Result<Vec<&'s str>> {
    let text = source.text.as_str();
    if !text.is_empty() && VERSION_LABEL.starts_with(text) {
        return Err(cut_short(source));
    }
    let Some(version) = header_field(text, VERSION_LABEL) else { return Ok(Vec::new()) };
    if version.parse() != Ok(VERSION) {
        let message = format!("this memory file is not of version {VERSION}, which is what this gatta reads");
        return Err(error_at(source, version, &message, "if a newer gatta wrote it, upgrade"));
    }
    if !text.lines().any(|line| line.trim() == LAST_LINE) {
        return Err(cut_short(source));
    }
    if let Some(named) = header_field(text, GAME_LABEL)
        && named != game
    {
        let message = format!("this was learnt in another game than `{game}`");
        return Err(error_at(source, named, &message, "give each game a memory file of its own"));
    }
    match header_field(text, KINDS_LABEL) {
        Some(kinds) => Ok(kinds.split(',').map(str::trim).collect()),
        None => Ok(Vec::new()),
    }
}

/// The text after a label. Someone may have added comments or blank lines above the header, or inside it.
fn header_field<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    let mut header =
        text.lines().map(str::trim_start).take_while(|line| line.is_empty() || line.starts_with("//"));
    header.find_map(|line| line.strip_prefix(label)).map(str::trim)
}

fn cut_short(source: &Arc<Source>) -> Error {
    let last_line = source.text.lines().last().unwrap_or(&source.text);
    let help = format!("if nothing is missing, add the line `{LAST_LINE}`");
    error_at(source, last_line, "this memory file has been cut short", &help)
}

/// `part` must be a slice of the source's text.
fn error_at(source: &Arc<Source>, part: &str, message: &str, help: &str) -> Error {
    let start = part.as_ptr().addr() - source.text.as_ptr().addr();
    let location = Location::new(source, start..start + part.len());
    Diagnostic::error(message).at(location).with_help(help).into_error(ErrorKind::Load)
}
