//! `--memory`: what a policy has learnt, kept in a `.facts` file. docs/formats.md has the format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{Use, are_the_same, claim, reading};
use crate::Player;
use crate::source::{
    Diagnostic, Error, ErrorKind, Location, Result, Source, cannot_write, listing, plural, replace, resolve,
};

const VERSION: u32 = 1;
const HEADING: &str = "// gatta memory, version ";
const GAME: &str = "// game: ";
const KINDS: &str = "// kinds: ";
/// Without it, a file that was cut between two facts would look whole.
const ENDING: &str = "// end of memory";

/// A file that has been read without fault, or is not there yet, and so may be written.
pub(super) struct MemoryFile {
    path: PathBuf,
    /// Whose it is, as a place among the players.
    player: usize,
}

impl MemoryFile {
    /// Sees that they can be saved. This comes before any other output is opened.
    pub fn claim_each(paths: &[PathBuf]) -> Result<()> {
        for (place, path) in paths.iter().enumerate() {
            if paths[..place].iter().any(|other| are_the_same(path, other)) {
                return Err(Error::usage(format!("two players cannot share `{}`", path.display())));
            }
            claim(path, "--memory", Use::Grow)?;
        }
        Ok(())
    }

    /// Loads the file, if it exists, into the one player that learns.
    pub fn open(path: &Path, players: &mut [Player]) -> Result<Self> {
        Ok(Self::open_each(&[path.to_owned()], players)?.remove(0))
    }

    /// One file for each player that learns, in the same order.
    pub fn open_each(paths: &[PathBuf], players: &mut [Player]) -> Result<Vec<Self>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut files: Vec<Self> = Vec::new();
        for (path, player) in paths.iter().zip(learners(players, paths.len())?) {
            let file = Self { path: resolve(path).map_err(|cause| cannot_write(path, &cause))?, player };
            if file.path.exists() {
                Self::read(path, &mut players[player])?;
            }
            files.push(file);
        }
        Ok(files)
    }

    /// Loads a file that must exist, and will not be written.
    pub fn read(path: &Path, player: &mut Player) -> Result<()> {
        learners(std::slice::from_ref(player), 1)?;
        let source = Source::read(path, reading(player.policy.game.program().model.limits.file_size))?;
        // Version 1 may have a symbol in capitals as a bare word.
        let source = source.with_bare_symbols();
        check_header(&source, player.policy.game.name())
            .and_then(|kinds| player.recall(&source, &kinds))
            .map_err(|error| error.with_note("the memory file has been left as it is"))
    }

    /// Replaces the file whole, or not at all. The players are those that it was opened with.
    pub fn save(&self, players: &[Player]) -> Result<()> {
        replace(&self.path, as_text(&players[self.player]).as_bytes())
    }
}

/// The places of the players that learn, of whom there must be one for each file.
fn learners(players: &[Player], files: usize) -> Result<Vec<usize>> {
    let places: Vec<usize> = (0..players.len()).filter(|&place| players[place].policy.learns()).collect();
    let names = listing(places.iter().map(|&place| players[place].policy.name()), "and");
    let refusal = match places.len() {
        count if count == files => return Ok(places),
        0 => Diagnostic::error("`--memory` needs a policy that learns, and there is none here")
            .with_help("a policy learns by declaring a fact that `lasts forever`"),
        count => Diagnostic::error(format!(
            "`--memory` names {} for {}: {names}",
            plural(files, "file"),
            plural(count, "learning player")
        ))
        .with_help("each needs a file of its own; `gatta match` takes `--memory` once for each, in order"),
    };
    Err(refusal.into_error(ErrorKind::Usage))
}

fn as_text(player: &Player) -> String {
    let game = player.policy.game.name();
    let kinds = player.remembered_kinds().join(", ");
    let program = player.policy.rules.as_ref().map_or(player.policy.game.program(), |rules| &rules.program);
    let facts: String = player.memory().iter().map(|fact| program.literal(fact) + "\n").collect();
    format!("{HEADING}{VERSION}\n{GAME}{game}\n{KINDS}{kinds}\n{facts}{ENDING}\n")
}

/// The kinds that the header lists. A file that was written by hand needs no header.
fn check_header<'s>(source: &'s Arc<Source>, game: &str) -> Result<Vec<&'s str>> {
    let text = source.text.as_str();
    let refuse = |part: &str, message: String, help: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let at = Location::new(source, start..start + part.len());
        Err(Diagnostic::error(message).at(at).with_help(help).into_error(ErrorKind::Load))
    };
    let cut_short = || {
        let help = format!("if nothing is missing, add the line `{ENDING}`");
        refuse(text.lines().last().unwrap_or(text), "this memory file has been cut short".to_owned(), &help)
    };
    if !text.is_empty() && HEADING.starts_with(text) {
        return cut_short();
    }
    // An editor may have put notes or blank lines above the header, or inside it.
    let header =
        || text.lines().map(str::trim_start).take_while(|line| line.is_empty() || line.starts_with("//"));
    let field = |label: &str| header().find_map(|line| line.strip_prefix(label)).map(str::trim);
    let Some(version) = field(HEADING) else { return Ok(Vec::new()) };
    if version.parse() != Ok(VERSION) {
        let message = format!("this memory file is not of version {VERSION}, which is what this gatta reads");
        return refuse(version, message, "if a newer gatta wrote it, upgrade");
    }
    if !text.lines().any(|line| line.trim() == ENDING) {
        return cut_short();
    }
    if let Some(other) = field(GAME).filter(|&named| named != game) {
        let message = format!("this was learnt in another game than `{game}`");
        return refuse(other, message, "give each game a memory file of its own");
    }
    Ok(field(KINDS).map_or_else(Vec::new, |kinds| kinds.split(',').map(str::trim).collect()))
}
