//! Searched evidence: starts from which a controller crashes, gets stuck or scores least.

use super::{Errors, Limits};
use glassbot_controllers::{Controller, evaluate, trace};
use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::{Contact, StartRule};
use glassbot_simulation::{Block, Crew, Invalid, Outcome, Random, Start, Starts, Task, Trace, Trials, World};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

/// `eval`'s default seed. A finding is trial 0 of this seed, so it replays with the same noise.
pub const REPLAY_SEED: u64 = 1;
/// A batch of full-length trials has about this many steps.
const BATCH_STEPS: usize = 1_000_000;
const BLOCK_LANES: usize = 128;
const ROUNDS: usize = 4;
/// Each round varies this many of the worst starts.
const PARENTS: usize = 16;
/// A fatter robot crashes where the real one comes close. These are the shares of the clearance that it gains.
const SWELLINGS: [f64; 6] = [0.8, 0.55, 0.35, 0.2, 0.08, 0.0];
const SHORT_TRIALS: usize = 4096;
const SHORT_STEPS: u32 = 64;
/// Trials longer than this are not traced.
const TRACED_STEPS: u32 = 100_000;

/// A start, and how its trial went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub x: f64,
    pub y: f64,
    pub heading_deg: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light_x: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light_y: Option<f64>,
    /// Given if the task has several arenas or layouts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<usize>,
    pub steps: u32,
    pub score: f64,
    pub crashed: bool,
}

impl Finding {
    pub fn start(&self) -> Start {
        let light = self.light_x.zip(self.light_y).map(Into::into);
        Start { light, scene: self.layout, ..Start::at([self.x, self.y, self.heading_deg]) }
    }

    /// The series whose trial 0 this is.
    pub fn trials(&self) -> Trials {
        replay_of(self.start())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Searched {
    pub trials: u64,
    /// The lowest score that was found.
    pub worst: Finding,
    /// A trial that failed without a crash, and spent its second half within a body's width of one spot.
    pub stuck: Option<Finding>,
}

fn replay_of(start: Start) -> Trials {
    Trials::fresh(REPLAY_SEED, Starts::Given([start].into()))
}

/// Runs each start as trial 0, so that all of them meet the very noise that a replay will.
fn run_each_alone(world: &World, crew: &dyn Crew, starts: &[Start]) -> Result<Vec<Outcome>, Invalid> {
    let width = crew.row(0).len();
    let mut block = Block::new(world, starts.len(), width);
    for (lane, &start) in starts.iter().enumerate() {
        block.reset(lane, &replay_of(start), 0)?;
        block.seat(lane, crew, 0);
    }
    let (mut running, mut outcomes) = (Vec::from_iter(0..starts.len()), vec![Outcome::default(); starts.len()]);
    while !running.is_empty() {
        block.sense();
        block.decide(crew);
        block.act();
        if !block.ended().is_empty() {
            let ended = block.ended().to_vec();
            for (&lane, outcome) in ended.iter().zip(block.outcomes(&ended)?.trials).rev() {
                outcomes[running.swap_remove(lane)] = outcome;
                block.close_lane(lane, width);
            }
        }
    }
    Ok(outcomes)
}

fn distance(a: [f32; 2], b: [f32; 2]) -> f64 {
    (Point::from(a.map(f64::from)) - Point::from(b.map(f64::from))).length()
}

pub struct Hunter<'a> {
    pub world: &'a World,
    pub controller: &'a Controller,
    pub seed: u64,
    /// Starts keep the body this far from the walls.
    pub clearance: f64,
    pub tried: Cell<u64>,
    no_start: Vec<Solids>,
}

impl<'a> Hunter<'a> {
    pub fn new(world: &'a World, controller: &'a Controller, seed: u64) -> Self {
        let no_start = world.scenes.iter().map(|it| Solids::new(it.arena.bounds, &it.arena.no_start)).collect();
        Self { world, controller, seed, clearance: world.task.test.clearance, tried: Cell::new(0), no_start }
    }

    /// Trials from all over the start set.
    pub fn anywhere(&self) -> Trials {
        Trials::fresh(self.seed, Starts::Rule { rule: StartRule::Anywhere, clearance: self.clearance })
    }

    pub fn is_start(&self, start: &Start) -> bool {
        let (at, scene) = (Point::new(start.x, start.y), start.scene.unwrap_or(0));
        self.world.scenes[scene].solids.has_room(at, self.world.task.robot.radius + self.clearance)
            && self.no_start[scene].has_room(at, 0.0)
    }

    /// How many full-length trials to run between looks at the clock.
    pub fn batch(&self) -> usize {
        let steps = self.world.scenes.iter().map(|scene| scene.arena.steps as usize).fold(1, usize::max);
        (BATCH_STEPS / steps).clamp(PARENTS, 1024)
    }

    fn draw(&self, count: usize) -> Result<Vec<Start>, Invalid> {
        // Counted down from the end, so these are not the trials that were sampled.
        (0..count as u64).map(|trial| self.world.start_of(&self.anywhere(), u64::MAX - trial)).collect()
    }

    fn run(&self, world: &World, starts: &[Start]) -> Result<Vec<Outcome>, Invalid> {
        self.tried.set(self.tried.get() + starts.len() as u64);
        let crew = &*self.controller.crew();
        let blocks: Vec<_> = starts.par_chunks(BLOCK_LANES).map(|starts| run_each_alone(world, crew, starts)).collect();
        Ok(blocks.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn world_with(&self, change: impl Fn(&mut Task)) -> Result<World, Invalid> {
        let mut task = self.world.task.clone();
        task.arenas.iter_mut().for_each(|arena| arena.starts.clear());
        change(&mut task);
        World::new(task)
    }

    /// Runs one start through the same calls as `eval --starts`.
    fn replay(&self, start: Start) -> Result<Finding, Invalid> {
        let light = start.light.or(self.world.start_of(&replay_of(start), 0)?.light);
        let (controller, trials) = (std::slice::from_ref(self.controller), replay_of(Start { light, ..start }));
        let Outcome { steps, score, crashed, .. } = evaluate(self.world, controller, &trials, 0..1)?.trials[0];
        let Start { x, y, heading_deg, scene, .. } = start;
        let [light_x, light_y] = [0, 1].map(|axis| light.map(|light| light[axis]));
        let layout = scene.filter(|_| self.world.scenes.len() > 1);
        Ok(Finding { x, y, heading_deg, light_x, light_y, layout, steps, score: score.into(), crashed })
    }

    /// The same finding with as few decimals as keep it one.
    fn rounded(&self, found: Finding, is_kept: impl Fn(&Finding) -> bool) -> Result<Finding, Invalid> {
        for decimals in 2..8 {
            let round =
                |value: f64, decimals: u32| (value * 10u32.pow(decimals) as f64).round() / 10u32.pow(decimals) as f64;
            let [x, y] = [found.x, found.y].map(|value| round(value, decimals));
            let start = Start { x, y, heading_deg: round(found.heading_deg, decimals - 2), ..found.start() };
            if let Some(shorter) = self.is_start(&start).then(|| self.replay(start)).transpose()?.filter(&is_kept) {
                return Ok(shorter);
            }
        }
        Ok(found)
    }

    /// Starts near the parents, some very near and some a body's width away.
    fn vary(&self, parents: &[Start], count: usize, random: &mut Random) -> Vec<Start> {
        let child = |_| {
            let (parent, size) = (*random.pick(parents), libm::exp2(random.between(-7.0, 0.0)));
            let [x, y] = [parent.x, parent.y].map(|it| it + random.around_zero(size * self.world.task.robot.radius));
            Start {
                x,
                y,
                heading_deg: (parent.heading_deg + random.around_zero(size * 45.0)).rem_euclid(360.0),
                ..parent
            }
        };
        (0..4 * count).map(child).filter(|start| self.is_start(start)).take(count).collect()
    }

    /// The quickest crash from these starts that replays.
    pub fn crash_among(&self, starts: &[Start], limits: &Limits) -> Result<Option<Finding>, Invalid> {
        let starts: Vec<Start> = starts.iter().copied().filter(|start| self.is_start(start)).collect();
        for batch in starts.chunks(self.batch()) {
            let outcomes = self.run(self.world, batch)?;
            let quickest = outcomes.iter().zip(batch).filter(|it| it.0.crashed).min_by_key(|it| it.0.steps);
            if let Some(found) = quickest.map(|it| self.replay(*it.1)).transpose()?.filter(|it| it.crashed) {
                return self.rounded(found, |it| it.crashed && it.steps <= found.steps).map(Some);
            }
            if !limits.has_time() {
                break;
            }
        }
        Ok(None)
    }

    /// The starts that come closest to a wall. The robot begins fat, and slims while some start still crashes it.
    pub fn hunt_near_misses(&self, limits: &Limits) -> Result<Vec<Start>, Invalid> {
        let (mut random, mut closest) = (Random::new(self.seed, 1), Vec::new());
        let mut starts = self.draw(SHORT_TRIALS)?;
        for swelling in SWELLINGS.into_iter().take_while(|_| limits.has_time()) {
            let world = self.world_with(|task| {
                task.robot.radius += swelling * self.clearance;
                task.trial.contact = Contact::End;
                task.arenas.iter_mut().for_each(|arena| arena.steps = arena.steps.min(SHORT_STEPS));
            })?;
            let outcomes = self.run(&world, &starts)?;
            let crashed: Vec<Start> = starts.iter().zip(outcomes).filter(|it| it.1.crashed).map(|it| *it.0).collect();
            if crashed.is_empty() {
                break;
            }
            closest = crashed;
            starts = [self.vary(&closest, SHORT_TRIALS / 2, &mut random), closest.clone()].concat();
            starts.truncate(SHORT_TRIALS);
        }
        closest.truncate(self.batch());
        Ok(closest)
    }

    /// Whether a robot whose gains are off by no more than the errors crashes. No proof can then allow for them.
    pub fn crashes_within(&self, errors: Errors, limits: &Limits) -> Result<bool, Invalid> {
        if errors == Errors::default() {
            return Ok(false);
        }
        let world = self.world_with(|task| errors.add_to(&mut task.robot.spread))?;
        let hunter = Hunter::new(&world, self.controller, self.seed);
        let trials =
            evaluate(&world, std::slice::from_ref(self.controller), &self.anywhere(), 0..4 * self.batch() as u64)?;
        Ok(trials.trials.iter().any(|it| it.crashed)
            || hunter.crash_among(&hunter.hunt_near_misses(limits)?, limits)?.is_some())
    }

    /// Breeds starts for a low score. Those that crash on the way are added to `crashes`.
    pub fn hunt_worst(&self, crashes: &mut Vec<Start>, limits: &Limits) -> Result<Searched, Invalid> {
        let mut random = Random::new(self.seed, 2);
        let (mut starts, mut tried) = (self.draw(self.batch())?, Vec::new());
        for _ in 0..=ROUNDS {
            tried.extend(starts.iter().copied().zip(self.run(self.world, &starts)?));
            tried.sort_by(|a, b| a.1.score.total_cmp(&b.1.score));
            let parents: Vec<Start> = tried.iter().take(PARENTS).map(|it| it.0).collect();
            starts = self.vary(&parents, self.batch() / 4, &mut random);
            if starts.is_empty() || !limits.has_time() {
                break;
            }
        }
        crashes.extend(tried.iter().filter(|it| it.1.crashed).take(PARENTS).map(|it| it.0));
        let worst = self.replay(tried[0].0)?;
        let worst = self
            .rounded(worst, |it| it.crashed == worst.crashed && it.score <= worst.score + 1e-4 * worst.score.abs())?;
        let stuck = if limits.has_time() { self.stuck_among(tried)? } else { None };
        Ok(Searched { trials: self.tried.get(), worst, stuck })
    }

    fn stuck_among(&self, mut tried: Vec<(Start, Outcome)>) -> Result<Option<Finding>, Invalid> {
        let is_futile = |it: &Outcome| !it.crashed && !it.success && it.steps == it.max_steps;
        tried.retain(|(_, outcome)| is_futile(outcome) && outcome.steps <= TRACED_STEPS);
        if tried.is_empty() {
            return Ok(None);
        }
        // Only a trial that ends near where it was half way through is worth tracing.
        let starts: Vec<Start> = tried.iter().map(|it| it.0).collect();
        let halved = self.world_with(|task| task.arenas.iter_mut().for_each(|it| it.steps = it.steps.div_ceil(2)))?;
        let moved =
            |(half_way, whole): (Outcome, &(Start, Outcome))| (distance(half_way.position, whole.1.position), whole.0);
        let mut moves: Vec<(f64, Start)> = self.run(&halved, &starts)?.into_iter().zip(&tried).map(moved).collect();
        moves.sort_by(|a, b| a.0.total_cmp(&b.0));
        let width = 2.0 * self.world.task.robot.radius;
        let is_stuck = |found: &Finding| {
            let paths = trace(self.world, self.controller, &found.trials(), 0..1).unwrap_or_default();
            paths.iter().any(|Trace { steps, outcome, .. }| {
                let mut late = steps[steps.len() / 2..].iter().map(|step| [step.pose[0] as f32, step.pose[1] as f32]);
                is_futile(outcome) && late.all(|at| distance(at, outcome.position) <= width)
            })
        };
        for &(_, start) in moves.iter().take(PARENTS).filter(|it| it.0 <= width) {
            let found = self.replay(start)?;
            if is_stuck(&found) {
                return self.rounded(found, is_stuck).map(Some);
            }
        }
        Ok(None)
    }
}
