//! What a step is given: one view's handles, and the scene that all of a camera's views share.

use std::{
    any::{Any, TypeId},
    borrow::Cow,
    cell::OnceCell,
    rc::Rc,
};

use rayon::slice::ParallelSliceMut;
use specula_ecs::{Batch, Frame, Kind, Post, Rect, Settings, Sweep, SweepBlend, View, ViewKind};
use specula_framegraph::{
    Bindings, Buffer, Content, Graph, Offers, PassBuilder, Raster, Sampler, Texture, TextureDesc, Uniform,
};
use wgpu::{CompareFunction, TextureFormat};

use crate::{
    GpuAssets, Recipe, Studio, Surfaces,
    deformations::DeformationBuffers,
    demand::Demand,
    environment::Environment,
    steps::{MirrorImages, lamp_shadows::LampShadows},
    studio::Shared,
    surfaces::Detail,
    uniforms::{Sunlight, ViewUniform},
};

/// What all views of one camera share.
#[derive(Clone)]
pub struct Scene<'f> {
    /// What was extracted.
    pub frame: &'f Frame,
    /// How to draw it.
    pub settings: &'f Settings,
    /// A layer of reversed depth for each of the sun's cascades, once they are drawn. Peeled layers follow them.
    pub shadows: Option<Texture>,
    pub(crate) assets: &'f GpuAssets,
    pub(crate) recipe: &'f Recipe,
    pub(crate) detail: Detail,
    records: Rc<[(TypeId, Buffer)]>,
    /// The images that cameras draw into, which materials may show.
    pub(crate) screens: Rc<[Texture]>,
    pub(crate) deformations: DeformationBuffers,
    sun: Uniform,
    lamps: Option<Buffer>,
    pub(crate) lamp_shadows: Option<LampShadows>,
    environment: Environment,
    brdf_table: Texture,
}

/// The entities of one kind that one view sees.
///
/// As [`Bindings`] it offers `view`, `records` and `instances`: instance `i` is `records[instances[i]]`.
pub struct Visible<'f, K: Kind> {
    /// How many there are.
    pub count: u32,
    /// The instances, by what they share.
    pub batches: &'f [Batch<K::Key>],
    /// The records of all views.
    pub records: Buffer,
    pub(crate) instances: Buffer,
    pub(crate) view: Uniform,
}

impl<'f> Scene<'f> {
    /// What one of the frame's views sees of a kind. The kind must be tracked.
    pub fn visible<K: Kind>(&self, graph: &mut Graph<'f>, view: usize) -> Visible<'f, K> {
        self.list(graph, view, self.frame.sweep::<K>().instances(view).into())
    }

    /// Like [`visible`](Self::visible), with each batch in the order of a key, for draws whose order shows.
    pub fn visible_in_order<K: Kind, O: Ord + Send>(
        &self,
        graph: &mut Graph<'f>,
        view: usize,
        key: impl Fn(&K::Record) -> O + Sync,
    ) -> Visible<'f, K> {
        let sweep = self.frame.sweep::<K>();
        let mut instances = sweep.instances(view).to_vec();
        for batch in sweep.batches(view) {
            let range = batch.instances.start as usize..batch.instances.end as usize;
            instances[range].par_sort_by_cached_key(|&number| key(sweep.record(number)));
        }
        self.list(graph, view, instances.into())
    }

    pub(crate) fn list<K: Kind>(
        &self,
        graph: &mut Graph<'f>,
        view: usize,
        instances: Cow<'f, [u32]>,
    ) -> Visible<'f, K> {
        let records = self.records.iter().find(|(kind, _)| *kind == TypeId::of::<Sweep<K>>());
        Visible {
            count: instances.len() as u32,
            batches: self.frame.sweep::<K>().batches(view),
            records: records.expect("every tracked kind has records").1,
            instances: graph.upload(format!("{}_instances", K::NAME), instances),
            view: graph.uniform(&ViewUniform::new(self, &self.frame.views[view])),
        }
    }

    pub(crate) fn new(
        graph: &mut Graph<'f>,
        studio: Studio<'f>,
        shared: &Shared,
        frame: &'f Frame,
        probes: SweepBlend,
    ) -> Self {
        let settings = studio.settings;
        Self {
            frame,
            settings,
            assets: studio.assets,
            recipe: studio.recipe,
            detail: Detail::of_frame(studio.assets, frame),
            shadows: None,
            lamp_shadows: None,
            records: Self::upload_records(graph, frame),
            screens: shared.screens[..].into(),
            deformations: DeformationBuffers::upload(graph, &frame.deformations),
            sun: graph.uniform(&Sunlight::new(frame, settings)),
            lamps: Some(frame.lamps.records())
                .filter(|all| !all.is_empty())
                .map(|all| graph.upload("lamps", all)),
            environment: Environment::new(graph, studio, shared, frame, probes),
            brdf_table: shared.brdf_table,
        }
    }

    fn upload_records(graph: &mut Graph<'f>, frame: &'f Frame) -> Rc<[(TypeId, Buffer)]> {
        let uploads = frame.sweeps().map(|sweep| {
            let buffer = graph.upload_pages(format!("{}_records", sweep.name()), sweep.bytes().into_iter());
            ((sweep as &dyn Any).type_id(), buffer)
        });
        uploads.collect()
    }
}

impl<K: Kind> Bindings for Visible<'_, K> {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        offers.read("view", self.view).read("records", self.records).read("instances", self.instances);
    }
}

/// One view while its passes are declared. A step takes handles from it, and leaves newer ones.
///
/// As [`Bindings`] it offers all that Specula's WGSL modules declare, and `color` and `linear`.
pub struct ViewFrame<'f> {
    /// What it shares with the camera's other views.
    pub scene: Scene<'f>,
    /// Its number in the frame.
    pub index: usize,
    /// Its matrices and size.
    pub view: &'f View,
    /// Written by [`Step::Opaque`](crate::Step::Opaque).
    pub surfaces: Surfaces,
    /// The depth attachment, reversed: test with [`CompareFunction::Greater`].
    pub depth: Texture,
    /// Depth in metres, to read while `depth` is attached.
    pub depth_snapshot: Texture,
    /// The lit HDR picture. A step may write it, or put another texture of its size here.
    pub color: Texture,
    /// What the camera draws into. Other views must leave it alone.
    pub target: Texture,
    /// The camera's part of `target`.
    pub viewport: Rect,
    /// How the camera's picture gets there.
    pub post: Post,
    /// The versions of `surfaces` that are only cleared, which shaders need not read.
    pub(crate) blank: Vec<Texture>,
    /// `surfaces.normal`, as meshes alone left it.
    pub(crate) normal_of_meshes: Option<Texture>,
    pub(crate) mirror_images: Option<MirrorImages>,
    pub(crate) finish: Option<Texture>,
    /// What the mirrors gave each pixel.
    pub(crate) mirrored: Option<Texture>,
    /// The product of the decals, which scales the reflection weight.
    pub(crate) marks: Option<Texture>,
    pub(crate) light_grid: Option<Buffer>,
    /// Whether no surface so far can be unlit. Paint must change the emission of one that is.
    pub(crate) all_lit: bool,
    /// `depth`, before anything is drawn.
    pub(crate) empty_depth: Texture,
    pub(crate) demand: OnceCell<Demand>,
    uniform: Uniform,
}

pub(crate) const HDR: TextureFormat = TextureFormat::Rgba16Float;
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

impl<'f> ViewFrame<'f> {
    pub(crate) fn new(
        graph: &mut Graph<'f>,
        scene: Scene<'f>,
        index: usize,
        target: Texture,
        viewport: Rect,
    ) -> Self {
        let view = &scene.frame.views[index];
        let desc = |format| TextureDesc::new(format, view.size);
        let depth = graph.texture("depth", desc(DEPTH));
        Self {
            surfaces: Surfaces::new(graph, view.size),
            blank: Vec::new(),
            depth,
            empty_depth: depth,
            depth_snapshot: graph
                .texture("linear_depth", desc(TextureFormat::R32Float).showing(Content::Depth)),
            color: graph.texture("color", desc(HDR)),
            uniform: graph.uniform(&ViewUniform::new(&scene, view)),
            normal_of_meshes: None,
            mirror_images: None,
            finish: None,
            mirrored: None,
            marks: None,
            light_grid: None,
            all_lit: true,
            demand: OnceCell::new(),
            post: scene.settings.post,
            scene,
            index,
            view,
            target,
            viewport,
        }
    }

    /// False for a mirror's view and for a probe's face.
    pub fn is_camera(&self) -> bool {
        self.view.kind == ViewKind::Camera
    }

    /// A texture of the view's size.
    pub fn desc(&self, format: TextureFormat) -> TextureDesc {
        TextureDesc::new(format, self.view.size)
    }

    /// What this view sees of a kind. The kind must be tracked.
    pub fn visible<K: Kind>(&self, graph: &mut Graph<'f>) -> Visible<'f, K> {
        self.scene.visible(graph, self.index)
    }

    /// Attaches the surfaces and the depth to a pass whose shader returns a `PackedSurface`.
    pub fn attach_surfaces<'g>(&mut self, pass: PassBuilder<'g, 'f, Raster>) -> PassBuilder<'g, 'f, Raster> {
        self.all_lit = false;
        let pass = self.surfaces.all().into_iter().fold(pass, PassBuilder::color);
        pass.depth(&mut self.depth, CompareFunction::Greater)
    }
}

impl Bindings for ViewFrame<'_> {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        let drawn = |texture| Some(texture).filter(|texture| !self.blank.contains(texture));
        let (emissive, tags) = (drawn(self.surfaces.emissive), drawn(self.surfaces.tags));
        offers
            .read("view", self.uniform)
            .read("surface_albedo", self.surfaces.albedo)
            .read("surface_normal", self.surfaces.normal)
            .read("surface_emissive", emissive)
            .constant("SURFACE_EMISSIVE", emissive.is_some())
            .read("surface_tags", tags)
            .constant("SURFACE_TAGS", tags.is_some())
            .read("surface_finish", self.finish)
            .constant("FINISHED", self.finish.is_some())
            .read("depth_snapshot", self.depth_snapshot)
            .read("color", self.color)
            .read("linear", Sampler::LINEAR)
            .read("mirror_images", self.mirror_images.map(|images| images.list))
            .read("mirror_atlas", self.mirror_images.map(|images| images.atlas))
            .read("mirrored", self.mirrored)
            .constant("MIRRORS", self.mirror_images.is_some())
            .read("lamps", self.scene.lamps)
            .read("light_grid", self.light_grid)
            .constant("LAMPS", self.scene.lamps.is_some())
            .read("shadow_atlas", self.scene.lamp_shadows.map(|shadows| shadows.atlas))
            .read("shadow_faces", self.scene.lamp_shadows.map(|shadows| shadows.faces))
            .constant("LAMP_SHADOWS", self.scene.lamp_shadows.is_some())
            .constant("FADING_SHADOWS", self.scene.settings.shadow_fade > 0.0)
            .read("sun", self.scene.sun)
            .constant("SUN", self.scene.frame.sun.is_some())
            .constant("SUN_SHADOWS", self.scene.shadows.is_some())
            .read("shadow_maps", self.scene.shadows)
            .read("shadow_sampler", Sampler::comparing(CompareFunction::GreaterEqual))
            .read("brdf_table", self.scene.brdf_table);
        self.scene.environment.offer(offers);
    }
}
