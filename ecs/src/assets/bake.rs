//! Baked probe lighting, and the `.probes` file format.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The prefiltered radiance and the visibility of every probe, loaded in place of baking.
#[derive(Clone, Debug, PartialEq)]
pub struct Bake {
    /// See [`Prefilter::resolution`](crate::Prefilter::resolution).
    pub resolution: u32,
    /// The positions of the probes that were baked.
    pub positions: Vec<Vec3>,
    /// The atlas, row by row, as little-endian RGBA half floats. A negative alpha is -1 over the distance to an occluder.
    pub texels: Vec<u8>,
    /// The factor that radiance was multiplied by to fit the half floats. Finite and positive.
    pub pre_exposure: f32,
}

/// The error of reading a `.probes` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum BakeError {
    #[error("it is not a bake of Specula's probes")]
    NotABake,
    #[error("it has format version {0}, and this release reads 1 to {VERSION}")]
    Version(u32),
    #[error("it is cut off, or has more than its header says")]
    Length,
    #[error("its pre-exposure is not finite and positive")]
    PreExposure,
}

const MAGIC: [u8; 8] = *b"SPECBAKE";

const VERSION: u32 = 3;

/// Followed by the pre-exposure (from version 2 on), the positions and the texels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    resolution: u32,
    probes: u64,
    texel_bytes: u64,
}

impl Bake {
    /// Checks that the texels can be scaled back to radiance.
    pub fn validate(&self) -> Result<(), BakeError> {
        let invertible = self.pre_exposure.is_normal() && self.pre_exposure > 0.0;
        if invertible { Ok(()) } else { Err(BakeError::PreExposure) }
    }

    /// The content of a `.probes` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (probes, texel_bytes) = (self.positions.len() as u64, self.texels.len() as u64);
        let header =
            Header { magic: MAGIC, version: VERSION, resolution: self.resolution, probes, texel_bytes };
        let positions = bytemuck::cast_slice(&self.positions);
        [bytemuck::bytes_of(&header), &self.pre_exposure.to_le_bytes(), positions, &self.texels].concat()
    }

    /// Reads a `.probes` file of this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BakeError> {
        let (header, rest) = bytes
            .split_at_checked(size_of::<Header>())
            .filter(|_| bytes.starts_with(&MAGIC))
            .ok_or(BakeError::NotABake)?;
        let Header { version, resolution, probes, texel_bytes, .. } = bytemuck::pod_read_unaligned(header);
        let (pre_exposure, rest) = match version {
            1 => (1.0, rest),
            2..=VERSION => {
                let (pre_exposure, rest) = rest.split_first_chunk().ok_or(BakeError::Length)?;
                (f32::from_le_bytes(*pre_exposure), rest)
            }
            _ => return Err(BakeError::Version(version)),
        };
        let parts = rest.split_at_checked((probes as usize).saturating_mul(size_of::<Vec3>()));
        let (positions, texels) =
            parts.filter(|(_, texels)| texels.len() as u64 == texel_bytes).ok_or(BakeError::Length)?;
        let positions = positions.chunks(size_of::<Vec3>()).map(bytemuck::pod_read_unaligned).collect();
        let bake = Self { resolution, positions, texels: texels.to_vec(), pre_exposure };
        bake.validate().map(|()| bake)
    }
}
