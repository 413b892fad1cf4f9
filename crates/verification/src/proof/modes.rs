//! The discrete part of the closed loop, as a graph. A mode is all that the next step depends on but the pose: the
//! controller's memory, the commands on their way to the wheels, and whether a reading may drop out.
//!
//! Each mode also has bounds on the wheels' speeds, which are the least fixed point over the graph.

use super::creep::Creep;
use super::interval::{hull, magnitude, widened};
use super::motors::Speeds;
use super::moves::MoveBounds;
use super::plant::{Aim, Drive, Plant};
use crate::limits::{Limits, Stop};
use crate::rules::{Rules, Transition};
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeSet;

const MAX_LINKS: usize = 200_000;
/// The steps for which a command has been held are counted at most this far.
const MOST_HELD: u16 = 24;
/// Bounds on speeds are rounded outward to this share of the top speed, so that their fixed point is reached.
const SPEED_STEP: f64 = 1.0 / 1024.0;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Mode {
    /// A place in [`Rules::memories`].
    pub memory: usize,
    /// Sensors drop out only in every second step.
    pub may_drop_out: bool,
    /// The whole steps by which commands are late.
    delay: usize,
    /// The latest commands, newest first, as places in [`Rules::commands`]. Before the first there are none.
    past: Vec<Option<usize>>,
    /// For how many more steps the newest command has been given, until the motors have settled.
    held: u16,
    /// The side to which the robot spins, while it has creep that is not part of its position yet.
    pub creeping: Option<i8>,
}

/// One step from mode to mode.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    /// A place in [`Rules::choices`].
    pub choice: usize,
    /// A place in [`Modes::arrivals`].
    pub arrival: usize,
}

/// A move, and the mode that it ends in. Links that share one are moved together.
pub struct Arrival {
    pub bounds: MoveBounds,
    pub to: usize,
    pub links: Vec<Link>,
}

/// The graph. Its last mode is that of a robot that has halted for good, and no link leaves it.
pub struct Modes {
    /// All but the last.
    pub modes: IndexSet<Mode>,
    /// A trial begins in one of the first this many.
    pub first_count: usize,
    pub arrivals: Vec<Arrival>,
    /// For each mode, the links that leave it.
    pub links_from: Vec<Vec<Link>>,
    /// For each mode, the arrivals that end in it.
    pub arrivals_at: Vec<Vec<usize>>,
    pub creep: Option<Creep>,
}

/// A link before the wheels' speeds are known.
struct Step {
    choice: usize,
    to: usize,
    /// The mean command that reaches the motors.
    target: Speeds,
}

impl Modes {
    /// `drops_out` says whether a dropout can change the controller's choice, and `sums_creep` whether to use
    /// [`Creep`] where it applies.
    pub fn new(
        plant: &Plant,
        rules: &Rules,
        drops_out: bool,
        sums_creep: bool,
        length_margin: f64,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        let (robot, [x0, y0, x1, y1]) = (&plant.robot, plant.arena.bounds);
        let diagonal = libm::hypot(x1 - x0, y1 - y0);
        // A robot that gets no more commands rolls to rest in one link, unless its steps to a zone are counted.
        let halts = !matches!(plant.aim, Aim::Reach(..));
        let drive = &robot.drive;
        let wanted: Vec<Speeds> = rules.commands.iter().map(|&commands| drive.wanted(commands)).collect();
        let bounds_of = |mean: Speeds| MoveBounds::new(drive, mean, diagonal, length_margin);
        // With motors that lag, a step's move is known only once the speeds are.
        let steady = |&speeds: &Speeds| bounds_of(drive.target(&vec![speeds; drive.latency_steps() + 1]));
        let steady_moves: Vec<MoveBounds> = wanted.iter().filter(|_| drive.responses.is_none()).map(steady).collect();
        let creep = Creep::of(&steady_moves, robot.radius, length_margin).filter(|_| sums_creep);
        let side_of = |target: Speeds| creep?.side_of(&bounds_of(target));
        let (modes, first_count, steps) = explore(drive, rules, &wanted, drops_out, side_of, limits)?;
        let speeds = bound_speeds(drive, &wanted, first_count, &steps, limits)?;
        let is_stop = |commands: usize| wanted[commands] == [[0.0; 2]; 2];
        let has_halted = halted_memories(rules, is_stop);

        let halted = modes.len();
        let mut arrivals: IndexMap<(usize, bool, [u64; 4]), Arrival> = IndexMap::new();
        let mut links_from = vec![Vec::new(); halted + 1];
        for (from, mode) in modes.iter().enumerate() {
            let is_halting = halts && has_halted[mode.memory] && mode.past.iter().all(|past| past.is_none_or(is_stop));
            let coasting = if is_halting { MoveBounds::coasting(drive, speeds[from], length_margin) } else { None };
            for &Step { choice, to, target } in &steps[from] {
                let [mean, _] = drive.respond(speeds[from], target);
                let (to, key, mut bounds) = match coasting {
                    Some(bounds) => (halted, speeds[from], bounds),
                    None => (to, mean, bounds_of(mean)),
                };
                let creeps = modes.get_index(to).is_some_and(|next| next.creeping.is_some());
                let owes = creeps || mode.creeping.is_some();
                if let Some(creep) = creep.filter(|_| owes) {
                    (bounds.owed, bounds.sectors) = (creep.distance, creeps.then_some(creep.sectors));
                }
                let entry =
                    arrivals.entry((to, owes, std::array::from_fn(|index| key.as_flattened()[index].to_bits())));
                let link = Link { from, choice, arrival: entry.index() };
                entry.or_insert(Arrival { bounds, to, links: Vec::new() }).links.push(link);
                links_from[from].push(link);
            }
        }
        let mut arrivals_at = vec![Vec::new(); halted + 1];
        for (index, arrival) in arrivals.values().enumerate() {
            arrivals_at[arrival.to].push(index);
        }
        Ok(Self { modes, first_count, arrivals: arrivals.into_values().collect(), links_from, arrivals_at, creep })
    }

    pub fn count(&self) -> usize {
        self.links_from.len()
    }

    /// Whether some readings make the robot halt for good.
    pub fn can_halt(&self) -> bool {
        !self.arrivals_at[self.modes.len()].is_empty()
    }
}

/// The modes, how many of them are first modes, and the steps from each.
type Explored = (IndexSet<Mode>, usize, Vec<Vec<Step>>);

/// Finds every mode that some series of readings leads to.
fn explore(
    drive: &Drive,
    rules: &Rules,
    wanted: &[Speeds],
    drops_out: bool,
    creeping_side_of: impl Fn(Speeds) -> Option<i8>,
    limits: &Limits,
) -> Result<Explored, Stop> {
    let top = magnitude(hull(wanted.iter().flatten().flatten().copied()));
    let settling = drive.settling_steps(top, MOST_HELD);
    let mut modes = IndexSet::new();
    for delay in 0..=drive.delay {
        let remembered = (delay + drive.latency_steps()).max(usize::from(drive.responses.is_some()));
        for may_drop_out in [false, drops_out] {
            modes.insert(Mode {
                memory: 0,
                may_drop_out,
                delay,
                past: vec![None; remembered],
                held: 0,
                creeping: None,
            });
        }
    }
    let first_count = modes.len();
    let mut steps: Vec<Vec<Step>> = Vec::new();
    let mut count = 0;
    while let Some(mode) = modes.get_index(steps.len()).cloned() {
        let step = |&Transition { choice, to }: &Transition| {
            let commands = Some(rules.choices[choice].commands);
            let mut past = [&[commands], &mode.past[..]].concat();
            let in_play = past[mode.delay..][..=drive.latency_steps()].iter();
            let in_play: Vec<Speeds> = in_play.map(|past| past.map_or([[0.0; 2]; 2], |it| wanted[it])).collect();
            past.pop();
            let most_held = if settling == 0 { 0 } else { settling + mode.past.len() as u16 - 1 };
            let held = if mode.past.first() == Some(&commands) { (mode.held + 1).min(most_held) } else { 0 };
            let target = drive.target(&in_play);
            let creeping = creeping_side_of(target).filter(|&side| mode.creeping != Some(-side));
            let next = Mode { memory: to, may_drop_out: drops_out && !mode.may_drop_out, past, held, creeping, ..mode };
            Step { choice, to: modes.insert_full(next).0, target }
        };
        steps.push(rules.transitions[mode.memory].iter().map(step).collect());
        count += rules.transitions[mode.memory].len();
        if count > MAX_LINKS {
            return Err(Stop::TooManyRules);
        }
    }
    limits.check_time()?;
    Ok((modes, first_count, steps))
}

/// For each mode, bounds on the wheels' speeds at the beginning of its step. A trial begins at rest.
fn bound_speeds(
    drive: &Drive,
    wanted: &[Speeds],
    first_count: usize,
    steps: &[Vec<Step>],
    limits: &Limits,
) -> Result<Vec<Speeds>, Stop> {
    if drive.responses.is_none() {
        return Ok(vec![[[0.0; 2]; 2]; steps.len()]);
    }
    // A wheel's speed is a weighted mean of 0 and its commands.
    let ranges = [0, 1].map(|wheel| hull(wanted.iter().flat_map(|speeds| speeds[wheel]).chain([0.0])));
    let unit = (SPEED_STEP * magnitude(ranges[0]).max(magnitude(ranges[1]))).max(f64::MIN_POSITIVE);
    let mut speeds = vec![[hull([]); 2]; steps.len()];
    speeds[..first_count].fill([[0.0; 2]; 2]);
    let mut worklist: BTreeSet<usize> = (0..first_count).collect();
    while let Some(from) = worklist.pop_last() {
        for &Step { to, target, .. } in &steps[from] {
            let [_, after] = drive.respond(speeds[from], target);
            let joined = [0, 1].map(|wheel| {
                let ([low, high], [least, most]) = (after[wheel], widened(ranges[wheel], unit));
                let [low, high] = [((low / unit).floor() * unit).max(least), ((high / unit).ceil() * unit).min(most)];
                [low.min(speeds[to][wheel][0]), high.max(speeds[to][wheel][1])]
            });
            if std::mem::replace(&mut speeds[to], joined) != joined {
                worklist.insert(to);
            }
        }
        limits.check_deadline()?;
    }
    Ok(speeds)
}

/// For each memory, whether every command from then on is a stop.
fn halted_memories(rules: &Rules, is_stop: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut earlier = vec![Vec::new(); rules.memories.len()];
    let mut moving = Vec::new();
    for (from, transitions) in rules.transitions.iter().enumerate() {
        for &Transition { choice, to } in transitions {
            earlier[to].push(from);
            moving.extend((!is_stop(rules.choices[choice].commands)).then_some(from));
        }
    }
    let mut has_halted = vec![true; rules.memories.len()];
    while let Some(memory) = moving.pop() {
        if std::mem::take(&mut has_halted[memory]) {
            moving.extend(&earlier[memory]);
        }
    }
    has_halted
}
