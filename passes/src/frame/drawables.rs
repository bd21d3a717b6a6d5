//! The buffers of one kind of custom geometry, which all views of a camera share.

use specula_ecs::{Frame, extraction::Drawables, records::DrawableBatch};
use specula_framegraph::{Bindings, Buffer, Graph, Offers, Uniform};
use wgpu::util::DrawIndexedIndirectArgs;

use super::{bindings::NamedBindings, tints};
use crate::{assets::GpuAssets, kind_shader::KindShader};

/// The entities of one [`Drawable`](specula_ecs::Drawable) kind that any view sees, for a compute pass to prepare.
///
/// As [`Bindings`] it offers their `records`, and the `view` of the camera.
#[derive(Clone)]
pub struct DrawableFrame<'f> {
    /// The number of entities.
    pub count: u32,
    /// A `DrawArguments` of `specula::indirect` for each entity, with no copies. If a pass writes it, the entities are
    /// drawn indirectly with these arguments.
    pub draws: Buffer,
    /// The resources of the kind's own WGSL.
    pub bindings: NamedBindings,
    /// The resources of `specula::mesh` that the kind has its own of.
    pub(crate) mesh_bindings: NamedBindings,
    pub(crate) shader: &'f KindShader,
    unwritten_draws: Buffer,
    view: Uniform,
}

impl<'f> DrawableFrame<'f> {
    /// Uploads the frame's `index`th kind of custom geometry.
    pub(crate) fn new(
        graph: &mut Graph<'f>,
        (frame, index): (&'f Frame, usize),
        assets: &GpuAssets,
        shader: &'f KindShader,
        view: Uniform,
    ) -> Self {
        let (visible, Drawables { mesh_records, tints, keys, .. }) =
            frame.drawables().nth(index).expect("the frame tracks the kind");
        let previous = frame.motion.drawables.get(index);
        let moved =
            previous.map(|previous| &previous.meshes).filter(|moved| !moved.previous_records.is_empty());
        let name = |suffix: &str| format!("{}_{suffix}", shader.name);

        let (mut bindings, mut mesh_bindings) = (NamedBindings::default(), NamedBindings::default());
        let pages = visible.bytes().into_iter().chain(previous.map(|previous| &previous.records[..]));
        bindings.bind("records", graph.upload_pages(name("own_records"), pages));
        mesh_bindings
            .bind("records", graph.upload(name("mesh_records"), &mesh_records[..]))
            .bind("tints", tints::upload(graph, &tints.numbers, &tints.records))
            .bind(
                "previous_records",
                moved.map(|it| graph.upload(name("previous_records"), &it.previous_records[..])),
            )
            .bind(
                "previous_numbers",
                moved.map(|it| graph.upload(name("previous_numbers"), &it.previous_numbers[..])),
            );
        let draws: Vec<_> =
            keys.iter().map(|key| key.and_then(|key| arguments(key, assets)).unwrap_or_default()).collect();
        let draws = graph.upload(name("draws"), draws);
        Self {
            count: keys.len() as u32,
            draws,
            bindings,
            mesh_bindings,
            shader,
            unwritten_draws: draws,
            view,
        }
    }

    /// The arguments, if a pass has written them.
    pub(crate) fn indirect_draws(&self) -> Option<Buffer> {
        (self.draws != self.unwritten_draws).then_some(self.draws)
    }
}

/// The first four words are also the arguments of a draw with no indices.
fn arguments(key: DrawableBatch, assets: &GpuAssets) -> Option<DrawIndexedIndirectArgs> {
    let (indices, base_vertex) = match key.triangles {
        Some(triangles) => (0..3 * triangles, 0),
        None => {
            assets.mesh(key.mesh)?.parts(0).first().map(|part| (part.indices.clone(), part.base_vertex))?
        }
    };
    let (index_count, first_index) = (indices.len() as u32, indices.start);
    Some(DrawIndexedIndirectArgs { index_count, first_index, base_vertex, ..Default::default() })
}

impl Bindings for DrawableFrame<'_> {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.check("records", self.shader.check).read("view", self.view);
        self.bindings.offer(offers);
    }
}
