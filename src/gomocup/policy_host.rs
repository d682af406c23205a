//! The policy behind the engine, loaded for whichever board and rule the manager asks for.

use std::time::Instant;

use super::board::{Board, Cell};
use super::inbox::Inbox;
use super::job::Job;
use super::variant::Variant;
use crate::engine::Options;
use crate::game::{Game, Position};
use crate::policy::{Decision, Player, Policy};
use crate::source::{Error, Result, reason};

/// A late decision cannot be stopped, only left to run. No more are begun while this many are running.
const MAX_LATE_JOBS: usize = 2;

/// Loads the game and the policy that an engine plays by. They are loaded again whenever the variant changes.
pub(crate) trait RulesLoader {
    /// `settings` override the game's parameters.
    fn game(&self, settings: &[(String, String)]) -> Result<Game>;

    fn policy(&self, game: &Game) -> Result<Policy>;

    /// The notes and warnings since the last call, for the engine to pass on to the manager.
    fn take_notes(&self) -> Vec<String>;
}

/// Runs a policy for the engine. Each decision has a thread of its own, so that the engine can give up on a late one.
pub(crate) struct PolicyHost<'a> {
    pub(super) loader: &'a dyn RulesLoader,
    /// The variant that is played if the manager changes nothing.
    pub(super) default_variant: Variant,
    /// The memory that the manager leaves for the policy.
    pub(super) max_megabytes: usize,
    seed: u64,
    stack_bytes: usize,
    loaded: LoadedRules,
    late_jobs: Vec<Job<Decided>>,
}

/// The game and the policy, as loaded for one variant.
struct LoadedRules {
    variant: Variant,
    policy: Policy,
    start: Position,
    /// `None` after a late decision, whose thread keeps the player.
    player: Option<Player>,
    /// The last position that the policy was asked about.
    latest: Option<(Board, Position)>,
}

/// What the thread of a decision hands back.
struct Decided {
    player: Player,
    position: Position,
    decision: Result<Decision>,
}

pub(super) struct Deadlines {
    /// The policy is asked to decide by then.
    pub soft: Option<Instant>,
    /// The engine gives up on the policy then.
    pub hard: Option<Instant>,
}

impl<'a> PolicyHost<'a> {
    /// `stack_bytes` is the size of the stack that a decision gets.
    pub fn new(loader: &'a dyn RulesLoader, seed: u64, stack_bytes: usize) -> Result<Self> {
        let game = loader.game(&[])?;
        let Some(default_variant) = Variant::of(&game) else {
            let name = game.name();
            return Err(Error::usage(format!(
                "the Gomocup protocol is only for Gomoku, and this game is `{name}`"
            )));
        };
        let loaded = LoadedRules::new(loader.policy(&game)?, &game, default_variant, seed)?;
        Ok(Self {
            loader,
            default_variant,
            max_megabytes: usize::MAX,
            seed,
            stack_bytes,
            loaded,
            late_jobs: Vec::new(),
        })
    }

    pub(super) fn policy_name(&self) -> &str {
        self.loaded.policy.name()
    }

    pub(super) fn start_game(&mut self, variant: Variant) -> Result<()> {
        self.load(variant)?;
        self.loaded.latest = None;
        if let Some(player) = &mut self.loaded.player {
            player.forget_game()?;
        }
        Ok(())
    }

    /// After an error, the earlier variant is still loaded.
    pub(super) fn load(&mut self, variant: Variant) -> Result<()> {
        if variant != self.loaded.variant {
            let game = self.loader.game(&variant.settings(self.default_variant))?;
            self.loaded = LoadedRules::new(self.loader.policy(&game)?, &game, variant, self.seed)?;
        }
        Ok(())
    }

    /// The policy's move; an error says why it has none. What the rules print is added to `printed`.
    pub(super) fn choose(
        &mut self,
        board: &Board,
        deadlines: Deadlines,
        inbox: &mut Inbox,
        printed: &mut Vec<String>,
    ) -> Result<Cell> {
        let position = board.to_position(&self.loaded.start, self.loaded.latest.take())?;
        if position.is_over() {
            return Err(Error::usage("by the rules, this game is over"));
        }
        let job = self.start_deciding(position, deadlines.soft)?;
        let Some(Decided { mut player, mut position, decision }) = inbox.wait_for(&job, deadlines.hard)
        else {
            self.late_jobs.push(job);
            return Err(Error::usage("the policy did not decide in time"));
        };
        printed.extend(position.take_output());
        printed.extend(player.take_output());
        self.loaded.player = Some(player);
        self.loaded.latest = Some((board.clone(), position));
        let Decision::Play(chosen) = decision? else {
            return Err(Error::usage("the policy resigns, which the protocol does not allow"));
        };
        match Cell::of(&chosen) {
            Some(cell) if cell.as_move() == chosen => Ok(cell),
            _ => Err(Error::usage(format!("the protocol has no way to say `{chosen}`"))),
        }
    }

    fn start_deciding(&mut self, position: Position, deadline: Option<Instant>) -> Result<Job<Decided>> {
        self.late_jobs.retain(Job::is_running);
        if self.late_jobs.len() >= MAX_LATE_JOBS {
            return Err(Error::usage("the policy is still busy with earlier moves"));
        }
        let mut player = match self.loaded.player.take() {
            Some(player) => player,
            None => new_player(&self.loaded.policy, &self.loaded.start, self.seed)?,
        };
        player.limit_memory(self.max_megabytes);
        let decide = move || {
            player.set_time(deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())));
            let decision = player.decide(&position);
            Decided { player, position, decision }
        };
        Job::start(self.stack_bytes, decide)
            .map_err(|cause| Error::usage(format!("cannot start a thread to think in: {}", reason(&cause))))
    }
}

impl LoadedRules {
    fn new(policy: Policy, game: &Game, variant: Variant, seed: u64) -> Result<Self> {
        let start = Position::with_options(game, Options::new().seed(seed))?;
        let player = new_player(&policy, &start, seed)?;
        Ok(Self { variant, policy, start, player: Some(player), latest: None })
    }
}

fn new_player(policy: &Policy, start: &Position, seed: u64) -> Result<Player> {
    Player::with_options(policy, start, Options::new().seed(seed))
}
