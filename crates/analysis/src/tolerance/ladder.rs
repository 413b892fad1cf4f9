//! The settings of one imperfection that are tried, from the robot's own to severe.

use glassbot_simulation::task::{Imperfection, Interval, Robot, SensorKind};

/// Each power of ten is split at these, in tenths.
const ROUND_NUMBERS: [u32; 7] = [10, 15, 20, 30, 40, 50, 70];

pub struct Ladder {
    imperfection: Imperfection,
    pub settings: Vec<Interval>,
    /// The robot's own distance from ideal, or a modestly imperfect robot's.
    usual: f64,
}

impl Ladder {
    /// Nothing if the robot has no part that this imperfection spoils.
    pub fn new(robot: &Robot, imperfection: Imperfection) -> Option<Self> {
        use Imperfection::*;
        let models = || robot.sensors.iter().map(|sensor| robot.model_of(sensor));
        let has = |is_spoilt: fn(SensorKind) -> bool| models().any(|model| is_spoilt(model.kind));
        let analogue_spans = models().filter(|model| model.kind.is_analogue()).map(|model| model.span());
        let full_scale = analogue_spans.map(|[low, high]| high - low).reduce(f64::min);
        let has_infrared = models().any(|model| model.kind.casts_rays() && model.reads_more_when_near());
        // The acceleration that reaches the top speed in one step.
        let brisk = robot.top_speed() * robot.command_unit / robot.time_step;
        let stated = robot.imperfections.0.get(&imperfection);
        let [least, most] = match imperfection {
            Gain => full_scale.map(|_| [0.01, 0.9])?,
            Offset => full_scale.map(|scale| [scale / 5000.0, scale / 4.0])?,
            Dropout => has(SensorKind::can_drop_out).then_some([0.01, 0.5])?,
            Misalignment => has(SensorKind::casts_rays).then_some([1.0, 40.0])?,
            Reflectance => has_infrared.then_some([0.02, 0.9])?,
            Lag | Latency => [robot.time_step / 20.0, 16.0 * robot.time_step],
            Acceleration => [stated.map_or(f64::MAX, |own| own.low / 10.0).min(brisk / 100.0), 10.0 * brisk],
            DeadBand => [robot.top_speed() / 50.0, robot.top_speed()],
            Friction => robot.imperfections.has_any(&[Friction]).then_some([0.05, 0.9])?,
            WheelGain | Axle => [0.01, 0.5],
            Slip => [0.01, 1.0],
            Drift => robot.senses_goal().then_some([0.01 / robot.radius, 5.0 / robot.radius])?,
            Odometer => robot.senses_goal().then_some([0.01, 0.5])?,
        };
        let mut amounts = round_numbers(least, most);
        if imperfection == Acceleration {
            amounts.reverse();
        }
        let mut settings: Vec<Interval> = amounts.into_iter().map(|amount| setting(imperfection, amount)).collect();
        let distance = |setting: &Interval| distance_from_ideal(imperfection, *setting);
        let own =
            [&robot.imperfections, &robot.modest_imperfections()].map(|all| all.0.get(&imperfection).map(distance));
        let usual = own.into_iter().flatten().find(|&usual| usual > 0.0).or(settings.first().map(distance))?;
        // A better robot than the task's is not tried, though a controller can fail on that too.
        if let Some(mildest) = stated.map(|&own| mildest(imperfection, own)).filter(|own| distance(own) > 0.0) {
            settings.retain(|setting| distance(setting) > distance(&mildest));
            settings.insert(0, mildest);
        }
        Some(Self { imperfection, settings, usual })
    }

    /// How many times as far from ideal a setting is as the usual one.
    pub fn margin(&self, setting: Interval) -> f64 {
        distance_from_ideal(self.imperfection, setting) / self.usual
    }
}

/// An imperfection that can go both ways is drawn from a range around its ideal. Any other is fixed.
fn setting(imperfection: Imperfection, amount: f64) -> Interval {
    use Imperfection::*;
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    match imperfection {
        Gain | WheelGain | Axle | Odometer => Interval { low: rounded(1.0 - amount), high: rounded(1.0 + amount) },
        Offset | Misalignment | Drift => Interval { low: -amount, high: amount },
        Reflectance => Interval::fixed(rounded(1.0 - amount)),
        Dropout | Lag | Acceleration | DeadBand | Friction | Slip | Latency => Interval::fixed(amount),
    }
}

/// The mildest setting that a robot with this range has: the range itself, or if settings are fixed, its better end.
fn mildest(imperfection: Imperfection, own: Interval) -> Interval {
    let Interval { low, high } = setting(imperfection, 0.5);
    if low < high { own } else { Interval::fixed(imperfection.ideal().clamp(own.low, own.high)) }
}

fn distance_from_ideal(imperfection: Imperfection, Interval { low, high }: Interval) -> f64 {
    if imperfection == Imperfection::Acceleration {
        return 1.0 / low;
    }
    let ideal = imperfection.ideal();
    (ideal - low).max(high - ideal)
}

/// The round numbers from `least` to `most`, rising.
fn round_numbers(least: f64, most: f64) -> Vec<f64> {
    let in_decade =
        |exponent: i32| ROUND_NUMBERS.map(|digits| format!("{digits}e{exponent}").parse().expect("a number"));
    (-12..12).flat_map(in_decade).filter(|number| (least..=most).contains(number)).collect()
}
