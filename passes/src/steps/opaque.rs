//! Meshes in; surfaces and depth out.

use specula_framegraph::Graph;

use super::meshes::{Variant, draw_meshes};
use crate::{ViewFrame, shader::BuiltIn};

pub(crate) static OPAQUE: BuiltIn = BuiltIn::new("opaque");

pub(crate) fn opaque<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let meshes = view.visible(graph);
    let pass = view.attach_surfaces(graph.raster("opaque", &OPAQUE));
    let flipped = view.view.flipped();
    draw_meshes(pass, &view.scene, &meshes, move |batch, material| Variant {
        clockwise: batch.flipped() != flipped,
        both_sides: material.double_sided,
        color_texture: material.color_texture.is_some(),
        other_textures: material.textures()[1..].iter().any(Option::is_some),
        masked: material.alpha_cutoff.is_some(),
        depth_only: false,
    });
}
