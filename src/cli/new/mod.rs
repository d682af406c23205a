//! `gatta new`.

mod policy;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;

use super::arguments::Shared;
use super::output::{Outcome, print, print_json};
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

impl New {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let (path, commands) = match self.starter {
            Starter::Policy { game: name, file } => {
                let game = shared.game(&name)?;
                let path = with_extension(file.unwrap_or_else(|| format!("{}_policy", game.name()).into()));
                let file = for_shell(&path.to_string_lossy());
                let quoted = for_shell(&name);
                let conflict_set = " random".repeat(game.players().len() - 1);
                let commands = vec![
                    format!("gatta test {file}"),
                    format!("gatta explain {quoted} {file}"),
                    format!("gatta match {quoted} {file}{conflict_set} --games 20"),
                ];
                create(&path, &policy::starter(&name, &path)?)?;
                (path, commands)
            }
            Starter::Game { name } => {
                let path = with_extension(name);
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                let file = for_shell(&path.to_string_lossy());
                let name = name.replace(['-', ' '], "_");
                if !is_symbol(&name) {
                    return Err(Error::usage(format!(
                        "`{name}` cannot name a game; use a word such as `my_game`"
                    ))
                    .into());
                }
                let commands = vec![
                    format!("gatta test {file}"),
                    format!("gatta play {file} human minimax"),
                    format!("gatta new policy {file}"),
                ];
                create(&path, &include_str!("game.template").replace("$NAME", &name))?;
                (path, commands)
            }
            Starter::Course { folder } => {
                write_course(&folder)?;
                let commands = vec![
                    format!("cd {}", for_shell(&folder.to_string_lossy())),
                    "gatta run 1_facts.rules".to_owned(),
                ];
                (folder, commands)
            }
        };
        if shared.json {
            return print_json(&json!({ "file": path.to_string_lossy(), "next": commands }));
        }
        print(&format!("wrote {}; now try:\n  {}", path.display(), commands.join("\n  ")))
    }
}

fn write_course(folder: &Path) -> Result<()> {
    fs::create_dir(folder).map_err(|cause| refusal(folder, &cause))?;
    for (name, text) in [course::pages(), course::files()].concat() {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(|cause| refusal(&path, &cause))?;
        create(&path, text)?;
    }
    Ok(())
}

/// Other commands know a file from a bundled name by this.
fn with_extension(path: PathBuf) -> PathBuf {
    if path.extension().is_some_and(|extension| extension == "rules") {
        return path;
    }
    let mut name = path.into_os_string();
    name.push(".rules");
    name.into()
}

fn for_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn create(path: &Path, text: &str) -> Result<()> {
    let written = File::create_new(path).map_err(|cause| refusal(path, &cause))?.write_all(text.as_bytes());
    written.inspect_err(|_| drop(fs::remove_file(path))).map_err(|cause| refusal(path, &cause))
}

fn refusal(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        ErrorKind::AlreadyExists => Error::usage(format!(
            "`{}` is there already, and is left as it is; give another name",
            path.display()
        )),
        _ => cannot_write(path, cause),
    }
}
