//! Which vector instructions lane code runs on. The choice changes speed, never a result.

use fearless_simd::{Level, Simd};
use std::sync::RwLock;

static FORCED: RwLock<Option<InstructionSet>> = RwLock::new(None);

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    /// Its name for users, such as `avx2`.
    pub name: &'static str,
    /// What [`crate::on_lanes!`] dispatches on.
    pub level: Level,
}

impl InstructionSet {
    /// Those that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Simd::level)),
            ("avx2", best.as_avx2().map(Simd::level)),
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
            ("sse2", best.as_sse2().map(Simd::level)),
        ];
        #[cfg(target_arch = "aarch64")]
        let levels = [("neon", best.as_neon().map(Simd::level))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let levels = [("portable", Some(best))];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The one that was forced, or else the fastest.
    pub fn current() -> Self {
        FORCED.read().expect("nothing panics under this lock").unwrap_or_else(|| Self::available()[0])
    }

    /// Makes every world that this process compiles from now on use this set.
    pub fn force(self) {
        *FORCED.write().expect("nothing panics under this lock") = Some(self);
    }
}
