//! The numbers of a policy that are varied.

use std::ops::RangeInclusive;

use super::request::Request;
use super::strategy::Bounds;
use crate::learn::spec::LearnerSpec;
use crate::source::{Diagnostic, Error, ErrorKind, Result, did_you_mean, listing};
use crate::syntax::ast::{Constant, Declaration, Item};
use crate::value::Value;

const MAX_DIMENSIONS: usize = 10_000;

/// The search space: a policy, and the numbers in it that may change. A *point* has a value for each of them.
pub(crate) struct Space<'a> {
    pub(super) spec: &'a LearnerSpec,
    /// The parameters that were set after the policy's name, as in `features:depth=2`.
    pub(super) settings: Vec<String>,
    pub(super) dimensions: Vec<Dimension>,
}

/// One number: a constant, or an entry of a table.
pub(super) struct Dimension {
    pub constant: String,
    /// Its index at each level of the table.
    pub path: Vec<usize>,
    pub start: f64,
    pub bounds: Bounds,
}

impl<'a> Space<'a> {
    /// Where two requests pick the same entry, the later gives its range.
    pub fn new(spec: &'a LearnerSpec, settings: Vec<String>, requests: &[Request]) -> Result<Self> {
        let mut space = Self { spec, settings, dimensions: Vec::new() };
        for (index, request) in requests.iter().enumerate() {
            let is_same = |other: &Request| {
                other.name.to_lowercase() == request.name.to_lowercase() && other.indexes == request.indexes
            };
            if requests[..index].iter().any(is_same) {
                return Err(refusal(request, "it has a range already", "give each name once"));
            }
            for dimension in space.dimensions_of(request)? {
                let is_same =
                    |other: &Dimension| other.constant == dimension.constant && other.path == dimension.path;
                match space.dimensions.iter().position(is_same) {
                    Some(index) => space.dimensions[index] = dimension,
                    None => space.dimensions.push(dimension),
                }
            }
        }
        Ok(space)
    }

    fn dimensions_of(&self, request: &Request) -> Result<Vec<Dimension>> {
        let name = self.find_name(request)?;
        let value = self.value_of(name);
        let mut numbers = Vec::new();
        collect_numbers(&value, &request.indexes, &mut Vec::new(), &mut numbers);
        if numbers.is_empty() {
            let help = format!(
                "`{name}` is {}; only ints and floats can vary, and indexes count from 0",
                value.abridged()
            );
            return Err(refusal(request, "there is no such number", &help));
        }
        if self.dimensions.len() + numbers.len() > MAX_DIMENSIONS {
            return Err(refusal(
                request,
                &format!("at most {MAX_DIMENSIONS} numbers can vary"),
                "pick fewer",
            ));
        }
        // In a table of floats, a whole number is often written as an int.
        let is_whole = numbers.iter().all(|(_, number)| matches!(number, Value::Int(_)));
        if is_whole && (request.low.fract() != 0.0 || request.high.fract() != 0.0) {
            let help = "give whole bounds; or write the value as a float, as in `1.0`";
            return Err(refusal(request, "an int cannot have a fraction for a bound", help));
        }
        let bounds = Bounds { low: request.low, high: request.high, is_whole };
        let mut dimensions = Vec::new();
        for (path, number) in numbers {
            let start = match *number {
                Value::Int(int) => int as f64,
                Value::Float(float) => float,
                _ => continue,
            };
            dimensions.push(Dimension { constant: name.to_owned(), path, start, bounds });
        }
        Ok(dimensions)
    }

    /// The name as it is declared. Case is ignored, unless it tells two names apart.
    fn find_name(&self, request: &Request) -> Result<&'a str> {
        let wanted = request.name.to_lowercase();
        let known: Vec<&str> = self.constants().map(|(_, constant)| constant.name.text.as_str()).collect();
        let exact = known.iter().find(|&&name| name == request.name);
        if let Some(name) = exact.or_else(|| known.iter().find(|name| name.to_lowercase() == wanted)) {
            return Ok(name);
        }
        let policy = &self.spec.policy;
        let help = if policy.game.parameters().iter().any(|known| known.name.to_lowercase() == wanted) {
            "that is a parameter of the game, which `--set` gives one value".to_owned()
        } else {
            did_you_mean(&request.name, known.iter().copied()).unwrap_or_else(|| {
                format!(
                    "it has {}; to vary a number in a rule or a function, declare it as a `param`",
                    listing(&known, "and")
                )
            })
        };
        let cause = format!("`{}` has no parameter or constant `{}`", policy.name(), request.name);
        Err(refusal(request, &cause, &help))
    }

    /// The policy's parameters and constants, with those that it inherits.
    pub(super) fn constants(&self) -> impl Iterator<Item = (&'a Declaration, &'a Constant)> {
        self.spec.declarations.iter().filter_map(|declaration| match &declaration.item {
            Item::Constant(constant) => Some((declaration, constant)),
            _ => None,
        })
    }

    pub(super) fn value_of(&self, name: &str) -> Value {
        let program = self.spec.program();
        let word = program.model.constant_value(name, program.owner).expect("a loaded constant has a value");
        program.model.heap.export(word)
    }

    /// The policy's own values, which may be out of bounds.
    pub fn start(&self) -> Vec<f64> {
        self.dimensions.iter().map(|dimension| dimension.start).collect()
    }

    pub(super) fn bounds(&self) -> Vec<Bounds> {
        self.dimensions.iter().map(|dimension| dimension.bounds).collect()
    }

    /// The point with every number at its lowest, and that with every number at its highest.
    pub fn ends(&self) -> [Vec<f64>; 2] {
        let (lows, highs) = self.bounds().iter().map(|bounds| (bounds.low, bounds.high)).unzip();
        [lows, highs]
    }

    /// As in `DEPTH=2, WEIGHT[1]=40`.
    pub fn describe(&self, point: &[f64]) -> String {
        let settings: Vec<String> =
            self.named(point).iter().map(|(name, value)| format!("{name}={value}")).collect();
        settings.join(", ")
    }

    /// The name and the value of each number at a point.
    pub fn named(&self, point: &[f64]) -> Vec<(String, Value)> {
        let pairs = self.dimensions.iter().zip(point);
        pairs.map(|(dimension, &number)| (dimension.name(), dimension.value(number))).collect()
    }
}

impl Dimension {
    /// As in `WORTH[3][1]`.
    pub fn name(&self) -> String {
        let mut name = self.constant.clone();
        for index in &self.path {
            name += &format!("[{index}]");
        }
        name
    }

    pub fn value(&self, number: f64) -> Value {
        if self.bounds.is_whole { Value::Int(number as i64) } else { Value::Float(number) }
    }
}

/// Adds each number in `value` that the indexes pick, with its path. Symbols and the like are passed over.
fn collect_numbers<'v>(
    value: &'v Value,
    indexes: &[RangeInclusive<usize>],
    path: &mut Vec<usize>,
    found: &mut Vec<(Vec<usize>, &'v Value)>,
) {
    match value {
        Value::Int(_) | Value::Float(_) if path.len() >= indexes.len() => found.push((path.clone(), value)),
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                if indexes.get(path.len()).is_none_or(|picked| picked.contains(&index)) {
                    path.push(index);
                    collect_numbers(item, indexes, path, found);
                    path.pop();
                }
            }
        }
        _ => {}
    }
}

fn refusal(request: &Request, cause: &str, help: &str) -> Error {
    let message = format!("cannot vary `{}`: {cause}", request.text);
    Diagnostic::error(message).with_help(help).into_error(ErrorKind::Usage)
}
