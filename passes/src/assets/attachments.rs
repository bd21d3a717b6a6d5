//! The G-buffer attachments that a mesh needs. Most need two of the four, which halves their bandwidth.

use glam::Vec3;
use specula_ecs::{Material, records::MeshBatch};

/// A prefix of the G-buffer's attachments. A mesh that writes only those relies on the others' clear values.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Attachments {
    /// Albedo and normal.
    Plain = 2,
    /// Tags too, for a normal map, a mirror, layers, a reflectance or an ambient light.
    Tagged = 3,
    /// Emission and occlusion too.
    #[default]
    All = 4,
}

impl Attachments {
    pub fn of_material(material: &Material) -> Self {
        let emits = material.unlit || material.emissive != Vec3::ZERO;
        match material.normal_texture {
            _ if emits || material.occlusion_texture.is_some() || material.shader.is_some() => Self::All,
            Some(_) => Self::Tagged,
            None => Self::Plain,
        }
    }

    /// A tint may add emission.
    pub fn of_batch(batch: MeshBatch) -> Self {
        if batch.tinted() { Self::All } else { Self::tagged_if(batch.mirror()) }
    }

    /// Lines and points may be unlit.
    pub fn of_topology(topology: wgpu::PrimitiveTopology) -> Self {
        if topology.is_triangles() { Self::Plain } else { Self::All }
    }

    pub fn tagged_if(condition: bool) -> Self {
        if condition { Self::Tagged } else { Self::Plain }
    }

    /// A bit for each attachment that is left out.
    pub fn unwritten(self) -> u8 {
        0b1111 & (u8::MAX << self as u8)
    }
}
