//! Several cameras into one graph.

use specula_ecs::{Camera, Frame, Handle, Image, Post, Rect};
use specula_framegraph::{Graph, Texture};

use crate::{GpuAssets, Scene, Studio, ViewFrame, steps};

/// A camera, and where its picture goes.
#[derive(Clone, Debug)]
pub struct Shot {
    /// The eye.
    pub camera: Camera,
    /// What it draws into.
    pub destination: Destination,
    /// The part of that, or `None` for all. The rest keeps its content.
    pub viewport: Option<Rect>,
    /// In place of the settings', such as [`Post::PLAIN`] for a monitor whose picture is tone mapped later.
    pub post: Option<Post>,
}

/// What a camera draws into.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// The user's own, or a surface's, made with `RENDER_ATTACHMENT`.
    Texture(wgpu::Texture),
    /// An asset that materials show, in this same frame. In a frame with no such shot, they show the asset's own texels.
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
}

impl<'f> Studio<'f> {
    /// Declares every camera's passes. Those that draw into images go first, so that the others show
    /// this frame's picture; otherwise the order is as given. The first of the rest is the main camera.
    pub fn draw_cameras(self, graph: &mut Graph<'f>, cameras: &[(&'f Shot, &'f Frame)]) {
        let mut shared = self.shared(graph);
        let mut targets =
            Targets::import(graph, self.assets, cameras.iter().map(|(shot, _)| &shot.destination));
        let into_image = |number: &usize| matches!(cameras[*number].0.destination, Destination::Image(_));
        let (first, rest): (Vec<_>, Vec<_>) = (0..cameras.len()).partition(into_image);
        for &number in first.iter().chain(&rest) {
            let (shot, frame) = cameras[number];
            shared.screens = targets.screens().collect();
            let draw = |graph: &mut Graph<'f>| {
                let (scene, target) = (
                    Scene::new(graph, self, &shared, frame, self.lighting.shown),
                    targets.of(&shot.destination),
                );
                let viewport =
                    shot.viewport.unwrap_or(Rect { min: glam::UVec2::ZERO, size: frame.views[0].size });
                let mut view = ViewFrame::new(graph, scene, 0, *target, viewport);
                view.post = shot.post.unwrap_or(view.post);
                self.recipe.draw(graph, &mut view);
                *target = view.target;
                if into_image(&number) {
                    steps::mipmaps(graph, target);
                }
            };
            if rest.first() == Some(&number) {
                graph.plain_group("camera", draw);
            } else {
                graph.group(format!("camera_{}", number + 1), draw);
            }
        }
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
                        Destination::Image(image) => graph.import_texture("screen", assets.image(*image)),
                    },
                ));
            }
        }
        Self(targets)
    }

    fn of(&mut self, destination: &Destination) -> &mut Texture {
        let found = self.0.iter_mut().find(|(known, _)| *known == destination);
        &mut found.expect("every destination was imported").1
    }

    fn screens(&self) -> impl Iterator<Item = Texture> {
        self.0
            .iter()
            .filter(|(destination, _)| matches!(destination, Destination::Image(_)))
            .map(|&(_, texture)| texture)
    }
}
