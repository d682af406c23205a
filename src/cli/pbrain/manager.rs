//! The player `pbrain:COMMAND`: gatta is the manager, and another program is the engine.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::lines::{quoted, split_word};
use super::process::{Process, Wait};
use crate::error::{Diagnostic, Error, ErrorKind, Result, reason};
use crate::hooks::gomocup::{Board, Side, Variant};
use crate::policy::Outsider;
use crate::{Game, Policy, Position};

pub(in crate::cli) const PREFIX: &str = "pbrain:";

/// For a move, when no time is given.
const USUAL_TIME: Duration = Duration::from_secs(1);
/// How late a move may be.
const GRACE: Duration = Duration::from_secs(1);
const TIME_TO_START: Duration = Duration::from_secs(5);

struct Manager {
    command: Arc<Launcher>,
    variant: Variant,
    process: Option<Process>,
    /// What the engine has on its board, during a game.
    told: Option<Board>,
}

struct Launcher {
    words: Vec<String>,
    /// The process that showed that the command can be started, until a game takes it.
    first: Mutex<Option<Process>>,
}

/// The player that is written `pbrain:COMMAND`.
pub(in crate::cli) fn seat(written: &str, game: &Game) -> Result<Policy> {
    let variant = Variant::of(game).ok_or_else(|| {
        Error::usage(format!("a `{PREFIX}` engine plays only Gomoku, and this game is `{}`", game.name()))
    })?;
    let refusal = |message, help| Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage);
    let words =
        shlex::split(&written[PREFIX.len()..]).filter(|words| !words.is_empty()).ok_or_else(|| {
            let help = "write `pbrain:PROGRAM`, or \"pbrain:PROGRAM ARGUMENT...\" with every quote closed";
            refusal(format!("the player `{written}` does not hold a command"), help)
        })?;
    let first = Process::start(&words).map_err(|cause| {
        let help = "a program is looked for on the PATH, unless it has a `/`, as in `pbrain:./engine`";
        refusal(format!("cannot start the engine `{}`: {}", words[0], reason(&cause)), help)
    })?;
    let command = Arc::new(Launcher { words, first: Mutex::new(Some(first)) });
    let manager = Manager { command, variant, process: None, told: None };
    Ok(Policy { outsider: Some(Box::new(manager)), ..Policy::new(written, game, None) })
}

impl Outsider for Manager {
    fn pick(&mut self, position: &Position, allowance: Option<Duration>) -> Result<usize, String> {
        let (time, mut board) = (allowance.unwrap_or(USUAL_TIME), Board::of(position, self.variant.size));
        let known = self.told.take().filter(|told| is_one_move_on(told, &board));
        let mut process = match (self.process.take(), known.is_some()) {
            (Some(process), true) => process,
            // Not every engine can start a second game, and that is no fault in this one.
            (Some(process), false) => self.start_game(process, time).or_else(|_| self.launch(time))?,
            (None, _) => self.launch(time)?,
        };
        process.send(&request(&board, known.is_some()));
        match read_move(&mut process, &mut board, position, time) {
            Ok(place) => {
                (self.process, self.told) = (Some(process), Some(board));
                Ok(place)
            }
            Err(fault) => {
                process.kill();
                Err(fault)
            }
        }
    }

    fn finish_game(&mut self) {
        self.told = None;
    }

    fn another(&self) -> Box<dyn Outsider> {
        Box::new(Self {
            command: Arc::clone(&self.command),
            variant: self.variant,
            process: None,
            told: None,
        })
    }
}

impl Manager {
    fn launch(&self, time: Duration) -> Result<Process, String> {
        let first = self.command.first.lock().unwrap_or_else(PoisonError::into_inner).take();
        let process = first.map_or_else(|| Process::start(&self.command.words), Ok);
        self.start_game(
            process.map_err(|cause| format!("it could not be started: {}", reason(&cause)))?,
            time,
        )
    }

    fn start_game(&self, mut process: Process, time: Duration) -> Result<Process, String> {
        process.send(&[format!("START {}", self.variant.size)]);
        if let Err(fault) = read_consent(&mut process) {
            process.kill();
            return Err(format!("at `START {}`, {fault}", self.variant.size));
        }
        process.send(&[
            format!("INFO timeout_turn {}", time.as_millis().min(i32::MAX as u128)),
            "INFO timeout_match 0".to_owned(),
            format!("INFO rule {}", u8::from(self.variant.exactly_five)),
        ]);
        Ok(process)
    }
}

/// Whether only a stone of the opponent's has been added.
fn is_one_move_on(told: &Board, board: &Board) -> bool {
    matches!(board.stones.strip_prefix(&told.stones[..]), Some([(_, Side::Opponent)]))
}

fn request(board: &Board, knows_the_rest: bool) -> Vec<String> {
    let mut lines = vec![format!("INFO time_left {}", i32::MAX)];
    match &board.stones[..] {
        [] => lines.push("BEGIN".to_owned()),
        [rest @ .., (cell, Side::Opponent)] if knows_the_rest || rest.is_empty() => {
            lines.push(format!("TURN {cell}"));
        }
        stones => {
            lines.push("BOARD".to_owned());
            lines.extend(stones.iter().map(|&(cell, side)| format!("{cell},{}", side as u8)));
            lines.push("DONE".to_owned());
        }
    }
    lines
}

/// Waits for `OK`, past any banner.
fn read_consent(process: &mut Process) -> Result<(), String> {
    let mut wait = Wait::of(TIME_TO_START);
    loop {
        let line = process.answer(&mut wait)?;
        match &*split_word(&line).0 {
            "OK" => return Ok(()),
            "ERROR" | "UNKNOWN" => return Err(format!("it answered `{}`", quoted(&line))),
            _ => {}
        }
    }
}

/// Adds the engine's move to the board, and returns its place among the legal moves.
fn read_move(
    process: &mut Process,
    board: &mut Board,
    position: &Position,
    time: Duration,
) -> Result<usize, String> {
    let mut wait = Wait::of(time.saturating_add(GRACE));
    let mut line = process.answer(&mut wait)?;
    if let (word, cell) = split_word(&line)
        && word == "SUGGEST"
    {
        process.send(&[format!("PLAY {cell}")]);
        line = process.answer(&mut wait)?;
    }
    if !line.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return Err(format!("it answered `{}`, which is not a move", quoted(&line)));
    }
    let illegal = |fault: String| format!("its move is illegal: {}", quoted(&fault));
    let cell = board.add(&line, Side::Own).map_err(illegal)?;
    let wanted = cell.as_move();
    let place = position.legal_moves().iter().position(|listed| *listed == wanted);
    place.ok_or_else(|| illegal(format!("the rules do not allow {cell}")))
}
