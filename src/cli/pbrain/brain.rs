//! The policy behind the engine, loaded for whichever board and rule the manager asks for.

use std::time::Instant;

use super::inbox::{Inbox, Job};
use crate::cli::arguments::Shared;
use crate::gomocup::{Board, Cell, Variant};
use crate::source::{Error, Result, reason};
use crate::{Decision, Game, Options, Player, Policy, Position};

/// A late decision cannot be stopped, only left to run. No more are begun while this many do.
const MOST_STRAGGLERS: usize = 2;

pub(super) struct Brain<'a> {
    shared: &'a Shared,
    game_name: &'a str,
    /// What the game is when the manager changes nothing.
    pub usual: Variant,
    /// The megabytes that the manager leaves for the policy.
    pub memory: usize,
    seed: u64,
    loaded: Loaded,
    stragglers: Vec<Job<Thought>>,
}

struct Loaded {
    variant: Variant,
    policy: Policy,
    start: Position,
    /// `None` after a late decision has kept it.
    player: Option<Player>,
    /// The last position that it was asked about.
    latest: Option<(Board, Position)>,
}

type Thought = (Player, Position, Result<Decision>);

/// When the policy should have decided, and when it is given up on.
pub(super) struct Deadlines {
    pub aim: Option<Instant>,
    pub last: Option<Instant>,
}

impl<'a> Brain<'a> {
    pub fn new(shared: &'a Shared, game_name: &'a str, policy: &str) -> Result<Self> {
        let game = shared.game(game_name)?;
        let usual = Variant::of(&game).ok_or_else(|| {
            Error::usage(format!(
                "the Gomocup protocol is only for Gomoku, and this game is `{}`",
                game.name()
            ))
        })?;
        let seed = shared.seed();
        let loaded = Loaded::new(shared.policy(policy, &game)?, &game, usual, seed.value)?;
        Ok(Self {
            shared,
            game_name,
            usual,
            memory: usize::MAX,
            seed: seed.value,
            loaded,
            stragglers: Vec::new(),
        })
    }

    pub fn name(&self) -> &str {
        self.loaded.policy.name()
    }

    pub fn start_game(&mut self, variant: Variant) -> Result<()> {
        self.load(variant)?;
        self.loaded.latest = None;
        self.loaded.player.iter_mut().try_for_each(Player::forget_game)
    }

    /// After an error, what was loaded before still is.
    pub fn load(&mut self, variant: Variant) -> Result<()> {
        if variant != self.loaded.variant {
            let settings = variant.settings(self.usual);
            let loader = settings.fold(self.shared.loader(), |loader, (name, value)| loader.set(name, value));
            let game = loader.game(self.game_name)?;
            self.loaded = Loaded::new(self.shared.policy(self.name(), &game)?, &game, variant, self.seed)?;
        }
        Ok(())
    }

    /// The policy's move; an error says why it has none. What it prints is added to `printed`.
    pub fn choose(
        &mut self,
        board: &Board,
        deadlines: Deadlines,
        inbox: &mut Inbox,
        printed: &mut Vec<String>,
    ) -> Result<Cell> {
        let loaded = &mut self.loaded;
        let position = board.position(&loaded.start, loaded.latest.take())?;
        if position.is_over() {
            return Err(Error::usage("by the rules, this game is over"));
        }
        self.stragglers.retain(Job::is_running);
        if self.stragglers.len() >= MOST_STRAGGLERS {
            return Err(Error::usage("the policy is still busy with earlier moves"));
        }
        let mut player = loaded.player.take().map_or_else(|| loaded.new_player(self.seed), Ok)?;
        player.limit_memory(self.memory);
        let job = Job::start(move || {
            player.set_time(deadlines.aim.map(|aim| aim.saturating_duration_since(Instant::now())));
            let decision = player.decide(&position);
            (player, position, decision)
        })
        .map_err(|cause| Error::usage(format!("cannot start a thread to think in: {}", reason(&cause))))?;
        let Some((mut player, mut position, decision)) = inbox.wait_for(&job, deadlines.last) else {
            self.stragglers.push(job);
            return Err(Error::usage("the policy did not decide in time"));
        };
        printed.extend(position.take_output().into_iter().chain(player.take_output()));
        loaded.player = Some(player);
        loaded.latest = Some((board.clone(), position));
        let Decision::Play(chosen) = decision? else {
            return Err(Error::usage("the policy resigns, which the protocol does not allow"));
        };
        Cell::of(&chosen)
            .filter(|cell| cell.as_move() == chosen)
            .ok_or_else(|| Error::usage(format!("the protocol has no way to say `{chosen}`")))
    }
}

impl Loaded {
    fn new(policy: Policy, game: &Game, variant: Variant, seed: u64) -> Result<Self> {
        let start = Position::with_options(game, Options::new().seed(seed))?;
        let loaded = Self { variant, policy, start, player: None, latest: None };
        Ok(Self { player: Some(loaded.new_player(seed)?), ..loaded })
    }

    fn new_player(&self, seed: u64) -> Result<Player> {
        Player::with_options(&self.policy, &self.start, Options::new().seed(seed))
    }
}
