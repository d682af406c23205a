//! The command line: all input and output.

mod arguments;
mod audit;
mod check;
mod contest;
mod debug;
mod explain;
mod heat;
mod html;
mod interview;
mod learn;
mod list;
mod memory;
mod merge;
mod new;
mod openings;
mod output;
mod pbrain;
mod perft;
mod play;
mod profile;
mod record;
mod run;
mod seating;
mod solve;
#[cfg(feature = "studio")]
mod studio;
mod test;
mod trace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use arguments::Shared;
use output::{Failure, Outcome};

/// A production system: run rule files, and play games by policies written in rules.
#[derive(Parser)]
#[command(name = "gatta", version, max_term_width = 100, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

/// For a thread that parses facts and moves, which may nest deeply, or that searches.
const STACK_BYTES: usize = 256 << 20;

const EXAMPLES: &str = "Examples:
  gatta run family.rules --trace
  gatta match tictactoe expert random --games 1000
  gatta match tictactoe mine.rules minimax
  gatta explain tictactoe expert --moves \"place(1, 1)\"
  gatta audit tictactoe block --as o
  gatta list";

#[derive(Subcommand)]
enum Command {
    /// Run a program, or settle a game's start position
    Run(run::Run),
    /// Report the errors in rule files
    Check(check::Check),
    /// Run the `test` blocks in rule files
    Test(test::Test),
    /// Write a starter policy or game, or the course
    New(new::New),
    /// Show the bundled games and policies, and their parameters
    List(list::List),
    /// Play a game in the terminal, or watch one
    Play(play::Play),
    /// Play many games, and report the results
    Match(contest::Contest),
    /// Join the records of a match's shards into its report
    Merge(merge::Merge),
    /// Find a game's exact value, or a puzzle's shortest solution
    Solve(solve::Solve),
    /// Play as an engine, by the Gomocup protocol
    Pbrain(pbrain::Pbrain),
    /// Show a policy's score for every move, and the rules behind it
    Explain(explain::Explain),
    /// Try every line of play against a policy
    Audit(audit::Audit),
    /// Step through a program or a game, both ways, and ask why
    Debug(debug::Debug),
    /// Watch, edit and play rules in a web page
    #[cfg(feature = "studio")]
    Studio(studio::Studio),
    /// Breed a policy by genetic programming
    Evolve(learn::Evolve),
    /// Train a value network on its own play
    Train(learn::Train),
    /// Count a game's move sequences, depth by depth
    Perft(perft::Perft),
}

/// Runs the command that the process was given. This is not part of the library's interface.
pub fn main() -> ExitCode {
    let CommandLine { command, mut shared } = CommandLine::parse_from(pbrain::arguments());
    shared.seats_engines = matches!(command, Command::Match(_) | Command::Play(_));
    let worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || output::finish(command.execute(&shared)));
    match worker {
        Ok(worker) => worker.join().unwrap_or(ExitCode::FAILURE),
        Err(cause) => output::finish(Err(Failure::Io(cause))),
    }
}

impl Command {
    fn execute(self, shared: &Shared) -> Outcome {
        match self {
            Self::Run(command) => command.execute(shared),
            Self::Check(command) => command.execute(shared),
            Self::Test(command) => command.execute(shared),
            Self::New(command) => command.execute(shared),
            Self::List(command) => command.execute(shared),
            Self::Play(command) => command.execute(shared),
            Self::Match(command) => command.execute(shared),
            Self::Merge(command) => command.execute(shared),
            Self::Solve(command) => command.execute(shared),
            Self::Pbrain(command) => command.execute(shared),
            Self::Explain(command) => command.execute(shared),
            Self::Audit(command) => command.execute(shared),
            Self::Debug(command) => command.execute(shared),
            #[cfg(feature = "studio")]
            Self::Studio(command) => command.execute(shared),
            Self::Evolve(command) => command.execute(shared),
            Self::Train(command) => command.execute(shared),
            Self::Perft(command) => command.execute(shared),
        }
    }
}
