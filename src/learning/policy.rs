//! Runs a controller on readings that the caller gives, through the simulator's own control pass.

use crate::{Error, LoadedController, Result};
use glassbot_controllers::Controller;
use glassbot_simulation::engine::columns::{COMMANDS, Columns, STEPS};
use glassbot_simulation::task::{Combine, NoEcho};
use glassbot_simulation::{Block, Start, Starts, Trials, World};

/// A controller with its memory. Given the readings of a simulated trial, it gives that trial's commands.
pub struct Policy {
    controller: Controller,
    world: World,
    inputs: Vec<InputSources>,
    /// One lane, which holds the controller's parameters and memory.
    columns: Columns,
    /// Steps since the last reset.
    steps: u32,
}

/// How one input is computed from the sensors' readings.
struct InputSources {
    /// Each sensor's number, and its reading for no echo if that counts as far.
    sensors: Vec<(usize, Option<NoEcho>)>,
    combine: Combine,
}

impl LoadedController {
    /// The controller with a clear memory, on the robot that it was made for.
    pub fn policy(&self) -> Result<Policy> {
        let own_task = self.saved.to_file().bare_task();
        let controller = self.fitted_to(&own_task)?.clone();
        let world = World::new(own_task).map_err(|fault| self.locate(fault))?;
        let robot = &world.task.robot;
        let mut inputs = Vec::new();
        for input in robot.controller_inputs() {
            let sensors = robot.sensors_of(&input).into_iter().map(|sensor| (sensor, robot.no_echo_in(&input, sensor)));
            inputs.push(InputSources { sensors: sensors.collect(), combine: input.combine });
        }
        Ok(Policy { columns: first_columns(&world, &controller, 1, 0)?, controller, world, inputs, steps: 0 })
    }
}

impl Policy {
    /// Clears the memory. A Q-table then draws its actions as in this trial of `eval` with this seed.
    pub fn reset(&mut self, seed: u64, trial: u64) -> Result<()> {
        self.columns = first_columns(&self.world, &self.controller, seed, trial)?;
        self.steps = 0;
        Ok(())
    }

    /// The left and right command for each step. `readings` holds step after step, each with every sensor in order.
    pub fn on_readings(&mut self, readings: &[f32]) -> Result<Vec<[f32; 2]>> {
        let sensors = self.world.task.robot.sensors.len();
        check_steps("readings", readings, sensors)?;
        let inputs_of = |readings| self.inputs.iter().map(move |input| input.value(readings));
        let inputs: Vec<f32> = readings.chunks(sensors).flat_map(inputs_of).collect();
        Ok(self.decide(&inputs))
    }

    /// As [`Self::on_readings`], from the controller's inputs.
    pub fn on_inputs(&mut self, inputs: &[f32]) -> Result<Vec<[f32; 2]>> {
        check_steps("inputs", inputs, self.inputs.len())?;
        Ok(self.decide(inputs))
    }

    fn decide(&mut self, inputs: &[f32]) -> Vec<[f32; 2]> {
        // A batch cannot move between threads, so it is laid out for each call.
        let batch = self.controller.batch();
        let mut commands = Vec::new();
        for step in inputs.chunks(self.inputs.len()) {
            for (&column, &value) in self.world.input_columns().iter().zip(step) {
                self.columns.set(column, 0, value);
            }
            // A controller that samples draws its number from the step count, which is exact below 2^24.
            self.columns.set(STEPS, 0, self.steps as f32);
            self.steps = (self.steps + 1) % (1 << 24);
            batch.decide(&self.world, &mut self.columns);
            commands.push([self.columns.get(COMMANDS, 0), self.columns.get(COMMANDS + 1, 0)]);
        }
        commands
    }
}

impl InputSources {
    /// In single precision and in the simulator's order, so that a mean has the same bits.
    fn value(&self, readings: &[f32]) -> f32 {
        let values = self.sensors.iter().map(|&(sensor, no_echo)| {
            let reading = readings[sensor];
            match no_echo {
                Some(NoEcho { limit, far, is_below: true }) if reading <= limit as f32 => far as f32,
                Some(NoEcho { limit, far, is_below: false }) if reading >= limit as f32 => far as f32,
                _ => reading,
            }
        });
        match self.combine {
            Combine::Max => values.fold(f32::NEG_INFINITY, f32::max),
            Combine::Min => values.fold(f32::INFINITY, f32::min),
            Combine::Mean => values.sum::<f32>() / self.sensors.len() as f32,
        }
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

fn check_steps(option: &str, values: &[f32], per_step: usize) -> Result<()> {
    if !values.len().is_multiple_of(per_step) {
        return Err(Error::bad_option(option, format_args!("each step needs {per_step}")));
    }
    match values.iter().find(|value| !value.is_finite()) {
        Some(value) => Err(Error::bad_option(option, format_args!("one of them is {value}"))),
        None => Ok(()),
    }
}
