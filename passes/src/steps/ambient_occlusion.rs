//! The depth and the surfaces in; the surfaces, with their occlusion deepened, out.

use specula_framegraph::Graph;
use wgpu::TextureFormat;

use crate::{ViewFrame, shader::BuiltIn};

static HORIZONS: BuiltIn = BuiltIn::new("occlusion_horizons");
static BLUR: BuiltIn = BuiltIn::new("occlusion_blur");
static GATHER: BuiltIn = BuiltIn::new("occlusion_gather");

pub(crate) fn ambient_occlusion<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let settings = view.scene.settings.ambient_occlusion;
    let Some(settings) = settings.filter(|it| it.radius > 0.0 && it.strength > 0.0) else { return };
    let half = view.desc(TextureFormat::Rg32Float).divided(2);
    let [mut horizons, mut blurred] = ["horizons", "horizons_blurred"].map(|name| graph.texture(name, half));
    let mut occluded = graph.texture("occluded_emissive", graph.desc(view.surfaces.emissive));
    graph
        .compute("occlusion_horizons", &HORIZONS)
        .uniform("radius", &settings.radius)
        .with(view)
        .fill("found", &mut horizons)
        .each_texel();
    graph
        .compute("occlusion_blur", &BLUR)
        .read("horizons", horizons)
        .with(view)
        .fill("blurred", &mut blurred)
        .each_texel();
    graph
        .compute("occlusion_gather", &GATHER)
        .uniform("strength", &settings.strength)
        .read("horizons", blurred)
        .with(view)
        .fill("occluded", &mut occluded)
        .each_texel();
    view.surfaces.emissive = occluded;
}
