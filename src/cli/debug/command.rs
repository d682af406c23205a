//! The debugger's commands, as they are typed.

use std::sync::Arc;

use crate::source::{Diagnostic, ErrorKind, Result, Source, did_you_mean};

/// Each command, what follows it, and what it does.
pub(super) const COMMANDS: [(&str, &str, &str); 20] = [
    ("step", "[N]", "make one cycle, or N, and show each"),
    ("run", "", "go on to a breakpoint or the end, showing only what is printed"),
    ("back", "[N]", "go back one cycle, or N"),
    ("goto", "N", "go to cycle N, forwards or backwards"),
    ("where", "", "say which cycle this is, and what comes next"),
    ("facts", "[PATTERN]", "list the facts, those of a kind, or those that match: facts cell(_, _, x)"),
    ("agenda", "[N]", "list what waits to fire, best first, and why each loses"),
    ("query", "CONDITIONS", "list their matches: query cell(?r, ?c, x), ?r > 1"),
    ("why", "FACT [depth N]", "the firings and facts behind it, or what removed it"),
    ("whynot", "RULE|FACT|MOVE", "why it does not fire, is not there, or is not legal or chosen"),
    (
        "break",
        "[RULE|PATTERN [if ...]]",
        "stop once the rule fires or such a fact comes or goes; alone, list them",
    ),
    ("delete", "[N]", "delete a breakpoint, or all of them"),
    ("assert", "FACT...", "add facts; the cycles after this one are forgotten"),
    ("retract", "PATTERN", "remove facts; likewise"),
    ("answer", "CHOICE", "answer a rule's question; `why` alone shows the rule that asks"),
    ("reload", "", "read the files again, and return to this point"),
    ("board", "", "draw a game's board"),
    ("move", "MOVE", "make this move for whoever is due, or `move resign`"),
    ("next", "[N]", "go on until the next player's move, or N of them, has settled"),
    ("quit", "", "leave; so does Ctrl-D"),
];

pub(super) const HELP_FOOTER: &str = "`at N` after facts, agenda, query, why, whynot or board asks about an earlier cycle.\n\
     s, b, r, n and q are short for step, back, run, next and quit.";

const SHORT: [(&str, &str); 9] = [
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

/// A line, taken apart. What is left of its text is the command's subject.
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
        let split = |text: &'a str| {
            text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
        };
        let (word, rest) = match split(text) {
            ("why", rest) if split(rest).0 == "not" => ("whynot", split(rest).1),
            other => other,
        };
        let word = SHORT.iter().find(|(short, _)| *short == word).map_or(word, |(_, long)| long);
        let names = || COMMANDS.iter().map(|(name, ..)| *name).chain(["help"]);
        let command = names().find(|name| *name == word).ok_or_else(|| {
            let help = did_you_mean(word, names()).unwrap_or("`help` lists the commands".to_owned());
            Diagnostic::error(format!("there is no command `{word}`"))
                .with_help(help)
                .into_error(ErrorKind::Usage)
        })?;
        Ok(Some(Self { command, rest }))
    }

    /// Takes a closing `keyword N` off the line.
    pub fn option(&mut self, keyword: &str) -> Option<u64> {
        let (before, number) = self.rest.rsplit_once(char::is_whitespace)?;
        let before = before
            .trim_end()
            .strip_suffix(keyword)
            .filter(|before| before.is_empty() || before.ends_with(char::is_whitespace))?;
        let number = read_number(number)?;
        self.rest = before.trim_end();
        Some(number)
    }

    pub fn number(&self) -> Result<Option<u64>> {
        self.text().map(|text| read_number(text).ok_or_else(|| self.misuse())).transpose()
    }

    pub fn text(&self) -> Option<&'a str> {
        Some(self.rest).filter(|rest| !rest.is_empty())
    }

    pub fn subject(&self) -> Result<Arc<Source>> {
        self.text().map(|text| Source::new(self.command, text)).ok_or_else(|| self.misuse())
    }

    pub fn alone(&self) -> Result<()> {
        self.text().map_or(Ok(()), |_| Err(self.misuse()))
    }

    pub fn misuse(&self) -> crate::Error {
        let (name, takes, does) =
            COMMANDS.iter().find(|(name, ..)| *name == self.command).copied().unwrap_or_default();
        let usage = format!("{name} {takes}");
        Diagnostic::error(format!("write this as `{}`", usage.trim_end()))
            .note(does)
            .into_error(ErrorKind::Usage)
    }
}

fn read_number(text: &str) -> Option<u64> {
    text.replace([',', '_'], "").parse().ok()
}
