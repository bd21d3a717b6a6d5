//! Depth-only passes: shadow maps, and the occluder prepass.

use specula_framegraph::{Graph, Name, Target};
use wgpu::CompareFunction;

use super::calls::DrawCalls;
use crate::{
    frame::{bindings::NamedBindings, scene::Scene},
    shader::DEPTH,
};

impl<'f> DrawCalls<'f> {
    /// Draws into a depth attachment alone.
    pub fn draw_depth(
        self,
        graph: &mut Graph<'f>,
        name: impl Into<Name>,
        scene: &Scene<'f>,
        target: Target<'_>,
    ) {
        let projections = self.projections(graph, scene);
        self.draw(
            graph.raster(name, &DEPTH).with(&projections).depth(target, CompareFunction::Greater),
            scene,
        );
    }

    /// The inputs of `specula::depth`, which projects each instance by its own view.
    pub fn projections(&self, graph: &mut Graph<'f>, scene: &Scene<'f>) -> NamedBindings {
        let matrices: Vec<_> = self.views().map(|view| scene.frame.views[view].clip_from_world()).collect();
        let matrices = (matrices.len() > 1).then(|| graph.upload("view_matrices", matrices));
        let mut bindings = NamedBindings::default();
        bindings.bind("clip_from_worlds", matrices).flag("MULTI_VIEW", matrices.is_some());
        bindings
    }
}
