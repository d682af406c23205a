//! What a policy's `search` declares.

use std::time::Duration;

use super::all_actions;
use super::ir::{Effect, FunctionId, Role, Target};
use super::reads::Summaries;
use super::resolver::Resolver;
use crate::compile::{Class, Owner};
use crate::source::Span;
use crate::syntax::ast::{Call, Declaration, Expr, Item};
use crate::value::Type;

/// The search recurses once for each move, on whatever thread calls it.
pub(crate) const DEEPEST_SEARCH: u32 = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    AlphaBeta,
    Expectimax,
    Mcts,
}

impl Method {
    const NAMED: [(&str, Self); 3] =
        [("alphabeta", Self::AlphaBeta), ("expectimax", Self::Expectimax), ("mcts", Self::Mcts)];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    fn options(self) -> &'static [&'static str] {
        match self {
            Self::AlphaBeta | Self::Expectimax => {
                &["depth", "nodes", "time", "evaluate", "order", "width", "samples"]
            }
            Self::Mcts => &["playouts", "time", "rollout", "exploration"],
        }
    }
}

#[derive(Clone)]
pub(crate) struct SearchModel {
    pub span: Span,
    pub method: Method,
    pub depth: u32,
    /// Nodes, or playouts.
    pub work: Option<u64>,
    pub time: Option<Duration>,
    pub evaluate: Option<FunctionId>,
    pub order: Option<FunctionId>,
    pub width: Option<Width>,
    pub samples: u32,
    pub exploration: f64,
    /// The name or path of a policy.
    pub rollout: Option<(String, Span)>,
    /// Whether those functions read the legal moves, and whether they read `played`.
    pub reads_moves: bool,
    pub reads_played: bool,
    /// Whether a move of chance's can change what a position is worth at once, before any player moves.
    pub sees_chance: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Width {
    Fixed(usize),
    /// Of the depth that is left.
    Function(FunctionId),
}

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
                    self.model.policy.iter_mut().for_each(|policy| policy.search.clone_from(&search));
                }
            }
        }
    }

    fn search(&mut self, call: &Call) -> Option<SearchModel> {
        let mut search = SearchModel {
            span: call.span,
            method: self.choice(&call.name, "search", &Method::NAMED)?,
            depth: DEEPEST_SEARCH,
            work: None,
            time: None,
            evaluate: None,
            order: None,
            width: None,
            samples: 1,
            exploration: 1.0,
            rollout: None,
            reads_moves: false,
            reads_played: false,
            sees_chance: false,
        };
        for (name, value) in self.options(call, search.method.name(), search.method.options()) {
            self.option(&mut search, name, value);
        }
        if search.method == Method::Mcts && search.time.is_none() {
            search.work.get_or_insert(1_000);
        }
        let width = search
            .width
            .and_then(|width| if let Width::Function(function) = width { Some(function) } else { None });
        let summaries = Summaries::new(&self.model);
        let policy = self.model.policy.as_ref()?;
        for kind in [search.evaluate, search.order, width]
            .into_iter()
            .flatten()
            .flat_map(|function| summaries.function(function).kind_list())
        {
            search.reads_moves |=
                self.model.kind(kind).class == Class::Move || kind == policy.legal || kind == policy.odds;
            search.reads_played |= kind == policy.played;
        }
        let judge = search.evaluate.or_else(|| self.model.game.as_ref()?.measures.first().copied());
        search.sees_chance = judge.is_none_or(|judge| self.can_chance_affect(judge, &summaries));
        Some(search)
    }

    /// False only if chance just changes facts that neither the function nor any rule of the game reads.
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
        let chances = self.model.rules.iter().filter(|rule| rule.as_move().is_some_and(|it| it.is_chance));
        chances.flat_map(|rule| all_actions(&rule.actions)).any(|(effect, _)| match effect {
            Effect::Assert(kind, _)
            | Effect::Retract(Target::Matched(kind, _))
            | Effect::Modify(Target::Matched(kind, _), _) => read.contains(kind),
            Effect::Let(..) | Effect::If(..) | Effect::For(..) => false,
            _ => true,
        })
    }

    fn option(&mut self, search: &mut SearchModel, name: &str, value: &Expr) -> Option<()> {
        // For a budget or a width, 0 is no limit, so that a parameter can switch it off.
        let limit = |count: u64| Some(count).filter(|&count| count > 0);
        match name {
            "depth" => search.depth = self.count(name, value, 1, DEEPEST_SEARCH.into())? as u32,
            "samples" => search.samples = self.count(name, value, 1, 10_000)? as u32,
            "nodes" => search.work = limit(self.count(name, value, 0, i64::MAX)?),
            "playouts" => search.work = Some(self.count(name, value, 1, i64::MAX)?),
            "time" => {
                search.time = limit(self.count(name, value, 0, u32::MAX.into())?).map(Duration::from_millis)
            }
            "evaluate" => search.evaluate = self.function(value, &Type::Symbol, "a player"),
            "order" => search.order = self.function(value, &Type::Fact(None), "a move"),
            "width" if self.function_named(value).is_some() => {
                search.width = self.function(value, &Type::Int, "the depth that is left").map(Width::Function)
            }
            "width" => {
                search.width = limit(self.count(name, value, 0, u32::MAX.into())?)
                    .map(|width| Width::Fixed(width as usize))
            }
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

    fn function(&mut self, value: &Expr, takes: &Type, what: &str) -> Option<FunctionId> {
        let function = self.function_of(value, what)?;
        let declared = &self.model.functions[function.index()];
        if !matches!(&declared.parameters[..], [(_, only)] if only.overlaps(takes))
            || !declared.result.overlaps(&Type::Number)
        {
            self.error(
                value.span,
                format!("`{}` must take {what} and nothing else, and give a number", declared.name),
            );
        }
        Some(function)
    }
}
