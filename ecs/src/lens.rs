//! Effects of the whole picture, which are off until they are asked for.

/// Darkens the light of the sky and of probes where nearby things hide it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmbientOcclusion {
    /// How far a thing casts it, in metres. It fades over the outer half.
    pub radius: f32,
    /// The power that the open share of the sky is raised to. 1 is the true share.
    pub strength: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: 1.0, strength: 1.0 }
    }
}

/// Blurs what is out of focus. Distances are in metres along the camera's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOfField {
    /// The middle of what is sharp.
    pub focus: f32,
    /// All within this of the focus is sharp, and the blur is full at twice this.
    pub range: f32,
    /// The radius of the full blur, as a share of the picture's height, up to 0.1.
    pub strength: f32,
}

impl Default for DepthOfField {
    fn default() -> Self {
        Self { focus: 5.0, range: 2.0, strength: 0.01 }
    }
}

/// Scatters a share of all light into a glow, and adds none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// That share, from 0 to 1.
    pub strength: f32,
    /// About how far the widest of it goes, as a share of the picture's height, up to 1.
    pub radius: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { strength: 0.1, radius: 0.1 }
    }
}
