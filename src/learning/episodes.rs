//! Robots that a learner outside glassbot drives a step at a time, each through trial after trial.

use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::{ValidationError, require, within};
use glassbot_simulation::{Block, Outcome, Trials, World};

const BLOCK_LANES: usize = 128;
const MAX_ROBOTS: usize = 1 << 20;

/// Of `n` robots, number `r` runs trials `r`, `r + n`, `r + 2n` and so on, whatever the others do.
pub struct Episodes<'w> {
    blocks: Vec<Block<'w>>,
    trials: Trials,
    next_trials: Vec<u64>,
}

/// What each robot senses after a step, and what the step gave it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// For each robot in turn, its controller's inputs.
    pub observations: Vec<f32>,
    pub rewards: Vec<f32>,
    /// The task ended the trial.
    pub terminated: Vec<bool>,
    /// The step limit did.
    pub truncated: Vec<bool>,
    /// Each robot whose trial ended, and how it went.
    pub outcomes: Vec<(usize, Outcome)>,
}

/// The least and greatest value of each observation, noise included.
pub fn observation_limits(robot: &Robot) -> Vec<[f64; 2]> {
    let limits = |input| {
        let each = robot.sensors_of(input).into_iter().map(|sensor| robot.model_of(&robot.sensors[sensor]).limits());
        each.fold([0f64; 2], |all, [low, high]| [all[0].min(low), all[1].max(high)])
    };
    robot.controller_inputs().iter().map(limits).collect()
}

impl<'w> Episodes<'w> {
    /// Each robot stands at the start of its first trial.
    pub fn new(world: &'w World, robots: usize, trials: Trials) -> Result<Self, ValidationError> {
        within("robots", robots, 1..=MAX_ROBOTS)?;
        let block = |first: usize| Block::new(world, BLOCK_LANES.min(robots - first), 0);
        let blocks = (0..robots).step_by(BLOCK_LANES).map(block).collect();
        let mut episodes = Self { blocks, trials, next_trials: (0..robots as u64).collect() };
        episodes.restart().map(|()| episodes)
    }

    /// Starts every robot's next trial.
    pub fn restart(&mut self) -> Result<(), ValidationError> {
        for index in 0..self.blocks.len() {
            (0..self.blocks[index].lanes()).try_for_each(|lane| self.restart_lane(index, lane))?;
            self.blocks[index].sense();
        }
        Ok(())
    }

    fn restart_lane(&mut self, block: usize, lane: usize) -> Result<(), ValidationError> {
        let (robot, robots) = (block * BLOCK_LANES + lane, self.next_trials.len() as u64);
        self.next_trials[robot] += robots;
        self.blocks[block].reset(lane, &self.trials, self.next_trials[robot] - robots)
    }

    /// `actions` holds each robot's left and right command, as shares of the top speed that a net's outputs span.
    ///
    /// A robot whose trial ended in the last step ignores its action, and starts its next trial.
    pub fn step(&mut self, actions: &[f32]) -> Result<Step, ValidationError> {
        let robots = self.next_trials.len();
        let scale = self.blocks[0].world.task.robot.top_speed() as f32;
        require(actions.len() == 2 * robots, "actions", format_args!("each of {robots} robots needs two"))?;
        require(!actions.iter().any(|action| action.is_nan()), "actions", "one of them is NaN")?;
        let none = vec![false; robots];
        let mut step =
            Step { rewards: vec![0.0; robots], terminated: none.clone(), truncated: none, ..Step::default() };
        for (index, actions) in actions.as_chunks::<2>().0.chunks(BLOCK_LANES).enumerate() {
            let (block, first) = (&mut self.blocks[index], index * BLOCK_LANES);
            let were_over = block.ended().to_vec();
            actions.iter().enumerate().for_each(|(lane, action)| block.command(lane, action.map(|it| it * scale)));
            block.act();
            were_over.into_iter().try_for_each(|lane| self.restart_lane(index, lane))?;

            let block = &mut self.blocks[index];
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
        Ok(Step { observations: self.observations(), ..step })
    }

    /// For each robot in turn, its controller's inputs.
    pub fn observations(&self) -> Vec<f32> {
        let columns = self.blocks[0].world.input_columns();
        let mut observations = Vec::with_capacity(self.next_trials.len() * columns.len());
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
}
