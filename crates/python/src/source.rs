//! A rule file and its settings, and the Python functions that its rules call.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use gatta::{Cancel, Limits, Loader, Value, ValueType};
use pyo3::prelude::*;

use crate::engine::Program;
use crate::errors::usage;
use crate::game::Game;
use crate::helper::{self, Caller};
use crate::player::Policy;
use crate::records;
use crate::schema::{Rules, Schema};
use crate::values::{Import, export_all};

/// The schema, once the rules have loaded. It is weak because the rules own the closures that read it.
type LoadedSchema = Arc<OnceLock<Weak<Schema>>>;

#[pyclass(frozen, module = "gatta._native")]
pub struct Source {
    name: String,
    loader: Loader,
    has_settings: bool,
    schema: LoadedSchema,
}

#[pymethods]
impl Source {
    #[new]
    fn new(
        py: Python,
        name: String,
        text: Option<String>,
        settings: Vec<(String, String)>,
        limits: HashMap<String, usize>,
        functions: HashMap<String, Py<PyAny>>,
        actions: HashMap<String, Py<PyAny>>,
    ) -> PyResult<Self> {
        let schema = LoadedSchema::default();
        let has_settings = !settings.is_empty();
        let mut loader = Loader::new().limits(limits_of(py, limits)?);
        if let Some(text) = text {
            loader = loader.file(&name, text);
        }
        for (parameter, value) in settings {
            loader = loader.set(parameter, value);
        }
        for (name, function) in functions {
            let host = Arc::new(Host { name: name.clone(), function, schema: Arc::clone(&schema) });
            loader = loader.host_function(name, move |arguments| {
                let host = Arc::clone(&host);
                let arguments = arguments.to_vec();
                Caller::current().call(move |py| host.evaluate(py, &arguments))
            });
        }
        for (name, action) in actions {
            let action = Arc::new(action);
            loader = loader.host_action(name, move |arguments| {
                let action = Arc::clone(&action);
                let arguments = arguments.to_vec();
                Caller::current().call(move |py| action.call1(py, export_all(py, &arguments)?).map(drop))
            });
        }
        Ok(Self { name, loader, has_settings, schema })
    }

    fn program(&self, py: Python) -> PyResult<Program> {
        let program = self.load(py, |loader, name| loader.program(name))?;
        Ok(Program { schema: self.schema_of(Rules::Program(program.clone())), program })
    }

    fn game(&self, py: Python) -> PyResult<Game> {
        let game = self.load(py, |loader, name| loader.game(name))?;
        Ok(Game { schema: self.schema_of(Rules::Game(game.clone())), game })
    }

    fn policy(&self, py: Python, game: &Game) -> PyResult<Policy> {
        let game = game.game.clone();
        // `player` reads settings from the name, and leaves out the loader's.
        let load = if self.has_settings { Loader::policy } else { Loader::player };
        let policy = self.load(py, move |loader, name| load(loader, name, &game))?;
        Ok(Policy { _schema: self.schema_of(Rules::Policy(policy.clone())), policy })
    }

    fn test<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.load(py, Loader::test)?.iter().map(|result| records::test_result(py, result)).collect()
    }

    fn lint<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.load(py, Loader::lint)?
            .iter()
            .map(|warning| records::diagnostic(py, &warning.diagnostic))
            .collect()
    }
}

impl Source {
    fn load<T: Send + 'static>(
        &self,
        py: Python,
        load: impl FnOnce(&Loader, &str) -> Result<T, gatta::Error> + Send + 'static,
    ) -> PyResult<T> {
        let loader = self.loader.clone();
        let name = self.name.clone();
        helper::run(py, &Cancel::new(), move || load(&loader, &name))
    }

    fn schema_of(&self, rules: Rules) -> Arc<Schema> {
        let schema = Schema::new(rules);
        self.schema.get_or_init(|| Arc::downgrade(&schema));
        schema
    }
}

struct Host {
    name: String,
    function: Py<PyAny>,
    schema: LoadedSchema,
}

impl Host {
    fn evaluate(&self, py: Python, arguments: &[Value]) -> PyResult<Value> {
        let result = self.function.bind(py).call1(export_all(py, arguments)?)?;
        let schema = self.schema.get().and_then(Weak::upgrade);
        let ty = schema.as_ref().and_then(|schema| schema.host_result(&self.name));
        let import =
            Import { schema: schema.as_deref(), target: &|| format!("the result of `{}`", self.name) };
        import.value(&result, &ty.unwrap_or(ValueType::Any), 0)
    }
}

fn limits_of(py: Python, given: HashMap<String, usize>) -> PyResult<Limits> {
    let mut limits = Limits::default();
    for (name, value) in given {
        match name.as_str() {
            "firings" => limits.firings = value as u64,
            "steps" => limits.steps = value as u64,
            "recursion" => limits.recursion = value,
            "length" => limits.length = value,
            "facts" => limits.facts = value,
            "memory" => limits.memory = value,
            "moves" => limits.moves = value,
            "nodes" => limits.nodes = value as u64,
            "file_size" => limits.file_size = value,
            "nesting" => limits.nesting = value,
            "use_depth" => limits.use_depth = value,
            _ => {
                let help = "the limits are firings, steps, recursion, length, facts, memory, moves, nodes, \
                            file_size, nesting and use_depth";
                return Err(usage(py, &format!("there is no limit `{name}`"), Some(help)));
            }
        }
    }
    Ok(limits)
}
