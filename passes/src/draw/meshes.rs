//! How every pass draws meshes.

use std::borrow::Cow;

use specula_ecs::{
    Handle, Material, Mesh, SurfaceShader, culling::Batch, geometry::Rect, records::MeshBatch,
};
use specula_framegraph::{PassBuilder, Pipeline, Raster};
use wgpu::{Face, PrimitiveTopology};

use super::blend::TransparentDraw;
use crate::{
    assets::{VERTEX_BUFFERS, attachments::Attachments, factors::has_opaque_parts},
    frame::scene::{Scene, Visible},
};

/// How a batch is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Variant {
    pub flipped: bool,
    pub culled: Option<Face>,
    pub color_texture: bool,
    pub other_textures: bool,
    pub masked: bool,
    pub depth_only: bool,
    pub attachments: Attachments,
    pub transparent: Option<TransparentDraw>,
    pub shader: Option<Handle<SurfaceShader>>,
}

impl Variant {
    pub fn of(batch: MeshBatch, material: &Material, flipped_view: bool) -> Self {
        Self {
            flipped: batch.flipped() != flipped_view,
            culled: (!material.double_sided).then_some(Face::Back),
            color_texture: material.color_texture.is_some(),
            other_textures: material.textures()[1..].iter().any(Option::is_some),
            masked: material.alpha_cutoff.is_some() || material.is_translucent(),
            shader: material.shader,
            ..Self::default()
        }
    }

    /// Both sides cast, since light passes through neither.
    pub fn caster(batch: MeshBatch, material: &Material) -> Option<Self> {
        let Self { masked, color_texture, shader, .. } = Self::of(batch, material, false);
        let caster = Self {
            masked,
            color_texture: masked && color_texture,
            other_textures: material.is_transmissive(),
            shader: shader.filter(|_| masked),
            depth_only: !masked,
            ..Self::default()
        };
        has_opaque_parts(material).then_some(caster)
    }

    fn apply(self, pipeline: &mut Pipeline) {
        pipeline.vertex_buffers = VERTEX_BUFFERS;
        pipeline.primitive.cull_mode = self.culled;
        pipeline.depth_only = self.depth_only;
        pipeline.unwritten = self.attachments.unwritten();
        pipeline.set_constant("COLOR_TEXTURE", self.color_texture);
        pipeline.set_constant("OTHER_TEXTURES", self.other_textures);
        pipeline.set_constant("MASKED", self.masked);
        if let Some(transparent) = self.transparent {
            transparent.apply(pipeline);
        }
    }
}

/// What a draw's mesh needs of its pipeline, whatever the pass.
#[derive(Clone, Copy, PartialEq)]
struct Geometry {
    topology: PrimitiveTopology,
    deformed: bool,
}

impl Geometry {
    /// Lines and points have no far side to draw.
    fn shows_in(self, variant: &Variant) -> bool {
        self.topology.is_triangles() || variant.culled != Some(Face::Front)
    }

    fn apply(self, pipeline: &mut Pipeline) {
        pipeline.primitive.topology = self.topology;
        pipeline.set_constant("DEFORMED", self.deformed);
        pipeline.set_constant("THIN", !self.topology.is_triangles());
        // wgpu allows a bias for triangles alone.
        if !self.topology.is_triangles() {
            pipeline.depth_bias = wgpu::DepthBiasState::default();
        }
    }
}

/// Draws each batch with each of its variants: in one instanced draw, unless it has several.
pub(crate) fn draw_meshes<'f, V: IntoIterator<Item = Variant, IntoIter: Clone>>(
    pass: PassBuilder<'_, 'f, Raster>,
    scene: &Scene<'f>,
    meshes: &Visible<'f, Handle<Mesh>>,
    variants: impl Fn(MeshBatch, &Material) -> V + 'f,
) {
    draw_batches(pass, scene, meshes, meshes.batches.into(), Vec::new(), variants);
}

/// The same for other batches of the instances. Unless `viewports` is empty, it has one for each.
pub(crate) fn draw_batches<'f, V: IntoIterator<Item = Variant, IntoIter: Clone>>(
    pass: PassBuilder<'_, 'f, Raster>,
    scene: &Scene<'f>,
    meshes: &Visible<'f, Handle<Mesh>>,
    batches: Cow<'f, [Batch<MeshBatch>]>,
    viewports: Vec<Rect>,
    variants: impl Fn(MeshBatch, &Material) -> V + 'f,
) {
    let assets = scene.assets;
    let pass = pass.with(meshes).with(&scene.bindings);
    scene.camera_images.iter().copied().fold(pass, PassBuilder::samples).record(move |draws| {
        let (mut current, mut buffers, mut has_material) = (None, None, false);
        for (number, batch) in batches.iter().enumerate() {
            if let Some(Rect { min, size }) = viewports.get(number) {
                draws.set_viewport(min.x as f32, min.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
                draws.set_scissor_rect(min.x, min.y, size.x, size.y);
            }
            let (mesh, material) = (assets.mesh(batch.key), assets.material(batch.key));
            let geometry = Geometry { topology: mesh.topology, deformed: batch.key.deformed() };
            let variants = variants(batch.key, &material.material).into_iter();
            let variants = variants.filter(|variant| geometry.shows_in(variant));
            let at_once = match variants.clone().count() {
                0 => continue,
                1 => batch.instances.len(),
                _ => 1,
            };
            // With no fragment stage, any material will do.
            if !std::mem::replace(&mut has_material, true)
                || variants.clone().any(|variant| !variant.depth_only)
            {
                let bindings = material.bindings(draws.shader());
                draws.set_bind_group(1, bindings, &[]);
            }
            if buffers.replace(&mesh.buffers) != Some(&mesh.buffers) {
                mesh.buffers.bind(draws);
            }
            for first in batch.instances.clone().step_by(at_once) {
                for wanted in variants.clone() {
                    let state = (Variant { flipped: false, ..wanted }, geometry);
                    if current.replace(state) != Some(state) {
                        draws.set_pipeline_of(&assets.styled(draws.shader(), wanted.shader), |pipeline| {
                            wanted.apply(pipeline);
                            geometry.apply(pipeline);
                        });
                    }
                    mesh.draw(draws, wanted.flipped, first..first + at_once as u32);
                }
            }
        }
    });
}
