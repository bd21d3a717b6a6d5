//! The choice of vector instructions at run time.

use fearless_simd::Level;

/// A set of vector instructions that this processor has. The default is the widest.
///
/// Records are the same with every set, so a narrower one is of use only to benchmarks and tests.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// Every set that this processor has, from the widest.
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Level::new();
        let levels = cfg_select! {
            any(target_arch = "x86", target_arch = "x86_64") => [
                ("avx512", best.as_avx512().map(Level::Avx512)),
                ("avx2", best.as_avx2().map(Level::Avx2)),
                ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
                ("sse2", best.as_sse2().map(Level::Sse2)),
            ],
            target_arch = "aarch64" => [("neon", best.as_neon().map(Level::Neon))],
            all(target_arch = "wasm32", target_feature = "simd128") => [("simd128", Some(best))],
            _ => [("scalar", Some(best))],
        };
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? }))
    }

    /// The set's name in lower case, such as `avx2` or `neon`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::available().next().unwrap_or(Self { name: "scalar", level: Level::new() })
    }
}

impl PartialEq for InstructionSet {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
