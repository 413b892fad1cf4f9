//! Plans the first pass: which columns hold the readings, and the least work that fills those that are read.

use super::columns::{ColumnPlan, PROXIMITY};
use super::response::{Channel, PAIR, Response};
use crate::geometry::{Point, direction};
use crate::lanes::noise::source;
use crate::task::{Combine, Robot, SensorKind, SensorModel};

/// Rays are cast this many at a time, so that each wall that is read serves several.
pub const BUNDLE: usize = 4;

/// Where a robot's readings and inputs are.
#[derive(Debug)]
pub struct SensorColumns {
    channels: Vec<Channel>,
    pub input_columns: Vec<usize>,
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
        let column_of =
            |sensors: Vec<usize>| if let [only] = sensors[..] { channels[only].column } else { plan.scratch(0.0) };
        let input_columns =
            robot.controller_inputs().iter().map(|input| robot.sensors_of(input)).map(column_of).collect();
        Self { channels, input_columns }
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
        for (input, &column) in robot.controller_inputs().iter().zip(&self.input_columns) {
            let sensors = robot.sensors_of(input);
            if sensors.len() > 1 && picks_nearest(robot, &sensors) == Some(input.combine) {
                gauges.push(self.gauge(sensors, column));
                continue;
            }
            sensors.iter().for_each(|&sensor| is_read[sensor] = true);
            let sources = sensors.iter().map(|&sensor| self.reading_column(sensor)).collect();
            groups.extend((sensors.len() > 1).then_some(Group { combine: input.combine, sources, column }));
        }
        let (read, mut unread): (Vec<usize>, Vec<usize>) = (0..is_read.len()).partition(|&sensor| is_read[sensor]);
        gauges.extend(read.into_iter().map(|sensor| self.alone(sensor)));
        let full_scales =
            if reads(PROXIMITY) { self.plan_proximity(robot, &mut gauges, &mut unread) } else { Vec::new() };
        let others: Vec<Gauge> = unread.into_iter().map(|sensor| self.alone(sensor)).collect();
        (Sensing { groups, full_scales, ..Sensing::of(robot, &gauges) }, Sensing::of(robot, &others))
    }

    /// Adds gauges until each distance sensor is in one, and gives their [`Sensing::full_scales`].
    /// A gauge reads its nearest wall, so it has the highest proximity of its sensors.
    fn plan_proximity(
        &self,
        robot: &Robot,
        gauges: &mut Vec<Gauge>,
        unread: &mut Vec<usize>,
    ) -> Vec<(usize, f32, f32)> {
        let is_distance = |sensor: usize| model_of(robot, sensor).kind == SensorKind::Distance;
        let is_gauged = |sensor: usize| gauges.iter().any(|gauge| gauge.sensors.contains(&sensor));
        let missing: Vec<usize> = unread.iter().copied().filter(|&it| is_distance(it) && !is_gauged(it)).collect();
        if missing.len() > 1 && picks_nearest(robot, &missing).is_some() {
            // They borrow the column of the first, whose own reading nothing needs until a trace takes it.
            gauges.push(self.gauge(missing.clone(), self.reading_column(missing[0])));
        } else {
            unread.retain(|sensor| !missing.contains(sensor));
            gauges.extend(missing.into_iter().map(|sensor| self.alone(sensor)));
        }
        let full_scale = |Gauge { sensors, channel }: &Gauge| {
            let model = model_of(robot, sensors[0]);
            let scale = (1.0 / model.limits()[1]) as f32;
            if model.reads_more_when_near() { (channel.column, 0.0, scale) } else { (channel.column, 1.0, -scale) }
        };
        gauges.iter().filter(|gauge| is_distance(gauge.sensors[0])).map(full_scale).collect()
    }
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
