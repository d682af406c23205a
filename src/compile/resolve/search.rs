//! Resolves a policy's `search` declaration.

use std::time::Duration;

use super::resolver::Resolver;
use crate::compile::ir::{Effect, FunctionId, Role, Target};
use crate::compile::{
    Class, GameModel, MAX_SEARCH_DEPTH, Method, Owner, SearchArgument, SearchFunction, SearchModel,
    Summaries, all_actions,
};
use crate::source::Diagnostic;
use crate::syntax::ast::{Call, Declaration, Expr, Item};
use crate::value::{Type, Word};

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
        let method = self.choice(&call.name, "search", &Method::NAMED)?;
        let mut search = SearchModel {
            span: call.span,
            method,
            depth: MAX_SEARCH_DEPTH,
            work: None,
            time: None,
            functions: Default::default(),
            fixed_width: None,
            samples: 1,
            within: f64::INFINITY,
            exploration: 1.0,
            scale: 1.0,
            rollout: None,
            reuses: method == Method::Pvs,
            reads_moves: false,
            reads_played: false,
            sees_chance: false,
        };
        for (name, value) in self.options(call, method.name(), method.options()) {
            self.set_search_option(&mut search, name, value);
        }
        if method == Method::Mcts && search.time.is_none() {
            search.work.get_or_insert(DEFAULT_PLAYOUTS);
        }
        let summaries = Summaries::new(&self.model);
        self.check_search(&search);
        self.check_pass(&search, &summaries);
        let policy = self.model.policy.as_ref()?;
        let mut reads_own_facts = false;
        for (_, function) in search.functions() {
            for kind in summaries.function(function).kind_list() {
                search.reads_moves |= self.model.lists_moves(kind);
                search.reads_played |= kind == policy.played;
                reads_own_facts |= self.model.kind(kind).class == Class::Declared(Owner::Policy);
            }
        }
        // A kept value must still be true at the next move, so it may depend on nothing but the position.
        if method == Method::Pvs && (reads_own_facts || search.reads_played) {
            search.reuses = false;
        }
        // Nor does what was found on one move's guesses hold for the next move's.
        search.reuses &= !self.model.game.as_ref().is_some_and(GameModel::hides_anything);
        let first_measure = self.model.game.as_ref().and_then(|game| game.measures.first().copied());
        let evaluator = search.function(SearchFunction::Evaluate).or(first_measure);
        search.sees_chance = evaluator.is_none_or(|function| self.can_chance_affect(function, &summaries));
        search.sees_chance |= self.model.game.as_ref().is_some_and(|game| game.payoff.is_some());
        Some(search)
    }

    /// Reports options that do not go together, and a method that does not suit the game.
    fn check_search(&mut self, search: &SearchModel) {
        if let Some((_, span)) = search.rollout
            && search.has(SearchFunction::Evaluate)
        {
            let diagnostic = Diagnostic::error("`evaluate` takes the place of rollouts");
            self.report(span, diagnostic.with_help("keep `evaluate` or `rollout`, but not both"));
        }
        let Some(game) = &self.model.game else { return };
        let has_chance =
            self.model.rules.iter().any(|rule| rule.as_move().is_some_and(|rule| rule.is_chance));
        let problem = if search.method != Method::Pvs {
            return;
        } else if has_chance || self.model.game_calls_random() {
            "`pvs` is for games without chance"
        } else if game.players.len() == 1 {
            "`pvs` is for games of two players or more"
        } else {
            return;
        };
        self.report(search.span, Diagnostic::error(problem).with_help("use `expectimax` or `mcts`"));
    }

    /// A pass only gives the turn away, so no rule of the game may be waiting for that.
    fn check_pass(&mut self, search: &SearchModel, summaries: &Summaries) {
        let Some(game) = &self.model.game else { return };
        let reader = self.model.rules.iter().find(|rule| {
            let reads = summaries.of_conditions(&rule.conditions);
            let reads_turn = reads.whole_position || reads.kind_list().contains(&game.turn);
            rule.owner == Owner::Base && matches!(rule.role, Role::Ordinary) && reads_turn
        });
        if let Some(reader) = reader
            && search.has(SearchFunction::Pass)
        {
            let message =
                format!("the search cannot `pass`, because the game's {} reads `turn`", reader.title());
            self.report(search.span, Diagnostic::error(message).with_help("leave `pass` out"));
        }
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
            Effect::Let(..) | Effect::If(..) | Effect::For(..) | Effect::Inlined(_) | Effect::Call(_) => {
                false
            }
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
            "width" if self.function_named(value).is_none() => {
                search.fixed_width =
                    limit(self.count(name, value, 0..=u32::MAX.into())?).map(|width| width as usize)
            }
            "reuse" => {
                search.reuses = self.constant_of(value, &Type::Bool, "`reuse`", Owner::Policy)? == Word::TRUE
            }
            "scale" => {
                let word = self.constant_of(value, &Type::Float, "`scale`", Owner::Policy)?;
                search.scale = self.model.heap.as_number(word)?;
                if search.scale <= 0.0 {
                    self.error(value.span, format!("`scale` must be above 0, but this is {}", search.scale));
                }
            }
            "within" => search.within = self.amount(name, value)?,
            "exploration" => {
                let word = self.constant_of(value, &Type::Float, "`exploration`", Owner::Policy)?;
                search.exploration = self.model.heap.as_number(word)?;
            }
            "rollout" => {
                let word = self.constant_of(value, &Type::Any, "`rollout`", Owner::Policy)?;
                match self.model.heap.text(word) {
                    "" => self.error(value.span, "`rollout` is the name of a bundled policy, or a \"path\""),
                    "random" => {}
                    name => search.rollout = Some((name.to_owned(), value.span)),
                }
            }
            _ => {
                let (_, option) = SearchFunction::NAMED.into_iter().find(|(known, _)| *known == name)?;
                search.functions[option as usize] = self.search_function(option, value);
            }
        }
        Some(())
    }

    /// The function that `value` names, which must suit the option.
    fn search_function(&mut self, option: SearchFunction, value: &Expr) -> Option<FunctionId> {
        let arguments = option.arguments();
        let function = self.require_function(value, describe(arguments[0]))?;
        let declared = &self.model.functions[function.index()];
        let min_count = option.min_arguments();
        let mut pairs = declared.parameters.iter().zip(arguments);
        let parameters_fit = (min_count..=arguments.len()).contains(&declared.parameters.len())
            && pairs.all(|((_, ty), &argument)| ty.overlaps(&type_of(argument)));
        // Only where a fact is expected does `place(1, 1)` make a move, and not test for one.
        let result_fits = if option.lists_moves() {
            declared.result == Type::list_of(Type::Fact(None))
        } else {
            declared.result.overlaps(&Type::Number)
        };
        if !parameters_fit || !result_fits {
            let first = describe(arguments[0]);
            let signature = match option {
                _ if option.lists_moves() => format!("nothing, or {first}, and be declared `-> [fact]`"),
                SearchFunction::Mate => format!("nothing, or {first}, and give a number"),
                SearchFunction::Extend | SearchFunction::Reduce => {
                    let others: Vec<&str> = arguments[1..].iter().copied().map(describe).collect();
                    format!("{first}, may then take {}, and must give a number", others.join(" and "))
                }
                _ => format!("{first} and nothing else, and give a number"),
            };
            self.error(value.span, format!("`{}` must take {signature}", declared.name));
        }
        Some(function)
    }
}

fn describe(argument: SearchArgument) -> &'static str {
    match argument {
        SearchArgument::Player => "a player",
        SearchArgument::Move => "a move",
        SearchArgument::Depth => "the depth that is left",
        SearchArgument::Rank => "the number of moves tried before it",
    }
}

fn type_of(argument: SearchArgument) -> Type {
    match argument {
        SearchArgument::Player => Type::Symbol,
        SearchArgument::Move => Type::Fact(None),
        SearchArgument::Depth | SearchArgument::Rank => Type::Int,
    }
}
