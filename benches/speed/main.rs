//! The figures of docs/performance.md: `cargo bench --bench speed`, with `-- WORD` for the rows with that word.
//!
//! With `-- --python PATH`, a Python that has glassbot installed, each row is also timed through the
//! command line and through Python. Everything runs on one thread, and is timed in CPU seconds.

mod cases;
mod warehouse;
mod work;

use clap::Parser;
use cpu_time::ProcessTime;
use glassbot_simulation::lanes::InstructionSet;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A row is the best of this many repeats, or of fewer once they have taken this many seconds.
const REPEATS: usize = 3;
const ENOUGH_SECONDS: f64 = 1.0;

#[derive(Parser)]
struct Options {
    /// Time only the rows whose names have this in them
    #[arg(default_value = "")]
    word: String,
    /// The path of a Python that has glassbot installed
    #[arg(long, conflicts_with = "simd")]
    python: Option<PathBuf>,
    /// Leave each row's files in this folder, for a profiler
    #[arg(long)]
    keep: Option<PathBuf>,
    #[arg(long, env = "GLASSBOT_SIMD")]
    simd: Option<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> work::Result<()> {
    let options = Options::parse();
    let wanted = InstructionSet::available().into_iter().filter(|set| Some(set.name) == options.simd.as_deref());
    wanted.for_each(InstructionSet::force);
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let set = InstructionSet::current().name;
    println!("| Work ({set}) | M steps a second | Rust, ms | Command line, ms | Its MB | Python, ms |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for case in cases::all().into_iter().filter(|case| case.name.contains(&options.word)) {
        let scratch = tempfile::tempdir()?;
        let name = case.name.replace(|letter: char| !letter.is_alphanumeric(), "-");
        let folder = options.keep.as_deref().unwrap_or(scratch.path()).join(name);
        work::prepare(&case, &folder)?;
        let (mut steps, mut times) = (None, Vec::new());
        while times.len() < REPEATS && times.iter().sum::<f64>() < ENOUGH_SECONDS {
            let began = ProcessTime::now();
            steps = work::perform(case.work, &folder, &scratch.path().join(format!("out-{}", times.len())))?;
            times.push(began.elapsed().as_secs_f64());
        }
        let seconds = times.iter().copied().fold(f64::INFINITY, f64::min);
        let mut others = "| |".to_string();
        if let Some(python) = &options.python {
            let mut script = Command::new(std::path::absolute(python)?);
            script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/interfaces.py"));
            script.args([env!("CARGO_BIN_EXE_glassbot"), &format!("{:?}", case.work), &times.len().to_string()]);
            // NumPy's own threads would spin for a while after it is imported, on our clock.
            script.env("OPENBLAS_NUM_THREADS", "1");
            let output = script.current_dir(&folder).stderr(Stdio::inherit()).output()?;
            if !output.status.success() {
                return Err(format!("interfaces.py failed on `{}`", case.name).into());
            }
            others = String::from_utf8(output.stdout)?;
        }
        let rate = steps.map_or(String::new(), |steps| format!("{:.1}", steps as f64 / seconds / 1e6));
        println!("| {} | {rate} | {:.1} | {} |", case.name, seconds * 1e3, others.trim());
    }
    Ok(())
}
