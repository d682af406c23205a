//! The player `pbrain:COMMAND`: gatta is the manager, and another program is the engine.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::lines::{quoted, split_word};
use super::process::{Process, Wait};
use crate::gomocup::{Board, Side, Variant};
use crate::policy::{ExternalPlayer, Forfeit};
use crate::source::{Diagnostic, Error, ErrorKind, Result, reason};
use crate::{Game, Policy, Position};

pub(in crate::cli) const PREFIX: &str = "pbrain:";

/// For a move, when no time is given.
const USUAL_TIME: Duration = Duration::from_secs(1);
/// How late a move may be.
const GRACE: Duration = Duration::from_secs(1);

struct Manager {
    command: Arc<Launcher>,
    variant: Variant,
    process: Option<Process>,
    /// What the engine has on its board, once it has moved in a game.
    told: Option<Board>,
    /// Whether it has agreed to a new game, and has yet to be asked for a move.
    is_fresh: bool,
    /// Until it has failed to.
    can_restart: bool,
}

struct Launcher {
    words: Vec<String>,
    start_time: Duration,
    /// The process that showed that the command can be started, until a game takes it.
    first: Mutex<Option<Process>>,
}

/// The player that is written `pbrain:COMMAND`.
pub(in crate::cli) fn seat(written: &str, game: &Game, start_time: Duration) -> Result<Policy> {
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
    let command = Arc::new(Launcher { words, start_time, first: Mutex::new(Some(first)) });
    let manager = Manager::new(command, variant);
    Ok(Policy { external: Some(Box::new(manager)), ..Policy::new(written, game, None) })
}

impl ExternalPlayer for Manager {
    fn get_ready(&mut self, position: &Position, allowance: Option<Duration>) -> Result<(), Forfeit> {
        let board = Board::of(position, self.variant.size);
        if self.is_fresh || self.told.as_ref().is_some_and(|told| is_one_move_on(told, &board)) {
            return Ok(());
        }
        self.told = None;
        let process = match self.restart() {
            Some(process) => process,
            None => self.launch()?,
        };
        let time = allowance.unwrap_or(USUAL_TIME);
        process.send(&[
            format!("INFO timeout_turn {}", time.as_millis().min(i32::MAX as u128)),
            "INFO timeout_match 0".to_owned(),
            format!("INFO rule {}", u8::from(self.variant.exactly_five)),
        ]);
        self.process = Some(process);
        self.is_fresh = true;
        Ok(())
    }

    fn pick(&mut self, position: &Position, allowance: Option<Duration>) -> Result<usize, Forfeit> {
        self.get_ready(position, allowance)?;
        let mut process = self.process.take().expect("a ready engine has a process");
        let mut board = Board::of(position, self.variant.size);
        process.send(&request(&board, self.told.take().is_some()));
        self.is_fresh = false;
        match read_move(&mut process, &mut board, position, allowance.unwrap_or(USUAL_TIME)) {
            Ok(place) => {
                self.process = Some(process);
                self.told = Some(board);
                Ok(place)
            }
            Err(forfeit) => {
                process.kill();
                Err(forfeit)
            }
        }
    }

    fn finish_game(&mut self) {
        self.told = None;
    }

    fn another(&self) -> Box<dyn ExternalPlayer> {
        Box::new(Self::new(Arc::clone(&self.command), self.variant))
    }
}

impl Manager {
    fn new(command: Arc<Launcher>, variant: Variant) -> Self {
        Self { command, variant, process: None, told: None, is_fresh: false, can_restart: true }
    }

    /// The process of the last game, if it agrees to another. It is no fault if it does not.
    fn restart(&mut self) -> Option<Process> {
        let mut process = self.process.take()?;
        if self.can_restart {
            process.skip_output();
            process.send(&["RESTART".to_owned()]);
            self.can_restart = read_consent(&mut process, self.command.start_time, true).is_ok();
        }
        self.can_restart.then_some(process)
    }

    fn launch(&self) -> Result<Process, Forfeit> {
        let first = self.command.first.lock().unwrap_or_else(PoisonError::into_inner).take();
        let mut process = match first {
            Some(process) => process,
            None => Process::start(&self.command.words)
                .map_err(|cause| format!("it could not be started: {}", reason(&cause)))?,
        };
        let command = format!("START {}", self.variant.size);
        process.send(std::slice::from_ref(&command));
        if let Err(mut forfeit) = read_consent(&mut process, self.command.start_time, false) {
            process.kill();
            let advice = if forfeit.is_late { "; `--start-time` gives it longer" } else { "" };
            forfeit.reason = format!("at `{command}`, {}{advice}", forfeit.reason);
            return Err(forfeit);
        }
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

/// Waits for `OK`, past any other line, since some engines complain of their settings first.
/// If the engine `may_refuse` at no cost, a complaint shortens the wait.
fn read_consent(process: &mut Process, time: Duration, may_refuse: bool) -> Result<(), Forfeit> {
    let mut wait = Wait::of(time);
    let mut complaint: Option<String> = None;
    loop {
        let line = match process.answer(&mut wait) {
            Ok(line) => line,
            Err(forfeit) => return Err(complaint.map_or(forfeit, Forfeit::from)),
        };
        let refusal = format!("it answered `{}`", quoted(&line));
        match &*split_word(&line).0 {
            "OK" => return Ok(()),
            "UNKNOWN" if may_refuse => return Err(refusal.into()),
            "ERROR" | "UNKNOWN" => {
                complaint = Some(refusal);
                if may_refuse {
                    wait.limit = wait.limit.min(wait.taken + GRACE);
                }
            }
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
) -> Result<usize, Forfeit> {
    let text = read_cell(process, Wait::of(time.saturating_add(GRACE)))?;
    let illegal = |fault: String| Forfeit::from(format!("its move is illegal: {}", quoted(&fault)));
    let cell = board.add(&text, Side::Own).map_err(illegal)?;
    let wanted = cell.as_move();
    let place = position.legal_moves().iter().position(|listed| *listed == wanted);
    place.ok_or_else(|| illegal(format!("the rules do not allow {cell}")))
}

/// Skips every line that is not a move. If none comes, the last `ERROR` or else the last line may say why.
fn read_cell(process: &mut Process, mut wait: Wait) -> Result<String, Forfeit> {
    let mut skipped: Option<String> = None;
    let is_error = |line: &str| split_word(line).0 == "ERROR";
    loop {
        let line = match process.answer(&mut wait) {
            Ok(line) => line,
            Err(mut forfeit) => {
                if let Some(line) = skipped {
                    forfeit.reason += &format!(", after `{}`, which is not a move", quoted(&line));
                }
                return Err(forfeit);
            }
        };
        if let Some(cell) = cell_in(&line) {
            return Ok(cell);
        }
        let (word, rest) = split_word(&line);
        if word == "SUGGEST" {
            process.send(&[format!("PLAY {rest}")]);
        } else if is_error(&line) || !skipped.as_deref().is_some_and(is_error) {
            skipped = Some(line);
        }
    }
}

/// `x,y`, from a line that has those and perhaps a third number.
fn cell_in(line: &str) -> Option<String> {
    let (x, rest) = line.split_once(',')?;
    let mut others = rest.split([',', ' ', '\t']).filter(|part| !part.is_empty());
    let x: i64 = x.trim().parse().ok()?;
    let y: i64 = others.next()?.parse().ok()?;
    let is_whole = others.next().is_none_or(|third| third.parse::<f64>().is_ok()) && others.next().is_none();
    is_whole.then(|| format!("{x},{y}"))
}
