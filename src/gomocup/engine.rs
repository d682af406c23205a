//! The engine's side of the protocol: it answers a manager's commands.

use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::board::{Board, Side, Stone};
use super::clock::{Clock, earlier};
use super::inbox::{Inbox, TIME_AFTER_END};
use super::lines::{excerpt, split_word};
use super::policy_host::{Deadlines, PolicyHost};
use super::variant::Variant;
use crate::source::Error;

/// From the smallest board that holds a five, to the largest that loads in a moment.
const SIZES: RangeInclusive<usize> = 5..=100;
/// How late a policy may be before a move is made for it. Managers allow about a second.
const MAX_OVERRUN: Duration = Duration::from_millis(500);
/// The memory that the process takes before a policy has searched.
const OWN_MEGABYTES: usize = 24;
/// The flag in `INFO rule`.
const EXACTLY_FIVE: i64 = 1;

/// A line to send back, or the text of an `ERROR`.
type Answer = Result<String, String>;

/// Keeps the board and the clock that a manager describes, and asks a policy for moves.
pub(crate) struct Engine<'a> {
    host: PolicyHost<'a>,
    inbox: Inbox,
    clock: Clock,
    /// Whether only exactly five win. `INFO` gets no answer, so the error for an unsupported rule is kept here
    /// until the manager asks for a move.
    exactly_five: Result<bool, String>,
    /// `None` until a game is started.
    board: Option<Board>,
    block: Option<Block>,
    /// These are sent as `MESSAGE` lines before the next answer.
    messages: Vec<String>,
}

/// A command that is still being read, since its lines run on until `DONE`.
enum Block {
    /// The stones so far, or the first error in them.
    Board(Result<Board, String>),
    /// The command has been refused, so its lines are skipped.
    Unsupported,
}

impl<'a> Engine<'a> {
    /// `input` carries the manager's commands.
    pub fn new(host: PolicyHost<'a>, input: impl Read + Send + 'static) -> io::Result<Self> {
        Ok(Self {
            exactly_five: Ok(host.default_variant.exactly_five),
            host,
            inbox: Inbox::new(input)?,
            clock: Clock::default(),
            board: None,
            block: None,
            messages: Vec::new(),
        })
    }

    /// Waits for a command that needs an answer, and returns the lines to send back.
    /// `None` at `END`, or at the end of the input.
    pub fn next_response(&mut self) -> Option<Vec<String>> {
        loop {
            let line = self.inbox.next_line()?;
            if split_word(&line).0 == "END" {
                return None;
            }
            if let Some(answer) = self.handle(&line) {
                return Some(self.response(answer));
            }
        }
    }

    fn response(&mut self, answer: Answer) -> Vec<String> {
        let mut lines = Vec::new();
        for message in self.messages.drain(..) {
            for line in message.split(['\r', '\n']) {
                lines.push(format!("MESSAGE {}", line.replace(char::is_control, " ")));
            }
        }
        lines.push(answer.unwrap_or_else(|error| format!("ERROR {}", excerpt(&error))));
        lines
    }

    /// `None` for a line that gets no answer.
    fn handle(&mut self, line: &str) -> Option<Answer> {
        let (word, rest) = split_word(line);
        let answer = match word.as_str() {
            "INFO" => {
                self.read_info(rest);
                return None;
            }
            // This asks for a move at once. Commands are handled in order, so that move has been sent already.
            "YXSTOP" => return None,
            "BOARD" => {
                self.block = Some(Block::Board(self.board().map(|board| Board::empty(board.size))));
                return None;
            }
            "SWAP2BOARD" => {
                self.block = Some(Block::Unsupported);
                return Some(Ok("UNKNOWN the Swap2 opening is not supported".to_owned()));
            }
            "DONE" if self.block.is_some() => match self.block.take()? {
                Block::Board(Ok(board)) => {
                    self.board = Some(board);
                    self.make_move()
                }
                Block::Board(Err(error)) => Err(error),
                Block::Unsupported => return None,
            },
            "ABOUT" => Ok(self.about()),
            "START" => self.start(rest),
            "RECTSTART" => match rest.split_once(',') {
                Some((width, height)) if width.trim() == height.trim() => self.start(width.trim()),
                _ => Err("only square boards are supported".to_owned()),
            },
            "RESTART" => self.restart(),
            "BEGIN" => self.begin(),
            "TURN" => self.turn(rest),
            "PLAY" => self.play(rest),
            "TAKEBACK" => self.take_back(rest),
            _ => match &mut self.block {
                Some(block) => {
                    block.add_line(line);
                    return None;
                }
                None => Ok(format!("UNKNOWN there is no command `{}`", excerpt(&word))),
            },
        };
        self.block = None;
        Some(answer)
    }

    fn read_info(&mut self, info: &str) {
        let (key, value) = split_word(info);
        if key == "RULE" {
            self.exactly_five = read_rule(value);
        } else if key == "MAX_MEMORY" {
            self.host.max_megabytes = match value.parse::<usize>() {
                Ok(0) | Err(_) => usize::MAX,
                Ok(bytes) => (bytes >> 20).saturating_sub(OWN_MEGABYTES).max(4),
            };
        } else if let Ok(number) = value.parse::<f64>() {
            self.clock.read_info(&key, number as i64);
        }
    }

    fn about(&self) -> String {
        let version = env!("CARGO_PKG_VERSION");
        let policy = excerpt(self.host.policy_name()).replace('"', "'");
        format!(r#"name="gatta {policy}", version="{version}", author="the gatta project", country="""#)
    }

    fn board(&mut self) -> Result<&mut Board, String> {
        self.board.as_mut().ok_or_else(|| "there is no board: send START first".to_owned())
    }

    fn start(&mut self, text: &str) -> Answer {
        self.board = None;
        let size = match text.parse() {
            Ok(size) if SIZES.contains(&size) => size,
            _ => {
                return Err(format!(
                    "the size must be from {} to {}, and not `{text}`",
                    SIZES.start(),
                    SIZES.end()
                ));
            }
        };
        let exactly_five = self.exactly_five.clone().unwrap_or(self.host.default_variant.exactly_five);
        self.host.start_game(Variant { size, exactly_five }).map_err(|error| in_one_line(&error))?;
        self.clock.start_game();
        self.board = Some(Board::empty(size));
        Ok("OK".to_owned())
    }

    fn restart(&mut self) -> Answer {
        let size = self.board()?.size;
        self.start(&size.to_string())
    }

    fn begin(&mut self) -> Answer {
        if !self.board()?.stones.is_empty() {
            return Err("BEGIN is for an empty board: send RESTART first".to_owned());
        }
        self.make_move()
    }

    /// The opponent has moved.
    fn turn(&mut self, text: &str) -> Answer {
        self.board()?.add(text, Side::Opponent)?;
        self.make_move()
    }

    /// The manager dictates the engine's own move.
    fn play(&mut self, text: &str) -> Answer {
        Ok(self.board()?.add(text, Side::Own)?.to_string())
    }

    fn take_back(&mut self, text: &str) -> Answer {
        let board = self.board()?;
        let cell = board.parse_cell(text)?;
        let Some(index) = board.stones.iter().position(|stone| stone.cell == cell) else {
            return Err(format!("there is no stone on {cell}"));
        };
        board.stones.remove(index);
        Ok("OK".to_owned())
    }

    fn make_move(&mut self) -> Answer {
        let asked_at = Instant::now();
        let exactly_five = self.exactly_five.clone()?;
        let mut board = self.board()?.clone();
        let fallback = board.nearest_empty_cell().ok_or("the board is full")?;
        let deadlines = self.deadlines(asked_at);
        self.host.load(Variant { size: board.size, exactly_five }).map_err(|error| in_one_line(&error))?;
        self.messages.extend(self.host.loader.take_notes());
        let cell = match self.host.choose(&board, deadlines, &mut self.inbox, &mut self.messages) {
            Ok(cell) => cell,
            // Any move is better than none, which would lose at once.
            Err(error) => {
                self.messages.push(format!("{}; playing {fallback} instead", in_one_line(&error)));
                fallback
            }
        };
        board.stones.push(Stone { cell, side: Side::Own });
        self.board = Some(board);
        self.clock.spend(asked_at.elapsed());
        Ok(cell.to_string())
    }

    fn deadlines(&mut self, asked_at: Instant) -> Deadlines {
        // Even with the game's time all but gone, a forced move is worth this long.
        const MIN_WAIT: Duration = Duration::from_millis(100);
        let mut soft = self.clock.allowance();
        if self.inbox.is_end_next() {
            soft = earlier(soft, Some(TIME_AFTER_END / 2));
        }
        let half_of_time_left = self.clock.time_left().map(|left| MIN_WAIT.max(left / 2));
        let hard = earlier(soft.map(|soft| soft + MAX_OVERRUN), half_of_time_left);
        Deadlines { soft: soft.map(|soft| asked_at + soft), hard: hard.map(|hard| asked_at + hard) }
    }
}

impl Block {
    /// Takes a line `x,y,owner`.
    fn add_line(&mut self, line: &str) {
        let Self::Board(Ok(board)) = self else { return };
        let added = match line.rsplit_once(',').map(|(cell, owner)| (cell, owner.trim())) {
            Some((cell, "1")) if cell.contains(',') => board.add(cell, Side::Own),
            Some((cell, "2")) if cell.contains(',') => board.add(cell, Side::Opponent),
            Some((cell, "3")) if cell.contains(',') => Err("continuous games are not supported".to_owned()),
            _ => Err("a stone is written x,y,1 or x,y,2".to_owned()),
        };
        if let Err(error) = added {
            *self = Self::Board(Err(format!("in the BOARD line `{line}`: {error}")));
        }
    }
}

/// Reads the flags of `INFO rule`, and returns whether only exactly five win.
fn read_rule(value: &str) -> Result<bool, String> {
    const UNSUPPORTED: [(i64, &str); 3] = [(2, "continuous game"), (4, "renju"), (8, "caro")];
    let mut names = Vec::new();
    match value.parse::<i64>() {
        Ok(0) => return Ok(false),
        Ok(EXACTLY_FIVE) => return Ok(true),
        Ok(flags) if flags > 0 => {
            for (flag, name) in UNSUPPORTED {
                if flags & flag != 0 {
                    names.push(name);
                }
            }
        }
        _ => {}
    }
    let named = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
    Err(format!("rule {value}{named} is not supported; only 0 (freestyle) and 1 (exactly five) are"))
}

fn in_one_line(error: &Error) -> String {
    let Some(first) = error.diagnostics().first() else { return error.to_string() };
    match first.location() {
        Some(location) => format!("{location}: {}", first.message()),
        None => first.message().to_owned(),
    }
}
