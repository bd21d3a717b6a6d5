//! The graphs that fill the sky's and the probes' atlases, ahead of a frame.

use glam::UVec2;
use specula_ecs::{Bake, BakeJob, FACES, Frame, Handle, Panorama, Rect};
use specula_framegraph::{Graph, Readback, Texture};

use crate::{
    Atlas, Scene, Studio, ViewFrame,
    environment::{PROBE_ATLAS, SKY_LIGHT},
    shader::BuiltIn,
    steps::{Tile, cube_from_panorama, prefilter},
    studio::Shared,
};

static FACE: BuiltIn = BuiltIn::new("probe_face");
static LOAD: BuiltIn = BuiltIn::new("load_bake");

/// Rows of the atlas, of which even the smallest tile has a whole number.
const BAND: u32 = 64;
const PROBE_CUBE: &str = "probe_cube";
/// The persistent textures of the sky's image, to be freed when there is none.
pub const SKY_TEXTURES: [&str; 1] = [SKY_LIGHT];
/// Those of probes.
pub const PROBE_TEXTURES: [&str; 2] = [PROBE_ATLAS, PROBE_CUBE];

/// Where a probe's light comes from.
pub enum Source<'f> {
    /// The job's faces, as extracted.
    Faces(&'f Frame),
    /// Another tool.
    Image(Handle<Panorama>),
}

impl<'f> Studio<'f> {
    /// Filters the sky's image.
    pub fn filter_sky(self, graph: &mut Graph<'f>, image: Handle<Panorama>) {
        let atlas = self.lighting.sky;
        let (mut cube, mut texture) =
            (graph.texture("sky_cube", atlas.cube()), atlas.texture(graph, SKY_LIGHT));
        cube_from_panorama(graph, &self.assets.panorama(image).texture, 1.0, &mut cube);
        prefilter(
            graph,
            cube,
            self.settings.sky.samples,
            Tile { atlas, texture: &mut texture, layer: 0, number: 0 },
        );
    }

    /// Draws some faces of a probe by the cameras' own recipe, and filters it once it has all six.
    pub fn bake_probe(self, graph: &mut Graph<'f>, job: &BakeJob, source: Source<'f>) {
        let atlas = self.lighting.probes;
        let (mut cube, shared) = (graph.persistent(PROBE_CUBE, atlas.cube()), self.shared(graph));
        match source {
            Source::Faces(frame) => self.draw_faces(graph, job, frame, &shared, &mut cube),
            Source::Image(image) => {
                let panorama = self.assets.panorama(image);
                cube_from_panorama(graph, &panorama.texture, panorama.scale, &mut cube);
            }
        }
        if job.faces.end == FACES {
            let mut texture = shared.probe_atlas.expect("a job is for one of the layout's probes");
            let tile = Tile { atlas, texture: &mut texture, layer: job.layer, number: job.site };
            prefilter(graph, cube, self.settings.probes.filter.samples, tile);
        }
    }

    fn draw_faces(
        self,
        graph: &mut Graph<'f>,
        job: &BakeJob,
        frame: &'f Frame,
        shared: &Shared,
        cube: &mut Texture,
    ) {
        let (mut scene, viewport) = (
            Scene::new(graph, self, shared, frame, job.lit_by),
            Rect { min: UVec2::ZERO, size: frame.views[0].size },
        );
        for (index, face) in job.faces.clone().enumerate() {
            graph.group(format!("face_{face}"), |graph| {
                let mut view = ViewFrame::new(graph, scene.clone(), index, *cube, viewport);
                if index == 0 {
                    self.recipe.draw_shadows(graph, &mut view);
                    scene = view.scene.clone();
                }
                self.recipe.draw(graph, &mut view);
                let pass = graph.raster("probe_face", &FACE).with(&view).uniform("face", &face);
                pass.constant("SKY_ONLY", job.sky_only).color(cube.layer_mut(face)).fullscreen();
            });
        }
    }
}

impl Atlas {
    /// Puts a saved bake of this shape into a layer of the probes' atlas.
    pub fn load<'f>(self, graph: &mut Graph<'f>, bake: &'f Bake, layer: u32) {
        let (mut texture, size) = (self.texture(graph, PROBE_ATLAS), UVec2::new(self.size().x, BAND));
        // In bands, to stay within what a device binds.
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
        let texture = self.texture(graph, PROBE_ATLAS);
        graph.read_back(texture.layer(layer))
    }
}
