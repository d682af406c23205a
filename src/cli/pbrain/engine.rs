//! Answers a manager's commands.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::brain::{Brain, Deadlines};
use super::clock::Clock;
use super::inbox::{Inbox, LAST_MOMENT};
use super::lines::{quoted, split_word};
use crate::cli::output::{Out, Outcome, take_notes};
use crate::gomocup::{Board, Side, Variant};
use crate::source::Error;

/// From the least that holds a five, to the most that loads in a moment.
const SIZES: RangeInclusive<usize> = 5..=100;
/// How late a policy may be before a move is made for it. Managers allow about a second.
const OVERRUN: Duration = Duration::from_millis(500);
/// What the process takes before a policy has searched.
const OWN_MEGABYTES: usize = 24;
/// The flag in `INFO rule`.
const EXACTLY_FIVE: i64 = 1;

/// A line to send back, or the text of an `ERROR`.
type Answer = Result<String, String>;

pub(super) struct Engine<'a> {
    brain: Brain<'a>,
    inbox: Inbox,
    clock: Clock,
    /// Whether only exactly five win; or the complaint that is held for the next request for a move.
    rule: Result<bool, String>,
    /// `None` until a game is started.
    board: Option<Board>,
    listing: Option<Listing>,
    /// To be sent before the next answer.
    messages: Vec<String>,
}

/// A command whose lines run on until `DONE`.
enum Listing {
    /// The stones so far, or the first fault in them.
    Board(Result<Board, String>),
    Refused,
}

impl<'a> Engine<'a> {
    pub fn new(brain: Brain<'a>, inbox: Inbox) -> Self {
        let rule = Ok(brain.usual.exactly_five);
        Self { brain, inbox, clock: Clock::default(), rule, board: None, listing: None, messages: Vec::new() }
    }

    pub fn serve(mut self) -> Outcome {
        let mut out = Out::new();
        while let Some(line) = self.inbox.next_line().filter(|line| split_word(line).0 != "END") {
            let Some(answer) = self.obey(&line) else { continue };
            for message in self.messages.drain(..) {
                let mut lines = message.split(['\r', '\n']);
                lines.try_for_each(|line| {
                    out.line(&format!("MESSAGE {}", line.replace(char::is_control, " ")))
                })?;
            }
            out.line(&answer.unwrap_or_else(|fault| format!("ERROR {}", quoted(&fault))))?;
            out.flush()?;
        }
        Ok(())
    }

    /// `None` for a line that gets no answer.
    fn obey(&mut self, line: &str) -> Option<Answer> {
        let (word, rest) = split_word(line);
        let answer = match &*word {
            "INFO" => return self.note(rest),
            // It asks for a move that is overdue, and so has been sent by now.
            "YXSTOP" => return None,
            "BOARD" => {
                self.listing = Some(Listing::Board(self.board().map(|board| Board::empty(board.size))));
                return None;
            }
            "SWAP2BOARD" => {
                self.listing = Some(Listing::Refused);
                return Some(Ok("UNKNOWN the Swap2 opening is not supported".to_owned()));
            }
            "DONE" if self.listing.is_some() => {
                let Listing::Board(board) = self.listing.take()? else { return None };
                board.and_then(|board| {
                    self.board = Some(board);
                    self.make_move()
                })
            }
            "ABOUT" => Ok(self.about()),
            "START" => self.start(rest),
            "RECTSTART" => match rest.split_once(',') {
                Some((width, height)) if width.trim() == height.trim() => self.start(width.trim()),
                _ => Err("only square boards are supported".to_owned()),
            },
            "RESTART" => self.board().map(|board| board.size.to_string()).and_then(|size| self.start(&size)),
            "BEGIN" => self.begin(),
            "TURN" => {
                self.board().and_then(|board| board.add(rest, Side::Opponent)).and_then(|_| self.make_move())
            }
            "PLAY" => self.board().and_then(|board| board.add(rest, Side::Own)).map(|cell| cell.to_string()),
            "TAKEBACK" => self.take_back(rest),
            _ => match &mut self.listing {
                Some(listing) => {
                    listing.add(line);
                    return None;
                }
                None => Ok(format!("UNKNOWN there is no command `{}`", quoted(&word))),
            },
        };
        self.listing = None;
        Some(answer)
    }

    fn note(&mut self, info: &str) -> Option<Answer> {
        let (key, value) = split_word(info);
        if key == "RULE" {
            self.rule = read_rule(value);
        } else if key == "MAX_MEMORY" {
            let megabytes = value.parse::<usize>().ok().filter(|&bytes| bytes > 0).map(|bytes| bytes >> 20);
            self.brain.memory = megabytes.map_or(usize::MAX, |all| all.saturating_sub(OWN_MEGABYTES).max(4));
        } else if let Ok(number) = value.parse::<f64>() {
            self.clock.hear(&key, number as i64);
        }
        None
    }

    fn about(&self) -> String {
        let version = env!("CARGO_PKG_VERSION");
        let policy = quoted(self.brain.name()).replace('"', "'");
        format!(r#"name="gatta {policy}", version="{version}", author="the gatta project", country="""#)
    }

    fn board(&mut self) -> Result<&mut Board, String> {
        self.board.as_mut().ok_or_else(|| "there is no board: send START first".to_owned())
    }

    fn start(&mut self, size: &str) -> Answer {
        self.board = None;
        let size = size.parse().ok().filter(|size| SIZES.contains(size)).ok_or_else(|| {
            format!("the size must be from {} to {}, and not `{size}`", SIZES.start(), SIZES.end())
        })?;
        let exactly_five = self.rule.clone().unwrap_or(self.brain.usual.exactly_five);
        self.brain.start_game(Variant { size, exactly_five }).map_err(|error| in_one_line(&error))?;
        self.clock.start_game();
        self.board = Some(Board::empty(size));
        Ok("OK".to_owned())
    }

    fn begin(&mut self) -> Answer {
        if !self.board()?.stones.is_empty() {
            return Err("BEGIN is for an empty board: send RESTART first".to_owned());
        }
        self.make_move()
    }

    fn take_back(&mut self, text: &str) -> Answer {
        let board = self.board()?;
        let cell = board.cell(text)?;
        let place = board.stones.iter().position(|stone| stone.0 == cell);
        board.stones.remove(place.ok_or_else(|| format!("there is no stone on {cell}"))?);
        Ok("OK".to_owned())
    }

    fn make_move(&mut self) -> Answer {
        let asked = Instant::now();
        let exactly_five = self.rule.clone()?;
        let mut board = self.board()?.clone();
        let spare = board.nearest_vacancy().ok_or("the board is full")?;
        let deadlines = self.deadlines(asked);
        self.brain.load(Variant { size: board.size, exactly_five }).map_err(|error| in_one_line(&error))?;
        self.messages.extend(take_notes());
        let chosen = self.brain.choose(&board, deadlines, &mut self.inbox, &mut self.messages);
        // Any move is better than none, which would lose at once.
        let cell = chosen.unwrap_or_else(|error| {
            self.messages.push(format!("{}; playing {spare} instead", in_one_line(&error)));
            spare
        });
        board.stones.push((cell, Side::Own));
        self.board = Some(board);
        self.clock.spend(asked.elapsed());
        Ok(cell.to_string())
    }

    fn deadlines(&mut self, asked: Instant) -> Deadlines {
        // Even with the game's time all but gone, a forced move is worth this long.
        const LEAST: Duration = Duration::from_millis(100);
        let before_end = self.inbox.is_ending().then_some(LAST_MOMENT / 2);
        let aim = self.clock.allowance().into_iter().chain(before_end).min();
        let half_of_the_rest = self.clock.left().map(|left| LEAST.max(left / 2));
        let last = aim.map(|aim| aim + OVERRUN).into_iter().chain(half_of_the_rest).min();
        Deadlines { aim: aim.map(|aim| asked + aim), last: last.map(|last| asked + last) }
    }
}

impl Listing {
    /// Takes a line `x,y,f`.
    fn add(&mut self, line: &str) {
        let Self::Board(Ok(board)) = self else { return };
        let added = match line.rsplit_once(',').map(|(cell, field)| (cell, field.trim())) {
            Some((cell, "1")) if cell.contains(',') => board.add(cell, Side::Own),
            Some((cell, "2")) if cell.contains(',') => board.add(cell, Side::Opponent),
            Some((cell, "3")) if cell.contains(',') => Err("continuous games are not supported".to_owned()),
            _ => Err("a stone is written x,y,1 or x,y,2".to_owned()),
        };
        if let Err(fault) = added {
            *self = Self::Board(Err(format!("in the BOARD line `{line}`: {fault}")));
        }
    }
}

fn read_rule(value: &str) -> Result<bool, String> {
    const LACKING: [(i64, &str); 3] = [(2, "continuous game"), (4, "renju"), (8, "caro")];
    let flags = value.parse::<i64>().unwrap_or(-1);
    if flags & !EXACTLY_FIVE == 0 {
        return Ok(flags == EXACTLY_FIVE);
    }
    let names: Vec<_> =
        LACKING.iter().filter(|rule| flags > 0 && flags & rule.0 != 0).map(|rule| rule.1).collect();
    let named = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
    Err(format!("rule {value}{named} is not supported; only 0 (freestyle) and 1 (exactly five) are"))
}

fn in_one_line(error: &Error) -> String {
    let Some(first) = error.diagnostics().first() else { return error.to_string() };
    first
        .location()
        .map_or_else(|| first.message().to_owned(), |place| format!("{place}: {}", first.message()))
}
