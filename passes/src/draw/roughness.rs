//! The roughness that a batch of meshes can have, which decides whether it needs SSR.

use std::ops::RangeInclusive;

use specula_ecs::{Material, records::MeshBatch};

use crate::frame::view::ViewFrame;

/// The roughness range of a material's smoothest layer, or `None` if it is unlit.
/// A texture may lower it to 0, and a surface shader may make it anything.
pub(crate) fn of_material(material: &Material) -> Option<RangeInclusive<f32>> {
    let (coat, most) = (&material.clearcoat, material.roughness);
    let least = material.metallic_roughness_texture.map_or(most, |_| 0.0);
    (!material.unlit).then(|| match coat.strength {
        _ if material.shader.is_some() => 0.0..=1.0,
        0.0 => least..=most,
        _ => least.min(coat.roughness_texture.map_or(coat.roughness, |_| 0.0))..=most,
    })
}

/// Whether planar mirrors give all of a batch its reflection, so that it needs no SSR.
/// `mirrors_drawn` is whether the view has their images.
pub(crate) fn is_mirrored(view: &ViewFrame<'_>, batch: MeshBatch, mirrors_drawn: bool) -> bool {
    let frame = view.scene.frame;
    // A mirror passes the culling of its own view, which may see no mirror at all.
    batch.mirror()
        && frame.mirrors_are_covered(view.index)
        && (mirrors_drawn || frame.mirrors_in(view.index).next().is_none())
}
