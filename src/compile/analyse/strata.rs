//! Stratification: checks that `derive` has one meaning, and orders the derived kinds.

use rustc_hash::FxHashSet;

use super::reads::Summaries;
use crate::compile::ir::{Action, ActionCall, Condition, Effect, Slot};
use crate::compile::{Model, Polarity, Visit, visit_all};
use crate::source::{Diagnostic, Span};
use crate::value::KindId;

/// An edge of the dependency graph: a rule derives `head` from `body`, which is a derived kind too.
struct Dependency {
    head: KindId,
    body: KindId,
    /// Whether `body` is under a negation or an aggregate.
    is_negative: bool,
    /// The condition that reads `body`.
    span: Span,
}

/// The stratum of each kind, or the errors that leave the program without one meaning.
///
/// This is stratified negation, as in Datalog. No cycle of the dependency graph may have a negative edge.
/// Each kind then gets the lowest stratum that is no lower than any kind it depends on, and is higher than
/// any that it depends on negatively.
pub(in crate::compile) fn stratify(model: &Model) -> Result<Vec<u32>, Vec<(Span, Diagnostic)>> {
    let summaries = Summaries::new(model);
    let dependencies = dependencies(model, &summaries);
    let mut errors = impure_derivations(model, &summaries);
    errors.extend(negative_cycles(model, &dependencies));
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut strata = vec![0; model.kinds.len()];
    let mut changed = true;
    while changed {
        changed = false;
        for edge in &dependencies {
            let lowest = strata[edge.body.index()] + u32::from(edge.is_negative);
            if strata[edge.head.index()] < lowest {
                strata[edge.head.index()] = lowest;
                changed = true;
            }
        }
    }
    Ok(strata)
}

fn dependencies(model: &Model, summaries: &Summaries) -> Vec<Dependency> {
    let mut edges = Vec::new();
    for rule in model.rules.iter().filter(|rule| !rule.derives.is_empty()) {
        for condition in &rule.conditions {
            for (body, polarity) in summaries.of_conditions(std::slice::from_ref(condition)).kinds {
                if !model.kind(body).is_derived {
                    continue;
                }
                let is_negative = polarity != Polarity::Positive;
                for &head in &rule.derives {
                    edges.push(Dependency { head, body, is_negative, span: condition.span });
                }
            }
        }
    }
    edges
}

/// An error for each negative edge that lies on a cycle.
fn negative_cycles(model: &Model, dependencies: &[Dependency]) -> Vec<(Span, Diagnostic)> {
    let mut errors = Vec::new();
    for edge in dependencies {
        if edge.is_negative && depends_on(edge.body, edge.head, dependencies) {
            let name = &model.kind(edge.head).name;
            let message = format!("`{name}` is derived from its own absence, or from an aggregate of itself");
            let diagnostic = Diagnostic::error(message)
                .note("deriving it could take its own support away, so it would neither stand nor fall")
                .with_help("`assert` it instead");
            errors.push((edge.span, diagnostic));
        }
    }
    errors
}

/// Whether `kind` is `base`, or is derived from it in any number of steps.
fn depends_on(kind: KindId, base: KindId, dependencies: &[Dependency]) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![kind];
    while let Some(kind) = pending.pop() {
        if seen.insert(kind) {
            pending.extend(dependencies.iter().filter(|edge| edge.head == kind).map(|edge| edge.body));
        }
    }
    seen.contains(&base)
}

/// An error for each `derive` that depends on more than its rule's match.
fn impure_derivations(model: &Model, summaries: &Summaries) -> Vec<(Span, Diagnostic)> {
    let mut errors = Vec::new();
    for rule in model.rules.iter().filter(|rule| !rule.derives.is_empty()) {
        let mut analysis = TaintAnalysis {
            summaries,
            tainted: FxHashSet::default(),
            tainted_callees: FxHashSet::default(),
            impure: Vec::new(),
        };
        // A call can taint a body that has been checked already.
        loop {
            let known = analysis.tainted.len() + analysis.tainted_callees.len();
            analysis.impure.clear();
            analysis.check(&rule.actions, Control::Pure);
            if analysis.tainted.len() + analysis.tainted_callees.len() == known {
                break;
            }
        }
        for span in analysis.impure {
            let help = "bind what it needs in the rule's `when`, so that a change to that withdraws the fact";
            let message = "what a rule derives may depend only on its variables and constants";
            let mut diagnostic = Diagnostic::error(message).with_help(help);
            if !rule
                .actions
                .iter()
                .any(|action| model.sources.locate(action.span).holds(&model.sources.locate(span)))
            {
                diagnostic = diagnostic.related(model.sources.locate(rule.span), "this rule runs the action");
            }
            errors.push((span, diagnostic));
        }
    }
    errors
}

/// Follows facts and random draws through a rule's actions, to see if they reach a `derive`.
struct TaintAnalysis<'a> {
    summaries: &'a Summaries,
    /// The variables whose values depend on facts or on random draws.
    tainted: FxHashSet<Slot>,
    /// The actions that are called under a condition that depends on them.
    tainted_callees: FxHashSet<usize>,
    /// The `derive` actions that such values reach.
    impure: Vec<Span>,
}

/// Whether the `if`s and `for`s around an action all have pure conditions.
#[derive(Clone, Copy, PartialEq)]
enum Control {
    Pure,
    Tainted,
}

impl TaintAnalysis<'_> {
    fn check(&mut self, actions: &[Action], control: Control) {
        for action in actions {
            match &action.effect {
                Effect::Derive(..) if control == Control::Tainted || !self.is_pure_action(action) => {
                    self.impure.push(action.span)
                }
                Effect::Let(shape, _) if !self.is_pure_action(action) => {
                    let mut bound = Vec::new();
                    shape.add_bound(&mut bound);
                    self.tainted.extend(bound);
                }
                Effect::If(test, then, otherwise) => {
                    let inner = self.control_under(test, control);
                    self.check(then, inner);
                    self.check(otherwise, inner);
                }
                Effect::For(each, body) => self.check(body, self.control_under(each, control)),
                Effect::Inlined(body) => self.check(&body.actions, control),
                Effect::Call(call) => self.check_call(call, control),
                _ => {}
            }
        }
    }

    fn check_call(&mut self, call: &ActionCall, control: Control) {
        if control == Control::Tainted {
            self.tainted_callees.insert(call.callee);
        }
        for (slot, value) in &call.arguments {
            if !self.is_pure(|visitor| value.visit(Polarity::Both, visitor)) {
                self.tainted.insert(*slot);
            }
        }
        if let Some(body) = &call.body {
            let is_tainted = self.tainted_callees.contains(&call.callee);
            self.check(&body.actions, if is_tainted { Control::Tainted } else { Control::Pure });
        }
    }

    fn control_under(&self, conditions: &[Condition], outer: Control) -> Control {
        let is_pure = self.is_pure(|visitor| visit_all(conditions, Polarity::Both, visitor));
        if is_pure { outer } else { Control::Tainted }
    }

    fn is_pure_action(&self, action: &Action) -> bool {
        self.is_pure(|visitor| action.visit(visitor))
    }

    fn is_pure<'a>(&self, walk: impl Fn(&mut dyn FnMut(Visit<'a>, Polarity))) -> bool {
        let mut is_tainted = false;
        walk(&mut |part, _| is_tainted |= part.variable().is_some_and(|slot| self.tainted.contains(&slot)));
        !is_tainted && self.summaries.of(walk).is_pure()
    }
}
