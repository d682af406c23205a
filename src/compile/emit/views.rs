//! Code for subqueries: the use of their caches, and the hidden rules of their views.

use super::assembler::{Emitter, Label};
use super::planner::Start;
use super::scans::Columns;
use super::subqueries::{Subquery, ViewDef};
use crate::compile::ir::{Condition, Expr, Node, Shape};
use crate::compile::triggers::Triggers;
use crate::compile::{Rule, RuleId, Summary, View};
use crate::eval::{Aggregate, CachedQuery, Op, Operand, Register, SubqueryId};
use crate::value::Word;

impl Subquery {
    /// A walk is as quick as a view, and takes less memory.
    pub(super) fn kept_view(&self) -> Option<&ViewDef> {
        self.view.as_ref().filter(|_| self.walked.is_none())
    }

    pub(super) fn cached(&self) -> CachedQuery {
        CachedQuery {
            kinds: self.kinds.clone(),
            key: self.key.iter().map(|slot| slot.register()).collect(),
            compares_key_only: self.view.is_some(),
            if_empty: match self.summary {
                Summary::Exists => Word::FALSE,
                Summary::Aggregate(Aggregate::Count | Aggregate::Sum) => Word::index(0),
                Summary::Aggregate(_) => Word::NOTHING,
            },
        }
    }
}

impl<'m> Emitter<'m> {
    /// Writes an aggregate. Its loops run only if its result is not known.
    pub fn cached_aggregate(&mut self, id: Option<SubqueryId>, whole: &'m Expr, to: Register) {
        let Node::Aggregate(aggregate, item, conditions) = &whole.node else { return };
        if self.is_for_a_program
            && *aggregate == Aggregate::Count
            && let [only] = &conditions[..]
            && let Some(pattern) = only.pattern()
            && pattern.fields.iter().all(|field| matches!(field, Shape::Any | Shape::Bind(_)))
        {
            return self.push(Op::CountRows { kind: pattern.kind, to });
        }
        let Some(id) = id else { return self.aggregate(*aggregate, item, conditions, to, whole) };
        self.cached(id, to, |emitter| {
            let done = emitter.label();
            if let Some(column) = emitter.subqueries.get(id).walked {
                emitter.walk(conditions, column, *aggregate == Aggregate::Max, item, to, done);
            }
            emitter.aggregate(*aggregate, item, conditions, to, whole);
            emitter.place_label(done);
        });
    }

    /// Finds a least or greatest item as the first match of a walk through an ordered index, and jumps to `done`.
    /// Falls through if there are too few rows.
    fn walk(
        &mut self,
        conditions: &'m [Condition],
        column: usize,
        is_downward: bool,
        item: &'m Expr,
        to: Register,
        done: Label,
    ) {
        let Some((Some(pattern), below)) =
            conditions.split_first().map(|(first, below)| (first.pattern(), below))
        else {
            return;
        };
        let too_few = self.label();
        let columns = Columns { walked: Some(column), ..self.bounded_columns(pattern, below) };
        let scan = self.scan(pattern, columns, None);
        let has_started = self.temporary();
        self.push(Op::OpenWalk { scan, fail: too_few.unpatched() });
        self.set(has_started, Word::FALSE);
        self.set(to, Word::NOTHING);
        let again = self.label_here();
        self.push(Op::NextInWalk { scan, has_started, is_downward, fail: done.unpatched() });
        self.bind_fact(pattern, again);
        self.search_for_a_match(below, again);
        self.compute(item, to);
        self.jump(done);
        self.place_label(too_few);
    }

    /// Falls through if the conditions of a subquery have a match.
    pub fn cached_match(&mut self, id: SubqueryId, conditions: &'m [Condition], fail: Label) {
        self.with_temporaries(|emitter| {
            let to = emitter.temporary();
            let result = Operand::register(to);
            if let Some(extreme) = &emitter.subqueries.get(id).extreme {
                emitter.cached_aggregate(Some(id), &extreme.aggregate, to);
                emitter.check_has_value(result, fail);
                let outer = emitter.value(&extreme.outer);
                emitter.push(Op::Compare { op: extreme.op, a: result, b: outer, fail: fail.unpatched() });
            } else {
                emitter.cached(id, to, |emitter| {
                    emitter.truth(to, |emitter, fail| emitter.search_for_a_match(conditions, fail));
                });
                emitter.push(Op::IsTrue { test: result, fail: fail.unpatched() });
            }
        });
    }

    fn cached(&mut self, subquery: SubqueryId, to: Register, work_out: impl FnOnce(&mut Self)) {
        let known = self.label();
        let mark = self.temporary();
        self.push(Op::ReadCache { subquery, to, mark, fail: known.unpatched() });
        work_out(self);
        self.push(Op::WriteCache { subquery, from: to, mark });
        self.place_label(known);
    }

    /// Writes the hidden rule of each view, and appends it to `rules`.
    pub fn views(&mut self, rules: &mut Vec<Rule>) -> Vec<View> {
        let mut views = Vec::new();
        self.action_only_facts.clear();
        self.is_in_a_view = true;
        for (index, subquery) in self.subqueries.list.iter().enumerate() {
            let Some(view) = subquery.kept_view() else { continue };
            let declared = &view.rule;
            let id = RuleId::new(rules.len());
            // Plans and watches register their triggers with the owner's, so those are set aside.
            let owners: Triggers = std::mem::take(&mut self.triggers[declared.owner as usize]);
            let mut rule = self.describe_matches(declared);
            rule.unseeded_plan = self.plan(id, declared, Start::Nothing);
            self.seed_plans(id, declared);
            rule.watches = self.watches(id, declared);
            rule.recheck = self.recheck(declared, &rule.values);
            rules.push(rule);
            views.push(View {
                subquery: SubqueryId::new(index),
                rule: id,
                host: subquery.host,
                triggers: std::mem::replace(&mut self.triggers[declared.owner as usize], owners),
                summary: subquery.summary,
                key: subquery.key.clone(),
                item: view.item,
                has_item: view.has_item,
                users: self.view_users.remove(&SubqueryId::new(index)).unwrap_or_default(),
            });
        }
        views
    }
}
