//! The graphs that fill the IBL atlases ahead of a frame: prefiltering the sky, and baking probes.

use glam::UVec2;
use specula_ecs::{
    Bake, Frame, Handle, Panorama,
    probes::{BakeJob, FACES},
};
use specula_framegraph::{Graph, Readback, Texture};
use wgpu::TextureUsages;

use super::context::RenderContext;
use crate::{
    formats::HDR,
    frame::{scene::Scene, view::ViewFrame},
    ibl::{
        atlas::{Atlas, PROBE_ATLAS},
        prefilter::{Tile, cube_from_panorama, prefilter},
    },
    shader::BuiltIn,
};

static FACE: BuiltIn = BuiltIn::new("probe_face");
static LOAD: BuiltIn = BuiltIn::new("load_bake");

/// A saved bake is uploaded this many rows at a time. Even the smallest tile's height is a multiple of it.
const UPLOAD_ROWS: u32 = 64;
const PROBE_CUBE: &str = "probe_cube";
/// The names of the probes' persistent textures, to be freed when their layout changes.
pub const PROBE_TEXTURES: [&str; 2] = [PROBE_ATLAS, PROBE_CUBE];

/// The source of a probe's cube map.
pub enum ProbeSource<'f> {
    /// The world, extracted for the job's faces.
    Faces(&'f Frame),
    /// An imported panorama.
    Image(Handle<Panorama>),
}

impl<'f> RenderContext<'f> {
    /// Prefilters the sky's image into a new texture, so that a frame that was extracted with the old one keeps it.
    pub fn filter_sky(
        self,
        device: &wgpu::Device,
        graph: &mut Graph<'f>,
        image: Handle<Panorama>,
    ) -> (Atlas, wgpu::Texture) {
        let atlas = Atlas::new(self.settings.sky.resolution, 1, 1);
        let filtered = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("sky_light"),
            size: wgpu::Extent3d { width: atlas.size().x, height: atlas.size().y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: HDR,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let (mut cube, mut texture) =
            (graph.texture("sky_cube", atlas.cube()), graph.import_texture("sky_light", &filtered));
        cube_from_panorama(graph, &self.assets.panorama(image).texture, 1.0, &mut cube);
        let tile = Tile { atlas, texture: &mut texture, layer: 0, index: 0 };
        prefilter(graph, cube, self.settings.sky.samples, tile);
        (atlas, filtered)
    }

    /// Draws some faces of a probe by the cameras' own recipe, and prefilters it once it has all six.
    pub fn bake_probe(self, graph: &mut Graph<'f>, job: &BakeJob, source: ProbeSource<'f>) {
        let (atlas, pre_exposure) = (self.ibl.probes, self.ibl.layer_pre_exposures[job.layer as usize]);
        let (mut cube, environment) = (graph.persistent(PROBE_CUBE, atlas.cube()), self.environment(graph));
        match source {
            ProbeSource::Faces(frame) => {
                let scene = self.scene(graph, &environment, frame, job.lit_by, pre_exposure);
                self.draw_faces(graph, job, scene, &mut cube);
            }
            ProbeSource::Image(image) => {
                let panorama = self.assets.panorama(image);
                cube_from_panorama(graph, &panorama.texture, panorama.scale * pre_exposure, &mut cube);
            }
        }
        if job.faces.end == FACES {
            let mut texture = environment.probe_atlas.expect("a job is for one of the layout's probes");
            let tile = Tile { atlas, texture: &mut texture, layer: job.layer, index: job.site };
            prefilter(graph, cube, self.settings.probes.filter.samples, tile);
        }
    }

    fn draw_faces(self, graph: &mut Graph<'f>, job: &BakeJob, mut scene: Scene<'f>, cube: &mut Texture) {
        for (index, face) in job.faces.clone().enumerate() {
            graph.group(format!("face_{face}"), |graph| {
                let mut view = ViewFrame::new(graph, self.recipe, scene.clone(), index, *cube);
                if index == 0 {
                    self.recipe.draw_shadows(graph, &mut view);
                    scene = view.scene.clone();
                }
                let view = view.draw(graph);
                let pass = graph.raster("probe_face", &FACE).with(&view).uniform("face", &face);
                pass.constant("SKY_ONLY", job.sky_only).color(cube.layer_mut(face)).fullscreen();
            });
        }
    }
}

impl Atlas {
    /// Puts a saved bake of this shape into a layer of the probes' atlas.
    pub fn load<'f>(self, graph: &mut Graph<'f>, bake: &'f Bake, layer: u32) {
        let (mut texture, size) = (self.probe_texture(graph), UVec2::new(self.size().x, UPLOAD_ROWS));
        // Upload in bands of rows, to stay within the device's limit for a binding.
        for (row, texels) in (0u32..).zip(bake.texels.chunks(8 * size.element_product() as usize)) {
            let texels = graph.upload("bake", texels);
            let pass = graph
                .compute("load_bake", &LOAD)
                .read("texels", texels)
                .uniform("first_row", &(row * size.y));
            pass.write("atlas", texture.layer_mut(layer)).dispatch([size.x, size.y, 1]);
        }
    }

    /// Reads a layer of the probes' atlas back, as a bake's texels.
    pub fn save(self, graph: &mut Graph<'_>, layer: u32) -> Readback {
        let texture = self.probe_texture(graph);
        graph.read_back(texture.layer(layer))
    }
}
