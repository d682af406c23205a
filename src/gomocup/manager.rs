//! The manager's side of the protocol: the player `pbrain:COMMAND`, whose moves come from another program.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::board::{Board, Side, Stone};
use super::lines::{excerpt, split_word};
use super::process::{AnswerBudget, Process};
use super::variant::Variant;
use crate::game::{Game, Position};
use crate::policy::{ExternalPlayer, Forfeit, Policy};
use crate::source::{Diagnostic, Error, ErrorKind, Result, reason};

/// How the name of such a player begins.
pub(crate) const ENGINE_PREFIX: &str = "pbrain:";

const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(1);
/// How late a move may be.
const GRACE: Duration = Duration::from_secs(1);

/// Asks one engine for its moves. Each thread of a match has its own manager, and its own process.
struct Manager {
    launcher: Arc<Launcher>,
    variant: Variant,
    process: Option<Process>,
    /// What the engine has on its board, once it has moved in a game.
    known_board: Option<Board>,
    /// Whether the engine has agreed to a new game, and has yet to be asked for a move.
    awaits_first_move: bool,
    /// False once the engine has refused a `RESTART`. Each game then gets a new process.
    can_restart: bool,
}

/// How to start the engine.
struct Launcher {
    /// The program, and its arguments.
    words: Vec<String>,
    /// How long the engine has to agree to a new game.
    start_time: Duration,
    /// The process that was started to check the command. The first game takes it.
    first: Mutex<Option<Process>>,
}

/// The two commands that begin a game.
#[derive(Clone, Copy, PartialEq)]
enum NewGame {
    /// An engine that does not agree forfeits the game.
    Start,
    /// An engine that does not agree is only replaced by a new process.
    Restart,
}

/// The player that is written `pbrain:COMMAND`.
pub(crate) fn external_engine(written: &str, game: &Game, start_time: Duration) -> Result<Policy> {
    let variant = Variant::of(game).ok_or_else(|| {
        Error::usage(format!(
            "a `{ENGINE_PREFIX}` engine plays only Gomoku, and this game is `{}`",
            game.name()
        ))
    })?;
    let refusal = |message, help| Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage);
    let words = shlex::split(&written[ENGINE_PREFIX.len()..]).unwrap_or_default();
    if words.is_empty() {
        let help = "write `pbrain:PROGRAM`, or \"pbrain:PROGRAM ARGUMENT...\" with every quote closed";
        return Err(refusal(format!("the player `{written}` does not hold a command"), help));
    }
    let first = Process::start(&words).map_err(|cause| {
        let help = "a program is looked for on the PATH, unless it has a `/`, as in `pbrain:./engine`";
        refusal(format!("cannot start the engine `{}`: {}", words[0], reason(&cause)), help)
    })?;
    let launcher = Arc::new(Launcher { words, start_time, first: Mutex::new(Some(first)) });
    let manager = Manager::new(launcher, variant);
    Ok(Policy { external: Some(Box::new(manager)), ..Policy::new(written, game, None) })
}

impl ExternalPlayer for Manager {
    fn get_ready(&mut self, position: &Position, allowance: Option<Duration>) -> Result<(), Forfeit> {
        let board = Board::of(position, self.variant.size);
        if self.awaits_first_move
            || self.known_board.as_ref().is_some_and(|known_board| adds_one_reply(known_board, &board))
        {
            return Ok(());
        }
        self.known_board = None;
        let process = match self.restart() {
            Some(process) => process,
            None => self.launch()?,
        };
        let time = allowance.unwrap_or(DEFAULT_MOVE_TIME);
        process.send(&[
            format!("INFO timeout_turn {}", time.as_millis().min(i32::MAX as u128)),
            "INFO timeout_match 0".to_owned(),
            format!("INFO rule {}", u8::from(self.variant.exactly_five)),
        ]);
        self.process = Some(process);
        self.awaits_first_move = true;
        Ok(())
    }

    fn pick(&mut self, position: &Position, allowance: Option<Duration>) -> Result<usize, Forfeit> {
        self.get_ready(position, allowance)?;
        let mut process = self.process.take().expect("a ready engine has a process");
        let mut board = Board::of(position, self.variant.size);
        process.send(&move_request(&board, self.known_board.take()));
        self.awaits_first_move = false;
        match read_move(&mut process, &mut board, position, allowance.unwrap_or(DEFAULT_MOVE_TIME)) {
            Ok(index) => {
                self.process = Some(process);
                self.known_board = Some(board);
                Ok(index)
            }
            Err(forfeit) => {
                process.kill();
                Err(forfeit)
            }
        }
    }

    fn finish_game(&mut self) {
        self.known_board = None;
    }

    fn another(&self) -> Box<dyn ExternalPlayer> {
        Box::new(Self::new(Arc::clone(&self.launcher), self.variant))
    }
}

impl Manager {
    fn new(launcher: Arc<Launcher>, variant: Variant) -> Self {
        Self {
            launcher,
            variant,
            process: None,
            known_board: None,
            awaits_first_move: false,
            can_restart: true,
        }
    }

    /// The process of the last game, if it agrees to play another.
    fn restart(&mut self) -> Option<Process> {
        let mut process = self.process.take()?;
        if self.can_restart {
            process.skip_output();
            process.send(&["RESTART".to_owned()]);
            self.can_restart = wait_for_ok(&mut process, self.launcher.start_time, NewGame::Restart).is_ok();
        }
        self.can_restart.then_some(process)
    }

    fn launch(&self) -> Result<Process, Forfeit> {
        let first = self.launcher.first.lock().unwrap_or_else(PoisonError::into_inner).take();
        let mut process = match first {
            Some(process) => process,
            None => Process::start(&self.launcher.words)
                .map_err(|cause| format!("it could not be started: {}", reason(&cause)))?,
        };
        let command = format!("START {}", self.variant.size);
        process.send(std::slice::from_ref(&command));
        if let Err(mut forfeit) = wait_for_ok(&mut process, self.launcher.start_time, NewGame::Start) {
            process.kill();
            let advice = if forfeit.is_late { "; `--start-time` gives it longer" } else { "" };
            forfeit.reason = format!("at `{command}`, {}{advice}", forfeit.reason);
            return Err(forfeit);
        }
        Ok(process)
    }
}

/// Whether `board` is `known_board` with one more stone, which is the opponent's.
fn adds_one_reply(known_board: &Board, board: &Board) -> bool {
    matches!(board.stones.strip_prefix(&known_board.stones[..]), Some([Stone { side: Side::Opponent, .. }]))
}

/// The lines that ask for a move. If the engine has a `known_board`, only the last stone is new to it.
fn move_request(board: &Board, known_board: Option<Board>) -> Vec<String> {
    let mut lines = vec![format!("INFO time_left {}", i32::MAX)];
    match &board.stones[..] {
        [] => lines.push("BEGIN".to_owned()),
        [rest @ .., Stone { cell, side: Side::Opponent }] if known_board.is_some() || rest.is_empty() => {
            lines.push(format!("TURN {cell}"));
        }
        stones => {
            lines.push("BOARD".to_owned());
            lines.extend(stones.iter().map(|stone| format!("{},{}", stone.cell, stone.side as u8)));
            lines.push("DONE".to_owned());
        }
    }
    lines
}

/// Waits for `OK`, past any other line, since some engines complain of their settings first.
/// A refused `RESTART` costs the engine nothing, so there a complaint shortens the wait.
fn wait_for_ok(process: &mut Process, time: Duration, command: NewGame) -> Result<(), Forfeit> {
    let mut budget = AnswerBudget::new(time);
    let mut last_refusal: Option<String> = None;
    loop {
        let line = match process.answer(&mut budget) {
            Ok(line) => line,
            Err(forfeit) => return Err(last_refusal.map_or(forfeit, Forfeit::from)),
        };
        let refusal = format!("it answered `{}`", excerpt(&line));
        match &*split_word(&line).0 {
            "OK" => return Ok(()),
            "UNKNOWN" if command == NewGame::Restart => return Err(refusal.into()),
            "ERROR" | "UNKNOWN" => {
                last_refusal = Some(refusal);
                if command == NewGame::Restart {
                    budget.limit = budget.limit.min(budget.taken + GRACE);
                }
            }
            _ => {}
        }
    }
}

/// Adds the engine's move to the board, and returns its index among the legal moves.
fn read_move(
    process: &mut Process,
    board: &mut Board,
    position: &Position,
    time: Duration,
) -> Result<usize, Forfeit> {
    let text = read_cell(process, AnswerBudget::new(time.saturating_add(GRACE)))?;
    let illegal = |cause: String| Forfeit::from(format!("its move is illegal: {}", excerpt(&cause)));
    let cell = board.add(&text, Side::Own).map_err(illegal)?;
    let wanted = cell.as_move();
    let index = position.legal_moves().iter().position(|listed| *listed == wanted);
    index.ok_or_else(|| illegal(format!("the rules do not allow {cell}")))
}

/// Skips every line that is not a move. If none comes, the last `ERROR` or else the last line may say why.
fn read_cell(process: &mut Process, mut budget: AnswerBudget) -> Result<String, Forfeit> {
    let mut skipped: Option<String> = None;
    let is_error = |line: &str| split_word(line).0 == "ERROR";
    loop {
        let line = match process.answer(&mut budget) {
            Ok(line) => line,
            Err(mut forfeit) => {
                if let Some(line) = skipped {
                    forfeit.reason += &format!(", after `{}`, which is not a move", excerpt(&line));
                }
                return Err(forfeit);
            }
        };
        if let Some(cell) = parse_cell(&line) {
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
fn parse_cell(line: &str) -> Option<String> {
    let (x, rest) = line.split_once(',')?;
    let mut others = rest.split([',', ' ', '\t']).filter(|part| !part.is_empty());
    let x: i64 = x.trim().parse().ok()?;
    let y: i64 = others.next()?.parse().ok()?;
    let is_whole = others.next().is_none_or(|third| third.parse::<f64>().is_ok()) && others.next().is_none();
    if is_whole { Some(format!("{x},{y}")) } else { None }
}
