//! How every pass draws meshes.

use specula_ecs::{Handle, Material, Mesh, MeshBatch};
use specula_framegraph::{PassBuilder, Pipeline, Raster};
use wgpu::{Face, FrontFace};

use crate::{Scene, Visible, assets::VERTEX_BUFFERS};

/// What one draw needs of its pipeline.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Variant {
    pub clockwise: bool,
    pub both_sides: bool,
    pub color_texture: bool,
    pub other_textures: bool,
    pub masked: bool,
    pub depth_only: bool,
}

impl Variant {
    fn apply(self, pipeline: &mut Pipeline) {
        pipeline.vertex_buffers = VERTEX_BUFFERS;
        pipeline.primitive.front_face = if self.clockwise { FrontFace::Cw } else { FrontFace::Ccw };
        pipeline.primitive.cull_mode = (!self.both_sides).then_some(Face::Back);
        pipeline.depth_only = self.depth_only;
        pipeline.set_constant("COLOR_TEXTURE", self.color_texture);
        pipeline.set_constant("OTHER_TEXTURES", self.other_textures);
        pipeline.set_constant("MASKED", self.masked);
    }
}

/// One instanced draw for each batch.
pub(super) fn draw_meshes<'f>(
    pass: PassBuilder<'_, 'f, Raster>,
    scene: &Scene<'f>,
    meshes: &Visible<'f, Handle<Mesh>>,
    variant: impl Fn(MeshBatch, &Material) -> Variant + 'f,
) {
    let (assets, batches) = (scene.assets, meshes.batches);
    scene.screens.iter().copied().fold(pass.with(meshes), PassBuilder::samples).record(move |draws| {
        let mut current = None;
        for batch in batches {
            let (mesh, material) = (assets.mesh(batch.key), assets.material(batch.key));
            let wanted = variant(batch.key, &material.material);
            if current.replace(wanted) != Some(wanted) {
                draws.set_pipeline(|pipeline| wanted.apply(pipeline));
            }
            draws.set_bind_group(1, &material.bindings, &[]);
            draws.set_vertex_buffer(0, mesh.vertices.slice(..));
            draws.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            draws.draw_indexed(0..mesh.index_count, 0, batch.instances.clone());
        }
    });
}
