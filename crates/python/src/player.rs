//! A policy, and a player that follows it.

use std::sync::Arc;
use std::time::Duration;

use gatta::{Cancel, Decision, Options};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::exclusive::Exclusive;
use crate::game::Position;
use crate::helper;
use crate::records;
use crate::schema::Schema;
use crate::values::{export_fact, export_facts};

#[pyclass(frozen, module = "gatta._native")]
pub struct Policy {
    pub policy: gatta::Policy,
    /// Its host functions read this, and hold it only weakly.
    pub _schema: Arc<Schema>,
}

#[pymethods]
impl Policy {
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        records::parameters(py, self.policy.parameters())
    }

    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        records::diagnostics(py, self.policy.warnings())
    }
}

#[pyclass(frozen, module = "gatta._native")]
pub struct Player {
    player: Exclusive<gatta::Player>,
    cancel: Cancel,
}

#[pymethods]
impl Player {
    #[new]
    fn new(py: Python, policy: &Policy, start: &Position, seed: u64, time_ms: Option<u64>) -> PyResult<Self> {
        let cancel = Cancel::new();
        let options = Options::new().seed(seed).cancel_by(&cancel);
        let policy = policy.policy.clone();
        let start = start.snapshot(py)?.cancel_by(&cancel);
        let player = helper::run(py, &cancel, move || {
            let mut player = gatta::Player::with_options(&policy, &start, options)?;
            player.set_time(time_ms.map(Duration::from_millis));
            Ok(player)
        })?;
        Ok(Self { player: Exclusive::new(player), cancel })
    }

    /// `None` is a resignation.
    fn decide<'py>(&self, py: Python<'py>, position: &Position) -> PyResult<Option<Bound<'py, PyAny>>> {
        match self.slowly(py, position, gatta::Player::decide)? {
            Decision::Play(chosen) => export_fact(py, &chosen).map(Some),
            _ => Ok(None),
        }
    }

    fn explain<'py>(&self, py: Python<'py>, position: &Position) -> PyResult<Bound<'py, PyAny>> {
        records::explanation(py, &self.slowly(py, position, |player, position| player.explain(position))?)
    }

    fn finish_game(&self, py: Python, position: &Position, seat: usize) -> PyResult<()> {
        self.slowly(py, position, move |player, position| player.finish_game(position, seat))
    }

    fn memory<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let facts = self.player.take(py)?.memory();
        export_facts(py, &facts)
    }

    fn take_output(&self, py: Python) -> PyResult<Vec<String>> {
        Ok(self.player.take(py)?.take_output())
    }
}

impl Player {
    fn slowly<T: Send + 'static>(
        &self,
        py: Python,
        position: &Position,
        work: impl FnOnce(&mut gatta::Player, &gatta::Position) -> Result<T, gatta::Error> + Send + 'static,
    ) -> PyResult<T> {
        let position = position.snapshot(py)?.cancel_by(&self.cancel);
        let mut player = self.player.take(py)?;
        self.cancel.reset();
        helper::run(py, &self.cancel, move || work(&mut player, &position))
    }
}
