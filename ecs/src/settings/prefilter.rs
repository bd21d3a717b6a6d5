//! The settings of environment map prefiltering.

/// The prefiltering of an environment map for image-based lighting, with a mip for each roughness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefilter {
    /// The side of each face of the cube map: a power of two from 32 to 1024.
    pub resolution: u32,
    /// Scales the number of samples for each texel. From 4 to 256.
    pub samples: u32,
}
