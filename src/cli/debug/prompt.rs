//! Reads the debugger's commands: with editing on a terminal, and else from a pipe.

use std::io::{self, BufRead, IsTerminal};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use super::command::{Line, command_names};
use super::debugger::Debugger;
use crate::cli::ask::not_utf8;
use crate::cli::output::{Outcome, report};

pub(super) fn converse(mut debugger: Debugger) -> Outcome {
    debugger.greet()?;
    if io::stdin().is_terminal() {
        return with_editing(debugger);
    }
    for line in io::stdin().lock().split(b'\n') {
        let bytes = line?;
        let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
        // The echo makes the output a transcript.
        if !line.is_empty() {
            debugger.say(&format!("{}{line}", debugger.prompt()))?;
        }
        if str::from_utf8(&bytes).is_err() {
            report(&[not_utf8("line")]);
            continue;
        }
        if debugger.execute_line(&line)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn with_editing(mut debugger: Debugger) -> Outcome {
    // The first Ctrl-C stops a run between cycles. A second ends the program, in case a cycle is stuck.
    flag::register_conditional_default(SIGINT, debugger.interrupted.clone())?;
    flag::register(SIGINT, debugger.interrupted.clone())?;
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor = Editor::with_history(config, MemHistory::new()).map_err(io::Error::other)?;
    let mut last = String::new();
    loop {
        editor.set_helper(Some(Names(debugger.names())));
        match editor.readline(&debugger.prompt()) {
            Ok(line) if line.trim().is_empty() && is_repeatable(&last) => {}
            Ok(line) => last = line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(other) => return Err(io::Error::other(other).into()),
        }
        if debugger.execute_line(&last)?.is_break() {
            return Ok(());
        }
    }
}

/// Whether an empty line repeats this one.
fn is_repeatable(text: &str) -> bool {
    matches!(Line::read(text), Ok(Some(Line { command: "step" | "back" | "next", .. })))
}

/// The names that can follow a command.
struct Names(Vec<String>);

impl Names {
    /// Where the word before the cursor starts, and what it could become.
    fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let head = before.trim_end_matches(|c: char| c == '_' || pest::unicode::XID_CONTINUE(c));
        let word = &before[head.len()..];
        let mut names = if matches!(head.trim(), "" | "help") {
            command_names().map(str::to_owned).collect()
        } else {
            self.0.clone()
        };
        names.retain(|name| name.starts_with(word));
        (head.len(), names)
    }
}

impl Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.completions(&line[..cursor]))
    }
}

impl rustyline::hint::Hinter for Names {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Names {}
impl rustyline::validate::Validator for Names {}
impl Helper for Names {}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn commands_come_first_and_names_after() {
        let names = Names(vec!["when_ready".into(), "wheel(".into(), "other".into()]);
        assert_eq!(names.completions("why"), (0, vec!["why".into(), "whynot".into()]));
        assert_eq!(names.completions("whynot whe"), (7, vec!["when_ready".into(), "wheel(".into()]));
    }
}
