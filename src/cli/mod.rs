//! The command line: flags, printing and the terminal.

mod arguments;
mod ask;
mod audit;
mod check;
mod debug;
mod explain;
mod files;
mod fmt;
mod heat;
mod html;
mod inputs;
mod invocation;
mod learn;
mod list;
mod lsp;
mod marking;
mod matches;
mod memory;
mod merge;
mod new;
mod output;
mod pbrain;
mod perft;
mod play;
mod profile;
mod recorded;
mod review;
mod run;
mod run_start;
mod saving;
mod seating;
mod signals;
mod solve;
#[cfg(feature = "studio")]
mod studio;
mod test;
mod trace;
mod waiting;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::source::STACK_BYTES;
use arguments::Shared;
use output::{Failure, Outcome};

/// A production system: run rule files, and play games by policies written in rules.
#[derive(Parser)]
#[command(name = "gatta", version, max_term_width = 100, after_help = examples(&FIRST_STEPS))]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

const FIRST_STEPS: [&str; 5] = [
    "studio",
    "play gomoku",
    "run family.rules --trace",
    "new policy tictactoe",
    "match tictactoe expert random --games 1000",
];

fn examples(commands: &[&str]) -> String {
    let mut text = "Examples:".to_owned();
    for command in commands {
        text += &format!("\n  gatta {command}");
    }
    text
}

#[derive(Subcommand)]
enum Command {
    /// Run a program, or settle a game's start position
    #[command(after_help = examples(&["run family.rules --trace", "run party.rules --facts guest=people.csv --out seat=plan.csv", "run family.rules --html family.html"]))]
    Run(run::Run),
    /// Report the errors in rule files
    #[command(after_help = examples(&["check mine.rules", "check party.rules --facts guest=people.csv --deny-warnings"]))]
    Check(check::Check),
    /// Format rule files in the one standard style
    #[command(after_help = examples(&["fmt mine.rules", "fmt --check .", "fmt - < mine.rules"]))]
    Fmt(fmt::Fmt),
    /// Run the `test` blocks in rule files
    #[command(after_help = examples(&["test mine.rules", "test tictactoe --filter fork", "test --with tests.rules handed_in/ --csv marks.csv"]))]
    Test(test::Test),
    /// Write a starter policy or game, or the course
    #[command(after_help = examples(&["new policy tictactoe", "new game my_game", "new course"]))]
    New(new::New),
    /// Show the bundled games and policies, and their parameters
    #[command(after_help = examples(&["list", "list --json"]))]
    List(list::List),
    /// Play a game in the terminal, or watch one
    #[command(after_help = examples(&["play gomoku", "play pebbles human learner --memory book.facts"]))]
    Play(play::Play),
    /// Play many games, and report the results
    #[command(after_help = examples(&["match tictactoe expert random --games 1000", "match tictactoe mine.rules alphabeta:depth=2 --record games.jsonl"]))]
    Match(matches::MatchCommand),
    /// Join the records of a match's shards into its report
    #[command(after_help = examples(&["merge shard1.jsonl shard2.jsonl"]))]
    Merge(merge::Merge),
    /// Find a game's exact value, or a puzzle's shortest solution
    #[command(after_help = examples(&["solve tictactoe", "solve pebbles --set PEBBLES=10"]))]
    Solve(solve::Solve),
    /// Play as an engine, by the Gomocup protocol
    #[command(after_help = examples(&["pbrain threats"]))]
    Pbrain(pbrain::Pbrain),
    /// Show a policy's score for every move, and the rules behind it
    #[command(after_help = examples(&["explain tictactoe block --board XX./OO./...", "explain tictactoe alphabeta --board X../.../... --move '1 2'"]))]
    Explain(explain::Explain),
    /// List the moves of a recorded game at which a policy's value fell most
    #[command(after_help = examples(&["review games.jsonl --game 3", "review game.psq weights --as o"]))]
    Review(review::ReviewCommand),
    /// Try every line of play against a policy
    #[command(after_help = examples(&["audit tictactoe block --as o"]))]
    Audit(audit::Audit),
    /// Step through a program or a game, both ways, and ask why
    #[command(after_help = examples(&["debug family.rules", "debug tictactoe mine.rules random"]))]
    Debug(debug::Debug),
    /// Watch, edit and play rules in a web page
    #[cfg(feature = "studio")]
    #[command(after_help = examples(&["studio", "studio tictactoe human block", "studio family.rules --no-open --port 8000"]))]
    Studio(studio::Studio),
    /// Breed a policy by genetic programming
    #[command(after_help = examples(&["evolve drop7 --generations 50 --out evolved.rules"]))]
    Evolve(learn::Evolve),
    /// Train a value network on its own play
    #[command(after_help = examples(&["train drop7 --seconds 120 --out trained.rules"]))]
    Train(learn::Train),
    /// Tune a policy's numbers by play
    #[command(after_help = examples(&["tune gomoku weights --vary BIAS=-500..500 --games 2000", "tune tictactoe mine.rules --vary 'WORTH[_][1]=0..100' --against expert --out better.rules"]))]
    Tune(learn::Tune),
    /// Count a game's move sequences, depth by depth
    #[command(after_help = examples(&["perft tictactoe --depth 9"]))]
    Perft(perft::Perft),
    /// Serve an editor, by the Language Server Protocol
    #[command(after_help = examples(&["lsp"]))]
    Lsp(lsp::Lsp),
    /// Print the script that completes gatta's commands in a shell
    #[command(after_help = examples(&["completions bash > ~/.local/share/bash-completion/completions/gatta"]))]
    Completions { shell: Shell },
}

/// Runs the command that the process was given. This is not part of the library's interface.
pub fn main() -> ExitCode {
    ExitCode::from(run())
}

/// Runs the command in an interpreter's process, and gives its exit status. This is for `crates/python` alone.
///
/// `arguments` start with the command's name. `launcher` is a program and its first arguments, which do this again
/// in a new process. The command takes over the signals, and may exit.
pub fn main_hosted(arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    invocation::set_hosted(arguments, launcher);
    let status = run();
    // Only a Rust program does this as it exits.
    let _ = std::io::stdout().flush();
    status
}

fn run() -> u8 {
    let CommandLine { command, mut shared } = CommandLine::parse_from(pbrain::arguments());
    shared.allows_engines = matches!(command, Command::Match(_) | Command::Play(_) | Command::Tune(_));
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        if command.needs_progress_line() {
            waiting::show_progress();
        }
        let outcome = command.execute(&shared);
        waiting::end_progress();
        files::release_all();
        output::finish(outcome)
    });
    match worker {
        Ok(worker) => worker.join().unwrap_or(1),
        Err(cause) => output::finish(Err(Failure::Io(cause))),
    }
}

impl Command {
    /// The other commands are quick or interactive, or show their progress themselves.
    fn needs_progress_line(&self) -> bool {
        matches!(
            self,
            Self::Run(_)
                | Self::Check(_)
                | Self::Test(_)
                | Self::Merge(_)
                | Self::Solve(_)
                | Self::Explain(_)
                | Self::Review(_)
                | Self::Audit(_)
                | Self::Perft(_)
        )
    }

    fn execute(self, shared: &Shared) -> Outcome {
        match self {
            Self::Run(command) => command.execute(shared),
            Self::Check(command) => command.execute(shared),
            Self::Fmt(command) => command.execute(shared),
            Self::Test(command) => command.execute(shared),
            Self::New(command) => command.execute(shared),
            Self::List(command) => command.execute(shared),
            Self::Play(command) => command.execute(shared),
            Self::Match(command) => command.execute(shared),
            Self::Merge(command) => command.execute(shared),
            Self::Solve(command) => command.execute(shared),
            Self::Pbrain(command) => command.execute(shared),
            Self::Explain(command) => command.execute(shared),
            Self::Review(command) => command.execute(shared),
            Self::Audit(command) => command.execute(shared),
            Self::Debug(command) => command.execute(shared),
            #[cfg(feature = "studio")]
            Self::Studio(command) => command.execute(shared),
            Self::Evolve(command) => command.execute(shared),
            Self::Train(command) => command.execute(shared),
            Self::Tune(command) => command.execute(shared),
            Self::Perft(command) => command.execute(shared),
            Self::Lsp(command) => command.execute(shared),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut CommandLine::command(), "gatta", &mut script);
                output::print(String::from_utf8_lossy(&script).trim_end())
            }
        }
    }
}
