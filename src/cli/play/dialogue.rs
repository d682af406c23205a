//! The plain face: one line in, and some lines out.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use super::advice::Heat;
use super::command::{Command, WORDS};
use super::session::{Session, reason};
use super::view::{Line, Reply, View};
use crate::cli::memory::MemoryFile;
use crate::cli::output::{Out, Outcome, table};
use crate::game::Drawing;
use crate::source::{self, Error};

struct Dialogue {
    session: Session,
    memory: Option<MemoryFile>,
    out: Out,
}

pub(super) fn run(session: Session, memory: Option<MemoryFile>) -> Outcome {
    let mut dialogue = Dialogue { session, memory, out: Out::new() };
    let outcome = dialogue.converse();
    let flushed = dialogue.out.flush();
    outcome.and(flushed.map_err(Into::into))
}

impl Dialogue {
    fn converse(&mut self) -> Outcome {
        let seats: Vec<String> =
            (0..self.session.game.players().len()).map(|seat| self.session.title(seat)).collect();
        let is_watched = self.session.is_watched() && !self.session.is_replay();
        let help = match is_watched {
            true => "",
            false if self.session.is_replay() => {
                " Enter makes the next move, `back` takes one back, and `end` makes them all."
            }
            false => " Type a move, or `help`.",
        };
        self.out.line(&format!("{}: {}.{help}", self.session.game.name(), seats.join(" against ")))?;
        let opening = self.session.begin()?;
        self.tell(opening)?;
        let mut has_quit = false;
        while !is_watched
            && !has_quit
            && let Some(line) = self.ask()?
        {
            if let Some(moves) = self.moves_to_show(&line) {
                self.step_through(moves)?;
                continue;
            }
            match self.read(&line) {
                Command::Quit => has_quit = true,
                Command::Help => self.out.line(&help_text())?,
                Command::Board => self.show_position()?,
                Command::Heat(player) => self.show_heat(player.as_deref())?,
                command => {
                    let reply = self.session.apply(&command)?;
                    self.tell(reply)?;
                }
            }
        }
        // With nobody there to step through it, a record is shown to its end.
        if !has_quit && !io::stdin().is_terminal() {
            self.step_through(usize::MAX)?;
        }
        Ok(self.out.line(&self.session.view()?.tally())?)
    }

    fn moves_to_show(&self, line: &str) -> Option<usize> {
        match line.trim() {
            _ if !self.session.is_replay() => None,
            "" | "next" | "step" => Some(1),
            "end" => Some(usize::MAX),
            _ => None,
        }
    }

    /// Makes the next moves of a replay. Off the record, the policies make theirs one at a time.
    fn step_through(&mut self, most: usize) -> Outcome {
        let mut made = 0;
        while made < most && self.session.is_policy_due() && (most == 1 || self.session.is_on_record()) {
            let reply = self.session.apply(&Command::Step)?;
            reply.lines.iter().try_for_each(|line| self.out.line(&line.text()))?;
            made += 1;
        }
        match (made, most) {
            (0, 1) => Ok(self.out.line("The record has no move here.")?),
            (0, _) => Ok(()),
            _ => self.show_position(),
        }
    }

    /// A command's key stands for its word, unless it is a legal move.
    fn read(&mut self, line: &str) -> Command {
        if self.session.is_replay() && line.trim() == "back" {
            return Command::Undo;
        }
        let word = line.trim().parse().ok().and_then(Command::word_of);
        Command::read(word.filter(|_| self.session.state.position.read_move(line).is_err()).unwrap_or(line))
    }

    /// `None` at the end of the input.
    fn ask(&mut self) -> Outcome<Option<String>> {
        const LONGEST_LINE: u64 = 1 << 16;
        self.out.flush()?;
        if io::stdin().is_terminal() {
            write!(io::stderr(), "> ")?;
        }
        let mut bytes = Vec::new();
        let unreadable = |cause| Error::load(format!("cannot read the input: {}", source::reason(&cause)));
        let length =
            io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut bytes).map_err(unreadable)?;
        if length as u64 == LONGEST_LINE {
            return Err(Error::load(format!("a line of the input is over {LONGEST_LINE} bytes long")).into());
        }
        Ok((length > 0).then(|| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
    }

    /// Tells a reply, and those of the policies that answer it.
    fn tell(&mut self, mut reply: Reply) -> Outcome {
        loop {
            if reply.must_save {
                self.memory.iter().try_for_each(|memory| memory.save(&self.session.state.players))?;
            }
            reply.lines.iter().try_for_each(|line| self.out.line(&line.text()))?;
            if !self.session.is_policy_due() || self.session.is_replay() {
                return if reply.has_changed { self.show_position() } else { Ok(()) };
            }
            self.out.flush()?;
            reply = self.session.apply(&Command::Step)?;
        }
    }

    fn show_position(&mut self) -> Outcome {
        let view = self.session.view()?;
        let position = view.board.as_ref().map_or_else(|| view.facts.join("\n"), Drawing::to_string);
        self.out.line(&format!("\n{position}\n"))?;
        for board in &view.policy_boards {
            self.out.line(&format!("{}\n{board}\n", board.title))?;
        }
        if let Some(line) = unnamed_moves(&view) {
            self.out.line(&line)?;
        }
        self.out.line(&view.status)?;
        if view.is_over && !view.is_watched {
            self.out.line("Type `new`, `undo` or `quit`.")?;
        }
        Ok(())
    }

    fn show_heat(&mut self, player: Option<&str>) -> Outcome {
        const SHOWN: usize = 7;
        let session = &self.session;
        let turn = self.session.state.position.turn();
        let seat = player.map_or(Ok(turn), |name| session.game.0.seat_of(name));
        let heat = match seat.and_then(|seat| session.heat(seat)) {
            Ok(heat) => heat,
            Err(error) => return Ok(self.out.line(&Line::Refusal(reason(&error)).text())?),
        };
        self.out.line(&format!("{}:", heat.heading))?;
        let map = self.session.state.position.drawing()?.and_then(|board| with_figures(board, &heat));
        map.iter().try_for_each(|map| self.out.line(&map.to_string()))?;
        for (_, rating) in heat.ratings.iter().take(if map.is_some() { SHOWN } else { usize::MAX }) {
            let reason = rating.reasons.first().map_or(String::new(), |reason| format!(" ({reason})"));
            self.out.line(&format!("  {}{reason}", rating.summary))?;
        }
        Ok(())
    }
}

/// The board with each move's score on its square, if some moves have a square to themselves.
fn with_figures(mut board: Drawing, heat: &Heat) -> Option<Drawing> {
    let mut has_figures = false;
    for (choice, rating) in heat.ratings.iter().rev() {
        if let [click] = &choice.clicks[..]
            && let [(row, column)] = click[..]
        {
            board.squares[row][column].text.clone_from(&rating.figure);
            has_figures = true;
        }
    }
    board.captions.clear();
    has_figures.then_some(board)
}

/// The legal moves that the board gives no sign of.
fn unnamed_moves(view: &View) -> Option<String> {
    const SHOWN: usize = 40;
    let unnamed: Vec<_> = view.choices.iter().filter(|choice| choice.clicks.is_empty()).collect();
    let names: Vec<String> = unnamed.iter().take(SHOWN).map(|choice| choice.fact.to_string()).collect();
    let heading = if unnamed.len() == view.choices.len() { "Moves" } else { "Other moves" };
    let rest = if unnamed.len() > SHOWN { " and more, which `moves` lists" } else { "" };
    (!names.is_empty()).then(|| format!("{heading}: {}{rest}", names.join(" ")))
}

fn help_text() -> String {
    let rows = WORDS.iter().map(|(_, word, meaning)| vec![format!("  {word}"), (*meaning).to_owned()]);
    format!(
        "Type a move by its fields (`8 8`), by its square (`h8`) or in full (`place(8, 8)`), or:\n{}",
        table(rows, 2)
    )
}
