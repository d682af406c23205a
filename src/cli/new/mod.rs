//! `gatta new`.

mod policy;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde::Serialize;

use super::arguments::Shared;
use super::output::{Outcome, for_shell, print, print_json};
use crate::load::course;
use crate::source::{Error, Result, cannot_write};
use crate::syntax::facts::is_symbol;

#[derive(Args)]
pub(super) struct New {
    #[command(subcommand)]
    starter: Starter,
}

#[derive(Subcommand)]
enum Starter {
    /// A policy that already plays a game, and has a test
    Policy {
        /// A bundled game, or a game's file
        game: String,
        /// The file to write [default: GAME_policy.rules]
        file: Option<PathBuf>,
    },
    /// A small game with a board and tests, to make into your own
    Game {
        /// The game's name; it is written to NAME.rules
        #[arg(default_value = "my_game")]
        name: PathBuf,
    },
    /// The course: its lessons, examples, exercises and solutions
    Course {
        /// The folder to write them in
        #[arg(default_value = "course")]
        folder: PathBuf,
    },
}

/// What was written, and the commands to try next.
#[derive(Serialize)]
struct Created {
    file: String,
    next: Vec<String>,
}

impl New {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let created = match self.starter {
            Starter::Policy { game, file } => new_policy(&game, file, shared)?,
            Starter::Game { name } => new_game(name)?,
            Starter::Course { folder } => new_course(&folder)?,
        };
        if shared.json {
            return print_json(&created);
        }
        print(&format!("wrote {}; now try:\n  {}", created.file, created.next.join("\n  ")))
    }
}

fn new_policy(game_name: &str, file: Option<PathBuf>, shared: &Shared) -> Result<Created> {
    let game = shared.game(game_name)?;
    let path = with_extension(file.unwrap_or_else(|| format!("{}_policy", game.name()).into()));
    create(&path, &policy::starter(game_name, &path)?)?;
    let file = path.display().to_string();
    let quoted_file = for_shell(&file);
    let quoted_game = for_shell(game_name);
    let opponents = " random".repeat(game.players().len() - 1);
    let next = vec![
        format!("gatta test {quoted_file}"),
        format!("gatta explain {quoted_game} {quoted_file}"),
        format!("gatta match {quoted_game} {quoted_file}{opponents} --games 20"),
    ];
    Ok(Created { file, next })
}

fn new_game(name: PathBuf) -> Result<Created> {
    let path = with_extension(name);
    let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', ' '], "_");
    if !is_symbol(&name) {
        return Err(Error::usage(format!("`{name}` cannot name a game; use a word such as `my_game`")));
    }
    create(&path, &include_str!("game.template").replace("$NAME", &name))?;
    let file = path.display().to_string();
    let quoted_file = for_shell(&file);
    let next = vec![
        format!("gatta test {quoted_file}"),
        format!("gatta play {quoted_file} human minimax"),
        format!("gatta new policy {quoted_file}"),
    ];
    Ok(Created { file, next })
}

fn new_course(folder: &Path) -> Result<Created> {
    fs::create_dir(folder).map_err(|cause| write_error(folder, &cause))?;
    for (name, text) in [course::pages(), course::files()].concat() {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(|cause| write_error(&path, &cause))?;
        create(&path, text)?;
    }
    let file = folder.display().to_string();
    let next = vec![format!("cd {}", for_shell(&file)), "gatta run 1_facts.rules".to_owned()];
    Ok(Created { file, next })
}

/// Other commands tell a file from a bundled name by its `.rules` extension.
fn with_extension(path: PathBuf) -> PathBuf {
    if path.extension().is_some_and(|extension| extension == "rules") {
        return path;
    }
    let mut name = path.into_os_string();
    name.push(".rules");
    name.into()
}

fn create(path: &Path, text: &str) -> Result<()> {
    let mut file = File::create_new(path).map_err(|cause| write_error(path, &cause))?;
    if let Err(cause) = file.write_all(text.as_bytes()) {
        drop(file);
        // The failure to write is the error to report, even if the partial file cannot be removed.
        let _ = fs::remove_file(path);
        return Err(write_error(path, &cause));
    }
    Ok(())
}

fn write_error(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        ErrorKind::AlreadyExists => Error::usage(format!(
            "`{}` is there already, and is left as it is; give another name",
            path.display()
        )),
        _ => cannot_write(path, cause),
    }
}
