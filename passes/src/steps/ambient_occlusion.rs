//! The depth and the surfaces in; the surfaces, with their occlusion deepened, out.

use specula_framegraph::Graph;
use wgpu::{BlendComponent, BlendFactor, BlendState, TextureFormat};

use crate::{ViewFrame, shader::BuiltIn};

static HORIZONS: BuiltIn = BuiltIn::new("occlusion_horizons");
static BLUR: BuiltIn = BuiltIn::new("occlusion_blur");
static GATHER: BuiltIn = BuiltIn::new("occlusion_gather");

const SCALED: BlendComponent =
    BlendComponent { src_factor: BlendFactor::Zero, dst_factor: BlendFactor::Src, ..BlendComponent::REPLACE };

pub(crate) fn ambient_occlusion<'f>(graph: &mut Graph<'f>, view: &mut ViewFrame<'f>) {
    let settings = view.scene.settings.ambient_occlusion;
    let Some(settings) = settings.filter(|it| it.radius > 0.0 && it.strength > 0.0) else { return };
    let half = view.desc(TextureFormat::Rg32Float).divided(2);
    let [mut horizons, mut blurred] = ["horizons", "horizons_blurred"].map(|name| graph.texture(name, half));
    graph
        .raster("occlusion_horizons", &HORIZONS)
        .uniform("radius", &settings.radius)
        .with(view)
        .color(&mut horizons)
        .fullscreen();
    graph
        .raster("occlusion_blur", &BLUR)
        .read("horizons", horizons)
        .with(view)
        .color(&mut blurred)
        .fullscreen();
    graph
        .raster("occlusion_gather", &GATHER)
        .uniform("strength", &settings.strength)
        .read("horizons", blurred)
        .with(view)
        .color(&mut view.surfaces.emissive)
        .blend(BlendState { color: SCALED, alpha: SCALED })
        .fullscreen();
}
