//! A program, and a run of it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gatta::{Cancel, History, Options, Stop};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{OrRaise, ended, note_recovery, usage};
use crate::exclusive::{Exclusive, Loan};
use crate::helper::{self, Caller};
use crate::records;
use crate::schema::{Call, Schema};
use crate::values::{export_facts, export_optional};

#[pyclass(frozen, module = "gatta._native")]
pub struct Program {
    pub program: gatta::Program,
    pub schema: Arc<Schema>,
}

#[pymethods]
impl Program {
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        records::parameters(py, self.program.parameters())
    }

    fn write(&self, call: Call) -> PyResult<String> {
        self.schema.write(&call)
    }

    fn parse<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        export_facts(py, &self.program.parse_facts(text).or_raise(py)?)
    }
}

#[pyclass(frozen, module = "gatta._native")]
pub struct Engine {
    engine: Exclusive<gatta::Engine>,
    schema: Arc<Schema>,
    cancel: Cancel,
    history: Option<History>,
    /// Whether the error that ended the run has been raised.
    has_raised_failure: AtomicBool,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python,
        program: &Program,
        seed: u64,
        strategy: Option<&str>,
        has_history: bool,
        is_savable: bool,
        saved: Option<PathBuf>,
    ) -> PyResult<Self> {
        let cancel = Cancel::new();
        let mut options = Options::new().seed(seed).cancel_by(&cancel);
        if let Some(strategy) = strategy {
            options = options.strategy(strategy.parse().or_raise(py)?);
        }
        if is_savable {
            options = options.savable();
        }
        let history = has_history.then(History::new);
        if let Some(history) = &history {
            options = options.listener(history.listener());
        }
        let rules = program.program.clone();
        let engine = helper::run(py, &cancel, move || match saved {
            Some(path) => gatta::Engine::resume(&rules, path, options),
            None => gatta::Engine::with_options(&rules, options),
        })?;
        Ok(Self {
            engine: Exclusive::new(engine),
            schema: Arc::clone(&program.schema),
            cancel,
            history,
            has_raised_failure: AtomicBool::new(false),
        })
    }

    fn run(&self, py: Python, limit: Option<u64>, output: Py<PyAny>) -> PyResult<&'static str> {
        let stop = self.while_running(py, || self.fire(py, limit, output))?;
        Ok(match stop {
            None => "limit",
            Some(Stop::Halt) => "halt",
            Some(Stop::Ask) => "ask",
            Some(_) => "quiet",
        })
    }

    fn skip(&self, py: Python) -> PyResult<bool> {
        self.while_running(py, || self.on_helper_thread(py, gatta::Engine::skip))
    }

    fn take_output(&self, py: Python) -> PyResult<Vec<String>> {
        Ok(self.take(py)?.take_output())
    }

    fn firings(&self, py: Python) -> PyResult<u64> {
        Ok(self.take(py)?.firings())
    }

    fn prompt<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.take(py)?.prompt().map(|prompt| records::prompt(py, prompt)).transpose()
    }

    fn answer(&self, py: Python, answer: &str) -> PyResult<()> {
        self.take(py)?.answer(answer).or_raise(py)
    }

    fn add(&self, py: Python, call: Call) -> PyResult<()> {
        let fact = self.schema.fact(&call)?;
        self.while_running(py, || self.on_this_thread(py, |engine| engine.assert(&fact)))
    }

    fn add_all(&self, py: Python, calls: &Bound<PyAny>) -> PyResult<()> {
        let mut facts = Vec::new();
        for call in calls.try_iter()? {
            let number = facts.len() + 1;
            let fact = self.schema.fact(&call?.extract()?).inspect_err(|exception| {
                let _ = exception
                    .value(py)
                    .call_method1("add_note", (format!("in row {number}, counting from 1"),));
            });
            facts.push(fact?);
        }
        self.while_running(py, || self.on_helper_thread(py, move |engine| engine.assert_all(&facts)))
    }

    fn add_text(&self, py: Python, text: String) -> PyResult<()> {
        self.while_running(py, || self.on_helper_thread(py, move |engine| engine.assert_text(&text)))
    }

    fn load_facts(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.while_running(py, || self.on_helper_thread(py, move |engine| engine.load_facts(path)))
    }

    fn remove(&self, py: Python, call: Call) -> PyResult<usize> {
        let pattern = self.schema.pattern(&call)?;
        self.while_running(py, || self.on_this_thread(py, |engine| engine.retract_matching(&pattern)))
    }

    fn remove_fact(&self, py: Python, call: Call) -> PyResult<bool> {
        let fact = self.schema.fact(&call)?;
        self.while_running(py, || self.on_this_thread(py, |engine| engine.retract(&fact)))
    }

    fn facts<'py>(&self, py: Python<'py>, call: Option<Call>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let pattern = call.map(|call| self.schema.pattern(&call)).transpose()?;
        let facts = self.on_this_thread(py, |engine| match &pattern {
            Some(pattern) => engine.find(pattern),
            None => Ok(engine.facts()),
        })?;
        export_facts(py, &facts)
    }

    fn query<'py>(&self, py: Python<'py>, call: Call) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let pattern = self.schema.pattern(&call)?;
        export_facts(py, &self.on_helper_thread(py, move |engine| engine.query(&pattern))?)
    }

    fn call<'py>(&self, py: Python<'py>, call: Call) -> PyResult<Option<Bound<'py, PyAny>>> {
        let arguments = self.schema.arguments(&call)?;
        let name = call.0;
        export_optional(py, self.on_helper_thread(py, move |engine| engine.call(&name, &arguments))?)
    }

    fn why<'py>(&self, py: Python<'py>, call: Call) -> PyResult<Bound<'py, PyAny>> {
        let Some(history) = self.history.clone() else {
            let help = "make it with `Engine(program, history=True)`";
            return Err(usage(py, "this engine keeps no history, so it cannot say why", Some(help)));
        };
        let fact = self.schema.fact(&call)?;
        records::why(py, &self.on_helper_thread(py, move |engine| history.why(engine, &fact))?)
    }

    fn whynot<'py>(&self, py: Python<'py>, subject: String) -> PyResult<Bound<'py, PyAny>> {
        let history = self.history.clone();
        let answer = self.while_running(py, || {
            self.on_helper_thread(py, move |engine| match history {
                Some(history) => history.why_not(engine, &subject),
                None => engine.why_not(&subject),
            })
        })?;
        records::why_not(py, &answer)
    }

    fn agenda<'py>(&self, py: Python<'py>, limit: usize) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let agenda =
            self.while_running(py, || self.on_helper_thread(py, move |engine| engine.agenda(limit)))?;
        agenda.entries.iter().map(|entry| records::activation(py, entry)).collect()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.on_helper_thread(py, move |engine| engine.save(path))
    }
}

impl Engine {
    fn take(&self, py: Python) -> PyResult<Loan<gatta::Engine>> {
        let engine = self.engine.take(py)?;
        self.cancel.reset();
        Ok(engine)
    }

    fn fire(&self, py: Python, limit: Option<u64>, output: Py<PyAny>) -> PyResult<Option<Stop>> {
        let mut engine = self.take(py)?;
        let last = limit.map_or(u64::MAX, |limit| engine.firings().saturating_add(limit));
        let request = Cancel::new();
        let is_asked_to_stop = request.clone();
        let output = Arc::new(output);
        let (stop, raised) = helper::run_gently(py, &request, &self.cancel, move || {
            let mut raised = None;
            let stop = engine.run_while(|engine| {
                // The lines stay in the engine, since the caller may no longer take calls.
                if is_asked_to_stop.is_cancelled() {
                    return false;
                }
                raised = print(engine.take_output(), &output);
                raised.is_none() && engine.firings() < last && !is_asked_to_stop.is_cancelled()
            })?;
            Ok((stop, raised))
        })?;
        raised.map_or(Ok(stop), Err)
    }

    /// Makes a call that needs the run to be able to go on. An error that ends the run is raised as itself only once.
    fn while_running<T>(&self, py: Python, call: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        if self.has_raised_failure.load(Ordering::Relaxed) {
            let failure = self.take(py)?.failure().cloned();
            if let Some(failure) = failure {
                return Err(ended(py, &failure)?);
            }
        }
        let result = call();
        if let Err(exception) = &result
            && self.engine.peek(|engine| engine.failure().is_some()) == Some(true)
        {
            self.has_raised_failure.store(true, Ordering::Relaxed);
            note_recovery(py, exception)?;
        }
        result
    }

    /// Works on this thread, without the interpreter's lock.
    fn on_this_thread<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut gatta::Engine) -> Result<T, gatta::Error> + Send,
    ) -> PyResult<T> {
        let mut engine = self.take(py)?;
        py.detach(move || work(&mut engine)).or_raise(py)
    }

    /// Works on the helper thread. The work has a moment to finish after Ctrl-C, since to cancel it in the middle of
    /// matching ends the run for good.
    fn on_helper_thread<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut gatta::Engine) -> Result<T, gatta::Error> + Send + 'static,
    ) -> PyResult<T> {
        let mut engine = self.take(py)?;
        helper::run_gently(py, &Cancel::new(), &self.cancel, move || work(&mut engine))
    }
}

/// Gives lines to the user's `output`, and returns what that raised.
fn print(lines: Vec<String>, output: &Arc<Py<PyAny>>) -> Option<PyErr> {
    if lines.is_empty() {
        return None;
    }
    let output = Arc::clone(output);
    Caller::current().call(move |py| Ok(output.call1(py, (lines,)).err())).ok()?
}
