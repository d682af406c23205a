//! What `evolve` and `network` declare: all that a learner may use.

use super::Callable;
use super::ir::{Expr, FunctionDef, FunctionId, Node};
use super::lower::Lowerer;
use super::resolver::Resolver;
use crate::compile::Owner;
use crate::source::{Diagnostic, Span, did_you_mean};
use crate::syntax::ast::{self, Call, Declaration, Form, Item, Name};
use crate::value::{Type, Word};

const EVOLVE_OPTIONS: [&str; 8] =
    ["functions", "terminals", "constants", "columns", "operators", "depth", "population", "size_penalty"];
const NETWORK_OPTIONS: [&str; 6] = ["features", "output", "hidden", "depth", "samples", "weights"];

/// Hidden units are summed in blocks of this many.
pub(crate) const UNIT_BLOCK: usize = 16;
const MOST_WEIGHTS: usize = 100_000_000;
/// A gene names its primitive in a byte.
const MOST_PRIMITIVES: usize = 200;

#[derive(Clone)]
pub(crate) struct EvolveModel {
    /// Of the function that is evolved.
    pub name: String,
    /// Each takes one int or two.
    pub functions: Vec<FunctionId>,
    /// Each takes the move, or nothing.
    pub terminals: Vec<FunctionId>,
    pub constants: Option<(i32, i32)>,
    /// The moves that column mode numbers.
    pub columns: Vec<Word>,
    pub is_modern: bool,
    pub depth: Option<u32>,
    pub population: Option<usize>,
    pub size_penalty: f64,
}

#[derive(Clone)]
pub(crate) struct NetworkModel {
    /// The function that gives its value.
    pub function: FunctionId,
    pub features: Vec<Feature>,
    /// The function that picks which output is read, and its type.
    pub output: Option<(FunctionId, Type)>,
    pub hidden: usize,
    /// How deep the policy that `train` writes is to search.
    pub depth: u32,
    /// How many guesses at a move's draws it averages over, once it has been trained.
    pub samples: u32,
    pub weights: Option<(String, Span)>,
}

/// A query, as a block of inputs: one for each combination of its parameters' values.
#[derive(Clone)]
pub(crate) struct Feature {
    pub name: String,
    pub types: Vec<Type>,
    /// Gives a list of those values for each match.
    pub matches: FunctionId,
}

impl Feature {
    pub fn size(&self) -> usize {
        self.types.iter().filter_map(Type::size).fold(1, usize::saturating_mul)
    }
}

impl NetworkModel {
    pub fn inputs(&self) -> usize {
        self.features.iter().map(Feature::size).fold(0, usize::saturating_add)
    }

    pub fn outputs(&self) -> usize {
        self.output.as_ref().and_then(|(_, ty)| ty.size()).unwrap_or(1)
    }
}

impl Resolver<'_> {
    /// Until it has weights, a network is a function that gives 0.
    pub fn declare_network(&mut self, name: &Name) {
        let ty = Type::Float;
        let span = name.span;
        let zero =
            Expr { node: Node::Constant(Word::float(0.0).expect("it is finite")), ty: ty.clone(), span };
        let node =
            Node::Otherwise(Box::new(Expr { node: Node::Native, ty: ty.clone(), span }), Box::new(zero));
        self.name_callable(name, Callable::Function(FunctionId::new(self.model.functions.len())));
        self.model.functions.push(FunctionDef {
            name: name.text.clone(),
            is_memo: false,
            parameters: Vec::new(),
            result: ty.clone(),
            slots: Vec::new(),
            body: Some(Expr { node, ty, span }),
            native: None,
        });
    }

    pub fn define_learners(&mut self, declarations: &[Declaration]) {
        for declaration in declarations {
            let (Item::Evolve(learner) | Item::Network(learner)) = &declaration.item else { continue };
            let call = &learner.call;
            let is_evolve = matches!(declaration.item, Item::Evolve(_));
            let is_first =
                self.model.policy.as_ref().map(|policy| policy.evolve.is_none() && policy.network.is_none());
            match is_first {
                None => self.error(call.name.span, "only a policy can declare a learner"),
                Some(false) => self.error(call.name.span, "a policy has at most one `evolve` or `network`"),
                Some(true) if is_evolve => {
                    let evolve = self.evolve(call);
                    self.model.policy.iter_mut().for_each(|policy| policy.evolve.clone_from(&evolve));
                }
                Some(true) => {
                    let network = self.network(call);
                    self.model.policy.iter_mut().for_each(|policy| policy.network.clone_from(&network));
                }
            }
        }
    }

    fn evolve(&mut self, call: &Call) -> Option<EvolveModel> {
        if self.model.callable(&call.name.text, Owner::Policy).is_some() {
            self.error(
                call.name.span,
                format!("`{}` is to be the evolved function, but the name is taken", call.name.text),
            );
        }
        let mut evolve = EvolveModel {
            name: call.name.text.clone(),
            functions: Vec::new(),
            terminals: Vec::new(),
            constants: None,
            columns: Vec::new(),
            is_modern: false,
            depth: None,
            population: None,
            size_penalty: 0.0,
        };
        for (name, value) in self.options(call, "evolve", &EVOLVE_OPTIONS) {
            match name {
                "functions" => evolve.functions = self.primitives(value, &Type::Int, 1, "one int or two")?,
                "terminals" => {
                    evolve.terminals = self.primitives(value, &Type::Fact(None), 0, "a move, or nothing")?
                }
                "constants" => match self.annotation(Some(value), Owner::Policy) {
                    Type::Range(low, high) if [low, high].iter().all(|&end| i32::try_from(end).is_ok()) => {
                        evolve.constants = Some((low as i32, high as i32))
                    }
                    _ => {
                        self.error(value.span, "`constants` must be a range of 32-bit ints, such as `0..=7`")
                    }
                },
                "columns" => {
                    let list = self.constant_of(
                        value,
                        &Type::list_of(Type::Fact(None)),
                        "`columns`",
                        Owner::Policy,
                    )?;
                    evolve.columns = self.model.heap.parts(list).to_vec();
                }
                "operators" => {
                    let word = self.constant_of(value, &Type::Symbol, "`operators`", Owner::Policy)?;
                    let word = Name { text: self.model.heap.text(word).to_owned(), span: value.span };
                    evolve.is_modern =
                        self.choice(&word, "set of operators", &[("classic", false), ("modern", true)])?;
                }
                "depth" => evolve.depth = Some(self.count(name, value, 1, 15)? as u32),
                "population" => evolve.population = Some(self.count(name, value, 5, 100_000)? as usize),
                _ => {
                    evolve.size_penalty = self
                        .constant_of(value, &Type::Float, "`size_penalty`", Owner::Policy)
                        .and_then(|word| word.as_float())?
                }
            }
        }
        if evolve.functions.is_empty() || evolve.terminals.is_empty() {
            self.error(call.span, "`evolve` needs `functions: [...]` and `terminals: [...]`");
        }
        Some(evolve)
    }

    /// Functions that give an int, and take `least` values of type `takes`, or one more.
    fn primitives(
        &mut self,
        value: &ast::Expr,
        takes: &Type,
        least: usize,
        what: &str,
    ) -> Option<Vec<FunctionId>> {
        let primitive = |resolver: &mut Self, item: &ast::Expr| {
            let function = resolver.function_of(item, what)?;
            let declared = &resolver.model.functions[function.index()];
            let fits = (least..=least + 1).contains(&declared.parameters.len())
                && declared.parameters.iter().all(|(_, ty)| [takes, &Type::Any].contains(&ty));
            if !fits || !declared.result.overlaps(&Type::Int) {
                resolver.error(item.span, format!("`{}` must take {what}, and give an int", declared.name));
            }
            Some(function)
        };
        self.names(value)?.iter().map(|item| primitive(self, item)).collect()
    }

    fn names<'c>(&mut self, value: &'c ast::Expr) -> Option<&'c [ast::Expr]> {
        match &value.form {
            Form::List(items) if items.len() <= MOST_PRIMITIVES => return Some(items),
            _ => self.error(
                value.span,
                format!("this must be a list of at most {MOST_PRIMITIVES} names, in square brackets"),
            ),
        }
        None
    }

    fn network(&mut self, call: &Call) -> Option<NetworkModel> {
        let &Callable::Function(function) = self.model.callable(&call.name.text, Owner::Policy)? else {
            return None;
        };
        let mut network = NetworkModel {
            function,
            features: Vec::new(),
            output: None,
            hidden: 32,
            depth: 1,
            samples: 1,
            weights: None,
        };
        for (name, value) in self.options(call, "network", &NETWORK_OPTIONS) {
            match name {
                "features" => {
                    network.features =
                        self.names(value)?.iter().map(|item| self.feature(item)).collect::<Option<_>>()?
                }
                "output" => {
                    let output = self.function_of(value, "nothing")?;
                    let declared = &self.model.functions[output.index()];
                    network.output = Some((output, declared.result.clone()));
                    if !declared.parameters.is_empty()
                        || declared.result.size().is_none_or(|size| size > 1_000)
                    {
                        self.error(
                            value.span,
                            "`output` must take nothing, and give a small range, an enum or a bool",
                        );
                    }
                }
                "hidden" => {
                    network.hidden = self.count(name, value, 1, 1_024)? as usize;
                    if !network.hidden.is_multiple_of(UNIT_BLOCK) {
                        self.error(value.span, format!("`hidden` must be a multiple of {UNIT_BLOCK}"));
                    }
                }
                "samples" => network.samples = self.count(name, value, 1, 1_000)? as u32,
                "depth" => network.depth = self.count(name, value, 1, super::DEEPEST_SEARCH.into())? as u32,
                _ => {
                    let word = self.constant_of(value, &Type::String, "`weights`", Owner::Policy)?;
                    network.weights = Some((self.model.heap.text(word).to_owned(), value.span));
                }
            }
        }
        if !(1..=MOST_WEIGHTS).contains(&network.inputs().saturating_mul(network.hidden)) {
            self.error(
                call.span,
                format!("a network needs `features: [...]`, and may have at most {MOST_WEIGHTS} weights"),
            );
        }
        Some(network)
    }

    fn feature(&mut self, item: &ast::Expr) -> Option<Feature> {
        let word = if let Form::Word(word) = &item.form { word.as_str() } else { "" };
        let Some(Callable::Query(query, owner)) = self.model.callable(word, Owner::Policy).cloned() else {
            let help = did_you_mean(word, self.model.callable_names(Owner::Policy));
            self.report(item.span, Diagnostic::error("a feature is the name of a query").maybe_help(help));
            return None;
        };
        let mut types = Vec::new();
        for parameter in &query.parameters {
            types.push(self.annotation(parameter.annotation.as_ref(), owner));
            if types[types.len() - 1].size().is_none() {
                self.error(
                    parameter.name.span,
                    "a feature's parameter must be a range, an enum or a bool, since each value is an input",
                );
            }
        }
        Some(Feature {
            name: word.to_owned(),
            matches: Lowerer::new(self, owner).every_match(&query, &types)?,
            types,
        })
    }
}
