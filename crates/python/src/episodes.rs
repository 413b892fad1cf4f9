//! The robots behind the Gymnasium environments.

use crate::convert::Result;
use crate::task::Task;
use glassbot_experiments::episodes::{Episodes as Borrowing, Step};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

self_cell::self_cell! {
    struct WithTask {
        owner: Py<Task>,
        #[covariant]
        dependent: Borrowing,
    }
}

#[pyclass(module = "glassbot._native")]
pub struct Episodes(WithTask);

/// Each has an entry for each robot. The last three are 0 unless its trial has just ended.
#[derive(IntoPyObject)]
struct Stepped<'py> {
    observations: Array<'py, f32>,
    rewards: Array<'py, f32>,
    terminated: Array<'py, bool>,
    truncated: Array<'py, bool>,
    score: Array<'py, f32>,
    is_success: Array<'py, bool>,
    crashed: Array<'py, bool>,
}

#[pymethods]
impl Episodes {
    #[new]
    fn new(py: Python, task: Py<Task>, robots: usize, seed: u64, test: bool) -> Result<Self> {
        let episodes = WithTask::try_new(task, |task| {
            let task @ Task { world, .. } = task.get();
            let trials = if test { world.test_trials(seed) } else { world.training_trials(seed) };
            py.detach(|| Borrowing::new(world, robots, trials)).map_err(|fault| task.locate(fault))
        });
        Ok(Self(episodes?))
    }

    fn restart(&mut self, py: Python) -> Result<()> {
        let restart =
            |task: &Py<Task>, episodes: &mut Borrowing| episodes.restart().map_err(|it| task.get().locate(it));
        Ok(py.detach(|| self.0.with_dependent_mut(restart))?)
    }

    fn observations<'py>(&self, py: Python<'py>) -> Array<'py, f32> {
        self.0.borrow_dependent().observations().into_pyarray(py)
    }

    fn poses<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.0.borrow_dependent().poses().into_flattened().into_pyarray(py)
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray2<f32>) -> Result<Stepped<'py>> {
        let actions = actions.as_slice().map_err(PyErr::from)?;
        let step = py.detach(|| self.0.with_dependent_mut(|_, episodes| episodes.step(actions)));
        let Step { observations, rewards, terminated, truncated, outcomes } =
            step.map_err(|fault| self.0.borrow_owner().get().locate(fault))?;
        let robots = rewards.len();
        let (mut score, mut is_success, mut crashed) = (vec![0.0; robots], vec![false; robots], vec![false; robots]);
        for (robot, outcome) in outcomes {
            (score[robot], is_success[robot], crashed[robot]) = (outcome.score, outcome.success, outcome.crashed);
        }
        Ok(Stepped {
            observations: observations.into_pyarray(py),
            rewards: rewards.into_pyarray(py),
            terminated: terminated.into_pyarray(py),
            truncated: truncated.into_pyarray(py),
            score: score.into_pyarray(py),
            is_success: is_success.into_pyarray(py),
            crashed: crashed.into_pyarray(py),
        })
    }
}
