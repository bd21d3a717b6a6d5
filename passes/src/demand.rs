//! What a view's meshes, paints and boxes may ask of the screen-space trace.

use specula_ecs::{Handle, Material, Mesh, MeshBatch, Paint, Reflective};

use crate::{ViewFrame, assets::factors::has_solid_parts};

/// The least and the most that some surfaces may have.
#[derive(Clone, Copy)]
pub(crate) struct Roughness {
    pub least: f32,
    pub most: f32,
}

impl Roughness {
    /// Of the layer that reflects. A texture may take it anywhere below its factor, and a shader anywhere at all.
    pub fn of_material(material: &Material) -> Self {
        let (coat, most) = (&material.clearcoat, material.roughness);
        let least = material.metallic_roughness_texture.map_or(most, |_| 0.0);
        match coat.strength {
            _ if material.shader.is_some() => Self { least: 0.0, most: 1.0 },
            0.0 => Self { least, most },
            _ => Self { least: least.min(coat.roughness_texture.map_or(coat.roughness, |_| 0.0)), most },
        }
    }

    /// What a view's paints give a surface, if any does.
    pub fn painted(view: &ViewFrame<'_>) -> Option<Self> {
        let batches = view.scene.frame.sweep::<Paint>().batches(view.index);
        batches.iter().filter_map(|batch| batch.key.roughness()).map(Self::exactly).reduce(Self::union)
    }

    /// Whether a surface of this material may be smooth enough to send rays.
    pub fn is_traced(self, material: &Material, max_roughness: f32) -> bool {
        !material.unlit && self.least < max_roughness
    }

    fn exactly(roughness: f32) -> Self {
        Self { least: roughness, most: roughness }
    }

    fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Demand {
    /// Of the opaque pixels that may trace.
    pub roughest: Option<f32>,
    /// Whether those do, or translucents in their own pass.
    pub pyramid: bool,
}

impl Demand {
    /// Three steps ask, and the answer walks every batch and box.
    pub fn of(view: &ViewFrame<'_>) -> Self {
        *view.demand.get_or_init(|| {
            let (frame, painted) = (view.scene.frame, Roughness::painted(view));
            let (meshes, boxes) = (frame.sweep::<Handle<Mesh>>(), frame.sweep::<Reflective>());
            let by_material =
                meshes.batches(view.index).iter().map(|batch| Self::of_batch(view, batch.key, painted));
            let by_box = boxes
                .instances(view.index)
                .iter()
                .map(|&number| Self { roughest: Some(boxes.record(number).roughness), pyramid: true });
            by_material.chain(by_box).fold(Self { roughest: None, pyramid: false }, |a, b| Self {
                roughest: a.roughest.into_iter().chain(b.roughest).reduce(f32::max),
                pyramid: a.pyramid || b.pyramid,
            })
        })
    }

    pub fn of_batch(view: &ViewFrame<'_>, batch: MeshBatch, painted: Option<Roughness>) -> Self {
        let (frame, limit) = (view.scene.frame, view.scene.settings.screen_space.max_roughness);
        let material = &view.scene.assets.material(batch).material;
        let roughness = painted.into_iter().fold(Roughness::of_material(material), Roughness::union);
        // A mirror is in its own view's list, though that view may see no mirror at all.
        let drawn = || view.mirror_images.is_some() || frame.mirrors_in(view.index).next().is_none();
        let answered = batch.mirror() && drawn() && frame.mirrors_suffice(view.index);
        let traces = !answered && roughness.is_traced(material, limit);
        Self { roughest: (traces && has_solid_parts(material)).then_some(roughness.most), pyramid: traces }
    }
}
