//! The line dialogue: one line in, and some lines out.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use crate::cli::memory::MemoryFile;
use crate::cli::output::{Out, Outcome, table};
use crate::game::Drawing;
use crate::play::{COMMANDS, Command, Heat, Line, Reply, Session, View};
use crate::source::{self, Error};

struct Dialogue {
    session: Session,
    memory: Option<MemoryFile>,
    out: Out,
    /// Whether the terminal has more on it than every player may see.
    may_show_secrets: bool,
}

pub(super) fn run(session: Session, memory: Option<MemoryFile>) -> Outcome {
    let mut dialogue = Dialogue { session, memory, out: Out::new(), may_show_secrets: false };
    let outcome = dialogue.run();
    let flushed = dialogue.out.flush();
    outcome?;
    Ok(flushed?)
}

impl Dialogue {
    fn run(&mut self) -> Outcome {
        let takes_commands = !self.session.is_watched() || self.session.is_replay();
        self.out.line(&self.greeting())?;
        let reply = self.session.begin()?;
        self.show_reply(reply)?;
        if takes_commands {
            self.read_commands()?;
        }
        Ok(self.out.line(&self.session.view()?.tally())?)
    }

    fn greeting(&self) -> String {
        let session = &self.session;
        let seats: Vec<String> = (0..session.game.players().len()).map(|seat| session.title(seat)).collect();
        let help = if session.is_replay() {
            " Enter makes the next move, `back` takes one back, and `end` makes them all."
        } else if session.is_watched() {
            ""
        } else {
            " Type a move, or `help`."
        };
        format!("{}: {}.{help}", session.game.name(), seats.join(" against "))
    }

    /// Returns when the user quits, or the input ends.
    fn read_commands(&mut self) -> Outcome {
        let is_replay = self.session.is_replay();
        while let Some(line) = self.read_line()? {
            match line.trim() {
                "" | "next" | "step" if is_replay => self.step_once()?,
                "end" if is_replay => self.step_to_end()?,
                "" if self.session.awaits_hand_over() => self.execute(&Command::TakeOver)?,
                "back" if is_replay => self.execute(&Command::Undo)?,
                _ => match self.parse_command(&line) {
                    Command::Quit => return Ok(()),
                    command => self.execute(&command)?,
                },
            }
        }
        // With nobody there to step through it, a record is shown to its end.
        if !io::stdin().is_terminal() {
            self.step_to_end()?;
        }
        Ok(())
    }

    fn execute(&mut self, command: &Command) -> Outcome {
        match command {
            Command::Help => Ok(self.out.line(&help_text())?),
            Command::Board => self.show_position(),
            Command::Heat(player) => self.show_heat(player.as_deref()),
            _ => {
                let reply = self.session.apply(command)?;
                self.show_reply(reply)
            }
        }
    }

    /// Makes the next move of a replay. Once the game has left the record, that is the policy's own move.
    fn step_once(&mut self) -> Outcome {
        if !self.session.is_policy_due() {
            return Ok(self.out.line("The record has no move here.")?);
        }
        let reply = self.session.apply(&Command::Step)?;
        self.show_lines(&reply)?;
        self.show_position()
    }

    /// Makes all the moves that are left in the record.
    fn step_to_end(&mut self) -> Outcome {
        let mut has_moved = false;
        while self.session.is_policy_due() && self.session.is_on_record() {
            let reply = self.session.apply(&Command::Step)?;
            self.show_lines(&reply)?;
            has_moved = true;
        }
        if has_moved {
            self.show_position()?;
        }
        Ok(())
    }

    /// A command's key stands for its word, unless it is a legal move.
    fn parse_command(&mut self, line: &str) -> Command {
        if let Ok(key) = line.trim().parse::<char>()
            && let Some(word) = Command::word_of(key)
            && !self.session.is_legal_move(line)
        {
            return Command::parse(word);
        }
        Command::parse(line)
    }

    /// `None` at the end of the input.
    fn read_line(&mut self) -> Outcome<Option<String>> {
        const MAX_LINE_BYTES: u64 = 1 << 16;
        self.out.flush()?;
        if io::stdin().is_terminal() {
            write!(io::stderr(), "> ")?;
        }
        let mut bytes = Vec::new();
        let unreadable = |cause| Error::load(format!("cannot read the input: {}", source::reason(&cause)));
        let length =
            io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).map_err(unreadable)?;
        if length as u64 == MAX_LINE_BYTES {
            return Err(
                Error::load(format!("a line of the input is over {MAX_LINE_BYTES} bytes long")).into()
            );
        }
        if length == 0 {
            return Ok(None);
        }
        Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
    }

    fn show_lines(&mut self, reply: &Reply) -> io::Result<()> {
        for line in &reply.lines {
            self.out.line(&line.text())?;
        }
        Ok(())
    }

    /// Shows a reply, and then has the policies move until it is the user's turn again.
    fn show_reply(&mut self, mut reply: Reply) -> Outcome {
        self.clear_secrets()?;
        loop {
            if reply.must_save
                && let Some(memory) = &self.memory
            {
                memory.save(self.session.players())?;
            }
            self.show_lines(&reply)?;
            // A script has no keyboard to hand over.
            if self.session.awaits_hand_over() && !io::stdin().is_terminal() {
                reply = self.session.apply(&Command::TakeOver)?;
                continue;
            }
            if !self.session.is_policy_due() || self.session.is_replay() {
                return if reply.has_changed { self.show_position() } else { Ok(()) };
            }
            self.out.flush()?;
            reply = self.session.apply(&Command::Step)?;
        }
    }

    /// Once one of several humans has had a turn, clears the terminal and the lines that have scrolled off it.
    fn clear_secrets(&mut self) -> io::Result<()> {
        const CLEAR: &str = "\x1b[H\x1b[2J\x1b[3J";
        if !self.session.is_between_humans() || !std::mem::take(&mut self.may_show_secrets) {
            return Ok(());
        }
        self.out.flush()?;
        if io::stdin().is_terminal() && io::stdout().is_terminal() {
            write!(io::stdout(), "{CLEAR}")?;
            io::stdout().flush()?;
        }
        Ok(())
    }

    fn show_position(&mut self) -> Outcome {
        let view = self.session.view()?;
        self.may_show_secrets |= !self.session.is_between_humans();
        let position = view.board.as_ref().map_or_else(|| view.facts.join("\n"), Drawing::to_string);
        self.out.line(&format!("\n{position}\n"))?;
        for board in &view.policy_boards {
            self.out.line(&format!("{}\n{board}\n", board.title))?;
        }
        if let Some(line) = off_board_moves(&view) {
            self.out.line(&line)?;
        }
        self.out.line(&view.status)?;
        if view.is_over && !view.is_watched {
            self.out.line("Type `new`, `undo` or `quit`.")?;
        }
        Ok(())
    }

    fn show_heat(&mut self, player: Option<&str>) -> Outcome {
        const MAX_LISTED_UNDER_MAP: usize = 7;
        let seat = match player {
            Some(name) => self.session.game.0.seat_of(name),
            None => Ok(self.session.position().turn()),
        };
        let heat = match seat.and_then(|seat| self.session.heat(seat)) {
            Ok(heat) => heat,
            Err(error) => return Ok(self.out.line(&Line::from_error(&error).text())?),
        };
        self.out.line(&format!("{}:", heat.heading))?;
        let mut max_listed = usize::MAX;
        if let Some(board) = self.session.drawing()?
            && let Some(map) = with_figures(board, &heat)
        {
            self.out.line(&map.to_string())?;
            max_listed = MAX_LISTED_UNDER_MAP;
        }
        for (_, rating) in heat.ratings.iter().take(max_listed) {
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

/// A line that lists the legal moves that have no square, if there are any.
fn off_board_moves(view: &View) -> Option<String> {
    const MAX_LISTED: usize = 40;
    let off_board: Vec<_> = view.choices.iter().filter(|choice| choice.clicks.is_empty()).collect();
    if off_board.is_empty() {
        return None;
    }
    let names: Vec<String> =
        off_board.iter().take(MAX_LISTED).map(|choice| choice.fact.to_string()).collect();
    let heading = if off_board.len() == view.choices.len() { "Moves" } else { "Other moves" };
    let rest = if off_board.len() > MAX_LISTED { " and more, which `moves` lists" } else { "" };
    Some(format!("{heading}: {}{rest}", names.join(" ")))
}

fn help_text() -> String {
    let rows = COMMANDS.iter().map(|command| vec![format!("  {}", command.word), command.help.to_owned()]);
    format!(
        "Type a move by its fields (`8 8`), by its square (`h8`) or in full (`place(8, 8)`), or:\n{}",
        table(rows, 2)
    )
}
