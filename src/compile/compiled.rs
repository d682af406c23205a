//! A program that can run: its code, and a join plan for every way that a rule can come to match.

use super::Kind;
use crate::eval::FunctionId;
use crate::memory::FactRef;
use crate::value::Fact;
use std::str::FromStr;

use super::ir::{RuleDef, Slot};
use super::strategy::one_of;
use super::triggers::Triggers;
use super::visit::Polarity;
use super::{GameModel, Model, RuleProfile};
use crate::compile::Owner;
use crate::eval::{Address, Code, Frame, Machine, Register, Routine};
use crate::memory::{Memory, Row};
use crate::source::{Error, ErrorKind};
use crate::value::{KindId, Word, id_type};

id_type! {
    /// A rule's place in [`Model::rules`], which is the order in which rules are written.
    RuleId
}

id_type! {
    /// A place in [`Compiled::plans`].
    PlanId
}

id_type! {
    /// A place in [`Compiled::watches`].
    WatchId
}

/// How matches are found. Both ways fire the same activations in the same order.
///
/// ```
/// let slow = gatta::Loader::new().matcher(gatta::Matcher::Naive);
/// assert_eq!(gatta::Position::new(&slow.game("tictactoe")?)?.legal_moves().len(), 9);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Matcher {
    /// Starts from what changed, joins through indexes, and finishes only the matches that it needs.
    #[default]
    Lazy,
    /// Finds every match of every rule in every cycle. It is the definition, and is slow.
    Naive,
}

impl FromStr for Matcher {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        one_of(name, "matcher", &[("lazy", Self::Lazy), ("naive", Self::Naive)])
            .map_err(|unknown| unknown.into_error(ErrorKind::Usage))
    }
}

pub(crate) struct Compiled {
    pub model: Model,
    /// `Policy` if this is a policy on top of its game.
    pub owner: Owner,
    pub matcher: Matcher,
    pub code: Code,
    pub rules: Vec<Rule>,
    pub plans: Vec<Plan>,
    pub watches: Vec<Watch>,
    /// A gauge for each rule and then for each function, if their costs are being measured.
    pub profiler: Option<Box<[RuleProfile]>>,
    /// The base's, then the policy's.
    pub(super) triggers: [Triggers; 2],
    pub(super) empty_memory: Memory,
    /// For each kind, the columns of each index that its table has.
    pub(super) indexes: Vec<Vec<Vec<usize>>>,
}

#[derive(Default)]
pub(crate) struct Rule {
    /// Its priority's place among all priorities, lowest first.
    pub level: u32,
    pub specificity: u32,
    /// A match is this many registers.
    pub match_size: usize,
    /// Its own patterns, each with the register of the matched row.
    pub patterns: Vec<(KindId, Slot)>,
    /// The variables that those rows do not determine. With the rows, they name an activation.
    pub values: Vec<Slot>,
    pub match_order: Vec<OrderPart>,
    pub watches: Vec<WatchId>,
    /// Whether two of its matches can be one activation.
    pub may_repeat: bool,
    pub derives: bool,
    pub actions: Routine,
    /// Emits every match, in match order. The lazy matcher has it for a game's rules only.
    pub in_order: Routine,
    /// Given a match whose rows are live, emits it afresh if it still holds.
    pub recheck: Routine,
    /// The plan that starts from nothing.
    pub whole: PlanId,
    /// For a move: emits the matches that give the fields which follow a match's registers.
    pub find: Routine,
    pub weight: Option<Routine>,
}

impl Rule {
    /// Whether a match can stop holding, and hold again, while its own facts stay.
    pub fn is_volatile(&self) -> bool {
        !self.watches.is_empty()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum OrderPart {
    Fact(KindId, Slot),
    Value(Slot),
}

/// One order in which to join a rule's conditions. It sees no fact newer than its cap.
pub(crate) struct Plan {
    pub rule: RuleId,
    pub routine: Routine,
    /// Where it expects the row that it starts from.
    pub input: Register,
    pub cap: Register,
    /// Places in [`Rule::patterns`], in the order that it matches them.
    pub reached: Vec<usize>,
    /// Patterns before this place match only facts older than the cap, so each match arises once.
    pub strictly_older: usize,
    /// The points at which it can be put aside, outermost first.
    pub stops: Vec<Stop>,
    /// Where it is when it has paused on reaching the first of those.
    pub arrival: Address,
}

impl Plan {
    /// A frame that starts from `row`.
    #[inline(always)]
    pub fn enter(&self, machine: &mut Machine, row: Row, cap: u64) -> Frame {
        let frame = machine.enter(self.routine, &[]);
        machine.set(&frame, self.input, Word::index(row.index()));
        machine.set(&frame, self.cap, Word::index(cap as usize));
        frame
    }
}

pub(crate) struct Stop {
    pub resume: Address,
    /// How many of [`Plan::reached`] are matched by then.
    pub matched: usize,
    /// The scan of the next of them, if the stop is at the head of its loop.
    pub scan: Option<u32>,
}

/// A pattern under `not`, `exists`, `or`, a query, an aggregate or a function.
pub(crate) struct Watch {
    pub rule: RuleId,
    pub polarity: Polarity,
    /// A fact bears only on the matches whose variables equal these fields of it.
    pub key: Vec<(usize, Slot)>,
    /// Finds the matches that a fact bears on. Without it, the whole rule is matched again.
    pub reseed: Option<PlanId>,
}

impl Compiled {
    /// The facts of the chosen kinds, in the order of values.
    pub fn export_all(&self, machine: &Machine, is_chosen: impl Fn(&Kind) -> bool) -> Vec<Fact> {
        let mut kinds = self.model.kinds_where(is_chosen);
        kinds.sort_by_key(|&kind| &self.model.kind(kind).name);
        let mut facts = Vec::new();
        for kind in kinds {
            for row in machine.memory.sorted_rows(kind, &machine.heap) {
                facts.push(machine.export(&self.code, FactRef { kind, row }));
            }
        }
        facts
    }

    /// A machine with no facts.
    pub fn machine(&self) -> Machine {
        Machine::new(self.model.heap.clone(), self.empty_memory.clone(), self.model.limits)
    }

    #[inline]
    pub fn rule(&self, rule: RuleId) -> &Rule {
        &self.rules[rule.index()]
    }

    #[inline]
    pub fn definition(&self, rule: RuleId) -> &RuleDef {
        &self.model.rules[rule.index()]
    }

    #[inline]
    pub fn rule_profile(&self, rule: RuleId) -> Option<&RuleProfile> {
        self.profiler.as_ref().map(|profiler| &profiler[rule.index()])
    }

    /// It counts only the calls that a search makes. Any other call is charged to its rule.
    #[inline]
    pub fn function_profile(&self, function: FunctionId) -> Option<&RuleProfile> {
        self.profiler.as_ref().map(|profiler| &profiler[self.rules.len() + function.index()])
    }

    pub fn profiled(self, is_profiled: bool) -> Self {
        let rule_profiles = self.rules.len() + self.model.functions.len();
        Self {
            profiler: is_profiled.then(|| (0..rule_profiles).map(|_| RuleProfile::default()).collect()),
            ..self
        }
    }

    #[inline]
    pub fn plan(&self, plan: PlanId) -> &Plan {
        &self.plans[plan.index()]
    }

    #[inline]
    pub fn watch(&self, watch: WatchId) -> &Watch {
        &self.watches[watch.index()]
    }

    #[inline]
    pub fn triggers(&self, owner: Owner) -> &Triggers {
        &self.triggers[owner as usize]
    }

    /// The rules that pass a test, as they are written.
    pub fn rules_where(&self, test: impl Fn(&RuleDef) -> bool) -> Vec<RuleId> {
        (0..self.rules.len()).map(RuleId::new).filter(|&rule| test(self.definition(rule))).collect()
    }

    /// For a game or a policy only.
    #[inline]
    pub fn game(&self) -> &GameModel {
        self.model.game.as_ref().expect("the loader checked that this is a game")
    }
}
