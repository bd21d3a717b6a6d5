//! Meshes in, the sun's shadow maps out.

use specula_ecs::CASCADES;
use specula_framegraph::{Graph, TextureDesc};
use wgpu::CompareFunction;

use super::{
    meshes::{Variant, draw_meshes},
    opaque::OPAQUE,
};
use crate::{ViewFrame, uniforms::Sunlight, view::DEPTH};

pub(crate) fn shadows<'f>(graph: &mut Graph<'f>, ViewFrame { scene, .. }: &mut ViewFrame<'f>) {
    let frame = scene.frame;
    let Some(first) = frame.cascades().next() else { return };
    graph.plain_group("sun", |graph| {
        let mut maps = graph
            .texture("shadow_maps", TextureDesc::new(DEPTH, frame.views[first].size).layers(CASCADES as u32));
        for (layer, cascade) in (0..).zip(frame.cascades()) {
            let casters = scene.visible(graph, cascade);
            let pass = graph
                .raster(format!("shadow_{layer}"), &OPAQUE)
                .depth(maps.layer_mut(layer), CompareFunction::Greater);
            draw_meshes(pass, scene, &casters, Variant::caster);
        }
        scene.shadows = Some(maps);
        scene.sun = graph.uniform(&Sunlight::new(frame, true));
    });
}
