//! One game after another, between the same players.

mod advice;
mod describe;
mod sight;
mod turns;

use std::collections::VecDeque;

use super::command::Command;
use super::lineup::Lineup;
use super::view::{Line, Reply};
use crate::arena::Tally;
use crate::eval::Stream;
use crate::game::{Drawing, Game, Position, Script, Setup, Spot, Viewer, seeds};
use crate::load::HUMAN;
use crate::policy::{Player, Policy, Tracer};
use crate::source::{Error, Result};

/// Each step back is a whole copy of the state, so a long game forgets its oldest.
const MAX_UNDOS: usize = 500;

/// A state machine: [`apply`](Self::apply) takes one command and returns a [`Reply`], and [`view`](Self::view) says
/// what to show. A policy moves only on [`Command::Step`], so the caller sets the pace. Undo restores a snapshot.
pub(crate) struct Session {
    pub game: Game,
    pub tracer: Tracer,
    setup: Setup,
    seed: u64,
    replay: Option<ReplayedGame>,
    /// For each seat, its index in `State::players`, or `None` for a human.
    seats: Vec<Option<usize>>,
    adviser: Option<Player>,
    /// In a game that hides anything, a fresh player of a seated policy. It advises in place of the seated one,
    /// which may remember its own secrets.
    stand_in: Option<Player>,
    /// Whose view is shown if no seat is a human's.
    watcher: Viewer,
    /// Of several humans, the one who last took over.
    at_keyboard: Option<usize>,
    state: State,
    undo_stack: VecDeque<State>,
    /// Counted from 0.
    game_number: u64,
    /// "Don't move" mode: the user moves for every seat, and for chance.
    is_laying_out: bool,
    /// Whether the last command asked for that mode, and was told that it reveals all.
    is_layout_asked: bool,
    /// What has happened since the last reply.
    reply: Reply,
}

/// All that undo puts back. The players and the tallies are in it, so that a game which is taken
/// back and ended again is learnt from and counted once.
#[derive(Clone)]
struct State {
    position: Position,
    players: Vec<Player>,
    /// Each seat's wins, draws and losses.
    tallies: Vec<Tally>,
    /// Each seat's total payoff.
    payoffs: Vec<f64>,
    /// The squares of the last move.
    marks: Vec<Spot>,
    /// The recorded moves. It is empty outside a replay.
    script: Script,
}

/// A recorded game, which a session steps through.
pub(crate) struct ReplayedGame {
    /// The game's index in its match's schedule, which decides its random draws.
    pub number: u64,
    pub script: Script,
}

impl Session {
    pub fn new(
        game: Game,
        lineup: &Lineup,
        setup: Setup,
        seed: u64,
        tracer: Tracer,
        replay: Option<ReplayedGame>,
    ) -> Result<Self> {
        tracer.begin_game(0);
        let (random, script) = match &replay {
            Some(replay) => (seeds::game_stream(seed, replay.number), replay.script.clone()),
            None => (seeds::lone_game_stream(seed), Script::default()),
        };
        let mut position = Position::arranged(&game, random, tracer.of_rules(), &setup)?;
        let new_player = |policy: &Policy, seat: usize, tracer: &Tracer| -> Result<Player> {
            let mut player = tracer.player(policy, &position, seeds::entrant_seed(seed, seat))?;
            tracer.seat(&mut player, seat);
            Ok(player)
        };
        let mut players = Vec::new();
        let mut seats = vec![None; lineup.seats.len()];
        for (seat, policy) in lineup.seats.iter().enumerate() {
            if let Some(policy) = policy {
                seats[seat] = Some(players.len());
                players.push(new_player(policy, seat, &tracer)?);
            }
        }
        let adviser = match &lineup.adviser {
            Some(policy) => Some(new_player(policy, seats.len(), &Tracer::default())?),
            None => None,
        };
        let mut stand_in = None;
        if game.0.hides_anything()
            && let Some(policy) = lineup.seats.iter().flatten().find(|policy| policy.rules.is_some())
        {
            stand_in = Some(new_player(policy, seats.len(), &Tracer::default())?);
        }
        // As in a match, a policy's `init` sees the position before these moves.
        if let Some(moves) = &setup.moves {
            position.play_written(moves)?;
        }
        let tallies = vec![Tally::default(); seats.len()];
        let payoffs = vec![0.0; seats.len()];
        let state = State { position, players, tallies, payoffs, marks: Vec::new(), script };
        Ok(Self {
            game,
            tracer,
            setup,
            seed,
            replay,
            seats,
            adviser,
            stand_in,
            watcher: Viewer::Referee,
            at_keyboard: None,
            state,
            undo_stack: VecDeque::new(),
            game_number: 0,
            is_laying_out: false,
            is_layout_asked: false,
            reply: Reply::default(),
        })
    }

    /// Brings the start position to a player's turn. Call it after any memory file has been loaded.
    pub fn begin(&mut self) -> Result<Reply> {
        self.advance()?;
        Ok(std::mem::take(&mut self.reply))
    }

    /// An error is the rules' fault, and ends the session. The user's mistakes are in the reply.
    pub fn apply(&mut self, command: &Command) -> Result<Reply> {
        let is_over = self.state.position.is_over();
        let was_layout_asked = std::mem::take(&mut self.is_layout_asked);
        match command {
            Command::Pick(_) | Command::Typed(_) | Command::Resign | Command::Hint | Command::Turn(_)
                if is_over =>
            {
                self.refuse("the game is over: try `new`, `undo` or `quit`");
            }
            Command::Pick(_) | Command::Typed(_) | Command::Resign if self.is_policy_due() => {
                self.refuse("it is a policy's turn; `layout` lets you move for it");
            }
            Command::Pick(_) | Command::Typed(_) | Command::Resign | Command::Hint
                if self.awaits_hand_over() =>
            {
                self.refuse(format!(
                    "first hand over to {}, who then presses Enter",
                    self.title(self.state.position.turn())
                ));
            }
            Command::Pick(index) => self.play_for_user(Some(*index))?,
            Command::Typed(text) => match self.read_move(text) {
                Ok(index) => self.play_for_user(Some(index))?,
                Err(error) => self.refuse_with(&error),
            },
            Command::Resign => self.play_for_user(None)?,
            Command::Step => self.play_for_policy()?,
            Command::TakeOver => self.take_over(),
            Command::Undo => self.undo()?,
            Command::Hint => self.hint(),
            Command::Moves => self.list_moves(),
            Command::New => self.start_new_game()?,
            Command::Layout => self.toggle_layout(was_layout_asked)?,
            Command::Turn(player) => self.pass_turn(player.as_deref())?,
            Command::Look | Command::Heat(_) | Command::Board | Command::Help | Command::Quit => {}
        }
        Ok(std::mem::take(&mut self.reply))
    }

    pub fn position(&self) -> &Position {
        &self.state.position
    }

    /// Whether the text names a legal move.
    pub fn is_legal_move(&mut self, text: &str) -> bool {
        self.read_move(text).is_ok()
    }

    /// A refusal may say what stands on a square, so the move is read on the board that the user sees.
    fn read_move(&mut self, text: &str) -> Result<usize> {
        self.look_as(self.viewer(), |position| position.read_move(text))
    }

    pub fn drawing(&mut self) -> Result<Option<Drawing>> {
        self.look_as(self.viewer(), Position::drawing)
    }

    /// The players that are policies, in the order of their seats.
    pub fn players(&self) -> &[Player] {
        &self.state.players
    }

    pub fn players_mut(&mut self) -> &mut [Player] {
        &mut self.state.players
    }

    /// Whether the seed can matter.
    pub fn may_draw(&self) -> bool {
        !self.state.players.is_empty() || self.game.0.calls_random || self.game.0.has_chance()
    }

    /// Whether every seat has a policy, so that the user only watches.
    pub fn is_watched(&self) -> bool {
        self.seats.iter().all(Option::is_some)
    }

    pub fn is_policy_due(&self) -> bool {
        let position = &self.state.position;
        if self.is_laying_out || position.is_over() {
            return false;
        }
        let Some(player) = self.seats[position.turn()] else { return false };
        // In a replay, an outside engine is only a name, and the user moves for it where the record does not.
        let is_only_a_name = self.is_replay() && self.state.players[player].policy.external.is_some();
        !is_only_a_name || self.is_on_record()
    }

    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// Whether a record has the next move.
    pub fn is_on_record(&self) -> bool {
        self.state.script.clone().next(&self.state.position).is_some()
    }

    /// `human`, or the policy's name.
    fn occupant(&self, seat: usize) -> &str {
        self.seats[seat].map_or(HUMAN, |player| self.state.players[player].policy.name())
    }

    /// `x (human)`.
    pub fn title(&self, seat: usize) -> String {
        format!("{} ({})", self.game.players()[seat], self.occupant(seat))
    }

    fn refuse(&mut self, reason: impl Into<String>) {
        self.reply.lines.push(Line::Refusal(reason.into()));
    }

    fn refuse_with(&mut self, error: &Error) {
        self.reply.lines.push(Line::from_error(error));
    }

    fn remark(&mut self, text: impl Into<String>) {
        self.reply.lines.push(Line::Remark(text.into()));
    }

    fn save_for_undo(&mut self) {
        if self.undo_stack.len() == MAX_UNDOS {
            self.undo_stack.pop_front();
        }
        self.undo_stack.push_back(self.state.clone());
    }

    fn undo(&mut self) -> Result<()> {
        let Some(earlier) = self.undo_stack.pop_back() else {
            self.refuse("there is nothing to undo");
            return Ok(());
        };
        self.reply.must_save = earlier.tallies != self.state.tallies;
        self.state = earlier;
        self.remark("Taken back.");
        self.advance()
    }

    fn start_new_game(&mut self) -> Result<()> {
        self.game_number += 1;
        self.tracer.begin_game(self.game_number);
        let mut random = Stream::new(&[self.seed, self.game_number]);
        if let Some(ReplayedGame { number, script }) = &self.replay {
            random = seeds::game_stream(self.seed, *number);
            self.state.script = script.clone();
        }
        self.state.position = Position::arranged(&self.game, random, self.tracer.of_rules(), &self.setup)?;
        for player in &mut self.state.players {
            player.forget_game()?;
        }
        if let Some(moves) = &self.setup.moves {
            self.state.position.play_written(moves)?;
        }
        self.state.marks.clear();
        self.undo_stack.clear();
        self.at_keyboard = None;
        self.reply.must_save = true;
        self.remark(if self.is_replay() {
            "From the start again.".to_owned()
        } else {
            format!("Game {}.", self.game_number + 1)
        });
        self.advance()
    }

    fn toggle_layout(&mut self, is_confirmed: bool) -> Result<()> {
        // One key must not give a game away, so the user is asked to confirm.
        if self.viewer() != Viewer::Referee && !is_confirmed {
            self.is_layout_asked = true;
            self.remark("Layout mode reveals all that is hidden. Ask for `layout` again to enter it.");
            return Ok(());
        }
        self.is_laying_out = !self.is_laying_out;
        self.at_keyboard = None;
        self.remark(if self.is_laying_out {
            "Layout mode: you move for everyone. `turn` passes the turn, and `layout` resumes play."
        } else {
            "Play resumes."
        });
        self.advance()
    }

    fn pass_turn(&mut self, player: Option<&str>) -> Result<()> {
        let seat = match player.map(|name| self.game.0.seat_of(name)) {
            None => (self.state.position.turn() + 1) % self.seats.len(),
            Some(Ok(seat)) => seat,
            Some(Err(error)) => {
                self.refuse_with(&error);
                return Ok(());
            }
        };
        if !self.is_laying_out {
            self.refuse("the turn can be passed only in `layout` mode");
            return Ok(());
        }
        self.save_for_undo();
        self.state.script = Script::default();
        self.state.position.give_turn(seat)?;
        self.advance()
    }
}
