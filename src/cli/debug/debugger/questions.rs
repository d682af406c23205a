//! The commands that change nothing.

use std::io::{self, IsTerminal};

use super::Debugger;
use crate::cli::debug::command::Line;
use crate::cli::output::Outcome;
use crate::inspect::snapshot::Answer;
use crate::inspect::{Agenda, DEFAULT_TERMS, written};
use crate::source::{Error, plural};

/// On a terminal, a list that is longer than this is cut.
const MAX_TERMINAL_LINES: usize = 200;
const MAX_QUERY_MATCHES: usize = 100_000;
const DEFAULT_AGENDA_LENGTH: u64 = 20;

impl Debugger<'_> {
    pub(super) fn ask(&mut self, mut line: Line) -> Outcome {
        // `depth N` or `terms N` may come before or after `at N`.
        let keyword = if line.command == "whynot" { "terms" } else { "depth" };
        let extent = line.take_option(keyword);
        let at = line.take_option("at");
        let extent = extent.or_else(|| line.take_option(keyword));
        match line.command {
            "facts" => self.facts(&line, at),
            "agenda" => self.agenda(&line, at),
            "query" => self.query(&line, at),
            "why" => self.why(&line, at, extent),
            "whynot" => {
                let max_terms = extent.map_or(DEFAULT_TERMS, |terms| terms as usize);
                self.show(&self.session.why_not(&line.subject()?, at, max_terms)?)
            }
            _ => self.board(&line, at),
        }
    }

    fn facts(&mut self, line: &Line, at: Option<u64>) -> Outcome {
        let facts = if line.text().is_some() {
            let found = self.session.facts_matching(&line.subject()?, at)?;
            self.say_when(found.earlier_cycle)?;
            found.answer
        } else {
            self.session.snapshot(at)?.facts()
        };
        let max = max_lines();
        for fact in facts.iter().take(max) {
            self.say(&fact.to_string())?;
        }
        let mut summary = plural(facts.len(), "fact");
        if let Some(player) = self.session.viewer_name() {
            summary += &format!(" that {player} sees");
        }
        if facts.len() > max {
            summary += &format!(", of which these are the first {max}");
        }
        self.say(&summary)
    }

    fn agenda(&mut self, line: &Line, at: Option<u64>) -> Outcome {
        let length = line.number()?.unwrap_or(DEFAULT_AGENDA_LENGTH).max(1);
        let agenda = Agenda::new(self.session.agenda(length as usize, at)?);
        let mut text = agenda.to_string();
        if agenda.entries.is_empty()
            && let Some(position) = self.session.position(at)?
        {
            let moves = position.legal_moves();
            if !moves.is_empty() {
                text += "; the legal moves are";
            }
            for legal in moves.iter().take(max_lines()) {
                text += &format!("\n  {legal}");
            }
        }
        self.say(&text)
    }

    fn query(&mut self, line: &Line, at: Option<u64>) -> Outcome {
        let max = max_lines().min(MAX_QUERY_MATCHES);
        let found = self.session.query(&line.subject()?, at, max + 1)?;
        self.say_when(found.earlier_cycle)?;
        let matches = match found.answer {
            Answer::Matches(matches) => matches,
            Answer::NoMatch(reason) => return self.show(&[reason]),
        };
        for bindings in matches.iter().take(max) {
            if !bindings.is_empty() {
                self.say(&written(bindings))?;
            }
        }
        self.say(&match matches.len() {
            1 => "1 match".to_owned(),
            count if count > max => format!("these are the first {max} matches"),
            count => format!("{count} matches"),
        })
    }

    /// Lists the facts of a game that declares no board.
    fn board(&mut self, line: &Line, at: Option<u64>) -> Outcome {
        line.check_no_subject()?;
        let Some(mut position) = self.session.position(at)? else {
            return Err(Error::usage("this is not a game, so it has no board").into());
        };
        if let Some(drawing) = position.drawing()? {
            return self.say(&drawing.to_string());
        }
        let facts: Vec<String> = position.facts().iter().map(ToString::to_string).collect();
        self.say(&facts.join("\n"))
    }

    fn say_when(&mut self, earlier_cycle: Option<u64>) -> Outcome {
        match earlier_cycle {
            Some(cycle) => self.say(&format!("at cycle {cycle}, in that policy's last decision:")),
            None => Ok(()),
        }
    }
}

fn max_lines() -> usize {
    if io::stdout().is_terminal() { MAX_TERMINAL_LINES } else { usize::MAX }
}
