//! A sitting of one game after another. It reads and writes nothing.

mod turns;

use std::collections::VecDeque;

use super::command::Command;
use super::lineup::Lineup;
use super::view::{Line, Reply};
use crate::eval::Stream;
use crate::game::{Script, Setup, Spot, seeds};
use crate::load::HUMAN;
use crate::policy::Tracer;
use crate::source::{Error, Result};
use crate::{Game, Player, Policy, Position};

/// Each step back is a whole copy of the state, so a long game forgets its oldest.
const MOST_UNDOS: usize = 500;

pub(super) struct Session {
    pub game: Game,
    pub tracer: Tracer,
    setup: Setup,
    seed: u64,
    /// A recorded game's place in its match, and its moves.
    replay: Option<(u64, Script)>,
    /// For each seat, its place in `State::players`, or `None` for a human.
    seats: Vec<Option<usize>>,
    adviser: Option<Player>,
    pub state: State,
    earlier: VecDeque<State>,
    /// Counted from 0.
    pub game_number: u64,
    /// "Don't move" mode: the user moves for every seat, and for chance.
    pub is_laying_out: bool,
    /// What has happened since the last reply.
    pub reply: Reply,
}

/// All that undo puts back. The players and the tally are in it, so that a game which is taken
/// back and ended again is learnt from and counted once.
#[derive(Clone)]
pub(super) struct State {
    pub position: Position,
    pub players: Vec<Player>,
    /// Each seat's wins, draws and losses.
    pub tally: Vec<[u64; 3]>,
    /// The squares of the last move.
    pub marks: Vec<Spot>,
    script: Script,
}

impl Session {
    pub fn new(
        game: Game,
        lineup: &Lineup,
        setup: Setup,
        seed: u64,
        tracer: Tracer,
        replay: Option<(u64, Script)>,
    ) -> Result<Self> {
        tracer.begin_game(0);
        let random = replay
            .as_ref()
            .map_or(seeds::lone_game_stream(seed), |&(number, _)| seeds::game_stream(seed, number));
        let position = Position::arranged(&game, random, tracer.of_rules(), &setup)?;
        let player = |policy: &Policy, seat: usize, tracer: &Tracer| -> Result<Player> {
            let mut player = tracer.player(policy, &position, seeds::entrant_seed(seed, seat))?;
            tracer.seat(&mut player, seat);
            Ok(player)
        };
        let mut players = Vec::new();
        let mut seats = Vec::new();
        for (seat, policy) in lineup.seats.iter().enumerate() {
            seats.push(policy.as_ref().map(|_| players.len()));
            players.extend(policy.as_ref().map(|policy| player(policy, seat, &tracer)).transpose()?);
        }
        let adviser = lineup
            .adviser
            .as_ref()
            .map(|policy| player(policy, seats.len(), &Tracer::default()))
            .transpose()?;
        let script = replay.as_ref().map_or_else(Script::default, |(_, script)| script.clone());
        let mut state =
            State { script, position, players, tally: vec![[0; 3]; seats.len()], marks: Vec::new() };
        setup.moves.iter().try_for_each(|moves| state.position.play_written(moves))?;
        let earlier = VecDeque::new();
        let reply = Reply::default();
        Ok(Self {
            game,
            tracer,
            setup,
            seed,
            replay,
            seats,
            adviser,
            state,
            earlier,
            game_number: 0,
            is_laying_out: false,
            reply,
        })
    }

    /// Brings the start position to a player's turn. It comes after any memory has been loaded.
    pub fn begin(&mut self) -> Result<Reply> {
        self.carry_on()?;
        Ok(std::mem::take(&mut self.reply))
    }

    /// An error is the rules' fault, and ends the session. The user's mistakes are in the reply.
    pub fn apply(&mut self, command: &Command) -> Result<Reply> {
        let is_over = self.state.position.is_over();
        match command {
            Command::Pick(_) | Command::Typed(_) | Command::Resign | Command::Hint | Command::Turn(_)
                if is_over =>
            {
                self.refuse("the game is over: try `new`, `undo` or `quit`");
            }
            Command::Pick(_) | Command::Typed(_) | Command::Resign if self.is_policy_due() => {
                self.refuse("it is a policy's turn; `layout` lets you move for it");
            }
            Command::Pick(place) => self.play_by_hand(Some(*place))?,
            Command::Typed(text) => match self.state.position.read_move(text) {
                Ok(place) => self.play_by_hand(Some(place))?,
                Err(error) => self.refuse(reason(&error)),
            },
            Command::Resign => self.play_by_hand(None)?,
            Command::Step => self.step()?,
            Command::Undo => self.undo()?,
            Command::Hint => self.hint(),
            Command::Moves => self.list_moves(),
            Command::New => self.start_again()?,
            Command::Layout => self.switch_layout()?,
            Command::Turn(player) => self.pass_turn(player.as_deref())?,
            Command::Look | Command::Heat(_) | Command::Board | Command::Help | Command::Quit => {}
        }
        Ok(std::mem::take(&mut self.reply))
    }

    pub fn players_mut(&mut self) -> &mut [Player] {
        &mut self.state.players
    }

    /// Whether the seed can matter.
    pub fn may_draw(&self) -> bool {
        !self.state.players.is_empty() || self.game.0.draws || self.game.0.has_chance()
    }

    pub fn is_watched(&self) -> bool {
        self.seats.iter().all(Option::is_some)
    }

    pub fn is_policy_due(&self) -> bool {
        let position = &self.state.position;
        // In a replay, an outside engine is only a name, and the user moves for it where the record does not.
        let can_move = |player: usize| {
            !self.is_replay() || self.state.players[player].policy.external.is_none() || self.is_on_record()
        };
        !self.is_laying_out && !position.is_over() && self.seats[position.turn()].is_some_and(can_move)
    }

    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// Whether a record has the next move.
    pub fn is_on_record(&self) -> bool {
        self.state.script.clone().next(&self.state.position).is_some()
    }

    /// `human`, or the policy's name.
    pub fn occupant(&self, seat: usize) -> &str {
        self.seats[seat].map_or(HUMAN, |player| self.state.players[player].policy.name())
    }

    /// `x (human)`.
    pub fn title(&self, seat: usize) -> String {
        format!("{} ({})", self.game.players()[seat], self.occupant(seat))
    }

    /// The appointed adviser, or else the seat's own policy, or else another seat's.
    pub fn adviser(&self, seat: usize) -> Option<&Player> {
        let own = self.seats[seat].map(|player| &self.state.players[player]);
        let mut seated = own.into_iter().chain(&self.state.players);
        self.adviser.as_ref().or_else(|| seated.find(|player| player.runner.is_some()))
    }

    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.reply.lines.push(Line::Refusal(reason.into()));
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.reply.lines.push(Line::Remark(text.into()));
    }

    fn remember(&mut self) {
        if self.earlier.len() == MOST_UNDOS {
            self.earlier.pop_front();
        }
        self.earlier.push_back(self.state.clone());
    }

    fn undo(&mut self) -> Result<()> {
        let Some(earlier) = self.earlier.pop_back() else {
            self.refuse("there is nothing to undo");
            return Ok(());
        };
        self.reply.must_save = earlier.tally != self.state.tally;
        self.state = earlier;
        self.remark("Taken back.");
        self.carry_on()
    }

    fn start_again(&mut self) -> Result<()> {
        self.game_number += 1;
        self.tracer.begin_game(self.game_number);
        let mut random = Stream::new(&[self.seed, self.game_number]);
        if let Some((number, script)) = &self.replay {
            random = seeds::game_stream(self.seed, *number);
            self.state.script = script.clone();
        }
        self.state.position = Position::arranged(&self.game, random, self.tracer.of_rules(), &self.setup)?;
        self.state.players.iter_mut().try_for_each(Player::forget_game)?;
        self.setup.moves.iter().try_for_each(|moves| self.state.position.play_written(moves))?;
        self.state.marks.clear();
        self.earlier.clear();
        self.reply.must_save = true;
        self.remark(if self.is_replay() {
            "From the start again.".to_owned()
        } else {
            format!("Game {}.", self.game_number + 1)
        });
        self.carry_on()
    }

    fn switch_layout(&mut self) -> Result<()> {
        self.is_laying_out ^= true;
        self.remark(if self.is_laying_out {
            "Layout mode: you move for everyone. `turn` passes the turn, and `layout` resumes play."
        } else {
            "Play resumes."
        });
        self.carry_on()
    }

    fn pass_turn(&mut self, player: Option<&str>) -> Result<()> {
        let next = (self.state.position.turn() + 1) % self.seats.len();
        match player.map_or(Ok(next), |name| self.game.0.seat_of(name)) {
            Ok(seat) if self.is_laying_out => {
                self.remember();
                self.state.script = Script::default();
                self.state.position.give_turn(seat)?;
                return self.carry_on();
            }
            Ok(_) => self.refuse("the turn can be passed only in `layout` mode"),
            Err(error) => self.refuse(reason(&error)),
        }
        Ok(())
    }
}

/// An error in one line.
pub(super) fn reason(error: &Error) -> String {
    let Some(first) = error.diagnostics().first() else { return error.to_string() };
    first.help().map_or_else(|| first.message().to_owned(), |help| format!("{}: {help}", first.message()))
}
