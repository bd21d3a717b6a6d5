//! Depth-only passes: shadow maps, and the occluder prepass.

use specula_framegraph::{Graph, Name, Target};
use wgpu::CompareFunction;

use super::calls::DrawCalls;
use crate::{frame::scene::Scene, shader::DEPTH};

impl<'f> DrawCalls<'f> {
    /// Draws into a depth attachment alone.
    pub fn draw_depth(
        self,
        graph: &mut Graph<'f>,
        name: impl Into<Name>,
        scene: &Scene<'f>,
        target: Target<'_>,
    ) {
        let matrices: Vec<_> = self.views().map(|view| scene.frame.views[view].clip_from_world()).collect();
        let matrices = (matrices.len() > 1).then(|| graph.upload("view_matrices", matrices));
        let pass = graph
            .raster(name, &DEPTH)
            .read("clip_from_worlds", matrices)
            .constant("MULTI_VIEW", matrices.is_some());
        self.draw(pass.depth(target, CompareFunction::Greater), scene);
    }
}
