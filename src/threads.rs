//! The threads and the instruction set that work runs on. Neither changes a result.

use crate::{Error, Result};
use glassbot_simulation::lanes::InstructionSet;
use glassbot_simulation::validation::{unknown, within};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool of this many threads, or of one for each core. Commands use the pool that they are called in.
pub fn thread_pool(threads: Option<usize>) -> Result<ThreadPool> {
    within("threads", threads.unwrap_or(1), 1..=4096).map_err(Error::of_option)?;
    let builder = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(8 << 20);
    builder.build().map_err(|cause| Error::NoThreads(cause.to_string()))
}

/// Makes every task that is compiled from now on use `avx512`, `avx2`, `sse4.2`, `sse2` or `neon`.
pub fn force_instruction_set(name: &str) -> Result<()> {
    let available = InstructionSet::available();
    let Some(set) = available.iter().find(|set| set.name == name) else {
        let names = available.iter().map(|set| set.name);
        return Err(Error::bad_option("simd", unknown("instruction set for this processor", name, names)));
    };
    set.force();
    Ok(())
}
