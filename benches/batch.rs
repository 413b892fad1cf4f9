//! The Rust side of `python_speed.py batch`: the engine alone scores the same nets, on one thread.
//!
//!     cargo bench --bench batch -- NETS.f32 SCORES.f32
//!
//! Both files are bare little-endian floats. It prints the seconds that the fastest repeat took.

use glassbot::LoadedExperiment;
use glassbot_controllers::net::NetBatch;
use glassbot_simulation::{Rollout, World, run};
use std::time::Instant;

const REPEATS: usize = 300;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [nets, scores] = &paths[..] else {
        println!("benches/python_speed.py runs this one.");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let parameters: Vec<f32> = std::fs::read(nets)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let task = LoadedExperiment::load("kheperax", &[])?;
    let world = &World::new(task.experiment.task.clone())?;
    let design = task.experiment.controller.design(&world.task.robot)?.ok_or("the task has no net")?;
    let (trials, mut fastest, mut outcomes) = (&world.training_trials(1), f64::INFINITY, Vec::new());
    for _ in 0..REPEATS {
        let began = Instant::now();
        let batch = &NetBatch::new(&design, parameters.chunks(design.parameter_count()));
        outcomes = run(Rollout { world, batch, trials }, 0..1)?.trials;
        fastest = fastest.min(began.elapsed().as_secs_f64());
    }
    let values = outcomes.iter().flat_map(|it| [it.score, it.position[0], it.position[1]]);
    std::fs::write(scores, values.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())?;
    println!("{fastest}");
    Ok(())
}
