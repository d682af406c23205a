//! Keeps the results of a `memo fn` up to date, with a node of the dependency graph for each list of arguments.
//!
//! A node's value is the code of the result. Two more codes follow those: for no value, and for a call that declines.

use super::analysis::body_of;
use super::context::Frame;
use super::lowerer::Lowerer;
use super::routines::{KeptCall, Obstacle};
use super::value::Value;
use crate::compile::ir::FunctionId;
use crate::flat::code::{Address, Arg, DeclineReason, Interval, Op};
use crate::flat::graph::{Output, Source};
use crate::flat::layout::Domain;
use crate::source::Span;
use crate::value::Word;

/// The arguments of one call in the rules may have this many combinations.
const MAX_CALLS: usize = 8_192;
/// A result that has more values than this is no input of other nodes. They compute it themselves.
const MAX_INPUT_VALUES: usize = 256;

impl Lowerer<'_> {
    /// From here on, routines may read the graph.
    pub(super) fn begin_keeping(&mut self) {
        let functions = (0..self.model.functions.len()).map(FunctionId::new);
        self.kept.domains = functions.map(|function| self.kept_domain(function)).collect();
        self.kept.is_current = true;
    }

    /// Whether the function is a `memo` that can be kept, or reaches one.
    pub(super) fn reaches_kept(&self, function: FunctionId) -> bool {
        let memos = &self.functions[function.index()].memos;
        self.kept.is_current && memos.iter().any(|memo| self.kept.domains[memo.index()].is_some())
    }

    fn kept_domain(&self, function: FunctionId) -> Option<Domain> {
        let declared = &self.model.functions[function.index()];
        let info = &self.functions[function.index()];
        if !declared.is_memo || info.is_pure || info.is_recursive || declared.native.is_some() {
            return None;
        }
        if !self.can_be_node(self.summaries.function(function)) {
            return None;
        }
        match Domain::of(&declared.result, self.int_range, &self.machine.heap) {
            Domain::Int(Interval::ASSUMED) => Some(Domain::Range(Interval::ASSUMED)),
            Domain::Int(_) | Domain::Word => None,
            numbered => Some(numbered),
        }
    }

    /// Whether code here may read the graph.
    pub(super) fn can_read_graph(&self) -> bool {
        self.kept.is_current && (self.context.term.is_none() || self.is_in_node())
    }

    /// Reads the result of a call from the graph. `None` if the call cannot be kept there.
    pub(super) fn kept_call(&mut self, function: FunctionId, args: &[Value], span: Span) -> Option<Value> {
        let declared = &self.model.functions[function.index()];
        if !declared.is_memo || !self.can_read_graph() || self.code.is_dead() {
            return None;
        }
        let result = self.read_call(function, args);
        let info = &self.functions[function.index()];
        // For the others, an ordinary cache is what a `memo` is for.
        let reads_board =
            !info.is_pure && !info.is_recursive && self.can_be_node(self.summaries.function(function));
        if result.is_none() && reads_board && !self.is_in_node() {
            let fix = match self.kept.domains[function.index()] {
                None => "declare its result as an enum, a bool, a range or `int`, or leave out `memo`",
                Some(_) => {
                    "give it arguments with few values, and have it look up a few fixed cells; or leave out `memo`"
                }
            };
            self.note_not_kept(span, format!("this call of `{}`", declared.name), fix);
        }
        result
    }

    pub(super) fn note_not_kept(&mut self, span: Span, reason: String, fix: &'static str) {
        let miss = Obstacle { span, reason, fix };
        if !self.kept.misses.contains(&miss) {
            self.kept.misses.push(miss);
        }
    }

    fn read_call(&mut self, function: FunctionId, args: &[Value]) -> Option<Value> {
        let domain = self.kept.domains[function.index()].clone()?;
        let values = domain.size()?;
        if args.iter().any(Value::depends_on_lane) {
            // A loop that reads the graph is cheaper than the whole function on bitboards.
            self.code.lane_reads += 1;
            self.code.decline(DeclineReason::Limit);
            return Some(Value::NOTHING);
        }
        let is_in_node = self.is_in_node();
        let axes = self.axes_within(args, if is_in_node { 1 } else { MAX_CALLS })?;
        if is_in_node && values > MAX_INPUT_VALUES {
            return None;
        }
        let mut has_failed = false;
        let calls = self.entries(args, &axes, |lowerer, words| {
            let call = if has_failed { None } else { lowerer.keep_call(function, words, &domain) };
            has_failed = call.is_none();
            call
        });
        let calls: Vec<KeptCall> = calls.into_iter().collect::<Option<_>>()?;
        let code = if is_in_node {
            self.input_state(Source::Node(calls[0].node), values + 2)
        } else {
            for call in &calls {
                if let Output::Word { is_read, .. } = &mut self.output.graph.nodes[call.node.index()].output {
                    *is_read = true;
                }
            }
            let addresses: Vec<Option<i64>> = calls.iter().map(|call| Some(call.address.into())).collect();
            let address = self.look_up(&axes, &addresses);
            self.code.load(Address::word(0, address), Interval::below(values + 2))
        };
        Some(self.result_of(function, code, &domain, &calls))
    }

    /// Decodes the value of one of these nodes.
    fn result_of(&mut self, function: FunctionId, code: Arg, domain: &Domain, calls: &[KeptCall]) -> Value {
        let no_value = domain.codes().high + 1;
        let may_lack_value = calls.iter().any(|call| call.may_lack_value);
        let has_effects = calls.iter().any(|call| call.has_effects);
        let has_result = self.code.compute(Op::Less, code, no_value + i64::from(may_lack_value));
        self.code.guard(has_result, if has_effects { DeclineReason::Error } else { DeclineReason::Limit });
        let ty = &self.model.functions[function.index()].result;
        if !may_lack_value {
            return self.decode(code, domain, ty);
        }
        let has_value = self.code.compute(Op::Less, code, no_value);
        let code = self.code.compute(Op::Min, code, no_value - 1);
        Value::Maybe(has_value, self.decode(code, domain, ty).into())
    }

    /// Finds or makes the node of one call.
    fn keep_call(&mut self, function: FunctionId, args: &[Word], domain: &Domain) -> Option<KeptCall> {
        let key = (function, args.to_vec());
        if let Some(&known) = self.kept.calls.get(&key) {
            return known;
        }
        let call = self.new_kept_call(function, args, domain);
        self.kept.calls.insert(key, call);
        call
    }

    fn new_kept_call(&mut self, function: FunctionId, args: &[Word], domain: &Domain) -> Option<KeptCall> {
        if args.contains(&Word::NOTHING) {
            return None;
        }
        let declared = &self.model.functions[function.index()];
        let args: Vec<Value> = args.iter().copied().map(Value::Constant).collect();
        let no_value = domain.codes().high + 1;
        let mut may_lack_value = false;
        let draft = self.draft_node(Frame::for_call(declared, &args), |lowerer| {
            let result = lowerer.value(body_of(declared));
            let (has_value, result) = lowerer.split_maybe(&result);
            may_lack_value = lowerer.code.known(has_value) != Arg::ONE;
            let (fits, code) = lowerer.encode(&result, domain, &declared.result);
            let is_valid = lowerer.code.select(has_value, fits, Arg::ONE);
            lowerer.code.guard(is_valid, DeclineReason::LargeInt);
            lowerer.code.select(has_value, code, no_value.into())
        })?;
        let has_effects = draft.has_effects;
        let address = self.scratch_words(&[0]);
        let node = self.add_node(draft, Output::Word { address, failure: no_value + 1, is_read: false });
        Some(KeptCall { node, address, may_lack_value, has_effects })
    }
}
