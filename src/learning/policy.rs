//! Runs a controller on readings that the caller gives, through the simulator's own control pass.

use crate::{Error, LoadedController, Result};
use glassbot_controllers::Controller;
use glassbot_simulation::engine::columns::{COMMANDS, Columns, STEPS};
use glassbot_simulation::{Block, Start, Starts, Trials, World};
use std::slice::Chunks;

/// A controller with its memory. Given the readings of a simulated trial, it gives that trial's commands.
pub struct Policy {
    controller: Controller,
    world: World,
    /// One lane, which holds the controller's parameters and memory.
    columns: Columns,
    /// Steps since the last reset.
    steps: u32,
}

impl LoadedController {
    /// The controller with a clear memory, on the robot that it was made for.
    pub fn policy(&self) -> Result<Policy> {
        let own_task = self.saved.to_file().bare_task();
        let controller = self.fitted_to(&own_task)?.clone();
        let world = World::new(own_task).map_err(|fault| self.locate(fault))?;
        Ok(Policy { columns: first_columns(&world, &controller, 1, 0)?, controller, world, steps: 0 })
    }
}

impl Policy {
    /// Clears the memory. A Q-table then draws its actions as in this trial of `eval` with this seed.
    pub fn reset(&mut self, seed: u64, trial: u64) -> Result<()> {
        self.columns = first_columns(&self.world, &self.controller, seed, trial)?;
        self.steps = 0;
        Ok(())
    }

    /// The left and right command for each step. `readings` holds step after step, each with every sensor in order but
    /// those that are formulas.
    pub fn on_readings(&mut self, readings: &[f32]) -> Result<Vec<[f32; 2]>> {
        let steps = split_steps("readings", readings, self.world.task.robot.measured_sensors().len())?;
        Ok(self.decide(steps, World::sense_from))
    }

    /// As [`Self::on_readings`], from the controller's inputs.
    pub fn on_inputs(&mut self, inputs: &[f32]) -> Result<Vec<[f32; 2]>> {
        let steps = split_steps("inputs", inputs, self.world.input_columns().len())?;
        Ok(self.decide(steps, |world, inputs, columns| {
            for (&column, &value) in world.input_columns().iter().zip(inputs) {
                columns.set(column, 0, value);
            }
        }))
    }

    /// `sense` fills the columns of the inputs from one step's values.
    fn decide(&mut self, steps: Chunks<f32>, sense: impl Fn(&World, &[f32], &mut Columns)) -> Vec<[f32; 2]> {
        // A batch cannot move between threads, so it is laid out for each call.
        let batch = self.controller.batch();
        let mut commands = Vec::new();
        for values in steps {
            // A controller that samples draws its number from the step count, which is exact below 2^24.
            self.columns.set(STEPS, 0, self.steps as f32);
            self.steps = (self.steps + 1) % (1 << 24);
            sense(&self.world, values, &mut self.columns);
            batch.decide(&self.world, &mut self.columns);
            commands.push([self.columns.get(COMMANDS, 0), self.columns.get(COMMANDS + 1, 0)]);
        }
        commands
    }
}

/// A lane at the start of a trial, with the controller in it. No robot moves, so its pose does not matter.
fn first_columns(world: &World, controller: &Controller, seed: u64, trial: u64) -> Result<Columns> {
    let batch = controller.batch();
    let mut block = Block::new(world, 1, batch.row(0).len());
    block.reset(0, &Trials::fresh(seed, Starts::Given([Start::at([0.0; 3])].into())), trial)?;
    block.load(0, &*batch, 0);
    Ok(block.columns)
}

fn split_steps<'a>(option: &str, values: &'a [f32], per_step: usize) -> Result<Chunks<'a, f32>> {
    if per_step == 0 {
        return Err(Error::bad_option(option, "this robot has none"));
    }
    if !values.len().is_multiple_of(per_step) {
        return Err(Error::bad_option(option, format_args!("each step needs {per_step}")));
    }
    match values.iter().find(|value| !value.is_finite()) {
        Some(value) => Err(Error::bad_option(option, format_args!("one of them is {value}"))),
        None => Ok(values.chunks(per_step)),
    }
}
