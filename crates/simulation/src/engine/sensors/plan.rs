//! Plans the sensing pass: assigns a column to each reading, and finds the least work that fills those in use.

use super::distance::{SensorRay, add_rays};
use super::faults::SensorFaults;
use super::goal::GoalSensor;
use super::inputs::{CombinedInput, NoEchoFilter, ProximityScale};
use super::lidar::Scan;
use super::light::PAIR;
use super::mount::Mount;
use super::response::{ReadingSlot, ResponseCurve};
use crate::engine::columns::{ColumnPlan, PROXIMITY};
use crate::engine::demand::InputSet;
use crate::engine::formula::{ComputedReadings, Instruction, Program};
use crate::geometry::Point;
use crate::lanes::noise::source;
use crate::task::{Combine, Input, Robot, SensorKind, SensorModel};
use indexmap::IndexMap;

/// Where a robot's readings and inputs are.
#[derive(Debug)]
pub struct SensorColumns {
    slots: Vec<ReadingSlot>,
    pub faults: SensorFaults,
    pub input_columns: Vec<usize>,
    /// For each sensor that has a reading for no echo, a column for that reading resolved.
    echo_columns: Vec<Option<usize>>,
    /// For each sensor model that is not monotonic, a column from which `proximity` is taken.
    unfolded_columns: Vec<Option<usize>>,
    /// The column of each of the task's variables.
    variables: IndexMap<String, usize>,
    pub computed: ComputedReadings,
}

/// The stages that fill some of those columns, in the order in which they run.
#[derive(Debug, Default)]
pub struct SensorPipeline {
    /// The rays of the distance sensors.
    pub rays: Vec<SensorRay>,
    /// Light sensors, in pairs. An odd one is paired with itself.
    pub light_pairs: Vec<[Mount; PAIR]>,
    pub floor_sensors: Vec<Mount>,
    pub bumpers: Vec<Mount>,
    pub scans: Vec<Scan>,
    pub goal_sensors: Vec<GoalSensor>,
    /// Copies variables to the sensors that measure them.
    pub gauges: Program,
    pub responses: Vec<(ResponseCurve, ReadingSlot)>,
    /// Whether any response draws noise.
    pub is_random: bool,
    /// Computes the readings that are formulas of others.
    pub formulas: Program,
    pub no_echo_filters: Vec<NoEchoFilter>,
    pub combined_inputs: Vec<CombinedInput>,
    /// Empty unless a formula reads `proximity`.
    pub proximity_scales: Vec<ProximityScale>,
}

/// Sensors of one model that give one reading: that of the nearest wall that any of them sees.
struct SensorGroup {
    sensors: Vec<usize>,
    slot: ReadingSlot,
}

impl SensorGroup {
    fn read_by(self, readers: InputSet) -> Self {
        Self { slot: ReadingSlot { readers, ..self.slot }, ..self }
    }
}

impl SensorColumns {
    pub fn new(robot: &Robot, variables: IndexMap<String, usize>, plan: &mut ColumnPlan) -> Self {
        let faults = SensorFaults::new(robot, plan);
        let slot = |(sensor, noise_source): (usize, u32)| ReadingSlot {
            column: plan.scratch(0.0),
            gain_column: faults.gains[sensor],
            faults: faults.faults[sensor],
            noise_source,
            readers: InputSet::ALL,
        };
        let slots: Vec<ReadingSlot> = (0..robot.sensors.len()).zip(source::FIRST_SENSOR..).map(slot).collect();
        let echo_columns =
            robot.sensors.iter().map(|sensor| robot.model_of(sensor).no_echo().map(|_| plan.scratch(0.0))).collect();
        let unfolded_columns =
            robot.sensor_models.values().map(|model| model.unfolded().map(|_| plan.scratch(0.0))).collect();
        let computed = ComputedReadings::new(robot, &slots.iter().map(|slot| slot.column).collect::<Vec<_>>(), plan);
        let mut columns =
            Self { slots, faults, input_columns: Vec::new(), echo_columns, unfolded_columns, variables, computed };
        for input in robot.controller_inputs() {
            let column = match robot.sensors_of(&input)[..] {
                [only] => columns.source_column(robot, &input, only),
                _ => plan.scratch(0.0),
            };
            columns.input_columns.push(column);
        }
        columns
    }

    /// Where an input finds the value of one of its sensors.
    fn source_column(&self, robot: &Robot, input: &Input, sensor: usize) -> usize {
        robot.no_echo_in(input, sensor).and(self.echo_columns[sensor]).unwrap_or(self.reading_column(sensor))
    }

    pub fn reading_column(&self, sensor: usize) -> usize {
        self.slots[sensor].column
    }

    fn group(&self, sensors: Vec<usize>, column: usize) -> SensorGroup {
        SensorGroup { slot: ReadingSlot { column, ..self.slots[sensors[0]] }, sensors }
    }

    fn group_of_one(&self, sensor: usize) -> SensorGroup {
        self.group(vec![sensor], self.reading_column(sensor))
    }

    /// Two pipelines: one for the inputs and the columns that a formula `reads`, and one for all other readings.
    pub fn plan(&self, robot: &Robot, reads: impl Fn(usize) -> bool) -> (SensorPipeline, SensorPipeline) {
        let readers_if = |is_read: bool, otherwise: InputSet| if is_read { InputSet::ALL } else { otherwise };
        let mut readers: Vec<InputSet> =
            self.slots.iter().map(|slot| readers_if(reads(slot.column), InputSet::default())).collect();
        let mut groups = Vec::new();
        let mut from_readings = self.formulas_only();
        for (index, (input, &column)) in robot.controller_inputs().iter().zip(&self.input_columns).enumerate() {
            let sensors = robot.sensors_of(input);
            let own = readers_if(reads(column) || reads(PROXIMITY), InputSet::of([index]));
            if sensors.len() > 1 && picks_nearest(robot, &sensors) == Some(input.combine) {
                groups.push(self.group(sensors, column).read_by(own));
                continue;
            }
            for &sensor in &sensors {
                readers[sensor] = readers[sensor] | own;
            }
            self.plan_input(robot, input, column, &mut from_readings);
        }
        for &sensor in &self.computed.sources {
            readers[sensor] = InputSet::ALL;
        }
        let (mut unread, read): (Vec<usize>, Vec<usize>) =
            (0..readers.len()).partition(|&sensor| readers[sensor] == InputSet::default());
        groups.extend(read.into_iter().map(|sensor| self.group_of_one(sensor).read_by(readers[sensor])));
        let proximity_scales =
            if reads(PROXIMITY) { self.plan_proximity(robot, &mut groups, &mut unread) } else { Vec::new() };
        let others: Vec<SensorGroup> = unread.into_iter().map(|sensor| self.group_of_one(sensor)).collect();
        let SensorPipeline { formulas, no_echo_filters, combined_inputs, .. } = from_readings;
        let mut pipeline = SensorPipeline {
            formulas,
            no_echo_filters,
            combined_inputs,
            proximity_scales,
            ..SensorPipeline::of(robot, &groups, self)
        };
        if reads(PROXIMITY) {
            self.plan_unfolded_proximity(robot, &mut pipeline);
        }
        (pipeline, SensorPipeline::of(robot, &others, self))
    }

    /// The pipeline that gives the inputs, once every measured reading is in its column.
    pub fn plan_from_readings(&self, robot: &Robot) -> SensorPipeline {
        let mut pipeline = self.formulas_only();
        for (input, &column) in robot.controller_inputs().iter().zip(&self.input_columns) {
            self.plan_input(robot, input, column, &mut pipeline);
        }
        pipeline
    }

    fn formulas_only(&self) -> SensorPipeline {
        SensorPipeline { formulas: self.computed.compute.clone(), ..SensorPipeline::default() }
    }

    /// Adds the stages that fill an input's column from its sensors' readings.
    fn plan_input(&self, robot: &Robot, input: &Input, column: usize, pipeline: &mut SensorPipeline) {
        let sensors = robot.sensors_of(input);
        let sources: Vec<usize> = sensors.iter().map(|&sensor| self.source_column(robot, input, sensor)).collect();
        for (&sensor, &column) in sensors.iter().zip(&sources) {
            if let Some(no_echo) = robot.no_echo_in(input, sensor) {
                pipeline.no_echo_filters.push(NoEchoFilter { no_echo, source: self.reading_column(sensor), column });
            }
        }
        if sensors.len() > 1 {
            pipeline.combined_inputs.push(CombinedInput { combine: input.combine, sources, column });
        }
    }

    /// A reading that is not monotonic does not tell how near a wall is, so such sensors measure again for `proximity`.
    fn plan_unfolded_proximity(&self, robot: &Robot, pipeline: &mut SensorPipeline) {
        let mut exact = robot.clone();
        let mut groups = Vec::new();
        for ((name, model), &column) in exact.sensor_models.iter_mut().zip(&self.unfolded_columns) {
            let sensors: Vec<usize> =
                (0..robot.sensors.len()).filter(|&sensor| robot.sensors[sensor].model == *name).collect();
            if let (Some(unfolded), Some(column), false) = (model.unfolded(), column, sensors.is_empty()) {
                *model = unfolded;
                pipeline.proximity_scales.push(ProximityScale::new(model, column));
                groups.push(SensorGroup {
                    slot: ReadingSlot { column, gain_column: None, faults: None, ..self.slots[sensors[0]] },
                    sensors,
                });
            }
        }
        let SensorPipeline { rays, scans, responses, .. } = SensorPipeline::of(&exact, &groups, self);
        pipeline.rays.extend(rays);
        pipeline.scans.extend(scans);
        pipeline.responses.extend(responses);
    }

    /// Adds groups until each monotonic distance sensor is in one, and gives their proximity scales.
    /// A group reads its nearest wall, so it has the highest proximity of its sensors.
    fn plan_proximity(
        &self,
        robot: &Robot,
        groups: &mut Vec<SensorGroup>,
        unread: &mut Vec<usize>,
    ) -> Vec<ProximityScale> {
        let gives_proximity = |sensor: usize| {
            let model = model_of(robot, sensor);
            model.kind.casts_rays() && model.unfolded().is_none()
        };
        let is_grouped = |sensor: usize| groups.iter().any(|group| group.sensors.contains(&sensor));
        let missing: Vec<usize> =
            unread.iter().copied().filter(|&sensor| gives_proximity(sensor) && !is_grouped(sensor)).collect();
        if missing.len() > 1 && picks_nearest(robot, &missing).is_some() {
            // They borrow the column of the first, whose own reading nothing needs until a trace takes it.
            groups.push(self.group(missing.clone(), self.reading_column(missing[0])));
        } else {
            unread.retain(|sensor| !missing.contains(sensor));
            groups.extend(missing.into_iter().map(|sensor| self.group_of_one(sensor)));
        }
        let measuring = groups.iter().filter(|group| gives_proximity(group.sensors[0]));
        measuring.map(|group| ProximityScale::new(model_of(robot, group.sensors[0]), group.slot.column)).collect()
    }
}

fn model_of(robot: &Robot, sensor: usize) -> &SensorModel {
    robot.model_of(&robot.sensors[sensor])
}

/// The way of combining these sensors that always gives the reading of the nearest wall, if there is one.
/// They can then share one table lookup.
fn picks_nearest(robot: &Robot, sensors: &[usize]) -> Option<Combine> {
    let model = model_of(robot, sensors[0]);
    let are_alike = sensors.iter().all(|&sensor| robot.sensors[sensor].model == robot.sensors[sensors[0]].model);
    let is_exact = !model.is_noisy() && robot.spread.sensor_gain == 0.0 && robot.imperfections.are_none();
    let readings = || model.response.iter().map(|row| row[1]).chain([model.reading_of_nothing()]);
    if !model.kind.casts_rays() || !are_alike || !is_exact {
        None
    } else if readings().is_sorted() {
        Some(Combine::Min)
    } else if readings().rev().is_sorted() {
        Some(Combine::Max)
    } else {
        None
    }
}

/// `items` in chunks of `N`, with the last item repeated to fill the last chunk.
fn padded_chunks<T: Copy, const N: usize>(items: &[T]) -> impl Iterator<Item = [T; N]> {
    items.chunks(N).map(|group| std::array::from_fn(|place| group[place.min(group.len() - 1)]))
}

impl SensorPipeline {
    fn of(robot: &Robot, groups: &[SensorGroup], columns: &SensorColumns) -> Self {
        let faults = &columns.faults;
        let mut pipeline = Self::default();
        let mut light_sensors = Vec::new();
        let mut lidars: IndexMap<&str, Vec<(usize, usize)>> = IndexMap::new();
        for group in groups {
            let column = group.slot.column;
            for &index in &group.sensors {
                let sensor = &robot.sensors[index];
                let model = robot.model_of(sensor);
                match model.kind {
                    SensorKind::Distance if model.scans => {
                        lidars.entry(&sensor.model).or_default().push((index, column))
                    }
                    SensorKind::Distance => {
                        add_rays(&mut pipeline.rays, sensor, model, column, faults.rays[index], group.slot.readers)
                    }
                    SensorKind::Light => light_sensors.push(Mount::new(sensor, model, column)),
                    SensorKind::Floor => pipeline.floor_sensors.push(Mount::new(sensor, model, column)),
                    SensorKind::Bumper => pipeline.bumpers.push(Mount::new(sensor, model, column)),
                    SensorKind::GoalBearing | SensorKind::GoalDistance => {
                        pipeline.goal_sensors.push(GoalSensor::new(sensor, model, column))
                    }
                    SensorKind::Variable => {
                        let sources = model.variable.iter().map(|name| columns.variables[name]);
                        pipeline.gauges.0.extend(sources.map(|source| Instruction::copy(source, column)));
                    }
                    SensorKind::Formula => {}
                }
            }
        }
        for (name, model) in robot.sensor_models.iter().filter(|(_, model)| model.kind != SensorKind::Formula) {
            let of_model = groups.iter().filter(|group| robot.sensors[group.sensors[0]].model == *name);
            pipeline.responses.extend(of_model.map(|group| (ResponseCurve::new(model), group.slot)));
        }
        Self {
            is_random: pipeline.responses.iter().any(|(response, slot)| response.is_random(*slot)),
            light_pairs: padded_chunks(&light_sensors).collect(),
            scans: lidars.values().map(|sectors| Scan::new(robot, sectors, faults.rays[sectors[0].0])).collect(),
            ..pipeline
        }
    }
}

/// How far from the robot's centre walls can affect its sensors. A reach is `None` if no sensor depends on it.
#[derive(Default)]
pub struct SensorReach {
    /// For walls that are sensed.
    pub walls: Option<f64>,
    /// For walls that hide a light.
    pub shadows: Option<f64>,
    /// For walls that a lidar senses.
    pub scanned: Option<f64>,
}

impl SensorReach {
    pub fn of(robot: &Robot) -> Self {
        let mut all = Self::default();
        for sensor in &robot.sensors {
            let model = robot.model_of(sensor);
            let (longest, range) = match model.kind {
                SensorKind::Distance if model.scans => (&mut all.scanned, model.range()),
                SensorKind::Distance => (&mut all.walls, model.range()),
                SensorKind::Light => (&mut all.shadows, model.range()),
                SensorKind::Bumper => (&mut all.walls, 0.0),
                SensorKind::Floor
                | SensorKind::GoalBearing
                | SensorKind::GoalDistance
                | SensorKind::Variable
                | SensorKind::Formula => continue,
            };
            // The margin covers single-precision rounding.
            let reach = (Point::new(sensor.x, sensor.y).length() + range) * 1.001;
            *longest = Some(longest.map_or(reach, |longest| longest.max(reach)));
        }
        all
    }
}
