//! The figures of docs/performance.md: `cargo bench`, or `cargo bench -- WORD` for the rows with that word.
//!
//! Everything runs on one thread, and is timed in CPU seconds. Each row is the best of three.

mod cases;

use cases::Work;
use cpu_time::ProcessTime;
use glassbot::controllers::summarise;
use glassbot::files::run_folder::RunFolder;
use glassbot::simulation::Random;
use glassbot::simulation::lanes::InstructionSet;
use glassbot::{LoadedExperiment, Result};

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Does the work once, and returns the steps that it simulated.
fn perform(work: Work, loaded: &LoadedExperiment) -> Result<u64> {
    let training = loaded.training()?;
    let (world, trials) = (&training.world, training.world.task.test.trials);
    Ok(match work {
        Work::WholeRun => {
            let folder = tempfile::tempdir().expect("there is a folder for temporary files");
            let result = RunFolder::open(folder.path())?.train(loaded, &training, Some(1), false, |_| true)?;
            result.steps + result.test.steps
        }
        Work::SideBySide(runs) => {
            let trained = training.train_side_by_side(&(1..=runs).collect::<Vec<_>>())?;
            trained.iter().map(|trained| trained.tally.spent.steps + trained.test.steps).sum()
        }
        Work::Eval => {
            let random = || training.species.express(&training.species.random(&mut Random::new(1, 0)));
            let controller = loaded.experiment.start_from.clone().unwrap_or_else(random);
            summarise(world, &controller, &world.test_trials(1), trials)?.steps
        }
    })
}

fn main() -> Result<()> {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let wanted = std::env::var("GLASSBOT_SIMD").ok();
    InstructionSet::available()
        .into_iter()
        .filter(|set| Some(set.name) == wanted.as_deref())
        .for_each(InstructionSet::force);
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool exists yet");
    println!(
        "| Work ({}) | Steps | CPU seconds | M steps a second |\n| --- | ---: | ---: | ---: |",
        InstructionSet::current().name
    );
    for case in cases::all().into_iter().filter(|case| case.name.contains(&word)) {
        let loaded = LoadedExperiment::load(case.task, &case.settings)?;
        let (mut steps, mut seconds) = (0, f64::INFINITY);
        for _ in 0..3 {
            let began = ProcessTime::now();
            steps = perform(case.work, &loaded)?;
            seconds = seconds.min(began.elapsed().as_secs_f64());
        }
        println!(
            "| {} | {:.1} M | {seconds:.3} | {:.1} |",
            case.name,
            steps as f64 / 1e6,
            steps as f64 / seconds / 1e6
        );
    }
    Ok(())
}
