//! A game's rules sorted by their roles, and the built-in facts that say whose turn it is and who has won.

use std::any::Any;
use std::cmp::Reverse;
use std::sync::Arc;

use super::{Ending, GameStreams, Move, Moves, Outcome, Stratum};
use crate::compile::ir::{Role, RuleDef};
use crate::compile::{Class, Compiled, Owner, RuleId, Summaries};
use crate::eval::{Fault, Machine, Verb};
use crate::source::{Error, Result};
use crate::value::{KindId, Word};

/// Enforces a game's rules on any machine that holds one of its positions.
///
/// A referee is the game's forward model: it lists the legal moves (`legal_moves.rs`), plays one
/// (`advance.rs`), and fires the ordinary rules until none matches (`settle.rs`). It has no state of its
/// own, so threads share it. Its program is a game, or a policy on top of a game.
pub(crate) struct Referee {
    pub program: Arc<Compiled>,
    /// The rules that settle a move, in the order that they are tried.
    pub settling_rules: Vec<RuleId>,
    /// For each rule, its index in `settling_rules`.
    pub(super) precedence: Vec<u32>,
    pub strata: Vec<Stratum>,
    pub chance_rules: Vec<RuleId>,
    pub move_rules: Vec<RuleId>,
    pub move_kinds: Vec<KindId>,
    /// The kinds of the moves that have an `unless` in any of their rules.
    pub tried_moves: Vec<KindId>,
    /// Whether an `unless` reads a derived fact.
    pub unless_reads_derived: bool,
    /// Whether the game's actions call `random`.
    pub calls_random: bool,
    /// The game's hook.
    pub twin: Option<Arc<dyn GameTwin>>,
    /// The game's compiler, which is the twin if there is no hook. `None` keeps to the register machine.
    pub compiled: Option<Arc<dyn GameTwin>>,
}

/// A fast path that stands in for a game's rules: a native hook, or compiled code.
///
/// A twin must give the same facts and make the same draws as the rules. Each method is given a settled
/// position that is not over, and may decline, in which case the rules run.
pub(crate) trait GameTwin: Any + Send + Sync {
    /// Fills `moves`, which is empty, as the rules would. `false` declines.
    fn list_moves(&self, referee: &Referee, machine: &mut Machine, moves: &mut Moves) -> Result<bool>;

    /// Plays a legal move, passes the turn and settles, derived facts included. If the next player has no
    /// move, the referee ends the game. `false` declines, with nothing changed and nothing drawn.
    fn play(&self, referee: &Referee, machine: &mut Machine, chosen: &Move) -> Result<bool>;

    /// Plays to the end at random, without changing the facts. `None` declines.
    fn play_out(&self, _: &Referee, _: &Machine, _: &mut GameStreams) -> Option<Ending> {
        None
    }
}

impl Referee {
    /// A referee with no hook and no compiler.
    pub fn plain(program: Arc<Compiled>) -> Self {
        let mut settling_rules = program.rules_where(|rule| {
            rule.owner == Owner::Base && matches!(rule.role, Role::Ordinary) && rule.derives.is_empty()
        });
        settling_rules.sort_by_key(|&rule| Reverse(program.rule(rule).level));
        let mut precedence = vec![0; program.rules.len()];
        for (index, rule) in settling_rules.iter().enumerate() {
            precedence[rule.index()] = index as u32;
        }
        let mut tried_moves = Vec::new();
        let mut unless_reads_derived = false;
        let with_unless = program.model.rules.iter().filter_map(RuleDef::as_move);
        for declared in with_unless.filter(|declared| !declared.unless.is_empty()) {
            let kinds = Summaries::new(&program.model).of_conditions(&declared.unless).kind_list();
            unless_reads_derived |= kinds.iter().any(|&kind| program.model.kind(kind).is_derived);
            tried_moves.push(declared.kind);
        }
        Self {
            tried_moves,
            unless_reads_derived,
            settling_rules,
            precedence,
            strata: Stratum::all(&program),
            chance_rules: program
                .rules_where(|rule| rule.as_move().is_some_and(|declared| declared.is_chance)),
            move_rules: program
                .rules_where(|rule| rule.as_move().is_some_and(|declared| !declared.is_chance)),
            move_kinds: program.model.kinds_where(|kind| kind.class == Class::Move),
            calls_random: program.model.game_calls_random(),
            program,
            twin: None,
            compiled: None,
        }
    }

    pub fn new(
        program: Compiled,
        twin: Option<Arc<dyn GameTwin>>,
        compiled: Option<Arc<dyn GameTwin>>,
    ) -> Self {
        Self { twin, compiled, ..Self::plain(Arc::new(program)) }
    }

    #[inline]
    pub(super) fn any_twin(&self) -> Option<&dyn GameTwin> {
        self.twin.as_deref().or(self.compiled.as_deref())
    }

    pub fn has_chance(&self) -> bool {
        !self.chance_rules.is_empty()
    }

    /// Whether moves of this kind are chance's.
    pub(super) fn is_chance_kind(&self, kind: KindId) -> bool {
        let mut declared =
            self.chance_rules.iter().filter_map(|&rule| self.program.definition(rule).as_move());
        declared.any(|declared| declared.kind == kind)
    }

    #[inline]
    pub fn is_over(&self, machine: &Machine) -> bool {
        !machine.memory.table(self.program.game().over).is_empty()
    }

    /// The seat of the player whose turn it is.
    #[inline]
    pub fn turn(&self, machine: &Machine) -> usize {
        let game = self.program.game();
        let table = machine.memory.table(game.turn);
        let Some(row) = table.row_with_key(&[]) else { return 0 };
        game.player_type.ordinal(table.fields(row)[0]).unwrap_or(0)
    }

    pub fn set_turn(&self, machine: &mut Machine, seat: usize) {
        let game = self.program.game();
        machine.memory.assert(game.turn, &[game.players[seat]], &machine.heap);
    }

    /// `None` until the game is over.
    pub fn outcome(&self, machine: &Machine, seat: usize) -> Option<Outcome> {
        if !self.is_over(machine) {
            return None;
        }
        let game = self.program.game();
        let holds = |kind| machine.memory.find(kind, &[game.players[seat]]).is_some();
        if holds(game.won) {
            Some(Outcome::Win)
        } else if holds(game.lost) {
            Some(Outcome::Loss)
        } else {
            Some(Outcome::Draw)
        }
    }

    /// Carries out the last `win`, `lose` or `draw` among the machine's signals from index `first` on.
    pub(super) fn apply_ending(&self, machine: &mut Machine, first: usize) {
        let signals = &machine.signals[first..];
        let ending =
            signals.iter().rfind(|signal| matches!(signal.verb, Verb::Win | Verb::Lose | Verb::Draw));
        if let Some(&signal) = ending {
            self.end(machine, signal.verb, signal.subject);
        }
    }

    /// Asserts the facts of a finished game. `subject` is the player who wins or loses, or a list of them.
    pub fn end(&self, machine: &mut Machine, verb: Verb, subject: Word) {
        let game = self.program.game();
        if verb == Verb::Draw {
            machine.memory.assert(game.drawn, &[], &machine.heap);
        } else {
            for &player in &game.players {
                let is_named = player == subject || machine.heap.parts(subject).contains(&player);
                let has_won = is_named == (verb == Verb::Win);
                let kind = if has_won { game.won } else { game.lost };
                machine.memory.assert(kind, &[player], &machine.heap);
            }
        }
        machine.memory.assert(game.over, &[], &machine.heap);
    }

    /// Locates a fault at a rule's declaration.
    pub fn at_rule(&self, rule: RuleId, fault: Fault) -> Error {
        fault.at(self.program.code.sources.locate(self.program.definition(rule).span))
    }
}
