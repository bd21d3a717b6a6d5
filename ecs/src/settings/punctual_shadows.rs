//! The budget of the shadow maps of point and spot lights.

/// One camera's budget for the shadow maps of punctual lights. It is spent by screen coverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShadowBudget {
    /// The maximum number of lights with shadows.
    #[doc(alias = "lights")]
    pub lamps: u32,
    /// The largest side of one map, rounded down to a power of two from 64.
    pub texels: u32,
    /// The largest side of the shadow atlas, rounded down to a power of two from 64 to 8192.
    pub atlas: u32,
}

impl Default for ShadowBudget {
    fn default() -> Self {
        Self { lamps: 128, texels: 1024, atlas: 4096 }
    }
}
