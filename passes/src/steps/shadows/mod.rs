//! Shadow maps: the sun's cascades, and an atlas for point and spot lights.

mod cascades;
mod punctual;

use specula_framegraph::Graph;

use crate::frame::{step::BuiltInStep, view::ViewFrame};

pub(super) const STEP: BuiltInStep =
    BuiltInStep::new(declare).per_camera().binding(&["shadow_atlas", "shadow_faces"]);

fn declare<'f>(graph: &mut Graph<'f>, ViewFrame { scene, .. }: &mut ViewFrame<'f>) {
    if let Some(first) = scene.frame.cascades().next() {
        scene.shadows = Some(graph.plain_group("sun", |graph| cascades::draw(graph, scene, first)));
    }
    punctual::draw(graph, scene);
}
