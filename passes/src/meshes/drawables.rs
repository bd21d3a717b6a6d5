//! The draws of custom geometry in one pass: the pass's own shader, with each kind's `place` function linked in.

use std::{ops::Range, sync::LazyLock};

use bytemuck::Zeroable;
use foldhash::HashMap;
use specula_ecs::{geometry::Rect, records::DrawableBatch};
use specula_framegraph::{Buffer, Draws, Graph, PassBuilder, Raster};
use wgpu::{BufferUsages, PrimitiveTopology, VertexBufferLayout};

use super::{
    custom,
    drawer::Drawer,
    variant::{Geometry, Variant},
};
use crate::{
    assets::{
        GpuAssets,
        attachments::Attachments,
        mesh::Part,
        multi_draw::ARGUMENT_BYTES,
        vertex::{Instance, VERTEX_BUFFERS},
    },
    frame::scene::Scene,
    shader::ShaderError,
};

/// The instance buffer starts with this many of zeroes, which stand in for every stream of a shape with no mesh.
const ZERO_INSTANCES: usize = 2;

/// The custom geometry of a draw list.
#[derive(Clone, Default)]
pub(super) struct DrawableList<'f> {
    draws: Vec<Draw<'f>>,
    instances: Vec<Instance>,
}

/// Some entities of one batch.
#[derive(Clone)]
struct Draw<'f> {
    /// The index in the frame's drawables.
    kind: usize,
    batch: DrawableBatch,
    /// `None` for a shape with no mesh.
    part: Option<&'f Part>,
    variant: Variant,
    geometry: Geometry,
    viewport: Rect,
    instances: Range<usize>,
}

impl<'f> DrawableList<'f> {
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// Takes each record with its [`Instance::view`]. A batch whose assets are pending is left out.
    pub fn push(
        &mut self,
        assets: &'f GpuAssets,
        (kind, batch): (usize, DrawableBatch),
        records: impl Iterator<Item = (u32, u32)>,
        variant: Variant,
        viewport: Rect,
    ) {
        let (materials, mesh) = (assets.materials(), assets.mesh(batch.mesh));
        let parts: Vec<_> = match mesh {
            Some(mesh) => mesh.parts(0).iter().map(Some).collect(),
            None if batch.triangles.is_some() && materials.row(batch.mesh).is_resident => vec![None],
            None => return,
        };
        let (material, first) = (materials.index(batch.mesh), self.instances.len());
        self.instances.extend(records.map(|(record, view)| Instance { record, material, draw: 0, view }));
        // Meshes are drawn first, so any attachment may have been written.
        let variant = Variant { attachments: Attachments::All, bindless: false, ..variant };
        self.draws.extend(parts.into_iter().map(|part| {
            let geometry = Geometry {
                topology: mesh.map_or(PrimitiveTopology::TriangleList, |mesh| mesh.topology),
                deformed: false,
                extras: part.is_some_and(|part| part.buffers.extras),
                tinted: batch.mesh.tinted(),
            };
            Draw { kind, batch, part, variant, geometry, viewport, instances: first..self.instances.len() }
        }));
    }

    pub fn upload(self, graph: &mut Graph<'f>, scene: &Scene<'f>) -> Option<DrawableCalls<'f>> {
        (!self.is_empty()).then(|| {
            let padded = [&[Instance::zeroed(); ZERO_INSTANCES], &self.instances[..]].concat();
            let instances = graph.upload("drawable_instances", padded);
            DrawableCalls { list: self, assets: scene.assets, instances, declared: Vec::new() }
        })
    }
}

/// A [`DrawableList`] with its buffer in the graph.
#[derive(Clone)]
pub(super) struct DrawableCalls<'f> {
    list: DrawableList<'f>,
    assets: &'f GpuAssets,
    instances: Buffer,
    /// For each draw, the pass's variant if its shader works, and any indirect arguments.
    declared: Vec<(Option<specula_framegraph::Variant>, Option<Buffer>)>,
}

impl<'f> Drawer<'f> for DrawableCalls<'f> {
    fn declare<'g>(
        &mut self,
        pass: PassBuilder<'g, 'f, Raster>,
        scene: &Scene<'f>,
    ) -> PassBuilder<'g, 'f, Raster> {
        let (mut pass, mut variants) = (pass.uses(self.instances, BufferUsages::VERTEX), HashMap::default());
        for draw in &self.list.draws {
            let kind = scene.drawables[draw.kind].as_ref().expect("a view sees the kind");
            let (shader, bindings) =
                (draw.variant.shader, self.assets.materials().row(draw.batch.mesh).bindings);
            let link = || custom::kind_variant(&mut pass, scene, kind, shader, bindings);
            let variant = *variants.entry((draw.kind, shader, bindings)).or_insert_with(link);
            let arguments = kind.indirect_draws();
            if let Some(arguments) = arguments {
                pass = pass.uses(arguments, BufferUsages::INDIRECT);
            }
            let is_split = self.assets.mesh(draw.batch.mesh).is_some_and(|mesh| mesh.parts(0).len() > 1);
            if is_split && arguments.is_some() {
                let why = "its mesh is too large for one indirect draw".into();
                custom::report(scene, ShaderError::Binding(kind.shader.name.into(), why));
            }
            self.declared.push((variant.filter(|_| !is_split || arguments.is_none()), arguments));
        }
        pass
    }

    fn calls(&self) -> usize {
        self.working()
            .map(|(draw, _, arguments)| if draw.has_copies(arguments) { draw.instances.len() } else { 1 })
            .sum()
    }

    fn record(&self, pass: &mut Draws<'_>) {
        let instances = pass.buffer(self.instances);
        for (draw, variant, arguments) in self.working() {
            let (Rect { min, size }, has_copies) = (draw.viewport, draw.has_copies(arguments));
            pass.set_viewport(min.x as f32, min.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
            pass.set_scissor_rect(min.x, min.y, size.x, size.y);
            pass.set_variant(variant, |pipeline| {
                draw.variant.apply(draw.geometry, pipeline);
                pipeline.vertex_buffers = vertex_buffers(draw.part, has_copies);
                pipeline.set_constant("COPIES", has_copies);
            });
            match draw.part {
                Some(part) => self.assets.geometry().bind(pass, part.buffers),
                None => (1..VERTEX_BUFFERS[0].len())
                    .for_each(|slot| pass.set_vertex_buffer(slot as u32, instances.slice(..))),
            }
            let (firsts, count) = match has_copies {
                true => (draw.instances.clone(), draw.batch.copies),
                false => (draw.instances.start..draw.instances.start + 1, draw.instances.len() as u32),
            };
            for first in firsts {
                pass.set_vertex_buffer(
                    0,
                    instances.slice(((ZERO_INSTANCES + first) * size_of::<Instance>()) as u64..),
                );
                let offset = u64::from(self.list.instances[first].record) * ARGUMENT_BYTES;
                match (draw.part, arguments.map(|arguments| pass.buffer(arguments))) {
                    (Some(part), None) => pass.draw_indexed(part.indices.clone(), part.base_vertex, 0..count),
                    (None, None) => pass.draw(0..3 * draw.batch.triangles.unwrap_or(0), 0..count),
                    (Some(_), Some(arguments)) => pass.draw_indexed_indirect(arguments, offset),
                    (None, Some(arguments)) => pass.draw_indirect(arguments, offset),
                }
            }
        }
    }
}

impl<'f> DrawableCalls<'f> {
    fn working(&self) -> impl Iterator<Item = (&Draw<'f>, specula_framegraph::Variant, Option<Buffer>)> {
        let declared = self.list.draws.iter().zip(&self.declared);
        declared.filter_map(|(draw, &(variant, arguments))| Some((draw, variant?, arguments)))
    }
}

impl Draw<'_> {
    /// Whether each entity has a draw call, whose instances are its copies. Otherwise the entities are the instances.
    fn has_copies(&self, arguments: Option<Buffer>) -> bool {
        self.batch.copies != 1 || arguments.is_some()
    }
}

/// The layouts of meshes, with a stride of 0 where one element serves all: the entity's for its copies, and the zeroes
/// for a shape with no mesh.
fn vertex_buffers(part: Option<&Part>, has_copies: bool) -> &'static [Option<VertexBufferLayout<'static>>] {
    static LAYOUTS: LazyLock<[[Vec<Option<VertexBufferLayout<'static>>>; 2]; 3]> = LazyLock::new(|| {
        [(0, false), (1, false), (0, true)].map(|(extras, no_mesh): (usize, _)| {
            [false, true].map(|has_copies| {
                let mut layouts = VERTEX_BUFFERS[extras].to_vec();
                for (slot, layout) in layouts.iter_mut().flatten().enumerate() {
                    layout.array_stride *= u64::from(if slot == 0 { !has_copies } else { !no_mesh });
                }
                layouts
            })
        })
    });
    &LAYOUTS[part.map_or(2, |part| part.buffers.extras.into())][usize::from(has_copies)]
}
