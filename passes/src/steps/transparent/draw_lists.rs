//! The draws of a view's transparent meshes, in the two passes of order-independent transparency.

use specula_ecs::{culling::Batch, geometry::Rect, records::MeshBatch};
use wgpu::Face;

use super::depth_complexity::DepthComplexity;
use crate::{
    assets::material_traits::MaterialTraits,
    draw::blend::TransparentDraw,
    frame::view::ViewFrame,
    meshes::{list::DrawList, variant::Variant},
};

pub(super) struct TransparentMeshes<'a, 'f> {
    pub view: &'a ViewFrame<'f>,
    pub complexity: &'a DepthComplexity,
}

impl<'f> TransparentMeshes<'_, 'f> {
    /// From front to back, so that most fragments find their list full and need no atomics.
    pub fn for_depths(&self, include: impl Fn(&MaterialTraits) -> bool) -> DrawList<'f> {
        let mut list = self.empty_list();
        for (batch, material) in self.batches().rev().filter(|(_, material)| include(material)) {
            let draw = TransparentDraw {
                transmissive: material.transmissive,
                film: material.film,
                ..Default::default()
            };
            list.push_ordered(batch.key, self.instances(batch).rev(), self.variant(batch.key, draw));
        }
        list
    }

    /// From back to front, which is the order of the tail.
    pub fn for_shading(&self, transmissive: bool) -> DrawList<'f> {
        let mut list = self.empty_list();
        for (batch, material) in self.batches().filter(|(_, material)| material.transmissive == transmissive)
        {
            let draw = TransparentDraw {
                transmissive,
                water: material.water,
                film: material.film,
                refracted: material.refracts,
                material_layers: material.coat_or_sheen,
                // By the material alone, so that all views share its pipelines.
                ssr: is_smooth(self.view, material),
            };
            let variant = self.variant(batch.key, draw);
            let bounds = self.view.scene.assets.bounds(batch.key);
            let has_far_side = bounds.is_some_and(|bounds| bounds.half_extents().min_element() > 0.0);
            let sides: &[_] = match variant.culled {
                None if has_far_side => &[Some(Face::Front), Some(Face::Back)],
                culled => &[culled],
            };
            for &culled in sides {
                list.push_ordered(batch.key, self.instances(batch), Variant { culled, ..variant });
            }
        }
        list
    }

    fn empty_list(&self) -> DrawList<'f> {
        let mut list = DrawList::new(self.view.scene.assets);
        list.begin_view(self.view.index, Rect { min: Default::default(), size: self.view.view.size });
        list
    }

    fn batches(&self) -> impl DoubleEndedIterator<Item = (&'f Batch<MeshBatch>, &'f MaterialTraits)> {
        let (frame, assets) = (self.view.scene.frame, self.view.scene.assets);
        frame.translucents(self.view.index).batches.iter().map(|batch| (batch, assets.material(batch.key)))
    }

    /// Each instance's record, and its `draw_order` in `specula::transparent_fragment`.
    fn instances(&self, batch: &Batch<MeshBatch>) -> impl DoubleEndedIterator<Item = (u32, u32)> + Clone {
        let records = &self.view.scene.frame.translucents(self.view.index).instances;
        let in_front = &self.complexity.refractors_in_front;
        batch.range().map(|rank| (records[rank], rank as u32 | in_front[rank] << 30))
    }

    fn variant(&self, batch: MeshBatch, draw: TransparentDraw) -> Variant {
        let material = self.view.scene.assets.material(batch);
        let variant = Variant::of(batch, material, self.view.view.flipped());
        // A volume's thickness accounts for its far side.
        let culled = variant.culled.or(material.volume.then_some(Face::Back));
        Variant { culled, transparent: Some(draw), ..variant }
    }
}

pub(super) fn is_smooth(view: &ViewFrame<'_>, material: &MaterialTraits) -> bool {
    material.roughness().is_some_and(|range| *range.start() < view.scene.settings.screen_space.max_roughness)
}
