//! The renderer's state that a graph is declared with.

use specula_ecs::{Frame, Settings, probes::IterationBlend};
use specula_framegraph::{Graph, Input};

use super::{kinds::Kinds, recipe::Recipe};
use crate::{
    assets::GpuAssets,
    frame::{bindings::NamedBindings, scene::Scene},
    ibl::{Ibl, environment::Environment},
    steps::Step,
};

/// The inputs for declaring cameras, bakes and picks, besides the extracted frames.
#[derive(Clone, Copy)]
pub struct RenderContext<'f> {
    /// The steps of each view.
    pub recipe: &'f Recipe,
    /// The user's kinds, which the frames track.
    pub kinds: &'f Kinds,
    /// The assets, as they were when the frames were extracted.
    pub assets: &'f GpuAssets,
    /// The settings, as they were at extraction.
    pub settings: &'f Settings,
    /// The prefiltered sky and the baked probes.
    pub ibl: &'f Ibl,
}

impl<'f> RenderContext<'f> {
    /// Imports the textures of image-based lighting. All scenes of one graph share them.
    pub(super) fn environment(self, graph: &mut Graph<'_>) -> Environment<'f> {
        Environment::import(graph, self.ibl, self.assets, self.settings)
    }

    /// Uploads a frame, to be lit by the bake iterations in `probes`.
    pub(super) fn scene(
        self,
        graph: &mut Graph<'f>,
        environment: &Environment<'_>,
        frame: &'f Frame,
        probes: IterationBlend,
        pre_exposure: f32,
    ) -> Scene<'f> {
        let mut bindings = NamedBindings::default();
        for name in Step::ALL.iter().flat_map(|step| step.definition().outputs) {
            bindings.bind(name, Input::Zero);
        }
        environment.bind(graph, &mut bindings, frame, probes, pre_exposure);
        let mut scene = Scene::new(graph, frame, self.settings, self.assets, pre_exposure, bindings);
        self.kinds.prepare(graph, &mut scene);
        scene
    }
}
