//! The graphs that fill the IBL atlases ahead of a frame: prefiltering the sky, and baking probes.

use glam::UVec2;
use specula_ecs::{
    Bake, Frame, Handle, Panorama,
    probes::{BakeJob, FACES},
};
use specula_framegraph::{Graph, Readback, Texture};
use wgpu::{TextureFormat, TextureUsages};

use super::{context::RenderContext, probe_visibility};
use crate::{
    formats::HDR,
    frame::{scene::Scene, view::ViewFrame},
    ibl::{
        atlas::{Atlas, PROBE_ATLAS},
        prefilter::{Samples, TileRun, Visibility, cube_from_panorama, prefilter},
    },
    layout::wgsl_struct,
    shader::BuiltIn,
};

static FACE: BuiltIn = BuiltIn::new("probe_face");
static LOAD: BuiltIn = BuiltIn::new("load_bake");

/// A saved bake is uploaded this many rows at a time. Even the smallest tile's height is a multiple of it.
const UPLOAD_ROWS: u32 = 64;
const PROBE_CUBE: &str = "probe_cube";
const BACK_FACES: &str = "probe_back_faces";
/// The names of the probes' persistent textures, to be freed when their layout changes.
pub const PROBE_TEXTURES: [&str; 3] = [PROBE_ATLAS, PROBE_CUBE, BACK_FACES];

wgsl_struct!(
    struct Face {
        corner: UVec2,
        index: u32,
        padding: u32,
    }
);

/// The source of a job's cube maps.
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
            (graph.texture("sky_cube", atlas.cubes(1)), graph.import_texture("sky_light", &filtered));
        cube_from_panorama(graph, &self.assets.panorama(image).texture, 1.0, &mut cube);
        let tile = TileRun { atlas, texture: &mut texture, layer: 0, first: 0 };
        let samples = Samples { base: self.settings.sky.samples, is_draft: false };
        prefilter(graph, cube, samples, Visibility::Captured(None), tile);
        (atlas, filtered)
    }

    /// Draws some faces of a job's probes by the cameras' own recipe, and prefilters them once they have all six.
    pub fn bake_probes(self, graph: &mut Graph<'f>, job: &BakeJob, source: ProbeSource<'f>) {
        let (atlas, pre_exposure) = (self.ibl.probes, self.ibl.layer_pre_exposures[job.layer as usize]);
        let (desc, environment) = (atlas.cubes(job.sites.len() as u32), self.environment(graph));
        // A probe that takes several jobs keeps its faces from one to the next.
        let mut texture = |name, desc| match job.faces == (0..FACES) {
            true => graph.texture(name, desc),
            false => graph.persistent(name, desc),
        };
        let (mut cubes, mut back_faces) = (texture(PROBE_CUBE, desc), None);
        match source {
            ProbeSource::Faces(frame) => {
                let is_in_grid = job.sites.end as usize > self.ibl.layout.probes.len();
                let flags = desc.with_format(TextureFormat::R8Unorm).layers(desc.layers);
                back_faces = (is_in_grid && !job.keeps_visibility).then(|| texture(BACK_FACES, flags));
                let scene = self.scene(graph, &environment, frame, job.lit_by, pre_exposure);
                self.draw_faces(graph, job, scene, &mut cubes, back_faces.as_mut());
            }
            ProbeSource::Image(image) => {
                let panorama = self.assets.panorama(image);
                cube_from_panorama(graph, &panorama.texture, panorama.scale * pre_exposure, &mut cubes);
            }
        }
        if job.faces.end == FACES {
            let visibility = match job.keeps_visibility {
                true => Visibility::Kept(job.lit_by.layers[0]),
                false => {
                    Visibility::Captured(back_faces.map(|flags| probe_visibility::find_buried(graph, flags)))
                }
            };
            let mut texture = environment.probe_atlas.expect("a job is for some of the layout's probes");
            let tiles = TileRun { atlas, texture: &mut texture, layer: job.layer, first: job.sites.start };
            let samples = Samples { base: self.settings.probes.filter.samples, is_draft: job.is_draft };
            prefilter(graph, cubes, samples, visibility, tiles);
        }
    }

    /// With `back_faces`, it captures visibility too.
    fn draw_faces(
        self,
        graph: &mut Graph<'f>,
        job: &BakeJob,
        mut scene: Scene<'f>,
        cubes: &mut Texture,
        mut back_faces: Option<&mut Texture>,
    ) {
        let probes = 0..job.sites.len() as u32;
        let layers: Vec<_> =
            probes.flat_map(|probe| job.faces.clone().map(move |face| FACES * probe + face)).collect();
        let two_sided =
            back_faces.is_some().then(|| probe_visibility::draw_two_sided(graph, &scene, layers.len()));
        for (index, layer) in layers.into_iter().enumerate() {
            graph.group(format!("face_{layer}"), |graph| {
                let mut view = ViewFrame::new(graph, self.recipe, scene.clone(), index, *cubes);
                if index == 0 {
                    self.recipe.draw_shadows(graph, &mut view);
                    scene = view.scene.clone();
                }
                let view = view.draw(graph);
                let corner = probe_visibility::viewport(index, view.view.size).min;
                let pass = graph
                    .raster("probe_face", &FACE)
                    .with(&view)
                    .read("two_sided_depth", two_sided)
                    .uniform("face", &Face { corner, index: layer % FACES, padding: 0 })
                    .constant("SKY_ONLY", job.sky_only)
                    .constant("VISIBILITY", two_sided.is_some())
                    .color(cubes.layer_mut(layer));
                back_faces
                    .iter_mut()
                    .fold(pass, |pass, flags| pass.color(flags.layer_mut(layer)))
                    .fullscreen();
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
