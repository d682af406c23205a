//! Resolves a policy's `search` declaration.

use std::time::Duration;

use super::resolver::Resolver;
use crate::compile::ir::{Effect, FunctionId, Role, Target};
use crate::compile::{Class, MAX_SEARCH_DEPTH, Method, Owner, SearchModel, Summaries, Width, all_actions};
use crate::syntax::ast::{Call, Declaration, Expr, Item};
use crate::value::Type;

const DEFAULT_PLAYOUTS: u64 = 1_000;

impl Resolver<'_> {
    pub fn define_search(&mut self, declarations: &[Declaration]) {
        for declaration in declarations {
            let Item::Search(call) = &declaration.item else { continue };
            match &self.model.policy {
                None => self.error(call.span, "only a policy has a `search`"),
                Some(policy) if policy.search.is_some() => {
                    self.error(call.span, "another search is declared already")
                }
                Some(_) => {
                    let search = self.search(call);
                    if let Some(policy) = &mut self.model.policy {
                        policy.search = search;
                    }
                }
            }
        }
    }

    fn search(&mut self, call: &Call) -> Option<SearchModel> {
        let mut search = SearchModel {
            span: call.span,
            method: self.choice(&call.name, "search", &Method::NAMED)?,
            depth: MAX_SEARCH_DEPTH,
            work: None,
            time: None,
            evaluate: None,
            order: None,
            width: None,
            samples: 1,
            within: f64::INFINITY,
            exploration: 1.0,
            rollout: None,
            reads_moves: false,
            reads_played: false,
            sees_chance: false,
        };
        for (name, value) in self.options(call, search.method.name(), search.method.options()) {
            self.set_search_option(&mut search, name, value);
        }
        if search.method == Method::Mcts && search.time.is_none() {
            search.work.get_or_insert(DEFAULT_PLAYOUTS);
        }
        let width = match search.width {
            Some(Width::Function(function)) => Some(function),
            _ => None,
        };
        let summaries = Summaries::new(&self.model);
        let policy = self.model.policy.as_ref()?;
        for function in [search.evaluate, search.order, width].into_iter().flatten() {
            for kind in summaries.function(function).kind_list() {
                search.reads_moves |= self.model.lists_moves(kind);
                search.reads_played |= kind == policy.played;
            }
        }
        let first_measure = self.model.game.as_ref().and_then(|game| game.measures.first().copied());
        let evaluator = search.evaluate.or(first_measure);
        search.sees_chance = evaluator.is_none_or(|function| self.can_chance_affect(function, &summaries));
        Some(search)
    }

    /// Whether a chance move can change the value of `function`. The answer errs towards true: it is false
    /// only if chance changes just facts that neither the function nor any rule of the game reads.
    fn can_chance_affect(&self, function: FunctionId, summaries: &Summaries) -> bool {
        let mut read = summaries.function(function).kind_list();
        for rule in &self.model.rules {
            if rule.owner == Owner::Base && matches!(rule.role, Role::Ordinary) {
                read.extend(summaries.of_conditions(&rule.conditions).kind_list());
            }
        }
        let reads_moves = read.iter().any(|&kind| {
            !self.model.kind(kind).is_positional()
                && self.model.kind(kind).class != Class::Declared(Owner::Policy)
        });
        if summaries.function(function).whole_position || reads_moves {
            return true;
        }
        let changes_what_is_read = |effect: &Effect| match effect {
            Effect::Assert(kind, _)
            | Effect::Retract(Target::Matched(kind, _))
            | Effect::Modify(Target::Matched(kind, _), _) => read.contains(kind),
            Effect::Let(..) | Effect::If(..) | Effect::For(..) => false,
            _ => true,
        };
        for rule in &self.model.rules {
            let is_chance = rule.as_move().is_some_and(|declared| declared.is_chance);
            if is_chance
                && all_actions(&rule.actions).into_iter().any(|(effect, _)| changes_what_is_read(effect))
            {
                return true;
            }
        }
        false
    }

    /// Returns `None` if the value could not be evaluated, which has then been reported.
    fn set_search_option(&mut self, search: &mut SearchModel, name: &str, value: &Expr) -> Option<()> {
        // For a budget or a width, 0 is no limit, so that a parameter can switch it off.
        let limit = |count: u64| if count == 0 { None } else { Some(count) };
        match name {
            "depth" => search.depth = self.count(name, value, 1..=MAX_SEARCH_DEPTH.into())? as u32,
            "samples" => search.samples = self.count(name, value, 1..=10_000)? as u32,
            "nodes" => search.work = limit(self.count(name, value, 0..=i64::MAX)?),
            "playouts" => search.work = Some(self.count(name, value, 1..=i64::MAX)?),
            "time" => {
                search.time = limit(self.count(name, value, 0..=u32::MAX.into())?).map(Duration::from_millis)
            }
            "evaluate" => search.evaluate = self.numeric_function(value, &Type::Symbol, "a player"),
            "order" => search.order = self.numeric_function(value, &Type::Fact(None), "a move"),
            "width" if self.function_named(value).is_some() => {
                search.width =
                    self.numeric_function(value, &Type::Int, "the depth that is left").map(Width::Function)
            }
            "width" => {
                search.width = limit(self.count(name, value, 0..=u32::MAX.into())?)
                    .map(|width| Width::Fixed(width as usize))
            }
            "within" => search.within = self.amount(name, value)?,
            "exploration" => {
                let word = self.constant_of(value, &Type::Float, "`exploration`", Owner::Policy)?;
                search.exploration = self.model.heap.as_number(word)?;
            }
            _ => {
                let word = self.constant_of(value, &Type::Any, "`rollout`", Owner::Policy)?;
                match self.model.heap.text(word) {
                    "" => self.error(value.span, "`rollout` is the name of a bundled policy, or a \"path\""),
                    "random" => {}
                    name => search.rollout = Some((name.to_owned(), value.span)),
                }
            }
        }
        Some(())
    }

    /// The function that `value` names, which must take one `parameter` and give a number.
    /// `takes` describes the parameter for a message.
    fn numeric_function(&mut self, value: &Expr, parameter: &Type, takes: &str) -> Option<FunctionId> {
        let function = self.require_function(value, takes)?;
        let declared = &self.model.functions[function.index()];
        let parameters_fit = matches!(&declared.parameters[..], [(_, only)] if only.overlaps(parameter));
        if !parameters_fit || !declared.result.overlaps(&Type::Number) {
            let message =
                format!("`{}` must take {takes} and nothing else, and give a number", declared.name);
            self.error(value.span, message);
        }
        Some(function)
    }
}
