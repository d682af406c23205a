//! The debugger's commands, as they are typed.

use std::sync::Arc;

use crate::source::{Diagnostic, Error, ErrorKind, Result, Source, did_you_mean};

pub(super) struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    pub purpose: &'static str,
}

const fn command(name: &'static str, arguments: &'static str, purpose: &'static str) -> Command {
    Command { name, arguments, purpose }
}

pub(super) static COMMANDS: [Command; 21] = [
    command("step", "[N]", "make one cycle, or N, and show each"),
    command("run", "", "go on to a breakpoint or the end, showing only what is printed"),
    command("back", "[N]", "go back one cycle, or N"),
    command("goto", "N", "go to cycle N, forwards or backwards"),
    command("where", "", "say which cycle this is, and what comes next"),
    command(
        "facts",
        "[PATTERN]",
        "list the facts, those of a kind, or those that match: facts cell(_, _, x)",
    ),
    command("agenda", "[N]", "list what waits to fire, best first, and why each loses"),
    command("query", "CONDITIONS", "list their matches: query cell(?r, ?c, x), ?r > 1"),
    command("why", "FACT [depth N]", "the firings and facts behind it, or what removed it"),
    command(
        "whynot",
        "RULE|FACT|MOVE [terms N]",
        "why it does not fire, is not there, or is not legal or chosen",
    ),
    command(
        "break",
        "[RULE|PATTERN [if ...]]",
        "stop once the rule fires or such a fact comes or goes; alone, list them",
    ),
    command("delete", "[N]", "delete a breakpoint, or all of them"),
    command("assert", "FACT...", "add facts; the cycles after this one are forgotten"),
    command("retract", "PATTERN", "remove facts; likewise"),
    command("answer", "CHOICE", "answer a rule's question; `why` alone shows the rule that asks"),
    command("reload", "", "read the files again, and return to this point"),
    command("board", "", "draw a game's board"),
    command("move", "MOVE", "make this move for whoever is due, or `move resign`"),
    command("next", "[N]", "go on until the next player's move, or N of them, has settled"),
    command("view", "[PLAYER|all]", "show only what that player sees, or everything again"),
    command("quit", "", "leave; so does Ctrl-D"),
];

pub(super) const HELP_FOOTER: &str = "`at N` after facts, agenda, query, why, whynot or board asks about an earlier cycle.\n\
     s, b, r, n and q are short for step, back, run, next and quit.";

const ALIASES: [(&str, &str); 9] = [
    ("s", "step"),
    ("b", "back"),
    ("r", "run"),
    ("c", "run"),
    ("continue", "run"),
    ("n", "next"),
    ("q", "quit"),
    ("exit", "quit"),
    ("?", "help"),
];

/// How far a command goes forward.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    Cycles(u64),
    /// A player has moved, and the position has settled.
    Settled,
    TheEnd,
}

pub(super) fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|command| command.name).chain(["help"])
}

/// One line of input: a command, and the rest of the text, which is the command's subject.
pub(super) struct Line<'a> {
    pub command: &'static str,
    rest: &'a str,
}

impl<'a> Line<'a> {
    /// `None` for an empty line or a comment.
    pub fn read(text: &'a str) -> Result<Option<Self>> {
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.is_empty() || text.starts_with('#') || text.starts_with("//") {
            return Ok(None);
        }
        let (mut word, mut rest) = split_first_word(text);
        if word == "why"
            && let ("not", subject) = split_first_word(rest)
        {
            word = "whynot";
            rest = subject;
        }
        if let Some((_, name)) = ALIASES.iter().find(|(alias, _)| *alias == word) {
            word = name;
        }
        let Some(command) = command_names().find(|name| *name == word) else {
            let help = did_you_mean(word, command_names()).unwrap_or("`help` lists the commands".to_owned());
            return Err(Diagnostic::error(format!("there is no command `{word}`"))
                .with_help(help)
                .into_error(ErrorKind::Usage));
        };
        Ok(Some(Self { command, rest }))
    }

    /// Takes a closing `keyword N` off the line, and gives the number.
    pub fn take_option(&mut self, keyword: &str) -> Option<u64> {
        let (before, number) = self.rest.rsplit_once(char::is_whitespace)?;
        let before = before.trim_end().strip_suffix(keyword)?;
        let is_whole_word = before.is_empty() || before.ends_with(char::is_whitespace);
        if !is_whole_word {
            return None;
        }
        let number = read_number(number)?;
        self.rest = before.trim_end();
        Some(number)
    }

    pub fn number(&self) -> Result<Option<u64>> {
        let Some(text) = self.text() else { return Ok(None) };
        read_number(text).map(Some).ok_or_else(|| self.usage_error())
    }

    pub fn text(&self) -> Option<&'a str> {
        if self.rest.is_empty() { None } else { Some(self.rest) }
    }

    pub fn subject(&self) -> Result<Arc<Source>> {
        self.text().map(|text| Source::new(self.command, text)).ok_or_else(|| self.usage_error())
    }

    pub fn check_no_subject(&self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.usage_error()) }
    }

    pub fn usage_error(&self) -> Error {
        let command =
            COMMANDS.iter().find(|command| command.name == self.command).expect("`help` takes any text");
        let usage = format!("{} {}", command.name, command.arguments);
        Diagnostic::error(format!("write this as `{}`", usage.trim_end()))
            .note(command.purpose)
            .into_error(ErrorKind::Usage)
    }
}

fn split_first_word(text: &str) -> (&str, &str) {
    match text.split_once(char::is_whitespace) {
        Some((word, rest)) => (word, rest.trim_start()),
        None => (text, ""),
    }
}

fn read_number(text: &str) -> Option<u64> {
    text.replace([',', '_'], "").parse().ok()
}
