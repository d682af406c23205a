//! Reads the debugger's commands: with editing on a terminal, and else from a pipe.

use std::io::{self, BufRead, IsTerminal};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use super::command::{COMMANDS, Line};
use super::debugger::Debugger;
use crate::cli::output::Outcome;

pub(super) fn converse(mut debugger: Debugger) -> Outcome {
    debugger.greet()?;
    if io::stdin().is_terminal() {
        return with_editing(debugger);
    }
    for line in io::stdin().lock().split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim_end().to_owned();
        // The echo makes the output a transcript.
        if !line.is_empty() {
            debugger.say(&format!("{}{line}", debugger.prompt()))?;
        }
        if !debugger.obey(&line)? {
            break;
        }
    }
    Ok(())
}

fn with_editing(mut debugger: Debugger) -> Outcome {
    // The first Ctrl-C stops a run between cycles. A second ends a cycle that is stuck, and the program.
    flag::register_conditional_default(SIGINT, debugger.interrupted.clone())?;
    flag::register(SIGINT, debugger.interrupted.clone())?;
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor = Editor::with_history(config, MemHistory::new()).map_err(io::Error::other)?;
    let mut last = String::new();
    loop {
        editor.set_helper(Some(Names(debugger.names())));
        match editor.readline(&debugger.prompt()) {
            Ok(line)
                if line.trim().is_empty()
                    && matches!(
                        Line::read(&last),
                        Ok(Some(Line { command: "step" | "back" | "next", .. }))
                    ) => {}
            Ok(line) => last = line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(other) => return Err(io::Error::other(other).into()),
        }
        if !debugger.obey(&last)? {
            return Ok(());
        }
    }
}

/// Those of the rules, and those of the kinds with their `(`.
struct Names(Vec<String>);

impl Names {
    /// Where the word before the cursor starts, and what it could become.
    fn completions(&self, before: &str) -> (usize, Vec<String>) {
        let head = before.trim_end_matches(|c: char| c == '_' || pest::unicode::XID_CONTINUE(c));
        let commands = COMMANDS.iter().map(|(name, ..)| *name).chain(["help"]);
        let known: Vec<&str> = if matches!(head.trim(), "" | "help") {
            commands.collect()
        } else {
            self.0.iter().map(String::as_str).collect()
        };
        (
            head.len(),
            known
                .into_iter()
                .filter(|name| name.starts_with(&before[head.len()..]))
                .map(str::to_owned)
                .collect(),
        )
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
