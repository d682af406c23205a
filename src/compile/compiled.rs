//! A program that can run: its code, and a join plan for every way that a rule can come to match.

use super::game::GameModel;
use super::ids::{PlanId, RuleId, WatchId};
use super::ir::{RuleDef, Slot};
use super::kind::{Kind, Owner};
use super::matcher::MatcherKind;
use super::model::Model;
use super::plan::{Plan, Watch};
use super::rule_profile::RuleProfile;
use super::triggers::Triggers;
use super::view::{Hoisted, View};
use crate::eval::{Cache, Code, FunctionId, Machine, Routine};
use crate::memory::{FactRef, Memory};
use crate::value::{Fact, KindId};

/// The compiler's output. Threads share it, and the state of each run is in a [`Machine`].
///
/// When a fact comes or goes, the lazy matcher asks the [`Triggers`] which patterns it may match. For one
/// of a rule's own patterns, the matcher runs the [`Plan`] that starts there. For a nested pattern, a
/// [`Watch`] says which matches to test again or to look for. The naive matcher needs none of the three:
/// it runs [`Rule::in_order`] for every rule.
pub(crate) struct Compiled {
    pub model: Model,
    /// `Policy` if this is a policy on top of its game.
    pub owner: Owner,
    pub matcher: MatcherKind,
    pub code: Code,
    /// The model's rules, then the hidden rules of views.
    pub rules: Vec<Rule>,
    pub plans: Vec<Plan>,
    pub watches: Vec<Watch>,
    pub views: Vec<View>,
    pub hoisted: Vec<Hoisted>,
    /// The triggers of the patterns inside hoisted expressions.
    pub hoisted_triggers: Triggers,
    /// The counters of each rule and then of each function, if the program is being profiled.
    pub profiler: Option<Box<[RuleProfile]>>,
    /// The base's triggers, then the policy's.
    pub(super) triggers: [Triggers; 2],
    pub(super) empty_memory: Memory,
    /// For each kind, the columns of each index that its table has.
    pub(super) indexes: Vec<Vec<Vec<usize>>>,
}

/// The code of one rule, and what the engine needs to identify and rank its matches.
#[derive(Default)]
pub(crate) struct Rule {
    /// The rank of the rule's priority among the program's distinct priorities, lowest first.
    pub level: u32,
    pub specificity: u32,
    /// The number of registers in a match.
    pub match_size: usize,
    /// The rule's own patterns, those not nested in another condition, each with the slot of the matched row.
    pub patterns: Vec<(KindId, Slot)>,
    /// The variables that those rows do not determine. With the rows, they identify an activation.
    pub values: Vec<Slot>,
    /// The sort key that puts matches in the order in which the naive matcher finds them.
    pub match_order: Vec<OrderPart>,
    pub watches: Vec<WatchId>,
    /// Whether two matches can give the same activation.
    pub may_repeat: bool,
    pub derives: bool,
    /// Whether it has a nested read of a kind in the same stratum as one that it derives.
    pub has_nested_recursion: bool,
    pub actions: Routine,
    /// Emits every match, in match order. Under the lazy matcher, only a game's rules have this routine.
    pub in_order: Routine,
    /// Given a match whose rows are live, emits the match again if it still holds.
    pub recheck: Routine,
    /// The plan that has no seed, and so finds every match.
    pub unseeded_plan: PlanId,
    /// For a move: emits the matches that give one particular move. The caller puts that move's fields
    /// in the registers after the first `match_size`.
    pub find: Routine,
    pub weight: Option<Routine>,
    /// Given a match of a move, emits it if the move's `unless` holds.
    pub unless: Option<Routine>,
}

impl Rule {
    /// Whether a match can stop holding, and hold again, while its own facts stay.
    pub fn is_volatile(&self) -> bool {
        !self.watches.is_empty()
    }
}

/// One component of [`Rule::match_order`].
#[derive(Clone, Copy)]
pub(crate) enum OrderPart {
    Fact(KindId, Slot),
    Value(Slot),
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
        let mut machine = Machine::new(self.model.heap.clone(), self.empty_memory.clone(), self.model.limits);
        machine.caches = vec![Cache::default(); self.code.subqueries.len()];
        machine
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

    /// Counts only the calls that a search makes. Any other call is charged to its rule.
    #[inline]
    pub fn function_profile(&self, function: FunctionId) -> Option<&RuleProfile> {
        self.profiler.as_ref().map(|profiler| &profiler[self.rules.len() + function.index()])
    }

    pub fn profiled(self, is_profiled: bool) -> Self {
        if !is_profiled {
            return Self { profiler: None, ..self };
        }
        let count = self.rules.len() + self.model.functions.len();
        let profiles = (0..count).map(|_| RuleProfile::default()).collect();
        Self { profiler: Some(profiles), ..self }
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

    /// The rules that pass a test, in source order.
    pub fn rules_where(&self, test: impl Fn(&RuleDef) -> bool) -> Vec<RuleId> {
        (0..self.model.rules.len()).map(RuleId::new).filter(|&rule| test(self.definition(rule))).collect()
    }

    /// For a game or a policy only.
    #[inline]
    pub fn game(&self) -> &GameModel {
        self.model.game.as_ref().expect("the loader checked that this is a game")
    }
}
