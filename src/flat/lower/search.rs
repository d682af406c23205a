//! The routines of a policy's search: one for each of its functions.
//!
//! A routine takes its first argument as a parameter, and finds any others in `address::ARGUMENTS`. It returns a float,
//! or the number of moves that it has put in `address::SELECTED`.

use super::analysis::body_of;
use super::conditions::Demand;
use super::context::Frame;
use super::lowerer::Lowerer;
use super::merge::Merge;
use super::routines::{GameOperation, Obstacle, SearchRoutines};
use super::value::Value;
use crate::compile::ir::{Expr, FunctionId, Node};
use crate::compile::{MAX_SEARCH_DEPTH, SearchArgument, SearchFunction, SearchModel};
use crate::eval::{Aggregate, Builtin};
use crate::flat::code::{Address, Arg, DeclineReason, Interval, Op, Variable};
use crate::flat::layout::address;
use crate::syntax::ast::Arithmetic;
use crate::value::{Type, Word};

const DEPTHS: Interval = Interval::new(-(MAX_SEARCH_DEPTH as i64), MAX_SEARCH_DEPTH as i64);
const COUNTS: Interval = Interval::new(0, address::MAX_MOVES as i64);

impl Lowerer<'_> {
    pub(super) fn search_routines(&mut self, search: &SearchModel) -> Result<SearchRoutines, Obstacle> {
        let mut routines = SearchRoutines::default();
        for (option, function) in search.functions() {
            let first = match option.arguments()[0] {
                SearchArgument::Player => Interval::below(self.referee.program.game().players.len()),
                SearchArgument::Move => Interval::new(0, i64::MAX),
                SearchArgument::Depth | SearchArgument::Rank => DEPTHS,
            };
            let lowered = self
                .new_routine(&[first], |lowerer, args| lowerer.search_function(option, function, args[0]));
            routines[option as usize] = Some(lowered.into_result()?);
        }
        Ok(routines)
    }

    fn search_function(&mut self, option: SearchFunction, function: FunctionId, first: Arg) -> Arg {
        match option.arguments()[0] {
            SearchArgument::Player => {
                self.score(function, &[Value::table(first, &self.referee.program.game().players[..])])
            }
            SearchArgument::Move => {
                let depth = self.code.load_scratch(Address::at(address::ARGUMENTS), DEPTHS);
                let rank = self.code.load_scratch(Address::at(address::ARGUMENTS + 1), COUNTS);
                self.each_kind_of_move(first, None, &mut |lowerer, kind, fields| {
                    let args = [Value::Fact(kind, fields.into()), Value::Int(depth), Value::Int(rank)];
                    let score = lowerer.score(function, &args);
                    lowerer.code.give(score);
                });
                Arg::ZERO
            }
            _ if option.lists_moves() => {
                let count = self.code.variable_of(Arg::ZERO);
                let args = self.stored_arguments(function, &[Value::Int(first)]);
                self.select_from_call(function, &args, count);
                self.code.read(count, COUNTS)
            }
            _ => self.score(function, &[Value::Int(first)]),
        }
    }

    /// Calls a function that returns a number or a bool, and converts the result to a float.
    pub(super) fn score(&mut self, function: FunctionId, args: &[Value]) -> Arg {
        let args = self.stored_arguments(function, args);
        let result = self.inline_sole_call(function, &args);
        self.as_score(&result)
    }

    /// As many of the arguments as the function takes, converted to its parameters' types.
    fn stored_arguments(&mut self, function: FunctionId, args: &[Value]) -> Vec<Value> {
        let parameters = &self.model.functions[function.index()].parameters;
        args.iter().zip(parameters).map(|(arg, (_, ty))| self.stored(arg, ty)).collect()
    }

    /// Selects the legal moves among those that a function lists. `count` is how many are selected so far.
    fn select_from_call(&mut self, function: FunctionId, args: &[Value], count: Variable) {
        let declared = &self.model.functions[function.index()];
        let body = body_of(declared);
        if declared.native.is_some() || self.functions[function.index()].is_recursive {
            let list = self.call(function, args, body.span);
            return self.select_from_value(&list, &body.ty, count);
        }
        self.in_frame(Frame::for_call(declared, args), |lowerer| lowerer.select_from(body, count));
    }

    /// Deforestation: each move goes straight to the search, and the list that the rules describe is never built.
    fn select_from(&mut self, list: &Expr, count: Variable) {
        let is_list = |expr: &Expr| matches!(expr.ty, Type::List(_));
        self.nested(list.span, 6, |lowerer| match &list.node {
            Node::If(..) | Node::Block(..) => {
                let mut merge = Merge::default();
                lowerer.each_tail(list, &mut merge, &mut |lowerer, tail, merge| {
                    lowerer.select_from(tail, count);
                    lowerer.end_branch(merge, vec![Value::Constant(Word::TRUE)]);
                });
                let result = lowerer.merge_to_value(merge);
                lowerer.with_value(&result);
            }
            Node::Convert(inner, conversion) if conversion.ty == Type::list_of(Type::Fact(None)) => {
                lowerer.select_from(inner, count)
            }
            Node::Aggregate(Aggregate::Collect, item, conditions) => {
                lowerer.each_match(conditions, Demand::All, &mut |lowerer| {
                    let item = lowerer.required_value(item);
                    lowerer.select(&item, count);
                });
            }
            Node::Builtin(Builtin::List, items) => {
                for item in items {
                    let item = lowerer.required_value(item);
                    lowerer.select(&item, count);
                }
            }
            Node::Arithmetic(Arithmetic::Add, a, b) if is_list(a) && is_list(b) => {
                lowerer.select_from(a, count);
                lowerer.select_from(b, count);
            }
            Node::Call(function, args) => {
                let args: Vec<Value> = args.iter().map(|arg| lowerer.required_value(arg)).collect();
                lowerer.select_from_call(*function, &args, count);
            }
            _ => {
                let value = lowerer.value(list);
                lowerer.select_from_value(&value, &list.ty, count);
            }
        });
    }

    fn select_from_value(&mut self, list: &Value, ty: &Type, count: Variable) {
        let list = self.with_value(list);
        self.each_item_of(&list, ty, &mut |lowerer, item| lowerer.select(&item, count));
    }

    /// Appends a move to those that are selected, if it is legal.
    fn select(&mut self, listed: &Value, count: Variable) {
        if self.code.is_dead() {
            return;
        }
        let listed = self.stored(listed, &Type::Fact(None));
        let code = self.move_code(&listed);
        let is_legal = self.call_operation(GameOperation::IsLegal, &[code]);
        let done = self.code.block();
        self.code.require(is_legal, done);
        let index = self.code.read(count, COUNTS);
        let has_room = self.code.compute(Op::Less, index, COUNTS.high);
        self.code.guard(has_room, DeclineReason::Limit);
        self.code.store_scratch(Address::word(address::SELECTED, index), code);
        let following = self.code.add(index, 1);
        self.code.assign(count, following);
        self.code.place(done);
    }
}
