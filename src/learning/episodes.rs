//! Robots that a learner outside glassbot drives a step at a time, each through trial after trial.

use super::choose_trials;
use super::frame::RgbFrame;
use crate::{CompiledTask, Error, Result};
use glassbot_simulation::validation::{ValidationError, within};
use glassbot_simulation::{Block, Outcome, Start, Starts, Trials, World};

const BLOCK_LANES: usize = 128;
const MAX_ROBOTS: usize = 1 << 20;

/// The options of [`CompiledTask::episodes`].
#[derive(Clone, Copy, Debug)]
pub struct EpisodesRequest {
    /// How many robots, each in a trial of its own.
    pub robots: usize,
    /// Chooses the series of trials.
    pub seed: u64,
    /// Run the task's test in the test's arenas, not its training trials in the training arenas.
    pub test: bool,
}

impl Default for EpisodesRequest {
    fn default() -> Self {
        Self { robots: 1, seed: 1, test: false }
    }
}

/// Robots that the caller drives. Of `n` robots, number `r` runs trials `r`, `r + n`, `r + 2n` and so on,
/// whatever the others do.
pub struct Episodes<'t> {
    task: &'t CompiledTask,
    world: &'t World,
    blocks: Vec<Block<'t>>,
    trials: Trials,
    /// The number of the trial that each robot is in.
    current_trials: Vec<u64>,
    placed: Option<Placed>,
    /// The layout that was drawn last, and its frame without robot or lights.
    background: Option<(usize, RgbFrame)>,
}

/// The trials that [`Episodes::place`] last began.
struct Placed {
    trials: Trials,
    /// For each robot, the number of the trial that it was in.
    numbers: Vec<u64>,
}

/// What each robot senses after a step, and what the step gave it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EpisodeStep {
    /// For each robot in turn, its controller's inputs.
    pub observations: Vec<f32>,
    /// The task's `score.reward`, or without one its total when a trial ends.
    pub rewards: Vec<f32>,
    /// Whether the task ended the trial.
    pub terminated: Vec<bool>,
    /// Whether the step limit did.
    pub truncated: Vec<bool>,
    /// Each robot whose trial ended, and how it went.
    pub outcomes: Vec<(usize, Outcome)>,
}

impl CompiledTask {
    /// Robots that stand at the starts of their first trials.
    pub fn episodes(&self, request: &EpisodesRequest) -> Result<Episodes<'_>> {
        let EpisodesRequest { robots, seed, test } = *request;
        within("robots", robots, 1..=MAX_ROBOTS).map_err(Error::of_option)?;
        let world = self.world_for_learner(test)?;
        let block = |first: usize| Block::new(world, BLOCK_LANES.min(robots - first), 0);
        let mut episodes = Episodes {
            task: self,
            world,
            blocks: (0..robots).step_by(BLOCK_LANES).map(block).collect(),
            trials: choose_trials(world, seed, test),
            current_trials: (0..robots as u64).collect(),
            placed: None,
            background: None,
        };
        episodes.begin_all(&episodes.trials.clone())?;
        Ok(episodes)
    }

    /// The least and greatest value of each of the controller's inputs, noise included.
    pub fn observation_limits(&self) -> Vec<[f64; 2]> {
        let robot = &self.world.task.robot;
        let limits_of_sensor = |sensor: usize| robot.model_of(&robot.sensors[sensor]).limits();
        let limits_of_input = |input| {
            let each = robot.sensors_of(input).into_iter().map(limits_of_sensor);
            each.fold([0f64; 2], |[lowest, highest], [low, high]| [lowest.min(low), highest.max(high)])
        };
        robot.controller_inputs().iter().map(limits_of_input).collect()
    }
}

impl Episodes<'_> {
    /// How many robots there are.
    pub fn robots(&self) -> usize {
        self.current_trials.len()
    }

    /// Starts every robot's next trial.
    pub fn restart(&mut self) -> Result<()> {
        let robots = self.robots() as u64;
        for trial in &mut self.current_trials {
            *trial += robots;
        }
        self.begin_all(&self.trials.clone())
    }

    /// Begins every robot's trial again from x, y and a heading in degrees: one pose for all, or one for each.
    /// Each keeps its trial's layout, and later trials start as the task says.
    pub fn place(&mut self, poses: &[[f64; 3]]) -> Result<()> {
        if poses.len() != 1 && poses.len() != self.robots() {
            let message = format!("give one, or one for each robot, not {}", poses.len());
            return Err(Error::bad_option("pose", message));
        }
        let world = self.world;
        let mut starts = Vec::new();
        for (&trial, &pose) in self.current_trials.iter().zip(poses.iter().cycle()) {
            let layout = world.start_of(&self.trials, trial).map_err(|fault| self.task.locate(fault))?.layout;
            let start = Start { layout, ..Start::at(pose) };
            world.check_start(&start).map_err(|fault| Error::bad_option("pose", fault.message))?;
            starts.push(start);
        }
        let trials = Trials { seed: self.trials.seed, starts: Starts::Given(starts.into()) };
        self.begin_all(&trials)?;
        self.placed = Some(Placed { trials, numbers: self.current_trials.clone() });
        Ok(())
    }

    /// Puts each robot at the start of its current trial in a series.
    fn begin_all(&mut self, trials: &Trials) -> Result<()> {
        for (block, numbers) in self.blocks.iter_mut().zip(self.current_trials.chunks(BLOCK_LANES)) {
            for (lane, &trial) in numbers.iter().enumerate() {
                block.reset(lane, trials, trial).map_err(|fault| self.task.locate(fault))?;
            }
            block.sense();
        }
        Ok(())
    }

    /// `actions` holds each robot's left and right command, as shares of the top speed that a net's outputs span.
    ///
    /// A robot whose trial ended in the last step ignores its action, and starts its next trial.
    pub fn step(&mut self, actions: &[f32]) -> Result<EpisodeStep> {
        if actions.len() != 2 * self.robots() {
            return Err(Error::bad_option("actions", format_args!("each of {} robots needs two", self.robots())));
        }
        if actions.iter().any(|action| action.is_nan()) {
            return Err(Error::bad_option("actions", "one of them is NaN"));
        }
        self.step_blocks(actions.as_chunks().0).map_err(|fault| self.task.locate(fault))
    }

    fn step_blocks(&mut self, actions: &[[f32; 2]]) -> std::result::Result<EpisodeStep, ValidationError> {
        let robots = self.robots();
        let top_speed = self.world.task.robot.top_speed() as f32;
        let mut step = EpisodeStep {
            rewards: vec![0.0; robots],
            terminated: vec![false; robots],
            truncated: vec![false; robots],
            ..EpisodeStep::default()
        };
        for (index, (block, actions)) in self.blocks.iter_mut().zip(actions.chunks(BLOCK_LANES)).enumerate() {
            let first = index * BLOCK_LANES;
            let were_over = block.ended().to_vec();
            for (lane, action) in actions.iter().enumerate() {
                block.command(lane, action.map(|share| share * top_speed));
            }
            block.act();
            for lane in were_over {
                self.current_trials[first + lane] += robots as u64;
                block.reset(lane, &self.trials, self.current_trials[first + lane])?;
            }

            block.rewards(&mut step.rewards[first..][..actions.len()])?;
            if !block.ended().is_empty() {
                for (&lane, outcome) in block.ended().iter().zip(block.outcomes(block.ended())?.trials) {
                    let ending = if block.timed_out(lane) { &mut step.truncated } else { &mut step.terminated };
                    ending[first + lane] = true;
                    step.outcomes.push((first + lane, outcome));
                }
            }
            block.sense();
        }
        Ok(EpisodeStep { observations: self.observations(), ..step })
    }

    /// For each robot in turn, its controller's inputs.
    pub fn observations(&self) -> Vec<f32> {
        let columns = self.world.input_columns();
        let mut observations = Vec::with_capacity(self.robots() * columns.len());
        for block in &self.blocks {
            for lane in 0..block.lanes() {
                observations.extend(columns.iter().map(|&column| block.columns.get(column, lane)));
            }
        }
        observations
    }

    /// Each robot's x, y and heading in degrees.
    pub fn poses(&self) -> Vec<[f64; 3]> {
        self.blocks.iter().flat_map(|block| (0..block.lanes()).map(|lane| block.pose(lane))).collect()
    }

    /// One robot in its arena, from above. It shows the first light, and any others that are fixed.
    pub fn frame(&mut self, robot: usize) -> Result<RgbFrame> {
        within("robot", robot, 0..=self.robots() - 1).map_err(Error::of_option)?;
        let world = self.world;
        let trial = self.current_trials[robot];
        let trials = match &self.placed {
            Some(placed) if placed.numbers[robot] == trial => &placed.trials,
            _ => &self.trials,
        };
        let start = world.start_of(trials, trial).map_err(|fault| self.task.locate(fault))?;
        let index = start.layout.unwrap_or(0);
        let layout = &world.layouts[index];
        self.background.take_if(|(drawn, _)| *drawn != index);
        let (_, background) =
            self.background.get_or_insert_with(|| (index, RgbFrame::of_layout(&world.layouts, index)));

        let mut frame = background.clone();
        let fixed_lights = layout.arena.lights.iter().skip(1).filter(|light| light.is_fixed());
        for position in start.light.into_iter().chain(fixed_lights.filter_map(|light| light.at)) {
            frame.draw_light(position);
        }
        frame.draw_robot(self.blocks[robot / BLOCK_LANES].pose(robot % BLOCK_LANES), world.task.robot.radius);
        Ok(frame)
    }
}
