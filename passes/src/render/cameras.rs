//! Declares the passes of several cameras in one graph.

use std::{cell::RefCell, rc::Rc};

use specula_ecs::{Camera, Frame, Handle, Image, Post, geometry::Rect};
use specula_framegraph::{Graph, Texture};
use wgpu::TextureUsages;

use super::context::RenderContext;
use crate::{
    assets::{GpuAssets, layer_textures::LayerArray, mipmaps},
    frame::{
        draw_log::DrawLog,
        sample::Sample,
        scene::pre_exposure,
        view::{ViewFrame, ViewId},
    },
    steps::Step,
};

/// A camera with its render target and viewport.
#[doc(alias = "CameraTarget", alias = "RenderTarget")]
#[derive(Clone, Debug)]
pub struct Shot {
    /// The camera, whose [`id`](Camera::id) owns the shot's history. With no id, the destination and the viewport do.
    pub camera: Camera,
    /// The render target.
    pub destination: Destination,
    /// A part of the target, or `None` for all. The rest keeps its content.
    pub viewport: Option<Rect>,
    /// Post-processing in place of the settings', such as [`Post::PLAIN`] for a monitor whose image is tone mapped
    /// later.
    pub post: Option<Post>,
}

/// A camera's render target.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// The user's own texture, or a window's, made with `RENDER_ATTACHMENT`.
    Texture(wgpu::Texture),
    /// Render to texture: an asset that materials show in this same frame. In a frame with no such shot, they show
    /// the asset's own texels.
    Image(Handle<Image>),
}

impl From<&wgpu::Texture> for Destination {
    fn from(texture: &wgpu::Texture) -> Self {
        Self::Texture(texture.clone())
    }
}

impl From<Handle<Image>> for Destination {
    fn from(image: Handle<Image>) -> Self {
        Self::Image(image)
    }
}

impl Shot {
    /// Fills the whole destination.
    pub fn new(camera: Camera, destination: impl Into<Destination>) -> Self {
        Self { camera, destination: destination.into(), viewport: None, post: None }
    }

    /// Draws into a part of the destination, as for a split screen.
    pub fn within(self, min: impl Into<glam::UVec2>, size: impl Into<glam::UVec2>) -> Self {
        Self { viewport: Some(Rect { min: min.into(), size: size.into() }), ..self }
    }

    fn view_id(&self) -> ViewId {
        // A window's swapchain texture changes in every frame, so it cannot identify a view. Its usage gives it away:
        // it is not readable.
        let readable = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        let is_window = matches!(&self.destination, Destination::Texture(texture) if !texture.usage().intersects(readable));
        let fallback =
            ((!is_window).then_some(&self.destination), self.viewport.map(|rect| (rect.min, rect.size)));
        ViewId::of(self.camera.id.ok_or(fallback))
    }
}

impl<'f> RenderContext<'f> {
    /// Declares every camera's passes. Cameras that draw into images go first, so that the others show
    /// this frame's picture; otherwise the order is as given. The first of the rest is the main camera.
    pub fn draw_cameras(self, graph: &mut Graph<'f>, cameras: &[(&'f Shot, &'f Frame)]) -> Vec<DrawLog> {
        let logs: Vec<Rc<RefCell<DrawLog>>> = cameras.iter().map(|_| Rc::default()).collect();
        let environment = self.environment(graph);
        let mut targets =
            Targets::import(graph, self.assets, cameras.iter().map(|(shot, _)| &shot.destination));
        let mut copies = targets.layer_arrays(graph, self.assets);
        let into_image = |index: &usize| matches!(cameras[*index].0.destination, Destination::Image(_));
        let (to_images, to_textures): (Vec<_>, Vec<_>) = (0..cameras.len()).partition(into_image);
        for &index in to_images.iter().chain(&to_textures) {
            let (shot, frame) = cameras[index];
            let post = shot.post.unwrap_or(self.settings.post);
            let draw = |graph: &mut Graph<'f>| {
                let mut scene =
                    self.scene(graph, &environment, frame, self.ibl.shown, pre_exposure(post.exposure));
                scene.sample = self.real_time_sample(frame, &post);
                scene.log = Some(logs[index].clone());
                scene.camera_images =
                    targets.images().chain(copies.iter().map(|&(_, array)| array)).collect();
                let target = targets.of(&shot.destination);
                let mut view = ViewFrame::new(graph, self.recipe, scene, 0, *target);
                (view.id, view.post) = (Some(shot.view_id()), post);
                view.viewport =
                    shot.viewport.unwrap_or(Rect { size: frame.output_view().size, ..view.viewport });
                *target = view.draw(graph).target;
                if let Destination::Image(image) = shot.destination {
                    mipmaps::generate(graph, target);
                    for (array, texture) in &mut copies {
                        for layer in array.layers_of(self.assets.image(image)) {
                            array.draw_layer(graph, texture, layer, *target);
                        }
                    }
                }
            };
            if to_textures.first() == Some(&index) {
                graph.plain_group("camera", draw);
            } else {
                graph.group(format!("camera_{}", index + 1), draw);
            }
        }
        logs.iter().map(|log| log.take()).collect()
    }

    /// A frame is jittered only if TAA will resolve it.
    fn real_time_sample(self, frame: &Frame, post: &Post) -> Sample {
        let age = frame
            .motion
            .age
            .filter(|_| post.antialias && post.samples.is_none() && self.recipe.has(Step::Taa));
        age.map_or(Sample::CENTER, |age| Sample::of_frame(age, post.render_scale))
    }
}

/// The newest version of each destination. Cameras that share one then write it in turn.
struct Targets<'f>(Vec<(&'f Destination, Texture)>);

impl<'f> Targets<'f> {
    fn import(
        graph: &mut Graph<'f>,
        assets: &GpuAssets,
        destinations: impl Iterator<Item = &'f Destination>,
    ) -> Self {
        let mut targets: Vec<(&Destination, Texture)> = Vec::new();
        for destination in destinations {
            if targets.iter().all(|&(known, _)| known != destination) {
                targets.push((
                    destination,
                    match destination {
                        Destination::Texture(texture) => graph.import_texture("target", texture),
                        Destination::Image(image) => {
                            graph.import_texture("camera_image", assets.image(*image))
                        }
                    },
                ));
            }
        }
        Self(targets)
    }

    /// Imports the texture arrays that hold a copy of a destination.
    fn layer_arrays(&self, graph: &mut Graph<'f>, assets: &'f GpuAssets) -> Vec<(&'f LayerArray, Texture)> {
        let mut arrays: Vec<(&LayerArray, Texture)> = Vec::new();
        for (destination, _) in &self.0 {
            let Destination::Image(image) = destination else { continue };
            for array in assets.materials().layer_arrays() {
                let is_new = arrays.iter().all(|(known, _)| known.texture != array.texture);
                if is_new && array.layers_of(assets.image(*image)).next().is_some() {
                    arrays.push((array, array.import(graph)));
                }
            }
        }
        arrays
    }

    fn of(&mut self, destination: &Destination) -> &mut Texture {
        let found = self.0.iter_mut().find(|(known, _)| *known == destination);
        &mut found.expect("every destination was imported").1
    }

    fn images(&self) -> impl Iterator<Item = Texture> {
        self.0
            .iter()
            .filter(|(destination, _)| matches!(destination, Destination::Image(_)))
            .map(|&(_, texture)| texture)
    }
}
