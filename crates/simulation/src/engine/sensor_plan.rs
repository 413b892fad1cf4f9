//! Plans the first pass: which columns hold the readings, and the least work that fills those that are read.

use super::columns::{ColumnPlan, PROXIMITY};
use super::response::{Channel, PAIR, Response};
use crate::geometry::{Point, direction};
use crate::lanes::noise::source;
use crate::task::{Combine, Input, NoEcho, Robot, SensorKind, SensorModel};

/// Rays are cast this many at a time, so that each wall that is read serves several.
pub const BUNDLE: usize = 4;

/// Where a robot's readings and inputs are.
#[derive(Debug)]
pub struct SensorColumns {
    channels: Vec<Channel>,
    pub input_columns: Vec<usize>,
    /// For each sensor that has a reading for no echo, a column for that reading resolved.
    echo_columns: Vec<Option<usize>>,
    /// For each sensor model that is not monotonic, a column from which `proximity` is taken.
    unfolded_columns: Vec<Option<usize>>,
}

/// The work that fills some of those columns.
#[derive(Debug, Default)]
pub struct Sensing {
    /// The rays of the distance sensors. The last bundle is filled up with repeats.
    pub bundles: Vec<[Beam; BUNDLE]>,
    /// Light sensors, in pairs. An odd one is paired with itself.
    pub eyes: Vec<[Probe; PAIR]>,
    /// Floor sensors and bumpers.
    pub probes: Vec<Probe>,
    pub responses: Vec<(Response, [Channel; PAIR])>,
    pub echoes: Vec<Echo>,
    pub groups: Vec<Group>,
    /// If `proximity` is wanted: columns, each with the line from its reading to that, as value at 0 and slope.
    pub full_scales: Vec<(usize, f32, f32)>,
}

/// One ray in the robot's frame.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    pub direction: [f32; 2],
    pub along: f32,
    pub aside: f32,
    pub column: usize,
    pub is_columns_first: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub kind: SensorKind,
    pub offset: [f32; 2],
    pub axis: [f32; 2],
    /// With the sign of the cosine.
    pub squared_cos_half_cone: f32,
    pub column: usize,
}

/// A copy of a reading, in which no echo counts as far.
#[derive(Debug)]
pub struct Echo {
    pub no_echo: NoEcho,
    pub source: usize,
    pub column: usize,
}

/// An input that is made of several sensors' readings.
#[derive(Debug)]
pub struct Group {
    pub combine: Combine,
    /// The columns of the readings.
    pub sources: Vec<usize>,
    pub column: usize,
}

/// Sensors of one model that give one reading: that of the nearest wall that any of them sees.
struct Gauge {
    sensors: Vec<usize>,
    channel: Channel,
}

impl SensorColumns {
    pub fn new(robot: &Robot, plan: &mut ColumnPlan) -> Self {
        let channel = |(_, noise_source)| Channel {
            column: plan.scratch(0.0),
            gain_column: (robot.spread.sensor_gain > 0.0).then(|| plan.carried(1.0)),
            noise_source,
        };
        let channels: Vec<Channel> = robot.sensors.iter().zip(source::FIRST_SENSOR..).map(channel).collect();
        let echo_columns =
            robot.sensors.iter().map(|sensor| robot.model_of(sensor).no_echo().map(|_| plan.scratch(0.0))).collect();
        let unfolded_columns =
            robot.sensor_models.values().map(|model| model.unfolded().map(|_| plan.scratch(0.0))).collect();
        let mut columns = Self { channels, input_columns: Vec::new(), echo_columns, unfolded_columns };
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
        self.channels[sensor].column
    }

    pub fn gain_columns(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().filter_map(|channel| channel.gain_column)
    }

    fn gauge(&self, sensors: Vec<usize>, column: usize) -> Gauge {
        Gauge { channel: Channel { column, ..self.channels[sensors[0]] }, sensors }
    }

    fn alone(&self, sensor: usize) -> Gauge {
        self.gauge(vec![sensor], self.reading_column(sensor))
    }

    /// Two pieces of work: that for the inputs and the columns that a formula `reads`, and that for all other readings.
    pub fn plan(&self, robot: &Robot, reads: impl Fn(usize) -> bool) -> (Sensing, Sensing) {
        let mut is_read: Vec<bool> = self.channels.iter().map(|channel| reads(channel.column)).collect();
        let (mut gauges, mut groups) = (Vec::new(), Vec::new());
        let mut echoes = Vec::new();
        for (input, &column) in robot.controller_inputs().iter().zip(&self.input_columns) {
            let sensors = robot.sensors_of(input);
            if sensors.len() > 1 && picks_nearest(robot, &sensors) == Some(input.combine) {
                gauges.push(self.gauge(sensors, column));
                continue;
            }
            sensors.iter().for_each(|&sensor| is_read[sensor] = true);
            let sources: Vec<usize> = sensors.iter().map(|&sensor| self.source_column(robot, input, sensor)).collect();
            for (&sensor, &column) in sensors.iter().zip(&sources) {
                if let Some(no_echo) = robot.no_echo_in(input, sensor) {
                    echoes.push(Echo { no_echo, source: self.reading_column(sensor), column });
                }
            }
            groups.extend((sensors.len() > 1).then_some(Group { combine: input.combine, sources, column }));
        }
        let (read, mut unread): (Vec<usize>, Vec<usize>) = (0..is_read.len()).partition(|&sensor| is_read[sensor]);
        gauges.extend(read.into_iter().map(|sensor| self.alone(sensor)));
        let full_scales =
            if reads(PROXIMITY) { self.plan_proximity(robot, &mut gauges, &mut unread) } else { Vec::new() };
        let others: Vec<Gauge> = unread.into_iter().map(|sensor| self.alone(sensor)).collect();
        let mut sensing = Sensing { echoes, groups, full_scales, ..Sensing::of(robot, &gauges) };
        if reads(PROXIMITY) {
            self.plan_unfolded_proximity(robot, &mut sensing);
        }
        (sensing, Sensing::of(robot, &others))
    }

    /// A reading that is not monotonic does not tell how near a wall is, so such sensors measure again for `proximity`.
    fn plan_unfolded_proximity(&self, robot: &Robot, sensing: &mut Sensing) {
        let mut exact = robot.clone();
        let mut gauges = Vec::new();
        for ((name, model), &column) in exact.sensor_models.iter_mut().zip(&self.unfolded_columns) {
            let sensors: Vec<usize> =
                (0..robot.sensors.len()).filter(|&sensor| robot.sensors[sensor].model == *name).collect();
            if let (Some(unfolded), Some(column), false) = (model.unfolded(), column, sensors.is_empty()) {
                *model = unfolded;
                sensing.full_scales.push(full_scale(model, column));
                gauges.push(Gauge {
                    channel: Channel { column, gain_column: None, ..self.channels[sensors[0]] },
                    sensors,
                });
            }
        }
        let Sensing { bundles, responses, .. } = Sensing::of(&exact, &gauges);
        sensing.bundles.extend(bundles);
        sensing.responses.extend(responses);
    }

    /// Adds gauges until each monotonic distance sensor is in one, and gives their [`Sensing::full_scales`].
    /// A gauge reads its nearest wall, so it has the highest proximity of its sensors.
    fn plan_proximity(
        &self,
        robot: &Robot,
        gauges: &mut Vec<Gauge>,
        unread: &mut Vec<usize>,
    ) -> Vec<(usize, f32, f32)> {
        let counts = |sensor: usize| {
            let model = model_of(robot, sensor);
            model.kind == SensorKind::Distance && model.unfolded().is_none()
        };
        let is_gauged = |sensor: usize| gauges.iter().any(|gauge| gauge.sensors.contains(&sensor));
        let missing: Vec<usize> = unread.iter().copied().filter(|&it| counts(it) && !is_gauged(it)).collect();
        if missing.len() > 1 && picks_nearest(robot, &missing).is_some() {
            // They borrow the column of the first, whose own reading nothing needs until a trace takes it.
            gauges.push(self.gauge(missing.clone(), self.reading_column(missing[0])));
        } else {
            unread.retain(|sensor| !missing.contains(sensor));
            gauges.extend(missing.into_iter().map(|sensor| self.alone(sensor)));
        }
        let measuring = gauges.iter().filter(|gauge| counts(gauge.sensors[0]));
        measuring.map(|gauge| full_scale(model_of(robot, gauge.sensors[0]), gauge.channel.column)).collect()
    }
}

/// An entry of [`Sensing::full_scales`].
fn full_scale(model: &SensorModel, column: usize) -> (usize, f32, f32) {
    let scale = (1.0 / model.limits()[1]) as f32;
    if model.reads_more_when_near() { (column, 0.0, scale) } else { (column, 1.0, -scale) }
}

fn model_of(robot: &Robot, sensor: usize) -> &SensorModel {
    robot.model_of(&robot.sensors[sensor])
}

/// The way of combining these sensors that always gives the reading of the nearest wall, if there is one.
/// They can then share one look at their table.
fn picks_nearest(robot: &Robot, sensors: &[usize]) -> Option<Combine> {
    let model = model_of(robot, sensors[0]);
    let are_alike = sensors.iter().all(|&sensor| robot.sensors[sensor].model == robot.sensors[sensors[0]].model);
    let is_exact = !model.is_noisy() && robot.spread.sensor_gain == 0.0;
    let readings = || model.response.iter().map(|row| row[1]).chain([model.reading_of_nothing()]);
    match () {
        () if model.kind != SensorKind::Distance || !are_alike || !is_exact => None,
        () if readings().is_sorted() => Some(Combine::Min),
        () => readings().rev().is_sorted().then_some(Combine::Max),
    }
}

/// `items` in groups of `N`, with the last item repeated to fill the last group.
fn in_groups<T: Copy, const N: usize>(items: &[T]) -> impl Iterator<Item = [T; N]> {
    items.chunks(N).map(|group| std::array::from_fn(|place| group[place.min(group.len() - 1)]))
}

impl Sensing {
    fn of(robot: &Robot, gauges: &[Gauge]) -> Self {
        let (mut beams, mut probes) = (Vec::<Beam>::new(), Vec::new());
        for &Gauge { ref sensors, channel: Channel { column, .. } } in gauges {
            for sensor in sensors.iter().map(|&sensor| &robot.sensors[sensor]) {
                let (model, offset) = (robot.model_of(sensor), Point::new(sensor.x, sensor.y));
                if model.kind != SensorKind::Distance {
                    let (axis, cos) = (direction(sensor.angle).to_f32(), direction(model.cone / 2.0).x);
                    let squared_cos_half_cone = (cos * cos.abs()) as f32;
                    probes.push(Probe {
                        kind: model.kind,
                        offset: offset.to_f32(),
                        axis,
                        squared_cos_half_cone,
                        column,
                    });
                    continue;
                }
                for ray in model.ray_angles().iter().map(|angle| direction(sensor.angle + angle)) {
                    let (along, aside) = (ray.dot(offset) as f32, ray.cross(offset) as f32);
                    let is_columns_first = beams.last().is_none_or(|last| last.column != column);
                    beams.push(Beam { direction: ray.to_f32(), along, aside, column, is_columns_first });
                }
            }
        }
        let (eyes, probes): (Vec<Probe>, Vec<Probe>) =
            probes.into_iter().partition(|probe| probe.kind == SensorKind::Light);
        let mut responses = Vec::new();
        for (name, model) in &robot.sensor_models {
            let of_model = gauges.iter().filter(|gauge| robot.sensors[gauge.sensors[0]].model == *name);
            let channels: Vec<Channel> = of_model.map(|gauge| gauge.channel).collect();
            responses.extend(in_groups(&channels).map(|pair| (Response::new(model), pair)));
        }
        let (bundles, eyes) = (in_groups(&beams).collect(), in_groups(&eyes).collect());
        Self { bundles, eyes, probes, responses, ..Self::default() }
    }
}
